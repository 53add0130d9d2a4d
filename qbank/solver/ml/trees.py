"""Impurity, and the splits that a decision tree weighs."""

from typing import Any

from qbank.solver.arrays import Array, from_array, np, on_arrays
from qbank.solver.limits import spend
from qbank.solver.lists import Values, argsort, unique

__all__ = ["branch_counts", "entropy_bits", "gini_impurity", "threshold_counts"]


@on_arrays
def entropy_bits(counts: Array) -> Any:
    """The entropy in bits of a node with these class counts; 0 if it is empty."""
    p = counts[counts != 0] / counts.sum()
    return -(p * np.log2(p)).sum()


@on_arrays
def gini_impurity(counts: Array) -> Any:
    """The Gini impurity of a node with these class counts; 0 if it is empty."""
    total = counts.sum()
    return 1 - counts @ counts / total**2 if total else 0


def _contingency_table(values: Values, labels: Values) -> Array:
    """Values and labels stay tuples, since either may be a list, such as a pair of features."""
    row = {value: i for i, value in enumerate(unique(values))}
    column = {label: j for j, label in enumerate(unique(labels))}
    spend(len(row) * len(column))
    counts = np.zeros((len(row), len(column)), dtype=int)
    for value, label in zip(values, labels, strict=True):
        counts[row[value], column[label]] += 1
    return counts


def branch_counts(values: Values, labels: Values) -> Any:
    """Counts with a row for each value and a column for each label, in order of appearance."""
    return from_array(_contingency_table(values, labels))


def threshold_counts(values: Values, labels: Values) -> Any:
    """The class counts below each gap between the sorted values, lowest gap first."""
    rising = _contingency_table(values, labels)[list(argsort(unique(values)))]
    return from_array(rising.cumsum(axis=0)[:-1])
