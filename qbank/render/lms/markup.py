"""Markdown as HTML for another system's page: no stylesheet, MathJax's maths, figures as files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import fromstring

from qbank.questions.part import Part
from qbank.questions.text.figure import Figure
from qbank.render.document import model as doc
from qbank.render.document.cache import Converter, chunks_of
from qbank.render.document.markdown import parse
from qbank.render.document.tables import Cell, Table
from qbank.render.figures.svg import to_svg
from qbank.render.lms.tex import draft_tex, with_signs
from qbank.render.maths.tree import Row, kind_of, pieces, width
from qbank.render.paper.instructions import how_to_answer
from qbank.render.paper.paper import LabelledPart
from qbank.render.paper.wording import Wording
from qbank.render.pdf.documents import figure_png

# What would open a formula in MathJax or a blank in Canvas. Neither looks across a tag.
_OPENER = re.compile(r"\\(?=[(\[$]|begin|ref|eqref)|\$(?=\$)|\[(?=[\w-]+\])")
_CELL = "border:1px solid #999;padding:0.2em 0.7em;text-align:"
_MAY_HOLD_A_FIGURE = re.compile(r"```|~~~|!\[")
_CSS_PPI, _SHARPNESS = 96, 2
"""A figure's PNG has two pixels to each on the page, which suits a high-density screen."""


class EmbeddedPicture(NamedTuple):
    content: bytes
    suffix: str
    width: int
    """On the page, in CSS pixels."""


@lru_cache(maxsize=64)
def png_picture(figure: Figure) -> EmbeddedPicture:
    png = figure_png(figure, _CSS_PPI * _SHARPNESS)
    return EmbeddedPicture(png, "png", int.from_bytes(png[16:20]) // _SHARPNESS)


def svg_picture(figure: Figure) -> EmbeddedPicture:
    """An SVG file inherits nothing from the page, so it is given a font and a background."""
    drawing = to_svg(figure)
    size = fromstring(drawing).attrib
    width, height = size["width"], size["height"]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif">'
        f'<rect width="100%" height="100%" fill="#fff"/>{drawing}</svg>'
    )
    return EmbeddedPicture(svg.encode(), "svg", int(width))


def literal(text: str) -> str:
    return _OPENER.sub(r"<span>\g<0></span>", escape(text, quote=False))


def inline(markdown: str) -> str:
    return with_signs(_CONVERTER.inline(markdown))


def lettered(part: Part) -> str:
    """The options, for a question whose drop-downs cannot show their maths."""
    return printed_options(part) if any("$" in option.text for option in part.options) else ""


def printed_options(part: Part) -> str:
    lines = (f"<strong>{option.letter}.</strong> {inline(option.text)}" for option in part.options)
    return f"<p>{'<br>'.join(lines)}</p>"


def prompt(asked: LabelledPart, words: Wording, *, labelled: bool) -> str:
    """A part's label, its question and the form of its answer."""
    part = asked.part
    typed = not (part.kind.picks_one or part.kind.lettered or part.kind.by_hand)
    how = how_to_answer(words, part) if typed else ""
    label = f"<strong>{asked.label}</strong>" if labelled else ""
    return " ".join(
        filter(None, (label, inline(part.prompt), how and f"<em>({literal(how)})</em>"))
    )


def advice(*sentences: str) -> str:
    """A paragraph on how to type an answer, or nothing if the exam's wording has emptied it."""
    text = " ".join(filter(None, sentences))
    return f"<p><em>{literal(text)}</em></p>" if text else ""


@dataclass(frozen=True)
class Markup:
    folder: str
    """What stands before a figure's file name in its address."""
    picture: Callable[[Figure], EmbeddedPicture]
    figures: dict[str, bytes] = field(default_factory=dict)
    """Each file that the HTML so far needs, by name."""

    def html(self, markdown: str) -> str:
        return with_signs("".join(map(self._chunk, chunks_of(markdown))))

    def _chunk(self, markdown: str) -> str:
        # A figure's file must be noted each time, so text that may hold one is not cached.
        if _MAY_HOLD_A_FIGURE.search(markdown):
            return _blocks(parse(markdown), self._figure)
        return _CONVERTER.convert(markdown)

    def _figure(self, figure: Figure) -> str:
        if own := figure.picture:
            content, suffix, wide = own.content, own.format, own.shown_width
        else:
            content, suffix, wide = self.picture(figure)
        name = f"figure-{sha256(content).hexdigest()[:12]}.{suffix}"
        self.figures[name] = content
        alt = escape(figure.caption or figure.alt or "Figure")
        caption = figure.caption and f"<br><em>{literal(figure.caption)}</em>"
        return (
            f'<p><img src="{self.folder}/{name}" alt="{alt}" '
            f'width="{wide}" style="max-width:100%">{caption}</p>'
        )


def _no_figure(figure: Figure) -> str:
    raise AssertionError("Only `Markup` can write a figure, as it keeps the file.")


def _blocks(blocks: doc.Blocks, figure: Callable[[Figure], str] = _no_figure) -> str:
    return "".join(_block(block, figure) for block in blocks)


def _block(block: doc.Block, figure: Callable[[Figure], str]) -> str:
    match block:
        case Figure():
            return figure(block)
        case Table():
            return _table(block.written(_inlines))
        case doc.Equation(row, lead, centred):
            style = ' style="text-align:center"' if centred else ""
            maths = _maths(pieces(row), r"\displaystyle ")
            start = f"{_inlines(lead)} " if lead else ""
            return f"<p{style}>{start}{maths}</p>"
        case doc.Paragraph(content):
            return f"<p>{_inlines(content)}</p>"
        case doc.Title(_, content):
            return f"<h4>{_inlines(content)}</h4>"
        case doc.Listing(text):
            return f"<pre>{literal(text)}</pre>"
        case doc.Items(items, start):
            tag, first = ("ul", "") if start is None else ("ol", f' start="{start}"')
            listed = "".join(f"<li>{_blocks(item, figure)}</li>" for item in items)
            return f"<{tag}{first}>{listed}</{tag}>"
        case doc.Quote(blocks):
            return f"<blockquote>{_blocks(blocks, figure)}</blockquote>"
        case doc.Divider():
            return "<hr>"


def _table(table: Table[str]) -> str:
    rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    return f'<table style="border-collapse:collapse;margin:1em 0">{rows}</table>'


def _cell(cell: Cell[str]) -> str:
    tag = "th" if cell.heading else "td"
    return f'<{tag} style="{_CELL}{cell.align}">{cell.content}</{tag}>'


def _inlines(content: doc.Inlines) -> str:
    return "".join(map(_inline, content))


def _inline(each: doc.Inline) -> str:
    match each:
        case doc.Maths(row):
            return _maths(pieces(row) if width(row) > 30 else [row])
        case doc.Emphasis(style, content):
            return f"<{style}>{_inlines(content)}</{style}>"
        case doc.Code(text):
            return f"<code>{literal(text)}</code>"
        case doc.Text(text):
            return literal(text)
        case doc.LineBreak():
            return "<br>"


def _maths(rows: list[Row], style: str = "") -> str:
    """MathJax never breaks a line inside a formula, so a long one comes in pieces."""
    written = (
        style
        + ("{}" if at > 0 and kind_of(row[0]) == "binary" else "")
        + escape(draft_tex(row), quote=False)
        for at, row in enumerate(rows)
        if row
    )
    return " ".join(rf"\({tex}\)" for tex in written)


_CONVERTER = Converter(_blocks, _inlines, _table)
