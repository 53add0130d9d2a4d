"""Finding a page's codes in a scan, and from them where the paper lies."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import zxingcpp
from PIL import Image, ImageFilter

from qbank.render.paper.page_codes import CODE_SIZE, CORNERS, PageCode, code_origin, read_payload
from qbank.scans.geometry import (
    Homography,
    Points,
    corners,
    cut_out,
    fit_affine,
    fit_perspective,
    fit_similarity,
    mapped,
)

ENOUGH_CODES = 3
# A missing code is sought this many millimetres around where it should be, at this scale.
_REACH, _SCALE = 16, 8

Found = dict[PageCode, Points]
"""The corners of each code in the scan, clockwise from the code's own top left."""


@dataclass(frozen=True)
class Placement:
    """Which page a scan shows, and points of the paper with the pixels at which they were seen."""

    page: PageCode
    codes: int
    on_paper: Points
    in_scan: Points

    def homography(self) -> Homography:
        """The freest map that the points can bear, as a freer one would follow their errors."""
        spread = np.linalg.svd(self.on_paper - self.on_paper.mean(axis=0))[1][-1]
        if spread / np.sqrt(len(self.on_paper)) < CODE_SIZE:
            return fit_similarity(self.on_paper, self.in_scan)
        affine = fit_affine(self.on_paper, self.in_scan)
        error = np.sqrt(np.mean((mapped(affine, self.on_paper) - self.in_scan) ** 2))
        is_flat = self.codes < len(CORNERS) and error < 0.15 * np.hypot(*affine[:2, 0])
        return affine if is_flat else fit_perspective(self.on_paper, self.in_scan)

    def plus(self, on_paper: Points, in_scan: Points) -> "Placement":
        points = np.vstack([self.on_paper, on_paper]), np.vstack([self.in_scan, in_scan])
        return Placement(self.page, self.codes, *points)


def find_pages(scan: Image.Image, paper: str) -> list[Placement]:
    """Every page in the scan, which has two if it is of an open booklet."""
    by_page: dict[PageCode, Found] = defaultdict(dict)
    for found in _searches(scan):
        for code, points in found.items():
            by_page[code._replace(corner=0)].setdefault(code, points)
        if any(len(page_codes) >= ENOUGH_CODES for page_codes in by_page.values()):
            break
    pages = [_completed(scan, paper, found) for found in by_page.values()]
    pages.sort(key=lambda page: (-page.codes, page.page))
    # A code or two beside a whole page belong to the page that lay under it.
    return pages[:1] + [page for page in pages[1:] if page.codes >= ENOUGH_CODES]


def _searches(scan: Image.Image) -> Iterator[Found]:
    """Ever slower searches. The first is enough for a page that fills the scan."""
    side = max(min(scan.size) // 5, 1)
    found: Found = {}
    for x in (0, scan.width - side):
        for y in (0, scan.height - side):
            in_corner = _decoded(scan.crop((x, y, x + side, y + side)))
            found |= {code: points + np.array((x, y)) for code, points in in_corner.items()}
    yield found
    yield _decoded(scan)
    yield _decoded(scan.filter(ImageFilter.BoxBlur(1)))
    yield {code: 2 * points for code, points in _decoded(scan.reduce(2)).items()}


def _completed(scan: Image.Image, paper: str, found: Found) -> Placement:
    """The placement, after a closer look for each code that the search missed."""
    placement = _placement(paper, found)
    for code in (placement.page._replace(corner=corner) for corner in CORNERS):
        if code in found:
            continue
        origin = np.array(code_origin(paper, code.corner)) - _REACH
        side, homography = CODE_SIZE + 2 * _REACH, placement.homography()
        close = cut_out(scan, homography, (origin[0], origin[1], side, side), _SCALE)
        seen = _decoded(close) or _decoded(close.filter(ImageFilter.BoxBlur(1)))
        if code in seen:
            found = found | {code: mapped(homography, origin + seen[code] / _SCALE)}
            placement = _placement(paper, found)
    return placement


def _placement(paper: str, found: Found) -> Placement:
    on_paper = [corners(*code_origin(paper, code.corner), CODE_SIZE, CODE_SIZE) for code in found]
    page = next(iter(found))._replace(corner=0)
    return Placement(page, len(found), np.vstack(on_paper), np.vstack(list(found.values())))


def _decoded(picture: Image.Image) -> Found:
    found = {}
    wanted = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.DataMatrix)
    for symbol in zxingcpp.read_barcodes(picture, wanted, try_downscale=False, try_invert=False):
        if code := read_payload(symbol.text):
            at = symbol.position
            points = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
            found[code] = np.array([(point.x + 0.5, point.y + 0.5) for point in points])
    return found
