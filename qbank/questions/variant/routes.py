"""The other values that one set of givens leads to: by honest rounding, and by mistakes."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property

from qbank.errors import TemplateError
from qbank.questions.language.values import Missing, Names, Value, as_number, distinct
from qbank.questions.part import Part
from qbank.questions.rules import SIGNIFICANT_DIGITS, is_small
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
from qbank.solver.limits import metered
from qbank.solver.lists import flatten
from qbank.solver.numbers import NUMBER, Number, leading_place, ratio, rounded, within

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
        reached = []
        for way in self._ways[key][part.step]:
            with metered():
                value = part.element(self.rounded_values.of(way, self.values))
            if type(value) is not Missing:
                reached.append(value)
        return reached

    def accepted(self, part: Part, places: int) -> tuple[Value, ...]:
        """The key, then each other value that rounding the earlier steps to `places` reaches."""
        if (part.name, places) not in self._accepted:
            # A key frozen at issue stands even if the formulas now give another.
            key = part.pick(self.values)
            found = self._reached(part, places) if key is part.value or key == part.value else []
            values = distinct([part.value, *found])
            # Mixtures with more places move an answer a tenth as far, so they seldom matter.
            if part.kind.decimal and values[1:]:
                number = part.number
                margin = part.rules.margin(number)
                if not all(within(as_number(value), number, margin, 5) for value in values[1:]):
                    values = distinct([*values, *self._reached(part, places, finer=True)])
            self._accepted[part.name, places] = values
        return self._accepted[part.name, places]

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
                if type(self.values[name]) is not int
                for x in flatten((self.values[name],))
                if isinstance(x, NUMBER) and is_small(x, to) and rounded(x, to) == 0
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
        if part.name not in self._mistake_values:
            picked = zip(self.mistaken, map(part.pick, self.mistaken.values()), strict=True)
            self._mistake_values[part.name] = {
                id: x for id, x in picked if x is not part.value and x != part.value
            }
        return self._mistake_values[part.name]


def is_near(part: Part, value: Number, target: Number) -> bool:
    """Whether a value that rounding has moved is still recognisably the target."""
    if part.rules.small:
        return within(value, target, MOST_SMALL_DRIFT * abs(target))
    close = within(value, target, part.rules.margin(target), MOST_DRIFT)
    return close or within(value, target, MOST_RELATIVE_DRIFT * abs(target))


def is_imprecise(part: Part, typed: Number) -> bool:
    """Whether this is the key rounded to a place fewer, or to three significant digits."""
    if not part.kind.decimal:
        return False
    (top, bottom), (key_top, key_bottom) = ratio(typed), ratio(part.number)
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
    if isinstance(value, (Missing, tuple)):
        return False
    if part.kind.numeric and not isinstance(value, NUMBER):
        return False
    if part.kind.symbolic:
        return isinstance(value, Symbolic) and value not in others
    if not part.kind.decimal:
        return value not in others
    margin = part.rules.margin
    number, rivals = as_number(value), map(as_number, others)
    if part.rules.relative_tolerance is None and not part.rules.small:
        same_for_all = margin(0)
        return not any(within(number, rival, same_for_all, times=2) for rival in rivals)
    return not any(within(number, rival, margin(number) + margin(rival)) for rival in rivals)


def earns_nothing(part: Part, value: Value, accepted: tuple[Value, ...]) -> bool:
    """Whether the value, written to the places asked, would be neither right nor imprecise."""
    if value is part.value or not told_apart(part, value, accepted):
        return False
    return not part.kind.decimal or not is_imprecise(
        part, rounded(as_number(value), part.rules.places)
    )
