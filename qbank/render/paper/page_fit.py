"""Guesses at how much room things need: what to keep together, and what to set side by side."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from qbank.render.document.markdown import parse_inline
from qbank.render.document.model import Maths
from qbank.render.maths.tree import width
from qbank.render.paper.outline import box_name
from qbank.render.paper.paper import LabelledPart, Options, Problem, Sheet
from qbank.render.paper.positions import BOX_HEIGHT, TEXT_WIDTHS

_PAGE, _FIRST_PAGE = 235, 150
"""Millimetres free for questions, on the shorter of A4 and Letter."""
_LINE, _BOX, _ROW_OF_BOXES = 5, 11, 23
_LONGEST_TEXT, _LONGEST_UNBROKEN = 180, 55
_LEAST_WORKING, _WORKING_A_MINUTE, _MOST_WORKING = 10, 2.7, 80
WRITING_LINE = 7.2
"""The closest that an essay's lines are ruled. They open out to fill a page."""
_ANSWER_ROWS = {"a4": 17, "letter": 15}
BOX_GAP = 3
_BOX_NAME = 4.4
"""The height of the line above each box of an answer sheet."""
_ROW, _TALLEST_IN_A_ROW = _BOX_NAME + BOX_HEIGHT, 11
_COMMAND = re.compile(r"\\[a-z]+(?=[a-z])|[${}_^*]")
"""Markup, which takes no room. A command such as \\theta keeps one letter."""


class PageFit(NamedTuple):
    working: int
    """Millimetres to leave for calculation, at the least."""
    text_held: bool
    parts_held: bool
    working_held: bool
    """Whether the question, down to and including this, is short enough to keep on one page."""


