"""What counts as right for a part, and what each named mistake would give."""

import msgspec

from qbank.questions.language.values import Value, as_number
from qbank.questions.part import Part
from qbank.questions.variant.frozen import FrozenKey, FrozenVariant, restored, stored
from qbank.questions.variant.routes import earns_nothing, is_near
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER


def accepted(variant: Variant, part: Part) -> tuple[Value, ...]:
    """The key, then each value that honest rounding reaches. A tolerance surrounds each."""
    if isinstance(variant, FrozenVariant):
        key = variant.keys[part.name]
        # Which routes count depends on the tolerance, so an amended one has them chosen afresh.
        if key.margin == _margin(part):
            return (part.value, *map(restored, key.routes))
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
    """The variant as worked by each other formula that could change this part."""
    graph = variant.template.graph
    needed = graph.leading_to([part.step]) & graph.steps.keys()
    count = max((len(graph.steps[name].others) for name in needed), default=0)
    return variant.other_methods[:count] if count else ()


def routes_by_method(variant: Variant, part: Part, method: int) -> tuple[Value, ...]:
    """The values besides the key that rounding reaches by one of `other_methods`."""
    if isinstance(variant, FrozenVariant):
        key = variant.keys[part.name]
        if method < len(key.other_routes) and key.margin == _margin(part):
            return tuple(map(restored, key.other_routes[method]))
    return accepted(variant.other_methods[method], part)[1:]


def accepted_any_way(variant: Variant, part: Part) -> tuple[Value, ...]:
    """`accepted`, with what rounding reaches through the steps' other formulas."""
    found = accepted(variant, part)
    methods = range(len(other_methods(variant, part)))
    more = (value for method in methods for value in routes_by_method(variant, part, method))
    return (*found, *(value for value in more if value not in found))


def mistake_values(variant: Variant, part: Part) -> dict[str, Value]:
    """The part's value under each mistake that changes it, however slightly."""
    if not part.step:
        return {}
    if isinstance(variant, FrozenVariant):
        return {id: restored(value) for id, value in variant.keys[part.name].mistakes.items()}
    values = {id: part.pick(values) for id, values in variant.routes.mistaken.items()}
    return {id: x for id, x in values.items() if x is not part.value and x != part.value}


def mistaken(variant: Variant, part: Part) -> dict[str, Value]:
    """Each mistake's value for the part, where it can be told from the key."""
    if not part.step:
        return {}
    right, values = accepted(variant, part), mistake_values(variant, part)
    return {id: value for id, value in values.items() if earns_nothing(part, value, right)}


def freeze_keys(variant: Variant) -> msgspec.Raw:
    """A numerical's keys, routes and mistakes' values, as `FrozenVariant` reads them."""
    for method in (variant, *variant.other_methods):
        method.routes.forget_accepted()
    keys = [
        FrozenKey(
            part.step,
            part.index,
            part.kind.name,
            part.prompt,
            stored(part.value),
            tuple(map(stored, accepted(variant, part)[1:])),
            _margin(part),
            {id: stored(value) for id, value in mistake_values(variant, part).items()},
            tuple(
                (option.letter, option.text, option.right, option.mistake, stored(option.value))
                for option in part.options
            ),
            tuple(
                tuple(map(stored, accepted(other, part)[1:]))
                for other in other_methods(variant, part)
            ),
        )
        for part in variant.parts
    ]
    return msgspec.Raw(msgspec.json.encode(keys))


def _margin(part: Part) -> str:
    return str(part.rules.margin(part.value)) if isinstance(part.value, NUMBER) else ""
