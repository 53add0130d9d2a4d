"""The random functions, which only draws may call. Bounds are included."""

import itertools
from collections.abc import Callable
from typing import Any

from qbank.questions.language.stream import Stream
from qbank.solver.limits import spend
from qbank.solver.lists import Values
from qbank.solver.numbers import Number, Undefined, divide, ratio


def _positions(low: Number, high: Number, step: Number) -> range:
    if high < low:
        raise Undefined("a range to draw from is empty")
    top, bottom = ratio(divide(high - low, step) if step != 1 else high - low)
    return range(top // bottom + 1)


def _ceiling(x: int) -> int:
    """The least whole number from x up, since an author may give a bound that is a fraction."""
    return -(-x // 1)


def number(stream: Stream, low: Number, high: Number, step: Number) -> Number:
    """One of low, low + step, … up to high."""
    return low + step * stream.choice(_positions(low, high, step))


def numbers(stream: Stream, low: Number, high: Number, step: Number, n: int) -> Values:
    """A list of n draws of `number`."""
    spend(max(n, 0))
    positions = _positions(low, high, step)
    return tuple(low + step * stream.choice(positions) for _ in range(n))


def integer(stream: Stream, low: int, high: int) -> Number:
    """A whole number from low to high."""
    return number(stream, _ceiling(low), high, 1)


def integers(stream: Stream, low: int, high: int, n: int) -> Values:
    """A list of n draws of `integer`."""
    return numbers(stream, _ceiling(low), high, 1, n)


def distinct(stream: Stream, low: Number, high: Number, n: int, step: Number = 1) -> Values:
    """n different numbers among low, low + step, … up to high, in random order."""
    spend(max(n, 0))
    return tuple(low + step * k for k in stream.sample(_positions(low, high, step), n))


def split(stream: Stream, total: int, n: int, least: int = 1) -> Values:
    """n whole numbers, each at least `least`, that add up to `total`."""
    spend(max(n, 0))
    # Stars and bars: n − 1 dividers are placed among the units left after each part has its least.
    slots = total - n * least + n - 1
    if slots < n - 1:
        raise Undefined("a total is too small to split")
    cuts = (-1, *sorted(stream.sample(range(slots), n - 1)), slots)
    return tuple(least + b - a - 1 for a, b in itertools.pairwise(cuts))


def choice(stream: Stream, values: Values) -> Any:
    """One element of a list."""
    if not values:
        raise Undefined("a list to draw from is empty")
    return stream.choice(values)


def sample(stream: Stream, values: Values, n: int) -> Values:
    """n elements of a list, none taken twice, in random order."""
    return stream.sample(values, n)


def shuffled(stream: Stream, values: Values) -> Values:
    """The list in random order."""
    return stream.shuffled(values)


RANDOM: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (integer, integers, number, numbers, distinct, split, choice, sample, shuffled)
}
