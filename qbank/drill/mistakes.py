"""How often a student has made each mistake, and whether they still make it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from qbank.drill.attempt import Attempt

RECURS = 2
"""A mistake made in this many attempts is recurring."""
MENDED = 2
"""A mistake stops recurring once this many chances in a row to make it are passed up."""


@dataclass(frozen=True)
class MistakeTally:
    id: str
    did: str
    times: int
    questions: tuple[str, ...]
    avoided: int = 0
    """Attempts since it was last made that would have shown it up."""

    @property
    def recurring(self) -> bool:
        return self.times >= RECURS and self.avoided < MENDED


def tally_mistakes(attempts: Iterable[Attempt]) -> list[MistakeTally]:
    """Every mistake that was made, commonest first."""
    found: dict[str, MistakeTally] = {}
    for attempt in attempts:
        made = attempt.mistakes
        for id in set(_avoided(attempt)) & found.keys() - made.keys():
            found[id] = replace(found[id], avoided=found[id].avoided + 1)
        for id, did in made.items():
            before = found.get(id, MistakeTally(id, did, 0, ()))
            questions = tuple(dict.fromkeys((*before.questions, attempt.question)))
            found[id] = MistakeTally(id, did, before.times + 1, questions)
    return sorted(found.values(), key=lambda tally: (-tally.times, tally.id))


def _avoided(attempt: Attempt) -> Iterator[str]:
    for answer in attempt.first_tries:
        if answer.credit == 1 and not answer.hints:
            yield from answer.traps.splitlines()
