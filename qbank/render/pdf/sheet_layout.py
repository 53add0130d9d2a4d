"""A sheet, and its solutions, as calls to the layout in assets/paper.typ."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache

from qbank.render.maths.typst import quoted
from qbank.render.paper.instructions import (
    choice_of,
    facts,
    how_to_answer,
    identity,
    marking_rules,
    part_marks,
    question_marks,
    version_of,
)
from qbank.render.paper.page_fit import WRITING_LINE, is_short, page_fit
from qbank.render.paper.paper import Heading, LabelledPart, Options, Problem, Sheet
from qbank.render.paper.positions import (
    BOX_HEIGHT,
    BOX_WIDTH,
    BUBBLE_RADIUS,
    WIDE_BOX,
    bubble_box,
    bubble_centre,
)
from qbank.render.paper.wording import Wording, fill
from qbank.render.pdf.scannable import ID_BOX, NAME_BOX
from qbank.render.pdf.typeset import inline_typst, to_typst

_MOST_WORKING = 60
"""Millimetres. Working space also takes whatever its page has left."""
_MOST_LINES = 24
_MOST_ANSWERS = 12
"""A longer list of answers may break across pages."""
_LAST_FIGURE = re.compile(
    r"(?<=\n\n)([^\s|`~>0-9-](?:[^`~\n]|\n(?!\n))*+)(\s+```figure\n.+\n```\s*)\Z"
)


def masthead(heading: Heading, subtitle: str, pairs: Iterable[tuple[str, str]] = ()) -> str:
    logo = 'read("logo",encoding:none)' if heading.logo else "none"
    names = map(quoted, (heading.institution, heading.course, heading.title, subtitle))
    return f"#masthead({logo},{','.join(names)},({_pairs(pairs)}))"


def questions(heading: Heading, sheet: Sheet) -> str:
    words = heading.wording
    has_bubbles = any(item.bubbles for problem in sheet.problems for item in problem.parts)
    bubbles = words.rule_bubbles if has_bubbles else ""
    rules = filter(None, (words.rule_boxes, bubbles, *marking_rules(words, sheet)))
    fields = (
        f"({quoted(key)},{quoted(name)},{quoted(value)})"
        for key, (name, value) in zip(
            (NAME_BOX, ID_BOX, "sheet"), identity(words, sheet), strict=True
        )
    )
    body = [
        masthead(heading, version_of(words, sheet), facts(heading, sheet)),
        f"#identity({','.join(fields)})",
        f"#instructions({quoted(words.instructions)},[{to_typst(heading.instructions)}],",
        f"({''.join(quoted(rule) + ',' for rule in rules)}))",
    ]
    for section, problems in sheet.sections:
        choice = choice_of(words, section, len(problems))
        notes = (choice and f"#par(bold({quoted(choice)}))") + to_typst(section.instructions)
        if section.title or notes:
            body.append(f"#section({quoted(section.title)},[{notes}])")
        for problem in problems:
            body += _question(words, problem, first=problem is sheet.problems[0])
    return "".join(body) + f"#ending({quoted(words.end)})"


def solutions(heading: Heading, sheet: Sheet, *, restate: bool) -> str:
    """The worked solutions as Typst. With `restate`, each follows its question."""
    words, body = heading.wording, []
    for problem in sheet.problems:
        body.append(_title(words, problem))
        if restate:
            body.append(_kept(problem.restated, problem.sole_options, is_short(problem)))
        answers = "#linebreak()".join(
            f"#bold({quoted(item.label)})#h(.8em){_prompt(words, item)}"
            f"#leader#bold({quoted(item.part.answer or words.by_hand)})"
            for item in problem.parts
        )
        body += [
            f"#answers({_flag(len(problem.parts) > _MOST_ANSWERS)})[{answers}]",
            _solution(problem.solution),
        ]
    return "".join(body)


def _solution(markdown: str) -> str:
    """A closing figure takes the paragraph before it along, and so is never alone on a page."""
    if found := _LAST_FIGURE.search(markdown):
        before, last, figure = map(to_typst, (markdown[: found.start()], *found.groups()))
        return f"{before}#block(sticky:true,width:100%)[{last}]{figure}"
    return to_typst(markdown)


def _question(words: Wording, problem: Problem, *, first: bool) -> Iterator[str]:
    """A question as Typst: its text, its parts and then the space for working."""
    shared, items = problem.shared_options, problem.parts
    fit = page_fit(problem, first=first, most_working=_MOST_WORKING)
    yield _title(words, problem)
    yield _kept(problem.text, shared, fit.text_held)
    for item in items:
        held = bool(fit.working and fit.working_held) if item is items[-1] else fit.parts_held
        about = f"{_flag(held)},{quoted(item.label)},[{_prompt(words, item)}]"
        how, marks = (
            quoted(how_to_answer(words, item.part)),
            quoted(part_marks(words, problem, item)),
        )
        options = _options(item.options) if item.options and not shared else "none"
        if item.part.kind.widget == "essay":
            yield f"#writing({about},{marks},{_frames(item.part.lines)},{WRITING_LINE}mm)"
        elif len(items) == 1 and item.options and not item.part.prompt:
            yield f"#choice({about},{how},{options},{_box(item)})"
        else:
            if item.options_across and not shared:
                options = f"[{inline_typst(item.options_across)}]"
            yield f"#part({about},{how},{marks},{options},{_box(item)})"
    if fit.working:
        # Space that may fall overleaf says whose it is.
        whose = "" if fit.working_held else f" · {fill(words.question, number=problem.number)}"
        yield f"#working({quoted(words.working + whose)},{fit.working}mm)"


def _box(item: LabelledPart) -> str:
    """A part's box: its width, its height and what is printed in it."""
    if item.bubbles:
        return _bubble_box(item.bubbles)
    return f"({WIDE_BOX if item.wide else BOX_WIDTH}mm,{BOX_HEIGHT}mm,none)"


@cache
def _bubble_box(letters: tuple[str, ...]) -> str:
    width, height = bubble_box(len(letters))
    each = (
        "({},{}mm,{}mm)".format(quoted(letter), *bubble_centre(position))
        for position, letter in enumerate(letters)
    )
    return f"({width}mm,{height}mm,bubbles({BUBBLE_RADIUS}mm,{','.join(each)}))"


def _frames(lines: int) -> str:
    """An essay's lines, shared among frames that each fit on a page."""
    lines = max(lines, 1)
    count = math.ceil(lines / _MOST_LINES)
    return f"({f'{math.ceil(lines / count)},' * count})"


def _prompt(words: Wording, item: LabelledPart) -> str:
    return inline_typst(item.part.prompt) or f"#{quoted(words.answer)}"


def _title(words: Wording, problem: Problem) -> str:
    number = fill(words.question, number=problem.number)
    texts = (number, problem.title, question_marks(words, problem))
    return f"#question({','.join(map(quoted, texts))})"


def _kept(text: str, options: Options, held: bool) -> str:
    """A question's text and options, on one page with what follows them if they can be."""
    listed = f"#{_options(options)}" if options else ""
    return f"#kept({_flag(held)})[{to_typst(text)}{listed}]"


def _options(options: Options) -> str:
    pairs = (f"({quoted(letter)},[{inline_typst(text)}])" for letter, text in options)
    return f"options({','.join(pairs)})"


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return "".join(f"({quoted(name)},{quoted(value)})," for name, value in pairs)


def _flag(value: bool) -> str:
    return str(value).lower()
