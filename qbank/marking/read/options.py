"""Which of the lettered options a student picked, by letter or by text."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from string import ascii_uppercase

from qbank.marking.read import Unreadable
from qbank.marking.read.notation import check_length, standard
from qbank.marking.read.number import NumberReading, read_number
from qbank.marking.read.words import split_remark, words_in

MAX_CHOICES_LENGTH = 4000
"""Characters in an answer that quotes options in full."""
MAX_PIECES = 80
"""Commas and other separators in such an answer."""

_LEAD = r"(?:(?:the |my )?(?:answers?|ans)(?: is| are)? ?[:=]? ?)?(?:(?:option|choice|letter)s? ?)?"
_LETTER = re.compile(
    rf"(?i){_LEAD}[(\[]?([a-z])(?:[)\]]?\.?$|(?:[)\].:]| ?[-=] | (?=\S)|(?=\())(.+))"
)
_SEPARATOR = re.compile(r"(?i)(,? (?:and|then) |[=-]*>|[,;|&\n→⇒，；、])")
_BETWEEN_LETTERS = re.compile(r"(?i)\b(?:and|then|only|options?)\b|[-,;>&+/|.()\[\]'\" ]")


def read_choice(typed: str, texts: Sequence[str]) -> int:
    """The position of the one option meant."""
    check_length(typed, MAX_CHOICES_LENGTH)
    options = tuple(texts)
    choice = _single(typed, options)
    if choice is None:
        choice = _by_initials(typed, options)
    if choice is None:
        choice = _before_remark(typed, options)
    if choice is None:
        raise Unreadable(f"Give one letter from {_letters(texts)}, and no other option's text.")
    return choice


def read_choices(typed: str, texts: Sequence[str]) -> tuple[int, ...]:
    """The positions of the options meant, in the order typed."""
    check_length(typed, MAX_CHOICES_LENGTH)
    options = tuple(texts)
    whole = _single(typed, options) if len(typed.strip()) == 1 else _by_text(typed, options)
    # The sheet asks for letters, so `A, C` names two options even if another reads "{A, C}".
    if re.fullmatch(r"[A-Z](?:, ?[A-Z])+", typed.strip()) and _run(typed, options):
        whole = None
    choices = (whole,) if whole is not None else _run(typed, options) or _listed(typed, options)
    if not choices:
        raise Unreadable(f"Give letters from {_letters(texts)}, with commas between them.")
    if len(set(choices)) < len(choices):
        raise Unreadable("Give each letter only once.")
    return choices


def _letters(texts: Sequence[str]) -> str:
    return f"A to {ascii_uppercase[len(texts) - 1]}"


def _before_remark(typed: str, texts: tuple[str, ...]) -> int | None:
    """The option that is followed by a reason, or by its own sense in other words."""
    answer, remark = split_remark(typed, among=texts)
    choice = _single(answer, texts)
    if choice is None or re.search(r"\b[A-Hb-h]\b", remark):
        return None
    if re.match(r"(?i)(?:because|since) ", remark):
        return choice
    # An aside may quote another option, so every word that it shares with one must be in this one.
    shared = [_stems(remark) & _stems(text) for text in texts]
    own = shared.pop(choice)
    return choice if all(other < own for other in shared) else None


def _stems(text: str) -> set[str]:
    return {word[:6] for word in words_in(text) if len(word) > 3}


def _by_initials(typed: str, texts: tuple[str, ...]) -> int | None:
    """The one option that `TN` stands for. What could be two options' letters stands for none."""
    initials = re.sub(r"[. ]", "", typed).upper()
    if set(initials) <= set(ascii_uppercase[: len(texts)]) or initials in ("NO", "NA", "IDK"):
        return None
    spelt = ["".join(word[0] for word in words_in(text)).upper() for text in texts]
    return spelt.index(initials) if len(initials) > 1 and spelt.count(initials) == 1 else None


def _single(typed: str, texts: tuple[str, ...]) -> int | None:
    lettered = _LETTER.fullmatch(standard(typed).strip("'\"* "))
    position = ascii_uppercase.find(lettered[1].upper()) if lettered else -1
    if not lettered or not 0 <= position < len(texts):
        return _by_text(typed, texts)
    if lettered[2] is None:
        # Where options are themselves letters, only `(b)` or `option B` surely means the second.
        # A symbol such as $C$ is no letter: the sheet asks for letters, and the key prints one.
        bare = lettered[0].rstrip(".").upper()
        return next((at for at, text in enumerate(texts) if text.upper() == bare), position)
    if (named := _by_text(typed, texts)) is not None:
        return named
    rest = lettered[2].strip(":.() ") if lettered[2].strip()[0] == "(" else lettered[2]
    named = _by_text(rest, texts)
    if named is None and len(start := _loose(rest)) > 3:
        begun = [at for at, text in enumerate(texts) if _loose(text).startswith(start)]
        named = position if position in begun else None
    return position if named == position else None


