"""Follow-through: what a part comes to from the student's own earlier answers."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeAlias

from qbank.marking.outcome import Mark, Status
from qbank.questions.language.values import Missing, Names, Value, as_list, as_number, written_down
from qbank.questions.part import Part
from qbank.questions.variant.evaluation import needs_rounding, rework
from qbank.questions.variant.routes import is_near
from qbank.questions.variant.variant import Variant
from qbank.solver.algebra import Symbolic
from qbank.solver.numbers import NUMBER, rational, rounded

Answered: TypeAlias = list[tuple[Part, Mark]]
"""Parts whose answers could be read, each with the mark that holds its answer."""


def followed(
    variant: Variant, part: Part, earlier: Answered, fits: Callable[[Value], bool]
) -> tuple[Status, Value] | None:
    """What an answer earns by following from earlier ones, and the value that it `fits`.

    The status is "wrong" if the answer follows, but with no work that deserves marks.
    """
    used = inputs(variant, part, earlier) if earlier else []
    sound = all(mark.status == "correct" for _, mark in used)
    found: tuple[Status, Value] | None = None
    for result in filter(fits, results(variant, part, used) if used else ()):
        if sound:
            return "correct", result
        if not needs_no_work(variant, part, result, used):
            return "follow-through", result
        found = "wrong", result
    return found


def inputs(variant: Variant, part: Part, answers: Answered) -> Answered:
    """The earlier answers that feed the part, with no other answer in between."""
    return _walk_back(variant, part, answers)[0]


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


def results(variant: Variant, part: Part, used: Answered) -> Iterator[Value]:
    """Each value that honest work from these answers reaches."""
    graph, right = variant.template.graph, variant.values
    needed = graph.leading_to([part.step])
    own = [overrides(variant, used), overrides(variant, used, unrounded=True)]
    # A part that was left blank may have been worked from the student's answers or the right ones.
    skipped = {p.step for p in variant.parts} & graph.ancestors[part.step] - own[0].keys()
    own += [{name: right[name] for name in skipped} | names for names in own]
    between = any(not own[0].keys().isdisjoint(graph.ancestors[name]) for name in skipped)
    unanswered = needed & graph.steps.keys() - graph.leading_to(own[0]) - {part.step}
    on_the_way = needed & graph.steps.keys() - own[0].keys() - {part.step}
    places = sorted({part.rules.places, variant.setting.rules.places})
    plans = [variant.routes.rounding(p + extra) for p in places for extra in (0, 1, 2)]
    distinct = [names for at, names in enumerate(own) if names not in own[:at]]
    needs_digits = variant.routes.needs_digits(part, variant.setting.rules.places)

    def worked(carried: Names) -> Iterator[Value]:
        exact = rework(variant.template, right, carried, None, needed)
        yield part.pick(exact)
        for plan in plans:
            if unanswered and any(needs_rounding(exact[name], plan[name]) for name in on_the_way):
                yield part.pick(rework(variant.template, right, carried, plan, needed))

    def shortened(carried: Names) -> Iterator[Value]:
        # An answer given exactly, or to more places than asked, may be carried on rounded.
        for plan in plans:
            if any(needs_rounding(value, plan[name]) for name, value in carried.items()):
                shorter = {name: written_down(value, plan[name]) for name, value in carried.items()}
                for rounding in (None, plan) if unanswered else (None,):
                    yield part.pick(rework(variant.template, right, shorter, rounding, needed))

    for names in distinct if between else distinct[:2]:
        values = chain(worked(names), shortened(names))
        if not needs_digits:
            yield from (value for value in values if not isinstance(value, Missing))
        elif isinstance(exact := next(values), NUMBER):
            # Decimal places wipe out a small number, so only rounding that stays near counts.
            by_digits = variant.routes.by_digits(part, variant.setting.rules.places, names)
            for value in chain([exact], values, by_digits):
                if isinstance(value, NUMBER) and is_near(part, value, exact):
                    yield value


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
