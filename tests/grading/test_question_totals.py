"""Marks for a whole question, given again after an amendment. 1a and 1b are worth 2 each."""

import pytest

from tests.exams.small_course import exam_text
from tests.grading.marked_course import SHARE, Course

TOTALS = "student,1\nS1,2\nS2,1\n007,0\n"


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, SHARE)


def give(course, text):
    """The final grades after these marks, which always come in a file of one name."""
    assert course.grade("--marks", course.file("marks.csv", text))["review"] == []
    return course.exported()


@pytest.mark.parametrize(
    ("text", "in_1a", "in_all"),
    [
        (TOTALS, {"S1": 1, "S2": 0.5, "007": 0}, {"S1": 2, "S2": 1, "007": 0}),
        ("student,1\nS1,4\nS2,3\n", {"S1": 2, "S2": 1.5}, {"S1": 4, "S2": 3}),
        ("student,1a,1\nS1,2,3\nS2,1,1\n", {"S1": 2, "S2": 1}, {"S1": 3, "S2": 1}),
        ("student,1b,1\nS1,1,2\nS2,0,1\n", {"S1": 1, "S2": 1}, {"S1": 2, "S2": 1}),
    ],
)
def test_totals_given_again_after_a_void_change_nothing(course, text, in_1a, in_all):
    give(course, text)
    assert course.scores("--void", "1b") == in_1a
    assert give(course, text) == in_1a
    course.say("--undo", "1b")
    assert course.exported() == in_all


@pytest.mark.parametrize("text", ["student,1\nS1,2\nS2,2\n", "student,1\nS1,2\nS2,1\n007,1\n"])
def test_a_new_total_beside_older_ones_is_refused(course, text):
    give(course, TOTALS)
    course.say("--void", "1b")
    refusal = course.refusal("--marks", course.file("marks.csv", text))
    assert "line 2: This mark was given when 1 was out of 4, and it is now out of 2" in refusal
    assert course.scores() == {"S1": 1, "S2": 0.5, "007": 0}


def test_totals_that_are_all_new_are_out_of_what_is_left(course):
    give(course, "student,1\nS1,3\nS2,0\n007,1\n")
    course.say("--void", "1b")
    for _ in range(2):
        assert give(course, "student,1\nS1,2\nS2,1\n007,0\n") == {"S1": 2, "S2": 1, "007": 0}
    assert give(course, "student,1\nS1,2\nS2,2\n007,0\n") == {"S1": 2, "S2": 2, "007": 0}


def test_the_refusals_advice_keeps_the_other_marks(course):
    give(course, TOTALS)
    course.say("--void", "1b")
    assert give(course, "student,1\nS2,2\n") == {"S1": 1, "S2": 2, "007": 0}


def test_totals_given_during_a_void_do_not_mark_the_part_once_it_is_back(course):
    marks = course.file("marks.csv", "student,1\nS1,2\n")
    course.say("--void", "1b", "--marks", marks)
    course.say("--undo", "1b")
    graded = course.grade("--marks", marks)
    assert graded["students"][0]["parts"][0]["score"] == 2
    assert [case["label"] for case in graded["review"]] == ["1b"]


def test_totals_keep_their_share_when_the_parts_are_weighted_anew(course):
    give(course, TOTALS)
    amended = SHARE.replace("marks = 4", "marks = 8")
    course.say("--exam", course.file("exam.toml", exam_text(amended)))
    assert give(course, TOTALS) == {"S1": 4, "S2": 2, "007": 0}


def test_a_total_may_join_a_part_that_was_given_before(course):
    course.say("--marks", course.file("marks.csv", "student,1a\nS1,1\nS2,1\n"))
    assert give(course, "student,1a,1\nS1,1,1\nS2,1,3\n") == {"S1": 1, "S2": 3}
