"""Searches that grow a set one member at a time: Apriori and forward selection."""

from itertools import combinations
from typing import Any

from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values, flatten
from qbank.solver.ml.preparation import alphabetical
from qbank.solver.numbers import Number, Undefined

__all__ = ["apriori_levels", "forward_rounds", "support_count"]


def support_count(baskets: Table, items: Values) -> int:
    """How many baskets hold all of the items."""
    spend(len(baskets))
    return sum(map(set(items).issubset, baskets))


def apriori_levels(baskets: Table, least: Number) -> Table:
    """For each size of itemset from 1: the candidates, their counts, those with a count of at
    least `least`, and the joined sets that were pruned without being counted."""
    joined: list[Values] = [(item,) for item in alphabetical(flatten(baskets))]
    known: set[Values] = {()}
    levels = []
    while joined:
        candidates, pruned = list[Values](), list[Values]()
        for items in joined:
            possible = known.issuperset(combinations(items, len(items) - 1))
            (candidates if possible else pruned).append(items)
        counts = tuple(support_count(baskets, items) for items in candidates)
        frequent = tuple(items for items, n in zip(candidates, counts, strict=True) if n >= least)
        levels.append((tuple(candidates), counts, frequent, tuple(pruned)))
        spend(len(frequent) ** 2)
        joined = [(*a, b[-1]) for a, b in combinations(frequent, 2) if a[:-1] == b[:-1]]
        known = set(frequent)
    return tuple(levels)


def forward_rounds(subsets: Table, errors: Values) -> Table:
    """For each round of forward selection: the features tried, their errors, the best of them (the
    first on a tie), its error, and whether it is added. The first round always adds one."""
    error_of = dict(zip(map(frozenset, subsets), errors, strict=True))
    if len(error_of) < len(subsets):
        raise Undefined("a subset is listed twice")
    left = list(dict.fromkeys(flatten(subsets)))
    chosen: list[Any] = []
    rounds: list[Values] = []
    while left:
        spend(len(left))
        trials = [(*chosen, feature) for feature in left]
        for trial in trials:
            if frozenset(trial) not in error_of:
                raise Undefined(f"the subsets lack {', '.join(map(str, trial))}")
        found = tuple(error_of[frozenset(trial)] for trial in trials)
        best = left[found.index(min(found))]
        added = not chosen or min(found) < error_of[frozenset(chosen)]
        rounds.append((tuple(left), found, best, min(found), added))
        if not added:
            break
        chosen.append(best)
        left.remove(best)
    return tuple(rounds)
