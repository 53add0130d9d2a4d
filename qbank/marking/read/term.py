"""Which term or class label a student meant, forgiving typos but never a neighbouring term."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from qbank.marking.read import Unreadable
from qbank.marking.read.notation import MAX_LENGTH, check_length, standard

Words = tuple[str, ...]

_LEAD_IN = re.compile(
    r"^(?:(?:(?:it|this|that|the model)(?: is|'s)|(?:they|these|those) are)(?: called| known as)?"
    r"|(?:the )?answer(?: is)?|(?:by )?using)\b:? "
)
_NAMED = re.compile(r"^(?=[^=:]*[^\W\d])[^=:]*[=:] ?(?=\S)")
_KIND = re.compile(r"^(?:the )?(?:predicted )?(?:class|label|cluster|category|group)(?![a-z]) ?")
_GENERIC = re.compile(
    r" (?:class|learning|regression|regulari[sz]ation|penalty|method|algorithm|technique|model"
    r"|problem|task|score|function)$"
)
_HEDGE = re.compile(r"\b(?:or|and|vs|versus|maybe|aka|i\.e)\b\.?|[,;/|&()]")
_ASIDE = re.compile(r"([^()]+) \(([^()]+)\) ([^()]+)")
"""A bracket inside a term: `instance-based (lazy) learning`."""
_WORD = re.compile(r"(?<![\w+-])[-+] ?(?=\d)|\d+(?:\.\d+)?|[^\s\d!-/:-@\[-`{-~]+|[+#<>]|-$|^-")
_OPPOSITES = {"not", "no", "non", "un", "semi", "self"}
_NUMBERS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "zero": "0", "one": "1", "two": "2"}
_SPELLINGS = (("iz", "is"), ("yz", "ys"), ("our", "or"), ("tre", "ter"), ("ll", "l"))
# Words that differ only in these are different terms, however few letters apart.
_CONTRASTS = (
    ("micro", "macro"),
    ("inter", "intra"),
    ("hyper", "hypo"),
    ("min", "max"),
    ("mean", "median", "medoid", "mode"),
    ("mode", "model", "modal"),
    ("causal", "casual"),
    ("nomial", "modal", "nominal"),
    ("logit", "logic"),
)


def read_term(typed: str, groups: Sequence[Sequence[str]]) -> int | None:
    """The position of the group of synonyms meant; None if the answer is none of them."""
    check_length(typed)
    text = _tidy(typed)
    check_length(text, 2 * MAX_LENGTH)  # one ligature can stand for a whole phrase
    exact = [at for at, group in enumerate(groups) if typed.strip() in group]
    if not exact and not _words(text):
        raise Unreadable("Type the term in words.")
    names = [(at, _tidy(name)) for at, group in enumerate(groups) for name in group]
    names = [(at, name) for at, name in names if name]  # a bare `?` can only be typed exactly
    meant = set(exact[:1]) or _meant(text, names)
    if not meant and (aside := _ASIDE.fullmatch(text)):
        around, inside = f"{aside[1]} {aside[3]}", f"{aside[2]} {aside[3]}"
        if meant := _meant(around, names):
            meant |= _meant(inside, names) or _meant(aside[2], names)
    if not meant:
        pieces = [piece.strip() for piece in _HEDGE.split(text) if _words(piece)]
        each = [_meant(piece, names) for piece in pieces]
        meant = set().union(*each)
        if meant and not all(each):
            raise Unreadable("Give one term, with nothing else beside it.")
    if not meant:
        meant = _side_by_side(text, names)
    if not meant and _mentions(text, names):
        raise Unreadable("Give just the term, with nothing else beside it.")
    if len(meant) > 1:
        raise Unreadable("This could be either of two answers. Give one, spelt in full.")
    return meant.pop() if meant else None


def _mentions(text: str, names: list[tuple[int, str]]) -> bool:
    """Whether a term appears inside a phrase or as a verb, which a person must then judge."""
    typed = [_folded((word,)) for word in _words(text)]
    starts = [at for at, before in enumerate(["", *typed[:-1]]) if before not in _OPPOSITES]
    for _, name in names:
        term = [_folded((word,)) for word in _words(name)]
        if len("".join(term)) > 1 and term in (typed[at : at + len(term)] for at in starts):
            return True
        stem = re.sub(r"(.)\1?ing$", r"\1", " ".join(term))
        verbs = {stem, stem + "e", stem + "ed", stem + stem[-1:] + "ed"}
        if len(stem) > 3 and any(typed[at] in verbs for at in starts):
            return True
    return False


def _side_by_side(text: str, names: list[tuple[int, str]]) -> set[int]:
    """The groups in two terms with only a space between them: `L1 lasso`, `bias variance`."""
    words = text.split()
    for cut in range(1, min(len(words), 5)):
        first = _meant(" ".join(words[:cut]), names)
        if first and (second := _meant(" ".join(words[cut:]), names)):
            return first | second
    return set()


def _meant(text: str, names: list[tuple[int, str]]) -> set[int]:
    """The groups that fit best, trying the text as typed and then with less and less around it."""
    plain = _LEAD_IN.sub("", text)
    unnamed = plain if _HEDGE.search(plain) or plain.count("=") > 1 else _NAMED.sub("", plain)
    label = _KIND.sub("", unnamed)
    forms = dict.fromkeys((text, plain, unnamed, label, _GENERIC.sub("", label)))
    spellings = [words for form in forms if (words := _words(form))]
    # `Class B` is also `B`, but a `class attribute` is not just any attribute.
    short = [(at, rest) for at, name in names if len(rest := _KIND.sub("", name)) <= 2]
    known = [(at, _words(name)) for at, name in (*names, *short)]
    for key in ("".join, _folded):
        for words in spellings:
            if found := {at for at, name in known if key(name) == key(words)}:
                return found
    slips = [(_typos(words, name), at) for words in spellings for at, name in known]
    fewest = min((count for count, _ in slips if count is not None), default=None)
    return {at for count, at in slips if count is not None and count == fewest}


@lru_cache(maxsize=4096)
def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFD", standard(text).casefold())
    return re.sub(r"[\u0300-\u036f*]|'s\b(?<!it's)(?<!that's)", "", text).strip("'\".!? ")


@lru_cache(maxsize=4096)
def _words(text: str) -> Words:
    """Words, numbers and the signs that matter, without articles. `+1` and `1.0` are `1`."""
    words = [re.sub(r"(?<=\d)\.0+$", "", word.strip()) for word in _WORD.findall(text)]
    if len(words) > 1 and words[0] == "+" and words[1][0].isdigit():
        del words[0]
    if re.match(r"an? (?!(?:or|and|vs|class)\b)[^\W\d]{2}", text):
        del words[0]
    return tuple(word for word in words if word != "the")


@lru_cache(maxsize=4096)
def _folded(words: Words) -> str:
    """One spelling for plurals, numerals, and British and American forms."""
    if len(words) > 1:
        words = tuple(_NUMBERS.get(word, word) for word in words)
    return "".join(_singular(_one_spelling(word)) for word in words)


def _one_spelling(word: str) -> str:
    for spelling, usual in _SPELLINGS if len(word) > 4 else ():
        word = word.replace(spelling, usual)
    return word


def _singular(word: str) -> str:
    word = re.sub(r"(?<=tr)ices$", "ix", re.sub(r"(?<=..)ies$", "y", word))
    return re.sub(r"(?<=...)(?:(?<=[sxh])es|s+es|s+|(?<=s)is|se)$", "", word)


def _typos(typed: Words, name: Words) -> int | None:
    """How many slips of the finger turn the name into what was typed; None if too many."""
    if len(typed) != len(name):
        while typed and name and typed[0] == name[0]:
            typed, name = typed[1:], name[1:]
        while typed and name and typed[-1] == name[-1]:
            typed, name = typed[:-1], name[:-1]
        if re.findall(r"[\d+-]", "".join(typed)) != re.findall(r"[\d+-]", "".join(name)):
            return None
        typed, name = ("".join(typed),), ("".join(name),)
    total = 0
    for mine, theirs in zip(typed, name, strict=True):
        if _folded((mine,)) != _folded((theirs,)):
            slips = _slips(_one_spelling(mine), _one_spelling(theirs))
            if slips is None:
                return None
            total += slips
    return total if total <= 3 else None


def _slips(typed: str, word: str) -> int | None:
    allowed = 0 if len(word) < 5 else 1 if len(word) < 10 else 2
    if abs(len(typed) - len(word)) > allowed or not allowed or word[0].isdigit():
        return None
    for family in _CONTRASTS:
        mine, theirs = ({stem for stem in family if stem in each} for each in (typed, word))
        if mine and theirs and mine != theirs:
            return None
    # Prefixes make opposites (un-, de-, a-), so a word's start is forgiven only in a long one.
    if typed[:2] != word[:2]:
        negated = "a" + word == typed or "a" + typed == word
        same_start = typed[0] == word[0] or typed[:2] == word[1::-1]
        allowed = 1 if not negated and (same_start or len(word) >= 9) else 0
    distance = _distance(typed, word)
    return distance if distance <= allowed else None


def _distance(typed: str, word: str) -> int:
    """The number of letters added, dropped, changed, or swapped with the next."""
    rows = [list(range(len(word) + 1))]
    for i, mine in enumerate(typed, 1):
        row = [i]
        for j, theirs in enumerate(word, 1):
            cost = min(row[-1] + 1, rows[-1][j] + 1, rows[-1][j - 1] + (mine != theirs))
            if i > 1 and j > 1 and (mine, typed[i - 2]) == (word[j - 2], theirs):
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
