from dataclasses import replace

import pytest

from qbank.errors import TemplateError
from qbank.exams.format_1 import Format1Variant
from qbank.exams.sheet import IssuedPart
from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Setting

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
        ("x * 2 ** (w / y)", "3 * 2^(w/6)"),
    ],
)
def test_an_issued_formula_stands_when_the_solver_comes_to_disagree(written, issued, typed):
    then, now = (written(DESCENT.replace("(w * x - y)**2", cost)) for cost in (issued, "w + x"))
    variant = replace(
        draw_variant(now, "1"), template=then, setting=Setting(("cost",)), same_numbers=None
    )
    keys = [
        IssuedPart("1a", p.name, p.answer, p.json_value, p.exact, 1, False) for p in variant.parts
    ]
    later = Format1Variant(now, variant.draw, variant.setting, keys=keys)
    assert (marked(later, typed), marked(later, "w + 3")) == ("correct", "wrong")


def test_a_formula_may_have_decimal_commas(written):
    variant = draw_variant(written(LINE), "1")
    assert marked(variant, "", "", "3,750t + 12,500") == "blank blank correct"


def formula_question(written, formula):
    declared = 'ask = ["f"]\nstep.w = { is = "variable(\'w\')", kind = "formula" }\n'
    return draw_variant(
        written(declared + f'step.f = {{ is = "{formula}", kind = "formula" }}'), "1"
    )


@pytest.mark.parametrize(
    ("key", "typed", "status"),
    [
        ("7 * w / 3 - 16 / 3", "2.333w - 5.333", "correct"),
        ("7 * w / 3 - 16 / 3", "2.33w - 5.33", "imprecise"),
        ("7 * w / 3 - 16 / 3", "-16/3 + 2,33w", "imprecise"),
        ("7 * w / 3 - 16 / 3", "2.34w - 5.33", "wrong"),
        ("7 * w / 3 - 16 / 3", "2.33w", "wrong"),
        ("7 * w**3 / 3 + 1", "2.333w^3 + 1", "correct"),
        ("7 * w**3 / 3 + 1", "1 + 2.33w^3", "imprecise"),
        ("7 * w**3 / 3 + 1", "1 + 2.33w^2", "wrong"),
        ("ln(2) * w + 1", "0.69w + 1", "imprecise"),
        ("5 * exp(w / 3)", "5exp(0.333w)", "correct"),
        ("5 * exp(w / 3)", "5exp(0.33w)", "imprecise"),
        ("w / 30000", "0.0000333w", "correct"),
        ("w / 30000", "0", "wrong"),
        ("w / 30000", "0.0002w", "wrong"),
        ("3 * 2**(w / 5)", "3 * 2^(0.2w)", "correct"),
        ("3 * 2**(w / 5)", "3exp(w ln(2)/5)", "correct"),
        ("3 * 2**(w / 5)", "3 * 2^w", "wrong"),
        ("0.9**w", "(9/10)^w", "correct"),
        ("0.9**w", "0.9^w", "correct"),
        ("sqrt(2)**w", "2^(w/2)", "correct"),
        ("2**(w / 5.1)", "2^(0.196w)", "correct"),
    ],
)
def test_the_numbers_in_a_formula_are_marked_as_numbers_are(written, key, typed, status):
    assert marked(formula_question(written, key), typed) == status


def test_the_precision_of_a_formula_is_stated_and_explained(written):
    variant = formula_question(written, "7 * w / 3")
    assert variant.parts[0].how == "a formula, exact or to 3 decimal places"
    (coarse,), (coarser,) = (mark_question(variant, {"f": typed}) for typed in ("2.33w", "2.3w"))
    assert (coarse.credit, coarser.credit) == (0.5, 0)
    assert "too coarsely rounded" in coarse.why and "Too few digits" in coarser.why


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("(-2)**w", "only a number above 0"),
        ("w**w", "only a number above 0"),
        ("w**0.5", "must be a whole number"),
        ("2**(w + 10**9)", "too large"),
        ("abs(w)", "has no value"),
        ("round(w, 2)", "has no value"),
        ("w if w > 0 else 0", "has no value"),
    ],
)
def test_a_misused_variable_is_refused_in_plain_words(written, formula, words):
    with pytest.raises(TemplateError, match=words):
        formula_question(written, formula)
