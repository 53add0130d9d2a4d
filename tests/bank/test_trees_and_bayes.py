import numpy as np
import pytest
from scipy.stats import entropy, norm
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant

SHAPES = [(8, 1, 2), (12, 3, 2), (40, 4, 3), (150, 6, 5)]
"""Rows, features and classes."""


def listed(name, values):
    return {f"{name}[{i}]": value for i, value in enumerate(values)}


def close(expected):
    """Scores are tiny, so only a relative tolerance tests them."""
    return {
        name: value if isinstance(value, str) else pytest.approx(value, rel=1e-6, abs=0)
        for name, value in expected.items()
    }


def labelled(rows, features, classes):
    """The classes first appear in sorted order, which is scikit-learn's."""
    random = np.random.default_rng([rows, features])
    labels = np.r_[np.tile(np.arange(classes), 2), random.integers(0, classes, rows - 2 * classes)]
    return random, labels


def bayes_parts(model, query):
    return listed("score", np.exp(model.predict_joint_log_proba([query])[0])) | {
        "posterior": model.predict_proba([query])[0, 0],
        "label": str(model.predict([query])[0]),
    }


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize(("rows", "features", "classes"), SHAPES)
def test_naive_bayes(solved, rows, features, classes):
    random, labels = labelled(rows, features, classes)
    table = random.integers(0, 3, (rows, features))
    model = CategoricalNB(alpha=0).fit(table, labels)
    words = np.array(["low", "mid", "high"])[table]
    assert solved("naive-bayes", X=words, labels=labels, query=words[-1]) == close(
        bayes_parts(model, table[-1]) | listed("prior", np.exp(model.class_log_prior_))
    )


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_naive_bayes_with_smoothing(solved, alpha):
    random, labels = labelled(20, 3, 3)
    table = random.integers(0, [2, 3, 4], (20, 3))
    model = CategoricalNB(alpha=alpha).fit(table, labels)
    assert solved("naive-bayes", X=table, labels=labels, query=table[0], alpha=alpha) == close(
        bayes_parts(model, table[0]) | listed("prior", np.exp(model.class_log_prior_))
    )


@pytest.mark.parametrize(("rows", "features", "classes"), SHAPES)
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_laplace_smoothing(solved, rows, features, classes, alpha):
    random, labels = labelled(rows, features, classes)
    table, message = (
        random.integers(0, 4, (rows, features + 2)),
        random.integers(1, 3, features + 2),
    )
    table[labels == 0, 0] = 0
    model = MultinomialNB(alpha=alpha).fit(table, labels + 1)
    counts, documents = model.feature_count_.astype(int), model.class_count_.astype(int)
    raw = documents / rows * ((counts / counts.sum(1, keepdims=True)) ** message).prod(1)
    parts = solved(
        "naive-bayes-laplace", counts=counts, documents=documents, message=message, alpha=alpha
    )
    assert parts["raw_score[0]"] == 0
    assert parts == close(
        bayes_parts(model, message)
        | listed("raw_score", raw)
        | {"raw_label": str(raw.argmax() + 1)}
    )


@pytest.mark.parametrize(("rows", "features", "classes"), SHAPES)
def test_gaussian_naive_bayes(solved, rows, features, classes):
    random, labels = labelled(rows, features, classes)
    table, query = random.normal(10, 3, (rows, features)), random.normal(10, 1, features).round(1)
    priors = (1 + random.multinomial(20 - classes, np.ones(classes) / classes)) / 20
    model = GaussianNB(priors=priors, var_smoothing=0).fit(table, labels + 1)
    means, sds = model.theta_, np.sqrt(model.var_)
    parts = solved("gaussian-naive-bayes", means=means, sds=sds, priors=priors, query=query)
    densities = norm.pdf(query, means, sds).ravel()
    assert parts == close(bayes_parts(model, query) | listed("density", densities))


def gini(counts):
    """The chance that two draws with replacement differ, pair by pair."""
    items = np.repeat(np.arange(len(counts)), counts)
    return (items[:, None] != items).mean()


