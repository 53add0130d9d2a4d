"""An issued sheet: its questions as they were frozen, and as they are rebuilt for use."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property

import msgspec
from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.questions.language.values import Label, exactly
from qbank.questions.part import Part
from qbank.questions.variant.variant import Draw, Setting, Variant
from qbank.sealed import encoded


class IssuedPart(Struct, frozen=True, array_like=True, gc=False):
    """What is known of a part of one sheet without working its question."""

    label: str
    """As printed on the sheet, such as `2b`. `Record.number_of` gives its question."""
    name: str
    answer: str
    """The key as printed. `value` and `exact` are the other forms that `qbank key` gives."""
    value: float | int | str | None
    exact: str
    marks: Fraction
    """As the exam file sets them, even if the part is void."""
    void: bool


class FrozenQuestion(Struct, frozen=True, array_like=True):
    """One question of one sheet, as the record holds it."""

    id: str
    draw: Draw
    parts: tuple[IssuedPart, ...]
    significant: bool = False

    def as_set(self, setting: Setting) -> Setting:
        """The exam's setting, with the precision that this sheet asked for."""
        return setting if self.significant else replace(setting, significant=False)


class IssuedSheet(Struct, frozen=True, omit_defaults=True):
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
    def questions(self) -> tuple[FrozenQuestion, ...]:
        return unpack(self.packed)

    @property
    def parts(self) -> tuple[IssuedPart, ...]:
        return tuple(part for question in self.questions for part in question.parts)


@cache
def _marks(_: type, text: str) -> Fraction:
    return Fraction(text)


_QUESTIONS = msgspec.json.Decoder(tuple[FrozenQuestion, ...], dec_hook=_marks)


def pack(questions: tuple[FrozenQuestion, ...]) -> msgspec.Raw:
    return msgspec.Raw(encoded(questions))


def unpack(packed: msgspec.Raw) -> tuple[FrozenQuestion, ...]:
    return _QUESTIONS.decode(packed)


@dataclass(frozen=True, eq=False)
class IssuedVariant(Variant):
    """A variant whose keys stay as they were issued, even if a later solver gives others."""

    keys: tuple[IssuedPart, ...] = ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        parts = super().parts
        if [part.name for part in parts] != [key.name for key in self.keys]:
            raise QbankError(
                f"This qbank gives '{self.template.id}' other parts than it was issued with. "
                "Use the version of qbank that issued the exam."
            )
        return tuple(map(_held, parts, self.keys))


def _held(part: Part, key: IssuedPart) -> Part:
    if part.json_value == key.value or key.value is None:
        return part
    if part.kind.numeric:
        ratio = re.fullmatch(r"-?\d+(/\d+)?", key.exact)
        value = Fraction(key.exact) if ratio else exactly(key.value)
        return replace(part, value=value.numerator if value.denominator == 1 else value)
    if part.kind.picks_one:
        options = tuple(
            replace(one, right=key.value in (one.text, str(one.value))) for one in part.options
        )
        right = next((one.value for one in options if one.right), Label(key.answer))
        return replace(part, value=right, options=options)
    if part.kind.symbolic:
        from qbank.marking.formulas import key_formula

        return replace(part, value=key_formula(key.answer))
    return part


@dataclass(frozen=True)
class SetQuestion:
    """A numbered question on a sheet. `issued` runs in step with `variant.parts`."""

    number: int
    section: int
    """Its position in `Exam.sections`."""
    variant: Variant
    issued: tuple[IssuedPart, ...]

    @property
    def id(self) -> str:
        return self.variant.template.id

    @property
    def marks(self) -> Fraction:
        return sum((part.marks for part in self.issued), Fraction(0))

    @property
    def rubric_marks(self) -> Fraction:
        """What a written question's points add up to, whatever the exam makes it worth."""
        return sum((point.marks for point in self.variant.template.rubric), Fraction(0))

    @property
    def parts(self) -> tuple[tuple[IssuedPart, Part], ...]:
        return tuple(zip(self.issued, self.variant.parts, strict=True))
