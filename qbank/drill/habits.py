"""The mistakes that a student keeps making, and draws in which they can be made again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from qbank.drill.attempt import Attempt

RECURS = 2
"""A mistake made in this many attempts is a habit."""
BROKEN = 2
"""A habit is broken by passing up this many chances in a row to make it."""


@dataclass(frozen=True)
class Habit:
    id: str
    did: str
    times: int
    questions: tuple[str, ...]
    avoided: int = 0
    """Attempts since it was last made that would have shown it up."""

    @property
    def recurring(self) -> bool:
        return self.times >= RECURS and self.avoided < BROKEN


def habits(attempts: Iterable[Attempt]) -> list[Habit]:
    """Every mistake that was made, commonest first."""
    found: dict[str, Habit] = {}
    for attempt in attempts:
        made = attempt.mistakes
        for id in set(_avoided(attempt)) & found.keys() - made.keys():
            found[id] = replace(found[id], avoided=found[id].avoided + 1)
        for id, did in made.items():
            before = found.get(id, Habit(id, did, 0, ()))
            questions = tuple(dict.fromkeys((*before.questions, attempt.question)))
            found[id] = Habit(id, did, before.times + 1, questions)
    return sorted(found.values(), key=lambda habit: (-habit.times, habit.id))


def _avoided(attempt: Attempt) -> Iterator[str]:
    for answer in attempt.first_tries:
        if answer.credit == 1 and not answer.hints:
            yield from answer.traps.splitlines()
