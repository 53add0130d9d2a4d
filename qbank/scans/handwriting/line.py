"""Find the writing in an answer box, and scale it to a line of fixed height.

Lengths are in pixels at 200 dpi, where a millimetre is about 8.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

LINE_HEIGHT = 32
_WIDEST_LINE = 512
_FAINTEST_INK = 0.03
_LARGEST_SPECK = 8
_FRAME_MARGIN = 12
_SMALLEST_DIGIT = 18


@dataclass(frozen=True)
class Writing:
    """What a box holds besides paper, frame and dust."""

    line: Floats | None
    """The ink from 0 to 1, LINE_HEIGHT high; None if there is no stroke to read."""
    empty: bool = False
    """Whether the box surely holds no writing, however faint."""
    cut_off: bool = False
    """Whether the writing may go on beyond the left or right edge."""


def find_writing(pixels: NDArray[np.uint8]) -> Writing:
    """Return the writing in a greyscale crop of the inside of a box."""
    grey = pixels.astype(np.float32)
    paper = _paper(grey)
    darkness = 1 - grey / paper
    smooth = _spread(np.add, darkness, 1) / np.float32(9)
    # The lighter half of the box is paper however much is written, so it measures the noise.
    light, middle = np.percentile(smooth[::3, ::3], [7, 50])
    floor = max(_FAINTEST_INK, 3 * float(middle - light))
    darkness -= middle
    smooth -= middle
    frame = _frame(smooth, floor)
    darkness[frame] = smooth[frame] = 0

    bounds, peaks = _pieces(smooth, floor)
    height, width = pixels.shape
    left, top, right, bottom = bounds.T
    depth = np.minimum.reduce([right, bottom, width - left, height - top])
    inside = depth > 5
    strokes = inside & (np.maximum(right - left, bottom - top) > _LARGEST_SPECK)
    # JPEG leaves a pale echo beside the frame, which is no reason to doubt an empty box.
    echoes = (depth <= _FRAME_MARGIN) & (peaks < 0.08)
    if not (strokes & ~echoes).any():
        # Faint ink could hide on dark or mottled paper.
        clear = paper.min() > 60 and floor < 0.08 and middle < 0.1
        return Writing(None, empty=bool(clear) and _only_dust(bounds[inside & ~echoes]))

    strength = float(np.median(np.repeat(peaks[strokes], (right - left + bottom - top)[strokes])))
    visible = peaks > strength / 5
    extent = _extent(bounds[strokes & visible], bounds[inside & visible])
    ink = np.clip((darkness / strength - 0.08) / 0.92, 0, 1, dtype=np.float32)
    across = np.flatnonzero(~frame[height // 2])
    cut_off = ((left <= across[0]) | (right >= across[-1]))[strokes & visible].any()
    return Writing(_scale(ink, extent), cut_off=bool(cut_off))


def _paper(grey: Floats) -> Floats:
    """Return the brightness that each pixel would have without ink.

    A morphological closing removes thin dark strokes and keeps the edges of shadows.
    """
    small = np.asarray(Image.fromarray(grey).reduce(3))
    closed = _spread(np.minimum, _spread(np.maximum, small, 3), 3)
    # A blot too wide for the closing must not pass for a shadow.
    closed = np.maximum(closed, max(0.4 * closed.max(), 1))
    height, width = grey.shape
    full = Image.fromarray(closed).resize(
        (width, height), Image.Resampling.BILINEAR, (0, 0, width / 3, height / 3)
    )
    return np.asarray(full)


def _spread(combine: np.ufunc, values: Floats, radius: int) -> Floats:
    """Return the sum, maximum or minimum of the square around each value."""
    values = np.pad(values, radius, mode="edge")
    for _ in range(2):
        length = len(values) - 2 * radius
        values = reduce(combine, (values[i : i + length] for i in range(2 * radius + 1))).T
    return values


def _frame(darkness: Floats, floor: float) -> Mask:
    """Return the pixels of straight lines that run along an edge from border to border."""
    frame = np.zeros(darkness.shape, bool)
    for turn in range(4):
        strip = np.rot90(darkness, turn)[:_FRAME_MARGIN]
        depth, length = strip.shape
        if np.count_nonzero((strip > floor).any(axis=0)) < 24:
            continue
        reach = min(16, 1 + length // 16)
        starts, ends = np.mgrid[-reach:depth, -reach:depth].reshape(2, -1, 1)
        plausible = (abs(starts - ends) <= reach)[:, 0]
        starts, ends = starts[plausible], ends[plausible]
        along = np.linspace(0, 1, 32)
        rows = np.rint(starts + (ends - starts) * along).astype(int)
        shown = rows >= 0
        samples = strip[rows.clip(0), np.rint(along * (length - 1)).astype(int)] * shown
        counts = shown.sum(axis=1)
        found = (samples > floor).sum(axis=1) >= np.maximum(0.9 * counts, max(8, 32 * 24 / length))
        if found.any():
            best = np.argmax(samples.sum(axis=1) * found)
            centre = np.linspace(starts[best, 0], ends[best, 0], length)
            outside = np.rot90(frame, turn)[: depth + 4]
            outside |= np.arange(len(outside))[:, None] <= centre + 3.5
    return frame


def _pieces(darkness: Floats, floor: float) -> tuple[NDArray[np.int64], Floats]:
    """Return each connected piece's (left, top, right, bottom), and its greatest darkness.

    Working at half size is quicker, and joins strokes that the scanner broke.
    """
    height, width = (side // 2 * 2 for side in darkness.shape)
    cells = np.maximum.reduce([darkness[y:height:2, x:width:2] for y in (0, 1) for x in (0, 1)])
    # Blur and JPEG ringing put a halo round dark ink, which would make dust look like strokes.
    around = _spread(np.maximum, cells, 2)
    marked = np.pad(cells > np.maximum(floor, around * 0.3), ((0, 0), (1, 1)))
    rows, edges = np.nonzero(marked[:, 1:] != marked[:, :-1])
    rows, starts, ends = rows[::2], edges[::2], edges[1::2]
    if not len(rows):
        return np.zeros((0, 4), np.int64), np.zeros(0, np.float32)

    # Each run of ink joins the runs of the row above that touch it, corners included.
    first = np.searchsorted(rows * width + ends, (rows - 1) * width + starts)
    last = np.searchsorted(rows * width + starts, (rows - 1) * width + ends, side="right")
    parents = list(range(len(rows)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, above in enumerate(map(range, first.tolist(), last.tolist())):
        for other in above:
            parents[root(other)] = run
    labels = np.unique([root(run) for run in range(len(rows))], return_inverse=True)[1]
    order = np.argsort(labels, kind="stable")
    groups = np.searchsorted(labels[order], np.arange(labels.max() + 1))
    low = np.minimum.reduceat(np.column_stack([starts, rows])[order], groups)
    high = np.maximum.reduceat(np.column_stack([ends, rows + 1])[order], groups)
    lengths = ends - starts
    peaks = np.maximum.reduceat(cells[marked[:, 1:-1]], np.cumsum(lengths) - lengths)
    return 2 * np.hstack([low, high]), np.maximum.reduceat(peaks[order], groups)


def _only_dust(specks: NDArray[np.int64]) -> bool:
    """Return whether specks lie scattered. Pencil in a black-and-white scan leaves them bunched."""
    if len(specks) > 20:
        return False
    centres = (specks[:, :2] + specks[:, 2:]) / 2
    close = np.linalg.norm(centres[:, None] - centres, axis=2) < 28
    return bool((close.sum(axis=1) < 3).all())


def _extent(strokes: NDArray[np.int64], pieces: NDArray[np.int64]) -> tuple[int, int, int, int]:
    """Return the bounds of every stroke, and of any speck near enough to be a point or a sign."""
    low, high = strokes[:, :2].min(axis=0), strokes[:, 2:].max(axis=0)
    reach = max(high[1] - low[1], _SMALLEST_DIGIT) * np.array([1.0, 0.25])
    near = pieces[((pieces[:, 2:] > low - reach) & (pieces[:, :2] < high + reach)).all(axis=1)]
    left, top = near[:, :2].min(axis=0).tolist()
    right, bottom = near[:, 2:].max(axis=0).tolist()
    return left, top, right, bottom


def _scale(ink: Floats, extent: tuple[int, int, int, int]) -> Floats:
    left, top, right, bottom = extent
    spare = max(_SMALLEST_DIGIT - (bottom - top), 0) // 2 + 1
    side = (bottom - top + 2 * spare) // 5
    crop = Image.fromarray(ink).crop((left - side, top - spare, right + side, bottom + spare))
    width = min(round(1.1 * crop.width * LINE_HEIGHT / crop.height / 4) * 4, _WIDEST_LINE)
    return np.asarray(crop.resize((width, LINE_HEIGHT), Image.Resampling.BILINEAR))
