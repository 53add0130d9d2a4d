"""What is exported, whichever system it is for."""

from dataclasses import dataclass
from fractions import Fraction

from qbank.questions.part import Part
from qbank.questions.variant.variant import Variant
from qbank.render.paper.paper import Heading, Section


@dataclass(frozen=True)
class Asked:
    label: str
    """Such as "(b)", with no number, since the other system numbers questions in its own way."""
    part: Part
    marks: Fraction


@dataclass(frozen=True)
class Posed:
    """One variant of a question, with the parts that count."""

    variant: Variant
    asked: tuple[Asked, ...]

    @property
    def marks(self) -> Fraction:
        return sum((one.marks for one in self.asked), Fraction(0))

    @property
    def title(self) -> str:
        return self.variant.template.title

    @property
    def matching(self) -> bool:
        return self.variant.template.kind == "concept" and self.variant.template.form == "match"


@dataclass(frozen=True)
class Group:
    """A numbered question. Each student is to get one of its variants."""

    number: int
    section: Section
    variants: tuple[Posed, ...]

    @property
    def title(self) -> str:
        titles = list(dict.fromkeys(posed.title for posed in self.variants))
        return titles[0] + f" (+{len(titles) - 1})" * (len(titles) > 1)


@dataclass(frozen=True)
class Quiz:
    heading: Heading
    minutes: int | None
    variants: int
    """How many were asked for. A pool's group may hold more, to give each question a like share."""
    groups: tuple[Group, ...]
