"""Where a student stands: a pure function of the bank, the log and the time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from msgspec import Struct

from qbank.drill.attempt import Attempt, share_of_marks
from qbank.drill.habits import Habit, habits
from qbank.drill.schedule import Memory, memories
from qbank.questions.template.bank import Entry


class Topic(Struct, frozen=True):
    topic: str
    questions: int
    tried: int
    mastered: int
    """Questions whose latest attempt was whole, right and unaided."""
    score: float | None
    """The share of the marks, over the latest attempt at each question tried."""
    due: int


class Due(Struct, frozen=True):
    id: str
    title: str
    topic: str
    at: datetime


class Day(Struct, frozen=True):
    date: date
    questions: int
    score: float | None


class Mistake(Struct, frozen=True):
    id: str
    did: str
    times: int
    recurring: bool
    questions: tuple[str, ...]


class Progress(Struct, frozen=True):
    attempts: int
    answers: int
    topics: tuple[Topic, ...]
    due: tuple[Due, ...]
    upcoming: tuple[Due, ...]
    trend: tuple[Day, ...]
    mistakes: tuple[Mistake, ...]


def progress(entries: Sequence[Entry], attempts: Sequence[Attempt], now: datetime) -> Progress:
    """Days are those of `now`'s time zone. A question that has left the bank is never due."""
    known = memories(attempts)
    by_topic, by_day = defaultdict(list), defaultdict(list)
    for entry in entries:
        by_topic[entry.topic].append(entry)
    for attempt in attempts:
        if attempt.first_tries:
            by_day[attempt.at.astimezone(now.tzinfo).date()].append(attempt)
    dues = (Due(e.id, e.title, e.topic, known[e.id].due) for e in entries if e.id in known)
    schedule = sorted(dues, key=lambda due: due.at)
    ids = {entry.id for entry in entries}
    return Progress(
        attempts=len(attempts),
        answers=sum(len(attempt.answers) for attempt in attempts),
        topics=tuple(_topic(each, known, now) for each in by_topic.values()),
        due=tuple(due for due in schedule if due.at <= now),
        upcoming=tuple(due for due in schedule if due.at > now),
        trend=tuple(Day(day, len(each), share_of_marks(each)) for day, each in by_day.items()),
        mistakes=tuple(_mistake(habit, ids) for habit in habits(attempts)),
    )


def _topic(entries: list[Entry], known: dict[str, Memory], now: datetime) -> Topic:
    tried = [known[entry.id] for entry in entries if entry.id in known]
    return Topic(
        topic=entries[0].topic,
        questions=len(entries),
        tried=len(tried),
        mastered=sum(memory.last.flawless for memory in tried),
        score=share_of_marks(memory.last for memory in tried),
        due=sum(memory.due <= now for memory in tried),
    )


def _mistake(habit: Habit, in_bank: set[str]) -> Mistake:
    questions = tuple(id for id in habit.questions if id in in_bank)
    return Mistake(habit.id, habit.did, habit.times, habit.recurring, questions)


def log_rows(attempts: Sequence[Attempt]) -> Iterator[tuple[str | int, ...]]:
    """A header, then every answer."""
    yield (
        *("time", "attempt", "mode", "topic", "question", "part"),
        *("typed", "status", "credit", "counts", "hints", "mistake"),
    )
    for number, attempt in enumerate(attempts, 1):
        first_tries = attempt.first_tries
        for answer in attempt.answers:
            yield (
                answer.at.isoformat(timespec="seconds"),
                *(number, attempt.mode, attempt.topic, attempt.question, answer.part),
                *(answer.typed, answer.status, f"{answer.credit:g}"),
                "yes" if any(answer is first for first in first_tries) else "no",
                *(answer.hints, answer.mistake),
            )
