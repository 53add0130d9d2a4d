"""A dense question paper and its answer sheet, as calls to assets/question_paper.typ."""

from collections.abc import Iterator
from functools import lru_cache

from qbank.render.document.markdown import parse
from qbank.render.document.model import Paragraph
from qbank.render.maths.typst import quoted
from qbank.render.paper.instructions import how_to_answer
from qbank.render.paper.outline import box_name, brief_how, brief_marks, margins_of, part_name
from qbank.render.paper.page_fit import BOX_GAP, answer_grid, is_unbroken, part_runs, texts_across
from qbank.render.paper.paper import Heading, LabelledPart, Options, Problem, Sheet
from qbank.render.paper.positions import TEXT_WIDTHS
from qbank.render.paper.wording import fill
from qbank.render.pdf import calls
from qbank.render.pdf.booklet import writing
from qbank.render.pdf.calls import array, flag
from qbank.render.pdf.typeset import blocks_typst, inlines_typst, to_typst


def paper_question(heading: Heading, sheet: Sheet, problem: Problem) -> str:
    """A question with no room to answer it."""
    first, options = problem.parts[0], _options(heading, problem.sole_options)
    if len(problem.parts) == 1 and options and not first.part.prompt:
        body = _with_hint(problem.text, brief_how(heading.wording, first)) + options
    elif len(problem.parts) == 1:
        body = f"{to_typst(problem.text)}{options}#only-part({_part(heading, problem, first)})"
    else:
        body = to_typst(problem.text) + options
        names = calls.strings(part_name(problem, item) for item in problem.parts)
        for across, items in part_runs(problem):
            parts = array(_part(heading, problem, item) for item in items)
            body += f"#listed-parts({1 if heading.large else across},{parts},{names})"
    number, sub, columns = margins_of(heading, sheet, problem)
    whole = is_unbroken(problem) and not heading.large
    return f"#entry({quoted(number)},{quoted(sub)},{calls.strings(columns)},{flag(whole)})[{body}]"


@lru_cache(maxsize=1024)
def _with_hint(text: str, how: str) -> str:
    """The text and then how to answer, which saves a line by ending the last paragraph."""
    if not how:
        return to_typst(text)
    match parse(text):
        case (*earlier, Paragraph(content)):
            last = f"#par[{inlines_typst(content)}#hint({quoted(how)})]"
            return blocks_typst(tuple(earlier)) + last
    return f"{to_typst(text)}#par(hint({quoted(how)}))"


def _part(heading: Heading, problem: Problem, item: LabelledPart) -> str:
    words = heading.wording
    name, how = quoted(part_name(problem, item)), quoted(brief_how(words, item))
    own = _options(heading, problem.own_options(item))
    marks = quoted(brief_marks(words, problem, item))
    return f"({name},{calls.prompt(item)},{how},{marks},{f'[{own}]' if own else 'none'})"


def _options(heading: Heading, options: Options) -> str:
    if not options:
        return ""
    across = 1 if heading.large else texts_across(text for _, text in options)
    return f"#{calls.options(options, across)}"


def answer_pages(heading: Heading, sheet: Sheet) -> Iterator[str]:
    """Every box, and then ruled space for each essay."""
    words = heading.wording
    grid = answer_grid(sheet, heading.paper)
    pitch = (TEXT_WIDTHS[heading.paper] + BOX_GAP) / grid.columns
    for band in grid.bands():
        cells = (
            f"({column * pitch:.2f}mm,{drop}mm,{quoted(name)},"
            f"{quoted(how_to_answer(words, item.part))},"
            f"{calls.box(item, round(span * pitch - BOX_GAP, 2))})"
            for drop, (name, item, column, span, _) in band
        )
        yield f"#answer-band({','.join(cells)})"
    essays = [(each, item) for each in sheet.problems for item in each.parts if item.is_essay]
    if grid.rows:
        yield f"#spare({quoted(words.working)})"
    if grid.rows and essays:
        yield "#pagebreak()"
    for problem, item in essays:
        name = fill(words.question, number=box_name(problem, item))
        yield f"#essay-title({quoted(name)}){writing(heading, item)}"
