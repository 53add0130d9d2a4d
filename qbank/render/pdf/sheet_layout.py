"""A sheet in each layout, and its solutions, as calls to the layouts in assets/."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from qbank.render.maths.typst import quoted
from qbank.render.paper.instructions import (
    PAGES,
    facts,
    identity,
    numbered_instructions,
    subtitle_of,
    version_of,
)
from qbank.render.paper.outline import (
    EitherOr,
    SectionHead,
    TitleLine,
    column_heads,
    outline,
    part_name,
    title_of,
)
from qbank.render.paper.page_fit import is_short
from qbank.render.paper.paper import Heading, Problem, Sheet
from qbank.render.paper.wording import Wording
from qbank.render.pdf import calls
from qbank.render.pdf.booklet import booklet_question
from qbank.render.pdf.calls import array, flag, strings
from qbank.render.pdf.question_paper import answer_pages, paper_question
from qbank.render.pdf.typeset import blocks_typst, inline_typst, to_typst

_MOST_ANSWERS = 12
"""A longer list of answers may break across pages."""
_LAST_FIGURE = re.compile(
    r"(?<=\n\n)([^\s|`~>0-9-](?:[^`~\n]|\n(?!\n))*+)(\s+```figure\n.+\n```\s*)\Z"
)


def masthead(heading: Heading, subtitle: str, pairs: Iterable[tuple[str, str]] = ()) -> str:
    logo = 'read("logo",encoding:none)' if heading.logo else "none"
    names = map(quoted, (heading.institution, *heading.names, heading.title, subtitle))
    stated = (
        f"({quoted(name)},{'page-count' if value is PAGES else quoted(value)})"
        for name, value in pairs
    )
    return f"#masthead({logo},{','.join(names)},{array(stated)})"


def questions(heading: Heading, sheet: Sheet, *, ask_id: bool = False) -> str:
    """The whole of a sheet, in the heading's layout."""
    words = heading.wording
    top = masthead(heading, subtitle_of(heading, sheet), facts(heading, sheet))
    rules = numbered_instructions(
        heading, sheet, bubbles=heading.layout != "questions", ask_id=ask_id
    )
    rules_call = f"#instructions({quoted(words.instructions)})[{blocks_typst((rules,))}]"
    body = "".join(_body(heading, sheet)) + f"#ending({quoted(words.end)})"
    if heading.layout == "booklet":
        return top + _identity(heading, sheet) + rules_call + body
    heads = column_heads(heading, sheet)
    if not heading.large:
        rules_call += f"#column-heads({','.join(map(quoted, heads))})"
    if heading.layout == "questions":
        return f"#show:narrow-margins\n#dense[{top}{_identity(heading, sheet)}{rules_call}{body}]"
    titles = map(quoted, (words.answer_sheet, version_of(words, sheet), words.working))
    return (
        f"#dense(tight:true)[{top}{rules_call}{body}]#answer-sheet({','.join(titles)})"
        f"{_identity(heading, sheet)}#v(2mm){''.join(answer_pages(heading, sheet))}"
    )


def _identity(heading: Heading, sheet: Sheet) -> str:
    fields = (strings((key, *field)) for key, field in identity(heading, sheet).items())
    return f"#identity({','.join(fields)})"


def _body(heading: Heading, sheet: Sheet) -> Iterator[str]:
    booklet = heading.layout == "booklet"
    before_a_sum = {
        problem.name
        for problem, following in pairwise(sheet.problems)
        if following.working and not problem.working
    }
    for piece in outline(heading.wording, sheet):
        match piece:
            case SectionHead(title, choice, instructions):
                notes = (choice and f"#par(bold({quoted(choice)}))") + to_typst(instructions)
                yield f"#{'section' if booklet else 'paper-section'}({quoted(title)},[{notes}])"
            case EitherOr(word):
                yield f"#either-or({quoted(word)})"
            case TitleLine() if booklet:
                yield calls.title(piece)
            case Problem() if booklet:
                yield from booklet_question(heading, piece, first=piece is sheet.problems[0])
                if piece.name in before_a_sum:
                    yield f"#spare({quoted(heading.wording.working)})"
            case Problem():
                yield paper_question(heading, sheet, piece)


def solutions(heading: Heading, sheet: Sheet, *, restate: bool) -> str:
    """The worked solutions as Typst. With `restate`, each follows its question."""
    body = []
    for section, problems in sheet.sections:
        if section.title:
            body.append(f"#section({quoted(section.title)},[])")
        for problem in problems:
            body.append(calls.title(title_of(heading, problem, alone=True)))
            if restate:
                body.append(calls.kept(problem.restated, problem.sole_options, is_short(problem)))
            body += [_answers(heading.wording, problem), _solution(problem.solution)]
    return "".join(body)


def _answers(words: Wording, problem: Problem) -> str:
    lines = []
    for item in problem.parts:
        name = part_name(problem, item)
        prompt = inline_typst(item.part.prompt) or f"#{quoted(words.answer)}"
        answer = item.part.answer or words.by_hand
        label = f"#bold({quoted(name)})#h(.8em)" if name else ""
        lines.append(label + prompt + (f"#leader#bold({quoted(answer)})" if answer else ""))
    return f"#answers({flag(len(lines) > _MOST_ANSWERS)})[{'#linebreak()'.join(lines)}]"


def _solution(markdown: str) -> str:
    """A closing figure takes the paragraph before it along, and so is never alone on a page."""
    if found := _LAST_FIGURE.search(markdown):
        before, last, figure = map(to_typst, (markdown[: found.start()], *found.groups()))
        return f"{before}#block(sticky:true,width:100%)[{last}]{figure}"
    return to_typst(markdown)
