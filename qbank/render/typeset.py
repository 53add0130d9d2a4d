"""Markdown as Typst markup. All text goes in as quoted strings, so none is ever read as markup."""

import re
from functools import cache

from qbank.questions.figure import Figure
from qbank.render.document import (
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
from qbank.render.maths.tree import Row, kind_of, pieces, width
from qbank.render.maths.typst import quoted, to_typst_maths
from qbank.render.skeleton import Converter
from qbank.render.svg import to_svg
from qbank.render.tables import Cell, Table, digits_wide

_SHORT = 50
"""Characters of mathematics that are sure to fit on a line."""
_OPENING = re.compile(r"""(?<![^\s(\[])(?!'s\b)["'](?=\w)""")
_CLOSING = str.maketrans("\"'", "”’")


def to_typst(markdown: str) -> str:
    return _CONVERTER.convert(markdown)


def inline_typst(markdown: str) -> str:
    return _CONVERTER.inline(markdown)


def blocks_typst(blocks: Blocks) -> str:
    return "".join(map(_block, blocks))


def inlines_typst(content: Inlines) -> str:
    return "".join(map(_inline, content))


def _inline(inline: Inline) -> str:
    match inline:
        case Text(text):
            opened = _OPENING.sub(lambda mark: "“" if mark[0] == '"' else "‘", text)
            return "#" + quoted(opened.translate(_CLOSING))
        case Code(text):
            return f"#raw({quoted(text)})"
        case Maths(row):
            return f"${to_typst_maths(row)}$"
        case Emphasis(style, content):
            return f"#{'emph' if style == 'em' else 'strong'}[{inlines_typst(content)}]"
        case LineBreak():
            return "#linebreak()"


def _block(block: Block) -> str:
    match block:
        case Paragraph(content):
            leads_in = isinstance(content[-1], Text) and content[-1].text.rstrip().endswith(":")
            return f"#{'lead-in' if leads_in else 'par'}[{inlines_typst(content)}]"
        case Title(_, content):
            return f"#subheading[{inlines_typst(content)}]"
        case Equation(row, lead, centred):
            step = f"#step[{inlines_typst(lead)}{'#h(.5em)' * bool(lead)}{_wrapping(row)}]"
            return f"#align(center)[{step}]" if centred else step
        case Listing(text):
            return f"#raw({quoted(text)},block:true)"
        case Items(items, start):
            inside = "".join(f"[{blocks_typst(item)}]," for item in items)
            return f"#list({inside})" if start is None else f"#enum(start:{start},{inside})"
        case Quote(blocks):
            return f"#quotation[{blocks_typst(blocks)}]"
        case Divider():
            return "#line(length:100%,stroke:hair)"
        case Figure():
            return f"#picture({quoted(to_svg(block))},{quoted(block.caption)})"
        case Table():
            return _table(block.written(inlines_typst))


def _wrapping(row: Row) -> str:
    """Left to itself, Typst would break a line after an equals sign, not before it."""
    if width(row) <= _SHORT:
        return f"$display({to_typst_maths(row)})$"
    written = ""
    for piece in pieces(row):
        maths = to_typst_maths(piece)
        if written and kind_of(piece[0]) in ("relation", "binary"):
            written += "#h(.28em,weak:true)"
            maths = f'class("relation",{to_typst_maths(piece[:1])}) {to_typst_maths(piece[1:])}'
        elif written:
            written += "#h(.17em,weak:true)"
        written += f"#{'fitted' if width(piece) > _SHORT else 'box'}($display({maths})$)"
    return written


def _table(table: Table[str]) -> str:
    rows = [",".join(map(_cell, row)) for row in table.rows]
    if table.headed:
        rows[0] = f"table.header({rows[0]})"
    first = table.rows[-1]
    aligns = "".join(f"{cell.align}+horizon," for cell in first)
    stub, long = first[0].heading, len(rows) > 20
    flags = f"{table.headed},{stub},{long},{len(first) > 8}".lower()
    return f"#ruled(({aligns}),{flags},{','.join(rows)})"


def _cell(cell: Cell[str]) -> str:
    before, after = _balance(cell.before, cell.after)
    return f"[{before}{cell.content}{after}]"


@cache
def _balance(before: str, after: str) -> tuple[str, str]:
    left, right = (digits_wide(unseen, minus=1.556) / 2 for unseen in (before, after))
    return f"#h({left}em)" if left else "", f"#h({right}em)" if right else ""


_CONVERTER = Converter(blocks_typst, inlines_typst, _table)
