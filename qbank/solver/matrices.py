"""Linear algebra: products in NumPy arrays of exact numbers, and inverses by SymPy."""

from fractions import Fraction
from typing import Any

from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, flatten
from qbank.solver.numbers import Number, Undefined, ratio, tidy

__all__ = ["determinant", "identity", "inverse", "with_ones"]


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value


def matrix_product(a: Values, b: Values) -> Any:
    import numpy as np

    left, right = np.array(a, dtype=object), np.array(b, dtype=object)
    if not (left.ndim and right.ndim) or left.shape[-1] != right.shape[0]:
        raise ValueError("the matrices' sizes do not fit together")
    spend(left.size * right.size // max(len(b), 1))
    return _as_tuples(np.asarray(left @ right, dtype=object).tolist())


def _square(table: Table) -> Any:
    from sympy import QQ
    from sympy.polys.matrices import DomainMatrix

    size = len(table)
    if any(len(row) != size for row in table):
        raise ValueError("the matrix must be square")
    bits = max(part.bit_length() for cell in flatten(table) for part in ratio(cell))
    spend(size**3 * (1 + size * bits // 20))
    cells = [[QQ(*ratio(cell)) for cell in row] for row in table]
    return DomainMatrix(cells, (size, size), QQ)


def _number(cell: Any) -> Number:
    return tidy(Fraction(int(cell.numerator), int(cell.denominator)))


def determinant(table: Table) -> Number:
    """The determinant of a square matrix."""
    return _number(_square(table).det())


def inverse(table: Table) -> Table:
    """The inverse of a square matrix; undefined if it is singular."""
    matrix = _square(table)
    if matrix.det() == 0:
        raise Undefined("the matrix has no inverse")
    return tuple(tuple(map(_number, row)) for row in matrix.inv().to_list())


def identity(size: int) -> Table:
    """The identity matrix."""
    spend(size * size)
    return tuple(tuple(int(i == j) for j in range(size)) for i in range(size))


def with_ones(rows: Values) -> Table:
    """The design matrix: a column of ones before the features."""
    return tuple((1, *row) if isinstance(row, tuple) else (1, row) for row in rows)
