"""The decisions as one CSV file, which may have been through a spreadsheet."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from qbank.errors import QbankError
from qbank.exams.record import INSTRUCTOR
from qbank.files import write_atomically
from qbank.grading.decisions.decision import AUTO, FULL, Decision, read_mark
from qbank.grading.decisions.ledger import Ledger
from qbank.solver.numbers import plain
from qbank.tables.archive import TABLES, read_bytes, require
from qbank.tables.csv_out import to_csv, unguarded
from qbank.tables.grid import HEADER_ROWS, Row, read_grids
from qbank.tables.headers import words
from qbank.tables.limits import UnreadableFile

FORMAT = 1
DECISIONS = Path(INSTRUCTOR, "decisions.csv")
TO_FILL = ("read as", "mark", "match", "comment")
COLUMNS = (
    *("case", "state", "student", "part", "typed"),
    *("read as", "mark", "out of", "match", "comment", "why"),
)
# A spreadsheet's cell holds no more than 32,767 characters.
LONGEST_CELL = 32_000
_CUT = " … [too long for a spreadsheet: `qbank review` shows the rest]"
_REVISION = "revision"
_REVISIONS = "\0revisions"  # No column of the instructor's own can have this heading.
_CASE = re.compile(r"k[0-9a-f]{12}(-\d+[a-z]+(\([ivx]+\))?-[0-9a-f]{8})?")
_ID = re.compile(r"k[0-9a-f]{12}")


class DecisionsFile(NamedTuple):
    rows: tuple[Decision, ...] = ()
    """Open or decided."""
    stamp: str = ""
    """The state of the ledger from which the file was written."""
    source: str = ""
    """The file's name, unless it is the folder's own."""


def load_decisions(folder: Path) -> list[DecisionsFile]:
    """The folder's own file, then any copies that a second marker or a synced drive left by it."""
    own = folder / DECISIONS
    copies = [
        path
        for path in sorted(own.parent.iterdir())
        if own.stem in path.stem.lower() and path != own and not path.name.startswith((".", "~$"))
        if path.suffix.lower() in TABLES and path.is_file()
    ]
    files = [read_decisions(own) if own.exists() else DecisionsFile()]
    return files + [read_decisions(path, path.name) for path in copies]


def is_a_decisions_file(path: Path) -> bool:
    rows = _rows(path)[:HEADER_ROWS]
    return any(words(cell)[:2] == ["case", "format"] for row in rows for cell in row.cells)


def _rows(path: Path) -> list[Row]:
    require(path)
    try:
        return [row for grid in read_grids(read_bytes(path))[:1] for row in grid.rows]
    except UnreadableFile as error:
        raise QbankError(f"{path}: {error}") from error


def read_decisions(path: Path, source: str = "") -> DecisionsFile:
    rows = _rows(path)
    if not rows:
        return DecisionsFile(source=source)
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
    stamps = _ID.findall(" ".join(rows[at].cells).lower())
    return DecisionsFile(tuple(found), "".join(stamps[:1]), source)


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
            is_revision = re.fullmatch(_REVISION + _ID.pattern, key)
            names.append(_REVISIONS if is_revision else known.get(key, cell or f"column {column}"))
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
        f"{path}: its header has gone. Put it back, or delete the file: your decisions are kept."
    )


def _decision(row: dict[str, str], place: str) -> Decision:
    revisions = tuple(_ID.findall(row.pop(_REVISIONS, "").lower()))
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
    decision = Decision(
        *(case, cells["student"], cells["part"], cells["typed"], cells["why"]),
        reading=cells["read as"].removeprefix("'"),
        mark=mark,
        out_of=out_of,
        automatic=said == AUTO,
        match=cells["match"].removeprefix("'"),
        comment=cells["comment"],
        extras={name: cell for name, cell in row.items() if name not in COLUMNS and cell},
        place=place,
        revisions=revisions,
    )
    if decision.filled and case and not _CASE.fullmatch(case):
        raise QbankError(f"'{case}' is not a case's code. Put it back, or empty that cell.")
    whole = bool(case) and not decision.label
    if decision.match and not whole:
        raise QbankError("'match' is for the rows that qbank lists about a whole submission.")
    if whole and (said or decision.reading):
        raise QbankError("This row is about a whole submission. Fill in only its 'match'.")
    return decision


def save_decisions(
    folder: Path, ledger: Ledger, open_rows: Iterable[Decision], lapsed: Collection[str] = ()
) -> None:
    """The open cases, then the decisions. Those in `lapsed` stay, in case they arise again."""
    by_case = {row.case: row for row in open_rows}
    by_case |= {each.case: each for each in ledger.decisions if each.case not in by_case}
    extras = list(dict.fromkeys(name for row in by_case.values() for name in row.extras))
    header = [f"case (format {FORMAT})", *COLUMNS[1:], f"{_REVISION} {ledger.stamp}", *extras]
    rows = (
        [*_cells(row, lapsed), *(row.extras.get(name, "") for name in extras)]
        for row in by_case.values()
    )
    content, path = to_csv([header, *rows]), folder / DECISIONS
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content, durable=True)


def _cells(row: Decision, lapsed: Collection[str]) -> Iterator[str]:
    state = "lapsed" if row.case in lapsed else "decided" if row.settles else "open"
    yield from (row.case, state, row.student, row.part, _fitted(row.typed))
    yield _as_text(row.reading)
    yield AUTO if row.automatic else "" if row.mark is None else plain(row.mark, 6)
    yield "" if row.out_of is None else plain(row.out_of, 2)
    yield from (_as_text(row.match), row.comment, _fitted(row.why), " ".join(row.revisions))


def _as_text(cell: str) -> str:
    """Without an apostrophe a spreadsheet makes a date of 3/4, 123 of 00123, or 873 of 0.873."""
    return f"'{cell}" if re.match(r"-?[\d(.,']", cell) else cell


def _fitted(text: str) -> str:
    return text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + _CUT
