"""A table, with its headings told from its data and its numbers lined up on the decimal point."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Generic, Literal, TypeAlias, TypeVar

from msgspec import Struct
from msgspec.structs import replace

Content = TypeVar("Content")
Written = TypeVar("Written")
Align: TypeAlias = Literal["left", "center", "right"]

_NUMBER = re.compile(r"[*$]*([-−+]?)([0-9][0-9,]*)((?:\.[0-9]+)?)\\?(%?)[*$]*")
_BRIEF = 16
_ZEROS = str.maketrans("123456789", "000000000")


class Cell(Struct, Generic[Content], frozen=True):
    content: Content
    align: Align
    heading: bool = False
    before: str = ""
    after: str = ""
    """Unseen characters: with room left for them on each side, centred numbers line up."""


class Table(Struct, Generic[Content], frozen=True):
    rows: tuple[tuple[Cell[Content], ...], ...]
    headed: bool
    """Whether the first row names the columns."""
    characters: int
    """The table's width, going by the longest Markdown in each column."""

    def written(self, write: Callable[[Content], Written]) -> "Table[Written]":
        rows = tuple(
            tuple(Cell(write(c.content), c.align, c.heading, c.before, c.after) for c in row)
            for row in self.rows
        )
        return Table(rows, self.headed, self.characters)


def table_of(
    sources: Sequence[Sequence[str]], aligns: Sequence[Align | None], read: Callable[[str], Content]
) -> Table[Content]:
    """The table with this Markdown in its cells, header first. `read` converts each cell."""
    corner, *names = sources[0]
    # A table with one list a row has data where Markdown demands a header.
    across = bool(corner and names) and all(_NUMBER.fullmatch(name) for name in names)
    headed = any(sources[0]) and not across
    rows = sources if any(sources[0]) or len(sources) == 1 else sources[1:]
    columns = []
    for position, (column, declared) in enumerate(
        zip(zip(*rows, strict=True), aligns, strict=True)
    ):
        stub = position == 0 and (across or (headed and not corner))
        body = column[headed:]
        shape = tuple([source.translate(_ZEROS) for source in body])
        align, pads = _layout(shape, declared, across, stub)
        cells = [Cell(read(column[0]), align, bool(column[0]))] if headed else []
        cells += [Cell(read(text), align, stub, *pad) for text, pad in zip(body, pads, strict=True)]
        columns.append(cells)
    characters = sum(max(map(len, column)) for column in zip(*rows, strict=True))
    return Table(tuple(zip(*columns, strict=True)), headed, characters)


def folded(table: Table[Content], widths: Sequence[float], room: float) -> list[Table[Content]]:
    """The table cut between columns into the fewest tables that fit, to stand one above another.

    Each repeats the columns that tell the rows apart. `widths` has one width for each column.
    """
    if sum(widths) <= room or len(widths) < 3:
        return [table]
    firsts = [row[0].content for row in table.rows]
    needs_second = any(firsts.count(first) > 1 for first in firsts)
    repeated = 2 if needs_second and len(widths) > 3 and sum(widths[:2]) < room / 2 else 1
    others = range(repeated, len(widths))
    for count in range(2, len(others) + 1):
        cuts = [math.ceil(len(others) * n / count) for n in range(count + 1)]
        bands = [[*range(repeated), *others[start:stop]] for start, stop in pairwise(cuts)]
        if all(sum(widths[column] for column in band) <= room for band in bands):
            break
    return [
        replace(table, rows=tuple(tuple(row[column] for column in band) for row in table.rows))
        for band in bands
    ]


@lru_cache(maxsize=4096)
def _layout(
    body: tuple[str, ...], declared: Align | None, across: bool, stub: bool
) -> tuple[Align, list[tuple[str, str]]]:
    """A column's alignment and padding, which depend only on the lengths of its numbers."""
    numbers = [_NUMBER.fullmatch(source) for source in body]
    if not across and not stub and declared != "left" and any(numbers):
        return "center", _pads(numbers)
    wordy = stub or any(len(source) > _BRIEF and source[0] != "$" for source in body)
    return declared or ("left" if wordy else "center"), [("", "")] * len(body)


def _pads(numbers: list[re.Match[str] | None]) -> list[tuple[str, str]]:
    whole = max([len(number[2]) for number in numbers if number])
    decimals = ".".ljust(max([len(number[3]) for number in numbers if number]), "0").rstrip(".")
    # A sign or a percent sign is balanced on the other side, so that it moves no digit.
    return [
        (
            "0" * (whole - len(number[2])) + number[4],
            decimals[len(number[3]) :] + "−" * len(number[1]),
        )
        if number
        else ("", "")
        for number in numbers
    ]


def digits_wide(unseen: str, *, minus: float) -> float:
    """The width of a cell's unseen characters, in digits, in a font whose minus is `minus`."""
    narrower = unseen.count(".") * 0.44 - unseen.count("%") * 0.67
    return round(len(unseen) - narrower + unseen.count("−") * (minus - 1), 2)
