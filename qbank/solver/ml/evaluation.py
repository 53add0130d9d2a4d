"""Judging models: ranking by score, resampling, and when to stop training."""

from typing import Any

from qbank.solver.arrays import Array, np, on_arrays, to_array
from qbank.solver.lists import Values

__all__ = ["never_drawn", "outscored", "roc_counts", "stopping_epoch"]


@on_arrays
def outscored(scores: Array, rivals: Array) -> Any:
    """For each score, how many of the rivals are lower; a tie counts as a half."""
    ranked = np.sort(rivals)
    lower = np.searchsorted(ranked, scores, side="left")
    lower_or_equal = np.searchsorted(ranked, scores, side="right")
    return to_array(lower + lower_or_equal) / 2


@on_arrays
def roc_counts(labels: Array, scores: Array) -> Any:
    """A row of threshold, TP and FP for each different score, highest first. Labels are 0 or 1."""
    if len(labels) != len(scores):
        raise ValueError("each score needs one label")
    falling = np.argsort(scores)[::-1]
    scores, labels = scores[falling], labels[falling] + 0  # adding 0 turns True into 1
    rows = np.column_stack([scores, labels.cumsum(), (1 - labels).cumsum()])
    last_of_its_score = np.ones(len(scores), dtype=bool)
    last_of_its_score[:-1] = scores[:-1] != scores[1:]
    return rows[last_of_its_score]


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
