"""Every PDF that qbank makes, as bytes. The layout itself is in assets/."""

import math
import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from qbank.questions.text.figure import Figure
from qbank.render.figures.svg import to_svg
from qbank.render.maths.typst import quoted
from qbank.render.paper.instructions import owner
from qbank.render.paper.page_fit import on_one_page
from qbank.render.paper.paper import Heading, KeyLine, Sheet
from qbank.render.pdf.compiler import compiled
from qbank.render.pdf.joining import joined, page_count
from qbank.render.pdf.scannable import Positions, scannable
from qbank.render.pdf.sheet_layout import masthead, questions, solutions
from qbank.render.pdf.typeset import to_typst

FIGURE_PPI, LOGO_PPI = 288, 600
_SNUG_PAGE = "#set page(width:auto,height:auto,margin:0pt)\n"
_NO_LINKS = "#show link:it=>it.body\n"
_KEYS_AT_ONCE = 100
"""Typst remembers its last ten documents, at about 0.2 MB for each sheet in a key."""
_KEY_COLUMNS = 8
_KEY_COLUMN_CHARACTERS = 11


class Plain(NamedTuple):
    """Someone's own text, printed just as it is after an optional bold label."""

    text: str
    label: str = ""


class Scanned(NamedTuple):
    """A JPEG picture of handwriting, and its printed size in millimetres."""

    jpeg: bytes
    width: float
    height: float


def sheet_pdf(heading: Heading, sheet: Sheet) -> bytes:
    """The sheet that a student is handed, which holds no answer. It has no page codes."""
    body = questions(heading, _fitted(heading, sheet))
    return _pdf(heading, owner(heading.wording, sheet), body, tagged=heading.large)


def scannable_pdf(heading: Heading, sheet: Sheet, exam: str) -> tuple[bytes, Positions]:
    """The sheet with page codes that bear this exam number, and where its boxes are."""
    sheet = _fitted(heading, sheet)
    words, body = heading.wording, questions(heading, sheet, ask_id=not sheet.student)
    typeset = partial(
        _pdf, heading, owner(words, sheet), ask_id=None if sheet.student else words.student
    )
    # Links cannot be taken out of a tagged PDF, whose structure refers to them.
    twin = typeset(body, tagged=True) if heading.large else b""
    return scannable(typeset(body, links=True), sheet, heading.paper, exam, twin)


def _fitted(heading: Heading, sheet: Sheet) -> Sheet:
    return on_one_page(sheet, heading.paper) if heading.layout == "answer-sheet" else sheet


def print_pdf(sheets: Iterable[bytes | Path]) -> bytes:
    """Finished sheets in one file, each starting on a new leaf when printed on both sides."""
    return joined(sheets, duplex=True)


def solutions_pdf(heading: Heading, sheet: Sheet) -> bytes:
    body = masthead(heading, heading.wording.solutions) + solutions(heading, sheet, restate=True)
    return _pdf(heading, owner(heading.wording, sheet), body)


def practice_pdf(heading: Heading, sheet: Sheet) -> bytes:
    """A sheet with its solutions at the back, on a leaf of their own."""
    back = f"#section({quoted(heading.wording.solutions)},[])"
    back += solutions(heading, sheet, restate=False)
    body = f'{questions(heading, sheet)}#pagebreak(to:"odd"){back}'
    return _pdf(heading, owner(heading.wording, sheet), body)


def key_pdf(heading: Heading, lines: Iterable[KeyLine]) -> bytes:
    """The marking key. It is typeset in batches, so that Typst's memory stays small."""
    words = replace(heading.wording, page="{page}")
    heading, remaining = replace(heading, wording=words, logo=b""), iter(lines)

    def parts() -> Iterator[bytes]:
        pages = 0
        while (batch := list(islice(remaining, _KEYS_AT_ONCE))) or not pages:
            top = "" if pages else masthead(heading, words.key) + "#v(1em)"
            body = top + "".join(_key_line(line, words.by_hand) for line in batch)
            yield (part := _pdf(heading, words.key, body, pages))
            pages += page_count(part)

    return joined(parts())


def document_pdf(
    heading: Heading, blocks: Sequence[str | Plain | Scanned], subtitle: str = ""
) -> bytes:
    """Any other document, such as feedback: a string is Markdown, and `subtitle` plain text."""
    return _pdf(heading, subtitle, masthead(heading, subtitle) + "".join(map(_block, blocks)))


def _block(block: str | Plain | Scanned) -> str:
    if isinstance(block, str):
        return to_typst(block)
    if isinstance(block, Plain):
        return f"#verbatim({quoted(block.label)},{quoted(_breakable(block.text))})"
    # Typst's source cannot hold bytes compactly, but an SVG in it can.
    size = f'width="{block.width}" height="{block.height}"'
    image = f'<image {size} href="data:image/jpeg;base64,{b64encode(block.jpeg).decode()}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>'
    return f'#block(image(bytes({quoted(svg)}),format:"svg",width:{block.width}mm))'


def figure_png(figure: Figure, ppi: int = FIGURE_PPI) -> bytes:
    """A figure without its caption, as a PNG: by default, three pixels to each of the SVG's."""
    image = f'#image(bytes({quoted(to_svg(figure))}),format:"svg")'
    return compiled(_SNUG_PAGE + image, format="png", ppi=ppi)


@lru_cache(maxsize=1)
def logo_png(logo: bytes) -> bytes:
    """A logo of any kind, in the space that a PDF's heading gives it."""
    return compiled(
        f'{_SNUG_PAGE}#emblem(read("logo",encoding:none))', logo, format="png", ppi=LOGO_PPI
    )


def _pdf(
    heading: Heading,
    whose: str,
    body: str,
    pages_before: int = 0,
    *,
    ask_id: str | None = None,
    links: bool = False,
    tagged: bool = False,
) -> bytes:
    size = "us-letter" if heading.paper == "letter" else "a4"
    words = heading.wording
    language = words.language.split("-")[0].lower()
    texts = (heading.title, size, language, heading.header or heading.title, words.page)
    settings = f"{','.join(map(quoted, texts))},first-page:{pages_before}"
    if ask_id is not None:
        settings += f",ask-id:{quoted(ask_id)}"
    main = f"{'' if links else _NO_LINKS}#show:paper.with({settings})\n{body}"
    return compiled(main, heading.logo, owner=whose, large=heading.large, pdf_tags=tagged)


def _breakable(text: str) -> str:
    """A run of characters too long for any line would go off the page."""
    return re.sub(r"[!-~]{50}(?=[!-~])", "\\g<0>\u200b", text)


def _key_line(line: KeyLine, by_hand: str) -> str:
    cells = []
    for label, answer in line.answers:
        shown = answer or by_hand
        columns = min(math.ceil(len(label + shown) / _KEY_COLUMN_CHARACTERS), _KEY_COLUMNS)
        cells.append(f"({quoted(label)},{quoted(shown)},{columns * 99.9 / _KEY_COLUMNS}%)")
    who = " · ".join(filter(None, (line.student, line.code)))
    return f"#key-line({quoted(who)},{quoted(line.name)},{','.join(cells)})"
