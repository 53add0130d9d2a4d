import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from qbank.render.html import convert as html
from qbank.render.html.sheets import answer_page, solutions_page
from qbank.render.paper.wording import Wording
from tests.render.parts import NO_KEY, page_around, with_part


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


@pytest.fixture
def version(visit, heading, sheet):
    """Opens a numbered version, whose page asks for an ID."""
    visit(answer_page(heading, replace(sheet, student="", name="", code="V3", version=3)))


def sign(page, student, **answers):
    """Types an ID, then the answers to question 1 by their letters."""
    page.fill("#student", student)
    page.press("#student", "Enter")
    for letter, typed in answers.items():
        page.fill(f"[name='1{letter}']", typed)


def shown(page):
    return page.input_value("[name='1a']"), page.input_value("[name='1b']")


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
    assert lines.pop(3).startswith("saved: ")
    assert lines == [
        "format: qbank answers 2",
        *("student: S001", "sheet: K7-3QX", "1a: 0.74", "1b:", "2a: überfit", "3a: A, C"),
        *("4a: B", "4b:", "5a: First line", "  ", "  1a: not an answer"),
    ]


def test_the_time_saved_carries_its_offset(browser, tmp_path, heading, sheet):
    (tmp_path / "sheet.html").write_text(answer_page(heading, sheet), encoding="utf-8")
    with browser.new_context(offline=True, timezone_id="Pacific/Marquesas") as context:
        page = context.new_page()
        page.clock.set_fixed_time("2027-03-12T04:00:00Z")
        page.goto((tmp_path / "sheet.html").as_uri())
        time = datetime.fromisoformat(saved(page)[1][3].removeprefix("saved: "))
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
    assert (name, lines[1]) == ("answers-_S9.txt", "student: ../S9")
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


def test_a_second_id_starts_empty_and_the_first_keeps_its_answers(page, version):
    sign(page, "S1", a="1", b="2")
    sign(page, "S2")
    assert shown(page) == ("", "")
    page.fill("[name='1a']", "3")
    assert saved(page)[1][4:6] == ["1a: 3", "1b:"]
    sign(page, "S1")
    assert shown(page) == ("1", "2")


def test_a_corrected_id_is_not_saved_without_its_answers(page, version):
    sign(page, "S11", a="1")
    sign(page, "")
    sign(page, "S111")
    page.fill("#student", "S1")
    page.reload()
    page.click("#save")
    assert "earlier answers" in page.inner_text("#status")
    assert "ID S11." in page.inner_text("#offer")
    page.click("#mine")
    assert "1a: 1" in saved(page)[1]


def test_correcting_an_id_keeps_both_the_newer_and_the_older_work(page, version):
    sign(page, "S1", a="old", b="kept")
    sign(page, "S7")
    page.click("#not-mine")
    page.fill("[name='1a']", "new")
    sign(page, "S1")
    page.click("#mine")
    page.reload()
    assert shown(page) == ("new", "kept")
    assert page.inner_text("#replaced pre") == "1a: old"


def test_answers_taken_from_an_id_are_offered_back_but_not_shown(page, version):
    sign(page, "S1", a="1")
    sign(page, "S2")
    page.click("#mine")
    later = page.context.new_page()
    later.goto(page.url)
    sign(later, "S1")
    assert shown(later) == ("", "")
    later.click("#mine")
    assert shown(later) == ("1", "")


def test_answers_left_without_an_id_are_offered_but_not_inherited(page, version):
    page.fill("[name='1a']", "1")
    for student, button, found in (("S2", "#not-mine", ""), ("S1", "#mine", "1")):
        later = page.context.new_page()
        later.goto(page.url)
        sign(later, student)
        assert shown(later) == ("", "")
        later.click(button)
        assert shown(later) == (found, "")


def test_a_mistyped_id_is_remembered_after_the_tab_closes(page, version):
    sign(page, "S1x", a="1")
    sign(page, "S1")
    later = page.context.new_page()
    later.goto(page.url)
    sign(later, "S1")
    later.click("#mine")
    assert shown(later) == ("1", "")


def test_without_the_script_there_is_nowhere_to_type(page, visit, heading, sheet):
    page.context.new_cdp_session(page).send("Emulation.setScriptExecutionDisabled", {"value": True})
    visit(answer_page(heading, sheet))
    assert page.is_visible("#no-script")
    assert page.locator("input:visible, textarea:visible, button:visible").count() == 0


def test_no_change_of_id_loses_an_answer(page, version):
    choose, typed = random.Random(1).choice, []
    for step in range(25):
        sign(page, choose(["S1", "s1", "S2", "S3", ""]))
        if page.is_visible("#offer") and (button := choose(["#mine", "#not-mine", ""])):
            page.click(button)
        if not shown(page)[0]:
            typed.append(f"<{step}>")
            page.fill("[name='1a']", typed[-1])
    stored = page.evaluate("Object.values(localStorage).join()")
    assert len(typed) > 3
    assert [answer for answer in typed if answer not in stored] == []


