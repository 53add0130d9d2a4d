"""A sheet, and its solutions, as calls to the layout in assets/paper.typ."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from qbank.render.instructions import choice_of, facts, how_to_answer, marking_rules
from qbank.render.maths.typst import quoted
from qbank.render.paper import Box, Heading, Options, Problem, Sheet
from qbank.render.typeset import inline_typst, to_typst
from qbank.render.wording import Wording, fill

_MOST_LINES = 36
"""Text of more lines than this may not fit on one page, and so must be free to break."""
_MOST_ROWS = 6
"""Likewise for rows of answer boxes."""
_PROMPT_OF_FOUR, _PROMPT_OF_THREE = 34, 90
"""The longest prompts over boxes that stand four and three abreast."""
_COMMAND = re.compile(r"\\[a-z]+|[${}_^]")
_WIDE = ("term", "formula", "written")


def masthead(heading: Heading, subtitle: str, pairs: Iterable[tuple[str, str]] = ()) -> str:
    logo = 'read("logo",encoding:none)' if heading.logo else "none"
    names = map(quoted, (heading.institution, heading.course, heading.title, subtitle))
    return f"#masthead({logo},{','.join(names)},({_pairs(pairs)}))"


def questions(heading: Heading, sheet: Sheet) -> str:
    words = heading.wording
    version = "" if sheet.version is None else fill(words.version, number=sheet.version)
    fields = ((words.name, sheet.name), (words.student, sheet.student), (words.sheet, sheet.code))
    rules = filter(None, (words.rule_boxes, *marking_rules(words, sheet)))
    body = [
        masthead(heading, version, facts(heading, sheet)),
        f"#identity({_pairs(fields)})",
        f"#instructions({quoted(words.instructions)},[{to_typst(heading.instructions)}],",
        f"({''.join(quoted(rule) + ',' for rule in rules)}))",
    ]
    for section, problems in sheet.sections:
        choice = choice_of(words, section, len(problems))
        notes = (choice and f"#par(bold({quoted(choice)}))") + to_typst(section.instructions)
        if section.title or notes:
            body.append(f"#section({quoted(section.title)},[{notes}])")
        for problem in problems:
            body += _question(words, problem)
    return "".join(body) + f"#ending({quoted(words.end)})"


def solutions(heading: Heading, sheet: Sheet, *, restate: bool) -> str:
    """`restate` prints each question before its solution."""
    words, body = heading.wording, []
    for problem in sheet.problems:
        body.append(_title(words, problem))
        if restate:
            body.append(_kept(problem.text, problem.option_lists))
        answers = "#linebreak()".join(
            f"#bold({quoted(box.label)})#h(.8em){_prompt(words, box)}"
            f"#leader#bold({quoted(box.answer)})"
            for box in problem.boxes
            if box.kind != "written"
        )
        body += [answers and f"#answers[{answers}]", to_typst(problem.solution)]
    return "".join(body)


def _question(words: Wording, problem: Problem) -> Iterator[str]:
    shared, boxes = problem.shared_options, problem.boxes
    yield _title(words, problem)
    yield _kept(problem.text, [shared] if shared else [])
    if problem.working:
        yield f"#working({quoted(words.working)},{min(14 + 4 * problem.working, 62)}mm)"
    if len(boxes) == 1 and boxes[0].options and not boxes[0].prompt:
        yield f"#choice({_options(boxes[0].options)},{_about(words, problem, boxes[0])})"
        return

    def small(box: Box) -> bool:
        own_options = box.options and not shared
        return box.kind not in _WIDE and not own_options and _length(box) <= _PROMPT_OF_THREE

    rows: list[tuple[str, str]] = []
    across = 4 if max(map(_length, boxes)) <= _PROMPT_OF_FOUR else 3
    for tiled, run in groupby(boxes, key=small):
        alike = list(run)
        if tiled:
            tiles = [f"({_about(words, problem, box)})" for box in alike]
            starts = range(0, len(tiles), across)
            rows += [("tiles", f"{across},{','.join(tiles[at : at + across])}") for at in starts]
        else:
            rows += [_row(words, problem, box) for box in alike]
    for position, (layout, arguments) in enumerate(rows, 1):
        yield f"#{layout}({_flag(position < len(rows) <= _MOST_ROWS)},{arguments})"


def _row(words: Wording, problem: Problem, box: Box) -> tuple[str, str]:
    about = _about(words, problem, box)
    if box.kind == "written":
        return "writing", f"{about},{max(box.lines, 1)}"
    options = _options(box.options) if box.options and not problem.shared_options else "none"
    return "part", f"{about},{options},{_flag(box.kind in _WIDE)}"


def _length(box: Box) -> int:
    return len(_COMMAND.sub("", box.prompt))


def _about(words: Wording, problem: Problem, box: Box) -> str:
    prompt = _prompt(words, box)
    marks = f"[{words.marks_of(box.marks)}]" if len(problem.boxes) > 1 else ""
    return f"{quoted(box.label)},[{prompt}],{quoted(how_to_answer(words, box))},{quoted(marks)}"


def _prompt(words: Wording, box: Box) -> str:
    return inline_typst(box.prompt) or f"#{quoted(words.answer)}"


def _title(words: Wording, problem: Problem) -> str:
    number = fill(words.question, number=problem.number)
    texts = (number, problem.title, words.marks_of(problem.marks))
    return f"#question({','.join(map(quoted, texts))})"


def _kept(text: str, lists: list[Options]) -> str:
    """A question's text and options, on one page with what follows them if they can be."""
    lines = _lines(text) + sum(_lines(option) for options in lists for _, option in options)
    listed = "".join(f"#{_options(options)}" for options in lists)
    return f"#kept({_flag(lines <= _MOST_LINES)})[{to_typst(text)}{listed}]"


def _options(options: Options) -> str:
    pairs = (f"({quoted(letter)},[{inline_typst(text)}])" for letter, text in options)
    return f"options({','.join(pairs)})"


def _lines(markdown: str) -> float:
    """A generous guess at the height of a text."""
    lines = [line for line in markdown.split("\n") if not line.startswith('{"')]
    prose = sum(1.4 + len(line) // 85 if line else 0.5 for line in lines)
    return prose + 15 * markdown.count("```figure") + 1.5 * markdown.count("\\\\")


def _pairs(pairs: Iterable[tuple[str, str]]) -> str:
    return "".join(f"({quoted(name)},{quoted(value)})," for name, value in pairs)


def _flag(value: bool) -> str:
    return str(value).lower()
