"""Files for Moodle's and Canvas's grade import. Only final grades are in them."""

import re
from collections.abc import Sequence
from fractions import Fraction

from qbank.exams.roster import Student
from qbank.grading.results import ClassResult
from qbank.tables.csv_out import Cell, to_csv
from qbank.tables.headers import IDS, role_of

_CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
# Canvas drops a column so headed, and takes a closing "(2027)" for an assignment's number.
_CANVAS_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_CANVAS_NUMBER = re.compile(r"\((\d+)\)$")


def moodle_csv(result: ClassResult) -> bytes:
    roster = result.roster
    graded = _final_grades(result)
    headings = dict.fromkeys(heading for student in roster for heading in student.columns)
    # Moodle gives a row with a blank ID to the student above it, so offer only full columns.
    ids = [
        heading
        for heading in headings
        if role_of(heading) in IDS and all(student.columns.get(heading) for student, _ in graded)
    ]
    # One unknown ID fails the whole import, so a column must not mix emails with other IDs.
    mixed = len({"@" in student.id for student in roster}) > 1
    rows: list[Sequence[Cell]] = [("student", "name", *ids, result.title)]
    for student, score in graded:
        rows.append((student.id, student.name, *(student.columns[id] for id in ids), score))
    return to_csv((row[1:] if mixed and ids else row for row in rows), for_excel=False)


def canvas_csv(result: ClassResult) -> bytes:
    title = _CANVAS_TOTALS.sub(lambda found: found[0].capitalize(), result.title)
    rows: list[Sequence[Cell]] = [(*_CANVAS, _CANVAS_NUMBER.sub(r"\1", title))]
    rows += [("    Points Possible", "", "", "", "", first.max) for first in result.students[:1]]
    rows += [(*_for_canvas(student), score) for student, score in _final_grades(result)]
    return to_csv(rows, for_excel=False)


LMS_FILES = {"moodle.csv": moodle_csv, "canvas.csv": canvas_csv}
"""Every run writes each of these into `instructor/`."""


def _final_grades(result: ClassResult) -> list[tuple[Student, Fraction]]:
    roster = {student.id: student for student in result.roster}
    return [(roster[graded.student], graded.score) for graded in result.students if graded.final]


def _for_canvas(student: Student) -> tuple[str, ...]:
    """Canvas trusts `ID` above all else, so it is filled only from Canvas's own export."""
    columns = student.columns
    if {"ID", "SIS Login ID", "Section"} <= columns.keys():
        return student.name, *(columns.get(heading, "") for heading in _CANVAS[1:])
    ids = (student.id, *(text for heading, text in columns.items() if role_of(heading) in IDS))
    email = next((text for text in ids if "@" in text), "")
    number = "" if student.id in (email, student.name) else student.id
    return (
        student.name or student.id,
        "",
        columns.get("SIS User ID", number),
        columns.get("SIS Login ID", email),
        "",
    )
