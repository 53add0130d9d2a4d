"""A key too small for the decimal places is asked for, and marked, to three significant digits."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbank.marking.mark import mark_question
from qbank.questions.rules import Rules
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import solution_text
from qbank.questions.variant.variant import Setting
from qbank.render.lms.answers import bands
from qbank.render.paper.instructions import how_to_answer, marking_rules
from qbank.render.paper.paper import Sheet, problem_of
from qbank.render.paper.wording import Wording

PRODUCT = """
ask = ["joint"]
given.a = "integer(1, 9)"
given.b = "integer(1, 9)"
step.first = "a / 7"
step.second = "b / 3"
step.joint = "first * second"
step.doubled = "2 * joint"
step.share = "first / (first + second)"
"""
# first = 0.000142857… and second = 0.000866666…, so joint = 1.238095…e-7.
TINY = {"a": 0.001, "b": 0.0026}


@pytest.fixture(scope="module")
def product(written):
    def variant(pinned=TINY, parts=(), **rules):
        setting = Setting(parts, Rules(**rules), pinned=pinned)
        return draw_variant(written(PRODUCT), "1", setting=setting)

    return variant


def statuses(variant, *answers):
    typed = dict(zip((part.name for part in variant.parts), answers, strict=True))
    return " ".join(mark.status for mark in mark_question(variant, typed))


def issued_to_places(variant):
    """The variant as on a sheet that asked for every key to decimal places."""
    return replace(variant, setting=replace(variant.setting, significant=False))


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("1.24e-7", "correct"),
        ("0.000000123", "correct"),
        ("1.238×10^-7", "correct"),
        ("1.2e-7", "imprecise"),
        ("1e-7", "wrong"),
        ("1.3e-7", "wrong"),
        ("9e-8", "wrong"),  # 0.0001 × 0.0009, from steps rounded to four places
        ("0", "wrong"),
        ("0.000", "wrong"),
        ("0.001", "wrong"),
    ],
)
def test_only_values_near_the_key_earn_marks(product, typed, status):
    assert statuses(product(), typed) == status


def test_steps_may_be_rounded_to_three_significant_digits(product):
    # 0.000101 × 0.000953 = 9.625e-8, and the exact product is 9.67e-8.
    variant = product({"a": 0.00071, "b": 0.00286})
    assert (variant.parts[0].answer, statuses(variant, "9.63e-8")) == ("0.0000000967", "correct")


def test_an_ordinary_key_is_not_reached_through_a_step_rounded_to_zero(product):
    # The share is 0.866…/(0.866… + 0.142…) = 0.858; to three places it would be 0.001/0.001.
    variant = product({"a": 0.0060667, "b": 0.0004286}, ("share",))
    assert [statuses(variant, typed) for typed in ("0.858", "1")] == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (("1.24e-7", "2.48e-7"), "correct correct"),
        (("1.24e-7", "0"), "correct wrong"),
        (("3.33e-12", "6.66e-12"), "wrong follow-through"),
        (("3.33e-12", "7.66e-12"), "wrong wrong"),
    ],
)
def test_following_through_keeps_the_digits(product, answers, expected):
    assert statuses(product(parts=("joint", "doubled")), *answers) == expected


@given(
    st.integers(100, 999),
    st.integers(5, 30),
    st.sampled_from([None, Fraction(1, 500), Fraction(1, 2)]),
    st.sampled_from([0, 0.01, 0.45, 1.6, 2, 100, -1]),
)
def test_zero_and_far_values_never_earn_marks(product, digits, power, tolerance, factor):
    key = digits * 10.0**-power
    variant = product({"a": float(f"{7 * digits}e-{power}"), "b": 3}, tolerance=tolerance)
    assert statuses(variant, f"{digits}e-{power}") == "correct"
    assert statuses(variant, f"{key * factor:.4e}") == "wrong"
    if power < 17 and factor != 1.6 and factor != 2:  # the key rounded as asked may be that far
        assert statuses(issued_to_places(variant), f"{key * factor:.4e}") == "wrong"


def test_the_sheet_feedback_and_working_say_so(product):
    variant = product()
    problem = problem_of(variant, 1, 1)
    rules = " ".join(marking_rules(Wording(), Sheet("", "", "V1", (problem,))))
    assert how_to_answer(Wording(), problem.parts[0].part) == "3 significant digits"
    assert "to 3 significant digits" in rules and "within 1 in the last digit" in rules
    assert "0.000000001" not in rules
    assert "3 significant digits" in mark_question(variant, {"joint": "1.2e-7"})[0].why
    assert r"\approx 0.000000124$" in solution_text(variant)


def test_an_export_accepts_only_values_near_the_key(product):
    variant = product(tolerance=Fraction(1, 100))
    found = bands(variant, variant.parts[0])
    assert found and all(1.1e-7 < band.low <= band.high < 1.4e-7 for band in found)


def test_an_issued_sheet_is_marked_to_the_places_that_it_asked_for(product):
    variant = issued_to_places(product())
    assert variant.parts[0].how == "8 decimal places"
    found = [statuses(variant, typed) for typed in ("0.00000012", "1.3e-7", "0", "9e-8")]
    assert found == ["correct", "correct", "wrong", "wrong"]
    # 0.0043 was asked for to three places.
    assert statuses(issued_to_places(product({"a": 0.0301, "b": 3})), "0.004") == "correct"


def test_a_textbook_density_product(bank):
    pinned = {"means": [[10, 50], [12, 20]], "sds": [[1, 5], [2, 4]], "query": [11, 22]}
    setting = Setting(("score[0]",), pinned=pinned | {"priors": [0.5, 0.5]})
    variant = draw_variant(bank.get("gaussian-naive-bayes"), "1", setting=setting)
    key = 0.5 * math.exp(-(1**2 + 5.6**2) / 2) / (2 * math.pi * 5)
    for sheet in (variant, issued_to_places(variant)):
        found = [statuses(sheet, f"{key * factor:.2e}") for factor in (1, 0, 1.6)]
        assert found == ["correct", "wrong", "wrong"]
    chosen = draw_variant(variant.template, "1", setting=replace(setting, as_choice=True))
    (right,) = (option for option in chosen.parts[0].options if option.right)
    assert float(right.text) == pytest.approx(key, rel=0.005)
    assert len({float(option.text) for option in chosen.parts[0].options}) == 4
