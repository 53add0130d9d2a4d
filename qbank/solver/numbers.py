"""Exact numbers: integers, fractions, and irrationals that remember how they were made."""

from __future__ import annotations

import decimal
import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, total_ordering
from math import gcd
from typing import Any, TypeAlias, cast

from qbank.solver.limits import MOST_BITS, LimitError, spend

WORKING_DIGITS = 70
"""Twenty more than comparisons trust, so that rounding errors never reach the trusted digits."""
_WORKING = decimal.Context(prec=WORKING_DIGITS)
_TRUSTED = decimal.Context(prec=50, Emax=MOST_BITS // 3, Emin=-MOST_BITS // 3)
LONG = 2**128
"""Arithmetic on a numerator or denominator from this size up counts as further work."""
_LONGEST_RECIPE = 300
_EXACT = frozenset({int, Fraction})


class Undefined(ArithmeticError):
    """A quantity has no value; the message says why."""


@total_ordering
class Irrational:
    """A root, logarithm or exponential, or arithmetic on one.

    Fifty digits settle comparisons and rounding. The recipe, which is the operation and operands
    that made the number, lets SymPy derive an exact form. That is done on request only, because
    SymPy's import and arithmetic are too slow for every draw.
    """

    __slots__ = ("_ratio", "digits", "operands", "operation", "size")

    def __init__(self, digits: Decimal, operation: str, operands: tuple[Number, ...]) -> None:
        self.digits = digits
        self._ratio: tuple[int, int] | None = None
        self.operation = operation
        self.size: int = 1 + sum(x.size if isinstance(x, Irrational) else 1 for x in operands)
        self.operands = operands if self.size <= _LONGEST_RECIPE else ()

    def __add__(self, other: Number) -> Number:
        return _combine("add", self, other)

    def __radd__(self, other: Number) -> Number:
        return _combine("add", other, self)

    def __sub__(self, other: Number) -> Number:
        return _combine("subtract", self, other)

    def __rsub__(self, other: Number) -> Number:
        return _combine("subtract", other, self)

    def __mul__(self, other: Number) -> Number:
        return _combine("multiply", self, other)

    def __rmul__(self, other: Number) -> Number:
        return _combine("multiply", other, self)

    def __truediv__(self, other: Number) -> Number:
        return _combine("divide", self, other)

    def __rtruediv__(self, other: Number) -> Number:
        return _combine("divide", other, self)

    def __pow__(self, other: Number) -> Number:
        return power(self, other)

    def __neg__(self) -> Number:
        return Irrational(self.digits.copy_negate(), "multiply", (-1, self))

    def __abs__(self) -> Number:
        return -self if self.digits < 0 else self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, NUMBER):
            return NotImplemented
        return _agree(self.digits, _digits(other))

    def __lt__(self, other: Number) -> bool:
        return self != other and self.digits < _digits(other)

    def __hash__(self) -> int:
        return hash(_TRUSTED.plus(self.digits))

    def as_integer_ratio(self) -> tuple[int, int]:
        """The trusted digits as a numerator and denominator, as `int` and `Fraction` give them."""
        self._ratio = self._ratio or _TRUSTED.plus(self.digits).as_integer_ratio()
        return self._ratio

    def __float__(self) -> float:
        return float(self.digits)

    def __repr__(self) -> str:
        return f"{self.digits:.12}..."


Number: TypeAlias = int | Fraction | Irrational
NUMBER = (int, Irrational, Fraction)
"""For `isinstance`."""
PI = Irrational(
    Decimal("3.141592653589793238462643383279502884197169399375105820974944592307816"), "pi", ()
)


def _digits(x: Number) -> Decimal:
    return x.digits if isinstance(x, Irrational) else _WORKING.divide(x.numerator, x.denominator)


def _agree(a: Decimal, b: Decimal) -> bool:
    return _WORKING.subtract(a, b).copy_abs() <= _WORKING.scaleb(a.copy_abs(), -_TRUSTED.prec)


def _combine(operation: str, a: Number, b: Number) -> Number:
    if not (isinstance(a, NUMBER) and isinstance(b, NUMBER)):
        return cast(Number, NotImplemented)
    if operation == "divide" and b == 0:
        raise Undefined("it divides by zero")
    x, y = _digits(a), _digits(b)
    if operation in ("add", "subtract") and _agree(x, y.copy_negate() if operation == "add" else y):
        return 0
    return _evaluate(operation, (a, b), x, y)


