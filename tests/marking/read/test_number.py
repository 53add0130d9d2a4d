import math
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.marking.read import Unreadable
from qbank.marking.read.notation import MAX_LENGTH, MAX_NESTING, is_blank
from qbank.marking.read.number import NumberReading, read_number
from qbank.solver.numbers import exact_text, fixed, ln, plain, sqrt


def values(typed):
    return {reading.value for reading in read_number(typed)}


def cases(table):
    return [(typed, key) for key, spellings in table.items() for typed in spellings]


EXACT = {
    F("0.783"): [
        *("0.783", ".783", "+0.783", " 0.783\t", "0,783", ",783", "0·783", "0.783.", "0.783;"),
        *("78.3%", "78.3 %", "78,3 %", "78.3 percent", "78.3 per cent", r"78.3\%", "７８．３％"),
        *("7.83e-1", "7.83E-01", "7.83 e-1", "7.83×10^-1", "7.83x10^(-1)", "7.83 × 10⁻¹"),
        *(r"$7.83\times10^{-1}$", "7.83*10**-1", "०.७८३", "٠٫٧٨٣", "０.７８３", "𝟎.𝟕𝟖𝟑", "0。783"),
        *("\u200e0.783\u200b", "\ufeff0.783\xa0", "≈0.783", "~0.783", "about 0.783", "=0.783"),
        *("approx. 0.783", "'0.783", '"0.783"', "**0.783**", r"\boxed{0.783}", "$0{,}783$"),
        *("precision = 0.783", "θ₁ = 0.783", "F1: 0.783", "F1:0.783", "R^2 = 0.783", "R² ≈ 0.783"),
        *("P(spam|x) = 0.783", "P(y=1|x=2) = 0.783", "theta[0] = 0.783", "F0.5 = 0.783"),
        *("P = TP/(TP+FP) = 0.783", "e = 0.783", "the answer is 0.783", "1 - p = 0.783"),
        *(r"\hat{y} \approx 0.783", "precision is about 0.783", "log loss = 0.783", "P@5 = 0.783"),
        *("0.783 (3 d.p.)", "0.783 to 3 decimal places", "0.783 bits", "0.783kg", "0.783 (78.3%)"),
        *("$0.783", "0,783 €", "0.783 cm²", "0.783 marks per hour", "精度 = 0.783", "(0.783)"),
    ],
    F("-0.316"): ["-0.316", "−0.316", "–0.316", "— 0.316", "－0.316", "minus 0.316", "-£0.316"],
    F(18, 23): [
        *("18/23", "540/(540+150)", "18 ÷ 23", "18⁄23", "¹⁸⁄₂₃", r"\frac{18}{23}", "=18/23"),
        *(r"\dfrac{540}{540+150}", r"\(\frac{\frac{36}{2}}{23}\)", "540/[540+150]"),
        r"\frac{540}{\left(540 + 150\right)}",
    ],
    F("1234.5"): ["1,234.5", "1.234,5", "1 234,5", "1\u202f234.5", "1'234.5", "1234,5"],
    F("123456.7"): ["1,23,456.7"],
    1234567: ["1,234,567", "1.234.567", "12,34,567", "1 234 567"],
    F(3, 2): ["1 1/2", "1½", "1 ½", r"1\frac{1}{2}", r"\frac32", "3×½", "1,5"],
    F(-3, 2): ["-1 1/2", "-1½"],
    14: ["2(3+4)", "2 (3+4)", "(1+1)(3+4)", "2·(3+4)", "2 x 7", "|-14|", "abs(2-16)", "7|-2|"],
    8: ["2³", "2^3", "2**3", "2^{3}", "√64", "log2(256)", "log₂256", r"\log_2 256", "5--3"],
    512: ["2^3^2"],
    -4: ["-2^2", "log10(0.0001)", "1-5"],
    2: [r"\sqrt[3]{8}", r"\sqrt{\frac{8}{2}}", "ln(e^2)", "√2√2", "0.5(4)"],
    0: ["0", "-0.000", "0e5"],
    50: ["50", "50.", "50.0", "50 patients", "FN = 50"],
}


@pytest.mark.parametrize(("typed", "value"), cases(EXACT))
def test_spellings_of_one_value(typed, value):
    assert values(typed) == {value}


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("2√3", 2 * math.sqrt(3)),
        ("√3/2", math.sqrt(3) / 2),
        ("1/(1+e^-2)", 1 / (1 + math.exp(-2))),
        (r"\frac{1}{1+e^{-0.5}}", 1 / (1 + math.exp(-0.5))),
        ("1/(1+EXP(-2))", 1 / (1 + math.exp(-2))),
        ("2π", 2 * math.pi),
        ("ln2", math.log(2)),
        ("-0.3log2(0.3) - 0.7 log2 0.7", -0.3 * math.log2(0.3) - 0.7 * math.log2(0.7)),
        ("ln(3)^2", math.log(3) ** 2),
        ("(1-1/1000)^1000", 0.999**1000),
    ],
)
def test_functions(typed, value):
    (reading,) = read_number(typed)
    assert float(reading.value) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("1,791", {F("1.791"), 1791}),
        ("1.791", {F("1.791")}),
        ("1,791 = 369/206", {F("1.791"), F(369, 206)}),
        ("540/690 = 0.78", {F(18, 23), F("0.78")}),
        ("540/690 = 0.782", {F(18, 23), F("0.782")}),
        ("18/23 = 78.3%", {F(18, 23), F("0.783")}),
        ("540/690 × 100 = 78.3%", {F(18, 23), F("0.783")}),
        ("P = 540/690 = 18/23 ≈ 0.7826 -> 0.783", {F(18, 23), F("0.7826"), F("0.783")}),
        ("18/23 (0.783)", {F(18, 23), F("0.783")}),
        ("0.783 (18/23)", {F(18, 23), F("0.783")}),
        ("0.333/0.5 = 2/3 = 0.67", {F("0.666"), F(2, 3), F("0.67")}),
        ("13 651/1030", {F(13651, 1030), 13 + F(651, 1030)}),
    ],
)
def test_every_legitimate_reading(typed, expected):
    assert values(typed) == expected


