"""What makes a random draw good: easy to work by hand, and able to tell mistakes from the key."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from qbank.questions.language.formula import TERMS, Formula
from qbank.questions.language.values import Missing, Names, Value, as_number, written_down
from qbank.questions.part import Part
from qbank.questions.template.graph import Step
from qbank.questions.template.template import Template
from qbank.questions.variant.evaluation import apply, holds
from qbank.questions.variant.keys import mistake_values, mistaken, rounded_to_places
from qbank.questions.variant.routes import is_near, told_apart
from qbank.questions.variant.variant import Variant
from qbank.solver.lists import flatten
from qbank.solver.numbers import NUMBER, rational, within


@dataclass(frozen=True)
class Rejection:
    """Why a draw was passed over."""

    reason: str
    key: str
    """The key of the declaration that is responsible, such as `step.recall`."""
    clue: str = ""
    """Text under that key by which to find the line."""


def unmet_condition(
    template: Template, conditions: Iterable[Formula], names: Names
) -> Rejection | None:
    """The first of these `good` conditions that does not hold."""
    for condition in conditions:
        if not holds(template, "good", condition, names):
            return Rejection(f"good: {condition}", "good", str(condition))
    return None


def flaw_on_paper(variant: Variant) -> Rejection | None:
    """A step that a student who rounds while following an `on_paper` formula would get wrong."""
    for step in variant.template.graph.steps.values():
        if not step.on_paper:
            continue
        margin = Fraction(0 if step.kind.whole else 1, 10**step.paper_places)
        exact = flatten((variant.values[step.id],))
        for result in _results_on_paper(variant, step):
            written = flatten((written_down(result, step.paper_places),))
            close = len(written) == len(exact) and all(
                isinstance(a, NUMBER) and isinstance(b, NUMBER) and within(a, b, margin)
                for a, b in zip(written, exact, strict=True)
            )
            if not close:
                return Rejection(f"rounding on paper moves {step.id}", f"step.{step.id}")
    return None


def _results_on_paper(variant: Variant, step: Step) -> Iterator[Value]:
    """Each formula's value with everything rounded, with only sums' terms rounded, and exactly."""
    template, key, places = variant.template, f"step.{step.id}", step.paper_places
    for method in step.on_paper:
        exact = {name: variant.values[name] for name in method.formula.uses}
        written = {name: written_down(value, places) for name, value in exact.items()}
        yield apply(template, key, method.rounded_throughout, written)
        yield apply(template, key, method.formula, exact | {TERMS: places})
        yield apply(template, key, method.formula, exact)


def flaw(variant: Variant) -> Rejection | None:
    """The first fault in the variant's keys or mistakes, under its own rules."""
    for part in variant.unworded_parts:
        if reason := _flaw_in_key(variant, part):
            return Rejection(reason, f"step.{part.step}")
    return _flaw_in_mistakes(variant)


def out_of_range(variant: Variant, part: Part) -> bool:
    step = variant.template.graph.steps[part.step]
    return part.kind.numeric and not step.allows(rational(part.number))


def _flaw_in_key(variant: Variant, part: Part) -> str | None:
    if isinstance(part.value, Missing):
        return f"{part.name} is undefined: {part.value.reason}"
    if out_of_range(variant, part):
        return f"{part.name} is outside its range"
    if not part.kind.decimal:
        moved = not part.kind.symbolic and len(rounded_to_places(variant, part)) > 1
        return f"rounding the steps changes {part.name}" if moved else None
    if part.rules.small and variant.template.graph.steps[part.step].entry.tolerance is None:
        return f"{part.name} shows under two significant digits"
    routes = rounded_to_places(variant, part)[1:]
    if routes and not all(is_near(part, as_number(route), part.number) for route in routes):
        return f"rounding the steps moves {part.name} far"
    return None


def _flaw_in_mistakes(variant: Variant) -> Rejection | None:
    """A mistake that could not be told from the key, or from another mistake."""
    parts, ancestors = variant.unworded_parts, variant.template.graph.ancestors
    # For each mistake: the steps that it moves, and those of them on which that can be told.
    moved: dict[str, set[str]] = {id: set() for id in variant.routes.mistaken}
    shown: dict[str, set[str]] = {id: set() for id in moved}
    seen: dict[str, dict[str, Value]] = {id: {} for id in moved}
    for part in parts:
        for id in mistake_values(variant, part):
            moved[id].add(part.step)
        for id, value in mistaken(variant, part).items():
            shown[id].add(part.step)
            seen[id][part.name] = value
    steps = {part.step for part in parts}
    for id, changed in moved.items():
        mistake = variant.template.mistakes[id]
        if mistake.sometimes:
            if not shown[id]:
                del seen[id]
            continue
        for step in sorted(steps - shown[id]):
            # A later part may come out right by chance, but not the first that the mistake changes.
            first = step in changed and changed.isdisjoint(ancestors[step])
            if first or step in mistake.formulas or step in mistake.shows:
                reason = f"the mistake '{id}' cannot be told from the key on {step}"
                return Rejection(reason, f"mistake.{id}")
        if not shown[id]:
            return Rejection(f"the mistake '{id}' changes no part", f"mistake.{id}")
    for a, b in combinations(seen, 2):
        if seen[a].keys() == seen[b].keys() and not any(
            told_apart(part, seen[a][part.name], (seen[b][part.name],))
            for part in parts
            if part.name in seen[a]
        ):
            return Rejection(f"the mistakes '{a}' and '{b}' give the same answers", f"mistake.{a}")
    return None
