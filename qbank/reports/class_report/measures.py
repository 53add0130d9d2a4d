"""Difficulty, discrimination, reliability and common mistakes, from a class's marks.

An answer that awaits review has no mark yet, so no measure here counts it.
Void parts and skipped optional questions are left out too, as is a part that mostly awaits review.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import correlation, fmean, pvariance

from msgspec import Struct

from qbank.grading.results import PartResult, StudentResult
from qbank.grading.scheme import as_float, total
from qbank.questions.part import KINDS
from qbank.questions.variant.concept import ANSWER

FEWEST = 5
"""With fewer students than this, a correlation or a reliability means nothing."""
_NO_SPREAD = 1e-18
_ROW = f"{ANSWER}["

PartId = tuple[str, str]
"""A question's id and a part's name."""


@dataclass(frozen=True)
class ItemStatistics:
    """One part of one question, wherever it stood on each sheet."""

    question: str
    name: str
    labels: tuple[str, ...]
    students: int
    share: float
    """The mean share of its marks that was earned."""
    blank: float
    discrimination: float | str
    """The correlation with the rest of the paper, or why there is none."""


@dataclass(frozen=True)
class QuestionScore:
    """One question, over the students who had it."""

    question: str
    numbers: tuple[int, ...]
    """Where it stood on the sheets."""
    students: int
    share: Fraction
    """The share of its marks that was earned."""
    blank: float
    """The share of those students who left all of it blank."""


@dataclass(frozen=True)
class CommonMistake:
    question: str
    did: str
    students: int
    out_of: int

    @property
    def share(self) -> float:
        return self.students / self.out_of


_Place = tuple[int, int, str]
"""Where a part stood: its number, and its label's length and text. So 1z sorts before 1aa."""


class _Sums(Struct, gc=False):
    """One student's totals over some parts. The counted ones are over those that count."""

    parts: int = 0
    blanks: int = 0
    score: float = 0
    most: float = 0
    counted_score: float = 0
    counted_most: float = 0


@dataclass
class _Tally:
    places: set[_Place] = field(default_factory=set)
    shares: list[float] = field(default_factory=list)
    blanks: list[float] = field(default_factory=list)
    rests: list[float] = field(default_factory=list)


def _part_id(part: PartResult) -> PartId:
    """A matching question's rows are drawn and shuffled for each sheet, so they count as one."""
    if part.name.startswith(_ROW) and KINDS[part.kind].one_letter:
        return part.question, ANSWER
    return part.question, part.name


class ClassMarks:
    """The parts of a class's results that the measures are taken over."""

    def __init__(self, students: Sequence[StudentResult]) -> None:
        self.students = students
        self.awaiting = sum(student.awaiting for student in students)
        self.unmarked = _unmarked_parts(students) if self.awaiting else set()
        """Parts whose answers mostly await review. Their blanks alone would make them look hard."""
        self.by_student = [self._telling(student.parts) for student in students]

    def _telling(self, parts: Sequence[PartResult]) -> list[PartResult]:
        """The parts that say something: not void, unmarked, or an option passed over."""
        tried = {part.number for part in parts if not part.counts and part.status != "blank"}
        if self.awaiting:
            parts = [p for p in parts if not (p.awaits_review or _part_id(p) in self.unmarked)]
        return [p for p in parts if p.max and not p.void and (p.counts or p.number in tried)]


def _unmarked_parts(students: Sequence[StudentResult]) -> set[PartId]:
    balance = Counter[PartId]()
    for student in students:
        for part in student.parts:
            if part.status != "blank":
                balance[_part_id(part)] += 1 if part.awaits_review else -1
    return set(+balance)


def _share(parts: Sequence[PartResult]) -> Fraction:
    return total([part.score for part in parts]) / total([part.max for part in parts])


def student_shares(marks: ClassMarks) -> list[Fraction]:
    """The share that each student earned of the marks decided so far, if any have been."""
    counting = ([part for part in parts if part.counts] for parts in marks.by_student)
    return [_share(parts) for parts in counting if parts]


