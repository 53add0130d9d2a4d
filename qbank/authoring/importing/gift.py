"""Moodle's GIFT format: questions between blank lines, each with its answers in braces."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial

from qbank.authoring.importing.items import (
    GAP,
    Answer,
    Blank,
    FoundItem,
    Item,
    Markup,
    Skip,
    Words,
    number,
    true_or_false,
)

# An escaped sign is hidden as a private character while the question is cut up.
_SIGNS = ":#={}~\\n"
_HIDDEN = {sign: chr(0xE010 + at) for at, sign in enumerate(_SIGNS)}
_SHOWN = str.maketrans({hidden: "\n" if sign == "n" else sign for sign, hidden in _HIDDEN.items()})
# People type \neq and \nabla without doubling the backslash, and do not mean a new line.
_ESCAPED = re.compile(r"\\([:#={}~\\]|n(?!(?:u|eq?|abla|ot|otin|eg)(?![a-zA-Z])))")
_MARKUPS: dict[str, Markup] = {
    "[html]": "html",
    "[markdown]": "markdown",
    "[plain]": "plain",
    "[moodle]": "auto",
}
_WEIGHT = re.compile(r"\s*%(-?[0-9]+(?:[.,][0-9]+)?)%")
_NAME = re.compile(r"::(.*?)::", re.DOTALL)


def read_gift(text: str) -> Iterator[FoundItem]:
    category = ""
    for line, block in _blocks(text):
        if block.startswith("$CATEGORY:"):
            category = block.removeprefix("$CATEGORY:").strip()
        else:
            named = _NAME.match(block)
            start = named[1] if named else block.partition("{")[0]
            yield FoundItem(
                f"line {line}", start.translate(_SHOWN), partial(_item, block, category)
            )


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each question or category, with its first line's number.

    Moodle wants a blank line between questions and none inside one. People forget both.
    """
    lines: list[str] = []
    first, is_open, is_answered, after_blank = 0, False, False, False
    for at, raw in enumerate(text.split("\n"), 1):
        line = _ESCAPED.sub(lambda found: _HIDDEN[found[1]], raw)
        bare = line.strip()
        if bare.startswith("//"):
            continue
        if not bare:
            after_blank = True
            continue
        goes_on = bare[0] in "=~#}" if is_open else bare[0] == "{" and not is_answered
        is_new = bare.startswith(("::", "$CATEGORY:")) or (after_blank and not goes_on)
        if lines and (is_new or lines[0].lstrip().startswith("$CATEGORY:")):
            yield first, "\n".join(lines).strip()
            lines, is_open, is_answered = [], False, False
        if not lines:
            first = at
        lines.append(line)
        if "{" in line or "}" in line:
            is_open, is_answered = line.rfind("{") > line.rfind("}"), True
        after_blank = False
    if lines:
        yield first, "\n".join(lines).strip()


def _item(block: str, category: str) -> Item:
    named = _NAME.match(block)
    body = block[named.end() :] if named else block
    if "{" not in body and "}" not in body:
        raise Skip("it has no answers in braces, so it is a description and not a question")
    if body.count("{") != 1 or body.count("}") != 1 or body.index("{") > body.index("}"):
        raise Skip(
            "it needs one pair of braces, round its answers. Write any others as \\{ and \\}, "
            "and leave a blank line between questions"
        )
    before, inside, after = re.split("[{}]", body)
    text = _words(before + GAP + after if after.strip() else before, "auto")
    answers, _, general = inside.partition("####")
    name = named[1].translate(_SHOWN) if named else ""
    blank = _blank(answers.strip(), text.markup)
    return Item(text, (blank,), name, category, (_words(general, text.markup),))


def _words(text: str, usual: Markup) -> Words:
    text = text.strip()
    stated = text[: text.find("]") + 1]
    if stated in _MARKUPS:
        text = text.removeprefix(stated)
    return Words(text.translate(_SHOWN).strip(), _MARKUPS.get(stated, usual))


def _blank(answers: str, markup: Markup) -> Blank:
    if not answers:
        return Blank("essay")
    if answers.startswith("#"):
        return Blank("number", tuple(_numerical(*each, markup) for each in _split(answers[1:])))
    verdict, *feedback = answers.split("#", 2)
    if verdict.strip().upper() in ("T", "TRUE", "F", "FALSE"):
        if_wrong, if_right = (_words(each, markup) for each in (*feedback, "", "")[:2])
        if verdict.upper().startswith("T"):
            return true_or_false(True, if_right, if_wrong)
        return true_or_false(False, if_wrong, if_right)
    pieces = _split(answers)
    if "~" not in answers and "->" in answers and "=" in answers:
        return Blank("match", tuple(_pair(text, markup) for _, text in pieces))
    listed = tuple(_answer(*each, markup) for each in pieces)
    if "~" not in answers:
        return Blank("term", listed)
    _refuse_stray_signs(answers)
    is_single = any(answer.credit >= 100 for answer in listed)
    return Blank("single" if is_single else "multiple", listed)


def _refuse_stray_signs(answers: str) -> None:
    """Refuse `~x = 2` on a line of its own, which Moodle reads as a right option "2"."""
    lines = [line.strip() for line in answers.split("\n") if line.strip()]
    if not answers.startswith(("=", "~")):
        raise Skip("its first option has no = or ~ before it")
    one_to_a_line = sum(line[0] in "=~" for line in lines) > 1
    stray = one_to_a_line and any(re.search("[=~]", line[1:]) for line in lines)
    several_right = answers.count("=") + bool(re.search("~%[1-9]", answers)) > 1
    if stray or (several_right and not one_to_a_line and re.search(r"\S=|\s=\s", answers)):
        raise Skip("an option or its feedback seems to hold = or ~. Write them as \\= and \\~")


def _split(answers: str) -> list[tuple[str, str]]:
    """Each answer's sign and text. A lone answer needs no sign."""
    first, *rest = re.split("([=~])", answers)
    signed = list(zip(rest[::2], rest[1::2], strict=True))
    return [("=", first), *signed] if first.strip() else signed


def _answer(sign: str, text: str, markup: Markup) -> Answer:
    credit = Decimal(100 if sign == "=" else 0)
    if weight := _WEIGHT.match(text):
        credit, text = Decimal(weight[1].replace(",", ".")), text[weight.end() :]
    words, _, feedback = text.partition("#")
    return Answer(_words(words, markup), credit, _words(feedback, markup))


def _pair(text: str, markup: Markup) -> Answer:
    left, arrow, right = text.partition("->")
    if not arrow:
        raise Skip("one of its pairs has no ->")
    return Answer(_words(left, markup), match=_words(right, "plain"))


def _numerical(sign: str, text: str, markup: Markup) -> Answer:
    answer = _answer(sign, text, markup)
    low, dots, high = answer.words.text.partition("..")
    if dots:
        middle, tolerance = (number(low) + number(high)) / 2, (number(high) - number(low)) / 2
        return Answer(Words(str(middle)), answer.credit, answer.feedback, tolerance=abs(tolerance))
    value, _, margin = answer.words.text.partition(":")
    tolerance = abs(number(margin or "0"))
    return Answer(Words(value or "*"), answer.credit, answer.feedback, tolerance=tolerance)
