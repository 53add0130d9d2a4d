"""What the desk saves and merges, without a browser."""

import json
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
import requests

from qbank.desk.desk import Desk
from qbank.exams.roster import Student
from qbank.grading.decisions.desk_file import Given
from qbank.grading.mark_sheet import READING_NEEDED
from qbank.grading.review import reviewing
from tests.grading.marked_course import ESSAY, SHARE, Course


@pytest.fixture
def course(tmp_path):
    """S1 has an unreadable 1b and an essay, 2a, which is out of 5."""
    course = Course(tmp_path, SHARE, ESSAY)
    course.say(course.answers(("S1", "800", "3 or 8", "Because of this.")))
    return course


def cases(course):
    return {case["label"]: case for case in course.grade()["review"]}


def saved(course, name, marker, case, *history):
    answers = {case: {"out_of": "5", "history": history}}
    return course.file(name, json.dumps({"qbank_desk": 1, "marker": marker, "answers": answers}))


def test_a_decision_survives_a_kill_and_needs_the_secret(course):
    case = cases(course)["2a"]["fingerprint"]
    command = [sys.executable, "-m", "qbank", "review", course.out, "--web", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            url, session = desk.stdout.readline().strip(), requests.Session()
            session.trust_env = False
            assert url.startswith("http://127.0.0.1:")
            root, sent = url.rsplit("/", 2)[0], {"ids": [case], "given": {"mark": "4"}}
            for address in (f"{root}/decide", f"{root}/guess/decide"):
                assert session.post(address, json=sent).status_code == 404
            assert session.get(f"{url}instructor/scans/none.jpg").status_code == 404
            assert session.post(f"{url}decide", json={"ids": 3}).status_code == 400
            assert session.post(f"{url}queue", json={}).ok
            assert session.post(f"{url}decide", json=sent).ok
        finally:
            desk.kill()
    assert course.scores() == {"S1": 2 + 4}
    assert "4" in [row["mark"] for row in course.table("decisions.csv")]


def test_a_markers_files_merge_in_any_order(course):
    case = cases(course)["2a"]["fingerprint"]
    older = saved(course, "marks.json", "sam", case, {"mark": "3"})
    newer = saved(course, "marks (1).json", "sam", case, {"mark": "3"}, {}, {"mark": "4"})
    newer.write_text(newer.read_text(), encoding="utf-8-sig")  # As an editor may save it.
    assert course.scores("--marks", older) == {"S1": 2 + 3}
    for file in (newer, older, newer):
        assert course.scores("--marks", file) == {"S1": 2 + 4}


def test_two_markers_who_differ_are_a_dispute_which_undo_brings_back(course):
    case = cases(course)["2a"]["fingerprint"]
    course.say("--marks", saved(course, "a.json", "sam", case, {"mark": "3"}))
    course.say("--marks", saved(course, "b.json", "kim", case, {"mark": "3"}, {"mark": "4"}))
    dispute = cases(course)["2a"]
    assert dispute["kind"] == "disputed"
    with reviewing(course.out, quick=True) as review:
        desk = Desk(review)
        desk.queue()
        assert not any(c.disputed for c in desk.decide("step", [case], Given(mark="1")))
        desk.undo("step")
    assert cases(course)["2a"] == dispute


def test_a_packed_reading_that_cannot_be_marked_goes_to_review(course):
    case = cases(course)["1b"]["fingerprint"]
    course.say("--marks", saved(course, "a.json", "sam", case, {"reading": "3 or 9"}))
    assert "3 or 9" in cases(course)["1b"]["reason"]


def test_a_bad_file_of_marks_is_refused_whole(course):
    case = cases(course)["2a"]["fingerprint"]
    for file, words in (
        (saved(course, "a.json", "sam", case, {"mark": "6"}), "cannot have 6"),
        (saved(course, "b.json", "sam", case, {"ticks": [9, 9]}), "cannot have"),
        (saved(course, "c.json", "sam", f"{case[:-8]}00000000", {"mark": "1"}), "not here"),
        (saved(course, "d.json", "sam", "nonsense", {"mark": "1"}), "not here"),
        (course.file("e.json", '{"qbank_desk": 1, "mark'), "damaged"),
    ):
        assert words in course.refusal("--marks", file)
    assert course.scores() == {"S1": 2}


def test_a_pack_needs_a_web_pages_name_and_something_to_mark(course, tmp_path):
    def refusal(*options):
        return course.run("review", "--pack", *options, exit_code=1).stderr

    assert "ends in .html" in refusal(course.instructor / "gradebook.csv")
    assert "nothing to pack" in refusal(tmp_path / "pack.html", "--part", "1a")


def test_a_reading_wanted_for_later_parts_keeps_the_mark(course):
    with reviewing(course.out) as review:
        (answer,) = review.answers("S1", "1b")
        review.decide([answer], mark=Fraction(1))
        (result,) = review.decide([replace(answer, reason=READING_NEEDED)], reading="0.9")
    assert (result.reading, result.score) == ("0.9", 1)


def test_going_through_a_part_in_the_terminal_resumes(tmp_path):
    course = Course(tmp_path, ESSAY)
    course.say(course.answers(("S1", "One."), ("S2", "Two.")))
    for mark in ("m 1", "m 2"):
        course.review(mark, "q", options=("--part", "1"))
    assert course.scores() == {"S1": 1, "S2": 2}


def test_pooled_essays_come_together_whatever_their_label(tmp_path):
    ids = ["explain-knn-choices", "explain-naive-bayes", "explain-pruning"]
    pool = f"use = {json.dumps(ids)}\ncount = 2\nmarks = 4"
    students = [Student(f"S{number}") for number in range(8)]
    course = Course(tmp_path, pool, students=students)
    course.say(course.answers(*((s.id, f"{s.id} first", f"{s.id} second") for s in students)))
    with reviewing(course.out) as review:
        asked = [(review.marked(item).question, item.label) for (item,) in review.queue()]
        piles = [pile for pile in Desk(review).queue().piles if pile.labels]
    questions = [question for question, _ in asked]
    assert len(set(asked)) > len(set(questions)) == len(piles)
    assert questions == sorted(questions, key=questions.index)


def test_feedback_names_the_points_of_the_rubric_that_lost_marks(course):
    case = cases(course)["2a"]["fingerprint"]
    course.say("--marks", saved(course, "a.json", "sam", case, {"ticks": [2, 0]}))
    page = (course.instructor / "feedback/S1.html").read_text("utf-8")
    assert "<strong>Missing:</strong> Says how." in page and "</strong> Says why." not in page


def test_going_back_to_an_earlier_mark_brings_back_its_reasons(course):
    case = cases(course)["2a"]["fingerprint"]
    given = {"ticks": [0, 1.4], "comment": "Say more."}  # 1.4 of 3.5 is 2 of 5
    course.say("--marks", saved(course, "a.json", "sam", case, given))
    for mark, has_reasons in (("5", False), ("2", True)):
        course.run("review", "--student", "S1", "--part", "2a", "--mark", mark)
        page = (course.instructor / "feedback/S1.html").read_text("utf-8")
        assert ("Say more." in page, "Missing:" in page) == (has_reasons, has_reasons)
