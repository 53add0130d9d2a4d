"""Impurity, and the splits that a decision tree weighs."""

import itertools
from collections import Counter
from typing import Any

from qbank.solver.elementary import log2
from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, dot, sum_, unique
from qbank.solver.numbers import divide

__all__ = ["branch_counts", "entropy_bits", "gini_impurity", "threshold_counts"]


def entropy_bits(counts: Values) -> Any:
    """The entropy in bits of a node with these class counts; 0 if it is empty."""
    total = sum_(counts)
    shares = tuple(divide(count, total) for count in counts if count)
    return -dot(shares, log2(shares))


def gini_impurity(counts: Values) -> Any:
    """The Gini impurity of a node with these class counts; 0 if it is empty."""
    total = sum_(counts)
    return 1 - divide(dot(counts, counts), total**2) if total else 0


def branch_counts(values: Values, labels: Values) -> Table:
    """Counts with a row for each value and a column for each label, in order of appearance."""
    branches, classes = unique(values), unique(labels)
    spend(len(branches) * len(classes))
    pairs = Counter(zip(values, labels, strict=True))
    return tuple(tuple(pairs[branch, label] for label in classes) for branch in branches)


def threshold_counts(values: Values, labels: Values) -> Table:
    """The class counts below each gap between the sorted values, lowest gap first."""
    rows = dict(zip(unique(values), branch_counts(values, labels), strict=True))
    rising = (rows[value] for value in sorted(rows)[:-1])
    return tuple(itertools.accumulate(rising, lambda a, b: tuple(map(sum, zip(a, b, strict=True)))))
