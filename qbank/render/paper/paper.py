"""What is on an exam paper, whichever way it is printed. Every value here can be pickled."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, groupby
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, get_args

from qbank.questions.part import Part, part_letters
from qbank.questions.template.schema import Bloom
from qbank.render.paper.positions import AnswerBox
from qbank.render.paper.wording import Wording, fill

if TYPE_CHECKING:
    from qbank.questions.variant.variant import Variant

_ACROSS = 64
"""Characters that fit on a line beside an answer box."""
Layout: TypeAlias = Literal["booklet", "answer-sheet", "questions"]
Options: TypeAlias = tuple[tuple[str, str], ...]
"""Each letter with its Markdown."""


@dataclass(frozen=True)
class Heading:
    """What all the sheets of an exam share. All but `instructions` is plain text."""

    title: str
    institution: str = ""
    course: str = ""
    date: str = ""
    duration: str = ""
    instructions: str = ""
    """Markdown. The marking rules are added to it, worded from the parts' own `Rules`."""
    header: str = ""
    """A line at the top of every page."""
    logo: bytes = b""
    """PNG, JPEG or SVG."""
    paper: Literal["a4", "letter"] = "a4"
    wording: Wording = field(default_factory=Wording)
    layout: Layout = "booklet"
    programme: str = ""
    semester: str = ""
    course_code: str = ""
    paper_code: str = ""
    seat_number: bool = False
    """Whether there is a box for it."""
    outcome_columns: bool = False
    """Whether outcomes and levels stand in columns, and not inline as `[CO2, L3]`."""
    large: bool = False
    """Whether a PDF is in large print, and tagged for screen readers."""

    @property
    def names(self) -> tuple[str, str]:
        """The two lines between the institution and the title."""
        words = self.wording
        semester = fill(words.semester, number=self.semester) if self.semester else ""
        lines = ((self.programme, semester), (self.course_code, self.course))
        programme, course = (" · ".join(filter(None, line)) for line in lines)
        return programme, course


@dataclass(frozen=True)
class PrintedSection:
    title: str = ""
    instructions: str = ""
    """Markdown."""
    choose: int | None = None
    """How many of its whole questions count, if not all of them."""
    position: int = 0
    """The section's place in the exam, which tells apart two sections that read the same."""

    @property
    def either_or(self) -> bool:
        """Whether OR is printed between its whole questions."""
        return self.choose == 1


@dataclass(frozen=True)
class LabelledPart:
    """A part as one exam asks it: under a label, and for so many marks."""

    label: str
    part: Part
    marks: Fraction
    labels: tuple[str, ...] = ()
    """What an answer without letters could be, if the question names them all anyway."""
    in_writing: bool = False
    """Whether the part has a box to write in, though it could have had bubbles."""

    @property
    def options(self) -> Options:
        """The options that are printed, which are those with letters."""
        if not self.part.kind.lettered:
            return ()
        return tuple([(option.letter, option.text) for option in self.part.options])

    @cached_property
    def box(self) -> AnswerBox:
        """The box on a PDF, which has bubbles wherever they can take the place of writing."""
        letters = tuple(letter for letter, _ in self.options)
        box = AnswerBox(letters or self.labels, len(letters) if self.part.kind.ordered else 1)
        return box if box.bubbles and box.fits and not self.in_writing else self.writing_box

    @property
    def writing_box(self) -> AnswerBox:
        return AnswerBox(wide=self.wide)

    @property
    def is_essay(self) -> bool:
        return self.part.kind.widget == "essay"

    @property
    def wide(self) -> bool:
        return self.part.kind.widget == "long line"

    @property
    def options_across(self) -> str:
        """The options as one line of Markdown, or nothing if they are too long for that."""
        brief = sum(len(text) + 6 for _, text in self.options) <= _ACROSS
        return "\u2003\u2003".join(map(_lettered, self.options)) if brief else ""


@dataclass(frozen=True)
class Problem:
    """A question, or one sub-question of it. `whole_questions` groups them."""

    number: int
    title: str
    text: str
    """Markdown, as is `solution`."""
    parts: tuple[LabelledPart, ...]
    solution: str = ""
    section: PrintedSection | None = None
    working: int = 0
    """Minutes of calculation to leave room for."""
    sub: str = ""
    """The letter of a sub-question, whose parts are labelled `1b`, or `1b(i)`, `1b(ii)`…"""
    outcome: str = ""
    bloom: Bloom | None = None
    """Both are empty on a paper that does not print them."""
    wider_credit: bool = True
    """As in `Setting`. A sheet that is printed again states only the rules that it first did."""

    @property
    def name(self) -> str:
        """`2`, or `2b` for a sub-question."""
        return f"{self.number}{self.sub}"

    @property
    def level(self) -> str:
        """The Bloom level as papers print it: L1 to L6."""
        return level_code(self.bloom) if self.bloom else ""

    @property
    def tags(self) -> str:
        """The outcome and level as they are printed inline: `[CO2, L3]`."""
        listed = ", ".join(filter(None, (self.outcome, self.level)))
        return f"[{listed}]" if listed else ""

    @property
    def marks(self) -> Fraction:
        return _total([item.marks for item in self.parts])

    @property
    def shared_options(self) -> Options:
        """The options of a matching question, which are printed once for all its parts."""
        return self.sole_options if len(self.parts) > 1 else ()

    @cached_property
    def sole_options(self) -> Options:
        """The options of every part, if they are the same."""
        lists = {item.options for item in self.parts}
        return lists.pop() if len(lists) == 1 else ()

    def own_options(self, item: LabelledPart) -> Options:
        """A part's options, unless they are printed once for the whole question."""
        return () if self.sole_options else item.options

    @property
    def restated(self) -> str:
        """The Markdown above a solution: the question, then each part with options of its own."""
        return f"{self.text}\n\n{listed}" if (listed := self.listed_options) else self.text

    @property
    def listed_options(self) -> str:
        """Each part that has options of its own, with those options, in Markdown."""
        return "\n\n".join(
            f"**{item.label}** {item.part.prompt}\\\n"
            + (item.options_across or "\\\n".join(map(_lettered, item.options)))
            for item in self.parts
            if item.options and not self.sole_options
        )


