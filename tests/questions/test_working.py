import pytest

from qbank.questions.solve import solve_with
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import hints, solution_text, steps_towards
from qbank.questions.variant.variant import Setting

GIVENS = 'ask = ["z"]\ngiven.a = "-3"\ngiven.b = "2"\ngiven.x = "[1, -2]"\n'


@pytest.mark.parametrize(
    ("formula", "line"),
    [
        ("b - a", "$z = b - a = 2 - (-3) = 5$"),
        ("a**2", "$z = a^{2} = (-3)^{2} = 9$"),
        ("b - (a + b)", "$z = b - (a + b) = 2 - (-3 + 2) = 3$"),
        ("-(a + b)", "$z = -(a + b) = -(-3 + 2) = 1$"),
        ("b / 3", r"$z = \frac{b}{3} = \frac{2}{3} \approx 0.667$"),
        ("sqrt(b)", r"$z = \sqrt{b} = \sqrt{2} \approx 1.414$"),
        ("sum(x**2)", r"$z = \sum x_{i}^{2} = 1^{2} + (-2)^{2} = 5$"),
        ("x[-1] * b", r"$z = x_{2}\,b = (-2) \times 2 = -4$"),
        ("b + 1 if a < 0 else b", "$z = b + 1 = 2 + 1 = 3$"),
    ],
)
def test_the_working_follows_the_authors_formula(written, formula, line):
    assert solution_text(draw_variant(written(f'{GIVENS}step.z = "{formula}"'), "1")) == line


def test_a_list_is_one_part_and_one_line_an_element(written):
    step = r"""step.z = { is = "x + b", symbol = '\theta_{#}' }"""
    variant = draw_variant(written(GIVENS + step), "1")
    assert [(part.name, part.answer) for part in variant.parts] == [
        ("z[0]", "3.000"),
        ("z[1]", "0.000"),
    ]
    assert r"$\theta_{1} = -2 + 2 = 0$" in solution_text(variant)


@pytest.fixture
def kappa(bank):
    setting = Setting(("kappa",), pinned={"table": [[20, 5], [10, 15]]})  # po 0.7, pe 0.5
    return draw_variant(bank.get("kappa"), "1", setting=setting)


def test_hints_climb_without_giving_the_key(kappa):
    idea, formula, substitution = (hint.text for hint in hints(kappa, kappa.parts[0]))
    assert "beyond chance" in idea
    assert formula == r"$\kappa = \frac{p_o - p_e}{1 - p_e}$"
    assert substitution == r"$\kappa = \frac{0.7 - 0.5}{1 - 0.5}$"


def test_step_by_step_asks_the_quantities_on_the_way(kappa):
    answers = [part.answer for part in steps_towards(kappa, kappa.parts[0]).parts]
    assert answers == ["50", "25", "25", "30", "20", "0.700", "0.500", "0.400"]


def test_a_solution_leaves_out_what_was_not_asked(kappa):
    assert "Strength of agreement" not in solution_text(kappa)


def test_a_solution_that_needs_a_missing_given_gives_way_to_the_steps(written):
    template = written(f'{GIVENS}step.z = "a + b"', solution="<< x | length >> values.")
    variant = solve_with(template, {"a": 1, "b": 2}).variant
    assert solution_text(variant) == "$z = a + b = 1 + 2 = 3$"


@pytest.mark.parametrize(
    ("other", "substituted"),
    [("2 / 7", r"= \frac{1}{3} + \frac{2}{7}"), ("100 / 701", r"\approx 0.33333 + 0.14265")],
)
def test_a_line_has_handy_fractions_or_else_only_decimals(written, other, substituted):
    steps = f'step.p = "1 / 3"\nstep.q = "{other}"\nstep.z = "p + q"'
    assert f"p + q {substituted}" in solution_text(draw_variant(written(GIVENS + steps), "1"))


