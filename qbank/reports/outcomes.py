"""Attainment of course outcomes: each student's share of each, and the class's level.

Only final grades count. A student is measured on the questions that count for them and that they
attempted, so an outcome that they never met is neither reached nor missed.
"""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from qbank.exams.record import Record
from qbank.exams.spec.exam import Attainment
from qbank.grading.results import ClassResult, PartResult, StudentResult
from qbank.grading.scheme import total
from qbank.tables.csv_out import Cell, to_csv
from qbank.words import in_natural_order

OUTCOMES, BY_STUDENT = "outcomes.csv", "outcomes-by-student.csv"


class Earned(NamedTuple):
    score: Fraction
    max: Fraction

    @property
    def share(self) -> Fraction:
        return self.score / self.max


def outcome_files(record: Record, result: ClassResult) -> dict[str, bytes]:
    """The files by name. There are none unless some question has an outcome."""
    plan, questions = record.blueprint, defaultdict(list)
    for at, entry in enumerate(plan.entries):
        if entry.outcome:
            questions[entry.outcome].append(plan.name(at))
    if not questions:
        return {}
    outcomes = in_natural_order(questions)
    outcome_of = {label: plan.entries[record.slot_of(label)].outcome for label in record.labels()}
    earned = {s.student: _earned(s, outcome_of) for s in result.students if s.final}
    not_final = len(result.students) - len(earned) + len(result.held)
    header = [
        *("outcome", "questions", "students", "mean %", "threshold %", "reached", "reached %"),
        *("level", "levels from %", "left out: not final", "left out: absent"),
    ]
    rules = record.exam.attainment
    cut_offs = " / ".join(f"{(cut_off * 100).normalize():f}" for cut_off in rules.levels)
    rows: list[list[Cell]] = []
    for outcome in outcomes:
        shares = [theirs[outcome].share for theirs in earned.values() if outcome in theirs]
        rows.append(
            [
                *(outcome, " ".join(questions[outcome]), len(shares)),
                *_attained(shares, rules),
                *(cut_offs, not_final, len(result.missing)),
            ]
        )
    return {OUTCOMES: to_csv([header, *rows]), BY_STUDENT: _by_student(result, outcomes, earned)}


def _earned(student: StudentResult, outcome_of: Mapping[str, str]) -> dict[str, Earned]:
    attempted = {part.number for part in student.parts if part.status != "blank"}
    grouped: dict[str, list[PartResult]] = defaultdict(list)
    for part in student.parts:
        if part.counts and part.max and part.number in attempted:
            grouped[outcome_of[part.label]].append(part)
    return {
        outcome: Earned(total(part.score for part in parts), total(part.max for part in parts))
        for outcome, parts in grouped.items()
    }


def _attained(shares: list[Fraction], rules: Attainment) -> list[Cell]:
    """The mean, the threshold, how many and what share reached it, and the level."""
    if not shares:
        return [""] * 5
    mean = total(shares) / len(shares)
    threshold = mean if rules.threshold == "mean" else Fraction(rules.threshold)
    reached = sum(share >= threshold for share in shares)
    share_reached = Fraction(reached, len(shares))
    level = sum(share_reached >= Fraction(cut_off) for cut_off in rules.levels)
    return [100 * mean, 100 * threshold, reached, 100 * share_reached, level]


def _by_student(
    result: ClassResult, outcomes: list[str], earned: Mapping[str, Mapping[str, Earned]]
) -> bytes:
    columns = [f"{outcome} {what}" for outcome in outcomes for what in ("score", "max", "%")]
    rows: list[list[Cell]] = [["student", "name", "status", *columns]]
    absent = set(result.missing)
    for student in result.roster:
        status = "absent" if student.id in absent else "not final"
        row: list[Cell] = [student.id, student.name, "final" if student.id in earned else status]
        for outcome in outcomes:
            theirs = earned.get(student.id, {}).get(outcome)
            row += [theirs.score, theirs.max, 100 * theirs.share] if theirs else ["", "", ""]
        rows.append(row)
    return to_csv(rows)
