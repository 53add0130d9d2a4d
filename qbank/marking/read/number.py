"""A typed number or formula, read as its writer meant it or not at all."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

from qbank.marking.read.expression import SEVERAL, TooLarge, parse
from qbank.marking.read.notation import Unreadable, is_blank
from qbank.marking.read.numerals import NUMERAL, TOO_LARGE, read_numeral
from qbank.marking.read.sides import is_name, sides_of, without_units
from qbank.solver.numbers import Number, Undefined

__all__ = ["Reading", "Unreadable", "agree", "is_blank", "read_number"]

_DECIMAL = re.compile(r"(-?[0-9]{1,30})(?:\.([0-9]{1,30}))?")
_SIGNED = re.compile(rf"([-+]?) ?({NUMERAL}) ?(%?)")
_TIMES_TEN = re.compile(r"([-+]?[\d.,]+) ?[*x·X] ?10 ?(?:\^|\*\*) ?(?:([-+]?\d+)|\(([-+]?\d+)\))")
_MIXED = re.compile(r"([-+]?) ?(\d+) (\d+) ?/ ?(\d+)")
_RANGE = re.compile(r"([\d.,]+%?) ?- ?([\d.,]+%?)")
_RESTATED = re.compile(r"(.*[\d%)])( ?)\(~? ?([^()]+)\)")
_DISAGREE = "The sides of the equals sign differ. Give the one value that you mean."

# Lines of working differ a little when their terms were rounded on the way.
_WORKING_DRIFT = Fraction(1, 100)


@dataclass(frozen=True)
class Reading:
    value: Number
    places: int | None
    """Decimal places of the value as typed (`78.3%` has 3); None for arithmetic."""
    bare: bool
    """A numeral with no % sign or arithmetic."""


def read_number(typed: str) -> tuple[Reading, ...]:
    """Every legitimate reading, of which there is at least one."""
    if plain := _DECIMAL.fullmatch(typed):
        part = plain[2] or ""
        return (Reading(Fraction(int(plain[1] + part), 10 ** len(part)), len(part), True),)
    sides = sides_of(typed)
    while len(sides) > 1 and _only_names(sides[0]):
        del sides[0]
    sides = [without_units(side) for side in sides]
    if len(sides) == 1:
        _refuse_range(sides[0])
    readings: list[Reading] = []
    refusal = Unreadable(_DISAGREE)
    for decimal_comma in (True, False) if any("," in side for side in sides) else (False,):
        try:
            readings += _read_sides(sides, decimal_comma)
        except Unreadable as reason:
            refusal = reason
    if not readings:
        raise refusal
    return tuple(each for at, each in enumerate(readings) if each not in readings[:at])


def agree(one: Reading, other: Reading) -> bool:
    """Whether the one with fewer digits is the other, rounded or cut short."""
    coarse, fine = sorted((one, other), key=lambda r: (r.places is None, r.places))
    if coarse.places is None:
        return abs(one.value - other.value) <= abs(one.value) * _WORKING_DRIFT
    unit = Fraction(1, 10**coarse.places)
    cut_short = coarse.value * fine.value > 0 and 0 <= abs(fine.value) - abs(coarse.value) < unit
    return cut_short or abs(fine.value - coarse.value) <= unit / 2


def _only_names(side: str) -> bool:
    if side.isalpha():  # even e and pi, which name errors and priors
        return True
    try:
        parse(without_units(side))
    except Unreadable:
        return is_name(side)
    return False


def _refuse_range(side: str) -> None:
    """`0.7-0.8` is more likely a range than a subtraction left undone."""
    if "+-" in side:
        raise Unreadable(SEVERAL)
    if found := _RANGE.fullmatch(side):
        low, high = (_read_side(end.rstrip("%"), True)[0].value for end in found.groups())
        if low < high <= 2 * low:
            raise Unreadable(SEVERAL)


def _read_sides(sides: list[str], decimal_comma: bool) -> list[Reading]:
    pieces = [piece for side in sides for piece in _restatements(side, decimal_comma)]
    if len(pieces) == 1:
        return _read_side(pieces[0], decimal_comma)
    readings = [_read_side(piece, decimal_comma)[0] for piece in pieces]
    if pieces[-1].endswith("%"):
        # In 540/690 × 100 = 78.3%, the working is in percent too.
        scaled = [_in_percent(reading) for reading in readings]
        readings = [
            hundredth if not agree(each, readings[-1]) and "%" not in piece else each
            for piece, each, hundredth in zip(pieces, readings, scaled, strict=True)
        ]
    if not all(agree(one, other) for one, other in combinations(readings, 2)):
        raise Unreadable(_DISAGREE)
    return readings


def _in_percent(reading: Reading) -> Reading:
    places = None if reading.places is None else reading.places + 2
    return Reading(reading.value / Fraction(100), places, False)


def _restatements(side: str, decimal_comma: bool) -> list[str]:
    """`18/23 (0.783)` says one thing twice, where `2(3+4)` is a product."""
    found = _RESTATED.fullmatch(side)
    if not found or not (found[2] or found[3].endswith("%")):
        return [side]
    first, second = found[1], found[3].strip()
    if _SIGNED.fullmatch(first) and _SIGNED.fullmatch(second):
        if first == second:
            raise Unreadable(SEVERAL)
        return [first, second]
    if _SIGNED.fullmatch(first) or _SIGNED.fullmatch(second):
        with suppress(Unreadable):
            if agree(_read_side(first, decimal_comma)[0], _read_side(second, decimal_comma)[0]):
                return [first, second]
    return [side]


def _read_side(side: str, decimal_comma: bool) -> list[Reading]:
    """One side's readings, the likelier first."""
    side = re.sub(r"(?<![\d.,])0·(?=\d)", "0.", side)
    if scientific := _TIMES_TEN.fullmatch(side):
        side = scientific.expand(r"\1e\2\3")
    if numeral := _SIGNED.fullmatch(side):
        _, places = read_numeral(numeral[2], decimal_comma)
        reading = _work_out(side, decimal_comma)
        return [replace(reading, places=places + 2 * len(numeral[3]), bare=not numeral[3])]
    if re.fullmatch(r"-?\d+·\d+", side):  # a raised decimal point, or a product
        return [*_read_side(side.replace("·", "."), False), _work_out(side, False)]
    mixed = _MIXED.fullmatch(side)
    if mixed and int(mixed[3]) < int(mixed[4]):
        readings = [_work_out(mixed.expand(r"\1(\2+\3/\4)"), False)]
        with suppress(Unreadable):  # 13 651/1030 may also be a grouped numerator
            readings.append(_work_out(side, False))
        return readings
    return [_work_out(side, decimal_comma)]


def _work_out(side: str, decimal_comma: bool) -> Reading:
    try:
        return Reading(parse(side, decimal_comma=decimal_comma)({}), None, False)
    except TooLarge:
        raise Unreadable(TOO_LARGE) from None
    except Undefined:
        raise Unreadable(
            "It has no value. Look for a division by zero, or a root or logarithm of a negative."
        ) from None
