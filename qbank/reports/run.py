"""What a run of `grade` did, and its JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import msgspec

from qbank.grading.results import ClassResult, PartResult, StudentResult
from qbank.grading.store import Grade
from qbank.reports.gradebook import part_cell
from qbank.tables.csv_out import printed


class Change(NamedTuple):
    student: str
    before: Grade | None
    after: Grade | None

    @property
    def labels(self) -> list[str]:
        old, new = (grade.parts if grade else {} for grade in (self.before, self.after))
        # A part that has no mark yet was once printed as 0, and earns the same.
        return [
            label
            for label in old | new
            if old.get(label) != new.get(label) and {old.get(label), new.get(label)} != {"", "0"}
        ]

    @property
    def is_real(self) -> bool:
        if self.before is None or self.after is None:
            return True
        totals = {(grade.score, grade.max) for grade in (self.before, self.after)}
        return len(totals) > 1 or bool(self.labels)


@dataclass(frozen=True)
class GradeRun:
    folder: Path
    result: ClassResult
    changes: tuple[Change, ...] | None
    """Since the last run; None on the first."""
    edited: Mapping[str, Path]
    """Outputs that had been edited by hand, each with where it has been kept."""
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, object]:
        result = self.result
        students = [
            {
                "student": student.student,
                "name": student.name,
                "sheet": student.sheet,
                "score": _number(student.score),
                "max": _number(student.max),
                "final": student.final,
                **_total_json(student),
                "parts": [_part_json(part) for part in student.parts],
            }
            for student in result.students
        ]
        return {
            "students": students,
            "missing": list(result.missing),
            "held": list(result.held),
            "review": msgspec.to_builtins(result.review),
            "flags": msgspec.to_builtins(result.flags),
            "changed": [change.student for change in self.changes or ()],
        }


def _number(marks: Fraction) -> int | float:
    return marks.numerator if marks.denominator == 1 else float(marks)


def _total_json(student: StudentResult) -> dict[str, object]:
    timing, adjustment = student.timing, student.adjustment
    return {
        "due": timing.due.isoformat() if timing else None,
        "received": timing.received.isoformat() if timing and timing.received else None,
        "days_late": timing.days_late if timing else 0,
        "penalty": _number(student.penalty),
        "adjustment": _number(adjustment.marks) if adjustment else 0,
        "adjustment_reason": adjustment.reason if adjustment else "",
    }


def _part_json(part: PartResult) -> dict[str, object]:
    """A part that does not count has 0 of 0, so that the parts add up to the marks earned."""
    return {
        "label": part.label,
        "question": part.question,
        "name": part.name,
        "typed": part.typed,
        "status": part.status,
        "score": _number(part.score) if part.counts else 0,
        "max": _number(part.max) if part.counts else 0,
        "counts": part.counts,
        "void": part.void,
        "mistake": part.mistake,
        "comment": part.comment,
    }


def grades_of(result: ClassResult) -> dict[str, Grade]:
    def cell(part: PartResult) -> str:
        return shown if isinstance(shown := part_cell(part), str) else printed(shown)

    return {
        student.student: Grade(
            printed(student.score),
            printed(student.max),
            {part.label: cell(part) for part in student.parts},
        )
        for student in result.students
    }


def changes(before: Mapping[str, Grade], after: Mapping[str, Grade]) -> tuple[Change, ...]:
    everyone = (Change(who, before.get(who), after.get(who)) for who in {**after, **before})
    return tuple(change for change in everyone if change.before != change.after and change.is_real)
