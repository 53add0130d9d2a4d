"""The evaluation numericals, against scikit-learn and direct counting."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from sklearn.dummy import DummyClassifier

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.prose import solution_text
from qbank.solver.ml.evaluation import outscored, roc_counts

TABLE = [[8, 1, 1], [4, 12, 4], [0, 5, 25]]
RANKED = {"labels": [1, 1, 0, 1, 0, 0], "scores": [0.9, 0.6, 0.6, 0.4, 0.3, 0.1], "threshold": 0.6}
CURVE = {"thresholds": [0.3, 0.6], "precision": [0.5, 0.8], "recall": [0.9, 0.4]}
MODELS = {"a": [[8, 2], [6, 14]], "b": [[5, 5], [1, 19]], "profits": [[10, -4], [-1, 0]]}


@pytest.fixture(params=[4, 9, 40])
def size(request):
    return request.param


@pytest.fixture
def rng(size):
    return np.random.default_rng(size)


def listed(name, values):
    return {f"{name}[{i}]": value for i, value in enumerate(values)}


def both_classes(rng, size):
    return rng.permutation([0, 1, *rng.integers(0, 2, size - 2)])


def unpacked(table):
    """The actual and predicted label of each example that the table counts."""
    return [np.repeat(index.ravel(), np.ravel(table)) for index in np.indices(np.shape(table))]


def binary_metrics(actual, predicted):
    tn, fp, fn, tp = metrics.confusion_matrix(actual, predicted).ravel()
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        actual, predicted, average="binary"
    )
    rates = {"precision": precision, "recall": recall, "f1": f1, "fpr": fp / (fp + tn)}
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "accuracy": np.mean(actual == predicted),
    } | rates


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_confusion_multiclass(solved, classes):
    table = np.random.default_rng(classes).integers(1, 30, (classes, classes))
    actual, predicted = unpacked(table)
    expected = {"accuracy": metrics.accuracy_score(actual, predicted)}
    each = metrics.precision_recall_fscore_support(actual, predicted)
    macro = metrics.precision_recall_fscore_support(actual, predicted, average="macro")
    for at, name in enumerate(["precision", "recall", "f1"]):
        expected |= listed(name, each[at]) | {f"macro_{name}": macro[at]}
    assert solved("confusion-multiclass", table=table) == approx(expected)


def test_a_class_never_predicted_loses_only_precision(solved):
    table = [[5, 1, 0], [2, 6, 0], [1, 3, 0]]
    parts = solved("confusion-multiclass", table=table)
    assert parts["macro_precision"] is None
    assert parts["macro_recall"] == approx((5 / 6 + 6 / 8 + 0) / 3)
    assert parts["macro_f1"] == approx(metrics.f1_score(*unpacked(table), average="macro"))


def test_roc_auc(solved, rng, size):
    labels, scores = both_classes(rng, size), rng.integers(-3, 6, size) / 10
    flagged = scores >= scores[0]
    assert solved("roc-auc", labels=labels, scores=scores, threshold=scores[0]) == approx(
        {
            "tpr": flagged[labels == 1].mean(),
            "fpr": flagged[labels == 0].mean(),
            "auc": metrics.roc_auc_score(labels, scores),
        }
    )


def test_auc_needs_no_threshold_but_both_classes(solved):
    assert solved("roc-auc", labels=[0, 1, 1], scores=[2, 2, 5]) == {"auc": 0.75}
    assert solved("roc-auc", labels=[1, 1], scores=[2, 5]) == {"auc": None}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5)), min_size=1, max_size=12))
def test_the_curve_and_the_pairs_match_direct_counts(examples):
    ones, zeros = (tuple(s for y, s in examples if y == label) for label in (1, 0))
    assert outscored(ones, zeros) == tuple(sum((s > z) + (s == z) / 2 for z in zeros) for s in ones)
    assert roc_counts(*zip(*examples, strict=True)) == tuple(
        (t, sum(s >= t for s in ones), sum(s >= t for s in zeros))
        for t in sorted({*ones, *zeros}, reverse=True)
    )


def test_log_loss(solved, rng, size):
    labels, p = both_classes(rng, size), rng.integers(1, 100, size) / 100
    each = -(labels * np.log(p) + (1 - labels) * np.log(1 - p))
    expected = listed("losses", each) | {"loss": metrics.log_loss(labels, p)}
    assert solved("log-loss", labels=labels, probabilities=p) == approx(expected)


def test_certainty_costs_nothing_if_right_and_has_no_loss_if_wrong(solved):
    assert solved("log-loss", labels=[1, 0], probabilities=[1, 0])["loss"] == 0
    assert solved("log-loss", labels=[1, 0], probabilities=[1, 1])["loss"] is None


def test_regression_errors(solved, rng, size):
    y, y_pred = rng.integers(-200, 900, (2, size)) / 10
    assert solved("regression-errors", y=y, y_pred=y_pred) == approx(
        {
            "mae": metrics.mean_absolute_error(y, y_pred),
            "mse": metrics.mean_squared_error(y, y_pred),
            "rmse": metrics.root_mean_squared_error(y, y_pred),
            "r2": metrics.r2_score(y, y_pred),
        }
    )


def test_a_constant_target_loses_only_r2(solved):
    parts = solved("regression-errors", y=[3, 3], y_pred=[1, 5])
    assert parts == {"mae": 2, "mse": 4, "rmse": 2, "r2": None}


def test_confusion_margins(solved, rng, size):
    actual, predicted = unpacked(rng.integers(1, 5 * size, (2, 2)))
    expected = binary_metrics(actual, predicted)
    del expected["f1"]
    margins = {"total": len(actual), "positives": actual.sum(), "flagged": predicted.sum()}
    assert solved("confusion-margins", tp=expected.pop("tp"), **margins) == approx(expected)


def test_confusion_labels(solved, rng, size):
    actual, predicted = both_classes(rng, size), both_classes(rng, size)
    expected = binary_metrics(actual, predicted)
    del expected["fpr"]
    assert solved("confusion-labels", actual=actual, predicted=predicted) == approx(expected)
    words = np.array(["cat", "dog"])
    named = {"actual": words[actual], "predicted": words[predicted], "positive": "dog"}
    assert solved("confusion-labels", **named) == approx(expected)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_majority_baseline(solved, classes):
    table = np.random.default_rng(classes).integers(1, 30, (classes, classes))
    actual, predicted = unpacked(table)
    baseline = DummyClassifier(strategy="most_frequent").fit(actual, actual).score(actual, actual)
    accuracy = metrics.accuracy_score(actual, predicted)
    assert solved("majority-baseline", counts=table.sum(1), correct=table.diagonal()) == approx(
        {
            "baseline": baseline,
            "accuracy": accuracy,
            "balanced": metrics.balanced_accuracy_score(actual, predicted),
            "verdict": ["lower", "the same", "higher"][1 + int(np.sign(accuracy - baseline))],
        }
    )


def test_best_threshold(solved, rng, size):
    thresholds = rng.permutation(size) / 50
    precision, recall = (rng.permutation(np.arange(1, 100))[:size] / 100 for _ in range(2))
    f1, least = 2 / (1 / precision + 1 / recall), np.sort(recall)[size // 2]
    expected = listed("f1", f1) | {
        "best": f"{thresholds[f1.argmax()]:g}",
        "required": f"{thresholds[np.where(recall >= least, precision, -1).argmax()]:g}",
    }
    curve = {"thresholds": thresholds, "precision": precision, "recall": recall}
    assert solved("best-threshold", least_recall=least, **curve) == approx(expected)


def test_no_threshold_is_picked_on_a_tie_or_without_enough_recall(solved):
    curve = {"thresholds": [1, 2, 3], "precision": [0.4, 0.6, 0], "recall": [0.6, 0.4, 0]}
    parts = solved("best-threshold", least_recall=0.7, **curve)
    assert parts == approx(listed("f1", [0.48, 0.48, 0]) | {"best": None, "required": None})


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_profit_matrix(solved, classes):
    rng = np.random.default_rng(classes)
    actual, *predictions = rng.integers(0, classes, (3, 200))
    profits = rng.integers(-90, 90, (classes, classes)) / 2
    a, b = (metrics.confusion_matrix(actual, predicted) for predicted in predictions)
    earned = [profits[actual, predicted].sum() for predicted in predictions]
    assert solved("profit-matrix", a=a, b=b, profits=profits) == approx(
        {
            "profit_a": earned[0],
            "profit_b": earned[1],
            "better": ["model A", "model B"][np.argmax(earned)],
            "per_case": max(earned) / 200,
        }
    )


@pytest.mark.parametrize("options", [{}, {"k": 3}, {"k": 4, "gain": "exponential"}])
def test_ndcg(solved, rng, size, options):
    grades = rng.integers(0, 5, size)
    gains = [2**grades - 1 if "gain" in options else grades]
    order, k = [np.arange(size, 0, -1)], options.get("k")
    assert solved("ndcg", grades=grades, **options) == approx(
        {
            "dcg": metrics.dcg_score(gains, order, k=k),
            "idcg": metrics.dcg_score(gains, gains, k=k),
            "ndcg": metrics.ndcg_score(gains, order, k=k),
        }
    )


@pytest.mark.parametrize(
    ("id", "givens", "mistake", "part", "value"),
    [
        ("confusion-multiclass", {"table": TABLE}, "axes-misread", "precision[0]", 8 / 10),
        ("confusion-multiclass", {"table": TABLE}, "weighted-by-size", "macro_recall", 45 / 60),
        ("roc-auc", RANKED, "tie-as-win", "auc", (3 + 3 + 2) / 9),
        ("roc-auc", RANKED, "tie-as-loss", "auc", (3 + 2 + 2) / 9),
        ("roc-auc", RANKED, "threshold-excluded", "tpr", 1 / 3),
        (
            "log-loss",
            {"labels": [1, 0], "probabilities": [0.8, 0.3]},
            "label-ignored",
            "loss",
            -np.log(0.8 * 0.3) / 2,
        ),
        (
            "regression-errors",
            {"y": [5, 9], "y_pred": [2, 10]},
            "signed-errors",
            "mae",
            (3 - 1) / 2,
        ),
        (
            "confusion-margins",
            {"total": 100, "positives": 30, "flagged": 25, "tp": 20},
            "overlap-removed-twice",
            "tn",
            100 - 30 - 25,
        ),
        (
            "confusion-labels",
            {"actual": [1, 1, 1, 0], "predicted": [1, 0, 0, 0]},
            "fp-fn-swapped",
            "precision",
            1 / (1 + 2),
        ),
        (
            "majority-baseline",
            {"counts": [90, 10], "correct": [81, 5]},
            "averages-swapped",
            "accuracy",
            (0.9 + 0.5) / 2,
        ),
        ("best-threshold", CURVE, "plain-mean", "f1[0]", (0.5 + 0.9) / 2),
        ("profit-matrix", MODELS, "errors-swapped", "profit_a", 8 * 10 - 2 * 1 - 6 * 4),
        ("ndcg", {"grades": [1, 2, 4], "k": 2}, "ideal-from-the-top", "idcg", 2 + 1 / np.log2(3)),
    ],
)
def test_mistakes(bank, id, givens, mistake, part, value):
    variant = solve_with(bank.get(id), givens).variant
    (asked,) = (candidate for candidate in variant.parts if candidate.name == part)
    assert float(mistaken(variant, asked)[mistake]) == approx(value)


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("confusion-multiclass", {"table": [[1, 2], [3]]}, "square"),
        ("roc-auc", {"labels": [1, 2], "scores": [3, 4]}, "0 .negative. or 1"),
        ("roc-auc", {"labels": ["+", "-"], "scores": [3, 4]}, "0 .negative. or 1"),
        ("roc-auc", {"labels": [1, 0], "scores": [3]}, "one for each"),
        ("log-loss", {"labels": [1, -1], "probabilities": [0.8, 0.3]}, "0 .negative. or 1"),
        ("log-loss", {"labels": [1, 0], "probabilities": [80, 30]}, "from 0 to 1"),
        ("regression-errors", {"y": [1, 2], "y_pred": [1]}, "same number"),
        ("confusion-margins", {"total": 9, "positives": 6, "flagged": 6, "tp": 2}, "too small"),
        ("confusion-labels", {"actual": ["a", "b"], "predicted": ["b", "b"]}, "which class"),
        ("confusion-labels", {"actual": [0, 1], "predicted": [1, 2]}, "two different"),
        ("majority-baseline", {"counts": [9, 3], "correct": [3, 9]}, "more correct"),
        ("best-threshold", CURVE | {"thresholds": [0.3, 0.3]}, "must all differ"),
        ("profit-matrix", MODELS | {"b": [[5, 1], [5, 19]]}, "one test set"),
        ("ndcg", {"grades": [1, 2], "k": 3}, "cannot exceed"),
    ],
)
def test_bad_givens_are_explained(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)


def test_a_table_of_rounded_discounts_earns_the_dcg(bank):
    variant = solve_with(bank.get("ndcg"), {"grades": [0, 4, 0, 4], "gain": "exponential"}).variant
    assert mark_question(variant, {"dcg": "15 * (0.631 + 0.431)"})[0].status == "correct"


def test_unequal_errors_are_not_called_equal_when_no_positive_is_found(bank):
    givens = {"tp": 0, "fp": 3, "fn": 5, "tn": 9}
    solution = solution_text(solve_with(bank.get("confusion-matrix"), givens).variant)
    assert "both are 0" in solution
    assert "equally common" not in solution


def test_trapezia_under_rounded_rates_earn_the_auc(bank):
    for seed in range(20):
        variant = draw_variant(bank.get("roc-auc"), str(seed))
        given = variant.given_json()
        curve = metrics.roc_curve(given["labels"], given["scores"], drop_intermediate=False)
        fpr, tpr = np.round(np.array(curve[:2]) + 1e-9, 3)
        area = np.round(np.diff(fpr) * (tpr[1:] + tpr[:-1]) / 2 + 1e-9, 3).sum()
        assert mark_question(variant, {"auc": f"{area:.3f}"})[-1].status == "correct"
