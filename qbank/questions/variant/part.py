"""One thing that a student is asked for, with its key."""

import string
from dataclasses import dataclass
from typing import Literal, TypeAlias

from qbank.questions.display import MOST_PLACES, decimal
from qbank.questions.language.values import Missing, Names, Value
from qbank.questions.rules import Rules
from qbank.questions.template.schema import StepKind
from qbank.questions.template.template import Point
from qbank.questions.variant.answer_forms import AnswerForms
from qbank.solver import numbers
from qbank.solver.numbers import NUMBER

PartKind: TypeAlias = Literal[StepKind, "multiple", "order", "term", "written"]

LETTERS = string.ascii_uppercase
DECIMAL = ("number", "proportion")
WHOLE = ("count", "integer")
NUMERIC = DECIMAL + WHOLE
LETTERED = ("choice", "multiple", "order")


def part_letters(position: int) -> str:
    """From position 0: a to z, then aa, ab and so on."""
    before, last = divmod(position, len(LETTERS))
    return (part_letters(before - 1) if before else "") + LETTERS[last].lower()


@dataclass(frozen=True)
class Option:
    letter: str
    text: str
    why: str = ""
    right: bool = False
    mistake: str | None = None
    also: tuple[str, ...] = ()
    value: Value = None
    """What the step equals when this option is right."""


@dataclass(frozen=True)
class Part:
    name: str
    kind: PartKind
    prompt: str
    value: Value
    """The exact key. In a concept question it is the right letters, or the term."""
    rules: Rules
    options: tuple[Option, ...] = ()
    step: str = ""
    """Empty outside numericals."""
    index: int | None = None
    lines: int = 0
    rubric: tuple[Point, ...] = ()

    def pick(self, values: Names) -> Value:
        """This part's value among those of all the steps."""
        value = values[self.step]
        if self.index is None or isinstance(value, Missing):
            return value
        fits = isinstance(value, tuple) and self.index < len(value)
        return value[self.index] if fits else Missing("the list is too short")

    def printed(self, value: Value) -> str:
        """A number or formula as this part's key would print it."""
        if self.kind in DECIMAL:
            return numbers.fixed(value, self.rules.places_for(value))
        return numbers.plain(value, 6) if isinstance(value, NUMBER) else str(value)

    def spelt(self, value: Value) -> str:
        """What a student who reached this value would write."""
        letters = [option.letter for option in self.options if option.value == value]
        return letters[0] if self.kind == "choice" and letters else self.printed(value)

    @property
    def _right(self) -> list[Option]:
        return [option for option in self.options if option.right]

    @property
    def answer(self) -> str:
        if isinstance(self.value, Missing):
            return "undefined"
        if self.kind in ("multiple", "order"):
            return ", ".join(self.value)
        if self.kind in DECIMAL and self.rules.places >= MOST_PLACES:
            return decimal(self.value, MOST_PLACES, self.rules.digits or 2)
        if self.kind != "choice":
            return self.printed(self.value)
        letter, text = self._right[0].letter, self._right[0].text
        brief = len(text) <= 20 and all(c.isalnum() or c in " .-" for c in text)
        return f"{letter} ({text})" if brief else letter

    @property
    def exact(self) -> str:
        if isinstance(self.value, NUMBER) and self.kind != "label":
            return numbers.exact_text(self.value)
        return "undefined" if isinstance(self.value, Missing) else str(self.json_value or "")

    @property
    def json_value(self) -> float | int | str | None:
        if isinstance(self.value, Missing) or self.kind == "written":
            return None
        if isinstance(self.value, NUMBER) and self.kind != "label":
            whole = isinstance(self.value, int) or abs(self.value) > 10**300
            return int(numbers.rational(self.value)) if whole else float(self.value)
        return self._right[0].text if self.kind == "choice" else self.answer

    @property
    def form(self) -> str:
        """Its kind, except that a label is a "value" if all that it could be are numbers."""
        labels = [self.value, *(option.value for option in self.options)]
        numeric = self.kind == "label" and all(isinstance(label, NUMBER) for label in labels)
        return "value" if numeric else self.kind

    @property
    def how(self) -> str:
        return AnswerForms().how(self.form, self.rules)
