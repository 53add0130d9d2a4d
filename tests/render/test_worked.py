"""Feedback copies the issued solutions, and must read just as if it had not."""

import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.cli import cli
from qbank.render.html.worked import sealed, unsealed
from tests.exams.small_course import SHARE, exam_text, make_bank

SOLUTIONS = Path("out/instructor/solutions")
QUESTIONS = ('use = "share"\ngiven = { a = 300, b = 500 }', 'use = "share"', 'use = "kappa"')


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


def test_solutions_are_copied_and_the_feedback_is_the_same(issued, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("qbank.questions.text.prose.solution_text", None)
        copied = feedback()
    assert "<mn>0.375</mn>" in copied and copied == afresh()


def test_an_edited_or_exchanged_page_does_not_reach_the_student(issued):
    page, before = SOLUTIONS / "S1.html", feedback()
    page.write_bytes(page.read_bytes().replace(b"0.375", b"0.999"))
    assert feedback() == before
    (SOLUTIONS / "S2.html").replace(page)
    assert feedback() == before


def test_a_corrected_question_is_worked_again(issued):
    Path("templates/own/share.md").write_text(SHARE.replace('"a / total"', '"a / b"'))
    corrected = feedback("--corrected share")
    assert "<mn>0.375</mn>" not in corrected and "<mn>0.600</mn>" in corrected
    assert corrected == afresh()


def test_a_page_cut_short_anywhere_gives_nothing():
    page = sealed("<p>one</p>", "first") + sealed("<p>two</p>", "second")
    assert [unsealed(page, basis) for basis in ("second", "third")] == ["<p>two</p>", None]
    assert {unsealed(page[:end], "second") for end in range(len(page))} == {None}
