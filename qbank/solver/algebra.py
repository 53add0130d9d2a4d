"""Algebra by SymPy: expressions in named variables, roots, inverses and eigenvalues."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from qbank.solver import numbers
from qbank.solver.limits import LimitError, spend
from qbank.solver.lists import Table, Values, flatten
from qbank.solver.numbers import NUMBER, Number

__all__ = [
    "coefficient",
    "derivative",
    "determinant",
    "eigenvalues",
    "inverse",
    "real_roots",
    "substitute",
    "variable",
]

MOST_TERMS = 60
HIGHEST_POWER = 8


@dataclass(frozen=True)
class Symbolic:
    """A SymPy expression, kept multiplied out and small."""

    expression: Any

    def __add__(self, other: Symbolic | Number) -> Symbolic:
        return _expanded(self.expression + _sympy(other))

    def __mul__(self, other: Symbolic | Number) -> Symbolic:
        return _expanded(self.expression * _sympy(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Symbolic:
        return self * -1

    def __sub__(self, other: Symbolic | Number) -> Symbolic:
        return self + -other

    def __rsub__(self, other: Number) -> Symbolic:
        return -self + other

    def __truediv__(self, other: Symbolic | Number) -> Symbolic:
        return _expanded(self.expression / _sympy(other))

    def __rtruediv__(self, other: Number) -> Symbolic:
        return _expanded(_sympy(other) / self.expression)

    def __pow__(self, times: Number) -> Symbolic:
        if not isinstance(times, int) or not 0 <= times <= HIGHEST_POWER:
            raise LimitError(f"a variable's power must be a whole number from 0 to {HIGHEST_POWER}")
        return math.prod([self] * times, start=Symbolic(_sympy(1)))

    def __str__(self) -> str:
        return str(self.expression).replace("**", "^").replace("log(", "ln(")

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(sorted(symbol.name for symbol in self.expression.free_symbols))

    def latex(self) -> str:
        import sympy

        return str(sympy.latex(self.expression, ln_notation=True))

    def apply(self, function: str) -> Symbolic:
        """`sqrt`, `ln` or `exp` of the expression."""
        import sympy

        return _expanded(getattr(sympy, function)(self.expression))

    def at(self, point: Mapping[str, Number]) -> Number:
        return _value(self.expression, point)


def as_formula(x: Symbolic | Number) -> Symbolic:
    return Symbolic(_sympy(x))


def raised(base: Symbolic | Number, exponent: Symbolic | Number) -> Symbolic | Number:
    """A power, with a variable on either side. `Fraction`'s own `**` would make a float."""
    if not isinstance(exponent, Symbolic):
        return base**exponent if isinstance(base, Symbolic) else numbers.power(base, exponent)
    if isinstance(base, Symbolic) or base <= 0:
        raise LimitError("only a number above 0 can be raised to a power that has a variable")
    # SymPy will evaluate the exponent's constant part, so check first that it is within the limits.
    numbers.power(base, _value(exponent.expression.as_coeff_Add()[0], {}))
    return _expanded(_sympy(base) ** exponent.expression)


def paired_numbers(first: Symbolic, second: Symbolic) -> list[tuple[Number, Number]]:
    """The numbers in the same places of two formulas; none if they differ in anything else."""
    ours, theirs = _terms(first), _terms(second)
    if [shape for shape, _ in ours] != [shape for shape, _ in theirs]:
        return []
    return [
        pair
        for (_, left), (_, right) in zip(ours, theirs, strict=True)
        for pair in zip(left, right, strict=True)
    ]


def _terms(formula: Symbolic) -> list[tuple[str, list[Number]]]:
    """Each term's shape, with its coefficient and the numbers inside its functions, in order."""
    import sympy

    coefficients: dict[Any, Any] = {}
    for term in sympy.Add.make_args(formula.expression):
        number, rest = term.as_independent(*formula.expression.free_symbols, as_Add=False)
        coefficients[rest] = coefficients.get(rest, 0) + number
    terms = []
    for rest, number in coefficients.items():
        shape, inner = _shape(rest)
        terms.append((shape, [_value(number, {}), *inner]))
    return sorted(terms)


def _shape(expression: Any) -> tuple[str, list[Number]]:
    """A product's form with its numbers taken out, apart from whole ones and powers."""
    if expression.is_Atom and (expression.is_Symbol or expression.is_Integer):
        return str(expression), []
    if expression.is_number:
        return "#", [_value(expression, {})]
    if expression.is_Pow and expression.exp.is_number:
        shape, inner = _shape(expression.base)
        return f"{shape}^{expression.exp}", inner
    parts = [_shape(argument) for argument in expression.args]
    if expression.is_Add or expression.is_Mul:
        parts.sort()
    shapes = ", ".join(shape for shape, _ in parts)
    return f"{type(expression).__name__}({shapes})", [x for _, inner in parts for x in inner]


def _sympy(x: Symbolic | Number) -> Any:
    if isinstance(x, Symbolic):
        return x.expression
    if not isinstance(x, NUMBER):
        raise TypeError("a formula combines only with numbers and formulas")
    return numbers.to_sympy(x)


