"""The Aiken format: a question, lettered options, and a line such as `ANSWER: B`."""

import re
from collections.abc import Iterator
from functools import partial

from qbank.authoring.importing.items import FoundItem, Item, Skip, Words, choice
from qbank.questions.part import LETTERS

ANSWER_LINE = re.compile(r"^[ \t]*ANSWER[ \t]*:(.*)", re.IGNORECASE | re.MULTILINE)
_OPTION = re.compile(r"([A-Za-z])(?:\)\s*|\.\s+)(.*)")


def read_aiken(text: str) -> Iterator[FoundItem]:
    lines: list[str] = []
    first, after_blank, has_options = 0, False, False
    for at, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            after_blank = True
            continue
        option, answer = _OPTION.match(line), ANSWER_LINE.match(line)
        # A question that lacks its answer must not run into the next.
        if has_options and after_blank and not (option or answer):
            yield FoundItem(f"line {first}", lines[0], partial(_item, lines, ""))
            lines, has_options = [], False
        if not lines:
            first = at
        if answer:
            yield FoundItem(f"line {first}", (*lines, line)[0], partial(_item, lines, answer[1]))
            lines, has_options = [], False
        else:
            has_options = has_options or bool(lines and option and option[1] in "Bb")
            lines.append(line)
        after_blank = False
    if lines:
        yield FoundItem(f"line {first}", lines[0], partial(_item, lines, ""))


def _item(lines: list[str], key: str) -> Item:
    if not key.strip():
        raise Skip("it has no line such as 'ANSWER: B'")
    question, options = lines[:1], list[str]()
    for line in lines[1:]:
        option = _OPTION.match(line)
        if option and LETTERS.index(option[1].upper()) == len(options):
            options.append(option[2])
        elif option and options:
            raise Skip("its options are not lettered A, B, C in order. Is an ANSWER line missing?")
        elif options:
            options[-1] += f" {line}"
        else:
            question.append(line)
    letters = re.findall(r"\w+", key.upper().replace(" AND ", " "))
    if not letters or not set(letters) <= set(LETTERS[: len(options)]):
        raise Skip(f"its answer '{key.strip()[:40]}' is not the letter of one of its options")
    blank = choice(options, set(map(LETTERS.index, letters)))
    return Item(Words("\n".join(question), "plain"), (blank,))
