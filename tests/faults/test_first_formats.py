"""Every version must mark fixtures/exam-v1 like this. Never write that folder afresh.

After issue, question 3's formula was corrected from n / 4 to n / 3 and its marks were raised to 3,
and question 6 was voided. The parts of question 1 and the essay are worth 2, and the others 1.
"""

import hashlib
import json

import pytest

from qbank.exams.deal import deal_class
from qbank.exams.record import load_record

MARKED = {
    "S1": {
        "1a": ("correct", 2),  # 66 + 53 = 119
        "1b": ("correct", 2),  # 55.5%, and 66 / 119 = 0.5546
        "1c": ("correct", 2),  # Red, and 66 > 53
        "2a": ("correct", 1),  # 7 / 2 = 3.5
        "2b": ("correct", 1),  # 3/2
        "2c": ("correct", 1),  # sqrt(14.5), and 3.5² + 1.5² = 14.5
        "3a": ("correct", 3),  # 82 / 3 = 27.333
        "4a": ("correct", 1),  # C is 0.705, and 86 / (86 + 36) = 0.7049
        "5a": ("correct", 1),  # four is even
        "7a": ("correct", 1),  # C, A, D, B is one, two, three, four
        "8a": ("correct", 1),  # twice one is A, two
        "8b": ("correct", 1),  # twice five is C, ten
        "9a": ("correct", 1),  # second quartile, a synonym
        "10a": ("manual", 1.5),  # as decided
    },
    "007": {
        "1a": ("wrong", 0),  # 125, but 88 + 47 = 135
        "1b": ("follow-through", 2),  # 88 / 125 = 0.704
        "1c": ("wrong", 0),  # blue, but 88 > 47
        "2a": ("correct", 1),  # 10 / 2 = 5
        "2b": ("correct", 1),  # 14 / 2 = 7
        "2c": ("imprecise", 0.5),  # 8.6 for √74 = 8.6023
        "3a": ("wrong", 0),  # 22 is 88 / 4, the key before the correction
        "4a": ("wrong", 0),  # D is 0.389 = 35 / 90, the blue share
        "5a": ("correct", 1),  # B is four
        "7a": ("wrong", 0),  # B, C, D, A is two, one, three, four
        "8a": ("correct", 1),  # twice five is C, ten
        "8b": ("wrong", 0),  # B is six, not twice one
        "9a": ("wrong", 0),  # mean
        "10a": ("pending", 0),  # an empty cell in the class's table, so it may be on paper
    },
    "S3": {  # handed in as X9, and matched by a decision
        "1a": ("correct", 2),  # 90 + 25 = 115
        "1b": ("wrong", 0),  # 0.217 = 25 / 115, the blue share
        "1c": ("correct", 2),  # red, and 90 > 25
        "2a": ("correct", 1),  # '9.5 or 95' was decided to be 9.5 = 19 / 2
        "2b": ("correct", 1),  # 17 / 2 = 8.5
        "2c": ("correct", 1),  # √(9.5² + 8.5²) = 12.7475
        "3a": ("correct", 3),  # 70/3
        "4a": ("correct", 1),  # A is 0.449 = 62 / (62 + 76)
        "5a": ("wrong", 0),  # B is five
        "7a": ("correct", 1),  # DCBA is one, two, three, four
        "8a": ("correct", 1),  # twice one is B, two
        "8b": ("correct", 1),  # twice three is A, six
        "9a": ("correct", 1),  # medain, a typo
        "10a": ("pending", 0),
    },
}


def test_the_marks_stay_the_same(issued, run):
    result = json.loads(run("grade", issued, "--json").stdout)
    marked = {
        student["student"]: {
            p["label"]: (p["status"], p["score"]) for p in student["parts"] if p["max"]
        }
        for student in result["students"]
    }
    assert marked == MARKED
    totals = [(student["score"], student["max"]) for student in result["students"]]
    assert totals == [(19.5, 20), (6.5, 20), (15, 20)]
    assert result["students"][2]["parts"][1]["mistake"] == "other-share"
    assert (result["missing"], result["changed"]) == (["S4"], [])
    waiting = [(case["student"], case["label"]) for case in result["review"]]
    assert waiting == [("007", "10a"), ("S3", "10a")]
    assert b"Say what it guards against." in (issued / "instructor/feedback/S1.html").read_bytes()


def test_the_amendments_can_still_be_undone(issued, run):
    students = json.loads(run("grade", issued, "--undo", "all", "--json").stdout)["students"]
    # Question 3 is again n / 4 for 1 mark, which only 007 has. In question 6, only S3 is wrong.
    totals = [(student["score"], student["max"]) for student in students]
    assert totals == [(19.5 - 3 + 1, 19), (6.5 + 1 + 1, 19), (15 - 3, 19)]


def test_the_same_seed_still_deals_the_same_sheets(issued):
    """These hold each form of concept question, and a numerical set as multiple choice."""
    record = load_record(issued)
    again = deal_class(record.blueprint, [sheet.student for sheet in record.sheets])
    for was, now in zip(record.sheets, again, strict=True):
        assert now.code == was.code
        assert [question.draw for question in now.questions] == [
            question.draw for question in was.questions
        ]


def test_its_files_are_restored_without_a_path_from_this_computer(issued, run, tmp_path, bank):
    exam, roster, late = tmp_path / "exam.toml", tmp_path / "roster.csv", tmp_path / "S5.txt"
    exam.write_bytes(load_record(issued).exam_text.encode())
    roster.write_bytes(b"student\nS1\nS5\n")
    late.write_bytes(b"1a: 1\n")
    run("generate", exam, "--roster", roster, "--out", issued)
    assert b"A red box holds 66 and a blue box 53." in (issued / "students/S1.html").read_bytes()
    run("generate", "model-evaluation", "--versions", 1, "--format", "html", "--out", issued / "b")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        run("grade", issued.name, "--add", late.name, "--exam", exam)
    for folder in (tmp_path, bank.paths["kappa"].parents[2]):
        for path in filter(lambda path: path.is_file(), issued.rglob("*")):
            assert f"{folder.as_posix()}/".encode() not in path.read_bytes(), path


def test_a_named_file_speaks_for_its_student_alone(issued, run, tmp_path):
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/S1.txt").write_bytes(b"student: S1\n1a: 119\n")
    result = json.loads(run("grade", issued, tmp_path / "answers/S1.txt", "--json").stdout)
    assert [student["score"] for student in result["students"]] == [2, 6.5, 15]


def test_students_whom_a_run_had_left_out_come_back(issued, run):
    """Format 1 kept their files under `graded_from`, for --restore."""
    path = issued / "instructor/grading.json"
    state = json.loads(path.read_bytes())["record"] | {"files": []}
    body = json.dumps(state)
    digest = hashlib.sha256(body.encode()).hexdigest()
    path.write_text(f'{{"format": 1, "sha256": "{digest}", "record": {body}}}')
    for _ in range(2):
        students = json.loads(run("grade", issued, "--json").stdout)["students"]
        assert [student["score"] for student in students] == [19.5, 6.5, 15]
