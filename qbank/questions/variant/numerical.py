"""The parts of a numerical question, made from its steps."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from msgspec import structs

from qbank.errors import TemplateError
from qbank.questions.display import MOST_PLACES
from qbank.questions.language.stream import Stream
from qbank.questions.language.values import Missing, Value, as_number, exactly, is_too_large
from qbank.questions.part import KINDS, LETTERS, Option, Part
from qbank.questions.rules import SIGNIFICANT_DIGITS, Rules, is_small
from qbank.questions.template.graph import Step
from qbank.questions.text.filler import Filler
from qbank.questions.variant.evaluation import apply
from qbank.questions.variant.routes import Routes, earns_nothing, told_apart
from qbank.solver.numbers import NUMBER, leading_place, places_for_digits, rational, rounded

CHOICES = 4


def step_parts(
    filler: Filler, step: Step, rules_for: Callable[[str], Rules], significant: bool
) -> list[Part]:
    """A step's part, or one for each item of its list, as yet with no prompt or options.

    `significant` is as in `Setting`.
    """
    whole = filler.values[step.id]
    if step.columns and isinstance(whole, tuple):
        columns = apply(filler.template, f"step.{step.id}", step.columns, filler.values)
        if not isinstance(columns, int) or columns < 1 or len(whole) % columns:
            raise filler.template.source.fault(f"step.{step.id}", "its `columns` make no table")
    parts = []
    for index, value in enumerate(whole) if isinstance(whole, tuple) else [(None, whole)]:
        name = step.id if index is None else f"{step.id}[{index}]"
        if not step.kind.fits(value) and not isinstance(value, Missing):
            raise _wrong_kind(filler, step, value)
        if isinstance(value, NUMBER) and is_too_large(value):
            value = Missing("it is too large")
        rules = part_rules(rules_for(name), step, value, significant)
        parts.append(Part(name, step.kind, "", value, rules, (), step.id, index))
    return parts


def worded(filler: Filler, part: Part, order: tuple[str, ...] | None) -> Part:
    """One of `step_parts`, with its prompt and with any options in this order."""
    step = filler.template.graph.steps[part.step]
    options = _options(filler, step, part.value, order)
    prompt = filler.prompt(step, part.index, isinstance(part.value, Missing))
    kind = step.kind.narrowed((part.value, *[option.value for option in options]))
    return structs.replace(part, kind=kind, prompt=prompt, options=options)


def _wrong_kind(filler: Filler, step: Step, value: Value) -> TemplateError:
    given = filler.option_text(step, value)
    cause = f"its kind is '{step.kind}', but it gives {given}."
    if isinstance(filler.values[step.id], tuple):
        cause = (
            f"its kind is '{step.kind}', but its list holds {given}. "
            "A list becomes one part for each element, and each must be of that kind."
        )
    if isinstance(value, str):
        cause += ' For words, set kind = "label".'
    return filler.template.source.fault(f"step.{step.id}", cause)


def part_rules(rules: Rules, step: Step, value: Value, significant: bool) -> Rules:
    """The rules, with enough precision to tell the key from other numbers of its size."""
    if step.entry.tolerance is not None and isinstance(value, NUMBER):
        # The question's own tolerance is its whole rule. An exam may widen it, but not narrow it.
        own = exactly(step.entry.tolerance)
        tolerance = max(own, rules.tolerance or Fraction(0))
        rules = replace(rules, tolerance=tolerance, imprecise=Fraction(0))
        # Enough places are asked for that rounding to them stays within the tolerance.
        places = max(step.entry.places, leading_place(2 * own) if own else rules.places)
        if value == 0 or (places < MOST_PLACES and rounded(value, places) != 0):
            return replace(rules, places=min(places, MOST_PLACES))
    places = max(rules.places, step.entry.places)
    if not (step.kind.decimal and isinstance(value, NUMBER) and is_small(value, places)):
        return rules if places == rules.places else replace(rules, places=places)
    if significant:
        places = places_for_digits(value, SIGNIFICANT_DIGITS)
        return replace(rules, places=places, small=True, digits=SIGNIFICANT_DIGITS)
    if rounded(value, places) == 0:
        places = min(places_for_digits(value, 2), MOST_PLACES)
    return replace(rules, places=places, small=True)


def _options(
    filler: Filler, step: Step, key: Value, order: tuple[str, ...] | None
) -> tuple[Option, ...]:
    if not step.kind.picks_one or isinstance(key, Missing):
        return ()
    listed: Any = order or step.entry.options or (key,)
    if step.options:
        listed = apply(filler.template, f"step.{step.id}", step.options, filler.values)
    if isinstance(listed, Missing) or key not in listed:
        shown = filler.option_text(step, key)
        raise filler.template.source.fault(f"step.{step.id}", f"'{shown}' is not among its options")
    lettered = step.kind.lettered
    return tuple(
        Option(
            LETTERS[position] if lettered else "",
            str(value)
            if isinstance(value, str) and not lettered
            else filler.option_text(step, value),
            right=value == key,
            also=step.entry.other_names(str(value), right=value == key),
            value=value,
        )
        for position, value in enumerate(dict.fromkeys(listed))
    )


def draw_choices(routes: Routes, part: Part, places: int, stream: Stream) -> tuple[str, ...]:
    """Four printed numbers, shuffled: the key, its mistakes' values, then plausible fillers."""
    step, accepted = routes.template.graph.steps[part.step], routes.accepted(part, places)
    chosen: list[Value] = [part.value]

    def offer(value: Value) -> None:
        distinct = earns_nothing(part, value, accepted) and told_apart(part, value, tuple(chosen))
        if distinct and len(chosen) < CHOICES and step.allows(exactly(part.printed(value))):
            chosen.append(value)

    for values in stream.shuffled(list(routes.mistaken.values())):
        offer(part.pick(values))
    # Fillers have as many digits as the key, and lie near any of the options so far, so that
    # the key cannot be spotted as the middle one.
    shown = len(part.printed(part.value).partition(".")[2].rstrip("0"))
    for attempt in range(1, 500):
        if len(chosen) == CHOICES:
            break
        near = rational(as_number(stream.choice(chosen)))
        most = part.rules.places if part.kind.decimal else 0
        unit = Fraction(1, 10 ** min(shown + attempt // 50, most))
        reach = max(int(abs(near) / unit * Fraction(20 + attempt, 100)), 3 + attempt // 10)
        offer(rounded(near / unit, 0) * unit + unit * (stream.below(2 * reach + 1) - reach))
    return stream.shuffled([part.printed(value) for value in chosen])


def as_choice(routes: Routes, part: Part, texts: tuple[str, ...]) -> Part:
    """A numerical part, set as multiple choice among numbers that were drawn for it."""
    options = []
    for letter, text in zip(LETTERS, texts, strict=False):
        value = exactly(text)
        same = structs.replace(part, rules=Rules(len(text.partition(".")[2])))
        causes = (
            id
            for id, values in routes.mistaken.items()
            if isinstance(wrong := part.pick(values), NUMBER) and same.printed(wrong) == text
        )
        right = same.printed(part.value) == text
        mistake = None if right else next(causes, None)
        options.append(Option(letter, text, right=right, mistake=mistake, value=value))
    if not any(option.right for option in options):
        raise routes.template.source.fault(
            f"step.{part.step}", "the key is none of the options that were issued: void this part"
        )
    return structs.replace(part, kind=KINDS["choice"], options=tuple(options))