def _evaluate(operation: str, operands: tuple[Number, ...], *digits: Decimal) -> Number:
    slow = operation in ("ln", "exp", "power")
    spend(60 if slow else 12 if operation == "sqrt" else 2)
    try:
        result = (
            _cached_operation(operation, *digits) if slow else getattr(_WORKING, operation)(*digits)
        )
        trusted = _TRUSTED.normalize(result)
    except decimal.Overflow:
        raise LimitError("a number is too large") from None
    # Half the trusted digits are zeros only where the irrational parts cancel, as in √2 × √2.
    if len(trusted.as_tuple().digits) <= _TRUSTED.prec // 2:
        return tidy(Fraction(trusted))
    return Irrational(result, operation, operands)


@lru_cache(maxsize=8192)
def _cached_operation(operation: str, *digits: Decimal) -> Decimal:
    """Cached, because a class's sheets take the logarithms of the same few fractions."""
    return cast(Decimal, getattr(_WORKING, operation)(*digits))


def approximate(x: Number) -> Number:
    """The number to working precision, for an iteration whose exact values grow too long."""
    return from_digits(_digits(x))


def from_digits(digits: Decimal) -> Irrational:
    """A number that has no exact form, and so is reported by its digits."""
    number = Irrational(digits, "approximate", ())
    number.size = _LONGEST_RECIPE + 1
    return number


def tidy(x: Fraction) -> int | Fraction:
    """A whole number as an `int`, so that it can count and index."""
    return x.numerator if x.denominator == 1 else x


def _fraction(top: int, bottom: int) -> Fraction:
    """`Fraction(top, bottom)` for a bottom other than zero, without its slow checks of types."""
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    fraction = object.__new__(Fraction)
    fraction._numerator = top // common  # type: ignore[attr-defined]
    fraction._denominator = bottom // common  # type: ignore[attr-defined]
    return fraction


def quotient(top: int, bottom: int) -> int | Fraction:
    """One integer over another, as an `int` if that is whole."""
    return _fraction(top, bottom) if top % bottom else top // bottom


