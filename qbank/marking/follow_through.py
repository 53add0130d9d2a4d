"""Follow-through: what a part comes to from the student's own earlier answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeAlias

from qbank.marking.outcome import Mark, Status
from qbank.questions.language.values import Missing, Names, Value, as_list, as_number, written_down
from qbank.questions.part import Part
from qbank.questions.template.template import Template
from qbank.questions.variant.evaluation import needs_rounding, rework
from qbank.questions.variant.routes import is_near
from qbank.questions.variant.variant import Variant
from qbank.solver.algebra import Symbolic
from qbank.solver.numbers import NUMBER, ratio, rational, rounded, within

Answered: TypeAlias = list[tuple[Part, Mark]]
"""Parts whose answers could be read, each with the mark that holds its answer."""


def followed(
    variant: Variant,
    part: Part,
    earlier: Answered,
    fits: Callable[[Value], bool],
    answer: Value | None = None,
) -> tuple[Status, Value] | None:
    """What an answer earns by following from earlier ones, and the value that it `fits`.

    The status is "wrong" if the answer follows, but with no work that deserves marks. Giving the
    `answer` itself saves trying roundings that could not reach it.
    """
    used = inputs(variant, part, earlier)
    sound = all(mark.status == "correct" for _, mark in used)
    found: tuple[Status, Value] | None = None
    for result in filter(fits, results(variant, part, used, answer) if used else ()):
        if sound:
            return "correct", result
        if not needs_no_work(variant, part, result, used):
            return "follow-through", result
        found = "wrong", result
    return found


def is_fed(template: Template, part: Part, answers: Answered) -> bool:
    """Whether any of the answers is to a step that leads to the part."""
    if not answers:
        return False
    earlier = template.graph.ancestors[part.step]
    return not earlier.isdisjoint([source.step for source, _ in answers])


def inputs(variant: Variant, part: Part, answers: Answered) -> Answered:
    """The earlier answers that feed the part, with no other answer in between."""
    return _walk_back(variant, part, answers)[0] if is_fed(variant.template, part, answers) else []


def steps_left(variant: Variant, part: Part, answers: Answered) -> set[str]:
    """The steps that are still to be worked on the way from these answers to the part."""
    return _walk_back(variant, part, answers)[1]


def _walk_back(variant: Variant, part: Part, answers: Answered) -> tuple[Answered, set[str]]:
    steps = variant.template.graph.steps
    found: Answered = []
    waiting, seen, left = list(steps[part.step].formula.uses), set(), {part.step}
    while waiting:
        name = waiting.pop()
        if name in steps and name not in seen:
            seen.add(name)
            answered = [(source, mark) for source, mark in answers if source.step == name]
            found += answered
            # Only a list can be partly answered, and its length needs the steps worked out.
            whole = variant.values[name] if answered and answered[0][0].index is not None else None
            if len(answered) < (len(whole) if isinstance(whole, tuple) else 1):
                waiting += steps[name].formula.uses
                left.add(name)
    return found, left


def overrides(variant: Variant, used: Answered, *, unrounded: bool = False) -> Names:
    """The student's answers as values of steps, to put in place of the right ones."""
    replaced: Names = {}
    for part, mark in used:
        step, index = part.step, part.index
        value = mark.carried(unrounded=unrounded)
        if index is not None:
            whole = as_list((variant.values | replaced)[step])
            value = (*whole[:index], value, *whole[index + 1 :])
        replaced[step] = value
    return replaced


def could_round_to(part: Part, answer: Value | None, value: Value) -> bool:
    """Whether rounding on the way could have taken this value to the answer."""
    if not (part.kind.decimal and isinstance(value, NUMBER) and isinstance(answer, NUMBER)):
        return True
    if within(answer, value, part.rules.unit, 50):
        return True
    (top, bottom), (right_top, right_bottom) = ratio(answer), ratio(value)
    return 9 * abs(top * right_bottom - right_top * bottom) <= abs(right_top) * bottom


class _Path(NamedTuple):
    """The steps between some answers and a later part, whatever the numbers."""

    needed: frozenset[str]
    """The part's step, and all that leads to it."""
    skipped: frozenset[str]
    """The asked steps among those that have no answer."""
    is_between: bool
    """Whether an answer feeds any of the skipped steps."""
    on_the_way: frozenset[str]
    """The steps that a student may round, which is none if the answers leave none to work."""


