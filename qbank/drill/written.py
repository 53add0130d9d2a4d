"""Written answers, which the student marks against the rubric."""

import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from qbank.drill.desk import Desk, Leave
from qbank.questions.variant.variant import Variant
from qbank.render.terminal.convert import to_plain, to_terminal
from qbank.words import counted


def drafts(desk: Desk, first_line: str) -> Iterator[str]:
    """The answer after each line. At a terminal it runs on to an empty one; a pipe gives one."""
    yield (text := first_line)
    with suppress(Leave):  # Ctrl-D is another way to say that the text is complete
        while desk.live and text and (line := desk.read("… ")):
            yield (text := f"{text}\n{line}")


def self_mark(desk: Desk, variant: Variant) -> Fraction | None:
    """The share of the marks claimed, or None if the student claims nothing either way."""
    rubric = variant.parts[0].rubric
    if model := variant.page.fill(variant.template.source.solution).strip():
        desk.print()
        desk.say("A model answer", "bold underline")
        desk.print("", to_terminal(model))
    desk.print()
    desk.say("Which of these points did you make?", "bold")
    for number, point in enumerate(rubric, 1):
        worth = counted(float(point.marks), "mark")
        desk.say(f"{to_plain(point.point)} ({worth})", lead=f"  {number}  ", lead_style="bold")
    made = _points_made(desk, len(rubric))
    if made is None:
        desk.say("Left unmarked.", lead="  ")
        return None
    earned, most = sum(rubric[n - 1].marks for n in made), sum(point.marks for point in rubric)
    desk.say(f"You gave yourself {float(earned):g} of {counted(float(most), 'mark')}.", lead="  ")
    return Fraction(earned) / most


def _points_made(desk: Desk, count: int) -> set[int] | None:
    numbers = {str(number) for number in range(1, count + 1)}
    while True:
        if desk.live:
            reply = desk.ask("their numbers, all or none › ", {"skip": "leave it unmarked"})
            if reply.command:
                return None
            line = reply.text
        else:
            line = desk.read_if("points", "points 1 2, points all or points none › ")
            if not line:
                return None
        words = set(re.findall(r"[^\s,;]+", line.lower())) - {"points", "and"}
        if words in ({"none"}, {"0"}):
            return set()
        if words == {"all"} or (words and words <= numbers):
            return set(map(int, numbers if "all" in words else words))
        desk.say(f"Give numbers from 1 to {count}, or all, or none.", lead="  ")
