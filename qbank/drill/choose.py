"""Which question comes next: what is due, then what is weak, then what is new."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from qbank.drill.attempt import Attempt
from qbank.drill.habits import Habit, habits
from qbank.drill.schedule import PASS, REST, Memory, memories
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Entry

LEVELS = {"easy": 0, "medium": 1, "hard": 2}
TO_MOVE_UP = 3
"""Questions of a topic and kind to master before its next level comes as readily as the last."""
APART = 2
"""Other questions between two goes at the same one."""
RECENT = 8
"""A topic is judged on this many attempts."""


@dataclass(frozen=True)
class Pick:
    entry: Entry
    reason: str = ""
    habit: Habit | None = None


@dataclass(frozen=True)
class Sitting:
    started: datetime
    seed: str
    """It settles the order of questions that are otherwise equal."""
    asked: tuple[Pick, ...] = ()

    @cached_property
    def turns(self) -> dict[str, int]:
        """When each question last came up."""
        return {pick.entry.id: turn for turn, pick in enumerate(self.asked)}

    def repeats_topic(self, entry: Entry) -> bool:
        return any(pick.entry.topic == entry.topic for pick in self.asked[-1:])


def choose(
    entries: Sequence[Entry],
    attempts: Sequence[Attempt],
    sitting: Sitting,
    now: datetime,
    can_expose: Callable[[Entry, str], bool],
) -> Pick:
    """`can_expose` tells whether a question has the mistake with this id."""
    known, turns, lately = memories(attempts), sitting.turns, sitting.asked[-APART:]
    skipped = turns.keys() - {one.question for one in attempts if one.at >= sitting.started}
    resting = skipped | {pick.entry.id for pick in lately}
    ready = [entry for entry in entries if entry.id not in resting]
    tested = {pick.habit.id for pick in sitting.asked if pick.habit}
    live = [habit for habit in habits(attempts) if habit.recurring and habit.id not in tested]

    def urgency(entry: Entry) -> tuple[int, bool, float, datetime]:
        memory = known[entry.id]
        turn = turns.get(entry.id, -1)
        return turn, sitting.repeats_topic(entry), memory.last.strength, memory.due

    if due := [entry for entry in ready if entry.id in known and known[entry.id].due <= now]:
        entry = min(due, key=urgency)
        return Pick(entry, "due", next((h for h in live if can_expose(entry, h.id)), None))
    for habit in live:
        if exposing := [entry for entry in ready if can_expose(entry, habit.id)]:
            # A mistake is best unlearnt in another setting than the one that taught it.
            entry = min(exposing, key=lambda e: (e.id in turns, e.id in habit.questions))
            return Pick(entry, "weak", habit)
    unasked = [entry for entry in entries if entry.id not in turns]
    shaky = {id for id, m in known.items() if not m.last.flawless and m.last.at + REST <= now}
    if weak := [entry for entry in unasked if entry.id in shaky]:
        return Pick(min(weak, key=urgency), "weak")
    if new := [entry for entry in unasked if entry.id not in known]:
        # A weak topic jumps the queue, though only for one question in three.
        behind = weak_topics(attempts) - {pick.entry.topic for pick in lately}
        new = [entry for entry in new if entry.topic in behind] or new
        return Pick(_gentlest(new, entries, known, sitting), "new")
    entry = min(unasked, key=urgency) if unasked else min(entries, key=lambda e: turns[e.id])
    return Pick(entry, "more practice")


def weak_topics(attempts: Sequence[Attempt]) -> set[str]:
    strengths: dict[str, list[float]] = {}
    for attempt in attempts:
        if attempt.first_tries:
            strengths.setdefault(attempt.topic, []).append(attempt.strength)
    recent = {topic: each[-RECENT:] for topic, each in strengths.items()}
    return {topic for topic, each in recent.items() if sum(each) / len(each) < PASS}


def _gentlest(
    new: Sequence[Entry],
    entries: Sequence[Entry],
    known: dict[str, Memory],
    sitting: Sitting,
) -> Entry:
    """Easier first, with the topics in turn and a numerical in every three."""
    tried = Counter(entry.topic for entry in entries if entry.id in known)
    mastered = Counter(
        (entry.topic, entry.kind)
        for entry in entries
        if entry.id in known and known[entry.id].last.flawless
    )
    turns = {pick.entry.topic: turn for turn, pick in enumerate(sitting.asked)}
    numerical_next = all(pick.entry.kind != "numerical" for pick in sitting.asked[-2:])

    def order(entry: Entry) -> tuple[int, ...]:
        earned = mastered[entry.topic, entry.kind] // TO_MOVE_UP
        return (
            max(LEVELS[entry.difficulty] - earned, 0),
            sitting.repeats_topic(entry),
            (entry.kind == "numerical") != numerical_next,
            turns.get(entry.topic, -1),
            tried[entry.topic],
            Stream(sitting.seed, "order", entry.id).below(2**32),
        )

    return min(new, key=order)
