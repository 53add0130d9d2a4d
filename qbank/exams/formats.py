"""The formats in which an exam can be issued. Each one's name is its files' suffix."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape

from qbank.render.html.answer_page import answer_page, masthead, solutions_page
from qbank.render.html.convert import asset, page
from qbank.render.paper.paper import Heading, Sheet
from qbank.render.pdf.documents import KeyLine, key_pdf, sheet_pdf, solutions_pdf


@dataclass(frozen=True)
class Format:
    sheet: Callable[[Heading, Sheet], bytes | str]
    solutions: Callable[[Heading, Sheet], bytes | str]
    key_as: str = "html"
    solutions_as: str = "html"
    """The formats of the marking key and of the worked solutions that come with its sheets."""


def key_page(heading: Heading, lines: Iterable[KeyLine]) -> str:
    words = heading.wording
    body = [masthead(heading, words.key, [])]
    for line in lines:
        who = " · ".join(filter(None, (line.student, line.name, line.code)))
        answers = " ".join(
            f"<span><b>{label}</b> {escape(answer or words.by_hand)}</span>"
            for label, answer in line.answers
        )
        body.append(f'<div class="key"><b dir="auto">{escape(who)}</b><p>{answers}</p></div>')
    style = (
        ".key{border-top:1px solid #bbb;padding:.4em 0;break-inside:avoid}.key p{margin:0}"
        ".key span{display:inline-block;min-width:6em;padding-inline-end:.8em}"
    )
    title, style = f"{heading.title} · {words.key}", asset("sheet.css") + style
    return page(title, "\n".join(body), style=style, language=words.language)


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
