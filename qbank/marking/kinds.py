"""Every kind of part. Each is one class, which reads, marks and describes its answers.

To add a kind, subclass `MarkedKind` here with a name. Give it `fits`, `how`, `printed` and
`read`, and override whatever else of `Kind` does not suit it. `read` must accept what `printed`
gives, because the key is printed that way and has to earn full marks when typed. A step can then
declare that name as its `kind`, and sheets, keys, exports, the drill and grading all take it.

A part holds one number, text or formula. A step that gives a list always becomes one part for each
element, so a compound answer such as an interval has to be a text.

Showing a question imports this file, so the readers and the rest of marking are loaded on use.
"""

from __future__ import annotations

import math
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from qbank.marking import read
from qbank.marking.outcome import Mark, marked
from qbank.marking.read import Unreadable
from qbank.questions.answer_forms import AnswerForms
from qbank.questions.display import MOST_PLACES, decimal, escape, show
from qbank.questions.language.values import Missing, Value, as_number, is_too_large
from qbank.questions.part import Kind, LmsForm, Option, Part
from qbank.questions.rules import Rules
from qbank.solver import numbers
from qbank.solver.algebra import Symbolic
from qbank.solver.numbers import NUMBER, fixed, rounded, sized, within

if TYPE_CHECKING:
    from qbank.marking.mark import Marker
    from qbank.marking.read.number import NumberReading

_PER_CENT = r"(?i)[%％]|per ?cent(?:age)?"
_DIFFERENCE = r"[\d.]+ ?[-−] ?[\d.]+"
_ENDS_IN_A_WORD = r"[^\W\d][ .)]*$"
_ENDS_IN_A_NAME = r"[A-Z]\d{0,2}[).]*$"
_SQUARE = r"(?i)(\d+) ?[x×] ?\1(?: ?[x×] ?\d+)?(?: ?(?:px|pixels))?"
"""The shape of an image or feature map, such as `13x13` or `13x13x32`."""
_NUMBERED = r"(?i)(?!not|minus|neg)[a-z]{3,}(?: no\.| number)? #?(\d+)\.?"
"""A thing named by its number, such as `Player 3`."""


class MarkedKind(Kind):
    """A kind with its marking. By default an answer is read as one value and compared."""

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        """The mark for an answer that is not blank. Raises `Unreadable`."""
        return marker.explain(part, marker.judge(part, self.read(part, typed.strip())))

    def read(self, part: Part, typed: str) -> Value:
        """The value that was meant. Raises `Unreadable`."""
        return typed

    def agrees(self, part: Part, answer: Value, target: Value) -> bool:
        """Whether an answer is the same as a value, within the part's tolerance."""
        return bool(answer == target)

    def read_as(self, part: Part, answer: Value) -> str:
        """A student's answer as feedback repeats it, which may have more digits than `printed`."""
        return self.printed(part, answer)


def kind_of(part: Part) -> MarkedKind:
    return part.kind  # type: ignore[return-value]


def agrees(part: Part, answer: Value, target: Value) -> bool:
    kind: MarkedKind = part.kind  # type: ignore[assignment]
    return not isinstance(target, Missing) and kind.agrees(part, answer, target)


