"""A misconception that runs through a question is named, and is charged in full only once."""

import numpy as np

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
