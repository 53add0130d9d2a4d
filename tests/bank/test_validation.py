"""The validation numericals, against scikit-learn and brute force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binom
from sklearn import model_selection as selection
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.solver.ml.evaluation import stopping_epoch

SPLIT = {"n": 1000, "test_share": 0.2, "validation_share": 0.25}
CURVE = {"sizes": [10, 20], "training": [0.01, 0.03], "validation": [0.4, 0.25], "target": 0.1}
LOSSES = {"validation": [9, 7, 8, 5, 6, 5, 4], "patience": 2}


@pytest.fixture(params=[4, 9, 25])
def size(request):
    return request.param


@pytest.fixture
def rng(size):
    return np.random.default_rng(size)


@pytest.mark.parametrize("share_of", ["whole", "rest"])
def test_split_sizes(solved, rng, share_of):
    n, positives = int(rng.integers(300, 900)), int(rng.integers(20, 150))
    # Sixteenths are exact as floats, so scikit-learn rounds up the true product.
    test_share, validation_share = rng.integers(1, 6, 2) / 16
    labels = np.arange(n) < positives
    rest, test = selection.train_test_split(
        labels, test_size=test_share, stratify=labels, random_state=0
    )
    base = labels if share_of == "whole" else rest
    validation = len(selection.train_test_split(base, test_size=validation_share)[1])
    shares = {"test_share": test_share, "validation_share": validation_share}
    assert solved("split-sizes", n=n, positives=positives, share_of=share_of, **shares) == {
        "test": len(test),
        "validation": validation,
        "train": len(rest) - validation,
        "test_positives": test.sum(),
    }


@pytest.mark.parametrize("n", [103, 900])
def test_kfold(solved, rng, size, n):
    scores = rng.integers(500, 1000, size) / 1000
    splits = list(selection.KFold(size).split(range(n)))
    folds = [len(held) for _, held in splits]
    assert solved("kfold", n=n, k=size, scores=scores) == approx(
        {
            "largest": max(folds),
            "large_folds": folds.count(max(folds)),
            "train": min(len(train) for train, _ in splits),
            "mean_score": scores.mean(),
            "sd": scores.std(ddof=1),
        }
    )


def test_validation_fits(solved, rng, size):
    p, window, horizon = (int(v) for v in rng.integers([1, 5, 2], [4, 20, 6]))
    periods = window + horizon + int(rng.integers(0, 40))
    held = [test for _, test in selection.LeavePOut(p).split(range(size))]
    ends = [end for end in range(window, periods, horizon) if end + horizon <= periods]
    series = {"periods": periods, "window": window, "horizon": horizon}
    assert solved("validation-fits", n=size, p=p, **series) == {
        "loo_fits": len(list(selection.LeaveOneOut().split(range(size)))),
        "lpo_fits": len(held),
        "lpo_tests": sum(0 in test for test in held),
        "rolling_fits": len(ends),
        "last_train": ends[-1],
    }


@pytest.mark.parametrize(
    ("sizes", "k", "goal"), [([3], 4, "highest"), ([2, 3], 2, "lowest"), ([2, 1, 2], 3, "highest")]
)
def test_grid_search(solved, sizes, k, goal):
    fitted = []

    class Counted(DummyClassifier):
        def set_params(self, **_):
            return self

        def fit(self, x, y):
            fitted.append(len(y))
            return super().fit(x, y)

    grid = {str(at): list(range(values)) for at, values in enumerate(sizes)}
    search = selection.GridSearchCV(Counted(), grid, cv=k).fit(np.zeros((8, 1)), [0, 1] * 4)
    scores = np.random.default_rng(k).permutation(k + 1) / 10
    assert solved("grid-search", sizes=sizes, k=k, seconds=7, scores=scores, goal=goal) == approx(
        {
            "settings": len(search.cv_results_["params"]),
            "fits": len(fitted),
            "time": len(fitted) * 7 / 60,
            "best": str(1 + (scores.argmax() if goal == "highest" else scores.argmin())),
        }
    )


def test_bootstrap(solved, rng, size):
    values, rows = rng.integers(0, 500, size) / 10, rng.integers(0, size, size)
    out, chance = np.delete(values, rows), binom.pmf(0, size, 1 / size)
    assert solved("bootstrap", values=values, picks=rows + 1, samples=70) == approx(
        {
            "sample_mean": values[rows].mean(),
            "out_count": len(out),
            "out_mean": out.mean(),
            "chance": chance,
            "expected": round(binom.mean(70, chance)),
        }
    )


@pytest.mark.parametrize("places", [3, 4, 5])
def test_a_rounded_chance_earns_the_expected_number(bank, places):
    for seed in range(10):
        variant = draw_variant(bank.get("bootstrap"), str(seed))
        n, samples = len(variant.values["values"]), variant.values["samples"]
        typed = f"{samples * round((1 - 1 / n) ** n, places) + 1e-9:.0f}"
        assert mark_question(variant, {"expected": typed})[-1].status == "correct"


def test_a_sample_may_leave_nothing_out_of_bag(solved):
    parts = solved("bootstrap", values=[1, 5], picks=[2, 1])
    assert parts == {"sample_mean": 3, "out_count": 0, "out_mean": None, "chance": 1 / 4}


@pytest.mark.parametrize(("classes", "per_class"), [(3, 7), (4, 2), (7, 5)])
def test_multiclass_schemes(solved, classes, per_class):
    y = np.repeat(range(classes), per_class)
    x = np.arange(len(y)).reshape(-1, 1)
    ovr, ovo = (
        [model.class_count_.sum() for model in scheme(GaussianNB()).fit(x, y).estimators_]
        for scheme in (OneVsRestClassifier, OneVsOneClassifier)
    )
    assert solved("multiclass-schemes", classes=classes, per_class=per_class) == {
        "ovr": len(ovr),
        "ovo": len(ovo),
        "pair_size": ovo[0],
        "ovr_total": sum(ovr),
        "ovo_total": sum(ovo),
    }


@pytest.mark.parametrize(
    ("training", "validation", "diagnosis", "remedy"),
    [
        (0.02, 0.25, "overfitting", "regularise"),
        (0.12, 0.3, "overfitting", "regularise"),
        (0.24, 0.25, "underfitting", "flexible"),
        (0.08, 0.1, "none: it meets the target", "test set"),
    ],
)
def test_learning_curve(solved, rng, size, training, validation, diagnosis, remedy):
    earlier = rng.integers(0, 50, (2, size - 1)).tolist()
    curves = {"training": [*earlier[0], training], "validation": [*earlier[1], validation]}
    parts = solved("learning-curve", sizes=10 * np.arange(1, size + 1), target=0.1, **curves)
    assert remedy in parts.pop("remedy")
    expected = {"gap": validation - training, "excess": training - 0.1, "diagnosis": diagnosis}
    assert parts == approx(expected)


def stops_at(losses, patience):
    """The first epoch whose last `patience` losses all fail to beat those before them."""
    ends = range(patience + 1, len(losses) + 1)
    stalled = (e for e in ends if min(losses[e - patience : e]) >= min(losses[: e - patience]))
    return next(stalled, len(losses))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.integers(0, 6), min_size=1, max_size=12), st.integers(1, 4))
def test_stopping_matches_a_search_of_every_window(losses, patience):
    assert stopping_epoch(tuple(losses), patience) == stops_at(losses, patience)


@pytest.mark.parametrize("patience", [1, 3])
def test_early_stopping(solved, rng, size, patience):
    training, validation = (rng.integers(0, 12, (2, size)) + np.arange(size, 0, -1)) / 100
    stop = stops_at(validation, patience)
    best = validation[:stop].argmin()
    losses = {"training": training, "validation": validation}
    assert solved("early-stopping", patience=patience, **losses) == approx(
        {
            "stop": stop,
            "kept": best + 1,
            "kept_loss": validation[best],
            "gap": validation[best] - training[best],
        }
    )


@pytest.mark.parametrize(
    ("id", "givens", "mistake", "part", "value"),
    [
        ("split-sizes", SPLIT, "share-of-the-wrong-total", "validation", 0.25 * 800),
        ("kfold", {"n": 23, "k": 5}, "remainder-in-one-fold", "largest", 4 + 3),
        ("kfold", {"scores": [0.6, 0.8]}, "population-sd", "sd", 0.1),
        ("validation-fits", {"n": 10, "p": 3}, "order-counted", "lpo_fits", 10 * 9 * 8),
        ("grid-search", {"sizes": [3, 4], "k": 5}, "sizes-added", "fits", (3 + 4) * 5 + 1),
        (
            "bootstrap",
            {"values": [2, 8, 5], "picks": [1, 1, 2]},
            "repeats-dropped",
            "sample_mean",
            (2 + 8) / 2,
        ),
        ("multiclass-schemes", {"classes": 6}, "pairs-counted-twice", "ovo", 6 * 5),
        ("learning-curve", CURVE, "smallest-size-read", "gap", 0.4 - 0.01),
        ("early-stopping", LOSSES, "no-patience", "stop", 3),
        ("early-stopping", LOSSES, "looked-past-the-stop", "kept", 7),
    ],
)
def test_mistakes(bank, id, givens, mistake, part, value):
    variant = solve_with(bank.get(id), givens).variant
    (asked,) = (candidate for candidate in variant.parts if candidate.name == part)
    assert float(mistaken(variant, asked)[mistake]) == approx(value)


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("split-sizes", SPLIT | {"validation_share": 0.8}, "nothing to train on"),
        ("kfold", {"n": 3, "k": 5}, "cannot exceed"),
        ("kfold", {"k": 3, "scores": [1, 2]}, "each of the k folds"),
        ("validation-fits", {"n": 3, "p": 3}, "less than n"),
        ("validation-fits", {"periods": 9, "window": 8, "horizon": 2}, "too short"),
        ("grid-search", {"scores": [1, 2], "goal": "best"}, "highest"),
        ("bootstrap", {"values": [4, 5], "picks": [0, 1]}, "from 1"),
        ("multiclass-schemes", {"classes": 2}, "only one"),
        ("learning-curve", CURVE | {"sizes": [20, 10]}, "must rise"),
        ("early-stopping", LOSSES | {"patience": 0}, "above 0"),
    ],
)
def test_bad_givens_are_explained(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)
