"""Units of a neural network, and the perceptron's learning rule."""

from typing import Any

from qbank.solver.arrays import Array, on_arrays
from qbank.solver.elementary import each, exp, sigmoid, tanh
from qbank.solver.numbers import divide

__all__ = ["activate", "activation_slope", "perceptron_steps"]


def activate(z: Any, activation: str) -> Any:
    """`sigmoid`, `tanh`, `relu`, `linear` or `step` (1 from zero up) of each element, or the
    `softmax` of a list."""
    match activation:
        case "sigmoid":
            return sigmoid(z)
        case "tanh":
            return tanh(z)
        case "relu":
            return each(lambda item: max(item, 0), z)
        case "linear":
            return z
        case "step":
            return each(lambda item: int(item >= 0), z)
        case "softmax":
            powers = exp(z)
            total = sum(powers)
            return each(lambda power: divide(power, total), powers)
    raise ValueError(f"there is no activation '{activation}'")


def activation_slope(output: Any, activation: str) -> Any:
    """The derivative of `sigmoid`, `tanh`, `relu` or `linear`, from the unit's output. ReLU's is
    0 at zero."""
    match activation:
        case "sigmoid":
            return each(lambda a: a * (1 - a), output)
        case "tanh":
            return each(lambda a: 1 - a * a, output)
        case "relu":
            return each(lambda a: int(a > 0), output)
        case "linear":
            return each(lambda a: 1, output)
    raise ValueError(f"the activation '{activation}' has no slope of its own")


@on_arrays
def perceptron_steps(
    X: Array, signs: Array, weights: Array, rate: Any, epochs: int, at_zero: str
) -> list[Any]:
    """For each example met: its weighted sum, the update's direction (1, −1 or 0) and the weights
    after. Signs are ±1. A sum of zero is `positive`, `negative` or a `mistake`. It stops early
    after an epoch with no update."""
    zero = {"positive": 1, "negative": -1, "mistake": 0}[at_zero]
    steps = []
    for _ in range(epochs):
        for x, sign in zip(X, signs.tolist(), strict=True):
            z = weights @ x
            predicted = zero if z == 0 else 1 if z > 0 else -1
            direction = 0 if predicted == sign else sign
            if direction:
                weights = weights + direction * rate * x
            steps.append((z, direction, weights))
        if not any(direction for _, direction, _ in steps[-len(X) :]):
            break
    return steps
