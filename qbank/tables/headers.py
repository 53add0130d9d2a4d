"""What a column's header, or a line's opening, says about the values under it."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from enum import Enum, auto
from functools import lru_cache
from string import ascii_lowercase


class Role(Enum):
    STUDENT = auto()  # the clean files' own header; Canvas puts names under it
    ID = auto()  # a number that the institution gave
    PLAIN_ID = auto()  # `ID` and no more, which may be some system's own counter
    LOGIN = auto()
    EMAIL = auto()
    NAME = auto()
    FIRST_NAME = auto()
    SURNAME = auto()
    SHEET = auto()
    TIME = auto()  # when it was handed in
    STARTED = auto()  # when an attempt began; known by content alone
    ATTEMPT = auto()  # tells one student's attempts apart in a long table
    DATE_OR_CLOCK = auto()
    STATE = auto()
    PART = auto()
    ANSWER = auto()


IDS = (Role.STUDENT, Role.ID, Role.PLAIN_ID, Role.LOGIN, Role.EMAIL)  # the best first
NAMES = (Role.NAME, Role.FIRST_NAME, Role.SURNAME)
WHO = (*IDS, *NAMES, Role.SHEET)

_NUMBER = "(id|no|nr|num|number|code)"
_FILLER = {"please", "enter", "type", "write", "what", "is", "your", "the", "of", "s", "here"}
# Matched against the whole header with its spaces, accents and filler words taken out.
# Add no more languages: `inference` knows a column by its cells. The IDs and names that are found
# under these headings are part of `Submission.fingerprint`, so none may be removed.
_WORDS = {
    Role.STUDENT: "student|students|candidate",
    Role.ID: (
        f"(student|candidate|university|college|school|exam|seat|admission|index){_NUMBER}+"
        f"|(student|university|class|exam)?(roll|reg|regd|register|registration|enroll?ment|matric"
        f"|matriculation|matrikel|prn|usn|hallticket|gr){_NUMBER}*|matrikelnummer|matricul[ae]"
        f"|id(no|number|nummer|\\d)|sis(user)?id|sid|uid|uin|orgdefinedid|numero(d?etudiant"
        "|didentification)"
    ),
    Role.PLAIN_ID: "id",
    Role.LOGIN: "username|userid|(sis)?login(id)?|netid",
    Role.EMAIL: (
        r"(student|university|college|institute|official|school)?e?mail(address|adresse|id)?\d?"
        "|adresse(de)?(e?mail|messagerie|courriel)|courriel|(direccionde)?correo(electronico)?"
    ),
    Role.NAME: (
        r"(student|candidate)?(full)?names?(student|candidate)?\d?|nom|nombre|nome|naam"
        "|nomcomplet|nombrecompleto"
    ),
    Role.FIRST_NAME: "(first|given|fore)names?|first|vorname|prenom",
    Role.SURNAME: "surname|(last|family)name|last|nachname|nomdefamille|apellidos?",
    Role.SHEET: f"(sheet|version|(paper)?set){_NUMBER}?",
    Role.TIME: (
        "timestamp|completiontime|completed|(submitted|saved)(at|on)?|submission(time|date)"
        "|(date|time)submitted|datetime"
    ),
    Role.DATE_OR_CLOCK: "date|time",
    Role.STATE: "state|status",
    Role.PART: f"(question|part|label|item|q)({_NUMBER}|label|part)?",
    Role.ANSWER: "(student)?(answers?|responses?)|value|typed",
}
_PATTERNS = {role: re.compile(words) for role, words in _WORDS.items()}

_NUMBERED = r"(?P<word>(?:question|ques|q|part|answer|ans)[.\s_#-]{0,3})?0?(?P<number>\d{1,3})"
_LETTERED = re.compile(
    _NUMBERED + r"(?P<gap>[.\s_)-]{0,3})(?P<open>[(\[])?(?P<letter>[a-z]{1,2})"
    r"(?(open)[)\]]|(?![^\W_]))",
    re.IGNORECASE,
)
_WITH_NUMERAL = re.compile(
    _NUMBERED + r"[.\s_)-]{0,3}[(\[]?(?P<letter>[a-z])[)\]]?[.\s_-]{0,3}"
    r"(?P<open>[(\[]\s?)?(?P<numeral>[ivx]{1,8})(?(open)\s?[)\]]|(?![^\W_]))",
    re.IGNORECASE,
)
_BARE = re.compile(_NUMBERED + r"(?![^\W_]|[.,]\d|\s*/)", re.IGNORECASE)

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type


def fold(text: str) -> str:
    """An ID as it is compared: without case, spaces or the width of its characters."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(text: str) -> list[str]:
    """Lower-case words, without punctuation or Latin accents."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in plain).split()


@lru_cache(maxsize=4096)
def role_of(header: str) -> Role | None:
    if len(header) > 200:
        return None
    bare = re.sub(r"(?<=.)\([^()]*\)", "", header.translate(_NARROW))
    key = "".join(word for word in words(bare) if word not in _FILLER)
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(key)), None)


class Labels:
    """The exam's part labels, and the ways that people write them."""

    def __init__(
        self, labels: Mapping[str, int], written: Collection[str] = (), subs: Collection[str] = ()
    ) -> None:
        """`labels` maps each label, in order, to the number of its question.

        `subs` names the sub-questions, such as `1b`, whose labels are that or `1b(i)`, `1b(ii)`…
        """
        self.subs = frozenset(subs)
        self.by_sub: dict[str, list[str]] = {}
        """The parts of each sub-question that numbers them."""
        self.written = frozenset(written)
        """The parts whose answers are essays."""
        self.all = tuple(labels)
        self.known = frozenset(labels)
        self.by_question: dict[str, list[str]] = {}
        for label, number in labels.items():
            self.by_question.setdefault(str(number), []).append(label)
            if "(" in label:
                self.by_sub.setdefault(label.partition("(")[0], []).append(label)

    def parts_of(self, name: str) -> list[str]:
        """The parts under a label, a sub-question's name or a question's number."""
        if name in self.known:
            return [name]
        return self.by_sub.get(name) or self.by_question.get(name, [])

    def heading_of(self, label: str) -> str:
        """The name of the sub-question that a label is in, or else its question's number."""
        name = label.partition("(")[0]
        return name if name in self.subs else name.rstrip(ascii_lowercase)

    def opening(self, text: str) -> tuple[str, str] | None:
        """The label that opens `text`, which the exam may lack, and the rest of the text."""
        start = text[:40].translate(_NARROW)
        if self.by_sub and (found := _WITH_NUMERAL.match(start)):
            sub = found["number"] + found["letter"].lower()
            label = f"{sub}({found['numeral'].lower()})"
            if label in self.known or (sub in self.by_sub and found["open"]):
                return label, text[found.end() :]
        lettered, bare = _LETTERED.match(start), _BARE.match(start)
        if lettered:
            label, rest = lettered["number"] + lettered["letter"].lower(), text[lettered.end() :]
            # In `3. A spam filter...` and `3. B`, the letter belongs to what follows the number.
            loose = " " in lettered["gap"] and not lettered["open"]
            known = label in self.known or label in self.by_sub
            closed = rest.lstrip().startswith((")", ":", "=")) and known
            spaced = lettered["gap"] == " " and known and not self._only(bare)
            dotted = rest.startswith(". ") and known and not self._only(bare)
            if not (bare and loose) or closed or spaced or dotted:
                return label, rest
        if bare:
            return self._only(bare) or bare["number"], text[bare.end() :]
        return None

    def exactly(self, text: str) -> str | None:
        """The label, if `text` is that and nothing more."""
        if text in self.known:
            return text
        found = self.opening(text) if text else None
        if found and words(found[1]):
            found = self.opening("".join(text.split()))
        return found[0] if found and not words(found[1]) else None

    def is_lettered(self, text: str) -> bool:
        """Whether `text` is one of the labels, and could not be a mere number."""
        return not text.isdigit() and self.exactly(text) in self.known

    def _only(self, bare: re.Match[str] | None) -> str | None:
        parts = self.by_question.get(bare["number"], []) if bare else []
        return parts[0] if len(parts) == 1 else None
