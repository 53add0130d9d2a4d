"""What an exam file says. `exam_file` reads one."""

from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import asdict

from qbank.questions.rules import Rules
from qbank.questions.variant.variant import Setting

MOST_QUESTIONS = 200
Count = Annotated[int, Meta(ge=1, le=MOST_QUESTIONS)]


class Credits(Struct, frozen=True):
    """The share of a part's marks that each status earns."""

    correct: Decimal | None = None
    follow_through: Decimal | None = None
    imprecise: Decimal | None = None
    wrong: Decimal | None = None
    blank: Decimal | None = None


class Marking(Struct, frozen=True, kw_only=True):
    """What the exam, a question and a part may each say about marking."""

    places: Annotated[int, Meta(ge=0, le=10)] | None = None
    tolerance: Decimal | None = None
    relative_tolerance: Decimal | None = None
    credits: Credits = Credits()

    def over(self, outer: Rules) -> Rules:
        """The outer rules with these on top. Places or a tolerance replace both tolerances."""
        if (self.places, self.tolerance, self.relative_tolerance) != (None, None, None):
            outer = replace(outer, tolerance=None, relative_tolerance=None)
        said = asdict(self.credits)
        said.update(tolerance=self.tolerance, relative_tolerance=self.relative_tolerance)
        exact: dict[str, Any] = {key: Fraction(x) for key, x in said.items() if x is not None}
        return replace(outer, places=outer.places if self.places is None else self.places, **exact)


class PartEntry(Marking, frozen=True, kw_only=True):
    marks: Decimal | None = None
    void: bool = False


class Entry(Marking, frozen=True, kw_only=True):
    """One `[[question]]`: a named question, a pool, or a pick by topic, kind and difficulty."""

    use: tuple[str, ...] = ()
    topic: tuple[str, ...] = ()
    kind: tuple[Literal["numerical", "concept", "written"], ...] = ()
    difficulty: tuple[Literal["easy", "medium", "hard"], ...] = ()
    count: Count = 1
    marks: Decimal | None = None
    parts: tuple[str, ...] = ()
    part: dict[str, PartEntry] = {}
    given: dict[str, Any] = {}
    story: str | None = None
    as_choice: bool = False
    void: bool = False

    def setting(self, exam_rules: Rules) -> Setting:
        rules = self.over(exam_rules)
        return Setting(
            parts=self.parts,
            rules=rules,
            part_rules={
                name: part.over(rules)
                for name, part in self.part.items()
                if part.over(rules) != rules
            },
            pinned=self.given,
            story=self.story,
            as_choice=self.as_choice,
        )

    def about(self, part_name: str) -> PartEntry:
        """What is said of a part under its own name (`theta[0]`) or its step's (`theta`)."""
        own = self.part.get(part_name, PartEntry())
        step = self.part.get(part_name.partition("[")[0], PartEntry())
        marks = step.marks if own.marks is None else own.marks
        return PartEntry(marks=marks, void=self.void or own.void or step.void)


class Section(Struct, frozen=True):
    title: str = ""
    instructions: str = ""
    answer_any: Count | None = None
    question: tuple[Entry, ...] = ()


class Exam(Marking, frozen=True, kw_only=True):
    title: str
    seed: int | str | None = None
    institution: str = ""
    course: str = ""
    date: str = ""
    duration: Annotated[int, Meta(ge=1)] | str = ""
    instructions: str = ""
    paper: Literal["a4", "letter"] = "a4"
    header: str = ""
    logo: str = ""
    wording: dict[str, str] = {}
    columns: dict[str, str] = {}
    """Headers of answer files, to labels or `student`, `sheet`, `name`, `time` or `ignore`."""
    question: tuple[Entry, ...] = ()
    section: tuple[Section, ...] = ()

    @property
    def rules(self) -> Rules:
        return self.over(Rules())

    @property
    def sections(self) -> tuple[Section, ...]:
        """Questions outside any section come first, as a section without a title."""
        return ((Section(question=self.question),) if self.question else ()) + self.section

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(entry for section in self.sections for entry in section.question)


class ExamFile(Struct, frozen=True):
    exam: Exam
    text: str
    place: str
    """How messages name the file."""
