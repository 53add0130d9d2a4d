"""When each question is due, found by replaying the log through FSRS."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from qbank.drill.attempt import Attempt

if TYPE_CHECKING:
    from fsrs import Card, Scheduler

PASS = 0.6
"""A strength below this counts as not knowing the question."""
REST = timedelta(minutes=10)
"""How soon a failed question returns."""


@cache
def _scheduler() -> "Scheduler":
    from fsrs import Scheduler

    # The exam is about a week away, so nothing waits longer than six days. Fuzz is random, and
    # would give the same log another schedule at each replay. Learning steps would bring back a
    # long numerical within minutes for one hint, so only a failure returns on the same day.
    return Scheduler(
        desired_retention=0.9,
        learning_steps=(),
        relearning_steps=(),
        maximum_interval=6,
        enable_fuzzing=False,
    )


class ReviewState(Struct, frozen=True):
    card: "Card"
    last: Attempt

    @property
    def due(self) -> datetime:
        return self.last.at + REST if self.last.strength < PASS else self.card.due


def _after(attempt: Attempt, before: ReviewState | None) -> ReviewState:
    """The state after an attempt. None is rated Easy, since a right answer may be a guess."""
    from fsrs import Card, Rating

    if attempt.flawless:
        rating = Rating.Good
    else:
        rating = Rating.Hard if attempt.strength >= PASS else Rating.Again
    at = attempt.at.astimezone(UTC)
    card = before.card if before else Card(card_id=0, due=at)
    return ReviewState(_scheduler().review_card(card, rating, at)[0], attempt)


def recall(state: ReviewState, at: datetime) -> float:
    """The share of a question expected to be known then: its last strength, less forgetting."""
    last = state.last
    known = last.strength * min(len(last.first_tries) / last.parts, 1)
    return known * _scheduler().get_card_retrievability(state.card, at.astimezone(UTC))


def review_states(attempts: Iterable[Attempt]) -> dict[str, ReviewState]:
    """The state of each question tried, by its id. `attempts` must be oldest first."""
    known: dict[str, ReviewState] = {}
    for attempt in attempts:
        if attempt.first_tries:
            known[attempt.question] = _after(attempt, known.get(attempt.question))
    return known
