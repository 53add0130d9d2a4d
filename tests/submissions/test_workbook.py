import io
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from qbank.tables.workbook import worksheets


def cells(raw):
    return {name: rows for name, _, rows in worksheets(raw)}


@pytest.mark.parametrize(
    ("value", "number_format", "seen"),
    [
        (0.63429, "0.000%", "63.429%"),
        (0.63429, 10, "63.429%"),  # Excel's own 0.00%, which hides a digit that was typed
        (0.07, 9, "7%"),  # 0.07 * 100 is 7.000000000000001
        (1, "0%", "100%"),
        (0, "0%", "0%"),
        (-0.000012, "0.0000 %;[Red]-0.0000 %", "-0.0012%"),
        (0.5, "0.00", "0.5"),
        (12.5, '0.0"%"', "12.5"),
        (12.5, "0.0\\%", "12.5"),
        (12.5, "0.0_%", "12.5"),
        ("0.5", "0%", "0.5"),
        (True, "0%", "True"),
    ],
)
def test_a_percentage_in_xlsx(value, number_format, seen):
    raw = io.BytesIO()
    with xlsxwriter.Workbook(raw) as book:
        book.add_worksheet("Notes").write(1, 1, 0.5)
        sheet, style = book.add_worksheet("Marks"), book.add_format({"num_format": number_format})
        sheet.write(1, 1, value, style)
        sheet.write(1, 2, 0.25)
        sheet.write_blank(5, 5, None, style)
    found = cells(raw.getvalue())
    assert found == {"Notes": [["", ""], ["", "0.5"]], "Marks": [["", "", ""], ["", seen, "0.25"]]}


def test_a_percentage_reaches_the_students_answers(read):
    book, raw = openpyxl.Workbook(), io.BytesIO()
    for row in (["student", "S1"], ["1a", 0.63429], ["1b", 0.5]):
        book.active.append(row)
    book.active["B2"].number_format = "0.000%"
    book.save(raw)
    (found,) = read(raw.getvalue(), "a.xlsx").submissions
    assert found.answers == {"1a": "63.429%", "1b": "0.5"}


def test_percentages_in_ods(zipped):
    def cell(kind, value, times=1):
        return (
            f'<table:table-cell table:number-columns-repeated="{times}" '
            f'office:value-type="{kind}" office:value="{value}"/>'
        )

    content = (
        "<office:document-content><office:body><office:spreadsheet>"
        f'<table:table table:name="Notes"><table:table-row>{cell("float", 0.5)}</table:table-row>'
        '</table:table><table:table table:name="Marks">'
        '<table:table-row table:number-rows-repeated="2">'
        f"{cell('float', 0.5)}{cell('percentage', 0.63429, 2)}{cell('float', 0.25)}"
        "</table:table-row></table:table></office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": content,
    }
    row = ["0.5", "63.429%", "63.429%", "0.25"]
    assert cells(zipped(files)) == {"Notes": [["0.5"]], "Marks": [row, row]}


def test_percentages_in_xls():
    """The formats of the row are 0.000%, 0%, 0.00, 0.0"%" and 0%."""
    found = cells((Path(__file__).parent / "files" / "percentages.xls").read_bytes())
    assert found["Notes"][1] == ["", "0.5"]
    assert found["Marks"][1] == ["", "63.429%", "7%", "0.5", "12.5", "n/a"]
