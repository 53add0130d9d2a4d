"""Functions of one number. Given a list, each applies to every element."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from qbank.solver import numbers
from qbank.solver.algebra import Symbolic
from qbank.solver.limits import LimitError, spend

__all__ = [
    "abs_",
    "binomial",
    "ceil",
    "ends_within",
    "exp",
    "floor",
    "ln",
    "log2",
    "log10",
    "pi",
    "round_",
    "sigmoid",
    "sign",
    "sqrt",
    "tanh",
]

LARGEST_COUNT = 10_000


def each(function: Callable[[Any], Any], x: Any) -> Any:
    return tuple([each(function, item) for item in x]) if isinstance(x, tuple) else function(x)


def _analytic(name: str, x: Any) -> Any:
    function = getattr(numbers, name)
    return each(lambda item: item.apply(name) if isinstance(item, Symbolic) else function(item), x)


def _logarithm(x: Any, base: int) -> Any:
    scale = numbers.ln(base)
    return each(lambda item: item / scale, ln(x))


def sqrt(x: Any) -> Any:
    """The square root."""
    return _analytic("sqrt", x)


def exp(x: Any) -> Any:
    """e to the power x."""
    return _analytic("exp", x)


def ln(x: Any) -> Any:
    """The natural logarithm."""
    return _analytic("ln", x)


def log2(x: Any) -> Any:
    """The logarithm to base 2."""
    return _logarithm(x, 2)


def log10(x: Any) -> Any:
    """The logarithm to base 10."""
    return _logarithm(x, 10)


def sigmoid(x: Any) -> Any:
    """1 / (1 + exp(−x))."""
    return each(lambda item: numbers.divide(1, 1 + exp(-item)), x)


def tanh(x: Any) -> Any:
    """The hyperbolic tangent."""
    return each(lambda item: 2 * sigmoid(2 * item) - 1, x)


def pi() -> numbers.Number:
    """The number π."""
    return numbers.PI


def abs_(x: Any) -> Any:
    """The absolute value."""
    return each(abs, x)


def sign(x: Any) -> Any:
    """−1, 0 or 1."""
    return each(lambda item: (item > 0) - (item < 0), x)


def floor(x: Any) -> Any:
    """Rounded down to a whole number."""
    return each(lambda item: math.floor(numbers.rational(item)), x)


def ceil(x: Any) -> Any:
    """Rounded up to a whole number."""
    return each(lambda item: math.ceil(numbers.rational(item)), x)


def round_(x: Any, places: int = 0) -> Any:
    """Rounded half away from zero; negative places round to tens, hundreds and so on."""
    if 0 <= places <= 100:
        return each(lambda item: numbers.rounded(item, places), x)
    unit = numbers.power(Fraction(1, 10), places)
    return each(lambda item: numbers.rounded(numbers.divide(item, unit), 0) * unit, x)


def ends_within(x: Any, places: int) -> bool:
    """Whether every number can be written exactly with so many decimals."""
    return bool(round_(x, places) == x)


def binomial(n: int, k: int) -> int:
    """The number of ways to choose k things from n."""
    if min(k, n - k) > LARGEST_COUNT or n.bit_length() > 64:
        raise LimitError("a binomial coefficient is too large")
    spend(max(min(k, n - k), 0))
    return math.comb(n, k)
