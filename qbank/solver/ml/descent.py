"""Gradient descent on the squared error of a linear model."""

from fractions import Fraction
from typing import Any

from qbank.solver.elementary import each
from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, dot, flatten, transpose
from qbank.solver.matrices import identity, matrix_product
from qbank.solver.numbers import Number, Undefined, approximate, divide

__all__ = ["batch_descent", "stochastic_descent"]

LONGEST_EXACT_BITS = 1000
DIVERGED = 10**100


def _shortened(x: Number) -> Number:
    long = isinstance(x, Fraction) and x.denominator.bit_length() > LONGEST_EXACT_BITS
    return approximate(x) if long else x


def _manageable(values: Values) -> Any:
    if any(abs(value) > DIVERGED for value in flatten(values)):
        raise Undefined("the steps diverge: use a smaller learning rate")
    return each(_shortened, values)


def _one_step(design: Table, y: Values, rate: Number, in_turn: bool) -> Table:
    """The matrix that takes (θ, 1) to its value one step later."""
    features = transpose(design)
    columns = (*features, tuple(-target for target in y))
    spend(len(columns) ** 2 * (len(y) + len(columns)))
    before = identity(len(columns))
    after = list(before)
    for j, feature in enumerate(features):
        pull = tuple(divide(rate * dot(feature, column), len(y)) for column in columns)
        if in_turn:
            pull = matrix_product(pull, tuple(after))
        after[j] = tuple(old - change for old, change in zip(before[j], pull, strict=True))
    return tuple(after)


def batch_descent(
    design: Table, y: Values, theta: Values, rate: Number, steps: int, in_turn: bool = False
) -> Values:
    """The parameters after so many steps on (1/2n)Σe²; `in_turn` updates them one after another."""
    if steps <= 0:
        return theta
    # A step is a linear map, so squaring it reaches a million steps in twenty products.
    stride, position = _one_step(design, y, rate, in_turn), (*theta, 1)
    while steps:
        steps, odd = divmod(steps, 2)
        if odd:
            position = _manageable(tuple(dot(row, position) for row in stride))
        if steps:
            stride = _manageable(matrix_product(stride, stride))
    return position[:-1]


def stochastic_descent(design: Table, y: Values, theta: Values, rates: Values) -> Table:
    """The parameters at the start and after a step on ½e² for each row, at that row's rate."""
    spend(len(y) * len(theta))
    path = [theta]
    for row, target, rate in zip(design, y, rates, strict=True):
        pull = rate * (dot(path[-1], row) - target)
        moved = tuple(old - pull * x for old, x in zip(path[-1], row, strict=True))
        path.append(_manageable(moved))
    return tuple(path)
