from fractions import Fraction

import numpy as np
import pytest

from qbank.solver.algebra import determinant, eigenvalues, inverse, real_roots, variable
from qbank.solver.arrays import matrix_product
from qbank.solver.numbers import Undefined, exact_text


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_against_numpy(size):
    array = np.random.default_rng(size).integers(-9, 10, (size, size)) + 20 * np.eye(
        size, dtype=int
    )
    table = tuple(map(tuple, array.tolist()))
    assert float(determinant(table)) == pytest.approx(np.linalg.det(array))
    assert np.array(inverse(table), dtype=float) == pytest.approx(np.linalg.inv(array))
    assert np.array_equal(matrix_product(table, inverse(table)), np.eye(size))


def test_a_product_of_lists_is_an_exact_number():
    assert matrix_product((1, Fraction(1, 3)), (2, 1)) == Fraction(7, 3)


def test_a_singular_matrix_has_no_inverse():
    with pytest.raises(Undefined, match="no inverse"):
        inverse(((1, 2), (2, 4)))


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_eigenvalues_against_numpy(size):
    half = np.random.default_rng(size).integers(-5, 6, (size, size))
    found = eigenvalues(tuple(map(tuple, (half + half.T).tolist())))
    assert list(map(float, found)) == pytest.approx(np.linalg.eigvalsh(half + half.T)[::-1])


def test_eigenvalues_are_exact_and_must_be_real():
    assert eigenvalues(((2, 0), (0, 2))) == (2, 2)
    # The characteristic polynomial is λ² − 4λ + 2.
    assert [exact_text(x) for x in eigenvalues(((3, 1), (1, 1)))] == ["sqrt(2) + 2", "2 - sqrt(2)"]
    with pytest.raises(Undefined, match="not real"):
        eigenvalues(((0, -1), (1, 0)))


def test_real_roots_rise_and_repeat():
    x = variable("x")
    formula = (2 * x - 1) ** 2 * (x + 3) * (x**2 + 1)
    assert real_roots(formula, "x") == (-3, Fraction(1, 2), Fraction(1, 2))
    with pytest.raises(ValueError, match="polynomial in x"):
        real_roots(x * variable("y") - 1, "x")
