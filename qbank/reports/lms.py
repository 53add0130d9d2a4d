"""Files for an LMS's grade import. Only final grades are in them."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from qbank.exams.roster import Student
from qbank.grading.results import ClassResult
from qbank.tables.csv_out import Cell, printed, to_csv
from qbank.tables.headers import IDS, fold, role_of

_CANVAS = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
# Canvas drops a column so headed, and takes a closing "(2027)" for an assignment's number.
_CANVAS_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_CANVAS_NUMBER = re.compile(r"\((\d+)\)$")
_BRIGHTSPACE_IDS, _BRIGHTSPACE_END = ("OrgDefinedId", "Username"), "End-of-Line Indicator"
_BLACKBOARD_IDS = ("Last Name", "First Name", "Username", "Student ID")
# Each gives a grade column's title, and its maximum if it has one.
_BRIGHTSPACE_ITEM = re.compile(r"(.*) Points Grade(?: <\w+ MaxPoints:(\d+(?:\.\d+)?).*)?")
_BLACKBOARD_ITEM = re.compile(r"(.*) \[Total Pts: (\d+(?:\.\d+)?) Score\] *\|\d+")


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


def brightspace_csv(result: ClassResult) -> bytes:
    ids = [heading for heading in _BRIGHTSPACE_IDS if heading in _headings(result)]
    heading, scale = _grade_column(result, _BRIGHTSPACE_ITEM)
    rows: list[Sequence[Cell]] = [
        (*ids, heading or f"{result.title} Points Grade", _BRIGHTSPACE_END)
    ]
    for student, score in _final_grades(result):
        # The roster is read without the `#` that Brightspace puts before each ID.
        cells = (student.columns.get(id, "").removeprefix("#") for id in ids)
        rows.append((*(f"#{cell}" if cell else "" for cell in cells), score * scale, "#"))
    return to_csv(rows, for_excel=False)


def blackboard_csv(result: ClassResult) -> bytes:
    ids = [heading for heading in _BLACKBOARD_IDS if heading in _headings(result)]
    heading, scale = _grade_column(result, _BLACKBOARD_ITEM)
    most = printed(result.students[0].max if result.students else 0)
    rows: list[Sequence[Cell]] = [(*ids, heading or f"{result.title} [Total Pts: {most} Score]")]
    for student, score in _final_grades(result):
        rows.append((*(student.columns.get(id, "") for id in ids), score * scale))
    return to_csv(rows, for_excel=False)


def lms_files(result: ClassResult) -> dict[str, Callable[[ClassResult], bytes]]:
    """The writer of each file for `instructor/`. Some fit only a roster from their own LMS."""
    files: dict[str, Callable[[ClassResult], bytes]] = {
        "moodle.csv": moodle_csv,
        "canvas.csv": canvas_csv,
    }
    headings = _headings(result)
    if "OrgDefinedId" in headings or {"Username", _BRIGHTSPACE_END} <= headings:
        files["brightspace.csv"] = brightspace_csv
    elif "Username" in headings and (
        headings & {"Student ID", "Last Access", "Availability"}
        or any(map(_BLACKBOARD_ITEM.fullmatch, headings))
    ):
        files["blackboard.csv"] = blackboard_csv
    return files


def _headings(result: ClassResult) -> set[str]:
    return {heading for student in result.roster for heading in student.columns}


def _grade_column(result: ClassResult, item: re.Pattern[str]) -> tuple[str, Fraction]:
    """The roster's own heading for this exam, if any, and the factor that fits its maximum."""
    most = result.students[0].max if result.students else 0
    for found in filter(None, map(item.fullmatch, sorted(_headings(result)))):
        if fold(found[1]) == fold(result.title):
            theirs = Fraction(found[2] or 0)
            return found[0], theirs / most if theirs and most else Fraction(1)
    return "", Fraction(1)


def canvas_id(student: Student) -> str:
    """Canvas's own number for the student, if the roster is Canvas's export."""
    columns = student.columns
    return columns["ID"] if {"ID", "SIS Login ID", "Section"} <= columns.keys() else ""


def _final_grades(result: ClassResult) -> list[tuple[Student, Fraction]]:
    roster = {student.id: student for student in result.roster}
    return [(roster[graded.student], graded.score) for graded in result.students if graded.final]


def _for_canvas(student: Student) -> tuple[str, ...]:
    """Canvas trusts `ID` above all else, so it is filled only from Canvas's own export."""
    columns = student.columns
    if canvas_id(student):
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
