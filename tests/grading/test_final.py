"""A grade is final, or it stays home."""

import shutil

import pytest

from qbank.exams.roster import Student
from tests.grading.marked_course import DOUBLE, ESSAY, RIGHT, Course

MOODLE = ("student", "Status", "Completed", "Response 1", "Response 2")
ANSWERED = ("Finished", "2027-03-16 10:00", "part 1: 800; part 2: 0.375", "part 1: 42")
OPEN = ("In progress", "-", "-", "-")


@pytest.fixture
def essays(tmp_path):
    """1a is worth 3 and its key is 42. The essay, 2a, is worth 5."""
    return Course(tmp_path, DOUBLE, ESSAY)


def test_a_late_file_takes_nobody_elses_marks(course):
    course.say(course.answers(("S1", *RIGHT), ("S2", "800", "", "")))
    shutil.rmtree(course.instructor / "feedback")
    course.say(course.file("late.txt", "student: 007\n2a: 42\n"))
    assert course.exported() == {"S1": 7, "S2": 2, "007": 3}
    assert len(list(course.instructor.glob("feedback/*"))) == 3


@pytest.mark.parametrize("options", [(), ("--add",)])
def test_a_file_name_can_be_used_again(course, options):
    course.say(course.answers(("S1", *RIGHT)))
    course.say(*options, course.answers(("S2", *RIGHT)))
    assert course.scores() == course.exported() == {"S1": 7, "S2": 7}


def test_a_named_file_replaces_an_added_one_competes_and_only_starts_afresh(course):
    course.say(course.answers(("S1", *RIGHT), ("S2", *RIGHT)))
    assert course.scores(course.answers(("S1", "800", "0.375", "1"))) == {"S1": 4, "S2": 7}
    assert course.grade("--add", course.answers(("S2", "800", "0.375", "1")))["held"] == ["S2"]
    assert course.scores("--only", course.answers(("007", *RIGHT))) == course.scores() == {"007": 7}


def test_a_corrected_id_closes_the_case_that_it_raised(course):
    course.say(course.answers(("S1", *RIGHT), ("X9", "800", "", "")))
    result = course.grade(course.answers(("S1", *RIGHT), ("S2", "800", "", "")))
    assert (result["review"], course.exported()) == ([], {"S1": 7, "S2": 2})


@pytest.mark.parametrize(
    ("name", "text", "score"),
    [
        ("fix.csv", "student,2a\nS1,42\n", 7),
        ("fix.csv", "student,1b,2a\nS1,0.9,42\n", 5),
        ("rest.txt", "student: S1\n2a: 42\n", 7),
        ("blank.txt", "student: S1\n1a:\n", 4),
    ],
)
def test_a_named_file_speaks_only_of_the_parts_that_it_has(course, name, text, score):
    course.say(course.answers(("S1", "800", "0.375", "")))
    course.say(course.file(name, text))
    assert course.exported() == {"S1": score}


@pytest.mark.parametrize(("reply", "score"), [("a", 5), ("b", 0), ("i", 7)])
def test_a_named_file_with_a_fraction_of_the_answers_waits_for_a_person(course, reply, score):
    course.say(course.answers(("S1", *RIGHT)))
    course.say(course.file("one.txt", "student: S1\n1b: 0.9\n"))
    assert course.exported() == {}
    course.review(reply)
    assert course.exported() == {"S1": score}


def test_only_final_grades_are_exported_and_the_summary_says_who_waits(essays):
    said = essays.say(essays.answers(("S1", "42", "Because."), ("S2", "42", "-")))
    assert "Provisional, so not exported (1):\n  waiting on 2a: S1" in said
    assert "ready to import" not in said
    assert essays.exported() == {"S2": 3}
    assert [student["final"] for student in essays.grade()["students"]] == [False, True]
    assert b"Total: not final yet" in essays.outputs()["feedback/S1.html"]
    assert "ready to import" in essays.review("m 4")
    assert essays.exported() == {"S1": 7, "S2": 3}


def test_essays_on_paper_wait_one_by_one(essays):
    essays.say(essays.answers(("S1", "42", ""), ("S2", "42", ""), ("007", "42", "-")))
    essays.review("m 4", "q")
    assert essays.exported() == {"S1": 7, "007": 3}


def test_an_essay_that_nobody_typed_is_on_paper_once_one_has_a_mark(essays):
    files = [essays.file(f"{who}.txt", f"student: {who}\n1a: 42\n2a:\n") for who in ("S1", "S2")]
    essays.say(*files)
    essays.review(options=("--student", "S1", "--part", "2a", "--mark", "4"))
    assert essays.exported() == {"S1": 7}


def test_an_essay_that_a_whole_class_left_empty_is_on_paper(tmp_path):
    ids = [f"S{n}" for n in range(5)]
    course = Course(tmp_path, DOUBLE, ESSAY, students=list(map(Student, ids)))
    course.say(*(course.file(f"{who}.txt", f"student: {who}\n1a: 42\n") for who in ids))
    assert course.exported() == {}


def test_a_part_with_no_column_is_not_blank_until_a_person_says_so(course):
    header = ("student", "1a", "1b", "Twice as many?")
    course.say(course.answers(("S1", *RIGHT), ("S2", *RIGHT), header=header))
    assert course.exported() == {}
    assert "all 2 typed" in course.review("a")
    assert course.exported() == {"S1": 4, "S2": 4}


