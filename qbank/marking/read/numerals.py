"""One numeral, with its decimal mark, grouping and exponent."""

import re
from fractions import Fraction

from qbank.marking.read.notation import Unreadable

MAX_MAGNITUDE = 300
"""No value may pass ten to this power, nor any exponent this size."""
TOO_LARGE = "A number or power in it is too large to work out."

NUMERAL = r"(?:[1-9]\d{0,2}(?: \d{3})+(?!\d)|\d+|(?=[.,]\d))(?:[.,']\d+)*(?: ?[eE][-+]?\d+)?"
"""Anything that may be a numeral; `read_numeral` decides."""

_POINT = re.compile(
    r"(?P<whole>\d*|[1-9]\d{0,2}(?P<mark>[, '])\d{3}(?:(?P=mark)\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})"
    r"(?:\.(?P<part>\d+))?"
)
_COMMA = re.compile(
    r"(?P<whole>\d*|[1-9]\d{0,2}(?P<mark>[. '])\d{3}(?:(?P=mark)\d{3})*)(?:,(?P<part>\d+))?"
)


def read_numeral(text: str, decimal_comma: bool) -> tuple[Fraction, int]:
    """Its value and decimal places. `decimal_comma` settles `1,791`, the one doubtful form."""
    digits, _, exponent = text.lower().partition("e")
    digits = digits.strip()
    first, second = (_COMMA, _POINT) if decimal_comma and "," in digits else (_POINT, _COMMA)
    found = first.fullmatch(digits) or second.fullmatch(digits)
    if not found:
        raise Unreadable("The points and commas do not make one number. Type it like 1234.5.")
    shift = int(exponent or 0)
    if abs(shift) > MAX_MAGNITUDE:
        raise Unreadable(TOO_LARGE)
    part = found["part"] or ""
    places = len(part) - shift
    return int(re.sub(r"\D", "", found["whole"]) + part) / Fraction(10) ** places, max(places, 0)
