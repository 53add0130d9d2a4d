"""Marks that a person gave on paper: `student,part,mark[,comment]`, or a column for each part."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from qbank.errors import QbankError
from qbank.grading.store import Grade
from qbank.tables.archive import read_bytes, require
from qbank.tables.csv_out import unguarded
from qbank.tables.grid import HEADER_ROWS, Grid, Row, read_grids
from qbank.tables.headers import IDS, NAMES, Labels, Role, role_of, words
from qbank.tables.layout import with_one_header
from qbank.tables.limits import UnreadableFile
from qbank.tables.person import full_name, is_not_a_student, repeats

_MARK = {"mark", "marks", "score", "points", "grade"}
_COMMENT = {"comment", "comments", "feedback", "remark", "remarks"}
_NO_MARK = {"", "ab", "absent", "void", "not counted"}
# Only qbank's own gradebook has this column.
_GRADEBOOK = "awaiting review"


class GivenMark(NamedTuple):
    """One cell, as it was typed."""

    student: str
    part: str
    mark: str
    comment: str
    place: str
    in_gradebook: bool = False
    """Whether it is a cell of a gradebook, which qbank may have printed in an earlier run."""
    blank: bool = False
    """Whether the cell was a dash: the student wrote nothing, and `mark` is 0."""
    sheet: str = ""
    """The set or version that the row names, if any."""


class MarksFile(NamedTuple):
    marks: list[GivenMark]
    empty: list[GivenMark]
    """The cells that hold no mark."""
    has_comments: bool
    is_gradebook: bool


class _Columns(NamedTuple):
    part: int | None
    """In a table with a row for each mark, the column of labels."""
    marks: dict[int, str]
    """The label of each column of marks. It is empty where `part` gives it."""
    comments: dict[str, int]


def read_marks(path: Path, labels: Labels, printed: Mapping[str, Grade]) -> MarksFile:
    """From a gradebook, only the marks that differ from those `printed` in it are taken."""
    require(path)
    try:
        grids = [grid for grid in read_grids(read_bytes(path)) if not grid.hidden]
    except UnreadableFile as error:
        raise QbankError(f"{path}: {error}") from error
    tables = [table for grid in grids if (table := _table(with_one_header(grid, labels), labels))]
    if not tables:
        raise QbankError(
            f"{path}: no marks were found in it. Head its columns 'student,part,mark,comment', or "
            f"give each part a column, as in 'student,{labels.all[-1]}'."
        )
    marks: list[GivenMark] = []
    empty: list[GivenMark] = []
    for worksheet, header, rows, columns in tables:
        where = f"{path}, sheet {worksheet}" if len(grids) > 1 else str(path)
        for cell in _marks(header, rows, columns, where):
            if cell.mark.lower() in _NO_MARK:
                empty.append(cell)
            elif _GRADEBOOK not in header.cells:
                marks.append(cell)
            elif not _as_printed(cell, printed):
                marks.append(cell._replace(in_gradebook=True))
    return MarksFile(
        marks,
        empty,
        has_comments=any(columns.comments for *_, columns in tables),
        is_gradebook=any(_GRADEBOOK in header.cells for _, header, *_ in tables),
    )


def _as_printed(mark: GivenMark, printed: Mapping[str, Grade]) -> bool:
    was = printed[mark.student].parts.get(mark.part, "") if mark.student in printed else ""
    try:
        return abs(float(mark.mark.replace(",", ".")) - float(was)) < 0.0051
    except ValueError:
        return False


def _table(grid: Grid, labels: Labels) -> tuple[str, Row, Sequence[Row], _Columns] | None:
    for at, header in enumerate(grid.rows[:HEADER_ROWS]):
        says_whose = any(role_of(cell) in (*IDS, *NAMES, Role.SHEET) for cell in header.cells)
        if says_whose and (columns := _columns(header, labels)).marks:
            return grid.worksheet, header, grid.rows[at + 1 :], columns
    return None


def _columns(header: Row, labels: Labels) -> _Columns:
    roles = [role_of(cell) for cell in header.cells]
    part = roles.index(Role.PART) if Role.PART in roles else None
    columns = _Columns(part, {}, {})
    for at, cell in enumerate(header.cells):
        cell = re.sub(r"^(\d+)\.0$", r"\1", cell)  # A spreadsheet may save the header 3 as 3.0.
        label, rest = ("", cell) if roles[at] else labels.opening(cell) or ("", cell)
        said = set(words(rest))
        if said & _COMMENT:
            columns.comments[label] = at
        elif part is None and label:
            columns.marks[at] = label
        elif part is not None and said & _MARK and not said & {"max", "maximum", "total"}:
            columns.marks[at] = ""
    return columns


def _marks(header: Row, rows: Sequence[Row], columns: _Columns, where: str) -> Iterator[GivenMark]:
    roles = [role_of(cell) for cell in header.cells]
    ids = [at for role in IDS for at, found_role in enumerate(roles) if found_role is role]
    sheets = [at for at, role in enumerate(roles) if role is Role.SHEET]
    for row in rows:
        if repeats(row, header) or is_not_a_student(row, but=columns.marks):
            continue
        place = f"{where}, line {row.number}"
        if any(row.cells[len(header.cells) :]):
            raise QbankError(
                f"{place}: it has more cells than the header. Put quotes round any cell that "
                'holds the separator, as in "1,5".'
            )
        name = full_name(zip(roles, row.cells, strict=False))
        student = next(filter(None, (*map(row.cell, ids), name, *map(row.cell, sheets))), "")
        sheet = next(filter(None, map(row.cell, sheets)), "")
        for at, label in columns.marks.items():
            # With one column of marks, a column headed only `comment` is about that mark.
            about = label if label in columns.comments or len(columns.marks) > 1 else ""
            comment = row.cell(columns.comments[about]) if about in columns.comments else ""
            mark, dashes = re.subn(r"^[-–—]$", "0", unguarded(row.cell(at)))
            part = label if columns.part is None else row.cell(columns.part)
            given = GivenMark(unguarded(student), part, mark, unguarded(comment), place)
            yield given._replace(blank=bool(dashes), sheet=sheet)
