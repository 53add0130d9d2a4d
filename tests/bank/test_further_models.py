"""Estimation, further clusterings and classifiers, and Markov models, against outside oracles."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import linprog, minimize_scalar
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import DBSCAN
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from qbank.errors import QbankError
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.variant import Setting
from qbank.solver.ml.preparation import to_whole_mean

SEEDS = range(4)
METRICS = ["euclidean", "manhattan", "chebyshev"]


def listed(parts, name):
    return [value for part, value in parts.items() if part.startswith(f"{name}[")]


def close(values, within=1e-7):
    return pytest.approx(np.ravel(values).tolist(), abs=within)


def data(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).round(3)


@pytest.mark.parametrize("metric", METRICS)
def test_silhouette(solved, metric):
    X, labels = data(12, 2), [0, 1, 2, 0, 1, 2, 0, 1, 0, 0, 1, 3]
    expected = metrics.silhouette_samples(X, labels, metric=metric)
    for point in (1, 6, 12):
        parts = solved("silhouette", X=X, labels=labels, point=point, metric=metric)
        assert [parts["silhouette"], parts["average"]] == close(
            [expected[point - 1], expected.mean()]
        )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("metric", METRICS)
def test_dbscan(solved, metric, seed):
    X = np.random.default_rng(seed).integers(0, 14, (25, 2))
    model = DBSCAN(eps=2, min_samples=3, metric=metric, algorithm="kd_tree").fit(X)
    cores, noise = len(model.core_sample_indices_), sum(model.labels_ == -1)
    assert solved("dbscan", X=X, eps=2, min_samples=3, metric=metric) == {
        "cores": cores,
        "borders": 25 - cores - noise,
        "noise": noise,
        "clusters": model.labels_.max() + 1,
    }


@pytest.mark.parametrize(("rows", "k"), [(6, 1), (8, 2), (20, 3)])
def test_k_medoids(solved, rows, k):
    X = data(rows, 2)

    def cost(medoids):
        return cdist(X, X[sorted(medoids)], "cityblock").min(axis=1).sum()

    def best_swap(now):
        return min((now - {a} | {b} for a in now for b in set(range(rows)) - now), key=cost)

    start = now = set(range(k))
    while cost(best_swap(now)) < cost(now) - 1e-9:
        now = best_swap(now)
    parts = solved("k-medoids", X=X, medoids=X[:k])
    found = [parts["cost"], parts["cost_new"], parts["final_cost"]]
    assert found == close([cost(start), cost(best_swap(start)), cost(now)])
    assert {parts["joining"] - 1} == best_swap(start) - start


def test_a_medoid_is_one_of_the_points(solved):
    with pytest.raises(QbankError, match="must be a row of X"):
        solved("k-medoids", X=[1, 2, 6], centres=[1, 5])


@pytest.mark.parametrize("seed", SEEDS)
def test_comparing_clusterings(solved, seed):
    labels, clusters = np.random.default_rng(seed).integers(0, 3, (2, 15))
    table = metrics.cluster.contingency_matrix(clusters, labels)
    pairs = [
        (labels[i] == labels[j], clusters[i] == clusters[j]) for i, j in combinations(range(15), 2)
    ]
    expected = {
        "purity": table.max(axis=1).sum() / 15,
        "both": pairs.count((True, True)),
        "neither": pairs.count((False, False)),
        "rand": metrics.rand_score(labels, clusters),
        "jaccard": metrics.jaccard_score(*zip(*pairs, strict=True)),
        "adjusted_rand": metrics.adjusted_rand_score(labels, clusters),
    }
    for givens in ({"labels": labels, "clusters": clusters}, {"counts": table}):
        assert solved("comparing-clusterings", **givens) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("priors", [[0.3, 0.7], [0.2, 0.5, 0.3]])
def test_em_step(solved, priors):
    k = len(priors)
    x, means, sds = data(9), data(k), np.array([0.5, 1, 2][:k])
    model = GaussianMixture(
        k,
        covariance_type="spherical",
        max_iter=1,
        reg_covar=0,
        init_params="random",
        weights_init=priors,
        means_init=means[:, None],
        precisions_init=1 / sds**2,
    ).fit(x[:, None])
    parts = solved("em-step", x=x, means=means, sds=sds, priors=priors)
    assert listed(parts, "priors_new") == close(model.weights_)
    assert listed(parts, "means_new") == close(model.means_)
    assert listed(parts, "variances_new") == close(model.covariances_)


@pytest.mark.parametrize(
    ("model", "x", "density"),
    [
        ("bernoulli", [1, 0, 1, 1, 0, 1, 1], stats.bernoulli.logpmf),
        ("poisson", [3, 0, 4, 2], stats.poisson.logpmf),
        ("exponential", [0.5, 2, 1.25], lambda x, rate: stats.expon.logpdf(x, scale=1 / rate)),
    ],
)
@pytest.mark.parametrize(("a", "b"), [(1, 1), (3, 5)])
def test_maximum_likelihood(solved, model, x, density, a, b):
    prior = stats.beta(a, b) if model == "bernoulli" else stats.gamma(a, scale=1 / b)
    bounds = (1e-6, 1 - 1e-6 if model == "bernoulli" else 20)

    def peak(log_prior):
        return minimize_scalar(lambda t: -density(x, t).sum() - log_prior(t), bounds=bounds).x

    grid = np.linspace(*bounds, 4000)
    posterior = np.exp(density(np.array(x)[:, None], grid).sum(axis=0)) * prior.pdf(grid)
    expected = [peak(lambda t: 0), peak(prior.logpdf), np.average(grid, weights=posterior)]
    parts = solved("maximum-likelihood", model=model, n=len(x), total=sum(x), a=a, b=b)
    assert [parts["mle"], parts["map"], parts["posterior_mean"]] == close(expected, 1e-4)


@pytest.mark.parametrize("confidence", [0.5, 0.68, 0.8, 0.9, 0.95, 0.98, 0.99])
@pytest.mark.parametrize(("errors", "n"), [(12, 40), (1, 30)])
def test_error_interval(solved, confidence, errors, n):
    wrong = np.arange(n) < errors
    ends = stats.norm.interval(confidence, wrong.mean(), stats.sem(wrong, ddof=0))
    parts = solved("error-interval", errors=errors, n=n, confidence=confidence)
    assert [parts["lower"], parts["upper"]] == close(np.clip(ends, 0, 1), 1e-4)


@pytest.mark.parametrize("features", [1, 2, 4])
def test_lda(solved, features):
    X, labels, query = data(12, features), ["b", "a"] * 6, data(features)
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X, labels)
    parts = solved("lda", X=X, labels=labels, query=query)
    # The oracle's covariance is the scatter over the 12 rows, and it scores for class b.
    assert listed(parts, "scatter") == close(12 * model.covariance_)
    assert listed(parts, "weights") == close(model.coef_ / 12)
    assert parts["threshold"] == pytest.approx(-model.intercept_[0] / 12)
    assert parts["label"] == model.predict([query])[0]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", [(5, 1), (8, 2), (30, 2), (20, 3)])
def test_svm_from_points(solved, shape, seed):
    # Whole numbers put many points in line, and several on a margin at once.
    X = np.random.default_rng(seed).integers(0, 6, shape)
    scores = X @ [2, -1, 1][: shape[1]]
    labels = np.where(scores > scores.mean(), 1, -1)
    model = SVC(kernel="linear", C=1e5, tol=1e-9).fit(X, labels)
    parts = solved("svm-points", X=X, labels=labels)
    found = [*listed(parts, "weights"), parts["bias"], parts["width"]]
    expected = [*model.coef_[0], model.intercept_[0], 2 / np.linalg.norm(model.coef_)]
    assert found == close(expected, 1e-3)


@pytest.mark.parametrize("X", [[[0, 0], [1, 1], [0, 1], [1, 0]], [[1, 1], [2, 2], [1, 1], [5, 0]]])
def test_classes_that_no_line_separates_have_no_hard_margin(solved, X):
    assert solved("svm-points", X=X, labels=[1, 1, -1, -1])["bias"] is None


@pytest.mark.parametrize("depth", [1, 2, 20])
@pytest.mark.parametrize("shape", [(8, 1), (30, 3)])
def test_regression_tree(solved, shape, depth):
    X, y = data(*shape), data(shape[0], seed=1)
    model = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, y)
    tree = model.tree_
    errors = tree.impurity * tree.n_node_samples
    after = errors[tree.children_left[0]] + errors[tree.children_right[0]]
    parts = solved("regression-tree", X=X, y=y, query=X[3], depth=depth)
    found = [parts[name] for name in ("before", "threshold", "after", "prediction")]
    assert found == close([errors[0], tree.threshold[0], after, model.predict(X[3:4])[0]], 1e-6)


@pytest.mark.parametrize("size", [2, 3, 5])
def test_markov_chain(solved, size):
    rng = np.random.default_rng(size)
    P = (rng.multinomial(20 - size, [1 / size] * size, size) + 1) / 20
    start = np.eye(size)[1]
    parts = solved("markov-chain", P=P, start=start, steps=4, path=[1, 2, 2, 1])
    assert parts["path_probability"] == pytest.approx(P[0, 1] * P[1, 1] * P[1, 0])
    assert listed(parts, "distribution") == close(np.linalg.matrix_power(P, 4)[1])
    assert listed(parts, "stationary") == close(np.linalg.matrix_power(P, 500)[0])


def test_a_chain_in_two_pieces_has_no_single_stationary_distribution(solved):
    assert set(solved("markov-chain", P=[[1, 0], [0, 1]]).values()) == {None}


@pytest.mark.parametrize("seed", SEEDS)
def test_value_iteration(solved, seed):
    rng = np.random.default_rng(seed)
    P, R = rng.multinomial(10, [0.25] * 4, (3, 2)) / 10, rng.integers(-5, 9, (3, 2, 4))
    outcomes = [
        ["ABCZ"[s], "xy"[a], "ABCZ"[t], float(P[s, a, t]), int(R[s, a, t])]
        for s, a, t in np.ndindex(P.shape)
    ]
    rewards, onward = (P * R).sum(axis=2), 0.9 * P[:, :, :3]
    second = rewards + onward @ rewards.max(axis=1)
    parts = solved("value-iteration", outcomes=outcomes, discount=0.9, sweeps=2)
    assert listed(parts, "values_new") == close(second.max(axis=1))
    assert parts["action"] == "xy"[second[0].argmax()]
    # The optimal values are the least that are no lower than any action's worth.
    limits = (onward - np.eye(3)[:, None]).reshape(6, 3)
    optimal = linprog(np.ones(3), limits, -rewards.ravel(), bounds=(None, None)).x
    parts = solved("value-iteration", outcomes=outcomes, discount=0.9)
    assert listed(parts, "values_new") == close(optimal, 1e-3)


@pytest.mark.parametrize("seed", SEEDS)
def test_q_learning(solved, seed):
    rng = np.random.default_rng(seed)
    start = rng.integers(-4, 9, (3, 2))
    Q, moves, expected = np.vstack([start, [0.0, 0.0]]), [], []
    for s, a, reward, after in rng.integers([0, 0, -5, 0], [3, 2, 9, 4], (10, 4)).tolist():
        Q[s, a] = 0.7 * Q[s, a] + 0.3 * (reward + 0.9 * Q[after].max())
        moves.append(["ABCZ"[s], "xy"[a], reward, "ABCZ"[after]])
        expected.append(Q[s, a])
    names = {"states": list("ABC"), "actions": list("xy")}
    parts = solved("q-learning", Q=start, moves=moves, alpha=0.3, gamma=0.9, **names)
    assert listed(parts, "updated") == close(expected)


def test_q_starts_at_zero_unless_it_is_given(solved):
    moves = [["B", "go", 10, "End"], ["A", "go", 0, "B"]]
    parts = solved("q-learning", moves=moves, rate=0.5, discount=0.8)
    assert listed(parts, "updated") == [0.5 * 10, 0.5 * 0.8 * 5]


@pytest.mark.parametrize("size", [1, 4, 5, 10])
def test_a_whole_mean_moves_no_value_far_or_out_of_range(size):
    for values in np.random.default_rng(size).integers(-9, 30, (30, size)):
        moved = np.array(to_whole_mean(tuple(values.tolist())))
        assert moved.sum() % size == 0
        assert abs(moved - values).max() <= 1
        assert values.min() <= moved.min() and moved.max() <= values.max()


@pytest.mark.parametrize(
    ("id", "pinned", "mistake"),
    [
        ("knn-classify", {"metric": "manhattan"}, "euclidean"),
        ("knn-regression", {"metric": "chebyshev"}, "euclidean"),
        ("naive-bayes", {"alpha": 1}, "not-smoothed"),
        ("naive-bayes", {"alpha": 1}, "only-counts-smoothed"),
    ],
)
def test_a_pinned_convention_has_its_own_mistakes(bank, id, pinned, mistake):
    variant = draw_variant(bank.get(id), "1", setting=Setting(pinned=pinned))
    assert any(mistake in mistaken(variant, part) for part in variant.parts)