class Amount(MarkedKind):
    """What the four numeric kinds share."""

    numeric = True

    def key_exact(self, part: Part) -> str:
        return numbers.exact_text(part.number)

    def key_json(self, part: Part) -> float | int | str | None:
        return _json_number(part.number)

    def lms_form(self, part: Part) -> LmsForm:
        return "number"

    def read_as(self, part: Part, answer: Value) -> str:
        number = as_number(answer)
        return numbers.plain(number, part.rules.places_for(number) + 3)

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        if typed.removeprefix("-").replace(".", "", 1).isdigit():
            # Most answers are bare decimals, which hold none of what is looked for below.
            return marker.explain(part, self._best_reading(part, typed, marker))
        typed = self._without_words(part, typed.strip(), marker)
        if re.fullmatch(_DIFFERENCE, typed):
            # This could be a range, so it is read as a subtraction only where that earns marks.
            with suppress(Unreadable):
                mark = self._best_reading(part, f"({typed})", marker)
                if mark.status in ("correct", "follow-through"):
                    return marker.explain(part, mark)
        mark = self._best_reading(part, typed, marker)
        # Where the question's unit is per cent, 68.4% means 68.4.
        doubtful = mark.status == "wrong" and not self.percent and re.search(_PER_CENT, typed)
        if doubtful and re.search(_PER_CENT, marker.wording(part)):
            with suppress(Unreadable):
                mark = self._best_reading(part, re.sub(_PER_CENT, "", typed).strip(), marker)
        return marker.explain(part, mark)

    def _without_words(self, part: Part, typed: str, marker: Marker) -> str:
        if re.search(_ENDS_IN_A_NAME, typed[-20:]):
            from qbank.marking.read.words import without_members

            read.check_length(typed)
            typed = without_members(typed)
        if not re.search(_ENDS_IN_A_WORD, typed[-20:]):
            return typed
        from qbank.marking.read import words

        try:
            read.read_number(typed)
            number = typed
        except Unreadable:
            read.check_length(typed)
            # A key that is itself in the thousands is not also counted in them.
            scaled = abs(part.number) < 1000
            number = words.without_words(typed, marker.wording(part), scaled=scaled)
        words.check_units(typed, part.prompt, marker.wording(part))
        return number

    def _best_reading(self, part: Part, typed: str, marker: Marker) -> Mark:
        readings = as_typed = read.read_number(typed)
        if self.percent:
            readings = tuple(map(_as_proportion, readings))
        if len(readings) == 1:
            mark = marker.judge(part, sized(readings[0].value))
            if mark.status != "wrong" or readings[0] is as_typed[0]:
                return mark
            from qbank.marking.diagnose import is_named_mistake

            # A number above 1 is no percentage if it is just what a known mistake gives.
            literal = sized(as_typed[0].value)
            is_literal = is_named_mistake(marker.variant, part, literal)
            return marked(part, "wrong", answer=literal) if is_literal else mark
        # `1,791` is the reading nearer the key; of `540/690 = 0.78`, the better side is marked.
        nearest = min(readings, key=lambda reading: abs(reading.value - part.number))
        sides = [sized(side.value) for side in readings if side is nearest or side.agrees(nearest)]
        best = max(
            (marker.judge(part, value) for value in reversed(sides)),
            key=lambda mark: (mark.credit, mark.status == "correct"),
        )
        return replace(best, unrounded=sides[0]) if best.status == "wrong" else best


def _as_proportion(reading: NumberReading) -> NumberReading:
    """The reading, or a percentage if it is a bare number above 1."""
    top, bottom = reading.value.as_integer_ratio()
    return reading.in_percent() if reading.bare and top > bottom else reading


def _json_number(value: numbers.Number) -> float | int:
    if isinstance(value, int) or is_too_large(value):
        return int(numbers.rational(value))
    return float(value)


class NumberKind(Amount, name="number"):
    decimal = True

    def fits(self, value: Value) -> bool:
        return isinstance(value, NUMBER) and not isinstance(value, bool)

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.precision(rules)

    def printed(self, part: Part, value: Value) -> str:
        number = as_number(value)
        return fixed(number, part.rules.places_for(number))

    def key(self, part: Part) -> str:
        if part.rules.places >= MOST_PLACES:
            return decimal(part.number, MOST_PLACES, part.rules.digits or 2)
        return self.printed(part, part.value)

    def agrees(self, part: Part, answer: Value, target: Value) -> bool:
        if not isinstance(target, NUMBER):
            return False
        rules = part.rules
        near = within(as_number(answer), target, rules.margin(target))
        if not near and not rules.usual_margin:
            # The value rounded as asked is right, however tight an exam makes the tolerance.
            near = answer == rounded(target, rules.places_for(target))
        return near and (answer != 0 or target == 0)


class ProportionKind(NumberKind, name="proportion"):
    percent = True
    bounds = (0, 1)


class IntegerKind(Amount, name="integer"):
    def fits(self, value: Value) -> bool:
        return isinstance(value, int) and not isinstance(value, bool)

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_whole

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        typed = _number_of(part, typed)
        square = re.fullmatch(_SQUARE, typed)
        if not square or not re.search(r"(?i)\b(?:width|height|side)\b", part.prompt):
            return super().mark(part, typed, marker)
        # Where a side is asked for, `13x13` is a shape, unless it is right as a product.
        product = super().mark(part, typed, marker)
        return product if product.status == "correct" else super().mark(part, square[1], marker)


def _number_of(part: Part, typed: str) -> str:
    """The answer without the name of the thing whose number is asked for."""
    typed = typed.strip()
    if typed[:1].isdigit():
        return typed
    from qbank.marking.read.words import number_of

    return number_of(typed, part.prompt)


class CountKind(IntegerKind, name="count"):
    bounds = (0, math.inf)


