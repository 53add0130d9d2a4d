"""A table, with its headings told from its data and its numbers lined up on the decimal point.

All of that depends only on a table's shape, which is its Markdown with every digit made a zero.
A class's tables have far fewer shapes than numbers, and their columns fewer still.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Generic, Literal, TypeAlias, TypeVar

from msgspec import Struct

Content = TypeVar("Content")
Written = TypeVar("Written")
Align: TypeAlias = Literal["left", "center", "right"]

_NUMBER = re.compile(r"[*$]*([-−+]?)([0-9][0-9,]*)((?:\.[0-9]+)?)\\?(%?)[*$]*")
_BRIEF = 16
_ZEROS = re.sub("[1-9]", "0", "".join(map(chr, range(128))))
"""For `str.translate`, which reads a string several times as quickly as a dictionary."""


class Cell(Struct, Generic[Content], frozen=True):
    content: Content
    align: Align
    heading: bool = False
    before: str = ""
    after: str = ""
    """Unseen characters: with room left for them on each side, centred numbers line up."""


@dataclass(frozen=True, eq=False)
class Column:
    """The layout that all columns of one shape share, so a writer can cache its work on it."""

    cells: tuple[Cell[str], ...]
    """Each holds the shape of its Markdown."""
    characters: int
    """The length of the longest Markdown."""


class Table(Struct, Generic[Content], frozen=True):
    contents: tuple[Content, ...]
    """What the cells hold, row by row."""
    columns: tuple[Column, ...]
    headed: bool
    """Whether the first row names the columns."""

    @property
    def rows(self) -> tuple[tuple[Cell[Content], ...], ...]:
        contents = iter(self.contents)
        return tuple(
            tuple(Cell(next(contents), c.align, c.heading, c.before, c.after) for c in row)
            for row in zip(*(column.cells for column in self.columns), strict=True)
        )

    def down(self, column: int) -> tuple[Content, ...]:
        """What the cells of one column hold."""
        return self.contents[column :: len(self.columns)]

    def written(self, write: Callable[[Content], Written]) -> "Table[Written]":
        return Table(tuple(map(write, self.contents)), self.columns, self.headed)


def table_of(
    sources: Sequence[str], aligns: tuple[Align | None, ...], read: Callable[[str], Content]
) -> Table[Content]:
    """The table with this Markdown in its cells, row by row from the header. `read` converts it."""
    if len(sources) > len(aligns) and not any(sources[: len(aligns)]):
        sources, has_header = sources[len(aligns) :], False
    else:
        has_header = any(sources[: len(aligns)])
    columns, headed = _layout("\n".join(sources).translate(_ZEROS), aligns, has_header)
    return Table(tuple(map(read, sources)), columns, headed)


@lru_cache(maxsize=1024)
def folded(widths: tuple[float, ...], room: float, *, firsts_repeat: bool) -> list[list[int]]:
    """The columns of each of the fewest tables that fit, to stand one above another.

    Each repeats the columns that tell the rows apart. With `firsts_repeat`, one is too few.
    """
    if sum(widths) <= room or len(widths) < 3:
        return [[*range(len(widths))]]
    repeated = 2 if firsts_repeat and len(widths) > 3 and sum(widths[:2]) < room / 2 else 1
    others = range(repeated, len(widths))
    for count in range(2, len(others) + 1):
        cuts = [math.ceil(len(others) * n / count) for n in range(count + 1)]
        bands = [[*range(repeated), *others[start:stop]] for start, stop in pairwise(cuts)]
        if all(sum(widths[column] for column in band) <= room for band in bands):
            break
    return bands


@lru_cache(maxsize=1024)
def _layout(
    shape: str, aligns: tuple[Align | None, ...], has_header: bool
) -> tuple[tuple[Column, ...], bool]:
    """A table's columns, and whether it is headed. `shape` has a line for each cell."""
    shapes, count = tuple(shape.split("\n")), len(aligns)
    corner, names = shapes[0], shapes[1:count]
    # A table with one list a row has data where Markdown demands a header.
    across = has_header and bool(corner and names) and all(map(_NUMBER.fullmatch, names))
    headed = has_header and not across
    stub = across or (headed and not corner)
    columns = [
        _column(shapes[position::count], declared, headed, across, stub and position == 0)
        for position, declared in enumerate(aligns)
    ]
    return tuple(columns), headed


@lru_cache(maxsize=4096)
def _column(
    shapes: tuple[str, ...], declared: Align | None, headed: bool, across: bool, stub: bool
) -> Column:
    body = shapes[headed:]
    numbers = [_NUMBER.fullmatch(shape) for shape in body]
    align: Align
    if not across and not stub and declared != "left" and any(numbers):
        align, pads = "center", _pads(numbers)
    else:
        wordy = stub or any(len(shape) > _BRIEF and shape[0] != "$" for shape in body)
        align, pads = declared or ("left" if wordy else "center"), [("", "")] * len(body)
    cells = [Cell(shapes[0], align, bool(shapes[0]))] if headed else []
    cells += [Cell(shape, align, stub, *pad) for shape, pad in zip(body, pads, strict=True)]
    return Column(tuple(cells), max(map(len, shapes)))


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
