"""A typed number or formula, read as its writer meant it or not at all.

`notation.py` first brings Unicode and LaTeX to plain ASCII. The grammar is then:

    answer   = {name equals} side {equals side} [note]     P = 540/690 = 0.783 (3 d.p.)
    equals   = "=" | "~" | ":" | "->" | "=>" | "is" | "about" ...
    side     = [currency] value [unit]                     $12, 0.94 bits, 78.3 per cent
    value    = numeral "x 10^" integer                     1.2 x 10^-3
             | digits " " digits "/" digits                1 1/2
             | sum " (" sum ")"                            18/23 (0.783), if the two agree
             | sum
    sum      = product {("+" | "-") product}               from here on, `expression.py`
    product  = factor {["*" | "/"] factor}                 no sign only where that is unambiguous
    factor   = ("+" | "-") factor | atom ["%"] [("^" | "**") factor]
    atom     = numeral | "e" | "pi" | variable | function factor | applied "(" sum ")"
             | "(" sum ")" | "[" sum "]" | "|" sum "|"
    function = "sqrt" | "ln" | "log2" | "log10" | "exp" | "abs"
    applied  = "sigmoid" | "sigma" | "tanh" | "relu" | "floor" | "ceil"     not in a formula
    numeral  = digits, perhaps grouped, with a decimal point or comma and an exponent

The sides must agree, allowing for rounding. Some answers have two readings, such as `1,791`, and
both are returned. Dates, ranges and hedges such as `3 or 4` are refused. A formula has the same
grammar, with variables, and each of its sides is a plain `sum`.
"""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from qbank.marking.read import Unreadable
from qbank.marking.read.expression import (
    NUMERAL,
    OF_NUMBERS,
    SEVERAL,
    TOO_LARGE,
    Formula,
    TooLarge,
    parse,
    read_numeral,
)
from qbank.marking.read.notation import check_length, standard
from qbank.solver.numbers import Number, Undefined, quotient

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|[-+]\d\d:\d\d)?"
_DATE = re.compile(
    rf"(?:(?:19|20|18)\d\d([-/.]){_DAY}\1{_DAY}|{_DAY}([-/.]){_DAY}\2(?:19|20)?\d\d"
    rf"|(?:\d+(?:st|nd|rd|th)?[-/. ]*)?{_MONTH}[-/, ]*\d+(?:,? \d+)?"
    rf"|\d+(?:st|nd|rd|th)?[-/. ]*{_MONTH}|{_TIME})(?:[ t]{_TIME})?",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"(?i)\b(?:or|not|either|maybe|between)\b|n't\b|±|\+ ?/ ?-|[<>!]=")
_ROUGHLY = re.compile(r"(?i)\b(?:approx(?:imately)?|about|around|roughly|circa)(?![a-z])\.?")
_ROUNDING = re.compile(
    r"(?i),? ?(?:\( ?|(?<= ))(?:(?:rounded |correct )?(?:to )?\d ?"
    r"(?:d\.? ?p|s\.? ?f|decimals?(?: places?)?|sig(?:\.|nificant)? ?fig(?:ure)?s?)"
    r"|rounded|approx(?:imately)?)\.? ?\)?$"
)
_EQUALS = re.compile(
    r"[(\[]|[)\]]|=>|->|:=|[=~]+|(?<=[^\d ]) ?:|(?<=[A-Za-z]\d):|: |\b(?:is|equals)\b"
)

# Only listed words are dropped: any other might change the value, as "million" or "squared" do.
_UNIT = (
    r"(?:bit|nat|shannon|byte|[kmg]b|[km]?g|kilo(?:gram)?|gram|tonne|lb|[kcm]m|m(?=\^|/)|mile"
    r"|(?:kilo|centi|milli)?met(?:re|er)|inch|feet|ft|lit(?:re|er)|ml|kwh?|mph|km/h|ms|sec(?:ond)?"
    r"|min(?:ute)?|h|hr|hour|day|week|month|year|°[cf]?|deg(?:ree)?|radian|dollar|euro|pound|rupee"
    r"|usd|eur|gbp|inr|unit|mark|point|pt|case|sample|example|instance|observation|row|record|item"
    r"|people|person|patient|student|customer|user|email|message|image|pixel|document|word|token"
    r"|px|transaction|error|(?:true|false) (?:positive|negative)|param(?:eter)?|weight|bias|feature"
    r"|model|fit|fold|run|epoch|step|iteration|update|batch|class|cluster|neighbou?r|component"
    r"|tree|node|leaves|layer|neuron|pair|combination|column|dimension|support vector"
    r"|photo|position|vote|bpm|sd|standard deviation)(?:e?s)?"
)
_UNITS = re.compile(rf"(?i)(?<=[\d)%]) ?{_UNIT}(?:\^\(?[23]\)?)?(?:(?: per | ?/ ?){_UNIT})?$")

