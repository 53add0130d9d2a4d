import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.authoring.new_course import EXAM
from qbank.cli import cli
from qbank.exams.deal import deal_sheet
from qbank.exams.plan import advice, estimated_minutes, plan_exam
from qbank.exams.printing.paper import problems_of
from qbank.exams.spec.exam_file import parse_exam, read_exam, ready_papers
from qbank.questions.template.bank import Bank
from qbank.render.paper.paper import Sheet

MANUAL = Path(__file__).parents[2] / "docs" / "exam-file.md"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda command: CliRunner().invoke(cli, command, catch_exceptions=False)


def test_the_new_course_works_as_it_is(run):
    assert run("init course").exit_code == 0
    result = run("generate course/exam.toml --roster course/roster.csv --out out --format html")
    assert "Issued 3 sheets" in result.stdout
    assert "Note" not in result.stderr
    questions = json.loads(run("key out --json").stdout)["sheets"][0]["questions"]
    assert {part["marks"] for question in questions for part in question["parts"]} == {1, 2}


def test_every_commented_setting_works():
    text = re.sub(r"(?m)^# (?=[\w.]+ = |\[\[)", "", EXAM)
    assert len(plan_exam(parse_exam(text, "exam.toml"), Bank()).slots) == 9


def test_nothing_is_overwritten(run):
    Path("roster.csv").write_text("mine")
    assert run("init .").exit_code == 0
    Path("exam.toml").write_text("edited")
    assert run("init .").exit_code == 1
    assert (Path("roster.csv").read_text(), Path("exam.toml").read_text()) == ("mine", "edited")


def test_starting_from_a_ready_paper(run):
    assert "Did you mean 'midterm'" in run("init course --paper midtrem").stderr
    assert not Path("course").exists()
    run("init course --paper midterm")
    assert read_exam("course/exam.toml").exam == read_exam("midterm").exam


@pytest.mark.parametrize("name", ready_papers())
def test_ready_papers_fit_their_time_and_match_the_manual(name):
    file = read_exam(ready_papers()[name])
    blueprint = plan_exam(file, Bank(), "1")
    assert list(advice(file, blueprint, Bank())) == []
    problems = problems_of(file.exam, blueprint.questions(deal_sheet(blueprint, "S1")))
    row = rf"`{name}` \|.*\| {file.exam.duration} \| {Sheet('', '', '', problems).marks} \|"
    assert re.search(row, MANUAL.read_text(encoding="utf-8"))
    assert 0.6 * file.exam.duration <= estimated_minutes(blueprint) <= file.exam.duration


def test_the_manuals_examples():
    examples = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    plans = [plan_exam(parse_exam(text, "example"), Bank(), "1") for text in examples]
    assert [len(plan.slots) for plan in plans] == [4, 3, 2]
