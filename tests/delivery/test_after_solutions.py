"""S2 has 4 of 7 when feedback goes out. With the right answer to 2a they would have 7."""

import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from tests.delivery.class_of_four import ANSWERS, email, marked_class
from tests.delivery.test_moodle import ENGLISH, send
from tests.grading.marked_course import RIGHT

MENDED = "student: S2\n1a: 800\n1b: 0.375\n2a: 42\n"
HEADER = ("Timestamp", "student", "1a", "1b", "2a")


def kinds(result):
    return [(case["kind"], case["student"]) for case in result["review"]]


@pytest.mark.parametrize(("reply", "score"), [("a", 7), ("i", 4)])
@pytest.mark.parametrize("channel", ["email", "moodle"])
def test_new_answers_wait_for_a_person(course, mail, channel, reply, score):
    if channel == "email":
        email(course, mail, "--yes")
    else:
        send(course, ENGLISH)
    assert kinds(course.grade(course.file("S2.txt", MENDED))) == [("after-solutions", "S2")]
    assert course.gradebook()["S2"] == "4"
    assert course.exported() == {"S1": 7, "S3": 3, "S4": 0}
    assert "new answers to 2a" in course.review(reply)
    assert course.exported()["S2"] == score
    # The decision outlasts another download of the same upload.
    assert kinds(course.grade(course.file("again/S2.txt", MENDED))) == []
    assert course.exported()["S2"] == score


@pytest.mark.parametrize(
    ("hours", "zone", "held"),
    [(-1, "+00:00", False), (1, "+00:00", True), (-1, "", True), (-13, "", False)],
)
def test_only_a_time_that_is_surely_earlier_spares_the_question(course, mail, hours, zone, held):
    email(course, mail, "--yes")
    time = f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%d %H:%M:%S}{zone}"
    result = course.grade(course.answers((time, "S2", *RIGHT), name="form.csv", header=HEADER))
    assert kinds(result) == ([("after-solutions", "S2")] if held else [])
    assert course.gradebook()["S2"] == ("4" if held else "7")


@pytest.mark.parametrize("how", ["--add", "--only"])
def test_a_time_typed_by_the_student_proves_nothing(course, mail, how):
    email(course, mail, "--yes")
    late = course.file("S2.txt", f"saved: 2020-01-01T10:00:00+00:00\n{MENDED}")
    assert kinds(course.grade(how, late)) == [("after-solutions", "S2")]
    assert "S2" not in course.exported()


def test_nothing_else_is_held(course, mail):
    course.grade(course.file("first/S2.txt", MENDED.replace("42", "41")))
    email(course, mail, "--yes", "--student", "S1", "--student", "S2")
    same = course.file("S1.txt", "student: S1\n1a: 800\n1b: 0.375\n2a: 42\n")
    unsent = course.file("S3.txt", MENDED.replace("S2", "S3"))
    assert kinds(course.grade(same, unsent)) == []
    typed_up = course.answers(ANSWERS[0], ("S2", *RIGHT), name="corrected.csv")
    assert kinds(course.grade(typed_up)) == []
    assert course.exported() == {"S1": 7, "S2": 7, "S3": 7, "S4": 0}


def test_solutions_wait_while_work_may_still_be_replaced(tmp_path, mail):
    course = marked_class(tmp_path, top="due = 2020-01-01")
    course.grade("--extend", "S2", "2999-01-01")
    assert "S2 (due 1 January 2999" in email(course, mail, "--yes", exit_code=1)
    assert not (course.instructor / "sent.jsonl").exists()
    assert "Sent 4 messages" in email(course, mail, "--yes", "--early")


def test_an_old_worksheet_does_not_date_a_new_upload(tmp_path):
    course = marked_class(tmp_path, answers=ANSWERS[:1], top="due = 2020-01-20\nlate_penalty = 0.1")
    dated = ENGLISH.replace("2.00,14.00,Yes,-", '2.00,14.00,Yes,"19 January 2020, 3:04 PM"')
    worksheet = course.file("worksheet.csv", dated)

    def download(name, text):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("José Núñez_12_assignsubmission_file/a.txt", text)
        return tmp_path / name

    first = MENDED.replace("42", "1")
    assert kinds(course.grade(download("1.zip", first), worksheet)) == []
    assert kinds(course.grade(download("2.zip", first), worksheet)) == []
    assert kinds(course.grade(download("3.zip", MENDED), worksheet)) == [("late", "S2")]
