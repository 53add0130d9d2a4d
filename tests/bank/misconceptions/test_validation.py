"""A misconception that runs through a question is named, and is charged in full only once."""

import math

import numpy as np
import pytest


def charged(found):
    return [mistake for status, mistake in found if status in ("wrong", "imprecise")]


def test_out_of_bag_taken_to_mean_drawn(marked):
    givens = {"values": [28, 6, 38, 41, 29, 24, 7], "picks": [1, 1, 1, 5, 3, 4, 5]}
    drawn = [givens["values"][row - 1] for row in set(givens["picks"])]
    answers = {"out_count": len(drawn), "out_mean": np.mean(drawn), "chance": 1 - (6 / 7) ** 7}
    assert charged(marked("bootstrap", givens, answers)) == ["bag-reversed"]


@pytest.mark.parametrize(
    "mistake", ["compared-with-previous", "one-epoch-early", "count-not-reset"]
)
def test_early_stopping(marked, mistake):
    losses = [
        0.9,
        0.7,
        0.72,
        0.65,
        0.66,
        0.6,
        0.62,
        0.55,
        0.58,
        0.57,
        0.59,
        0.56,
        0.6,
        0.61,
        0.62,
        0.7,
    ]
    epoch, failed = 1, 0
    while failed < (2 if mistake == "one-epoch-early" else 3):
        to_beat = losses[epoch - 1] if mistake == "compared-with-previous" else min(losses[:epoch])
        if losses[epoch] >= to_beat:
            failed += 1
        elif mistake != "count-not-reset":
            failed = 0
        epoch += 1
    answers = {"stop": epoch, "kept": np.argmin(losses[:epoch]) + 1}
    found = marked("early-stopping", {"validation": losses, "patience": 3}, answers)
    assert charged(found) == [mistake]


def test_multiclass_schemes_swapped(marked):
    pairs = math.comb(21, 2)
    answers = {"ovr": pairs, "ovo": 21, "pair_size": 21 * 370}
    answers |= {"ovr_total": pairs * 2 * 370, "ovo_total": 21 * 21 * 370}
    found = marked("multiclass-schemes", {"classes": 21, "per_class": 370}, answers)
    assert charged(found) == ["swapped-throughout"]


def test_nested_search_without_its_outer_loop(marked):
    givens = {"outer": 10, "inner": 3, "sizes": [5, 6], "n": 1020, "seconds": 42}
    fits = 3 * 5 * 6
    answers = {"inner_fits": fits, "fits": fits + 1, "time": (fits + 1) * 42 / 60}
    answers |= {"inner_rows": 1020 * 2 // 3}
    assert charged(marked("nested-validation-cost", givens, answers)) == ["outer-loop-left-out"]
