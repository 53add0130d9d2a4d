"""A misconception that runs through a question is named, and is charged in full only once."""

from collections import Counter

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import entropy


def bits(*counts):
    return entropy(counts, base=2)


def gini(*counts):
    return 1 - sum((count / sum(counts)) ** 2 for count in counts)


@pytest.mark.parametrize(
    ("used", "parts", "mistake"),
    [
        (gini, ("entropy", "entropy_after", "gain"), "gini-for-entropy"),
        (bits, ("gini", "gini_after", "gini_gain"), "entropy-for-gini"),
    ],
)
def test_one_impurity_for_the_other(marked, used, parts, mistake):
    before, after = used(18, 30), (19 * used(13, 6) + 29 * used(5, 24)) / 48
    answers = dict(zip(parts, (before, after, before - after), strict=True))
    found = marked("information-gain", {"counts": [[13, 6], [5, 24]]}, answers)
    assert found == [("wrong", mistake), ("repeated", mistake), ("follow-through", None)]


def assert_charged_once(found, mistake):
    """One part is wrong, and every part that loses marks names the mistake."""
    assert [status for status, _ in found].count("wrong") == 1
    costly = {named for status, named in found if status not in ("correct", "follow-through")}
    assert costly == {mistake}


def listed(name, values):
    return {f"{name}[{at}]": float(value) for at, value in enumerate(np.ravel(values))}


def purity(*counts):
    return 1 - gini(*counts)


def remaining(used, how, column, labels):
    """The branches' impurities, `weighted`, `averaged` or `added`."""
    branches = [labels[column == value] for value in np.unique(column)]
    each = np.array([used(*Counter(branch).values()) for branch in branches])
    shares = np.array([len(branch) / len(labels) for branch in branches])
    return float({"weighted": shares @ each, "averaged": each.mean(), "added": each.sum()}[how])


ROWS = np.array(
    [list(row) for row in ["ace", "acf", "adf", "ade", "bce", "bdf", "bde", "bcf", "bdf", "ade"]]
)
CLASSES = np.array(list("yyynnnnynn"))
TABLE = {"X": ROWS.tolist(), "labels": CLASSES.tolist()}


def gains(used, how):
    before = used(*Counter(CLASSES).values())
    return before, [before - remaining(used, how, column, CLASSES) for column in ROWS.T]


@pytest.mark.parametrize(
    ("used", "how", "mistake"),
    [(gini, "weighted", "gini-for-entropy"), (bits, "added", "branches-added")],
)
def test_best_root(marked, used, how, mistake):
    before, gain = gains(used, how)
    answers = {"entropy": before, **listed("gain", gain)}
    assert_charged_once(marked("best-root", TABLE, answers), mistake)


@pytest.mark.parametrize(
    ("criterion", "used", "how", "mistake"),
    [
        ("gain", gini, "weighted", "gini-for-entropy"),
        ("gini", bits, "weighted", "entropy-for-gini"),
        ("gini", purity, "weighted", "squares-not-subtracted"),
        ("gain", bits, "added", "branches-added"),
    ],
)
def test_decision_tree(marked, criterion, used, how, mistake):
    givens = TABLE | {"query": list("ace"), "criterion": criterion}
    answers = listed("score", gains(used, how)[1])
    assert_charged_once(marked("decision-tree", givens, answers), mistake)


def test_information_gain_with_the_branches_added(marked):
    answers = {"entropy_after": bits(13, 6) + bits(5, 24), "gini_after": gini(13, 6) + gini(5, 24)}
    found = marked("information-gain", {"counts": [[13, 6], [5, 24]]}, answers)
    assert_charged_once(found, "branches-added")


@pytest.mark.parametrize(
    ("used", "how", "choose", "mistake"),
    [
        (bits, "weighted", min, "entropy-for-gini"),
        (purity, "weighted", max, "squares-not-subtracted"),
        (gini, "averaged", min, "unweighted-search"),
        (gini, "added", min, "branches-added"),
    ],
)
def test_best_split(marked, used, how, choose, mistake):
    x, labels = np.arange(1, 10), np.array(list("aabaabbab"))
    after, threshold = choose((remaining(used, how, x <= t, labels), t) for t in x[:-1] + 0.5)
    answers = {"gini": used(5, 4), "threshold": threshold, "gini_after": after}
    givens = {"x": x.tolist(), "labels": labels.tolist()}
    assert_charged_once(marked("best-split", givens, answers), mistake)


def test_regression_tree_with_variances(marked):
    y = np.array([33, 34, 26, 26, 27, 22])
    givens = {"X": [[4], [5], [12], [13], [14], [15]], "y": y.tolist(), "query": [7]}
    answers = {"before": y.var(), "after": y[:2].var() + y[2:].var()}
    assert_charged_once(marked("regression-tree", givens, answers), "variances-added")


def test_distances_without_absolute_values(marked):
    givens = {"a": [22, 24, 20], "b": [15, 15, 24], "p": 3}
    gaps = np.subtract(givens["a"], givens["b"])
    answers = {"manhattan": gaps.sum(), "minkowski": np.cbrt(sum(gaps**3))}
    assert_charged_once(marked("distances", givens, answers), "signs-kept-throughout")


