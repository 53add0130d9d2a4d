"""The other values that one set of givens leads to: by honest rounding, and by mistakes."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property

from qbank.errors import TemplateError
from qbank.questions.language.values import Missing, Names, Value, as_number, distinct, same
from qbank.questions.part import Part
from qbank.questions.rules import SIGNIFICANT_DIGITS
from qbank.questions.template.graph import Mistake
from qbank.questions.template.template import Template
from qbank.questions.variant.evaluation import apply, holds, rework
from qbank.questions.variant.rounding import (
    RoundedValues,
    Way,
    decimals_of,
    places_kept,
    ways_to_round,
)
from qbank.solver.algebra import Symbolic
from qbank.solver.limits import MOST_WORK, metered
from qbank.solver.numbers import NUMBER, Number, each_within, in_units, leading_place, within

# A value is near a key if it is within so many margins, or within this share of it.
MOST_DRIFT = 10
MOST_RELATIVE_DRIFT = Fraction(2, 100)
MOST_SMALL_DRIFT = Fraction(5, 100)
"""The share for a small key, beside which even a few margins may be a long way."""


class Routes:
    """One variant's steps, reworked with rounding or with a mistake. Results are remembered.

    A route is the value that a student reaches by rounding some earlier steps as they go.
    """

    def __init__(
        self,
        template: Template,
        values: Names,
        needed: frozenset[str],
        rounded_values: RoundedValues | None = None,
    ) -> None:
        """`needed` names the steps that lead to the parts asked. Others are rounded on demand."""
        self.template = template
        self.values = values
        self.needed = needed
        self.rounded_values = rounded_values or RoundedValues()
        self._ways: dict[tuple[int, bool, frozenset[str]], Mapping[str, Sequence[Way]]] = {}
        self._accepted: dict[tuple[str, int], tuple[Value, ...]] = {}
        self._mistake_values: dict[str, dict[str, Value]] = {}
        self._vanishing: dict[int, set[str]] = {}

    def asking(self, needed: frozenset[str]) -> "Routes":
        """The routes when other parts are asked. Mistakes and reworkings are not worked again."""
        if needed == self.needed:
            return self
        other = copy(self)
        other.needed, other._accepted = needed, {}
        return other

    def rounding(self, places: int) -> Mapping[str, int]:
        """The places to which each step is rounded by a student who rounds them all."""
        return places_kept(self.template, places)

    def _reached(self, part: Part, places: int, *, finer: bool = False) -> list[Value]:
        """The part's value under each way of rounding that touches it."""
        template, only = self.template, self.needed
        if part.step not in only:
            only = template.graph.leading_to([part.step])
        if (key := (places, finer, only)) not in self._ways:
            decimals = decimals_of(template, self.values, only, places)
            self._ways[key] = ways_to_round(template, only, places, decimals, finer)
        if not (ways := self._ways[key][part.step]):
            return []
        with metered(len(ways) * MOST_WORK):
            reached = [self.rounded_values.of(way, self.values) for way in ways]
        return [value for value in map(part.element, reached) if type(value) is not Missing]

    def accepted(self, part: Part, places: int) -> tuple[Value, ...]:
        """The key, then each other value that rounding the earlier steps to `places` reaches."""
        if values := self._accepted.get((part.name, places)):
            return values
        values = (part.value,)
        # A key frozen at issue stands even if the formulas now give another.
        if same(part.pick(self.values), part.value) and (found := self._reached(part, places)):
            values = distinct([part.value, *found])
            # Mixtures with more places move an answer a tenth as far, so they seldom matter.
            if part.kind.decimal and not stays_close(part, values[1:]):
                values = distinct([*values, *self._reached(part, places, finer=True)])
        self._accepted[part.name, places] = values
        return values

    def forget_accepted(self) -> None:
        """Have `accepted` choose again. A draw is judged under other tolerances than an exam's."""
        self._accepted.clear()

    def needs_digits(self, part: Part, places: int) -> bool:
        """Whether the key is small, or a step on the way to it would be rounded to zero."""
        if not part.kind.decimal:
            return False
        if places not in self._vanishing:
            self._vanishing[places] = {
                name
                for name, to in self.rounding(places).items()
                if _vanishes(self.values[name], to)
            }
        earlier = self.template.graph.ancestors[part.step]
        return part.rules.small or not earlier.isdisjoint(self._vanishing[places])

    def by_digits(self, part: Part, places: int, overrides: Names) -> Iterator[Value]:
        """The part's values when steps keep significant digits, with or without the places."""
        needed = self.template.graph.leading_to([part.step])
        for plan in (self.rounding(places), dict.fromkeys(self.template.graph.steps, 0)):
            for digits in (SIGNIFICANT_DIGITS, SIGNIFICANT_DIGITS + 1):
                values = rework(self.template, self.values, overrides, plan, needed, digits)
                if not isinstance(value := part.pick(values), Missing):
                    yield value

    def slip(self, mistake: Mistake, values: Names) -> Names | None:
        """The values that a mistake puts in place of these; None if it cannot be made."""
        key = f"mistake.{mistake.id}"
        try:
            if not holds(self.template, key, mistake.when, values):
                return None
            return {n: apply(self.template, key, f, values) for n, f in mistake.formulas.items()}
        except TemplateError:
            if values is self.values:
                raise
            return None  # a student's own numbers can break a sound formula

    @cached_property
    def slips(self) -> dict[str, Names]:
        """The steps that each possible mistake replaces, with their wrong values."""
        found = {id: self.slip(m, self.values) for id, m in self.template.mistakes.items()}
        return {id: slip for id, slip in found.items() if slip is not None}

    @cached_property
    def mistaken(self) -> dict[str, Names]:
        """Every step's value under each mistake that these givens allow."""
        return {id: rework(self.template, self.values, slip) for id, slip in self.slips.items()}

    def mistake_values(self, part: Part) -> dict[str, Value]:
        """The part's value under each mistake that changes it."""
        if (found := self._mistake_values.get(part.name)) is None:
            found = self._mistake_values[part.name] = {}
            for id, values in self.mistaken.items():
                value = values[part.step] if part.index is None else part.pick(values)
                if value is not part.value and not same(value, part.value):
                    found[id] = value
        return found


