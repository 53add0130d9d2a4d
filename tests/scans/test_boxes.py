"""A machine's reading may give marks, and never takes them."""

import base64
import re
from random import Random

import pikepdf
import pytest
from PIL import ImageDraw

from qbank.demo.paper import SCALE, cross_out, fill_in
from qbank.demo.scanner import scanned
from qbank.tables.csv_out import to_csv
from tests.scans.paper_course import ASHA, BEN, PaperCourse, issue, statuses, suggestions

STOOD = {"1a": "correct", "1b": "correct", "2a": "correct", "3a": "pending"}


@pytest.mark.parametrize("device", ["copier", "bilevel", "phone"])
def test_right_answers_stand_on_any_device(course, device):
    pages = [scanned(page, device, str(at)) for at, page in enumerate(course.pages(ASHA))]
    graded = course.grade(course.pile(*reversed(pages)))
    assert statuses(graded, ASHA) == STOOD
    assert [case["label"] for case in graded["review"]] == ["3a"]


def test_an_answer_sheet_and_large_print_on_letter_paper(tmp_path, tmp_path_factory):
    top = 'seed = 1\nlayout = "answer-sheet"\npaper = "letter"'
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("a"), top, large_print=[BEN]))
    answered = {box.page for box in course.sheet(ASHA).boxes.values()}
    # The question pages of an answer sheet need not be scanned.
    pages = [page for number, page in enumerate(course.pages(ASHA), 1) if number in answered]
    graded = course.grade(course.pile(*pages, *course.pages(BEN)))
    assert statuses(graded, ASHA) == statuses(graded, BEN) == STOOD
    assert len(graded["review"]) == 2


def test_a_large_print_copy_of_a_set_is_scanned_with_the_others(tmp_path, tmp_path_factory):
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("a"), sets=1, large_print=[BEN]))
    usual = course.pages("A", student=ASHA)
    cover, first, *rest = course.pages("A", {"1b": "0.625"}, student=BEN, large=True)
    course.grade(course.pile(*usual, cover, *rest))
    course.review(ASHA, BEN, "q")
    assert [case["kind"] for case in course.grade()["review"]][:1] == ["missing-page"]
    course.grade(course.pile(first, name="found.pdf"))
    course.review(BEN, "q")
    graded = course.grade()
    assert [each["sheet"] for each in graded["students"]] == ["A", "A"]
    assert statuses(graded, ASHA) == STOOD
    assert statuses(graded, BEN) == STOOD | {"1b": "unreadable"}
    assert suggestions(graded)["1b"] == "0.625"


def test_a_large_print_copy_made_later_is_scanned_and_restored_alike(tmp_path, tmp_path_factory):
    home = tmp_path_factory.mktemp("a")
    issue(home)
    copy = issue(home, large_print=[BEN]) / f"students/{BEN}-large-print.pdf"
    first = copy.read_bytes()
    copy.unlink()
    course = PaperCourse(tmp_path, issue(home))
    assert copy.read_bytes() == first
    assert statuses(course.grade(course.pile(*course.pages(BEN, large=True))), BEN) == STOOD


def test_wrong_and_empty_boxes_wait_for_a_person_who_is_not_shown_the_key(course):
    wrong = next(a for a in "AB" if a != course.sheet(ASHA).parts[2].answer[0])
    pile = course.pile(*course.pages(ASHA, {"1a": "", "1b": "0.625", "2a": wrong, "3a": ""}))
    graded = course.grade(pile)
    assert statuses(graded, ASHA) == dict.fromkeys(STOOD, "unreadable") | {"3a": "pending"}
    assert suggestions(graded) == {"1a": "-", "1b": "0.625", "2a": wrong, "3a": "-"}
    assert "0.375" not in str(graded["review"])

    # Taking a mark back is no confirmation.
    course.review(options=("--student", ASHA, "--part", "1b", "--mark", "auto"))
    assert statuses(course.grade(), ASHA)["1b"] == "unreadable"

    asked = course.review("b", "y", "y", "y")
    assert "key" not in asked
    assert all((course.out / path).is_file() for path in re.findall(r"instructor/scans/\S+", asked))
    graded = course.grade()
    assert statuses(graded, ASHA) == {"1a": "blank", "1b": "wrong", "2a": "wrong", "3a": "blank"}
    assert graded["students"][0]["final"]
    assert graded["students"][0]["parts"][1]["mistake"] == "other"


def test_the_decisions_file_names_the_picture_and_feedback_shows_it(course):
    course.grade(course.pile(*course.pages(ASHA, {"1b": "0.315"})))
    rows = course.table("decisions.csv")
    picture = course.out / re.search(r"instructor/scans/\S+1b\.jpg", rows[0]["why"])[0]
    rows[0]["read as"] = "'0.375"
    (course.instructor / "decisions.csv").write_bytes(to_csv([rows[0], *map(dict.values, rows)]))
    assert course.scores("--pdf") == {ASHA: 5}
    page = (course.instructor / "feedback" / f"{ASHA}.html").read_text(encoding="utf-8")
    assert base64.b64encode(picture.read_bytes()).decode() in page
    assert re.search(r"Your instructor read it as</dt><dd[^>]*>0.375", page)
    assert "0.315" not in page
    assert picture.read_bytes() in (course.instructor / "feedback" / f"{ASHA}.pdf").read_bytes()


