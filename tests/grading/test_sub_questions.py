"""Q1 or Q2, each of 10 marks: Q1 is an essay (4) and a sum in two parts (6), and Q2 is 7 and 3."""

import pytest

from qbank.tables.headers import Labels
from tests.grading.marked_course import Course

EITHER_OR = """[[section]]
answer_any = 1
[[section.question]]
[[section.question.sub]]
use = "essay"
marks = 4
outcome = "CO1"
[[section.question.sub]]
use = "share"
given = { a = 300, b = 500 }
marks = 6
outcome = "CO2"
[[section.question]]
outcome = "CO2"
[[section.question.sub]]
use = "few"
given = { n = 21 }
marks = 7
[[section.question.sub]]
use = "few"
given = { n = 5 }
marks = 3
"""
LABELS = {"1a": 1, "1b(i)": 1, "1b(ii)": 1, "2a": 2, "2b": 2}


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, EITHER_OR)


def typed(result):
    return {
        part["label"]: part["typed"] for part in result["students"][0]["parts"] if part["typed"]
    }


@pytest.mark.parametrize(
    "text", ["1b(ii)", "Q1 b ii", "1bii", "1(b)(ii)", "Q.1 (b) (ii)", "1.b.ii", "1B(II)", "1b_ii"]
)
def test_a_label_is_read_as_people_type_it(course, text):
    assert Labels(LABELS).exactly(text) == "1b(ii)"
    file = course.file("S1.txt", f"student: S1\n{text}: 0.375\n")
    assert typed(course.grade(file, "--void", text)) == {"1b(ii)": "0.375"}
    assert course.table("gradebook.csv")[0]["1b(ii)"] == "void"


@pytest.mark.parametrize(
    "body",
    [
        "Q1\n(a) Because.\n(b)\n(i) 800\n(ii) 0.375",
        "1a) Because.\n1b\ni) 800\nii) 0.375",
        "1a: Because.\nb(i): 800\nb(ii): 0.375",
        "1a: Because.\n\n# Question 1b. Sharing\n# Total\n1b(i): 800\n# Share\n1b(ii): 0.375",
    ],
)
def test_a_label_may_leave_out_what_the_lines_above_have_said(course, body):
    result = course.grade(course.file("S1.txt", f"student: S1\n{body}\n"))
    assert typed(result) == {"1a": "Because.", "1b(i)": "800", "1b(ii)": "0.375"}


def test_an_answer_under_a_sub_question_of_several_parts_goes_to_review(course):
    result = course.grade(course.file("S1.txt", "student: S1\n2a: 42\n1b: 800\n"))
    assert "stray" in [case["kind"] for case in result["review"]]


def test_the_better_whole_question_counts(course):
    # The best sub-questions, 1b and 2a, would make 13.
    file = course.answers(
        ("S1", "-", "800", "0.375", "42", "1"), ("S2", "-", "800", "0.375", "1", "10")
    )
    assert [(s["score"], s["max"]) for s in course.grade(file)["students"]] == [(7, 10), (6, 10)]
    assert "Q1b: 6 / 6, not counted" in (course.instructor / "feedback/S1.html").read_text("utf-8")


def test_a_void_sub_question_gives_its_marks_to_the_rest_of_its_question(course):
    file = course.answers(("S1", "-", "800", "0.375", "", ""), ("S2", "-", "", "", "42", "1"))
    assert course.scores(file, "--void", "1a") == {"S1": 10, "S2": 7}
    assert course.scores("--undo", "all", "--void", "Q1 b") == {"S1": 0, "S2": 7}


def test_marks_from_paper_may_be_for_a_sub_question_or_a_question(course):
    marks = course.file("m.csv", "student,1a,1b,Q2\nS1,3,5,\nS2,,,8\n007,3,,\n")
    result = course.grade("--marks", marks)
    assert [(s["score"], s["final"]) for s in result["students"]] == [
        (8, True),
        (8, True),
        (3, False),
    ]
    # The decisions file holds labels with brackets, and reads back unchanged.
    assert course.grade()["changed"] == []
    course.review(options=("--student", "007", "--part", "1bi", "--mark", "2"))
    assert course.scores()["007"] == 5


def test_a_total_beside_its_parts_must_agree_with_them(course):
    assert course.scores("--marks", course.file("m.csv", "student,1a,1b,1\nS1,3,5,8\n")) == {
        "S1": 8
    }
    wrong = course.file("m.csv", "student,1a,1b,1\nS1,3,5,9\n")
    assert "1 is given 9, but other marks" in course.refusal("--marks", wrong)
    assert "out of 6" in course.refusal("--marks", course.file("m.csv", "student,1b\nS1,7\n"))


@pytest.mark.parametrize(
    ("settings", "reached", "level"),
    [
        ("", "1", "1"),
        ("threshold = 0.5", "2", "3"),
        ('threshold = "mean", levels = [0.6]', "1", "0"),
    ],
)
def test_attainment_counts_final_grades_on_the_questions_attempted(
    tmp_path, settings, reached, level
):
    course = Course(tmp_path, EITHER_OR, top=f"attainment = {{ {settings} }}")
    course.grade("--marks", course.file("m.csv", "student,1a,1b,2\nS1,3,3,\nS2,,,8\n007,4,,\n"))
    first, second = course.table("outcomes.csv")
    assert (first["outcome"], first["students"], first["mean %"]) == ("CO1", "1", "75")
    # S1 has 3 of 6 and S2 has 8 of 10, so the mean is 65%.
    assert (second["students"], second["mean %"], second["left out: not final"]) == ("2", "65", "1")
    assert (second["reached"], second["level"]) == (reached, level)
    assert [row["CO2 %"] for row in course.table("outcomes-by-student.csv")] == ["50", "80", ""]
