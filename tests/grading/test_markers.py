"""Marks from paper, and from a second marker."""

import copy
import shutil

import openpyxl
import pytest

from tests.exams.small_course import exam_text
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


def marks(course, text):
    return course.say("--marks", course.file("marks.csv", text))


@pytest.mark.parametrize(
    ("header", "row"),
    [("student,2a", "{},{}"), ("student,2", "{},{}"), ("student,part,mark", "{},2a,{}")],
)
def test_emptying_a_cell_takes_its_mark_back(course, header, row):
    for cell, grades in [("4", {"S1": 7}), ("", {}), ("4", {"S1": 7}), ("AB", {})]:
        said = marks(course, "\n".join([header, row.format("S1", cell), row.format("S2", 2)]))
        assert course.exported() == {**grades, "S2": 5}
        assert ("1 decision taken back" in said) == (not grades)


def test_emptying_a_cell_brings_back_the_automatic_mark_and_spares_other_peoples(course):
    marks(course, "student,1a,2a\nS1,1,4\nS2,,1\n")
    give(course, "S2", 5)
    marks(course, "student,1a,2a\nS1,,4\nS2,,\n007,,\nNobody,,\n")
    assert course.exported() == {"S1": 3 + 4, "S2": 3 + 5}


def test_emptying_a_comment_takes_it_back(course):
    def comment(text):
        marks(course, text)
        return course.grade()["students"][0]["parts"][1]["comment"]

    assert comment("student,2a,comment\nS1,4,Meant for Ben\n") == "Meant for Ben"
    assert comment("student,2a\nS1,3\n") == "Meant for Ben"
    assert comment("student,2a,comment\nS1,3,\n") == ""


def test_another_file_under_the_same_name_loses_no_mark(course):
    marks(course, "student,2a\nS1,4\n")
    marks(course, "student,2a\nS2,2\n")
    assert course.exported() == {"S1": 7, "S2": 5}
    for _ in range(2):
        marks(course, "student,2a\nS1,\n007,1\n")
        (case,) = course.grade()["review"]
        assert (case["kind"], case["student"]) == ("disputed", "S1")
        assert "given 4 in" in case["reason"]


def test_a_row_that_a_corrected_file_lacks_goes_to_review(course):
    for _ in range(2):
        marks(course, "student,part,mark\nS1,2a,4\nS2,2a,2\n007,2a,1\n")
        assert course.exported() == {"S1": 7, "S2": 5, "007": 4}
        marks(course, "student,part,mark\nS2,2a,2\n007,2a,1\n")
        assert course.exported() == {"S2": 5, "007": 4}


@pytest.fixture(params=["--marks", "in the folder"])
def send_copy(course, request):
    """Fills in a copy of the decisions file as it first was, and grades with it."""
    rows = course.table("decisions.csv")

    def send(**given):
        filled = ((row | {"mark": given.get(row["student"], "")}).values() for row in rows)
        folder = course.home if request.param == "--marks" else course.instructor
        path = course.answers(*filled, header=rows[0], name=folder / "sam-decisions.csv")
        course.say(*(("--marks", path) if request.param == "--marks" else ()))
        return course.exported()

    return send


def test_a_copy_of_the_decisions_corrects_itself(course, send_copy):
    for mark in (1, 2, 1, 1):
        assert send_copy(S1=mark, S2=5) == {"S1": 3 + mark, "S2": 8}
    assert send_copy(S2=5) == send_copy(S2=5) == {"S2": 8}
    assert send_copy(S1=1, S2=5) == {"S1": 4, "S2": 8}


def test_a_corrected_copy_still_disputes_what_somebody_else_decided(course, send_copy):
    send_copy(S1=1)
    send_copy(S1=2)
    give(course, "S1", 5)
    assert send_copy(S1=2) == {"S1": 8}
    assert send_copy(S1=3) == {}
    give(course, "S1", 4)
    assert send_copy(S1=3) == send_copy() == {"S1": 7}


def test_two_markers_copies_may_have_one_name(course, send_copy):
    send_copy(S1=1, S2=2)
    assert send_copy(**{"S2": 4, "007": 5}) == {"S1": 4, "007": 8}


@pytest.mark.parametrize("name", ["gradebook.csv", "gradebook.xlsx"])
def test_a_zero_can_be_typed_for_a_pending_essay(course, name):
    def type_zero(path):
        if path.suffix == ".csv":
            first, *others = course.table(name)
            rows = (row.values() for row in (first | {"2a": "0"}, *others))
            course.answers(*rows, header=first, name=path)
        else:
            book = openpyxl.load_workbook(path)
            book.active.cell(2, book.active.max_column, 0)
            book.save(path)

    type_zero(course.instructor / name)
    assert f"given 0 in {name}" in course.grade()["review"][0]["reason"]
    course.say("--marks", *course.instructor.glob("previous/*-edited.*"))
    assert course.exported() == {"S1": 3}


def test_a_gradebooks_cell_that_is_no_mark_is_named(course):
    first, *others = course.table("gradebook.csv")
    rows = (row.values() for row in (first | {"2a": "6"}, *others))
    course.answers(*rows, header=first, name=course.instructor / "gradebook.csv")
    assert "line 2: The part is marked out of 5" in course.say()


def test_marks_that_are_given_again_keep_their_share_of_an_amended_part(course):
    marks(course, "student,2a\nS1,4\nS2,3\n")
    doubled = exam_text(DOUBLE, ESSAY.replace("5", "10"))
    course.say("--exam", course.file("exam.toml", doubled))
    marks(course, "student,2a\nS1,4\nS2,3\n")
    assert course.exported() == {"S1": 3 + 8, "S2": 3 + 6}
    mixed = course.file("marks.csv", "student,2a\nS1,4\nS2,2\n")
    assert "line 2: This mark was given when 2a was out of 5" in course.refusal("--marks", mixed)
    marks(course, "student,2a\nS1,8\nS2,4\n")
    assert course.exported() == {"S1": 3 + 8, "S2": 3 + 4}
