"""Moodle XML: a category for each question, holding its variants."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from typing import NamedTuple
from xml.etree.ElementTree import Element

from qbank.questions.variant.prose import question_text, solution_text
from qbank.render.lms import seal
from qbank.render.lms.answers import form_of, options, spellings
from qbank.render.lms.cloze import cloze_text, typing_advice, without_wildcards
from qbank.render.lms.elements import element, fields, nested
from qbank.render.lms.markup import Markup, inline, literal, printed_options, prompt, svg_picture
from qbank.render.lms.quiz import DrawnVariant, ExportedVariant, LmsQuiz, QuestionGroup, write_each
from qbank.render.lms.spool import Spool, Stored
from qbank.render.paper.wording import Wording, fill
from qbank.solver.numbers import plain
from qbank.workers import Progress, Workers, no_progress

MOST_SHARES = 10
"""Moodle's list of grades has every 1/n down to this one."""
LONGEST_NAME = 200
UPLOAD_LIMIT = 2_000_000
"""In bytes: a little under the 2 MB that PHP accepts unless a site has raised it."""


_START, _END = b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', b"</quiz>\n"
_FRAME = len(_START + _END) + seal.LENGTH


class MoodleFiles(NamedTuple):
    """Each file is given in blocks, which are read from the spool as they are taken."""

    whole: Iterator[bytes]
    pieces: tuple[Iterator[bytes], ...]
    """The same questions in smaller files, if the whole is over the upload limit."""


def to_moodle(
    quiz: LmsQuiz, spool: Spool, workers: Workers, progress: Progress = no_progress
) -> MoodleFiles:
    """The quiz as Moodle XML."""
    words, title = quiz.heading.wording, quiz.heading.title
    named = [
        (drawn, f"{group.name}.{at:0{len(str(len(group.variants)))}} {drawn.title}")
        for group in quiz.groups
        for at, drawn in enumerate(group.variants, 1)
    ]
    questions = map(spool.add, write_each(partial(_write, words), named, workers, progress))
    top = spool.add(_lines(_category([title], quiz.heading.instructions)))
    categories = []
    for group in quiz.groups:
        name = _group_name(group, words, len(str(quiz.groups[-1].number)))
        about = "\n\n".join(filter(None, (group.section.title, group.section.instructions)))
        heading = spool.add(_lines(_category([title, name], about)))
        categories.append([heading, *islice(questions, len(group.variants))])
    nodes = [top, *chain.from_iterable(categories)]
    pieces = _pieces(top, categories) if _file_size(*nodes) > UPLOAD_LIMIT else ()
    return MoodleFiles(_file(spool, nodes), tuple(_file(spool, piece) for piece in pieces))


def _write(words: Wording, named: tuple[DrawnVariant, str]) -> bytes:
    drawn, name = named
    return _lines(_question(drawn.rebuilt(), name, words))


def _lines(node: Element) -> bytes:
    return b"  " + nested(1, node) + b"\n"


def _file(spool: Spool, nodes: Sequence[Stored]) -> Iterator[bytes]:
    return seal.sealed(chain([_START], map(spool.read, nodes), [_END]))


def _file_size(*nodes: Stored) -> int:
    return _FRAME + sum(node.size for node in nodes)


def _pieces(top: Stored, categories: list[list[Stored]]) -> Iterator[list[Stored]]:
    """The nodes of each file. A category's first node names it, and the rest are its questions.

    A category is divided only if it cannot fit in one file, so that a file which was not imported
    shows as missing categories and not as a thinner pool.
    """
    room = UPLOAD_LIMIT - _file_size(top)
    nodes: list[Stored] = []
    used = 0
    for heading, *questions in categories:
        # Measuring a node as a file of its own overstates its size slightly, which is safe.
        heading_size, *sizes = map(_file_size, (heading, *questions))
        if nodes and used + heading_size + sum(sizes) > room:
            yield [top, *nodes]
            nodes, used = [], 0
        nodes.append(heading)
        used += heading_size
        for question, size in zip(questions, sizes, strict=True):
            if used + size > room and nodes[-1] is not heading:
                yield [top, *nodes]
                nodes, used = [heading], heading_size
            nodes.append(question)
            used += size
    yield [top, *nodes]


def _markup() -> Markup:
    """Figures are SVG, because as PNG they would be three quarters of a typical export."""
    return Markup("@@PLUGINFILE@@", svg_picture)


def question_type(exported: ExportedVariant) -> str:
    part, forms = exported.parts[0].part, [form_of(asked.part) for asked in exported.parts]
    if "essay" in forms:  # a cloze has no gap that a person marks
        return "essay"
    if len(forms) > 1 or forms == ["number"]:
        return "cloze"
    if forms == ["multiple"] and len(part.letters) > MOST_SHARES:
        return "cloze"
    return {"order": "ordering", "text": "shortanswer"}.get(forms[0], "multichoice")


