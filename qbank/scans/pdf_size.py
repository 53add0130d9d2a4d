"""Refusing a PDF that unpacks to too much. PDFium has no limit, and would use up all memory."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import pikepdf

from qbank.tables import limits
from qbank.tables.limits import UnreadableFile


def check_unpacked_size(path: Path) -> None:
    """Check each page's drawing, and each font or other stream. Pictures have their own limit."""
    # Whether a damaged file can be read at all is left to PDFium.
    with suppress(pikepdf.PdfError), pikepdf.open(path) as document:

        @cache
        def size(number: tuple[int, int]) -> int:
            return _unpacked_size(document.get_object(number))

        for page in document.pages:
            contents = page.obj.get("/Contents")
            pieces = contents.as_list() if isinstance(contents, pikepdf.Array) else [contents]
            _check(sum(size(piece.objgen) for piece in pieces if isinstance(piece, pikepdf.Stream)))
        for each in document.objects:
            if isinstance(each, pikepdf.Stream) and each.get("/Subtype") != "/Image":
                _check(size(each.objgen))


def _unpacked_size(stream: pikepdf.Object) -> int:
    """The size in bytes, counted no further than just past the limit."""
    content, filters = stream.read_raw_bytes(), stream.get("/Filter")
    with suppress(zlib.error):
        for name in filters.as_list() if isinstance(filters, pikepdf.Array) else [filters]:
            if name in ("/FlateDecode", "/Fl") and len(content) <= limits.MAX_PDF_DRAWING_BYTES:
                content = zlib.decompressobj().decompress(content, limits.MAX_PDF_DRAWING_BYTES + 1)
    return len(content)


def _check(size: int) -> None:
    if size > limits.MAX_PDF_DRAWING_BYTES:
        raise UnreadableFile(
            f"it has a page or font of over {limits.MAX_PDF_DRAWING_BYTES // limits.MB} MB "
            "unpacked, which is the limit. Save its pages as pictures."
        )
