"""What counts as right for a part, and what each named mistake would give."""

from functools import lru_cache

import msgspec

from qbank.questions.language.values import Value, as_number
from qbank.questions.part import Part
from qbank.questions.template.template import Template
from qbank.questions.variant.frozen import FrozenKey, FrozenVariant, margin_text, stored
from qbank.questions.variant.routes import earns_nothing, is_near
from qbank.questions.variant.variant import Variant


def accepted(variant: Variant, part: Part) -> tuple[Value, ...]:
    """The key, then each value that honest rounding reaches. A tolerance surrounds each."""
    if isinstance(variant, FrozenVariant) and (frozen := variant.routes_at_issue(part)) is not None:
        return (part.value, *frozen)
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


def other_methods(variant: Variant, part: Part) -> range:
    """The positions of those of the variant's `other_methods` that could change this part."""
    return _other_methods(variant.template, part.step)


@lru_cache(maxsize=4096)
def _other_methods(template: Template, step: str) -> range:
    graph = template.graph
    needed = graph.leading_to([step]) & graph.steps.keys()
    return range(max((len(graph.steps[name].others) for name in needed), default=0))


def routes_by_method(variant: Variant, part: Part, method: int) -> tuple[Value, ...]:
    """The values besides the key that rounding reaches by one of `other_methods`."""
    if (
        isinstance(variant, FrozenVariant)
        and (frozen := variant.routes_at_issue(part, method)) is not None
    ):
        return frozen
    return accepted(variant.other_methods[method], part)[1:]


def accepted_any_way(variant: Variant, part: Part) -> tuple[Value, ...]:
    """`accepted`, with what rounding reaches through the steps' other formulas. Some may repeat."""
    found = accepted(variant, part)
    for method in other_methods(variant, part):
        found += routes_by_method(variant, part, method)
    return found


def mistake_values(variant: Variant, part: Part) -> dict[str, Value]:
    """The part's value under each mistake that changes it, however slightly."""
    if not part.step:
        return {}
    if isinstance(variant, FrozenVariant):
        return variant.mistakes_at_issue(part)
    return variant.routes.mistake_values(part)


def mistaken(variant: Variant, part: Part) -> dict[str, Value]:
    """Each mistake's value for the part, where it can be told from the key."""
    if not (values := mistake_values(variant, part)):
        return {}
    right = accepted(variant, part)
    return {id: value for id, value in values.items() if earns_nothing(part, value, right)}


def freeze_keys(variant: Variant) -> msgspec.Raw:
    """A numerical's keys, routes and mistakes' values, as `FrozenVariant` reads them."""
    variant.routes.forget_accepted()
    keys = [
        FrozenKey(
            part.step,
            part.index,
            part.kind.name,
            part.prompt,
            stored(part.value),
            tuple(map(stored, accepted(variant, part)[1:])),
            margin_text(part),
            {id: stored(value) for id, value in mistake_values(variant, part).items()},
            tuple(
                (option.letter, option.text, option.right, option.mistake, stored(option.value))
                for option in part.options
            ),
            tuple(
                tuple(map(stored, routes_by_method(variant, part, method)))
                for method in other_methods(variant, part)
            ),
        )
        for part in variant.parts
    ]
    return msgspec.Raw(msgspec.json.encode(keys))
