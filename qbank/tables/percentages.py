"""Which cells of a workbook are shown as percentages.

A spreadsheet stores `63.4%` as 0.634 with a number format, and calamine gives only the number.
Cells are searched only in a workbook that has such a format.
"""

import io
import re
from collections import defaultdict
from itertools import product
from xml.etree import ElementTree

from qbank.tables.workbook_size import Parts, excel_cells, open_cells

Places = dict[int, list[tuple[int, int]]]
"""Rows and columns by worksheet, all counted from 0."""

_BUILT_IN = {"9": "0%", "10": "0.00%"}
# A per cent sign that is quoted, escaped or used as padding does not multiply the number by 100.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^][]*\]')
_STYLE = re.compile(rb"""\bs=["'](\d{1,9})""")
_OPEN_PERCENTAGE = re.compile(rb"""value-type=["']percentage""")


def percentages_in_zip(parts: Parts) -> Places:
    return _in_ods(parts["content.xml"]) if "content.xml" in parts else _in_xlsx(parts)


def percentages_in_xls(raw: bytes) -> Places:
    import xlrd

    places: Places = defaultdict(list)
    with xlrd.open_workbook(
        file_contents=raw,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    ) as book:
        codes = {key: found.format_str or "" for key, found in book.format_map.items()}
        styles = {
            style.xf_index
            for style in book.xf_list
            if not style.is_style and _is_percentage(codes.get(style.format_key, ""))
        }
        for index, sheet in enumerate(book if styles else ()):
            for row in range(sheet.nrows):
                cells = enumerate(sheet.row(row))
                places[index] += [(row, at) for at, cell in cells if cell.xf_index in styles]
    return places


def _is_percentage(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _in_ods(xml: bytes) -> Places:
    places: Places = defaultdict(list)
    if _OPEN_PERCENTAGE.search(xml):
        for sheet, rows, columns, tag in open_cells(xml):
            if _OPEN_PERCENTAGE.search(tag[0]):
                places[sheet] += product(rows, columns)
    return places


def _in_xlsx(parts: Parts) -> Places:
    styles = _percentage_styles(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else set()
    places: Places = defaultdict(list)
    for sheet, xml in enumerate(_sheets(parts) if styles else ()):
        for row, column, attributes, _ in excel_cells(xml):
            style = _STYLE.search(attributes)
            if (int(style[1]) if style else 0) in styles:
                places[sheet].append((row - 1, column - 1))
    return places


def _percentage_styles(xml: bytes) -> set[int]:
    root = ElementTree.fromstring(xml)
    codes = _BUILT_IN | {
        own.get("numFmtId", ""): own.get("formatCode", "") for own in root.iterfind("{*}numFmts/*")
    }
    formats = (codes.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/*"))
    return {at for at, code in enumerate(formats) if _is_percentage(code)}


def _sheets(parts: Parts) -> list[bytes]:
    """The worksheets in the order of their tabs, which need not be that of their files' names."""
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    sheets = []
    for sheet in ElementTree.fromstring(parts["xl/workbook.xml"]).iterfind("{*}sheets/*"):
        target = next(targets[link] for name, link in sheet.items() if name.endswith("}id"))
        sheets.append(parts.get("xl/" + target.removeprefix("/").removeprefix("xl/"), b""))
    return sheets