def sized(x: Any) -> Any:
    """The result of an operation, tidied and counted as work; refused if it has grown too long."""
    if type(x) is int:
        bits = x.bit_length()
    elif type(x) is Fraction:
        top, bottom = x.as_integer_ratio()
        bits = (abs(top) | bottom).bit_length()
        x = top if bottom == 1 else x
    else:
        return x
    if bits > 128:
        if bits > MOST_BITS:
            raise LimitError("a number has too many digits")
        spend(bits // 128)
    return x


def rational(x: Number) -> Fraction:
    """The number itself or, for an irrational, its 50 digits."""
    if isinstance(x, Irrational):
        return Fraction(_TRUSTED.plus(x.digits))
    return Fraction(x) if isinstance(x, int) else x


def multiply(a: Number, b: Number) -> Number:
    """`a * b`, which is slow for fractions."""
    if (type(a) is Fraction and type(b) in _EXACT) or (type(b) is Fraction and type(a) is int):
        (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
        return _fraction(p * r, q * s)
    return a * b


def divide(a: Number, b: Number) -> Number:
    """`a / b`, which Python would make a float for two integers."""
    if isinstance(a, int) and isinstance(b, int) and b:
        return quotient(a, b)
    if type(a) in _EXACT and type(b) in _EXACT and b:
        (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
        return _fraction(p * s, q * r)
    if b == 0:
        raise Undefined("it divides by zero")
    result: Number = operator.truediv(a, b)
    return result


def power(base: Number, exponent: Number) -> Number:
    if type(exponent) is int and exponent == 2:
        return base * base
    if base == 0 and exponent < 0:
        raise Undefined("it divides by zero")
    whole = not isinstance(exponent, Irrational) and exponent.denominator == 1
    if whole and not isinstance(base, Irrational):
        times = rational(exponent).numerator
        if abs(times) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > MOST_BITS:
            raise LimitError("a power is too large")
        return tidy(rational(base) ** times)
    if base < 0 and not whole:
        raise Undefined("it takes a root of a negative number")
    if exponent == Fraction(1, 2):
        return sqrt(base)
    return _evaluate("power", (base, exponent), _digits(base), _digits(exponent))


def sqrt(x: Number) -> Number:
    if x < 0:
        raise Undefined("it takes a root of a negative number")
    if isinstance(x, Fraction):
        top, bottom = sqrt(x.numerator), sqrt(x.denominator)
        if isinstance(top, int) and isinstance(bottom, int):
            return tidy(Fraction(top, bottom))
    return _evaluate("sqrt", (x,), _digits(x))


def ln(x: Number) -> Number:
    if x <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    return _evaluate("ln", (x,), _digits(x))


def exp(x: Number) -> Number:
    return _evaluate("exp", (x,), _digits(x))


def to_sympy(x: Number) -> Any:
    import sympy

    if not isinstance(x, Irrational):
        return sympy.Rational(x.numerator, x.denominator)
    if x.size > _LONGEST_RECIPE:
        return sympy.Float(str(x.digits), 30)
    operations: dict[str, Callable[..., Any]] = {
        "add": operator.add,
        "subtract": operator.sub,
        "multiply": operator.mul,
        "divide": operator.truediv,
        "power": operator.pow,
        "sqrt": sympy.sqrt,
        "ln": sympy.log,
        "exp": sympy.exp,
        "pi": lambda: sympy.pi,
    }
    return operations[x.operation](*map(to_sympy, x.operands))


def exact_text(x: Number) -> str:
    """The exact form, such as `18/23` or `2*sqrt(5)`, in the notation that the marker reads."""
    if isinstance(x, Irrational):
        return str(to_sympy(x)).replace("log(", "ln(").replace("E", "exp(1)")
    top, bottom = x.as_integer_ratio()
    return numeral(top) if bottom == 1 else f"{numeral(top)}/{numeral(bottom)}"


def numeral(whole: int) -> str:
    """A whole number's digits. `str` is the quicker, but refuses thousands of them."""
    return str(whole if whole.bit_length() < 1000 else Decimal(whole))


def ratio(x: Number) -> tuple[int, int]:
    """Numerator and denominator, for comparisons that `Fraction` would make ten times slower."""
    return x.as_integer_ratio()


def at_most(a: Number, b: Number) -> bool:
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return p * s <= r * q


def within(a: Number, b: Number, distance: Number, times: int = 1) -> bool:
    """Whether |a − b| ≤ times × distance."""
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    top, bottom = distance.as_integer_ratio()
    return abs(p * s - r * q) * bottom <= times * top * q * s


def each_within(numbers: Iterable[Any], centre: Number, distance: Number, times: int) -> list[bool]:
    """`within` for many numbers about one centre."""
    (p, q), (top, bottom) = centre.as_integer_ratio(), distance.as_integer_ratio()
    reach, found = times * top * q, []
    for number in numbers:
        r, s = number.as_integer_ratio()
        found.append(abs(p * s - r * q) * bottom <= reach * s)
    return found


def in_units(x: Number, places: int) -> int:
    """The number in units of its last place, rounded half away from zero."""
    top, bottom = x.as_integer_ratio()
    units: int = (2 * abs(top) * 10**places + bottom) // (2 * bottom)
    return units if top >= 0 else -units


def rounded(x: Number, places: int) -> Fraction:
    """The number rounded half away from zero, as by hand."""
    return _fraction(in_units(x, places), 10**places)


def rounded_tidily(x: Number, places: int) -> int | Fraction:
    """`rounded`, as an `int` if it is whole."""
    return quotient(in_units(x, places), 10**places)


def ends_within(x: Number, places: int) -> bool:
    """Whether the number can be written exactly with so many decimals."""
    return not isinstance(x, Irrational) and 10**places % x.denominator == 0


def fixed(x: Number, places: int) -> str:
    """The number with exactly so many decimals, and never `-0.000`."""
    return from_units(in_units(x, places), places)


def from_units(units: int, places: int) -> str:
    """The decimal that is so many units of its last place."""
    digits = numeral(abs(units)).rjust(places + 1, "0")
    sign = "-" if units < 0 else ""
    return f"{sign}{digits[:-places]}.{digits[-places:]}" if places else sign + digits


def plain(x: Number, places: int = 3) -> str:
    """The number with at most so many decimals."""
    if type(x) is int and x.bit_length() < 64:
        return str(x)
    text = fixed(x, places)
    return text.rstrip("0").rstrip(".") if places else text


def leading_place(x: Number) -> int:
    """The decimal place of the first significant digit: 1 for 0.7, 3 for 0.007, -1 for 70."""
    if not isinstance(x, Irrational):
        top, bottom = x.as_integer_ratio()
        if top and (abs(top) | bottom).bit_length() < 64:
            whole = abs(top) // bottom
            return 1 - len(str(whole)) if whole else len(str((bottom - 1) // abs(top)))
    return -_TRUSTED.plus(_digits(x)).adjusted()


def places_for_digits(x: Number, digits: int) -> int:
    """The decimal places that show so many significant digits of a number."""
    return max(leading_place(x) + digits - 1, 0)