_DECIMAL = re.compile(r"(-?[0-9]{1,30})(?:\.([0-9]{1,30}))?")
_SIGNED = re.compile(rf"([-+]?) ?({NUMERAL}) ?(%?)")
_TIMES_TEN = re.compile(r"([-+]?[\d.,]+) ?[*x·X] ?10 ?(?:\^|\*\*) ?(?:([-+]?\d+)|\(([-+]?\d+)\))")
_MIXED = re.compile(r"([-+]?) ?(\d+) (\d+) ?/ ?(\d+)")
_RANGE = re.compile(r"([\d.,]+%?) ?- ?([\d.,]+%?)")
_RESTATED = re.compile(r"(.*[\d%)])( ?)\(~? ?([^()]+)\)")
# The left side of `0.744, (b) = 0.256` is one answer and the label of another.
_BEFORE_A_LABEL = re.compile(
    r"(?i)[-(. ]*\d[\d.,/]*%?\)?\.?[,; ]+\(?(?:q[a-z]* ?)?\d{0,3}[.) (]{0,3}[a-z]\)?"
)
_DISAGREE = "This has values that differ. Give the one that you mean."

# Lines of working differ a little when their terms were rounded on the way.
_WORKING_DRIFT = Fraction(1, 100)


class NumberReading(Struct, frozen=True):
    value: Number
    places: int | None
    """Decimal places of the value as typed (`78.3%` has 3); None for arithmetic."""
    bare: bool
    """A numeral with no % sign or arithmetic."""

    def agrees(self, other: "NumberReading") -> bool:
        """Whether the reading with fewer digits is the other one, rounded or cut short."""
        coarse, fine = sorted((self, other), key=lambda r: (r.places is None, r.places))
        if coarse.places is None:
            return abs(self.value - other.value) <= abs(self.value) * _WORKING_DRIFT
        unit = Fraction(1, 10**coarse.places)
        cut_short = (
            coarse.value * fine.value > 0 and 0 <= abs(fine.value) - abs(coarse.value) < unit
        )
        return cut_short or abs(fine.value - coarse.value) <= unit / 2

    def in_percent(self) -> "NumberReading":
        """The reading if a per cent sign was meant to follow it."""
        places = None if self.places is None else self.places + 2
        return NumberReading(self.value / Fraction(100), places, False)


def read_number(typed: str) -> tuple[NumberReading, ...]:
    """Every legitimate reading, of which there is at least one."""
    if plain := _plain(typed):
        return (plain,)
    sides = _sides(typed)
    while len(sides) > 1 and _only_names(sides[0]):
        del sides[0]
    sides = [_without_units(side) for side in sides]
    if len(sides) == 1:
        _refuse_range(sides[0])
    readings: list[NumberReading] = []
    refusal = Unreadable(_DISAGREE)
    for decimal_comma in (True, False) if any("," in side for side in sides) else (False,):
        try:
            readings += _read_sides(sides, decimal_comma)
        except Unreadable as reason:
            refusal = reason
    if not readings:
        raise refusal
    return tuple(each for at, each in enumerate(readings) if each not in readings[:at])


def _plain(text: str) -> NumberReading | None:
    """The reading of an ordinary decimal, which most answers are and which needs no parser."""
    if not (found := _DECIMAL.fullmatch(text)):
        return None
    part = found[2] or ""
    return NumberReading(quotient(int(found[1] + part), 10 ** len(part)), len(part), True)


def read_formula(typed: str, variables: Sequence[str]) -> Formula:
    """A function of the variables' values, which raises `Undefined` where it has no value."""
    *earlier, last = _sides(typed)
    formula = parse(last, variables)
    point = {name: Fraction(13 + 7 * at * at, 17) for at, name in enumerate(variables)}
    for at, side in enumerate(earlier):
        try:
            working = parse(side, variables)
        except Unreadable:
            if _is_name(side):
                continue
            raise Unreadable(SEVERAL) from None
        with suppress(Undefined):
            value = working(point)
            # An update rule names its own variable first: w = w − 0.1(2w − 6).
            names_variable = at == 0 and value in point.values()
            if not names_variable and abs(value - formula(point)) > Fraction(1, 10**9):
                raise Unreadable("The sides of the equals sign differ. Give one expression.")
    return formula