def test_blocked_storage_loses_nothing_while_the_page_is_open(page, version):
    for store in ("localStorage", "sessionStorage"):
        page.add_init_script(f"Object.defineProperty(window, '{store}', {{get() {{ throw 1 }}}})")
    page.reload()
    sign(page, "S1", a="1")
    sign(page, "S2", a="2")
    sign(page, "S1")
    assert shown(page) == ("1", "")
    page.click("h1")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_a_blocked_download_is_not_called_saved_and_its_text_can_be_copied(
    page, visit, heading, sheet
):
    page.add_init_script("HTMLAnchorElement.prototype.click = () => {}")
    visit(answer_page(heading, sheet))
    page.fill("[name='1a']", "see 1b: 0.7")
    page.click("#save")
    assert "saved" not in page.inner_text("footer").lower()
    page.click("#copy")
    text = page.input_value("#text textarea")
    assert text.startswith("format: qbank answers 2\nstudent: S001\n")
    assert "\n1a: see 1b: 0.7\n1b:\n" in text
    page.focus("[name='5a']")
    page.keyboard.press("ControlOrMeta+V")
    assert page.input_value("[name='5a']") == text
    assert page.is_hidden("#text")


@pytest.mark.parametrize("height", [640, 500])
def test_focus_is_never_behind_the_footer(page, visit, heading, sheet, height):
    page.set_viewport_size({"width": 360, "height": height})
    visit(answer_page(heading, sheet))
    for label in ("3a", "4a", "4b"):
        page.check(f"[name='{label}'][value=A]")
    saved(page)  # The message makes the footer as tall as it gets.
    page.mouse.move(0, 0)
    page.focus("[name='1a']")
    clears = 0
    while not page.evaluate("document.activeElement.id === 'save'"):
        box = page.locator(":focus").bounding_box()
        assert box["y"] + box["height"] <= page.locator("footer").bounding_box()["y"]
        clears += page.locator("[data-clears]:focus").count()
        page.keyboard.press("Tab")
    assert clears == 3
    page.press("[data-clears='4b']", "Enter")
    assert page.get_attribute(":focus", "name") == "4b"


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("Show your working.", ""),
        ("Use a pen. Show your working. Be brief.", "<p>Use a pen. Be brief.</p>"),
        ("**Show your working.** Be brief.", "<p>Be brief.</p>"),
        ("- Show your working\n- Be brief", "<ul><li><p>Be brief</p>\n</li></ul>"),
        ("Show your working on paper.", "<p>Show your working on paper.</p>"),
        ("Do not show your working.", "<p>Do not show your working.</p>"),
    ],
)
def test_the_page_does_not_ask_for_working_that_it_cannot_take(heading, sheet, written, left):
    source = answer_page(replace(heading, instructions=written), sheet)
    instructions, rules = source.split("<h3>Instructions</h3>")[1].split("<ul><li>Type")
    assert instructions.strip() == left
    assert "working on paper" in rules


def test_the_request_for_working_can_be_in_another_language(heading, sheet):
    words = Wording(show_working="Rechenweg angeben.")
    german = replace(heading, instructions="Viel Erfolg! Rechenweg angeben.", wording=words)
    assert "<p>Viel Erfolg!</p>" in answer_page(german, sheet)


def test_without_storage_the_page_warns_and_still_saves(page, visit, heading, sheet):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    visit(answer_page(heading, sheet))
    page.fill("[name='1a']", "1")
    assert "not keeping" in page.inner_text("#status")
    assert "1a: 1" in saved(page)[1]


def test_the_page_is_the_same_whatever_its_answers(heading, sheet):
    keyless = tuple(
        replace(
            each, solution="", parts=tuple(with_part(item, value=NO_KEY) for item in each.parts)
        )
        for each in sheet.problems
    )
    assert answer_page(heading, sheet) == answer_page(heading, replace(sheet, problems=keyless))
    assert "0.783" in solutions_page(heading, sheet)


def test_names_stay_text(page, visit, heading, sheet):
    name = '"></title></script><u>x</u>'
    visit(answer_page(replace(heading, title=name), replace(sheet, name=name, student=name)))
    assert page.locator("u").count() == 0
    assert page.inner_text("h1") == name
    assert saved(page)[1][1] == f"student: {name}"


def test_a_step_wraps_on_a_phone_with_full_size_fractions(page, visit):
    step = (
        r"**Precision:** $P = \frac{TP}{TP + FP} = \frac{540}{540 + 150} = \frac{18}{23} = 0.783$"
    )
    page.set_viewport_size({"width": 320, "height": 600})
    visit(page_around("Steps", html.to_html(step)))
    boxes = [piece.bounding_box() for piece in page.locator("math").all()]
    assert max(item["x"] + item["width"] for item in boxes) <= 320
    assert boxes[-1]["y"] > boxes[0]["y"] + boxes[0]["height"]
    sizes = "[...document.querySelectorAll('mn')].map(n => getComputedStyle(n).fontSize)"
    assert len(set(page.evaluate(sizes))) == 1
