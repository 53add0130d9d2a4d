"""Matrices, as NumPy arrays of exact numbers.

To write a function on arrays, decorate it and use NumPy as usual:

    @on_arrays
    def layer(x: Array, weights: Array, bias: Array) -> Array:
        return np.tanh(weights @ x + bias)

Take `np` from this module, so that NumPy loads only when such a function is first called.
`ExactArray` says which operations are exact. They all count against the work limit.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values
from qbank.solver.numbers import tidy

__all__ = ["identity", "outer", "rows_of", "with_ones"]


class _OnFirstUse:
    """Stands for a module, and imports it when one of its names is first read."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(import_module(self._module), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import numpy

    from qbank.solver import exact_array

    np = numpy
else:
    np = _OnFirstUse("numpy")
    exact_array = _OnFirstUse("qbank.solver.exact_array")

Array: TypeAlias = "numpy.ndarray[Any, Any]"


def to_array(values: Any) -> Array:
    """A list, a table or one of NumPy's own integer or boolean arrays, as an exact array."""
    array: Array = np.array(values, dtype=object)
    if tuple in map(type, array.flat):
        raise ValueError("a table's rows must all have the same length")
    return array.view(exact_array.ExactArray)


def from_array(result: Any) -> Any:
    """A result as formulas hold it: arrays become tuples, and whole numbers become `int`."""
    if isinstance(result, (np.ndarray, np.generic)):
        result = result.tolist()
    if isinstance(result, (list, tuple)):
        return tuple([item if type(item) is int else from_array(item) for item in result])
    if isinstance(result, float):
        raise TypeError("it gives a float, not an exact number")
    return tidy(result) if type(result) is Fraction else result


def on_arrays(function: Callable[..., Any]) -> Callable[..., Any]:
    """Hand a function its lists and tables as arrays, and turn the arrays it returns back."""

    def converted(argument: Any) -> Any:
        return to_array(argument) if isinstance(argument, tuple) else argument

    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        named = {name: converted(argument) for name, argument in named.items()}
        return from_array(function(*map(converted, arguments), **named))

    return call


@on_arrays
def matrix_product(a: Array, b: Array) -> Any:
    """`a @ b` in a formula."""
    if not (np.ndim(a) and np.ndim(b)) or a.shape[-1] != b.shape[0]:
        raise ValueError("the matrices' sizes do not fit together")
    return a @ b


def identity(size: int) -> Table:
    """The identity matrix."""
    spend(size * size)
    return tuple(tuple(int(i == j) for j in range(size)) for i in range(size))


@on_arrays
def outer(a: Array, b: Array) -> Any:
    """The table whose row i, column j is a[i] × b[j]."""
    return a[:, np.newaxis] * b


def rows_of(values: Values, columns: int) -> Table:
    """A table from its cells, listed row by row: the reverse of `flatten`."""
    if columns < 1 or len(values) % columns:
        raise ValueError(f"{len(values)} values do not make rows of {columns}")
    return tuple(values[start : start + columns] for start in range(0, len(values), columns))


def with_ones(rows: Values) -> Table:
    """The design matrix: a column of ones before the features."""
    return tuple((1, *row) if isinstance(row, tuple) else (1, row) for row in rows)
