"""A question in Word with its own boxes and room for working. Lengths are in millimetres."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from qbank.render.paper.instructions import how_to_answer, part_marks
from qbank.render.paper.outline import part_name, title_of
from qbank.render.paper.page_fit import box_rows, page_fit
from qbank.render.paper.paper import LabelledPart, Problem
from qbank.render.paper.wording import Wording
from qbank.render.word import pieces
from qbank.render.word.blocks import Flow, inline_word
from qbank.render.word.markup import TAB, cell, paragraph, row, run, table
from qbank.render.word.package import WordFile
from qbank.render.word.pieces import answer_box, empty, hint, worth

_LABEL, _MARKS, _BOX, _WIDE_BOX, _BOX_HEIGHT = 12, 27, 38, 76, 11


def booklet_question(file: WordFile, problem: Problem, *, first: bool, last: bool) -> Iterator[str]:
    """A question's blocks. The `last` stays on a page with the paper's closing words."""
    fit, words, items = page_fit(problem, first=first), file.words, problem.parts
    beside = len(items) == 1 and bool(problem.sole_options) and not items[0].part.prompt
    closing = last and fit.working_held
    end_held = fit.working_held if fit.working else closing
    yield pieces.title(title_of(file.heading, problem))
    yield Flow(file, fit.text_held).markdown(problem.text)
    if not beside:
        yield pieces.options(problem.sole_options, fit.text_held)
    wide = _WIDE_BOX if any(item.wide for item in items) else _BOX
    listed = (_LABEL, file.width - _LABEL - _MARKS - wide, _MARKS, wide)
    for across, lines in groupby(box_rows(problem), key=itemgetter(0)):
        rows = []
        for _, some in lines:
            item, held = some[0], end_held if some[-1] is items[-1] else fit.parts_held
            if across:
                rows.append(_parts_across(words, problem, some, across, held))
            elif item.is_essay:
                yield _essay(file, problem, item, held, whole=closing)
            else:
                rows.append(
                    _choice(words, item, held) if beside else _part(words, problem, item, held)
                )
        if rows:
            yield table(
                rows, pieces.spaced_widths(file.width, across) if across else listed, held=held
            )
    if fit.working:
        label = paragraph(run(words.working, "Hint"), "Working", held=closing)
        yield table([row([cell(label, at="top")], fit.working)], [file.width], held=closing)


def _essay(file: WordFile, problem: Problem, item: LabelledPart, held: bool, *, whole: bool) -> str:
    lines = pieces.ruled_lines(item, file.width, held, whole=whole)
    if not (name := part_name(problem, item)):
        return lines
    asked = run(f"{name}\u2003", "Strong") + inline_word(item.part.prompt)
    return paragraph(asked + TAB + worth(part_marks(file.words, problem, item)), "Part") + lines


def _choice(words: Wording, item: LabelledPart, held: bool) -> str:
    """The box of a question that is nothing but its options stands beside them."""
    how = run(how_to_answer(words, item.part), "Hint")
    cells = (
        cell(pieces.options(item.options, held), span=2),
        cell(paragraph(how, "TableText", held=held, indents=(0, 3), align="right")),
        answer_box(item, held),
    )
    return row(cells)


def _parts_across(
    words: Wording, problem: Problem, items: Sequence[LabelledPart], across: int, held: bool
) -> str:
    """A row of prompts, a row of boxes under them, and a row of hints and marks."""
    prompts, notes = [], []
    for item in items:
        name = run(part_name(problem, item) + "\u2002", "Strong")
        prompt = paragraph(name + inline_word(item.part.prompt), "TableText", held=True)
        note = run(how_to_answer(words, item.part) + "\u2003", "Hint")
        note += worth(part_marks(words, problem, item))
        prompts.append(cell(prompt, at="bottom"))
        notes.append(cell(paragraph(note, "BoxName", held=held), at="top"))
    boxes = [answer_box(item, held=True) for item in items]
    spare = across - len(items)
    return "".join(
        pieces.spaced_row(cells, spare, held=kept)
        for cells, kept in ((prompts, True), (boxes, True), (notes, held))
    )


def _part(words: Wording, problem: Problem, item: LabelledPart, held: bool) -> str:
    """A part's row, and then a row for any options of its own."""
    own = problem.own_options(item)
    whole, how = held or bool(own), how_to_answer(words, item.part)
    name = part_name(problem, item)
    asked = paragraph(inline_word(item.part.prompt) + hint(how), "TableText", held=whole)
    marks = worth(part_marks(words, problem, item))
    if not item.part.prompt:
        asked = paragraph(run(how, "Hint"), "TableText", held=whole, indents=(0, 3), align="right")
    cells = [cell(asked, span=3)]
    if name:
        cells = [
            cell(paragraph(run(name, "Strong"), "TableText", held=whole)),
            cell(asked),
            cell(paragraph(marks, "TableText", held=whole, indents=(0, 3), align="right")),
        ]
    line = row([*cells, answer_box(item, whole)], _BOX_HEIGHT)
    if not own:
        return line
    across = item.options_across and paragraph(inline_word(item.options_across), held=held)
    return line + row([empty(held=held), cell(across or pieces.options(own, held), span=3)])
