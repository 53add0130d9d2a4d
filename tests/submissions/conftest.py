import io
import zipfile

import pytest
import xlsxwriter

from qbank.submissions.read.files import read_submissions

LABELS = {"1a": 1, "1b": 1, "2a": 2, "3a": 3}


@pytest.fixture
def read(tmp_path):
    """Reads one file with this content, for an exam whose first question has two parts."""

    def read(content, name="class.csv", column_map=None, written=(), known=None):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_submissions([path], LABELS, column_map, written, known)

    return read


@pytest.fixture
def workbook():
    def workbook(**sheets):
        raw = io.BytesIO()
        with xlsxwriter.Workbook(raw, {"default_date_format": "m/d/yy h:mm:ss"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                    sheet.write_row(at, 0, row)
        return raw.getvalue()

    return workbook


@pytest.fixture
def zipped():
    def zipped(files):
        raw = io.BytesIO()
        with zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return raw.getvalue()

    return zipped
