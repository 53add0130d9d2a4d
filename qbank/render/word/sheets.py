"""A sheet, and its worked solutions, as Word documents. Their look is in assets/styles.xml."""

from collections.abc import Iterator, Sequence

from qbank.render.paper.instructions import (
    PAGES,
    facts,
    identity,
    numbered_instructions,
    owner,
    subtitle_of,
    version_of,
)
from qbank.render.paper.outline import (
    EitherOr,
    SectionHead,
    TitleLine,
    outline,
    part_name,
    title_of,
)
from qbank.render.paper.page_fit import is_short
from qbank.render.paper.paper import Heading, Problem, Sheet
from qbank.render.pdf.documents import LOGO_PPI, logo_png
from qbank.render.word import pieces
from qbank.render.word.blocks import Flow, inline_word
from qbank.render.word.booklet import booklet_question
from qbank.render.word.markup import TAB, cell, field, paragraph, row, run, table
from qbank.render.word.package import WordFile, as_picture
from qbank.render.word.question_paper import answer_pages, heads_row, paper_question
from qbank.render.word.tags import box_tag, tagged

_LOGO = 32
_SOLUTION_PPI = 192
"""Nobody reads an answer off a solution's figure, and fewer pixels are quicker to draw."""
_SHARES = {"name": 2.4, "student": 1.5}
"""The widths of the boxes at the top of a sheet, against the others'."""


def sheet_docx(heading: Heading, sheet: Sheet) -> bytes:
    """The sheet that a student is handed, which holds no answer."""
    file, words, layout = WordFile(heading), heading.wording, heading.layout
    rules = numbered_instructions(heading, sheet, bubbles=False)
    body = [
        _masthead(file, subtitle_of(heading, sheet), facts(heading, sheet)),
        "" if layout == "answer-sheet" else _identity(file, sheet),
        paragraph(run(words.instructions, "Strong"), "Instructions"),
        Flow(file, style="Instructions").blocks((rules,)),
        paragraph("", "Divider"),
        "" if layout == "booklet" else heads_row(file, sheet),
        *_body(file, sheet),
        paragraph(run(words.end), "Closing"),
    ]
    if layout == "answer-sheet":
        line = run(words.answer_sheet, "Strong") + TAB + run(version_of(words, sheet))
        body += [paragraph(line, "Heading2", new_page=True), _identity(file, sheet)]
        body += answer_pages(file, sheet)
    return file.finished(tagged("".join(body)), owner(words, sheet))


def _body(file: WordFile, sheet: Sheet) -> Iterator[str]:
    booklet = file.heading.layout == "booklet"
    for piece in outline(file.words, sheet):
        match piece:
            case SectionHead(title, choice, instructions) if booklet:
                yield title and paragraph(run(title), "Heading1")
                yield choice and paragraph(run(choice, "Strong"), held=True)
                yield Flow(file, held=True).markdown(instructions)
            case SectionHead(title, choice, instructions):
                for line in filter(None, (title, choice)):
                    yield paragraph(run(line, "Strong"), "PaperSection")
                yield Flow(file, style="PaperSection").markdown(instructions)
            case EitherOr(word):
                yield paragraph(run(word, "Strong"), "PaperSection")
            case TitleLine() if booklet:
                yield pieces.title(piece)
            case Problem() if booklet:
                first, last = piece is sheet.problems[0], piece is sheet.problems[-1]
                yield from booklet_question(file, piece, first=first, last=last)
            case Problem():
                yield paper_question(file, sheet, piece)


def solutions_docx(heading: Heading, sheet: Sheet) -> bytes:
    file, words = WordFile(heading), heading.wording
    body = [_masthead(file, words.solutions)]
    for section, problems in sheet.sections:
        body.append(section.title and paragraph(run(section.title), "Heading1"))
        for problem in problems:
            body += _solution(file, problem)
    return file.finished("".join(body), owner(words, sheet))


def _solution(file: WordFile, problem: Problem) -> Iterator[str]:
    words, held = file.words, is_short(problem)
    yield pieces.title(title_of(file.heading, problem, alone=True))
    yield Flow(file, held).markdown(problem.restated) + pieces.options(problem.sole_options, held)
    for item in problem.parts:
        name, answer = part_name(problem, item), item.part.answer or words.by_hand
        line = run(name and f"{name}\u2003", "Strong")
        line += inline_word(item.part.prompt) or run(words.answer)
        line += answer and TAB + run(answer, "Strong")
        yield paragraph(line, "Key", held=item is not problem.parts[-1])
    yield Flow(file, ppi=_SOLUTION_PPI).markdown(problem.solution)


def _masthead(file: WordFile, subtitle: str, pairs: Sequence[tuple[str, str]] = ()) -> str:
    heading = file.heading
    lines = (
        (heading.institution, "Institution"),
        *((name, "Subtitle") for name in heading.names),
        (heading.title, "Title"),
        (subtitle, "Subtitle"),
    )
    names = "".join(
        paragraph(run(text), style) for text, style in lines if text or style == "Title"
    )
    if heading.logo:
        logo = file.picture(
            as_picture(logo_png(heading.logo)), LOGO_PPI, heading.institution or heading.title
        )
        cells = [cell(paragraph(logo, "TableText")), cell(names), pieces.empty()]
        names = table([row(cells)], (_LOGO, file.width - 2 * _LOGO, _LOGO))
    stated = run("\u2003\u2003").join(
        run(f"{name}:\xa0", "Strong") + (field("NUMPAGES") if value is PAGES else run(value))
        for name, value in pairs
    )
    return names + (stated and paragraph(stated, align="center"))


def _identity(file: WordFile, sheet: Sheet) -> str:
    fields = identity(file.heading, sheet)
    cells = [
        cell(
            paragraph(run(name, "Hint") + box_tag(key), "TableText")
            + paragraph(run(value), "TableText"),
            at="top",
        )
        for key, (name, value) in fields.items()
    ]
    shares = [_SHARES.get(key, 1) for key in fields]
    widths = [file.width * share / sum(shares) for share in shares]
    return table([row(cells, 13)], widths, "TableGrid")