def _by_text(typed: str, texts: tuple[str, ...]) -> int | None:
    """The option quoted, by the strictest comparison that finds any; None unless just one."""
    for form in (str.strip, standard, _tidy, _loose, _gist):
        wanted = form(typed)
        if found := [at for at, text in enumerate(texts) if wanted and form(text) == wanted]:
            return found[0] if len(found) == 1 else None
    pairs = [
        (at, mine, theirs)
        for at, text in enumerate(texts)
        for theirs in _values(text)
        for mine in _values(typed)
    ]
    equal = {at for at, mine, theirs in pairs if mine.value == theirs.value}
    # 18/23 picks the option printed as 0.783, but 0.8 does not.
    near = {
        at
        for at, mine, theirs in pairs
        if theirs.places and (mine.places is None or mine.places > theirs.places)
        if mine.agrees(theirs)
    }
    matches = equal or near
    return matches.pop() if len(matches) == 1 else None


@lru_cache(maxsize=4096)
def _values(text: str) -> tuple[NumberReading, ...]:
    """The text's readings as a number. A statement such as "Its mean is 0" has none."""
    words = re.findall(r"[^\W\d]{2,}", standard(text))
    if len(words) < 2 and any(char.isnumeric() for char in text):
        with suppress(Unreadable):
            return read_number(text)
    return ()


@lru_cache(maxsize=4096)
def _tidy(text: str) -> str:
    return standard(text).casefold().strip("'\". ")


@lru_cache(maxsize=4096)
def _loose(text: str) -> str:
    """The text without markup, brackets or spacing, which retyping loses. Numbers stay apart."""
    text = unicodedata.normalize("NFD", _tidy(text)).replace("‖", "\\|")
    text = re.sub("(.)\u0302", r"hat\1", re.sub("(.)\u0304", r"bar\1", text))
    text = re.sub(r"(?<=[a-z]{2})-(?=[a-z]{2})|(?<=\bk)-|\^(?=t)", "", text)
    text = re.sub(r"(?<=\d)(?:[*·,() ]+| ?x ?)(?=\d)", ";", text)
    return re.sub(r"[*·_'\",()\[\] ]", "", text)


@lru_cache(maxsize=4096)
def _gist(text: str) -> str:
    """The loose text without an opening "It" or "The", and with -ize spelt -ise."""
    text = re.sub(r"^(?:it is|it|they are|they|the) (?=[a-z]{3})", "", _tidy(text))
    return _loose(re.sub(r"(?<=[a-z]{2}[iy])z(?=[aei])", "s", text))


def _run(typed: str, texts: tuple[str, ...]) -> tuple[int, ...] | None:
    """The positions in an answer of letters alone, such as `A, C`, `ac` or `C -> A`."""
    text = re.sub(rf"(?i)^{_LEAD}", "", standard(typed))
    letters = _BETWEEN_LETTERS.sub("", text).upper()
    if len(letters) > 2 * len(texts) or not re.fullmatch("[A-Z]+", letters):
        return None
    if re.search(r"(?i)\bor\b", text) or re.fullmatch(r"(?i)[a-z] ?- ?[a-z]", text):
        return None  # a hedge, or A-C, which may include B
    choices = [_single(letter, texts) for letter in letters]
    return None if None in choices else tuple(c for c in choices if c is not None)


def _listed(typed: str, texts: tuple[str, ...]) -> tuple[int, ...] | None:
    """The positions of options between separators. Long pieces go first: a text may hold some."""
    pieces = _SEPARATOR.split(typed)
    if len(pieces) > 2 * MAX_PIECES:
        return None
    longest = max(len(_SEPARATOR.split(text)) for text in texts) + 2

    @cache
    def rest_from(start: int) -> tuple[int, ...] | None:
        if start >= len(pieces):
            return ()
        if not pieces[start].strip():
            return rest_from(start + 2)
        for end in range(min(len(pieces), start + longest), start, -2):
            choice = _single("".join(pieces[start:end]), texts)
            if choice is not None and (rest := rest_from(end + 1)) is not None:
                return (choice, *rest)
        return None

    return rest_from(0)
