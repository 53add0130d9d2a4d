"""A coarse map of the ink in a frame, which tells a page scanned twice from one written twice."""

from itertools import product

from msgspec import Struct

_MOST_SHIFT = 2
# Dust differs between two scans, so this many cells of ink may be in only one of them.
_SPECKS = 6
_LEAST_OVERLAP = 0.5


class InkMap(Struct, frozen=True, array_like=True):
    width: int
    """The cells in a row, which is a multiple of eight."""
    cells: bytes
    """A bit for each cell, row after row, which is set where there is ink."""

    def is_like(self, other: "InkMap") -> bool:
        """Whether the maps show the same strokes, and neither has any that the other lacks."""
        ours, theirs = int.from_bytes(self.cells), int.from_bytes(other.cells)
        steps = range(2 * _MOST_SHIFT + 1)
        ours <<= _MOST_SHIFT * (self.width + 1)
        shifted = (theirs << (down * self.width + across) for down, across in product(steps, steps))
        theirs = max(shifted, key=lambda cells: (cells & ours).bit_count())
        extra = (ours & ~self._thickened(theirs)) | (theirs & ~self._thickened(ours))
        thinner = min(ours.bit_count(), theirs.bit_count())
        overlap = (ours & theirs).bit_count() + _SPECKS
        return extra.bit_count() <= _SPECKS and overlap >= _LEAST_OVERLAP * thinner

    def _thickened(self, cells: int) -> int:
        cells |= cells << 1 | cells >> 1
        return cells | cells << self.width | cells >> self.width