@pytest.mark.parametrize(
    "counts",
    [
        *(np.random.default_rng(n).integers(0, 12, (n, 2 + n % 4)) for n in (2, 3, 4, 5, 30)),
        [[2, 3], [4, 0], [3, 2]],
        [[5, 0], [0, 0], [0, 5]],
        [[3, 0], [4, 0]],
        [[9, 5]],
    ],
)
def test_information_gain(solved, counts):
    counts = np.array(counts)
    parent, branches = counts.sum(0), counts[counts.sum(1) > 0]
    sizes = branches.sum(1)
    gini_after = np.average([gini(row) for row in branches], weights=sizes)
    wrong = 1 - parent.max() / parent.sum()
    wrong_after = np.average(1 - branches.max(1) / sizes, weights=sizes)
    assert solved("information-gain", counts=counts) == pytest.approx(
        {
            "entropy": entropy(parent, base=2),
            "entropy_after": np.average(entropy(branches, base=2, axis=1), weights=sizes),
            "gain": mutual_info_score(None, None, contingency=counts) / np.log(2),
            "gini": gini(parent),
            "gini_after": gini_after,
            "gini_gain": gini(parent) - gini_after,
            "misclassification": wrong,
            "misclassification_after": wrong_after,
            "misclassification_gain": wrong - wrong_after,
        }
    )


def test_rounding_every_term_of_an_entropy_costs_nothing(bank):
    def written(x):
        return np.round(x + np.sign(x) * 1e-9, 3)  # halves go away from zero

    for seed in range(25):
        drawn = draw_variant(bank.get("information-gain"), str(seed))
        counts = np.array(drawn.given_json()["counts"])
        p = written(counts / counts.sum(1, keepdims=True))
        entropies = -written(p * written(np.log2(p))).sum(1)
        after = written(written(counts.sum(1) / counts.sum()) * entropies).sum()
        marks = mark_question(drawn, {"entropy_after": f"{after:.3f}"})
        assert [mark.status for mark in marks if mark.typed] == ["correct"], counts


@pytest.mark.parametrize(("rows", "features", "classes"), SHAPES)
def test_best_root(solved, rows, features, classes):
    random, labels = labelled(rows, features, classes)
    table = random.choice(["low", "mid", "high"], (rows, features))
    gains = [mutual_info_score(labels, values) / np.log(2) for values in table.T]
    expected = listed("gain", gains) | {"entropy": entropy(np.bincount(labels), base=2)}
    parts = solved("best-root", X=table, labels=labels)
    assert parts == pytest.approx(expected | {"root": str(np.argmax(gains) + 1)})
    names = list("uvwxyz"[:features])
    parts = solved("best-root", X=table, labels=labels, attributes=names)
    assert parts["root"] == names[np.argmax(gains)]


@pytest.mark.parametrize(("rows", "features", "classes"), SHAPES)
def test_best_split(solved, rows, features, classes):
    random, labels = labelled(rows, features, classes)
    x = random.integers(-rows, rows, rows) / 2 + labels
    stump = DecisionTreeClassifier(max_depth=1).fit(x[:, None], labels).tree_
    after = np.average(stump.impurity[1:], weights=stump.n_node_samples[1:])
    assert solved("best-split", x=x, labels=labels) == pytest.approx(
        {
            "gini": stump.impurity[0],
            "threshold": stump.threshold[0],
            "gini_after": after,
            "gini_gain": stump.impurity[0] - after,
        }
    )


def test_the_lowest_of_equally_good_thresholds_is_taken(solved):
    assert solved("best-split", x=[4, 3, 2, 1], labels=list("abba"))["threshold"] == 1.5


@pytest.mark.parametrize("trees", [1, 5, 15])
def test_forest_vote(solved, trees):
    random = np.random.default_rng(trees)
    table, y, query = random.normal(size=(60, 3)), random.normal(size=60), [[0, 0, 0]]
    options = {"n_estimators": trees, "min_samples_leaf": 7, "random_state": 0}
    forest = RandomForestClassifier(**options).fit(table, np.where(y > 0, "positive", "negative"))
    regressor = RandomForestRegressor(**options).fit(table, y)
    votes = sum(tree.predict(query)[0] for tree in forest)
    probabilities = np.array([tree.predict_proba(query)[0, 1] for tree in forest])
    predictions = np.array([tree.predict(query)[0] for tree in regressor])
    estimate = {"estimate": regressor.predict(query)[0]}
    assert solved("forest-vote", predictions=predictions) == pytest.approx(estimate)
    assert solved("forest-vote", probabilities=probabilities) == pytest.approx(
        {
            "votes": votes,
            "hard_vote": "positive" if 2 * votes > trees else "negative",
            "mean_probability": forest.predict_proba(query)[0, 1],
            "soft_vote": forest.predict(query)[0],
        }
    )


