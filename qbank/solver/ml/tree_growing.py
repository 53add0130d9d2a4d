"""Growing a whole decision tree, by `gain`, `gain-ratio` or `gini`, or a regression tree.

An attribute has a branch for each value among a node's rows. One with over four different
numbers is a measurement, and is split in two at its best threshold instead.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from qbank.solver.arrays import Array, np, on_arrays
from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, transpose, unique
from qbank.solver.ml.trees import entropy_bits, gini_impurity
from qbank.solver.numbers import NUMBER, Number, divide, plain

__all__ = ["grow_regression_tree", "grow_tree", "node_reached", "root_counts", "tree_paths"]

MOST_CATEGORIES = 4
LEAF = -1


class Branch(NamedTuple):
    attribute: int
    relation: str
    """One of =, ≤ and >."""
    value: Any

    def admits(self, row: Values) -> bool:
        value = row[self.attribute]
        if self.relation == "=":
            return bool(value == self.value)
        return bool(value <= self.value) == (self.relation == "≤")


class TreeNode(NamedTuple):
    path: tuple[Branch, ...]
    rows: tuple[int, ...]
    splits: tuple[tuple[int, Number, Number], ...]
    """For each attribute that could divide the rows: it, the impurity left and its score."""
    attribute: int
    label: Any


class _Split(NamedTuple):
    branches: tuple[Branch, ...]
    counts: Table
    remaining: Number
    score: Number


class _Grower:
    def __init__(self, X: Table, labels: Values, criterion: str) -> None:
        if criterion not in ("gain", "gain-ratio", "gini"):
            raise ValueError(f"the criterion is gain, gain-ratio or gini, not '{criterion}'")
        self.X, self.labels, self.criterion = X, labels, criterion
        self.classes = unique(labels)
        self.measured = [
            all(isinstance(value, NUMBER) for value in column)
            and len(set(column)) > MOST_CATEGORIES
            for column in transpose(X)
        ]
        self._impurities: dict[Values, Number] = {}

    def counts(self, rows: Values) -> Values:
        found = Counter(self.labels[row] for row in rows)
        return tuple(found[label] for label in self.classes)

    def impurity(self, counts: Values) -> Number:
        key = tuple(sorted(filter(None, counts)))
        if key not in self._impurities:
            measure = gini_impurity if self.criterion == "gini" else entropy_bits
            self._impurities[key] = measure(key) if len(key) > 1 else 0
        return self._impurities[key]

    def taking(self, branch: Branch, rows: Values) -> Values:
        spend(1 + len(rows) // 4)
        return tuple(row for row in rows if branch.admits(self.X[row]))

    def weighed(self, branches: tuple[Branch, ...], rows: Values) -> _Split:
        counts = tuple(self.counts(self.taking(branch, rows)) for branch in branches)
        remaining = divide(sum(sum(row) * self.impurity(row) for row in counts), len(rows))
        return _Split(branches, counts, remaining, self.impurity(self.counts(rows)) - remaining)

    def split(self, attribute: int, rows: Values) -> _Split:
        values = unique(tuple(self.X[row][attribute] for row in rows))
        ways = [tuple(Branch(attribute, "=", value) for value in values)]
        if self.measured[attribute] and len(values) > 1:
            thresholds = (divide(low + high, 2) for low, high in pairwise(sorted(values)))
            ways = [(Branch(attribute, "≤", t), Branch(attribute, ">", t)) for t in thresholds]
        # As in C4.5, a threshold is chosen by its gain even where attributes go by gain ratio.
        best = max((self.weighed(way, rows) for way in ways), key=lambda split: split.score)
        if self.criterion == "gain-ratio" and len(best.branches) > 1:
            sizes = tuple(map(sum, best.counts))
            return best._replace(score=divide(best.score, self.impurity(sizes)))
        return best

    def grow(self, path: tuple[Branch, ...], rows: Values, forced: int) -> Iterator[TreeNode]:
        counts = self.counts(rows)
        attributes = range(len(self.measured)) if max(counts) < len(rows) else ()
        tried = {attribute: self.split(attribute, rows) for attribute in attributes}
        splits = {j: split for j, split in tried.items() if len(split.branches) > 1}
        best = max(splits, key=lambda j: splits[j].score, default=LEAF)
        chosen = forced if forced in splits else best
        scores = tuple((j, split.remaining, split.score) for j, split in splits.items())
        yield TreeNode(path, rows, scores, chosen, self.classes[counts.index(max(counts))])
        for branch in splits[chosen].branches if splits else ():
            yield from self.grow((*path, branch), self.taking(branch, rows), LEAF)


def root_counts(X: Table, labels: Values, criterion: str = "gain") -> Values:
    """For each attribute, its split of all the rows: counts with a row for each branch and a
    column for each label."""
    grower, rows = _Grower(X, labels, criterion), tuple(range(len(X)))
    return tuple(grower.split(attribute, rows).counts for attribute in range(len(X[0])))


def grow_tree(X: Table, labels: Values, criterion: str = "gain", root: int = LEAF) -> Values:
    """The nodes, depth first, as [path, rows, splits, attribute, commonest label]. A path holds
    [attribute, relation, value], and splits hold [attribute, impurity left, score]. A leaf's
    attribute is −1. Ties go to the first attribute or label. `root` forces the first split."""
    return tuple(_Grower(X, labels, criterion).grow((), tuple(range(len(X))), root))


@on_arrays
def grow_regression_tree(X: Array, y: Array, depth: int) -> list[TreeNode]:
    """Nodes as `grow_tree` gives them, with the mean for a label. Splits hold [attribute, squared
    error left, threshold] for every midpoint, and the first of the best is taken."""

    def grow(path: tuple[Branch, ...], rows: Array) -> Iterator[TreeNode]:
        splits: list[tuple[int, Number, Number]] = []
        if len(path) < depth and len(set(y[rows])) > 1:
            for j in range(X.shape[1]):
                splits += [(j, *split) for split in _squared_errors(X[rows, j], y[rows])]
        best, _, threshold = min(splits, key=lambda split: split[1], default=(LEAF, 0, 0))
        yield TreeNode(path, tuple(rows.tolist()), tuple(splits), best, y[rows].mean())
        if splits:
            left = X[rows, best] <= threshold
            yield from grow((*path, Branch(best, "≤", threshold)), rows[left])
            yield from grow((*path, Branch(best, ">", threshold)), rows[~left])

    return list(grow((), np.arange(len(X))))


def _squared_errors(x: Array, y: Array) -> Iterator[tuple[Number, Number]]:
    """For each midpoint of x: the squared error about the two sides' means, and the midpoint."""
    order = np.argsort(x, kind="stable")
    x, totals, squares, n = x[order], y[order].cumsum(), y @ y, len(y)
    for k in range(1, n):
        if x[k - 1] < x[k]:
            left, right = totals[k - 1], totals[-1] - totals[k - 1]
            yield squares - left**2 / k - right**2 / (n - k), (x[k - 1] + x[k]) / 2


def node_reached(nodes: Values, query: Values) -> Values:
    """The deepest node that a row reaches: a leaf, unless it has a value with no branch."""
    reached = [node for node in nodes if all(Branch(*step).admits(query) for step in node[0])]
    return tuple(reached[-1])


def tree_paths(nodes: Values, attributes: Values) -> Values:
    """A grown tree's paths, as `tree` draws them."""
    paths = []
    for node in map(TreeNode._make, nodes):
        if node.attribute == LEAF:
            words = []
            for attribute, relation, value in node.path:
                branch = value if relation == "=" else f"{relation} {plain(value, 12)}"
                words += [attributes[attribute], branch]
            paths.append((*words, node.label))
    return tuple(paths)
