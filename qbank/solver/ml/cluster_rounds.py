"""Agglomerative clustering and k-means, round by round."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from qbank.solver.arrays import Array, np, on_arrays, to_array
from qbank.solver.limits import spend
from qbank.solver.lists import Table
from qbank.solver.ml.neighbours import distances_between
from qbank.solver.numbers import Undefined

__all__ = ["kmeans_path", "linkage_merges", "linkage_rounds", "nearest_centre"]


def _linked(first: Array, second: Array, sizes: tuple[int, int], linkage: str) -> Any:
    """A merged cluster's distances to the others, from those of its two halves."""
    match linkage:
        case "single":
            return np.minimum(first, second)
        case "complete":
            return np.maximum(first, second)
        case "average":
            return (sizes[0] * first + sizes[1] * second) / sum(sizes)
        case "weighted":
            return (first + second) / 2
    raise ValueError(f"the linkage is single, complete, average or weighted, not '{linkage}'")


def _rounds(distances: Array, linkage: str) -> Iterator[tuple[list[list[int]], Table, int, int]]:
    """Before each merge: the clusters, their distances, and the positions of the closest two."""
    clusters = [[point] for point in range(len(distances))]
    while len(clusters) > 1:
        table = distances.tolist()
        pairs = list(combinations(range(len(clusters)), 2))
        spend(len(pairs))
        a, b = min(pairs, key=lambda pair: table[pair[0]][pair[1]])
        yield clusters, table, a, b
        merged = _linked(distances[a], distances[b], (len(clusters[a]), len(clusters[b])), linkage)
        merged[a] = 0
        distances[a], distances[:, a] = merged, merged
        kept = [position for position in range(len(clusters)) if position != b]
        distances = distances[kept][:, kept]
        clusters = [sorted(clusters[a] + clusters[b]) if k == a else clusters[k] for k in kept]


@on_arrays
def linkage_merges(distances: Array, linkage: str) -> list[Any]:
    """For each merge: two clusters, numbered as `dendrogram` takes them, the height, whether
    another pair tied, and each cluster's points. A tie goes to the pair with the earliest points.
    The linkage is `single`, `complete`, `average`, or `weighted`, which ignores clusters' sizes."""
    numbers = list(range(len(distances)))
    merges: list[Any] = []
    for clusters, table, a, b in _rounds(distances, linkage):
        height = table[a][b]
        tied = sum(row[:i].count(height) for i, row in enumerate(table)) > 1
        merges.append((numbers[a], numbers[b], height, tied, clusters[a], clusters[b]))
        numbers[a] = len(distances) + len(merges) - 1
        del numbers[b]
    return merges


@on_arrays
def linkage_rounds(distances: Array, linkage: str) -> list[Any]:
    """Before each merge: each cluster's points, and the table of distances between clusters."""
    return [(clusters, table) for clusters, table, _, _ in _rounds(distances, linkage)]


def _nearest(X: Array, centres: Array, metric: str) -> Any:
    # Squared distances rank the centres as distances do, and need no roots.
    table = distances_between(X, centres, "squared" if metric == "euclidean" else metric)
    return np.argmin(table, axis=1)


@on_arrays
def nearest_centre(X: Array, centres: Array, metric: str = "euclidean") -> Any:
    """For each row, the position of its nearest centre; the first on a tie."""
    return _nearest(X, centres, metric)


@on_arrays
def kmeans_path(X: Array, centres: Array, metric: str = "euclidean") -> list[Any]:
    """The centres at the start and after each round, up to the first round that moves none. A
    centre with no points stays where it is."""
    path = [centres.tolist()]
    while path.count(path[-1]) == 1:
        nearest = _nearest(X, to_array(path[-1]), metric)
        groups = (X[nearest == k] for k in range(len(centres)))
        moved = zip(groups, path[-1], strict=True)
        path.append([group.mean(axis=0).tolist() if len(group) else old for group, old in moved])
    if path[-1] != path[-2]:
        raise Undefined("the centres go round in a cycle, as they can unless distance is Euclidean")
    return path
