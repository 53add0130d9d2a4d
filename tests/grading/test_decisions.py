from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbank.grading.decisions.decision import Decision, answer_case, read_mark
from qbank.grading.decisions.decisions_file import load_decisions, save_decisions
from qbank.grading.decisions.ledger import Ledger
from tests.grading.marked_course import ESSAY, RIGHT, Course

MARK = {"case": "", "student": "S1", "part": "1a", "mark": "1"}


@pytest.fixture
def rows(course):
    """Open cases for an unknown ID, and for 1b of S1 and of 007."""
    course.say(course.answers(("S1", "800", "?!", ""), ("007", "800", "?!", ""), ("X9", *RIGHT)))
    return course.table("decisions.csv")


@pytest.mark.parametrize(
    ("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")]
)
def test_the_file_may_go_through_a_spreadsheet(course, rows, encoding, delimiter):
    rows[0]["match"] = "s2"
    rows[1]["read as"] = "0,375"
    rows[2] |= {"student": "7", "mark": "1,50", "out of": "2,00", "comment": "Très; bien, non?"}
    rows[2]["Checked by"] = "Émile"
    course.decide(rows[::-1], encoding, delimiter)
    assert course.scores() == course.scores() == {"S1": 4, "S2": 7, "007": 3.5}
    (kept,) = (row for row in course.table("decisions.csv") if row["mark"])
    assert (kept["comment"], kept["Checked by"]) == ("Très; bien, non?", "Émile")


def test_a_decision_comes_up_again_when_its_answer_changes_and_is_never_dropped(course, rows):
    course.decide([rows[1] | {"mark": "2"}])
    assert course.scores()["S1"] == 4
    result = course.grade("--only", course.answers(("S1", "800", "0.9", "")))
    assert result["students"][0]["score"] == 2
    assert [(case["kind"], case["label"]) for case in result["review"]] == [("changed", "1b")]
    assert [row["state"] for row in course.table("decisions.csv")] == ["open", "lapsed"]
    assert course.table("gradebook.csv")[0]["status"] == "provisional"
    course.review("a")
    assert course.grade()["review"] == []
    course.say("--only", course.answers(("S2", *RIGHT)))
    assert course.scores("--only", course.answers(("S1", "800", "?!", ""))) == {"S1": 4}


def test_a_row_added_by_hand_is_tied_to_the_answer_as_it_stands(course, rows):
    course.decide([MARK | {"student": "7", "part": "Q2", "mark": "2.5"}])
    assert course.scores()["007"] == 4.5
    result = course.grade("--only", course.answers(("007", "", "", "1")))
    assert result["review"][0]["kind"] == "changed"


def test_later_parts_follow_through_from_a_reading(course):
    course.say(course.answers(("S1", "750 I think, or so", "0.4", "")))
    course.decide([course.table("decisions.csv")[0] | {"read as": "750"}])
    parts = course.grade()["students"][0]["parts"]
    assert [part["status"] for part in parts[:2]] == ["wrong", "follow-through"]


@pytest.mark.parametrize(
    ("at", "cells", "message"),
    [
        (1, {"mark": "2.5"}, "out of 2, so it cannot have 2.5"),
        (1, {"mark": "-1"}, "not a mark"),
        (1, {"mark": "01. Mai"}, "not a mark"),
        (1, {"mark": "1", "out of": ""}, "'out of' is empty"),
        (1, {"read as": "04-Mar"}, "cannot be marked as an answer to 1b"),
        (1, {"match": "S2"}, "whole submission"),
        (1, {"mark": "1", "student": "S2"}, "belongs to another student"),
        (1, {"mark": "1", "part": "1a"}, "belongs to another student or part"),
        (1, {"mark": "1", "case (format 1)": "k12"}, "not a case's code"),
        (1, {"mark": "1", "case (format 1)": "", "student": "S11"}, "Did you mean 'S1'?"),
        (1, {"mark": "1", "case (format 1)": "", "part": "1"}, "several parts"),
        (1, {"mark": "9", "case (format 1)": "", "out of": ""}, "cannot have 9"),
        (0, {"mark": "1"}, "only its 'match'"),
        (0, {"match": "nobody"}, "does not settle"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_left_alone(course, rows, at, cells, message):
    rows[at] |= cells
    course.decide(rows)
    before = course.outputs()
    said = course.refusal()
    assert f"decisions.csv, line {at + 2}: " in said
    assert message in said
    assert course.outputs() == before


def test_saving_an_old_copy_over_newer_decisions_loses_nothing(course, rows):
    course.review("s", "m 1")
    course.decide(rows)
    assert course.scores() == {"S1": 3, "007": 3}


def test_deleting_or_emptying_a_row_takes_its_decision_back(course, rows):
    course.review("s", "m 1")
    unknown, _, second = course.table("decisions.csv")
    course.decide([unknown, second | {"mark": ""}])
    assert "2 decisions taken back" in course.say()
    assert course.scores() == {"S1": 2, "007": 2}
    course.decide([row | {"mark": "1"} for row in course.table("decisions.csv") if row["part"]])
    assert course.scores() == {"S1": 3, "007": 3}


@pytest.mark.parametrize("reading", ["0.375", "-0.375", "1.375", ".375"])
def test_a_reading_is_saved_so_that_no_spreadsheet_takes_it_for_a_number(course, rows, reading):
    course.review("s", f"r {reading}")
    assert course.table("decisions.csv")[-1]["read as"].endswith(f"'{reading}")
    assert course.grade()["review"][1:] == []


def test_a_reading_that_lost_its_point_in_a_spreadsheet_is_refused(course, rows):
    course.decide([rows[1] | {"read as": "375"}], delimiter=";")
    assert "may be 0.375 with its point dropped" in course.refusal()


def test_a_long_essay_is_whole_in_the_file_in_review_and_in_feedback(tmp_path):
    course, essay = Course(tmp_path, ESSAY), "word " * 5_000 + "finis"
    course.say(course.answers(("S1", essay)))
    assert course.table("decisions.csv")[0]["typed"] == essay
    assert "finis" in course.review("q")
    assert b"finis" in course.outputs()["feedback/S1.html"]


def test_two_rows_may_not_disagree(course, rows):
    course.decide([MARK, MARK | {"mark": "2"}])
    assert "line 3: It decides the same case as line 2" in course.refusal()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("format 1", "format 2", "newer qbank"), (",mark,", ",points,", "headed 'mark'")],
)
def test_a_changed_header_is_refused(course, rows, old, new, message):
    path = course.instructor / "decisions.csv"
    path.write_text(path.read_text().replace(old, new, 1))
    assert message in course.refusal()


def test_the_printed_maximum_is_full_marks():
    two_thirds, third = Fraction(2, 3), Fraction(1, 3)
    for worth, typed in ((two_thirds, "0.67"), (two_thirds, "0,667"), (third, "0.33")):
        assert Decision(mark=read_mark(typed, worth)).score(worth) == worth


words = st.text("ab=+-@'\",;/.0 34é\n", max_size=12).map(str.strip)


@given(reading=words, comment=words, mark=st.none() | st.integers(0, 16))
def test_what_is_saved_is_read_back(tmp_path_factory, reading, comment, mark):
    folder = tmp_path_factory.getbasetemp() / "saved"
    case = answer_case("S1", "1a", "CODE", "x")
    mark = None if mark is None else Fraction(mark, 8)
    decision = Decision(case, reading=reading, mark=mark, out_of=Fraction(2), comment=comment)
    save_decisions(folder, Ledger(), [decision])
    assert [row.content for row in load_decisions(folder)[0].rows] == [decision.content]