def _vanishes(value: Value, places: int) -> bool:
    """Whether rounding would make 0 of this number, or of one in this list."""
    if type(value) is tuple:
        return any(_vanishes(item, places) for item in value if type(item) is not int)
    if type(value) is int or not isinstance(value, NUMBER):
        return False
    top, bottom = value.as_integer_ratio()
    return bool(0 < 2 * abs(top) * 10**places < bottom)


def stays_close(part: Part, values: Sequence[Value]) -> bool:
    """Whether all of these numbers are within five margins of the key."""
    key = part.number
    return all(each_within(values, key, part.rules.margin(key), 5))


def is_near(part: Part, value: Number, target: Number) -> bool:
    """Whether a value that rounding has moved is still recognisably the target."""
    if part.rules.small:
        return within(value, target, MOST_SMALL_DRIFT * abs(target))
    close = within(value, target, part.rules.margin(target), MOST_DRIFT)
    return close or within(value, target, MOST_RELATIVE_DRIFT * abs(target))


def is_imprecise(part: Part, typed: Number) -> bool:
    """Whether this is the key rounded to a place fewer, or to three significant digits."""
    return part.kind.decimal and _is_key_rounded(part, *typed.as_integer_ratio())


def _is_key_rounded(part: Part, top: int, bottom: int) -> bool:
    key_top, key_bottom = part.number.as_integer_ratio()
    if not top or not key_top:
        return False
    # Most answers miss by over half the coarser unit and a hundredth of the key, so stop early.
    apart, fewer = abs(top * key_bottom - key_top * bottom), max(part.rules.places - 1, 0)
    if 2 * apart * 10**fewer > bottom * key_bottom and 100 * apart > abs(key_top) * bottom:
        return False
    # A tie may be rounded either way.
    for places in (fewer, leading_place(part.number) + 2):
        up, down = 10 ** max(places, 0), 10 ** max(-places, 0)
        units, remainder = divmod(top * up, bottom * down)
        if not remainder and 2 * abs(units * key_bottom * down - key_top * up) <= key_bottom * down:
            return True
    return False


def told_apart(part: Part, value: Value, others: tuple[Value, ...]) -> bool:
    """Whether no answer could be taken both for this value and for one of the others."""
    kind, rules = part.kind, part.rules
    if not kind.decimal:
        if isinstance(value, Missing | tuple) or (kind.numeric and not isinstance(value, NUMBER)):
            return False
        return (not kind.symbolic or isinstance(value, Symbolic)) and value not in others
    if not isinstance(value, NUMBER):
        return False
    if rules.relative_tolerance is None and not rules.small:
        return True not in each_within(others, value, rules.margin(0), 2)
    own, rivals = rules.margin(value), map(as_number, others)
    return not any(within(value, rival, own + rules.margin(rival)) for rival in rivals)


def earns_nothing(part: Part, value: Value, accepted: tuple[Value, ...]) -> bool:
    """Whether the value, written to the places asked, would be neither right nor imprecise."""
    if value is part.value or not told_apart(part, value, accepted):
        return False
    places = part.rules.places
    return not part.kind.decimal or not _is_key_rounded(
        part, in_units(as_number(value), places), 10**places
    )
