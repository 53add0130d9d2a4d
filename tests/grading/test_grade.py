import shutil
import zipfile

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.exams.record import save_record
from qbank.exams.roster import Student
from qbank.exams.sheet import NO_KEYS, pack
from qbank.grading import grade as grading
from tests.grading.marked_course import DOUBLE, RIGHT, SHARE, Course


def test_json_follows_the_contract(course):
    # 300 / 750 = 0.4 follows from the wrong total.
    result = course.grade(
        course.answers(("S1", "800", "0.625", ""), ("S2", "750", "0.4", "4 or 2"))
    )
    first, second = result["students"]
    assert (first["student"], first["score"], first["max"]) == ("S1", 2, 7)
    wanted = {"label": "1b", "name": "share", "typed": "0.625", "status": "wrong", "score": 0}
    assert first["parts"][1].items() >= {**wanted, "max": 2, "mistake": "other"}.items()
    assert [part["status"] for part in second["parts"]] == ["wrong", "follow-through", "unreadable"]
    assert result["missing"] == ["007"]
    assert [(case["student"], case["label"]) for case in result["review"]] == [("S2", "2a")]
    assert result["flags"] == []


def test_the_summary_accounts_for_every_file_and_row(course):
    header = ("student", "1a", "1b", "2a", "Remarks")
    rows = [("S1", *RIGHT, "neat"), (), ("S9", *RIGHT, ""), ("S1", *RIGHT, "")]
    course.answers(*rows, name="in/class.csv", header=header)
    (course.home / "in/scan.pdf").write_bytes(b"%PDF")
    (course.home / "in/.DS_Store").write_bytes(b"x")
    said = course.say(course.home / "in")
    assert "3 files with 4 submissions: 1 marked, 2 held for review, 1 explained in the" in said
    assert "class.csv: 3 submissions from 3 rows; passed over 1 row (empty)" in said
    for words in ("columns not used: Remarks", "scan.pdf: unreadable", ".DS_Store: ignored"):
        assert words in said
    assert "Absent, with no grade (2):\n  S2, 007" in said
    assert "handed-in" not in said


def test_long_lists_go_to_a_file_and_workers_give_the_same_marks(tmp_path, monkeypatch):
    course = Course(tmp_path, students=[Student(f"S{n:03}") for n in range(60)])
    path = course.answers(*((f"S{n:03}", "800", "?!", n + 20) for n in range(30)))
    assert len(course.say(path).splitlines()) < 30
    whole = (course.instructor / "summary.txt").read_text(encoding="utf-8")
    assert all(f"S{n:03}" in whole for n in range(60))
    serial = course.outputs()
    monkeypatch.setattr(grading, "SERIAL_BELOW", 0)
    monkeypatch.setattr("qbank.reports.pipeline.SERIAL_BELOW", 0)
    assert course.scores() == {f"S{n:03}": 5 if n == 22 else 2 for n in range(30)}
    assert all(course.outputs()[name] == serial[name] for name in serial if "feedback" in name)


def test_a_student_whose_submission_is_in_doubt_is_neither_missing_nor_graded(course):
    result = course.grade(course.answers(("S1", *RIGHT), ("S1", "1", "1", "1"), ("S2", *RIGHT)))
    assert (result["held"], result["missing"]) == (["S1"], ["007"])
    rows = [(r["status"], r["score"], r["awaiting review"]) for r in course.table("gradebook.csv")]
    assert rows == [("in review", "", "1"), ("marked", "7", "0"), ("absent", "", "0")]


def test_a_part_answered_twice_goes_to_review_even_if_both_could_be_read_as_one(course):
    path = course.home / "one.txt"
    path.write_text("student: S1\n1a: 800\n1a: 801\n2a: 42\n")
    assert [case["label"] for case in course.grade(path)["review"]] == ["1a"]


def test_marks_outlast_the_downloads(course):
    folder = course.home / "downloads"
    (folder / "S1").mkdir(parents=True)
    (folder / "S1/answers.txt").write_text("1a: 800\n")
    with zipfile.ZipFile(folder / "lms.zip", "w") as packed:
        packed.writestr("S2.txt", "2a: 42\n")
    assert course.scores(folder / "S1/answers.txt", folder / "lms.zip") == {"S1": 2, "S2": 3}
    shutil.rmtree(folder)
    assert course.scores() == {"S1": 2, "S2": 3}


def test_a_rerun_says_whose_marks_changed(course):
    assert "changed" not in course.say(course.answers(("S1", *RIGHT), ("S2", *RIGHT)))
    assert "No marks have changed" in course.say()
    assert not (course.instructor / "previous").exists()
    said = course.say(course.answers(("S1", *RIGHT), ("S2", "800", "0.375", "41")))
    assert "since the last run (1):\n  S2: 7 / 7 → 4 / 7 (2a)" in said


