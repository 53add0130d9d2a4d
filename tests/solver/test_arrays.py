import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore

from qbank.solver.arrays import on_arrays, to_array
from qbank.solver.limits import LimitError, metered
from qbank.solver.ml.neighbours import distance_table
from qbank.solver.ml.projection import covariance_matrix, principal_axes, projected, standardised
from qbank.solver.numbers import Undefined


def as_table(array):
    return tuple(map(tuple, array.tolist()))


def points(seed, rows=6, columns=3):
    return np.random.default_rng(seed).integers(1, 10, (rows, columns))


def close_to(expected):
    return pytest.approx(np.array(expected, dtype=float))


def floats(result):
    return np.array(result, dtype=float)


def in_place(X):
    X = X * 1
    X[0] = X[0] + 1
    X -= X[1]
    return X / 7


TEXTBOOK = [
    lambda X: X / 7,
    lambda X: 1 / (1 + np.exp(-X)),
    lambda X: X ** Fraction(1, 2) if X.dtype == object else X**0.5,
    lambda X: np.tanh(X @ X.T / 100),
    lambda X: np.log(X) + np.log2(X) - np.log10(X),
    lambda X: np.maximum(X - 5, 0) / 3,
    lambda X: np.where(X > 4, X, 1) / 3,
    lambda X: np.stack([X[0], X[1]]) / 3,
    lambda X: np.outer(X[0], X[1]) / 3,
    lambda X: X.mean(),
    lambda X: np.sqrt(X).mean(),
    lambda X: X.mean(axis=0),
    lambda X: X.var(axis=0, ddof=1),
    lambda X: X.std(axis=0),
    lambda X: X.sum() / len(X),
    lambda X: X[0, 0] / X[1, 1],
    lambda X: [x / 7 for x in X[0]],
    lambda X: np.dot(X[0], X[1]) / 7,
    lambda X: X.argmin(axis=1),
    lambda X: np.sign(X - 5) * X.cumsum(axis=0),
    in_place,
]


@pytest.mark.parametrize("function", TEXTBOOK)
def test_exact_arrays_agree_with_numpy_in_floats(function):
    X = points(0)
    assert floats(on_arrays(function)(as_table(X))) == close_to(function(X))


def test_results_are_tuples_of_exact_numbers():
    result = on_arrays(lambda x, by: np.sqrt(x) / by)((4, 9), by=(2, 9))
    assert result == (1, Fraction(1, 3))
    assert type(result[0]) is int


@pytest.mark.parametrize("function", [lambda x: x * 0.5, lambda x: (x > 1).mean()])
def test_floats_are_refused(function):
    with pytest.raises(TypeError, match="float"):
        on_arrays(function)((1, 2))


def test_a_ragged_table_is_refused():
    with pytest.raises(ValueError, match="same length"):
        to_array(((1, 2), (3,)))


def test_dividing_by_zero_is_undefined():
    with pytest.raises(Undefined, match="divides by zero"):
        standardised(((1, 2), (1, 3)))


def test_work_and_digits_are_limited():
    many = tuple(range(5000))
    with metered(), pytest.raises(LimitError, match="too much work"):
        distance_table(many, many)
    x = to_array((3,))
    with pytest.raises(LimitError, match="too many digits"):
        for _ in range(20):
            x = x * x


def test_finding_the_functions_loads_neither_library():
    code = (
        "import sys; from qbank.solver.registry import built_in; built_in();"
        "print('numpy' in sys.modules, 'sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"False"]


@pytest.mark.parametrize("metric", ["euclidean", "squared", "manhattan", "chebyshev"])
def test_distances_against_scipy(metric):
    A, B = points(1), points(2, rows=2)
    theirs = {"squared": "sqeuclidean", "manhattan": "cityblock"}.get(metric, metric)
    assert floats(distance_table(as_table(A), as_table(B), metric)) == close_to(cdist(A, B, theirs))


def test_points_on_a_line_need_no_rows():
    assert distance_table((1, 5), (2, 9)) == ((1, 8), (3, 4))


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_projection_against_numpy(seed, columns):
    X = points(seed, columns=columns)
    table = as_table(X)
    assert floats(standardised(table)) == close_to(zscore(X, ddof=1))
    assert floats(covariance_matrix(table, sample=False)) == close_to(np.cov(X.T, ddof=0))
    axes = np.linalg.eigh(np.cov(X.T)).eigenvectors.T[::-1]
    axes *= np.sign(axes[:, :1])
    assert floats(principal_axes(covariance_matrix(table))) == close_to(axes)
    assert floats(projected(table, table[0])) == close_to(X @ X[0] / np.linalg.norm(X[0]))


def test_principal_axes_of_a_diagonal_matrix():
    assert principal_axes(((1, 0), (0, 4))) == ((0, 1), (1, 0))
    with pytest.raises(Undefined, match="not unique"):
        principal_axes(((2, 0), (0, 2)))
