"""Units, labels, remarks and vectors, as the quiz and exams both read them."""

import pytest

from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant

# The depth is 24, the centres (9.5, 7.5) and (1, 2), and the weights 3.86 and 1.8.
SURVEY = r"""
ask = ["depth", "centre", "theta", "side"]
given.x = "choice([12])"
step.depth = { is = "2 * x", name = "depth" }
step.centre = { is = "[x - 2.5, x - 4.5, x - 11, x - 10]", name = "centre", columns = "2" }
step.theta = { is = "[x - 8.14, x - 10.2]", name = "weight", ask = 'New $\theta_{<< i >>}$' }
step.side = { is = "11 - x", name = "class", kind = "label", options = "[1, -1]" }
"""
TEXT = (
    "The flats stand << x >> m apart, and cost so many thousands. The second has more room. "
    "Tell ripe melons (class $+1$) from unripe ones (class $-1$)."
)
R, W, U, B = "correct", "wrong", "unreadable", "blank"


@pytest.fixture(scope="module")
def statuses(written):
    variant = draw_variant(written(SURVEY, TEXT), "1")
    return lambda typed: {mark.part: mark.status for mark in mark_question(variant, typed)}


@pytest.mark.parametrize(
    "typed",
    ["24 m", "24m", "24 metres", "24 flats", "24 Flats.", "24 (m)", "2*12 m", "depth = 24 m",
     "24 (appears twice)", "24 (appears 3 times)", "24 m (twice the gap)", "24, the gap twice",
     "24 because it is twice the gap", "24 thousand", "24 so it is deep", "24 flats a room"],
)  # fmt: skip
def test_the_questions_own_words_and_remarks_are_passed_over(statuses, typed):
    assert statuses({"depth": typed})["depth"] == R
    assert statuses({"depth": typed.replace("24", "31").replace("12", "17")})["depth"] == W


@pytest.mark.parametrize(
    "typed",
    ["24 (or 25)", "24 (maybe less)", "24 km", "24 cm", "24 (km)", "24 (in feet)", "24 million",
     "24 k", "24 squared", "24 (squared)", "24 (negative)", "24 (twenty)", "24 (25 if rounded)",
     "24 more", "24 bananas", "24 (x)", "24 (not sure)", "24 flats 25", "24 (in millions)"],
)  # fmt: skip
def test_words_that_could_change_the_value_go_to_a_person(statuses, typed):
    assert statuses({"depth": typed})["depth"] == U


@pytest.mark.parametrize(
    ("typed", "status"), [("24 X-rays", R), ("24 x-ray", R), ("1 (G)", W), ("24 X", U)]
)
def test_a_capital_letter_may_be_part_of_a_word_or_name_a_point(written, typed, status):
    variant = draw_variant(written(SURVEY, "There are << x >> X-rays."), "1")
    assert mark_question(variant, {"depth": typed})[0].status == status


def test_m_is_no_unit_where_the_question_has_no_metres(written):
    variant = draw_variant(written(SURVEY, "There are $m$ rows, and << x >> columns."), "1")
    assert mark_question(variant, {"depth": "24 m"})[0].status == U


@pytest.mark.parametrize(
    ("typed", "status"),
    [("unripe", R), ("Unripe melon", R), ("-1 (unripe)", R), ("unripe (-1)", R), ("ripe", W),
     ("-1 (the score is small)", R), ("-1 (ripe)", U), ("ripe or unripe", U), ("melons", U)],
)  # fmt: skip
def test_a_class_may_be_given_by_the_questions_name_for_it(statuses, typed, status):
    assert statuses({"side": typed})["side"] == status


