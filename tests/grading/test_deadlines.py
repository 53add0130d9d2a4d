"""The paper is out of 7, so at a tenth of the maximum each day begun costs 0.7."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from qbank.errors import QbankError
from qbank.exams.spec.deadline import days_late
from tests.exams.small_course import exam, exam_text
from tests.grading.marked_course import DOUBLE, RIGHT, SHARE, Course

DUE = "due = 2027-03-12T23:59:00+05:30\nlate_penalty = 0.1"
TYPED = "1a: 800\n1b: 0.375\n2a: 42\n"


@pytest.fixture
def homework(tmp_path):
    return Course(tmp_path, top=DUE)


def form(course, *rows, name="form.csv"):
    whole = [row if len(row) > 2 else (*row, *RIGHT) for row in rows]
    return course.answers(*whole, name=name, header=("Timestamp", "student", "1a", "1b", "2a"))


@pytest.mark.parametrize(
    ("time", "score"),
    [
        ("2027-03-12 23:59:00", 7),
        ("2027-03-12 23:59:59", 7),
        ("2027-03-13 00:00:00", 6.3),
        ("2027-03-13 23:59:00", 6.3),
        ("2027-03-14 00:00:00", 5.6),
        ("2027-03-12 18:29:00 UTC", 7),
        ("2027-03-12 18:30:00 UTC", 6.3),
        ("3/11/2027 10:00:00", 7),
        ("11/3/2027 10:00:00", 7),
        ("2027-03-12", 7),
        ("2027-06-01 10:00:00", 0),
    ],
)
def test_each_day_begun_costs_its_share(homework, time, score):
    assert homework.scores(form(homework, (time, "S1"))) == {"S1": score}
    assert homework.exported() == {"S1": score}


def test_days_late_against_counting():
    chance, due = random.Random(1), datetime(2027, 3, 12, 12, tzinfo=UTC)
    for _ in range(200):
        moment = due + timedelta(hours=chance.randint(-50, 200), minutes=chance.randint(-1, 1))
        assert days_late(due, moment) == sum(moment > due + timedelta(n) for n in range(20))


def test_every_output_shows_the_time_the_penalty_and_the_adjustment(homework):
    file = form(homework, ("2027-03-14 09:00:00", "S1"))
    (student,) = homework.grade(file, "--adjust", "Asha Rao", "-1.5", "=<b>No name")["students"]
    assert student["received"] == "2027-03-14T09:00:00+05:30"
    shown = [student[key] for key in ("days_late", "penalty", "adjustment", "score")]
    assert shown == [2, 1.4, -1.5, 4.1]
    row = homework.table("gradebook.csv")[0]
    assert (row["handed in"], row["late penalty"]) == ("2027-03-14 09:00:00+05:30", "1.4")
    assert (row["adjustment"], row["adjustment reason"]) == ("-1.5", "'=<b>No name")
    page = (homework.instructor / "feedback/S1.html").read_text(encoding="utf-8")
    assert "14 March 2027, 09:00 UTC+05:30, 2 days late" in page
    assert "Late penalty: 1.4 marks" in page
    assert "Adjusted by -1.5: =&lt;b&gt;No name" in page
    assert homework.scores() == {"S1": 4.1}
    assert homework.scores("--adjust", "S1", "+9", "Bonus") == {"S1": 7}
    assert homework.scores("--undo", "S1") == {"S1": 5.6}


def test_a_time_that_a_student_typed_counts_for_nothing(homework):
    homework.file("in/S1.txt", f"student: S1\nsubmitted: 2027-04-20 10:00\n{TYPED}")
    form(homework, ("2027-03-01 10:00:00", "S2"), name="in/okaforben_LATE_77_12345_mine.csv")
    graded = homework.grade(homework.home / "in")
    shown = [(each["received"], each["penalty"], each["final"]) for each in graded["students"]]
    assert shown == [(None, 0, True), (None, 0, False)]
    assert [(case["kind"], case["student"]) for case in graded["review"]] == [("late", "S2")]


@pytest.mark.parametrize(("reply", "score"), [("a", 7), ("i", 7), ("c", 5.6), ("5", 3.5)])
def test_a_file_that_the_lms_marks_late_goes_to_review(homework, reply, score):
    homework.grade(homework.file("raoasha_LATE_77_12345_a.txt", f"student: S1\n{TYPED}"))
    assert homework.exported() == {}
    assert "does not settle" in homework.review("soon", reply)
    assert homework.exported() == {"S1": score}


@pytest.mark.parametrize(
    "name",
    [
        "Test_S1_attempt_2027-03-13-09-00-00_answers.txt",
        "11-22 - Asha Rao - Mar 13, 2027 900 AM/answers.txt",
    ],
)
def test_the_time_in_an_uploads_name_outranks_one_typed_in_it(homework, name):
    homework.file(f"in/{name}", f"student: S1\nsubmitted: 2027-03-01 10:00\n{TYPED}")
    assert homework.scores(homework.home / "in") == {"S1": 6.3}


def test_without_a_penalty_the_lms_mark_holds_nothing_up(tmp_path):
    course = Course(tmp_path)
    course.grade(course.file("raoasha_LATE_77_12345_a.txt", f"student: S1\n{TYPED}"))
    assert course.exported() == {"S1": 7}


@pytest.mark.parametrize(
    ("top", "time"),
    [(DUE, "2/4/2027 10:00:00"), ("due = 2027-03-12\nlate_penalty = 0.1", "2027-03-13T02:00:00Z")],
)
def test_a_time_in_doubt_is_not_guessed(tmp_path, top, time):
    course = Course(tmp_path, top=top)
    assert [case["kind"] for case in course.grade(form(course, (time, "S1")))["review"]] == ["late"]


def test_a_paper_is_as_late_as_its_last_new_answer(homework):
    early, late = "2027-03-12 10:00:00", "2027-03-13 10:00:00"
    rows = (early, "S1"), (late, "S1"), (early, "S2", "800", "0.375", "41"), (late, "S2")
    file = form(homework, *rows, (late, "007", "800", "0.375", "4 2"))
    homework.grade(file)
    corrected = homework.answers(("007", *RIGHT))
    assert homework.scores(corrected) == {"S1": 7, "S2": 6.3, "007": 6.3}


def test_extensions_and_a_moved_deadline(homework):
    file = form(homework, *(("2027-03-15 12:00:00", who) for who in ("S1", "S2", "007")))
    extensions = "--extend", "S1", "2d", "--extend", "s2", "2027-03-15"
    assert homework.scores(file, *extensions) == {"S1": 6.3, "S2": 7, "007": 4.9}
    moved = "seed = 1\ndue = 2027-03-14T23:59:00+05:30\nlate_penalty = 0.5"
    amended = homework.file("exam.toml", exam_text(SHARE, DOUBLE, top=moved))
    assert homework.scores("--exam", amended) == {"S1": 7, "S2": 7, "007": 3.5}
    assert homework.scores("--undo", "exam") == {"S1": 6.3, "S2": 7, "007": 4.9}


def test_faulty_instructions_change_nothing(homework):
    homework.grade(form(homework, ("2027-03-13 12:00:00", "S1")))
    assert "fits no students" in homework.refusal("--extend", "S9", "2d")
    assert "not an extension" in homework.refusal("--extend", "S1", "4/3/2027")
    assert "not an adjustment" in homework.refusal("--adjust", "S1", "1/2", "Why")
    assert "needs a reason" in homework.refusal("--adjust", "S1", "1", " ")
    assert "no total to adjust" in homework.refusal("--adjust", "S2", "1", "Why")
    assert homework.scores() == {"S1": 6.3}


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("late_penalty = 0.1", "needs a deadline"),
        ('due = "Friday"', "a time without quotes"),
        ("due = 23:59:00", "a time without quotes"),
        ("due = 2027-03-12\nlate_penalty = 10", "from 0 to 1"),
    ],
)
def test_a_faulty_deadline_is_refused(top, message):
    with pytest.raises(QbankError, match=message):
        exam(SHARE, top=top)
