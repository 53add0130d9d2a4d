"""Pages that turn up once a grade is final. 1a and 1b are worth 2 each, 2a 1 and the essay 5."""

import pytest
from click.testing import CliRunner

from qbank.cli import cli
from tests.scans.paper_course import ASHA, ROSTER, PaperCourse, issue, page_cases, statuses

WORKSHEET = """Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Last modified
Participant 1,Asha Rao,No submission,,10.00,Yes,-
"""


def hand_back(course):
    files = "--worksheet", course.file("w.csv", WORKSHEET), "--out", course.home / "back.zip"
    course.run("send", "feedback", "--to", "moodle", *files)


@pytest.fixture
def second_page(course):
    """The essay's page, which was missing and counted as blank when the feedback went out."""
    first, second = course.pages(ASHA)
    course.grade(course.pile(first))
    course.review("a")
    assert course.exported() == {ASHA: 5}
    hand_back(course)
    return course.pile(second, name="found.pdf")


def test_ignoring_a_page_that_is_found_later_leaves_the_rest_of_the_paper(course, second_page):
    (case,) = course.grade(second_page)["review"]
    assert (case["kind"], case["source"]) == ("after-solutions", str(second_page))
    course.review("i")
    assert course.exported() == {ASHA: 5}


def test_a_page_that_is_found_later_can_be_accepted(course, second_page):
    course.grade(second_page)
    course.review("a", "q")
    course.run("review", "--student", ASHA, "--part", "3a", "--mark", "4")
    assert course.exported() == {ASHA: 9}


def test_a_page_that_was_changed_after_the_feedback_can_be_refused(course, second_page):
    course.grade(course.pile(course.pages(ASHA, {"1b": "0.625"}, "again")[0], name="altered.pdf"))
    assert "after-solutions" not in course.review("s")
    assert "new answers" in course.review("b", "i")
    assert course.exported() == {ASHA: 5}


def test_the_first_scan_of_a_page_stays_while_a_later_one_is_in_question(course):
    course.grade(course.pile(*course.pages(ASHA)))
    graded = course.grade(course.pile(course.pages(ASHA, {"1b": "0.625"})[0], name="again.pdf"))
    assert [case["kind"] for case in page_cases(graded)] == ["repeated-page"]
    assert statuses(graded, ASHA)["1b"] == "correct" and not course.exported()


def test_taking_back_a_mark_keeps_the_confirmed_reading(course):
    course.grade(course.pile(*course.pages(ASHA, {"1b": "0.625"})))
    course.review("r 0.625", "q")
    course.run("review", "--student", ASHA, "--part", "3a", "--mark", "4")
    for mark, total in (("1", 8), ("auto", 7)):
        course.run("review", "--student", ASHA, "--part", "1b", "--mark", mark)
        assert course.exported() == {ASHA: total}


def test_a_late_student_is_not_dealt_a_solved_set_unremarked(tmp_path, tmp_path_factory):
    course = PaperCourse(tmp_path, issue(tmp_path_factory.mktemp("sets"), sets=2))
    course.grade(course.answers((ASHA, "800", "0.375", "A", "-")))
    hand_back(course)
    roster = course.file("late.csv", f"{ROSTER}4000,Dev Shah\n")
    words = "generate", course.issued.parent / "exam.toml", "--roster", roster, "--out", course.out
    said = CliRunner().invoke(cli, [*map(str, words), "--sets", "2"])
    assert "have been sent the solutions" in said.stderr
