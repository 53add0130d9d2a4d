"""The guide's transcript is what a student would see today."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.drill.learner import run

DOCS = Path(__file__).parents[2] / "docs"
GUIDE = (DOCS / "students.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "200")


def test_the_quiz(monkeypatch):
    # The transcript starts at the third part.
    typed = iter(["172", "48", *re.findall(r"› (.*)", GUIDE)])

    def keyboard(prompt):
        print(prompt + (line := next(typed, "quit")))
        return line

    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("qbank.drill.terminal.sys", terminal)
    monkeypatch.setattr("builtins.input", keyboard)
    command, shown = re.search(r"```\n\$ qbank (.*?)\n…\n(.*?)…\n```", GUIDE, re.DOTALL).groups()
    assert "Not right" in shown
    assert shown in "\n".join(line.rstrip() for line in run(command).splitlines())


def test_the_piped_answers_are_right():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    answers, command = re.search(r"printf '(.*)\\n' \| qbank (.*)", page).groups()
    assert "Score: 6 of 6" in run(command, *answers.split(r"\n"))
