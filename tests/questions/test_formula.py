from fractions import Fraction

import pytest

from qbank.questions.language.formula import Formula, FormulaError
from qbank.solver.limits import metered
from qbank.solver.numbers import Undefined


def value(text):
    with metered():
        return Formula(text).value({"x": (3, 1, 2), "m": ((1, 2), (3, 4))})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("2**3**2", 512),
        ("2**-2", Fraction(1, 4)),
        ("-7 // 2", -4),
        ("x - mean(x)", (1, -1, 0)),
        ("x[x > 1]", (3, 2)),
        ("x[argsort(x)][:2]", (1, 2)),
        ("sum(1 < x <= 3)", 2),
        ("[a * b for a, b in m if a > 1]", (12,)),
        ("m @ [1, 1]", (3, 7)),
        ("m - [1, 3]", ((0, 1), (0, 1))),
        ("'a' if 2 in x and not 5 in x else 'b'", "a"),
        ("round([2.5, -2.5])", (3, -3)),
        ("round(1250, -2)", 1300),
        ("sorted(x, reverse=True)", (3, 2, 1)),
        ("log2(0.125) + tanh(0) + sigmoid(0)", Fraction(-5, 2)),
    ],
)
def test_formulas_are_exact(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize(
    "text", ["1 / 0", "1 % 0", "argmax([2, 2])", "mode(['a', 'b'])", "mean([])"]
)
def test_undefined(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x.__class__", "not allowed"),
        ("__import__('os')", "no function"),
        ("open('file')", "no function"),
        ("(lambda: 1)()", "not allowed"),
        ("f'{x}'", "not allowed"),
        ("sqr(2)", "Did you mean 'sqrt'"),
        ("2 ^ 3", r"\*\*"),
        ("1 +", "not a Python expression"),
        ("x + [1, 2]", "3 and 2 values"),
        ("x[7]", "position"),
        ("'a' * 10**9", "not text"),
        ("9**9**9", "too large"),
        ("1e999", "not a number"),
        ("range(10**12)", "too much work"),
        ("repeat(repeat(1, 5000), 5000)", "too much work"),
        ("[1 for a in range(999) for b in range(999) for c in range(999) if a < 0]", "too much"),
        ("product(repeat(10**100, 1000))", "too many digits"),
        ("[[[[[[1]]]]]]", "nested"),
        ("binomial(10**9, 10**8)", "too large"),
        ("[binomial(10000, 5000) > k for k in range(50000)]", "too much work"),
        ("inverse([[1 / (i + j + 1) for i in range(60)] for j in range(60)])", "too much work"),
        ("-" * 1900 + "1", "nested"),
    ],
)
def test_what_a_formula_cannot_do(text, words):
    with pytest.raises(FormulaError, match=words):
        value(text)
