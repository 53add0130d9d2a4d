"""An imported item as the text of a template and its solution."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import TypeAlias

from qbank.authoring.importing.items import GAP, Answer, Blank, Item, Skip, Words, number
from qbank.authoring.importing.markup import ItemConverter, plain, protected
from qbank.questions.display import escape
from qbank.questions.part import LETTERS, part_letters

MOST_SHOWN = 12
MOST_PLACES = 12
Toml: TypeAlias = "str | bool | int | Decimal | list[Toml] | dict[str, Toml]"
Table: TypeAlias = dict[str, Toml]
_TITLES = {
    "single": "Multiple choice",
    "multiple": "Multiple choice",
    "term": "Short answer",
    "number": "Calculation",
    "match": "Matching",
    "order": "Ordering",
    "essay": "Written answer",
    "card": "Recall card",
}
_LINE = r"\_" * 5


@dataclass(frozen=True)
class TemplateFiles:
    template: str
    solution: str
    notes: tuple[str, ...]


def write(item: Item, picture: Callable[[str], str]) -> TemplateFiles:
    """The item's files. `picture` takes a picture's address and gives its name in the bank."""
    return _Writer(item, ItemConverter(picture)).written()


class _Writer:
    def __init__(self, item: Item, converter: ItemConverter) -> None:
        self.item, self.convert, self.notes = item, converter, converter.notes
        self.solution = list(filter(None, map(converter.block, item.solution)))

    def written(self) -> TemplateFiles:
        blanks, text = self.item.blanks, self.convert.block(self.item.text)
        if not text:
            raise Skip("it has no question")
        if len(blanks) > 1:
            labels = (f"({part_letters(position)}) " for position in count())
            text = re.sub(GAP, lambda _: next(labels) + _LINE, text)
        text = _with_lines(text.replace(GAP, _LINE))
        if len(blanks) > 1 or blanks[0].form == "number":
            declared = self._steps(blanks)
        else:
            declared = self._question(blanks[0])
        lines = [f"{key} = {_toml(value)}" for key, value in (self._title() | declared).items()]
        return TemplateFiles(
            "\n".join(["+++", *lines, "+++", text, ""]),
            "".join(f"{block}\n\n" for block in self.solution)[:-1],
            tuple(dict.fromkeys((*self.item.notes, *self.notes))),
        )

    def _title(self) -> Table:
        """Moodle hides a question's name from students, so one that tells them anything goes."""
        item, name = self.item, plain(Words(self.item.name))
        answers = (answer for blank in item.blanks for answer in blank.answers)
        keys = [plain(answer.words).casefold() for answer in answers if answer.credit > 0]
        tells = any(_has_words(name.casefold(), key) for key in keys)
        repeats = len(name) > 25 and plain(item.text).startswith(name[:25])
        if name and not tells and not repeats and len(name) <= 80:
            return {"title": name}
        return {"title": _TITLES[item.blanks[0].form] if len(item.blanks) == 1 else "Blanks"}

    def _question(self, blank: Blank) -> Table:
        if blank.form == "card":
            if not self.solution:
                raise Skip("its back is empty")
            return {"kind": "written", "card": True, "difficulty": "easy", "minutes": 1, "lines": 3}
        if blank.form == "essay":
            return {"kind": "written", "rubric": [{"point": "A full and correct answer."}]}
        declared: Table = {"kind": "concept", "form": blank.form, "minutes": 1}
        if blank.form == "term":
            return declared | {"option": self._terms(blank)}
        if blank.form == "order":
            self.notes.append("no partial credit: only the whole right order earns the marks")
            return declared | {"option": [{"text": self._option_text(a)} for a in blank.answers]}
        options = self._pairs(blank) if blank.form == "match" else self._options(blank)
        if len(options) > MOST_SHOWN:
            self.notes.append(f"a sheet shows {MOST_SHOWN} of its {len(options)} options")
        return declared | {"show": max(2, min(len(options), MOST_SHOWN)), "option": options}

    def _right(self, blank: Blank) -> list[Answer]:
        """The answers that will earn the marks. Credit for any other is noted."""
        if blank.form == "multiple":
            right = [answer for answer in blank.answers if answer.credit > 0]
            if len(right) > 1 or any(answer.credit < 100 for answer in right):
                self.notes.append(
                    "no partial credit: all the right options, and no others, earn the marks"
                )
        else:
            right = [answer for answer in blank.answers if answer.credit >= 100]
            for answer in blank.answers:
                named = f"'{plain(answer.words)[:40]}'"
                if answer.tolerance:
                    named += f" ± {answer.tolerance}"
                if 0 < answer.credit < 100:
                    share = f"{answer.credit.normalize():f}%"
                    self.notes.append(f"no partial credit: {named} earned {share}, and is wrong")
            if any(answer.credit < 0 for answer in blank.answers):
                self.notes.append("its negative marks are left to the exam file's [credits]")
        if not right:
            raise Skip("none of its answers earns full marks")
        return right

    def _why(self, answer: Answer) -> Table:
        why = self.convert.line(answer.feedback)
        return {"why": why} if why else {}

    def _option_text(self, answer: Answer) -> str:
        text = self.convert.line(answer.words)
        if not text:
            raise Skip("one of its options is empty")
        return text

    def _options(self, blank: Blank) -> list[Toml]:
        right = self._right(blank)
        if len(right) == len(blank.answers):
            raise Skip("it has no wrong option")
        if blank.form == "single" and len(right) > 1:
            self.notes.append(f"each sheet shows one of its {len(right)} right options")
        options: list[Toml] = []
        for answer in blank.answers:
            option: Table = {"text": self._option_text(answer)}
            if answer in right:
                option["right"] = True
            if not blank.shuffled:
                option["fixed"] = True
            options.append(option | self._why(answer))
        return options

    def _pairs(self, blank: Blank) -> list[Toml]:
        options: list[Toml] = []
        for answer in blank.answers:
            text, match = self.convert.line(answer.words), self.convert.line(answer.match)
            if not match:
                raise Skip("one of its pairs has no answer")
            options.append({"text": text, "match": match} if text else {"match": match})
        return options

    def _spellings(self, blank: Blank) -> list[str]:
        """The right answers to a typed question, without those that are patterns."""
        spellings = []
        for answer in self._right(blank):
            text = plain(Words(answer.words.text, "plain"))
            if re.search(r"(?<!\\)\*", text):
                self.notes.append(f"the * in '{text[:40]}' no longer stands for any text")
                text = text.strip("* ") if text[0] == "*" else text
            if text:
                spellings.append(text.replace("\\*", "*"))
        if not spellings:
            raise Skip("it accepts any answer")
        return list(dict.fromkeys(spellings))

    def _terms(self, blank: Blank) -> list[Toml]:
        key, *others = self._spellings(blank)
        first = next(answer for answer in blank.answers if answer.credit >= 100)
        right: Table = {"text": protected(key), "right": True, **self._why(first)}
        options: list[Toml] = [right | {"also": [*others]} if others else right]
        for answer in blank.answers:
            text = plain(Words(answer.words.text, "plain"))
            if answer.credit < 100 and text and "*" not in text and text not in (key, *others):
                options.append({"text": protected(text), **self._why(answer)})
        return options

    def _steps(self, blanks: Sequence[Blank]) -> Table:
        """A numerical with no givens, and a step for each blank."""
        names = [f"answer_{part_letters(at)}" for at in range(len(blanks))]
        names = names if len(blanks) > 1 else ["answer"]
        declared: Table = {"minutes": min(2 * len(blanks), 600), "ask": [*names]}
        keys = []
        for at, (name, blank) in enumerate(zip(names, blanks, strict=True)):
            label = f"Blank ({part_letters(at)})" if len(blanks) > 1 else "Answer"
            step, key = self._step(blank)
            declared[f"step.{name}"] = step | {"ask": label}
            keys.append(f"**{label}:** {key}")
            for answer in blank.answers:
                if why := self.convert.line(answer.feedback):
                    shown = self.convert.line(answer.words)
                    lead = "Otherwise" if shown == r"\*" else f"For {shown}"
                    keys.append(f"{lead}: {why}")
        self.solution += keys
        return declared

    def _step(self, blank: Blank) -> tuple[Table, str]:
        """A blank's step, and its key in Markdown."""
        if blank.form == "number":
            return self._number(blank)
        if blank.form == "term":
            key, *others = self._spellings(blank)
            step: Table = {"is": repr(key), "kind": "label"}
            return step | {"also": [*others]} if others else step, protected(escape(key))
        right, texts = self._right(blank), [*map(self._option_text, blank.answers)]
        if len(right) > 1:
            raise Skip("one of its several blanks has more than one right option")
        if not 2 <= len(set(texts)) == len(texts) <= len(LETTERS):
            raise Skip("a blank needs from 2 to 26 different options")
        at = blank.answers.index(right[0])
        options: Table = {f"option_{n}": text for n, text in enumerate(texts, 1)}
        return {"is": f"'option_{at + 1}'", "kind": "choice", "options": options}, texts[at]

    def _number(self, blank: Blank) -> tuple[Table, str]:
        right = self._right(blank)
        spans = [(number(answer.words.text), answer.tolerance) for answer in right]
        key, tolerance = max(spans, key=lambda span: span[1])
        if any(abs(value - key) + margin > tolerance for value, margin in spans):
            raise Skip("it has several right numbers, and a qbank question has one")
        if key and abs(key) <= tolerance:
            self.notes.append("0 is within its tolerance, but qbank never takes 0 for another key")
        written = f"{key.normalize():f}" if key else "0"
        places = len(written.partition(".")[2])
        if tolerance == 0 and places == 0:
            return {"is": written, "kind": "integer"}, written
        if tolerance:  # Three significant digits are enough, unless the tolerance wants more.
            places = min(places, max(0, 2 - key.adjusted()))
        step: Table = {"is": written, "tolerance": tolerance}
        if key.adjusted() >= -MOST_PLACES + 2:
            step["places"] = min(places, MOST_PLACES)
        else:
            self.notes.append("so small a key is asked for to three significant digits")
        return step, f"{written} ± {tolerance.normalize():f}" if tolerance else written


def _has_words(text: str, words: str) -> bool:
    """Whether the words stand whole in the text."""
    text, words = (" ".join(re.findall(r"\w+", each)) for each in (text, words))
    return bool(words) and f" {words} " in f" {text} "


def _with_lines(text: str) -> str:
    """The text with plain underscores for the blanks in its code, where no escape is read."""
    return re.sub(r"(?s)(```+).*?\1", lambda code: code[0].replace(_LINE, "_____"), text)


def _toml(value: Toml) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case str():
            # The template checker reads the file's own characters, and would refuse these.
            if "'" not in value and "\\" in value and not re.search(r"\{[{%]|!\[", value):
                return f"'{value}'"
            quoted = json.dumps(value, ensure_ascii=False)
            return re.sub(r"\{(?=[{%])|!(?=\[)", lambda sign: f"\\u{ord(sign[0]):04X}", quoted)
        case list() if any(isinstance(each, dict) for each in value):
            return "[\n" + "".join(f"    {_toml(each)},\n" for each in value) + "]"
        case list():
            return f"[{', '.join(map(_toml, value))}]"
        case dict():
            return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
        case Decimal():
            return repr(float(value))
    return str(value)
