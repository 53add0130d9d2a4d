"""A scanned page as it was read, before anyone has said whose it is or whether it counts."""

from dataclasses import dataclass

from msgspec import Struct

from qbank.scans.ink_map import InkMap
from qbank.submissions.scanned import BoxState
from qbank.submissions.submission import Submission


class ReadFrame(Struct, frozen=True):
    """One printed frame. A box has one, unless it is a long essay's."""

    picture: str
    state: BoxState
    suggestion: str = ""
    confidence: float = 0.0
    ink: InkMap | None = None
    """None if the frame was not found."""
    essay: bool = False


class ReadPage(Struct, frozen=True, omit_defaults=True):
    id: str
    picture: str
    position: int
    """The page's number in its file, counted from 1."""
    sheet: str = ""
    number: int = 0
    """The name in `IssuedSheet.printings` and the page's number there, if its codes were read."""
    foreign: bool = False
    """Whether the codes are of no sheet that was issued here."""
    blank: bool = False
    """Whether it has neither codes nor ink, like the back of a page."""
    document: bool = False
    """Whether it is a page of typed text, without codes, rather than a picture of paper."""
    problem: str = ""
    frames: dict[str, tuple[ReadFrame, ...]] = {}
    """The frames of each part's box, by label."""
    id_frame: ReadFrame | None = None

    @property
    def pictures(self) -> list[str]:
        frames = [frame for frames in self.frames.values() for frame in frames]
        return [each.picture for each in (self, *frames, self.id_frame) if each]


@dataclass(frozen=True)
class Scan:
    """A file of scanned pages."""

    file: Submission
    """Where and when it came from, and what its name says of whose it is. It has no answers."""
    pages: tuple[ReadPage, ...]
