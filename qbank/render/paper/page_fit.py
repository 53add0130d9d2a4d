"""Guesses at how much of a page a question needs, to decide what can be kept together."""

from typing import NamedTuple

from qbank.render.paper.paper import Options, Problem

_PAGE, _FIRST_PAGE = 235, 150
"""Millimetres free for questions, on the shorter of A4 and Letter."""
_LINE, _BOX = 5, 11
_LONGEST_TEXT = 180
WRITING_LINE = 8.5


class PageFit(NamedTuple):
    working: int
    """Millimetres to leave for calculation, at the least."""
    text_held: bool
    parts_held: bool
    working_held: bool
    """Whether the question, down to and including this, is short enough to keep on one page."""


def page_fit(problem: Problem, *, first: bool, most_working: int) -> PageFit:
    """How a question fits its page. The `first` must also fit under the exam's heading."""
    working = problem.working and min(14 + 4 * problem.working, most_working)
    text = _height(problem.restated, problem.sole_options)
    asked = text + sum(_BOX + WRITING_LINE * item.part.lines for item in problem.parts)
    page = _FIRST_PAGE if first else _PAGE
    if asked <= page < asked + working:  # Less space beside the question beats more overleaf.
        working = max(int(page - asked), working // 2)
    return PageFit(
        working, text <= min(page, _LONGEST_TEXT), asked <= page, asked + working <= page
    )


def is_short(problem: Problem) -> bool:
    """Whether the question can be restated on one page."""
    return _height(problem.restated, problem.sole_options) <= _LONGEST_TEXT


def _height(text: str, options: Options) -> float:
    return _LINE * (_lines(text) + sum(_lines(each) for _, each in options))


def _lines(markdown: str) -> float:
    lines = [line for line in markdown.split("\n") if not line.startswith('{"')]
    prose = sum(1.2 + len(line) // 95 if line else 0.4 for line in lines)
    return prose + 13 * markdown.count("```figure") + 1.5 * markdown.count("\\\\")
