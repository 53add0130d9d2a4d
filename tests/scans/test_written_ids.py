import pytest

from qbank.demo.paper import written_pages
from qbank.demo.scanner import scanned
from qbank.scans.written_ids import WrittenIds, distance
from tests.scans import paper_course
from tests.scans.paper_course import ASHA, BEN, CHLOE, PaperCourse, issue, page_cases


@pytest.mark.parametrize(
    ("pattern", "written", "meant"),
    [
        ("S{:03}", "5001", "S001"),  # The S was taken for a 5, which S500 and S501 also begin with.
        ("S{:03}", "001", "S001"),
        ("S{:03}", "7", "S007"),
        ("{:05}", "42", "00042"),
        ("{:05}", "00420", "00420"),
        ("21BCS{:03}", "21865045", "21BCS045"),
        ("21BCS{:03}", "2185145", "21BCS145"),
    ],
)
def test_the_meant_id_is_the_nearest(pattern, written, meant):
    found = WrittenIds(map(pattern.format, range(1, 600))).resembling(written)
    best, *others = sorted((distance(written, id), id) for id in found)
    assert best[1] == meant
    assert all(apart > best[0] for apart, _ in others)


def test_digits_like_no_id_suggest_nobody():
    assert not WrittenIds(["104700", "258311"]).resembling("999900")


def test_ids_with_zeros_and_letters_are_suggested_from_scans(
    tmp_path, tmp_path_factory, monkeypatch
):
    ids = ["0047", "0407", "S001", "S010", "S501"]
    monkeypatch.setattr(paper_course, "ROSTER", "\n".join(["student", *ids]))
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("sets"), sets=2))
    sheet, pdf = course.sheet("A"), course.out / "students/A.pdf"
    pages = (next(written_pages(pdf, sheet, {"1a": id[1:]}, id, student=id)) for id in ids)
    graded = course.grade(course.pile(*(scanned(page, "copier", "") for page in pages)))
    assert sorted(case["choices"][0] for case in page_cases(graded)) == ids


def test_the_summary_says_who_sat_another_set_and_whose_page_is_missing(
    tmp_path, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr(paper_course, "ROSTER", "student\n4711\n2580")
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("sets"), sets=2))
    pdf = course.out / "students/A.pdf"
    first = next(written_pages(pdf, course.sheet("A"), {"1a": "5"}, "", student="2580"))
    course.grade(course.pile(scanned(first, "copier", "")))
    course.review("2580", "q")
    summary = (course.out / "instructor/summary.txt").read_text()
    assert "2580: sat set A, though set B was dealt" in summary
    assert "2580: page 2 of" in summary


def test_marks_given_before_a_scan_was_placed_apply_when_given_again(
    tmp_path, tmp_path_factory, monkeypatch
):
    monkeypatch.setattr(paper_course, "ROSTER", "student\n4711")
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("sets"), sets=1))
    pdf = course.out / "students/A.pdf"
    first = next(written_pages(pdf, course.sheet("A"), {"1a": "5"}, "", student="4711"))
    marks = tmp_path / "marks.csv"
    marks.write_text("student,1a,1b\n4711,0.5,0\n")
    course.grade(course.pile(scanned(first, "copier", "")), "--marks", marks)
    course.review("4711", "q")
    graded = course.grade("--marks", marks)
    assert graded["students"][0]["parts"][0]["score"] == 0.5
    assert [case["label"] for case in graded["review"] if case["kind"] == "changed"] == ["1b"]


@pytest.mark.parametrize(("shuffled", "sizes"), [(False, [2, 2, 2]), (True, [1, 1, 2, 2])])
def test_a_page_with_no_id_goes_with_its_neighbour_only_in_an_orderly_pile(
    tmp_path, tmp_path_factory, shuffled, sizes
):
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("sets"), sets=1))
    a1, a2, b1, b2, c1, _ = (
        p for id in (ASHA, BEN, CHLOE) for p in course.pages("A", seed=id, student=id)
    )
    unnamed = course.pages("A", seed="none")[1]
    order = (a1, unnamed, b2, c1, a2, b1) if shuffled else (a1, a2, b1, b2, c1, unnamed)
    found = page_cases(course.grade(course.pile(*order)))
    assert sorted(len(case["pictures"]) for case in found) == sizes
    assert sum("ID box is empty" in case["reason"] for case in found) == (not shuffled)
