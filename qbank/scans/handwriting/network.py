"""The convolutional network that labels each column of a line, run by NumPy."""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qbank.scans.handwriting.line import Floats

BLANK = "_"
OTHER = "?"
"""A letter or any other symbol that is no part of a plain number."""
CORRECTION = "#"
"""A character that is struck out or overwritten."""
LABELS = f"{BLANK}0123456789.,-/%{OTHER}{CORRECTION}"

# (channels, kernel size, (stride down, stride across)) of each convolution over the picture.
PICTURE_LAYERS = (
    (24, 5, (2, 2)),
    (32, 3, (1, 1)),
    (64, 3, (2, 2)),
    (64, 3, (1, 1)),
    (96, 3, (2, 1)),
)
# The dilation of each residual convolution along the line.
CONTEXT_LAYERS = (1, 2, 4, 1)


def label_columns(line: Floats) -> Floats:
    """Return the probability of each of LABELS, in a row for every four columns of the line."""
    weights = _weights()

    def layer(name: str, inputs: Floats) -> Floats:
        return inputs @ weights[name] + weights[f"{name}_bias"]

    values = line[:, :, None]
    for index, (_, kernel, (down, across)) in enumerate(PICTURE_LAYERS):
        margin = (kernel // 2, kernel // 2)
        padded = np.pad(values, (margin, margin, (0, 0)))
        windows = sliding_window_view(padded, (kernel, kernel, padded.shape[2]))[::down, ::across]
        height, width = windows.shape[:2]
        values = layer(f"picture{index}", windows.reshape(height * width, -1))
        values = np.maximum(values, 0).reshape(height, width, -1)
    values = np.maximum(layer("columns", np.hstack(list(values))), 0)
    for index, step in enumerate(CONTEXT_LAYERS):
        padded = np.pad(values, ((step, step), (0, 0)))
        neighbours = np.hstack([padded[: -2 * step], values, padded[2 * step :]])
        values = values + np.maximum(layer(f"context{index}", neighbours), 0)
    scores = layer("labels", values)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities


@cache
def _weights() -> dict[str, Floats]:
    with (files(__package__) / "weights.npz").open("rb") as file, np.load(file) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
