"""The record's positions and the page codes, checked against pictures of the pages."""

from dataclasses import replace

import numpy as np
import pikepdf
import pypdfium2
import pytest
import zxingcpp
from msgspec import json, structs

from qbank.exams.issue import generate
from qbank.exams.record import load_record, save_record
from qbank.grading.answer_key import sheet_key
from qbank.render.paper.page_codes import PageCode, code_origin, read_payload
from qbank.render.paper.positions import BoxPosition, PrintedPages

PIXELS = 8
"""To the millimetre, which is about 200 dpi."""
EXAM = """title = "Test"
seed = 1
{}
[[question]]
use = "kappa"
[[question]]
use = "which-sampling-method"
[[question]]
topic = "evaluation"
kind = "written"
"""


def issued(folder, settings=""):
    folder.mkdir(exist_ok=True)
    (folder / "exam.toml").write_text(EXAM.format(settings))
    generate(folder / "exam.toml", folder / "out", versions=1)
    return load_record(folder / "out"), folder / "out/students/V001.pdf"


def pictures(path):
    pages = pypdfium2.PdfDocument(path.read_bytes())
    return [np.array(page.render(PIXELS * 25.4 / 72).to_pil().convert("L")) for page in pages]


def inked(picture, x, y):
    row, column = round(y * PIXELS), round(x * PIXELS)
    return picture[row - 2 : row + 3, column - 2 : column + 3].min() < 140


@pytest.mark.parametrize("settings", ["", 'paper = "letter"', 'layout = "answer-sheet"'])
def test_codes_boxes_and_bubbles_are_where_the_key_says(tmp_path, settings):
    record, path = issued(tmp_path, settings)
    sheet, pages = record.sheets[0], pictures(path)
    key = sheet_key(record, sheet)
    assert key["pages"] == len(pages)
    for number, picture in enumerate(pages, 1):
        found = {read_payload(c.text): c.position.top_left for c in zxingcpp.read_barcodes(picture)}
        assert set(found) == {PageCode(sheet.pages.exam, "V001", number, at) for at in range(4)}
        for code, point in found.items():
            expected = code_origin(record.exam.paper, code.corner)
            assert (point.x / PIXELS, point.y / PIXELS) == pytest.approx(expected, abs=0.3)
    boxes = [part["box"] for question in key["questions"] for part in question["parts"]]
    assert {box["page"] for box in key["id_boxes"]} >= {box["page"] for box in boxes}
    for box in boxes + key["id_boxes"]:
        picture = pages[box["page"] - 1]
        for x, inward_x in ((box["x"], 0.7), (box["x"] + box["width"], -0.7)):
            for y, inward_y in ((box["y"], 0.7), (box["y"] + box["height"], -0.7)):
                assert inked(picture, x, y)
                assert not inked(picture, x + inward_x, y + inward_y)
    choice = key["questions"][1]["parts"][0]["box"]
    assert [bubble["text"] for bubble in choice["bubbles"]] == list("ABCD")
    for bubble in choice["bubbles"]:
        picture, x, y = pages[choice["page"] - 1], bubble["x"], bubble["y"]
        assert not inked(picture, x, y)
        assert all(inked(picture, x + a, y + b) for a, b in ((2.2, 0), (-2.2, 0), (0, 2.2)))
    with pikepdf.open(path) as pdf:
        assert not any("/Annots" in page for page in pdf.pages)


def test_a_restored_sheet_whose_boxes_moved_is_the_first_printing_or_says_so(tmp_path):
    record, path = issued(tmp_path)
    first = path.read_bytes()
    path.unlink()
    assert issued(tmp_path)[1].read_bytes() == first
    sheet = record.sheets[0]
    moved = {label: structs.replace(box, y=box.y + 5) for label, box in sheet.boxes.items()}
    save_record(tmp_path / "out", replace(record, sheets=(sheet.placed(sheet.pages, moved),)))
    before = pictures(path)
    path.unlink()
    assert not generate(tmp_path / "exam.toml", tmp_path / "out", versions=1).notes
    assert np.array_equal(pictures(path), before)

    path.unlink()
    (tmp_path / "out/print.pdf").write_bytes(b"%PDF-1.7 damaged")
    again = generate(tmp_path / "exam.toml", tmp_path / "out", versions=1)
    assert f"Restored without page codes: {path}." in again.notes[0]
    assert again.record.sheets[0].boxes == moved
    assert not zxingcpp.read_barcodes(pictures(path)[0])


@pytest.mark.parametrize("text", ["", "https://example.org", "1234560014V001", "1234560010"])
def test_other_codes_are_not_page_codes(text):
    assert read_payload(text) is None


def test_pages_that_were_stored_with_a_box_for_the_name_still_open():
    stored = b'["123456", 2, [[1, 10, 20, 50, 9, [], []]], [1, 70, 20, 80, 9, [], []]]'
    expected = PrintedPages("123456", 2, (BoxPosition(1, 10, 20, 50, 9),))
    assert json.decode(stored, type=PrintedPages) == expected
