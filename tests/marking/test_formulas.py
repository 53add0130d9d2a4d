from dataclasses import replace

import pytest

from qbank.exams.sheet import Dealt, IssuedVariant
from qbank.marking.mark import mark_question
from qbank.questions.draw import draw_variant
from qbank.questions.variant import Setting

# With x = 3 and y = 6: the cost is (3w - 6)^2, its derivative 18w - 36, and at w = 5 that is 54.
DESCENT = """
ask = ["cost", "gradient", "at_five"]
given.x = "3"
given.y = "6"
step.w = { is = "variable('w')", kind = "formula" }
step.cost = { is = "(w * x - y)**2", kind = "formula" }
step.gradient = { is = "derivative(cost, 'w')", kind = "formula" }
step.at_five = "substitute(gradient, ['w'], [5])"
"""
# The slope is 15/4 and the intercept 20 - 2 * 15/4 = 12.5.
LINE = """
ask = ["slope", "intercept", "line"]
given.rise = "15"
step.slope = "rise / 4"
step.intercept = "20 - 2 * slope"
step.line = { is = "slope * variable('t') + intercept", kind = "formula" }
mistake.no-intercept = { line = "line - intercept", say = "The intercept is missing." }
"""


def marked(variant, *answers):
    typed = dict(zip((part.name for part in variant.parts), answers, strict=True))
    return " ".join(mark.status for mark in mark_question(variant, typed))


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (("(3w-6)^2", "6(3w-6)", "54"), "correct correct correct"),
        (("(3w+6)^2", "18w+36", "126"), "wrong follow-through follow-through"),
        (("(3w+6)^2", "", "126"), "wrong blank follow-through"),
        (("(3w+6)^2", "18w-36", "54"), "wrong correct correct"),
        (("(3w-6)^2", "2(3w-6)", "18"), "correct wrong follow-through"),
        (("(3w-6)^2", "2(3w-6)", "19"), "correct wrong wrong"),
        (("", "ln(w)/2", "0.805"), "blank wrong follow-through"),
        # Marks cannot be bought with a constant, or with what is its own derivative.
        (("7w", "7", "7"), "wrong wrong wrong"),
        (("exp(w)", "exp(w)", ""), "wrong wrong blank"),
        (("", "w-5", "0"), "blank wrong wrong"),
        # What cannot be carried forward stands for the true value.
        (("2^w", "|w|", "54"), "wrong wrong correct"),
        (("(" * 15 + "9^99w" + ")^8" * 15, "18w-36", "54"), "wrong correct correct"),
    ],
)
def test_a_slip_in_a_formula_costs_marks_once(written, answers, expected):
    assert marked(draw_variant(written(DESCENT), "1"), *answers) == expected


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (("3", "14", "3t + 14"), "wrong follow-through follow-through"),
        (("3", "14", "3t + 15"), "wrong follow-through wrong"),
        (("3", "", "3t + 14"), "wrong blank follow-through"),
        (("0", "20", "20"), "wrong follow-through wrong"),
        (("3.751", "12.498", "3.751t + 12.498"), "correct correct correct"),
    ],
)
def test_a_formula_follows_from_earlier_numbers(written, answers, expected):
    assert marked(draw_variant(written(LINE), "1"), *answers) == expected


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("15/4 t + 25/2", "correct"),
        ("12.5 + 15/4t", "correct"),
        ("15/4 t", "wrong"),  # a named mistake bears the reading out
        ("15/7 t + 12.5", "unreadable"),
        ("15/(4t) + 12.5", "wrong"),
    ],
)
def test_a_fraction_before_a_variable_is_its_coefficient_if_that_fits(written, typed, status):
    assert marked(draw_variant(written(LINE), "1"), "", "", typed) == f"blank blank {status}"


@pytest.mark.parametrize(
    ("issued", "typed"),
    [
        ("w * x / 2 - y", "1.5w - 6"),
        ("exp(1) * ln(w**2 + x) + pi() / w", "e ln(w^2+3) + pi/w"),
        ("sqrt(w**2 + y) * exp(-w)", "sqrt(6+w^2)/exp(w)"),
    ],
)
def test_an_issued_formula_stands_when_the_solver_comes_to_disagree(written, issued, typed):
    then, now = (written(DESCENT.replace("(w * x - y)**2", cost)) for cost in (issued, "w + x"))
    variant = replace(draw_variant(now, "1"), template=then, setting=Setting(("cost",)))
    later = IssuedVariant(now, variant.draw, variant.setting, Dealt.of(variant).keys)
    assert (marked(later, typed), marked(later, "w + 3")) == ("correct", "wrong")


def test_a_formula_may_have_decimal_commas(written):
    variant = draw_variant(written(LINE), "1")
    assert marked(variant, "", "", "3,750t + 12,500") == "blank blank correct"
