"""Who handed it in, and what its answers fit, outrank the ID that was typed."""

import zipfile

import pytest

from qbank.exams.roster import Student
from tests.grading.marked_course import Course

NAMES = {"S001": "Asha Rao", "S002": "Ben Okafor", "S003": "Chloé Li"}
CLASS = [Student(who, name, {"Email": f"{who}@u.edu"}) for who, name in NAMES.items()]
QUESTIONS = ('use = "share"\nmarks = 4', 'use = "quick-0"\nmarks = 3', 'use = "quick-1"\nmarks = 3')
LABELS = ("1a", "1b", "2a", "3a")
FORM = ("Timestamp", "Student ID", *LABELS)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path, *QUESTIONS, students=CLASS)


def right(course, owner):
    """Worked from the numbers on the sheet."""
    sheet = next(sheet for sheet in course.record.sheets if sheet.owner == owner)
    first, *others = (question.variant.given_json() for question in course.record.questions(sheet))
    total = first["a"] + first["b"]
    return total, f"{first['a'] / total:.3f}", *(2 * given["n"] for given in others)


def paper(who, answers, time="10:00"):
    lines = (f"{label}: {answer}\n" for label, answer in zip(LABELS, answers, strict=True))
    return f"student: {who}\nsaved: 2027-03-16T{time}:00+00:00\n{''.join(lines)}"


def uploads(course, texts):
    with zipfile.ZipFile(course.home / "lms.zip", "w") as packed:
        for at, (who, text) in enumerate(texts.items()):
            packed.writestr(f"{NAMES[who]}_{at}_assignsubmission_file/answers.txt", text)
    return course.home / "lms.zip"


def test_an_upload_cannot_speak_for_classmates_or_hold_up_their_grades(course):
    texts = {who: paper(who, right(course, who)) for who in NAMES}
    texts["S002"] += paper("S001", "1111", "11:00") + paper("S003", "1111", "11:00")
    review = course.grade(uploads(course, texts))["review"]
    assert [case["concerns"] for case in review] == [["S002"], ["S002"]]
    assert course.exported() == {"S001": 10, "S003": 10}


def test_papers_pasted_into_one_emailed_file_replace_nobodys_own(course):
    course.file("in/first.txt", paper("S001", right(course, "S001")))
    course.file(
        "in/second.txt", paper("S002", right(course, "S002")) + paper("S001", "1111", "11:00")
    )
    assert course.grade(course.home / "in")["held"] == ["S001"]


def test_the_lms_folder_beats_a_classmates_id_typed_inside(course):
    texts = {who: paper("S001", right(course, who)) for who in ("S001", "S002")}
    course.say(uploads(course, texts))
    assert course.exported() == {"S001": 10, "S002": 10}


def test_a_forms_login_beats_a_classmates_id_typed_inside(course):
    rows = [("2027/03/16 10:00", "S001", *right(course, "S001"), "S001@u.edu")]
    rows += [("2027/03/16 10:05", "S001", *right(course, "S002"), "S002@u.edu")]
    rows += [("2027/03/16 10:06", "S001", *"1111", "S003@u.edu")]
    result = course.grade(course.answers(*rows, header=(*FORM, "Email Address")))
    assert (result["held"], course.exported()) == (["S003"], {"S001": 10, "S002": 10})


@pytest.mark.parametrize("together", [True, False])
def test_a_resubmission_that_fits_a_classmates_sheet_goes_to_review(course, together):
    rows = [(f"2027/03/16 10:0{n}", "S001", *right(course, f"S00{n}")) for n in (1, 2)]
    for some in [rows] if together else [rows[:1], rows[1:]]:
        result = course.grade(course.answers(*some, header=FORM))
    (case,) = result["review"]
    assert (case["choices"][0], result["held"], course.exported()) == ("S002", ["S002"], {})
    course.review("a")
    assert course.exported() == {"S001": 10, "S002": 10}


def test_swapped_sheets_go_to_review_and_a_copy_is_marked_as_it_stands(course):
    rows = [("S001", *right(course, "S002")), ("S002", *right(course, "S001"))]
    course.say(course.answers(*rows, ("S003", *right(course, "S003"))))
    assert course.exported() == {"S003": 10}
    course.review("c", "c")
    assert course.exported() == dict.fromkeys(NAMES, 10)
    rows = [(who, *right(course, "S001")) for who in ("S001", "S002")]
    course.say("--only", course.answers(*rows[:1], (*rows[1][:-1], 1)))
    assert course.exported() == {"S001": 10, "S002": 0}


def test_an_unknown_id_is_offered_the_sheet_that_it_fits(course):
    (case,) = course.grade(course.answers(("nobody", *right(course, "S003"))))["review"]
    assert (case["choices"][0], case["concerns"]) == ("S003", ["S003"])


