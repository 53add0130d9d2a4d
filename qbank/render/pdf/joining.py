"""Joining finished PDFs end to end, which is many times quicker than typesetting them again.

PDFium is quicker than pikepdf, but writes a random ID into each file, so the same exam would not
give the same bytes.
"""

from collections.abc import Iterable
from contextlib import ExitStack
from io import BytesIO

from qbank.errors import QbankError

_DAMAGED = (
    "A sheet's PDF is damaged, so it cannot go into the print file. Move it away and run the "
    "command again to make it afresh."
)


def joined(pdfs: Iterable[bytes], *, duplex: bool = False) -> bytes:
    """One PDF with the pages of all of these. The same input gives the same bytes.

    With `duplex`, a blank page follows each PDF of odd length, so that no two share a leaf.
    """
    import pikepdf

    # pikepdf copies a page's content only on saving, so each source stays open until then.
    with pikepdf.new() as whole, ExitStack() as sources:
        try:
            for pdf in pdfs:
                # A repaired file might lack part of a question, so no repair is attempted.
                source = sources.enter_context(pikepdf.open(BytesIO(pdf), attempt_recovery=False))
                whole.pages.extend(source.pages)
                if duplex and len(source.pages) % 2:
                    size = pikepdf.Rectangle(source.pages[-1].mediabox)
                    whole.add_blank_page(page_size=(size.width, size.height))
                if source.get_warnings():
                    raise QbankError(_DAMAGED)
            out = BytesIO()
            whole.save(out, deterministic_id=True, min_version="1.7")
        except pikepdf.PdfError as error:
            raise QbankError(_DAMAGED) from error
    return out.getvalue()


def page_count(pdf: bytes) -> int:
    import pikepdf

    with pikepdf.open(BytesIO(pdf)) as document:
        return len(document.pages)
