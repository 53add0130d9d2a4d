from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.marking.read import Unreadable
from qbank.marking.read.number import read_formula
from qbank.solver.numbers import NUMBER, Undefined

THETA = {"theta0": F(2, 7), "theta1": F(-5, 3)}
LINE = {"w": F(3, 5), "b": F(-7, 2), "x": F(11, 3), "x1": F(13, 4)}


@pytest.mark.parametrize(
    "typed",
    [
        "14*theta1 + 6theta0 - 23",
        "14θ1 + 6θ0 − 23",
        "14θ₁+6θ₀-23",
        "14 theta_1 + 6 Theta_0 - 23",
        r"$14\theta_{1} + 6\,\theta_0 - 23$",
        "14theta[1] + 6theta[0] - 23",
        "dJ/dtheta1 = 2(7theta1 + 3theta0) - 23",
        "∂J/∂θ₁ = 14·θ₁ + 6×θ₀ − 23",
        r"\frac{\partial J}{\partial \theta_1} = \frac{1}{2}(28\theta_1 + 12\theta_0 - 46)",
        "J' = 2(7θ1 + 3θ0) - 23 = 14θ1 + 6θ0 - 23.",
        "θ1 = 14θ1 + 6θ0 - 23",
    ],
)
def test_spellings_of_a_gradient(typed):
    assert read_formula(typed, list(THETA))(THETA) == 14 * F(-5, 3) + 6 * F(2, 7) - 23


@pytest.mark.parametrize(
    ("typed", "python"),
    [
        ("wx+b", lambda w, b, x, x1: w * x + b),
        ("2x1(wx₁ + b)", lambda w, b, x, x1: 2 * x1 * (w * x1 + b)),
        ("w²b - w^2x", lambda w, b, x, x1: w**2 * b - w**2 * x),
        ("-w^2", lambda w, b, x, x1: -(w**2)),
        ("(w+1)(w-1)/2", lambda w, b, x, x1: (w * w - 1) / 2),
        ("0,5W + |b|", lambda w, b, x, x1: w / 2 + abs(b)),
        ("ln(exp(x))", lambda w, b, x, x1: x),
    ],
)
def test_products_and_powers(typed, python):
    assert read_formula(typed, list(LINE))(LINE) == python(**LINE)


def test_variables_that_differ_only_in_case_stay_apart():
    assert read_formula("n/N", ["n", "N"])({"n": F(2), "N": F(5)}) == F(2, 5)


@pytest.mark.parametrize("typed", ["2z", "theta2", "theta10", "sin(theta0)", "theta"])
def test_unknown_names_list_the_variables(typed):
    with pytest.raises(Unreadable, match="theta0, theta1"):
        read_formula(typed, list(THETA))


@pytest.mark.parametrize("typed", ["1/2w", "e^2w", "w2", "2w or 3w", "2w = 3w", "2w, 3w", "w +"])
def test_unclear_formulas(typed):
    with pytest.raises(Unreadable):
        read_formula(typed, ["w"])


@pytest.mark.parametrize("typed", ["1/(w-9)", "ln(-w)", "w^w^w"])
def test_no_value_is_undefined(typed):
    formula = read_formula(typed, ["w"])
    with pytest.raises(Undefined):
        formula({"w": F(9)})


PIECES = [*"wbx0129.+-*/^()|=e_√² ", "x1", "ln", "exp", r"\frac{", "}", "{"]


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_anything_has_a_value_or_a_reason(typed):
    try:
        assert isinstance(read_formula(typed, list(LINE))(LINE), NUMBER)
    except (Unreadable, Undefined) as reason:
        assert str(reason)
