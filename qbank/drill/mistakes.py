"""How often a student has made each mistake, and whether they still make it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from qbank.drill.attempt import Attempt
from qbank.marking.outcome import DERIVED

RECURS = 2
"""A mistake made in this many attempts is recurring."""
MENDED = 2
"""A mistake stops recurring once this many chances in a row to make it are passed up."""


class MistakeTally(Struct, frozen=True):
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
    """Every mistake that was made, commonest first.

    Two questions share a mistake only if they give it the same phrase as well as the same id.
    """
    found: dict[tuple[str, str], MistakeTally] = {}
    topics: dict[tuple[str, str], set[str]] = defaultdict(set)
    for attempt in attempts:
        made, traps = attempt.mistakes, set(_avoided(attempt))
        for key, tally in found.items():
            if tally.id.startswith(DERIVED):
                passed_up = attempt.question in tally.questions and attempt.flawless
            else:
                # A trap is logged by its id alone, which another topic may use for another mistake.
                passed_up = tally.id in traps and attempt.topic in topics[key]
            if passed_up and tally.id not in made:
                found[key] = replace(tally, avoided=tally.avoided + 1)
        for key in made.items():
            before = found.get(key, MistakeTally(*key, 0, ()))
            questions = tuple(dict.fromkeys((*before.questions, attempt.question)))
            found[key] = MistakeTally(*key, before.times + 1, questions)
            topics[key].add(attempt.topic)
    return sorted(found.values(), key=lambda tally: (-tally.times, tally.id))


def _avoided(attempt: Attempt) -> Iterator[str]:
    for answer in attempt.first_tries:
        if answer.credit == 1 and not answer.hints:
            yield from answer.traps.splitlines()