WORDS = {"counts": [[0, 3, 4], [2, 2, 3]], "documents": [1, 3], "message": [1, 1, 0]}
CURVES = {"means": [0, 9], "sds": [4, 1], "priors": [0.5, 0.5], "query": 0}
ROWS = {"X": list("uuuvv"), "labels": list("aabbb"), "query": "u"}


@pytest.mark.parametrize(
    ("id", "givens", "part"),
    [
        ("naive-bayes", {"X": [[0, 1], [1, 0]], "labels": [0, 1], "query": [0, 0]}, "posterior"),
        ("gaussian-naive-bayes", CURVES | {"means": [-1, 1], "sds": [2, 2]}, "label"),
        ("best-root", {"X": [[0, 1], [1, 0]], "labels": [0, 1]}, "root"),
        ("forest-vote", {"probabilities": [0.9, 0.2]}, "hard_vote"),
    ],
)
def test_ties_and_zeros_are_undefined(solved, id, givens, part):
    assert solved(id, **givens)[part] is None


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("naive-bayes", ROWS | {"query": "U"}, "spelling"),
        ("naive-bayes-laplace", WORDS | {"message": [1, 1]}, "each word"),
        ("naive-bayes-laplace", WORDS | {"classes": ["spam"]}, "name for each row"),
        ("gaussian-naive-bayes", CURVES | {"sds": [4, 0]}, "above 0"),
        ("gaussian-naive-bayes", CURVES | {"priors": [0.5, 0.6]}, "add up to 1"),
        ("information-gain", {"counts": [[1, 2], [3]]}, "every class"),
        ("information-gain", {"counts": [[0, 0], [0, 0]]}, "at least one"),
        ("information-gain", {"counts": [9, 5]}, "single node"),
        ("best-root", {"X": [[0, 1], [1]], "labels": [0, 1]}, "row 2 of X has 1 value"),
        ("best-split", {"x": [2, 2], "labels": [0, 1]}, "two different"),
    ],
)
def test_bad_givens(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)


SPLIT = {"counts": [[2, 0], [3, 3]]}


@pytest.mark.parametrize(
    ("id", "givens", "part", "typed", "mistake"),
    [
        ("naive-bayes", ROWS, "score[1]", 1 / 3, "prior-left-out"),
        ("naive-bayes-laplace", WORDS, "score[0]", 1 / 4 * 1 / 8 * 4 / 8, "alpha-added-once"),
        ("gaussian-naive-bayes", CURVES, "density[0]", norm.pdf(0, 0, 2), "sd-as-variance"),
        ("information-gain", SPLIT, "entropy", entropy([5, 3]), "natural-log"),
        ("information-gain", SPLIT, "gini_gain", 30 / 64 - (0 + 0.5) / 2, "unweighted-children"),
        (
            "best-root",
            {"X": ROWS["X"], "labels": ROWS["labels"]},
            "gain[0]",
            entropy([2, 3], base=2) - (entropy([2, 1], base=2) + 0) / 2,
            "unweighted-children",
        ),
        ("best-split", {"x": [2, 4, 8], "labels": [0, 0, 1]}, "threshold", 4, "value-for-midpoint"),
        (
            "forest-vote",
            {"probabilities": [0.6, 0.7, 0.2]},
            "mean_probability",
            2 / 3,
            "share-of-votes",
        ),
    ],
)
def test_mistakes_are_named(bank, id, givens, part, typed, mistake):
    marks = mark_question(solve_with(bank.get(id), givens).variant, {part: f"{typed:.6f}"})
    assert [(m.status, m.mistake) for m in marks if m.part == part] == [("wrong", mistake)]
