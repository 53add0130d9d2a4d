"""When work is due, and how many days late a time is. No I/O."""

from datetime import date, datetime, time, timedelta

DAY = timedelta(days=1)


def as_deadline(when: date) -> datetime:
    """A date alone stands for the end of that day."""
    return when if isinstance(when, datetime) else datetime.combine(when, time(23, 59, 59))


def on_the_clock_of(due: datetime, moment: datetime) -> datetime:
    """The moment in the deadline's zone. If either has no zone, they are taken to share one."""
    if due.tzinfo and moment.tzinfo:
        return moment.astimezone(due.tzinfo)
    return moment.replace(tzinfo=due.tzinfo)


def days_late(due: datetime, moment: datetime) -> int:
    """The days begun since the deadline. Work due at 23:59 is on time for all of that minute."""
    minute = on_the_clock_of(due, moment).replace(second=0, microsecond=0)
    return max(0, -((due - minute) // DAY))


def in_words(moment: datetime) -> str:
    """`12 March 2027, 23:59 UTC+05:30`, with the seconds if there are any."""
    clock = f"{moment:%H:%M:%S}".removesuffix(":00")
    return f"{moment.day} {moment:%B %Y}, {clock} {moment.tzname() or ''}".strip()
