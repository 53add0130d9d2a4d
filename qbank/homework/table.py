"""A data set's cells, from a file or as pasted, and whether its first row is a header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from qbank.errors import QbankError
from qbank.questions.language.values import Label, Value
from qbank.questions.variant.givens import SPELLING, read_atom
from qbank.tables.grid import Row, grid_of, read_grids, text_of
from qbank.tables.limits import MB, UnreadableFile
from qbank.tables.workbook import is_workbook

LARGEST_FILE = 2 * MB
MOST_COLUMNS = 60
GAPS = frozenset({"", "?", "na", "n/a", "nan", "null", "#n/a"})
"""How a cell with no value is written, in small letters."""

_RULE = re.compile(r"[\s|+:=-]*[-=]{2}[\s|+:=-]*|\s*\|(?:\s*:?-:?\s*\|)+\s*")
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eE][-+]?\d+)?%?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})[.)]?")
_SUMMARIES = ("total", "totals", "sum", "mean", "average", "grand total")


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise QbankError(f"{path}: it cannot be read ({error.strerror}).") from None


def read_rows(raw: bytes, notes: list[str]) -> list[Row]:
    """The table's rows, without titles, totals or empty columns. `notes` gains what was dropped."""
    if len(raw) > LARGEST_FILE:
        raise UnreadableFile(f"it is over {LARGEST_FILE // MB} MB, which is the limit.")
    rows = _worksheet(raw, notes) if is_workbook(raw) else _typed_rows(text_of(raw))
    if not rows:
        raise UnreadableFile("it is empty.")
    width = _usual_width(rows)
    while width > 1 and len(rows) > 2 and _is_remark(rows[0]):
        notes.append(f"Row {rows.pop(0).number} is a title, and is left out.")
    while len(rows) > 2 and rows[-1].filled()[0].lower().rstrip(":") in _SUMMARIES:
        notes.append(f"Row {rows.pop().number} sums up the others, and is left out.")
    widest = max(len(row.cells) for row in rows)
    used = [at for at in range(widest) if any(row.cell(at) for row in rows)]
    if len(used) > MOST_COLUMNS and len(rows) > 2:
        raise UnreadableFile(f"it has {len(used)} columns, and the limit is {MOST_COLUMNS}.")
    return [Row(n, tuple(cells[at] for at in used if at < len(cells))) for n, cells in rows]


def _usual_width(rows: Sequence[Row]) -> int:
    return Counter(len(row.filled()) for row in rows).most_common(1)[0][0]


def _is_remark(row: Row) -> bool:
    return len(row.filled()) == 1 and not is_number(row.filled()[0])


def _worksheet(raw: bytes, notes: list[str]) -> list[Row]:
    grids = [grid for grid in read_grids(raw) if grid.rows and not grid.hidden]
    if len(grids) > 1:
        notes.append(f"Only the first worksheet, {grids[0].worksheet}, is read.")
    return list(grids[0].rows) if grids else []


def _typed_rows(text: str) -> list[Row]:
    """Rows whose cells are parted by bars, tabs, semicolons, commas or spaces."""
    lines = ["" if _RULE.fullmatch(line) else line for line in text.split("\n")]
    filled = [line for line in lines if line.strip()]
    if 2 * sum("|" in line for line in filled) > len(filled):
        return list(grid_of(map(_between_bars, lines)).rows)
    if 2 * sum(bool(re.search("[\t,;]", line.strip())) for line in filled) > len(filled):
        return list(read_grids("\n".join(lines).encode())[0].rows)
    # Wide gaps part cells that have single spaces inside them, if they do so in every row.
    wide = grid_of(re.split(r"\s{2,}", line.strip()) for line in lines).rows
    widths = {len(row.cells) for row in wide}
    is_spaced_list = any(re.search(r"\d [-\d]", cell) for row in wide[1:] for cell in row.cells)
    if len(widths) == 1 and widths != {1} and not is_spaced_list:
        return list(wide)
    rows = list(grid_of([a or b for a, b in _WORD.findall(line)] for line in lines).rows)
    if len(rows) > 2 and all(len(row.cells) == 1 for row in rows[1:]):
        rows[0] = Row(rows[0].number, (" ".join(rows[0].cells),))
    return rows


def _between_bars(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"^(\*\*|`)(.+)\1$", r"\2", cell.strip()).replace(r"\|", "|") for cell in cells]


def is_number(cell: str) -> bool:
    spelt_otherwise = _DECIMAL_COMMA.fullmatch(cell) or _THOUSANDS.fullmatch(cell)
    return bool(spelt_otherwise) or not isinstance(_atom(cell), str)


def _atom(cell: str) -> Value:
    try:
        return read_atom(cell)
    except ValueError:
        return Label(cell)


def is_serial(cells: Sequence[str]) -> bool:
    """Whether the cells count up by one, as 1, 2, 3 and D1, D2, D3 and A, B, C do."""
    if len(cells) < 3:
        return False
    if all(len(cell) == 1 and cell.isalpha() for cell in cells):
        return [ord(cell) - ord(cells[0]) for cell in cells] == list(range(len(cells)))
    found = [match for cell in cells if (match := _NUMBERED.fullmatch(cell))]
    if len(found) < len(cells) or len({match[1] for match in found}) > 1:
        return False
    first = int(found[0][2])
    counts_up = [int(match[2]) - first for match in found] == list(range(len(cells)))
    return counts_up and (first in (0, 1) if found[0][1] == "" else not is_number(cells[0]))


def has_header(rows: Sequence[Row]) -> bool:
    """Whether the first row names the columns, judged by how unlike the rest it is."""
    if len(rows) == 1:
        return False
    top, heads, values, fresh, repeated = rows[0], 0, 0, 0, 0
    if not top.cell(0) and all(row.cell(0) for row in rows[1:]):
        return True
    shift = len(rows[1].cells) - len(top.cells) == 1 and not any(map(is_number, top.cells))
    for at, cell in enumerate(top.cells):
        below = [row.cell(at + shift) for row in rows[1:]]
        known = [text.lower() for text in below if text.lower() not in GAPS]
        if cell.lower() in GAPS or not known:
            continue
        if 2 * sum(map(is_number, known)) > len(known):
            values += is_number(cell)
            heads += not is_number(cell)
        elif len(cell) > 1 and is_serial([cell, *below]):
            values += 1
        elif cell.lower() in known:
            repeated += 1
        else:
            fresh += 1
    if bool(heads) != bool(values):
        return bool(heads)
    if not heads and (3 * repeated <= fresh or repeated > fresh):
        return repeated < fresh
    raise UnreadableFile(
        f"row {top.number} ({', '.join(top.cells)}) could be a header or an example. "
        "Say which, with --header or --no-header."
    )


def values_of(cells: Sequence[str]) -> list[Value]:
    """A column's numbers and words. Words that differ only in case or a full stop are one."""
    commas = [cell for cell in cells if "," in cell and is_number(cell)]
    if any(not _THOUSANDS.fullmatch(cell) for cell in commas):
        cells = [cell.replace(",", ".") if cell in commas else cell for cell in cells]
    elif any("." in cell or cell.count(",") > 1 for cell in commas):
        cells = [cell.replace(",", "") if cell in commas else cell for cell in cells]
    elif commas:
        raise UnreadableFile(
            f"the comma in '{commas[0]}' could mark decimals or thousands. {SPELLING}."
        )
    spelling: dict[str, str] = {}
    return [
        _atom(cell if is_number(cell) else spelling.setdefault(_folded(cell), cell))
        for cell in cells
    ]


def _folded(word: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", word).casefold().split()).removesuffix(".")
