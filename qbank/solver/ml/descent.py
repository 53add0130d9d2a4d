"""Gradient descent, on the squared error of a linear model or on a formula."""

from fractions import Fraction
from typing import Any

from qbank.solver.algebra import substitute
from qbank.solver.arrays import Array, identity, np, on_arrays, to_array
from qbank.solver.numbers import Number, Undefined, approximate

__all__ = ["batch_descent", "descent_path", "stochastic_descent"]

LONGEST_EXACT_BITS = 1000
DIVERGED = 10**100


def _shortened(x: Number) -> Number:
    if abs(x) > DIVERGED:
        raise Undefined("the steps diverge: use a smaller learning rate")
    if isinstance(x, Fraction) and x.denominator.bit_length() > LONGEST_EXACT_BITS:
        return approximate(x)
    return x


def _bounded(values: Array) -> Any:
    """The values, with very long fractions cut to working precision; undefined if they diverge."""
    return np.frompyfunc(_shortened, 1, 1)(values)


def _step_matrix(X: Array, y: Array, rate: Number, in_turn: bool) -> Array:
    """The matrix that takes (θ, 1) to its value one step later."""
    # The gradient Xᵀ(Xθ − y)/n is this matrix times (θ, 1).
    gradient = X.T @ np.column_stack([X, -y]) / len(y)
    step = to_array(identity(len(gradient) + 1))
    for j, row in enumerate(gradient):
        step[j] -= rate * (row @ step if in_turn else row)
    return step


@on_arrays
def batch_descent(
    design: Array, y: Array, theta: Array, rate: Number, steps: int, in_turn: bool = False
) -> Array:
    """The parameters after so many steps on (1/2n)Σe²; `in_turn` updates them one after another."""
    if steps <= 0:
        return theta
    # A step is a linear map, so squaring it reaches a million steps in twenty products.
    stride, position = _step_matrix(design, y, rate, in_turn), np.append(theta, 1)
    while steps:
        steps, odd = divmod(steps, 2)
        if odd:
            position = _bounded(stride @ position)
        if steps:
            stride = _bounded(stride @ stride)
    return position[:-1]


@on_arrays
def stochastic_descent(design: Array, y: Array, theta: Array, rates: Array) -> list[Array]:
    """The parameters at the start and after a step on ½e² for each row, at that row's rate."""
    path = [theta]
    for x, target, rate in zip(design, y, rates, strict=True):
        theta = _bounded(theta - rate * (theta @ x - target) * x)
        path.append(theta)
    return path


@on_arrays
def descent_path(
    partials: Array, names: Array, point: Array, rate: Number, steps: int
) -> list[Array]:
    """The point at the start and after each step, given a partial derivative for each name."""
    path = [point]
    for _ in range(steps):
        gradient = [substitute(partial, tuple(names), tuple(point)) for partial in partials]
        point = _bounded(point - rate * to_array(gradient))
        path.append(point)
    return path
