"""Where a student writes on a printed sheet, in millimetres from the top left of a page."""

import math

from msgspec import Struct

TEXT_WIDTHS = {"a4": 172.0, "letter": 177.9}
BOX_HEIGHT, BOX_WIDTH, WIDE_BOX = 9.0, 38.0, 76.0
BUBBLE_RADIUS = 2.2
_BUBBLE_PITCH, _LEAST_PITCH, _BUBBLES_A_ROW = 7.6, 6.3, 10
_BUBBLE_DROP = 5.8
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


def box_width(bubbles: int, *, wide: bool) -> float:
    """The width of a box in a booklet."""
    if wide:
        return WIDE_BOX
    return round(max(BOX_WIDTH, _BUBBLE_PITCH * min(bubbles, _BUBBLES_A_ROW)), 2)


def least_width(bubbles: int, *, wide: bool) -> float:
    """The narrowest that a box may be on a crowded answer sheet."""
    return 60 if wide else max(30, _LEAST_PITCH * min(bubbles, _BUBBLES_A_ROW))


def bubbles_height(count: int) -> float:
    """The height of a box with so many bubbles, or with none."""
    return BOX_HEIGHT * max(1, math.ceil(count / _BUBBLES_A_ROW))


def bubble_centre(position: int, count: int, width: float, height: float) -> tuple[float, float]:
    """The centre of the bubble at a position from 0, from the top left of a box of this size."""
    row, column = divmod(position, _BUBBLES_A_ROW)
    scale = height / bubbles_height(count)
    pitch = min(_BUBBLE_PITCH * scale, width / min(count, _BUBBLES_A_ROW))
    return round(pitch * (column + 0.5), 2), round((BOX_HEIGHT * row + _BUBBLE_DROP) * scale, 2)
