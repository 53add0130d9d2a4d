"""A misconception that runs through a question is named, and is charged in full only once."""

import numpy as np
import pytest
from scipy.special import expit, softmax

DESCENT = {"x": [2, 4, 5, 6], "y": [11, 18, 22, 23], "theta": [0.5, 1.5], "rate": 0.03, "steps": 2}


def gradient_at(theta):
    design = np.column_stack([np.ones(4), DESCENT["x"]])
    return design.T @ (design @ theta - DESCENT["y"]) / 4


def listed(name, values):
    return {f"{name}[{at}]": value for at, value in enumerate(values)}


def test_descent_on_a_cost_without_its_half(marked):
    start = np.array(DESCENT["theta"])
    first = start - 0.03 * 2 * gradient_at(start)
    answers = {
        "cost": np.mean((0.5 + 1.5 * np.array(DESCENT["x"]) - DESCENT["y"]) ** 2),
        **listed("gradient", 2 * gradient_at(start)),
        **listed("theta_new", first - 0.03 * 2 * gradient_at(first)),
    }
    expected = [("wrong", "half-left-out")] + 4 * [("repeated", "half-left-out")]
    assert marked("gradient-descent", DESCENT, answers) == expected


def test_descent_that_stops_after_one_of_two_steps(marked):
    start = np.array(DESCENT["theta"])
    answers = listed("theta_new", start - 0.03 * gradient_at(start))
    expected = [("wrong", "one-step-short"), ("repeated", "one-step-short")]
    assert marked("gradient-descent", DESCENT, answers) == expected


def charged(found):
    return [mistake for status, mistake in found if status in ("wrong", "imprecise")]


def test_derivatives_of_a_cost_without_its_half(marked):
    x, y = np.array([1, 2, 6, 7]), np.array([25, 22, 16, 19])
    answers = {
        name: f"2*({sum(factor)}b + {factor @ x}w - {factor @ y})/4"
        for name, factor in (("d_intercept", x**0), ("d_slope", x))
    }
    found = marked("cost-derivative", {"x": x.tolist(), "y": y.tolist()}, answers)
    assert found == [("wrong", "half-left-out"), ("repeated", "half-left-out")]


@pytest.mark.parametrize("mistake", ["not-averaged", "input-left-out"])
def test_descent_with_a_wrong_gradient(marked, mistake):
    design, start = np.column_stack([np.ones(4), DESCENT["x"]]), np.array(DESCENT["theta"])
    n, inputs = (1, design) if mistake == "not-averaged" else (4, np.ones((4, 2)))
    errors = design @ start - DESCENT["y"]
    first = start - 0.03 * errors @ inputs / n
    answers = {
        "cost": errors @ errors / (2 * n),
        **listed("gradient", errors @ inputs / n),
        **listed("theta_new", first - 0.03 * (design @ first - DESCENT["y"]) @ inputs / n),
    }
    assert charged(marked("gradient-descent", DESCENT, answers)) == [mistake]


@pytest.mark.parametrize("steps", [1, 2])
def test_variables_moved_in_turn(marked, steps):
    givens = {"terms": [[3, 2, 0], [-2, 1, 1], [2, 0, 2]], "start": [-1, 2], "rate": 0.1}
    x, y = givens["start"]
    for _ in range(steps):
        x -= 0.1 * (6 * x - 2 * y)
        y -= 0.1 * (4 * y - 2 * x)
    found = marked("gradient-step", givens | {"steps": steps}, listed("final", [x, y]))
    assert charged(found) == ["not-simultaneous"]


X, Y = np.array([2, 4, 7, 11]), np.array([31, 29, 20, 16])
POINTS = {"x": X.tolist(), "y": Y.tolist()}
DESIGN = np.column_stack([np.ones(4), X])
SXY, SXX = (X - X.mean()) @ Y, 4 * X.var()


@pytest.mark.parametrize(
    ("xy", "xx", "mistake"),
    [(SXY, SXX, "sums-centred"), (sum(X) * sum(Y), sum(X) ** 2, "totals-multiplied")],
)
def test_wrong_sums_through_the_origin(marked, xy, xx, mistake):
    answers = {"sum_xy": xy, "sum_xx": xx, "slope": xy / xx}
    assert charged(marked("least-squares-origin", POINTS, answers)) == [mistake]


def test_sample_covariances_for_sums(marked):
    answers = {"sxx": SXX / 3, "sxy": SXY / 3, "slope": SXY / SXX}
    assert charged(marked("linear-regression", POINTS, answers)) == ["divided-by-n-minus-1"]


