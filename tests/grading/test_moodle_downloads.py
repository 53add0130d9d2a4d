"""A zip and a worksheet that were downloaded at different times. The paper is out of 7."""

import random

import pytest

from qbank.exams.roster import Student
from tests.grading.marked_course import Course, table
from tests.grading.test_deadlines import DUE, TYPED

SLIP = TYPED.replace("0.375", "0.9")  # loses 2
NAMES = {5: "Asha Rao", 6: "Ben Okafor"}


@pytest.fixture
def course(tmp_path):
    """Work is due on 12 March, and each day late costs 0.7."""
    return Course(tmp_path, top=DUE)


def worksheet(course, asha, ben, status="Submitted for grading -  - "):
    """Each student's time is a day of March, or None."""
    header = ("Identifier", "Full name", "Status", "Grade", "Maximum Grade")
    header += ("Grade can be changed", "Last modified (submission)")
    rows = [
        (f"Participant {number}", name, status, "", "100.00", "Yes", time)
        for (number, name), day in zip(NAMES.items(), (asha, ben), strict=True)
        for time in [f"{day} March 2027, 6:00 PM" if day else "-"]
    ]
    return course.answers(*rows, name="worksheet.csv", header=header)


def download(course, name, *texts):
    for (number, student), text in zip(NAMES.items(), texts, strict=False):
        path = course.file(f"{name}/{student}_{number}_assignsubmission_file/a.txt", text)
    return path.parents[1]


def cases(graded):
    return [(case["kind"], case["concerns"]) for case in graded["review"]]


def test_work_that_came_after_the_zip_is_not_absent(course):
    graded = course.grade(download(course, "old", TYPED), worksheet(course, 11, 12))
    assert cases(graded) == [("not-downloaded", ["S1", "S2"])] and "S2" not in graded["missing"]
    assert "upload by S2 that" in graded["review"][0]["reason"]
    course.grade(download(course, "new", TYPED, SLIP), worksheet(course, 11, 12))
    assert course.exported() == {"S1": 7, "S2": 5}


@pytest.mark.parametrize(("again", "ben", "his"), [("old", 12, 7), ("new", 14, 5.6)])
def test_an_old_upload_does_not_take_the_time_of_a_resubmission(course, again, ben, his):
    graded = course.grade(download(course, "old", SLIP), worksheet(course, 13, ben))
    assert cases(graded) == [("not-downloaded", ["S1", "S2"])] and not course.exported()
    course.grade(download(course, again, TYPED, TYPED), worksheet(course, 13, ben))
    assert course.exported() == {"S1": 6.3, "S2": his}


def test_a_better_upload_that_no_worksheet_dated_is_not_dropped_unasked(course):
    course.grade(download(course, "old", TYPED), worksheet(course, 13, 12))
    graded = course.grade(download(course, "new", SLIP, TYPED), worksheet(course, 13, 12))
    assert cases(graded) == [("conflict", ["S1"])]
    assert "has no time has 7" in course.review("b")
    assert course.exported() == {"S1": 7, "S2": 7}


def test_a_newer_worksheet_alone_shows_a_resubmission(course):
    course.grade(download(course, "old", SLIP, TYPED), worksheet(course, 11, 11))
    assert cases(course.grade(worksheet(course, 12, 11))) == [("not-downloaded", ["S1"])]
    course.grade(download(course, "new", TYPED, TYPED), worksheet(course, 12, 11))
    assert course.exported() == {"S1": 7, "S2": 7}


def test_a_submission_with_no_file_can_be_ignored(course):
    course.grade(download(course, "all", TYPED), worksheet(course, 13, 12))
    course.review("i")
    assert course.exported() == {"S1": 6.3} and "S2" in course.grade()["missing"]


def test_an_extension_that_moodle_granted_is_not_charged_unasked(course):
    status = "Submitted for grading - Extension granted until: Monday, 15 March 2027, 11:59 PM"
    files = download(course, "all", TYPED, TYPED), worksheet(course, 14, 12, status)
    assert cases(course.grade(*files)) == [("late", ["S1"])]
    course.grade("--extend", "S1", "3d")
    assert course.exported() == {"S1": 7, "S2": 7}


def test_a_decision_on_lateness_lapses_when_moodle_grants_longer(course):
    status = "Submitted for grading - Extension granted until: {} March 2027, 11:59 PM"
    course.grade(
        download(course, "all", TYPED, TYPED), worksheet(course, 15, 12, status.format(14))
    )
    course.review("1")
    assert course.exported() == {"S1": 6.3, "S2": 7}
    page = (course.instructor / "feedback/S1.html").read_text("utf-8")
    assert "counted it as 1 day late" in page
    assert cases(course.grade(worksheet(course, 15, 12, status.format(15)))) == [("late", ["S1"])]


