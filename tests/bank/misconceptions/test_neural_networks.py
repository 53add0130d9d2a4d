"""A misconception that runs through a question is named, and is charged in full only once."""

import math

import numpy as np
import pytest
from scipy.special import expit

NETWORK = {
    "x": [1, 2],
    "W1": [[0.3, -0.3], [0.5, 0.6]],
    "b1": [0.4, -0.5],
    "W2": [[-1.3, 0.7]],
    "b2": [-0.5],
}
X, W1, B1, W2, B2 = map(np.array, NETWORK.values())


def listed(name, values):
    return {f"{name}[{at}]": value for at, value in enumerate(values)}


def charged(found):
    return [mistake for status, mistake in found if status in ("wrong", "imprecise")]


@pytest.mark.parametrize(
    "mistake",
    ["half-left-out", "slopes-left-out", "biases-left-out", "rate-left-out", "weight-left-out"],
)
def test_backpropagation(marked, mistake):
    def unless(slip, factor):
        return 1 if mistake == slip else factor

    biased = mistake != "biases-left-out"
    h = expit(W1 @ X + biased * B1)
    (y,) = expit(W2 @ h + biased * B2)
    half, rate = unless("half-left-out", 0.5), unless("rate-left-out", 0.6)
    outer = 2 * half * y * unless("slopes-left-out", y * (1 - y))
    inner = outer * unless("weight-left-out", W2[0]) * unless("slopes-left-out", h * (1 - h))
    answers = {"loss": half * y**2} | listed("W2_new", W2[0] - rate * outer * h)
    answers |= listed("W1_new", (W1 - rate * np.outer(inner, X)).flat)
    typed = {part: f"{value:.4f}" for part, value in answers.items()}
    found = marked("backpropagation", NETWORK | {"target": [0], "rate": 0.6}, typed)
    assert charged(found) == [mistake]


@pytest.mark.parametrize(
    ("layer", "mistake"),
    [
        (lambda sums, biases, _: expit(sums + biases), "sigmoid-throughout"),
        (lambda sums, biases, _: np.tanh(sums + biases), "one-activation-throughout"),
        (lambda sums, biases, _: sums + biases, "never-activated"),
        (lambda sums, biases, activate: activate(sums) + biases, "bias-after-activation"),
    ],
)
def test_forward_pass(marked, layer, mistake):
    hidden = layer(W1 @ X, B1, np.tanh)
    answers = listed("hidden", hidden) | listed(
        "output", layer(W2 @ hidden, np.array([0.4]), expit)
    )
    givens = NETWORK | {"b2": [0.4], "activation": "tanh", "output_activation": "sigmoid"}
    assert charged(marked("network-forward", givens, answers)) == [mistake]


@pytest.mark.parametrize(
    ("stride", "width", "mistake"),
    [
        (2, lambda moves: math.ceil(moves) + 1, "rounded-up"),
        (1, lambda moves: math.ceil(moves) + 1, "pooling-rounded-up"),
        (2, math.floor, "one-never-added"),
    ],
)
def test_widths(marked, stride, width, mistake):
    givens = {"size": 28, "kernel": 5, "padding": 1, "stride": stride, "pool": 3}
    side = width((28 + 2 - 5) / stride)
    answers = {"side": side, "pooled": width((side - 3) / 3)}
    assert charged(marked("convolution-size", givens, answers)) == [mistake]


@pytest.mark.parametrize(("epochs", "mistake"), [(1, "one-epoch-short"), (2, "always-updated")])
def test_perceptron(marked, epochs, mistake):
    givens = {"X": [[0, 0], [0, 1], [1, 0], [1, 1]], "labels": [1, 1, 1, 0], "rate": 0.1}
    givens |= {"weights": [-0.4, 0.4, 0.4], "epochs": 2, "at_zero": "negative"}
    tenths, updates = np.array([-4, 4, 4]), 0
    for x, target in epochs * list(zip(givens["X"], givens["labels"], strict=True)):
        if mistake == "always-updated" or (tenths @ [1, *x] > 0) != target:
            tenths += (2 * target - 1) * np.array([1, *x])
            updates += 1
    answers = listed("weights_new", tenths / 10) | {"updates": updates}
    assert charged(marked("perceptron", givens, answers)) == [mistake]
