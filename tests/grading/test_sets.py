"""Five students share sets A and B."""

import pytest

import qbank
from qbank.errors import QbankError
from tests.exams.small_course import exam_text
from tests.grading.marked_course import Course
from tests.grading.test_sub_questions import EITHER_OR

HEADER = ("student", "1a", "1b", "2a", "2b", "3a", "3b")


def issue(course, students, sets=2):
    rows = "".join(f"S{n},Student {'ABCDEFG'[n]}x\n" for n in range(1, students + 1))
    roster = course.file("roster.csv", f"student,name\n{rows}")
    exam = course.file("exam.toml", exam_text('use = "share"\ncount = 3'))
    return qbank.generate(exam, course.out, roster=roster, sets=sets, formats=["html"])


@pytest.fixture
def course(tmp_path):
    course = Course(tmp_path)
    course.out = tmp_path / "sets"
    course.instructor = course.out / "instructor"
    issue(course, 5)
    return course


def answers(course, code):
    """The right answers to a set, worked from its numbers."""
    sheet = next(sheet for sheet in qbank.key(course.out) if sheet["sheet"] == code)
    pairs = [(q["given"]["a"], q["given"]["b"]) for q in sheet["questions"]]
    return [text for a, b in pairs for text in (str(a + b), f"{a / (a + b):.3f}")]


def test_sets_are_dealt_along_the_roster_and_on_to_late_students(course):
    assert [row["set"] for row in course.table("sets.csv")] == list("ABABA")
    files = {path: path.read_bytes() for path in (course.out / "students").iterdir()}
    assert sorted(path.name for path in files) == ["A.html", "A.txt", "B.html", "B.txt"]
    assert issue(course, 6, sets=None).added == 1
    assert [(row["student"], row["set"]) for row in course.table("sets-late-1.csv")] == [
        ("S6", "B")
    ]
    assert all(path.read_bytes() == content for path, content in files.items())
    with pytest.raises(QbankError, match="issued with --sets 2"):
        issue(course, 6, sets=3)


def test_each_student_is_marked_on_their_set_and_absentees_are_known(course):
    rows = [
        ("S1", *answers(course, "A")),
        ("S2", *answers(course, "B")),
        ("S3", *answers(course, "A")),
    ]
    result = course.grade(course.answers(*rows, header=HEADER))
    assert [(s["sheet"], s["score"]) for s in result["students"]] == [("A", 6), ("B", 6), ("A", 6)]
    assert (result["missing"], result["review"], result["flags"]) == (["S4", "S5"], [], [])
    assert course.scores("--marks", course.file("m.csv", "student,1,2,3\nS4,2,1,0\n"))["S4"] == 3


@pytest.mark.parametrize("line", ["sheet: B", "Set: b", "sheet: Set B"])
def test_a_student_may_say_that_they_sat_another_set(course, line):
    typed = "".join(f"{a}: {b}\n" for a, b in zip(HEADER[1:], answers(course, "B"), strict=True))
    said = course.say(course.file("mine.txt", f"student: S1\n{line}\n{typed}"))
    assert "marked on set B" in said
    assert course.exported() == {"S1": 6}


def test_answers_that_fit_another_set_wait_for_a_person(course):
    result = course.grade(course.answers(("S1", *answers(course, "B")), header=HEADER))
    assert not result["students"][0]["final"]
    assert result["review"][0]["choices"][0] == "S1 on B"
    course.review("a")
    assert course.exported() == {"S1": 6}


def test_a_set_alone_names_nobody(course):
    result = course.grade(course.file("x.txt", "sheet: A\n1a: 5\n"))
    assert (result["students"], result["review"][0]["kind"]) == ([], "unknown")


def test_a_sets_web_page_hands_in_sub_questions(tmp_path, page):
    course = Course(tmp_path)
    course.out = tmp_path / "sets"
    roster = course.file("roster.csv", "student\nS1\nS2\n")
    exam = course.file("exam.toml", exam_text(EITHER_OR))
    qbank.generate(exam, course.out, roster=roster, sets=2, formats=["html"])
    page.goto((course.out / "students/B.html").as_uri())
    assert page.get_by_text("OR", exact=True).count() == 1
    assert "[CO1, L2]" in page.inner_text("body")
    page.fill("#student", "S2")
    page.fill('[name="1b(ii)"]', "0.375")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "saved.txt")
    assert course.scores(tmp_path / "saved.txt") == {"S2": 3}
