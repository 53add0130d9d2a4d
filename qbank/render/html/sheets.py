"""An exam's web pages: a sheet to type answers into, its worked solutions, and the marking key."""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from qbank.render.html.pages import render_page
from qbank.render.paper.instructions import (
    facts,
    how_to_answer,
    marking_rules,
    owner,
    part_marks,
)
from qbank.render.paper.outline import TitleLine, outline, part_name, title_of
from qbank.render.paper.paper import Heading, KeyLine, Options, Problem, Sheet


class _Field(NamedTuple):
    """A part on an answer page. It holds only plain values, so its HTML can be cached."""

    label: str
    name: str
    prompt: str
    marks: str
    widget: str
    how: str
    lines: int
    options: Options


class _Asked(NamedTuple):
    """A problem on an answer page."""

    title: TitleLine
    text: str
    fields: tuple[_Field, ...]
    shared_options: Options


def answer_page(heading: Heading, sheet: Sheet) -> str:
    """A page that works offline, saves the answer file that `grade` reads, and holds no key."""
    words = heading.wording
    calculates = any(problem.working for problem in sheet.problems)
    working = words.working_on_paper if calculates else ""
    return _page(
        "answers",
        heading,
        owner(words, sheet),
        sheet=sheet,
        facts=facts(heading, sheet, paged=False),
        rules=[words.typing, working, *marking_rules(words, sheet)],
        data=_script_data(heading, sheet),
        outline=[
            _asked(heading, piece) if isinstance(piece, Problem) else piece
            for piece in outline(words, sheet)
        ],
        on_screen=_on_screen,
    )


def solutions_page(heading: Heading, sheet: Sheet) -> str:
    whose = owner(heading.wording, sheet)
    sections = [
        (section.title, [(p, title_of(heading, p, alone=True), _answers(p)) for p in problems])
        for section, problems in sheet.sections
    ]
    return _page("solutions", heading, whose, sections=sections, owner=whose)


def key_page(heading: Heading, lines: Iterable[KeyLine]) -> str:
    return _page("key", heading, heading.wording.key, lines=lines)


def _page(name: str, heading: Heading, subtitle: str, **values: object) -> str:
    return render_page(
        f"render/html/assets/{name}.html.jinja",
        title=f"{heading.title} · {subtitle}",
        language=heading.wording.language,
        heading=heading,
        words=heading.wording,
        **values,
    )


def _asked(heading: Heading, problem: Problem) -> _Asked:
    words = heading.wording
    fields = [
        _Field(
            item.label,
            part_name(problem, item),
            item.part.prompt,
            part_marks(words, problem, item),
            item.part.kind.widget,
            how_to_answer(words, item.part),
            item.part.lines,
            item.options,
        )
        for item in problem.parts
    ]
    return _Asked(title_of(heading, problem), problem.text, tuple(fields), problem.shared_options)


def _answers(problem: Problem) -> list[tuple[str, str, str]]:
    """Each part's name, prompt and answer."""
    return [
        (part_name(problem, item), item.part.prompt, item.part.answer) for item in problem.parts
    ]


def _script_data(heading: Heading, sheet: Sheet) -> dict[str, str]:
    """What answers.js reads from the form's data attributes."""
    words = heading.wording
    # Pages opened from disk share one store, so the key must tell exams apart as well as sheets.
    texts = (problem.text for problem in sheet.problems)
    printed = "\n".join((sheet.student, heading.title, heading.date, sheet.code, *texts))
    return {
        "store": "qbank:" + sha256(printed.encode()).hexdigest()[:24],
        "student": sheet.student,
        "sheet": sheet.code,
        "saved": words.saved,
        "answered": words.answered,
        "nameless": words.no_student,
        "lost": words.not_kept,
        "offer": words.offer,
        "offer-nameless": words.offer_nameless,
        "undecided": words.undecided,
        "copied": words.copied,
        "not-copied": words.not_copied,
    }


@lru_cache(maxsize=64)
def _on_screen(show_working: str, markdown: str) -> str:
    """The instructions without the sentence that asks for working, for which only paper has room.

    One exam file serves every format, so its author cannot leave the sentence off this one.
    """
    if not show_working:
        return markdown
    phrase = re.escape(show_working.removesuffix("."))
    sentence = rf"(?P<emphasis>[*_]*){phrase}(?P<stop>\.)?(?P=emphasis)(?(stop)|(?:\.|$))"
    as_list_item = rf"^[-*+] {sentence} *$\n?"
    in_prose = rf"(?:^|(?<=[.!?] )|(?<=^[-*+] )){sentence}(?: +|$)"
    for pattern in (as_list_item, in_prose):
        markdown = re.sub(pattern, "", markdown, flags=re.M | re.I)
    return markdown
