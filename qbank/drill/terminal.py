"""The student's terminal, or the pipe that stands in for it."""

import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.text import Text

from qbank.errors import printable
from qbank.marking.read import Unreadable
from qbank.solver.limits import LimitError
from qbank.words import end_of_input_keys

WIDEST = 100
LONGEST_LINE = 10_000
PART_LINES = 4
"""What a part usually takes: a gap, its prompt, the answer and its mark."""
# The terminal's own red and green suit its background, and a sign always says the same.
GOOD, BAD, QUIET = "bold green", "bold red", "dim"
_ALIASES = {"help": "?", "exit": "quit", "hints": "hint"}
_TUTORING = ("hint", "steps", "solution")
"""The quiz's commands for help, which a mock exam must not take down as an answer."""


class Quit(Exception):
    """The student typed quit, or the input ended."""


class Reply(NamedTuple):
    command: str
    """Empty for an answer."""
    text: str
    """The answer, or what followed the command."""


class Terminal:
    def __init__(self) -> None:
        self.interactive = sys.stdin.isatty()
        """Only a person at a terminal is asked anything but the questions."""
        self.console = Console(highlight=False, markup=False, emoji=False)
        self._unread: str | None = None
        self.lines = 0
        """How many have been shown."""
        self._pinned = range(0)
        if self.interactive:
            with suppress(ImportError):  # the Windows console edits lines itself
                import_module("readline")

    @property
    def width(self) -> int:
        return min(self.console.width, WIDEST)

    def print(self, *blocks: RenderableType, indent: str = "") -> None:
        room = self.console.options.update(width=max(self.width - len(indent), 1))
        for block in blocks or ("",):
            for line in self.console.render_lines(block, room, pad=False, new_lines=True):
                self.console.print(Segments([Segment(indent), *line]))
                self.lines += 1

    def pin(self, first_line: int) -> None:
        """Note that the lines from this one on should stay in view."""
        self._pinned = range(first_line, self.lines)

    @property
    def pin_is_lost(self) -> bool:
        """Whether the pinned lines are scrolling off a screen that has room to show them again."""
        height = self.console.height
        scrolled = self.lines - self._pinned.start > height
        return self.interactive and scrolled and len(self._pinned) + 2 * PART_LINES <= height

    def say(self, text: str, style: str = "", *, lead: str = "", lead_style: str = "") -> None:
        """Print plain text. After a `lead`, later lines are indented to match the first."""
        start = Text.assemble((printable(lead), lead_style))
        room = max(self.width - start.cell_len, 10)
        for line in Text(printable(text), style).wrap(self.console, room, overflow="fold"):
            line.rstrip()
            self.print(Text.assemble(start, line))
            start = Text(" " * start.cell_len)

    def rule(self, title: str) -> None:
        heading = Text.assemble("── ", (printable(title), "bold"), " ")
        self.print("", heading.append("─" * (self.width - heading.cell_len)))

    def read(self, prompt: str) -> str:
        """Read one line. Piped lines are echoed, so that the output reads as a transcript."""
        self.lines += 1
        if self.interactive:
            try:
                return input(prompt)[:LONGEST_LINE].strip()
            except EOFError:
                self.print()
                raise Quit from None
        print(prompt, end="", flush=True)
        line = self._piped_line()
        print(printable(line or ""), flush=True)
        if line is None:
            raise Quit
        return line

    def read_if(self, start: str, prompt: str) -> str:
        """Read the next piped line if it has this start, and otherwise leave it unread."""
        self._unread = self._piped_line()
        return self.read(prompt) if (self._unread or "").lower().startswith(start) else ""

    def _piped_line(self) -> str | None:
        if self._unread is not None:
            line, self._unread = self._unread, None
            return line
        line = rest = sys.stdin.readline(LONGEST_LINE)
        while len(rest) == LONGEST_LINE and not rest.endswith("\n"):
            rest = sys.stdin.readline(LONGEST_LINE)
        return line.lstrip("\ufeff").strip() if line else None

    def ask(self, prompt: str, commands: Mapping[str, str], answers: Collection[str] = ()) -> Reply:
        """An answer or one of `commands`; help, the calculator and quit are dealt with here.

        A command's key may name an argument, as in `go N`. A word among `answers` is taken as an
        answer, and a colon in front makes any word a command.
        """
        arguments = {name.split()[0]: " " in name for name in (*commands, "?", "quit", "calc X")}
        while True:
            line = self.read(prompt)
            word, _, rest = line.removeprefix(":").partition(" ")
            word = _ALIASES.get(word.lower(), word.lower())
            if line.startswith("="):
                word, rest = "calc", line[1:]
            if line.lower() in answers or word not in arguments or (rest and not arguments[word]):
                tutoring = word in _TUTORING and not rest and line.lower() not in answers
                if not (tutoring or (line.startswith(":") and word.isalpha())):
                    return Reply("", line)
                self.say(f"There is no command '{word}' here. ? lists them.", lead="  ")
            elif word == "quit":
                raise Quit
            elif word == "?":
                self._help(commands)
            elif word == "calc":
                self.say(calculate(rest), lead="  ")
            else:
                return Reply(word, rest.strip())

    def agrees(self, question: str) -> bool:
        """Whether the student says yes, which is the default. A pipe is not asked, and says no."""
        while self.interactive:
            word = self.ask(f"{question} [Y/n] ", {}).text.lower()
            if word in ("", "y", "yes", "steps", "n", "no", "next"):
                return not word.startswith("n")
            self.say("Type y or n.", lead="  ")
        return False

    def _help(self, commands: Mapping[str, str]) -> None:
        listed = {
            "= 540/690": "calculator: shows the value and submits nothing (also: calc 540/690)",
            **commands,
            "quit": f"stop; every answer so far is saved (also: Ctrl-C, {end_of_input_keys()})",
        }
        for name, meaning in listed.items():
            self.say(meaning, lead=f"  {name:11}", lead_style="bold")
        self.say(
            "Anything else is your answer, arithmetic included: 0.783, 18/23, 78.3% or "
            "540/(540+150). Arithmetic may use ^, sqrt, ln, log2, exp, sigmoid, tanh, relu, "
            "floor and ceil. What cannot be read costs nothing.",
            lead="  ",
        )


def _value_of(typed: str) -> str:
    from qbank.marking.read.number import read_number
    from qbank.solver.numbers import plain

    values = (plain(reading.value, 8) for reading in read_number(typed.strip()))
    return " or ".join(dict.fromkeys(values))


def worked_out(typed: str) -> str:
    """The value of some arithmetic, or nothing if the text is anything else."""
    try:
        return _value_of(typed)
    except (Unreadable, LimitError):
        return ""


def calculate(typed: str) -> str:
    if not typed.strip():
        return "Put the arithmetic after it, as in = 540/690."
    try:
        return f"= {_value_of(typed)}"
    except (Unreadable, LimitError) as reason:
        return f"That cannot be worked out. {reason}"