class FormulaKind(MarkedKind, name="formula"):
    symbolic = True
    widget = "long line"

    def fits(self, value: Value) -> bool:
        return isinstance(value, Symbolic)

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_formula.replace("{places}", words.precision(rules))

    def key_markdown(self, part: Part) -> str:
        return f"${show(part.value, part.rules.places)}$"

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        from qbank.marking.formulas import mark_formula

        return mark_formula(marker.variant, part, typed, marker.answered)


class LabelKind(MarkedKind, name="label"):
    """A class or a name, which is typed. The labels that it could be are not listed."""

    picks_one = True

    def narrowed(self, values: tuple[Value, ...]) -> Kind:
        if all(isinstance(value, NUMBER) for value in values):
            return NumberLabelKind(self)
        return self

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_label

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        try:
            return super().mark(part, typed, marker)
        except Unreadable:
            from qbank.marking.read.words import class_names, split_remark, words_in

            read.check_length(typed)
            answer, remark = split_remark(typed, among=_texts(part))
            named = (name for each in class_names(marker.wording(part)).values() for name in each)
            # A remark that names a label may be a second answer.
            labels = words_in(" ".join((*_texts(part), *named)))
            if not remark or set(words_in(remark)) & set(labels):
                raise
        return super().mark(part, answer, marker)

    def lms_form(self, part: Part) -> LmsForm:
        if len(part.options) > 1:
            return "choice"
        return "number" if isinstance(part.value, NUMBER) else "text"

    def read(self, part: Part, typed: str) -> Value:
        position = read.read_term(typed, [(option.text, *option.also) for option in part.options])
        if position is not None:
            return part.options[position].value
        if len(part.options) > 1:
            labels = sorted(escape(option.text) for option in part.options)
            raise Unreadable(f"Give one of the labels: {', '.join(labels)}.")
        return typed

    def read_as(self, part: Part, answer: Value) -> str:
        return next((option.text for option in part.options if option.value == answer), "")


class NumberLabelKind(LabelKind):
    """A label that can only be a number, such as the best value of k."""

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_value

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        try:
            return super().mark(part, typed, marker)
        except Unreadable:
            from qbank.marking.read.words import class_names

            names = class_names(marker.wording(part))
            groups = [
                [option.text, *(n for key in names if key == option.value for n in names[key])]
                for option in part.options
            ]
            position = read.read_term(typed, groups) if names else None
            if position is None:
                raise
        return marker.explain(part, marker.judge(part, part.options[position].value))

    def read(self, part: Part, typed: str) -> Value:
        typed = _number_of(part, typed)
        numbered = re.fullmatch(_NUMBERED, typed)
        try:
            value: Value = sized(read.read_number(numbered[1] if numbered else typed)[0].value)
            return value
        except Unreadable:
            return super().read(part, typed)


class ChoiceKind(MarkedKind, name="choice"):
    """One lettered option: of a concept question, of a step, or among a numerical's numbers."""

    picks_one = True
    lettered = True
    widget = "radio"

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_choice

    def as_typed(self, part: Part, value: Value) -> str:
        return self.read_as(part, value) or self.printed(part, value)

    def key(self, part: Part) -> str:
        right = _right(part)
        brief = len(right.text) <= 20 and all(c.isalnum() or c in " .-" for c in right.text)
        return f"{right.letter} ({right.text})" if brief else right.letter

    def key_exact(self, part: Part) -> str:
        if isinstance(part.value, NUMBER):
            return numbers.exact_text(part.value)
        return _right(part).text

    def key_json(self, part: Part) -> float | int | str | None:
        return _json_number(part.value) if isinstance(part.value, NUMBER) else _right(part).text

    def hints(self, part: Part) -> tuple[str, ...]:
        # At least two options stay open.
        return tuple(option.rejection for option in _wrong(part)[:-1][:2])

    def lms_form(self, part: Part) -> LmsForm:
        return "choice"

    def agrees(self, part: Part, answer: Value, target: Value) -> bool:
        if not (isinstance(part.value, NUMBER) and isinstance(target, NUMBER)):
            return bool(answer == target)
        texts = (option.text for option in part.options if option.value == answer)
        return any(fixed(target, len(text.partition(".")[2])) == text for text in texts)

    def read_as(self, part: Part, answer: Value) -> str:
        return next((option.letter for option in part.options if option.value == answer), "")

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        chosen = part.options[read.read_choice(typed.strip() if part.step else typed, _texts(part))]
        if not part.step:
            return _mark_option(part, chosen, chosen.letter)
        if chosen.right:
            mark = marked(part, "correct", answer=chosen.value, unrounded=part.value)
        elif isinstance(part.value, NUMBER):
            # There is no follow-through: a slip shows itself when its result is not on offer.
            mark = marked(part, "wrong", answer=chosen.value)
        else:
            mark = marker.judge(part, chosen.value)
        return marker.explain(part, mark)


