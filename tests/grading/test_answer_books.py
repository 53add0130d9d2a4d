"""Papers that were answered in books, of which qbank sees only a file of marks."""

import pytest

import qbank
from qbank.errors import QbankError
from tests.exams.small_course import exam_text
from tests.grading.marked_course import Course
from tests.grading.test_sets import HEADER, answers, issue
from tests.grading.test_sub_questions import EITHER_OR


def mark(course, text, name="marks.csv"):
    result = course.grade("--marks", course.file(name, text))
    return {student["student"]: student for student in result["students"]}


def elsewhere(tmp_path):
    course = Course(tmp_path)
    course.out = tmp_path / "shared"
    course.instructor = course.out / "instructor"
    return course


@pytest.fixture
def sets(tmp_path):
    course = elsewhere(tmp_path)
    issue(course, 3)
    return course


@pytest.mark.parametrize("written", ["B", "b", "Set B"])
def test_a_set_column_moves_a_student_for_good(sets, written):
    mark(sets, f"student,set,1,2,3\nS1,{written},2,1,0\nS3,,1,1,1\n")
    later = sets.grade()
    assert [(s["sheet"], s["score"], s["final"]) for s in later["students"]] == [
        ("B", 3, True),
        ("A", 3, True),
    ]
    assert answers(sets, "B")[1] in (sets.instructor / "feedback/S1.html").read_text()
    assert "lapsed" not in (sets.instructor / "decisions.csv").read_text()


def test_a_file_corrects_its_own_set_but_not_another_files(sets):
    mark(sets, "student,set,1,2,3\nS1,B,2,1,0\n")
    with pytest.raises(QbankError, match=r"marks\.csv had B"):
        qbank.grade(sets.out, marks=sets.file("other.csv", "student,set,1\nS1,A,2\n"))
    for code in "AB":
        student = mark(sets, f"student,set,1,2,3\nS1,{code},2,1,0\n")["S1"]
        assert (student["sheet"], student["score"], student["final"]) == (code, 3, True)


def test_marks_that_were_given_before_the_set_was_known_move_with_it(sets):
    mark(sets, "student,1,2,3\nS1,2,1,0\n")
    student = mark(sets, "student,set,1,2,3\nS1,B,2,1,0\n")["S1"]
    assert (student["sheet"], student["score"], student["final"]) == ("B", 3, True)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("S3,C,1,1", "No sheet has the code 'C'"),
        ("S3,B,1,\nS3,A,,1", "earlier line has S3 on B"),
        ("S1,B,1,1", "marked on A"),
    ],
)
def test_a_set_that_cannot_be_right_is_refused(sets, rows, message):
    sets.grade(sets.answers(("S1", *answers(sets, "A")), header=HEADER))
    with pytest.raises(QbankError, match=message):
        qbank.grade(sets.out, marks=sets.file("m.csv", f"student,set,1,2\n{rows}\n"))


def test_numbered_versions_can_be_marked_from_books(tmp_path):
    course = elsewhere(tmp_path)
    exam = course.file("exam.toml", exam_text('use = "share"\ncount = 2'))
    qbank.generate(exam, course.out, versions=2, formats=["html"])
    with pytest.raises(QbankError, match="which version 71 sat"):
        qbank.grade(course.out, marks=course.file("m.csv", "student,1,2\n71,2,1\n"))
    mark(course, "student,version,1\n71,2,2\n72,V001,0\n")
    students = mark(course, "student,2\n71,1\n72,2\n", "second.csv")
    assert {who: s["sheet"] for who, s in students.items()} == {"71": "V002", "72": "V001"}
    assert course.exported() == {"71": 3, "72": 2}


def test_a_dash_is_no_attempt_at_an_outcome_and_a_zero_is_one(tmp_path):
    course = Course(tmp_path, EITHER_OR)

    def measured():
        return {row["outcome"]: row["students"] for row in course.table("outcomes.csv")}

    for cell, students in [("-", "1"), ("0", "2"), ("-", "1")]:
        mark(course, f"student,1a,1b,2\nS1,4,-,\nS2,{cell},-,-\n")
        assert course.scores() == course.exported() == {"S1": 4, "S2": 0}
        assert measured() == {"CO1": students, "CO2": students}


def test_dashes_for_one_question_do_not_stand_in_for_the_other(tmp_path):
    course = Course(tmp_path, EITHER_OR)
    assert not mark(course, "student,1,2\nS1,-,\n")["S1"]["final"]
    student = mark(course, "student,1,2\nS1,-,8\n")["S1"]
    assert (student["score"], student["final"]) == (8, True)


@pytest.mark.parametrize("cells", ["-0", "0-"])
def test_two_markers_do_not_dispute_a_dash_and_a_zero(tmp_path, cells):
    course = Course(tmp_path, EITHER_OR)
    mark(course, f"student,1a,1b\nS1,{cells[0]},6\n")
    assert mark(course, f"student,1a\nS1,{cells[1]}\n", "second.csv")["S1"]["final"]
    assert not mark(course, "student,1a\nS1,3\n", "third.csv")["S1"]["final"]


def test_feedback_calls_a_dash_no_answer_until_the_answer_is_found(tmp_path):
    course = Course(tmp_path, EITHER_OR)
    page = course.instructor / "feedback/S1.html"
    mark(course, "student,1a,1b\nS1,-,6\n")
    assert "No answer · 0 / 4<" in page.read_text()
    assert "read it as" not in page.read_text()
    course.scores("--marks", course.file("marks.csv", "student,1a,1b\nS1,3,6\n"))
    assert "Marked by your instructor · 3 / 4<" in page.read_text()


def test_a_sheet_column_must_agree_with_a_personal_sheet(tmp_path):
    course = Course(tmp_path)
    codes = {key["student"]: key["sheet"] for key in qbank.key(course.out)}
    for code, message in ((codes["S2"], "which is S2's"), ("ZZZZ", "no sheet of this exam")):
        with pytest.raises(QbankError, match=f"line 2: It has S1 on .*{message}"):
            qbank.grade(course.out, marks=course.file("m.csv", f"student,sheet,1\nS1,{code},1\n"))
    students = mark(course, f"student,sheet,1\nS1,{codes['S1'].lower()},1\nS2,,1\n")
    assert (students["S1"]["score"], students["S2"]["score"]) == (1, 1)


def test_the_summarys_mean_is_of_final_grades_only(sets):
    def headline(rows):
        mark(sets, f"student,1,2,3\n{rows}\n")
        return (sets.instructor / "summary.txt").read_text().splitlines()[0]

    assert headline("S2,1,,").endswith("marked 1 student. No grade is final yet.")
    assert "Of the 2 final grades: mean 2.5 out of" in headline("S1,2,1,0\nS2,1,,\nS3,1,1,0")
