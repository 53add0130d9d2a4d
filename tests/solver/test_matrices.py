from fractions import Fraction

import numpy as np
import pytest

from qbank.solver.matrices import determinant, inverse, matrix_product
from qbank.solver.numbers import Undefined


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
