"""The SVM, k-means, PCA and TF-IDF numericals against scikit-learn and NumPy."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import hinge_loss, pairwise, pairwise_distances_argmin

from qbank.errors import QbankError
from qbank.marking.mark import mark_question
from qbank.questions.solve import solve_with


def drawn(seed, *shape):
    return np.random.default_rng(seed).uniform(-4, 4, shape).round(1)


def listed(name, values):
    return {f"{name}[{at}]": value for at, value in enumerate(values)}


@pytest.mark.parametrize("y", [1, -1])
@pytest.mark.parametrize("size", [1, 2, 3, 11])
def test_svm_margin(solved, size, y):
    w, x = drawn(size, 2, size)
    score = w @ x + 0.7

    def nearest(level):
        """The shortest move from x to where the decision value is `level`."""
        return np.linalg.lstsq([w], [level - score])[0]

    assert solved("svm-margin", w=w, b=0.7, x=x, y=y) == pytest.approx(
        {
            "norm": np.linalg.norm(w),
            "width": np.linalg.norm(nearest(1) - nearest(-1)),
            "score": score,
            "predicted": str(int(np.sign(score))),
            "distance": np.linalg.norm(nearest(0)),
            "hinge": hinge_loss([y, -y], [score, -score]),
        }
    )


@pytest.mark.parametrize(("size", "degree"), [(1, 1), (2, 2), (3, 3), (15, 5)])
def test_svm_kernels(solved, size, degree):
    a, b = drawn(size, 2, size)
    expected = {
        "linear": pairwise.linear_kernel([a], [b]),
        "polynomial": pairwise.polynomial_kernel([a], [b], degree, gamma=0.05, coef0=0.4),
        "squared_distance": pairwise.euclidean_distances([a], [b], squared=True),
        "rbf": pairwise.rbf_kernel([a], [b], gamma=0.05),
        "sigmoid": pairwise.sigmoid_kernel([a], [b], gamma=0.05, coef0=0.4),
    }
    found = solved("svm-kernels", a=a, b=b, gamma=0.05, offset=0.4, degree=degree)
    assert found == pytest.approx({name: value.item() for name, value in expected.items()})


@pytest.mark.parametrize(("size", "features", "k"), [(4, 1, 2), (6, 2, 2), (9, 2, 3), (40, 3, 4)])
def test_kmeans_step(solved, size, features, k):
    points = drawn(size, size, features)
    centres = (points[:k] + 0.03).round(2)
    cluster = pairwise_distances_argmin(points, centres)
    moved = KMeans(k, init=centres, n_init=1, max_iter=1).fit(points).cluster_centers_
    assert solved("kmeans-step", X=points, centres=centres) == pytest.approx(
        listed("cluster", map(str, cluster + 1))
        | listed("moved", moved.ravel())
        | {"inertia": np.sum((points - moved[cluster]) ** 2)}
    )


def test_kmeans_gives_a_tie_to_the_lower_cluster(solved):
    assert solved("kmeans-step", X=[0, 2, 4], centres=[3, 1])["cluster[1]"] == "1"


def test_an_empty_cluster_has_no_centre(solved):
    found = solved("kmeans-step", X=[0, 2], centres=[1, 50])
    assert found == {"cluster[0]": "1", "cluster[1]": "1", "moved": None, "inertia": None}


def test_centres_follow_from_a_wrong_assignment(bank):
    variant = solve_with(bank.get("kmeans-step"), {"X": [2, 5, 9, 14], "centres": [3, 10]}).variant
    typed = listed("cluster", "1112") | listed("moved", ["(2 + 5 + 9)/3", "14"])
    statuses = [found.status for found in mark_question(variant, typed) if found.typed]
    assert statuses == ["correct", "correct", "wrong", "correct", *["follow-through"] * 2]


@pytest.mark.parametrize("seed", range(8))
def test_pca(solved, seed):
    points = drawn(seed, 5, 2)
    fit = PCA().fit(points)
    flip = np.sign(fit.components_[0, 0])
    x = (points[0] - fit.mean_).round(9)
    assert solved("pca", covariance=np.cov(points.T).round(9), x=x) == pytest.approx(
        listed("eigenvalues", fit.explained_variance_)
        | {"explained": fit.explained_variance_ratio_[0]}
        | listed("component", flip * fit.components_[0])
        | {"score": flip * fit.transform(points)[0, 0]}
    )


def test_pca_of_uncorrelated_features(solved):
    found = solved("pca", covariance=[[1, 0], [0, 4]])
    assert found == listed("eigenvalues", [4, 1]) | {"explained": 0.8} | listed("component", [0, 1])
    assert solved("pca", covariance=[[3, 0], [0, 3]])["component"] is None


@pytest.mark.parametrize(
    ("log", "base", "terms"), [("ln", np.e, 1), ("log2", 2, 3), ("log10", 10, 12)]
)
def test_tf_idf(solved, log, base, terms):
    table = np.random.default_rng(terms).integers(0, 4, (30, terms))
    # Unsmoothed, scikit-learn still adds 1 to the natural logarithm.
    idf = (TfidfTransformer(smooth_idf=False).fit(table).idf_ - 1) / np.log(base)
    containing = np.count_nonzero(table, axis=0)
    found = solved(
        "tf-idf", counts=table[0], length=70, documents=30, containing=containing, log=log
    )
    assert found == pytest.approx(
        listed("tf", table[0] / 70) | listed("idf", idf) | listed("weight", table[0] / 70 * idf)
    )


TERM = {"counts": [4], "length": 100, "documents": 500, "containing": [5]}
PAIR = {"a": [1, 1], "b": [4, 5], "gamma": 0.1}


@pytest.mark.parametrize(
    ("id", "givens", "part", "typed", "mistake"),
    [
        ("svm-margin", {"w": [3, 4]}, "width", "1/5", "half-width"),
        ("svm-margin", {"w": [3, 4], "b": 12}, "norm", "13", "bias-in-norm"),
        ("svm-kernels", PAIR, "rbf", f"{np.exp(-0.1 * 5):.3f}", "distance-not-squared"),
        (
            "kmeans-step",
            {"X": [2, 5, 9, 14], "centres": [1, 10]},
            "moved[0]",
            "(1 + 2 + 5)/3",
            "old-centre-included",
        ),
        (
            "pca",
            {"covariance": [[5, 2], [2, 2]]},
            "eigenvalues[0]",
            "5",
            "variances-as-eigenvalues",
        ),
        # The eigenvalues are 6 and 1, with the directions (2, 1) and (1, −2).
        ("pca", {"covariance": [[5, 2], [2, 2]]}, "component[1]", "-0.894", "smaller-eigenvector"),
        ("tf-idf", TERM, "idf[0]", f"{np.log(100):.3f}", "wrong-base"),
        ("tf-idf", TERM, "tf[0]", "4", "raw-count"),
    ],
)
def test_mistakes_are_named(bank, id, givens, part, typed, mistake):
    marks = mark_question(solve_with(bank.get(id), givens).variant, {part: typed})
    assert [found.mistake for found in marks if found.typed] == [mistake]


@pytest.mark.parametrize(
    ("id", "givens", "message"),
    [
        ("svm-margin", {"w": [0, 0]}, "not zero"),
        ("svm-margin", {"w": [1, 2], "y": 0}, "1 or -1"),
        ("svm-kernels", PAIR | {"b": [1]}, "same number"),
        ("kmeans-step", {"X": [[1, 2], [3, 4]], "centres": [1, 2]}, "centres has 1 column"),
        ("pca", {"covariance": [[1, 2, 3], [2, 5, 1]]}, "2 by 2"),
        ("pca", {"covariance": [[2, 1], [0, 2]]}, "symmetric"),
        ("pca", {"covariance": [[1, 3], [3, 1]]}, "no data have"),
        ("tf-idf", TERM | {"containing": [0]}, "from 1 to"),
    ],
)
def test_bad_givens_are_explained(solved, id, givens, message):
    with pytest.raises(QbankError, match=message):
        solved(id, **givens)
