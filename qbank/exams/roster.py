"""The class list, from a CSV, a department's sheet or an LMS export, and its file names."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import msgspec

from qbank.errors import QbankError, printable
from qbank.tables.archive import read_bytes, require
from qbank.tables.contents import Column, is_email
from qbank.tables.grid import HEADER_ROWS, Grid, Row, read_grids
from qbank.tables.headers import IDS, NAMES, Role, fold, role_of, words
from qbank.tables.limits import UnreadableFile
from qbank.tables.person import full_name, is_not_a_student, repeats

_STAFF = re.compile(
    r"(?i)(non-editing )?teacher|instructor|ta|teaching assistant|reader|grader|manager|designer"
)
# The accounts with which Blackboard and Brightspace let a teacher see a course as a student.
_PREVIEW_ACCOUNT = re.compile(r"(?i).+_previewuser|zzstudent")
_LIKE_AN_ID = re.compile(r"(?=.*\d)[\w/#-]{4,30}")
_LIKE_A_NAME = re.compile(r"[^\d@]{2,80}|[^\x00-\x7f]")


class Student(msgspec.Struct, frozen=True):
    """A student on the roster.

    `columns` is the student's roster row by its original headers, in the roster's order.

    Only the clean roster's own `student` and `name` are left out of it, so a gradebook can hand
    an LMS back the very columns that it exported.
    """

    id: str
    name: str = ""
    columns: dict[str, str] = {}


def read_roster(path: Path) -> tuple[Student, ...]:
    """The students in the file's order, from every worksheet that lists some."""
    require(path)
    try:
        grids = [grid for grid in read_grids(read_bytes(path)) if grid.rows and not grid.hidden]
    except UnreadableFile as error:
        raise QbankError(f"{path}: {error}") from error
    tables = [_Table(path, grid, at) for grid in grids if (at := _header_at(grid)) is not None]
    if not tables and grids:
        tables = [_Table(path, _with_header(path, grids[0]), 0)]
    tables = [table for table in tables if table.ids] or tables

    seen: dict[str, tuple[Student, _Table, Row]] = {}
    for table in tables:
        for row, student in table.students():
            first, first_table, first_row = seen.setdefault(fold(student.id), (student, table, row))
            listed_again = first_table is not table and student.name in ("", first.name)
            if first is not student and not listed_again:
                remedy = "Remove or correct one" if table.ids else "Add a column of IDs"
                raise QbankError(
                    f"{path}, {table.place(row)}: '{printable(student.id)}' is also on "
                    f"{first_table.place(first_row)}, as '{printable(first.id)}'. Each student "
                    f"needs an ID of their own, whatever its letter case. {remedy}."
                )
    if not seen:
        raise QbankError(f"{path}: it lists no students. Add a row for each, under 'student,name'.")
    return tuple(student for student, _, _ in seen.values())


def _header_at(grid: Grid) -> int | None:
    scores = [
        (len({role_of(cell) for cell in row.cells} & {*IDS, *NAMES}), len(row.filled()))
        for row in grid.rows[:HEADER_ROWS]
    ]
    if max(scores)[0]:
        return scores.index(max(scores))
    # No heading is familiar, so the header is a row of words over a column of emails or IDs.
    at = scores.index(max(scores))
    header, rows = grid.rows[at], grid.rows[at + 1 :]
    columns = [each for each in Column.all_under(header, rows) if _holds_ids(each)]
    return at if columns and not any(re.search(r"[\d@]", c.heading) for c in columns) else None


def _holds_ids(column: Column) -> bool:
    is_shaped = column.mostly(is_email) or column.mostly(_LIKE_AN_ID.fullmatch)
    return is_shaped and len(set(column.cells)) == len(column.cells)