def test_ridge_on_the_intercept_too(marked):
    intercept, slope = np.linalg.solve(DESIGN.T @ DESIGN + 3 * np.eye(2), Y @ DESIGN)
    found = marked(
        "ridge-estimate", POINTS | {"alpha": 3}, {"slope": slope, "intercept": intercept}
    )
    assert charged(found) == ["intercept-penalised"]


@pytest.mark.parametrize(
    ("inverse", "mistake"),
    [
        (np.linalg.inv([[4, sum(X)], [sum(X), sum(X) ** 2]]), "sum-squared"),
        (1 / (DESIGN.T @ DESIGN), "entries-inverted"),
    ],
)
def test_wrong_inverse_in_the_normal_equation(marked, inverse, mistake):
    givens = {"X": X[:, None].tolist(), "y": Y.tolist()}
    found = marked("normal-equation", givens, listed("theta", inverse @ (Y @ DESIGN)))
    assert charged(found) == [mistake]


@pytest.mark.parametrize("mistake", ["bias-left-out", "class-for-probability", "sigmoid-left-out"])
def test_logistic_step(marked, mistake):
    givens = {"X": [[2, 3], [0, 1], [4, 3]], "labels": [1, 0, 0], "weights": [0.5, -0.2, -0.2]}
    inputs, start = np.column_stack([np.ones(3), givens["X"]]), np.array(givens["weights"])
    z = inputs @ start - (0.5 if mistake == "bias-left-out" else 0)
    p = z if mistake == "sigmoid-left-out" else expit(z)
    predicted = (p >= 0.5) * 1 if mistake == "class-for-probability" else p
    gradient = (predicted - givens["labels"]) @ inputs / 3
    answers = listed("p", p) | listed("gradient", gradient)
    answers |= listed("weights_new", start - 0.4 * gradient)
    assert charged(marked("logistic-gradient-step", givens | {"rate": 0.4}, answers)) == [mistake]


def test_only_the_top_degree_in_both_counts(marked):
    cubics = {tuple(sorted(factors)) for factors in np.ndindex(5, 5, 5)}
    answers = {"terms": len(cubics), "interactions": sum(len(set(term)) > 1 for term in cubics)}
    found = marked("polynomial-features", {"features": 5, "degree": 3}, answers)
    assert charged(found) == ["top-degree-throughout"]


@pytest.mark.parametrize(
    ("alpha", "share", "mistake"), [(1, 1, "alpha-left-out"), (0.1, 0.5, "penalty-halved")]
)
def test_penalty_of_the_wrong_size(marked, alpha, share, mistake):
    w = np.array([-3.3, 2.2, -2.7])
    ridge, lasso = 7.2 + alpha * share * w @ w, 7.2 + alpha * sum(abs(w))
    answers = {"ridge": ridge, "lasso": lasso, "elastic_net": 0.6 * lasso + 0.4 * ridge}
    givens = {"theta": [6, *w.tolist()], "mse": 7.2, "alpha": 0.1, "mix": 0.6}
    assert charged(marked("regularised-cost", givens, answers)) == [mistake]


def test_softmax_of_negated_scores(marked):
    p = softmax([-1.6, -2.1, -0.9])
    answers = listed("p", p) | {"loss": -np.log(p[0])}
    found = marked("softmax", {"scores": [1.6, 2.1, 0.9], "actual": 1}, answers)
    assert charged(found) == ["exponent-sign"]


@pytest.mark.parametrize(
    "mistake", ["half-left-out", "input-left-out", "not-simultaneous", "restarted"]
)
def test_stochastic_steps(marked, mistake):
    givens = {"x": [3, 2], "y": [11, 6], "theta": [1.5, 1.5], "a": 0.3, "b": 3}
    (b, w), answers = givens["theta"], {}
    for part, x, y, rate in (("theta_first", 3, 11, 0.075), ("theta_new", 2, 6, 0.06)):
        if mistake == "restarted":
            b, w = givens["theta"]
        error = (b + w * x - y) * (2 if mistake == "half-left-out" else 1)
        b -= rate * error
        if mistake == "not-simultaneous":
            error = b + w * x - y
        w -= rate * error * (1 if mistake == "input-left-out" else x)
        answers |= listed(part, [b, w])
    assert charged(marked("stochastic-steps", givens, answers)) == [mistake]
