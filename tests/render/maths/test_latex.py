import re
from contextlib import suppress
from fractions import Fraction
from random import Random
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from latex2mathml.symbols_parser import convert_symbol

from qbank.errors import TemplateError
from qbank.render.maths.latex import parse_latex
from qbank.render.maths.mathml import to_mathml
from qbank.render.maths.symbols import SYMBOLS
from qbank.render.maths.text import to_lines, to_text
from qbank.render.maths.tree import Atom, pieces
from qbank.render.maths.typst import to_typst_maths
from qbank.render.pdf.compiler import compiled

READINGS = {
    r"\frac{a+b}{c+d}": "(a + b)/(c + d)",
    r"\dfrac{TP}{TP + FP}": "TP/(TP + FP)",
    r"\tfrac{1}{2n}": "1/(2n)",
    r"\frac12 x": "(1/2)x",
    r"\frac{1}{n}\sum_{i=1}^n x_i": "(1/n) ∑ᵢ₌₁ⁿ xᵢ",
    r"\frac{\text{all hits}}{N}": "(all hits)/N",
    r"\left(\frac{a}{b}\right)^2": "(a/b)²",
    r"\sqrt[3]{x + 1}": "³√(x + 1)",
    r"\sqrt{x^2}": "√(x²)",
    r"\sqrt{2} x": "√2 x",
    r"-0.5 - 3 \times (-2) = -x": "−0.5 − 3 × (−2) = −x",
    r"1{,}000, .5": "1,000, .5",
    r"x^23": "x²3",
    r"e^{-z} + S_{xy} + 2^{0.5}": "e^(−z) + S_xy + 2^0.5",
    r"\hat{y} - \bar x + \tilde{n}": "ŷ − x̄ + ñ",
    r"\mathbf{X}^\top \boldsymbol\theta \in \mathbb{R}": "Xᵀθ ∈ ℝ",
    r"-\sum p \log_2 p + 2\ln(x)": "−∑ p log₂ p + 2 ln(x)",
    r"\arg\max_c P(c \mid x)": "arg max_c P(c | x)",
    r"|x| - |-3| - \lVert -w \rVert - \|v\|": "|x| − |−3| − ‖−w‖ − ‖v‖",
    r"P(a|b) - P(c|d)": "P(a|b) − P(c|d)",
    r"\lfloor x \rfloor \le \lceil x \rceil": "⌊x⌋ ≤ ⌈x⌉",
    r"\binom{n}{k}": "(n choose k)",
    r"\operatorname{ReLU}(z) \approx 5\%": "ReLU(z) ≈ 5%",
    r"\mathrm{TP} \text{ of 5\% \& more}": "TP of 5% & more",
    r"f'(x) \leftarrow \nabla J": "f′(x) ← ∇J",
    r"\begin{bmatrix} 1 & -2 \\ 3 & 4 \\ \end{bmatrix}": "[1, −2; 3, 4]",
    r"\begin{cases} z & z > 0 \\ 0 \end{cases}": "{z, z > 0; 0,}",
    r"\begin{aligned} a &= b \\ &= c \end{aligned}": "a = b; = c",
}
TOKENS = r"""
    x y 2 0.5 - + = ( ) [ ] | { } ^ _ ' , . ; : / # " @ * & \\ \, \| \{ \} \frac \sqrt \hat \text
    \mathbf \mathrm \left( \right) \left. \right| \sum \log \max \binom \quad \overline \lvert
    \begin{bmatrix} \end{bmatrix} \begin{aligned} \end{aligned} \operatorname \backslash < é ?
""".split()  # noqa: SIM905


