"""The ways in which an honest student may round the steps, and the values that they reach.

Which ways there are depends only on how many decimals each step has. So they are listed once for
all the variants that are alike in that, and a variant has only to work each one out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from qbank.questions.language.formula import TERMS
from qbank.questions.language.values import Names, Value, written_down
from qbank.questions.template.graph import Step
from qbank.questions.template.template import Template
from qbank.questions.variant.evaluation import needs_rounding, reworked_step

EXTRA_PLACES = 3
"""Rounding to more places than this beyond those asked moves no answer visibly."""
MOST_MIXED = 8
"""If more inexact steps lead to the parts asked, only routes that round them all are tried."""


class Input(NamedTuple):
    """An earlier step that is not used exactly as it is in the key's working."""

    name: str
    way: "Way | None"
    """How it was worked, unless exactly."""
    places: int | None
    """The places to which it was then rounded, if it was."""


@dataclass(frozen=True, eq=False, slots=True)
class Way:
    """One step, worked with some rounding."""

    step: Step
    terms: int | None
    """The places to which its sums' terms are rounded, if they are."""
    inputs: tuple[Input, ...]


class Decimals(NamedTuple):
    """All that the ways to round some steps depend on, in one variant."""

    beyond: tuple[int, ...]
    """How many decimals each step that is used has beyond those kept, up to one too many."""
    inexact_sums: frozenset[str]
    """The steps that add terms up, and are not whole numbers."""


@lru_cache(maxsize=4096)
def places_kept(template: Template, places: int) -> Mapping[str, int]:
    """The places to which each step is rounded by a student who rounds them all."""
    return {name: max(places, least) for name, least in template.graph.least_places.items()}


@lru_cache(maxsize=4096)
def _feeding(template: Template, only: frozenset[str]) -> Sequence[str]:
    """The steps that any of these use, in order. Rounding any other moves none of them."""
    graph = template.graph
    used = frozenset().union(*(graph.ancestors.get(name, ()) for name in only))
    return [name for name in graph.steps if name in only and name in used]


def decimals_of(template: Template, values: Names, only: frozenset[str], places: int) -> Decimals:
    kept, beyond = places_kept(template, places), []
    for name in _feeding(template, only):
        extra, value = (
            EXTRA_PLACES + 1 if needs_rounding(values[name], kept[name]) else 0,
            values[name],
        )
        while extra and not needs_rounding(value, kept[name] + extra - 1):
            extra -= 1
        beyond.append(extra)
    sums = [
        name for name in template.graph.summing if name in only and type(values[name]) is not int
    ]
    return Decimals(tuple(beyond), frozenset(sums))


def _plans(
    beyond: Mapping[str, int], kept: Mapping[str, int], *, finer: bool
) -> Iterator[dict[str, int]]:
    """Ways to round the steps, as places by step. `finer` mixes in more places."""
    for extra in range(finer, EXTRA_PLACES + 1):
        plan = {name: kept[name] + extra for name in beyond}
        inexact = [name for name in beyond if beyond[name] > extra]
        if inexact and not finer:
            yield plan
        if (extra > 0) == finer and 1 < len(inexact) <= MOST_MIXED:
            # People round what they write down and keep the rest in the calculator.
            for name in inexact:
                yield {name: plan[name]}
                if len(inexact) > 2:
                    yield {other: to for other, to in plan.items() if other != name}


@lru_cache(maxsize=4096)
def ways_to_round(
    template: Template, only: frozenset[str], places: int, decimals: Decimals, finer: bool
) -> Mapping[str, Sequence[Way]]:
    """The different ways to each of `only` these steps. One that no rounding moves has none."""
    kept = places_kept(template, places)
    beyond = dict(zip(_feeding(template, only), decimals.beyond, strict=True))
    plans = list(_plans(beyond, kept, finer=finer))
    if decimals.inexact_sums and not finer:
        plans[:0] = [{TERMS: places}, {TERMS: places} | {name: kept[name] for name in beyond}]
    steps = [step for name, step in template.graph.steps.items() if name in only]
    found: dict[str, dict[Way, None]] = {step.id: {} for step in steps}
    for plan in plans:
        moved: dict[str, Input] = {}
        for step in steps:
            name, way = step.id, None
            terms = max(places, step.entry.places) if TERMS in plan and step.formula.sums else None
            inputs = tuple([moved[used] for used in moved if used in step.formula.uses])
            if inputs or (terms is not None and name in decimals.inexact_sums):
                way = _way(template, name, terms, inputs)
                found[name][way] = None
            if way or (name in plan and beyond[name] > plan[name] - kept[name]):
                moved[name] = Input(name, way, plan.get(name))
    return {name: tuple(ways) for name, ways in found.items()}


@lru_cache(maxsize=65536)
def _way(template: Template, step: str, terms: int | None, inputs: tuple[Input, ...]) -> Way:
    """One object for each way, so that its value is worked once however many plans share it."""
    return Way(template.graph.steps[step], terms, inputs)


class RoundedValues:
    """What each way comes to in one variant, by any of its methods. Results are remembered."""

    def __init__(self) -> None:
        self._by_way: dict[Way, Value] = {}
        self._by_inputs: dict[tuple[object, ...], Value] = {}
        self._written: dict[Input, Value] = {}

    def of(self, way: Way, right: Names) -> Value:
        """The step's value, where `right` has every exact value."""
        if (value := self._by_way.get(way)) is None:
            names = dict(right)
            same: list[object] = [way.step.formula, way.terms]
            for earlier in way.inputs:
                names[earlier.name] = x = self._carried(earlier, right)
                # A pair of integers is far quicker to hash than a fraction.
                same += earlier.name, x.as_integer_ratio() if type(x) is Fraction else id(x)
            # Rounding often brings two ways to the same numbers, and some steps are slow.
            if (value := self._by_inputs.get(key := tuple(same))) is None:
                if way.terms is not None:
                    names[TERMS] = way.terms
                value = self._by_inputs[key] = reworked_step(way.step, names)
            self._by_way[way] = value
        return value

    def _carried(self, earlier: Input, right: Names) -> Value:
        if (value := self._written.get(earlier)) is None:
            name, way, places = earlier
            value = self.of(way, right) if way else right[name]
            if places is not None and needs_rounding(value, places):
                value = written_down(value, places)
            self._written[earlier] = value
        return value
