"""What marking gives."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from qbank.questions.language.values import Value
from qbank.questions.rules import Rules
from qbank.questions.variant.part import Part

Status: TypeAlias = Literal[
    "correct", "follow-through", "imprecise", "wrong", "blank", "unreadable", "pending"
]


@dataclass(frozen=True)
class Mark:
    part: str
    typed: str
    status: Status
    credit: Fraction
    """The share of the part's marks, from 0 to 1."""
    read_as: str = ""
    accepted: str = ""
    mistake: str | None = None
    why: str = ""
    """Markdown. It never holds the typed text, nor gives the key away."""
    value: Fraction | None = None
    """The number as it was read."""


@dataclass(frozen=True)
class Answer:
    """A readable answer, as later parts may have used it."""

    part: Part
    status: Status
    value: Value
    unrounded: Value
    """What the student's calculator held, where that can be told."""


def credit(rules: Rules, status: Status) -> Fraction:
    if status in ("unreadable", "pending"):
        return Fraction(0)
    share: Fraction = getattr(rules, status.replace("-", "_"))
    return share
