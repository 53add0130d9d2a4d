"""Whose is one submission, and which sheet does it answer?"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from qbank.exams.roster import Student
from qbank.submissions.match.directory import Directory
from qbank.submissions.submission import CaseKind, Note, Submission
from qbank.tables.headers import fold, words

SUGGESTIONS = 5


@dataclass(frozen=True)
class Identity:
    student: Student
    sheet: str
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Doubt:
    kind: CaseKind
    why: str
    students: tuple[str, ...] = ()  # whom it names, and who are therefore not absent
    choices: tuple[str, ...] = ()
    uploader: str = ""  # who handed it in, where it claims to be another's


def _quoted(texts: Iterable[str]) -> str:
    return " and ".join(f"'{text}'" for text in texts)


def _points_to(what: str, who: set[str]) -> str:
    students = " or ".join(sorted(who)[:SUGGESTIONS])
    return f"the ID given is {students}" if what == f"'{students}'" else f"{what} is {students}'s"


def _in_words(evidence: Mapping[str, set[str]]) -> str:
    """What each sign points to, with "but" only between signs that differ."""
    groups: dict[frozenset[str], list[str]] = defaultdict(list)
    for what, who in evidence.items():
        groups[frozenset(who)].append(_points_to(what, who))
    return ", but ".join(map(" and ".join, groups.values()))


class ByRoster:
    def __init__(self, sheets: Mapping[str, Student]) -> None:
        self.people = Directory(list(sheets.values()))
        self.code_of = {student.id: code for code, student in sheets.items()}
        self.owner_of = {_code(code): student.id for code, student in sheets.items()}

    def decided(self, submission: Submission, choice: str) -> Identity | None:
        who, on, code = choice.rpartition(" on ")
        if not (on and _code(code) in self.owner_of):
            who, code = choice, ""
        found = self.people.exactly(who) or self._owner(who) or self.people.loosely(who)
        if len(found) != 1:
            return None
        return self._identity(min(found), (), sat=self.owner_of.get(_code(code)))

    def identify(self, submission: Submission) -> Identity | Doubt:
        notes: list[Note] = []
        claims = {
            id: self._by_id(id, submission.headings.get(id, ""), notes) for id in submission.ids
        }
        for id in submission.inferred:
            claims[id] = claims[id] or self.people.with_username(id)
        unknown = [id for id, found in claims.items() if not found]
        # A private email beside a good sheet code or name is ordinary; a strange ID is not.
        typed = (id for id in unknown if id not in submission.inferred)
        strange = [id for id in typed if "@" not in id and self.people.has_ids]
        evidence = {f"'{id}'": found for id, found in claims.items() if found}
        by_id = bool(evidence)
        if owner := self._owner(submission.sheet):
            evidence[f"sheet '{submission.sheet}'"] = owner
        if named := self.people.named(submission.name):
            evidence[f"the name '{submission.name}'"] = named
        if packed := self._by_lms_names(submission):
            # The login tells namesakes apart.
            packed = packed & claims.get(submission.login, set()) or packed
            evidence[f"the LMS's {_quoted(submission.lms_names)}"] = packed
        if filed := self._by_path_words(submission, needed=not evidence):
            evidence["the file's name"] = filed

        if not evidence:
            return self._unknown(submission)
        fitting = set.intersection(*evidence.values())
        everyone = tuple(sorted(fitting or set.union(*evidence.values())))
        said = _in_words(evidence)
        if not fitting:
            swaps = [
                f"{who} on {self.code_of[sat]}" for sat in owner for who in everyone if who != sat
            ]
            handed_in = packed or claims.get(submission.login, set())
            uploader = min(handed_in) if len(handed_in) == 1 else ""
            choices = sorted(everyone, key=lambda who: who != uploader)
            return Doubt("disagreement", f"{said}.", everyone, (*choices, *swaps), uploader)
        if len(fitting) > 1:
            why = f"{next(iter(evidence))} fits {len(fitting)} students."
            return Doubt("ambiguous", why, everyone, everyone)
        if strange and not by_id:
            why = f"{said.replace(', but ', ' and ')}, but {_quoted(strange)} is not on the roster."
            return Doubt("disagreement" if owner else "unknown", why, everyone, everyone)
        if submission.sheet and not owner:
            code = submission.sheet
            why = f"it is {everyone[0]}'s, but no sheet of this exam has the code '{code}'."
            return Doubt("disagreement", why, everyone, everyone)
        if not packed and (doubt := self._uploaded_by_another(submission, everyone[0], unknown)):
            return doubt
        if len(evidence) == 1 and (doubt := self._mistyped(submission, everyone[0], unknown)):
            return doubt
        if not (by_id or owner):
            notes.append(Note("", f"matched by {' and '.join(evidence)} alone", routine=True))
        elif strange:
            notes.append(
                Note("", f"{_quoted(strange)} is not on the roster; matched by {min(evidence)}")
            )
        return self._identity(everyone[0], tuple(notes))

    def _mistyped(self, submission: Submission, who: str, unknown: list[str]) -> Doubt | None:
        """One wrong digit gives a classmate's ID, and only a name or private email can tell."""
        for text in (submission.name, *(id for id in unknown if "@" in id)):
            others = sorted(self.people.better_named(text.partition("@")[0], who))[:SUGGESTIONS]
            if others:
                why = f"it is handed in as {who}'s, but '{text}' looks like {' or '.join(others)}."
                return Doubt(
                    "disagreement", why, (who, *others[: len(others) == 1]), (*others, who)
                )
        return None

    def _uploaded_by_another(
        self, submission: Submission, who: str, unknown: list[str]
    ) -> Doubt | None:
        """An LMS may spell a name otherwise than the roster, and still point to a classmate."""
        strangers = [id for id in unknown if id == submission.login and not submission.table]
        for name in submission.lms_names[:1] or strangers:
            others = sorted(self.people.better_named(name, who))[:SUGGESTIONS]
            if others or (submission.shared and not submission.table):
                why = f"it says that it is {who}'s, but the LMS has it from '{name}'."
                return Doubt("disagreement", why, (who,), (*others, who))
        return None

    def _identity(self, who: str, notes: tuple[Note, ...], sat: str | None = None) -> Identity:
        return Identity(self.people.students[who], self.code_of[sat or who], notes)

    def _owner(self, code: str) -> set[str]:
        return {self.owner_of[key]} if (key := _code(code)) in self.owner_of else set()

    def _by_id(self, id: str, heading: str, notes: list[Note]) -> set[str]:
        if found := self.people.exactly(id, heading) or self._owner(id):
            return found
        found = self.people.loosely(id) or self.people.named(id)
        if len(found) == 1:
            notes.append(
                Note("", f"'{id}' was taken for {min(found)}, whom alone it fits", routine=True)
            )
        return found

    def _by_lms_names(self, submission: Submission) -> set[str]:
        """Canvas's own number counts only if the roster has it, under Canvas's header."""
        by_number = {
            who
            for name in submission.lms_names
            for who in self.people.exactly(name, "id")
            if self.people.students[who].columns.get("ID") == name
        }
        return by_number or {
            who for name in submission.lms_names for who in self.people.named(name)
        }

    def _by_path_words(self, submission: Submission, needed: bool) -> set[str]:
        """A file plainly named for a student is evidence even beside the details inside it."""
        if not needed:
            plainly = (self.people.exactly(name) for name in submission.filed_as if len(name) > 3)
            return next(filter(None, plainly), set())
        if submission.lms_names:
            return set()
        for word in submission.path_words:
            if found := self.people.exactly(word) or self._owner(word) or self.people.named(word):
                return found
        return set()

    def _unknown(self, submission: Submission) -> Doubt:
        claimed = [
            text
            for text in (*submission.ids, submission.name, submission.sheet, *submission.lms_names)
            if text
        ]
        if not claimed:
            return Doubt("unknown", "nothing in it, or in its name, says whose it is.")
        near = self.people.near([*claimed, *(id.partition("@")[0] for id in submission.ids)])
        why = f"nobody on the roster fits {_quoted(claimed)}."
        return Doubt("unknown", why, choices=tuple(sorted(near)))


