"""Making a typeset sheet fit to scan: finding its boxes, and stamping its page codes.

The layout wraps each box in a link, whose rectangle the PDF records. Reading and removing the
links here takes about 3 ms a sheet, codes included. That is quicker than asking Typst for
positions, and needs no page count in advance.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from qbank.errors import QbankError
from qbank.render.paper.page_codes import (
    CODE_SIZE,
    CORNERS,
    MOST_PAGES,
    PAPER_SIZES,
    PageCode,
    code_origin,
)
from qbank.render.paper.paper import Sheet
from qbank.render.paper.positions import BoxPosition, PrintedPages

if TYPE_CHECKING:
    from pikepdf import Pdf

ID_BOX = "student"
"""The name of the links round the boxes for a student's ID."""
_POINTS = 72 / 25.4
_DARK_RUN = re.compile(b"\x00+")


class Positions(NamedTuple):
    pages: PrintedPages
    boxes: dict[str, BoxPosition]
    """Where each part's box is, by label."""


def scannable(
    linked: bytes, sheet: Sheet, paper: str, exam: str, twin: bytes = b""
) -> tuple[bytes, Positions]:
    """The PDF with page codes in place of its links, and where its boxes are.

    The codes go on the `twin` instead, if there is one: the same pages, typeset with no links.
    """
    import pikepdf

    with pikepdf.open(BytesIO(linked)) as document:
        if (count := len(document.pages)) > MOST_PAGES:
            raise QbankError(f"A sheet has at most {MOST_PAGES} pages, and this has {count:,}.")
        frames = _take_frames(document, paper)
        if twin:
            with pikepdf.open(BytesIO(twin)) as other:
                pdf = _stamped(other, exam, sheet.code, paper)
        else:
            pdf = _stamped(document, exam, sheet.code, paper)
    pages = PrintedPages(exam, count, tuple(frames.get(ID_BOX, ())))
    return pdf, Positions(pages, dict(_boxes(sheet, frames)))


def _take_frames(document: "Pdf", paper: str) -> dict[str, list[BoxPosition]]:
    """The rectangles of the links, by name. The links are removed."""
    frames: dict[str, list[BoxPosition]] = {}
    for number, page in enumerate(document.pages, 1):
        if (links := page.obj.get("/Annots")) is not None:
            for link in links.as_list():
                frame = _frame(number, paper, *map(float, link["/Rect"].as_list()))
                frames.setdefault(str(link["/A"]["/URI"]), []).append(frame)
            del page.obj["/Annots"]
    return frames


def _stamped(document: "Pdf", exam: str, sheet: str, paper: str) -> bytes:
    import pikepdf

    save_state = document.make_stream(b"q\n")
    for number, page in enumerate(document.pages, 1):
        stamp = document.make_stream(_stamp(exam, sheet, number, paper))
        page.obj.Contents = pikepdf.Array([save_state, page.obj.Contents, stamp])
    out = BytesIO()
    document.save(out, deterministic_id=True, fix_metadata_version=False)
    return out.getvalue()


def _stamp(exam: str, sheet: str, number: int, paper: str) -> bytes:
    codes = (_drawn(PageCode(exam, sheet, number, corner), paper) for corner in CORNERS)
    # Marked as an artifact, the codes are passed over by screen readers.
    return f"\nQ /Artifact BMC {''.join(codes)} EMC".encode()


def first_printings(
    print_file: Path, sheets: Mapping[str, PrintedPages], paper: str
) -> Iterator[tuple[str, bytes]]:
    """The code and PDF of each of these sheets whose stamped pages are all in a print file."""
    import pikepdf

    with suppress(pikepdf.PdfError), pikepdf.open(print_file, attempt_recovery=False) as whole:
        stamped = {
            contents[-1].read_bytes(): page
            for page in whole.pages
            if isinstance(contents := page.obj.get("/Contents"), pikepdf.Array) and len(contents)
        }
        for code, pages in sheets.items():
            stamps = [_stamp(pages.exam, code, at + 1, paper) for at in range(pages.count)]
            if all(stamp in stamped for stamp in stamps):
                with pikepdf.new() as own:
                    own.pages.extend(stamped[stamp] for stamp in stamps)
                    own.save(out := BytesIO(), deterministic_id=True, min_version="1.7")
                yield code, out.getvalue()


def _frame(
    page: int, paper: str, left: float, bottom: float, right: float, top: float
) -> BoxPosition:
    """A PDF's rectangle, which is in points from the bottom left."""
    sides = (left, PAPER_SIZES[paper][1] * _POINTS - top, right - left, top - bottom)
    x, y, width, height = (round(side / _POINTS, 2) for side in sides)
    return BoxPosition(page, x, y, width, height)


def _boxes(sheet: Sheet, frames: dict[str, list[BoxPosition]]) -> Iterator[tuple[str, BoxPosition]]:
    for problem in sheet.problems:
        for item in problem.parts:
            box, *continued = frames[item.label]
            bubbles = tuple(
                (text, round(box.x + x, 2), round(box.y + y, 2))
                for text, x, y in item.box.centres(box.width, box.height)
            )
            yield item.label, replace(box, bubbles=bubbles, continued=tuple(continued))


def _drawn(code: PageCode, paper: str) -> str:
    """PDF operators that draw a code. It is not a picture, which some viewers would blur."""
    import zxingcpp

    symbol = zxingcpp.create_barcode(
        code.payload, zxingcpp.BarcodeFormat.DataMatrix, force_square=True
    ).to_image(scale=1, add_quiet_zones=False)
    side, modules = symbol.shape[0], bytes(symbol)  # type: ignore[call-overload]
    x, y = code_origin(paper, code.corner)
    scale, top = CODE_SIZE * _POINTS / side, (PAPER_SIZES[paper][1] - y) * _POINTS
    rows = "1 0 0 1 0 1 cm\n".join(
        _row(modules[start : start + side]) for start in range(0, len(modules), side)
    )
    return f"q 0 g {scale:.4f} 0 0 {-scale:.4f} {x * _POINTS:.3f} {top:.3f} cm\n{rows}Q\n"


@lru_cache(maxsize=1 << 14)
def _row(modules: bytes) -> str:
    """A row's dark runs. They are a little too tall, so that no seam shows between rows."""
    runs = _DARK_RUN.finditer(modules)
    return "".join(f"{run.start()} 0 {len(run[0])} 1.03 re " for run in runs) + "f "
