"""Centring, scaling and projecting a table that has a row for each example."""

from typing import Any

from qbank.solver.algebra import eigenvalues
from qbank.solver.arrays import Array, from_array, identity, np, on_arrays, to_array
from qbank.solver.lists import Values
from qbank.solver.numbers import Number, Undefined

__all__ = [
    "centred",
    "covariance_matrix",
    "first_axis",
    "principal_axes",
    "projected",
    "standardised",
]


def _centred(X: Array) -> Any:
    return X - X.mean(axis=0)


def _divisor(X: Array, sample: bool) -> int:
    return len(X) - 1 if sample else len(X)


@on_arrays
def centred(X: Array) -> Any:
    """Each column less its mean."""
    return _centred(X)


@on_arrays
def standardised(X: Array, sample: bool = True) -> Any:
    """Each column's z-scores. The variance divides by n − 1 for a `sample`, and else by n."""
    deviations = _centred(X)
    return deviations / np.sqrt((deviations**2).sum(axis=0, keepdims=True) / _divisor(X, sample))


@on_arrays
def covariance_matrix(X: Array, sample: bool = True) -> Any:
    """The covariance of each pair of columns, dividing by n − 1 for a `sample`, and else by n."""
    deviations = _centred(X)
    return deviations.T @ deviations / _divisor(X, sample)


def _unit(vector: Array) -> Any:
    return vector / np.sqrt((vector**2).sum(keepdims=True))


@on_arrays
def projected(X: Array, direction: Array) -> Any:
    """Each row's signed length along a direction, which need not be a unit vector."""
    return X @ _unit(direction)


@on_arrays
def principal_axes(covariance: Array) -> list[Array]:
    """A symmetric matrix's unit eigenvectors as rows, by falling eigenvalue, each with its first
    non-zero entry positive; undefined if two eigenvalues are equal."""
    spectrum = eigenvalues(from_array(covariance))
    if (covariance != covariance.T).any():
        raise ValueError("the matrix must be symmetric")
    if len(set(spectrum)) < len(spectrum):
        raise Undefined("two eigenvalues are equal, so the axes are not unique")
    return [_axis(covariance, eigenvalue, spectrum) for eigenvalue in spectrum]


@on_arrays
def first_axis(covariance: Array) -> Any:
    """The first of the `principal_axes`, which needs only the largest eigenvalue to be unique."""
    spectrum = eigenvalues(from_array(covariance))
    if spectrum.count(spectrum[0]) > 1:
        raise Undefined("the two largest eigenvalues are equal, so no axis comes first")
    return _axis(covariance, spectrum[0], spectrum)


def _axis(covariance: Array, eigenvalue: Number, spectrum: Values) -> Any:
    # Each factor S − λI removes one other eigenvector, which leaves multiples of this one.
    multiples = eye = to_array(identity(len(spectrum)))
    for other in spectrum:
        if other != eigenvalue:
            multiples = multiples @ (covariance - other * eye)
    axis = _unit(multiples[np.argmax(abs(multiples.diagonal()))])
    return axis if axis[axis != 0][0] > 0 else -axis
