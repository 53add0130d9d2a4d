"""WordprocessingML's runs, paragraphs and tables.

Word refuses a file whose elements are out of the schema's order, so they are ordered here and
nowhere else. Lengths are in millimetres.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from html import escape
from itertools import cycle, islice

from qbank.errors import printable

ZERO_WIDTH = "\u200b"
TAB = "<w:r><w:tab/></w:r>"
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT = re.compile(f"({_LETTER}+(?:[ -]+{_LETTER}+)*)")
_WIDTH = "<w:tcW/>"
"""Where `table` puts a cell's width, which Word goes by rather than the table's columns."""
_UNSIZED = re.compile(_WIDTH + r'(?=(?:<w:gridSpan w:val="(\d+)")?)')


def escaped(text: str) -> str:
    """The only way that text gets into a Word document."""
    return escape(_NOT_XML.sub(lambda found: ascii(found[0])[1:-1], printable(text)))


def twips(millimetres: float) -> int:
    return round(millimetres * 1440 / 25.4)


@lru_cache(maxsize=4096)  # Most of a class's sheets is the same words.
def run(text: str, style: str = "") -> str:
    """Text in one style. Right-to-left words are marked, or Word would misorder them."""
    runs = []
    for position, stretch in enumerate(_RIGHT_TO_LEFT.split(text)):
        look = (style and f'<w:rStyle w:val="{style}"/>') + ("<w:rtl/>" if position % 2 else "")
        words = f'<w:t xml:space="preserve">{escaped(stretch)}</w:t>'
        runs.append(stretch and f"<w:r>{look and f'<w:rPr>{look}</w:rPr>'}{words}</w:r>")
    return "".join(runs)


def field(code: str) -> str:
    """A number that Word keeps up to date."""
    return f'<w:fldSimple w:instr=" {code} ">{run("1")}</w:fldSimple>'


def paragraph(
    content: str,
    style: str = "BodyText",
    *,
    held: bool = False,
    listed: tuple[int, int] | None = None,
    indents: tuple[float, float] | None = None,
    align: str = "",
    new_page: bool = False,
) -> str:
    """A paragraph. `held` keeps it on a page with the next; `listed` is a list's id and depth."""
    look = f'<w:pStyle w:val="{style}"/>'
    if held:
        look += "<w:keepNext/><w:keepLines/>"
    if new_page:
        look += "<w:pageBreakBefore/>"
    if listed:
        look += f'<w:numPr><w:ilvl w:val="{listed[1]}"/><w:numId w:val="{listed[0]}"/></w:numPr>'
    if indents:
        look += f'<w:ind w:left="{twips(indents[0])}" w:right="{twips(indents[1])}"/>'
    if align:
        look += f'<w:jc w:val="{align}"/>'
    return f"<w:p><w:pPr>{look}</w:pPr>{content}</w:p>"


def cell(paragraphs: str, *, span: int = 1, shaded: bool = False, at: str = "center") -> str:
    """A table's cell, which Word requires to hold at least one paragraph."""
    look = f'<w:gridSpan w:val="{span}"/>' if span > 1 else ""
    if shaded:
        look += '<w:shd w:val="clear" w:color="auto" w:fill="EEEEEE"/>'
    return f'<w:tc><w:tcPr>{_WIDTH}{look}<w:vAlign w:val="{at}"/></w:tcPr>{paragraphs}</w:tc>'


def row(
    cells: Iterable[str], height: float = 0, *, repeats: bool = False, splits: bool = False
) -> str:
    """A table's row. With `repeats`, it heads each page of the table."""
    look = "" if splits else "<w:cantSplit/>"
    if height:
        look += f'<w:trHeight w:val="{twips(height)}" w:hRule="atLeast"/>'
    if repeats:
        look += "<w:tblHeader/>"
    return f"<w:tr><w:trPr>{look}</w:trPr>{''.join(cells)}</w:tr>"


def table(
    rows: Iterable[str], widths: Sequence[float], style: str = "Layout", *, held: bool = False
) -> str:
    """A table and a thin paragraph after it, as Word would join two tables that touch."""
    sizes = [twips(width) for width in widths]
    grid = "".join(f'<w:gridCol w:w="{size}"/>' for size in sizes)
    columns = cycle(sizes)

    def sized(found: re.Match[str]) -> str:
        size = sum(islice(columns, int(found[1] or 1)))
        return f'<w:tcW w:w="{size}" w:type="dxa"/>'

    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/><w:tblW w:w="{sum(sizes)}" w:type="dxa"/>'
        f'<w:jc w:val="center"/><w:tblLayout w:type="fixed"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{_UNSIZED.sub(sized, ''.join(rows))}</w:tbl>"
    ) + paragraph("", "Gap", held=held)
