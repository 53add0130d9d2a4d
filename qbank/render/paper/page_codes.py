"""The DataMatrix code in each corner of a page: what it says, and where it is printed.

Printed sheets outlive versions of qbank, so nothing here may change.
"""

import re
from hashlib import sha256
from typing import NamedTuple

PAPER_SIZES = {"a4": (210.0, 297.0), "letter": (215.9, 279.4)}
CODE_SIZE, CODE_MARGIN = 10.0, 7.0
"""The side of a code, and its distance from the page's edges. All lengths are in millimetres."""
CORNERS = range(4)
"""Clockwise from the top left."""
MOST_PAGES = 999
_PAYLOAD = re.compile(r"([0-9]{6})([0-9]{3})([0-3])([A-Z0-9]{1,7})")


class PageCode(NamedTuple):
    exam: str
    """The `exam_number`, which tells this exam's V001 from another's."""
    sheet: str
    """The sheet's code."""
    page: int
    """Counted from 1 in the sheet's PDF."""
    corner: int

    @property
    def payload(self) -> str:
        """The text in the code. Digits pack in pairs, so it fits 16 by 16 modules."""
        return f"{self.exam}{self.page:03}{self.corner}{self.sheet}"


def read_payload(text: str) -> PageCode | None:
    """What a code says, or None if it is not one of qbank's."""
    if not (found := _PAYLOAD.fullmatch(text)):
        return None
    exam, page, corner, sheet = found.groups()
    return PageCode(exam, sheet, int(page), int(corner))


def exam_number(identity: bytes) -> str:
    """Six digits that stand for an exam. They are a digest, so they give away no seed or key."""
    return f"{int.from_bytes(sha256(identity).digest()) % 10**6:06}"


def code_origin(paper: str, corner: int) -> tuple[float, float]:
    """The top left of a corner's code, from the top left of the page. Every code is upright."""
    width, height = PAPER_SIZES[paper]
    right, bottom = width - CODE_MARGIN - CODE_SIZE, height - CODE_MARGIN - CODE_SIZE
    return right if corner in (1, 2) else CODE_MARGIN, bottom if corner > 1 else CODE_MARGIN
