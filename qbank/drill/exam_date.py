"""The exam that a student is revising for, and the pace that covers its questions in time."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time
from pathlib import Path

from msgspec import Struct

from qbank.drill.attempt import Attempt
from qbank.drill.history import data_folder
from qbank.drill.schedule import recall, review_states
from qbank.questions.template.bank import Bank, Entry
from qbank.sealed import load_sealed, save_sealed
from qbank.words import counted

FORMAT = 1
FOR_REVIEW = 1 / 3
"""The share of the days that is kept free of new questions, so that the last of them return."""


class ExamDate(Struct, frozen=True):
    day: date
    set_on: date
    names: tuple[str, ...] = ()
    """The ids, topics and subjects to be examined. With none, it is the whole bank."""
    exclude: tuple[str, ...] = ()

    def entries(self, bank: Bank) -> list[Entry]:
        """The questions to revise. A course's own names are known only in its folder."""
        wanted = {id for name in self.names for id in bank.about(name)}
        excluded = set(map(str.lower, self.exclude))
        return [
            entry
            for entry in bank.entries()
            if (entry.id in wanted or not self.names)
            and excluded.isdisjoint(map(str.lower, (entry.id, entry.topic, *entry.subjects)))
        ]


class Readiness(Struct, frozen=True):
    date: date
    days_left: int
    questions: int
    tried: int
    score: float
    """The share of the marks to expect with no more practice. An untried question earns none."""
    by_topic: dict[str, float]
    new_today: int
    """The new questions still to try today, to keep pace."""
    due_today: int
    minutes_today: int

    @property
    def today(self) -> str:
        if not self.new_today + self.due_today:
            return "Today's share is done."
        minutes = counted(self.minutes_today, "minute")
        return f"Still to do today: {self.new_today} new and {self.due_today} due, about {minutes}."

    @property
    def when(self) -> str:
        wait = f"in {counted(self.days_left, 'day')}" if self.days_left else "today"
        return f"{self.date:%a %d %b}, {wait}"


def new_for_today(
    exam: ExamDate, entries: Sequence[Entry], attempts: Sequence[Attempt], now: datetime
) -> int:
    """How many more new questions to try today. A missed day is spread over those that remain."""
    first_tried: dict[str, date] = {}
    for attempt in attempts:
        if attempt.first_tries:
            first_tried.setdefault(attempt.question, attempt.at.astimezone(now.tzinfo).date())
    today = now.date()
    untried = sum(entry.id not in first_tried for entry in entries)
    done = sum(first_tried.get(entry.id) == today for entry in entries)
    kept_free = math.ceil((exam.day - exam.set_on).days * FOR_REVIEW)
    days = max((exam.day - today).days - kept_free, 1)
    return max(math.ceil((untried + done) / days) - done, 0)


def readiness(
    exam: ExamDate, entries: Sequence[Entry], attempts: Sequence[Attempt], now: datetime
) -> Readiness:
    """Days are counted in the time zone of `now`. There must be at least one entry."""
    known = review_states(attempts)
    midday = datetime.combine(exam.day, time(12), now.tzinfo)
    scores: dict[str, list[float]] = {}
    for entry in entries:
        state = known.get(entry.id)
        scores.setdefault(entry.topic, []).append(recall(state, midday) if state else 0)
    untried = [entry.minutes for entry in entries if entry.id not in known]
    due = [entry.minutes for entry in entries if entry.id in known and known[entry.id].due <= now]
    new = new_for_today(exam, entries, attempts, now)
    return Readiness(
        date=exam.day,
        days_left=(exam.day - now.date()).days,
        questions=len(entries),
        tried=len(entries) - len(untried),
        score=sum(map(sum, scores.values())) / len(entries),
        by_topic={topic: sum(each) / len(each) for topic, each in scores.items()},
        new_today=new,
        due_today=len(due),
        minutes_today=sum(due) + (round(new * sum(untried) / len(untried)) if untried else 0),
    )


def _path() -> Path:
    return data_folder() / "exam-date.json"


def coming_exam(bank: Bank, today: date) -> ExamDate | None:
    """The exam that was set, unless it is past or this bank has nothing of it."""
    if not _path().exists():
        return None
    exam = load_sealed(_path(), ExamDate, FORMAT, "Set the date again with --exam.")
    return exam if exam.day >= today and exam.entries(bank) else None


def set_exam(exam: ExamDate | None) -> None:
    if exam is None:
        _path().unlink(missing_ok=True)
    else:
        save_sealed(_path(), exam, FORMAT)
