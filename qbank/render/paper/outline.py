"""The order of a paper's headings and questions, and the name and marks printed beside each."""

from collections.abc import Iterator
from typing import NamedTuple

from qbank.render.paper.instructions import choice_of, part_marks, question_marks
from qbank.render.paper.paper import (
    Heading,
    LabelledPart,
    Problem,
    Sheet,
    roman,
    total_marks,
    whole_questions,
)
from qbank.render.paper.wording import Wording, fill, marks_number


class SectionHead(NamedTuple):
    title: str
    choice: str
    instructions: str
    """Markdown. The others are plain text."""


class EitherOr(NamedTuple):
    word: str


class TitleLine(NamedTuple):
    """The line above a question, a sub-question, or a group of sub-questions."""

    name: str
    title: str
    marks: str
    tags: tuple[str, ...] = ()
    """The outcome and level: one text if they are inline, or else a text for each column."""
    is_sub: bool = False


def outline(words: Wording, sheet: Sheet) -> Iterator[SectionHead | EitherOr | TitleLine | Problem]:
    """The body of a sheet. A `TitleLine` heads a group of sub-questions; see also `title_of`."""
    for section, problems in sheet.sections:
        questions = whole_questions(problems)
        choice = choice_of(words, section, len(questions))
        if section.title or choice or section.instructions:
            yield SectionHead(section.title, choice, section.instructions)
        for question in questions:
            if section.either_or and question is not questions[0]:
                yield EitherOr(words.either_or)
            if question[0].sub:
                name = fill(words.question, number=question[0].number)
                yield TitleLine(name, "", words.marks_of(total_marks(question)))
            yield from question


def title_of(heading: Heading, problem: Problem, *, alone: bool = False) -> TitleLine:
    """A problem's title. A sub-question that stands `alone` is titled as a question."""
    words, is_sub = heading.wording, bool(problem.sub) and not alone
    name = (
        f"{problem.number} ({problem.sub})" if is_sub else fill(words.question, number=problem.name)
    )
    tags: tuple[str, ...] = (problem.tags,) if problem.tags else ()
    if tags and heading.outcome_columns:
        tags = (problem.outcome, problem.level)
    return TitleLine(name, problem.title, question_marks(words, problem), tags, is_sub)


def part_name(problem: Problem, item: LabelledPart) -> str:
    """What a part is called under its question. A question's only part needs no name."""
    if len(problem.parts) == 1:
        return ""
    if problem.sub:
        position = next(at for at, each in enumerate(problem.parts, 1) if each is item)
        return f"({roman(position)})"
    return item.label


def box_name(problem: Problem, item: LabelledPart) -> str:
    """What a part is called away from its question, as on an answer sheet."""
    return problem.name if len(problem.parts) == 1 else item.label


class Margins(NamedTuple):
    """What stands on either side of a problem on a question paper."""

    number: str
    sub: str
    columns: tuple[str, ...]
    """At the right. They run in step with `column_heads`."""


def column_heads(heading: Heading, sheet: Sheet) -> tuple[str, ...]:
    """The heads of the columns at the right of a question paper."""
    words = heading.wording
    return tuple(_columns(heading, sheet, words.marks_column, words.outcome, words.level))


def margins_of(heading: Heading, sheet: Sheet, problem: Problem) -> Margins:
    number = fill(heading.wording.question_short, number=problem.number)
    marks = f"[{marks_number(problem.marks)}]"
    if problem.tags and not heading.outcome_columns:
        marks = f"{problem.tags} {marks}"
    return Margins(
        number if problem.sub in ("", "a") else "",
        f"({problem.sub})" if problem.sub else "",
        tuple(_columns(heading, sheet, marks, problem.outcome, problem.level)),
    )


def _columns(heading: Heading, sheet: Sheet, marks: str, outcome: str, level: str) -> Iterator[str]:
    yield marks
    if heading.outcome_columns and any(problem.outcome for problem in sheet.problems):
        yield outcome
    if heading.outcome_columns and any(problem.bloom for problem in sheet.problems):
        yield level


def brief_marks(words: Wording, problem: Problem, item: LabelledPart) -> str:
    """A part's marks as a question paper prints them."""
    return f"[{marks_number(item.marks)}]" if part_marks(words, problem, item) else ""


def brief_how(words: Wording, item: LabelledPart) -> str:
    """The hint on a question paper, unless the instructions or the question make it plain."""
    kind = item.part.kind
    if kind.numeric or kind.one_letter or kind.by_hand:
        return ""
    return kind.how(words, item.part.rules)
