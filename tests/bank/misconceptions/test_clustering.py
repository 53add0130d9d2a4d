"""A misconception that runs through a question is named, and is charged in full only once."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist


def listed(name, values):
    return {f"{name}[{at}]": float(value) for at, value in enumerate(values)}


def charged_once(mistake, parts):
    return [("wrong", mistake)] + (parts - 1) * [("repeated", mistake)]


def test_pairs_counted_in_both_orders(marked):
    counts = [[3, 0], [2, 3], [3, 2]]
    points = [cell for cell, size in np.ndenumerate(counts) for _ in range(size)]
    shared = [np.equal(a, b).sum() for a, b in permutations(points, 2)]
    answers = {"both": shared.count(2), "neither": shared.count(0)}
    found = marked("comparing-clusterings", {"counts": counts}, answers)
    assert found == charged_once("ordered-pairs", 2)


CALLS = [[1, 4], [1, 5], [3, 3], [4, 4], [4, 5], [5, 4], [5, 5], [6, 6], [7, 7], [9, 1]]
DBSCAN = {"X": CALLS, "radius": 1.5, "min_points": 4}


def test_dbscan_where_any_neighbour_makes_a_border_point(marked):
    sizes = (cdist(CALLS, CALLS) <= 1.5).sum(axis=1)
    answers = {"cores": sum(sizes >= 4), "borders": sum((sizes > 1) & (sizes < 4))}
    expected = [("correct", None), ("wrong", "any-neighbour-makes-a-border")]
    assert marked("dbscan", DBSCAN, answers) == expected


def test_dbscan_by_another_distance(marked):
    near = cdist(CALLS, CALLS, "cityblock") <= 1.5
    core = near.sum(axis=1) >= 2
    answers = {"cores": sum(core), "noise": sum(~near[:, core].any(axis=1))}
    found = marked("dbscan", DBSCAN | {"min_points": 2}, answers)
    assert found == [("wrong", "other-metric"), ("follow-through", None)]


@pytest.mark.parametrize(
    ("divisor", "normalised", "mistake"), [(2, False, "not-normalised"), (1, True, "half-left-out")]
)
def test_em_step(marked, divisor, normalised, mistake):
    givens = {"x": [24, 26, 30], "means": [25, 29], "sds": [3, 3], "priors": [0.7, 0.3]}
    z = np.subtract.outer(givens["x"], givens["means"]) / 3
    shares = givens["priors"] * np.exp(-(z**2) / divisor) / (3 * np.sqrt(2 * np.pi))
    if normalised:
        shares /= shares.sum(axis=1, keepdims=True)
    answers = {
        **listed("responsibility", shares[:, 0]),
        **listed("priors_new", shares.mean(axis=0)),
        **listed("means_new", givens["x"] @ shares / shares.sum(axis=0)),
    }
    first, *later = marked("em-step", givens, answers)
    assert first == ("wrong", mistake)
    assert set(later) <= {("repeated", mistake), ("follow-through", None)}


def test_single_linkage_that_merges_within_a_cluster(marked):
    X = [[1], [3], [6], [13], [25]]
    answers = listed("heights", sorted(pdist(X))[:4])
    found = marked("hierarchical-clustering", {"X": X}, answers)
    assert found[2:] == charged_once("pairs-in-order", 2)


SHOPS = [[1, 1], [6, 4], [4, 7], [2, 6], [5, 8], [3, 8]]
MEDOIDS = {"X": SHOPS, "centres": SHOPS[:2]}


def costs_around_a_swap(power):
    table = cdist(SHOPS, SHOPS, "cityblock") ** power
    costs = [table[:, pair].min(axis=1).sum() for pair in combinations(range(6), 2) if pair[0] < 2]
    return costs[0], min(costs)


def test_medoids_by_squared_distances(marked):
    before, after = costs_around_a_swap(2)
    found = marked("k-medoids", MEDOIDS, {"cost": before, "cost_new": after})
    assert found == charged_once("squared-distances", 2)


def test_change_in_the_medoids_cost(marked):
    before, after = costs_around_a_swap(1)
    found = marked("k-medoids", MEDOIDS, {"cost_new": after - before})
    assert found == charged_once("signed-change", 1)


@pytest.mark.parametrize(("moves", "mistake"), [(1, "stopped-early"), (3, "one-round-short")])
def test_kmeans_that_stops_too_soon(marked, moves, mistake):
    X = np.array([[1], [2], [7], [9], [12], [24], [29]])
    centres = X[:2]
    for _ in range(moves):
        nearest = cdist(X, centres).argmin(axis=1)
        centres = np.array([X[nearest == k].mean(axis=0) for k in range(2)])
    answers = {**listed("final", centres[:, 0]), "rounds": moves + 1}
    found = marked("kmeans", {"X": X.tolist(), "centres": [[1], [2]]}, answers)
    assert found == charged_once(mistake, 3)
