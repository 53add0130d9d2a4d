"""Markdown as Word's paragraphs, equations, tables and pictures."""

from dataclasses import dataclass, replace
from functools import lru_cache

from qbank.questions.text.figure import Figure
from qbank.render.document.markdown import parse, parse_inline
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
from qbank.render.document.tables import Cell, Table, digits_wide
from qbank.render.maths.tree import Row, pieces, width
from qbank.render.pdf.documents import FIGURE_PPI, figure_png
from qbank.render.pdf.typeset import curly
from qbank.render.word.markup import ZERO_WIDTH, cell, paragraph, row, run, table
from qbank.render.word.omml import to_omml
from qbank.render.word.package import DEEPEST_LIST, INDENT, WordFile, as_picture

_LINE = 85
"""Characters of mathematics on a line. Word would break a longer one itself, LibreOffice not."""
_DIGIT, _PADDING = 1.94, 5
"""Millimetres: a digit's width, and the room beside a cell's text."""
_MOST_ROWS = 20
_CSS_PPI = 96
_STYLES = {"": "", "em": "Emphasis", "strong": "Strong", "em strong": "IntenseEmphasis"}
_figure_png = lru_cache(maxsize=32)(figure_png)  # A solution restates its question's figures.


@lru_cache(maxsize=4096)
def inline_word(markdown: str) -> str:
    return _inlines(parse_inline(markdown))


@dataclass(frozen=True)
class Flow:
    """Where blocks are being written."""

    file: WordFile
    held: bool = False
    """Whether they stay on one page with what follows."""
    style: str = "BodyText"
    depth: int = 0
    inset: float = 0
    """Millimetres of the page's width that they cannot use."""
    ppi: int = FIGURE_PPI
    """Pixels to the inch in their figures."""

    def markdown(self, text: str) -> str:
        return self.blocks(parse(text))

    def blocks(self, blocks: Blocks) -> str:
        held = replace(self, held=True)
        return "".join(
            (held if _leads_in(block, after) else self)._block(block)
            for block, after in zip(blocks, (*blocks[1:], None), strict=False)
        )

    def _paragraph(self, content: str, style: str, *, held: bool = False) -> str:
        indents = (INDENT * self.depth, 0) if self.depth else None
        return paragraph(content, style, held=self.held or held, indents=indents)

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(content):
                return self._paragraph(_inlines(content), self.style)
            case Title(_, content):
                return self._paragraph(_inlines(content), "Heading3")
            case Equation():
                return self._equation(block)
            case Listing(text):
                lines = map(run, text.expandtabs(4).split("\n"))
                return self._paragraph(_inline(LineBreak()).join(lines), "Listing")
            case Items(items, start):
                number = self.file.new_list(start)
                return "".join(self._item(item, number) for item in items)
            case Quote(blocks):
                return replace(self, style="Quote").blocks(blocks)
            case Divider():
                return self._paragraph("", "Divider")
            case Figure():
                return self._figure(block)
            case Table():
                return self._table(block)

    def _item(self, blocks: Blocks, number: int) -> str:
        content: Inlines = ()
        match blocks:
            case (Paragraph(content), *_):
                blocks = blocks[1:]
            case (Equation(maths, lead), *_):
                content = (*lead, Text(" "), Maths(maths)) if lead else (Maths(maths),)
                blocks = blocks[1:]
        style = "ListParagraph" if self.style == "BodyText" else self.style
        first = paragraph(_inlines(content), style, held=self.held, listed=(number, self.depth))
        return first + replace(self, depth=min(self.depth + 1, DEEPEST_LIST)).blocks(blocks)

    def _equation(self, equation: Equation) -> str:
        """An equation under its lead, since Word shrinks fractions that stand beside text."""
        written = self._paragraph(_inlines(equation.lead), "StepName") if equation.lead else ""
        lines = _lines(equation.row)
        side = f'<m:oMathParaPr><m:jc m:val="{"center" if equation.centred else "left"}"/>'
        for number, line in enumerate(lines, 1):
            maths = f"<m:oMathPara>{side}</m:oMathParaPr>{to_omml(line)}</m:oMathPara>"
            style = "Equation" if number == 1 else "EquationContinued"
            written += self._paragraph(maths, style, held=number < len(lines))
        return written

    def _figure(self, figure: Figure) -> str:
        description = ": ".join(filter(None, (self.file.words.figure, figure.description)))
        if own := figure.picture:
            ppi = round(_CSS_PPI * own.width / own.shown_width)
            picture = self.file.picture(own, ppi, description)
        else:
            picture = self.file.picture(
                as_picture(_figure_png(figure, self.ppi)), self.ppi, description
            )
        caption = figure.caption and self._paragraph(run(figure.caption), "Caption")
        return self._paragraph(picture, "Figure", held=bool(caption)) + caption

    def _table(self, grid: Table[Inlines]) -> str:
        short, last = len(grid.rows) <= _MOST_ROWS, len(grid.rows) - 1
        rows = [
            row(
                (_cell(each, held=short and (self.held or at < last)) for each in cells),
                repeats=grid.headed and at == 0,
            )
            for at, cells in enumerate(grid.rows)
        ]
        wanted = [max(map(_cell_width, column)) for column in zip(*grid.rows, strict=True)]
        widths = _fitted(wanted, self.file.width - self.inset)
        return table(rows, widths, "TableGrid", held=self.held)


