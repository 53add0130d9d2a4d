"""Reading which bubbles of a choice are filled in. Lengths are in millimetres."""

from typing import NamedTuple

import numpy as np

from qbank.render.paper.positions import BUBBLE_RADIUS, BoxPosition, bubbles_height
from qbank.scans.geometry import Darkness, in_cells
from qbank.submissions.scanned import BLANK, BoxState

_INSIDE, _OVERSHOOT = BUBBLE_RADIUS - 0.7, BUBBLE_RADIUS + 0.8
_INK, _TRACE = 0.25, 0.09
_FILLED, _TOUCHED = 0.65, 0.15
"""Shares of a bubble's inside."""
_STROKE = 0.7
"""Square millimetres of ink outside a bubble, above which it is no dust or slip of the pen."""


class _Bubble(NamedTuple):
    letter: str
    filled: bool
    touched: bool
    """Whether it has any mark, however faint."""
    shade: float
    crossed: bool
    """Whether there are strokes around it, such as a cross through it or a ring on its letter."""


def read_bubbles(
    frame: Darkness, scale: int, box: BoxPosition, *, several: bool
) -> tuple[BoxState, str]:
    """The state and the suggestion, from a picture of exactly the frame."""
    bubbles = _measured(frame, scale, box)
    marked = [bubble for bubble in bubbles if bubble.touched]
    crossed = any(bubble.crossed for bubble in bubbles)
    if not marked:
        return ("unclear", "") if crossed else ("empty", BLANK)
    darkest = max(bubble.shade for bubble in marked)
    chosen = [b for b in marked if not (b.filled and b.crossed) and b.shade > darkest / 2]
    suggestion = ", ".join(b.letter for b in chosen) if several or len(chosen) == 1 else ""
    if crossed or len(chosen) < len(marked) or not suggestion:
        return "corrected", suggestion
    return "read" if all(bubble.filled for bubble in chosen) else "unclear", suggestion


def _measured(frame: Darkness, scale: int, box: BoxPosition) -> list[_Bubble]:
    cells, cell = in_cells(frame, 2), 2 / scale
    cells = cells - np.median(cells)
    y, x = (np.indices(cells.shape) + 0.5) * cell
    dx = np.array([x - (across - box.x) for _, across, _ in box.bubbles])
    dy = np.array([y - (down - box.y) for _, _, down in box.bubbles])
    distance = np.hypot(dx, dy)
    # Large print enlarges the box and its letters, but not the bubbles.
    enlarged = box.height / bubbles_height(len(box.bubbles))
    letters = ((abs(dx) < 1.8 * enlarged) & (dy < 0) & (dy > -5.6 * enlarged)).any(axis=0)
    within = (x > 0.8) & (x < box.width - 0.8) & (y > 0.8) & (y < box.height - 0.8)
    unprinted = within & ~letters & (distance.min(axis=0) > _OVERSHOOT)
    nearest = distance.argmin(axis=0)
    bubbles = []
    for at, (letter, _, _) in enumerate(box.bubbles):
        inside, around = cells[distance[at] < _INSIDE], cells[unprinted & (nearest == at)]
        bubbles.append(
            _Bubble(
                letter,
                filled=bool((inside > _INK).mean() >= _FILLED),
                touched=bool((inside > _TRACE).mean() >= _TOUCHED),
                shade=float(inside.mean()),
                crossed=bool((around > 2 * _TRACE).sum() * cell**2 > _STROKE),
            )
        )
    return bubbles