def _is_staff(header: Row, row: Row) -> bool:
    """Whether a column of roles, where there is one, gives the row only roles of staff."""
    roles = [
        row.cell(at) for at, cell in enumerate(header.cells) if fold(cell) in ("role", "roles")
    ]
    named = [role.strip() for cell in roles for role in cell.split(",")]
    is_preview = any(map(_PREVIEW_ACCOUNT.fullmatch, row.cells[:4]))
    return is_preview or (bool(named) and all(map(_STAFF.fullmatch, named)))


def roster_advice(students: Sequence[Student]) -> Iterator[str]:
    """A warning for Moodle's list of participants, in which nothing tells staff from students."""
    if not students:
        return
    first = students[0]
    # It has two names, the email and the groups, and an ID number on some sites.
    by_shape = len(first.columns) == 4 and list(first.columns.values())[2] == first.id
    if list(first.columns)[-1:] == ["Groups"] or (by_shape and is_email(first.id)):
        yield (
            "If this is Moodle's list of participants, it includes teachers. They get sheets, and "
            "are then listed as absent, with no grade. Moodle's grade export lists only students."
        )


def _with_header(path: Path, grid: Grid) -> Grid:
    """A bare list of IDs or emails, perhaps with names, under the usual header."""
    first = grid.rows[0]
    if len(first.cells) > 2 or not re.fullmatch(r"(?=.*[\d@])\S+", first.cells[0]):
        raise QbankError(
            f"{path}, row {first.number}: no header names a column of students (found "
            f"'{printable(', '.join(first.filled()))[:80]}'). Head the IDs 'student' and the "
            "names 'name'."
        )
    return Grid((Row(0, ("student", "name")), *grid.rows), worksheet=grid.worksheet)