def test_the_wrong_file_changes_nothing(course):
    assert "no answers have been marked" in course.refusal()
    course.say(course.answers(("S1", *RIGHT)))
    shopping = course.answers(("eggs", "6"), name="list.csv", header=("item", "count"))
    assert "No answers were found" in course.refusal(shopping)
    assert "Did you mean 'class.csv'?" in course.refusal(course.home / "clas.csv")
    assert "holds the exam's own keys" in course.refusal(course.home)
    assert course.scores() == {"S1": 7}


def test_numbered_versions(tmp_path):
    course = Course(tmp_path, students=["V1", "V2"])
    path = course.answers(("V2", *RIGHT), header=("sheet", "1a", "1b", "2a"))
    assert course.scores(path) == {"V2": 7}
    course.review(options=("--student", "V2", "--part", "2a", "--mark", "1"))
    assert course.gradebook() == {"V2": "5"}


def test_the_frozen_key_rules_if_the_working_ever_disagrees(course):
    def rekeyed(sheet):
        first, second = sheet.questions
        key = msgspec.structs.replace(second.parts[0], answer="43", value=43, exact="43")
        packed = pack((first, msgspec.structs.replace(second, parts=(key,), keys=NO_KEYS)))
        return msgspec.structs.replace(sheet, packed=packed)

    record = course.record
    sheets = tuple(map(rekeyed, record.sheets))
    save_record(course.out, type(record)(record.blueprint, record.exam_text, b"", (), sheets))
    result = course.grade(course.answers(("S1", "", "", "43"), ("S2", "", "", "42")))
    assert [student["parts"][2]["status"] for student in result["students"]] == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 99}', "newer qbank"), ('{"format": 1, "fi', "damaged")]
)
def test_a_strange_state_is_refused(course, text, message):
    (course.instructor / "grading.json").write_text(text)
    assert message in course.refusal(course.answers(("S1", *RIGHT)))


def optional(*questions):
    entries = "".join(f"[[section.question]]\n{question}\n" for question in questions)
    return f"[[section]]\nanswer_any = 2\n{entries}"


FOUR = DOUBLE.replace("marks = 3", "marks = 4")


def test_the_best_two_of_three_count(tmp_path):
    course = Course(tmp_path, optional(SHARE, FOUR, FOUR))
    path = course.answers(("S1", "800", "0.9", "42", "42"), ("S2", "", "", "", "1"))
    first, second = course.grade(path)["students"]
    assert [(student["score"], student["max"]) for student in (first, second)] == [(8, 8), (0, 8)]
    assert [part["counts"] for part in first["parts"]] == [False, False, True, True]
    assert second["parts"][3]["counts"]
    assert course.table("gradebook.csv")[0]["1a"] == "not counted"
    assert b"2 / 4, not counted" in course.outputs()["feedback/S1.html"]


@settings(max_examples=12)
@given(st.lists(st.booleans(), min_size=4, max_size=4), st.sampled_from(["", "1b", "2"]))
def test_optional_questions_stay_fair_when_one_is_voided(tmp_path_factory, right, void):
    course = Course(tmp_path_factory.mktemp("any"), optional(SHARE, FOUR, FOUR))
    typed = [key if good else "9" for key, good in zip((*RIGHT, "42"), right, strict=True)]
    path = course.answers(("S1", *typed), ("S2", "1", "", "", ""))
    first, other = course.grade(path, *(("--void", void) if void else ()))["students"]
    a, b, second, third = right
    earned, wanted = {
        "": ([2 * a + 2 * b, 4 * second, 4 * third], 2),
        "1b": ([4 * a, 4 * second, 4 * third], 2),
        "2": ([2 * a + 2 * b, 4 * third], 1),
    }[void]
    assert (
        first["score"] == sum(sorted(earned)[-wanted:]) == sum(p["score"] for p in first["parts"])
    )
    assert first["max"] == other["max"] == 4 * wanted


def test_files_as_handed_out_take_one_line_of_the_summary(course):
    (course.home / "in").mkdir()
    for who in ("S1", "S2", "007"):
        (course.home / f"in/{who}.txt").write_text(f"student: {who}\n\n# Total\n1a: 800\n")
    said = course.say(course.home / "in")
    assert "3 marked.\n  3 files with one submission each\n\n" in said


def test_a_forms_own_columns_are_listed_in_a_few_words(course):
    header = ("student", "1a", "1a [Score]", "1b", "Points - 1b", "Twice as many?")
    said = course.say(course.answers(("S1", "800", "0", "", "0", "42"), header=header))
    assert "columns not used: Twice as many?, the form's own scores and feedback" in said
