"""The result of marking one part."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal, TypeAlias

from msgspec import Struct

from qbank.questions.language.values import Value
from qbank.questions.part import Part

Status: TypeAlias = Literal[
    "correct", "follow-through", "imprecise", "repeated", "wrong", "blank", "unreadable", "pending"
]

DERIVED = "derived:"
"""How the id of a mistake begins if it was derived from the formulas, not named by an author."""

_NOTHING = Fraction(0)


class Mark(Struct, frozen=True, repr_omit_defaults=True):
    part: str
    typed: str
    status: Status
    credit: Fraction
    """The share of the part's marks, from 0 to 1."""
    read_as: str = ""
    accepted: str = ""
    """The answers that earn full marks, in words."""
    mistake: str | None = None
    why: str = ""
    """Markdown, which never holds the typed text nor gives the key away."""
    value: Fraction | None = None
    """The number as it was read."""
    did: str = ""
    """The mistake as a phrase for reports: "read the axes the wrong way round"."""
    answer: Value | None = None
    """While a question is being marked: the answer's value, if later parts can follow from it."""
    unrounded: Value | None = None
    """While a question is being marked: what the student's calculator held for `answer`."""

    def carried(self, *, unrounded: bool = False) -> Value:
        """The value that later parts follow from. The mark must hold an answer."""
        value = self.unrounded if unrounded else self.answer
        assert value is not None
        return value


def credit(part: Part, status: Status) -> Fraction:
    """The share of the part's marks that a status earns."""
    if status in ("unreadable", "pending"):
        return _NOTHING
    share: Fraction = getattr(part.rules, status.replace("-", "_"))
    return share


def marked(
    part: Part,
    status: Status,
    *,
    read_as: str = "",
    why: str = "",
    mistake: str | None = None,
    answer: Value | None = None,
    unrounded: Value | None = None,
) -> Mark:
    """A mark with the credit that its status earns. `mark_question` adds the typed text."""
    held = answer if unrounded is None else unrounded
    share = credit(part, status)
    return Mark(part.name, "", status, share, read_as, "", mistake, why, None, "", answer, held)