@pytest.mark.parametrize(
    ("typed", "expected"),
    [("(9.5, 7.5)", [R, R, B, B]), ("9.5, 7.5", [R, R, B, B]), ("[9.5 7.5]", [R, R, B, B]),
     ("c1 = (19/2,15/2)", [R, R, B, B]), ("(9,5; 7,5)", [R, R, B, B]), ("(7.5, 8.5)", [W, W, B, B]),
     ("(7.5, 9.5)", [W, "repeated", B, B]),
     ("x = 9.5, y = 7.5", [R, R, B, B]), ("[[9.5, 7.5], [1, 2]]", [R] * 4),
     ("(9.5, 7.5), (1, 2)", [R] * 4), ("9,5", [R, B, B, B]), ("(9.5, 7.5, 1)", [U, B, B, B]),
     ("y = 7.5, x = 9.5", [U, B, B, B]), ("9.5 or 7.5", [U, B, B, B])],
)  # fmt: skip
def test_a_row_or_a_table_in_its_first_box(statuses, typed, expected):
    found = statuses({"centre[0]": typed})
    assert [found[f"centre[{index}]"] for index in range(4)] == expected


@pytest.mark.parametrize("typed", ["theta0 = 3.86, theta1 = 1.8", "θ₁ = 1.8 and θ₀ = 3.86"])
def test_named_items_go_to_their_own_parts(statuses, typed):
    found = statuses({"theta[0]": typed})
    assert (found["theta[0]"], found["theta[1]"]) == (R, R)


@pytest.mark.parametrize(
    ("second", "expected"), [("1.80", (R, R)), ("(3.86, 1.8)", (R, R)), ("7", (U, W))]
)
def test_a_vector_never_overrules_a_later_box(statuses, second, expected):
    found = statuses({"theta[0]": "(3.86, 1.8)", "theta[1]": second})
    assert (found["theta[0]"], found["theta[1]"]) == expected


def test_two_values_for_a_single_number_are_no_vector(statuses):
    found = statuses({"depth": "24, 9.5"})
    assert (found["depth"], found["centre[0]"]) == (U, B)


def test_initials_pick_an_option_and_a_wrong_ones_reason_names_it(written):
    options = """kind = "concept"
    option = [{ text = "True negative", right = true, why = "Rightly cleared." },
              { text = "False negative", why = "It is a miss." }]"""
    variant = draw_variant(written(options), "1")
    letter = {option.right: option.letter for option in variant.parts[0].options}

    def mark(typed):
        return mark_question(variant, {"answer": typed})[0]

    assert mark("TN").status == mark(f"{letter[True]} because it was cleared").status == R
    assert mark("AB").status == mark("TN or FN").status == U
    assert mark("fn").why == f"Not {letter[False]} (False negative). It is a miss."


@pytest.mark.parametrize(
    ("typed", "status"),
    [
        ("{} (independent given class)", R),
        ("{} - independence", R),
        ("{} (features correlated)", U),
        ("{} (about features)", U),
        ("{} (a guess)", U),
        ("{} (not independent)", U),
        ("I don’t know.", B),
        ("didn't get this far", B),
        ("I did not get this one", B),
        ("Ran out of time!", B),
        ("don't know, maybe {}", U),
    ],
)
def test_a_letter_may_be_followed_by_its_own_sense_only(written, typed, status):
    options = """kind = "concept"
    option = [{ text = "The features are independent given the class", right = true, why = "So." },
              { text = "The features are correlated", why = "They are assumed not to be." }]"""
    variant = draw_variant(written(options), "1")
    (letter,) = (option.letter for option in variant.parts[0].options if option.right)
    assert mark_question(variant, {"answer": typed.format(letter)})[0].status == status


def test_each_centre_of_a_plain_list_may_be_typed_as_a_point(bank):
    variant = draw_variant(bank.get("kmeans-step"), "21")
    # The homes at (9, 8) and (10, 7) form one cluster; (5, 4), (3, 1) and (3, 3) the other.
    first, _, second, _ = (part.name for part in variant.parts[-4:])
    marks = mark_question(variant, {first: "(9.5, 7.5)", second: "(11/3, 8/3)"})
    assert [mark.status for mark in marks[-4:]] == [R] * 4


SHAPES = r"""
ask = ["width", "cells", "wine", "cluster", "output"]
given.x = "choice([9])"
step.width = { is = "x", name = "width", ask = "Width of the output", kind = "count" }
step.cells = { is = "x + 4", name = "cells", ask = "Number of cells", kind = "count" }
step.wine = { is = "x - 4", name = "wine", ask = "Number of the wine chosen", kind = "count" }
step.output = { is = "1 / (1 + exp(-x / 10))", name = "output" }
[step.cluster]
is = "x - 7"
name = "cluster"
ask = "Number of the cluster that P1 joins"
kind = "label"
options = "[1, 2]"
"""