@pytest.mark.parametrize(
    "mistake", ["manhattan", "weights-normalised", "not-normalised", "all-rows"]
)
def test_knn_regression(marked, mistake):
    X, y = [[7, 14], [10, 13], [10, 21], [14, 18], [8, 12]], np.array([61, 68, 81, 78, 65])
    distance = cdist([[10, 15]], X, "cityblock" if mistake == "manhattan" else "euclidean")[0]
    near = distance.argsort()[: 5 if mistake == "all-rows" else 3]
    weight = 1 / distance[near]
    share = weight / weight.sum()
    answers = {
        "mean_prediction": y[near].mean(),
        **listed("weight", (share if mistake == "weights-normalised" else weight)[:3]),
        "weighted_prediction": (weight if mistake == "not-normalised" else share) @ y[near],
    }
    givens = {"X": X, "y": y.tolist(), "query": [10, 15], "k": 3}
    assert_charged_once(marked("knn-regression", givens, answers), mistake)


@pytest.mark.parametrize(
    ("divisor", "metric", "mistake"),
    [(np.max, "euclidean", "maximum-for-range"), (np.ptp, "cityblock", "manhattan")],
)
def test_knn_scaling(marked, divisor, metric, mistake):
    X, query = [[22, 3400], [38, 3000], [30, 2400], [62, 3100]], [26, 3200]
    new, *rows = ([query, *X] - np.min(X, axis=0)) / divisor(X, axis=0)
    answers = listed("scaled_query", new) | listed("scaled_distance", cdist([new], rows, metric))
    assert_charged_once(marked("knn-scaling", {"X": X, "query": query}, answers), mistake)


def test_gaussian_density_with_sigma_under_the_root(marked):
    means, sds, query = [[62, 66], [69, 72]], [[2, 4], [2.5, 1.5]], [65, 71]
    z = np.subtract(query, means) / sds
    answers = listed("density", np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi * np.array(sds)))
    givens = {"means": means, "sds": sds, "priors": [0.25, 0.75], "query": query}
    assert_charged_once(marked("gaussian-naive-bayes", givens, answers), "sigma-under-the-root")


def in_full(name, values):
    return {part: f"{value:.6f}" for part, value in listed(name, values).items()}


@pytest.mark.parametrize(
    ("prior", "alpha", "mistake"),
    [([0.5, 0.5], 0, "equal-priors"), ([0.4, 0.6], 1, "smoothed-unasked")],
)
def test_naive_bayes(marked, prior, alpha, mistake):
    matches = [ROWS[c == CLASSES] == list("ace") for c in "yn"]
    score = np.multiply(
        prior, [np.prod((m.sum(0) + alpha) / (len(m) + 2 * alpha)) for m in matches]
    )
    answers = listed("prior", prior) | in_full("score", score)
    assert_charged_once(marked("naive-bayes", TABLE | {"query": list("ace")}, answers), mistake)


WORDS, EMAILS = np.array([[5, 7, 2, 4], [6, 4, 3, 0]]), np.array([9, 14])
TOTALS = WORDS.sum(axis=1, keepdims=True)
RAW, SMOOTH, PRIOR = WORDS / TOTALS, (WORDS + 1) / (TOTALS + 4), EMAILS / 23


@pytest.mark.parametrize(
    ("raw", "smooth", "priors", "mistake"),
    [
        (
            WORDS / EMAILS[:, None],
            (WORDS + 1) / (EMAILS[:, None] + 4),
            (PRIOR, PRIOR),
            "divided-by-documents",
        ),
        (RAW, SMOOTH, 2 * [WORDS.sum(axis=1) / WORDS.sum()], "prior-from-words"),
        (RAW, SMOOTH, (PRIOR, (EMAILS + 1) / 25), "prior-smoothed"),
        (RAW, np.where(WORDS, RAW, SMOOTH), (PRIOR, PRIOR), "only-unseen-word-smoothed"),
        (np.where(WORDS, RAW, 1), SMOOTH, (PRIOR, PRIOR), "unseen-word-skipped"),
    ],
)
def test_laplace_smoothing(marked, raw, smooth, priors, mistake):
    answers = {
        **in_full("raw_score", priors[0] * raw[:, [0, 1, 3]].prod(axis=1)),
        **in_full("score", priors[1] * smooth[:, [0, 1, 3]].prod(axis=1)),
    }
    givens = {"counts": WORDS.tolist(), "documents": EMAILS.tolist(), "message": [1, 1, 0, 1]}
    assert_charged_once(marked("naive-bayes-laplace", givens, answers), mistake)


@pytest.mark.parametrize(
    ("inside", "mistake"),
    [
        (4 + 0.6, "gamma-left-out"),
        (0.12 * 4, "offset-left-out"),
        (0.12 * (4 + 0.6), "offset-multiplied"),
    ],
)
def test_kernels(marked, inside, mistake):
    givens = {"a": [-2, 2, 2], "b": [-3, -1, 0], "gamma": 0.12, "offset": 0.6, "degree": 3}
    answers = {"linear": 4, "polynomial": inside**3, "sigmoid": np.tanh(inside)}
    assert_charged_once(marked("svm-kernels", givens, answers), mistake)


def test_boundary_read_from_the_figure_and_not_scaled(marked):
    givens = {"X": [[4, 6], [8, 9], [2, 2], [4, 11]], "labels": [1, -1, 1, -1]}
    weights, midway = np.array([-1, -2]), [5, 8]
    answers = {**listed("weights", weights), "bias": -weights @ midway, "width": 2 / np.sqrt(5)}
    assert_charged_once(marked("svm-points", givens, answers), "line-not-scaled")
