"""Marks from paper, and from a second marker."""

import copy
import shutil

import openpyxl
import pytest

from tests.grading.marked_course import DOUBLE, ESSAY, Course


@pytest.fixture
def course(tmp_path):
    """Everyone has 3 marks for 1a, and an essay that is worth 5."""
    course = Course(tmp_path / "ours", DOUBLE, ESSAY)
    course.say(course.answers(*((who, "42", f"Essay by {who}.") for who in ("S1", "S2", "007"))))
    return course


@pytest.fixture
def theirs(course, tmp_path):
    other = copy.copy(course)
    other.out = shutil.copytree(course.out, tmp_path / "theirs")
    other.instructor = other.out / "instructor"
    return other


def give(course, student, mark):
    course.review(options=("--student", student, "--part", "2a", "--mark", mark))


def share(theirs, course, how):
    if how == "folder":
        shutil.copytree(theirs.out, course.out, dirs_exist_ok=True)
    elif how == "--marks":
        course.say("--marks", theirs.instructor / "decisions.csv")
    else:
        shutil.copy(theirs.instructor / "decisions.csv", course.instructor / how)


WAYS = ["folder", "--marks", "decisions.csv", "decisions (Ben's conflicted copy 2027-03-16).csv"]


@pytest.mark.parametrize("how", WAYS)
def test_two_markers_decisions_merge_and_their_conflicts_go_to_review(course, theirs, how):
    give(course, "S1", 4)
    give(course, "007", 1)
    give(theirs, "S2", 2)
    give(theirs, "007", 5)
    share(theirs, course, how)
    (case,) = course.grade()["review"]
    assert (case["kind"], case["student"]) == ("disputed", "007")
    assert "given 1" in case["reason"] and "given 5" in case["reason"]
    assert course.exported() == {"S1": 7, "S2": 5}
    course.review("m 3")
    give(course, "S2", 0)
    share(theirs, course, how)
    assert course.scores() == course.exported() == {"S1": 7, "S2": 3, "007": 6}


def test_their_folder_takes_back_no_file_or_amendment_of_ours(course, theirs):
    course.say(course.answers(("S1", "41", "-"), name="late.csv"), "--void", "2")
    give(theirs, "S2", 2)
    share(theirs, course, "folder")
    assert course.scores() == {"S1": 0, "S2": 3, "007": 3}


def test_decisions_saved_as_a_workbook_are_read(course):
    rows, book = course.table("decisions.csv"), openpyxl.Workbook()
    for row in (rows[0].keys(), (rows[0] | {"mark": 2.5}).values()):
        book.active.append(list(row))
    book.save(course.instructor / "decisions.xlsx")
    assert course.scores()["S1"] == 5.5


@pytest.mark.parametrize(
    "text",
    [
        "student,part,mark,comment\nS1,2a,4.5,Good\nS2,2,-,\n007,2a,,\n",
        "Essays\n\nName;Question;Marks (of 5);Remarks\nAsha Rao;Q2;4,5;Good\nben okafor;2a;0;\n",
        "student,2a,comment\ns1,4.5,Good\nS2,0,\n7,AB,\nTotal,4.5,\n",
        "Roll No.,Name,1a,Q2 (5),2a comment\nS1,Asha,,4.5,Good\nS2,Ben,,-,\n",
    ],
)
def test_marks_from_paper(course, text):
    result = course.grade("--marks", course.file("marks.csv", text))
    assert course.exported() == {"S1": 7.5, "S2": 3}
    assert result["students"][0]["parts"][1]["comment"] == "Good"


def test_a_file_of_marks_corrects_itself_and_disputes_another(course):
    for mark in (1, 2, 1):
        course.say("--marks", course.file("mine.csv", f"student,2a\nS1,{mark}\n"))
        assert course.exported() == {"S1": 3 + mark}
    course.say("--marks", course.file("yours.csv", "student,2a\nS1,5\n"))
    assert course.exported() == {}
    give(course, "S1", 3)
    course.say("--marks", course.home / "mine.csv", "--marks", course.home / "yours.csv")
    assert course.exported() == {"S1": 6}


def test_a_paper_can_be_marked_wholly_by_hand_before_or_without_any_answers(tmp_path):
    course = Course(tmp_path, DOUBLE, ESSAY)
    course.say("--marks", course.file("marks.csv", "student,1a,2a\nS1,2,4\nS2,,5\n"))
    assert course.exported() == {"S1": 6}
    course.say(course.answers(("S2", "42", "")))
    assert course.exported() == {"S1": 6, "S2": 8}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("student,2a\nS1,4\nS2,6\n", "line 3: The part is marked out of 5"),
        ("student,2a\nS1,4\nS22,1\n", "line 3: 'S22' fits no students"),
        ("student,9a\nS1,4\n", "no question or part '9a'"),
        ("student,2a\nS1,4,5\n", "more cells than the header"),
        ("student,part,mark\nS1,2a,4\nS1,2a,3\n", "the same case as line 2"),
        ("who,what\nS1,4\n", "no marks were found"),
    ],
)
def test_a_faulty_file_of_marks_changes_nothing(course, text, message):
    before = course.outputs()
    assert message in course.refusal("--marks", course.file("marks.csv", text))
    assert course.outputs() == before


@pytest.mark.parametrize("text", ["student,2a\nS1,4\nS2,2.5\n", "student,part,mark\nS1,2a,4\n"])
def test_marks_are_never_taken_for_answers(course, text):
    assert "Give it with --marks" in course.refusal(course.file("marks.csv", text))
    assert course.grade()["students"][0]["parts"][1]["typed"] == "Essay by S1."


def test_a_mark_typed_into_the_gradebook_waits_to_be_confirmed(course):
    give(course, "S1", 4)
    path = course.instructor / "gradebook.csv"
    path.write_text(path.read_text(encoding="utf-8").replace(",3,4\n", ",2,4\n"), encoding="utf-8")
    assert "given 2 in gradebook.csv" in course.grade()["review"][0]["reason"]
    assert course.exported() == {}
    course.say("--marks", *course.instructor.glob("previous/*-edited.csv"))
    assert course.exported() == {"S1": 6}


def test_an_old_copy_of_the_gradebook_takes_back_no_newer_mark(course):
    give(course, "S1", 4)
    old = shutil.copy(course.instructor / "gradebook.csv", course.home / "old.csv")
    course.say(course.answers(("S1", "41", "Essay by S1."), name="late.csv"))
    assert [case["label"] for case in course.grade("--marks", old)["review"]][:1] == ["1a"]
    assert course.exported() == {}


def test_both_markers_amendments_are_kept(tmp_path):
    course = Course(tmp_path / "ours", DOUBLE, DOUBLE, DOUBLE)
    course.say(course.answers(("S1", "42", "42", "42")))
    theirs = copy.copy(course)
    theirs.out = shutil.copytree(course.out, tmp_path / "theirs")
    course.say("--void", "1")
    theirs.say("--void", "2")
    share(theirs, course, "folder")
    assert course.scores() == {"S1": 3}


def test_trimming_the_decisions_to_ones_own_rows_undoes_no_appeal_unasked(course):
    course.review(options=("--student", "S1", "--part", "1a", "--mark", "1"))
    course.decide(
        [row | {"mark": "5"} for row in course.table("decisions.csv") if row["part"] == "2a"]
    )
    assert [case["kind"] for case in course.grade()["review"]] == ["disputed"]
    assert course.exported() == {"S2": 8, "007": 8}
