"""A misconception that runs through a question is named, and is charged in full only once."""

import numpy as np
import pytest
from numpy.linalg import matrix_power


def listed(name, values):
    return {f"{name}[{at}]": value for at, value in enumerate(values)}


def charged(found):
    return [mistake for status, mistake in found if status in ("wrong", "imprecise")]


def test_causes_taken_as_equally_likely(marked):
    givens = {"priors": [0.1, 0.1, 0.8], "likelihoods": [0.05, 0.12, 0.13]}
    joint = np.array(givens["likelihoods"]) / 3
    answers = {"evidence": f"{sum(joint):.4f}"} | listed("posterior", joint / sum(joint))
    assert charged(marked("bayes-rule", givens, answers)) == ["equal-priors"]


def test_boundary_with_the_sd_for_the_variance(marked):
    givens = {"means": [9, 13], "sds": [3, 3], "priors": [0.4, 0.6]}
    answers = listed("boundaries", [11 + 3 * np.log(0.4 / 0.6) / 4])
    assert charged(marked("density-boundary", givens, answers)) == ["sd-for-variance"]


@pytest.mark.parametrize(
    ("kernel", "height", "mistake"),
    [
        ("box", lambda u: 1.0 * (abs(u) <= 1), "box-too-wide"),
        ("triangular", lambda u: 1 - abs(u), "not-cut-off"),
        ("epanechnikov", lambda u: 0.75 * (1 - u**2), "not-cut-off"),
    ],
)
def test_kernel_that_reaches_too_far(marked, kernel, height, mistake):
    givens = {"x": [15, 17, 18, 21, 22], "query": [17.25, 20.25], "bandwidth": 4, "kernel": kernel}
    totals = height(np.subtract.outer(givens["query"], givens["x"]) / 4).sum(axis=1)
    answers = listed("total", totals) | listed("density", [f"{one / 20:.4f}" for one in totals])
    assert charged(marked("kernel-density", givens, answers)) == [mistake]


P = np.array([[0.5, 0.2, 0.3], [0.3, 0.1, 0.6], [0.4, 0.5, 0.1]])
EQUAL = listed("stationary", np.ones(3) / 3)
BACKWARDS = {"path_probability": P[0, 1] * P[2, 0]} | listed("distribution", (P.T @ P.T)[1])


@pytest.mark.parametrize(
    ("answers", "mistake"),
    [
        (listed("distribution", matrix_power(P, 3)[1]), "one-step-over"),
        (listed("distribution", P[1] ** 2), "entries-raised"),
        (EQUAL, "equal-shares"),
        (BACKWARDS | EQUAL, "transposed-throughout"),
    ],
)
def test_markov_chain(marked, answers, mistake):
    givens = {"transitions": P.tolist(), "start": [0, 1, 0], "steps": 2, "path": [2, 1, 3]}
    assert charged(marked("markov-chain", givens, answers)) == [mistake]


def test_estimates_from_the_prior_alone(marked):
    answers = {"map": (8 - 1) / (8 + 3 - 2), "posterior_mean": 8 / (8 + 3)}
    found = marked("maximum-likelihood", {"n": 12, "total": 5, "a": 8, "b": 3}, answers)
    assert charged(found) == ["data-ignored"]


@pytest.mark.parametrize(
    "mistake", ["next-move-for-best", "best-of-state-left", "shares-swapped", "reward-discounted"]
)
def test_q_learning(marked, mistake):
    moves = [["A", "right", 4, "B"], ["B", "right", -1, "A"], ["A", "right", 12, "End"]]
    givens = {"states": ["A", "B"], "actions": ["left", "right"], "Q": [[7, 2], [9, 5]]}
    table, updated = {"A": [7, 2], "B": [9, 5], "End": [0, 0]}, []
    rate = 0.8 if mistake == "shares-swapped" else 0.2
    for state, _, reward, after in moves:
        row = table[state if mistake == "best-of-state-left" and after != "End" else after]
        ahead = row[1] if mistake == "next-move-for-best" else max(row)
        target = reward * (0.9 if mistake == "reward-discounted" else 1) + 0.9 * ahead
        table[state][1] += rate * (target - table[state][1])
        updated.append(table[state][1])
    givens |= {"moves": moves, "rate": 0.2, "discount": 0.9}
    assert charged(marked("q-learning", givens, listed("updated", updated))) == [mistake]


@pytest.mark.parametrize(
    ("value", "mistake"),
    [
        (lambda p, r, v: max(np.sum(p * 0.8 * (r + v), axis=1)), "reward-discounted"),
        (lambda p, r, v: np.sum(p * (r + 0.8 * v)) / 2, "averaged-in-every-sweep"),
        (lambda p, r, v: np.sum(p * (r + 0.8 * v)), "actions-added"),
        (lambda p, r, v: np.max((r + 0.8 * v)[p > 0]), "best-outcome"),
    ],
)
def test_value_iteration(marked, value, mistake):
    # By state, action and next state.
    p = np.array([[[1, 0, 0], [0.5, 0.5, 0]], [[1, 0, 0], [0, 0.4, 0.6]]])
    r = np.array([[[3, 0, 0], [-2, 6, 0]], [[4, 0, 0], [0, 11, -5]]])
    outcomes = [
        ["AB"[s], "xy"[a], "ABC"[after], p[s, a, after].item(), r[s, a, after].item()]
        for s, a, after in np.argwhere(p)
    ]
    first = [value(p[s], r[s], np.zeros(3)) for s in (0, 1)]
    second = [value(p[s], r[s], np.array([*first, 0])) for s in (0, 1)]
    answers = listed("first", first) | listed("values_new", second)
    found = marked("value-iteration", {"outcomes": outcomes, "discount": 0.8, "sweeps": 2}, answers)
    assert charged(found) == [mistake]
