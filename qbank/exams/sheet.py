"""An issued sheet: its questions as they were frozen, and as they are rebuilt for use."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct, structs

from qbank.exams.roster import Student
from qbank.questions.part import Part
from qbank.questions.template.schema import Bloom
from qbank.questions.variant.variant import Draw, Setting, Variant
from qbank.render.paper.positions import BoxPosition, PrintedPages
from qbank.sealed import encoded

SIGNIFICANT = "significant"
"""The marking rule that a key too small for the decimal places is given to significant digits."""
WIDER_CREDIT = "slips-once"
"""The stored name of the marking rules that `Setting.wider_credit` turns on."""
NO_KEYS = msgspec.Raw(b"null")
PrintedKey = tuple[str, str, float | int | str | None, str]
"""The `name`, `answer`, `value` and `exact` of an `IssuedPart`."""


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
    box: BoxPosition | None = None

    @property
    def printed_key(self) -> PrintedKey:
        return self.name, self.answer, self.value, self.exact


class FrozenQuestion(Struct, frozen=True, array_like=True):
    """One question of one sheet, as the record holds it."""

    id: str
    draw: Draw
    parts: tuple[IssuedPart, ...]
    stated_rules: tuple[str, ...]
    """The marking rules that the sheet stated. A rule added later does not apply to it."""
    keys: msgspec.Raw = NO_KEYS
    """A numerical's `FrozenKey`s, left as JSON because only marking reads them."""

    def as_set(self, setting: Setting) -> Setting:
        """The exam's setting, with the precision that this sheet asked for."""
        significant, wider_credit = (
            SIGNIFICANT in self.stated_rules,
            WIDER_CREDIT in self.stated_rules,
        )
        if significant and wider_credit:
            return setting
        return replace(setting, significant=significant, wider_credit=wider_credit)


class IssuedSheet(Struct, frozen=True, omit_defaults=True):
    code: str
    student: Student | None
    """None on a numbered version."""
    batch: int
    """The run that issued it: 1, then 2 for the first late students, and so on."""
    packed: msgspec.Raw
    """The questions stay as JSON until they are needed, which keeps a large class small."""
    shared_by: tuple[Student, ...] = ()
    """The students of the roster who were given this sheet, if it is a set."""
    joined: tuple[int, ...] = ()
    """The batch in which each of those students was added."""
    pages: PrintedPages | None = None
    """None unless the sheet was printed as a PDF with page codes. Its parts then have boxes."""
    large_print: Literal["", "own", "copy"] = ""
    """Whether the sheet's own PDF is in large print, or a further copy is."""
    large_pages: PrintedPages | None = None
    large_boxes: dict[str, BoxPosition] = {}
    """The pages and boxes of that further copy, if it has page codes."""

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

    @property
    def boxes(self) -> dict[str, BoxPosition]:
        """Where each part is answered, by label."""
        return {part.label: part.box for part in self.parts if part.box}

    @property
    def printings(self) -> dict[str, "IssuedSheet"]:
        """The sheet as laid out in each of its PDFs, by the name that a scanned page keeps."""
        if self.large_pages is None:
            return {self.code: self}
        large = self.placed(self.large_pages, self.large_boxes)
        return {self.code: self, f"{self.code} in large print": large}

    def placed(self, pages: PrintedPages, boxes: Mapping[str, BoxPosition]) -> "IssuedSheet":
        """The sheet with the positions at which it was printed."""
        questions = tuple(
            structs.replace(
                question,
                parts=tuple(
                    structs.replace(part, box=boxes[part.label]) for part in question.parts
                ),
            )
            for question in self.questions
        )
        return structs.replace(self, packed=pack(questions), pages=pages)


@cache
def _marks(_: type, text: str) -> Fraction:
    return Fraction(text)


_QUESTIONS = msgspec.json.Decoder(tuple[FrozenQuestion, ...], dec_hook=_marks)


def pack(questions: tuple[FrozenQuestion, ...]) -> msgspec.Raw:
    return msgspec.Raw(encoded(questions))


def unpack(packed: msgspec.Raw) -> tuple[FrozenQuestion, ...]:
    return _QUESTIONS.decode(packed)


@dataclass(frozen=True)
class SetQuestion:
    """A question or sub-question on a sheet. `issued` runs in step with `variant.parts`."""

    number: int
    section: int
    """The section's position in `Exam.sections`."""
    variant: Variant
    issued: tuple[IssuedPart, ...]
    sub: str = ""
    """The letter of a sub-question."""
    outcome: str = ""
    bloom: Bloom | None = None
    """The level, if the paper prints levels."""

    @property
    def name(self) -> str:
        """`2`, or `2b` for a sub-question."""
        return f"{self.number}{self.sub}"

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
