"""The values that formulas work on: exact numbers, text, and lists of them as tuples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from qbank.solver.algebra import Symbolic
from qbank.solver.limits import LimitError, spend
from qbank.solver.numbers import (
    NUMBER,
    Irrational,
    Number,
    places_for_digits,
    rounded_tidily,
    sized,
)

Value: TypeAlias = "Number | Symbolic | str | Missing | tuple[Value, ...]"
"""What a given, a step or an answer can be. True and false are the numbers 1 and 0."""
Names: TypeAlias = dict[str, Value]

DEEPEST_LIST = 4
LARGEST_EXPONENT = 400
TOO_LARGE = 10**300
"""The bound on a given or a key, which must fit a float and be possible to type as an answer."""


@dataclass(frozen=True)
class Missing:
    """The placeholder for a quantity that has no value, with the reason."""

    reason: str
    lacks: frozenset[str] = frozenset()
    """The givens that were not supplied, if that is the cause."""


class Stated(Fraction):
    """A given number, which is printed in full so that the key follows from what was printed."""

    __slots__ = ()


class Label(str):
    """A given word. A user may have supplied it, so it is never read as Markdown."""

    __slots__ = ()


_NEVER_TOO_LONG = frozenset({bool, str, Label, Stated, Irrational})


def is_too_large(number: Number) -> bool:
    top, bottom = number.as_integer_ratio()
    return abs(top) >= TOO_LARGE and abs(top) >= TOO_LARGE * bottom


def as_number(value: "Value | None") -> Number:
    """A value that the caller knows to be a number, as the key of a numeric part is."""
    if not isinstance(value, NUMBER):
        raise TypeError(f"{value!r} is not a number")
    return value


def same(a: Value, b: Value) -> bool:
    """`a == b`, which is slow for two fractions."""
    if type(a) is Fraction and type(b) is Fraction:
        return a is b or a.as_integer_ratio() == b.as_integer_ratio()
    return a is b or a == b


def distinct(values: Sequence[Value]) -> "tuple[Value, ...]":
    """The first of each set of equal values. Rationals are compared as pairs, which is quicker."""
    by_ratio: dict[tuple[int, int], Value] = {}
    for value in values:
        if type(value) is not int and type(value) is not Fraction:
            break
        by_ratio.setdefault(value.as_integer_ratio(), value)
    else:
        return tuple(by_ratio.values())
    found: list[Value] = []
    for value in values:
        if value not in found:
            found.append(value)
    return tuple(found)


def as_list(value: Value) -> "tuple[Value, ...]":
    """A value that the caller knows to be a list."""
    if not isinstance(value, tuple):
        raise TypeError(f"{value!r} is not a list")
    return value


def checked(value: Any, depth: int = 0) -> Value:
    """A new result as a `Value`, counted as work. Inexact or oversized results are refused."""
    if type(value) is int and value.bit_length() < 64:
        return value
    if type(value) in _NEVER_TOO_LONG:
        unchanged: Value = value
        return unchanged
    if isinstance(value, (tuple, list)):
        if depth == DEEPEST_LIST:
            raise LimitError("lists are nested too deeply")
        spend(len(value))
        return tuple(
            [x if type(x) is int and x.bit_length() < 64 else checked(x, depth + 1) for x in value]
        )
    if isinstance(value, (int, str, Fraction, Irrational, Symbolic)):
        result: Value = sized(value)
        return result
    raise TypeError(f"it gives a {type(value).__name__}, not an exact number, text or a list")


def cell_count(value: Value) -> int:
    """How many values and rows a list or table holds; 0 for a single value."""
    if type(value) is not tuple or not value:
        return 0
    return sum(map(cell_count, value)) + len(value) if type(value[0]) is tuple else len(value)


def elementwise(operation: Callable[[Any, Any], Any], a: Value, b: Value) -> Any:
    """An operation on two values. Lists pair up by element; a single value goes with each."""
    if type(a) is tuple:
        spend(len(a))
        if type(b) is not tuple:
            return tuple([elementwise(operation, x, b) for x in a])
        if len(a) != len(b):
            raise ValueError(f"lists of {len(a)} and {len(b)} values cannot be paired")
        return tuple([elementwise(operation, x, y) for x, y in zip(a, b, strict=True)])
    if type(b) is tuple:
        spend(len(b))
        return tuple([elementwise(operation, a, y) for y in b])
    result = operation(a, b)
    if type(result) is bool or (type(result) is int and result.bit_length() < 64):
        return result
    return sized(result)


def exactly(number: float | Decimal | str) -> Fraction:
    """The decimal that was written, not the nearest binary float."""
    written = Decimal(str(number))
    if not written.is_finite() or abs(written.adjusted()) > LARGEST_EXPONENT:
        raise ValueError(f"{number} is not a number that can be worked with")
    return Fraction(written)


def from_json(data: object, word: Callable[[str], str] = Label) -> Value:
    """A value from TOML, JSON or Python."""
    match data:
        case int():
            return data
        case str():
            return word(data)
        case list() | tuple():
            return tuple([from_json(item, word) for item in data])
        case {"fraction": str(text)}:
            return Stated(text)
        case float() | Decimal() | Fraction():
            number = data if isinstance(data, Fraction) else exactly(data)
            return number.numerator if number.denominator == 1 else Stated(number)
    raise ValueError(f"'{data}' is not a number, a word or a list")


def to_json(value: Value, *, exact: bool = True) -> Any:
    """The reverse of `from_json`. A fraction that no float spells is tagged, if `exact`."""
    if type(value) is int and value.bit_length() < 64:
        return value
    if isinstance(value, tuple):
        return [to_json(item, exact=exact) for item in value]
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, int | Fraction):
        raise ValueError("a given must be a number that can be printed exactly: round it")
    if is_too_large(value):
        raise ValueError("a given is too large")
    if isinstance(value, int):
        return value
    if not exact or exactly(float(value)) == value:
        return float(value)
    return {"fraction": str(value)}


def written_down(value: Value, places: int, digits: int = 0) -> Value:
    """The value as a student writes it: rounded to `places`, or to `digits` significant digits
    if that keeps more."""
    if type(value) is int:
        return value
    if isinstance(value, tuple):
        return tuple([written_down(item, places, digits) for item in value])
    if not isinstance(value, NUMBER):
        return value
    return rounded_tidily(
        value, max(places, places_for_digits(value, digits)) if digits else places
    )