def _expanded(expression: Any) -> Symbolic:
    import sympy

    result = sympy.expand(expression)
    if result.has(sympy.zoo, sympy.nan):
        raise numbers.Undefined("it divides by zero")
    size = sum(1 for _ in sympy.preorder_traversal(result))
    spend(50 * size)
    if len(sympy.Add.make_args(result)) > MOST_TERMS or size > 10 * MOST_TERMS:
        raise LimitError(f"a formula has more than {MOST_TERMS} terms")
    return Symbolic(result)


def _value(expression: Any, point: Mapping[str, Number]) -> Number:
    """An expression's value at a point. SymPy's own `subs` would take milliseconds a call."""
    if expression.is_Rational:
        return numbers.tidy(Fraction(expression.p, expression.q))
    if expression.is_Symbol:
        return point[expression.name]
    if type(expression).__name__ == "ComplexRootOf":  # a root that SymPy leaves without a formula
        return numbers.from_digits(Decimal(str(expression.eval_approx(numbers.WORKING_DIGITS))))
    parts = [_value(part, point) for part in expression.args]
    match type(expression).__name__:
        case "Add":
            return sum(parts)
        case "Mul":
            return math.prod(parts)
        case "Pow":
            return numbers.power(*parts)
        case "log":
            return numbers.ln(*parts)
        case "exp" | "Exp1":
            return numbers.exp(parts[0] if parts else 1)
        case "Pi":
            return numbers.PI
        case "Float":
            return Fraction(str(expression))
    raise numbers.Undefined("it is not a real number")


def variable(name: str) -> Symbolic:
    """A variable of a formula, such as `variable("theta1")`."""
    import sympy

    if not (name.isascii() and name.isalnum() and name[0].isalpha()):
        raise ValueError("a variable's name is a letter, then letters or digits")
    return Symbolic(sympy.Symbol(name))


def derivative(formula: Symbolic, name: str) -> Symbolic:
    """The partial derivative with respect to the named variable."""
    return _expanded(_sympy(formula).diff(variable(name).expression))


def coefficient(formula: Symbolic, name: str, degree: int = 1) -> Symbolic | Number:
    """What multiplies a power of the named variable."""
    found = Symbolic(_sympy(formula).coeff(variable(name).expression, degree))
    return found if found.variables else found.at({})


def substitute(formula: Symbolic, names: tuple[str, ...], values: tuple[Number, ...]) -> Number:
    """A formula's value when the named variables take these values."""
    return formula.at(dict(zip(names, values, strict=True)))


def real_roots(formula: Symbolic, name: str) -> Values:
    """The real roots of a polynomial in the named variable, rising, with repeats."""
    polynomial = _sympy(formula).as_poly(variable(name).expression)
    if polynomial is None or not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
        raise ValueError(f"the formula must be a polynomial in {name} with rational coefficients")
    if polynomial.is_zero:
        raise numbers.Undefined("every number is a root")
    return _real_roots(polynomial)


def _real_roots(polynomial: Any) -> Values:
    degree = polynomial.degree()
    if degree > HIGHEST_POWER:
        raise LimitError(f"roots are found only up to degree {HIGHEST_POWER}")
    bits = max((abs(c.p) | c.q).bit_length() for c in polynomial.coeffs())
    spend(degree**2 * (100 + bits**2 // 20))
    return tuple(_value(root, {}) for root in polynomial.real_roots())


def _square_matrix(table: Table) -> Any:
    from sympy import QQ
    from sympy.polys.matrices import DomainMatrix

    size = len(table)
    if any(len(row) != size for row in table):
        raise ValueError("the matrix must be square")
    bits = max(part.bit_length() for cell in flatten(table) for part in numbers.ratio(cell))
    spend(size**3 * (1 + size * bits // 20))
    cells = [[QQ(*numbers.ratio(cell)) for cell in row] for row in table]
    return DomainMatrix(cells, (size, size), QQ)


def _from_cell(cell: Any) -> Number:
    return numbers.tidy(Fraction(int(cell.numerator), int(cell.denominator)))


def determinant(table: Table) -> Number:
    """The determinant of a square matrix."""
    return _from_cell(_square_matrix(table).det())


def inverse(table: Table) -> Table:
    """The inverse of a square matrix; undefined if it is singular."""
    matrix = _square_matrix(table)
    if matrix.det() == 0:
        raise numbers.Undefined("the matrix has no inverse")
    return tuple(tuple(map(_from_cell, row)) for row in matrix.inv().to_list())


def eigenvalues(table: Table) -> Values:
    """A square matrix's eigenvalues, falling, with repeats; undefined unless all are real."""
    import sympy

    characteristic = sympy.Poly(_square_matrix(table).charpoly(), sympy.Dummy(), domain=sympy.QQ)
    roots = _real_roots(characteristic)
    if len(roots) < len(table):
        raise numbers.Undefined("some eigenvalues are not real")
    return roots[::-1]
