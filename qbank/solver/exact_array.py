"""The array class behind `arrays`. It has a module of its own because it needs NumPy loaded."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from qbank.solver import elementary, numbers
from qbank.solver.algebra import raised
from qbank.solver.limits import spend

_EXACT_FUNCTIONS: dict[np.ufunc, Callable[..., Any]] = {
    np.divide: numbers.divide,
    np.power: raised,
    np.reciprocal: lambda x: numbers.divide(1, x),
    np.sqrt: elementary.sqrt,
    np.exp: elementary.exp,
    np.log: elementary.ln,
    np.log2: elementary.log2,
    np.log10: elementary.log10,
    np.tanh: elementary.tanh,
    np.floor: elementary.floor,
    np.ceil: elementary.ceil,
}
_EXACT_UFUNCS = {
    ufunc: np.frompyfunc(function, ufunc.nin, 1) for ufunc, function in _EXACT_FUNCTIONS.items()
}
_sized = np.frompyfunc(numbers.sized, 1, 1)


class ExactArray(np.ndarray[Any, Any]):
    """An array of exact numbers, or of labels, whose arithmetic is exact and metered.

    Operators, `sum`, `mean`, `var` and NumPy's `sqrt`, `exp`, `log`, `log2`, `log10` and `tanh`
    are all exact. Comparisons and positions are NumPy's own arrays: pass them through `to_array`
    before dividing them. `np.linalg` works in floats, so use `algebra` in its place.
    """

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        operands = [_operand(value) for value in inputs]
        spend(_cost(ufunc, method, operands))
        if "out" in options:
            options["out"] = tuple(np.asarray(array) for array in options["out"])
        result = getattr(_EXACT_UFUNCS.get(ufunc, ufunc), method)(*operands, **options)
        if not isinstance(result, np.ndarray):
            return _scalar(numbers.sized(result))
        if result.dtype != object:
            return result
        return _sized(result, out=result).view(ExactArray)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        # Functions such as `np.stack` and `np.where` would otherwise return an ordinary array.
        result = super().__array_function__(function, types, args, kwargs)
        if not isinstance(result, np.ndarray):
            return _scalar(result)
        spend(result.size)
        return result.view(ExactArray if result.dtype == object else np.ndarray)

    def __getitem__(self, position: Any) -> Any:
        return _scalar(super().__getitem__(position))


def _operand(value: Any) -> Any:
    array = np.asarray(value)
    if array.dtype.kind == "f":
        raise TypeError("a float is not exact: use a Fraction")
    return array


def _scalar(value: Any) -> Any:
    """A whole number leaves an array as a `Fraction`, so that dividing it gives no float."""
    return Fraction(value) if type(value) is int else value


def _cost(ufunc: np.ufunc, method: str, operands: list[Any]) -> int:
    """How many operations on single numbers a call will make."""
    if ufunc is np.matmul:
        left, right = operands
        return int(left.size * right.size // max(left.shape[-1], 1))
    if method == "outer":
        return math.prod(operand.size for operand in operands)
    return int(np.broadcast(*operands).size)
