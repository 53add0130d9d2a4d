"""Progress as the terminal shows it."""

import math
from datetime import datetime, timedelta

from rich.table import Table
from rich.text import Text

from qbank.drill.desk import QUIET, Desk
from qbank.drill.progress import Progress, Topic
from qbank.errors import printable
from qbank.words import counted

BAR = 20
MOST_DAYS = 10
MOST_LISTED = 5


def show_progress(desk: Desk, progress: Progress, now: datetime) -> None:
    if not progress.trend:
        desk.say("Nothing has been marked yet. Start with qbank quiz.")
        return
    desk.rule("Mastery")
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
    desk.print(table)
    desk.say("█ all right and unaided at the last go   ▒ tried   · not yet tried", QUIET)
    _show_due(desk, progress, now)
    desk.rule("Trend")
    for day in progress.trend[-MOST_DAYS:]:
        bar = ("█" * round((day.score or 0) * BAR)).ljust(BAR, "·")
        done = counted(day.questions, "question")
        desk.say(f"{day.date:%a %d %b}  {bar}  {day.score:4.0%}  {done}")
    if progress.mistakes:
        desk.rule("Your commonest mistakes")
    for mistake in progress.mistakes[:MOST_LISTED]:
        mended = " (mended since)" * (mistake.times > 1 and not mistake.recurring)
        desk.say(f"You {mistake.did}{mended}.", lead=f"{mistake.times:>2} × ", lead_style="bold")
        if mistake.questions and not mended:
            desk.say(f"qbank quiz {mistake.questions[-1]}", QUIET, lead=" " * 5)


def _bar(topic: Topic) -> Text:
    """Rounded up, so that the first question shows."""
    mastered, tried = (math.ceil(BAR * n / topic.questions) for n in (topic.mastered, topic.tried))
    rest = "·" * (BAR - tried)
    return Text.assemble(("█" * mastered, "green"), "▒" * (tried - mastered), (rest, QUIET))


def _show_due(desk: Desk, progress: Progress, now: datetime) -> None:
    desk.rule("Due")
    for due in progress.due[:MOST_LISTED]:
        desk.say(f"{due.title} ({due.topic})", lead="• ")
    if progress.due:
        desk.say(f"{counted(len(progress.due), 'question')} due now: qbank quiz starts there.")
    else:
        desk.say("Nothing is due now: qbank quiz goes on to what is weak or new.")
    if progress.upcoming:
        minutes = math.ceil((progress.upcoming[0].at - now) / timedelta(minutes=1))
        wait = counted(minutes, "minute") if minutes < 90 else counted(round(minutes / 60), "hour")
        soon = sum(due.at <= now + timedelta(days=1) for due in progress.upcoming)
        desk.say(f"The next falls due in {wait}{f'; {soon} within a day' * (soon > 1)}.")
