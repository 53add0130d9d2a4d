"""Reading which bubbles of a choice or an order are filled in. Lengths are in millimetres."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbank.render.paper.positions import BUBBLE_RADIUS, HEADING_CLEARANCE, BoxPosition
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
    bubbles, count = _measured(frame, scale, box), len(box.answer_box.bubbles)
    rows = [_read_row(bubbles[at : at + count], several) for at in range(0, len(bubbles), count)]
    states, letters = {state for state, _ in rows}, [letter for _, letter in rows]
    if len(rows) == 1 or states == {"empty"}:
        return rows[0]
    if sorted(letters) != sorted(box.answer_box.bubbles):
        return "unclear", ""  # A place is empty or doubtful, or a letter is in two places.
    if "corrected" in states:
        return "corrected", ", ".join(letters)
    return "read" if states == {"read"} else "unclear", ", ".join(letters)


def _read_row(bubbles: list[_Bubble], several: bool) -> tuple[BoxState, str]:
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
    y, x = (np.indices(cells.shape, np.float32) + 0.5) * cell
    centres = [(across - box.x, down - box.y) for _, across, down in box.bubbles]
    distance = np.array([np.hypot(x - across, y - down) for across, down in centres])
    within = (x > 0.8) & (x < box.width - 0.8) & (y > 0.8) & (y < box.height - 0.8)
    unprinted = within & ~_texts(x, y, centres, box) & (distance.min(axis=0) > _OVERSHOOT)
    nearest = distance.argmin(axis=0)
    # Large print leaves more paper round each bubble, and so more dust.
    stroke = _STROKE * box.height / box.answer_box.height
    bubbles = []
    for at, (letter, _, _) in enumerate(box.bubbles):
        inside, around = cells[distance[at] < _INSIDE], cells[unprinted & (nearest == at)]
        bubbles.append(
            _Bubble(
                letter,
                filled=bool((inside > _INK).mean() >= _FILLED),
                touched=bool((inside > _TRACE).mean() >= _TOUCHED),
                shade=float(inside.mean()),
                crossed=bool((around > 2 * _TRACE).sum() * cell**2 > stroke),
            )
        )
    return bubbles


def _texts(
    x: NDArray[np.floating],
    y: NDArray[np.floating],
    centres: list[tuple[float, float]],
    box: BoxPosition,
) -> NDArray[np.bool_]:
    """Which of these points of the frame may have a printed letter, label or number on them."""
    shape, (left, top) = box.answer_box, centres[0]
    if shape.headed:
        numbers = (x < left - HEADING_CLEARANCE) & (shape.places > 1)
        return numbers | (y < top - HEADING_CLEARANCE)
    # Large print enlarges the box and its letters, but not the bubbles.
    enlarged = box.height / shape.height
    letters = [
        (abs(x - across) < 1.8 * enlarged) & (y < down) & (y > down - 5.6 * enlarged)
        for across, down in centres
    ]
    return np.asarray(np.any(letters, axis=0))
