"""Simulated students, for the demonstration, the benchmarks and the tests.

Each has an ability and habits of typing, and works their own sheet honestly. On a numerical they
may make a named mistake, miscopy a number or slip in a step; what follows is worked from that.
"""

from collections.abc import Sequence
from fractions import Fraction

from qbank.exams.record import Record
from qbank.exams.sheet import SetQuestion
from qbank.questions.language.stream import Stream
from qbank.questions.language.values import Missing, Names, Value
from qbank.questions.part import Part
from qbank.questions.variant.evaluation import rework
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, Number, fixed, plain, rational, tidy

# Chances are in percent, so that no float decides anything.
_RISK_BY_DIFFICULTY = {"easy": 70, "medium": 100, "hard": 140}
_HABITS = ("plain",) * 6 + ("short", "percent", "comma", "named", "fraction", "long")
_WRITTEN = (
    "I am not sure. I think it depends on the data.",
    "It matters how the model does on data that it was not trained on.",
    "I would compare the options on held-out data, and weigh what each kind of error costs.",
)


def simulate_class(record: Record, seed: str) -> dict[str, dict[str, str]]:
    """What each sheet's owner types, by label."""
    return {
        sheet.owner: simulate_answers(record.questions(sheet), seed, sheet.owner)
        for sheet in record.sheets
    }


def simulate_answers(
    questions: Sequence[SetQuestion], seed: str, student: str, ability: int | None = None
) -> dict[str, str]:
    """Typed answers by label, with "" for a blank. At `ability` 100 they are never wrong."""
    traits = Stream("simulated student", seed, student)
    drawn, habit = 25 + traits.below(38) + traits.below(38), traits.choice(_HABITS)
    weakness = 100 - (drawn if ability is None else ability)
    typed = {}
    for question in questions:
        stream = Stream(
            "simulated answer", seed, student, question.name if question.sub else question.number
        )
        variant = question.variant
        risk = weakness * _RISK_BY_DIFFICULTY[variant.template.difficulty] // 100
        skipped = _happens(stream, risk // 10)
        values = _working(variant, stream, risk) if variant.template.kind == "numerical" else {}
        for issued, part in question.parts:
            if skipped or _happens(stream, risk // 15):
                typed[issued.label] = ""
            elif part.kind.numeric:
                typed[issued.label] = _number(part, part.pick(values), stream, risk, habit)
            else:
                typed[issued.label] = _words(part, values, stream, risk)
    return typed


def _happens(stream: Stream, percent: int) -> bool:
    return stream.below(100) < percent


def _working(variant: Variant, stream: Stream, risk: int) -> Names:
    """Every step's value as this student works it."""
    slips = list(variant.routes.slips.values())
    overrides: Names = {}
    if slips and _happens(stream, risk * 3 // 4):
        # Authors tend to list the commonest mistake first.
        overrides = slips[min(stream.below(len(slips)), stream.below(len(slips)))]
    if _happens(stream, risk // 2):
        name = stream.choice(list(variant.values))
        overrides = {name: _slipped(variant.values[name], stream), **overrides}
    by_hand = variant.routes.rounding(variant.setting.rules.places)
    rounding = by_hand if _happens(stream, 30) else None
    if not overrides and not rounding:
        return variant.values
    return rework(variant.template, variant.values, overrides, rounding)


def _slipped(value: Value, stream: Stream) -> Value:
    if isinstance(value, tuple) and value:
        at = stream.below(len(value))
        return (*value[:at], _slipped(value[at], stream), *value[at + 1 :])
    if isinstance(value, bool) or not isinstance(value, NUMBER):
        return value
    if isinstance(value, int):
        return value + stream.choice((1, 2, 9, 10, *(-n for n in (1, 2, 9, 10) if n < value)))
    return tidy(rational(value) * Fraction(700 + stream.below(600), 1000))


def _number(part: Part, value: Value, stream: Stream, risk: int, habit: str) -> str:
    if not isinstance(value, NUMBER):
        return ""
    if _happens(stream, risk // 10):
        return _guess(part, stream)
    if part.kind.whole:
        return plain(value, 0)
    places = part.rules.places
    if habit == "short" and _happens(stream, 2 * risk):
        return fixed(value, max(places - 1, 0))
    return _spelt(value, part, habit)


def _guess(part: Part, stream: Stream) -> str:
    if part.kind.percent:
        return plain(Fraction(stream.below(21), 20))
    size = rational(part.number) * Fraction(50 + stream.below(101), 100)
    return plain(size, 1 if part.kind.decimal else 0)


def _spelt(value: Number, part: Part, habit: str) -> str:
    places = part.rules.places
    match habit:
        case "percent" if part.kind.percent and places >= 2:
            return f"{fixed(value * 100, places - 2)}%"
        case "comma":
            return fixed(value, places).replace(".", ",")
        case "named":
            return f"{part.name} = {fixed(value, places)}"
        case "fraction" if isinstance(value, Fraction) and 1 < value.denominator < 1000:
            return str(value)
        case "long":
            return plain(value, places + 2)
    return fixed(value, places)


def _words(part: Part, values: Names, stream: Stream, risk: int) -> str:
    if part.kind.by_hand:
        return stream.choice(_WRITTEN)
    if part.step and (value := part.pick(values)) != part.value:
        if part.kind.one_letter:
            return next((o.letter for o in part.options if o.value == value), "")
        return "" if isinstance(value, Missing | tuple) else part.printed(value)
    if not part.options or not _happens(stream, risk // 3 if part.step else risk):
        return stream.choice((part.answer, part.answer.lower())) if part.options else part.answer
    options = stream.shuffled(part.options)
    if not part.kind.lettered:
        return options[0].text
    count = {"radio": 1, "checkbox": 1 + stream.below(max(len(options) - 1, 1))}
    return ", ".join(option.letter for option in options[: count.get(part.kind.widget)])
