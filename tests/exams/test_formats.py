"""Every version must open fixtures/exam-v1 and exam-v2. Never write those folders afresh."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest
from msgspec import structs

import qbank.exams.spec.exam_file
from qbank.errors import QbankError
from qbank.exams import format_1
from qbank.exams.issue import generate
from qbank.exams.record import RECORD, load_record, save_record
from qbank.exams.roster import Student
from qbank.exams.sheet import pack
from qbank.marking.mark import mark_question
from qbank.render.paper.positions import BoxPosition
from tests.exams.small_course import SHARE, exam_text, make_bank
from tests.faults.conftest import run  # noqa: F401

FIXTURES = Path(__file__).parents[1] / "fixtures"


def roster(folder, *ids):
    (folder / "roster.csv").write_text("\n".join(["student", *ids]))
    return folder / "roster.csv"


def format_of(folder):
    return json.loads((folder / RECORD).read_bytes())["format"]


@pytest.mark.parametrize(
    ("number", "typed", "expected"),
    [
        # The sides are 20/3 and 4, so the diagonal is 10 √(400/9 + 16) = 77.7460.
        (1, {"side": "20/3", "diagonal": "77.746", "longer": "first"}, "correct correct correct"),
        (1, {"diagonal": "77.749"}, "blank correct blank"),  # 10 √(6.667² + 16) = 77.7489
        (1, {"diagonal": "106.667"}, "blank added blank"),  # 10 (20/3 + 4)
        (1, {"side": "3", "diagonal": "50"}, "wrong follow-through blank"),  # 10 √(9 + 16)
        (2, {"slope": "3.5w + sqrt(2)"}, "correct"),  # of 7w²/4 + √2 w
        (2, {"slope": "1.75w + sqrt(2)"}, "no-power"),
        (3, {"share": "C"}, "correct"),  # C is 0.250 = 100 / 400
        (3, {"share": "B"}, "other"),  # B is 0.750 = 300 / 400
        (4, {"answer": "Because."}, "pending"),
    ],
)
def test_format_2_is_marked_the_same(number, typed, expected):
    record = load_record(FIXTURES / "exam-v2")
    marks = mark_question(record.questions(record.sheets[0])[number - 1].variant, typed)
    assert " ".join(mark.mistake or mark.status for mark in marks) == expected


def test_the_record_says_which_question_a_label_belongs_to():
    record = load_record(FIXTURES / "exam-v2")
    numbers = {label: record.number_of(label) for label in record.labels()}
    assert numbers == {"1a": 1, "1b": 1, "1c": 1, "2a": 2, "3a": 3, "4a": 4}


def test_format_2_holds_sub_questions_boxes_and_sets(tmp_path):
    record = load_record(FIXTURES / "exam-v2")
    *others, essay = record.sheets[0].questions
    box = BoxPosition(2, 20.5, 30, 40, 8, (("A", 24, 34),))
    part = structs.replace(essay.parts[0], label="3b", box=box)
    packed = pack((*others, structs.replace(essay, parts=(part,))))
    sheet = structs.replace(record.sheets[0], packed=packed, shared_by=(Student("S9"),))
    first, second, third, fourth = record.blueprint.slots
    slots = (first, second, structs.replace(third, sub=0), structs.replace(fourth, sub=1))
    blueprint = replace(record.blueprint, slots=slots)
    save_record(tmp_path, replace(record, blueprint=blueprint, sheets=(sheet,)))
    again = load_record(tmp_path)
    assert again.sheets == (sheet,)
    assert (again.number_of("3b"), again.slot_of("3b"), again.sheets[0].parts[-1].box) == (
        3,
        3,
        box,
    )


def test_format_1_is_rewritten_only_for_late_students_and_keeps_its_marks(tmp_path, run):  # noqa: F811
    issued = shutil.copytree(FIXTURES / "exam-v1", tmp_path / "issued")
    graded = json.loads(run("grade", issued, "--json").stdout)
    keys = run("key", issued, "--student", "S1", "--json").stdout
    assert (issued / RECORD).read_bytes() == (FIXTURES / "exam-v1" / RECORD).read_bytes()
    (tmp_path / "exam.toml").write_bytes(load_record(issued).exam_text.encode())
    generate(tmp_path / "exam.toml", issued, roster=roster(tmp_path, "S5"))
    assert format_of(issued) == 2
    assert run("key", issued, "--student", "S1", "--json").stdout == keys
    regraded = json.loads(run("grade", issued, "--json").stdout)
    assert (regraded["students"], regraded["missing"]) == (graded["students"], ["S4", "S5"])


@pytest.mark.parametrize("format", [1, 2])
def test_a_late_student_gets_a_ready_paper_as_it_was_issued(tmp_path, monkeypatch, format):
    bank, papers, out = make_bank(tmp_path), tmp_path / "papers", tmp_path / "out"
    papers.mkdir()
    monkeypatch.setattr(qbank.exams.spec.exam_file, "PAPERS", papers)
    if format == 1:
        shutil.copytree(FIXTURES / "exam-v1", out)
        digest = sha256(load_record(out).exam_text.encode()).hexdigest()
        monkeypatch.setitem(format_1._READY_PAPERS, digest, "ready")
    else:
        (papers / "ready.toml").write_text(exam_text('use = "share"'))
        generate("ready", out, roster=roster(tmp_path, "S1"), formats=["html"], bank=bank)
    before = load_record(out)
    for name in ("ready", "another"):
        (papers / f"{name}.toml").write_text(exam_text('use = "few"'))
    (tmp_path / "templates/own/share.md").write_text(SHARE.replace("One box", "No box"))

    with pytest.raises(QbankError, match="differs from the exam that was issued"):
        generate("another", out, roster=roster(tmp_path, "S5"), bank=bank)
    for late in ("S5", "S6"):
        issue = generate("ready", out, roster=roster(tmp_path, late), bank=bank)
        assert issue.added == 1
        assert "'ready' has changed since" in issue.notes[-1]
    after = load_record(out)
    assert (after.exam_text, after.sheets[:-2]) == (before.exam_text, before.sheets)
    assert after.labels(after.sheets[-1:]) == before.labels()
    assert "box holds" in (page := (out / "students/S6.html").read_text(encoding="utf-8"))
    assert "No box" not in page
