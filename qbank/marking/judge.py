"""The status of an answer to a numerical's part."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial

from qbank.marking import follow_through as follow
from qbank.marking.compare import agrees
from qbank.marking.outcome import Answer, credit
from qbank.marking.read.number import Unreadable, agree, read_number
from qbank.marking.read.options import read_choice
from qbank.marking.read.term import read_term
from qbank.questions.display import escape
from qbank.questions.language.values import Value
from qbank.questions.text.prose import question_text
from qbank.questions.variant.keys import accepted, other_methods
from qbank.questions.variant.part import NUMERIC, Part
from qbank.questions.variant.routes import is_imprecise
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, sized

_NUMBERED = re.compile(r"(?i)(?!not|minus|neg)[a-z]{3,}(?: no\.| number)? #?(\d+)\.?")
"""A thing named by its number: `Player 3`."""
_PER_CENT = re.compile(r"(?i)[%％]|per ?cent(?:age)?")


def judge(variant: Variant, part: Part, typed: str, earlier: Mapping[str, Answer]) -> Answer:
    """Raises `Unreadable`."""
    if part.kind == "choice":
        chosen = part.options[read_choice(typed, [option.text for option in part.options])]
        if chosen.right:
            return Answer(part, "correct", chosen.value, part.value)
        if isinstance(part.value, NUMBER):  # among printed numbers, a slip shows itself
            return Answer(part, "wrong", chosen.value, chosen.value)
        return _best(variant, part, chosen.value, earlier)
    if part.kind not in NUMERIC:
        return _best(variant, part, _read_label(part, typed), earlier)
    answer = _judge_number(variant, part, typed, earlier)
    # Where the question's unit is per cent, 68.4% means 68.4.
    in_per_cent = answer.status == "wrong" and part.kind != "proportion" and _PER_CENT.search(typed)
    if in_per_cent and _PER_CENT.search(f"{question_text(variant)} {part.prompt}"):
        with suppress(Unreadable):
            return _judge_number(variant, part, _PER_CENT.sub("", typed).strip(), earlier)
    return answer


def _judge_number(
    variant: Variant, part: Part, typed: str, earlier: Mapping[str, Answer]
) -> Answer:
    readings = [
        replace(r, value=r.value / Fraction(100), places=(r.places or 0) + 2)
        if part.kind == "proportion" and r.bare and r.value > 1
        else r
        for r in read_number(typed)
    ]
    if len(readings) == 1:
        return _best(variant, part, sized(readings[0].value), earlier)
    # `1,791` is the reading nearer the key; of `540/690 = 0.78`, the better side is marked.
    nearest = min(readings, key=lambda reading: abs(reading.value - part.value))
    sides = [sized(r.value) for r in readings if r is nearest or agree(r, nearest)]
    best = max(
        (_best(variant, part, value, earlier) for value in reversed(sides)),
        key=lambda answer: (credit(part.rules, answer.status), answer.status == "correct"),
    )
    return replace(best, unrounded=sides[0]) if best.status == "wrong" else best


def _read_label(part: Part, typed: str) -> Value:
    if all(isinstance(option.value, NUMBER) for option in part.options):
        numbered = _NUMBERED.fullmatch(typed)
        try:
            return sized(read_number(numbered[1] if numbered else typed)[0].value)
        except Unreadable:
            pass  # it may yet be a label in words
    position = read_term(typed, [[option.text] for option in part.options])
    if position is not None:
        return part.options[position].value
    if len(part.options) > 1:
        labels = sorted(escape(option.text) for option in part.options)
        raise Unreadable(f"Give one of the labels: {', '.join(labels)}.")
    return typed


def _best(variant: Variant, part: Part, value: Value, earlier: Mapping[str, Answer]) -> Answer:
    if part.kind in NUMERIC and value == 0 and part.value != 0:
        return Answer(part, "wrong", value, value)  # even if rounding the steps leads there
    best = _by_one_method(variant, part, value, earlier)
    if best.status in ("correct", "follow-through"):
        return best
    others = other_methods(variant, part)
    found = (best, *(_by_one_method(other, part, value, earlier) for other in others))
    return max(found, key=lambda answer: credit(part.rules, answer.status))


def _by_one_method(
    variant: Variant, part: Part, value: Value, earlier: Mapping[str, Answer]
) -> Answer:
    if agrees(part, value, part.value):
        return Answer(part, "correct", value, part.value)
    for route in accepted(variant, part)[1:]:
        if agrees(part, value, route):
            return Answer(part, "correct", value, route)
    found = []
    if followed := follow.followed(variant, part, earlier, partial(agrees, part, value)):
        status, result = followed
        if status == "correct":
            return Answer(part, status, value, result)
        found.append(Answer(part, status, value, result))
    if is_imprecise(part, value):
        found.append(Answer(part, "imprecise", value, part.value))
    found.append(Answer(part, "wrong", value, value))
    return max(found, key=lambda answer: credit(part.rules, answer.status))
