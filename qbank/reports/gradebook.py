"""The gradebook: a row a student, with marks in total and by part."""

import io
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from qbank.errors import printable
from qbank.exams.roster import Student
from qbank.grading.results import AWAITING, ClassResult, PartResult, StudentResult
from qbank.grading.scheme import as_float
from qbank.tables.csv_out import Cell, to_csv

TOTALS = ("sheet", "status", "score", "max", "awaiting review")
LATENESS = ("due", "handed in", "days late", "late penalty")
ADJUSTMENT = ("adjustment", "adjustment reason")
AMBER = "#FFF2CC"


def part_cell(part: PartResult) -> Cell:
    """The score, or words if the part does not count, so that a row adds up to its total.

    A part that has no mark yet is empty, so that a 0 which is typed there is seen as an edit.
    """
    if part.counts:
        return "" if part.status in AWAITING or part.unseen else part.score
    return "void" if part.void else "not counted"


def _lateness(graded: StudentResult) -> list[Cell]:
    if not (timing := graded.timing):
        return [""] * len(LATENESS)
    received = timing.received.isoformat(" ", "seconds") if timing.received else ""
    return [timing.due.isoformat(" ", "seconds"), received, timing.days_late, graded.penalty]


def _adjustment(graded: StudentResult) -> list[Cell]:
    adjustment = graded.adjustment
    return [adjustment.marks, adjustment.reason] if adjustment else ["", ""]


class Table(NamedTuple):
    """One sheet of the workbook."""

    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: Sequence[str]
    """The headings that are parts' labels."""
    waiting: Mapping[int, Collection[str]]
    """By a row's position, the labels of its parts that await review."""


class Gradebook:
    def __init__(self, result: ClassResult) -> None:
        roster, labels = result.roster, result.labels
        self.result, self.roster, self.labels = result, roster, labels
        self.graded = {graded.student: graded for graded in result.students}
        self.held = set(result.held)
        self.awaiting = Counter(who for case in result.review for who in case.concerns)
        self.carried = list(dict.fromkeys(name for student in roster for name in student.columns))
        self.timed = any(graded.timing for graded in result.students)
        self.adjusted = any(graded.adjustment for graded in result.students)
        totals = [
            *TOTALS,
            *(LATENESS if self.timed else ()),
            *(ADJUSTMENT if self.adjusted else ()),
        ]
        own = {"student", "name", *totals, *labels}
        carried = [f"{name} (roster)" if name in own else name for name in self.carried]
        self.header = ["student", "name", *carried, *totals, *labels]

    def row(self, student: Student) -> list[Cell]:
        cells: list[Cell] = [student.id, student.name]
        cells += [student.columns.get(name, "") for name in self.carried]
        awaiting = self.awaiting[student.id]
        if graded := self.graded.get(student.id):
            parts = {part.label: part_cell(part) for part in graded.parts}
            status = "marked" if graded.final else "provisional"
            cells += [graded.sheet, status, graded.score, graded.max, awaiting]
            cells += _lateness(graded) if self.timed else []
            cells += _adjustment(graded) if self.adjusted else []
            cells += [parts.get(label, "") for label in self.labels]
        else:
            cells += ["", "in review" if student.id in self.held else "absent", "", "", awaiting]
        return cells + [""] * (len(self.header) - len(cells))

    @cached_property
    def rows(self) -> list[list[Cell]]:
        return [self.row(student) for student in self.roster]

    def csv(self) -> bytes:
        return to_csv([self.header, *self.rows])

    def tables(self) -> tuple[Table, Table]:
        """The workbook's sheets, which are small enough to hand to another process."""
        waiting = {
            line: labels
            for line, student in enumerate(self.roster)
            if (graded := self.graded.get(student.id))
            and (labels := {part.label for part in graded.parts if part.awaits_review})
        }
        return (
            Table("Marks", self.header, self.rows, self.labels, waiting),
            Table("Parts", ("label", "question", "part", "max", "note"), self._parts(), (), {}),
        )

    def _parts(self) -> list[tuple[Cell, ...]]:
        """What stands under each label: more than one thing, if it was drawn from a pool."""
        found: dict[tuple[str, str, str], PartResult] = {}
        for graded in self.result.students:
            for part in graded.parts:
                found.setdefault((part.label, part.question, part.name), part)
        order = sorted(found, key=lambda key: (self.labels.index(key[0]), key))
        return [(*key, found[key].max, "void" if found[key].void else "") for key in order]


def xlsx(tables: Sequence[Table]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    # With no clock in it, the same marks give the same bytes.
    book.set_properties({"created": datetime(2000, 1, 1)})
    heading, over_marks = (
        book.add_format({"bold": True, "bg_color": "#E8ECF1", "bottom": 1, "align": side})
        for side in ("left", "center")
    )
    text, whole = book.add_format({"num_format": "@"}), book.add_format({"align": "center"})
    grey = book.add_format({"font_color": "gray", "align": "center"})
    marks, amber, bold = (
        book.add_format({"num_format": "0.00", "align": "center", **more})
        for more in ({}, {"bg_color": AMBER}, {"bold": True})
    )
    for name, header, rows, labels, waiting_by_row in tables:
        sheet = book.add_worksheet(name)
        numeric = {*TOTALS[2:], *LATENESS[2:], ADJUSTMENT[0], *labels}
        for column, title in enumerate(header):
            top = over_marks if title in numeric else heading
            sheet.write_string(0, column, printable(title), top)
            words = (len(cell) for row in rows if isinstance(cell := row[column], str))
            sheet.set_column(column, column, min(max(len(title) + 2, *words, 5), 36) + 2)
        for line, row in enumerate(rows, 1):
            waiting = waiting_by_row.get(line - 1, ())
            for column, (title, cell) in enumerate(zip(header, row, strict=True)):
                if isinstance(cell, int):
                    sheet.write_number(line, column, cell, whole)
                elif not isinstance(cell, str):
                    style = bold if title == "score" else amber if title in waiting else marks
                    sheet.write_number(line, column, as_float(cell), style)
                elif cell:
                    style = grey if title in labels else text
                    sheet.write_string(line, column, printable(cell), style)
                elif title in waiting:
                    sheet.write_blank(line, column, None, amber)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(rows), len(header) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
    book.close()
    return file.getvalue()
