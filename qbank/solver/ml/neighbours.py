"""Distances and nearest neighbours, with no silent pick between points that are equally far."""

from collections import Counter
from typing import Any

from qbank.solver.arrays import Array, np, on_arrays
from qbank.solver.numbers import Undefined

__all__ = ["distance_table", "k_nearest", "nearest_vote"]


@on_arrays
def distance_table(points: Array, others: Array, metric: str = "euclidean") -> Any:
    """A row for each point: its `euclidean`, `squared`, `manhattan` or `chebyshev` distance to
    each of the others. A point is a row of features, or one number."""
    return distances_between(points, others, metric)


def distances_between(points: Array, others: Array, metric: str) -> Any:
    """`distance_table` for functions that already hold arrays."""
    A, B = points.reshape(len(points), -1), others.reshape(len(others), -1)
    if A.shape[1] != B.shape[1]:
        raise ValueError("the points must all have the same number of features")
    differences = A[:, np.newaxis] - B
    match metric:
        case "euclidean":
            return np.sqrt((differences**2).sum(axis=-1))
        case "squared":
            return (differences**2).sum(axis=-1)
        case "manhattan":
            return abs(differences).sum(axis=-1)
        case "chebyshev":
            return abs(differences).max(axis=-1)
    raise ValueError(f"the metric is euclidean, squared, manhattan or chebyshev, not '{metric}'")


@on_arrays
def k_nearest(distances: Array, k: int) -> Array:
    """The positions of the k least distances, nearest first; undefined on a tie for the last."""
    order = np.argsort(distances, kind="stable")
    if k < len(order) and distances[order[k - 1]] == distances[order[k]]:
        raise Undefined("several points tie for the last place among the neighbours")
    return order[:k]


@on_arrays
def nearest_vote(distances: Array, labels: Array, k: int) -> Any:
    """The commonest label of the k nearest; undefined if a tie, of either sort, could change it."""
    if len(labels) != len(distances):
        raise ValueError("each distance needs one label")
    radius = np.sort(distances)[k - 1]
    inside = Counter(labels[distances < radius].tolist())
    tied = Counter(labels[distances == radius].tolist())
    places_left = k - inside.total()
    # The leader wins only if its fewest possible votes beat every rival's most.
    most = Counter({c: inside[c] + min(places_left, tied[c]) for c in inside + tied})
    (leader, _), *rivals = most.most_common(2)
    fewest = inside[leader] + max(0, places_left - (tied.total() - tied[leader]))
    if any(votes >= fewest for _, votes in rivals):
        if tied.total() > places_left:
            raise Undefined("the vote depends on which of several equally far points are counted")
        raise Undefined("the vote is tied")
    return leader
