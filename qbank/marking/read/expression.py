"""Typed arithmetic, parsed into a function of its variables and worked out exactly.

The grammar is written down in `number.py`. This file reads from `sum` downwards.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from qbank.marking.read import Unreadable
from qbank.marking.read.notation import MAX_NESTING, standard
from qbank.solver.algebra import Symbolic, raised
from qbank.solver.elementary import ceil, exp, floor, ln, sqrt
from qbank.solver.limits import LimitError
from qbank.solver.numbers import PI, Number, Undefined, divide, power, sized

MAX_MAGNITUDE = 300
"""No value may pass ten to this power, nor any exponent this size."""
MAX_BITS = 20_000
"""The size of an exact fraction at any step: room for (1 − 1/1000)^1000."""

Formula = Callable[[Mapping[str, Any]], Any]
"""A function from the variables' values to a number, or from `Symbolic` ones to an expression."""

_LARGEST = 10**MAX_MAGNITUDE
_MALFORMED = "The arithmetic is incomplete. Check its signs and brackets."
_AMBIGUOUS = "It is not clear what is multiplied. Add brackets and a * sign."
SEVERAL = "Give one value, not several or a range."
TOO_LARGE = "A number or power in it is too large to work out."

NUMERAL = (
    r"(?:[1-9]\d{0,2}(?: \d{3})+(?!\d)|\d+|(?=[.,]\d))(?:[.,']\d+)*"
    r"(?:\.?[eE][-+]?\d+| [eE][-+]?\d+)?"
)
"""Anything that may be a numeral; `read_numeral` decides."""

_POINT = re.compile(
    r"(?P<whole>\d*|[1-9]\d{0,2}(?P<mark>[, '])\d{3}(?:(?P=mark)\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})"
    r"(?:\.(?P<part>\d+))?"
)
_COMMA = re.compile(
    r"(?P<whole>\d*|[1-9]\d{0,2}(?P<mark>[. '])\d{3}(?:(?P=mark)\d{3})*)(?:,(?P<part>\d+))?"
)


def read_numeral(text: str, decimal_comma: bool) -> tuple[Fraction, int]:
    """A numeral's value and decimal places. `decimal_comma` settles the doubtful form `1,791`."""
    digits, _, exponent = text.lower().partition("e")
    digits = digits.strip()
    if exponent:
        digits = digits.removesuffix(".")  # NumPy prints a tenth as `1.e-01`.
    first, second = (_COMMA, _POINT) if decimal_comma and "," in digits else (_POINT, _COMMA)
    found = first.fullmatch(digits) or second.fullmatch(digits)
    if not found:
        raise Unreadable("The points and commas do not make one number. Type it like 1234.5.")
    shift = int(exponent or 0)
    if abs(shift) > MAX_MAGNITUDE:
        raise Unreadable(TOO_LARGE)
    part = found["part"] or ""
    places = len(part) - shift
    return int(re.sub(r"\D", "", found["whole"]) + part) / Fraction(10) ** places, max(places, 0)


class TooLarge(Undefined):
    """A value is past the limits on size."""


def _size(value: Number) -> int:
    if isinstance(value, int | Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length())
    return 0


def _within_limits(value: Any) -> Any:
    if not isinstance(value, Symbolic) and (_size(value) > MAX_BITS or abs(value) > _LARGEST):
        raise TooLarge(TOO_LARGE)
    return value


def _power(base: Number | Symbolic, exponent: Number | Symbolic) -> Any:
    if isinstance(base, Symbolic) or isinstance(exponent, Symbolic):
        return raised(base, sized(exponent))
    if abs(exponent) * max(_size(base), 1) > MAX_BITS:
        raise TooLarge(TOO_LARGE)
    size = float(abs(base))
    if base != 0 and (size == 0 or abs(float(exponent) * math.log10(size)) > MAX_MAGNITUDE):
        raise TooLarge(TOO_LARGE)
    return power(base, exponent)


