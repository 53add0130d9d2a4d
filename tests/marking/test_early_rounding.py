"""The many ways of rounding too early. Each answer is worked out here as a student would."""

from math import floor, log, log10, sqrt

import pytest

import qbank
from qbank.questions.variant.draw import draw_variant

GIVENS = 'ask = ["z"]\ngiven.a = "47"\ngiven.b = "83"\ngiven.c = "29"\ngiven.p = "0.3471"\n'
SHARES = 'step.u = "a / b"\nstep.v = "c / a"\nstep.z = "9 * u + 7 * v"'
U, V = 47 / 83, 29 / 47


def cut(x, places):
    return floor(x * 10**places) / 10**places


def mark_of(written, steps, value):
    return qbank.mark(draw_variant(written(GIVENS + steps), "1"), {"z": f"{value:.3f}"})["z"]


@pytest.mark.parametrize(
    ("steps", "value", "says"),
    [
        (SHARES, 9 * cut(U, 2) + 7 * cut(V, 2), "cut $u$ and $v$ short at 2 decimal places"),
        (SHARES, 9 * round(U, 2) + 7 * round(V, 1), "$u$ to 2 decimal places, and $v$ to 1"),
        ('step.z = "a * p"', 47 * 0.35, "rounded $p$ to 2 decimal places"),
        ('step.z = "900 / sqrt(a * b)"', 900 / (6.9 * 9.1), "each square root to 1"),
        ('step.z = "sqrt(a**2 / c)"', 47 / round(sqrt(29), 1), "a square root to 1"),
        ('step.z = "log2(b)"', round(log(83), 2) / 0.69, "each logarithm to 2"),
        ('step.z = "log2(c)"', round(log10(29), 2) / 0.30, "each logarithm to 2"),
        ('step.z = "tanh(a / 47)"', (2.7 - 0.4) / (2.7 + 0.4), "each exponential to 1"),
        ('step.z = "exp(a / 10)"', 2.72**4.7, "$e$ to 2"),
        ('step.z = "b / (c - 22)"', 83 * round(1 / 7, 2), "one over the divisor to 2"),
        ('step.z = "a * c / b"', round(U, 2) * 29, "a quotient to 2"),
        ('step.z = "(a + b) / c * 7"', (1.62 + 2.86) * 7, "2 decimal places"),
        ('step.z = "b * ln(a) / ln(c)"', 83 * round(log(47), 2) / round(log(29), 2), "2 decimal"),
        (
            'step.w = "[a, 900, 3] / 7"\nstep.z = "w[0] * w[1] * w[2]"',
            6.71 * 129 * 0.429,
            "3 significant digits",
        ),
    ],
)
def test_each_way_is_named_and_is_imprecise(written, steps, value, says):
    mark = mark_of(written, steps, value)
    assert (mark.status, mark.mistake) == ("imprecise", "derived:rounded-early")
    assert says in mark.why


def test_an_answer_is_carried_on_from_the_calculators_digits(written):
    source = 'ask = ["u", "z"]\ngiven.a = "13"\nstep.u = "2 / sqrt(a)"\nstep.z = "u * 23"'
    typed = {"u": "0.555", "z": f"{0.55 * 23:.3f}"}  # u is 0.5547
    mark = qbank.mark(draw_variant(written(source), "1"), typed)["z"]
    assert mark.status == "imprecise" and "rounded $u$ to 2 decimal places" in mark.why


X = [33, 36, 49, 57, 55, 41, 36]
MEAN = sum(X) / 7


@pytest.mark.parametrize(
    ("id", "givens", "part", "value"),
    [
        (
            "summary-statistics",
            {"x": X, "treat_as": "population"},
            "variance",
            (sum(x * x for x in X) - 7 * round(MEAN, 2) ** 2) / 7,
        ),
        (
            "correlation",
            {"x": [1, 3, 9, 10, 17], "y": [76, 71, 70, 69, 49]},
            "r",
            -238 / (round(sqrt(160), 1) * round(sqrt(434), 1)),
        ),
        (
            "tf-idf",
            {"documents": 1000, "containing": [43], "log": "log2"},
            "idf[0]",
            round(log(1000 / 43), 2) / round(log(2), 2),
        ),
        (
            "confusion-matrix",
            {"tp": 540, "fp": 150, "fn": 110, "tn": 217},
            "f1",
            round(2 * 0.783 * 0.831, 2) / round(0.783 + 0.831, 1),
        ),
    ],
)
def test_routes_that_a_template_does_not_take(id, givens, part, value):
    mark = qbank.mark(qbank.solve(id, **givens), {part: f"{value:.3f}"})[part]
    assert (mark.status, mark.mistake) == ("imprecise", "derived:rounded-early")


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        (f"{0.37 + 0.18 + 0.21:.2f}", "imprecise"),
        ("0.73", "wrong"),
        ("0.8", "wrong"),
    ],
)
def test_working_to_two_places_throughout_earns_part_credit(typed, status):
    """The branches' shares are 24, 10 and 14 of 48, and their entropies 0.738, 0.881 and 0.750."""
    variant = qbank.solve("information-gain", counts=[[19, 5], [3, 7], [3, 11]])
    assert qbank.mark(variant, {"entropy_after": typed})["entropy_after"].status == status


@pytest.mark.parametrize(
    ("id", "givens", "part", "value"),
    [
        # The equations are 4a + 24b = 60 and 24a + 190b = 431, so b is 71/46.
        (
            "least-squares-basis",
            {"x": [2, 4, 7, 11], "y": [9, 12, 16, 23], "basis": [1, "x"]},
            "weights[0]",
            (60 - 24 * 1.543) / 4,
        ),
        ("log-loss", {"labels": [1], "probabilities": [0.77]}, "losses[0]", 2.303 * 0.114),
        # The mean is 31/3, and the squares add up to 339.
        (
            "regression-tree",
            {"X": [[1], [2], [3]], "y": [7, 11, 13]},
            "before",
            339 - 3 * 10.333**2,
        ),
    ],
)
def test_a_textbooks_other_method_may_be_rounded_to_the_places_asked(id, givens, part, value):
    variant = qbank.solve(id, **givens)
    (key,) = (float(each.number) for each in variant.parts if each.name == part)
    assert abs(round(value, 3) - key) > 0.001
    assert qbank.mark(variant, {part: f"{value:.3f}"})[part].status == "correct"
