"""The filters that print values in a template's text."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import jinja2
from jinja2.runtime import Context

from qbank.questions import display
from qbank.questions.language.sandbox import usable
from qbank.questions.language.values import as_number
from qbank.solver import numbers
from qbank.solver.limits import spend

PLACES = "<places>"
"""The name under which a text finds the exam's decimal places. No template can spell it."""


def _with_places(function: Callable[[Any, int], str]) -> Callable[..., str]:
    @jinja2.pass_context
    @wraps(function)
    def shown(context: Context, value: Any) -> str:
        text = function(usable(value), context.parent[PLACES])
        spend(len(text) // 20)
        return text

    return shown


@jinja2.pass_context
def show(context: Context, value: Any) -> str:
    """A value as `<< value >>` prints it."""
    text = value if type(value) is str else display.show(usable(value), context.parent[PLACES])
    if len(text) >= 20:
        spend(len(text) // 20)
    return text


@jinja2.pass_context
def _join(context: Context, values: Any, between: str = "") -> str:
    texts = [value if type(value) is str else show(context, value) for value in usable(values)]
    spend(len(texts) * (1 + len(between) // 20) + sum(map(len, texts)) // 20)
    return between.join(texts)


@jinja2.pass_context
def _listed(context: Context, values: Any, last: str = "and") -> str:
    """Values as a sentence lists them: "a, b and c"."""
    pieces = _join(context, values[:-1], ", "), _join(context, values[-1:])
    return f" {last} ".join(filter(None, pieces))


def _rounded_to(function: Callable[[Any, int], str], usual: int) -> Callable[..., str]:
    return lambda value, places=usual: function(as_number(usable(value)), max(0, min(places, 40)))


FILTERS = {
    "exact": _with_places(display.exact),
    "signed": _with_places(display.signed),
    "bracket": _with_places(display.bracket),
    "matrix": _with_places(display.matrix),
    "fixed": _rounded_to(numbers.fixed, 3),
    "percent": _rounded_to(display.percent, 1),
    "join": _join,
    "listed": _listed,
}
