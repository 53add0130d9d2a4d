"""The keys, draws and text helpers that spare templates from repeating themselves."""

import pytest

from qbank.authoring.sweep import sweep
from qbank.errors import QbankError
from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text

SHAPED = """
ask = ["scaled"]
given.X = { draw = "grid_points(1, 9, 3)", shape = ["example", "feature"] }
given.weights = { draw = "nonzero(3, 2)", shape = ["feature"], optional = true }
given.rate = { draw = "2", above = 0, default = 1 }
given.way = { draw = "'as-is'", options = ["as-is", "other"], default = "as-is" }
step.w = "weights if len(weights) else repeat(1, len(X[0]))"
step.scaled = { is = "flatten([rate * w * row for row in X])", columns = "len(w)", symbol = "S" }
"""


@pytest.mark.parametrize(
    ("givens", "message"),
    [
        ({"X": [[1, 2], [3], [5, 6]]}, "row 2 of X has 1 value, not 2"),
        ({"X": [[1, 2]], "w": [1]}, "weights has 1 value, but X has 2 columns"),
        ({"X": [[1, 2]], "eta": 0}, "rate must be above 0"),
        ({"X": [[1, 2]], "way": "x"}, "way: it must be one of as-is, other"),
        ({}, "needs at least X"),
    ],
)
def test_the_given_at_fault_is_named(written, givens, message):
    with pytest.raises(QbankError, match=message):
        solve_with(written(SHAPED), givens)


def test_a_table_of_answers_is_listed_row_by_row(written):
    parts = solve_with(written(SHAPED), {"X": [[1, 2], [3, 4]], "way": "As is"}).variant.parts
    assert [(part.prompt, part.value) for part in parts] == [
        ("$S_{11}$", 1),
        ("$S_{12}$", 2),
        ("$S_{21}$", 3),
        ("$S_{22}$", 4),
    ]


def test_draws_keep_their_promises(written):
    template = written("""
        ask = ["n"]
        given.grid = "grid_points(1, 2, 4)"
        given.near = "points_near([[0, 0], [10, 20]], [1, 2], 1)"
        given.p = "probabilities(3, 0.25)"
        given.w = "nonzero(1, 5, 0.5)"
        step.n = "1"
    """)
    for seed in range(20):
        values = draw_variant(template, str(seed)).values
        assert sorted(values["grid"]) == [(1, 1), (1, 2), (2, 1), (2, 2)]
        assert [(round(x, -1), round(y, -1)) for x, y in values["near"]] == [
            (0, 0),
            *[(10, 20)] * 2,
        ]
        assert sorted(values["p"]) == [0.25, 0.25, 0.5]
        assert set(values["w"]) <= {-1, -0.5, 0.5, 1}


@pytest.mark.parametrize(("sometimes", "drawn"), [("true", {2, 3}), ("false", {3})])
def test_a_mistake_may_be_right_by_luck(written, sometimes, drawn):
    declaration = f"""
        ask = ["y"]
        given.x = "integer(2, 3)"
        step.y = "x**2"
        mistake.doubled = {{ y = "2 * x", say = "Square it.", sometimes = {sometimes} }}
    """
    template = written(declaration)
    assert {draw_variant(template, str(n)).values["x"] for n in range(20)} == drawn
    assert sweep(written(declaration, "<< x >>").source, 20).fault == ""


def test_a_mistake_may_be_right_by_luck_in_only_one_part(written):
    template = written("""
        ask = ["y", "z"]
        given.x = "integer(2, 3)"
        step = { y = "x**2", z = "x**3" }
        mistake.multiplied = { y = "2 * x", z = "3 * x", say = "Raise it.", sometimes = true }
    """)
    assert {draw_variant(template, str(n)).values["x"] for n in range(20)} == {2, 3}


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("<< letters(3) | listed('or') >>; << letters(1) | listed >>", "A, B or C; A"),
        ("<< linear([-1, 0, 0.5], ['a', 'b', 'c'], -1) >>", "- a + 0.5 c - 1"),
        ("<< column([[1, 2], [3, 4]], 1) >>", "2, 4"),
        (
            "<< examples(['n', 'x', 'y'], [7], ['a']) >>",
            "| n | x | y |\n| --- | --- | --- |\n| 1 | 7 | a |",
        ),
    ],
)
def test_text_helpers(written, text, printed):
    assert question_text(draw_variant(written('ask = ["y"]\nstep.y = "1"', text), "1")) == printed
