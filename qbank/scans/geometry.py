"""Maps from millimetres on the paper to pixels in a scan, and pictures taken through them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Points = NDArray[np.float64]
"""An (x, y) in each row."""
Homography = NDArray[np.float64]
Darkness = NDArray[np.float32]
"""For each pixel, 0 for the paper around it and 1 for black."""


def corners(x: float, y: float, width: float, height: float) -> Points:
    """A rectangle's corners, clockwise from the top left."""
    return np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], float)


def mapped(homography: Homography, points: Points) -> Points:
    projected = np.column_stack([points, np.ones(len(points))]) @ homography.T
    return np.asarray(projected[:, :2] / projected[:, 2:])


def fit_perspective(source: Points, target: Points) -> Homography:
    """The least-squares homography, from four or more points."""
    rows = []
    for (x, y), (u, v) in zip(source, target, strict=True):
        rows += [(x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y)]
    return np.append(np.linalg.lstsq(np.array(rows), target.ravel())[0], 1).reshape(3, 3)


def fit_affine(source: Points, target: Points) -> Homography:
    solution = np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target)[0]
    return np.vstack([solution.T, (0, 0, 1)])


def fit_similarity(source: Points, target: Points) -> Homography:
    """The best turn, scale and shift, which is all that points along one line can settle."""
    before, after = source @ (1, 1j), target @ (1, 1j)
    turn, shift = np.linalg.lstsq(np.column_stack([before, np.ones(len(before))]), after)[0]
    rows = [(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag), (0, 0, 1)]
    return np.array(rows)


def cut_out(
    scan: Image.Image,
    homography: Homography,
    area: tuple[float, float, float, float],
    scale: float,
) -> Image.Image:
    """An upright picture of the paper's (x, y, width, height), at `scale` pixels a millimetre."""
    x, y, width, height = area
    to_scan = homography @ np.array([(1 / scale, 0, x), (0, 1 / scale, y), (0, 0, 1)])
    size = round(width * scale), round(height * scale)
    terms = (to_scan / to_scan[2, 2]).ravel()[:8].tolist()
    method, filter = Image.Transform.PERSPECTIVE, Image.Resampling.BILINEAR
    return scan.transform(size, method, terms, filter, fillcolor=255)


def darkness_of(picture: Image.Image, scale: int) -> Darkness:
    """How much darker than the nearby paper each pixel is, whatever the light or shadow.

    The paper is what a morphological closing leaves, which fills in anything under 7 mm across.
    """
    paper = spread(np.min, spread(np.max, np.asarray(picture.reduce(scale)), 3), 3)
    area = (0, 0, picture.width / scale, picture.height / scale)
    light = Image.fromarray(paper).resize(picture.size, Image.Resampling.BILINEAR, area)
    ratio = np.asarray(picture, np.float32) / np.maximum(np.asarray(light), 1)
    return np.asarray(1 - ratio, np.float32)


def spread(combine: Callable[..., Any], values: NDArray[Any], reach: int) -> NDArray[Any]:
    """The `np.max`, `np.min` or `np.sum` of the square that reaches so far around each value."""
    for _ in range(2):
        padded = np.pad(values, ((reach, reach), (0, 0)), mode="edge")
        values = combine([padded[at : at + len(values)] for at in range(2 * reach + 1)], axis=0).T
    return values


def in_cells(darkness: Darkness, size: int) -> Darkness:
    """The mean darkness of each square of so many pixels."""
    return np.asarray(Image.fromarray(np.ascontiguousarray(darkness)).reduce(size))
