"""Ruled tables that fit a terminal."""

from collections.abc import Iterator
from operator import add
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.table import Table as RichTable
from rich.text import Text

from qbank.render.document.tables import Cell, Table


def ruled_tables(table: Table[Text], width: int) -> Iterator[RichTable]:
    """One table, or several that repeat its first column, so that no number is cut."""
    columns = [_Column.of(cells) for cells in zip(*table.rows, strict=True)]
    stub, group = columns[:1], columns[:1]
    for column in columns[1:]:
        if len(group) > 1 and _across([each.least for each in (*group, column)]) > width:
            yield _ruled(group, table.headed, width)
            group = list(stub)
        group.append(column)
    yield _ruled(group, table.headed, width)


class _Column(NamedTuple):
    cells: tuple[Cell[Text], ...]
    most: int
    least: int

    @classmethod
    def of(cls, cells: tuple[Cell[Text], ...]) -> "_Column":
        texts = [cell.content for cell in cells]
        pads = [len(cell.before + cell.after) for cell in cells]
        words = [max(map(cell_len, text.plain.split()), default=1) for text in texts]
        most = max(text.cell_len + pad for text, pad in zip(texts, pads, strict=True))
        return cls(cells, max(most, 1), max(map(add, words, pads)))


def _across(widths: list[int]) -> int:
    return sum(widths) + 3 * len(widths) + 1


def _ruled(columns: list[_Column], headed: bool, room: int) -> RichTable:
    widths = [column.most for column in columns]
    for _ in range(_across(widths) - room):
        slack = [width - column.least for width, column in zip(widths, columns, strict=True)]
        widths[slack.index(max(slack)) if max(slack) > 0 else widths.index(max(widths))] -= 1
    ruled = RichTable(box=box.SQUARE, show_header=headed, header_style="")
    placed = []
    for column, width in zip(columns, widths, strict=True):
        texts = [_placed(cell, width) for cell in column.cells]
        ruled.add_column(texts.pop(0) if headed else "", width=max(width, 1), overflow="fold")
        placed.append(texts)
    for row in zip(*placed, strict=True):
        ruled.add_row(*row)
    return ruled


def _placed(cell: Cell[Text], width: int) -> Text:
    """Rich trims a line before it centres it, so the centring is done here."""
    spare = max(0, width - cell.content.cell_len - len(cell.before + cell.after))
    indent = {"left": 0, "center": spare // 2 + len(cell.before), "right": spare}[cell.align]
    return Text.assemble(" " * indent, cell.content, style="bold" if cell.heading else "")