def test_voiding_a_part_ends_the_wait_for_it(essays):
    essays.say(essays.answers(("S1", "42", "")), "--void", "2")
    assert essays.exported() == {"S1": 3}


def test_an_open_attempt_waits_for_the_next_export(course):
    rows = [("S1", *ANSWERED), ("S2", *OPEN), ("007", *ANSWERED), ("007", *OPEN)]
    assert course.grade(course.answers(*rows, header=MOODLE))["held"] == ["S2"]
    assert course.exported() == {"S1": 7}
    course.say("--add", course.answers(*((who, *ANSWERED) for who in ("S2", "007")), header=MOODLE))
    assert course.exported() == {"S1": 7, "S2": 7, "007": 7}


@pytest.mark.parametrize("scan", ["S2.pdf", "scan0001.pdf"])
def test_a_blank_file_beside_an_unread_scan_is_no_zero(course, scan):
    course.file("in/S1.txt", "student: S1\n2a: 42\n")
    course.file("in/S2.txt", "student: S2\n1a:\n")
    course.file(f"in/{scan}", "not a scan that can be read")
    assert course.grade(course.home / "in")["held"] == ["S2"]
    assert course.exported() == {"S1": 3}


def test_a_late_unreadable_file_holds_its_students_earlier_grade(course):
    course.say(course.answers(("S1", *RIGHT), ("S2", *RIGHT)))
    course.say(course.file("S2.pages", "?"))
    assert (course.scores(), course.exported()) == ({"S1": 7, "S2": 7}, {"S1": 7})


def test_text_that_no_part_takes_holds_the_grade(course):
    path = course.file("one.txt", "student: S1\nTotal: 800\n1b: 0.375\n2a: 42\n")
    (case,) = course.grade(path)["review"]
    assert ("Total: 800" in case["reason"], course.exported()) == (True, {})
    course.review("r 1a 800", "i")
    assert course.exported() == {"S1": 7}


def test_moodle_gets_no_column_that_mixes_ids_with_emails(tmp_path):
    emails = {"S1": "a@x.edu", "b@x.edu": "b@x.edu"}
    students = [Student(who, "", {"Email address": email}) for who, email in emails.items()]
    course = Course(tmp_path, students=students)
    course.say(course.answers(*((who, *RIGHT) for who in emails)))
    assert list(course.table("moodle.csv")[0]) == ["name", "Email address", "Test"]


def test_one_typed_essay_does_not_make_the_others_blank(tmp_path):
    ids = [f"S{n}" for n in range(5)]
    course = Course(tmp_path, DOUBLE, ESSAY, students=list(map(Student, ids)))
    course.say(*(course.file(f"{who}.txt", f"student: {who}\n1a: 42\n") for who in ids))
    course.say(course.file("late.txt", "student: S0\n1a: 42\n2a: See my paper.\n"))
    assert course.exported() == {}


def test_an_essay_stays_on_paper_when_a_later_file_lacks_it(essays):
    essays.say(essays.answers(("S1", "41", ""), ("S2", "42", "Why."), ("007", "42", "How.")))
    essays.say(essays.file("late.txt", "student: S1\n1a: 42\n2a:\n"))
    assert (essays.scores()["S1"], essays.exported()) == (3, {})


def test_an_optional_essay_that_was_plainly_not_chosen_holds_nobody(tmp_path):
    section = "[[section]]\nanswer_any = 1\n" + f"[[section.question]]\n{ESSAY}\n" * 2
    course = Course(tmp_path, DOUBLE, section)
    course.say(
        course.answers(("S1", "42", "", "Why."), ("S2", "42", "", ""), ("007", "42", "", ""))
    )
    course.say("--marks", course.file("marks.csv", "student,2a,3a\nS1,,2\nS2,5,\n007,4,\n"))
    assert course.exported() == {"S1": 5, "S2": 8}


@pytest.mark.parametrize("other", ["1", "2"])
def test_an_unchanged_row_does_not_undo_a_resubmission(course, other):
    course.say(course.answers(("S1", "800", "0.375", "41"), ("S2", "800", "0.375", "1")))
    course.say(course.answers(("S1", *RIGHT), name="late.csv"))
    course.say(course.answers(("S1", "800", "0.375", "41"), ("S2", "800", "0.375", other)))
    assert course.exported() == {"S2": 4}
    course.review("i")
    assert course.exported() == {"S1": 7, "S2": 4}


def test_answers_that_were_moved_to_another_row_leave_no_grade_behind(course):
    course.say(course.answers(("S1", *RIGHT), ("S2", "800", "1", "1")))
    course.say(course.answers(("S1", *RIGHT), ("007", "800", "1", "1")))
    assert course.exported() == {"S1": 7, "007": 2}
    course.review("i")
    assert course.grade()["missing"] == ["S2"]


def test_marks_in_place_of_answers_are_doubted(course):
    course.say(course.answers(("S1", *RIGHT)))
    (case,) = course.grade(course.file("marks.csv", "student,1a,1b\nS1,2,1.5\n"))["review"]
    assert ("looks like marks" in case["reason"], course.exported()) == (True, {})


def test_two_people_of_one_name_on_different_versions_are_both_kept(tmp_path):
    course, header = Course(tmp_path, students=["V1", "V2"]), ("name", "sheet", "1a", "1b", "2a")
    for code in ("V1", "V2"):
        path = course.answers(("Wei Li", code, *RIGHT), header=header, name=f"room-{code}.csv")
        result = course.grade(path)
    assert [case["kind"] for case in result["review"]] == ["conflict"]
