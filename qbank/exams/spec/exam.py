"""What an exam file says. `exam_file` reads one."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs
from msgspec.structs import asdict

from qbank.questions.rules import Rules
from qbank.questions.template.schema import Bloom, Form
from qbank.questions.variant.variant import Setting

MOST_QUESTIONS = 200
Count = Annotated[int, Meta(ge=1, le=MOST_QUESTIONS)]


class Credits(Struct, frozen=True):
    """The share of a part's marks that each status earns."""

    correct: Decimal | None = None
    follow_through: Decimal | None = None
    imprecise: Decimal | None = None
    repeated: Decimal | None = None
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


class RubricPoint(Struct, frozen=True):
    point: str = ""
    marks: Decimal = Decimal(1)


class QuestionEntry(Marking, frozen=True, kw_only=True):
    """One `[[question]]` or sub-question.

    It is a named question, a pool, a pick by topic, kind and difficulty, a written question in the
    instructor's own `text`, or a group of sub-questions.
    """

    use: tuple[str, ...] = ()
    topic: tuple[str, ...] = ()
    kind: tuple[Literal["numerical", "concept", "written"], ...] = ()
    difficulty: tuple[Literal["easy", "medium", "hard"], ...] = ()
    form: tuple[Form, ...] = ()
    """The forms that a pick's concept questions may have."""
    count: Count = 1
    marks: Decimal | None = None
    parts: tuple[str, ...] = ()
    part: dict[str, PartEntry] = {}
    given: dict[str, Any] = {}
    story: str | None = None
    as_choice: bool = False
    void: bool = False
    outcome: str = ""
    bloom: Bloom | None = None
    mark_step: Decimal | None = None
    sub: tuple["QuestionEntry", ...] = ()
    text: str = ""
    """With `use`, the question's new wording. Alone, a written question."""
    title: str = ""
    answer: str = ""
    rubric: tuple[RubricPoint, ...] = ()
    lines: Count | None = None

    @property
    def is_inline(self) -> bool:
        """Whether the exam file itself holds the question."""
        return bool(self.text) and not self.use

    @property
    def is_pick(self) -> bool:
        return not (self.use or self.text or self.sub)

    def within(self, question: "QuestionEntry") -> "QuestionEntry":
        """This sub-question, with its question's settings wherever it has none of its own."""
        inherited: dict[str, Any] = {}
        if (self.places, self.tolerance, self.relative_tolerance) == (None, None, None):
            inherited["tolerance"] = question.tolerance
            inherited["relative_tolerance"] = question.relative_tolerance
        own_credits = {key: x for key, x in asdict(self.credits).items() if x is not None}
        return structs.replace(
            self,
            places=question.places if self.places is None else self.places,
            credits=structs.replace(question.credits, **own_credits),
            void=self.void or question.void,
            outcome=self.outcome or question.outcome,
            bloom=self.bloom or question.bloom,
            mark_step=self.mark_step or question.mark_step,
            **inherited,
        )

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
            text=self.text if self.use else "",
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
    question: tuple[QuestionEntry, ...] = ()


class Attainment(Struct, frozen=True):
    threshold: Any = Decimal("0.6")
    """The share of an outcome's marks that a student must reach, or the class's mean share."""
    levels: tuple[Decimal, ...] = (Decimal("0.4"), Decimal("0.6"), Decimal("0.8"))
    """The shares of the class that must reach it for level 1, level 2 and so on."""


class Exam(Marking, frozen=True, kw_only=True):
    title: str
    seed: int | str | None = None
    institution: str = ""
    programme: str = ""
    semester: int | str = ""
    course: str = ""
    course_code: int | str = ""
    paper_code: int | str = ""
    seat_number: bool | None = None
    layout: Literal["booklet", "answer-sheet", "questions"] = "booklet"
    show_outcomes: Literal["columns", "inline", "none"] | None = None
    date: str = ""
    duration: Annotated[int, Meta(ge=1)] | str = ""
    due: datetime | None = None
    late_penalty: Decimal | None = None
    """The share of the maximum that is lost for each day begun after `due`."""
    instructions: str = ""
    paper: Literal["a4", "letter"] = "a4"
    header: str = ""
    logo: str = ""
    wording: dict[str, str] = {}
    columns: dict[str, str] = {}
    """Headers of answer files, to labels or `student`, `sheet`, `name`, `time` or `ignore`."""
    exclude: tuple[str, ...] = ()
    """Subjects, topics or ids that no pick may take."""
    taught: tuple[str, ...] = ()
    """If any are listed, a pick takes only questions that need no other subject."""
    mark_step: Decimal | None = None
    attainment: Attainment = Attainment()
    question: tuple[QuestionEntry, ...] = ()
    section: tuple[Section, ...] = ()

    @property
    def rules(self) -> Rules:
        return self.over(Rules())

    @property
    def sections(self) -> tuple[Section, ...]:
        """Questions outside any section come first, as a section without a title."""
        return ((Section(question=self.question),) if self.question else ()) + self.section

    @property
    def entries(self) -> tuple[QuestionEntry, ...]:
        """The entries that are filled, in order: sub-questions stand in place of their question."""
        entries = (
            entry.within(question) if question.sub else entry
            for section in self.sections
            for question in section.question
            for entry in question.sub or (question,)
        )
        return tuple(
            structs.replace(entry, mark_step=entry.mark_step or self.mark_step) for entry in entries
        )


class ExamFile(Struct, frozen=True):
    exam: Exam
    text: str
    place: str
    """How messages name the file."""