def _exp(exponent: Number | Symbolic) -> Any:
    if not isinstance(exponent, Symbolic) and abs(float(exponent)) > MAX_MAGNITUDE * math.log(10):
        raise TooLarge(TOO_LARGE)
    return exp(exponent)


def _sigmoid(x: Number) -> Number:
    return divide(1, 1 + _exp(-x))


OF_NUMBERS: dict[str, Callable[[Number], Number]] = {
    "sigmoid": _sigmoid,
    "sigma": _sigmoid,
    "tanh": lambda x: 2 * _sigmoid(2 * x) - 1,
    "relu": lambda x: max(x, 0),
    "floor": floor,
    "ceil": ceil,
}
"""Functions that need brackets, since some are also names, and that no formula may use."""
_FUNCTIONS: dict[str, Callable[[Number], Number]] = {
    "sqrt": sqrt,
    "ln": ln,
    "log2": lambda x: divide(ln(x), ln(2)),
    "log10": lambda x: divide(ln(x), ln(10)),
    "exp": _exp,
    "abs": abs,
}
_CONSTANTS: dict[str, Formula] = {"e": lambda _: exp(1), "pi": lambda _: PI}
_CLOSING = {"(": ")", "[": "]", "|": "|"}


def parse(text: str, variables: Sequence[str] = (), decimal_comma: bool = False) -> Formula:
    """The function that text in standard notation spells. It may raise `Undefined`."""
    formula = _Parser(text, tuple(variables), decimal_comma).whole()

    def value_at(values: Mapping[str, Any]) -> Any:
        try:
            return formula(values)
        except LimitError:
            raise TooLarge(TOO_LARGE) from None

    return value_at


def _apply(function: Callable[..., Any], *arguments: Formula) -> Formula:
    return lambda values: _within_limits(function(*[each(values) for each in arguments]))


def _chain(first: Formula, rest: list[tuple[Callable[..., Number], Formula]]) -> Formula:
    def work_out(values: Mapping[str, Any]) -> Any:
        result = first(values)
        for combine, operand in rest:
            result = _within_limits(combine(result, operand(values)))
        return result

    return work_out if rest else first


def _joined(text: str) -> str:
    """Subscripts run into their names: theta_(0), theta[0] and theta_0 are theta0."""
    text = re.sub(r"(?i)log ?_ ?\(?e\b\)?", "ln ", text)
    text = re.sub(r"(?<=[A-Za-z])(?: ?_ ?\((\w+)\)|\[(\d+)\])", r"\1\2 ", text)
    return re.sub(r"(?<=[A-Za-z])_(?=\w)", "", text)


