"""What surrounds the mathematics in an answer: names, equals signs, units, hedges and dates."""

import re
import unicodedata

from qbank.marking.read.expression import SEVERAL
from qbank.marking.read.notation import Unreadable, check_length, standard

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
    r"|transaction|error|(?:true|false) (?:positive|negative)|param(?:eter)?|weight|bias|feature"
    r"|model|fit|fold|run|epoch|step|iteration|update|batch|class|cluster|neighbou?r|component"
    r"|tree|node|leaves|layer|neuron|pair|combination|column|dimension|support vector)(?:e?s)?"
)
_UNITS = re.compile(rf"(?i)(?<=[\d)%]) ?{_UNIT}(?:\^\(?[23]\)?)?(?:(?: per | ?/ ?){_UNIT})?$")


def sides_of(typed: str) -> list[str]:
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


def is_name(side: str) -> bool:
    """Whether a side such as `F1` or `TP/(TP+FP)` can be passed over with no value lost."""
    outside = re.sub(r"[(\[][^()\[\]]*[)\]]", "", side)
    holds_value = re.search(r"(?<![\w.^@])[\d.]*\d%?[,; ]+\d*[^\W\d]", outside)
    return not holds_value and any(char.isalpha() for char in side)


def without_units(side: str) -> str:
    """The side with no currency sign or unit, and with `percent` and `minus` as signs."""
    side = re.sub(r"(?i) ?\b(?:per ?cent|pct)$|(?<=\d)(?:percent|pct)$", "%", side)
    side = re.sub(r"(?i)^(?:minus|negative) ", "-", side)
    side = re.sub(r"(?i)^(?:rs\.?|inr|usd|eur|gbp) ?(?=[-\d])", "", side)
    side = "".join(" " if unicodedata.category(c) == "Sc" and c != "¢" else c for c in side)
    return _UNITS.sub("", side).strip()
