"""Counts, per cents and lists, as messages and pages word them."""

import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import PurePath

from qbank.solver.numbers import Number, plain, quotient


def plural(noun: str, count: float | Fraction) -> str:
    """The noun as it follows this count: 'mark' after 1, and otherwise 'marks'."""
    return noun if count == 1 else f"{noun}s"


def counted(count: float | Fraction, noun: str) -> str:
    """A count to at most two decimals, with its noun: '1 sheet', '1,200 sheets', '2.5 marks'."""
    digits = f"{float(count):,.2f}".rstrip("0").rstrip(".")
    return f"{digits} {plural(noun, count)}"


def percent(share: Number, places: int = 0) -> str:
    """A share of 1 as a percentage with no trailing zeros: 1/8 to two places is '12.5%'."""
    top, bottom = share.as_integer_ratio()
    return f"{plain(quotient(100 * top, bottom), places)}%"


def shell_quoted(word: str | PurePath) -> str:
    """The word as it must be typed in a command. Windows's cmd.exe knows only double quotes."""
    text = str(word)
    if sys.platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w.:/\\-]+", text) else f'"{text}"'


def end_of_input_keys() -> str:
    """The keys that end the input at a terminal."""
    return "Ctrl-Z then Enter" if sys.platform == "win32" else "Ctrl-D"


def listed(items: Sequence[object], most: int | None = None) -> str:
    """The items between commas. Past `most`, the rest are counted: 'S1, S2 and 3 more'."""
    shown = items[:most]
    text = ", ".join(map(str, shown))
    if len(shown) < len(items):
        return f"{text} and {len(items) - len(shown):,} more"
    return text


def in_natural_order(names: Iterable[str]) -> list[str]:
    """The names sorted so that CO2 comes before CO10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
