"""From files and folders to submissions, with an account of every file."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from qbank.submissions.lms import SYSTEMS
from qbank.submissions.lms.moodle_worksheet import read_worksheet
from qbank.submissions.lms.system import Table, Upload
from qbank.submissions.read import own_file
from qbank.submissions.read.documents.document import Document, read_document
from qbank.submissions.read.documents.web_page import web_archive, web_page
from qbank.submissions.read.documents.word import word
from qbank.submissions.read.own_file import NoAnswers, Result
from qbank.submissions.read.table import MARKS_NOT_ANSWERS, read_table
from qbank.submissions.read.text_file import read_text
from qbank.submissions.read.uploads import Trail, upload_of, with_names
from qbank.submissions.submission import Account, Intake, Origin, Participant, Submission
from qbank.submissions.times import read_times
from qbank.tables import limits
from qbank.tables.archive import DOCUMENTS, SCANS, TABLES, File, files_under
from qbank.tables.contents import Known
from qbank.tables.grid import HEADER_ROWS, Grid, Row, read_grids, text_of
from qbank.tables.headers import WHO, Labels, Role, role_of
from qbank.tables.inference import completed
from qbank.tables.layout import ColumnMap, checked_map, tables_in, with_one_header
from qbank.tables.limits import UnreadableFile, check_limit
from qbank.tables.web_text import plain_text

_ONLINE_TEXT = ("onlinetext.html", "_text.html")  # typed into Moodle's or Canvas's own box

TakeScan = Callable[[File], str]
"""Sets a PDF or picture aside as a scan and returns its digest, or returns nothing to leave it."""


@dataclass(frozen=True)
class _Exam:
    """What the files are read against."""

    labels: Labels
    column_map: ColumnMap
    known: Known
    take_scan: TakeScan | None


def read_submissions(
    paths: Sequence[Path],
    labels: Mapping[str, int],
    column_map: Mapping[str, str] | None = None,
    written: Collection[str] = (),
    known: Known | None = None,
    subs: Collection[str] = (),
    take_scan: TakeScan | None = None,
) -> Intake:
    """Only a path that does not exist, or a faulty `column_map`, is an error."""
    parts = Labels(labels, written, subs)
    exam = _Exam(parts, checked_map(column_map or {}, parts), known or Known(), take_scan)
    listed: dict[Trail, Upload] = {}
    # A manifest may come after the files that it lists, so uploaders are looked up at the end.
    files: list[tuple[Trail, list[Result]]] = []
    participants: list[Participant] = []
    for file in files_under(paths):
        results = _read(file, exam, listed)
        if rows := _participants(file, results):
            participants += rows
            reason = "Moodle's grading worksheet, read only for who uploaded when"
            results = [([], Account(Origin(file.place), "ignored", reason))]
        files.append((file.trail, results))
    files = list(_without_indexes(files))
    uploads = [upload_of(trail, listed) for trail, _ in files]
    times = read_times([upload.time_text for upload in uploads])
    submissions: list[Submission] = []
    accounts: list[Account] = []
    for (trail, results), upload, time in zip(files, uploads, times, strict=True):
        for found, account in results:
            submissions += with_names(found, trail, upload, time, exam.known)
            if upload.time_text and not time:
                note = f"the time of its upload, '{upload.time_text}', could not be read"
                account = replace(account, notes=(*account.notes, note))
            accounts.append(account)
    return Intake(tuple(submissions), tuple(accounts), tuple(participants))


def _without_indexes(
    files: Sequence[tuple[Trail, list[Result]]],
) -> Iterator[tuple[Trail, list[Result]]]:
    """The files, with an LMS's page of contents ignored unless someone typed answers into it."""
    indexes = {
        (*trail[:depth], lms.index): lms.name
        for lms in SYSTEMS
        if lms.index
        for trail, _ in files
        for depth, name in enumerate(trail)
        if lms.upload(name)
    }
    for trail, results in files:
        if trail in indexes and not _has_answers(results) and upload_of(trail, {}) == Upload():
            reason = f"{indexes[trail]}'s list of who uploaded what"
            yield (
                trail,
                [([], Account(account.origin, "ignored", reason)) for _, account in results],
            )
        else:
            yield trail, results


def _has_answers(results: Sequence[Result]) -> bool:
    return any(each.answers for found, _ in results for each in found)


def _participants(file: File, results: Sequence[Result]) -> list[Participant]:
    """The rows of a Moodle grading worksheet. One that a student uploaded vouches for nothing."""
    if (
        file.suffix in TABLES
        and not _has_answers(results)
        and upload_of(file.trail, {}) == Upload()
    ):
        with suppress(UnreadableFile):
            if file.raw and (worksheet := read_worksheet(file.raw)):
                return worksheet.participants()
    return []


