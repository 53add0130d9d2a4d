"""When each question is due, found by replaying the log through FSRS."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from fsrs import Card, Rating, Scheduler

from qbank.drill.attempt import Attempt

PASS = 0.6
"""A strength below this counts as not knowing the question."""
REST = timedelta(minutes=10)
"""How soon a failed question returns."""

# The exam is about a week away, so nothing waits longer than six days. Fuzz is random, and would
# give the same log another schedule at each replay. Learning steps would bring back a long
# numerical within minutes for one hint, so only a failure returns on the same day.
_FSRS = Scheduler(
    desired_retention=0.9,
    learning_steps=(),
    relearning_steps=(),
    maximum_interval=6,
    enable_fuzzing=False,
)


@dataclass(frozen=True)
class ReviewState:
    card: Card
    last: Attempt

    @property
    def due(self) -> datetime:
        return self.last.at + REST if rating(self.last) == Rating.Again else self.card.due


def rating(attempt: Attempt) -> Rating:
    """The FSRS rating of an attempt. It is never Easy, since a right answer may be a guess."""
    if attempt.flawless:
        return Rating.Good
    return Rating.Hard if attempt.strength >= PASS else Rating.Again


def recall(state: ReviewState, at: datetime) -> float:
    """The share of a question expected to be known then: its last strength, less forgetting."""
    last = state.last
    known = last.strength * min(len(last.first_tries) / last.parts, 1)
    return known * _FSRS.get_card_retrievability(state.card, at.astimezone(UTC))


def review_states(attempts: Iterable[Attempt]) -> dict[str, ReviewState]:
    """The state of each question tried, by its id. `attempts` must be oldest first."""
    known: dict[str, ReviewState] = {}
    for attempt in attempts:
        if attempt.first_tries:
            before, at = known.get(attempt.question), attempt.at.astimezone(UTC)
            card = before.card if before else Card(card_id=0, due=at)
            known[attempt.question] = ReviewState(
                _FSRS.review_card(card, rating(attempt), at)[0], attempt
            )
    return known
