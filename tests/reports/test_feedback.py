"""Feedback reuses the fragments kept at issue, and must read just as if it had not."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.cli import cli
from tests.exams.small_course import SHARE, exam_text, make_bank

FRAGMENTS = Path("out/instructor/fragments")
QUESTIONS = ('use = "share"\ngiven = { a = 300, b = 500 }', 'use = "share"', 'use = "kappa"')
QUESTIONS += ('use = "essay"\nmarks = 5',)


def run(command):
    result = CliRunner().invoke(cli, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def feedback(options=""):
    run(f"grade out answers.csv {options}")
    return Path("out/instructor/feedback/S1.html").read_text(encoding="utf-8")


def afresh():
    shutil.rmtree(FRAGMENTS)
    return feedback()


@pytest.fixture
def issued(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_bank(tmp_path)
    Path("exam.toml").write_text(exam_text(*QUESTIONS))
    Path("roster.csv").write_text("student\nS1\nS2\n")
    Path("answers.csv").write_text("student,1a\nS1,800\n")
    run("generate exam.toml --roster roster.csv --out out --format html")


def test_fragments_are_reused_and_the_feedback_is_the_same(issued, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("qbank.exams.printing.fragments.set_out", None)
        copied = feedback()
    assert "<mn>0.375</mn>" in copied and copied == afresh()


def test_a_damaged_or_exchanged_file_does_not_reach_the_student(issued):
    path, before = FRAGMENTS / "S1.json.gz", feedback()
    whole = path.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", whole[:middle], flipped, (FRAGMENTS / "S2.json.gz").read_bytes()):
        path.write_bytes(content)
        assert feedback() == before


def test_a_corrected_question_is_worked_again(issued):
    Path("templates/own/share.md").write_text(SHARE.replace('"a / total"', '"a / b"'))
    corrected = feedback("--corrected share")
    assert "<mn>0.375</mn>" not in corrected and "<mn>0.600</mn>" in corrected
    assert corrected == afresh()


def test_a_model_answer_follows_amended_marks(issued):
    assert "scaled to 5 in this exam" in feedback()
    Path("exam.toml").write_text(Path("exam.toml").read_text().replace("marks = 5", "marks = 7"))
    assert "scaled to 7 in this exam" in feedback("--exam exam.toml")
