import re

import pytest

from qbank.cli.review_prompts import Prompts
from tests.grading.marked_course import ESSAY, RIGHT, Course


@pytest.fixture
def queued(course):
    """S1 and S2 typed the same unreadable 1b; 007 an unreadable 2a."""
    rows = [("S1", "", "3 or 8", ""), ("S2", "", "3 or 8", ""), ("007", "", "", "?!")]
    course.say(course.answers(*rows))
    return course


def test_identical_answers_are_decided_together(queued):
    shown = queued.review("r 3/8", "m 1,5 Nearly there")
    for words in ("Answer 1 of 2", "One box holds 300", "key 0.375", "all 2 typed"):
        assert words in shown
    assert queued.gradebook() == {"S1": "2", "S2": "2", "007": "1.5"}
    assert b"Nearly there" in queued.outputs()["feedback/007.html"]
    assert "no answers to review" in queued.review()


def test_a_group_can_be_split_skipped_and_left(queued):
    queued.review("e", "s", "m full", "q", "m 3")
    assert queued.gradebook() == {"S1": "0", "S2": "2", "007": "0"}
    assert len(queued.grade()["review"]) == 2


def test_a_bad_reply_is_asked_again_and_the_end_of_input_is_safe(queued):
    shown = queued.review("1", "m 2.5", "m lots", "r 1 or 2", "m 1")
    for words in ("Start with a key", "cannot have 2.5", "not a mark", "cannot be marked"):
        assert words in shown
    assert queued.gradebook() == {"S1": "1", "S2": "1", "007": "0"}


def test_each_decision_is_saved_before_the_next_prompt_and_ctrl_c_regrades(queued, monkeypatch):
    def ask(self, prompt):
        saved = [row["mark"] for row in queued.table("decisions.csv")]
        if saved.count("1") == 2:
            raise KeyboardInterrupt
        return "m 1"

    monkeypatch.setattr(Prompts, "ask", ask)
    queued.review()
    assert queued.gradebook() == {"S1": "1", "S2": "1", "007": "0"}


def test_an_edit_to_the_file_during_review_survives(queued, monkeypatch):
    def ask(self, prompt):
        rows = queued.table("decisions.csv")
        if any(row["mark"] for row in rows):
            return "q"
        queued.decide([*rows[:2], rows[2] | {"mark": "3"}])
        return "m 1"

    monkeypatch.setattr(Prompts, "ask", ask)
    queued.review()
    assert queued.gradebook() == {"S1": "1", "S2": "1", "007": "3"}


def test_a_match_leads_on_to_the_conflict_and_the_answers_that_it_raises(course):
    course.say(course.answers(("S1", "1", "", ""), ("X9", "800", "?!", "42")))
    shown = course.review("nobody", "S1", "q")
    assert "does not settle" in shown
    assert course.grade()["held"] == ["S1"]
    letter = re.search(r"(?m)^  ([ab])  [^·]*row\s+3", shown)[1]
    course.review(letter, "m 2")
    assert course.scores() == {"S1": 7}


def test_a_stranger_can_be_ignored(course):
    course.say(course.answers(("S1", *RIGHT), ("X9", *RIGHT)))
    course.review("i")
    assert course.grade()["review"] == []


def test_a_written_answer_is_shown_with_its_rubric(tmp_path):
    course = Course(tmp_path, ESSAY)
    assert course.grade(course.answers(("S1", "Because.")))["review"][0]["kind"] == "pending"
    shown = course.review("r 3", "m 4 Say how, too.")
    assert "Says why. (2 marks)" in shown
    assert "needs a mark" in shown
    part = course.grade()["students"][0]["parts"][0]
    assert (part["status"], part["score"], part["comment"]) == ("manual", 4, "Say how, too.")


def test_any_mark_can_be_set_and_taken_back(course):
    course.say(course.answers(("S1", *RIGHT)))
    for student, mark, scores in [
        ("asha rao", "0", {"S1": 4}),
        ("S1", "auto", {"S1": 7}),
        ("S2", "2", {"S1": 7, "S2": 2}),
        ("S2", "auto", {"S1": 7}),
    ]:
        course.review(options=("--student", student, "--part", "2a", "--mark", mark))
        assert course.scores() == scores
    refused = course.run("review", "--student", "S1", "--part", "2a", "--mark", "4", exit_code=1)
    assert "cannot have 4" in refused.stderr
    course.run("review", "--mark", "1", exit_code=2)


def test_a_part_written_on_paper_is_marked_student_by_student(course):
    course.say(course.answers(("S1", "800", "", ""), ("S2", "800", "", "")))
    course.review("m 3", "m 1", options=("--part", "2"))
    assert course.scores() == {"S1": 5, "S2": 3}


def test_scans_beside_marked_answers_are_ignored_in_one_step(course):
    course.answers(("S1", *RIGHT), ("S2", *RIGHT), name="in/class.csv")
    for who in ("S1", "S2", "007"):
        (course.home / f"in/{who}.pdf").write_text(f"%PDF {who}")
    course.say(course.home / "in")
    shown = course.review("s", "all")  # 007 has handed in nothing else, so must be asked about
    assert "ignore the 2 such files" in shown
    assert [case["student"] for case in course.grade()["review"]] == ["007"]


def test_rubric_points_are_scaled_to_the_exams_marks(tmp_path):
    course = Course(tmp_path, ESSAY)
    course.say(course.answers(("S1", "Because.")))
    assert "cannot have 4" in course.review("p 4", "p 2 Says why")
    assert course.scores() == {"S1": pytest.approx(2 / 3.5 * 5)}
    assert b"add up to 3.5, which is scaled to 5" in course.outputs()["feedback/S1.html"]


def test_an_answer_in_a_file_of_its_own_can_join_the_others(tmp_path):
    course = Course(tmp_path)
    course.file("in/answers.txt", "student: S1\n1a: 800\n1b: 0.375\n2a: see attached\n")
    course.file("in/attached.txt", "student: S1\n2a: 42\n")
    assert course.grade(tmp_path / "in")["held"] == ["S1"]
    assert "attached.txt, with the parts that it leaves out" in course.review("c")
    assert course.exported() == {"S1": 7}