class BySet:
    """Students share sets, so a set says which sheet was answered and never whose it is."""

    def __init__(self, dealt: Sequence[tuple[Student, str]]) -> None:
        # Each student gets a code that nobody could type, so that only IDs and names tell who.
        self.roster = ByRoster({f"\0{at}": student for at, (student, _) in enumerate(dealt)})
        self.set_of = {student.id: code for student, code in dealt}
        self.codes = sorted(set(self.set_of.values()))

    def decided(self, submission: Submission, choice: str) -> Identity | None:
        """`choice` is a student, a set, or both: `S001 on B`."""
        who, on, code = choice.rpartition(" on ")
        if not (on and self._set(code)):
            who, code = choice, ""
        found: Identity | Doubt | None = self.roster.decided(submission, who)
        if found is None and self._set(choice):
            found, code = self.roster.identify(replace(submission, sheet="")), choice
        if not isinstance(found, Identity):
            return None
        sat = self._set(code) or self._set(submission.sheet) or self.set_of[found.student.id]
        return Identity(found.student, sat)

    def identify(self, submission: Submission) -> Identity | Doubt:
        found = self.roster.identify(replace(submission, sheet=""))
        if isinstance(found, Doubt):
            return found
        who = found.student.id
        dealt = self.set_of[who]
        sat = self._set(submission.sheet) if submission.sheet else dealt
        if not sat:
            why = f"{who} was dealt set {dealt}, but it says '{submission.sheet}', which is no set."
            others = (f"{who} on {code}" for code in self.codes if code != dealt)
            return Doubt("disagreement", why, (who,), (who, *others))
        notes = found.notes
        if sat != dealt:
            notes += (Note("", f"marked on set {sat}, as it says, though set {dealt} was dealt"),)
        return Identity(found.student, sat, notes)

    def _set(self, text: str) -> str:
        """The set that `B`, `set b` or `Set-B` names, if the exam has it."""
        return shared_sheet_named(text, self.codes) or ""


