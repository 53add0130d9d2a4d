"""The real program, on a pseudo-terminal."""

import os
import re
import signal
import subprocess
import sys
from functools import partial

import pytest

from qbank.drill.history import History

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

import pexpect

pytestmark = pytest.mark.usefixtures("course")
COLOUR = re.compile(r"\x1b\[(?:\d+;)*[349]\d(?:;\d+)*m")
UP, LEFT, BACKSPACE = "\x1b[A", "\x1b[D", "\x7f"


@pytest.fixture
def start():
    children = []

    def spawn(command, **variables):
        env = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        env |= {"TERM": "xterm", **variables}
        arguments = ["-m", "qbank", *command.split()]
        # Tests started in a shell's background inherit an order to ignore Ctrl-C.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        child = pexpect.spawn(
            sys.executable, arguments, env=env, encoding="utf-8", timeout=60, preexec_fn=heed
        )
        child.delaybeforesend = None
        children.append(child)
        return child

    yield spawn
    for child in children:
        child.close(force=True)


def answer(child, prompt, line):
    """Returns what was on the screen before the prompt."""
    child.expect_exact(prompt)
    child.sendline(line)
    return child.before


def finish(child):
    child.expect(pexpect.EOF)
    child.close()
    assert child.exitstatus == 0 and "Traceback" not in child.before
    return child.before


def typed():
    return sorted(answer.typed for attempt in History().read() for answer in attempt.answers)


def test_a_wrong_answer_is_tutored_and_another_offered(start):
    child = start("quiz share")
    answer(child, "places › ", "0.375")
    feedback = answer(child, "places › ", "0.25")
    assert "These are the odds." in feedback and COLOUR.search(feedback)
    answer(child, "find the slip? [Y/n] ", "0.3")
    assert "Type y or n." in answer(child, "find the slip? [Y/n] ", "")
    answer(child, "whole number › ", "12")
    assert "first slip" in answer(child, "places › ", "3/11")
    answer(child, "places › ", "6/11")
    assert "Solution" in answer(child, "q: quit › ", "a")
    assert "Question 2 of 2" in answer(child, "places › ", "3/11")
    assert "red balls" not in answer(child, "places › ", "6/11")
    assert "Solution" not in answer(child, "q: quit › ", "s")
    assert "Solution" in answer(child, "q: quit › ", "")
    assert "Score: 3 of 4" in finish(child)


def test_line_editing_no_colour_and_ctrl_c(start):
    pytest.importorskip("readline")
    child = start("quiz share", NO_COLOR="1")
    answer(child, "places › ", "=3/11")
    answer(child, "places › ", UP + LEFT * 4 + BACKSPACE)
    child.expect_exact("(b)")
    assert "Right." in child.before and not COLOUR.search(child.before)
    child.expect_exact("places › ")
    child.sendintr()
    assert "1 of 1, unfinished" in finish(child)
    assert typed() == ["3/11"]


def test_a_question_that_has_scrolled_away_is_shown_again(start):
    child = start("quiz share", LINES="12")
    answer(child, "places › ", "?")
    answer(child, "places › ", "3/11")
    assert "red balls" in answer(child, "places › ", "quit")
    finish(child)


def test_two_at_once_and_one_killed_lose_no_answer(start):
    quiz, mock = start("quiz share"), start("mock exam.toml")
    answer(mock, "start the clock › ", "")
    answer(quiz, "places › ", "0.273")
    answer(mock, "places › ", "3/11")
    mock.expect_exact("1b")
    mock.kill(signal.SIGKILL)
    answer(quiz, "places › ", "0.545")
    quiz.expect_exact("q: quit › ")
    quiz.sendeof()
    assert "Score: 2 of 2" in finish(quiz)
    assert typed() == ["0.273", "0.545", "3/11"]


def test_a_mock_ends_with_self_marking_and_solutions_one_at_a_time(start):
    child = start("mock exam.toml")
    answer(child, "start the clock › ", "")
    answer(child, "places › ", "go 3")
    answer(child, "own words › ", "First line.")
    answer(child, "… ", "Second line.")
    answer(child, "… ", "")
    answer(child, "one letter › ", "finish")
    answer(child, "all or none › ", "7")
    assert "from 1 to 2" in answer(child, "all or none › ", "all")
    assert "Score: 2 of 8" in answer(child, "Enter: solution 1", "")
    child.expect_exact("The answer is 0.273.")
    answer(child, "q: quit › ", "q")
    finish(child)
    assert typed() == ["First line.\nSecond line."]


def test_the_first_question_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "qbank", "quiz", "confusion-matrix"]
    imports = subprocess.run(command, input=b"", capture_output=True, check=True).stderr.decode()
    loaded = set(re.findall(r"\| +([\w.]+)", imports))
    assert "qbank.drill.tutor" in loaded
    assert not loaded & {"numpy", "sympy", "typst", "qbank.marking.mark"}


@pytest.mark.parametrize(
    ("command", "first"), [("quiz --kind written toys", ()), ("mock exam.toml", ("", "go 3"))]
)
def test_every_line_of_a_written_answer_outlasts_a_kill(start, command, first):
    child = start(command)
    for line in (*first, "line one"):
        child.expect("› ")
        child.sendline(line)
    for line in ("line two", "line three"):
        child.expect("… ")
        child.sendline(line)
    child.expect("… ")
    child.kill(signal.SIGKILL)
    child.wait()
    typed = [answer.typed for attempt in History().read() for answer in attempt.answers]
    assert typed == ["line one\nline two\nline three"]


def test_ctrl_c_asks_before_it_ends_a_mock_and_a_killed_one_resumes(start):
    child = start("mock exam.toml")
    answer(child, "start the clock › ", "")
    child.expect_exact("places › ")
    child.sendintr()
    answer(child, "see marks › ", "")
    answer(child, "places › ", "0.273")
    child.expect_exact("places › ")
    child.kill(signal.SIGKILL)
    child.wait()
    child = start("mock --resume")
    assert "1a:0.273" in answer(child, "start the clock › ", "")
    answer(child, "places › ", "quit")
    answer(child, "see marks › ", "f")
    assert "Score: 2 of 8" in answer(child, "q: quit › ", "q")
    finish(child)
