import numpy as np
import pytest
from scipy.stats import linregress
from sklearn import metrics


@pytest.mark.parametrize("seed", range(12))
def test_confusion_matrices(solved, seed):
    actual, predicted = np.random.default_rng(seed).integers(0, 2, (2, 40 + 90 * seed))
    tn, fp, fn, tp = metrics.confusion_matrix(actual, predicted).ravel()
    recall, specificity = metrics.recall_score(actual, predicted, labels=[1, 0], average=None)
    expected = {
        "accuracy": metrics.accuracy_score(actual, predicted),
        "precision": metrics.precision_score(actual, predicted),
        "recall": recall,
        "f1": metrics.f1_score(actual, predicted),
    }
    story = solved("confusion-story", positives=tp + fn, negatives=tn + fp, tp=tp, tn=tn)
    assert story == pytest.approx(expected | {"fn": fn, "fp": fp})
    matrix = solved("confusion-matrix", tp=tp, fp=fp, fn=fn, tn=tn)
    assert ("false alarms outnumber" in matrix.pop("interpretation")) == (fp > fn)
    rates = {"tpr": recall, "fnr": 1 - recall, "tnr": specificity, "fpr": 1 - specificity}
    errors = {"error_rate": metrics.zero_one_loss(actual, predicted)}
    assert matrix == pytest.approx(expected | rates | errors)


@pytest.mark.parametrize("seed", range(12))
def test_kappa(solved, seed):
    random = np.random.default_rng(seed)
    first, other = random.integers(0, 2 + seed % 5, (2, 200))
    second = np.where(random.random(200) < seed / 12, first, other)
    parts = solved("kappa", table=metrics.confusion_matrix(first, second))
    assert parts["po"] == pytest.approx(metrics.accuracy_score(first, second))
    assert parts["kappa"] == pytest.approx(metrics.cohen_kappa_score(first, second))


@pytest.mark.parametrize(
    ("agreed", "band"),
    # With equal margins of 50, kappa is (agreed − 25) / 25.
    [
        (25, "none"),
        (30, "slight"),
        (31, "fair"),
        (35, "fair"),
        (40, "moderate"),
        (45, "substantial"),
        (46, "almost perfect"),
    ],
)
def test_a_band_includes_its_upper_bound(solved, agreed, band):
    table = [[agreed, 50 - agreed], [50 - agreed, agreed]]
    assert solved("kappa", table=table)["band"] == band


@pytest.mark.parametrize("size", [2, 3, 5, 11, 40, 500])
def test_linear_regression(solved, size):
    x, y = np.random.default_rng(size).normal(0, 30, (2, size)).round(2)
    fit, parts = linregress(x, y), solved("linear-regression", x=x, y=y, x_new=7)
    assert parts == pytest.approx(
        {
            "x_mean": x.mean(),
            "y_mean": y.mean(),
            "sxx": x.var() * size,
            "sxy": np.cov(x, y)[0, 1] * (size - 1),
            "slope": fit.slope,
            "intercept": fit.intercept,
            "prediction": fit.intercept + 7 * fit.slope,
        }
    )
