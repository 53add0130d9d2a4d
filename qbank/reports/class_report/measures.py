"""Difficulty, discrimination, reliability and common mistakes, from a class's marks.

An answer that awaits review has no mark yet, so no measure here counts it.
Void parts and skipped optional questions are left out too, as is a part that mostly awaits review.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import correlation, fmean, pvariance
from typing import NamedTuple

from qbank.grading.results import PartResult, StudentResult
from qbank.grading.scheme import total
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


class _Place(NamedTuple):
    """Where a part stood. Places sort in the paper's order, with 1z before 1aa."""

    number: int
    length: int
    label: str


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


def unmarked_parts(students: Sequence[StudentResult]) -> set[PartId]:
    """Parts whose answers mostly await review. Their blanks alone would make them look hard."""
    if not any(student.awaiting for student in students):
        return set()
    balance = Counter[PartId]()
    for student in students:
        for part in student.parts:
            if part.status != "blank":
                balance[_part_id(part)] += 1 if part.awaits_review else -1
    return set(+balance)


def _marked(students: Sequence[StudentResult]) -> Iterator[list[PartResult]]:
    """Each student's parts that say something: not void, unmarked, or an option passed over."""
    unmarked = unmarked_parts(students)
    for student in students:
        tried = {p.number for p in student.parts if not p.counts and p.status != "blank"}
        yield [
            part
            for part in student.parts
            if part.max
            and not (part.void or part.awaits_review or _part_id(part) in unmarked)
            and (part.counts or part.number in tried)
        ]


def _share(parts: Sequence[PartResult]) -> Fraction:
    if len(parts) == 1:
        return parts[0].score / parts[0].max
    return total(part.score for part in parts) / total(part.max for part in parts)


def _counted(parts: Iterable[PartResult]) -> tuple[float, float]:
    """The marks earned and on offer in the parts that count towards the total."""
    counting = [part for part in parts if part.counts]
    return sum(float(p.score) for p in counting), sum(float(p.max) for p in counting)


def student_shares(students: Sequence[StudentResult]) -> list[Fraction]:
    """The share that each student earned of the marks decided so far, if any have been."""
    counting = ([part for part in parts if part.counts] for parts in _marked(students))
    return [_share(parts) for parts in counting if parts]


def question_scores(students: Sequence[StudentResult]) -> list[QuestionScore]:
    """Every question that has marks, the hardest first."""
    attempts: dict[str, dict[int, list[PartResult]]] = defaultdict(lambda: defaultdict(list))
    for at, parts in enumerate(_marked(students)):
        for part in parts:
            attempts[part.question][at].append(part)
    scores = []
    for question, by_student in attempts.items():
        every = [part for parts in by_student.values() for part in parts]
        numbers = tuple(sorted({part.number for part in every}))
        blank = fmean(all(p.status == "blank" for p in parts) for parts in by_student.values())
        scores.append(QuestionScore(question, numbers, len(by_student), _share(every), blank))
    return sorted(scores, key=lambda score: (score.share, score.numbers, score.question))


def items(students: Sequence[StudentResult]) -> list[ItemStatistics]:
    """Every part that has marks, in the paper's order."""
    tallies: dict[PartId, _Tally] = defaultdict(_Tally)
    for marked in _marked(students):
        grouped: dict[PartId, list[PartResult]] = defaultdict(list)
        for part in marked:
            grouped[_part_id(part)].append(part)
        score, most = _counted(marked)
        for key, parts in grouped.items():
            own_score, own_most = _counted(parts)
            rest, rest_most = score - own_score, most - own_most
            tally = tallies[key]
            tally.places.update(_Place(p.number, len(p.label), p.label) for p in parts)
            tally.shares.append(float(_share(parts)))
            tally.blanks.append(sum(part.status == "blank" for part in parts) / len(parts))
            tally.rests.append(rest / rest_most if rest_most > 1e-9 else 0.0)

    def place(key: PartId) -> tuple[int, str, _Place]:
        first = min(tallies[key].places)
        return first.number, key[0], first

    return [_item(key, tallies[key]) for key in sorted(tallies, key=place)]


def _item(key: PartId, tally: _Tally) -> ItemStatistics:
    return ItemStatistics(
        *key,
        labels=tuple(place.label for place in sorted(tally.places)),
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


def reliability(students: Sequence[StudentResult]) -> tuple[float, int, int] | str:
    """Cronbach's alpha with the numbers of questions and students behind it, or why there is none.

    Alpha is taken over questions, as the parts of one share their slips and would flatter it.
    """
    unmarked = unmarked_parts(students)
    rows: list[dict[int, float]] = []
    for student in students:
        parts = [p for p in student.parts if p.counts and p.max and _part_id(p) not in unmarked]
        if not any(part.awaits_review for part in parts):
            rows.append(defaultdict(float))
            for part in parts:
                rows[-1][part.number] += float(part.score)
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


def common_mistakes(students: Sequence[StudentResult]) -> list[CommonMistake]:
    """Named mistakes, the commonest first. A student counts once, however many parts it spoilt."""
    sat, made = Counter[str](), Counter[tuple[str, str]]()
    phrases: dict[tuple[str, str], str] = {}
    for parts in _marked(students):
        sat.update({part.question for part in parts})
        own = {(p.question, p.mistake): p.did or p.mistake for p in parts if p.mistake}
        made.update(own.keys())
        phrases |= own
    found = [CommonMistake(key[0], phrases[key], n, sat[key[0]]) for key, n in made.items()]
    return sorted(found, key=lambda mistake: (-mistake.share, mistake.question, mistake.did))
