"""Difficulty, discrimination, reliability and common mistakes, from a class's marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import correlation, fmean, pvariance

from qbank.exams.grading.result import PartResult, StudentResult

FEWEST = 5
"""With fewer students than this, a correlation or a reliability means nothing."""
_NO_SPREAD = 1e-18


@dataclass(frozen=True)
class Item:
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
class CommonMistake:
    question: str
    did: str
    students: int
    out_of: int

    @property
    def share(self) -> float:
        return self.students / self.out_of


@dataclass
class _Tally:
    labels: set[str] = field(default_factory=set)
    shares: list[float] = field(default_factory=list)
    blanks: list[float] = field(default_factory=list)
    rests: list[float] = field(default_factory=list)


def _number(part: PartResult) -> str:
    return part.label.rstrip("abcdefghijklmnopqrstuvwxyz")


def _in_paper_order(label: str) -> tuple[int, int, str]:
    return int(re.sub(r"\D", "", label)), len(label), label


def _judged(student: StudentResult) -> Iterator[PartResult]:
    """The parts that say something: not void, unmarked, or in an option the student passed over."""
    tried = {_number(part) for part in student.parts if not part.counts and part.status != "blank"}
    for part in student.parts:
        marked = part.max and not part.void and not part.awaits_review
        if marked and (part.counts or _number(part) in tried):
            yield part


def _unmarked(students: Sequence[StudentResult]) -> set[tuple[str, str]]:
    """Parts whose answers mostly await review. Until then only their blanks have a mark."""
    balance = Counter[tuple[str, str]]()
    for student in students:
        for part in student.parts:
            if part.status != "blank":
                balance[part.question, part.name] += 1 if part.awaits_review else -1
    return set(+balance)


def items(students: Sequence[StudentResult]) -> list[Item]:
    tallies: dict[tuple[str, str], _Tally] = defaultdict(_Tally)
    unmarked = _unmarked(students)
    for student in students:
        grouped: dict[tuple[str, str], list[PartResult]] = defaultdict(list)
        for part in _judged(student):
            grouped[part.question, part.name].append(part)
        total, most = float(student.score), float(student.max)
        for key, parts in grouped.items():
            marks = [(float(part.score), float(part.max), part.counts) for part in parts]
            rest = total - sum(score for score, _, counts in marks if counts)
            rest_most = most - sum(worth for _, worth, counts in marks if counts)
            tally = tallies[key]
            tally.labels.update(part.label for part in parts)
            tally.shares.append(sum(m[0] for m in marks) / sum(m[1] for m in marks))
            tally.blanks.append(sum(part.status == "blank" for part in parts) / len(parts))
            tally.rests.append(rest / rest_most if rest_most > 1e-9 else 0.0)
    found = [
        Item(
            question,
            name,
            tuple(sorted(tally.labels, key=_in_paper_order)),
            len(tally.shares),
            fmean(tally.shares),
            fmean(tally.blanks),
            _discrimination(tally),
        )
        for (question, name), tally in tallies.items()
        if (question, name) not in unmarked
    ]

    def place(item: Item) -> tuple[object, ...]:
        first = _in_paper_order(item.labels[0])
        return first[0], item.question, first

    return sorted(found, key=place)


def _discrimination(tally: _Tally) -> float | str:
    if len(tally.shares) < FEWEST:
        return "too few students"
    if max(tally.shares) - min(tally.shares) < 1e-9:
        return "all scored the same"
    if max(tally.rests) - min(tally.rests) < 1e-9:
        return "no spread elsewhere"
    return correlation(tally.shares, tally.rests)


def reliability(students: Sequence[StudentResult]) -> tuple[float, int] | str:
    """Cronbach's alpha and the number of questions behind it, or why there is none.

    It is over questions, as the parts of one share their slips and would flatter it.
    """
    if len(students) < FEWEST:
        return f"it needs at least {FEWEST} students"
    scores: dict[str, list[float]] = defaultdict(list)
    unmarked = _unmarked(students)
    for student in students:
        own: dict[str, float] = defaultdict(float)
        for part in student.parts:
            if part.counts and part.max and (part.question, part.name) not in unmarked:
                own[_number(part)] += float(part.score)
        for number, score in own.items():
            scores[number].append(score)
    common = [each for each in scores.values() if len(each) == len(students)]
    if len(common) < 2:
        return "it needs at least two marked questions that count for everyone"
    spread = pvariance([sum(row) for row in zip(*common, strict=True)])
    if spread < _NO_SPREAD:
        return "everyone has the same total"
    k = len(common)
    return k / (k - 1) * (1 - sum(map(pvariance, common)) / spread), k


def common_mistakes(students: Sequence[StudentResult]) -> list[CommonMistake]:
    """The commonest first. A student counts once, however many parts the mistake spoilt."""
    sat, made = Counter[str](), Counter[tuple[str, str]]()
    phrases: dict[tuple[str, str], str] = {}
    for student in students:
        parts = list(_judged(student))
        sat.update({part.question for part in parts})
        own = {(p.question, p.mistake): p.did or p.mistake for p in parts if p.mistake}
        made.update(own.keys())
        phrases |= own
    found = [CommonMistake(key[0], phrases[key], n, sat[key[0]]) for key, n in made.items()]
    return sorted(found, key=lambda one: (-one.share, one.question, one.did))