def _read(file: File, exam: _Exam, listed: dict[Trail, Upload]) -> list[Result]:
    """The file's submissions. If it is a manifest, its uploads are added to `listed`."""
    origin = Origin(file.place)
    if file.ignored:
        return [([], Account(origin, "ignored", file.ignored))]
    try:
        has_content = file.raw or (file.path and file.path.stat().st_size)
        if (
            exam.take_scan
            and file.suffix in SCANS
            and has_content
            and (digest := exam.take_scan(file))
        ):
            return [
                (
                    [
                        Submission(
                            origin, checksum=file.checksum if file.raw else digest, scan=digest
                        )
                    ],
                    Account(origin, "scanned"),
                )
            ]
        if file.problem or not file.raw.strip():
            raise UnreadableFile(file.problem or "it is empty.")
        for lms in SYSTEMS:
            if (uploads := lms.manifest(file)) is not None:
                listed |= {(*file.trail[:-1], name): each for name, each in uploads.items()}
                return [([], Account(origin, "ignored", f"{lms.name}'s list of who uploaded what"))]
            if (typed := lms.receipt(file)) is not None:
                if not typed.strip():
                    return [([], Account(origin, "ignored", f"{lms.name}'s receipt"))]
                file = replace(file, raw=typed.encode())
        return _read_contents(file, exam, origin)
    except UnreadableFile as error:
        return [_refused(file, origin, error)]


def _read_contents(file: File, exam: _Exam, origin: Origin) -> list[Result]:
    if file.suffix in DOCUMENTS and not file.trail[-1].endswith(_ONLINE_TEXT):
        found, account = read_document(_document(file, exam), exam.labels, origin)
        return [([replace(each, document=file.checksum) for each in found], account)]
    if file.suffix not in TABLES:
        text = text_of(file.raw)
        if file.suffix == ".json":
            check_limit(text.count(","), limits.MAX_CELLS, "values")
            return [own_file.read_json(text, exam.labels, origin)]
        if not _is_table(text, exam.labels):
            check_limit(len(file.raw), limits.MAX_STUDENT_FILE_BYTES, "bytes")
            text = plain_text(text) if file.suffix == ".html" else text
            return [read_text(text, exam.labels, origin)]
    return _read_grids(file, exam)


def _document(file: File, exam: _Exam) -> Document:
    if file.suffix == ".pdf":
        from qbank.submissions.read.documents.pdf import pdf

        return pdf(file.raw, exam.known.sheets)
    if file.suffix == ".docx":
        return word(file.raw, exam.labels)
    return web_archive(file.raw) if file.suffix.startswith(".mht") else web_page(file.raw)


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


def _read_grids(file: File, exam: _Exam) -> list[Result]:
    grids = read_grids(file.raw)
    results: list[Result] = []
    lacking: list[tuple[Origin, NoAnswers]] = []
    for grid in grids:
        origin = Origin(file.place, grid.worksheet if len(grids) > 1 else "")
        try:
            results += _read_grid(grid, exam, origin)
        except NoAnswers as error:
            lacking.append((origin, error))
        except UnreadableFile as error:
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


def _read_grid(grid: Grid, exam: _Exam, origin: Origin) -> list[Result]:
    labels = exam.labels
    if grid.hidden:
        return [([], Account(origin, "ignored", "the worksheet is hidden"))]
    if not grid.rows:
        return [([], Account(origin, "empty", "it has nothing in it"))]
    grid = with_one_header(grid, labels)
    if any(map(_heads_marks, grid.rows[:HEADER_ROWS])):
        raise UnreadableFile(MARKS_NOT_ANSWERS)
    if tables := _tables(grid, exam):
        return [read_table(table, layout, labels, origin) for table, layout in tables]
    if any(len(row.filled()) > 1 for row in grid.rows):
        return [own_file.read_pairs(grid, labels, origin)]
    cells = {row.number: row.filled()[0] for row in grid.rows}
    lines = (cells.get(at, "") for at in range(1, grid.rows[-1].number + 1))
    return [read_text("\n".join(lines), labels, origin)]


def _tables(grid: Grid, exam: _Exam) -> list[Table]:
    # An LMS's header is its widest row, though someone may have typed a title over it.
    widths = [len(row.filled()) for row in grid.rows[:HEADER_ROWS]]
    at = widths.index(max(widths))
    for lms in SYSTEMS:
        if found := lms.table(replace(grid, rows=grid.rows[at:]), exam.labels, exam.column_map):
            table, layout = found
            return [(replace(table, rows=(*grid.rows[:at], *table.rows)), layout)]
    by_contents = partial(completed, labels=exam.labels, known=exam.known)
    return tables_in(grid, exam.labels, exam.column_map, by_contents)


def _heads_marks(row: Row) -> bool:
    roles = {role_of(cell) for cell in row.cells}
    has_marks = any(cell.lower() in ("mark", "marks") for cell in row.cells)
    return has_marks and Role.PART in roles and Role.ANSWER not in roles


def _refused(file: File, origin: Origin, error: UnreadableFile) -> Result:
    whose = error.whose if isinstance(error, NoAnswers) else Submission(origin)
    submission = replace(whose, problem=str(error), checksum=file.checksum + origin.worksheet)
    return [submission], Account(origin, "unreadable", str(error))
