"""A question with its own boxes and room for working, as calls to assets/booklet.typ."""

import math
from collections.abc import Iterator

from qbank.render.maths.typst import quoted
from qbank.render.paper.instructions import how_to_answer, part_marks
from qbank.render.paper.outline import part_name, title_of
from qbank.render.paper.page_fit import (
    WRITING_LINE,
    PageFit,
    box_rows,
    is_unbroken,
    page_fit,
    texts_across,
)
from qbank.render.paper.paper import Heading, LabelledPart, Problem
from qbank.render.paper.wording import fill
from qbank.render.pdf import calls
from qbank.render.pdf.calls import array, flag

_LARGE = 1.5
"""How much larger the boxes, lines and working space are in large print."""
_TALLEST_FRAME = 175
"""Millimetres. A frame never breaks across pages, so a longer essay has several."""


def booklet_question(heading: Heading, problem: Problem, *, first: bool) -> Iterator[str]:
    """A question as Typst: its text, its parts and then the space for working."""
    words, fit = heading.wording, page_fit(problem, first=first)
    if heading.large:  # Few questions fit on one page, so keeping them whole would only waste it.
        fit = PageFit(round(fit.working * _LARGE), is_unbroken(problem), False, False)
    yield calls.title(title_of(heading, problem))
    shared = problem.shared_options
    columns = texts_across(text for _, text in shared) if shared and not heading.large else 1
    yield calls.kept(problem.text, shared, fit.text_held, columns)
    rows = [(0, [item]) for item in problem.parts] if heading.large else list(box_rows(problem))
    for across, items in rows:
        held = fit.parts_held
        if items[-1] is problem.parts[-1]:
            held = bool(fit.working) and fit.working_held
        if across:
            row = array(_asked(heading, problem, item) for item in items)
            labels = calls.strings(item.label for item in items)
            yield f"#parts-across({flag(held)},{across},{row},{labels})"
        else:
            yield _part(heading, problem, items[0], held)
    if fit.working:
        # Space that may fall overleaf says whose it is.
        whose = "" if fit.working_held else f" · {fill(words.question, number=problem.name)}"
        yield f"#working({quoted(words.working + whose)},{fit.working}mm)"


def writing(heading: Heading, item: LabelledPart) -> str:
    """An essay's ruled frames."""
    gap, lines = WRITING_LINE * (_LARGE if heading.large else 1), max(item.part.lines, 1)
    count = math.ceil(lines * gap / _TALLEST_FRAME)
    return f"#writing({quoted(item.label)},{math.ceil(lines / count)},{gap:.2f}mm)" * count


def _asked(heading: Heading, problem: Problem, item: LabelledPart) -> str:
    """A part's name, prompt, hint and marks."""
    how = how_to_answer(heading.wording, item.part)
    marks = part_marks(heading.wording, problem, item)
    name = part_name(problem, item)
    return f"({quoted(name)},{calls.prompt(item)},{quoted(how)},{quoted(marks)})"


def _part(heading: Heading, problem: Problem, item: LabelledPart, held: bool) -> str:
    asked, alone = _asked(heading, problem, item), len(problem.parts) == 1
    if item.is_essay:
        return ("" if alone else f"#essay-part({asked})") + writing(heading, item)
    scale = _LARGE if heading.large else 1
    box = calls.box(item, item.box.width * scale, scale)
    own = () if problem.shared_options else item.options
    options = calls.options(own) if own else "none"
    if heading.large:
        return f"#large-part({asked},{options},{box})"
    if alone and own and not item.part.prompt:
        return f"#choice({flag(held)},{asked},{options},{box})"
    if own:
        options = calls.options(own, texts_across(text for _, text in own))
    return f"#part({flag(held)},{asked},{options},{box})"
