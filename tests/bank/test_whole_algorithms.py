"""Clustering, whole trees, PCA, networks, Bayes' rule and boosting, against outside oracles."""

from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import expit, softmax
from scipy.stats import entropy
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import Perceptron
from sklearn.metrics import mutual_info_score
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant

ACTIVATIONS = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "linear": lambda z: z,
    "softmax": softmax,
}


def listed(parts, name):
    return [value for part, value in parts.items() if part.startswith(f"{name}[")]


def close(values):
    return pytest.approx(np.ravel(values).tolist(), abs=1e-7)


def data(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).round(3)


@pytest.mark.parametrize("method", ["single", "complete", "average"])
@pytest.mark.parametrize(
    ("shape", "metric"), [((6, 1), "euclidean"), ((9, 2), "manhattan"), ((30, 3), "euclidean")]
)
def test_hierarchical_clustering(solved, method, shape, metric):
    X = data(*shape)
    distances = pdist(X, metric.replace("manhattan", "cityblock"))
    expected = close(linkage(distances, method)[:, 2])
    parts = solved("hierarchical-clustering", X=X.squeeze(), linkage=method, metric=metric)
    assert listed(parts, "heights") == expected
    square = squareform(distances).round(9)
    triangle = [row[: i + 1].tolist() for i, row in enumerate(square)]
    for table in (square, np.triu(square), triangle):
        parts = solved("hierarchical-clustering", distances=table, linkage=method)
        assert listed(parts, "heights") == expected


def test_tied_pairs_merge_in_the_tables_order(solved):
    # 0-1 and 1-2 tie. Taking 0-1 leaves {0, 1}, 2 and 3.5, of which the last two are closest.
    parts = solved("hierarchical-clustering", X=[0, 1, 2, 3.5], linkage="complete")
    assert listed(parts, "heights") == [1, 1.5, 3.5]


@pytest.mark.parametrize(
    ("rows", "features", "k"), [(7, 1, 2), (10, 2, 3), (30, 2, 2), (100, 4, 3)]
)
def test_kmeans(solved, rows, features, k):
    X = data(rows, features)
    model = KMeans(k, init=X[:k], n_init=1, tol=0).fit(X)
    parts = solved("kmeans", X=X.squeeze(), centres=X[:k].squeeze())
    assert listed(parts, "final") == close(model.cluster_centers_)
    assert (parts["rounds"], parts["inertia"]) == (model.n_iter_, pytest.approx(model.inertia_))


def test_kmeans_by_manhattan_distance(solved):
    X = data(20, 2)
    centres = X[:3]
    for _ in range(30):
        nearest = cdist(X, centres, "cityblock").argmin(axis=1)
        centres = np.array([X[nearest == k].mean(axis=0) for k in range(3)])
    parts = solved("kmeans", X=X, centres=X[:3], metric="manhattan")
    assert listed(parts, "final") == close(centres)


def test_a_centre_with_no_points_stays(solved):
    parts = solved("kmeans", X=[1, 2, 6], centres=[0, 50])
    assert (listed(parts, "final"), parts["rounds"]) == ([3, 50], 2)


def split_score(values, labels, criterion):
    def gini(group):
        return 1 - ((np.unique(group, return_counts=True)[1] / len(group)) ** 2).sum()

    kinds, sizes = np.unique(values, return_counts=True)
    if criterion == "gini":
        return gini(labels) - sizes @ [gini(labels[values == v]) for v in kinds] / len(labels)
    gain = mutual_info_score(values, labels)
    return gain / (entropy(sizes) if criterion == "gain-ratio" else np.log(2))


def id3(X, labels, criterion, query):
    """The root's column from 1, the number of leaves and the query's class."""
    commonest = max(labels, key=list(labels).count)
    usable = [j for j in range(X.shape[1]) if len(set(X[:, j])) > 1]
    if len(set(labels)) == 1 or not usable:
        return 0, 1, commonest
    j = max(usable, key=lambda j: round(split_score(X[:, j], labels, criterion), 9))
    below = {v: id3(X[X[:, j] == v], labels[X[:, j] == v], criterion, query) for v in set(X[:, j])}
    label = below[query[j]][2] if query[j] in below else commonest
    return j + 1, sum(leaves for _, leaves, _ in below.values()), label


