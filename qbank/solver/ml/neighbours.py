"""Nearest neighbours, with no silent pick between points that are equally far."""

from collections import Counter
from typing import Any

from qbank.solver.lists import Values, argsort
from qbank.solver.numbers import Undefined

__all__ = ["k_nearest", "nearest_vote"]


def k_nearest(distances: Values, k: int) -> Values:
    """The positions of the k least distances, nearest first; undefined on a tie for the last."""
    order = argsort(distances)
    if k < len(order) and distances[order[k - 1]] == distances[order[k]]:
        raise Undefined("several points tie for the last place among the neighbours")
    return order[:k]


def nearest_vote(distances: Values, labels: Values, k: int) -> Any:
    """The commonest label of the k nearest; undefined if a tie, of either sort, could change it."""
    edge = sorted(distances)[k - 1]
    points = list(zip(distances, labels, strict=True))
    inside = Counter(label for distance, label in points if distance < edge)
    tied = Counter(label for distance, label in points if distance == edge)
    seats = k - inside.total()
    # Each class's votes if the tied seats go its way, and if they go against it.
    most = Counter({label: inside[label] + min(seats, tied[label]) for label in inside + tied})
    (leader, _), *rivals = most.most_common(2)
    least = inside[leader] + max(0, seats - (tied.total() - tied[leader]))
    if any(votes >= least for _, votes in rivals):
        if tied.total() > seats:
            raise Undefined("the vote depends on which of several equally far points are counted")
        raise Undefined("the vote is tied")
    return leader
