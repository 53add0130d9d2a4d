"""Timestamps as forms and spreadsheets spell them, and which of two is surely later."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import pairwise, product

from qbank.submissions.submission import Submission, Timestamp

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_WIDEST_ZONE = timedelta(hours=14)

Readings = tuple[datetime | None, datetime | None]  # day first, month first


def read_times(column: Sequence[str], *, in_order: bool = False) -> list[Timestamp | None]:
    """One date such as 16/2 settles the column. So does `in_order`, if only one reading is."""
    readings = {text: _readings(text) for text in set(column)}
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


def _readings(text: str) -> Readings:
    found = _DAY_AND_MONTH.search(text) if len(text) < 80 else None
    if not found:
        return (_parse(text),) * 2
    first, mark, second, year = found.groups()
    clock = f"{text[: found.start()]} {text[found.end() :]}"
    year = year if len(year) == 4 else f"20{year}"
    day_first, month_first = (
        _parse(f"{year}-{month:0>2}-{day:0>2} {clock.strip(' ,')}") if int(month) <= 12 else None
        for day, month in ((first, second), (second, first))
    )
    # Dotted dates are day first wherever they are used.
    return day_first, (day_first or month_first) if mark == "." else month_first


def _parse(text: str) -> datetime | None:
    from dateutil import parser

    if not text or len(text) >= 80:
        return None
    if re.fullmatch(r"[4-6]\d{4}([.,]\d+)?", text):  # a date cell that lost its format
        days = float(text.replace(",", "."))
        return datetime(1899, 12, 30) + timedelta(seconds=round(days * 86_400))
    if re.fullmatch(r"[12]\d{9}(\d{3})?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # dateutil would take Google's GMT+8 for eight hours behind, as POSIX does.
    text = re.sub(r"(?:GMT|UTC)\s*([+-])(\d\d?):?(\d\d)?", r"\1\2:\3", text.replace("−", "-"))
    text = re.sub(r"([+-]\d\d?):$", r"\1:00", text)
    text = re.sub(r"(?i)\b([ap])\.\s?m\.", r"\1m", text)
    with suppress(ValueError, OverflowError):
        time = parser.parse(text, default=datetime.min, tzinfos=_zone)
        time.utcoffset()  # raises if the offset is beyond a day
        return time if 1900 < time.year < 3000 else None
    return None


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
