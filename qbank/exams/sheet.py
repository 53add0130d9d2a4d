"""An issued sheet: what is frozen of it, and the questions rebuilt from that."""

from dataclasses import dataclass
from fractions import Fraction

import msgspec
from msgspec import Struct

from qbank.exams.roster import Student
from qbank.questions.part import Part
from qbank.questions.variant import Draw, Variant


class Key(Struct, frozen=True, array_like=True, gc=False):
    """A part's answer as it stood at issue."""

    name: str
    answer: str
    value: float | int | str | None
    exact: str


class Dealt(Struct, frozen=True, array_like=True):
    """One question of one sheet, as frozen."""

    id: str
    draw: Draw
    keys: tuple[Key, ...]

    @classmethod
    def of(cls, variant: Variant) -> "Dealt":
        keys = (Key(part.name, part.answer, part.json_value, part.exact) for part in variant.parts)
        return cls(variant.template.id, variant.draw, tuple(keys))


_QUESTIONS = msgspec.json.Decoder(tuple[Dealt, ...])


class IssuedSheet(Struct, frozen=True):
    code: str
    student: Student | None
    """None on a numbered version."""
    batch: int
    """The run that issued it: 1, then 2 for the first late students, and so on."""
    packed: msgspec.Raw
    """The questions stay as JSON until they are needed, which keeps a large class small."""

    @property
    def owner(self) -> str:
        """The student's ID, or the code of a numbered version."""
        return self.student.id if self.student else self.code

    @property
    def dealt(self) -> tuple[Dealt, ...]:
        return unpack(self.packed)


def pack(questions: tuple[Dealt, ...]) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(questions))


def unpack(packed: msgspec.Raw) -> tuple[Dealt, ...]:
    return _QUESTIONS.decode(packed)


@dataclass(frozen=True)
class KeyedPart:
    """All that is known of a part without working the question again."""

    label: str
    question: str
    key: Key
    marks: Fraction
    """As set, even if void."""
    void: bool


@dataclass(frozen=True)
class SetQuestion:
    """A numbered question on a sheet. `keyed` runs in step with `variant.parts`."""

    number: int
    section: int
    """Its position in `Exam.sections`."""
    variant: Variant
    keyed: tuple[KeyedPart, ...]

    @property
    def marks(self) -> Fraction:
        return sum((part.marks for part in self.keyed), Fraction(0))

    @property
    def parts(self) -> tuple[tuple[KeyedPart, Part], ...]:
        return tuple(zip(self.keyed, self.variant.parts, strict=True))