@pytest.mark.parametrize("criterion", ["gain", "gain-ratio", "gini"])
@pytest.mark.parametrize(("rows", "features", "classes"), [(8, 3, 2), (14, 4, 2), (30, 5, 3)])
def test_decision_tree(solved, criterion, rows, features, classes):
    random = np.random.default_rng(rows)
    X = random.permutation(list(product("abc", repeat=features)))[:rows]
    labels = random.choice(["yes", "no", "maybe"][:classes], rows)
    parts = solved("decision-tree", X=X, labels=labels, query=X[3], criterion=criterion)
    assert listed(parts, "score") == close([split_score(v, labels, criterion) for v in X.T])
    root, leaves, label = id3(X, labels, criterion, X[3])
    assert (int(parts["root"]), parts["leaves"], parts["label"]) == (root, leaves, label)


@pytest.mark.parametrize(("criterion", "theirs"), [("gain", "entropy"), ("gini", "gini")])
def test_measurements_are_split_at_thresholds(solved, criterion, theirs):
    X = data(40, 2)
    labels = np.where((X[:, 0] > -0.4) & (X[:, 1] < 0.5), "in", "out")
    model = DecisionTreeClassifier(criterion=theirs, random_state=0).fit(X, labels)
    for query in data(3, 2):
        parts = solved("decision-tree", X=X, labels=labels, query=query, criterion=criterion)
        assert int(parts["root"]) == model.tree_.feature[0] + 1
        assert (parts["leaves"], parts["label"]) == (
            model.get_n_leaves(),
            model.predict([query])[0],
        )


def test_a_value_with_no_branch_takes_its_nodes_commonest_class(solved):
    # The first column leaves only its "a" rows mixed, and none of them has "z".
    X = [["a", "x"], ["a", "y"], ["a", "y"], ["b", "y"], ["b", "y"], ["b", "y"], ["b", "z"]]
    labels = ["no", "yes", "yes", "no", "no", "no", "no"]
    parts = solved("decision-tree", X=X, labels=labels, query=["a", "z"])
    assert (parts["leaves"], parts["label"]) == (3, "yes")


@pytest.mark.parametrize("shape", [(4, 2), (10, 2), (6, 3), (3, 4), (20, 8)])
def test_pca(solved, shape):
    X = data(*shape)
    model, parts = PCA().fit(X), solved("pca-points", X=X)
    kept, sign = model.n_components_, np.sign(model.components_[0, 0])
    assert listed(parts, "eigenvalues")[:kept] == close(model.explained_variance_)
    assert listed(parts, "explained")[:kept] == close(model.explained_variance_ratio_)
    assert listed(parts, "singular_values")[:kept] == close(model.singular_values_)
    assert listed(parts, "component") == close(sign * model.components_[0])
    assert listed(parts, "scores") == close(sign * model.transform(X)[:, 0])


def test_explained_variance(solved):
    X = data(20, 6)
    model = PCA(0.8).fit(X)
    parts = solved("explained-variance", singular_values=PCA().fit(X).singular_values_, target=0.8)
    assert parts == {
        "explained": pytest.approx(model.explained_variance_ratio_[0]),
        "components": model.n_components_,
    }


@pytest.mark.parametrize(("rows", "features", "epochs"), [(4, 2, 1), (6, 3, 2), (30, 4, 25)])
@pytest.mark.parametrize("low", [0, -1])
def test_perceptron(solved, rows, features, epochs, low):
    X, weights = data(rows, features), data(features + 1)
    labels = np.where(np.arange(rows) % 2, 1, low)
    model = Perceptron(eta0=0.3, max_iter=epochs, tol=None, shuffle=False)
    model.fit(X, labels, coef_init=weights[1:].copy(), intercept_init=weights[:1].copy())
    parts = solved("perceptron", X=X, labels=labels, weights=weights, rate=0.3, epochs=epochs)
    assert listed(parts, "weights_new") == close(np.r_[model.intercept_, model.coef_[0]])


@pytest.mark.parametrize(
    ("rule", "biases"), [("positive", [-1, 0]), ("negative", [0, 1]), ("mistake", [-1, 1])]
)
def test_the_perceptrons_rule_at_zero(solved, rule, biases):
    # The weights start at 0, so the bias moves only if a sum of 0 gives the wrong output.
    runs = [solved("perceptron", X=[5], labels=[t], epochs=1, at_zero=rule) for t in (0, 1)]
    assert [parts["weights_new[0]"] for parts in runs] == biases


