"""Searches, small fits, densities and counts of parameters, against outside oracles."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, signal, stats
from scipy.special import expit
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant

seeds = pytest.mark.parametrize("seed", range(4))


def listed(parts, name):
    return [value for part, value in parts.items() if part.startswith(f"{name}[")]


def close(values):
    return pytest.approx(np.ravel(values).tolist(), abs=1e-6)


def data(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).round(3)


def accepts(hypothesis, row):
    return all(h in ("any", value) for h, value in zip(hypothesis, row, strict=True))


@pytest.mark.parametrize("seed", range(30))
def test_version_spaces_against_every_hypothesis(solved, seed):
    rng = np.random.default_rng(seed)
    *X, query = rng.choice(list("abc"), size=(6, 4), p=[0.6, 0.3, 0.1]).tolist()
    positive = rng.permutation([True, seed % 2 == 0, False, False, False]).tolist()
    givens = {"X": X, "labels": ["Yes" if p else "No" for p in positive], "query": query}
    every = list(product(["a", "b", "c", "any"], repeat=4))
    wide = [h for h in every if all(accepts(h, x) for x, p in zip(X, positive, strict=True) if p)]
    specific = min(wide, key=lambda h: h.count("any"))
    parts = solved("find-s", **givens)
    assert listed(parts, "specific") == list(specific)
    assert parts["label"] == ("yes" if accepts(specific, query) else "no")

    space = [h for h in every if [accepts(h, x) for x in X] == positive]
    general = [h for h in space if not any(g != h and accepts(g, h) for g in space)]
    parts = solved("candidate-elimination", **givens)
    assert (parts["general_count"], parts["size"]) == (len(general), len(space))
    assert parts["votes"] == sum(accepts(h, query) for h in space)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("features", [1, 3])
def test_knn_leave_one_out(solved, metric, features):
    X, labels = data(12, features), (data(12) > 0).astype(int)
    models = [KNeighborsClassifier(k, metric=metric) for k in (1, 3)]
    errors = [1 - cross_val_score(m, X, labels, cv=LeaveOneOut()).mean() for m in models]
    parts = solved("knn-leave-one-out", X=X.squeeze(), labels=labels, k=[1, 3], metric=metric)
    assert listed(parts, "error") == close(errors)


@seeds
def test_stump_accuracy_against_every_rule(solved, seed):
    rng = np.random.default_rng(seed)
    X, labels = rng.integers(0, 8, (14, 1 + seed)), rng.integers(0, 3, 14)
    rules = [
        (np.mean(np.where(x <= cut, low, high) == labels), -j, -cut)
        for j, x in enumerate(X.T)
        for cut in np.convolve(np.unique(x), [0.5, 0.5], "valid")
        for low, high in product(range(3), repeat=2)
    ]
    parts = solved("stump-accuracy", X=X, labels=labels)
    best = [max(rule[0] for rule in rules if rule[1] == -j) for j in range(1 + seed)]
    assert listed(parts, "accuracy") == close(best)
    assert parts["threshold"] == -max(rules)[2]


@pytest.mark.parametrize("sds", [[2, 2], [1, 2], [3, 1.5]])
@pytest.mark.parametrize("means", [[1, 5], [4, -2]])
def test_density_boundary(solved, means, sds):
    def lead(x):
        first, second = (stats.norm(m, s).logpdf(x) for m, s in zip(means, sds, strict=True))
        return first - second + np.log(0.3 / 0.7)

    grid = np.linspace(-40, 40, 161)
    starts = grid[:-1][np.diff(np.sign(lead(grid))) != 0]
    parts = solved("density-boundary", means=means, sds=sds, priors=[0.3, 0.7], query=2)
    assert listed(parts, "boundaries") == close([optimize.brentq(lead, x, x + 0.5) for x in starts])
    assert parts["label"] == ("Class 1" if lead(2) > 0 else "Class 2")


def test_a_class_that_never_wins_has_no_boundary(solved):
    # The narrow class peaks at 0.01 / 1, far below the wide class's 0.99 / 2.
    parts = solved("density-boundary", means=[0, 0], sds=[1, 2], priors=[0.01, 0.99])
    assert parts == {"boundaries": None}


@pytest.mark.parametrize(
    ("kernel", "theirs", "scale"),
    [
        ("gaussian", "gaussian", 1),
        ("box", "tophat", 0.5),
        ("triangular", "linear", 1),
        ("epanechnikov", "epanechnikov", 1),
    ],
)
def test_kernel_density(solved, kernel, theirs, scale):
    x, query = np.append(data(7), 5000), data(3)
    model = KernelDensity(kernel=theirs, bandwidth=1.3 * scale).fit(x[:, None])
    parts = solved("kernel-density", x=x, query=query, h=1.3, kernel=kernel)
    assert listed(parts, "density") == close(np.exp(model.score_samples(query[:, None])))


@seeds
def test_least_squares_through_the_origin(solved, seed):
    x, y = data(2, 6, seed=seed)
    (slope,), (sse,), *_ = np.linalg.lstsq(x[:, None], y)
    parts = solved("least-squares-origin", x=x, y=y, query=3)
    assert [parts["slope"], parts["prediction"], parts["sse"]] == close([slope, 3 * slope, sse])


@pytest.mark.parametrize(
    ("basis", "columns"),
    [
        ([1, "x^2"], lambda x: [x**0, x**2]),
        (["x", "x^3", "1/x"], lambda x: [x, x**3, 1 / x]),
        (["sqrt", "ln"], lambda x: [np.sqrt(x), np.log(x)]),
        (["exp", "abs"], lambda x: [np.exp(x), abs(x)]),
        ("x^2", lambda x: [x**2]),
    ],
)
def test_least_squares_on_a_basis(solved, basis, columns):
    x, y = np.arange(1, 7) / 2, data(6)
    weights = np.linalg.lstsq(np.transpose(columns(x)), y)[0]
    parts = solved("least-squares-basis", x=x, y=y, basis=basis, query=4)
    assert listed(parts, "weights") == close(weights)
    assert parts["prediction"] == pytest.approx(weights @ columns(4.0))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("values", "hidden"), [([2, 3, 4], [5]), ([5, 2], [6, 4, 2])])
def test_count_parameters(solved, values, hidden):
    rows = np.array(list(product(*map(range, values), range(3))))
    X, labels = rows[:, :-1], rows[:, -1]
    network = MLPClassifier(hidden, max_iter=1).fit(X, labels)
    tables = CategoricalNB().fit(X, labels).feature_log_prob_
    gaussian = GaussianNB().fit(X, labels)
    parts = solved("count-parameters", layers=[len(values), *hidden, 3], values=values, classes=3)
    assert parts == {
        "connections": sum(w.size for w in network.coefs_),
        "network": sum(w.size for w in network.coefs_ + network.intercepts_),
        "naive_bayes": 2 + sum(table[:, 1:].size for table in tables),
        "full_joint": len(rows) - 1,
        "gaussian_bayes": 2 + gaussian.theta_.size + gaussian.var_.size,
    }


@pytest.mark.parametrize(
    ("size", "kernel", "stride", "padding"), [(12, 3, 1, 0), (16, 5, 2, 1), (13, 4, 3, 2)]
)
def test_convolution_size(solved, size, kernel, stride, padding):
    filters = np.ones((6, kernel, kernel, 3))
    image = np.pad(np.ones((size, size, 3)), [(padding, padding), (padding, padding), (0, 0)])
    maps = np.array([signal.correlate(image, f, "valid")[::stride, ::stride, 0] for f in filters])
    windows = np.lib.stride_tricks.sliding_window_view(maps, (2, 2), axis=(1, 2))
    pooled = windows[:, ::2, ::2].max(axis=(3, 4))
    shape = {"size": size, "kernel": kernel, "stride": stride, "padding": padding}
    assert solved("convolution-size", **shape, channels=3, filters=6, pool=2, classes=4) == {
        "side": maps.shape[1],
        "parameters": filters.size + 6,
        "pooled": pooled.shape[1],
        "dense": 4 * pooled.size + 4,
    }


@seeds
def test_linear_boundary(solved, seed):
    weights, query, (bias, _) = data(3, 2, seed=seed)
    parts = solved("linear-boundary", weights=weights, bias=bias, query=query)
    on_line = np.array([[x, parts["slope"] * x + parts["intercept"]] for x in (0, 1)])
    assert close(np.vstack([on_line, [parts["crossing"], 0]]) @ weights + bias) == [0, 0, 0]
    along = (on_line[1] - on_line[0])[:, None]
    squared = np.linalg.lstsq(along, query - on_line[0])[1][0]
    assert parts["distance"] == pytest.approx(np.sqrt(squared))
    assert parts["label"] == ("positive" if weights @ query + bias > 0 else "negative")


def slopes(f, point):
    """The gradient by central differences."""
    return np.array([(f(point + h) - f(point - h)) / 2e-6 for h in 1e-6 * np.eye(len(point))])


@pytest.mark.parametrize(("variables", "steps"), [(1, 1), (2, 2), (2, 12), (3, 4)])
def test_gradient_step(solved, variables, steps):
    rng = np.random.default_rng(steps)
    terms = np.column_stack([rng.integers(1, 4, 4), rng.integers(0, 3, (4, variables))])

    def f(point):
        return terms[:, 0] @ np.prod(point ** terms[:, 1:], axis=1)

    point = data(variables)
    parts = solved("gradient-step", terms=terms, start=point, rate=0.01, steps=steps)
    assert listed(parts, "gradient") == close(slopes(f, point))
    for _ in range(steps):
        point = point - 0.01 * slopes(f, point)
    assert [*listed(parts, "final"), parts["value"]] == close([*point, f(point)])


@pytest.mark.parametrize("cost", ["mean", "sum"])
@pytest.mark.parametrize("with_bias", [True, False])
def test_logistic_gradient_step(solved, cost, with_bias):
    X, labels, weights = data(5, 2), [0, 1, 1, 0, 1], data(2 + with_bias)
    design = np.column_stack([np.ones(5), X]) if with_bias else X

    def loss(w):
        return metrics.log_loss(labels, expit(design @ w), normalize=cost == "mean")

    parts = solved("logistic-gradient-step", X=X, y=labels, w=weights, rate=0.3, cost=cost)
    assert parts["loss"] == pytest.approx(loss(weights))
    assert listed(parts, "weights_new") == close(weights - 0.3 * slopes(loss, weights))


@seeds
def test_apriori_against_every_itemset(solved, seed):
    rng = np.random.default_rng(seed)
    baskets = [rng.choice(list("abcdef"), rng.integers(2, 6), False).tolist() for _ in range(10)]

    def share(items):
        return np.mean([set(items) <= set(basket) for basket in baskets])

    frequent = [[s for s in combinations("abcdef", k) if share(s) >= 0.35] for k in range(1, 7)]
    triples = [s for s in combinations("abcdef", 3) if {*combinations(s, 2)} <= {*frequent[1]}]
    parts = solved("apriori", baskets=baskets, min_support=0.35, antecedent="a", consequent="b")
    found = listed(parts, "frequent") + listed(parts, "larger")
    assert [n for n in found if n] == [len(sets) for sets in frequent if sets]
    assert parts["candidates"] == len(triples)
    confidence = share("ab") / share("a")
    assert [parts["confidence"], parts["lift"]] == close([confidence, confidence / share("b")])


@seeds
def test_roc_curve(solved, seed):
    labels, scores = [0, 1] * 6, data(12, seed=seed).round(seed % 2)
    fpr, tpr, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    parts = solved("roc-curve", labels=labels, scores=scores)
    assert listed(parts, "curve") == close(np.column_stack([fpr, tpr])[1:-1])
    assert parts["auc"] == pytest.approx(metrics.roc_auc_score(labels, scores))


@pytest.mark.parametrize(("seed", "goal"), [(0, "highest"), (1, "lowest"), (2, "highest")])
def test_forward_selection(solved, seed, goal):
    X, model = data(20, 4, seed=seed), LinearRegression()
    y = X @ [0, 2, 0, 1] + data(20, seed=seed)
    subsets = [list(s) for k in range(1, 5) for s in combinations(range(4), k)]
    scores = np.array([cross_val_score(model, X[:, s], y, cv=2).mean() for s in subsets]).round(8)
    scores *= 1 if goal == "highest" else -1
    chosen = SequentialFeatureSelector(model, tol=1e-9, cv=2).fit(X, y).get_support(indices=True)
    parts = solved("forward-selection", subsets=subsets, scores=scores, goal=goal)
    assert parts["score"] == pytest.approx(scores[subsets.index(chosen.tolist())])
    assert parts["kept"] == len(chosen)
    assert parts["fits"] == sum([4, 3, 2, 1][: len(chosen) + 1])


def test_nested_validation_cost_counts_real_fits(solved):
    trained_on = []

    class Spy(BaseEstimator):
        def __init__(self, a=0, b=0):
            self.a, self.b = a, b

        def fit(self, X, y):
            trained_on.append(len(X))
            return self

        def score(self, X, y):
            return 0

    search = GridSearchCV(Spy(), {"a": [0, 1], "b": [0, 1, 2]}, cv=KFold(3))
    cross_val_score(search, data(60, 1), data(60), cv=KFold(4))
    parts = solved("nested-validation-cost", outer=4, inner=3, sizes=[2, 3], n=60, seconds=30)
    assert parts == {
        "inner_fits": trained_on.count(min(trained_on)),
        "fits": len(trained_on),
        "time": len(trained_on) / 2,
        "inner_rows": min(trained_on),
    }


def test_z_score(solved):
    # The values 46 and 54 have the mean 50 and the standard deviation 4.
    parts = solved("z-score", x=[41, 50, 63], mean=50, sd=4, z=-1.5)
    assert listed(parts, "z") == close(stats.zmap([41, 50, 63], [46, 54]))
    assert parts["value"] == pytest.approx(stats.norm(50, 4).ppf(stats.norm.cdf(-1.5)))


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("find-s", {"X": ["a", "b"], "labels": ["cat", "dog"]}, "yes and no"),
        ("find-s", {"X": ["a", "b"], "labels": ["no", "no"]}, "at least one yes"),
        ("knn-leave-one-out", {"X": [1, 2], "labels": [0, 1], "k": 2}, "k must be less"),
        ("least-squares-basis", {"x": [1, 2], "y": [1, 2], "basis": "sin"}, "basis lists"),
        ("gradient-step", {"terms": [[1, 2]], "start": [1, 2]}, "a power for each"),
        ("convolution-size", {"size": 3, "kernel": 5}, "no larger"),
        ("roc-curve", {"labels": [1, 1], "scores": [1, 2]}, "one of each"),
        ("apriori", {"baskets": [["a"], ["b"]], "antecedent": "c"}, "in no basket"),
    ],
)
def test_bad_givens_are_named(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)


def test_the_earlier_of_two_equally_far_neighbours_votes(solved):
    # Only the third example errs: 2 and 4 are equally far from it, and 2 comes first.
    assert solved("knn-leave-one-out", X=[1, 2, 3, 4], labels=list("aabb")) == {"error[0]": 0.25}


def test_a_function_may_have_one_term(solved):
    # The slope of 3x² at 5 is 30.
    assert solved("gradient-step", terms=[3, 2], start=5) == {"gradient[0]": 30}


@pytest.mark.parametrize("id", ["find-s", "candidate-elimination"])
def test_the_textbooks_question_mark_means_any(bank, id):
    variant = draw_variant(bank.get(id), "1")
    parts = [part for part in variant.parts if part.step == "specific"]
    marks = mark_question(variant, {part.name: " ? " for part in parts})
    expected = ["correct" if part.value == "any" else "wrong" for part in parts]
    assert [mark.status for mark in marks[: len(parts)]] == expected
    assert set(expected) == {"correct", "wrong"}


@seeds
def test_em_step_from_four_place_densities(bank, seed):
    variant = draw_variant(bank.get("em-step"), str(seed))
    x, means, sds, priors = (
        np.array(variant.values[name], float) for name in ("x", "means", "sds", "priors")
    )
    density = np.exp(-(((x[:, None] - means) / sds) ** 2) / 2) / (sds * np.sqrt(2 * np.pi))
    joint = priors * density.round(4)
    for share_places, size_places in product((3, 4, 12), (3, 12)):
        shares = (joint / joint.sum(1, keepdims=True)).round(share_places)
        sizes = shares.sum(0).round(size_places)
        answers = [*shares[:, 0], *sizes / len(x), *x @ shares / sizes]
        typed = {part.name: f"{a:.3f}" for part, a in zip(variant.parts, answers, strict=True)}
        assert {mark.credit for mark in mark_question(variant, typed)} == {1}