def _group_name(group: QuestionGroup, words: Wording, wide: int) -> str:
    """A category's name. It states the marks, which Moodle ignores in a random question."""
    number = fill(words.question, number=f"{group.number:0{wide}}{group.sub}") or group.name
    return f"{number} ({words.marks_of(group.variants[0].marks)}): {group.title}"


def _name(text: str) -> str:
    """Moodle strips from a name whatever looks like a tag."""
    return re.sub(r"<(?! )", "< ", " ".join(text.split()))[:LONGEST_NAME]


def _category(names: list[str], about: str) -> Element:
    # A slash in a name is doubled, and must then be kept apart from those between the names.
    steps = (re.sub("/$", "/ ", re.sub("^/", " /", _name(n))).replace("/", "//") for n in names)
    path = "/".join(["$course$", "top", *(step or "qbank" for step in steps)])
    info = _html("info", _markup().html(about))
    return element("question", element("category", element("text", path)), info, type="category")


def _html(tag: str, html: str, markup: Markup | None = None, **attributes: str) -> Element:
    files = (
        element("file", b64encode(content).decode(), name=name, path="/", encoding="base64")
        for name, content in (markup.figures if markup else {}).items()
        if name in html
    )
    return element(tag, element("text", html), *files, format="html", **attributes)


def _question(exported: ExportedVariant, name: str, words: Wording) -> Element:
    kind, markup = question_type(exported), _markup()
    text = markup.html(question_text(exported.variant))
    solution = markup.html(solution_text(exported.variant))
    if kind == "cloze":
        text, body = cloze_text(text, exported, words), []
    else:
        for asked in exported.parts:
            line = prompt(asked, words, labelled=len(exported.parts) > 1)
            text += line and f"<p>{line}</p>"
            if kind == "essay" and asked.part.kind.one_letter:
                text += printed_options(asked.part)
        if kind != "essay":
            text += typing_advice(exported, words)
        body = (
            _essay(exported, solution, markup, words)
            if kind == "essay"
            else _BODIES[kind](exported)
        )
    return element(
        "question",
        element("name", element("text", _name(name))),
        _html("questiontext", text, markup),
        _html("generalfeedback", solution, markup),
        *fields(defaultgrade=plain(exported.marks, 7), penalty="0.3333333", hidden=0),
        *body,
        type=kind,
    )


def _answer(html: str, credit: Fraction | int, why: str = "") -> Element:
    answer = _html("answer", html, fraction=plain(100 * Fraction(credit), 5))
    answer.append(_html("feedback", inline(why)))
    return answer


def _multichoice(exported: ExportedVariant) -> list[Element]:
    part = exported.parts[0].part
    replies, single = options(exported.variant, part), part.kind.picks_one
    # One wrong tick cancels all the right ones, which is as near to all or nothing as Moodle goes.
    right, wrong = (Fraction(1), 0) if single else (Fraction(1, len(part.letters)), -1)
    return [
        *fields(single=str(single).lower(), shuffleanswers="false"),
        *fields(answernumbering="ABCD" if replies[0].letter else "none"),
        *(_answer(reply.html, right if reply.right else wrong, reply.why) for reply in replies),
    ]


def _ordering(exported: ExportedVariant) -> list[Element]:
    part = exported.parts[0].part
    by_letter = {reply.letter: reply for reply in options(exported.variant, part)}
    return [
        *fields(layouttype="VERTICAL", selecttype="ALL", selectcount=len(by_letter)),
        *fields(gradingtype="ALL_OR_NOTHING", showgrading="HIDE", numberingstyle="none"),
        # Without this element Moodle makes up hints that it cannot save, and aborts the import.
        *fields(shownumcorrect=0),
        *(_answer(by_letter[letter].shown, 1) for letter in part.letters),
    ]


def _shortanswer(exported: ExportedVariant) -> list[Element]:
    answers = []
    for reply in spellings(exported.variant, exported.parts[0].part):
        answers.append(_answer(without_wildcards(reply.text), reply.right, reply.why))
        answers[-1].set("format", "moodle_auto_format")
    return [*fields(usecase=0), *answers]


def _essay(
    exported: ExportedVariant, solution: str, markup: Markup, words: Wording
) -> list[Element]:
    """The solution of a written question ends with its rubric."""
    keys = "".join(
        f"<p><strong>{asked.label}</strong> {literal(asked.part.answer)} "
        f"({literal(words.marks_of(asked.marks))})</p>"
        for asked in exported.parts
        if not asked.part.kind.by_hand
    )
    # The editing form offers lines in fives, up to 40.
    lines = min(40, 5 * -(-max(exported.parts[0].part.lines, 10) // 5))
    return [
        *fields(responseformat="editor", responserequired=1, responsefieldlines=lines),
        *fields(attachments=0, attachmentsrequired=0),
        _html("graderinfo", keys + solution, markup),
    ]


_BODIES = {"multichoice": _multichoice, "ordering": _ordering, "shortanswer": _shortanswer}
