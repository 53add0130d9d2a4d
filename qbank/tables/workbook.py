"""Worksheets as the text that a person would see in them."""

import io
from collections.abc import Iterator
from decimal import Decimal

from qbank.tables.limits import UnreadableFile
from qbank.tables.percentages import percentages_in_xls, percentages_in_zip
from qbank.tables.workbook_size import check_extent, checked_parts

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(raw: bytes) -> bool:
    """The content decides, since some systems export text under the name `.xls`."""
    return raw.startswith((_ZIP, _OLD_EXCEL))


def worksheets(raw: bytes) -> Iterator[tuple[str, bool, list[list[str]]]]:
    """Each worksheet's name, whether it is hidden, and its rows from the first."""
    import python_calamine as calamine

    try:
        is_zip = raw.startswith(_ZIP)
        percentages = percentages_in_zip(checked_parts(raw)) if is_zip else percentages_in_xls(raw)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
        cells = 0
        for index, about in enumerate(book.sheets_metadata):
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            cells += (last_row + 1) * (last_column + 1)
            check_extent(last_row + 1, last_column + 1, cells)
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [
                [c.value if isinstance(c, calamine.CellError) else _seen(c) for c in row]
                for row in values
            ]
            for row, column in percentages.get(index, ()):
                is_filled = row < len(rows) and column < len(rows[row])
                if is_filled and type(values[row][column]) in (int, float):
                    rows[row][column] = _as_percentage(rows[row][column])
            yield about.name, about.visible != calamine.SheetVisibleEnum.Visible, rows
    except (UnreadableFile, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is no Exception
        raise UnreadableFile(
            "it is damaged, has a password, or is not a workbook. Save it again as xlsx or CSV."
        ) from error


def _as_percentage(number: str) -> str:
    """The cell's text with every digit that was typed, though its format may show fewer."""
    return f"{Decimal(number).scaleb(2):f}%"


def _seen(cell: object) -> str:
    if isinstance(cell, float):
        # Spreadsheets show 15 digits; what lies beyond is binary noise.
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    return str(cell)
