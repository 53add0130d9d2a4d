"""The desk in Chromium, worked from the keyboard."""

import pytest
from playwright.sync_api import expect

from qbank.demo.paper import written_pages
from tests.desk.conftest import without_codes
from tests.grading.marked_course import ESSAY, RIGHT, Course
from tests.scans.paper_course import ASHA, BEN, CHLOE, PaperCourse, issue

HOSTILE = "</script><img src=x onerror=document.title='run'> **bold**"
THREE_POINTS = """text = "Why?"
marks = 8
rubric = [{ point = "One.", marks = 1 }, { point = "Two.", marks = 3 }]"""


def parts(course, label):
    return {
        student["student"]: part
        for student in course.grade()["students"]
        for part in student["parts"]
        if part["label"] == label
    }


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("issued"))


def test_boxes_are_read_blind_and_a_stray_page_is_placed(tmp_path, issued, page, desk, press):
    course = PaperCourse(tmp_path, issued)
    first, second = course.pages(ASHA, {"1a": "", "1b": "0.625"})
    course.say(course.pile(first, without_codes(second)))
    replies = []
    page.on("response", lambda reply: reply.url.endswith("queue") and replies.append(reply))
    with desk(course):
        expect(page.locator(".why")).to_contain_text("No page code")
        press("'asha page 2'", "Enter")
        expect(page.locator(".box.current input")).to_have_value("-")
        assert not any("0.375" in reply.text() for reply in replies)
        press("Space")
        expect(page.locator("dialog img")).to_be_visible()
        page.wait_for_function("() => document.querySelector('dialog img').naturalWidth > 500")
        press("Space", "'1 or 2'", "Enter")
        expect(page.locator("#message")).to_contain_text("Not saved")
        expect(page.locator(".box.current input")).to_have_value("0.625")
        press("Enter")
        expect(page.locator(".box.current .label")).to_have_text("1a")
        press("'800'", "Enter")
        page.wait_for_selector(".point")
        press("f", "Enter")
    marked = {label: parts(course, label)[ASHA] for label in ("1a", "1b", "3a")}
    assert [part["score"] for part in marked.values()] == [2, 0, 5]
    assert marked["1b"]["mistake"]
    assert course.grade()["review"] == []


def test_a_screenful_is_confirmed_and_readings_that_stood_can_be_changed(
    tmp_path, issued, page, desk, press
):
    course = PaperCourse(tmp_path, issued)
    course.say(course.pile(*course.pages(ASHA, {"1a": "900", "1b": "0.625"}), *course.pages(BEN)))
    with desk(course):
        press("Shift+Enter")
        page.wait_for_selector(".point")
        press("PageDown")
        expect(page.locator("#view h2")).to_have_text("Readings that stood")
        expect(page.locator(".box.current input")).to_have_value("800")
        press("'300'", "ArrowDown", "?", "Enter")
        expect(page.locator("details")).to_contain_text("0.375")
        press("m", "'0.5'", "Enter")
    first, second = parts(course, "1a"), parts(course, "1b")
    assert [(first[who]["typed"], first[who]["status"]) for who in (ASHA, BEN)] == [
        ("900", "wrong"),
        ("300", "wrong"),
    ]
    assert (second[ASHA]["status"], second[BEN]["score"]) == ("wrong", 0.5)


def test_written_ids_are_confirmed_or_corrected(tmp_path, page, desk, press):
    (tmp_path / "issued").mkdir()
    course = PaperCourse(tmp_path, issue(tmp_path / "issued", sets=2))
    sheet = next(sheet for sheet in course.record.sheets if len(sheet.shared_by) == 2)
    assert [student.id for student in sheet.shared_by] == [ASHA, CHLOE]
    pdf = next(course.out.glob("students/*A*.pdf")).stem
    course.say(course.pile(*written_on(course, sheet, pdf, ASHA)))
    with desk(course):
        expect(page.locator(".option.current")).to_contain_text("Asha Rao")
        press("Enter")
        page.wait_for_selector(".point, .box")
        press("Control+z")
        expect(page.locator(".pile.current .count")).to_have_text("1")
        page.wait_for_selector(".pile:only-child")
        press("'chloe'", "Enter")
        page.wait_for_selector(".point, .box")
    assert list(parts(course, "1a")) == [CHLOE]
    assert sorted(course.grade()["missing"]) == [ASHA, BEN]


def written_on(course, sheet, stem, student):
    pdf = course.out / "students" / f"{stem}.pdf"
    return written_pages(pdf, sheet, {"1a": "800", "3a": "So."}, "seed", student=student)