@lru_cache(maxsize=4096)
def _path(template: Template, step: str, answered: tuple[str, ...], asked: frozenset[str]) -> _Path:
    graph = template.graph
    needed = graph.leading_to([step])
    earlier = needed.intersection(graph.steps) - {step}
    skipped = (asked & earlier).difference(answered)
    is_between = any(not graph.ancestors[name].isdisjoint(answered) for name in skipped)
    unanswered = earlier - graph.leading_to(answered)
    on_the_way = earlier.difference(answered) if unanswered else frozenset()
    return _Path(needed, skipped, is_between, on_the_way)


def results(
    variant: Variant, part: Part, used: Answered, answer: Value | None = None
) -> Iterator[Value]:
    """Each value that honest work from these answers reaches, less some far from `answer`."""
    template, right, usual = variant.template, variant.values, variant.setting.rules.places
    own = [overrides(variant, used), overrides(variant, used, unrounded=True)]
    asked = frozenset([each.step for each in variant.parts])
    path = _path(template, part.step, tuple(own[0]), asked)
    if path.skipped:
        # A part left blank may have been worked from the student's answers or the right ones.
        own += [{name: right[name] for name in path.skipped} | names for names in own]
    needs_digits = variant.routes.needs_digits(part, usual)
    distinct = [names for at, names in enumerate(own) if names not in own[:at]]
    for names in distinct if path.is_between else distinct[:2]:
        values = _worked_from(variant, part, path, names, None if needs_digits else answer)
        if not needs_digits:
            yield from (value for value in values if not isinstance(value, Missing))
        elif isinstance(exact := next(values), NUMBER):
            # Decimal places wipe out a small number, so only rounding that stays near counts.
            for value in chain([exact], values, variant.routes.by_digits(part, usual, names)):
                if isinstance(value, NUMBER) and is_near(part, value, exact):
                    yield value


def _worked_from(
    variant: Variant, part: Part, path: _Path, carried: Names, answer: Value | None
) -> Iterator[Value]:
    """The part's exact value from these values, and then its value under each way of rounding."""
    template, right = variant.template, variant.values
    steps = rework(template, right, carried, None, path.needed)
    exact = part.pick(steps)
    yield exact

    def rounding_steps(plan: Mapping[str, int]) -> Iterator[Value]:
        if any(needs_rounding(steps[name], plan[name]) for name in path.on_the_way):
            yield part.pick(rework(template, right, carried, plan, path.needed))

    def rounding_answers(plan: Mapping[str, int]) -> Iterator[Value]:
        # An answer given exactly, or to more places than asked, may be carried on rounded.
        if any(needs_rounding(value, plan[name]) for name, value in carried.items()):
            shorter = {name: written_down(value, plan[name]) for name, value in carried.items()}
            for rounding in (None, plan) if path.on_the_way else (None,):
                yield part.pick(rework(template, right, shorter, rounding, path.needed))

    def is_close(value: Value | None) -> bool:
        return isinstance(value, NUMBER) and is_near(part, value, as_number(exact))

    # More places move a result about a tenth as far. So they cannot reach a distant answer,
    # unless the question is so touchy that the usual places have moved the result far too.
    is_distant = not (could_round_to(part, answer, exact) or is_close(answer))
    for attempt in (rounding_steps, rounding_answers) if path.on_the_way else (rounding_answers,):
        for places in sorted({part.rules.places, variant.setting.rules.places}):
            coarsest = list(attempt(variant.routes.rounding(places)))
            yield from coarsest
            if coarsest and not (is_distant and all(map(is_close, coarsest))):
                for extra in (1, 2):
                    yield from attempt(variant.routes.rounding(places + extra))


def needs_no_work(variant: Variant, part: Part, result: Value, used: Answered) -> bool:
    """Whether following through would give marks for no work.

    That is so if an earlier answer is impossible, such as a probability of 2, or if the result is
    trivial: 0, 1, a constant in place of a formula, or a copy of an earlier answer.
    """
    steps = variant.template.graph.steps
    numbers = [
        (source.step, as_number(mark.answer)) for source, mark in used if source.kind.numeric
    ]
    if not all(steps[step].allows(rational(number)) for step, number in numbers):
        return True
    formulas = [x for x in (result, *(mark.answer for _, mark in used)) if isinstance(x, Symbolic)]
    if not all(formula.variables for formula in formulas) or result in formulas[1:]:
        return True
    if not part.kind.numeric or not isinstance(result, NUMBER):
        return False
    places = part.rules.places_for(result)
    return rounded(result, places) in (0, 1, *(rounded(number, places) for _, number in numbers))
