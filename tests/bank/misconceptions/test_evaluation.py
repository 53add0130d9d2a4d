"""Misconceptions about judging models, and about concept learning, are named."""

import numpy as np
import pytest


def once(mistake, parts):
    return [("wrong", mistake)] + [("repeated", mistake)] * (parts - 1)


TP, FP, FN, TN = 73, 10, 32, 485


@pytest.mark.parametrize(
    ("answers", "mistake"),
    [
        (
            {"precision": TN / (TN + FN), "recall": TN / (TN + FP), "fpr": FN / (FN + TP)},
            "other-class-positive",
        ),
        (
            {"tpr": TP / (TP + FP), "fpr": FP / (TP + FP), "fnr": FN / (TN + FN)},
            "rates-over-predicted",
        ),
    ],
)
def test_confusion_matrix(marked, answers, mistake):
    givens = {"tp": TP, "fp": FP, "fn": FN, "tn": TN}
    assert marked("confusion-matrix", givens, answers) == once(mistake, 3)


def test_micro_averages_for_macro(marked):
    table = [[54, 7, 29], [3, 21, 1], [4, 13, 43]]
    pooled = np.trace(table) / np.sum(table)
    answers = dict.fromkeys(("macro_precision", "macro_recall", "macro_f1"), pooled)
    assert marked("confusion-multiclass", {"table": table}, answers) == once("micro-for-macro", 3)


@pytest.mark.parametrize(
    ("divisor", "mistake", "lower"),
    [(1, "not-divided", "repeated"), (60, "n-outside-root", "follow-through")],
)
def test_standard_error(marked, divisor, mistake, lower):
    spread = np.sqrt(1 / 6 * 5 / 6) / divisor
    answers = {"standard_error": f"{spread:.4f}", "lower": 1 / 6 - 1.96 * spread}
    found = marked("error-interval", {"n": 60, "errors": 10}, answers)
    assert found == [("wrong", mistake), (lower, mistake if lower == "repeated" else None)]


def test_log_loss_of_the_positives_only(marked):
    y, p = np.array([1, 1, 0]), np.array([0.84, 0.79, 0.25])
    losses = -y * np.log(p)
    answers = {f"losses[{i}]": loss for i, loss in enumerate(losses)} | {"loss": losses.mean()}
    found = marked("log-loss", {"labels": y.tolist(), "probabilities": p.tolist()}, answers)
    assert found[2:] == [("wrong", "positives-only"), ("follow-through", None)]


def test_baseline_from_the_models_count(marked):
    givens, answers = {"counts": [976, 74], "correct": [923, 32]}, {"baseline": 923 / (976 + 74)}
    assert marked("majority-baseline", givens, answers) == once("baseline-from-model", 1)


def test_discount_by_the_logarithm_of_the_rank(marked):
    grades, logs = [4, 1, 2, 4, 3, 0, 2], np.log2([2, 2, 3, 4])
    answers = {"dcg": sum(grades[:4] / logs), "idcg": sum(sorted(grades)[::-1][:4] / logs)}
    assert marked("ndcg", {"grades": grades, "k": 4}, answers) == once("other-discount", 2)


def test_mean_squared_error_with_a_half(marked):
    givens = {"y": [49, 41, 45, 60, 46, 65], "y_pred": [55, 44, 38, 56, 38, 70]}
    cost = np.mean(np.subtract(givens["y"], givens["y_pred"]) ** 2) / 2
    found = marked("regression-errors", givens, {"mse": cost, "rmse": np.sqrt(cost)})
    assert found == [("wrong", "halved"), ("follow-through", None)]


SCORED = {
    "labels": [1, 1, 0, 1, 0, 1, 0, 0, 0],
    "scores": [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1],
}


@pytest.mark.parametrize(
    ("answers", "mistake"),
    [
        ({"tpr": 2 / 9, "fpr": 1 / 9}, "divided-by-all"),
        ({"fpr": 4 / 5}, "specificity-for-fpr"),
        ({"auc": 1 / 5 * (2 / 4) / 2 + 4 / 5 * (2 / 4 + 1) / 2}, "one-threshold-only"),
    ],
)
def test_roc_at_one_threshold(marked, answers, mistake):
    assert marked("roc-auc", SCORED | {"threshold": 0.7}, answers) == once(mistake, len(answers))


@pytest.mark.parametrize(
    ("across", "mistake"),
    [
        (lambda tp, fp: fp / (tp + fp), "divided-by-flagged"),
        (lambda tp, fp: (5 - fp) / 5, "specificity-for-fpr"),
    ],
)
def test_roc_curve(marked, across, mistake):
    answers = {"curve[4]": across(2, 1), "curve[6]": across(3, 1), "curve[10]": across(4, 2)}
    assert marked("roc-curve", SCORED, answers) == once(mistake, 3)


TRAYS = [["sand", "daily", "warm"], ["sand", "daily", "cool"], ["sand", "weekly", "warm"]]


@pytest.mark.parametrize(
    ("id", "rows", "at", "mistake"),
    [
        ("find-s", TRAYS[:1], 1, "first-positive-kept"),
        ("candidate-elimination", TRAYS, 2, "negatives-widen-s"),
    ],
)
def test_generalising_on_the_wrong_examples(marked, id, rows, at, mistake):
    values = {row[at] for row in rows}
    answers = {f"specific[{at}]": values.pop() if len(values) == 1 else "any"}
    assert marked(id, {"X": TRAYS, "labels": ["yes", "no", "yes"]}, answers) == once(mistake, 1)
