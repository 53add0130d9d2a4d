"""Compiled arithmetic, against Python's own on fractions."""

import random
import re
from fractions import Fraction

import pytest

from qbank.questions.language.formula import Formula, FormulaError
from qbank.questions.language.values import Missing, Stated
from qbank.solver.lists import dot, sum_
from qbank.solver.numbers import Undefined, sqrt

NAMES = "abcd"


def random_arithmetic(chance, depth):
    if not depth or chance.random() < 0.15:
        return chance.choice([*NAMES, *NAMES, "0", "2", "7", "0.25"])
    left, right = random_arithmetic(chance, depth - 1), random_arithmetic(chance, depth - 1)
    forms = [f"({left} {sign} {right})" for sign in "+-*/"]
    return chance.choice([*forms, *forms, f"(-{left})", f"abs({left})", f"({left} ** 2)"])


def random_number(chance):
    size = chance.choice([5, 5, 1000, 10**30])
    top, bottom = chance.randint(-size, size), chance.randint(1, size)
    return chance.choice([top, Fraction(top, bottom), Stated(top, bottom)])


def by_python(text, numbers):
    exact = re.sub(r"[\d.]+", r"Fraction('\g<0>')", text)
    return eval(exact, {"Fraction": Fraction}, {name: Fraction(x) for name, x in numbers.items()})


@pytest.mark.parametrize("seed", range(4))
def test_arithmetic_and_comparisons_agree_with_fractions(seed):
    chance, undefined = random.Random(seed), 0
    for _ in range(150):
        text = f"{random_arithmetic(chance, 4)} + a"
        if chance.random() < 0.3:
            text += f" {chance.choice(['<', '<=', '==', '!=', '>', '>='])} b / c"
        numbers = {name: random_number(chance) for name in NAMES}
        try:
            expected = by_python(text, numbers)
        except ZeroDivisionError:
            undefined += 1
            with pytest.raises(Undefined, match="divides by zero"):
                Formula(text).value(numbers)
            continue
        found = Formula(text).value(numbers)
        assert found == expected, text
        assert isinstance(found, int) == (expected.denominator == 1), text
    assert 0 < undefined < 75


def test_lists_and_tables_pair_up_by_element():
    chance = random.Random(1)
    for _ in range(100):
        text = f"{random_arithmetic(chance, 2).replace('/', '+')} + a * b"
        table = tuple(tuple(random_number(chance) for _ in range(2)) for _ in range(3))
        rows = tuple(random_number(chance) for _ in range(3))
        singles = {"c": random_number(chance), "d": random_number(chance)}
        expected = tuple(
            tuple(by_python(text, {"a": cell, "b": b, **singles}) for cell in row)
            for row, b in zip(table, rows, strict=True)
        )
        assert Formula(text).value({"a": table, "b": rows, **singles}) == expected, text


def test_a_list_may_mix_fractions_and_irrationals():
    assert Formula("x * x + 1").value({"x": (Fraction(1, 2), sqrt(2), 3)}) == (
        Fraction(5, 4),
        3,
        10,
    )


def test_a_division_by_zero_is_not_cancelled_by_a_later_one():
    with pytest.raises(Undefined, match="divides by zero"):
        Formula("a / (a / b)").value({"a": 1, "b": 0})


def test_a_missing_operand_gives_its_own_reason():
    with pytest.raises(Undefined, match="the table is empty"):
        Formula("2 * a + b").value({"a": (1, 2), "b": Missing("the table is empty")})


def test_repeated_squaring_is_refused():
    with pytest.raises(FormulaError, match="too many digits"):
        Formula("(" * 11 + "a" + " ** 2)" * 11).value({"a": 10**9})


def test_sums_and_dot_products_agree_with_fractions():
    chance = random.Random(2)
    for length in range(30):
        a, b = (tuple(random_number(chance) for _ in range(length)) for _ in "ab")
        assert sum_(a) == sum(a)
        assert dot(a, b) == sum(x * y for x, y in zip(a, b, strict=True))
