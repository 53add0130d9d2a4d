"""What is exported, whichever system it is for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeVar

from qbank.questions.template.template import Template
from qbank.questions.variant.variant import Draw, Setting, Variant
from qbank.render.paper.paper import Heading, LabelledPart, PrintedSection
from qbank.workers import Progress, Workers

Job = TypeVar("Job")
Written = TypeVar("Written")


@dataclass(frozen=True)
class ExportedVariant:
    """One variant of a question, with the parts that count."""

    variant: Variant
    parts: tuple[LabelledPart, ...]
    """Labelled like "(b)", with no number, since an LMS numbers questions in its own way."""

    @property
    def marks(self) -> Fraction:
        return sum((asked.marks for asked in self.parts), Fraction(0))

    @property
    def title(self) -> str:
        return self.variant.template.title

    @property
    def matching(self) -> bool:
        return self.variant.template.kind == "concept" and self.variant.template.form == "match"


class AskedPart(NamedTuple):
    position: int
    """Among the variant's parts."""
    label: str
    marks: Fraction


@dataclass(frozen=True)
class DrawnVariant:
    """All that is kept of a variant between drawing and writing it. Its working is far larger."""

    template: Template
    draw: Draw
    setting: Setting
    asked: tuple[AskedPart, ...]
    part_names: tuple[str, ...]
    """Those of all its parts, void or not."""
    is_one_item: bool
    """Whether one Canvas item can hold it."""
    differences: Mapping[str, tuple[str, ...]]
    """For each system, where it cannot mark this variant as qbank does."""

    @property
    def marks(self) -> Fraction:
        return sum((asked.marks for asked in self.asked), Fraction(0))

    @property
    def title(self) -> str:
        return self.template.title

    def rebuilt(self) -> ExportedVariant:
        return exported_variant(Variant(self.template, self.draw, self.setting), self.asked)


def exported_variant(variant: Variant, asked: Sequence[AskedPart]) -> ExportedVariant:
    parts = (LabelledPart(label, variant.parts[at], marks) for at, label, marks in asked)
    return ExportedVariant(variant, tuple(parts))


@dataclass(frozen=True)
class QuestionGroup:
    """A numbered question. Each student is to get one of its variants."""

    number: int
    section: PrintedSection
    variants: tuple[DrawnVariant, ...]
    sub: str = ""
    """The letter of a sub-question, which an LMS takes as a question of its own."""

    @property
    def name(self) -> str:
        return f"{self.number}{self.sub}"

    @property
    def title(self) -> str:
        titles = list(dict.fromkeys(drawn.title for drawn in self.variants))
        return f"{titles[0]} (+{len(titles) - 1})" if len(titles) > 1 else titles[0]


@dataclass(frozen=True)
class LmsQuiz:
    heading: Heading
    minutes: int | None
    variants: int
    """How many were asked for. A pool's group may hold more, to give each question a like share."""
    groups: tuple[QuestionGroup, ...]


def write_each(
    write: Callable[[Job], Written], jobs: Sequence[Job], workers: Workers, progress: Progress
) -> Iterator[Written]:
    """Each variant as `write` gives it, in order. The workers stay only a little ahead."""
    for done, written in enumerate(workers.map(write, jobs), 1):
        progress("Writing questions", done, len(jobs))
        yield written