class Letters(MarkedKind):
    """What the two kinds that take several letters share. Each is right or wrong as a whole."""

    in_steps = False
    lettered = True

    def key(self, part: Part) -> str:
        return ", ".join(part.letters)

    def picked(self, part: Part, typed: str) -> list[Option]:
        return [part.options[position] for position in read.read_choices(typed, _texts(part))]


class MultipleKind(Letters, name="multiple"):
    widget = "checkbox"

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_multiple

    def how_typed(self, words: AnswerForms, rules: Rules) -> str:
        return ", ".join(filter(None, (words.how_multiple, words.example_multiple)))

    def hints(self, part: Part) -> tuple[str, ...]:
        count = (
            f"{len(part.letters)} of the options {'is' if len(part.letters) == 1 else 'are'} right."
        )
        return (count, *(option.rejection for option in _wrong(part)[:-1][:1]))

    def lms_form(self, part: Part) -> LmsForm:
        return "multiple"

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        picked = self.picked(part, typed)
        letters = sorted(option.letter for option in picked)
        reasons = [option.rejection for option in picked if not option.right]
        if set(part.letters) - set(letters):
            reasons.append("At least one right option is missing.")
        read_as, why = ", ".join(letters), " ".join(reasons)
        return marked(part, "wrong" if reasons else "correct", read_as=read_as, why=why)


class OrderKind(Letters, name="order"):
    ordered = True

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_order

    def how_typed(self, words: AnswerForms, rules: Rules) -> str:
        return ", ".join(filter(None, (words.how_order, words.example_order)))

    def hints(self, part: Part) -> tuple[str, ...]:
        ends = (f"It starts with {part.letters[0]}.", f"It ends with {part.letters[-1]}.")
        return ends[: len(part.letters) - 2]  # at least two places stay open

    def lms_form(self, part: Part) -> LmsForm:
        return "order"

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        picked = self.picked(part, typed)
        if len(picked) != len(part.options):
            raise Unreadable(f"Give all {len(part.options)} letters, in order.")
        read_as = ", ".join(option.letter for option in picked)
        for option, right in zip(picked, part.letters, strict=True):
            if option.letter != right:
                why = f"{option.letter} is too early. {option.why}".rstrip()
                return marked(part, "wrong", read_as=read_as, why=why)
        return marked(part, "correct", read_as=read_as)


class TermKind(MarkedKind, name="term"):
    """A word or short phrase. The options are the right terms and their wrong neighbours."""

    in_steps = False
    widget = "long line"

    def hints(self, part: Part) -> tuple[str, ...]:
        neighbour = [f"It is not *{escape(option.text)}*." for option in _wrong(part)[:1]]
        return (*neighbour, f"It begins with '{escape(str(part.value)[0])}'.")

    def lms_form(self, part: Part) -> LmsForm:
        return "text"

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        position = read.read_term(typed, [(option.text, *option.also) for option in part.options])
        if position is None:
            return marked(part, "wrong")
        return _mark_option(part, part.options[position], part.options[position].text)


class WrittenKind(MarkedKind, name="written"):
    in_steps = False
    by_hand = True
    widget = "essay"

    def how(self, words: AnswerForms, rules: Rules) -> str:
        return words.how_written

    def key_json(self, part: Part) -> float | int | str | None:
        return None

    def hints(self, part: Part) -> tuple[str, ...]:
        if len(part.rubric) == 1:
            return ()  # The only point would be the whole answer.
        return (f"A full answer makes {len(part.rubric)} points.", f"One: {part.rubric[0].point}")

    def mark(self, part: Part, typed: str, marker: Marker) -> Mark:
        return marked(part, "pending")


def _texts(part: Part) -> list[str]:
    return [option.text for option in part.options]


def _right(part: Part) -> Option:
    return next(option for option in part.options if option.right)


def _wrong(part: Part) -> list[Option]:
    return [option for option in part.options if not option.right]


def _mark_option(part: Part, option: Option, read_as: str) -> Mark:
    if option.right:
        return marked(part, "correct", read_as=read_as)
    return marked(part, "wrong", read_as=read_as, why=option.rejection)
