"""A dense question paper in Word, and its answer sheet. Lengths are in millimetres."""

from collections.abc import Iterator, Sequence

from qbank.render.paper.instructions import how_to_answer
from qbank.render.paper.outline import (
    box_name,
    brief_how,
    brief_marks,
    column_heads,
    margins_of,
    part_name,
)
from qbank.render.paper.page_fit import (
    answer_grid,
    in_writing,
    is_unbroken,
    part_runs,
    texts_across,
)
from qbank.render.paper.paper import LabelledPart, Options, Problem, Sheet
from qbank.render.paper.wording import fill
from qbank.render.word import pieces
from qbank.render.word.blocks import Flow, inline_word
from qbank.render.word.markup import TAB, cell, paragraph, row, run, table
from qbank.render.word.package import WordFile

_NUMBER, _SUB, _COLUMN, _INLINE_TAGS = 9, 6, 10, 26
_LINES_A_PAGE = 26


def heads_row(file: WordFile, sheet: Sheet) -> str:
    """The heads of the columns at the right."""
    heads = column_heads(file.heading, sheet)
    cells = [_beside(run(head, "Hint"), held=True) for head in heads]
    widths = [_COLUMN] * len(heads)
    first = pieces.empty(held=True)
    return table([row([first, *cells])], [file.width - sum(widths), *widths], held=True)


def paper_question(file: WordFile, sheet: Sheet, problem: Problem) -> str:
    """A question with no room to answer it, as a row between its number and its marks."""
    number, sub, columns = margins_of(file.heading, sheet, problem)
    left = [_NUMBER, _SUB] if sub else [_NUMBER]
    inline = bool(problem.tags) and not file.heading.outcome_columns
    right = [_INLINE_TAGS] if inline else [_COLUMN] * len(columns)
    inset = sum(left + right)
    width = file.width - inset
    body = Flow(file, style="Compact", inset=inset).markdown(problem.text)
    body += _options(problem.sole_options, width) + _parts(file, problem, width)
    names = (run(number, "Strong"), run(sub))[: len(left)]
    cells = [
        *(cell(paragraph(name, "Compact"), at="top") for name in names),
        cell(body or paragraph("", "Compact"), at="top"),
        *(_beside(run(text)) for text in columns),
    ]
    return table([row(cells, splits=not is_unbroken(problem))], [*left, width, *right])


def _beside(content: str, *, held: bool = False) -> str:
    return cell(paragraph(content, "Compact", align="right", held=held), at="top")


def _parts(file: WordFile, problem: Problem, width: float) -> str:
    def asked(item: LabelledPart) -> str:
        name, marks = part_name(problem, item), brief_marks(file.words, problem, item)
        line = (name and run(name, "Strong") + TAB) + inline_word(item.part.prompt)
        line += pieces.hint(brief_how(file.words, item)) + run(marks and f"\xa0{marks}", "Marks")
        own = _options(problem.own_options(item), width)
        return (line and paragraph(line, "ListedPart" if name else "Compact")) + own

    return "".join(
        _in_columns([asked(item) for item in items], across, width)
        for across, items in part_runs(problem)
    )


def _options(options: Options, width: float) -> str:
    if not options:
        return ""
    listed = [pieces.options((option,), held=False) for option in options]
    return _in_columns(listed, texts_across(text for _, text in options), width)


def _in_columns(blocks: Sequence[str], across: int, width: float) -> str:
    if across == 1:
        return "".join(blocks)
    cells = [cell(block, at="top") for block in blocks]
    cells += [pieces.empty()] * (-len(cells) % across)
    rows = (row(cells[start : start + across]) for start in range(0, len(cells), across))
    return table(rows, [width / across] * across)


def answer_pages(file: WordFile, sheet: Sheet) -> Iterator[str]:
    """Every box, and then ruled space for each essay."""
    words = file.words
    columns, boxes = answer_grid(in_writing(sheet), file.heading.paper)
    rows = []
    for line in boxes:
        names, cells = [], []
        for name, item, _, span, _ in line:
            about = run(name, "Strong") + run("\u2002" + how_to_answer(words, item.part), "Hint")
            names.append(
                cell(paragraph(about, "BoxName", held=True), span=2 * span - 1, at="bottom")
            )
            cells.append(pieces.answer_box(item, held=False, span=2 * span - 1))
        spare = columns - sum(each.span for each in line)
        rows += [
            pieces.spaced_row(names, spare, held=True),
            pieces.spaced_row(cells, spare, held=False),
        ]
    if rows:
        yield table(rows, pieces.spaced_widths(file.width, columns))
    essays = [(each, item) for each in sheet.problems for item in each.parts if item.is_essay]
    for position, (problem, item) in enumerate(essays):
        name = run(fill(words.question, number=box_name(problem, item)), "Strong")
        yield paragraph(name, "Heading2", new_page=bool(rows) and position == 0)
        yield pieces.ruled_lines(
            item, file.width, held=False, whole=item.part.lines <= _LINES_A_PAGE
        )
