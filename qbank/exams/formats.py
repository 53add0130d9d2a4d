"""The formats in which an exam can be issued. Each one's name is its files' suffix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from qbank.render.html.sheets import answer_page, key_page, solutions_page
from qbank.render.paper.paper import Heading, KeyLine, Sheet
from qbank.render.pdf.documents import key_pdf, sheet_pdf, solutions_pdf


@dataclass(frozen=True)
class Format:
    sheet: Callable[[Heading, Sheet], bytes | str]
    solutions: Callable[[Heading, Sheet], bytes | str]
    key_as: str = "html"
    solutions_as: str = "html"
    """The formats of the marking key and of the worked solutions that come with its sheets."""


def sheet_docx(heading: Heading, sheet: Sheet) -> bytes:
    from qbank.render.word import sheets  # python-docx is slow to load

    return sheets.sheet_docx(heading, sheet)


def solutions_docx(heading: Heading, sheet: Sheet) -> bytes:
    from qbank.render.word import sheets

    return sheets.solutions_docx(heading, sheet)


FORMATS = {
    # Solutions take four times as long to typeset as sheets, so PDFs of them are on request.
    "pdf": Format(sheet_pdf, solutions_pdf, key_as="pdf"),
    "html": Format(answer_page, solutions_page),
    "docx": Format(sheet_docx, solutions_docx, solutions_as="docx"),
}
KEYS: dict[str, Callable[[Heading, Iterable[KeyLine]], bytes | str]] = {
    "pdf": key_pdf,
    "html": key_page,
}