def test_a_friends_file_does_not_hold_the_uploaders_namesake(tmp_path):
    names = {"S1": "Wei Li", "S2": "Wei Li", "S3": "Chloé Roy"}
    students = [Student(id, name, {"email": f"{id}@uni.test"}) for id, name in names.items()]
    course = Course(tmp_path, students=students)
    header = ("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade")
    header += ("Grade can be changed", "Last modified (submission)")
    rest = "Submitted", "", "100.00", "Yes", "12 March 2027, 6:00 PM"
    rows = [(f"Participant {n}", "Wei Li", f"S{n}@uni.test", *rest) for n in (1, 2)]
    course.file("all/Wei Li_1_assignsubmission_file/a.txt", TYPED)
    friends = course.file("all/Wei Li_2_assignsubmission_file/a.txt", f"student: S3\n{TYPED}")
    graded = course.grade(friends.parents[1], course.answers(*rows, name="w.csv", header=header))
    assert cases(graded) == [("disagreement", ["S2", "S3"])] and course.exported() == {"S1": 7}


def test_a_worksheet_that_is_older_than_the_zip_dates_nothing(course):
    graded = course.grade(download(course, "new", TYPED, TYPED), worksheet(course, 11, None))
    assert cases(graded) == [("undated", ["S1", "S2"])]
    course.grade(worksheet(course, 13, 12))
    assert course.exported() == {"S1": 6.3, "S2": 7}


@pytest.mark.parametrize(("reply", "score"), [("a", 7), ("b", 6.3)])
def test_two_times_for_the_same_answers_go_to_review(course, reply, score):
    course.grade(download(course, "one", TYPED, TYPED), worksheet(course, 11, 11))
    graded = course.grade(download(course, "two", TYPED, TYPED), worksheet(course, 13, 11))
    assert cases(graded) == [("late", ["S1"])]
    course.review(reply)
    page = (course.instructor / "feedback/S1.html").read_text("utf-8")
    assert ("counted it as on time" in page) == (score == 7)
    assert course.exported() == {"S1": score, "S2": 7}


def test_a_draft_that_is_submitted_late_goes_to_review(course):
    draft = worksheet(course, 11, 11, "Draft (not submitted)")
    course.grade(download(course, "one", TYPED, TYPED), draft)
    graded = course.grade(download(course, "two", TYPED, TYPED), worksheet(course, 13, 11))
    assert cases(graded) == [("late", ["S1"])]


@pytest.mark.parametrize("again", ["one", "two"])
def test_an_on_time_version_in_two_files_beats_a_late_change_to_one(course, again):
    for name, day, first in (("one", 11, "1b: 0.375"), (again, 15, "1b: 3/8")):
        course.file(f"{name}/Asha Rao_5_assignsubmission_file/b.txt", "2a: 42\n")
        course.grade(
            download(course, name, f"1a: 800\n{first}\n", TYPED), worksheet(course, day, 11)
        )
    assert course.exported() == {"S1": 7, "S2": 7}
    assert "Handed in 11 March" in (course.instructor / "feedback/S1.html").read_text("utf-8")


def test_new_files_under_an_old_time_can_be_given_any_lateness(course):
    course.grade(download(course, "old", SLIP, TYPED), worksheet(course, 13, 11))
    graded = course.grade(download(course, "new", TYPED, TYPED), worksheet(course, 13, 11))
    assert cases(graded) == [("late", ["S1"])]
    course.review("1")
    assert course.exported() == {"S1": 6.3, "S2": 7}


def test_an_old_zip_does_not_replace_a_newer_upload_unasked(course):
    course.grade(download(course, "old", SLIP, TYPED), worksheet(course, 10, 11))
    course.grade(download(course, "new", TYPED, TYPED), worksheet(course, 12, 11))
    graded = course.grade(download(course, "copy", SLIP, TYPED), worksheet(course, 12, 11))
    assert cases(graded) == [("replacement", ["S1"])]
    course.review("i")
    assert course.exported() == {"S1": 7, "S2": 7}


def test_the_same_files_keep_their_time_in_a_zip_with_no_worksheet(course):
    course.grade(download(course, "one", TYPED, TYPED), worksheet(course, 13, 11))
    course.grade(download(course, "two", TYPED, TYPED))
    assert course.exported() == {"S1": 6.3, "S2": 7}