@pytest.mark.parametrize(
    ("typed", "places", "bare"),
    [
        ("78.3", 1, True),
        ("78.3%", 3, False),
        ("74 percent", 2, False),
        ("p = 0,780", 3, True),
        ("7.83e-1", 3, True),
        ("7.83×10^-2", 4, True),
        ("50", 0, True),
        ("18/23", None, False),
    ],
)
def test_digits_typed(typed, places, bare):
    (reading,) = read_number(typed)
    assert (reading.places, reading.bare) == (places, bare)


REFUSED = {
    "one value": [
        *("0.7 or 0.8", "0.7, 0.8", "0.7; 0.8", "0.78 ± 0.1", "0.78 +/- 0.1", "0.78+-0.1", "1 2"),
        *("0.7-0.8", "0.7–0.8", "70-80%", "not 0.5", "x = 0.7 or x = 0.8", "x != 3", "(2)3"),
    ],
    "date": [
        *("2026-03-04", "2026-03-04 00:00:00", "2026-03-04T00:00:00", "04-Mar", "Mar-04"),
        *("3/4/2026", "3/4/26", "4.3.2026", "4 March 2026", "March 4, 2026", "18:23:00"),
    ],
    "differ": ["540/690 = 0.873", "0.7 = 0.8", "18/23 = 54/65 = 0.8", "0.7~0.8", "0.7 (0.8)"],
    "no value": ["1/0", "sqrt(-1)", "ln(0)", "0^-1", "(-8)^0.5", "x =", "=", "1/0 = 5"],
    "too large": ["9^9^9", "1e999999", "1e-999999", "exp(exp(exp(9)))", "0.5^99999", "pi^pi^pi^pi"],
    "ln, log2 or log10": ["log(8)", "log 8", "log28", "log100", "log2", "2log(3)"],
    "numbers only": [
        *("nan", "inf", "tp/(tp+fp)", "5 million", "5k", "5 m", "2 squared", "3 tenths"),
        *("0.7 to 0.8", "__import__('os')", "p = 0.7, r = 0.8", "x = 50 y = 20", "5 million = 5"),
        *("0.7, 1b: 0.8", "0.7 2a = 0.8", "0.7 (precision), recall = 0.8"),
    ],
    "multiplied": ["1/2(3)", "1/2√3", "1/2pi", "√2(3)", "e^2pi"],
    "commas": ["0.7,0.8", "1.2.3", "1,2,3", "1,23.5"],
    "incomplete": ["(1+2", "1+", "1+2)", "<0.5", "0.5?", "5!"],
    "too long": ["1" * (MAX_LENGTH + 1)],
    "nested": ["(" * MAX_NESTING + "1" + ")" * MAX_NESTING, "-" * 400 + "1", "√" * 400 + "2"],
}


@pytest.mark.parametrize(("typed", "reason"), cases(REFUSED), ids=lambda text: text[:20])
def test_refusals_say_why(typed, reason):
    with pytest.raises(Unreadable, match=reason):
        read_number(typed)


def test_blank():
    assert all(map(is_blank, ["", "  ", "-", "–", "—", "−", " -- ", "\u200b"]))
    assert not any(map(is_blank, ["0", "-1", "?", "x"]))


@given(st.fractions(-(10**12), 10**12), st.integers(0, 8))
def test_printed_numbers_parse_back(number, places):
    text = fixed(number, places)
    assert read_number(text) == (NumberReading(F(text), places, True),)
    assert read_number(f"x = {text} ") == read_number(text)
    assert values(plain(number, places)) == {F(text)}
    assert values(exact_text(number)) == {number}


@pytest.mark.parametrize("number", [2 * sqrt(5), -ln(3) / ln(2), 1 / (1 + sqrt(F(2, 3)))])
def test_exact_forms_parse_back(number):
    assert read_number(exact_text(number))[0].value == number


PIECES = [
    *"0123456789.,+-*/^()[]{}|%=~:e x√½²₂·'$\\_",
    *("999", "1e300", "ln", "log2", "exp", "pi", r"\frac", r"\sqrt", " bits", "٣", "⑩", "⁄", "θ"),
]


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_anything_is_read_or_refused(typed):
    try:
        readings = read_number(typed)
    except Unreadable as refusal:
        assert str(refusal).endswith(".")
    else:
        assert readings
        assert all(math.isfinite(float(reading.value)) for reading in readings)


@pytest.mark.parametrize("typed", ["1.e-1", "1.e-01", "-5.E+02", "25.e0"])
def test_a_point_before_the_exponent_as_numpy_prints_it(typed):
    assert [reading.value for reading in read_number(typed)] == [F(typed)]
