"""Lists and tables. A table is a list of rows."""

import itertools
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from qbank.solver.limits import spend
from qbank.solver.numbers import LONG, Number, Undefined, divide, multiply, quotient, sized

__all__ = [
    "all_",
    "any_",
    "argmax",
    "argmin",
    "argsort",
    "column",
    "column_sums",
    "count",
    "cumulative",
    "diagonal",
    "dot",
    "flatten",
    "gap",
    "index",
    "join",
    "len_",
    "max_",
    "mean",
    "min_",
    "mode",
    "product",
    "range_",
    "repeat",
    "reversed_",
    "row_sums",
    "sorted_",
    "sum_",
    "transpose",
    "unique",
    "zip_",
]

Values: TypeAlias = tuple[Any, ...]
Table: TypeAlias = tuple[Values, ...]


def len_(values: Values) -> int:
    """How many elements a list has, or rows a table."""
    return len(values)


def sum_(values: Values) -> Any:
    """The total of a list, or of a whole table. True counts as 1."""
    terms = flatten(values)
    types = set(map(type, terms))
    if types <= {int, bool}:
        return sized(sum(terms))
    if all(issubclass(each, int | Fraction) for each in types):
        # Cancelling after each term is slow, so it waits while the denominator is short.
        top, bottom = 0, 1
        for term in terms:
            p, q = term.as_integer_ratio()
            top, bottom = (top + p, q) if q == bottom else (top * q + p * bottom, bottom * q)
            if bottom >= LONG:
                top, bottom = sized(quotient(top, bottom)).as_integer_ratio()
        return sized(quotient(top, bottom))
    total: Any = 0
    for value in terms:
        total = sized(total + value)
    return total


def product(values: Values) -> Any:
    """The elements multiplied together."""
    result: Any = 1
    for value in values:
        result = sized(result * value)
    return result


def mean(values: Values) -> Any:
    """The arithmetic mean of a list, or of a whole table."""
    return divide(sum_(values), len(flatten(values)))


def dot(a: Values, b: Values) -> Any:
    """The sum of the products of corresponding elements."""
    return sum_(tuple(itertools.starmap(multiply, zip(a, b, strict=True))))


def cumulative(values: Values) -> Values:
    """The running totals."""
    return tuple(itertools.accumulate(values, lambda a, b: sized(a + b)))


def _extreme(pick: Callable[[Values], Any], values: Values) -> Any:
    candidates = flatten(values)
    if not candidates:
        raise Undefined("it needs at least one value")
    return pick(candidates)


def min_(*values: Any) -> Any:
    """The least of a list, or of several values."""
    return _extreme(min, values)


def max_(*values: Any) -> Any:
    """The greatest of a list, or of several values."""
    return _extreme(max, values)


def _only_position(values: Values, best: Any) -> int:
    if values.count(best) > 1:
        raise Undefined("there is a tie")
    return values.index(best)


def argmin(values: Values) -> int:
    """The position of the least element; undefined on a tie."""
    return _only_position(values, min_(values))


def argmax(values: Values) -> int:
    """The position of the greatest element; undefined on a tie."""
    return _only_position(values, max_(values))


def mode(values: Values) -> Any:
    """The commonest element; undefined on a tie."""
    counts = Counter(values)
    return tuple(counts)[argmax(tuple(counts.values()))]


def gap(values: Values) -> Number:
    """The least difference between two elements, for rejecting near-ties."""
    least: Number = min_(tuple(b - a for a, b in itertools.pairwise(sorted(values))))
    return least


def sorted_(values: Values, reverse: bool = False) -> Values:
    """In rising order, or falling if `reverse`."""
    return tuple(sorted(values, reverse=reverse))


def argsort(values: Values, reverse: bool = False) -> Values:
    """The positions in sorted order, so that `x[argsort(x)]` sorts. Ties keep their order."""
    return tuple(sorted(range(len(values)), key=values.__getitem__, reverse=reverse))


def reversed_(values: Values) -> Values:
    """Last element first."""
    return values[::-1]


def unique(values: Values) -> Values:
    """Each different element once, in order of appearance."""
    return tuple(dict.fromkeys(values))


def count(values: Values, wanted: Any) -> int:
    """How many elements equal `wanted`."""
    return values.count(wanted)


def index(values: Values, wanted: Any) -> int:
    """The position of the first element that equals `wanted`, from 0."""
    if wanted not in values:
        raise Undefined("the value is not in the list")
    return values.index(wanted)


def all_(values: Values) -> bool:
    """Whether every element is true."""
    return all(flatten(values))


def any_(values: Values) -> bool:
    """Whether some element is true."""
    return any(flatten(values))


def range_(*bounds: int) -> Values:
    """Whole numbers, as Python's `range` gives them."""
    numbers = range(*bounds)
    spend(len(numbers))
    return tuple(numbers)


def repeat(value: Any, times: int) -> Values:
    """A list holding the value so many times."""
    spend(max(times, 0))
    return (value,) * times


def zip_(*lists: Values) -> Table:
    """Corresponding elements of lists of one length, grouped."""
    return tuple(zip(*lists, strict=True))


def join(*lists: Values) -> Values:
    """The lists end to end (`+` adds their elements)."""
    return tuple(itertools.chain(*lists))


def flatten(values: Values) -> Values:
    """Every element of a table, row by row."""
    if tuple not in map(type, values):
        return values
    return join(*(flatten(item) if isinstance(item, tuple) else (item,) for item in values))


def transpose(table: Table) -> Table:
    """Rows as columns."""
    return zip_(*table)


def column(table: Table, position: int) -> Values:
    """One column, counted from 0."""
    return tuple(row[position] for row in table)


def diagonal(table: Table) -> Values:
    """The cells from top left to bottom right."""
    return tuple(row[position] for position, row in enumerate(table))


def row_sums(table: Table) -> Values:
    """Each row's total."""
    return tuple(map(sum_, table))


def column_sums(table: Table) -> Values:
    """Each column's total."""
    return row_sums(transpose(table))
