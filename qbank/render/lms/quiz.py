"""What is exported, whichever system it is for."""

from dataclasses import dataclass
from fractions import Fraction

from qbank.questions.variant.variant import Variant
from qbank.render.paper.paper import Heading, LabelledPart, PrintedSection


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


@dataclass(frozen=True)
class QuestionGroup:
    """A numbered question. Each student is to get one of its variants."""

    number: int
    section: PrintedSection
    variants: tuple[ExportedVariant, ...]
    sub: str = ""
    """The letter of a sub-question, which an LMS takes as a question of its own."""

    @property
    def name(self) -> str:
        return f"{self.number}{self.sub}"

    @property
    def title(self) -> str:
        titles = list(dict.fromkeys(exported.title for exported in self.variants))
        return f"{titles[0]} (+{len(titles) - 1})" if len(titles) > 1 else titles[0]


@dataclass(frozen=True)
class LmsQuiz:
    heading: Heading
    minutes: int | None
    variants: int
    """How many were asked for. A pool's group may hold more, to give each question a like share."""
    groups: tuple[QuestionGroup, ...]
