"""Markdown as Typst markup. All text goes in as quoted strings, so none is ever read as markup."""

import re
from functools import lru_cache, partial
from itertools import chain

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
from qbank.render.document.tables import Column, Table, digits_wide
from qbank.render.figures.svg import to_svg
from qbank.render.maths.tree import Group, Node, Row, Scripts, is_tall, kind_of, pieces, width
from qbank.render.maths.typst import quoted, to_typst_maths

_LINE = 80
"""Characters that fit on a line, with room to spare."""
_SHORT = 50
"""Mathematics that fits on a line even if all its numbers are long."""
_MOST_ROWS = 20
_OUTSIZE = re.compile(r"(?:frac|mat|vec|tall)\(|[\u2e80-\ud7ff]")
_OPENING = re.compile(r"""(?!'s\b)(?:(?<=[\s(\[])["'](?!\s)|^["'](?=\w))""")
_CLOSING = str.maketrans("\"'", "”’")


def to_typst(markdown: str) -> str:
    return _CONVERTER.convert(markdown)


def inline_typst(markdown: str) -> str:
    return _CONVERTER.inline(markdown)


def blocks_typst(blocks: Blocks, *, before_display: bool = False) -> str:
    """`before_display` says that a table or a figure comes after the last block."""
    introduces = [isinstance(block, Table | Figure) for block in blocks[1:]] + [before_display]
    return "".join(map(_block, blocks, introduces))


def inlines_typst(content: Inlines) -> str:
    return "".join(map(_inline, content))


def curly(text: str) -> str:
    """Prose with a printer's quotation marks."""
    return _OPENING.sub(lambda mark: "“" if mark[0] == '"' else "‘", text).translate(_CLOSING)


def _inline(inline: Inline) -> str:
    match inline:
        case Text(text):
            return "#" + quoted(curly(text))
        case Code(text):
            return f"#raw({quoted(text)})"
        case Maths(row) if is_tall(row) and width(row) <= _SHORT:
            return f"#tall(${to_typst_maths(row)}$)"
        case Maths(row) if width(row) <= _SHORT and any(map(_could_break, row)):
            return f"#box(${to_typst_maths(row)}$)"  # a line must not end at an operator
        case Maths(row):
            return f"${to_typst_maths(row)}$"
        case Emphasis(style, content):
            return f"#{'emph' if style == 'em' else 'bold'}[{inlines_typst(content)}]"
        case LineBreak():
            return "#linebreak()"


def _could_break(node: Node) -> bool:
    if isinstance(node, Scripts):
        node = node.base
    return isinstance(node, Group) or kind_of(node) in ("relation", "binary")


def _block(block: Block, introduces: bool) -> str:
    match block:
        case Paragraph(content):
            leads_in = isinstance(content[-1], Text) and content[-1].text.rstrip().endswith(":")
            return f"#{'lead-in' if leads_in or introduces else 'par'}[{inlines_typst(content)}]"
        case Title(_, content):
            return f"#subheading[{inlines_typst(content)}]"
        case Equation(row, lead, centred):
            start = f"{inlines_typst(lead)}#h(.5em)" if lead else ""
            step = f"#step[{start}{_wrapping(row)}]"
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
            texts = (to_svg(block), block.caption, block.description)
            return f"#picture({','.join(map(quoted, texts))})"
        case Table():
            return _table(block.written(inlines_typst))


def _wrapping(row: Row) -> str:
    """Left to itself, Typst would break a line after an equals sign, not before it."""
    if width(row) <= _LINE and all(width(piece) <= _SHORT for piece in pieces(row)):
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
    last = [column.cells[-1] for column in table.columns]
    long = len(table.columns[0].cells) > _MOST_ROWS
    brackets = chain.from_iterable(zip(*map(_brackets, table.columns), strict=True))
    cells = ",".join(map(str.join, table.contents, brackets))
    # Typst sets a cell once more to find its height, so give that where no cell will wrap.
    roomy = sum(column.characters + 3 for column in table.columns) <= _LINE
    heights = "1.51em" if roomy and not _OUTSIZE.search(cells) else "auto"
    aligns = "".join(f"{cell.align}+horizon," for cell in last)
    flags = f"{table.headed},{last[0].heading},{long},{len(last) > 6 and not roomy and not long}"
    return f"#ruled({heights},({aligns}),{flags.lower()},{cells})"


@lru_cache(maxsize=4096)
def _brackets(column: Column) -> list[tuple[str, str]]:
    """What opens and closes each of a column's cells."""
    return [(f"[{_room_for(cell.before)}", f"{_room_for(cell.after)}]") for cell in column.cells]


def _room_for(unseen: str) -> str:
    return unseen and f"#h({digits_wide(unseen, minus=1.556) / 2}em)"


_CONVERTER = Converter(
    blocks_typst, inlines_typst, _table, lead_in=partial(blocks_typst, before_display=True)
)
