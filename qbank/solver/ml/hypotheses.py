"""Concept learning. A hypothesis holds, for each attribute, one value or `any`."""

from itertools import product

from qbank.solver.limits import spend
from qbank.solver.lists import Table, Values
from qbank.solver.numbers import Undefined

__all__ = ["covers", "general_boundaries", "specific_boundaries", "version_space", "yes_or_no"]

ANY = "any"
_YES = ("yes", "y", "true", "positive", "+", "1")
_NO = ("no", "n", "false", "negative", "-", "0", "-1")


def yes_or_no(labels: Values) -> Values:
    """True for each label such as yes, + or 1, and False for each such as no, - or 0."""
    for label in labels:
        if str(label).lower() not in _YES + _NO:
            raise Undefined(f"labels must be yes or no, not '{label}'")
    return tuple(str(label).lower() in _YES for label in labels)


def covers(hypothesis: Values, row: Values) -> bool:
    """Whether a hypothesis accepts a row, or is at least as general as another hypothesis."""
    spend(len(row))
    return all(wanted in (ANY, value) for wanted, value in zip(hypothesis, row, strict=True))


def specific_boundaries(X: Table, positive: Values) -> Table:
    """Find-S's hypothesis after each example. It is an empty list before the first positive."""
    specific: Values = ()
    path = []
    for row, is_positive in zip(X, positive, strict=True):
        if is_positive:
            pairs = zip(specific or row, row, strict=True)
            specific = tuple(old if old == new else ANY for old, new in pairs)
        path.append(specific)
    return tuple(path)


def _excluding(hypothesis: Values, row: Values, allowed: Table) -> list[Values]:
    """The least specialisations that reject a row, each by one of the allowed values."""
    return [
        (*hypothesis[:j], value, *hypothesis[j + 1 :])
        for j, values in enumerate(allowed)
        for value in values
        if hypothesis[j] == ANY and value not in (ANY, row[j])
    ]


def general_boundaries(X: Table, positive: Values) -> Table:
    """Candidate elimination's G after each example. An attribute has the values found in X."""
    seen = tuple(tuple(dict.fromkeys(column)) for column in zip(*X, strict=True))
    general: list[Values] = [(ANY,) * len(seen)]
    path = []
    for row, is_positive, specific in zip(
        X, positive, specific_boundaries(X, positive), strict=True
    ):
        if is_positive:
            general = [g for g in general if covers(g, row)]
        else:
            allowed = tuple((value,) for value in specific) or seen
            found = dict.fromkeys(
                h for g in general for h in (_excluding(g, row, allowed) if covers(g, row) else [g])
            )
            general = [h for h in found if not any(g != h and covers(g, h) for g in found)]
        path.append(tuple(general))
    return tuple(path)


def version_space(specific: Values, general: Table) -> Table:
    """Every hypothesis between S and a member of G, the most specific first."""
    between = product(*(dict.fromkeys((value, ANY)) for value in specific))
    inside = [h for h in between if any(covers(g, h) for g in general)] if general else []
    return tuple(sorted(inside, key=lambda h: h.count(ANY)))
