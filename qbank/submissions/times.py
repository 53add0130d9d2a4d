"""Timestamps as forms and spreadsheets spell them, and which of two is surely later."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any

from qbank.submissions.submission import Submission, Timestamp

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/-]|\. ?)(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_MINUTES = re.compile(r"(?<![\d:+−-])(\d\d?)(?::| h )([0-5]\d)(?::([0-5]\d)(\.\d+)?)?(?!\d)")
_OFFSET = re.compile(r"(?:\s*(?:GMT|UTC)\s*|\s+)([+−-])(\d\d?):?(\d\d)?$")
# dateutil would take Vietnamese `CH` or Turkish `ÖS`, which mean p.m., for the name of a zone.
_HALF_OF_DAY = re.compile(r":\d\d\s*(?![AP]M|UTC)[A-ZÖ]{1,2}[^\WTZ\d]\b")
_MOST_FAILURES = 20  # in a column, after which no more of it is tried in every language
_WIDEST_ZONE = timedelta(hours=14)

Readings = tuple[datetime | None, datetime | None]  # day first, month first


def read_times(column: Sequence[str], *, in_order: bool = False) -> list[Timestamp | None]:
    """One date such as 16/2 settles the column. So does `in_order`, if only one reading is."""
    readings = dict(_each_read(column))
    dated = [readings[text] for text in column if any(readings[text])]
    possible = [way for way in (0, 1) if all(both[way] for both in dated)]
    if in_order and len(possible) == 2:
        possible = [way for way in possible if _ascending([both[way] for both in dated])]

    # A spreadsheet set to the other order keeps 13/4 as text, and turns 12/4 into 4 December.
    spelt = [both for text, both in readings.items() if _DAY_AND_MONTH.search(text[:80])]
    half_converted = spelt and not any(map(all, spelt))

    def settled(text: str) -> Timestamp | None:
        both = readings[text]
        ways = [both[way] for way in possible or (0, 1)]
        times = [time for time in ways if time]
        if half_converted and times and times[0].day <= 12:
            times.append(times[0].replace(month=times[0].day, day=times[0].month))
        return Timestamp(text, times[0], times[-1]) if times else None

    return [settled(text) for text in column]


def _ascending(times: Sequence[datetime | None]) -> bool:
    return all(a <= b for a, b in pairwise(on_one_clock(time) for time in times if time))


def _each_read(column: Sequence[str]) -> Iterator[tuple[str, Readings]]:
    """Parsing is slow, so each hour is parsed once, and the minutes are added to it."""
    hours: dict[str, Readings] = {}
    failures = 0
    for text in dict.fromkeys(column):
        hour, past = text, timedelta()
        if clock := _MINUTES.search(text[:80]):
            hour = f"{text[: clock.start()]}{clock[1]}:00{text[clock.end() :]}"
            seconds = float((clock[3] or "0") + (clock[4] or ""))
            past = timedelta(minutes=int(clock[2]), seconds=seconds)
        if hour not in hours:
            hours[hour] = _readings(hour, any_language=failures < _MOST_FAILURES)
            failures += bool(text) and not any(hours[hour])
        day_first, month_first = (time and time + past for time in hours[hour])
        yield text, (day_first, month_first)


def _readings(text: str, *, any_language: bool) -> Readings:
    if not text or len(text) >= 80:
        return None, None

    def parse(text: str) -> Readings:
        if time := _parse(text):
            return time, time
        return _translated(text) if any_language else (None, None)

    found = _DAY_AND_MONTH.search(text)
    if not found:
        return parse(text)
    first, mark, second, year = found.groups()
    clock = f"{text[: found.start()]} {text[found.end() :]}".strip(" ,.")
    year = year if len(year) == 4 else f"20{year}"
    day_first, month_first = (
        parse(f"{year}-{month:0>2}-{day:0>2} {clock}")[0] if int(month) <= 12 else None
        for day, month in ((first, second), (second, first))
    )
    # Dotted dates are day first wherever they are used.
    return day_first, (day_first or month_first) if "." in mark else month_first


def _parse(text: str) -> datetime | None:
    """A date in figures or in English."""
    from dateutil import parser

    if re.fullmatch(r"[4-6]\d{4}([.,]\d+)?", text):  # a date cell that lost its format
        days = float(text.replace(",", "."))
        return datetime(1899, 12, 30) + timedelta(seconds=round(days * 86_400))
    if re.fullmatch(r"[12]\d{9}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if _HALF_OF_DAY.search(text):
        return None
    # dateutil would take Google's GMT+8 for eight hours behind, as POSIX does.
    text = re.sub(r"(?:GMT|UTC)\s*([+-])(\d\d?):?(\d\d)?", r"\1\2:\3", text.replace("−", "-"))
    text = re.sub(r"([+-]\d\d?):$", r"\1:00", text)
    text = re.sub(r"(?i)\b([ap])\.\s?m\b\.?", r"\1m", text)
    with suppress(ValueError, OverflowError):
        time = parser.parse(text, default=datetime.min, tzinfos=_zone)
        time.utcoffset()  # raises if the offset is beyond a day
        return time if 1900 < time.year < 3000 else None
    return None


def _translated(text: str) -> Readings:
    """A date with words in any language. It has two readings if they leave the month in doubt."""
    if not (re.search(r"(?<!\d)20\d\d(?!\d)", text) and re.search(r"[^\W\d]", text)):
        return None, None
    with suppress(ValueError, OverflowError):
        zone = None
        if offset := _OFFSET.search(text):
            east = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            zone, text = timezone(east if offset[1] == "+" else -east), text[: offset.start()]
        orders = ("YMD", "YMD") if re.match(r"\D*\d{4}", text) else ("DMY", "MDY")
        first, second = (_date_parser(order).get_date_data(text) for order in orders)
        if first.locale in ("cs", "pl"):
            # `listopad` is November in these languages, and October in Croatian.
            second = _date_parser(orders[0], "hr").get_date_data(text)
        times = [each.date_obj.replace(tzinfo=zone) for each in (first, second) if each.date_obj]
        if times:
            return times[0], times[-1]
    return None, None


@cache
def _date_parser(order: str, language: str = "") -> "DateDataParser":
    from dateparser.date import DateDataParser

    settings: Any = {"DATE_ORDER": order, "PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    # The last language that fitted is not tried first, or one file could change another's dates.
    languages = [language] if language else None
    return DateDataParser(languages, try_previous_locales=False, settings=settings)


def _zone(name: str | None, offset: int | None) -> int | None:
    """A name such as IST stands for several zones, so only an offset counts."""
    return offset


def on_one_clock(time: datetime) -> timedelta:
    """A key by which times with and without a zone can be sorted together."""
    return time.replace(tzinfo=None) - datetime.min - (time.utcoffset() or timedelta())


def surely_later(a: Submission, b: Submission) -> bool:
    """Whether `a` came after `b`, however their dates are read and whatever zones are unstated."""
    if not (a.time and b.time):
        return False
    readings = (a.time.day_first, a.time.month_first), (b.time.day_first, b.time.month_first)
    # One file writes all its dates one way; two files need not agree.
    pairs = zip(*readings, strict=True) if a.origin.file == b.origin.file else product(*readings)
    doubt = timedelta()
    if (a.time.day_first.tzinfo is None) != (b.time.day_first.tzinfo is None):
        doubt += _WIDEST_ZONE
    if ":" not in b.time.text and b.time.day_first.time() == datetime.min.time():
        doubt += timedelta(days=1, microseconds=-1)  # a date alone may be any time that day
    return all(on_one_clock(x) - on_one_clock(y) > doubt for x, y in pairs)


def latest(submissions: Sequence[Submission]) -> Submission | None:
    """The one that surely came after all whose answers differ from it."""
    last = max(
        submissions,
        key=lambda submission: (
            on_one_clock(submission.time.day_first) if submission.time else timedelta(),
            submission.fingerprint,
            submission.origin,
        ),
    )
    rivals = (other for other in submissions if other.work != last.work)
    return last if all(surely_later(last, rival) for rival in rivals) else None
