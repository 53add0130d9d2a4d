"""Out of 7, a day late costs 0.7; 1a and 1b are worth 2 each. With the essay, a day costs 1.2."""

import pytest

from qbank.exams.roster import Student
from tests.grading.marked_course import DOUBLE, ESSAY, RIGHT, SHARE, Course
from tests.grading.test_deadlines import DUE, TYPED, form

SLIP = ("800", "0.9", "42")
HEADER = ("Timestamp", "student", "1a", "1b", "2a", "3a")


@pytest.fixture
def homework(tmp_path):
    return Course(tmp_path, top=DUE)


def late(days):
    return f"2027-03-{12 + days} 10:00:00"


@pytest.mark.parametrize(
    ("attempts", "score", "days"),
    [
        ({0: SLIP, 1: RIGHT}, 6.3, 1),
        ({0: SLIP, 3: RIGHT}, 5, 0),
        ({0: RIGHT, 1: SLIP}, 7, 0),
        ({0: ("1", "0.9", "1"), 15: RIGHT}, 0, 15),
        ({0: ("800", "0.375", ""), 5: ("", "", "42")}, 4, 0),
        ({0: ("800", "0.9", "1"), 1: SLIP, 5: RIGHT}, 4.3, 1),
    ],
)
def test_the_version_that_earns_most_counts(homework, attempts, score, days):
    file = form(homework, *((late(day), "S1", *answers) for day, answers in attempts.items()))
    (student,) = homework.grade(file)["students"]
    assert (student["score"], student["days_late"], student["final"]) == (score, days, True)
    page = (homework.instructor / "feedback/S1.html").read_text(encoding="utf-8")
    assert ("in place of your later submission" in page) == (days != max(attempts))


def test_an_extension_lets_the_later_one_count(homework):
    said = homework.say(form(homework, (late(0), "S1", *SLIP), (late(3), "S1")))
    assert "the version that was on time counts" in said
    assert "the last counts" not in said
    assert homework.scores("--extend", "S1", "3d") == {"S1": 7}


def test_work_that_canvas_marks_late_does_not_lower_a_grade(homework):
    homework.grade(homework.file("raoasha_77_12345_a.txt", TYPED.replace("0.375", "0.9")))
    homework.grade(homework.file("raoasha_LATE_77_12399_a.txt", TYPED))
    homework.review("4")
    assert homework.exported() == {"S1": 5}


def test_a_person_chooses_only_if_the_essay_changed(tmp_path):
    course = Course(tmp_path, SHARE, DOUBLE, ESSAY, top=DUE)
    rows = [(late(0), who, *SLIP, "First.") for who in ("S1", "S2")]
    rows += (late(2), "S1", *RIGHT, "First."), (late(2), "S2", *RIGHT, "Second.")
    graded = course.grade(course.answers(*rows, header=HEADER))
    assert [(each["student"], each["score"]) for each in graded["students"]] == [("S1", 5)]
    assert graded["held"] == ["S2"]
    course.review("a", "m 5", "m 5")
    assert course.exported() == {"S1": 10, "S2": 9.6}


def worksheet(course, *rows):
    header = ("ID", "Name", "E-Mail", "Status", "Bewertung", "Bestwertung", "Änderbar")
    header += ("Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)", "Kommentar")
    graded = "Dienstag, 30. März 2027, 09:00"
    whole = [
        (f"Teilnehmer/in{number}", name, email, "Abgegeben", "", "100,00", "Ja", time, graded, "")
        for number, name, email, time in rows
    ]
    return course.answers(*whole, name="worksheet.csv", header=header)


ASHA = (5, "Asha Rao", "", "Freitag, 12. März 2027, 18:00")
BEN = (6, "Ben Okafor", "", "Sonntag, 14. März 2027, 09:00")


def uploads(course, ashas=TYPED):
    course.file("all/Asha Rao_5_assignsubmission_file/a.txt", ashas)
    return course.file("all/Ben Okafor_6_assignsubmission_file/a.txt", TYPED).parents[1]