@pytest.mark.parametrize("codes", [True, False])
def test_answers_to_another_issue_of_the_exam_are_held(course, tmp_path, codes):
    other = Course(tmp_path / "other", *QUESTIONS, students=CLASS, seed=2)
    rows = [(s.owner, s.code if codes else "", *right(other, s.owner)) for s in other.record.sheets]
    result = course.grade(course.answers(*rows, header=("student", "sheet", *LABELS)))
    assert {case["kind"] for case in result["review"]} == {
        "disagreement" if codes else "other-exam"
    }
    assert course.exported() == {}
    course.say(course.answers(*((who, *right(course, who)) for who in NAMES)))
    assert course.exported() == dict.fromkeys(NAMES, 10)


def test_the_wrong_version_number_goes_to_review(tmp_path):
    course = Course(tmp_path, *QUESTIONS, students=["V001", "V002"])
    header = ("student", "sheet", *LABELS)
    course.say(course.answers(("Ana", "V001", *right(course, "V002")), header=header))
    assert course.exported() == {}
    course.review("a")
    assert course.exported() == {"Ana": 10}


def test_a_weak_paper_under_a_classmates_id_replaces_nothing(tmp_path):
    course = Course(tmp_path, *QUESTIONS, *QUESTIONS[1:], students=CLASS)
    weak = (*right(course, "S002")[:2], 1, 2, 3, 4)
    rows = [
        ("2027/03/16 10:00", "S001", *right(course, "S001")),
        ("2027/03/16 10:05", "S001", *weak),
    ]
    (case,) = course.grade(course.answers(*rows, header=(*FORM, "4a", "5a")))["review"]
    assert (case["choices"][0], course.scores()) == ("S002", {"S001": 16})


@pytest.fixture
def issues(tmp_path):
    """Two issues of a paper with twelve numbers, out of 30. The first has S001's and S002's."""
    course, other = (
        Course(tmp_path / str(seed), *QUESTIONS * 3, students=CLASS, seed=seed) for seed in (1, 2)
    )
    course.say(course.answers(*((who, *worked(course, who)) for who in ("S001", "S002"))))
    return course, other


def worked(course, owner):
    sheet = next(sheet for sheet in course.record.sheets if sheet.owner == owner)
    answers = []
    for question in course.record.questions(sheet):
        given = question.variant.given_json()
        if "n" in given:
            answers.append(2 * given["n"])
        else:
            total = given["a"] + given["b"]
            answers += [total, f"{given['a'] / total:.3f}"]
    return answers


@pytest.mark.parametrize(
    ("who", "reply", "grades"), [("S003", "a", {"S003": 0}), ("S003", "i", {}), ("S001", "i", {})]
)
def test_one_late_paper_of_another_issue_is_held(issues, who, reply, grades):
    course, other = issues
    (case,) = course.grade(course.answers((who, *worked(other, who)), name="late.csv"))["review"]
    assert (case["kind"], case["student"]) == ("other-exam", who)
    assert who not in course.exported()
    course.review(reply)
    assert course.exported() == {"S001": 30, "S002": 30, **grades}


def test_the_right_paper_ends_the_doubt_about_a_late_one(issues):
    course, other = issues
    for issue in (other, course):
        course.say(course.answers(("S003", *worked(issue, "S003")), name="late.csv"))
    assert course.exported() == dict.fromkeys(NAMES, 30)


@pytest.mark.parametrize("sign", ["two right", "its code", "few numbers", "with the class"])
def test_a_weak_paper_is_not_taken_for_another_issues(issues, sign):
    course, _ = issues
    answers, code, score = [7] * 12, "", 0
    if sign == "two right":
        answers[2:4], score = worked(course, "S003")[2:4], 3 + 3
    elif sign == "its code":
        code = course.record.sheets[2].code
    elif sign == "few numbers":
        answers[:3] = "---"
    rows, options = [("S003", code, *answers)], ()
    if sign == "with the class":
        rows, options = [*rows, ("S001", "", *worked(course, "S001"))], ("--only",)
    header = ("student", "sheet", *course.record.labels())
    course.say(*options, course.answers(*rows, header=header, name="late.csv"))
    assert course.exported()["S003"] == score


@pytest.mark.parametrize(("reply", "grades"), [("a", {"S003": 0}), ("i", {})])
def test_an_upload_for_another_course_is_no_final_zero(issues, reply, grades):
    course, _ = issues
    text = "Stats homework 2\n1a) 0.25\n1b) 42\n2a) 3.1\n"
    upload = course.file("Test_S003_attempt_2027-03-12-09-00-00_a.txt", text)
    (case,) = course.grade(upload)["review"]
    assert (case["kind"], case["student"]) == ("other-exam", "S003")
    course.review(reply)
    assert course.exported() == {"S001": 30, "S002": 30, **grades}
