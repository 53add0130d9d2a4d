"""Feedback reuses fragments of the solutions page, and must read just as if it had not."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.cli import cli
from tests.exams.small_course import SHARE, exam_text, make_bank

SOLUTIONS = Path("out/instructor/solutions")
QUESTIONS = ('use = "share"\ngiven = { a = 300, b = 500 }', 'use = "share"', 'use = "kappa"')
QUESTIONS += ('use = "essay"\nmarks = 5',)


def run(command):
    result = CliRunner().invoke(cli, command, catch_exceptions=False)
    assert result.exit_code == 0, result.output


def feedback(options=""):
    run(f"grade out answers.csv {options}")
    return Path("out/instructor/feedback/S1.html").read_text(encoding="utf-8")


def afresh():
    shutil.rmtree(SOLUTIONS)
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
    path, before = SOLUTIONS / "S1.html", feedback()
    whole = path.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    edited = whole.replace(b"<mn>0.375</mn>", b"<mn>0.999</mn>")
    unsealed = edited[: edited.index(b"<!--seal")].replace(b"<!--fragment-->", b"")
    others = (SOLUTIONS / "S2.html").read_bytes()
    for content in (b"", whole[:middle], flipped, edited, unsealed, others):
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


def test_an_answer_cannot_pass_for_the_place_of_a_fragment(issued):
    Path("answers.csv").write_text("student,1a,4a\nS1,<!--fragment-->,<!--fragment-->\n")
    page = feedback()
    assert page.count("&lt;!--fragment--&gt;") == 2 and "<!--" not in page
    assert page.index("<mn>0.375</mn>") < page.index('id="q2"')
