"""The pages of a PDF or picture file, one at a time, as grey pictures."""

import ctypes
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import reduce
from math import ceil
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c
from PIL import Image, ImageChops, ImageOps
from pillow_heif import register_heif_opener

from qbank.scans.pdf_size import check_unpacked_size
from qbank.tables import limits
from qbank.tables.limits import UnreadableFile, check_limit

register_heif_opener()

_FORMATS = ("JPEG", "PNG", "TIFF", "HEIF", "WEBP", "BMP")
# An A4 page of this many pixels from top to bottom has 240 to the inch.
_LONG_SIDE = 2800
_FAULTS = (pdfium.PdfiumError, OSError, ValueError, EOFError, SyntaxError, TypeError, RuntimeError)

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class TypedText(NamedTuple):
    """Text in a PDF, with its place in the picture's pixels."""

    text: str
    place: Rectangle
    annotation: bool
    """Whether it is a note laid over the page, which may not have been drawn."""


class PageImage(NamedTuple):
    picture: Image.Image
    texts: tuple[TypedText, ...] = ()


def count_pages(path: Path) -> int:
    with _readable():
        if _is_pdf(path):
            with closing(pdfium.PdfDocument(path)) as document:
                count = len(document)
            if count <= limits.MAX_SCAN_PAGES:
                check_unpacked_size(path)
        else:
            with _opened(path) as image:
                _check_size(*image.size)
                # The further frames of a phone's photo are previews and depth maps.
                count = _frames(image) if image.format == "TIFF" else 1
    if not count:
        raise UnreadableFile("it has no pages.")
    check_limit(count, limits.MAX_SCAN_PAGES, "pages")
    return count


def load_page(path: Path, position: int) -> PageImage:
    """The page at a position from 1."""
    with _readable():
        if _is_pdf(path):
            with closing(pdfium.PdfDocument(path)) as document:
                document.init_forms()
                return _rendered(document[position - 1])
        with _opened(path) as image:
            if position > 1:
                image.seek(position - 1)
            _check_size(*image.size)
            shrink = max(max(image.size) // _LONG_SIDE, 1)
            image.draft(None, (ceil(image.width / shrink), ceil(image.height / shrink)))
            ImageOps.exif_transpose(image, in_place=True)
            # A large colour picture is shrunk first, as turning it grey takes several copies.
            shrink = max(image.size) // _LONG_SIDE if image.mode in ("RGB", "RGBA", "CMYK") else 1
            grey = _grey(image.reduce(shrink) if shrink > 1 else image)
            return PageImage(grey.reduce(max(max(grey.size) // _LONG_SIDE, 1)))


def _is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


def _opened(path: Path) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None  # `_check_size` does this, with a message that can be acted on.
    return Image.open(path, formats=_FORMATS)


def _frames(image: Image.Image) -> int:
    """The number of frames, counted no further than just past the limit."""
    for count in range(1, limits.MAX_SCAN_PAGES + 1):
        try:
            image.seek(count)
        except EOFError:
            return count
    return limits.MAX_SCAN_PAGES + 1


def _check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_PAGE_PIXELS:
        raise UnreadableFile(
            f"it has a picture of over {limits.MAX_PAGE_PIXELS:,} pixels, which is the limit. "
            "Scan at 200 or 300 dpi."
        )


@contextmanager
def _readable() -> Iterator[None]:
    try:
        # Pillow warns of damaged tags, which either do not matter or lead to an error.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except _FAULTS as error:
        if getattr(error, "err_code", None) == pdfium_c.FPDF_ERR_PASSWORD:
            raise UnreadableFile("it has a password. Save a copy without one.") from error
        raise UnreadableFile(
            "it is damaged or is no PDF or picture. Scan or save it again."
        ) from error


def _grey(image: Image.Image) -> Image.Image:
    """Each pixel's darkest colour, so that light blue or yellow ink does not fade away."""
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda level: level / 256).convert("L")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    if image.mode in ("1", "L"):
        return image.convert("L")
    return reduce(ImageChops.darker, image.convert("RGB").split())


def _rendered(page: pdfium.PdfPage) -> PageImage:
    """The page is drawn, as taking its picture out would lose what a tablet wrote over it."""
    pictures = list(page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE]))
    for picture in pictures:
        _check_size(*picture.get_px_size())
    bitmap = page.render(_LONG_SIDE / max(page.get_size()))
    to_pixels = bitmap.get_posconv(page).to_bitmap

    def placed(left: float, bottom: float, right: float, top: float) -> Rectangle:
        (x1, y1), (x2, y2) = to_pixels(left, top), to_pixels(right, bottom)
        return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)

    texts = [TypedText(text, placed(*bounds), True) for text, bounds in _annotations(page)]
    # Text on a picture of a whole page is a copier's guess at what the picture says.
    width, height = page.get_size()
    if not any(_area(picture.get_bounds()) > width * height / 2 for picture in pictures):
        texts += (TypedText(text, placed(*bounds), False) for text, bounds in _text_runs(page))
    return PageImage(_grey(bitmap.to_pil()), tuple(texts))


def _area(bounds: Rectangle) -> float:
    return abs((bounds[2] - bounds[0]) * (bounds[3] - bounds[1]))


def _text_runs(page: pdfium.PdfPage) -> Iterator[tuple[str, Rectangle]]:
    with closing(page.get_textpage()) as text:
        for at in range(min(text.count_rects(), limits.MAX_PAGE_TEXTS)):
            bounds = text.get_rect(at)
            yield text.get_text_bounded(*bounds), bounds


def _annotations(page: pdfium.PdfPage) -> Iterator[tuple[str, Rectangle]]:
    keys = {
        pdfium_c.FPDF_ANNOT_FREETEXT: b"Contents",
        pdfium_c.FPDF_ANNOT_TEXT: b"Contents",
        pdfium_c.FPDF_ANNOT_WIDGET: b"V",
    }
    for at in range(min(pdfium_c.FPDFPage_GetAnnotCount(page), limits.MAX_PAGE_TEXTS)):
        note, bounds = pdfium_c.FPDFPage_GetAnnot(page, at), pdfium_c.FS_RECTF()
        key = keys.get(pdfium_c.FPDFAnnot_GetSubtype(note))
        if key and pdfium_c.FPDFAnnot_GetRect(note, bounds):
            size = pdfium_c.FPDFAnnot_GetStringValue(note, key, None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            pdfium_c.FPDFAnnot_GetStringValue(note, key, buffer, size)
            text = bytes(buffer)[:-2].decode("utf-16-le", errors="replace")
            yield text, (bounds.left, bounds.bottom, bounds.right, bounds.top)
        pdfium_c.FPDFPage_CloseAnnot(note)
