import pytest

from qbank.exams.roster import read_roster
from tests.grading.marked_course import Course

BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,{}End-of-Line Indicator
#0701,#a.rao,Rao,Asha,{}#
#0702,#b.oka,Okafor,Ben,{}#
"""
BLACKBOARD = """Last Name,First Name,Username,Student ID,{}Availability
Rao,Asha,arao,0701,{}Yes
Okafor,Ben,boka,0702,{}Yes
"""
ITEM = "Test Points Grade <Numeric MaxPoints:14 Weight:5>"
COLUMN = "Test [Total Pts: 70 Score] |4321"
WHO = "Last Name,First Name,Username,Student ID"


@pytest.mark.parametrize(
    ("roster", "own", "name", "expected"),
    [
        (
            BRIGHTSPACE,
            "",
            "brightspace.csv",
            ["OrgDefinedId,Username,Test Points Grade,End-of-Line Indicator", "#0701,#a.rao,4,#"],
        ),
        (
            BRIGHTSPACE,
            ITEM,
            "brightspace.csv",
            [f"OrgDefinedId,Username,{ITEM},End-of-Line Indicator", "#0701,#a.rao,8,#"],
        ),
        (
            BLACKBOARD,
            "",
            "blackboard.csv",
            [f"{WHO},Test [Total Pts: 7 Score]", "Rao,Asha,arao,0701,4"],
        ),
        (BLACKBOARD, COLUMN, "blackboard.csv", [f"{WHO},{COLUMN}", "Rao,Asha,arao,0701,40"]),
    ],
)
def test_final_grades_go_back_in_the_rosters_own_terms(tmp_path, roster, own, name, expected):
    cells = (f"{own},", ",", ",") if own else ("", "", "")
    (tmp_path / "roster.csv").write_text(roster.format(*cells), encoding="utf-8")
    asha, ben = read_roster(tmp_path / "roster.csv")
    course = Course(tmp_path, students=(asha, ben))
    answers = course.answers((asha.id, "800", "0.375", "1"), (ben.id, "800", "1 or 2", "42"))
    assert name in course.say(answers)
    assert (course.instructor / name).read_text(encoding="utf-8").splitlines() == expected
    assert [path.name for path in course.instructor.glob("b*.csv")] == [name]