def test_marks_are_not_sent_for_work_that_has_since_been_replaced(course):
    course.grade(download(course, "all", SLIP, TYPED), worksheet(course, 10, 11))
    files = "--worksheet", worksheet(course, 12, 11), "--out", course.home / "back.zip"
    said = course.run("send", "feedback", "--to", "moodle", "--early", *files).output
    assert "Moodle has a newer upload or extension (1): S1" in said
    grades = table((course.home / "back-marks.csv").read_bytes())
    assert [row["Grade"] for row in grades] == ["", "100"]


def test_a_students_own_name_is_no_stray_text(course):
    files = download(course, "all", f"Asha Rao, S1\n{TYPED}", f"Asha Rao\n{TYPED}")
    assert cases(course.grade(files, worksheet(course, 11, 11))) == [("stray", ["S2"])]


@pytest.mark.parametrize("seed", range(12))
def test_any_week_of_resubmissions_ends_in_the_best_version(course, seed):
    """Asha has two files, and each day changes one to something new, or does nothing."""
    luck, worth, versions = random.Random(seed), {"1b": 2, "2a": 3}, {}
    right = {"1b": "0.375", "2a": "42"}
    typed, handed_in = {"1b": "0.9", "2a": "7"}, 10
    for day in range(10, 17):
        if luck.random() < 0.6:
            label, handed_in = luck.choice([*worth]), day
            typed[label] = f"{right[label]} * {day}/{day}" if luck.random() < 0.6 else f"{day}"
        if day < 16 and luck.random() < 0.3:
            continue  # nothing is downloaded today
        name = luck.choice(("all", f"day {day}"))
        course.file(f"{name}/Asha Rao_5_assignsubmission_file/b.txt", f"2a: {typed['2a']}\n")
        files = download(course, name, f"1a: 800\n1b: {typed['1b']}\n", TYPED)
        graded = course.grade(files, worksheet(course, handed_in, 10))
        score = 2 + sum(worth[label] for label in worth if typed[label].startswith(right[label]))
        # Of the versions with one penalty, only the last is the student's answer.
        versions[max(handed_in - 12, 0)] = score
    best = max(max(score - 0.7 * late, 0) for late, score in versions.items())
    assert cases(graded) == []
    assert course.exported() == {"S1": pytest.approx(best), "S2": 7}


def test_an_unchanged_upload_does_not_undo_a_correction_that_was_typed_in(course):
    course.grade(download(course, "one", SLIP, TYPED), worksheet(course, 11, 11))
    course.grade(course.file("S1.txt", TYPED))
    course.grade(download(course, "two", SLIP, TYPED), worksheet(course, 11, 11))
    assert course.exported() == {"S1": 7, "S2": 7}


@pytest.mark.parametrize("typed_in", [True, False])
@pytest.mark.parametrize(("day", "score"), [(12, 7), (14, 5.6)])
def test_an_unreadable_file_that_is_added_late_is_not_marked_as_on_time(
    course, day, score, typed_in
):
    course.grade(download(course, "one", "1a: 800\n1b: 0.375\n", TYPED), worksheet(course, 11, 11))
    course.file("two/Asha Rao_5_assignsubmission_file/rest.txt", "Twice that is forty-two.")
    course.grade(download(course, "two", "1a: 800\n1b: 0.375\n", TYPED), worksheet(course, day, 11))
    if typed_in:
        course.grade("--add", course.file("S1.txt", "2a: 42\n"))
    else:
        course.review(options=("--student", "S1", "--part", "2a", "--mark", "3"))
    assert "forty-two" in course.review("i", "c")
    assert course.exported() == {"S1": score, "S2": 7}


def test_a_typed_copy_of_an_upload_waits_for_the_worksheet(course):
    files = download(course, "all", "I got eight hundred."), course.file("S1.txt", TYPED)
    assert ("undated", ["S1"]) in cases(course.grade(*files))


@pytest.mark.parametrize("first_upload", ["?", None])
def test_work_that_was_typed_up_on_time_is_not_charged_unasked_when_sent_again(
    course, first_upload
):
    if first_upload:
        course.grade(download(course, "one", first_upload, TYPED), worksheet(course, 11, 11))
        course.review("i")
    course.grade(course.file("S1.txt", TYPED))
    graded = course.grade(download(course, "two", TYPED, TYPED), worksheet(course, 15, 11))
    assert cases(graded) == [("late", ["S1"])]
    course.review("a")
    assert course.exported() == {"S1": 7, "S2": 7}


def test_a_late_upload_does_not_replace_better_typed_work_unasked(course):
    course.grade(course.file("S1.txt", TYPED))
    graded = course.grade(download(course, "all", SLIP, TYPED), worksheet(course, 15, 11))
    assert cases(graded) == [("conflict", ["S1"])]
    course.review("b")
    assert course.exported() == {"S1": 7, "S2": 7}
