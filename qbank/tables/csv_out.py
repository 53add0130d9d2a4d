"""Marks and users' text as spreadsheets should get them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from qbank.errors import printable
from qbank.solver.numbers import plain

Cell = str | Fraction | int

_FORMULA = re.compile(r"[\s']*[=+\-@＝＋－＠]")


def printed(marks: Fraction | int) -> str:
    """The one rounding of marks, for every output."""
    return _printed(*marks.as_integer_ratio())


@lru_cache(maxsize=4096)
def _printed(numerator: int, denominator: int) -> str:
    """A class has few distinct marks, and integers are far quicker to hash than fractions."""
    return plain(Fraction(numerator, denominator), 2)


def signed(marks: Fraction) -> str:
    return f"+{printed(marks)}" if marks > 0 else printed(marks)


def guarded(text: str) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def to_csv(rows: Iterable[Sequence[Cell]], *, for_excel: bool = True) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [guarded(printable(cell)) if isinstance(cell, str) else printed(cell) for cell in row]
        for row in rows
    )
    # Excel reads UTF-8 only after a byte-order mark, which trips some scripts: add it on need.
    marked = for_excel and not text.getvalue().isascii()
    return text.getvalue().encode("utf-8-sig" if marked else "utf-8", errors="replace")
