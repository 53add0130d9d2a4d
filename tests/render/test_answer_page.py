from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from qbank.render import html
from qbank.render.answer_page import answer_page, solutions_page


@pytest.fixture
def visit(page, tmp_path):
    def visit(source):
        path = tmp_path / "sheet.html"
        path.write_text(source, encoding="utf-8")
        page.goto(path.as_uri())

    return visit


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    return download.value.suggested_filename, download.value.path().read_text("utf-8").splitlines()


def test_answers_outlast_a_reload_and_are_saved(page, visit, heading, sheet):
    visit(answer_page(heading, sheet))
    page.fill("[name='1a']", " 0.74 ")
    page.press("[name='1a']", "Enter")
    page.fill("[name='2a']", "überfit")
    for label, letter in (("3a", "A"), ("3a", "C"), ("4a", "A"), ("4a", "B"), ("4b", "C")):
        page.check(f"[name='{label}'][value={letter}]")
    page.click("[data-clears='4b']")
    page.fill("[name='5a']", "First line\n\n1a: not an answer")
    page.reload()
    assert page.inner_text("#count") == "5 of 7 answered"
    name, lines = saved(page)
    assert name == "answers-S001.txt"
    assert lines.pop(2).startswith("saved: ")
    assert lines == [
        *("student: S001", "sheet: K7-3QX", "1a: 0.74", "1b:", "2a: überfit", "3a: A, C"),
        *("4a: B", "4b:", "5a: First line", "  ", "  1a: not an answer"),
    ]


def test_the_time_saved_carries_its_offset(browser, tmp_path, heading, sheet):
    (tmp_path / "sheet.html").write_text(answer_page(heading, sheet), encoding="utf-8")
    with browser.new_context(offline=True, timezone_id="Pacific/Marquesas") as context:
        page = context.new_page()
        page.clock.set_fixed_time("2027-03-12T04:00:00Z")
        page.goto((tmp_path / "sheet.html").as_uri())
        time = datetime.fromisoformat(saved(page)[1][2].removeprefix("saved: "))
    assert time == datetime(2027, 3, 12, 4, tzinfo=UTC)
    assert time.utcoffset() == -timedelta(hours=9, minutes=30)


def test_another_sheet_or_exam_starts_empty(page, visit, heading, sheet):
    visit(answer_page(heading, sheet))
    page.fill("[name='1a']", "1")
    for other in ((heading, replace(sheet, code="Z")), (replace(heading, title="Final"), sheet)):
        visit(answer_page(*other))
        assert page.input_value("[name='1a']") == ""


def test_a_numbered_version_is_not_saved_without_an_id(page, visit, heading, sheet):
    visit(answer_page(heading, replace(sheet, student="", name="", code="V3", version=3)))
    page.fill("[name='1a']", "0.5")
    page.click("#save")
    assert "student ID" in page.inner_text("#status")
    page.fill("#student", "../S9")
    page.reload()
    name, lines = saved(page)
    assert (name, lines[0]) == ("answers-_S9.txt", "student: ../S9")
    assert "1a: 0.5" in lines


def test_the_next_person_to_sit_a_version_sees_no_answers(browser, tmp_path, heading, sheet):
    version = replace(sheet, student="", name="", code="V3", version=3)
    (tmp_path / "sheet.html").write_text(answer_page(heading, version), encoding="utf-8")
    with browser.new_context(offline=True) as context:
        for student, found, typed in (("S1", "", "1"), ("S12", "", "2"), ("s1", "1", "3")):
            page = context.new_page()
            page.goto((tmp_path / "sheet.html").as_uri())
            assert page.input_value("#student") == page.input_value("[name='1a']") == ""
            page.locator("#student").press_sequentially(student)
            page.focus("[name='1a']")
            assert page.input_value("[name='1a']") == found
            page.fill("[name='1a']", typed)
        page.fill("#student", "S12")
        page.focus("[name='1a']")
        assert page.input_value("[name='1a']") == "2"


def test_without_storage_the_page_warns_and_still_saves(page, visit, heading, sheet):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    visit(answer_page(heading, sheet))
    page.fill("[name='1a']", "1")
    assert "not keeping" in page.inner_text("#status")
    assert "1a: 1" in saved(page)[1]


def test_the_page_is_the_same_whatever_its_answers(heading, sheet):
    keyless = tuple(
        replace(each, solution="", boxes=tuple(replace(box, answer="") for box in each.boxes))
        for each in sheet.problems
    )
    assert answer_page(heading, sheet) == answer_page(heading, replace(sheet, problems=keyless))
    assert "0.783" in solutions_page(heading, sheet)


def test_names_stay_text(page, visit, heading, sheet):
    name = '"></title></script><u>x</u>'
    visit(answer_page(replace(heading, title=name), replace(sheet, name=name, student=name)))
    assert page.locator("u").count() == 0
    assert page.inner_text("h1") == name
    assert saved(page)[1][0] == f"student: {name}"


def test_a_step_wraps_on_a_phone_with_full_size_fractions(page, visit):
    step = (
        r"**Precision:** $P = \frac{TP}{TP + FP} = \frac{540}{540 + 150} = \frac{18}{23} = 0.783$"
    )
    page.set_viewport_size({"width": 320, "height": 600})
    visit(html.page("Steps", html.to_html(step)))
    boxes = [piece.bounding_box() for piece in page.locator("math").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 320
    assert boxes[-1]["y"] > boxes[0]["y"] + boxes[0]["height"]
    sizes = "[...document.querySelectorAll('mn')].map(n => getComputedStyle(n).fontSize)"
    assert len(set(page.evaluate(sizes))) == 1
