"""What the layouts in Word share: titles, options, and the places where a student answers."""

from collections.abc import Sequence

from qbank.render.paper.outline import TitleLine
from qbank.render.paper.page_fit import BOX_GAP
from qbank.render.paper.paper import LabelledPart, Options
from qbank.render.word.blocks import inline_word
from qbank.render.word.markup import TAB, cell, paragraph, row, run, table
from qbank.render.word.tags import box_tag

_LINE = 8
"""Millimetres between an essay's lines."""


def title(line: TitleLine) -> str:
    marks = f"[{line.marks}]" if line.marks else ""
    beside = (*line.tags, marks) if len(line.tags) == 1 else (marks, *line.tags)
    named = run(line.name, "Strong") + run(f"\u2003{line.title}")
    style = "SubQuestion" if line.is_sub else "Heading2"
    return paragraph(named + TAB + run("\u2003".join(filter(None, beside)), "Marks"), style)


def options(pairs: Options, held: bool) -> str:
    """The letters are text, not a list's numbering: no edit may move them away from the key."""
    return "".join(
        paragraph(run(letter, "Strong") + TAB + inline_word(text), "Option", held=held)
        for letter, text in pairs
    )


def answer_box(item: LabelledPart, held: bool, *, span: int = 1) -> str:
    """A cell that holds nothing else, since all of its text is read as the answer."""
    return cell(paragraph(box_tag(item.label), "Answer", held=held), span=span)


def ruled_lines(item: LabelledPart, width: float, held: bool, *, whole: bool = False) -> str:
    """An essay's lines. Unless `whole` they run on overleaf, as Word cannot stretch them."""
    lines = max(item.part.lines, 1)
    kept = [whole or at < 2 or at == lines - 2 for at in range(lines - 1)]
    texts = (
        paragraph("" if at else box_tag(item.label), "TableText", held=each)
        for at, each in enumerate((*kept, held))
    )
    rows = [row([cell(text, at="bottom")], _LINE) for text in texts]
    return table(rows, [width], "WritingLines", held=held)


def spaced_row(cells: Sequence[str], spare: int, *, held: bool) -> str:
    """A row with a gutter between its cells, and then so many `spare` columns left empty."""
    gutter = cell(paragraph("", "Gap", held=held))
    return row([gutter.join([*cells, *[gutter] * spare])])


def spaced_widths(width: float, columns: int) -> list[float]:
    """The widths of the columns and gutters of a `spaced_row`."""
    return ([(width + BOX_GAP) / columns - BOX_GAP, BOX_GAP] * columns)[:-1]


def hint(how: str) -> str:
    return run(how and "  ({})".format(how.replace(" ", "\xa0")), "Hint")


def worth(marks: str) -> str:
    return run(marks and f"[{marks}]", "Marks")


def empty(*, held: bool = False) -> str:
    return cell(paragraph("", "TableText", held=held), at="bottom")
