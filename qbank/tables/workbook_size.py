"""Measuring a workbook before it is read.

The reader lays a whole worksheet out in memory, and ends the process if there is too little. A
small file can ask for any amount, by a far-away cell, a repeated one, or a text that cells share.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import cache

from qbank.tables import limits
from qbank.tables.limits import check_limit

_EXCEL_TAG = re.compile(rb"<(?:\w+:)?(row|c)\b([^<>]*)>(?:<(?:\w+:)?v>(\d{1,9})<)?")
_EXCEL_PLACE = re.compile(rb"""\br=["']([A-Za-z]{0,9})(\d{1,30})""")
_SHARED = re.compile(rb"<(?:\w+:)?si\b")
_OPEN_TAG = re.compile(rb"<table:(table(?:-row)?|(?:covered-)?table-cell)(?![\w-])([^<>]*)>")
_REPEATED = re.compile(rb"""-repeated=["'](\d{1,30})""")
_SPACES = re.compile(rb"""\btext:c=["'](\d{1,30})""")
_MARKUP = re.compile(rb"<[^<>]*>")

Cell = tuple[int, int, int, int]
"""A filled cell's worksheet, its row and column from 1, and the size of its text."""
Parts = dict[str, bytes]
"""The files inside a workbook, by their names in lower case."""


def check_extent(rows: int, columns: int, cells: int) -> None:
    check_limit(rows, limits.MAX_ROWS, "rows")
    check_limit(columns, limits.MAX_COLUMNS, "columns")
    check_limit(cells, limits.MAX_CELLS, "cells")


def checked_parts(raw: bytes) -> Parts:
    """The files in an xlsx or ods workbook that is within the limits. An xls file always is."""
    with zipfile.ZipFile(io.BytesIO(raw)) as book:
        members = book.infolist()
        check_limit(len(members), limits.MAX_ZIP_MEMBERS, "files inside")
        size = sum(member.file_size for member in members)
        check_limit(size, limits.MAX_WORKBOOK_BYTES, "bytes when unpacked")
        parts = {}
        for member in members:
            with book.open(member) as file:  # this fails if the stated size is false
                parts[member.filename.lower()] = file.read(member.file_size + 1)
    shared = [len(text) for text in _SHARED.split(parts.get("xl/sharedstrings.xml", b""))[1:]]
    for name, xml in parts.items():
        _check_cells(_open_sizes(xml) if name == "content.xml" else _excel_sizes(xml, shared))
    return parts


def _check_cells(cells: Iterator[Cell]) -> None:
    at = rows = columns = earlier = text = 0
    for sheet, row, column, size in cells:
        if sheet != at:
            at, rows, columns, earlier = sheet, 0, 0, earlier + rows * columns
        if row > rows or column > columns:
            rows, columns = max(rows, row), max(columns, column)
            check_extent(rows, columns, earlier + rows * columns)
        text += size
        check_limit(text, limits.MAX_WORKBOOK_BYTES, "bytes when unpacked")


def _excel_sizes(xml: bytes, shared: Sequence[int]) -> Iterator[Cell]:
    for row, column, attributes, value in excel_cells(xml):
        is_shared = value and b't="s"' in attributes and int(value) < len(shared)
        yield 0, row, column, shared[int(value)] if is_shared else 0


def excel_cells(xml: bytes) -> Iterator[tuple[int, int, bytes, bytes]]:
    """Each filled cell's row and column from 1, its attributes, and its value if that is whole."""
    row = column = 0
    for tag in _EXCEL_TAG.finditer(xml):
        kind, attributes, value = tag.groups()
        place = _EXCEL_PLACE.search(attributes)
        if kind == b"row":
            row, column = int(place[2]) if place else row + 1, 0
            continue
        row, column = (int(place[2]), _column_number(place[1])) if place else (row, column + 1)
        if not attributes.endswith(b"/"):
            yield row, column, attributes, value


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _open_sizes(xml: bytes) -> Iterator[Cell]:
    for sheet, rows, columns, tag in open_cells(xml):
        following = _OPEN_TAG.search(xml, tag.end())
        inside = xml[tag.end() : following.start() if following else None]
        size = len(_MARKUP.sub(b"", inside)) + sum(map(int, _SPACES.findall(inside)))
        count = (rows.stop - rows.start) * (columns.stop - columns.start)  # too many for len()
        yield sheet, rows.stop, columns.stop, size * count


def open_cells(xml: bytes) -> Iterator[tuple[int, range, range, re.Match[bytes]]]:
    """OpenDocument gives a run of like cells once: its worksheet, rows and columns, and its tag.

    All are counted from 0.
    """
    sheet, rows, columns = -1, range(0), range(0)
    for tag in _OPEN_TAG.finditer(xml):
        kind, attributes = tag.groups()
        times = int(found[1]) if (found := _REPEATED.search(attributes)) else 1
        if kind == b"table":
            sheet, rows = sheet + 1, range(0)
        elif kind == b"table-row":
            rows, columns = range(rows.stop, rows.stop + times), range(0)
        else:
            columns = range(columns.stop, columns.stop + times)
            if b"value" in attributes:
                yield sheet, rows, columns, tag
