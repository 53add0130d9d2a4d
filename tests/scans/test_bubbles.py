"""Orders and labels, which are answered in bubbles as choices are."""

from itertools import combinations
from random import Random

import pytest
from msgspec import structs

from qbank.demo.paper import cross_out, fill_in, written_pages
from qbank.demo.scanner import scanned
from qbank.exams.issue import generate
from qbank.grading.answer_key import sheet_key
from qbank.marking.mark import mark_question
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from qbank.render.paper.page_fit import answer_grid, on_one_page
from qbank.render.paper.paper import Sheet, _named_labels, problem_of
from tests.exams.small_course import exam_text
from tests.scans.paper_course import ASHA, ROSTER, PaperCourse, statuses, suggestions

ORDER, LABELS = "order-project-stages", "forest-vote"


def issue(home, top="", **how):
    (home / "exam.toml").write_text(
        exam_text(f'use = "{ORDER}"', f'use = "{LABELS}"', top=f"seed = 1\n{top}")
    )
    (home / "roster.csv").write_text("\n".join(ROSTER.splitlines()[:2]))
    generate(home / "exam.toml", home / "out", roster=home / "roster.csv", **how)
    return home / "out"


@pytest.fixture(scope="module")
def issued(tmp_path_factory):
    return issue(tmp_path_factory.mktemp("bubbles"), 'layout = "answer-sheet"')


def answered(course, changes=()):
    """The pages that have boxes, with every answer right but for `changes`."""
    sheet = course.sheet(ASHA)
    answers = {part.label: part.answer for part in sheet.parts} | dict(changes)
    pages = written_pages(course.out / f"students/{ASHA}.pdf", sheet, answers, "")
    return [p for at, p in enumerate(pages, 1) if any(b.page == at for b in sheet.boxes.values())]


def problem(id, number=1):
    return problem_of(draw_variant(Bank().get(id), "1"), number, 1, solved=False)


@pytest.mark.parametrize("large_print", [[], [ASHA]])
def test_a_right_order_and_right_labels_stand(tmp_path, tmp_path_factory, large_print):
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("a"), large_print=large_print))
    graded = course.grade(course.pile(*(scanned(p, "phone", "") for p in answered(course))))
    assert [statuses(graded, ASHA)[label] for label in ("1a", "2b", "2d")] == ["correct"] * 3


def test_the_key_lists_a_grid_row_by_row(course):
    bubbles = sheet_key(course.record, course.sheet(ASHA))["questions"][0]["parts"][0]["box"]
    bubbles = bubbles["bubbles"]
    assert [bubble["text"] for bubble in bubbles] == list("ABCDEFG" * 7)
    assert bubbles == sorted(bubbles, key=lambda bubble: (bubble["y"], bubble["x"]))
    assert all(list(bubble) == ["text", "x", "y"] for bubble in bubbles)


@pytest.mark.parametrize("change", ["swapped", "short", "twice", "crossed", "blank"])
def test_any_other_grid_waits_for_a_person(course, change):
    order, _, label, *_ = course.sheet(ASHA).parts
    first, second, *rest = right = order.answer.split(", ")
    written = {"swapped": [second, first, *rest], "short": right[:-1], "blank": []}
    written = ", ".join((written | {"twice": [first, first, *rest]}).get(change, right))
    other = next(text for text, _, _ in label.box.bubbles if text != label.answer)
    (page,) = answered(course, {"1a": written})
    if change == "crossed":
        top_row = structs.replace(order.box, bubbles=order.box.bubbles[:7])
        for box, text in ((top_row, second), (label.box, other)):
            fill_in(page, box, text, Random(1))
            cross_out(page, box, text)
    graded = course.grade(course.pile(scanned(page, "copier", change)))
    assert statuses(graded, ASHA)["1a"] == "unreadable"
    assert suggestions(graded)["1a"] == {"short": "", "twice": "", "blank": "-"}.get(
        change, written
    )
    assert suggestions(graded).get("2b") == (label.answer if change == "crossed" else None)


def test_labels_are_printed_only_if_the_question_names_them_all():
    part = problem(LABELS).parts[1].part
    first, second = (option.text for option in part.options)
    assert set(_named_labels(part, f"Is it *{first}* or {second.title()}?")) == {first, second}
    assert not _named_labels(part, f"Is it {first}, or un{second}?")
    backwards = structs.replace(part, options=part.options[::-1])
    assert _named_labels(backwards, f"{first} {second}") == _named_labels(part, f"{first} {second}")


@pytest.mark.parametrize("id", [LABELS, "best-threshold", "svm-margin", "forward-selection"])
def test_only_the_keys_bubble_earns_a_label_its_mark(id):
    variant = draw_variant(Bank().get(id), "1")
    items = [(at, item) for at, item in enumerate(problem(id).parts) if item.box.bubbles]
    assert items
    for at, item in items:
        for text in item.box.bubbles:
            mark = mark_question(variant, {item.part.name: text})[at]
            assert mark.status == ("correct" if text == item.part.answer else "wrong")


def test_no_boxes_of_an_answer_sheet_overlap_and_grids_never_cost_a_page():
    pool, chance = [problem(id) for id in (ORDER, LABELS, "kappa")], Random(1)
    for count in range(1, 30):
        sheet = Sheet("", "", "V001", tuple(chance.choices(pool, k=count)))
        grid = answer_grid(sheet, "a4")
        bands = list(grid.bands())
        assert sum(map(len, bands)) == sum(len(each.parts) for each in sheet.problems)
        assert all(cell.column + cell.span <= grid.columns for row in grid.rows for cell in row)
        for (top, a), (lower, b) in (pair for band in bands for pair in combinations(band, 2)):
            beside = a.column + a.span <= b.column or b.column + b.span <= a.column
            assert beside or top + a.item.box.height + 4.39 < lower
    # Two grids of seven fit across a page and four down it, so nine must be written out.
    for count, places in ((8, 7), (9, 1)):
        fitted = on_one_page(Sheet("", "", "V001", (pool[0],) * count), "a4")
        assert {each.parts[0].box.places for each in fitted.problems} == {places}
