"""Fitting a printed frame where it really lies, as paper is never quite flat."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbank.render.paper.positions import BoxPosition
from qbank.scans.geometry import Darkness, Points

# Boxes repeat every 11 mm at the closest, so a search of under half that finds no neighbour.
_REACH = 4.5
_MOST_TILT = 0.07
_SAMPLES = 32
_VISIBLE = 0.1
_LEAST_SEEN = 0.7


class _Line(NamedTuple):
    """A nearly level line, in pixels."""

    middle: float
    level: float
    """The line's height at `middle`."""
    slope: float


def fit_frame(page: Darkness, scale: int, box: BoxPosition) -> Points | None:
    """The frame's corners in millimetres, in an upright page of `scale` pixels to each."""
    x, y, width, height = (scale * length for length in (box.x, box.y, box.width, box.height))
    reach = round(_REACH * scale)
    across = _opposite_sides(page, x + reach / 2, width - reach, y, height, reach)
    if across is None:
        return None
    top, bottom = across
    down = _opposite_sides(page.T, top.level + 4, bottom.level - top.level - 8, x, width, reach)
    if down is None:
        return None
    left, right = down
    meetings = ((top, left), (top, right), (bottom, right), (bottom, left))
    return np.asarray((np.array([_crossing(*lines) for lines in meetings]) + 0.5) / scale)


def _opposite_sides(
    page: Darkness, start: float, length: float, level: float, gap: float, reach: int
) -> tuple[_Line, _Line] | None:
    """The two plainest lines that are about `gap` apart, the first near `level`."""
    along = np.linspace(start, start + length, _SAMPLES)
    middle = start + length / 2
    slopes = np.linspace(-_MOST_TILT, _MOST_TILT, 2 * round(_MOST_TILT * length / 2) + 1)
    offsets = np.arange(-reach, reach + 1)
    rise = offsets[:, None, None] + slopes[:, None] * (along - middle)
    first, second = (_evidence(page, along, at + rise) for at in (level, level + gap))
    # Curled paper makes a frame a little smaller or larger, but so would a neighbour's side.
    stretch = np.abs(offsets[:, None] - offsets)
    pairs = first.max(axis=1)[:, None] + second.max(axis=1) - 0.02 * stretch
    pairs[stretch > 3 + 0.03 * gap] = -np.inf
    lines = []
    best = np.unravel_index(pairs.argmax(), pairs.shape)
    for evidence, at, offset in zip((first, second), (level, level + gap), best, strict=True):
        if evidence[offset].max() < _LEAST_SEEN:
            return None
        lines.append(_Line(middle, at + offsets[offset], slopes[evidence[offset].argmax()]))
    return lines[0], lines[1]


def _evidence(
    page: Darkness, columns: NDArray[np.float64], rows: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The share of each trial line that has a thin dark line on it, and a little for centring."""
    across = np.rint(columns).astype(int).clip(0, page.shape[1] - 1)
    down = np.rint(rows).astype(int).clip(4, len(page) - 5)
    on = page[down, across]
    near = np.maximum(on, np.maximum(page[down - 1, across], page[down + 1, across]))
    beside = np.minimum(page[down - 4, across], page[down + 4, across])
    return np.asarray((near - beside > _VISIBLE).mean(axis=-1) + 0.2 * on.mean(axis=-1))


def _crossing(level: _Line, upright: _Line) -> tuple[float, float]:
    y = level.level + level.slope * (upright.level - level.middle)
    x = upright.level + upright.slope * (y - upright.middle)
    return x, level.level + level.slope * (x - level.middle)
