"""Any table file as rows of tidy text, numbered as a spreadsheet numbers them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from qbank.errors import QbankError
from qbank.files import decode
from qbank.tables import limits
from qbank.tables.limits import UnreadableFile, check_limit
from qbank.tables.workbook import is_workbook, worksheets

HEADER_ROWS = 50  # how far down a header is looked for
_SAMPLE = 8_000  # characters; finding the separator in a whole class's file would take minutes
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e]")
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # round text copied from a chat
_GUARDED = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet off leading zeros
_LEFT_OVER = re.compile(r'[,;]"|"[,;]|[\w"]\t[\w"]')


class Row(NamedTuple):
    number: int
    cells: tuple[str, ...]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Grid:
    rows: tuple[Row, ...]  # those with something in them
    empty_rows: tuple[int, ...] = ()
    worksheet: str = ""
    hidden: bool = False


def read_grids(raw: bytes, *, keep_fences: bool = False) -> list[Grid]:
    if is_workbook(raw):
        return [grid_of(rows, name, hidden) for name, hidden, rows in worksheets(raw)]
    return [grid_of(_csv_rows(text_of(raw, keep_fences=keep_fences)))]


def text_of(raw: bytes, *, keep_fences: bool = False) -> str:
    try:
        text = decode(raw, "it cannot be read")
    except QbankError as error:
        raise UnreadableFile(str(error)) from error
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return text if keep_fences and not text.startswith("```") else _FENCE.sub("", text)


def tidy(text: str) -> str:
    if not text.isascii():
        text = _INVISIBLE.sub("", text).replace("\xa0", " ").replace("\u202f", " ")
    return text.strip()


def grid_of(rows: Iterable[list[str]], worksheet: str = "", hidden: bool = False) -> Grid:
    full, empty, cells = [], [], 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        check_limit(len(row), limits.MAX_COLUMNS, "columns")
        check_limit(cells, limits.MAX_CELLS, "cells")
        tidied = tuple(map(_cell, row))
        if any(tidied):
            full.append(Row(number, tidied))
        else:
            empty.append(number)
    return Grid(tuple(full), tuple(empty), worksheet, hidden)


def _cell(text: str) -> str:
    text = tidy(text)
    guarded = text.startswith("=") and _GUARDED.fullmatch(text)
    return guarded[1] if guarded else text


def _separator(text: str) -> str:
    """The separator that best splits the text into a table.

    `csv.Sniffer` is misled by decimal commas, and the libraries that do better are compiled and
    cannot be installed on every Windows.
    """
    sample = text[:_SAMPLE].rpartition("\n")[0] if len(text) > _SAMPLE else text
    lines = io.StringIO(sample or text[:_SAMPLE]).readlines()

    def rows_by(separator: str) -> list[list[str]]:
        return [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]

    # A header with only one separator in it settles the matter, if every row is then as wide.
    in_header = [separator for separator in "\t;," if separator in "".join(lines[:1])]
    if len(in_header) == 1:
        header, *rows = rows_by(in_header[0]) or [[]]
        if _filled(header) > 1 and all(len(row) == len(header) for row in rows):
            return in_header[0]

    def fit(separator: str) -> tuple[int, int]:
        rows = rows_by(separator)
        # The wrong separator leaves rows whole, or leaves quotes and tabs inside their cells.
        several = [row for row in rows if _filled(row) > 1]
        clean = {len(row) for row in several if not _LEFT_OVER.search("\0".join(row))}
        split = [
            row
            for row in several
            if not _LEFT_OVER.search(cells := "\0".join(row))
            # A row that is as wide as a clean one has its tab inside an answer.
            or ("\t" in cells and len(row) in clean)
        ]
        widths = Counter(map(len, split))
        return 2 * len(split) - len(rows) + max(widths.values(), default=0), max(widths, default=0)

    # Commas are the likeliest to be part of an answer, so another separator wins a tie.
    scores = {separator: fit(separator) for separator in "\t;,"}
    return max((s for s in scores if scores[s][1]), key=lambda s: scores[s][0], default=",")


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _csv_rows(text: str) -> Iterator[list[str]]:
    check_limit(text.count("\n"), limits.MAX_ROWS, "rows")
    lines = io.StringIO(text).readlines()
    if stated := re.match(r'"?sep=(.)"?[,;\t ]*\n', text, re.IGNORECASE):
        separator, lines[0] = stated[1], "\n"
    else:
        separator = _separator(text)
    csv.field_size_limit(limits.MAX_FILE_BYTES)

    start = broken = 0
    while start < len(lines):
        rest = (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for row in reader:
                yield row
                done = reader.line_num
            return
        except csv.Error:
            # A quote left open must not swallow the students below it: take its line alone.
            line = lines[start + done]
            start += done + 1
            broken += 1
            check_limit(broken, limits.MAX_BROKEN_QUOTES, "rows with misplaced quotes")
            if line.count('"') % 2:
                yield line.split(separator)
            else:
                yield next(csv.reader([line], delimiter=separator, skipinitialspace=True))
