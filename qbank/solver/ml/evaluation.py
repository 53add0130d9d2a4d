"""Judging models: ranking by score, resampling, and when to stop training."""

from bisect import bisect_left, bisect_right

from qbank.solver.lists import Table, Values
from qbank.solver.numbers import divide

__all__ = ["never_drawn", "outscored", "roc_counts", "stopping_epoch"]


def outscored(scores: Values, rivals: Values) -> Values:
    """For each score, how many of the rivals are lower; a tie counts as a half."""
    ranked = sorted(rivals)
    return tuple(divide(bisect_left(ranked, s) + bisect_right(ranked, s), 2) for s in scores)


def roc_counts(labels: Values, scores: Values) -> Table:
    """A row of threshold, TP and FP for each different score, highest first. Labels are 0 or 1."""
    tp = fp = 0
    rows = {}
    for score, label in sorted(zip(scores, labels, strict=True), reverse=True):
        tp, fp = tp + label, fp + 1 - label
        rows[score] = (score, tp, fp)
    return tuple(rows.values())


def never_drawn(values: Values, drawn: Values) -> Values:
    """The values that are not among those drawn, in their own order."""
    taken = set(drawn)
    return tuple(value for value in values if value not in taken)


def stopping_epoch(losses: Values, patience: int) -> int:
    """The epoch, from 1, that makes `patience` in a row with no new lowest loss; else the last."""
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        elif epoch - best >= patience:
            return epoch + 1
    return len(losses)
