"""Moodle's XML, and the blanks that its cloze questions hold in braces."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from xml.etree.ElementTree import Element, ParseError, fromstring

from qbank.authoring.importing.items import (
    GAP,
    Answer,
    Blank,
    Form,
    FoundItem,
    Item,
    Markup,
    Skip,
    Words,
    number,
    true_or_false,
)
from qbank.tables.limits import UnreadableFile

_MARKUPS: dict[str, Markup] = {"html": "html", "markdown": "markdown", "plain_text": "plain"}
_CLOZE = re.compile(r"\{([0-9]*):([A-Z_]+):((?:\\.|[^\\}]){0,20000}+)\}", re.DOTALL)
_CLOZE_FORMS: dict[str, Form] = {
    "NUMERICAL|NM": "number",
    "SHORTANSWER(_C)?|SAC?|MWC?": "term",
    "MULTICHOICE(_[VH]?S?)?|MC[VH]?S?": "single",
    "MULTIRESPONSE(_H?S?)?|MRH?S?": "multiple",
}
_MISSING_WORD = re.compile(r"\[\[([0-9]{1,3})\]\]")
_CASE = "capital and small letters are not told apart"


def read_moodle_xml(text: str) -> Iterator[FoundItem]:
    if "<!ENTITY" in text:
        raise UnreadableFile(
            "it declares XML entities, which Moodle never writes. Export it again."
        )
    try:
        quiz = fromstring(text.lstrip())
    except (ParseError, ValueError) as error:
        raise UnreadableFile(f"its XML is broken ({error}). Export it again.") from None
    category, count = "", 0
    for question in quiz.iter("question"):
        if question.get("type") == "category":
            category = question.findtext("category/text", "")
            continue
        count += 1
        name = question.findtext("name/text", "")
        yield FoundItem(f"question {count}", name, partial(_item, question, name, category))


def _words(element: Element | None, usual: Markup = "auto") -> Words:
    if element is None:
        return Words()
    text = element.find("text")
    if text is not None and len(text):
        raise Skip("its text has HTML that is not inside CDATA, which Moodle cannot read either")
    return Words(element.findtext("text", ""), _MARKUPS.get(element.get("format", ""), usual))


def _is_on(question: Element, setting: str, usual: str) -> bool:
    return (question.findtext(setting) or usual).strip().lower() in ("1", "true")


def _item(question: Element, name: str, category: str) -> Item:
    text = _words(question.find("questiontext"))
    files: dict[str, str] = {}
    for file in question.iter("file"):
        path, content = (file.get("path", "/") + file.get("name", "")).lstrip("/"), file.text or ""
        if files.setdefault(path, content) != content:
            raise Skip(f"it has two different files named '{path}'")
    if old_picture := question.findtext("image_base64", "").strip():
        files["image"] = old_picture
        text = Words(f'{text.text}<img src="@@PLUGINFILE@@/image">', "html")
    solution = tuple(_words(question.find(tag)) for tag in ("generalfeedback", "graderinfo"))
    if question.get("type") in ("cloze", "multianswer"):
        text, blanks, notes = _cloze(text)
    elif question.get("type") in ("gapselect", "ddwtos"):
        (text, blanks), notes = _missing_words(question, text), _differences(question)
    else:
        blanks, notes = (_blank(question),), _differences(question)
    return Item(text, blanks, name, category, solution, tuple(notes), files)


def _differences(question: Element) -> list[str]:
    notes = []
    if _is_on(question, "usecase", "0"):
        notes.append(_CASE)
    if units := [unit.text or "" for unit in question.iterfind("units/unit/unit_name")]:
        notes.append(f"units are not converted or marked: say that the answer is in {units[0]}")
    if any(hint.findtext("text", "").strip() for hint in question.iterfind("hint")):
        notes.append("its hints are left out")
    return notes


def _answer(answer: Element) -> Answer:
    credit = number(answer.get("fraction") or "0")
    tolerance = abs(number(answer.findtext("tolerance", "").strip() or "0"))
    return Answer(_words(answer), credit, _words(answer.find("feedback")), tolerance=tolerance)


def _blank(question: Element) -> Blank:
    kind = question.get("type", "")
    answers = map(_answer, question.iterfind("answer"))
    match kind:
        case "multichoice":
            form: Form = "single" if _is_on(question, "single", "true") else "multiple"
            return Blank(form, tuple(answers), _is_on(question, "shuffleanswers", "true"))
        case "truefalse":
            return _true_or_false(list(answers))
        case "shortanswer":
            return Blank("term", tuple(answers))
        case "numerical":
            return Blank("number", tuple(answers))
        case "matching" | "match":
            pairs = (
                Answer(_words(pair), match=_words(pair.find("answer"), "plain"))
                for pair in question.iterfind("subquestion")
            )
            return Blank("match", tuple(pairs))
        case "ordering":
            return Blank("order", tuple(answers))
        case "essay":
            return Blank("essay")
        case "description":
            raise Skip("it is a description, not a question")
    raise Skip(f"qbank has no counterpart of Moodle's type '{kind}'")


def _true_or_false(answers: list[Answer]) -> Blank:
    if len(answers) != 2 or sum(answer.credit >= 100 for answer in answers) != 1:
        raise Skip("it needs one right and one wrong answer")
    # Old files name the two in the site's language, with the true one first.
    first, second = (answer.words.text.strip().lower() for answer in answers)
    true, false = answers[::-1] if first == "false" or second == "true" else answers
    return true_or_false(true.credit >= 100, true.feedback, false.feedback)


def _missing_words(question: Element, text: Words) -> tuple[Words, tuple[Blank, ...]]:
    """A blank for each `[[2]]`, whose options are the second choice and the others of its group."""
    choices = [
        (Words(each.findtext("text", "")), each.findtext("group", "1"))
        for each in question
        if each.tag in ("selectoption", "dragbox")
    ]
    positions = [int(written) - 1 for written in _MISSING_WORD.findall(text.text)]
    if not positions or not all(0 <= at < len(choices) for at in positions):
        raise Skip("its blanks do not match its choices")
    blanks = []
    for key, group in map(choices.__getitem__, positions):
        offered = dict.fromkeys(words for words, its_group in choices if its_group == group)
        answers = (Answer(words, Decimal(100 if words == key else 0)) for words in offered)
        blanks.append(Blank("single", tuple(answers)))
    return Words(_MISSING_WORD.sub(GAP, text.text), text.markup), tuple(blanks)


def _cloze(text: Words) -> tuple[Words, tuple[Blank, ...], list[str]]:
    blanks, notes, weights = [], [], []
    for weight, kind, answers in _CLOZE.findall(text.text):
        forms = [form for names, form in _CLOZE_FORMS.items() if re.fullmatch(names, kind)]
        if not forms:
            raise Skip(f"qbank has no counterpart of the blank {kind}")
        if kind in ("SHORTANSWER_C", "SAC", "MWC"):
            notes.append(_CASE)
        listed = (_cloze_answer(each, forms[0]) for each in re.split(r"(?<!\\)~", answers) if each)
        blanks.append(Blank(forms[0], tuple(listed), shuffled=kind.endswith("S")))
        weights.append(weight or "1")
    if not blanks:
        raise Skip("it is a cloze question with no blank that can be read")
    if len(set(weights)) > 1:
        notes.append(f"its blanks were weighted {', '.join(weights)}, and now have equal marks")
    return Words(_CLOZE.sub(GAP, text.text), text.markup), tuple(blanks), notes


def _cloze_answer(written: str, form: Form) -> Answer:
    credit = Decimal(0)
    if mark := re.match(r"\s*(?:=|%(-?[0-9]+(?:[.,][0-9]+)?)%)", written):
        credit, written = Decimal((mark[1] or "100").replace(",", ".")), written[mark.end() :]
    pieces = re.split(r"(?<![\\&])#", written, maxsplit=1)
    text, feedback = (re.sub(r'\\([}#~/"])', r"\1", each) for each in (*pieces, "")[:2])
    answer = Answer(Words(text), credit, Words(feedback))
    if form == "number":
        value, _, margin = text.partition(":")
        return replace(answer, words=Words(value), tolerance=abs(number(margin or "0")))
    return replace(answer, words=Words(html.unescape(text))) if form == "term" else answer