def _sides(typed: str) -> list[str]:
    """The pieces between equals signs, in standard notation. There is at least one."""
    check_length(typed)
    text = standard(typed).strip("'\" ")
    text = re.sub(r"^\*\*(.+)\*\*$", r"\1", text)
    if _DATE.fullmatch(text):
        raise Unreadable(
            "This is a date or a time, perhaps made by a spreadsheet. Type the value as a decimal."
        )
    if _HEDGE.search(text):
        raise Unreadable(SEVERAL)
    text = _ROUGHLY.sub("~", _ROUNDING.sub("", text.rstrip(".…,; ")))
    sides, start, depth = [], 0, 0
    for found in _EQUALS.finditer(text):
        if found[0] in ("(", "[", ")", "]"):
            depth += 1 if found[0] in "([" else -1
        elif depth <= 0:
            sides.append(text[start : found.start()])
            start = found.end()
    sides.append(text[start:])
    if not sides[-1].strip():
        raise Unreadable("There is no value in it. Finish with your answer.")
    return [side.strip() for side in sides if side.strip()]


def _is_name(side: str) -> bool:
    """Whether a side such as `F1` or `TP/(TP+FP)` can be passed over with no value lost."""
    outside = re.sub(r"[(\[][^()\[\]]*[)\]]", "", side)
    holds_value = re.search(r"(?<![\w.^@])[\d.]*\d%?[,; ]+\d*[^\W\d]", outside)
    if holds_value or _BEFORE_A_LABEL.fullmatch(side):
        return False
    return any(char.isalpha() for char in side)


def _without_units(side: str) -> str:
    """The side with no currency sign or unit, and with `percent` and `minus` as signs."""
    side = re.sub(r"(?i) ?\b(?:per ?cent|pct)$|(?<=\d)(?:percent|pct)$", "%", side)
    side = re.sub(r"(?i)^(?:minus|negative) ", "-", side)
    side = re.sub(r"(?i)^(?:just|only|exactly) (?=[-\d])", "", side)
    side = re.sub(r"(?i)^(?:rs\.?|inr|usd|eur|gbp) ?(?=[-\d])", "", side)
    side = "".join(" " if unicodedata.category(c) == "Sc" and c != "¢" else c for c in side)
    return _UNITS.sub("", side).strip()


def _only_names(side: str) -> bool:
    if side.isalpha():  # even e and pi, which name errors and priors
        return True
    if any(name in side.lower() for name in OF_NUMBERS):
        # In σ(0.21) = 0.5527 the argument was rounded for writing, and σ(1) may be a name.
        return _is_name(side)
    try:
        parse(_without_units(side))
    except Unreadable:
        return _is_name(side)
    return False


def _refuse_range(side: str) -> None:
    """Refuse `0.7-0.8`, which is more likely a range than a subtraction left undone."""
    if "+-" in side:
        raise Unreadable(SEVERAL)
    if found := _RANGE.fullmatch(side):
        low, high = (_read_side(end.rstrip("%"), True)[0].value for end in found.groups())
        if low < high <= 2 * low:
            raise Unreadable(SEVERAL)


def _read_sides(sides: list[str], decimal_comma: bool) -> list[NumberReading]:
    pieces = [piece for side in sides for piece in _restatements(side, decimal_comma)]
    if len(pieces) == 1:
        return _read_side(pieces[0], decimal_comma)
    readings = [_read_side(piece, decimal_comma)[0] for piece in pieces]
    if pieces[-1].endswith("%"):
        # In 540/690 × 100 = 78.3%, the working is in percent too.
        scaled = [reading.in_percent() for reading in readings]
        readings = [
            hundredth if not each.agrees(readings[-1]) and "%" not in piece else each
            for piece, each, hundredth in zip(pieces, readings, scaled, strict=True)
        ]
    if not all(first.agrees(second) for first, second in combinations(readings, 2)):
        raise Unreadable(_DISAGREE)
    return readings


def _restatements(side: str, decimal_comma: bool) -> list[str]:
    """The two halves of a side such as `18/23 (0.783)`. A product such as `2(3+4)` stays whole."""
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
            if _read_side(first, decimal_comma)[0].agrees(_read_side(second, decimal_comma)[0]):
                return [first, second]
    return [side]


def _read_side(side: str, decimal_comma: bool) -> list[NumberReading]:
    """One side's readings, the likelier first."""
    if plain := _plain(side):
        return [plain]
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


def _work_out(side: str, decimal_comma: bool) -> NumberReading:
    try:
        return NumberReading(parse(side, decimal_comma=decimal_comma)({}), None, False)
    except TooLarge:
        raise Unreadable(TOO_LARGE) from None
    except Undefined:
        raise Unreadable(
            "It has no value. Look for a division by zero, or a root or logarithm of a negative."
        ) from None
