"""Attempts at questions, from which the schedule and every report are worked out."""

from collections.abc import Iterable
from datetime import UTC, datetime
from fractions import Fraction
from secrets import token_hex
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

if TYPE_CHECKING:
    from qbank.marking.outcome import Mark
    from qbank.questions.variant.variant import Variant

MOST_HINTS = 3
HINT_COST = 0.2
"""The share of a part that a hint takes from its strength, though not from its marks."""


def now() -> datetime:
    return datetime.now(UTC)


class LoggedAnswer(Struct, frozen=True):
    at: Annotated[datetime, Meta(tz=True)]
    part: str
    typed: str
    status: str
    credit: Annotated[float, Meta(ge=0, le=1)]
    hints: Annotated[int, Meta(ge=0)] = 0
    step: bool = False
    """An intermediate quantity, asked on the way to a part. It carries no marks."""
    mistake: str = ""
    did: str = ""
    traps: str = ""
    """The ids of the mistakes that this part would have shown up, one a line."""


class Attempt(Struct, frozen=True):
    """One try at one question. The topic and title are stored in case the question is removed."""

    id: str
    mode: str
    question: str
    topic: str
    title: str
    parts: int
    answers: tuple[LoggedAnswer, ...] = ()

    @property
    def at(self) -> datetime:
        return self.answers[-1].at

    @property
    def first_tries(self) -> list[LoggedAnswer]:
        """The first answer to each part, which is the one that counts, as in an exam."""
        first: dict[str, LoggedAnswer] = {}
        for answer in self.answers:
            if not answer.step and answer.status != "pending":
                first.setdefault(answer.part, answer)
        return list(first.values())

    @property
    def marks(self) -> float:
        return sum(answer.credit for answer in self.first_tries)

    @property
    def strength(self) -> float:
        """How much of what was answered was known unaided, from 0 to 1."""
        tries = self.first_tries
        unaided = (a.credit * (1 - HINT_COST * min(a.hints, MOST_HINTS)) for a in tries)
        return sum(unaided) / len(tries) if tries else 0

    @property
    def flawless(self) -> bool:
        return self.strength == 1 and len(self.first_tries) == self.parts

    @property
    def mistakes(self) -> dict[str, str]:
        """The phrase for each mistake that was made, by the mistake's id."""
        return {answer.mistake: answer.did for answer in self.answers if answer.mistake}

    def self_marked(self, credit: Fraction) -> "Attempt":
        """A written question's one answer, with the share of the marks that its writer claims."""
        answer = replace(self.answers[-1], status="self-marked", credit=float(credit))
        return replace(self, answers=(answer,))


def share_of_marks(attempts: Iterable[Attempt]) -> float | None:
    """The mean share per question, so that a question with ten parts counts no more."""
    shares = [attempt.marks / len(tries) for attempt in attempts if (tries := attempt.first_tries)]
    return sum(shares) / len(shares) if shares else None


def begin(variant: "Variant", mode: str) -> Attempt:
    template = variant.template
    parts = len(variant.parts)
    return Attempt(token_hex(8), mode, template.id, template.topic, template.title, parts)


def logged_answer(
    variant: "Variant", mark: "Mark", hints: int = 0, *, step: bool = False
) -> LoggedAnswer:
    from qbank.questions.variant.keys import mistaken

    part = next(part for part in variant.parts if part.name == mark.part)
    return LoggedAnswer(
        at=now(),
        part=mark.part,
        typed=mark.typed,
        status=mark.status,
        credit=float(max(mark.credit, Fraction(0))),  # an exam may take marks off for a guess
        hints=hints,
        step=step,
        mistake=mark.mistake or "",
        did=mark.did,
        traps="\n".join(mistaken(variant, part)),
    )
