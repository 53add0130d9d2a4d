"""Where a student writes on a printed sheet, in millimetres from the top left of a page."""

import math

from msgspec import Struct

BOX_HEIGHT, BOX_WIDTH, WIDE_BOX = 9.0, 38.0, 76.0
BUBBLE_RADIUS = 2.2
_BUBBLE_PITCH, _BUBBLE_DROP, _BUBBLES_A_ROW = 7.6, 5.8, 10
"""A bubble is low in its row, as its letter is printed above it, where no ink hides it."""


class BoxPosition(Struct, frozen=True, array_like=True, gc=False):
    """A printed frame. Pages count from 1 in the sheet's PDF."""

    page: int
    x: float
    y: float
    width: float
    height: float
    bubbles: tuple[tuple[str, float, float], ...] = ()
    """The letter and centre of each of a choice's bubbles."""
    continued: tuple["BoxPosition", ...] = ()
    """The further frames of an essay that is too long for one."""


class PrintedPages(Struct, frozen=True, array_like=True, gc=False):
    """The pages of a sheet's PDF, each of which has page codes."""

    exam: str
    """What the codes give as the exam's number."""
    count: int
    id_boxes: tuple[BoxPosition, ...] = ()
    """On a sheet that belongs to no one, a box for the student's ID on each page with answers."""
    name_box: BoxPosition | None = None


def bubble_box(count: int) -> tuple[float, float]:
    """The width and height of the frame round so many bubbles."""
    width = max(BOX_WIDTH, _BUBBLE_PITCH * min(count, _BUBBLES_A_ROW))
    return round(width, 2), BOX_HEIGHT * math.ceil(count / _BUBBLES_A_ROW)


def bubble_centre(position: int) -> tuple[float, float]:
    """The centre of the bubble at a position from 0, from the top left of its frame."""
    row, column = divmod(position, _BUBBLES_A_ROW)
    return round(_BUBBLE_PITCH * (column + 0.5), 2), BOX_HEIGHT * row + _BUBBLE_DROP