@lru_cache(maxsize=256)
def _vocabulary(variables: tuple[str, ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    spelt = {_joined(standard(name)).strip(): name for name in variables}
    known = (*_FUNCTIONS, *_CONSTANTS, *(() if variables else OF_NUMBERS))
    words = {word: word for word in known} | {"x": "*"}
    words |= {word.lower(): name for word, name in spelt.items()} | spelt
    # Longest first, so that exp is not e times x times p; theta10 is not theta1 and a 0.
    names = "|".join(
        re.escape(word) + (r"(?!\d)" if word in spelt or word[-1].isdigit() else "")
        for word in sorted(words, key=len, reverse=True)
    )
    return words, re.compile(rf"{NUMERAL}|(?i:{names})|\*\*|\S", re.ASCII)


class _Parser:
    """Recursive descent. A product without a sign is taken only where it has one meaning."""

    def __init__(self, text: str, variables: tuple[str, ...], decimal_comma: bool) -> None:
        words, pattern = _vocabulary(variables)
        text = _joined(text).replace("·", "*")
        if re.search(r"(?i)log(?!(?:2|10)(?![\d.]) ?[\w(\[|])", text):
            raise Unreadable("A logarithm needs its base: write ln, log2 or log10.")
        tokens = [words.get(t) or words.get(t.lower(), t) for t in pattern.findall(text)]
        self.tokens = ["", *reversed(tokens)]
        self.variables = variables
        self.decimal_comma = decimal_comma
        self.depth = 0
        self.in_bars = False
        # After 1/2, √2 or e^2, a further factor could belong inside or outside.
        self.open_ended = False

    @property
    def next(self) -> str:
        return self.tokens[-1]

    def take(self, *expected: str) -> str:
        return self.tokens.pop() if self.next in expected else ""

    def whole(self) -> Formula:
        formula = self.sum()
        if self.next:
            raise self.stuck()
        return formula

    def stuck(self) -> Unreadable:
        if any(token.isalpha() and not self.is_name(token) for token in self.tokens):
            if self.variables:
                return Unreadable(f"Use only numbers and {', '.join(self.variables)}.")
            return Unreadable("Type a number, or arithmetic with numbers only.")
        if self.next in (",", ";") or self.next[-1:].isdigit():
            return Unreadable(SEVERAL)
        return Unreadable(_MALFORMED)

    def is_name(self, token: str) -> bool:
        return token in self.variables or token in _FUNCTIONS or token in _CONSTANTS

    def sum(self) -> Formula:
        first = self.product()
        rest: list[tuple[Callable[..., Number], Formula]] = []
        while sign := self.take("+", "-"):
            rest.append((operator.add if sign == "+" else operator.sub, self.product()))
        return _chain(first, rest)

    def product(self) -> Formula:
        first = self.factor()
        rest: list[tuple[Callable[..., Number], Formula]] = []
        sign = ""
        while True:
            opens = self.next in ("(", "[") or (self.next == "|" and not self.in_bars)
            if opens or self.is_name(self.next):
                if sign == "/" or (self.open_ended and self.next not in _FUNCTIONS):
                    unknown = any(t.isalpha() and not self.is_name(t) for t in self.tokens)
                    raise self.stuck() if unknown else Unreadable(_AMBIGUOUS)
            elif not (sign := self.take("*", "/")):
                return _chain(first, rest)
            rest.append((divide if sign == "/" else operator.mul, self.factor()))

    def factor(self) -> Formula:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"It is nested too deeply: keep within {MAX_NESTING} levels.")
        if sign := self.take("+", "-"):
            formula = self.factor() if sign == "+" else _apply(operator.neg, self.factor())
        else:
            formula = self.raised()
        self.depth -= 1
        return formula

    def raised(self) -> Formula:
        natural = self.next == "e" and "e" not in self.variables
        base = self.atom()
        if self.take("%"):
            base = _apply(lambda value: value / Fraction(100), base)
        if not self.take("^", "**"):
            return base
        bracketed = self.next in _CLOSING
        exponent = self.factor()
        if not natural:
            return _apply(_power, base, exponent)
        self.open_ended = not bracketed
        return _apply(_exp, exponent)

    def atom(self) -> Formula:
        token = self.next
        self.open_ended = False
        if not self.variables and token in OF_NUMBERS and self.tokens[-2] == "(":
            self.tokens.pop()
            return _apply(OF_NUMBERS[token], self.atom())
        if not (self.is_name(token) or token in _CLOSING or re.match(r"[.,]?[0-9]", token)):
            raise self.stuck()
        self.tokens.pop()
        if token in self.variables:
            return lambda values: values[token]
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if token in _CLOSING:
            return self.bracketed(token)
        if token in _FUNCTIONS:
            bracketed = self.next in _CLOSING
            argument = self.atom() if bracketed else self.factor()
            self.open_ended = not bracketed
            return _apply(_FUNCTIONS[token], argument)
        value, _ = read_numeral(token, self.decimal_comma)
        return lambda _: _within_limits(value)

    def bracketed(self, opening: str) -> Formula:
        outside, self.in_bars = self.in_bars, opening == "|"
        inner = self.sum()
        if not self.take(_CLOSING[opening]):
            raise self.stuck()
        self.in_bars, self.open_ended = outside, False
        return _apply(abs, inner) if opening == "|" else inner
