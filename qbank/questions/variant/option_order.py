"""Options that speak of other options, and so lose their meaning in a shuffle."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from qbank.questions.part import LETTERS

_OPTIONS = r"(?:answers?|options?|choices?|statements?|alternatives?)"
_VERDICT = r"(?: (?:is|are) (?:correct|right|true|false|wrong|incorrect)| appl(?:y|ies))?"
_HOW_MANY = r"(?:all|none|both|neither|either|any|each|some|one|two|three)"
_ABOUT_OTHERS = re.compile(
    rf"\b{_HOW_MANY} of the (?:above|below|preceding|foregoing)\b"
    rf"|^(?:all|none|both|neither)(?: (?:of )?(?:these|them|those|(?:the )?"
    rf"(?:above|below|others?|previous|following|listed|given))| of the(?= {_OPTIONS}))?"
    rf"(?: {_OPTIONS})?(?: above| below| listed| given)?{_VERDICT}$"
)
_JOINING = re.compile(
    rf"\b(?:both|neither|either|only|all|none|of|and|or|nor|but|not|{_OPTIONS})\b|{_VERDICT}$"
)


@lru_cache(maxsize=4096)
def _words(text: str) -> str:
    return " ".join(re.sub(r"[*_.,;:!()&/+]", " ", text).lower().split())


@lru_cache(maxsize=4096)
def _letters_named(text: str) -> frozenset[int]:
    """The positions that a text such as "Both A and B" names. One letter alone is a name."""
    rest = _JOINING.sub("", _words(text)).upper().split()
    if len(rest) < 2 or not all(len(word) == 1 and word in LETTERS for word in rest):
        return frozenset()
    return frozenset(map(LETTERS.index, rest))


@lru_cache(maxsize=4096)
def _is_about_others(text: str) -> bool:
    return bool(_ABOUT_OTHERS.search(_words(text)))


def names_letters(texts: Sequence[str]) -> bool:
    """Whether an option names others by letter, so that all must be shown as they were declared."""
    named = [_letters_named(text) for text in texts]
    # Where the letters are not those of plain options, they name things in the question.
    plain = {position for position, letters in enumerate(named) if not letters}
    return any(letters and letters <= plain for letters in named)


def in_place(
    shuffled: Sequence[int], texts: Sequence[str], fixed: Collection[int] = ()
) -> tuple[int, ...]:
    """Shuffled positions, rearranged so that none crosses an option such as "All of the above".

    Options whose positions are in `fixed` are not crossed either.
    """
    anchors = [at for at in shuffled if at in fixed or _is_about_others(texts[at])]
    if not anchors:
        return tuple(shuffled)

    def place(position: int) -> tuple[int, bool]:
        return sum(anchor < position for anchor in anchors), position in anchors

    return tuple(sorted(shuffled, key=place))