def test_essays_have_ticks_comments_undo_and_hidden_names(tmp_path, page, desk, press):
    course = Course(tmp_path, THREE_POINTS)
    essays = {"S1": HOSTILE, "S2": "The second essay.", "007": "The third essay."}
    course.say(course.answers(*essays.items()))
    order = []

    def next_essay():
        page.wait_for_selector(".point")
        typed = page.inner_text(".typed")
        order.append(next(who for who, text in essays.items() if text == typed))

    with desk(course):
        next_essay()
        assert not any(name in page.inner_text("body") for name in ("Asha", "Ben", "Chloé"))
        press("Enter")
        expect(page.locator("#message")).to_contain_text("Tick the rubric")
        # The second point steps down from 3 to 2. With the first, that is 3 of 4, or 6 of 8.
        press("1", "2", "2", "c", "'Say <b>why</b>.'", "Enter")
        next_essay()
        press("f", "Enter", "Control+z")
        expect(page.locator("#left")).to_have_text("1 of 3 done")
    with desk(course):
        next_essay()
        assert order[2] == order[1]
        press("n")
        expect(page.locator(".who")).to_contain_text(order[1])
        press("m", "'9'", "Enter")
        expect(page.locator("#message")).to_contain_text("from 0 to 8")
        press("Backspace", "'2,5'", "Escape", "c", "ArrowDown", "Enter")
        next_essay()
        press("ArrowLeft", "ArrowLeft")
        expect(page.locator(".point b")).to_have_text(["✓ 1", "2/3"])
    marked = parts(course, "1a")
    found = [(marked[who]["score"], marked[who]["comment"]) for who in order[:2]]
    assert found == [(6, "Say <b>why</b>."), (2.5, "Say <b>why</b>.")]
    assert marked[order[3]]["status"] == "pending"
    assert page.title() != "run"


def test_typed_cases_are_settled_and_outputs_follow(tmp_path, page, desk, press):
    course = Course(tmp_path)
    unreadable = ("800", "3 or 8", "42")
    course.say(course.answers(("S1", *unreadable), ("S2", *unreadable), ("X9", *RIGHT)))
    with desk(course) as opened:
        press("Enter")
        expect(page.locator("#message")).to_contain_text("Choose")
        press("'nobody'", "Enter")
        expect(page.locator("#message")).to_contain_text("Not saved: number 1 of Pages")
        press("PageUp")
        expect(page.locator("aside")).to_contain_text("does not settle")
        press("'007'", "Enter")
        expect(page.locator(".paper")).to_contain_text("2 students typed this")
        press("r", "'3/8'", "Enter", "Control+s")
        expect(page.locator("#message")).to_contain_text("Final: 3 of 3")
        assert course.gradebook() == {"S1": "7", "S2": "7", "007": "7"}
        press("Control+z", "e", "0", "Enter", "Control+Enter")
        expect(page.locator("#view")).to_contain_text("The desk is closed")
        opened.serving.join()
    statuses = sorted(part["status"] for part in parts(course, "1b").values())
    assert statuses == ["correct", "manual", "unreadable"]


def test_a_pack_is_marked_offline_and_merged(tmp_path, page, press):
    course = Course(tmp_path, ESSAY, 'use = "few"\nmarks = 3')
    course.say(course.answers(("S1", HOSTILE, "private?!"), ("S2", "Another essay.", "")))
    pack = tmp_path / "for-sam.html"
    assert "Packed 2 answers" in course.review(options=("--pack", pack, "--part", "1"))
    text = pack.read_text(encoding="utf-8")
    assert not any(secret in text for secret in ("Asha", "Okafor", '"S1', "private"))

    page.context.set_offline(True)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(pack.as_uri())
    page.wait_for_selector(".point")
    first, second = ("S1", "S2") if page.inner_text(".typed") == HOSTILE else ("S2", "S1")
    press("m", "'4'", "Enter")
    page.reload()
    expect(page.locator("#left")).to_have_text("1 of 2 done")
    press("m", "'1'", "Enter")
    with page.expect_download() as download:
        press("Control+s")
    download.value.save_as(tmp_path / "marks.json")

    course.review(options=("--student", second, "--part", "1a", "--mark", "2"))
    graded = course.grade("--marks", tmp_path / "marks.json")
    about = [(case["student"], case["kind"]) for case in graded["review"] if case["label"] == "1a"]
    assert about == [(second, "disputed")]
    assert parts(course, "1a")[first]["score"] == 4