def _leads_in(block: Block, after: "Block | None") -> bool:
    last = block.content[-1] if isinstance(block, Paragraph) else None
    return (
        isinstance(after, Figure)
        or (last is not None and isinstance(after, Table))
        or (isinstance(last, Text) and last.text.rstrip()[-1:] == ":")
    )


def _lines(maths: Row) -> list[Row]:
    lines: list[Row] = [()]
    for piece in pieces(maths) if width(maths) > _LINE else [maths]:
        if lines[-1] and width(lines[-1] + piece) > _LINE:
            lines.append(())
        lines[-1] += piece
    return lines


def _inlines(content: Inlines, styles: frozenset[str] = frozenset()) -> str:
    # Word takes a formula that is alone in its paragraph for display mathematics, and centres it.
    alone = len(content) == 1 and isinstance(content[0], Maths)
    return "".join(_inline(each, styles) for each in content) + run(ZERO_WIDTH * alone)


def _inline(inline: Inline, styles: frozenset[str] = frozenset()) -> str:
    match inline:
        case Text(text):
            return run(curly(text), _STYLES[" ".join(sorted(styles))])
        case Code(text):
            return run(text, "Code")
        case Maths(maths):
            return "".join(map(to_omml, _lines(maths)))
        case Emphasis(style, content):
            return _inlines(content, styles | {style})
        case LineBreak():
            return "<w:r><w:br/></w:r>"


@lru_cache(maxsize=1024)
def _cell(each: Cell[Inlines], *, held: bool) -> str:
    before, after = (_DIGIT * digits_wide(side, minus=1.13) for side in (each.before, each.after))
    indents = (before, after) if before or after else None
    text = paragraph(
        _inlines(each.content), "TableText", held=held, indents=indents, align=each.align
    )
    return cell(text, shaded=each.heading)


def _cell_width(each: Cell[Inlines]) -> float:
    return _PADDING + _DIGIT * (_length(each.content) + len(each.before + each.after) + 1)


def _length(content: Inlines) -> float:
    length = 0.0
    for inline in content:
        match inline:
            case Text(text) | Code(text):
                length += sum(1.4 if each.isupper() else 1 for each in text)
            case Maths(maths):
                length += 1.25 * width(maths)
            case Emphasis(_, inside):
                length += 1.1 * _length(inside)
    return length


def _fitted(wanted: list[float], room: float) -> list[float]:
    """Where the page is too narrow, the widest columns give way, so that numbers do not wrap."""
    most = room
    for taken, each in enumerate(sorted(wanted)):
        most = room / (len(wanted) - taken)
        if each > most:
            break
        room -= each
    return [min(each, most) for each in wanted]
