"""Markdown as HTML."""

import re
from collections.abc import Sequence
from functools import lru_cache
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
from qbank.render.document.tables import Cell, Column, Table, digits_wide, folded
from qbank.render.figures.svg import to_svg
from qbank.render.maths.mathml import SPACED_OPERATOR, step_mathml, to_mathml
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
    firsts = table.down(0)
    blank = _blank_table(table.columns, table.headed, len(set(firsts)) < len(firsts))
    return blank.format(*table.contents)


@lru_cache(maxsize=1024)
def _blank_table(layout: tuple[Column, ...], headed: bool, firsts_repeat: bool) -> str:
    """A table's HTML with a numbered field in each cell, for `str.format`.

    A table too wide for a phone comes both whole and folded, and the stylesheet shows one.
    """
    columns, widths = zip(
        *(_column(column, at, len(layout)) for at, column in enumerate(layout)), strict=True
    )
    whole = _plain_table(columns, headed)
    bands = folded(widths, _PHONE, firsts_repeat=firsts_repeat)
    if len(bands) == 1:
        return whole
    narrow = [_plain_table([columns[at] for at in band], headed) for band in bands]
    size = "wider" if sum(widths) > _TABLET else "wide"
    return (
        f'<div class="{size}"><div class="whole">{whole}</div>'
        f'<div class="folded" hidden>{"".join(narrow)}</div></div>\n'
    )


def _plain_table(columns: Sequence[list[str]], headed: bool) -> str:
    rows = [*map("".join, zip(*columns, strict=True))]
    head = f"<thead><tr>{rows.pop(0)}</tr></thead>" if headed else ""
    body = f"<tr>{'</tr><tr>'.join(rows)}</tr>" if rows else ""
    return f'<div class="scroll"><table class="ruled">{head}<tbody>{body}</tbody></table></div>\n'


@lru_cache(maxsize=4096)
@lru_cache(maxsize=4096)
def _column(column: Column, position: int, count: int) -> tuple[list[str], float]:
    """The cells of one of a table's `count` columns, and its least width."""
    cells = [
        f"{{{row * count + position}}}".join(_tags(cell)) for row, cell in enumerate(column.cells)
    ]
    return cells, max(map(_least_width, column.cells))


@lru_cache(maxsize=4096)
def _tags(cell: Cell[str]) -> tuple[str, str]:
    """What opens and what closes a cell."""
    tag = "th" if cell.heading else "td"
    opening = f"<{tag}>" if cell.align == "center" else f'<{tag} class="{cell.align}">'
    if not cell.before and not cell.after:
        return opening, f"</{tag}>"
    left, right = (
        f"{digits_wide(unseen, minus=1.1):g}ch" if unseen else "0"
        for unseen in (cell.before, cell.after)
    )
    return f'{opening}<span style="padding:0 {right} 0 {left}">', f"</span></{tag}>"


@lru_cache(maxsize=4096)
def _least_width(cell: Cell[str]) -> float:
    """A cell's rough width in ems, with its padding and with every possible line break."""
    html = inline_html(cell.content)
    words = (unescape(_TAG.sub("", word)) for word in _BREAK.split(html))
    characters = max(map(len, words)) + len(cell.before + cell.after)
    spaced_operators = len(SPACED_OPERATOR.findall(html))
    return 0.75 + (0.64 if cell.heading else 0.6) * characters + 0.5 * spaced_operators


_CONVERTER = Converter(blocks_html, inlines_html, _table)
