"""What was read in a box, and the rule for when a reading stands without a person."""

import re
from dataclasses import dataclass
from enum import StrEnum

_LEAST_CONFIDENCE = 0.7
_GREATEST_RISK = 0.005


class Content(StrEnum):
    """What a box holds."""

    NUMBER = "number"
    EMPTY = "empty"
    """Surely nothing. A box that may hold faint ink is UNREADABLE."""
    CORRECTED = "corrected"
    """Something is, or may be, struck out or overwritten."""
    UNREADABLE = "unreadable"
    """Not a plain number, or too faint or cut off to tell."""


@dataclass(frozen=True)
class Reading:
    """A blind reading of one box."""

    content: Content
    text: str = ""
    """The number as written. Unless the content is NUMBER it is only a suggestion, or empty."""
    confidence: float = 0.0
    """The estimated probability that the text is the number written; 0 unless it is a NUMBER."""


def stands(reading: Reading, chance: float) -> bool:
    """Return whether a reading that would earn full marks is sure enough to be given them.

    `chance` is how likely a wrong reading is to earn those marks by luck: see `chance_of_match`.
    Marks are given wrongly only if the reading is both wrong and lucky, so the limit is on the
    odds of a misreading times that chance.
    """
    if reading.content is not Content.NUMBER or reading.confidence < _LEAST_CONFIDENCE:
        return False
    return (1 - reading.confidence) / reading.confidence * chance <= _GREATEST_RISK


def chance_of_match(text: str, relative_tolerance: float = 0.0) -> float:
    """Return how likely a misreading is to hit an answer like `text`, which earns full marks.

    Each significant digit makes luck ten times rarer: 0.1 for "2" or "0.500", 0.001 for "0.783".
    Digits finer than the tolerance, a share of the key on either side of it, are no evidence.
    """
    digits = re.sub(r"\D", "", text).strip("0")
    return min(1.0, max(0.1 ** max(len(digits), 1), 2 * relative_tolerance))
