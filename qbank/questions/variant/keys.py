"""What counts as right for a part, and what each named mistake would give."""

from qbank.questions.language.values import Value, as_number
from qbank.questions.part import Part
from qbank.questions.variant.routes import earns_nothing, is_near
from qbank.questions.variant.variant import Variant


def accepted(variant: Variant, part: Part) -> tuple[Value, ...]:
    """The key, then each value that honest rounding reaches. Add the part's margin."""
    found = rounded_to_places(variant, part)
    if not part.step:
        return found
    routes, places = variant.routes, variant.setting.rules.places
    if not routes.needs_digits(part, places):
        return found
    # Decimal places wipe out a small number, so what they lead to counts only near the key.
    near = [value for value in found if is_near(part, as_number(value), part.number)]
    if len(near) == len(found) and not part.rules.small:
        return found
    for value in routes.by_digits(part, places, {}):
        if value not in near and (
            not part.rules.small or is_near(part, as_number(value), part.number)
        ):
            near.append(value)
    return tuple(near)


def rounded_to_places(variant: Variant, part: Part) -> tuple[Value, ...]:
    """The key, then each value reached by rounding earlier steps to decimal places."""
    if not part.step:
        return (part.value,)
    found = variant.routes.accepted(part, part.rules.places)
    usual = variant.setting.rules.places
    if usual == part.rules.places:
        return found
    return tuple(dict.fromkeys(found + variant.routes.accepted(part, usual)))


def other_methods(variant: Variant, part: Part) -> tuple[Variant, ...]:
    """Those of the variant's that could change this part."""
    graph = variant.template.graph
    needed = graph.leading_to([part.step]) & graph.steps.keys()
    count = max((len(graph.steps[name].others) for name in needed), default=0)
    return variant.other_methods[:count] if count else ()


def accepted_any_way(variant: Variant, part: Part) -> tuple[Value, ...]:
    """`accepted`, with what rounding reaches through the steps' other formulas."""
    found = accepted(variant, part)
    more = (value for other in other_methods(variant, part) for value in accepted(other, part)[1:])
    return (*found, *(value for value in more if value not in found))


def mistaken(variant: Variant, part: Part) -> dict[str, Value]:
    """Each mistake's value for the part, where it can be told from the key."""
    if not part.step:
        return {}
    right = accepted(variant, part)
    values = {id: part.pick(values) for id, values in variant.routes.mistaken.items()}
    return {id: value for id, value in values.items() if earns_nothing(part, value, right)}
