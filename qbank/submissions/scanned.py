"""What a scanned submission holds besides its answers.

A picture is a JPEG file, named by its path from the exam's folder. It is written when its scan is
first read, and never changes.
"""

from dataclasses import dataclass
from typing import Literal

BLANK = "-"
"""The reading that says that a box holds no answer."""
HANDWRITING = "(handwritten)"
"""Stands in `Submission.answers` for ink of which there is no reading."""

BoxState = Literal["read", "empty", "corrected", "unclear", "essay"]
"""What the reader made of a box.

read: one plain answer, whether handwritten, filled in as bubbles or typed with a PDF editor.
empty: no ink was found.
corrected: something is struck out, overwritten or rubbed out.
unclear: it is faint, cut off or not a plain number, or its printed frame was not found.
essay: a written answer, which is not read unless it was typed.
"""


@dataclass(frozen=True)
class ScannedBox:
    """One answer box, read without the key."""

    id: str
    """Names this ink, so that a decision about it outlasts a rescan but not a change."""
    picture: str
    page_picture: str
    """The whole page. If its codes were read it is upright, and shows exactly the paper."""
    state: BoxState
    suggestion: str = ""
    """The likeliest reading, if there is one. It is `BLANK` for an empty box."""
    confidence: float = 0.0
    """The estimated probability that the suggestion is what the student wrote."""
    continued: tuple[str, ...] = ()
    """The pictures of an essay's further frames, and of the student's pages of extra writing."""

    @property
    def answer(self) -> str:
        """The box's entry in `Submission.answers`, which is empty for a blank."""
        return "" if self.state == "empty" else self.suggestion or HANDWRITING


@dataclass(frozen=True)
class ScannedPage:
    """One page of a scan, as a person is shown it."""

    id: str
    """Depends only on the content of its file, and its position there."""
    source: str
    """Where a person can find it: `pile.pdf, page 7`."""
    picture: str
    sheet: str = ""
    number: int = 0
    """The sheet's code and the page's number on it, if they are known."""
    id_picture: str = ""
    """The box in which the student wrote their ID, if the page has one."""
