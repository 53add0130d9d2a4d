import io

import pytest
from rich.console import Console

from qbank.render.maths.latex import parse_latex
from qbank.render.maths.text import to_text
from qbank.render.terminal.convert import to_terminal
from qbank.render.terminal.plain import to_plain


def shown(markdown, width=80, **options):
    console = Console(file=io.StringIO(), width=width, **options)
    console.print(to_terminal(markdown))
    return console.file.getvalue()


def test_a_long_step_carries_on_under_its_equals_sign():
    step = r"**F:** $F = \frac{2 P R}{P + R} = \frac{2 \times 0.78 \times 0.83}{0.78 + 0.83} = 1$"
    assert shown(step, 45).splitlines() == [
        "F: F = 2PR/(P + R)",
        "     = (2 × 0.78 × 0.83)/(0.78 + 0.83) = 1",
    ]


def test_a_long_sum_breaks_between_its_terms():
    lines = shown("$S = " + " + ".join([r"(10 - 2) \times (35 - 59)"] * 9) + "$").splitlines()
    assert max(map(len, lines)) <= 80
    assert all(line.lstrip().startswith("+ (10") for line in lines[1:])
    assert "".join(lines).count("(35 − 59)") == 9


def test_numbers_line_up_on_the_decimal_point():
    lines = shown("| A wide heading |\n|-|\n| 5.25 |\n| -158.5 |\n| 75 |").splitlines()[3:6]
    assert lines[0].index(".") == lines[1].index(".") == lines[2].index("75") + 2


@pytest.mark.parametrize("width", [40, 80])
def test_a_wide_table_loses_and_cuts_no_number(width):
    numbers = [f"{n}2345.678" for n in range(1, 12)]
    text = shown(f"|{'Long name|' * 11}\n|{'-|' * 11}\n|{'|'.join(numbers)}|", width)
    assert max(map(len, text.splitlines())) <= width
    assert all(number in text for number in numbers)


def test_text_is_never_markup_and_never_coloured():
    text = shown("[red]x[/red] :smile: \x1b[2J **b**", force_terminal=True, color_system="standard")
    assert text == "[red]x[/red] :smile: \\x1b[2J \x1b[1mb\x1b[0m\n"


def test_lists_hang_and_nest():
    assert shown("1. one two three\n   - four", 12) == "1. one two \n   three\n   • four\n"


def test_a_prompt_becomes_one_plain_line():
    assert to_plain("**Slope**,\n$\\theta_1$") == "Slope, θ₁"


def test_a_quad_still_parts_two_formulas():
    assert to_text(parse_latex(r"a = 1, \qquad b = 2 \quad c \, d")) == "a = 1,    b = 2  c d"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"40 - \frac{-0.5}{0.05}", "40 − (−0.5/0.05)"),
        (r"-\frac{-1}{2} = \frac{-1}{-2}", "−(−1/2) = −1/(−2)"),
        (r"\frac{\partial J}{\partial \theta_0}", "∂J/∂θ₀"),
        (r"\binom{n + d}{d}", "((n + d) choose d)"),
        (r"\max(0, x^k)", "max(0, xᵏ)"),
    ],
)
def test_formulas_read_one_way(latex, text):
    assert to_text(parse_latex(latex)) == text


def test_a_short_formula_is_not_broken_across_lines():
    console = Console(file=io.StringIO(), width=30)
    console.print(to_terminal("The two rates obey *this* $a + b = 1$."))
    assert console.file.getvalue().splitlines()[-1] == "a + b = 1."