def test_a_perceptron_learns_a_gate_from_nothing(solved):
    X, labels = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 0, 0, 1]
    bias, *weights = listed(solved("perceptron", X=X, labels=labels), "weights_new")
    assert (X @ weights + bias >= 0).tolist() == labels


def layers(inputs, hidden, outputs):
    shapes = {"W1": (hidden, inputs), "b1": (hidden,), "W2": (outputs, hidden), "b2": (outputs,)}
    return {name: data(*shape, seed=seed) for seed, (name, shape) in enumerate(shapes.items())}


def forward(x, net, first, last):
    hidden = ACTIVATIONS[first](net["W1"] @ x + net["b1"])
    return hidden, ACTIVATIONS[last](net["W2"] @ hidden + net["b2"])


@pytest.mark.parametrize("sizes", [(2, 2, 1), (4, 5, 3)])
@pytest.mark.parametrize(
    ("first", "last"), [("sigmoid", "sigmoid"), ("relu", "softmax"), ("tanh", "linear")]
)
def test_network_forward(solved, sizes, first, last):
    x, net = data(sizes[0], seed=9), layers(*sizes)
    parts = solved("network-forward", x=x, **net, activation=first, output_activation=last)
    hidden, output = forward(x, net, first, last)
    assert (listed(parts, "hidden"), listed(parts, "output")) == (close(hidden), close(output))


def test_one_units_weights_may_be_a_plain_list_and_biases_left_out(solved):
    parts = solved("network-forward", x=[1, 2], W1=[[1, 1], [1, -1]], W2=[2, 5], activation="ReLU")
    assert parts == {"hidden[0]": 3, "hidden[1]": 0, "output[0]": 6}


@pytest.mark.parametrize("sizes", [(2, 2, 1), (3, 4, 2)])
@pytest.mark.parametrize(
    ("first", "last"), [("sigmoid", "sigmoid"), ("relu", "linear"), ("tanh", "tanh")]
)
def test_backpropagation_against_finite_differences(solved, sizes, first, last):
    x, target, net = data(sizes[0], seed=9), data(sizes[2], seed=8), layers(*sizes)

    def loss(**changed):
        return ((forward(x, net | changed, first, last)[1] - target) ** 2).sum() / 2

    parts = solved(
        "backpropagation",
        x=x,
        target=target,
        **net,
        rate=0.5,
        activation=first,
        output_activation=last,
    )
    assert parts["loss"] == pytest.approx(loss())
    for name, old in net.items():
        nudges = 1e-6 * np.eye(old.size).reshape(-1, *old.shape)
        slopes = (
            np.array([loss(**{name: old + h}) - loss(**{name: old - h}) for h in nudges]) / 2e-6
        )
        assert listed(parts, f"{name}_new") == close(old.ravel() - 0.5 * slopes)


def test_backpropagation_without_biases(solved):
    # The output is 3 × 2 × 1 = 6, so the error is 2 and the gradients are 2 × 3 and 2 × 2.
    parts = solved("backpropagation", x=1, target=4, W1=2, W2=3, rate=0.5, activation="linear")
    assert parts == {"loss": 2, "W1_new[0]": -1, "W2_new[0]": 1}


def test_backpropagation_of_cross_entropy(solved):
    x, net = data(3, seed=9), layers(3, 2, 1)
    model = MLPClassifier(
        [2], "logistic", solver="sgd", alpha=0, momentum=0, learning_rate_init=0.5
    )
    model.partial_fit([x], [1], classes=[0, 1])
    model.coefs_ = [net["W1"].T.copy(), net["W2"].T.copy()]
    model.intercepts_ = [net["b1"].copy(), net["b2"].copy()]
    model.partial_fit([x], [1])
    parts = solved("backpropagation", x=x, target=1, **net, rate=0.5, cost="cross-entropy")
    assert parts["loss"] == pytest.approx(model.loss_)
    assert listed(parts, "W1_new") == close(model.coefs_[0].T)
    assert listed(parts, "W2_new") == close(model.coefs_[1].T)


