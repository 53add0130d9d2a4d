import io

import openpyxl
import pytest
from pypdf import PdfReader

from qbank.exams.roster import Student
from tests.grading.marked_course import DOUBLE, RIGHT, SHARE, Course


def test_every_output_has_the_same_marks(tmp_path, page):
    course = Course(tmp_path, SHARE, DOUBLE.replace("marks = 3", "marks = 1.25"))
    # 1b is the key to two places, so it earns half of 2.
    result = course.grade(course.answers(("S1", "800", "38%", "42"), ("S2", "800", "5/8", "")))
    assert [student["score"] for student in result["students"]] == [4.25, 2]
    assert course.gradebook() == {"S1": "4.25", "S2": "2", "007": ""}
    assert [row["Test"] for row in course.table("moodle.csv")] == ["4.25", "2"]
    assert [row["Test"] for row in course.table("canvas.csv")] == ["5.25", "4.25", "2"]
    header, first, *_ = openpyxl.load_workbook(course.instructor / "gradebook.xlsx").active.values
    cells = dict(zip(header, first, strict=True))
    assert [cells[name] for name in ("score", "max", "1a", "1b", "2a")] == [4.25, 5.25, 2, 1, 1.25]

    page.goto((course.instructor / "feedback/S2.html").as_uri())
    assert page.inner_text(".total") == "Total: 2 / 5.25"
    assert "One box holds 300 and another 500." in page.inner_text("#q1")
    assert "Worked solution" in page.inner_text("#q1")
    assert page.locator("#p1b dd").all_inner_texts() == ["5/8", "0.625", "0.375", "0.374 to 0.376"]
    assert "That is the other share." in page.inner_text("#p1b")


def test_names_and_answers_stay_text(tmp_path, page):
    name, typed = "=1+1 <i>x</i> #pagebreak()", "@A1 <img src=x> [red]$x$ \x1b[2J"
    course = Course(tmp_path, students=[Student("../up", name, {"-Group": "+44"})])
    said = course.say(course.answers(("../up", typed, "", "")), "--pdf")
    shown = course.review()
    assert "\x1b" not in said + shown
    assert "[red]$x$ \\x1b[2J" in shown
    row = course.table("gradebook.csv")[0]
    assert (row["name"], row["'-Group"]) == (f"'{name}", "'+44")
    assert course.table("decisions.csv")[0]["typed"].startswith("'@A1")
    cell = openpyxl.load_workbook(course.instructor / "gradebook.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == (name, "s")
    page.goto((course.instructor / "feedback/up.html").as_uri())
    assert page.locator("img, i").count() == 0
    assert name in page.inner_text("header")
    pdf = PdfReader(io.BytesIO(course.outputs()["feedback/up.pdf"])).pages[0].extract_text()
    assert "#pagebreak()" in pdf
    assert "[red]$x$" in pdf
    course.say("--no-pdf")
    assert "feedback/up.pdf" not in course.outputs()


CANVAS = {"ID": "17", "SIS User ID": "2021", "SIS Login ID": "arao", "Section": "B"}


@pytest.mark.parametrize(
    ("columns", "wanted"),
    [
        (CANVAS, ["17", "2021", "arao", "B"]),
        ({"ID": "2021", "Section": "B", "Email": "a@x.edu"}, ["", "2021", "a@x.edu", ""]),
    ],
)
def test_canvas_gets_an_id_only_from_its_own_export(tmp_path, columns, wanted):
    course = Course(tmp_path, students=[Student("2021", "Rao, Asha", columns)])
    course.say(course.answers(("2021", *RIGHT)))
    points, row = course.table("canvas.csv")
    assert list(row) == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Test"]
    assert points["Student"].strip() == "Points Possible"
    assert list(row.values()) == ["Rao, Asha", *wanted, "7"]
    assert course.table("gradebook.csv")[0].items() >= columns.items()


def test_moodle_is_offered_no_id_column_with_a_gap(tmp_path):
    columns = [{"ID number": n, "Email address": f"s{n}@x.edu"} for n in ("1", "")]
    course = Course(tmp_path, students=[Student(f"S{n}", "", columns[n]) for n in range(2)])
    course.say(course.answers(("S0", *RIGHT), ("S1", *RIGHT)))
    assert list(course.table("moodle.csv")[0]) == ["student", "name", "Email address", "Test"]