def test_moodles_worksheet_dates_its_uploads(homework):
    graded = homework.grade(uploads(homework))
    assert [case["kind"] for case in graded["review"]] == ["undated"]
    assert homework.exported() == {}
    homework.grade(worksheet(homework, ASHA, BEN))
    assert homework.exported() == {"S1": 7, "S2": 5.6}
    homework.grade(uploads(homework))
    assert homework.exported() == {"S1": 7, "S2": 5.6}


def test_undated_uploads_are_one_question(homework):
    homework.grade(uploads(homework))
    homework.review("a")
    assert homework.exported() == {"S1": 7, "S2": 7}


def test_an_old_worksheet_does_not_date_a_new_upload(homework):
    homework.grade(uploads(homework, TYPED.replace("0.375", "0.9")), worksheet(homework, ASHA, BEN))
    homework.grade(uploads(homework))
    assert homework.exported() == {"S2": 5.6}
    homework.grade(worksheet(homework, (*ASHA[:3], "Dienstag, 16. März 2027, 18:00"), BEN))
    assert homework.exported() == {"S1": 5, "S2": 5.6}


def test_a_worksheet_of_other_people_dates_nothing(homework):
    homework.grade(uploads(homework), worksheet(homework, (5, *BEN[1:]), (6, *ASHA[1:])))
    assert homework.exported() == {}


def test_a_late_canvas_upload_does_not_borrow_an_earlier_time(homework):
    homework.grade(form(homework, (late(0), "S1", *SLIP)))
    homework.grade(homework.file("raoasha_LATE_77_12399_a.txt", TYPED))
    assert homework.exported() == {}
    homework.review("1")
    assert homework.exported() == {"S1": 6.3}


def test_the_worksheet_tells_namesakes_apart(tmp_path):
    twins = [Student(f"S{n}", "Wei Li", {"Email": f"li{n}@example.edu"}) for n in (1, 2)]
    course = Course(tmp_path, students=twins)
    course.file("all/Wei Li_5_assignsubmission_file/a.txt", TYPED.replace("0.375", "0.9"))
    course.file("all/Wei Li_6_assignsubmission_file/a.txt", TYPED)
    rows = (5, "Wei Li", "li2@example.edu", ASHA[3]), (6, "Wei Li", "li1@example.edu", BEN[3])
    assert course.scores(tmp_path / "all", worksheet(course, *rows)) == {"S1": 7, "S2": 5}


def test_stray_text_in_the_earlier_version_is_shown(homework):
    homework.file("in/Test_S1_attempt_2027-03-12-09-00-00_a.txt", "Share: 0.375\n1a: 800\n2a: 42")
    homework.file("in/Test_S1_attempt_2027-03-13-09-00-00_a.txt", TYPED)
    (case,) = homework.grade(homework.home / "in")["review"]
    assert case["kind"] == "conflict"
    homework.review("b", "q")
    assert [each["kind"] for each in homework.grade()["review"]] == ["stray"]


def test_a_mark_won_on_appeal_is_not_lost_to_a_late_resubmission(homework):
    homework.grade(form(homework, (late(0), "S1", *SLIP)))
    homework.review(options=("--student", "S1", "--part", "1b", "--mark", "2"))
    homework.grade(form(homework, (late(1), "S1"), name="again.csv"))
    assert homework.exported() == {"S1": 7}
    homework.review(options=("--student", "S1", "--part", "1b", "--mark", "1"))
    homework.review("a")
    assert homework.exported() == {"S1": 7 - 0.7}


@pytest.mark.parametrize(
    ("name", "is_late"),
    [
        ("Test_S1_attempt_2027-03-15-09-00-00_a.pages", True),
        ("raoasha_LATE_77_12399_a.pages", True),
        ("Test_S1_attempt_2027-03-12-09-00-00_a.pages", False),
    ],
)
def test_typing_up_a_late_upload_does_not_make_it_on_time(homework, name, is_late):
    homework.grade(homework.file(name, "?"), homework.file("S1.txt", TYPED))
    homework.review("i", "3")
    assert homework.exported() == {"S1": 4.9 if is_late else 7}
