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
    if type(low) is type(high) is type(step) is int and step > 0:
        return range((high - low) // step + 1)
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
    return tuple([low + step * stream.choice(positions) for _ in range(n)])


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


def choices(stream: Stream, values: Values, n: int) -> Values:
    """n elements of a list, where one may be taken again."""
    spend(max(n, 0))
    return tuple(choice(stream, values) for _ in range(n))


def nonzero(stream: Stream, most: Number, n: int, step: Number = 1) -> Values:
    """n multiples of `step` from −most to most, none of them 0."""
    return tuple(size * stream.choice((1, -1)) for size in numbers(stream, step, most, step, n))


def probabilities(stream: Stream, n: int, step: Number) -> Values:
    """n multiples of `step`, none of them 0, that add up to 1."""
    return tuple(step * units for units in split(stream, len(_positions(step, 1, step)), n))


def grid_points(stream: Stream, low: int, high: int, n: int, features: int = 2) -> Values:
    """n different rows of whole numbers from low to high."""
    spend(max(n * features, features**2))
    side = len(_positions(low, high, 1))
    cells = stream.sample(range(side**features), n)
    return tuple(tuple(low + cell // side**j % side for j in range(features)) for cell in cells)


def points_near(stream: Stream, centres: Values, sizes: Values, reach: int) -> Values:
    """For each centre in turn, so many different rows within `reach` of it on every feature."""
    return tuple(
        tuple(a + b for a, b in zip(centre, offset, strict=True))
        for centre, size in zip(centres, sizes, strict=True)
        for offset in grid_points(stream, -reach, reach, size, len(centre))
    )


RANDOM: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        *(integer, integers, number, numbers, nonzero, distinct, split, probabilities),
        *(choice, choices, sample, shuffled, grid_points, points_near),
    )
}
