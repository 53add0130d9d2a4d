"""Where a student writes on a printed sheet, in millimetres from the top left of a page."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from unicodedata import east_asian_width

from msgspec import Struct

TEXT_WIDTHS = {"a4": 172.0, "letter": 177.9}
BOX_HEIGHT, BOX_WIDTH, WIDE_BOX = 9.0, 38.0, 76.0
BUBBLE_RADIUS = 2.2
_BUBBLE_PITCH, _LEAST_PITCH, _BUBBLES_A_ROW = 7.6, 6.3, 10
_BUBBLE_DROP = 5.8
"""A bubble is low in its row, as its letter is printed above it, where no ink hides it."""
_HEADED_DROP, _FIRST_COLUMN, _EDGE = 7.0, 8.0, 3.5
"""Where the first row lies under headings, and the first column beside the numbers of places."""
HEADING_CLEARANCE = 3.3
"""No heading or number of a place is printed nearer than this to a bubble's centre."""


class BoxPosition(Struct, frozen=True, array_like=True, gc=False):
    """A printed frame. Pages count from 1 in the sheet's PDF."""

    page: int
    x: float
    y: float
    width: float
    height: float
    bubbles: tuple[tuple[str, float, float], ...] = ()
    """The text and centre of each bubble. An order has a row of them for each place in turn."""
    continued: tuple["BoxPosition", ...] = ()
    """The further frames of an essay that is too long for one."""

    @property
    def answer_box(self) -> "AnswerBox":
        texts = tuple(dict.fromkeys(text for text, _, _ in self.bubbles))
        return AnswerBox(texts, len(self.bubbles) // len(texts) if texts else 1)


class PrintedPages(Struct, frozen=True, array_like=True, gc=False):
    """The pages of a sheet's PDF, each of which has page codes."""

    exam: str
    """What the codes give as the exam's number."""
    count: int
    id_boxes: tuple[BoxPosition, ...] = ()
    """On a sheet that belongs to no one, a box for the student's ID on each page with answers."""


@dataclass(frozen=True)
class AnswerBox:
    """The shape of a part's box, which is for writing in unless it has bubbles."""

    bubbles: tuple[str, ...] = ()
    """The letter or label above each bubble."""
    places: int = 1
    """The rows of an order's grid, each of which has all the bubbles."""
    wide: bool = False

    @property
    def headed(self) -> bool:
        """Whether the texts have a band of their own along the top, as words and grids need."""
        return self.places > 1 or any(len(text) > 1 for text in self.bubbles)

    @property
    def fits(self) -> bool:
        """Whether the bubbles can be printed. Only letters may run on to further rows."""
        return not self.headed or (self.least_width <= WIDE_BOX and self.places <= _BUBBLES_A_ROW)

    @property
    def width(self) -> float:
        """The width in a booklet."""
        return WIDE_BOX if self.wide else round(max(BOX_WIDTH, self._across(_BUBBLE_PITCH)), 2)

    @property
    def least_width(self) -> float:
        """The narrowest that the box may be on a crowded answer sheet."""
        return 60 if self.wide else max(30, self._across(_LEAST_PITCH))

    @property
    def height(self) -> float:
        if self.headed:
            return round(_HEADED_DROP + _LEAST_PITCH * (self.places - 1) + _EDGE, 2)
        return BOX_HEIGHT * max(1, math.ceil(len(self.bubbles) / _BUBBLES_A_ROW))

    def centres(self, width: float, height: float) -> Iterator[tuple[str, float, float]]:
        """Each bubble's text and centre, from the top left of the box as printed at this size."""
        scale, count = height / self.height, len(self.bubbles)
        for at, text in enumerate(self.bubbles * self.places):
            if self.places > 1:
                row, column = divmod(at, count)
                room = width - (_FIRST_COLUMN + _EDGE) * scale
                x = _FIRST_COLUMN * scale + column * min(_BUBBLE_PITCH * scale, room / (count - 1))
                y = _HEADED_DROP + _LEAST_PITCH * row
            elif self.headed:
                x, y = width / count * (at + 0.5), _HEADED_DROP
            else:
                row, column = divmod(at, _BUBBLES_A_ROW)
                x = min(_BUBBLE_PITCH * scale, width / min(count, _BUBBLES_A_ROW)) * (column + 0.5)
                y = _BUBBLE_DROP + BOX_HEIGHT * row
            yield text, round(x, 2), round(y * scale, 2)

    def _across(self, pitch: float) -> float:
        """The width that the bubbles need if their centres are at least this far apart."""
        count = len(self.bubbles)
        if self.places > 1:
            return _FIRST_COLUMN + pitch * (count - 1) + _EDGE
        if self.headed:
            return count * max(pitch, 2 + max(map(_text_width, self.bubbles)))
        return pitch * min(count, _BUBBLES_A_ROW)


def _text_width(text: str) -> float:
    return sum(2.9 if east_asian_width(character) in "WF" else 1.9 for character in text)
