"""Working out the steps: exactly, or with some values replaced or rounded.

Keys, rounded routes, follow-through and mistakes all come from this.
"""

from collections.abc import Mapping
from functools import lru_cache

from qbank.questions.language.formula import TERMS, Formula, FormulaError, MissingError
from qbank.questions.language.values import Missing, Names, Value, written_down
from qbank.questions.template.graph import Step
from qbank.questions.template.template import Template
from qbank.solver.limits import metered
from qbank.solver.numbers import NUMBER, Undefined, ends_within


def evaluate(template: Template, givens: Names, known: Names | None = None) -> Names:
    """Every given and step, exactly. One with no value is a `Missing`.

    The steps in `known` take their values from it, and are not worked again.
    """
    values = {
        name: givens.get(name, Missing(f"{name} was not given", frozenset({name})))
        for name in template.graph.givens
    }
    complete = all(name in givens for name in values)
    with metered():
        for name, step in template.graph.steps.items():
            if known and name in known:
                values[name] = known[name]
                continue
            lacks = frozenset() if complete else _lacks(step, values)
            try:
                values[name] = (
                    Missing("a given is missing", lacks) if lacks else _work(step, values)
                )
            except FormulaError as error:
                raise template.source.fault(f"step.{name}", str(error)) from None
    return values


@lru_cache(maxsize=1024)
def steps_in_common(template: Template, method: Template) -> tuple[str, ...]:
    """The steps that one of a template's other methods works just as the template does."""
    steps = template.graph.steps
    altered = (n for n, step in method.graph.steps.items() if step.formula is not steps[n].formula)
    reached = dict(_reachable(method, tuple(altered), None))
    return tuple(name for name in steps if name not in reached)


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
    reported = dict(carried)
    changed = {name for name, value in overrides.items() if value != right[name]}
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
        with metered():
            return formula.value(names)
    except Undefined as error:
        return Missing(str(error))
    except FormulaError as error:
        raise template.source.fault(key, str(error), formula.text) from None


def holds(template: Template, key: str, condition: Formula, names: Names) -> bool:
    """Whether a condition is true; of every element, if it is about a list."""
    return _all_true(apply(template, key, condition, names))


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