def test_a_long_sum_is_worked_in_decimals(bank):
    variant = solve_with(bank.get("summary-statistics"), {"x": [2, 4, 5, 20, 7, 9]}).variant
    text = solution_text(variant)
    assert "(2 - 7.83333)^{2} + " in text and "{36}" not in text  # the mean is 47/6


@pytest.mark.parametrize(("length", "given"), [(3, 1), (4, 2), (6, 2)])
def test_hints_leave_two_places_of_an_order_open(written, length, given):
    options = ", ".join(f'{{ text = "{n}", why = "." }}' for n in range(length))
    variant = draw_variant(written(f'kind = "concept"\nform = "order"\noption = [{options}]'), "1")
    assert len(hints(variant, variant.parts[0])) == given


def test_a_decimal_that_a_large_number_multiplies_keeps_more_places(written):
    steps = 'given.year = "2005"\nstep.q = "100 / 701"\nstep.z = "q * year"'
    text = solution_text(draw_variant(written(GIVENS + steps), "1"))
    assert r"0.1426534 \times 2005 \approx 286.020" in text  # 0.14265 would give 286.013


@pytest.mark.parametrize(
    ("formula", "symbol", "latex"),
    [
        ("W[0][0]", "W", "W_{11}"),
        ("W[1][1]", "W", "W_{22}"),
        ("W[-1][-2]", "W", "W_{21}"),
        ("W[k - 1][0]", "W", "W_{21}"),
        ("W[0][len(W) - 1]", "W", "W_{12}"),
        ("W[0][1]", "w_{#}", "w_{01}"),
        ("W[0][1]", "w_{@,@}", "w_{1,2}"),
        ("W[0][1]", "x^{(@)}", "x^{(1)}_{2}"),
        ("sum(W[1])", "W", r"\sum W_{2i}"),
        ("sum([W[j][0] for j in range(2)])", "W", r"\sum W_{j1}"),
        ("(W + W)[0][1]", "W", "{(W + W)}_{12}"),
    ],
)
def test_every_subscript_counts_in_the_same_way(written, formula, symbol, latex):
    template = written(
        f'ask = ["a"]\ngiven.k = "2"\nstep.a = "{formula}"\n'
        f'given.W = {{ draw = "[[2, 3], [5, 7]]", symbol = "{symbol}" }}'
    )
    variant = draw_variant(template, "1")
    assert variant.filler.working(template.graph.steps["a"]).formula(variant.values) == latex


def test_versions_of_a_template_do_not_take_each_others_wording(written):
    template = written(
        'ask = ["z"]\ngiven.a = "integer(1, 9)"\ngiven.b = "2"\n'
        'step.z = { is = "a + b if a > 4 else a * b", name = "score of << a >>" }'
    )
    for a, working in [(7, "a + b = 7 + 2 = 9"), (3, r"a\,b = 3 \times 2 = 6")] * 2:
        variant = solve_with(template, {"a": a, "b": 2}).variant
        assert variant.parts[0].prompt == f"Score of {a}"
        assert solution_text(variant) == f"**Score of {a}** $= {working}$"


def test_a_name_takes_a_subscript_only_in_the_versions_where_it_is_a_list(written):
    template = written(
        'ask = ["z"]\ngiven.a = "integer(1, 9)"\ngiven.x = "[1, 2]"\n'
        'step.w = "x if a > 4 else a"\nstep.z = "sum(w + x)"'
    )
    for a, formula in [(7, r"\sum (w_{i} + x_{i})"), (3, r"\sum (w + x_{i})")] * 2:
        assert formula in solution_text(solve_with(template, {"a": a, "x": [1, 2]}).variant)


def test_each_element_of_a_list_is_exact_or_rounded_by_itself(written):
    steps = 'step.p = "[100 / 701, 1 / 3]"\nstep.z = "p + 1"'
    text = solution_text(draw_variant(written(GIVENS + steps), "1"))
    assert r"$z_{1} \approx 0.14265 + 1 \approx 1.143$" in text
    assert r"$z_{2} = \frac{1}{3} + 1 = \frac{4}{3} \approx 1.333$" in text