def question_scores(marks: ClassMarks) -> list[QuestionScore]:
    """Every question that has marks, the hardest first."""
    every: dict[str, list[PartResult]] = defaultdict(list)
    sat, tried = Counter[str](), Counter[str]()
    for parts in marks.by_student:
        for part in parts:
            every[part.question].append(part)
        sat.update({part.question for part in parts})
        tried.update({part.question for part in parts if part.status != "blank"})
    scores = []
    for question, parts in every.items():
        numbers, students = tuple(sorted({part.number for part in parts})), sat[question]
        blank = (students - tried[question]) / students
        scores.append(QuestionScore(question, numbers, students, _share(parts), blank))
    return sorted(scores, key=lambda score: (score.share, score.numbers, score.question))


def items(marks: ClassMarks) -> list[ItemStatistics]:
    """Every part that has marks, in the paper's order."""
    tallies: dict[PartId, _Tally] = defaultdict(_Tally)
    for parts in marks.by_student:
        paper = _Sums()
        by_part: dict[PartId, _Sums] = defaultdict(_Sums)
        for part in parts:
            key = _part_id(part)
            own, score, most = by_part[key], as_float(part.score), as_float(part.max)
            own.parts += 1
            own.blanks += part.status == "blank"
            own.score += score
            own.most += most
            if part.counts:
                own.counted_score += score
                own.counted_most += most
                paper.score += score
                paper.most += most
            tallies[key].places.add((part.number, len(part.label), part.label))
        for key, own in by_part.items():
            rest, rest_most = paper.score - own.counted_score, paper.most - own.counted_most
            tally = tallies[key]
            tally.shares.append(own.score / own.most)
            tally.blanks.append(own.blanks / own.parts)
            tally.rests.append(rest / rest_most if rest_most > 1e-9 else 0.0)

    def place(key: PartId) -> tuple[int, str, _Place]:
        first = min(tallies[key].places)
        return first[0], key[0], first

    return [_item(key, tallies[key]) for key in sorted(tallies, key=place)]


def _item(key: PartId, tally: _Tally) -> ItemStatistics:
    return ItemStatistics(
        *key,
        labels=tuple(label for _, _, label in sorted(tally.places)),
        students=len(tally.shares),
        share=fmean(tally.shares),
        blank=fmean(tally.blanks),
        discrimination=_discrimination(tally),
    )


def _discrimination(tally: _Tally) -> float | str:
    if len(tally.shares) < FEWEST:
        return "too few students"
    if max(tally.shares) - min(tally.shares) < 1e-9:
        return "all scored the same"
    if max(tally.rests) - min(tally.rests) < 1e-9:
        return "no spread elsewhere"
    return correlation(tally.shares, tally.rests)


def reliability(marks: ClassMarks) -> tuple[float, int, int] | str:
    """Cronbach's alpha with the numbers of questions and students behind it, or why there is none.

    Alpha is taken over questions, as the parts of one share their slips and would flatter it.
    """
    rows: list[dict[int, float]] = []
    for student in marks.students:
        parts = [part for part in student.parts if part.counts and part.max]
        if marks.unmarked:
            parts = [part for part in parts if _part_id(part) not in marks.unmarked]
        if not (marks.awaiting and any(part.awaits_review for part in parts)):
            rows.append(defaultdict(float))
            for part in parts:
                rows[-1][part.number] += as_float(part.score)
    if len(rows) < FEWEST:
        return f"it needs at least {FEWEST} students whose work is marked"
    common = [[row[n] for row in rows] for n in rows[0] if all(n in row for row in rows)]
    if len(common) < 2:
        return "it needs at least two marked questions that count for everyone"
    spread = pvariance([sum(row) for row in zip(*common, strict=True)])
    if spread < _NO_SPREAD:
        return "everyone has the same total"
    k = len(common)
    return k / (k - 1) * (1 - sum(map(pvariance, common)) / spread), k, len(rows)


def common_mistakes(marks: ClassMarks) -> list[CommonMistake]:
    """Named mistakes, the commonest first. A student counts once, however many parts it spoilt."""
    sat, made = Counter[str](), Counter[tuple[str, str]]()
    phrases: dict[tuple[str, str], str] = {}
    for parts in marks.by_student:
        sat.update({part.question for part in parts})
        own = {(p.question, p.mistake): p.did or p.mistake for p in parts if p.mistake}
        made.update(own.keys())
        phrases |= own
    found = [CommonMistake(key[0], phrases[key], n, sat[key[0]]) for key, n in made.items()]
    return sorted(found, key=lambda mistake: (-mistake.share, mistake.question, mistake.did))