def test_a_box_that_later_parts_follow_from_is_read_even_if_given_a_mark(course):
    # 300 / 600 follows from a total of 600, which the reader took for 690.
    course.grade(course.pile(*course.pages(ASHA, {"1a": "690", "1b": "0.500"})))
    course.review("m 0", "y", "m 5")
    assert list(suggestions(course.grade())) == ["1a"]
    course.review("r 600")
    assert statuses(course.grade(), ASHA)["1b"] == "follow-through"


def test_faint_ink_is_not_suggested_as_blank(course):
    page = scanned(course.pages(ASHA, grey=215)[0], "copier", "faint")
    assert "-" not in suggestions(course.grade(course.pile(page))).values()


@pytest.mark.parametrize("change", ["crossed", "rubbed out", "ticked", "two"])
def test_a_changed_or_doubtful_bubble_goes_to_a_person(course, change):
    part = course.sheet(ASHA).parts[2]
    other = next(letter for letter in "AB" if letter != part.answer[0])
    page = course.pages(ASHA, {"2a": ""} if change == "ticked" else {})[0]
    if change == "ticked":
        x, y = next((x * SCALE, y * SCALE) for a, x, y in part.box.bubbles if a == part.answer[0])
        ImageDraw.Draw(page).line((x - 9, y, x - 2, y + 8, x + 10, y - 10), 40, 3)
    else:
        fill_in(page, part.box, other, Random(1), grey=215 if change == "rubbed out" else 40)
    if change == "crossed":
        cross_out(page, part.box, other)
    graded = course.grade(course.pile(scanned(page, "copier", change)))
    assert statuses(graded, ASHA)["2a"] == "unreadable"
    assert suggestions(graded)["2a"] == ("" if change == "two" else part.answer[0])


def test_what_a_tablet_or_pdf_editor_adds_is_read(course):
    boxes, points = course.sheet(BEN).boxes, 72 / 25.4

    def at(x, y):
        return [x * points, (297 - y) * points]

    def note(box, text):
        corners = at(box.x + 1, box.y + 8) + at(box.x + 30, box.y + 1)
        return pikepdf.Dictionary(Subtype=pikepdf.Name.FreeText, Rect=corners, Contents=text)

    _, x, y = next(b for b in boxes["2a"].bubbles if b[0] == course.sheet(BEN).parts[2].answer[0])
    scribble = pikepdf.Dictionary(
        Subtype=pikepdf.Name.Ink,
        Rect=at(x - 3, y + 3) + at(x + 3, y - 3),
        InkList=[at(x - 1.8, y) + at(x + 1.8, y)],
        BS=pikepdf.Dictionary(W=3.6 * points),
        C=[0.2, 0.6, 1],
    )
    with pikepdf.open(course.out / "students" / f"{BEN}.pdf") as pdf:
        first, second = pdf.pages
        first.Annots = pdf.make_indirect([note(boxes["1a"], "8e2"), scribble])
        font = pikepdf.Dictionary(
            Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
        )
        name, (x, y) = (
            first.add_resource(font, pikepdf.Name.Font),
            at(boxes["1b"].x + 3, boxes["1b"].y + 6),
        )
        first.contents_add(f"BT {name} 11 Tf {x:.1f} {y:.1f} Td (3/8) Tj ET".encode())
        second.Annots = pdf.make_indirect([note(boxes["3a"], "Because naïve is best.")])
        second.Rotate = 90
        pdf.save(course.home / "tablet.pdf")
    graded = course.grade(course.home / "tablet.pdf")
    assert statuses(graded, BEN) == STOOD
    assert suggestions(graded) == {"3a": "Because naïve is best."}


def test_typed_answers_join_a_scan_without_confirming_it(course):
    course.grade(course.pile(*course.pages(ASHA, {"1a": "", "1b": "0.315"})))
    graded = course.grade(course.answers((ASHA, "Typed."), header=("student", "3a")))
    assert suggestions(graded) == {"1a": "-", "1b": "0.315", "3a": "Typed."}


@pytest.mark.parametrize("device", ["copier", "phone"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_ink_just_beside_a_box_sends_it_to_a_person(course, device, side):
    box, (page, _) = course.sheet(ASHA).boxes["1a"], course.pages(ASHA)
    y, right = box.y + box.height / 2, box.x + box.width + 1.2
    minus, one = (box.x - 2.8, y, box.x - 0.4, y), (right, y - 2.5, right, y + 2.5)
    stroke = [SCALE * at for at in (minus if side == "left" else one)]
    ImageDraw.Draw(page).line(stroke, 40, 3)
    found = statuses(course.grade(course.pile(scanned(page, device, "1"))), ASHA)
    assert (found["1a"], found["1b"]) == ("unreadable", "correct")