@pytest.mark.parametrize(("latex", "text"), READINGS.items())
def test_a_formula_reads_as_it_would_be_said(latex, text):
    assert to_text(parse_latex(latex)) == text


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\frca{1}{2}", r"Did you mean '\frac'?"),
        (r"\input{notes}", r"\input is not a command"),
        (r"\frac{a}{b", "closing } is missing"),
        (r"a}b", "has no {"),
        (r"\frac{a}", r"\frac needs something"),
        (r"x^(n+1)", "^ needs something in braces"),
        (r"x^2^3", "twice"),
        (r"\left( x", r"closing \right is missing"),
        (r"\left x \right)", "needs a bracket"),
        (r"\text{\alpha}", "inside text"),
        (r"a & b", "belongs inside"),
        (r"\begin{tikzpicture}", "is not one of"),
        (r"\begin{cases} x \end{matrix}", "must be closed"),
        ("x \\", "is not a command"),
        ("{" * 500, "nested"),
    ],
)
def test_bad_latex_is_refused_and_quoted(latex, cause):
    with pytest.raises(TemplateError) as raised:
        parse_latex(latex)
    assert cause in str(raised.value)
    assert latex[:300] in str(raised.value)


def test_symbols_agree_with_an_independent_table():
    named = [
        name for name, each in SYMBOLS.items() if name[1:].isalpha() and isinstance(each, Atom)
    ]
    theirs = {name: chr(int(code, 16)) for name in named if (code := convert_symbol(name))}
    differ = {name for name, symbol in theirs.items() if SYMBOLS[name].text != symbol}
    assert len(theirs) > 100
    look_alikes = {"ast", "bullet", "cdot", "intercal", "setminus", "sim"}
    assert {name[1:] for name in differ} == look_alikes


def combined(operands):
    def join(left, right, way):
        (a, x), (b, y) = left, right
        return {
            "+": (f"{a} + ({b})", x + y),
            "-": (f"{a} - ({b})", x - y),
            "*": (rf"\frac{{{a}}}{{7}} \times \frac{{{b}}}{{3}}", x * y / 21),
            "/": (rf"\frac{{{a}}}{{{b}}}", x / y) if y else left,
            "÷": (rf"5 \div \frac{{{a}}}{{{b}}}", 5 * y / x) if x and y else left,
            "^": (rf"\frac{{{a}}}{{3}}^2", (x / 3) ** 2),
        }[way]

    return st.builds(join, operands, operands, st.sampled_from("+-*/÷^"))


@given(st.recursive(st.integers(-9, 9).map(lambda n: (str(n), Fraction(n))), combined))
def test_the_text_of_a_sum_has_the_value_of_the_sum(case):
    latex, value = case
    python = re.sub(r"\d+", r"Fraction(\g<0>)", to_text(parse_latex(latex)).replace("²", "S"))
    python = python.translate(str.maketrans({"−": "-", "×": "*", "÷": "/", "S": "**2"}))
    assert eval(python) == value


def test_a_matrix_is_laid_out_in_rows():
    row = parse_latex(r"X = \begin{bmatrix} 1 & -2 \\ 30 & 4 \\ 5 & 6 \end{bmatrix}")
    assert to_lines(row) == ["    ⎡ 1  −2⎤", "X = ⎢30   4⎥", "    ⎣ 5   6⎦"]


def test_a_line_breaks_before_relations_but_not_inside_brackets():
    row = parse_latex(r"P(y = 1) = \frac{1}{2} \approx 0.5")
    assert [to_text(piece) for piece in pieces(row)] == ["P(y = 1)", "= 1/2", "≈ 0.5"]


def test_a_negative_decimal_is_one_number():
    assert parse_latex("-0.25") == (Atom("−0.25", "number"),)


def test_text_in_a_formula_is_never_markup():
    tree = ElementTree.fromstring(to_mathml(parse_latex(r"\text{<b>} < \operatorname{<i>}")))
    assert {node.tag for node in tree.iter()} <= {"math", "mtext", "mo", "mi", "mspace"}


def test_whatever_is_accepted_can_be_written_in_every_output():
    chance = Random(0)
    soups = [" ".join(chance.choices(TOKENS, k=chance.randint(1, 7))) for _ in range(4000)]
    rows = [parse_latex(latex) for latex in (*READINGS, *SYMBOLS)]
    for latex in soups:
        with suppress(TemplateError):
            rows.append(parse_latex(latex))
    assert len(rows) > 1000
    for row in rows:
        assert ElementTree.fromstring(to_mathml(row)).tag == "math"
        assert to_lines(row)
    assert compiled("\n\n".join(f"$display({to_typst_maths(row)})$" for row in rows))
