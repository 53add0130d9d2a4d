"""Markdown for a terminal. Only bold and italic are used, which suit any background."""

from collections.abc import Iterator

from msgspec import Struct
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text as RichText

from qbank.errors import printable
from qbank.questions.text.figure import Figure
from qbank.render.document.markdown import parse
from qbank.render.document.model import (
    Block,
    Blocks,
    Code,
    Divider,
    Emphasis,
    Equation,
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
from qbank.render.document.tables import Table
from qbank.render.maths.text import columns, side_by_side, to_lines, to_text
from qbank.render.maths.tree import Row, kind_of, pieces

_WIDEST = 100
"""Longer lines of prose are hard to follow."""
_INDENT = 4
_TIE = "\ue000"
"""Stands for a space at which no line may break; rich breaks even at a no-break space."""
_LONGEST_TIED = 30


def to_terminal(markdown: str) -> RenderableType:
    return _Flow(parse(markdown))


class _Flow(Struct, frozen=True):
    """Blocks, with `first` before their first line and `rest` before each of the others."""

    blocks: Blocks
    first: str = ""
    rest: str = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = options.update(width=max(1, min(options.max_width, _WIDEST) - len(self.first)))
        margin = self.first
        for position, block in enumerate(self.blocks):
            if position and not (self.first and isinstance(block, Items)):
                yield from (Segment(self.rest.rstrip()), Segment.line())
            for piece in _block(block, room.max_width):
                for line in console.render_lines(piece, room.reset_height(), pad=False):
                    untied = (Segment(piece.text.replace(_TIE, " "), piece.style) for piece in line)
                    yield from (Segment(margin), *untied, Segment.line())
                    margin = self.rest


def _text(content: Inlines, tied: int = 0) -> RichText:
    """A formula of up to `tied` columns is kept on one line."""
    text = RichText(overflow="fold")
    for inline in content:
        match inline:
            case Text(words) | Code(words):
                text.append(printable(words))
            case Maths(row):
                formula = printable(to_text(row))
                text.append(formula.replace(" ", _TIE) if columns(formula) <= tied else formula)
            case Emphasis(style, inside):
                start = len(text)
                text.append(_text(inside, tied))
                text.stylize("bold" if style == "strong" else "italic", start)
            case LineBreak():
                text.append("\n")
    return text


def _block(block: Block, width: int) -> Iterator[RenderableType]:
    match block:
        case Paragraph(content):
            yield _text(content, min(_LONGEST_TIED, width // 2))
        case Title(_, content):
            yield _text((Emphasis("strong", content),))
        case Equation():
            yield from _equation(block, width)
        case Listing(text):
            yield from (_literal(" " * _INDENT + line) for line in text.split("\n"))
        case Items(items, start):
            for number, item in enumerate(items, start or 0):
                marker = "• " if start is None else f"{number}. "
                yield _Flow(item, marker, " " * len(marker))
        case Quote(blocks):
            yield _Flow(blocks, "│ ", "│ ")
        case Divider():
            yield _literal("─" * width)
        case Figure():
            from qbank.render.figures.characters import to_characters

            yield from map(_literal, to_characters(block, width))
        case Table():
            from qbank.render.terminal.tables import ruled_tables

            yield from ruled_tables(block.written(_text), width)


def _literal(line: str) -> RichText:
    return RichText(printable(line), overflow="fold")


def _equation(equation: Equation, width: int) -> Iterator[RichText]:
    """An equation on one line if it fits, or else continued under its first equals sign."""
    inset = "  " if equation.centred else ""
    lead = _text(equation.lead).append(" ") if equation.lead else RichText(inset)
    sides: list[list[Row]] = []
    for piece in pieces(equation.row):
        if not sides or kind_of(piece[0]) == "relation":
            sides.append([])
        sides[-1].append(piece)

    def span(row: Row) -> int:
        return max(map(columns, to_lines(row)))

    whole = [sum(side, ()) for side in sides] or [()]
    indent = lead.cell_len + span(whole[0]) + 1
    if indent + max(map(span, whole[1:]), default=width) > width:
        indent = _INDENT
    rows: list[Row] = [()]
    for side, joined in zip(sides, whole, strict=False):
        for piece in [joined] if indent + span(joined) <= width else side:
            start = indent if len(rows) > 1 else lead.cell_len
            if start + span(rows[-1] + piece) > width and (rows[-1] or equation.lead):
                rows.append(())
            rows[-1] += piece
    for position, row in enumerate(rows):
        margin = lead if position == 0 else RichText(" " * indent)
        lines = side_by_side([to_lines(row)])
        for number, line in enumerate(lines):
            start_of = (
                margin if number == (len(lines) - 1) // 2 else RichText(" " * margin.cell_len)
            )
            yield RichText.assemble(start_of, printable(line.rstrip()), overflow="fold")
