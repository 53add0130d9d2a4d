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
MOST_PLACES = 15
"""A number that needs more is written with a power of ten."""
LARGEST_DENOMINATOR = 99_999
_MARKUP = re.compile(r"[\\`*_$<>\[\]|&~#]")


def escape(text: str) -> str:
    """Text on one line, with nothing in it that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def in_full(x: Number) -> str | None:
    """The number as an exact decimal, if it is a short one or a given."""
    if type(x) is int and x.bit_length() < 64:
        return str(x)
    if ends_within(x, EXACT_PLACES):
        return numbers.plain(x, EXACT_PLACES)
    if isinstance(x, Stated):
        places = x.denominator.bit_length()
        return numbers.plain(x, places) if ends_within(x, places) else numbers.exact_text(x)
    return None


def decimal(x: Number, places: int, digits: int = 2) -> str:
    """The number rounded, to more places if too few significant digits would show."""
    needed = leading_place(x) + digits - 1 if x != 0 else 0
    if needed > max(places, MOST_PLACES):
        shift = leading_place(x)
        return f"{numbers.fixed(x * 10**shift, digits - 1)}e-{shift}"
    return numbers.fixed(x, max(places, needed))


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


def fraction(x: Number) -> str | None:
    """LaTeX for a fraction whose denominator is small enough to be of use to a reader."""
    if isinstance(x, Irrational) or x.denominator > LARGEST_DENOMINATOR or abs(x.numerator) > 10**9:
        return None
    return rf"{'-' if x < 0 else ''}\frac{{{abs(x.numerator)}}}{{{x.denominator}}}"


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


def table(header: Sequence[object], rows: Iterable[Sequence[object]], places: int) -> str:
    def line(cells: Sequence[object]) -> str:
        spend(len(cells))
        if len(cells) != len(header):
            raise ValueError(f"a row has {len(cells)} cells, but the header has {len(header)}")
        texts = [f"${c.latex()}$" if isinstance(c, Symbolic) else show(c, places) for c in cells]
        return "| " + " | ".join(texts) + " |"

    return "\n".join(["\n", line(header), "|" + " --- |" * len(header), *map(line, rows), "\n"])
