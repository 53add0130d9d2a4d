"""Written answers, which the student marks against the rubric."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from qbank.drill.terminal import Quit, Terminal
from qbank.questions.variant.prose import solution_text
from qbank.questions.variant.variant import Variant
from qbank.render.terminal.convert import to_terminal
from qbank.render.terminal.plain import to_plain
from qbank.words import counted


def drafts(terminal: Terminal, first_line: str) -> Iterator[str]:
    """The answer after each line. At a terminal it runs on to an empty one; a pipe gives one."""
    yield (text := first_line)
    with suppress(Quit):  # Ctrl-D is another way to say that the text is complete
        while terminal.interactive and text and (line := terminal.read("… ")):
            yield (text := f"{text}\n{line}")


def self_mark(terminal: Terminal, variant: Variant) -> Fraction | None:
    """The share of the marks claimed, or None if the student claims nothing either way."""
    rubric = variant.parts[0].rubric
    if model := solution_text(variant, rubric=False):
        terminal.print()
        terminal.say("The answer" if variant.template.card else "A model answer", "bold underline")
        terminal.print("", to_terminal(model))
    terminal.print()
    if variant.template.card and terminal.interactive:
        return _recalled(terminal)
    terminal.say("Which of these points did you make?", "bold")
    for number, point in enumerate(rubric, 1):
        worth = counted(float(point.marks), "mark")
        terminal.say(f"{to_plain(point.point)} ({worth})", lead=f"  {number}  ", lead_style="bold")
    made = _points_made(terminal, len(rubric))
    if made is None:
        terminal.say("Left unmarked.", lead="  ")
        return None
    earned, most = sum(rubric[n - 1].marks for n in made), sum(point.marks for point in rubric)
    terminal.say(
        f"You gave yourself {float(earned):g} of {counted(float(most), 'mark')}.", lead="  "
    )
    return Fraction(earned) / most


def _spelt_out(span: re.Match[str]) -> str:
    """The numbers of a span such as `1-4`. One that runs backwards stays as it is."""
    return " ".join(map(str, range(int(span[1]), int(span[2]) + 1))) or span[0]


def _recalled(terminal: Terminal) -> Fraction | None:
    while True:
        reply = terminal.ask("Did you recall it? y or n › ", {"skip": "leave it unmarked"})
        if reply.command:
            return None
        if reply.text.lower() in ("y", "yes", "n", "no"):
            return Fraction(1 if reply.text.lower().startswith("y") else 0)
        terminal.say("Type y or n.", lead="  ")


def _points_made(terminal: Terminal, count: int) -> set[int] | None:
    numbers = {str(number) for number in range(1, count + 1)}
    while True:
        if terminal.interactive:
            reply = terminal.ask("their numbers, all or none › ", {"skip": "leave it unmarked"})
            if reply.command:
                return None
            line = reply.text
        else:
            line = terminal.read_if("points", "points 1 2, points all or points none › ")
            if not line:
                return None
        listed = re.sub(r"\b(\d\d?) ?(?:[-–]|to) ?(\d\d?)\b", _spelt_out, line.lower())
        words = set(re.findall(r"[^\s,;]+", listed)) - {"points", "and"}
        if words in ({"none"}, {"0"}):
            return set()
        if words == {"all"} or (words and words <= numbers):
            return set(map(int, numbers if "all" in words else words))
        terminal.say(f"Give numbers from 1 to {count}, or all, or none.", lead="  ")
