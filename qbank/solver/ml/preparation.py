"""Preparing data: medians, missing values, bins, category codes and shares of a sample."""

import itertools
import unicodedata
from typing import Any

from qbank.solver.elementary import floor
from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, argsort
from qbank.solver.numbers import NUMBER, Undefined

__all__ = [
    "alphabetical",
    "equal_groups",
    "largest_remainder",
    "middle",
    "observed",
    "to_whole_mean",
]


def middle(values: Values) -> Values:
    """The middle one or two values in sorted order, whose mean is the median."""
    return tuple(sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1])


def observed(values: Values) -> Values:
    """The numbers in a list, without the words that mark missing values."""
    return tuple(value for value in values if isinstance(value, NUMBER))


def equal_groups(values: Values, k: int) -> Table:
    """The list cut into k runs of equal length; the first runs take one more if any are over."""
    spend(max(k, 0))
    size, over = divmod(len(values), k)
    cuts = (group * size + min(group, over) for group in range(k + 1))
    return tuple(values[start:end] for start, end in itertools.pairwise(cuts))


def _dictionary_order(value: Any) -> tuple[Any, ...]:
    if not isinstance(value, str):
        return (0, value)
    letters = unicodedata.normalize("NFKD", value.casefold())
    return (1, "".join(c for c in letters if not unicodedata.combining(c)), value)


def alphabetical(values: Values) -> Values:
    """Each different label once: numbers by size, then words from A to Z, whatever their case."""
    return tuple(sorted(set(values), key=_dictionary_order))


def largest_remainder(quotas: Values, total: int) -> Values:
    """Quotas rounded down, then the largest remainders (first on a tie) up, to make the total."""
    whole = floor(quotas)
    short = total - sum(whole)
    if not 0 <= short <= len(quotas):
        raise Undefined("the quotas do not add up to the total")
    remainders = tuple(quota - part for quota, part in zip(quotas, whole, strict=True))
    raised = set(argsort(remainders, reverse=True)[:short])
    return tuple(part + (position in raised) for position, part in enumerate(whole))


def to_whole_mean(values: Values) -> Values:
    """Whole numbers, with a few of the lowest raised by 1 or of the highest lowered by 1, so that
    their mean is whole. A draw uses it to keep deviations easy to work by hand."""
    over = sum(values) % len(values)
    short = len(values) - over
    step, many = (-1, over) if over <= short else (1, short)
    moved = set(argsort(values, reverse=step < 0)[:many])
    return tuple(value + step if at in moved else value for at, value in enumerate(values))