@pytest.mark.parametrize(
    ("part", "typed", "status"),
    [("width", "9x9", R), ("width", "9 × 9 × 32", R), ("width", "9X9 pixels", R),
     ("width", "9 px", R), ("width", "3x3", R), ("width", "8x8", W), ("width", "9x8", W),
     ("width", "9*9", W), ("cells", "13x13", W),
     ("width", "floor(17/2) + 1", R), ("width", "⌊19/2⌋", R), ("width", "ceil(19/2)", W),
     ("width", "relu(-2) + relu(9)", R),
     ("cells", "13 (F, G, H, K)", R), ("cells", "13: D and E", R), ("cells", "13 (AB + D)", R),
     ("cells", "13 (P1, P5)", R), ("cells", "12 (F, G)", W), ("cells", "13 (K)", U),
     ("cells", "13 (NOT, SURE)", U), ("cells", "13 (A, 14)", U), ("cells", "wine 13", U),
     ("wine", "wine 5", R), ("wine", "Wine #5", R), ("wine", "wine 4", W), ("wine", "not 5", U),
     ("cluster", "C2", R), ("cluster", "#2", R), ("cluster", "c1", W), ("cluster", "P2", U),
     # 1/(1 + e^−0.9) = 0.71095, which is also (1 + tanh 0.45)/2.
     ("output", "sigmoid(0.9)", R), ("output", "σ(0.9)", R), ("output", "σ(-0.9)", W),
     ("output", "(1 + tanh(0.45))/2", R), ("output", "σ(0.91) = 0.711", R),
     ("output", "σ₁ = 0.711", R), ("output", "sigma 0.9", U), ("output", "sigmoid(-10^9)", U)],
)  # fmt: skip
def test_shapes_names_and_activations_as_students_type_them(written, part, typed, status):
    variant = draw_variant(written(SHAPES, "There are << x >> rows."), "1")
    assert {m.part: m.status for m in mark_question(variant, {part: typed})}[part] == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [("24 (4th value)", R), ("just 24", R), ("24 sq m", R), ("24 mA/V", R), ("24 per metre", R),
     ("about 24 times", R), ("24 SD", R), ("24 photos", R), ("25 times", W), ("24 (4th root)", U),
     ("24 mA/K", U), ("24 per km", U), ("24 times two", U), ("just under 24", U)],
)  # fmt: skip
def test_compound_units_and_small_words(written, typed, status):
    text = "Voltage (V) and current (mA) are read << x >> m apart. How many times?"
    variant = draw_variant(written(SURVEY, text), "1")
    assert mark_question(variant, {"depth": typed})[0].status == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [("dry (3 votes to 2)", R), ("dry (4 times)", R), ("dry, since z = 15 > 0", R),
     ("wet (3 votes to 2)", W), ("dry (wet has 3)", U), ("dry (maybe 3)", U)],
)  # fmt: skip
@pytest.mark.parametrize("kind", ["label", "choice"])
def test_figures_in_the_reason_for_a_word(written, kind, typed, status):
    step = f"""step.day = {{ is = "'dry'", kind = "{kind}", options = "['dry', 'wet']" }}"""
    variant = draw_variant(written(f'ask = ["day"]\n{step}'), "1")
    if kind == "choice" and "since" not in typed:
        status = U  # An aside after a lettered option may quote another.
    assert mark_question(variant, {"day": typed})[0].status == status


@pytest.mark.parametrize(
    ("typed", "status"),
    [("P(T|D)", R), ("P(D | T)", W), ("bayesian optimization", W), ("falls by 0.4", W),
     ("falls", U)],
)  # fmt: skip
def test_an_option_as_it_is_retyped(written, typed, status):
    options = r"""kind = "concept"
    option = [{ text = '$P(T \mid D)$', right = true }, { text = '$P(D \mid T)$' },
              { text = "Bayesian optimisation" }, { text = "It falls by 0.4" }]"""
    assert mark_question(draw_variant(written(options), "1"), {"answer": typed})[0].status == status