@pytest.mark.parametrize("causes", [2, 3, 6])
def test_bayes_rule_against_a_counted_population(solved, causes):
    random = np.random.default_rng(causes)
    sizes = 100 * (1 + random.multinomial(100 - causes, [1 / causes] * causes))
    flagged = random.integers(1, 100, causes) * sizes // 100
    parts = solved("bayes-rule", priors=sizes / 10_000, likelihoods=flagged / sizes)
    assert listed(parts, "posterior") == close(flagged / flagged.sum())


def test_one_prior_implies_the_other(solved):
    # Of 1,000 people, 9 of the 10 who are ill are flagged, and 99 of the other 990.
    parts = solved("bayes-rule", priors=0.01, likelihoods=[0.9, 0.1])
    assert parts["posterior[0]"] == pytest.approx(9 / 108)


@pytest.mark.parametrize("rows", [10, 50])
def test_adaboost_over_three_rounds(solved, rows):
    X, labels = data(rows, 2), np.random.default_rng(rows).choice([-1, 1], rows)
    model, weights = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, labels), []
    assert len(model.estimators_) == 3
    for stump, error, vote in zip(
        model.estimators_, model.estimator_errors_, model.estimator_weights_, strict=True
    ):
        parts = solved("adaboost", labels=labels, predictions=stump.predict(X), weights=weights)
        # scikit-learn's votes are twice the textbook's, which gives the same ensemble.
        assert [parts["error"], parts["alpha"]] == close([error, vote / 2])
        weights = listed(parts, "weights_new")


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("hierarchical-clustering", {"linkage": "single"}, "either the points"),
        ("hierarchical-clustering", {"distances": [[0, 1], [2, 0]]}, "symmetric"),
        ("kmeans", {"X": [[1, 2], [3, 4]], "centres": [1, 2]}, "centres has 1 column"),
        ("decision-tree", {"X": ["a", "b"], "labels": [0, 1], "query": "c"}, "query has a value"),
        ("perceptron", {"X": [1, 2], "labels": [1, 2]}, "labels must be"),
        ("network-forward", {"x": [1, 2], "W1": [[1], [2]]}, "W1 has 1 column, but x has 2"),
        ("bayes-rule", {"priors": [0.5, 0.4], "likelihoods": [1, 1]}, "add up to 1"),
        ("adaboost", {"labels": [0, 1], "predictions": [-1, 1]}, "same two classes"),
    ],
)
def test_the_given_at_fault_is_named(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)


def backpropagation_on_paper(v):
    def r(value):
        return np.round(value, 4)

    x, W1, b1, W2, b2, t, rate = (
        np.array(v[name], float) for name in ("x", "W1", "b1", "W2", "b2", "target", "rate")
    )
    h = r(expit(W1 @ x + b1))
    y = r(expit(r(r(W2 * h).sum(axis=1) + b2)))
    delta = r((y - t) * r(y * (1 - y)))
    gamma = r(r(delta @ W2) * r(h * (1 - h)))
    return [
        ((y - t) ** 2).sum() / 2,
        *(W2 - r(rate * r(np.outer(delta, h)))).flat,
        *(W1 - r(rate * r(np.outer(gamma, x)))).flat,
    ]


def tree_scores_on_paper(v):
    def impurity(group):
        p = (np.unique(group, return_counts=True)[1] / len(group)).round(3)
        if v["criterion"] == "gini":
            return 1 - (p**2).round(3).sum()
        return -(p * np.log2(p).round(3)).round(3).sum()

    labels, scores = np.array(v["labels"]), []
    for values in np.array(v["X"]).T:
        groups = [labels[values == value] for value in set(values)]
        gain = impurity(labels) - sum(round(len(g) / len(labels) * impurity(g), 3) for g in groups)
        scores.append(gain / impurity(values) if v["criterion"] == "gain-ratio" else gain)
    return scores


@pytest.mark.parametrize(
    ("id", "on_paper"),
    [("backpropagation", backpropagation_on_paper), ("decision-tree", tree_scores_on_paper)],
)
def test_rounding_every_number_on_paper_loses_no_marks(bank, id, on_paper):
    lost = []
    for seed in range(20):
        variant = draw_variant(bank.get(id), str(seed))
        worked = zip(variant.parts, on_paper(variant.values), strict=False)
        answers = {part.name: f"{value:.{part.rules.places}f}" for part, value in worked}
        marks = mark_question(variant, answers)[: len(answers)]
        lost += [(seed, mark.part, mark.typed) for mark in marks if mark.status != "correct"]
    assert lost == []