def level_code(bloom: Bloom) -> str:
    return f"L{get_args(Bloom).index(bloom) + 1}"


def whole_questions(problems: Sequence[Problem]) -> list[tuple[Problem, ...]]:
    """The problems grouped by number: a question alone, or all of its sub-questions."""
    return [tuple(group) for _, group in groupby(problems, key=lambda problem: problem.number)]


def total_marks(problems: Sequence[Problem]) -> Fraction:
    return _total([item.marks for problem in problems for item in problem.parts])


def _total(marks: Iterable[Fraction]) -> Fraction:
    """Fractions are slow to add and to hash, and every sheet of a class has the same sums."""
    return _total_of_ratios(*[each.as_integer_ratio() for each in marks])


@lru_cache(maxsize=1024)
def _total_of_ratios(*ratios: tuple[int, int]) -> Fraction:
    return sum((Fraction(*ratio) for ratio in ratios), Fraction(0))


def _lettered(option: tuple[str, str]) -> str:
    return "**{}**\xa0\xa0{}".format(*option)


@dataclass(frozen=True)
class Sheet:
    student: str
    """Empty on a numbered version, which has blanks for the ID and the name."""
    name: str
    code: str
    problems: tuple[Problem, ...]
    version: int | str | None = None
    """The number of a version, or the letter of a set."""

    @property
    def sections(self) -> list[tuple[PrintedSection, tuple[Problem, ...]]]:
        runs = groupby(self.problems, key=lambda problem: problem.section or PrintedSection())
        return [(section, tuple(problems)) for section, problems in runs]

    @property
    def marks(self) -> Fraction:
        """The most that can be earned, given each section's choice."""
        counted: list[Problem] = []
        for section, problems in self.sections:
            if section.choose is None:
                counted += problems
            else:
                best_first = sorted(whole_questions(problems), key=total_marks, reverse=True)
                counted += chain.from_iterable(best_first[: section.choose])
        return total_marks(counted)


class KeyLine(NamedTuple):
    """One sheet in the marking key. All is plain text."""

    student: str
    name: str
    code: str
    answers: tuple[tuple[str, str], ...]
    """Each part's label and answer; a written part's answer is empty."""


def part_label(number: int, position: int) -> str:
    """The label of the part at a position from 0: 1a to 1z, then 1aa, 1ab and so on."""
    return f"{number}{part_letters(position)}"


def roman(number: int) -> str:
    """The lower-case numeral of a sub-question's part, from 1."""
    tens, units = divmod(number, 10)
    return "x" * tens + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[units]


def problem_of(
    variant: "Variant",
    number: int,
    marks: Fraction | int | Sequence[Fraction],
    section: PrintedSection | None = None,
    *,
    solved: bool = True,
    labels: Sequence[str] = (),
    sub: str = "",
    outcome: str = "",
    bloom: Bloom | None = None,
) -> Problem:
    """A variant as it is printed, with its solution unless `solved` is false.

    `marks` holds each part's marks, or is a total to share equally. `labels` are the parts', if not
    those of a question that stands alone.
    """
    from qbank.questions.variant.prose import question_text, solution_text

    parts, template = variant.parts, variant.template
    shares = marks if isinstance(marks, Sequence) else [Fraction(marks, len(parts))] * len(parts)
    text = question_text(variant)
    labels = labels or [part_label(number, position) for position in range(len(parts))]
    labelled = [
        LabelledPart(label, part, share, _named_labels(part, text))
        for label, part, share in zip(labels, parts, shares, strict=True)
    ]
    solution = solution_text(variant) if solved else ""
    working = template.minutes if template.kind == "numerical" else 0
    return Problem(
        number,
        template.title,
        text,
        tuple(labelled),
        solution,
        section,
        working,
        sub,
        outcome,
        bloom,
        variant.setting.wider_credit,
    )


def _named_labels(part: Part, question: str) -> tuple[str, ...]:
    """The labels that the part could be, or none if printing them would tell a student anything."""
    if part.kind.lettered or not part.kind.picks_one or len(part.options) < 2:
        return ()
    # They are sorted, since the order in which a formula listed them might point to the key.
    labels = sorted((option.text for option in part.options), key=lambda text: (len(text), text))

    def is_named(label: str) -> bool:
        alone = rf"(?<![\w.]){re.escape(label)}(?!\.?\w)"
        # A bare dash, as a scanned box's reading, would mean a blank.
        return label != "-" and bool(re.search(alone, f"{question} {part.prompt}", re.IGNORECASE))

    return tuple(labels) if all(map(is_named, labels)) else ()
