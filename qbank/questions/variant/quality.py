"""What makes a random draw good: kind to work by hand, and able to tell mistakes from the key."""

from itertools import combinations

from qbank.questions.language.values import Missing, Value, as_number
from qbank.questions.part import Part
from qbank.questions.variant.keys import mistaken, rounded_to_places
from qbank.questions.variant.routes import is_near, told_apart
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import rational


def flaw(variant: Variant) -> str | None:
    """Why the draw should be rejected, or None."""
    for part in variant.parts:
        if isinstance(part.value, Missing):
            return f"{part.name} is undefined: {part.value.reason}"
        if found := _flaw_in_key(variant, part):
            return found
    return _flaw_in_mistakes(variant)


def out_of_range(variant: Variant, part: Part) -> bool:
    step = variant.template.graph.steps[part.step]
    return part.kind.numeric and not step.allows(rational(part.number))


def _flaw_in_key(variant: Variant, part: Part) -> str | None:
    if out_of_range(variant, part):
        return f"{part.name} is outside its range"
    if not part.kind.decimal:
        moved = not part.kind.symbolic and len(rounded_to_places(variant, part)) > 1
        return f"rounding the steps changes {part.name}" if moved else None
    if part.rules.small:
        return f"{part.name} shows under two significant digits"
    for route in rounded_to_places(variant, part)[1:]:
        if not is_near(part, as_number(route), part.number):
            return f"rounding the steps moves {part.name} far"
    return None


def _flaw_in_mistakes(variant: Variant) -> str | None:
    parts, ancestors = variant.parts, variant.template.graph.ancestors
    wrong = {part.name: mistaken(variant, part) for part in parts}
    seen: dict[str, dict[str, Value]] = {}
    for id, values in variant.routes.mistaken.items():
        mistake = variant.template.mistakes[id]
        seen[id] = {part.name: wrong[part.name][id] for part in parts if id in wrong[part.name]}
        shown = {part.step for part in parts if part.name in seen[id]}
        moved = shown | {
            part.step
            for part in parts
            if part.step not in shown
            and (value := part.pick(values)) is not part.value
            and value != part.value
        }
        # A later part may come out right by chance, but not the first that the mistake changes.
        first = {step for step in moved if moved.isdisjoint(ancestors[step])}
        named = {part.step for part in parts} & {*mistake.formulas, *mistake.shows}
        if hidden := sorted((first | named) - shown):
            return f"the mistake '{id}' cannot be told from the key on {hidden[0]}"
        if not shown:
            return f"the mistake '{id}' changes no part"
    for a, b in combinations(seen, 2):
        if seen[a].keys() == seen[b].keys() and not any(
            told_apart(part, seen[a][part.name], (seen[b][part.name],))
            for part in parts
            if part.name in seen[a]
        ):
            return f"the mistakes '{a}' and '{b}' give the same answers"
    return None
