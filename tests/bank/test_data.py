import math
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import (
    LabelEncoder,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with
from qbank.questions.variant.prose import solution_text
from qbank.solver.ml.preparation import alphabetical, largest_remainder

SIZES = [4, 5, 11, 30, 201]


def listed(name, values):
    return {f"{name}[{i}]": value for i, value in enumerate(values)}


def measurements(size):
    """Heavy-tailed, so that some are outliers."""
    return (40 + 6 * np.random.default_rng(size).standard_t(2, size)).round(2)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("slope", "with_target"), [(-3, [-0.7, 0.6]), (3, [0.5, 0.6]), (0, [0, 1])]
)
def test_correlation(solved, size, slope, with_target):
    x = measurements(size)
    y = (slope * x + np.random.default_rng(1).normal(0, 4, size)).round(1)
    (sxx, sxy), (_, syy) = np.cov(x, y) * (size - 1)
    expected = {"sxx": sxx, "syy": syy, "sxy": sxy, "r": stats.pearsonr(x, y).statistic}
    assert solved("correlation", x=x, y=y) == pytest.approx(expected)
    drop = "xy"[np.abs(with_target).argmin()] if abs(expected["r"]) > 0.8 else "neither"
    assert solved("correlation", x=x, y=y, with_target=with_target)["drop"] == drop


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("treat_as", "ddof"), [("sample", 1), ("population", 0)])
def test_summary_statistics(solved, size, treat_as, ddof):
    x = np.append(measurements(size), [measurements(size)[0]] * 3)
    assert solved("summary-statistics", x=x, treat_as=treat_as) == pytest.approx(
        {
            "mean": x.mean(),
            "median": np.median(x),
            "mode": stats.mode(x).mode,
            "range": np.ptp(x),
            "variance": x.var(ddof=ddof),
            "sd": x.std(ddof=ddof),
        }
    )


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("k", [1.5, 3])
def test_outliers_by_iqr(solved, size, k):
    x = measurements(size)
    q1, q3 = np.median(np.sort(x)[: size // 2]), np.median(np.sort(x)[(size + 1) // 2 :])
    lower, upper = q1 - k * (q3 - q1), q3 + k * (q3 - q1)
    outliers = size - ((lower <= x) & (x <= upper)).sum()
    assert solved("outliers-iqr", x=x, k=k) == pytest.approx(
        {"q1": q1, "q3": q3, "iqr": q3 - q1, "lower": lower, "upper": upper, "outliers": outliers}
    )


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("treat_as", "ddof", "limit"), [("sample", 1, 1.3), ("population", 0, 3)])
def test_outliers_by_z_score(solved, size, treat_as, ddof, limit):
    x = measurements(size)
    z = stats.zscore(x, ddof=ddof)
    low, high = z.min() < -limit, z.max() > limit
    either = "the smallest only" if low else "the largest only"
    assert solved("outliers-z-score", x=x, treat_as=treat_as, limit=limit) == pytest.approx(
        {
            "mean": x.mean(),
            "sd": x.std(ddof=ddof),
            "z_min": z.min(),
            "z_max": z.max(),
            "verdict": "both" if low and high else either if low or high else "neither",
            "outliers": (abs(z) > limit).sum(),
        }
    )


@pytest.mark.parametrize("size", SIZES)
def test_feature_scaling(solved, size):
    x = measurements(size)
    min_max, standard = MinMaxScaler().fit(x[:, None]), StandardScaler().fit(x[:, None])
    assert solved("feature-scaling", x=x, value=x[1], x_new=-20) == pytest.approx(
        {
            "min_max": min_max.transform([[x[1]]]).item(),
            "mean": standard.mean_.item(),
            "sd": standard.scale_.item(),
            "z": standard.transform([[x[1]]]).item(),
            "log": np.log1p(x[1]),
            "min_max_new": min_max.transform([[-20]]).item(),
        }
    )


@pytest.mark.parametrize("size", SIZES)
def test_imputation(solved, size):
    x = measurements(size)
    x[2::5] = np.nan
    group = np.resize(["a", "b"], size)
    category = np.resize(["red", "?", "blue", "red"], size)

    def filled(strategy, column):
        return SimpleImputer(strategy=strategy).fit_transform(column[:, None]).ravel()

    commonest = SimpleImputer(strategy="most_frequent", missing_values="?")
    typed = ["?" if math.isnan(value) else value for value in x.tolist()]
    assert solved("imputation", x=typed, group=group, category=category) == pytest.approx(
        {
            "mean": filled("mean", x)[2],
            "median": filled("median", x)[2],
            "mean_after": filled("median", x).mean(),
            "group_mean": filled("mean", x[group == "a"])[1],
            "mode": commonest.fit(category.astype(object)[:, None]).statistics_[0],
        }
    )


@pytest.mark.parametrize(("size", "bins"), [(2, 2), (7, 3), (12, 4), (23, 5), (200, 16)])
def test_binning(solved, size, bins):
    x = np.random.default_rng(size).choice(3 * size, size, replace=False) - 5
    counts, edges = np.histogram(x, bins)
    runs = np.array_split(np.sort(x), bins)
    (place,) = (place for place, run in enumerate(runs) if x[0] in run)
    expected = {"width": edges[1] - edges[0], "frequency_bin": place + 1}
    expected |= listed("counts", counts) | {"smoothed": runs[place].mean()}
    assert solved("binning", x=x, bins=bins, value=x[0]) == pytest.approx(expected)


@pytest.mark.parametrize("size", SIZES)
def test_encoding(solved, size):
    random, levels = np.random.default_rng(size), ["low", "medium", "high", "extreme"]
    nominal, ordinal = random.choice(list("qwertyuiopas"), size), random.choice(levels, size)
    both, codes = np.column_stack([nominal, ordinal]), LabelEncoder().fit_transform(nominal)
    hot = OneHotEncoder(sparse_output=False).fit_transform(both)
    givens = {"nominal": nominal, "ordinal": ordinal, "levels": levels, "row": 3, "numeric": 6}
    assert solved("encoding", **givens) == {
        "label_code": codes[2],
        "ordinal_code": OrdinalEncoder(categories=[levels]).fit_transform(both[:, 1:])[2, 0],
        "ones": hot[:, codes[2]].sum(),
        "width": 6 + hot.shape[1],
        "dummy_width": 6 + OneHotEncoder(drop="first").fit_transform(both).shape[1],
    }


def test_alphabetical_order_is_a_dictionary_s():
    labels = ("Zinc", "fig", 10, "éclair", "apple", 9, "fig")
    assert alphabetical(labels) == (9, 10, "apple", "éclair", "fig", "Zinc")


@pytest.mark.parametrize(("classes", "size"), [(2, 7), (3, 50), (5, 33), (9, 101)])
def test_stratified_sampling(solved, classes, size):
    counts = np.random.default_rng(classes).integers(20, 900, classes)
    quotas = size * counts / counts.sum()
    # Of all the ways to round up or down that make the total, the nearest to the quotas.
    ways = combinations(range(classes), size - int(np.floor(quotas).sum()))
    roundings = (np.floor(quotas) + np.isin(range(classes), up) for up in ways)
    take = min(roundings, key=lambda way: ((way - quotas) ** 2).sum())
    expected = {"fraction": size / counts.sum(), "last_share": take[-1] / size}
    assert solved("stratified-sampling", counts=counts, size=size) == pytest.approx(
        expected | listed("take", take)
    )


@settings(derandomize=True, max_examples=40)
@given(st.lists(st.integers(1, 500), min_size=1, max_size=8), st.integers(0, 300))
def test_rounded_quotas_make_the_total_and_each_moves_less_than_one(counts, size):
    quotas = tuple(Fraction(size * count, sum(counts)) for count in counts)
    take = largest_remainder(quotas, size)
    assert sum(take) == size
    assert all(abs(whole - quota) < 1 for whole, quota in zip(take, quotas, strict=True))


@pytest.mark.parametrize(
    ("majority", "minority", "ratio"), [(900, 100, 1), (1001, 37, 3), (50, 7, 1.5), (8, 4, 2)]
)
def test_resampling(solved, majority, minority, ratio):
    under, over = [majority, minority], [majority, minority]
    while under[0] > ratio * under[1]:
        under[0] -= 1
    while over[0] >= ratio * (over[1] + 1):
        over[1] += 1
    assert solved("resampling", majority=majority, minority=minority, ratio=ratio) == pytest.approx(
        {
            "share": minority / (majority + minority),
            "removed": majority - under[0],
            "under_total": sum(under),
            "added": over[1] - minority,
            "over_total": sum(over),
            "appearances": over[1] / minority,
        }
    )


EIGHT = [4, 9, 2, 4, 7, 5, 4, 5]  # mean 5; squared deviations 1+16+9+1+4+0+1+0 = 32


@pytest.mark.parametrize(
    ("id", "givens", "part", "typed", "mistake"),
    [
        # Sxx = 2, Syy = 8, Sxy = 2
        ("correlation", {"x": [1, 2, 3], "y": [2, 6, 4]}, "r", "2/(2*8)", "no-root"),
        ("summary-statistics", {"x": EIGHT}, "variance", "32/8", "other-divisor"),
        ("summary-statistics", {"x": EIGHT}, "median", "(4+7)/2", "median-unsorted"),
        # The median is 4.5 and the quartiles 4 and 6.
        ("outliers-iqr", {"x": EIGHT}, "upper", "4.5+1.5*2", "fences-from-median"),
        ("outliers-z-score", {"x": EIGHT}, "z_max", "(9-5)/(32/8)", "no-root"),
        ("feature-scaling", {"x": EIGHT, "value": 7}, "min_max", "(7-2)/9", "divided-by-maximum"),
        ("imputation", {"x": [3, "?", 4, 11]}, "mean", "(3+0+4+11)/4", "gaps-as-zeros"),
        # The edge is at 25, so the first bin holds only 21 and 22.
        (
            "binning",
            {"x": [21, 22, 25, 26, 27, 28, 29], "bins": 2},
            "counts[0]",
            "3",
            "edge-goes-down",
        ),
        ("encoding", {"nominal": list("cab"), "row": 3}, "label_code", "2", "counted-from-one"),
        ("stratified-sampling", {"counts": [80, 20], "size": 10}, "take[0]", "5", "equal-shares"),
        # 3 of the 10 drawn, against 26 of the 100.
        (
            "stratified-sampling",
            {"counts": [74, 26], "size": 10},
            "last_share",
            "26/100",
            "share-before-rounding",
        ),
        # The eigenvalues are 6 and 1, and the first component is (2, 1) / sqrt(5).
        ("pca", {"covariance": [[5, 2], [2, 2]]}, "component[0]", "-0.894", "wrong-sign"),
        ("resampling", {"majority": 90, "minority": 10}, "added", "90", "target-for-change"),
    ],
)
def test_a_mistake_is_named(bank, id, givens, part, typed, mistake):
    marks = mark_question(solve_with(bank.get(id), givens).variant, {part: typed})
    (mark,) = (mark for mark in marks if mark.part == part)
    assert (mark.status, mark.mistake) == ("wrong", mistake)


@pytest.mark.parametrize(
    ("id", "givens", "part", "value"),
    [
        ("correlation", {"x": [1, 2, 3], "y": [5, 5, 5]}, "r", None),
        ("correlation", {"x": [1, 2], "y": [7, 3]}, "r", -1),
        ("summary-statistics", {"x": [1, 2, 6]}, "mode", None),
        ("summary-statistics", {"x": list(range(100))}, "mode", None),
        ("summary-statistics", {"x": list(range(1000))}, "mode", None),
        ("summary-statistics", {"x": [3]}, "variance", None),
        ("outliers-iqr", {"x": [1, 2, 3, 4, 5, 6, 12]}, "outliers", 0),  # 6 + 1.5 × 4 = 12
        ("outliers-z-score", {"x": EIGHT, "limit": 2}, "outliers", 0),  # (9 − 5) / 2 = 2
        ("outliers-z-score", {"x": [2, 2]}, "verdict", None),
        ("feature-scaling", {"x": [-4, 2], "value": -4}, "log", None),
        ("imputation", {"x": [1, "?"], "group": ["a", "b"]}, "group_mean", None),
        ("binning", {"x": [1, 2, 2, 3], "bins": 2, "value": 2}, "frequency_bin", None),
        ("binning", {"x": [2, 2], "bins": 2}, "counts", None),
        ("stratified-sampling", {"counts": [5, 5], "size": 3}, "take[0]", 2),
    ],
)
def test_ties_and_edges(solved, id, givens, part, value):
    assert solved(id, **givens)[part] == value


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("correlation", {"x": [1, 2, 3], "y": [1, 2]}, "one for each"),
        ("summary-statistics", {"x": [1, 2], "treat_as": "all"}, "sample or population"),
        ("outliers-iqr", {"x": [1, 2, 3]}, "at least four"),
        ("imputation", {"x": [1, "l2", "?"]}, "must hold numbers"),
        ("binning", {"x": [1, 2], "bins": 3}, "more bins than values"),
        ("encoding", {"ordinal": ["low", "top"], "levels": ["low", "high"]}, "among the levels"),
        ("stratified-sampling", {"counts": [3, 4], "size": 8}, "cannot be larger"),
        ("resampling", {"majority": 30, "minority": 20, "ratio": 2}, "already more even"),
    ],
)
def test_bad_givens_are_explained(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)


@pytest.mark.parametrize(
    ("id", "givens", "shown"),
    [
        ("binning", {"x": [1, 2, 10, 20], "bins": 2}, "| 2 | 10, 20 | 15 |"),
        ("summary-statistics", {"x": [7, 3, 5, 3, 7]}, "3, 7 each occur 2 times"),
        # 3 × log10(1000 / 10) = 6
        ("tf-idf", {"counts": [3], "documents": 1000, "containing": [10]}, "| 1 | 3 | 2 | 6 |"),
    ],
)
def test_the_working_answers_a_textbook_exercise_that_no_part_does(bank, id, givens, shown):
    assert shown in solution_text(solve_with(bank.get(id), givens).variant)
