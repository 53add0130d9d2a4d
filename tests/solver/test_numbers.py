from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from qbank.solver.limits import LimitError
from qbank.solver.numbers import (
    Undefined,
    divide,
    exact_text,
    exp,
    fixed,
    ln,
    plain,
    power,
    rational,
    sqrt,
)

positive = st.fractions(Fraction(1, 100), 100, max_denominator=100)


@given(st.integers(-(10**9), 10**9), st.integers(0, 5))
def test_rounding_is_half_away_from_zero(millionths, places):
    expected = Decimal(millionths).scaleb(-6).quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)
    assert fixed(Fraction(millionths, 10**6), places) == f"{expected + 0:f}"


def test_nothing_reads_minus_zero():
    assert (fixed(Fraction(-1, 10**4), 3), plain(Fraction(-1, 10**4))) == ("0.000", "0")


@given(positive, positive)
def test_irrationals_agree_with_sympy(a, b):
    ours = sqrt(a) * ln(b + 1) - exp(-a) / power(b, Fraction(1, 3))
    x, y = sympy.Rational(a), sympy.Rational(b)
    theirs = (sympy.sqrt(x) * sympy.log(y + 1) - sympy.exp(-x) / sympy.cbrt(y)).evalf(60)
    assert abs(sympy.Rational(rational(ours)) - theirs) < 1e-45


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (sqrt(2) * sqrt(2), 2),
        (ln(8) / ln(2), 3),
        (sqrt(Fraction(4, 9)), Fraction(2, 3)),
        (power(27, Fraction(1, 3)), 3),
        (sqrt(8) - 2 * sqrt(2), 0),
        (exp(ln(Fraction(1, 8))), Fraction(1, 8)),
    ],
)
def test_irrational_parts_that_cancel_leave_an_exact_number(value, expected):
    assert (value, type(value)) == (expected, type(expected))


def test_equal_irrationals_tie():
    assert sqrt(8) == 2 * sqrt(2)
    assert not sqrt(8) < 2 * sqrt(2)
    assert len({sqrt(8), 2 * sqrt(2)}) == 1


def test_exact_forms():
    assert [exact_text(x) for x in (Fraction(18, 23), sqrt(20), ln(3))] == [
        "18/23",
        "2*sqrt(5)",
        "ln(3)",
    ]


@pytest.mark.parametrize("work", [lambda: sqrt(-1), lambda: ln(0), lambda: power(0, -1)])
def test_undefined(work):
    with pytest.raises(Undefined):
        work()


@pytest.mark.parametrize("work", [lambda: power(9, 9**9), lambda: exp(10**9)])
def test_huge_numbers_are_refused(work):
    with pytest.raises(LimitError):
        work()


@given(st.integers() | st.fractions(), (st.integers() | st.fractions()).filter(bool))
def test_a_quotient_is_the_fraction_that_python_makes(top, bottom):
    expected, found = Fraction(top) / bottom, divide(top, bottom)
    assert found.as_integer_ratio() == expected.as_integer_ratio()
    assert (hash(found), str(found), found + 1) == (hash(expected), str(expected), expected + 1)
