"""The decisions as one CSV file, which may have been through a spreadsheet."""

import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

from qbank.errors import QbankError
from qbank.exams.grading.decisions import AUTO, FULL, Decision, read_mark
from qbank.exams.grading.spreadsheet import to_csv, unguarded
from qbank.exams.intake.archive import read_bytes
from qbank.exams.intake.grid import HEADER_ROWS, Row, read_grids
from qbank.exams.intake.headers import words
from qbank.exams.intake.limits import Unreadable
from qbank.exams.record import INSTRUCTOR
from qbank.files import write_atomically
from qbank.solver.numbers import plain

FORMAT = 1
DECISIONS = Path(INSTRUCTOR, "decisions.csv")
TO_FILL = ("read as", "mark", "match", "comment")
COLUMNS = (
    *("case", "state", "student", "part", "typed"),
    *("read as", "mark", "out of", "match", "comment", "why"),
)
LONGEST_SHOWN = 2_000
_CASE = re.compile(r"k[0-9a-f]{12}(-\d+[a-z]+-[0-9a-f]{8})?")


def load_decisions(folder: Path) -> tuple[Decision, ...]:
    """Every row, open or decided."""
    path = folder / DECISIONS
    if not path.exists():
        return ()
    try:
        rows = [row for grid in read_grids(read_bytes(path))[:1] for row in grid.rows]
    except Unreadable as error:
        raise QbankError(f"{path}: {error}") from error
    if not rows:
        return ()
    at, header = _header(path, rows)
    found = []
    for row in rows[at + 1 :]:
        place = f"{path}, line {row.number}"
        try:
            if any(row.cells[len(header) :]):
                raise QbankError(
                    "It has more cells than the header. Put quotes round any cell that holds "
                    "the separator, and give a column of your own a heading."
                )
            if row.cells != rows[at].cells:
                found.append(_decision({n: row.cell(i) for i, n in enumerate(header)}, place))
        except QbankError as error:
            raise QbankError(f"{place}: {error}") from error
    return tuple(found)


def _header(path: Path, rows: Sequence[Row]) -> tuple[int, list[str]]:
    known = {name.replace(" ", ""): name for name in COLUMNS}
    for at, row in enumerate(rows[:HEADER_ROWS]):
        names = []
        for column, cell in enumerate(row.cells, 1):
            key = "".join(words(cell))
            if version := re.fullmatch(r"caseformat(\d{1,9})", key):
                if int(version[1]) > FORMAT:
                    raise QbankError(f"{path}: a newer qbank wrote this file. Upgrade qbank.")
                key = "case"
            names.append(known.get(key, cell or f"column {column}"))
        if "case" not in names and not {"student", "part"} <= set(names):
            continue
        # Under a misspelt or repeated heading, decisions would silently stop applying.
        needed = ("case", *TO_FILL) if "state" in names else ("mark",)
        for name in (*needed, *names):
            if names.count(name) != 1:
                raise QbankError(
                    f"{path}, line {row.number}: exactly one column must be headed '{name}'. "
                    "Put the headings back as they were."
                )
        return at, names
    raise QbankError(
        f"{path}: its header has gone. Put it back, or restore the file from the folder previous/."
    )


def _decision(row: dict[str, str], place: str) -> Decision:
    cells = {name: unguarded(row.get(name, "")) for name in COLUMNS}
    case, said = cells["case"].lower(), cells["mark"].lower()
    out_of: Fraction | None = None
    mark: Fraction | None = None
    if said and said != AUTO:
        out_of = read_mark(cells["out of"]) if cells["out of"] else None
        if said == FULL and out_of is None:
            raise QbankError("Give the mark as a number, or fill in 'out of'.")
        mark = read_mark(said, out_of)
    elif re.fullmatch(r"\d{1,6}([.,]\d{1,20})?", cells["out of"]):
        out_of = read_mark(cells["out of"])
    one = Decision(
        *(case, cells["student"], cells["part"], cells["typed"], cells["why"]),
        reading=cells["read as"].removeprefix("'"),
        mark=mark,
        out_of=out_of,
        automatic=said == AUTO,
        match=cells["match"].removeprefix("'"),
        comment=cells["comment"],
        extras={name: cell for name, cell in row.items() if name not in COLUMNS and cell},
        place=place,
    )
    if one.filled and case and not _CASE.fullmatch(case):
        raise QbankError(f"'{case}' is not a case's code. Put it back, or empty that cell.")
    whole = bool(case) and not one.label
    if one.match and not whole:
        raise QbankError("'match' is for the rows that qbank lists about a whole submission.")
    if whole and (said or one.reading):
        raise QbankError("This row is about a whole submission. Fill in only its 'match'.")
    return one


def save_decisions(
    folder: Path, decisions: Sequence[Decision], lapsed: Collection[str] = ()
) -> None:
    """`lapsed` are the cases that no longer arise. Their rows stay, in case they do again."""
    extras = list(dict.fromkeys(name for one in decisions for name in one.extras))
    header = [f"case (format {FORMAT})", *COLUMNS[1:], *extras]
    rows = ([*_cells(one, lapsed), *(one.extras.get(n, "") for n in extras)] for one in decisions)
    content, path = to_csv([header, *rows]), folder / DECISIONS
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content, durable=True)


def _cells(one: Decision, lapsed: Collection[str]) -> Iterator[str]:
    state = "lapsed" if one.case in lapsed else "decided" if one.settles else "open"
    yield from (one.case, state, one.student, one.part, one.typed[:LONGEST_SHOWN])
    # Without the apostrophe a spreadsheet would turn 3/4 into a date, and 00123 into 123.
    yield "'" * bool(re.match(r"(?!0[.,]\d+$)[\d(.,']", one.reading)) + one.reading
    yield AUTO if one.automatic else "" if one.mark is None else plain(one.mark, 6)
    yield "" if one.out_of is None else plain(one.out_of, 2)
    yield "'" * bool(re.match(r"[\d']", one.match)) + one.match
    yield from (one.comment, one.why[:LONGEST_SHOWN])
