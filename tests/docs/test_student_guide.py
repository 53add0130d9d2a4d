"""The guide's transcripts are what a student would see today."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.drill.learner import run

GUIDE = (Path(__file__).parents[2] / "docs" / "students.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "200")


def lines(text):
    """Without the date, or the bank's size and the bars that depend on it."""
    steady = re.sub(r"^\w{3} \d\d \w{3}|[▒·]{20} +0 of \d+", "", text, flags=re.M)
    return [line.rstrip() for line in steady.strip().splitlines()]


def test_the_quiz_and_the_progress_after_it(monkeypatch):
    typed = iter(re.findall(r"› (.*)", GUIDE))

    def keyboard(prompt):
        print(prompt + (line := next(typed)))
        return line

    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("qbank.drill.terminal.sys", terminal)
    monkeypatch.setattr("builtins.input", keyboard)
    sessions = re.findall(r"```\n\$ qbank (.*?)\n(.*?)```", GUIDE, re.DOTALL)
    assert [command.split()[0] for command, _ in sessions] == ["quiz", "progress"]
    for command, shown in sessions:
        assert lines(run(command)) == lines(shown)


def test_the_piped_answers_are_right():
    answers, command = re.search(r"printf '(.*)\\n' \| qbank (.*)", GUIDE).groups()
    assert "Score: 6 of 6" in run(command, *answers.split(r"\n"))
