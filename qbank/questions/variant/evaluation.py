"""Working out the steps: exactly, or with some values replaced or rounded.

Keys, rounded routes, follow-through and mistakes all come from this.
"""

from collections.abc import Mapping
from functools import lru_cache

from qbank.questions.language.formula import TERMS, Formula, FormulaError, MissingError
from qbank.questions.language.values import Missing, Names, Value, same, written_down
from qbank.questions.template.graph import Step
from qbank.questions.template.template import Template
from qbank.solver.limits import metered
from qbank.solver.numbers import NUMBER, Undefined, ends_within


def evaluate(template: Template, givens: Names) -> Names:
    """Every given and step, exactly. One with no value is a `Missing`."""
    graph = template.graph
    complete = graph.givens.keys() <= givens.keys()
    values = {
        name: givens[name]
        if name in givens
        else Missing(f"{name} was not given", frozenset({name}))
        for name in graph.givens
    }
    with metered():
        for name, step in graph.steps.items():
            if not complete and (lacks := _lacks(step, values)):
                values[name] = Missing("a given is missing", lacks)
            else:
                values[name] = _exact(template, step, values)
    return values


def by_other_method(template: Template, method: Template, right: Names) -> Names:
    """The values by one of the template's other methods, which should be the same."""
    values, changed = dict(right), set[str]()
    with metered():
        for name, step in method.graph.steps.items():
            altered = step.formula is not template.graph.steps[name].formula
            if altered or not changed.isdisjoint(step.formula.uses):
                value = _exact(method, step, values)
                if not same(value, right[name]):
                    values[name] = value
                    changed.add(name)
    return values


def _exact(template: Template, step: Step, values: Names) -> Value:
    try:
        return _work(step, values)
    except FormulaError as error:
        raise template.source.fault(f"step.{step.id}", str(error)) from None


def rework(
    template: Template,
    right: Names,
    overrides: Names,
    rounding: Mapping[str, int] | None = None,
    only: frozenset[str] | None = None,
    digits: int = 0,
) -> Names:
    """The values when some are replaced, redoing just the steps that this changes.

    A step in `rounding` is carried forward to so many places, but is itself reported in full. If
    `TERMS` is in it, so is each term of a sum. A rounded step keeps `digits` significant digits
    at least.
    """
    carried = right | overrides
    reported = dict(carried) if rounding else carried
    changed = {name for name, value in overrides.items() if not same(value, right[name])}
    rounding = rounding or {}
    terms = rounding.get(TERMS)
    with metered():
        for name, step in _reachable(template, (*overrides, *rounding), only):
            if name in overrides:
                continue
            by_terms = False
            if terms is not None and step.formula.sums:
                carried[TERMS] = max(terms, step.entry.places)
                by_terms = type(right[name]) is not int
            if by_terms or not changed.isdisjoint(step.formula.uses):
                carried[name] = reported[name] = reworked_step(step, carried)
                changed.add(name)
            if name in rounding and needs_rounding(carried[name], rounding[name]):
                carried[name] = written_down(carried[name], rounding[name], digits)
                changed.add(name)
    return reported


def reworked_step(step: Step, values: Names) -> Value:
    """A step's value from numbers that may be wrong."""
    try:
        return _work(step, values)
    except FormulaError as error:
        # Wrong numbers can break a sound formula, as when one is used as a position.
        return Missing(str(error))


@lru_cache(maxsize=8192)
def _reachable(
    template: Template, altered: tuple[str, ...], only: frozenset[str] | None
) -> tuple[tuple[str, Step], ...]:
    """The steps among `only` that altering these names could change, in order."""
    reached, steps = set(altered), []
    for name, step in template.graph.steps.items():
        uses = step.formula.uses | ({name, TERMS} if step.formula.sums else {name})
        if (only is None or name in only) and not reached.isdisjoint(uses):
            reached.add(name)
            steps.append((name, step))
    return tuple(steps)


def apply(template: Template, key: str, formula: Formula, names: Names) -> Value:
    """One formula's value, or a `Missing`; `key` places it in the declaration."""
    try:
        return formula.value(names)
    except Undefined as error:
        return Missing(str(error))
    except FormulaError as error:
        raise template.source.fault(key, str(error), formula.text) from None


def holds(template: Template, key: str, condition: Formula, names: Names) -> bool:
    """Whether a condition is true; of every element, if it is about a list."""
    value = apply(template, key, condition, names)
    return value is True or _all_true(value)


def _all_true(value: Value) -> bool:
    if type(value) is bool:
        return value
    if isinstance(value, tuple):
        return all(map(_all_true, value))
    return not isinstance(value, Missing) and bool(value)


def _lacks(step: Step, values: Names) -> frozenset[str]:
    gaps = (values[name] for name in step.formula.uses)
    return frozenset().union(*(gap.lacks for gap in gaps if isinstance(gap, Missing)))


def _work(step: Step, values: Names) -> Value:
    try:
        return step.formula.value(values)
    except MissingError as error:
        return error.missing
    except Undefined as error:
        return Missing(step.entry.undefined or str(error))


def needs_rounding(value: Value, places: int) -> bool:
    if type(value) is int:
        return False
    if type(value) is tuple:
        return any(needs_rounding(item, places) for item in value if type(item) is not int)
    return isinstance(value, NUMBER) and not ends_within(value, places)