class _Table:
    def __init__(self, path: Path, grid: Grid, header_at: int) -> None:
        self.path, self.worksheet = path, grid.worksheet
        self.header = grid.rows[header_at]
        self.rows = [
            row
            for row in grid.rows[header_at + 1 :]
            if not (
                repeats(row, self.header) or is_not_a_student(row) or _is_staff(self.header, row)
            )
        ]
        self.roles = [role_of(cell) for cell in self.header.cells]
        self.rows = list(map(self._without_hashes, self.rows))
        if Role.STUDENT in self.roles and self._student_holds_names():
            self.roles[self.roles.index(Role.STUDENT)] = Role.NAME
        columns = [at for role in IDS for at, found in enumerate(self.roles) if found is role]
        filled = [at for at in columns if any(row.cell(at) for row in self.rows)]
        self.ids = filled or self._unfamiliar_ids()
        contents = Column.all_under(self.header, self.rows)
        unexplained = [column for column in contents if not self.roles[column.at]]
        self.emails = [each.at for each in unexplained if each.mostly(is_email) and each.is_varied]
        if not any(role in NAMES for role in self.roles):
            self.ids = self.ids or self.emails[:1] or self._ids_by_shape(unexplained)
            self._find_names(unexplained)
        self.carried: dict[str, int] = {}
        for at, heading in enumerate(self.header.cells):
            clean = self.roles[at] is (Role.NAME if fold(heading) == "name" else Role.STUDENT)
            if heading and not (clean and fold(heading) in ("student", "name")):
                self.carried[f"{heading} ({at + 1})" if heading in self.carried else heading] = at

    def _without_hashes(self, row: Row) -> Row:
        """Brightspace puts `#` before each ID and username, and `_` for a name that is missing."""
        if "#" not in row.cells:
            return row
        # The column that ends each line holds `#` alone, and Brightspace wants it back.
        end = max(at for at, cell in enumerate(row.cells) if cell == "#")
        cells = ["" if cell == "_" else cell.removeprefix("#") for cell in row.cells]
        return Row(row.number, (*cells[:end], "#", *cells[end + 1 :]))

    def _ids_by_shape(self, columns: Sequence[Column]) -> list[int]:
        found = list(filter(_holds_ids, columns))
        if len(found) > 1:
            first, second = (printable(column.heading) for column in found[:2])
            raise QbankError(
                f"{self.path}, {self.place(self.header)}: both '{first}' and '{second}' could "
                "hold the students' IDs. Head the right one 'student'."
            )
        return [column.at for column in found]

    def _find_names(self, columns: Sequence[Column]) -> None:
        """Among the first columns, one or two side by side that hold words and rarely repeat."""
        found = [
            column.at
            for column in columns
            if column.at < 4 and len(column.cells) > 1 and column.is_varied
            if column.mostly(_LIKE_A_NAME.fullmatch)
        ]
        if found and found[0] + 1 in found:
            self.roles[found[0] : found[0] + 2] = Role.FIRST_NAME, Role.SURNAME
        elif found:
            self.roles[found[0]] = Role.NAME

    def _student_holds_names(self) -> bool:
        if any(role in NAMES for role in self.roles):
            return False
        cells = [row.cell(self.roles.index(Role.STUDENT)) for row in self.rows]
        like_names = sum(" " in cell and not re.search(r"\d", cell) for cell in cells)
        return "sisloginid" in map(fold, self.header.cells) or 2 * like_names > len(cells)

    def _unfamiliar_ids(self) -> list[int]:
        """The columns headed like `Scholar No.`, other than serial and telephone numbers."""
        others = {"s", "sr", "sl", "serial", "phone", "mobile", "contact", "room", "group", "batch"}
        return [
            at
            for at, heading in enumerate(map(words, self.header.cells))
            if len(heading) > 1
            and heading[-1] in ("id", "no", "nr", "number")
            and others.isdisjoint(heading)
            and len({row.cell(at) for row in self.rows}) == len(self.rows)
        ]

    def place(self, row: Row) -> str:
        if self.worksheet:
            return f"sheet {printable(self.worksheet)}, row {row.number}"
        return f"row {row.number}"

    def students(self) -> Iterator[tuple[Row, Student]]:
        for row in self.rows:
            if any(row.cells[len(self.header.cells) :]):
                raise QbankError(
                    f"{self.path}, {self.place(row)}: it has more cells than the header. "
                    'Put quotes round a name that holds a comma: "Rao, Asha".'
                )
            name = full_name(zip(self.roles, row.cells, strict=False))
            columns = {heading: row.cell(at) for heading, at in self.carried.items()}
            yield row, Student(self._id(row, name), name, columns)

    def _id(self, row: Row, name: str) -> str:
        """A student who lacks the best kind of ID is known by the next best."""
        id = next(filter(None, map(row.cell, self.ids + self.emails)), "") if self.ids else name
        where = f"{self.path}, {self.place(row)}"
        if not id:
            raise QbankError(
                f"{where}: '{printable(name or row.filled()[0])}' has no ID. "
                "Fill it in, or delete the row."
            )
        if re.fullmatch(r"\d[.,]\d+E\+\d+", id):
            raise QbankError(
                f"{where}: a spreadsheet has cut this ID down to '{id}'. "
                "Export the list again, with the column formatted as text."
            )
        return " ".join(id.split())


_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
LONGEST_STEM = 60


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """Each ID's file name, less the suffix: `S001` stays, and `ME/21/045` becomes `ME-21-045`.

    A name that is taken, even in another case, gains a short hash of the ID. Pass the owners of
    all a record's sheets in its order: later students then never change an earlier one's name.
    """
    stems: dict[str, str] = {}
    taken: set[str] = set()
    for id in ids:
        letters = "".join(
            c for c in unicodedata.normalize("NFKD", id) if not unicodedata.combining(c)
        )
        stem = re.sub(r"[^A-Za-z0-9_@.-]+", "-", letters)[:LONGEST_STEM].strip("-.")
        if _DEVICE.fullmatch(stem.partition(".")[0]):
            stem = f"_{stem}"
        while not stem or stem.lower() in taken:
            stem = f"{stem or 'student'}-{sha256(id.encode()).hexdigest()[:6]}"
        stems[id] = stem
        taken.add(stem.lower())
    return stems
