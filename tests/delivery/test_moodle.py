import zipfile

import pytest

from qbank.exams.roster import Student
from tests.delivery.class_of_four import ANSWERS, NAMES, marked_class
from tests.grading.marked_course import table

ENGLISH = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Online text,Last modified (grade),Feedback comments
Participant 14,Wei Li,s4@uni.test,Submitted,,14.00,Yes,-,s1@uni.test,-,
Participant 13,Wei Li,s3@uni.test,Submitted,,14.00,Yes,-,=1+1,-,- See me
Participant 12,José Núñez,S2@uni.test,Submitted,2.00,14.00,Yes,-,,-,
Participant 11,../A_sha\\Rao,s1@uni.test,Submitted,,14.00,Yes,-,,-,
Participant 15,Not Ours,other@uni.test,Submitted,9.00,14.00,Yes,-,,-,
"""
GERMAN = """ID,Vollständiger Name,Status,Gruppe,Bewertung,Bestwertung,\
Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)
Teilnehmer/in1,Asha Rao,Abgegeben,1,"10,00","10,00",Ja,-,-
Teilnehmer/in2,José Núñez,Abgegeben,1,"10,00","10,00",Ja,-,-
Teilnehmer/in3,Wei Li,Abgegeben,1,"10,00","10,00",Ja,-,-
"""


def send(course, worksheet, exit_code=0, out="back.zip"):
    files = "--worksheet", course.file("w.csv", worksheet), "--out", course.home / out
    return course.run("send", "feedback", "--to", "moodle", *files, exit_code=exit_code).output


def test_the_zip_and_the_marks(course):
    assert "scaled from 7 to 14" in send(course, ENGLISH)
    with zipfile.ZipFile(course.home / "back.zip") as archive:
        assert len(archive.namelist()) == 4
        for path in archive.namelist():
            name, number, *rest = path.split("_")
            assert rest == ["assignsubmission", "file/feedback.html"]
            assert name.replace(" ", "").isalpha()
            page = course.instructor / f"feedback/S{int(number) - 10}.html"
            assert archive.read(path) == page.read_bytes()
    rows = table((course.home / "back-marks.csv").read_bytes())
    assert [row["Grade"] for row in rows] == ["0", "6", "8", "14", "9.00"]
    assert [*rows[1].values()][-3:] == ["'=1+1", "-", "- See me"]


def test_another_language_and_namesakes(tmp_path):
    course = marked_class(tmp_path, [Student(id, name) for id, name in NAMES.items()])
    assert "Left out (2)" in send(course, GERMAN, exit_code=1)
    rows = table((course.home / "back-marks.csv").read_bytes())
    assert [row["Bewertung"] for row in rows] == ["10", "5,71", "10,00"]


def test_a_namesake_with_another_email_gets_nothing(course):
    assert "S2: no rows" in send(course, ENGLISH.replace("S2@", "someone@"), exit_code=1)


def test_a_grade_that_is_not_final_stays_out(tmp_path):
    course = marked_class(tmp_path, answers=[ANSWERS[0], ("S2", "800", "0.3 or 0.4", "42")])
    assert "may still sit the exam: S3, S4" in send(course, ENGLISH)
    rows = table((course.home / "back-marks.csv").read_bytes())
    assert [row["Grade"] for row in rows] == ["", "", "2.00", "14", "9.00"]
    with zipfile.ZipFile(course.home / "back.zip") as archive:
        assert len(archive.namelist()) == 1


@pytest.mark.parametrize(
    ("worksheet", "out", "message"),
    [
        ("student,name,email,group\nS1,Asha Rao,s1@uni.test,A\n", "a.zip", "not a Moodle"),
        ("", "a.zip", "w.csv"),
        (ENGLISH.replace("14.00", "Pass"), "a.zip", "no maximum grade"),
        (ENGLISH, "w.csv", "end its name with .zip"),
    ],
)
def test_faulty_files_are_refused(course, worksheet, out, message):
    assert message in send(course, worksheet, exit_code=1, out=out)
    assert not [*course.home.glob("*.zip")]


@pytest.mark.parametrize(
    ("in_moodle", "appeal", "grade", "says"),
    [
        ("11.00", False, "11.00", "left as they are"),
        ("11.00", True, "12", "the upload will replace"),
        ("8.00", True, "12", "Upload grading worksheet"),
    ],
)
def test_a_grade_that_was_changed_only_in_moodle_stays(course, in_moodle, appeal, grade, says):
    send(course, ENGLISH)  # S2 has 4 of 7
    if appeal:
        course.run("grade", "--adjust", "S2", "+2", "Appeal")
    assert says in send(course, ENGLISH.replace("2.00", in_moodle))
    assert table((course.home / "back-marks.csv").read_bytes())[2]["Grade"] == grade


@pytest.mark.parametrize(
    ("remark", "runs"),
    [
        ("Extension granted until: Monday, 15 March 2094, 11:59 PM", True),
        ("Verlängertes Abgabeende bis: Montag, 15. März 2094, 23:59", True),
        ("Extension granted until: Friday, 15 March 2024, 11:59 PM", False),
    ],
)
def test_solutions_wait_for_an_extension_that_only_moodle_has(tmp_path, remark, runs):
    course = marked_class(tmp_path, answers=ANSWERS[:3])
    worksheet = ENGLISH.replace("s4@uni.test,Submitted", f's4@uni.test,"No submission - {remark}"')
    said = send(course, worksheet, exit_code=int(runs))
    assert ("S4 (due" in said and "--early" in said) == runs
    assert (course.home / "back.zip").exists() != runs
