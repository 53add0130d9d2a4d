"""Values as Markdown and LaTeX: numbers, lists, matrices and tables."""

import re
from collections.abc import Iterable, Sequence

from qbank.questions.language.values import Label, Stated, exactly
from qbank.solver import numbers
from qbank.solver.algebra import Symbolic
from qbank.solver.limits import spend
from qbank.solver.numbers import NUMBER, Irrational, Number, ends_within, leading_place
from qbank.words import percent as share_as_percent

EXACT_PLACES = 6
_EXACT_UNITS = 10**EXACT_PLACES
MOST_PLACES = 15
"""A number that needs more is written with a power of ten."""
LARGEST_NUMERATOR = 10**9
LARGEST_DENOMINATOR = 99_999
_MARKUP = re.compile(r"[\\`*_$<>\[\]|&~#]")


def escape(text: str) -> str:
    """Text on one line, with nothing in it that Markdown would act on."""
    return _MARKUP.sub(lambda mark: "\\" + mark[0], " ".join(text.split()))


def in_full(x: Number) -> str | None:
    """The number as an exact decimal, if it is a short one or a given."""
    if type(x) is int and x.bit_length() < 64:
        return str(x)
    if isinstance(x, Irrational):
        return None
    top, bottom = x.as_integer_ratio()
    if _EXACT_UNITS % bottom == 0:
        return (
            numbers.from_units(top * _EXACT_UNITS // bottom, EXACT_PLACES).rstrip("0").rstrip(".")
        )
    if type(x) is Stated:
        places = bottom.bit_length()
        return numbers.plain(x, places) if ends_within(x, places) else numbers.exact_text(x)
    return None


def decimal(x: Number, places: int, digits: int = 2) -> str:
    """The number rounded, to more places if too few significant digits would show."""
    top, bottom = x.as_integer_ratio()
    if top == 0 or abs(top) * 10 ** (places + 1) >= bottom * 10**digits:
        return numbers.fixed(x, places)
    shift = leading_place(x)
    if shift + digits - 1 > max(places, MOST_PLACES):
        return f"{numbers.fixed(x * 10**shift, digits - 1)}e-{shift}"
    return numbers.fixed(x, max(places, shift + digits - 1))


def show(value: object, places: int) -> str:
    """Markdown for any value in a text. A number is exact if it is short, and else rounded."""
    if type(value) is int and value.bit_length() < 64:
        return str(value)
    if isinstance(value, str):
        return escape(value) if isinstance(value, Label) else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, NUMBER):
        return in_full(value) or decimal(value, places)
    if isinstance(value, float):
        return show(exactly(value), places)
    if isinstance(value, Symbolic):
        return value.latex()
    if isinstance(value, tuple | list):
        spend(len(value))
        shown = ((show(item, places), isinstance(item, tuple | list)) for item in value)
        return ", ".join(f"({text})" if nested else text for text, nested in shown)
    return str(value)


def fraction(x: Number, largest: int | None = None) -> str | None:
    """LaTeX for a fraction that is small enough to be of use to a reader.

    `largest` is a tighter bound on its top and bottom.
    """
    if isinstance(x, Irrational):
        return None
    top, bottom = x.as_integer_ratio()
    if bottom > (largest or LARGEST_DENOMINATOR) or abs(top) > (largest or LARGEST_NUMERATOR):
        return None
    return rf"{'-' if top < 0 else ''}\frac{{{abs(top)}}}{{{bottom}}}"


def exact(value: object, places: int) -> str:
    """LaTeX for a value. A number is a short decimal, else a small fraction, else rounded."""
    if isinstance(value, str):
        return words(value)
    if isinstance(value, tuple | list):
        spend(len(value))
        return "(" + r",\ ".join(exact(item, places) for item in value) + ")"
    if not isinstance(value, NUMBER):
        return show(value, places)
    return in_full(value) or fraction(value) or decimal(value, places)


def words(text: str) -> str:
    """LaTeX for words inside mathematics."""
    return r"\text{" + re.sub(r"[\\{}$%&#_^~]", " ", text) + "}"


def signed(x: Number, places: int) -> str:
    return f"{'-' if x < 0 else '+'} {show(abs(x), places)}"


def bracket(x: Number, places: int) -> str:
    return f"({show(x, places)})" if x < 0 else show(x, places)


def percent(x: Number, places: int = 1) -> str:
    return share_as_percent(x, places)


def matrix(rows: Sequence[object], places: int) -> str:
    lines = (row if isinstance(row, tuple | list) else (row,) for row in rows)
    body = r" \\ ".join(" & ".join(exact(cell, places) for cell in line) for line in lines)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def _cell(value: object, places: int) -> str:
    return f"${value.latex()}$" if type(value) is Symbolic else show(value, places)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], places: int) -> str:
    lines = []
    for cells in (header, *rows):
        spend(len(cells))
        if len(cells) != len(header):
            raise ValueError(f"a row has {len(cells)} cells, but the header has {len(header)}")
        texts = [cell if type(cell) is str else _cell(cell, places) for cell in cells]
        lines.append(f"| {' | '.join(texts)} |")
    return "\n".join(["\n", lines[0], "|" + " --- |" * len(header), *lines[1:], "\n"])
