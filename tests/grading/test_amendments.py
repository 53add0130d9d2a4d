import pytest

from qbank.exams.roster import Student
from tests.exams.small_course import exam_text
from tests.grading.marked_course import DOUBLE, RIGHT, SHARE, Course


def totals(course, *arguments):
    return [(student["score"], student["max"]) for student in course.grade(*arguments)["students"]]


def test_a_void_leaves_score_and_max_until_it_is_undone(course):
    issued = course.outputs()["record.json"]
    path = course.answers(("S1", "800", "0.1 or 0.2", "42"))
    assert totals(course, path, "--void", "Q1(b)") == [(5, 5)]
    assert course.grade()["review"] == []
    assert totals(course, path, "--void", "2") == [(2, 2)]
    assert "void: 1b, 2a" in course.say()
    assert totals(course, "--undo", "1") == [(2, 4)]
    assert totals(course, "--undo", "all") == [(5, 7)]
    assert course.outputs()["record.json"] == issued


@pytest.mark.parametrize("option", [("--void", "3"), ("--void", "1z"), ("--undo", "exan")])
def test_an_unknown_amendment_is_refused_and_forgotten(course, option):
    course.say(course.answers(("S1", *RIGHT)))
    assert f"'{option[1]}'" in course.refusal(*option)
    assert totals(course) == [(7, 7)]


def test_an_amended_exam_file_outlasts_the_file(course):
    header = ("student", "1a", "1b", "Doubled")
    course.say(course.answers(("S1", "800", "0.39", "42"), header=header))
    amended = course.home / "exam.toml"
    share = SHARE.replace("marks = 4", "marks = 10\ntolerance = 0.02")
    amended.write_text(exam_text(share, DOUBLE, top='seed = 1\ncolumns = { Doubled = "2a" }'))
    assert totals(course, "--exam", amended) == [(13, 13)]
    amended.unlink()
    assert totals(course) == [(13, 13)]
    assert totals(course, "--undo", "exam") == [(2, 7)]


def test_a_manual_mark_keeps_its_share_when_the_marks_change(course):
    course.say(course.answers(("S1", "", "", "41")))
    course.review(options=("--student", "S1", "--part", "2a", "--mark", "1.5"))
    amended = course.home / "exam.toml"
    amended.write_text(exam_text(SHARE, DOUBLE.replace("marks = 3", "marks = 1")))
    assert totals(course, "--exam", amended) == [(0.5, 5)]


def test_a_corrected_template_is_worked_on_the_frozen_numbers(course):
    course.say(course.answers(("S1", "", "", "63")))
    assert "just as it was issued" in course.refusal("--corrected", "few", "--bank", course.home)
    template = course.home / "templates/own/few.md"
    template.write_text(template.read_text().replace("2 * n", "3 * n"))
    assert totals(course, "--corrected", "few", "--bank", course.home) == [(3, 7)]
    template.unlink()
    assert totals(course) == [(3, 7)]
    assert course.run("key", "--student", "S1").stdout.split()[-2:] == ["63", "3"]
    assert totals(course, "--undo", "few") == [(0, 7)]


def test_a_void_that_would_give_unequal_maxima_is_refused(tmp_path):
    course = Course(tmp_path, 'use = ["share", "few"]\nmarks = 4')
    assert {sheet.questions[0].id for sheet in course.record.sheets} == {"share", "few"}
    course.say(course.answers(*((sheet.owner, "1") for sheet in course.record.sheets)))
    assert "Void the whole question" in course.refusal("--void", "1a")
    assert totals(course) == [(0, 4)] * 3


def test_an_edited_exam_file_is_pointed_out_until_it_is_used(course):
    edited = course.home / "exam.toml"
    edited.write_text(exam_text(SHARE.replace("marks = 4", "marks = 10"), DOUBLE))
    (course.home / "other.toml").write_text(exam_text(DOUBLE))
    (course.home / "pyproject.toml").write_text("[project]")
    said = course.say(course.answers(("S1", *RIGHT)))
    assert said.count("do not follow") == 1
    assert "marks: was 4, now 10" in said
    assert "do not follow" not in course.say("--exam", edited)


def test_the_exam_file_maps_the_column_of_students_too(course):
    path = course.answers(("S1", *RIGHT), ("S2", "", "", "42"), header=("Wer?", "1a", "1b", "2a"))
    mapped = course.home / "exam.toml"
    mapped.write_text(exam_text(SHARE, DOUBLE, top='seed = 1\ncolumns."Wer?" = "student"'))
    assert totals(course, path, "--exam", mapped) == [(7, 7), (3, 7)]


@pytest.fixture
def pooled(tmp_path):
    """Question 2 has two parts on some sheets, and one on the others."""
    students = [Student(f"S{number}") for number in range(12)]
    questions = 'use = "quick-0"\nmarks = 3', 'use = ["share", "few"]\nmarks = 4'
    return Course(tmp_path, *questions, students=students)


def test_one_label_of_a_pool_is_not_voided_for_unrelated_questions(pooled):
    answers = pooled.answers(("S1", "42"))
    assert "question 2 is few or share" in pooled.refusal(answers, "--void", "2a")
    assert pooled.grade(answers, "--void", "2")["students"][0]["max"] == 3


@pytest.mark.parametrize(("typed", "kinds"), [("0.4", ["stray"]), ("-", []), ("N/A", [])])
def test_an_answer_to_a_part_that_only_other_sheets_have_is_not_lost(pooled, typed, kinds):
    short = next(sheet.owner for sheet in pooled.record.sheets if sheet.questions[1].id == "few")
    result = pooled.grade(pooled.answers((short, "42", "", typed)))
    assert [case["kind"] for case in result["review"]] == kinds