class ByVersion:
    """With no roster, a student is whoever the submission says, or else the version's code."""

    def __init__(self, codes: Iterable[str]) -> None:
        self.codes = Directory([Student(code) for code in codes])

    def decided(self, submission: Submission, choice: str) -> Identity | None:
        found = self._versions(choice) or self._versions(_numbered(choice))
        return self._identity(submission, min(found)) if len(found) == 1 else None

    def identify(self, submission: Submission) -> Identity | Doubt:
        places = (
            (submission.sheet, _numbered(submission.sheet))
            if submission.sheet
            else (*submission.ids, *submission.path_words)
        )
        found = next(filter(None, map(self._versions, places)), set())
        uploader = "".join(submission.lms_names[:1]) or submission.login
        if len(found) == 1 and uploader and submission.shared and not submission.table:
            why = f"'{uploader}' handed it in, in a file with other submissions."
            return Doubt("disagreement", why, choices=tuple(found))
        if len(found) == 1:
            return self._identity(submission, min(found))
        if not submission.sheet:
            return Doubt("unknown", "it does not say which sheet it answers.")
        near = found or self.codes.near([submission.sheet])
        return Doubt(
            "unknown", f"no sheet has the code '{submission.sheet}'.", (), tuple(sorted(near))
        )

    def _versions(self, text: str) -> set[str]:
        return self.codes.exactly(text) or self.codes.loosely(text)

    def _identity(self, submission: Submission, code: str) -> Identity:
        ids = sorted(
            (id for id in submission.ids if not self._versions(id)), key=lambda id: "@" in id
        )
        who = next(filter(None, (*ids, submission.name, " ".join(submission.lms_names))), code)
        return Identity(Student(who, submission.name), code)


def shared_sheet_named(text: str, codes: Iterable[str]) -> str | None:
    """The code of the set or version that a person wrote as `b`, `Set B`, `2` or `V002`."""
    spellings = {"".join(words(text)).removeprefix("set"), fold(_numbered(text))}
    return next((code for code in codes if fold(code) in spellings), None)


def _numbered(sheet: str) -> str:
    """The sheet says "Version 2", so people write `2` or `v2` for V002."""
    found = re.fullmatch(r"(?:v|version)?0*([0-9]{1,5})", fold(sheet))
    return f"V{found[1]:0>3}" if found else sheet


def _code(text: str) -> str:
    return fold(text).replace("-", "")
