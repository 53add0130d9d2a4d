"""An issued sheet: what is frozen of it, and the questions rebuilt from that."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import msgspec
from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.questions.language.values import Label, exactly
from qbank.questions.variant.part import NUMERIC, Part
from qbank.questions.variant.variant import Draw, Setting, Variant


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
    significant: bool = False
    """As in `Setting`. Records that lack it asked for every key to decimal places."""

    @classmethod
    def of(cls, variant: Variant) -> "Dealt":
        keys = (Key(part.name, part.answer, part.json_value, part.exact) for part in variant.parts)
        return cls(variant.template.id, variant.draw, tuple(keys), variant.setting.significant)

    def as_set(self, setting: Setting) -> Setting:
        """The exam's setting, with the precision that this sheet asked for."""
        return setting if self.significant else replace(setting, significant=False)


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


@dataclass(frozen=True, eq=False)
class IssuedVariant(Variant):
    """A variant whose keys stay as they were issued, even if a later solver gives others."""

    keys: tuple[Key, ...] = ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        parts = super().parts
        if [part.name for part in parts] != [key.name for key in self.keys]:
            raise QbankError(
                f"This qbank gives '{self.template.id}' other parts than it was issued with. "
                "Use the version of qbank that issued the exam."
            )
        return tuple(map(_held, parts, self.keys))


def _held(part: Part, key: Key) -> Part:
    if part.json_value == key.value or key.value is None:
        return part
    if part.kind in NUMERIC:
        ratio = re.fullmatch(r"-?\d+(/\d+)?", key.exact)
        value = Fraction(key.exact) if ratio else exactly(key.value)
        return replace(part, value=value.numerator if value.denominator == 1 else value)
    if part.kind in ("choice", "label"):
        options = tuple(
            replace(one, right=key.value in (one.text, str(one.value))) for one in part.options
        )
        right = next((one.value for one in options if one.right), Label(key.answer))
        return replace(part, value=right, options=options)
    if part.kind == "formula":
        from qbank.marking.formulas import key_formula

        return replace(part, value=key_formula(key.answer))
    return part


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
    def rubric_marks(self) -> Fraction:
        """What a written question's points add up to, whatever the exam makes it worth."""
        return sum((point.marks for point in self.variant.template.rubric), Fraction(0))

    @property
    def parts(self) -> tuple[tuple[KeyedPart, Part], ...]:
        return tuple(zip(self.keyed, self.variant.parts, strict=True))
