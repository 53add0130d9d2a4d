"""The marking rules, on textbook numbers whose keys are worked in the comments."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.marking.mark import mark_question
from qbank.questions.rules import Rules
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Draw, Setting, Variant

# Accuracy 740/1000, precision 540/690 = 0.78261, recall 540/650 = 0.83077, F1 1080/1340 = 0.80597.
MATRIX = {"tp": 540, "fp": 150, "fn": 110, "tn": 200}
STORY = {"positives": 950, "negatives": 150, "tp": 900, "tn": 130}
# Means 29 and 65.2, Sxx 206, Sxy 369: slope 1.79126, intercept 13.25340.
LINE = {"x": [21, 24, 28, 33, 39], "y": [50, 58, 61, 75, 82]}


@pytest.fixture(scope="module")
def marks(bank):
    def mark(id, pinned, rules=Rules(), parts=None, **typed):  # noqa: B008
        setting = Setting(parts or tuple(typed), rules, pinned=pinned)
        return mark_question(draw_variant(bank.get(id), "1", setting=setting), typed)

    return mark


def statuses(marks):
    return " ".join(mark.status for mark in marks)


RIGHT = (
    "0.783|0.782|.7826|18/23|540/(540+150)|78.3%|78.3 %|78.3|0,783|7.83e-1|7.83×10^-1|"
    r"precision = 0.783|540/690 = 0.78|≈0.783|0.783.|\frac{18}{23}|०.७८३"
)
UNREADABLE = "0.7 or 0.8|1 2|1/0|tp/(tp+fp)|540/690 = 0.873|9^9^9|nan|2026-03-04|04-Mar"


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        *((typed, "correct") for typed in RIGHT.split("|")),
        *((typed, "imprecise") for typed in ("0.78", "78%", "0.780")),
        *((typed, "wrong") for typed in ("0.784", "-0.783", "0.8", "0.831", "0", "0.79")),
        *((typed, "unreadable") for typed in UNREADABLE.split("|")),
        *((typed, "blank") for typed in ("", " ", "-", "—")),
    ],
)
def test_one_answer(marks, typed, status):
    (mark,) = marks("confusion-matrix", MATRIX, precision=typed)
    assert mark.status == status
    assert mark.credit == {"correct": 1, "imprecise": Fraction(1, 2)}.get(status, 0)
    assert mark.accepted == "0.782 to 0.783"


@pytest.mark.parametrize(
    ("typed", "status"),
    [("0.739", "correct"), ("0.741", "correct"), ("74%", "correct"), ("0.7411", "wrong")],
)
def test_the_bounds_are_included(marks, typed, status):
    assert statuses(marks("confusion-matrix", MATRIX, accuracy=typed)) == status


@pytest.mark.parametrize(
    ("typed", "words"),
    [("0.8", "Too few digits"), ("0.831", "this is the recall"), ("-0.783", "sign")],
)
def test_a_wrong_answer_is_explained(marks, typed, words):
    assert words in marks("confusion-matrix", MATRIX, precision=typed)[0].why


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("0.700 0.831 0.760", "wrong correct follow-through"),  # 2 × .7 × .831 / 1.531 = 0.7599
        ("1 1 1", "wrong wrong wrong"),
        ("0.5 0.5 0.5", "wrong wrong wrong"),
        ("0.5 0.5001 0.5", "wrong wrong wrong"),
        ("0 0 0", "wrong wrong wrong"),
        ("- - 0.806", "blank blank correct"),
        ("0.700 - 0.760", "wrong blank follow-through"),
        ("0.700 ?? 0.760", "wrong unreadable follow-through"),
        ("-0.2 0.831 -0.527", "wrong correct wrong"),  # −0.3324 / 0.631, but P is out of range
        ("70 83.1 76.0", "wrong correct follow-through"),
    ],
)
def test_follow_through(marks, typed, expected):
    answers = dict(zip(("precision", "recall", "f1"), typed.split(), strict=True))
    assert statuses(marks("confusion-matrix", MATRIX, **answers)) == expected


def test_follow_through_ignores_the_order_on_the_sheet(marks):
    marked = marks("confusion-matrix", MATRIX, f1="0.760", precision="0.700", recall="0.831")
    assert statuses(marked) == "follow-through wrong correct"


def test_the_other_answers_tell_two_mistakes_apart(marks):
    swapped = {"precision": "0.831", "recall": "0.783"}
    alone = marks("confusion-matrix", MATRIX, **swapped, fpr="0.429")
    transposed = marks("confusion-matrix", MATRIX, **swapped, fpr="0.355")  # 110 / 310
    assert [mark.mistake for mark in alone] == ["precision-recall-swapped"] * 2 + [None]
    assert {mark.mistake for mark in transposed} == {"axes-misread"}


def test_a_mistake_is_named_on_the_students_own_numbers(marks):
    marked = marks("confusion-matrix", MATRIX, precision="0.5", recall="0.831", f1="0.6655")
    assert marked[2].mistake == "plain-mean"


@pytest.mark.parametrize(
    ("typed", "status"),
    [("50", "correct"), ("50.0", "correct"), ("51", "wrong"), ("50.001", "wrong")],
)
def test_counts_are_exact(marks, typed, status):
    assert statuses(marks("confusion-story", STORY, fn=typed)) == status


def test_the_other_class_taken_as_positive(marks):
    (mark,) = marks("confusion-story", STORY, precision="0.722")  # 130 / 180
    assert (mark.status, mark.mistake) == ("wrong", "other-class-positive")


@pytest.mark.parametrize(
    ("table", "typed", "expected"),
    [
        ([[4, 8], [6, 72]], "- - 0.276", "blank blank correct"),
        ([[4, 8], [6, 72]], "- - 0.274", "blank blank correct"),  # (.844 − .785) / .215
        ([[4, 8], [6, 72]], "- - 0.269", "blank blank wrong"),
        ([[4, 8], [6, 72]], "0.84 0.79 0.238", "imprecise imprecise follow-through"),
        ([[4, 8], [6, 72]], "0.844 1 0.5", "correct wrong wrong"),
        ([[4, 8], [6, 72]], "0.845 0.785 0.279", "correct correct correct"),
        ([[4, 8], [6, 72]], "- - 27.6", "blank blank wrong"),
        ([[10, 20], [30, 15]], "- - −0.316", "blank blank correct"),
        ([[10, 20], [30, 15]], "- - –0.316", "blank blank correct"),
        ([[10, 20], [30, 15]], "- - 0.316", "blank blank wrong"),
        ([[10, 10], [20, 20]], "- - 0", "blank blank correct"),
        ([[10, 10], [20, 20]], "- - -0.000", "blank blank correct"),
    ],
)
def test_kappa(marks, table, typed, expected):
    answers = dict(zip(("po", "pe", "kappa"), typed.split(), strict=True))
    assert statuses(marks("kappa", {"table": table}, **answers)) == expected


@pytest.mark.parametrize(
    ("kappa", "band", "expected"),
    [
        ("0.276", "FAIR", "correct correct"),
        ("0.276", "c", "correct correct"),
        ("0.5", "moderate", "wrong follow-through"),
        ("0.5", "slight", "wrong wrong"),
        ("7", "almost perfect", "wrong wrong"),
        ("0.276", "B, C", "correct unreadable"),
    ],
)
def test_a_choice_follows_through(marks, kappa, band, expected):
    marked = marks("kappa", {"table": [[4, 8], [6, 72]]}, kappa=kappa, band=band)
    assert statuses(marked) == expected


@pytest.mark.parametrize(
    ("slope", "intercept", "expected", "mistakes"),
    [
        ("1.791", "13.253", "correct correct", [None, None]),
        ("1,791", "13.261", "correct correct", [None, None]),
        ("-", "13.261", "blank correct", [None, None]),
        ("0.558", "49.018", "wrong follow-through", ["slope-inverted", None]),
        # 65.2 − 29 × 206/369, with the mistaken slope left in the calculator
        ("0.558", "49.010", "wrong follow-through", ["slope-inverted", None]),
        ("1.791", "34.409", "correct wrong", [None, "intercept-subtracted"]),
        ("179.1", "", "wrong blank", [None, None]),
        ("1.79", "13.3", "imprecise imprecise", [None, None]),
        ("1.791", "13.257", "correct wrong", [None, None]),
    ],
)
def test_regression(marks, slope, intercept, expected, mistakes):
    marked = marks("linear-regression", LINE, slope=slope, intercept=intercept)
    assert statuses(marked) == expected
    assert [mark.mistake for mark in marked] == mistakes


@pytest.mark.parametrize("intercept", ["13.267", "49.018"])
def test_follow_through_passes_over_a_blank(marks, intercept):
    # With Sxx 661.3 the slope would be 0.55799; with ȳ 65.214 the intercept is 13.267.
    slip = {"y_mean": "65.214"} if intercept == "13.267" else {"sxx": "661.3"}
    marked = marks("linear-regression", LINE, **slip, slope="", intercept=intercept)
    assert statuses(marked) == "wrong blank follow-through"


@pytest.mark.parametrize(
    ("rules", "typed", "status", "credit"),
    [
        (Rules(places=2), "0.78", "correct", 1),
        (Rules(places=2), "0.8", "imprecise", Fraction(1, 2)),
        (Rules(tolerance=Fraction(1, 100)), "0.79", "correct", 1),
        (Rules(tolerance=Fraction(0)), "0.783", "correct", 1),
        (Rules(tolerance=Fraction(0)), "0.782", "wrong", 0),
        (Rules(relative_tolerance=Fraction(5, 100)), "0.82", "correct", 1),
        (Rules(relative_tolerance=Fraction(5, 100)), "0.823", "wrong", 0),
        (Rules(tolerance=Fraction(1)), "0", "wrong", 0),
        (Rules(imprecise=Fraction(3, 4)), "0.78", "imprecise", Fraction(3, 4)),
    ],
)
def test_an_exam_changes_the_rules(marks, rules, typed, status, credit):
    (mark,) = marks("confusion-matrix", MATRIX, rules, precision=typed)
    assert (mark.status, mark.credit) == (status, credit)


def test_the_status_with_more_credit_stands(marks):
    # From P = 0.79 and R = 0.831, F1 is 0.80998; and 0.81 is also the key to two places.
    typed = {"precision": "0.79", "recall": "0.831", "f1": "0.81"}
    assert marks("confusion-matrix", MATRIX, **typed)[2].status == "follow-through"
    stingy = Rules(follow_through=Fraction(1, 4))
    assert marks("confusion-matrix", MATRIX, stingy, **typed)[2].status == "imprecise"


@pytest.mark.parametrize("typed", ["0.62", "0.63"])
def test_a_tie_rounds_either_way(marks, typed):
    counts = {"tp": 5, "fp": 3, "fn": 1, "tn": 1}  # precision 0.625
    assert statuses(marks("confusion-matrix", counts, precision=typed)) == "imprecise"


def test_a_tiny_key_is_asked_to_more_places(marks):
    counts = {"tp": 5, "fp": 1, "fn": 1, "tn": 9999}  # FPR 0.0001
    assert statuses(marks("confusion-matrix", counts, fpr="0")) == "wrong"
    assert marks("confusion-matrix", counts, fpr="0.0001")[0].accepted == "0.000099 to 0.000101"


@settings(max_examples=60)
@given(st.integers(0, 1000), st.integers(0, 1000), st.integers(0, 1000))
def test_the_key_earns_full_marks_whatever_came_before(marks, precision, recall, f1):
    before = {"precision": str(precision / 1000), "recall": str(recall / 1000)}
    best = marks("confusion-matrix", MATRIX, **before, f1="0.806")[2]
    other = marks("confusion-matrix", MATRIX, **before, f1=str(f1 / 1000))[2]
    assert best.credit == 1 >= other.credit


@settings(max_examples=60)
@given(st.integers(-3000, 3000), st.integers(0, 100))
def test_a_nearer_answer_in_full_never_earns_less(marks, offset, percent):
    def credit(millionths):
        typed = f"540/690 + ({millionths})/1000000"
        return marks("confusion-matrix", MATRIX, precision=typed)[0].credit

    assert credit(int(offset * percent / 100)) >= credit(offset) == (abs(offset) <= 1000)


def test_a_letter_alone_convicts_of_no_mistake(marks):
    # po − pe = 0.060 would be "slight", but this student's kappa was not that.
    marked = marks("kappa", {"table": [[4, 8], [6, 72]]}, kappa="0.5", band="slight")
    assert [mark.mistake for mark in marked] == [None, None]


@pytest.mark.parametrize("typed", ["47.619", "47.633", "47.667", "47.571", "47.614", "47.642"])
def test_each_step_may_be_kept_exact_or_rounded(written, typed):
    # 1000 × 1/3 × 1/7, then with 0.1429, 0.143, 0.333 or 0.3333 alone; 47.642 is no such route.
    steps = 'step.a = "1 / 3"\nstep.b = "1 / 7"\nstep.z = "1000 * a * b"'
    variant = draw_variant(written(f'ask = ["z"]\n{steps}'), "1")
    assert (mark_question(variant, {"z": typed})[0].status == "correct") == (typed != "47.642")


@pytest.mark.parametrize("formula", ["sum(x / 3)", "dot(x, x / 3)", "9 * mean(x / 3)"])
def test_the_terms_of_a_sum_may_be_rounded(written, formula):
    # Ten thirds are 3.333, but ten times 0.333 is 3.33; nine times their mean is 3, or 2.997.
    declaration = f'ask = ["z"]\ngiven.x = "repeat(1, 10)"\nstep.z = "{formula} + 0.004"'
    variant = draw_variant(written(declaration), "1")
    by_hand, beyond = ("3.001", "2.999") if "mean" in formula else ("3.334", "3.332")
    marked = [mark_question(variant, {"z": typed})[0] for typed in (by_hand, beyond)]
    assert statuses(marked) == "correct wrong"


def test_a_vanishing_key_is_printed_with_a_power_of_ten(written):
    template = written('ask = ["z"]\ngiven.x = "1"\nstep.z = "exp(-x)"')
    variant = draw_variant(template, "1", setting=Setting(pinned={"x": 100}))
    assert variant.parts[0].answer == f"{math.exp(-100):.2e}" == "3.72e-44"
    assert statuses(mark_question(variant, {"z": "3.72e-44"})) == "correct"
    assert statuses(mark_question(variant, {"z": "0"})) == "wrong"


@pytest.mark.parametrize("slope", ["360/206", "1.74757", "1.7476", "1.748"])
def test_an_own_answer_may_be_carried_on_rounded(marks, slope):
    # With Sxy 360 the slope is 1.74757, and 65.2 - 1.748 * 29 = 14.508; unrounded, it is 14.520.
    found = marks("linear-regression", LINE, sxy="360", slope=slope, intercept="14.508")
    assert statuses(found) == "wrong follow-through follow-through"
    found = marks("linear-regression", LINE, sxy="360", slope=slope, intercept="14.514")
    assert found[2].status == "wrong"


@pytest.mark.parametrize(
    ("formula", "typed", "status"),
    [
        # With a = 0.4, b is 0.05714…, which may be carried on as 0.057, 0.0571 or 0.05714.
        *(("1000 * b", typed, "follow-through") for typed in ("57.143", "57", "57.1", "57.14")),
        ("1000 * b", "57.12", "wrong"),
        # Here 0.057 gives no result, and 0.0571 gives one far from the exact 7,000.
        *(("1 / (b - 0.057)", typed, "follow-through") for typed in ("7000", "10000", "7142.857")),
        ("1 / (b - 0.057)", "9000", "wrong"),
    ],
)
def test_follow_through_may_be_rounded_to_more_places(written, formula, typed, status):
    steps = f'step.a = "1 / 3"\nstep.b = "a / 7"\nstep.z = "{formula}"'
    # Without the wider credit, no answer follows merely from digits that 0.4 might hide.
    variant = Variant(written(f'ask = ["a", "z"]\n{steps}'), Draw(), Setting(wider_credit=False))
    assert statuses(mark_question(variant, {"a": "0.4", "z": typed})) == f"wrong {status}"


def test_an_unknown_label_is_told_which_there_are(written):
    step = """step.z = { is = "'ill'", kind = "label", options = ["ill", "healthy"] }"""
    (mark,) = mark_question(draw_variant(written(f'ask = ["z"]\n{step}'), "1"), {"z": "sick"})
    assert mark.status == "unreadable" and "healthy, ill" in mark.why


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        *[(f"{words} overfitting", "correct") for words in ("The model is", "they are called")],
        ("overfitting of the model", "unreadable"),
        ("It overfits", "unreadable"),
        ("the tree has overfitted", "unreadable"),
        ("not overfitting", "wrong"),
        ("the model is underfitting", "wrong"),
        ("something else entirely", "wrong"),
    ],
)
def test_a_term_inside_a_phrase_is_never_simply_wrong(written, typed, status):
    right = '{ text = "overfitting", right = true, why = "Yes." }'
    options = f'[{right}, {{ text = "underfitting", why = "No." }}]'
    template = written(f'kind = "concept"\nform = "term"\noption = {options}')
    assert statuses(mark_question(draw_variant(template, "1"), {"answer": typed})) == status


@pytest.mark.parametrize(
    ("id", "pinned", "typed"),
    [
        ("confusion-matrix", MATRIX, {"fpr": "0.3", "tnr": "0.7"}),
        ("confusion-matrix", MATRIX, {"tpr": "0.42", "fnr": "0.58"}),
        # With FN 60 and FP 20, the cells give 1030/1110 = 0.928.
        ("confusion-story", STORY, {"fn": "60", "accuracy": "0.928"}),
        # The sum of xy is 9823, and 9823 - 5 * 28 * 65.2 = 695.
        ("linear-regression", LINE, {"x_mean": "28", "sxy": "695"}),
    ],
)
def test_a_slip_is_followed_through_another_right_formula(marks, id, pinned, typed):
    assert statuses(marks(id, pinned, **typed)) == "wrong follow-through"


def test_rounding_is_followed_through_another_right_formula(marks):
    # Distances 2, √8 and √10 give weights 0.5, 0.354 and 0.316, which add up to 1.170.
    pinned = {"X": [[2, 0], [2, 2], [3, 1], [9, 9]], "y": [68, 65, 61, 1], "query": [0, 0], "k": 3}
    by_hand = (68 / 2 + 65 / 2.828 + 61 / 3.162) / 1.170
    found = marks("knn-regression", pinned, weighted_prediction=f"{by_hand:.3f}")
    assert statuses(found) == "correct"


def test_a_step_that_was_worked_rightly_is_not_blamed(bank, marks):
    # The score is 1.3, so for class -1 the hinge loss is 2.3; from -1.3 it is 0.
    pinned = {"w": [1, 2], "x": [1, 1], "b": -1.7, "y": -1}
    _, hinge = marks("svm-margin", pinned, score="-1.3", hinge="0")
    assert (hinge.status, hinge.mistake) == ("wrong", None)
    assert marks("svm-margin", pinned, score="1.3", hinge="0")[1].mistake


@pytest.mark.parametrize("typed", ["68.4%", "68.4 per cent", "342/5 = 68.4%"])
@pytest.mark.parametrize(("unit", "status"), [("per cent", "correct"), ("metres", "wrong")])
def test_per_cent_may_be_the_questions_own_unit(written, typed, unit, status):
    template = written('ask = ["z"]\nstep.z = "342 / 5"', f"Find it, in {unit}.")
    assert statuses(mark_question(draw_variant(template, "1"), {"z": typed})) == status


def test_a_cube_root_may_be_taken_as_a_rounded_power(marks):
    pinned = {"a": [9, 1, 4], "b": [2, 6, 4], "p": 3}
    by_hand = (7**3 + 5**3) ** 0.333
    assert abs(by_hand - 468 ** (1 / 3)) > 0.01
    assert statuses(marks("distances", pinned, minkowski=f"{by_hand:.3f}")) == "correct"
