"""Joining finished PDFs end to end, which is many times quicker than typesetting them again.

PDFium is quicker than pikepdf, but writes a random ID into each file, so the same exam would not
give the same bytes.
"""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from qbank.errors import QbankError

if TYPE_CHECKING:
    from pikepdf import Object, Pdf

_DAMAGED = (
    "A sheet's PDF is damaged, so it cannot go into the print file. Move it away and run the "
    "command again to make it afresh."
)


def joined(pdfs: Iterable[bytes | Path], *, duplex: bool = False) -> bytes:
    """One PDF with the pages of all of these. The same input gives the same bytes.

    With `duplex`, a blank page follows each PDF of odd length, so that no two share a leaf.
    Each PDF is copied as soon as it comes, so the later ones may still be in the making.
    pikepdf reads and writes a file almost twice as quickly as bytes in memory.
    """
    import pikepdf

    with pikepdf.new() as whole, TemporaryFile() as out:
        try:
            pages = [page for pdf in pdfs for page in _copied_pages(pdf, whole, duplex)]
            # `whole.pages.extend` would go through all the earlier pages for each new one.
            tree = whole.Root.Pages
            tree.Kids, tree.Count = pages, len(pages)
            for page in pages:
                page.Parent = tree
            whole.save(out, deterministic_id=True, min_version="1.7")
        except pikepdf.PdfError as error:
            raise QbankError(_DAMAGED) from error
        out.seek(0)
        return out.read()


def _copied_pages(pdf: bytes | Path, whole: "Pdf", duplex: bool) -> list["Object"]:
    """The PDF's pages as objects of `whole`, which does not list them yet."""
    import pikepdf

    file = BytesIO(pdf) if isinstance(pdf, bytes) else pdf
    # A repaired file might lack part of a question, so no repair is attempted.
    with pikepdf.open(file, attempt_recovery=False, access_mode=pikepdf.AccessMode.mmap) as source:
        pages = [whole.copy_foreign(page.obj) for page in source.pages]
        if source.get_warnings():
            raise QbankError(_DAMAGED)
    if duplex and len(pages) % 2:
        size = list(pages[-1].MediaBox.as_list())
        blank = pikepdf.Dictionary(Type=pikepdf.Name.Page, MediaBox=size, Resources={})
        pages.append(whole.make_indirect(blank))
    return pages


def page_count(pdf: bytes) -> int:
    import pikepdf

    with pikepdf.open(BytesIO(pdf)) as document:
        return len(document.pages)