def page_fit(problem: Problem, *, first: bool) -> PageFit:
    """How a question fits a booklet's page. The `first` must also fit under the exam's heading."""
    working = 0
    if problem.working:
        working = min(round(_LEAST_WORKING + _WORKING_A_MINUTE * problem.working), _MOST_WORKING)
    text = _height(problem.restated, problem.sole_options)
    asked = text + sum(
        _ROW_OF_BOXES if across else _BOX + WRITING_LINE * items[0].part.lines
        for across, items in box_rows(problem)
    )
    page = _FIRST_PAGE if first else _PAGE
    if asked <= page < asked + working:  # Less space beside the question beats more overleaf.
        working = max(int(page - asked), working // 2)
    return PageFit(
        working, text <= min(page, _LONGEST_TEXT), asked <= page, asked + working <= page
    )


def box_rows(problem: Problem) -> Iterator[tuple[int, Sequence[LabelledPart]]]:
    """A booklet's parts by rows, each with its number of columns, or 0 for a part on its own."""
    for plain, run in groupby(
        problem.parts, lambda i: i.part.kind.widget == "line" and not (i.options or i.box.bubbles)
    ):
        items = list(run)
        across = _boxes_across(items) if plain and len(items) >= 3 else 0
        step = across or 1
        yield from ((across, items[start : start + step]) for start in range(0, len(items), step))


def _boxes_across(items: Sequence[LabelledPart]) -> int:
    # A short formula is never broken across lines, so a column must be wide enough for it.
    if (formula := max(_widest_formula(item.part.prompt) for item in items)) > 26:
        return 0
    saves_a_row = math.ceil(len(items) / 4) < math.ceil(len(items) / 3)
    if saves_a_row and formula <= 18 and max(len(item.part.prompt) for item in items) <= 70:
        return 4
    return 2 if len(items) == 4 else 3


@lru_cache(maxsize=1024)
def _widest_formula(prompt: str) -> float:
    """The width of the prompt's widest formula, in characters."""
    inlines = parse_inline(prompt) if "$" in prompt else ()
    return max((width(each.row) for each in inlines if isinstance(each, Maths)), default=0)


def texts_across(texts: Iterable[str]) -> int:
    """How many columns suit these options or prompts on a question paper."""
    lengths = [len(_COMMAND.sub("", text)) for text in texts]
    longest, count = max(lengths), len(lengths)
    most = 4 if longest <= 13 else 3 if longest <= 22 else 2 if longest <= 36 else 1
    return math.ceil(count / math.ceil(count / most))


def part_runs(problem: Problem) -> Iterator[tuple[int, list[LabelledPart]]]:
    """A question paper's parts in runs, each with its number of columns.

    A part with options of its own takes the whole width.
    """
    for has_options, run in groupby(problem.parts, lambda item: bool(problem.own_options(item))):
        items = list(run)
        yield 1 if has_options else texts_across(f"{i.part.prompt} [1]" for i in items), items


def is_short(problem: Problem) -> bool:
    """Whether the question can be restated on one page."""
    return _height(problem.restated, problem.sole_options) <= _LONGEST_TEXT


def is_unbroken(problem: Problem) -> bool:
    """Whether the question is so short that little is wasted by keeping it on one page."""
    options = _height("", problem.sole_options) if problem.sole_options else 0
    own = sum(len(problem.own_options(item)) + 1 for item in problem.parts)
    return _height(problem.text, ()) + (options + _LINE * own) / 2 <= _LONGEST_UNBROKEN


def _height(text: str, options: Options) -> float:
    return _LINE * (_lines(text) + sum(_lines(each) for _, each in options))


def _lines(markdown: str) -> float:
    lines = [line for line in markdown.split("\n") if not line.startswith('{"')]
    prose = sum(1.2 + len(line) // 95 if line else 0.4 for line in lines)
    return prose + 13 * markdown.count("```figure") + 1.5 * markdown.count("\\\\")


class AnswerCell(NamedTuple):
    name: str
    item: LabelledPart
    column: int
    span: int
    depth: int
    """How many columns the box takes, and how many rows. Later boxes flow beside a deep one."""


class AnswerGrid(NamedTuple):
    columns: int
    rows: list[list[AnswerCell]]
    """The boxes that start in each row."""

    @property
    def heights(self) -> list[float]:
        shallow = ([c.item.box.height for c in row if c.depth == 1] for row in self.rows)
        return [_BOX_NAME + max(heights, default=BOX_HEIGHT) for heights in shallow]

    def fits(self, paper: str) -> bool:
        return round(sum(self.heights) / _ROW, 6) <= _ANSWER_ROWS[paper]

    def bands(self) -> Iterator[list[tuple[float, AnswerCell]]]:
        """The boxes in groups that no page break may part, each with its drop from their top."""
        band: list[tuple[float, AnswerCell]] = []
        drop, end = 0.0, 0
        for at, (row, height) in enumerate(zip(self.rows, self.heights, strict=True)):
            band += [(round(drop, 2), cell) for cell in row]
            drop, end = drop + height, max([end, *(at + cell.depth for cell in row)])
            if end == at + 1:
                yield band
                band, drop = [], 0.0


def answer_grid(sheet: Sheet, paper: str) -> AnswerGrid:
    """An answer sheet's boxes, in the roomiest arrangement that fits one page, if any does."""
    for columns, grouped in ((4, True), (5, True), (4, False), (5, False)):
        grid = AnswerGrid(columns, _answer_rows(sheet, columns, grouped=grouped))
        if grid.fits(paper):
            break
    return grid


def on_one_page(sheet: Sheet, paper: str) -> Sheet:
    """The sheet with its orders to be written out, if only their grids would cost a second page."""
    if answer_grid(sheet, paper).fits(paper):
        return sheet
    written = in_writing(sheet, lambda item: item.part.kind.ordered)
    return written if answer_grid(written, paper).fits(paper) else sheet


def in_writing(sheet: Sheet, which: Callable[[LabelledPart], bool] = lambda _: True) -> Sheet:
    """The sheet with boxes to write in, in place of these parts' bubbles."""
    problems = (
        replace(problem, parts=tuple(replace(i, in_writing=which(i)) for i in problem.parts))
        for problem in sheet.problems
    )
    return replace(sheet, problems=tuple(problems))


def _answer_rows(sheet: Sheet, columns: int, *, grouped: bool) -> list[list[AnswerCell]]:
    """If `grouped`, a question with several parts shares no row with another."""
    pitch = (TEXT_WIDTHS["a4"] + BOX_GAP) / columns
    rows: list[list[AnswerCell]] = []
    free_from = [0] * columns  # For each column, the first row below all of its boxes.
    row = column = 0
    for problem in sheet.problems:
        apart = grouped and len(problem.parts) > 1
        if apart:
            row, column = max(free_from), 0
        for item in problem.parts:
            if item.is_essay:
                continue
            span, height = math.ceil((item.box.least_width + BOX_GAP) / pitch), item.box.height
            depth = 1 if height <= _TALLEST_IN_A_ROW else math.ceil((_BOX_NAME + height) / _ROW)
            while column + span > columns or max(free_from[column : column + span]) > row:
                row, column = (row, column + 1) if column + span < columns else (row + 1, 0)
            rows += [[] for _ in range(row + depth - len(rows))]
            rows[row].append(AnswerCell(box_name(problem, item), item, column, span, depth))
            free_from[column : column + span] = [row + depth] * span
        if apart:
            row, column = max(free_from), 0
    return rows
