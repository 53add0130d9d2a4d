"""The hard-margin support vector machine, solved exactly."""

from itertools import combinations
from typing import Any

from qbank.solver.algebra import inverse
from qbank.solver.arrays import Array, from_array, np, on_arrays, to_array
from qbank.solver.numbers import Undefined

__all__ = ["widest_margin"]


@on_arrays
def widest_margin(X: Array, signs: Array) -> Any:
    """The weights, the bias and each row's Lagrange multiplier, for signs of ±1; undefined if no
    hyperplane separates the classes."""
    # Start from one point of each class, and keep bringing in the point that most breaks the
    # margin. The margin narrows each time, so no set of support vectors comes round again.
    support, worst = [int(np.argmax(signs))], int(np.argmin(signs))
    while True:
        support, alphas, weights, bias = _with_point(X, signs, support, worst)
        margins = signs * (X @ weights + bias)
        worst = int(np.argmin(margins))
        if margins[worst] >= 1:
            found = dict(zip(support, alphas, strict=True))
            return weights, bias, [found.get(row, 0) for row in range(len(X))]


def _with_point(X: Array, signs: Array, support: list[int], new: int) -> Any:
    """The best hyperplane for the support vectors so far and a new point on its margin."""
    for size in range(min(len(support), X.shape[1]), 0, -1):
        for kept in combinations(support, size):
            rows = [*kept, new]
            try:
                *alphas, bias = _on_margin(X[rows], signs[rows])
            except Undefined:
                continue
            weights = (to_array(alphas) * signs[rows]) @ X[rows]
            if min(alphas) >= 0 and (signs[support] * (X[support] @ weights + bias) >= 1).all():
                return rows, alphas, weights, bias
    raise Undefined("no straight boundary separates the classes, so there is no hard margin")


def _on_margin(X: Array, signs: Array) -> Any:
    """The multipliers, then the bias, that give y(w·x + b) = 1 for every row, with Σαy = 0."""
    signed = signs[:, np.newaxis] * X
    system = np.vstack([np.column_stack([signed @ signed.T, signs]), to_array([*signs, 0])])
    return to_array(inverse(from_array(system)))[:, :-1].sum(axis=1)
