"""From files and folders to submissions, with an account of every file."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from qbank.submissions.read import own_file
from qbank.submissions.read.own_file import NoAnswers, Result
from qbank.submissions.read.table import MARKS_NOT_ANSWERS, read_table
from qbank.submissions.read.text_file import read_online_text, read_text
from qbank.submissions.submission import Account, Intake, Origin, Submission
from qbank.tables import limits
from qbank.tables.archive import TABLES, File, files_under
from qbank.tables.grid import HEADER_ROWS, Grid, Row, read_grids, text_of
from qbank.tables.headers import WHO, Labels, Role, role_of
from qbank.tables.layout import ColumnMap, checked_map, tables_in, with_one_header
from qbank.tables.limits import Unreadable, check_limit

# Moodle's number is the participant's in that assignment alone, and so no ID.
_MOODLE = re.compile(r"(.+?)_\d+_assignsubmission_")
_CANVAS = re.compile(r"([^\W\d_]+(?:-+[^\W\d_]+)*)_(?:(?i:late)_)?(\d+)_(?:\d{4,}_|text\.html)")
_CANVAS_LATE = re.compile(r"[^_]+_(?i:late)_\d+_")


def read_submissions(
    paths: Sequence[Path],
    labels: Mapping[str, int],
    column_map: Mapping[str, str] | None = None,
    written: Collection[str] = (),
) -> Intake:
    """Only a path that does not exist, or a faulty `column_map`, is an error."""
    parts = Labels(labels, written)
    targets = checked_map(column_map or {}, parts)
    submissions: list[Submission] = []
    accounts: list[Account] = []
    for file in files_under(paths):
        for found, account in _read(file, parts, targets):
            submissions += _with_names(found, file)
            accounts.append(account)
    return Intake(tuple(submissions), tuple(accounts))


def _read(file: File, labels: Labels, column_map: ColumnMap) -> list[Result]:
    origin = Origin(file.place)
    if file.ignored:
        return [([], Account(origin, "ignored", file.ignored))]
    try:
        if file.problem or not file.raw.strip():
            raise Unreadable(file.problem or "it is empty.")
        if file.suffix not in TABLES:
            text = text_of(file.raw)
            if file.suffix == ".json":
                check_limit(text.count(","), limits.MAX_CELLS, "values")
                return [own_file.read_json(text, labels, origin)]
            if not _is_table(text, labels):
                check_limit(len(file.raw), limits.MAX_STUDENT_FILE_BYTES, "bytes")
                read = read_online_text if file.suffix == ".html" else read_text
                return [read(text, labels, origin)]
        return _read_grids(file, labels, column_map)
    except Unreadable as error:
        return [_refused(file, origin, error)]


def _is_table(text: str, labels: Labels) -> bool:
    """Spreadsheets also save tables as `.txt`."""
    for line in text.split("\n", HEADER_ROWS)[:HEADER_ROWS]:
        cells = [cell.strip('" ') for cell in re.split("[,;\t]", line, maxsplit=50)]
        if line.startswith("#") or labels.opening(line):
            return False
        several = len(cells) > 2 or labels.is_lettered(cells[-1])
        if several and any(role_of(cell) in WHO for cell in cells):
            return True
    return False


def _read_grids(file: File, labels: Labels, column_map: ColumnMap) -> list[Result]:
    grids = read_grids(file.raw)
    results: list[Result] = []
    lacking: list[tuple[Origin, NoAnswers]] = []
    for grid in grids:
        origin = Origin(file.place, grid.worksheet if len(grids) > 1 else "")
        try:
            results += _read_grid(grid, labels, column_map, origin)
        except NoAnswers as error:
            lacking.append((origin, error))
        except Unreadable as error:
            results.append(_refused(file, origin, error))
    if not any(found for found, _ in results):
        return results + [_refused(file, origin, error) for origin, error in lacking]
    # Beside a class's answers, another worksheet holds instructions or totals. In a student's own
    # workbook it may hold an essay.
    unplaced = tuple(f"the worksheet '{origin.worksheet}'" for origin, _ in lacking)
    results = [
        ([s if s.table else replace(s, unplaced=(*s.unplaced, *unplaced)) for s in found], account)
        for found, account in results
    ]
    return results + [([], Account(at, "ignored", "it has no answers")) for at, _ in lacking]


def _read_grid(grid: Grid, labels: Labels, column_map: ColumnMap, origin: Origin) -> list[Result]:
    if grid.hidden:
        return [([], Account(origin, "ignored", "the worksheet is hidden"))]
    if not grid.rows:
        return [([], Account(origin, "empty", "it has nothing in it"))]
    grid = with_one_header(grid, labels)
    if any(map(_heads_marks, grid.rows[:HEADER_ROWS])):
        raise Unreadable(MARKS_NOT_ANSWERS)
    if tables := tables_in(grid, labels, column_map):
        return [read_table(table, layout, labels, origin) for table, layout in tables]
    if any(len(row.filled()) > 1 for row in grid.rows):
        return [own_file.read_pairs(grid, labels, origin)]
    cells = {row.number: row.filled()[0] for row in grid.rows}
    lines = (cells.get(at, "") for at in range(1, grid.rows[-1].number + 1))
    return [read_text("\n".join(lines), labels, origin)]


def _heads_marks(row: Row) -> bool:
    roles = {role_of(cell) for cell in row.cells}
    has_marks = any(cell.lower() in ("mark", "marks") for cell in row.cells)
    return has_marks and Role.PART in roles and Role.ANSWER not in roles


def _refused(file: File, origin: Origin, error: Unreadable) -> Result:
    whose = error.whose if isinstance(error, NoAnswers) else Submission(origin)
    submission = replace(whose, problem=str(error), checksum=file.checksum + origin.worksheet)
    return [submission], Account(origin, "unreadable", str(error))


def _with_names(found: Sequence[Submission], file: File) -> list[Submission]:
    """The submissions with what the names of their file and folders say of whose they are."""
    packed = (_MOODLE.match(name) or _CANVAS.match(name) for name in reversed(file.trail))
    uploader = next((match.groups() for match in packed if match), ())
    stem = PurePosixPath(file.trail[-1]).stem
    names = (stem, *(folder.removesuffix(".zip") for folder in file.trail[-2:-1]))
    shared = len(found) > 1
    late = any(_CANVAS.match(name) and _CANVAS_LATE.match(name) for name in file.trail)
    path_words = () if shared else tuple(dict.fromkeys(_path_words(names)))
    # A folder named for a year could pass for an ID, so it is evidence only where none is given.
    filed_as = stem, _bare(stem)
    return [
        replace(
            each,
            lms_names=uploader or each.lms_names,
            path_words=path_words,
            filed_as=filed_as,
            shared=shared,
            # A table that a student uploaded holds whatever time they chose to type.
            received=None if uploader else each.received,
            marked_late=late,
        )
        for each in found
    ]


def _bare(name: str) -> str:
    """`S001` from `answers-S001 (2)`."""
    return re.sub(r"(?i)[-_ ]*answers?[-_ ]*| ?\(\d+\)$", "", name)


def _path_words(names: Sequence[str]) -> Iterator[str]:
    """`S001/answers.txt`, `Asha Rao.pdf`, `midterm_S001 (2).txt`; but 2 there is nobody's ID."""
    for name in names:
        yield name
        yield _bare(name)
        for pieces in (re.split(r"[\s_]+", name), re.split(r"[\s_.-]+", name)):
            yield from (piece for piece in pieces if len(piece) > 2 and re.search(r"[\d@]", piece))
