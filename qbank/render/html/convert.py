"""Markdown as HTML."""

import re
from functools import cache, lru_cache
from html import escape, unescape

from qbank.questions.template.source import Picture
from qbank.questions.text.figure import Figure
from qbank.render.document.cache import Converter
from qbank.render.document.model import (
    Block,
    Blocks,
    Code,
    Divider,
    Emphasis,
    Equation,
    Inline,
    Inlines,
    Items,
    LineBreak,
    Listing,
    Maths,
    Paragraph,
    Quote,
    Text,
    Title,
)
from qbank.render.document.tables import Cell, Table, digits_wide, folded
from qbank.render.figures.svg import to_svg
from qbank.render.maths.mathml import step_mathml, to_mathml
from qbank.render.maths.tree import pieces, width

# Browsers would carry the comma after a formula to the next line.
_BEFORE_STOP = re.compile(r"<math>(?:(?!<math>).)*</math>[.,;:?)]+")
_TIED = r'<span style="white-space:nowrap">\g<0></span>'
_PHONE, _TABLET = 24, 27
"""The ems of a table that fit on a screen of 360 px, and on one just past the 30rem of page.css."""
_TAG = re.compile(r"<[^>]*>")
_BREAK = re.compile(r"<w?br>|\s(?![^<]*>)")


def to_html(markdown: str) -> str:
    return _CONVERTER.convert(markdown)


def inline_html(markdown: str) -> str:
    """One line of Markdown, with no paragraph round it."""
    return _CONVERTER.inline(markdown)


def blocks_html(blocks: Blocks) -> str:
    return "".join(map(_block, blocks))


def inlines_html(content: Inlines) -> str:
    return _BEFORE_STOP.sub(_TIED, "".join(map(_inline, content)))


def _inline(inline: Inline) -> str:
    match inline:
        case Text(text):
            return escape(text, quote=False)
        case Code(text):
            return f"<code>{escape(text, quote=False)}</code>"
        case Maths(row):
            # Browsers never break a line inside one math element.
            return "<wbr>".join(map(to_mathml, pieces(row) if width(row) > 30 else [row]))
        case Emphasis(style, content):
            return f"<{style}>{inlines_html(content)}</{style}>"
        case LineBreak():
            return "<br>"


def _block(block: Block) -> str:
    match block:
        case Paragraph(content):
            return f"<p>{inlines_html(content)}</p>\n"
        case Title(level, content):
            tag = f"h{min(level + 2, 6)}"  # below the page's and the question's own headings
            return f"<{tag}>{inlines_html(content)}</{tag}>\n"
        case Equation(row, lead, centred):
            maths = step_mathml(row)
            kind = "step centred" if centred else "step"
            start = f"{inlines_html(lead)} " if lead else ""
            return f'<p class="{kind}">{start}{maths}</p>\n'
        case Listing(text):
            return f"<pre><code>{escape(text, quote=False)}</code></pre>\n"
        case Items(items, start):
            inside = "".join(f"<li>{blocks_html(item)}</li>" for item in items)
            return (
                f"<ul>{inside}</ul>\n" if start is None else f'<ol start="{start}">{inside}</ol>\n'
            )
        case Quote(blocks):
            return f"<blockquote>{blocks_html(blocks)}</blockquote>\n"
        case Divider():
            return "<hr>\n"
        case Figure(picture=Picture() as picture):
            image = f'src="{picture.data_url}" width="{picture.shown_width}"'
            return f'<figure><img {image} alt="{escape(block.alt)}"></figure>\n'
        case Figure():
            caption = block.caption and f"<figcaption>{escape(block.caption)}</figcaption>"
            return f"<figure>{to_svg(block, legend_below=True)}{caption}</figure>\n"
        case Table():
            return _table(block.written(inlines_html))


def _table(table: Table[str]) -> str:
    """A table too wide for a phone comes both whole and folded, and the stylesheet shows one."""
    widths = [max(map(_least_width, column)) for column in zip(*table.rows, strict=True)]
    bands = folded(table, widths, _PHONE)
    if len(bands) == 1:
        return _plain_table(table)
    size = "wider" if sum(widths) > _TABLET else "wide"
    return (
        f'<div class="{size}"><div class="whole">{_plain_table(table)}</div>'
        f'<div class="folded" hidden>{"".join(map(_plain_table, bands))}</div></div>\n'
    )


@lru_cache(maxsize=8192)
def _least_width(cell: Cell[str]) -> float:
    """A cell's rough width in ems, with its padding and with every possible line break."""
    words = (unescape(_TAG.sub("", word)) for word in _BREAK.split(cell.content))
    characters = max(map(len, words)) + len(cell.before + cell.after)
    spaced_operators = cell.content.count('<mo form="infix"')
    return 0.75 + (0.64 if cell.heading else 0.6) * characters + 0.5 * spaced_operators


def _plain_table(table: Table[str]) -> str:
    rows = [f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows]
    head = f"<thead>{rows.pop(0)}</thead>" if table.headed else ""
    body = f"<tbody>{''.join(rows)}</tbody>"
    return f'<div class="scroll"><table class="ruled">{head}{body}</table></div>\n'


@lru_cache(maxsize=8192)
def _cell(cell: Cell[str]) -> str:
    opening, closing = _cell_tags(cell.align, cell.heading, cell.before, cell.after)
    return opening + cell.content + closing


@cache
def _cell_tags(align: str, heading: bool, before: str, after: str) -> tuple[str, str]:
    tag = "th" if heading else "td"
    opening = f"<{tag}>" if align == "center" else f'<{tag} class="{align}">'
    if not before and not after:
        return opening, f"</{tag}>"
    left, right = (digits_wide(unseen, minus=1.1) for unseen in (before, after))
    return f'{opening}<span style="padding:0 {right}ch 0 {left}ch">', f"</span></{tag}>"


_CONVERTER = Converter(blocks_html, inlines_html, _table)
