"""One thing that a student is asked for, and all that the rest of qbank may ask of its kind."""

import math
import string
from collections import UserDict
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from importlib import import_module
from typing import ClassVar, Literal, TypeAlias

from msgspec import Struct

from qbank.questions.answer_forms import AnswerForms
from qbank.questions.display import escape
from qbank.questions.language.values import Missing, Names, Value, as_list, as_number
from qbank.questions.rules import Rules
from qbank.solver import numbers
from qbank.solver.numbers import NUMBER, Number

LETTERS = string.ascii_uppercase

Widget: TypeAlias = Literal["line", "long line", "radio", "checkbox", "essay"]
"""What a student answers in. Paper has a box of the matching size."""
LmsForm: TypeAlias = Literal["number", "choice", "multiple", "order", "text", "essay"]
"""The types of question that an LMS offers. An essay is marked by hand."""

_DEFINED: dict[str, "Kind"] = {}


class _Registry(UserDict[str, "Kind"]):
    """The kinds also mark, so they are defined a layer above this one and loaded as plugins are."""

    def __init__(self) -> None:
        pass  # `data` is made on first use

    @cached_property
    def data(self) -> dict[str, "Kind"]:  # type: ignore[override]
        import_module("qbank.marking.kinds")
        return _DEFINED


KINDS = _Registry()
"""Every kind by name. Defining a subclass of `Kind` with a name adds it."""


class Kind(str):
    """How a part is answered and how its key is shown.

    The kinds themselves are in `marking/kinds.py`, where each also reads and marks. Other code
    asks a kind what it needs to know, and never tests its name. A kind is a string, its name, so
    that scripts can compare and print it.
    """

    in_steps: ClassVar[bool] = True
    """Whether a template's step may declare this kind."""
    numeric: ClassVar[bool] = False
    """Whether the answer is an amount."""
    decimal: ClassVar[bool] = False
    """Whether that amount is rounded to the places asked, and marked within a tolerance."""
    percent: ClassVar[bool] = False
    """Whether a bare number above 1 is read as a percentage."""
    bounds: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    """The range of a step that declares none."""
    symbolic: ClassVar[bool] = False
    """Whether the answer is an expression in variables."""
    picks_one: ClassVar[bool] = False
    """Whether the answer is one of the part's options, be they printed or not."""
    lettered: ClassVar[bool] = False
    """Whether the options are printed with letters, and the answer is given in those."""
    ordered: ClassVar[bool] = False
    """Whether the answer is all of those letters, in an order."""
    by_hand: ClassVar[bool] = False
    """Whether there is no key, so that a person marks the answer."""
    widget: ClassVar[Widget] = "line"

    def __init_subclass__(cls, name: str = "") -> None:
        if name:
            _DEFINED[name] = cls(name)

    @property
    def name(self) -> str:
        """The name as a plain string, for storing."""
        return str(self)

    @property
    def whole(self) -> bool:
        return self.numeric and not self.decimal

    @property
    def one_letter(self) -> bool:
        return self.picks_one and self.lettered

    def fits(self, value: Value) -> bool:
        """Whether a step of this kind may have this value."""
        return isinstance(value, (str, *NUMBER))

    def narrowed(self, values: tuple[Value, ...]) -> "Kind":
        """The kind of a part whose key and options have these values."""
        return self

    def how(self, words: AnswerForms, rules: Rules) -> str:
        """The phrase beside the box that says what to write."""
        return words.how_term

    def how_typed(self, words: AnswerForms, rules: Rules) -> str:
        """The phrase for a text file, which has no boxes or bubbles to show the form."""
        return self.how(words, rules)

    def printed(self, part: "Part", value: Value) -> str:
        """A value in the form of the part's key: a number to the places asked, for example."""
        return numbers.plain(value, 6) if isinstance(value, NUMBER) else str(value)

    def as_typed(self, part: "Part", value: Value) -> str:
        """What a student who reached this value would type: `printed`, or an option's letter."""
        return self.printed(part, value)

    def key(self, part: "Part") -> str:
        """The right answer as plain text, which earns full marks if typed."""
        return self.printed(part, part.value)

    def key_markdown(self, part: "Part") -> str:
        return escape(self.key(part))

    def key_exact(self, part: "Part") -> str:
        """The right answer with nothing rounded."""
        return str(self.key_json(part) or "")

    def key_json(self, part: "Part") -> float | int | str | None:
        return self.key(part)

    def hints(self, part: "Part") -> tuple[str, ...]:
        """The drill's hints, in Markdown, for a part that has no working to give them."""
        return ()

    def lms_form(self, part: "Part") -> LmsForm:
        return "essay"


class Option(Struct, frozen=True):
    letter: str
    text: str
    why: str = ""
    right: bool = False
    mistake: str | None = None
    also: tuple[str, ...] = ()
    value: Value = ""
    """What the step equals when this option is right."""

    @property
    def rejection(self) -> str:
        """The sentence that names this option and rules it out, with the reason."""
        text = self.text.rstrip(".")
        name = f"{self.letter} ({text})" if self.letter else f"*{escape(text)}*"
        return f"Not {name}. {self.why}".rstrip()


@dataclass(frozen=True)
class Point:
    """One line of a written answer's rubric."""

    point: str
    marks: Fraction


class Part(Struct, frozen=True):
    name: str
    kind: Kind
    prompt: str
    value: Value
    """The exact key. In a concept question it is the right letters, or the term."""
    rules: Rules
    options: tuple[Option, ...] = ()
    step: str = ""
    """The step that the part asks for. It is empty outside numericals."""
    index: int | None = None
    """The position asked for, if the step's value is a list."""
    lines: int = 0
    rubric: tuple[Point, ...] = ()

    def pick(self, values: Names) -> Value:
        """The part's own value, picked from the values of all the steps."""
        return self.element(values[self.step])

    def element(self, value: Value) -> Value:
        """The part's own value, given that of its whole step."""
        if self.index is None or isinstance(value, Missing):
            return value
        if isinstance(value, tuple) and self.index < len(value):
            return value[self.index]
        return Missing("the list is too short")

    @property
    def number(self) -> Number:
        """The key of a numeric part."""
        return as_number(self.value)

    @property
    def letters(self) -> tuple[str, ...]:
        """The key of a part that takes several letters."""
        return tuple(map(str, as_list(self.value)))

    def printed(self, value: Value) -> str:
        return self.kind.printed(self, value)

    def as_typed(self, value: Value) -> str:
        return self.kind.as_typed(self, value)

    @property
    def answer(self) -> str:
        return "undefined" if isinstance(self.value, Missing) else self.kind.key(self)

    @property
    def exact(self) -> str:
        return "undefined" if isinstance(self.value, Missing) else self.kind.key_exact(self)

    @property
    def json_value(self) -> float | int | str | None:
        return None if isinstance(self.value, Missing) else self.kind.key_json(self)

    @property
    def how(self) -> str:
        return self.kind.how(AnswerForms(), self.rules)


def part_letters(position: int) -> str:
    """A part's letters, counting from position 0: a to z, then aa, ab and so on."""
    before, last = divmod(position, len(LETTERS))
    return (part_letters(before - 1) if before else "") + LETTERS[last].lower()
