"""Stored results are what marking gave, and are never used once they are out of date."""

from fractions import Fraction

import pytest
from msgspec.structs import replace

import qbank
from qbank.errors import QbankError
from qbank.grading import grade as grading
from qbank.grading.results_file import RESULTS, load_results, read_results, write_results
from qbank.grading.review import reviewing
from tests.grading.marked_course import RIGHT

ONE_MARK = ("--student", "S2", "--part", "2a", "--mark", "1")


@pytest.fixture
def graded(course):
    course.say(course.answers(("S1", *RIGHT), ("S2", "800", "5/8", "?!"), ("007", "1", "", "?")))
    return course


@pytest.fixture
def marked_again(graded, monkeypatch):
    students, mark_script = [], grading.mark_script

    def spy(scheme, script, questions):
        students.append(script.student.id)
        return mark_script(scheme, script, questions)

    monkeypatch.setattr(grading, "mark_script", spy)
    return students


def test_final_grades_are_read_without_marking(graded, marked_again):
    stored = load_results(graded.out)
    assert [(s.student, s.score, s.final) for s in stored.students] == [
        ("S1", 7, True),
        ("S2", 2, False),
        ("007", 0, False),
    ]
    assert stored.students[1].parts[1].value == Fraction(5, 8)
    assert marked_again == []
    assert stored == qbank.grade(graded.out).result


def test_results_are_refused_after_a_decision_until_the_class_is_graded(graded):
    with reviewing(graded.out) as review:
        review.decide(review.answers("S2", "2a"), mark=Fraction(1))
    with pytest.raises(QbankError, match="not up to date"):
        load_results(graded.out)
    graded.say()
    assert load_results(graded.out).students[1].score == 2 + 1


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_damaged_results_are_refused_and_made_again(graded, kept):
    path = graded.out / RESULTS
    whole = path.read_bytes()
    path.write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(QbankError, match="not up to date"):
        load_results(graded.out)
    graded.review("q")
    assert path.read_bytes() == whole


def test_a_decision_marks_one_student_again_and_gives_what_a_whole_run_would(graded, marked_again):
    graded.review(options=ONE_MARK)
    assert marked_again == ["S2"]
    after_review = graded.outputs()
    graded.say()
    assert marked_again == ["S2", "S1", "S2", "007"]
    differing = {name for name, now in graded.outputs().items() if after_review[name] != now}
    assert differing == {"summary.txt"}


def test_a_review_restores_feedback_that_was_deleted_or_exchanged(graded):
    pages = graded.instructor / "feedback"
    before = {name: (pages / name).read_bytes() for name in ("S1.html", "007.html")}
    (pages / "007.html").replace(pages / "S1.html")
    graded.review(options=ONE_MARK)
    assert {name: (pages / name).read_bytes() for name in before} == before


def test_a_name_taken_from_a_file_with_broken_characters_is_stored(graded):
    result = load_results(graded.out)
    students = (replace(result.students[0], name="Chlo\udce9"), *result.students[1:])
    write_results(graded.out / RESULTS, replace(result, students=students), "inputs")
    assert read_results(graded.out) == ("inputs", replace(result, students=students))


def test_workers_write_what_one_process_does(graded, monkeypatch):
    graded.say()
    alone = graded.outputs()
    for path in (*graded.instructor.glob("feedback/*"), graded.instructor / "gradebook.xlsx"):
        path.unlink()
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    for name, value in {"_LARGE_RECORD": 0, "CHUNK": 1, "SERIAL_BELOW": 0}.items():
        monkeypatch.setattr(f"qbank.reports.pipeline.{name}", value)
    graded.say()
    assert graded.outputs() == alone
