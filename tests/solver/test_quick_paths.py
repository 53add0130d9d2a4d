"""The shortcuts for rationals, against Python's own `Fraction` and `Decimal`."""

import operator
import random
from decimal import Decimal
from fractions import Fraction

from qbank.questions.language.formula import parse_formula
from qbank.questions.language.values import Stated, distinct
from qbank.solver.numbers import leading_place, sqrt

SIGNS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}


def test_formulas_agree_with_fractions_and_give_whole_numbers_as_integers():
    chance = random.Random(1)
    numbers = [
        kind(top, bottom)
        for kind in (Fraction, Stated)
        for top in (-6, 1, 4)
        for bottom in (1, 3, 8)
    ]
    for _ in range(300):
        a, b = (chance.choice([*numbers, -2, 1, 7]) for _ in "ab")
        for sign, operation in SIGNS.items():
            wanted = operation(Fraction(a), Fraction(b))
            found = parse_formula(f"a {sign} b").value({"a": a, "b": b})
            assert (found, isinstance(found, int)) == (wanted, wanted.denominator == 1)


def test_the_leading_place_is_right_on_each_side_of_a_power_of_ten():
    for digits in ("9.99", "10", "10.01", "-7", "-10"):
        for shift in range(-25, 25):
            number = Decimal(digits).scaleb(shift)
            assert leading_place(Fraction(number)) == -number.adjusted()


def test_distinct_values_keep_the_first_of_each():
    half = Fraction(1, 2)
    assert distinct([half, 2, Fraction(2, 4), Fraction(2), -half]) == (half, 2, -half)
    assert distinct([half, sqrt(2), "a", sqrt(8) / 2, half, "a"]) == (half, sqrt(2), "a")
