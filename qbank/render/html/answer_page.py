"""A sheet as a web page: one to type answers into, and one of worked solutions."""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape

from qbank.render.html.convert import asset, inline_html, page, to_html
from qbank.render.html.worked import sealed
from qbank.render.paper.instructions import (
    choice_of,
    facts,
    how_to_answer,
    marking_rules,
    owner,
    part_marks,
    question_marks,
)
from qbank.render.paper.paper import Box, Heading, Options, Problem, Sheet
from qbank.render.paper.wording import Wording, fill

_TYPING = 'autocomplete="off" autocapitalize="off" spellcheck="false" dir="auto"'


def answer_page(heading: Heading, sheet: Sheet) -> str:
    """It works offline, saves the answer file that `grade` reads, and holds no answer."""
    words = heading.wording
    calculates = any(problem.working for problem in sheet.problems)
    working = words.working_on_paper if calculates else ""
    rules = filter(None, (words.typing, working, *marking_rules(words, sheet)))
    body = [
        masthead(heading, "", facts(heading, sheet)),
        # The script removes this, as <noscript> would not show where a site blocks the script.
        f'<p id="no-script" class="bad">{escape(words.no_script)}</p>',
        _identity(words, sheet),
        "" if sheet.student else _earlier_answers(words),
        f'<div class="panel"><h3>{escape(words.instructions)}</h3>',
        _instructions(words, heading.instructions),
        f"<ul>{''.join(f'<li>{escape(rule)}</li>' for rule in rules)}</ul></div>",
    ]
    for section, problems in sheet.sections:
        if section.title:
            body.append(f'<h2 class="section">{escape(section.title)}</h2>')
        if choice := choice_of(words, section, len(problems)):
            body.append(f"<p><strong>{escape(choice)}</strong></p>")
        body.append(_instructions(words, section.instructions))
        body += [_question(words, problem) for problem in problems]
    questions = "\n".join(body)
    # Pages opened from disk share one store, so the key must tell exams apart as well as sheets.
    printed = (heading.title, heading.date, sheet.code, *(each.text for each in sheet.problems))
    data = {
        "store": "qbank:" + sha256("\n".join((sheet.student, *printed)).encode()).hexdigest()[:24],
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
    attributes = " ".join(f'data-{name}="{escape(value)}"' for name, value in data.items())
    # Some browsers refill a form after a reload, which could bring back another person's answers.
    form = f'<form id="sheet" autocomplete="off" {attributes}>{questions}\n{_footer(words)}</form>'
    return _page(heading, sheet, form, asset("answers.js"))


def solutions_page(heading: Heading, sheet: Sheet) -> str:
    words = heading.wording
    body = [masthead(heading, f"{words.solutions} · {owner(words, sheet)}", [])]
    for problem in sheet.problems:
        answers = "".join(
            f"<p><b>{box.label}</b> <span>{_prompt(words, box)}</span> "
            f"<b>{escape(box.answer or words.by_hand)}</b></p>"
            for box in problem.boxes
        )
        body += [
            f"<section>{_title(words, problem)}{to_html(problem.restated)}",
            options_html(problem.sole_options),
            f'<div class="panel answers">{answers}</div>',
            f"{sealed(to_html(problem.solution), problem.basis)}</section>",
        ]
    return _page(heading, sheet, "\n".join(body))


def options_html(options: Options) -> str:
    """Lettered options, to be read only."""
    return "".join(f"<p><b>{letter}</b>&ensp;{inline_html(text)}</p>" for letter, text in options)


def masthead(heading: Heading, subtitle: str, pairs: list[tuple[str, str]]) -> str:
    kinds = {b"\x89P": "png", b"\xff\xd8": "jpeg"}
    source = f"data:image/{kinds.get(heading.logo[:2], 'svg+xml')};base64,"
    logo = f'<img alt="" src="{source}{b64encode(heading.logo).decode()}">' if heading.logo else ""
    above = filter(None, (heading.header, heading.institution, heading.course))
    below = "".join(
        f"<span><b>{escape(name)}:</b> {escape(value)}</span> " for name, value in pairs
    )
    return (
        f"<header>{logo}{''.join(f'<p>{escape(line)}</p>' for line in above)}"
        f"<h1>{escape(heading.title)}</h1><p>{escape(subtitle)}{below}</p></header>"
    )


def _page(heading: Heading, sheet: Sheet, body: str, script: str = "") -> str:
    title = f"{heading.title} · {owner(heading.wording, sheet)}"
    language = heading.wording.language
    return page(title, body, style=asset("sheet.css"), script=script, language=language)


def _identity(words: Wording, sheet: Sheet) -> str:
    typed = f'<input id="student" aria-label="{escape(words.student)}" {_TYPING}>'
    fields = (
        (words.name, escape(sheet.name)),
        (words.student, escape(sheet.student) or typed),
        (words.sheet, escape(sheet.code)),
    )
    cells = (
        f"<div><dt>{escape(name)}</dt><dd>{value}</dd></div>" for name, value in fields if value
    )
    return f'<dl class="identity">{"".join(cells)}</dl>'


def _earlier_answers(words: Wording) -> str:
    """The panels that the script shows when the ID changes on a page that has answers."""
    return (
        '<div id="offer" class="panel" role="alert" tabindex="-1" hidden><p></p><p>'
        f"{_button('mine', words.mine)} {_button('not-mine', words.not_mine)}</p></div>"
        f'<div id="replaced" class="panel" role="status" hidden><p>{escape(words.replaced)}</p>'
        '<pre dir="auto"></pre></div>'
    )


def _footer(words: Wording) -> str:
    return (
        f'<label id="text" hidden>{escape(words.file_text)}'
        '<textarea readonly rows="8" dir="ltr"></textarea></label>'
        f'<footer>{_button("save", words.save)}<span id="count" class="soft"></span>'
        '<span id="status" role="status"></span>'
        f'<button type="button" id="copy" hidden>{escape(words.copy)}</button></footer>'
    )


def _button(id: str, text: str) -> str:
    return f'<button type="button" id="{id}">{escape(text)}</button>'


def _instructions(words: Wording, markdown: str) -> str:
    """The instructions without the sentence that asks for working, for which only paper has room.

    One exam file serves every format, so its author cannot leave the sentence off this one.
    """
    if not words.show_working:
        return to_html(markdown)
    phrase = re.escape(words.show_working.removesuffix("."))
    sentence = rf"(?P<emphasis>[*_]*){phrase}(?P<stop>\.)?(?P=emphasis)(?(stop)|(?:\.|$))"
    as_list_item = rf"^[-*+] {sentence} *$\n?"
    in_prose = rf"(?:^|(?<=[.!?] )|(?<=^[-*+] )){sentence}(?: +|$)"
    for pattern in (as_list_item, in_prose):
        markdown = re.sub(pattern, "", markdown, flags=re.M | re.I)
    return to_html(markdown)


def _title(words: Wording, problem: Problem) -> str:
    number = escape(fill(words.question, number=problem.number))
    marks = _marks(question_marks(words, problem))
    return f"<h2>{marks}{number} <span>{escape(problem.title)}</span></h2>"


def _prompt(words: Wording, box: Box) -> str:
    return inline_html(box.prompt) or escape(words.answer)


def _marks(marks: str) -> str:
    return marks and f'<span class="marks">{escape(marks)}</span>'


def _question(words: Wording, problem: Problem) -> str:
    shared = problem.shared_options
    parts = "\n".join(_part(words, box, problem, bool(shared)) for box in problem.boxes)
    text = to_html(problem.text) + options_html(shared)
    return f"<section>{_title(words, problem)}{text}{parts}</section>"


def _part(words: Wording, box: Box, problem: Problem, listed: bool) -> str:
    """`listed` options are already on the page, so that their letters are enough."""
    label, how = box.label, escape(how_to_answer(words, box))
    marks = _marks(part_marks(words, problem, box))
    prompt = f"{marks}<b>{label}</b> {_prompt(words, box)}"
    if box.kind in ("choice", "multiple"):
        kind = "radio" if box.kind == "choice" else "checkbox"
        options = "".join(
            f'<label><input type="{kind}" name="{label}" value="{letter}"><b>{letter}</b> '
            f"<span>{'' if listed else inline_html(text)}</span></label>"
            for letter, text in box.options
        )
        clear = f'<button type="button" data-clears="{label}">{escape(words.clear)}</button>'
        return (
            f'<fieldset class="part{" letters" * listed}"><legend>{prompt} '
            f'<small class="soft">({how})</small></legend>{options}{clear}</fieldset>'
        )
    named = f'id="part-{label}" name="{label}"'
    caption = f'<label for="part-{label}">{prompt}</label>'
    if box.kind == "written":
        field = f'<textarea {named} rows="{max(box.lines, 3)}" dir="auto"></textarea>'
        return f'<div class="part">{caption}{field}</div>'
    options = "" if listed else options_html(box.options)
    field = f'<span><input {named} {_TYPING}><small class="soft">{how}</small></span>'
    return f'{options}<div class="part short">{caption}{field}</div>'
