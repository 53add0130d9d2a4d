"""Where a student stands, worked out from the history, and how the terminal shows it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from msgspec import Struct
from rich.table import Table
from rich.text import Text

from qbank.drill.attempt import Attempt, share_of_marks
from qbank.drill.exam_date import Readiness
from qbank.drill.mistakes import MistakeTally, tally_mistakes
from qbank.drill.schedule import ReviewState, review_states
from qbank.drill.terminal import QUIET, Terminal
from qbank.errors import printable
from qbank.questions.template.bank import Entry
from qbank.words import counted


class Topic(Struct, frozen=True):
    topic: str
    questions: int
    tried: int
    mastered: int
    """Questions whose latest attempt was whole, right and unaided."""
    score: float | None
    """The share of the marks, over the latest attempt at each question tried."""
    due: int


BAR = 20
MOST_DAYS = 10
MOST_LISTED = 5


class Due(Struct, frozen=True):
    id: str
    title: str
    topic: str
    at: datetime


class Day(Struct, frozen=True):
    date: date
    questions: int
    score: float | None


class MistakeSummary(Struct, frozen=True):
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
    mistakes: tuple[MistakeSummary, ...]
    exam: Readiness | None = None


def progress(entries: Sequence[Entry], attempts: Sequence[Attempt], now: datetime) -> Progress:
    """The student's progress, with days counted in the time zone of `now`.

    A question that has left the bank is never due.
    """
    known = review_states(attempts)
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
        mistakes=tuple(_mistake(tally, ids) for tally in tally_mistakes(attempts)),
    )


def _topic(entries: list[Entry], known: dict[str, ReviewState], now: datetime) -> Topic:
    tried = [known[entry.id] for entry in entries if entry.id in known]
    return Topic(
        topic=entries[0].topic,
        questions=len(entries),
        tried=len(tried),
        mastered=sum(state.last.flawless for state in tried),
        score=share_of_marks(state.last for state in tried),
        due=sum(state.due <= now for state in tried),
    )


def _mistake(tally: MistakeTally, in_bank: set[str]) -> MistakeSummary:
    questions = tuple(id for id in tally.questions if id in in_bank)
    return MistakeSummary(tally.id, tally.did, tally.times, tally.recurring, questions)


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


def show_progress(terminal: Terminal, progress: Progress, now: datetime) -> None:
    if progress.exam:
        _show_readiness(terminal, progress.exam)
    if not progress.trend:
        terminal.say("Nothing has been marked yet. Start with qbank quiz.")
        return
    terminal.rule("Mastery")
    table = Table(box=None, pad_edge=False)
    table.add_column("Topic", overflow="fold")
    table.add_column("")
    for heading in ("Mastered", "Tried", "Marks", "Due"):
        table.add_column(heading, justify="right")
    for topic in progress.topics:
        score = "–" if topic.score is None else f"{topic.score:.0%}"
        mastered = f"{topic.mastered} of {topic.questions}"
        name = Text(printable(topic.topic))
        table.add_row(name, _bar(topic), mastered, str(topic.tried), score, str(topic.due))
    terminal.print(table)
    terminal.say("█ all right and unaided at the last go   ▒ tried   · not yet tried", QUIET)
    _show_due(terminal, progress, now)
    terminal.rule("Trend")
    for day in progress.trend[-MOST_DAYS:]:
        bar = _share_bar(day.score or 0)
        done = counted(day.questions, "question")
        terminal.say(f"{day.date:%a %d %b}  {bar}  {day.score:4.0%}  {done}")
    if progress.mistakes:
        terminal.rule("Your commonest mistakes")
    for mistake in progress.mistakes[:MOST_LISTED]:
        mended = " (mended since)" if mistake.times > 1 and not mistake.recurring else ""
        terminal.say(
            f"You {mistake.did}{mended}.", lead=f"{mistake.times:>2} × ", lead_style="bold"
        )
        if mistake.questions and not mended:
            terminal.say(f"qbank quiz {mistake.questions[-1]}", QUIET, lead=" " * 5)


def _share_bar(share: float) -> str:
    return ("█" * round(share * BAR)).ljust(BAR, "·")


def _show_readiness(terminal: Terminal, exam: Readiness) -> None:
    terminal.rule(f"Your exam: {exam.when}")
    width = max(map(len, exam.by_topic))
    for topic, score in exam.by_topic.items():
        terminal.say(f"{topic:{width}}  {_share_bar(score)}  {score:4.0%}")
    tried = f"{exam.tried} of its {counted(exam.questions, 'question')}"
    terminal.say(f"You are {exam.score:.0%} ready, and have tried {tried}.", "bold")
    terminal.say("That is the share of the marks to expect if you stopped today.", QUIET)
    terminal.say(exam.today)


def _bar(topic: Topic) -> Text:
    """A topic's bar. Its lengths are rounded up, so that a single question shows."""
    mastered, tried = (math.ceil(BAR * n / topic.questions) for n in (topic.mastered, topic.tried))
    rest = "·" * (BAR - tried)
    return Text.assemble(("█" * mastered, "green"), "▒" * (tried - mastered), (rest, QUIET))


def _show_due(terminal: Terminal, progress: Progress, now: datetime) -> None:
    terminal.rule("Due")
    for due in progress.due[:MOST_LISTED]:
        terminal.say(f"{due.title} ({due.topic})", lead="• ")
    if progress.due:
        first = "follows your exam's plan" if progress.exam else "starts there"
        terminal.say(f"{counted(len(progress.due), 'question')} due now: qbank quiz {first}.")
    else:
        terminal.say("Nothing is due now: qbank quiz goes on to what is weak or new.")
    if progress.upcoming:
        minutes = math.ceil((progress.upcoming[0].at - now) / timedelta(minutes=1))
        wait = counted(minutes, "minute") if minutes < 90 else counted(round(minutes / 60), "hour")
        soon = sum(due.at <= now + timedelta(days=1) for due in progress.upcoming)
        others = f"; {soon} within a day" if soon > 1 else ""
        terminal.say(f"The next falls due in {wait}{others}.")
