"""Moodle XML: a category for each question, holding its variants."""

import re
from base64 import b64encode
from collections.abc import Callable
from fractions import Fraction
from xml.etree.ElementTree import Element

from qbank.questions.prose import question_text, solution_text
from qbank.render.lms.answers import form_of, options, spellings
from qbank.render.lms.cloze import cloze_text, without_wildcards
from qbank.render.lms.elements import element, fields, serialised
from qbank.render.lms.markup import Markup, inline, literal, printed_options, prompt
from qbank.render.lms.quiz import Group, Posed, Quiz
from qbank.render.lms.seal import sealed
from qbank.render.wording import Wording, fill
from qbank.solver.numbers import plain

MOST_SHARES = 10
"""Moodle's list of grades has every 1/n down to this one."""
LONGEST_NAME = 200


def to_moodle(quiz: Quiz, written: Callable[[], None]) -> bytes:
    """`written` is called after each variant."""
    words, title = quiz.heading.wording, quiz.heading.title
    root = element("quiz", _category([title], quiz.heading.instructions))
    for group in quiz.groups:
        name = _group_name(group, words, len(str(quiz.groups[-1].number)))
        about = "\n\n".join(filter(None, (group.section.title, group.section.instructions)))
        root.append(_category([title, name], about))
        for at, posed in enumerate(group.variants, 1):
            version = f"{at:0{len(str(len(group.variants)))}}"
            root.append(_question(posed, f"{group.number}.{version} {posed.title}", words))
            written()
    return sealed(serialised(root))


def question_type(posed: Posed) -> str:
    part, forms = posed.asked[0].part, [form_of(asked.part) for asked in posed.asked]
    if "essay" in forms:  # a cloze has no gap that a person marks
        return "essay"
    if len(forms) > 1 or forms == ["number"]:
        return "cloze"
    if forms == ["multiple"] and len(part.value) > MOST_SHARES:
        return "cloze"
    return {"order": "ordering", "text": "shortanswer"}.get(forms[0], "multichoice")


def _group_name(group: Group, words: Wording, wide: int) -> str:
    """With its marks, which a quiz does not take from a random question."""
    number = fill(words.question, number=f"{group.number:0{wide}}") or group.number
    return f"{number} ({words.marks_of(group.variants[0].marks)}): {group.title}"


def _name(text: str) -> str:
    """Moodle strips from a name whatever looks like a tag."""
    return re.sub(r"<(?! )", "< ", " ".join(text.split()))[:LONGEST_NAME]


def _category(names: list[str], about: str) -> Element:
    # A slash in a name is doubled, and must then be kept apart from those between the names.
    steps = (re.sub("/$", "/ ", re.sub("^/", " /", _name(n))).replace("/", "//") for n in names)
    path = "/".join(["$course$", "top", *(step or "qbank" for step in steps)])
    markup = Markup("@@PLUGINFILE@@")
    info = _html("info", markup.html(about))
    return element("question", element("category", element("text", path)), info, type="category")


def _html(tag: str, html: str, markup: Markup | None = None, **attributes: str) -> Element:
    files = (
        element("file", b64encode(png).decode(), name=name, path="/", encoding="base64")
        for name, png in (markup.figures if markup else {}).items()
        if name in html
    )
    return element(tag, element("text", html), *files, format="html", **attributes)


def _question(posed: Posed, name: str, words: Wording) -> Element:
    kind, markup = question_type(posed), Markup("@@PLUGINFILE@@")
    text = markup.html(question_text(posed.variant))
    solution = markup.html(solution_text(posed.variant))
    if kind == "cloze":
        text, body = cloze_text(text, posed, words), []
    else:
        for asked in posed.asked:
            line = prompt(asked, words, labelled=len(posed.asked) > 1)
            text += line and f"<p>{line}</p>"
            if kind == "essay" and asked.part.kind == "choice":
                text += printed_options(asked.part)
        body = _essay(posed, solution, markup, words) if kind == "essay" else _BODIES[kind](posed)
    return element(
        "question",
        element("name", element("text", _name(name))),
        _html("questiontext", text, markup),
        _html("generalfeedback", solution, markup),
        *fields(defaultgrade=plain(posed.marks, 7), penalty="0.3333333", hidden=0),
        *body,
        type=kind,
    )


def _answer(html: str, credit: Fraction | int, why: str = "") -> Element:
    answer = _html("answer", html, fraction=plain(100 * Fraction(credit), 5))
    answer.append(_html("feedback", inline(why)))
    return answer


def _multichoice(posed: Posed) -> list[Element]:
    part = posed.asked[0].part
    replies, single = options(posed.variant, part), part.kind != "multiple"
    # One wrong tick cancels all the right ones, which is as near to all or nothing as Moodle goes.
    right, wrong = (Fraction(1), 0) if single else (Fraction(1, len(part.value)), -1)
    return [
        *fields(single=str(single).lower(), shuffleanswers="false"),
        *fields(answernumbering="ABCD" if replies[0].letter else "none"),
        *(_answer(reply.html, right if reply.right else wrong, reply.why) for reply in replies),
    ]


def _ordering(posed: Posed) -> list[Element]:
    part = posed.asked[0].part
    by_letter = {reply.letter: reply for reply in options(posed.variant, part)}
    return [
        *fields(layouttype="VERTICAL", selecttype="ALL", selectcount=len(by_letter)),
        *fields(gradingtype="ALL_OR_NOTHING", showgrading="HIDE", numberingstyle="none"),
        *(_answer(by_letter[letter].shown, 1) for letter in part.value),
    ]


def _shortanswer(posed: Posed) -> list[Element]:
    answers = []
    for reply in spellings(posed.variant, posed.asked[0].part):
        answers.append(_answer(without_wildcards(reply.text), reply.right, reply.why))
        answers[-1].set("format", "moodle_auto_format")
    return [*fields(usecase=0), *answers]


def _essay(posed: Posed, solution: str, markup: Markup, words: Wording) -> list[Element]:
    """The solution of a written question ends with its rubric."""
    keys = "".join(
        f"<p><strong>{one.label}</strong> {literal(one.part.answer)} "
        f"({literal(words.marks_of(one.marks))})</p>"
        for one in posed.asked
        if one.part.kind != "written"
    )
    # The editing form offers lines in fives, up to 40.
    lines = min(40, 5 * -(-max(posed.asked[0].part.lines, 10) // 5))
    return [
        *fields(responseformat="editor", responserequired=1, responsefieldlines=lines),
        *fields(attachments=0, attachmentsrequired=0),
        _html("graderinfo", keys + solution, markup),
    ]


_BODIES = {"multichoice": _multichoice, "ordering": _ordering, "shortanswer": _shortanswer}
