"""Misconceptions about preparing data are named, and are charged in full only once."""

from itertools import combinations

import numpy as np
import pytest


def once(mistake, parts):
    return [("wrong", mistake)] + [("repeated", mistake)] * (parts - 1)


def listed(name, values):
    return {f"{name}[{i}]": value for i, value in enumerate(values)}


BASKETS = ["bjm", "bcj", "bejm", "bejm", "cj", "bc", "bcjm", "bej"]
APRIORI = {
    "baskets": [list(basket) for basket in BASKETS],
    "min_support": 3,
    "antecedent": ["b", "m"],
    "consequent": ["j"],
}


def holding(items):
    return sum(set(items) <= set(basket) for basket in BASKETS)


def test_a_strict_minimum_also_prunes_candidates(marked):
    pairs = {pair for pair in combinations("bcejm", 2) if holding(pair) > 3}
    triples = [each for each in combinations("bcejm", 3) if set(combinations(each, 2)) <= pairs]
    answers = {"frequent[1]": len(pairs), "candidates": len(triples)}
    assert marked("apriori", APRIORI, answers) == once("minimum-excluded", 2)


def test_lift_by_the_left_side(marked):
    lift = holding("bmj") / holding("bm") / (holding("bm") / 8)
    assert marked("apriori", APRIORI, {"lift": lift}) == once("lift-by-left-side", 1)


AGES = np.array([32, 29, 27, 33, 22, 51, 45, 61, 28, 19, 35, 52])
FROM_ZERO = np.histogram(AGES, 3, (0, 61))[0]


@pytest.mark.parametrize(
    ("value", "answers", "mistake"),
    [
        (33, {"width": 61 / 3, **listed("counts", FROM_ZERO)}, "width-from-zero"),
        (33, {"frequency_bin": 1, "smoothed": AGES[:4].mean()}, "unsorted"),
        (29, {"frequency_bin": 1, "smoothed": AGES[AGES < 33].mean()}, "width-for-frequency"),
        (22, {"smoothed": AGES[AGES < 33].mean()}, "smoothed-by-width"),
    ],
)
def test_binning(marked, value, answers, mistake):
    givens = {"x": AGES.tolist(), "bins": 3, "value": value}
    assert marked("binning", givens, answers) == once(mistake, len(answers))


def test_sample_variances_for_the_sums(marked):
    givens = {"x": [7, 8, 9, 13, 18], "y": [35, 50, 48, 47, 50]}
    (sxx, sxy), (_, syy) = np.cov(givens["x"], givens["y"])
    answers = {"sxx": sxx, "syy": syy, "sxy": sxy}
    assert marked("correlation", givens, answers) == once("sample-variances", 3)


def test_scaling_by_the_maximum_alone(marked):
    givens = {"x": [24, 28, 57, 19, 42], "value": 28, "x_new": 71}
    answers = {"min_max": 28 / 57, "min_max_new": 71 / 57}
    assert marked("feature-scaling", givens, answers) == once("share-of-maximum", 2)


SUBSETS = [list(each) for size in (1, 2, 3, 4) for each in combinations("ABCD", size)]
STOPS_AT_TWO = [38, 32, 30, 34, 23, 27, 28, 22, 29, 20, 17, 15, 24, 21, 26]
STOPS_AT_THREE = [38, 32, 30, 34, 23, 27, 28, 22, 29, 20, 17, 15, 24, 18, 26]


@pytest.mark.parametrize(
    ("scores", "chosen", "fits", "mistake"),
    [
        (STOPS_AT_TWO, "ABD", 15, "exhaustive"),
        (STOPS_AT_TWO, "ABCD", 4 + 3 + 2 + 1, "never-stopped"),
        (STOPS_AT_THREE, "CD", 4 + 3, "stopped-early"),
    ],
)
def test_forward_selection(marked, scores, chosen, fits, mistake):
    answers = {"kept": len(chosen), "score": scores[SUBSETS.index(list(chosen))], "fits": fits}
    givens = {"subsets": SUBSETS, "scores": scores}
    assert marked("forward-selection", givens, answers) == once(mistake, 3)


TIMES = [51, 40, 33, 80, 48, 53, 50, 43, 56, 46, 54]


@pytest.mark.parametrize(
    ("answers", "mistake"),
    [
        ({"q1": TIMES[2], "q3": TIMES[8]}, "middles-as-printed"),
        ({"q1": (11 + 1) / 4, "q3": 3 * (11 + 1) / 4}, "positions-for-quartiles"),
        ({"iqr": max(TIMES) - min(TIMES), "outliers": 0}, "range-for-iqr"),
    ],
)
def test_quartiles(marked, answers, mistake):
    assert marked("outliers-iqr", {"x": TIMES}, answers) == once(mistake, 2)


def test_an_eigenvector_left_in_whole_numbers(marked):
    givens, v = {"covariance": [[13, -10], [-10, 34]], "x": [-5, 4]}, np.array([2, -5])
    answers = {**listed("component", v), "score": v @ givens["x"]}
    assert marked("pca", givens, answers) == once("whole-number-vector", 3)


SHELLS = np.array([[18, 17], [28, 19], [21, 28], [17, 22], [26, 29]])


@pytest.mark.parametrize(
    ("v", "mistake"), [([2, 3], "whole-number-vector"), ([1, 1.5], "first-entry-one")]
)
def test_scores_on_an_unscaled_eigenvector(marked, v, mistake):
    answers = {**listed("component", v), "scores[0]": (SHELLS[0] - SHELLS.mean(axis=0)) @ v}
    assert marked("pca-points", {"X": SHELLS.tolist()}, answers) == once(mistake, 3)


def test_covariances_without_centring(marked):
    values, vectors = np.linalg.eigh(SHELLS.T @ SHELLS / 4)
    answers = listed("eigenvalues", values[::-1]) | listed("component", abs(vectors[:, 1]))
    assert marked("pca-points", {"X": SHELLS.tolist()}, answers) == once("never-centred", 4)


@pytest.mark.parametrize(("power", "mistake"), [(2, "divided-by-variance"), (0, "deviation-for-z")])
def test_z_scores_in_the_wrong_unit(marked, power, mistake):
    givens = {"x": [46, 73], "mean": [58, 71], "sd": [8, 5], "z_given": 1.5}
    answers = {"z[0]": -12 / 8**power, "z[1]": 2 / 5**power, "value": 58 + 1.5 * 8**power}
    assert marked("z-score", givens, answers) == once(mistake, 3)


def test_median_and_range_without_sorting(marked):
    x = [42, 38, 48, 43, 38, 40, 24]
    answers = {"median": x[3], "range": x[0] - x[-1]}
    assert marked("summary-statistics", {"x": x}, answers) == once("median-unsorted", 2)
