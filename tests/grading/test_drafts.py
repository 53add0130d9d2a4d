"""Uploads that Moodle has not had submitted. The paper is out of 7, and 1b is worth 2."""

import pytest

from tests.grading.marked_course import Course
from tests.grading.test_deadlines import DUE, TYPED

DRAFT, SUBMITTED = "Draft (not submitted) -  - ", "Submitted for grading -  - "
SLIP = TYPED.replace("0.375", "0.9")


def worksheet(course, status, day=12, heading="Status"):
    header = ("Identifier", "Full name", heading, "Group", "Grade", "Maximum Grade")
    header += ("Grade can be changed", "Last modified (submission)")
    rest = "Lab (Monday)", "", "100.00", "Yes"
    rows = [
        ("Participant 5", "Asha Rao", status, *rest, f"{day} March 2027, 6:00 PM"),
        ("Participant 6", "Ben Okafor", SUBMITTED, *rest, "12 March 2027, 6:00 PM"),
    ]
    return course.answers(*rows, name="worksheet.csv", header=header)


def uploads(course, *ashas, name="all"):
    for at, text in enumerate(ashas):
        course.file(f"{name}/Asha Rao_5_assignsubmission_file/{at}.txt", text)
    return course.file(f"{name}/Ben Okafor_6_assignsubmission_file/a.txt", TYPED).parents[1]


@pytest.mark.parametrize(
    ("heading", "status"),
    [
        ("Status", DRAFT),
        ("Status", "Draft (not submitted) - Assignment is overdue by: 2 days 3 hours"),
        ("Status", "Reopened - Graded"),
        ("Status", "Entwurf (nicht abgegeben)"),
        ("Statut", "Brouillon (non remis) -  - "),
        ("Estado", "Borrador (no enviado)"),
        ("狀態", "草稿（尚未繳交）"),
    ],
)
def test_a_draft_is_not_final(course, heading, status):
    graded = course.grade(uploads(course, SLIP), worksheet(course, status, heading=heading))
    assert [(case["kind"], case["student"]) for case in graded["review"]] == [("unfinished", "S1")]
    assert course.exported() == {"S2": 7}


def test_a_remark_after_the_status_makes_no_draft(course):
    status = "Submitted for grading - Extension granted until: 14 March 2027 (UTC)"
    course.grade(uploads(course, SLIP), worksheet(course, status))
    assert course.exported() == {"S1": 5, "S2": 7}


@pytest.mark.parametrize(("reply", "grades"), [("a", {"S1": 7}), ("i", {})])
def test_all_of_a_drafts_files_are_accepted_or_ignored_together(course, reply, grades):
    course.grade(uploads(course, "1a: 800\n1b: 0.375\n", "2a: 42\n"))
    assert len(course.grade(worksheet(course, DRAFT))["review"]) == 1
    course.review(reply)
    assert course.exported() == {**grades, "S2": 7}


@pytest.mark.parametrize("options", [(), ("--add",)])
@pytest.mark.parametrize(("final", "score"), [(SLIP, 5), (TYPED, 7)])
def test_a_draft_waits_for_a_download_of_what_was_submitted(course, options, final, score):
    course.grade(uploads(course, SLIP), worksheet(course, DRAFT, 11))
    course.grade(worksheet(course, SUBMITTED))
    assert course.exported() == {"S2": 7}
    course.grade(*options, uploads(course, final, name="again"), worksheet(course, SUBMITTED))
    assert course.exported() == {"S1": score, "S2": 7}


def test_a_later_draft_holds_the_submitted_work_and_does_not_take_it_away(course):
    course.grade(uploads(course, TYPED), worksheet(course, SUBMITTED, 11))
    assert course.scores(uploads(course, SLIP), worksheet(course, DRAFT))["S1"] == 7
    assert course.exported() == {"S2": 7}
    course.review("i")
    assert course.exported() == {"S1": 7, "S2": 7}


def test_the_time_of_reopening_makes_nothing_late(tmp_path):
    course = Course(tmp_path, top=DUE)
    course.grade(uploads(course, TYPED), worksheet(course, "Reopened", 20))
    course.review("a", "a")
    assert course.exported() == {"S1": 7, "S2": 7}
