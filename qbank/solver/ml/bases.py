"""Curves that are built from simple ones: basis functions and smoothing kernels."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from qbank.solver.arrays import Array, np, on_arrays
from qbank.solver.elementary import sqrt
from qbank.solver.numbers import PI

__all__ = ["basis_rows", "kernel_height"]

_BASES: dict[str, Callable[[Array], Any]] = {
    "1": lambda x: 0 * x + 1,
    "x": lambda x: x,
    "x^2": lambda x: x**2,
    "x^3": lambda x: x**3,
    "1/x": lambda x: 1 / x,
    "sqrt": lambda x: np.sqrt(x),
    "ln": lambda x: np.log(x),
    "exp": lambda x: np.exp(x),
    "abs": abs,
}
_NEGLIGIBLE_BEYOND = 40


@on_arrays
def basis_rows(x: Array, basis: Array) -> Any:
    """A row for each x, and a column for each of `1`, `x`, `x^2`, `x^3`, `1/x`, `sqrt`, `ln`,
    `exp` and `abs` that is named."""
    for name in basis:
        if str(name) not in _BASES:
            raise ValueError(f"there is no basis function '{name}'")
    return np.column_stack([_BASES[str(name)](x) for name in basis])


@on_arrays
def kernel_height(u: Array, kernel: str) -> Any:
    """K(u) for each element: `gaussian`, `box` (1 up to |u| = ½), `triangular` or `epanechnikov`
    (both 0 from |u| = 1). Each has an area of 1."""
    match kernel:
        case "gaussian":
            near = abs(u) < _NEGLIGIBLE_BEYOND
            return np.where(near, np.exp(-(np.where(near, u, 0) ** 2) / 2) / sqrt(2 * PI), 0)
        case "box":
            return np.where(2 * abs(u) <= 1, 1, 0)
        case "triangular":
            return np.maximum(1 - abs(u), 0)
        case "epanechnikov":
            return np.maximum(1 - u**2, 0) * Fraction(3, 4)
    raise ValueError(f"the kernel is gaussian, box, triangular or epanechnikov, not '{kernel}'")
