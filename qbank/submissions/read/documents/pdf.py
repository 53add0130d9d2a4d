"""The typed text of a PDF. Scans, and qbank's own sheets, are not read here."""

import ctypes
import re
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from qbank.submissions.read.documents.document import Document
from qbank.tables import limits
from qbank.tables.limits import UnreadableFile, check_limit

_PAGE_NUMBER = re.compile(r"(?i)(?:page |- )?(\d+)(?: -| ?(?:of|/) ?\d+)?")
_MOST_RULES = 200  # lines and boxes on a page, beyond which they are likelier to be pen strokes
_BOX_SEGMENTS = 5
_MOST_OBJECTS = 20_000
_NOT_TYPED = "Type its answers into a text file."


def pdf(raw: bytes, sheet_codes: Collection[str]) -> Document:
    lines: list[str] = []
    unread: list[str] = []
    try:
        with closing(pdfium.PdfDocument(raw)) as file:
            check_limit(len(file), limits.MAX_TYPED_PAGES, "pages")
            characters = 0
            for number, page in enumerate(file, 1):
                text = page.get_textpage()
                characters += text.count_chars()
                check_limit(characters, limits.MAX_PDF_CHARACTERS, "characters")
                if _is_a_scan(page):
                    # Any text on it is a scanner's guess.
                    unread.append(f"page {number} is a picture")
                    continue
                if _has_marks(page):
                    unread.append(f"page {number} has a picture, ink or a note")
                for line, is_level in _lines(text, number, page.get_size()):
                    lines.append(line)
                    if not is_level:
                        unread.append(
                            f"'{line[:80]}' on page {number} may have a power or fraction"
                        )
    except pdfium.PdfiumError as error:
        raise UnreadableFile(f"it is damaged, or has a password. {_NOT_TYPED}") from error
    whole = "\n".join(lines)
    # The head of each page of a sheet has `S001 · K7QA`.
    if any(code in sheet_codes for code in re.findall(r"· ([\w-]+)", whole)):
        raise UnreadableFile(f"it is the sheet itself, and no answer file. {_NOT_TYPED}")
    if not whole.strip():
        raise UnreadableFile(f"it has no typed text. {_NOT_TYPED}")
    return Document(whole, unread=tuple(unread))


def _is_a_scan(page: pdfium.PdfPage) -> bool:
    width, height = page.get_size()
    images = page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])
    bounds = (image.get_bounds() for image in islice(images, _MOST_OBJECTS))
    return any((x1 - x0) * (y1 - y0) > 0.7 * width * height for x0, y0, x1, y1 in bounds)


def _has_marks(page: pdfium.PdfPage) -> bool:
    """Whether it has anything besides text, links, and the straight rules of a table."""
    for at in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium_c.FPDFPage_GetAnnot(page, at)
        kind = pdfium_c.FPDFAnnot_GetSubtype(annotation)
        pdfium_c.FPDFPage_CloseAnnot(annotation)
        if kind != pdfium_c.FPDF_ANNOT_LINK:
            return True
    drawn = page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE, pdfium_c.FPDF_PAGEOBJ_PATH])
    return any(count > _MOST_RULES or not _is_a_rule(shape) for count, shape in enumerate(drawn))


def _is_a_rule(shape: pdfium.PdfObject) -> bool:
    """Whether the shape is a box or a line that runs along the page's edges."""
    if shape.type != pdfium_c.FPDF_PAGEOBJ_PATH:
        return False
    segments = pdfium_c.FPDFPath_CountSegments(shape)
    if segments > _BOX_SEGMENTS:
        return False
    x, y, across, down = ctypes.c_float(), ctypes.c_float(), set(), set()
    for at in range(segments):
        pdfium_c.FPDFPathSegment_GetPoint(pdfium_c.FPDFPath_GetPathSegment(shape, at), x, y)
        across.add(round(x.value))
        down.add(round(y.value))
    fewer, more = sorted((len(across), len(down)))
    return fewer <= 1 or (more == 2 and segments >= 4)


def _lines(
    text: pdfium.PdfTextPage, page: int, size: tuple[float, float]
) -> Iterator[tuple[str, bool]]:
    """Each line but the page's number, and whether all its characters stand on one baseline.

    A PDF has no powers or fractions, only raised and lowered characters: 2³ is read as 23.
    """
    x, y = ctypes.c_double(), ctypes.c_double()
    rows: list[tuple[list[str], list[tuple[float, float]]]] = [([], [])]
    for at in range(text.count_chars()):
        code = pdfium_c.FPDFText_GetUnicode(text, at)
        character = chr(code) if code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "\ufffd"
        if character == "\n":
            rows.append(([], []))
        elif character != "\r":
            # PDFium gives a hyphen at the end of a line as this control character.
            rows[-1][0].append("-" if character in "\x02\ufffe" else character)
            if not character.isspace():
                pdfium_c.FPDFText_GetCharOrigin(text, at, x, y)
                rows[-1][1].append((x.value, y.value))
    above = None
    for characters, origins in rows:
        line = "".join(characters).strip()
        if not origins:
            continue
        left, baseline = origins[0]
        number = _PAGE_NUMBER.fullmatch(line)
        in_margin = left > size[0] / 3 and not 0.2 < baseline / size[1] < 0.9
        if number and number[1] == str(page) and in_margin:
            continue
        # Lines of text are at least eight points apart. The halves of a fraction are nearer.
        is_apart = above is None or abs(above - baseline) > 8
        is_level = all(abs(height - baseline) < 1.5 for _, height in origins)
        yield line, is_apart and is_level
        above = baseline
