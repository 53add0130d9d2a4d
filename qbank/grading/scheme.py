"""What each part is worth, and which parts count, once some are void or optional."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import lcm

from msgspec import structs

from qbank.exams.record import Blueprint
from qbank.exams.sheet import FrozenQuestion, IssuedPart, SetQuestion
from qbank.grading.results import PartResult

Question = tuple[PartResult, ...]


def total(marks: Iterable[Fraction]) -> Fraction:
    """The sum, added over one denominator, which is several times quicker than `sum`."""
    top, bottom = 0, 1
    for mark in marks:
        p, q = mark.as_integer_ratio()
        common = lcm(bottom, q)
        top, bottom = top * (common // bottom) + p * (common // q), common
    return Fraction(top, bottom)


@dataclass(frozen=True)
class MarkScheme:
    blueprint: Blueprint
    void: tuple[str, ...] = ()

    def answer_any(self, at: int) -> int | None:
        """How many count in the section of the question at this position, if not all."""
        return self.blueprint.exam.sections[self.blueprint.slots[at].section].answer_any

    def question(self, at: int, frozen: FrozenQuestion) -> SetQuestion:
        """The question at a position from 0, with its parts' marks as they now stand."""
        question = self.blueprint.question(at, frozen)
        return replace(question, issued=self.worth(at, question.issued))

    def worth(self, at: int, issued: Sequence[IssuedPart]) -> tuple[IssuedPart, ...]:
        """The parts with the voids applied.

        Optional questions must stay equal, so in those the other parts take a void part's marks.
        """
        parts = [
            structs.replace(part, void=True) if part.label in self.void else part for part in issued
        ]
        if self.answer_any(at) and (left := total(part.marks for part in parts if not part.void)):
            scale = total(part.marks for part in parts) / left
            parts = [
                part if part.void else structs.replace(part, marks=part.marks * scale)
                for part in parts
            ]
        return tuple(parts)

    def counted(self, questions: Sequence[Question]) -> tuple[PartResult, ...]:
        """All the parts, of which those outside the student's best questions no longer count."""
        optional: dict[int, list[int]] = defaultdict(list)
        for at, slot in enumerate(self.blueprint.slots):
            if self.answer_any(at):
                optional[slot.section].append(at)
        results = list(questions)
        for section in optional.values():
            live = [at for at in section if not all(part.void for part in questions[at])]
            # Whoever chose a void question must not be left an answer short.
            wanted = max((self.answer_any(section[0]) or 0) - (len(section) - len(live)), 0)
            live.sort(key=lambda at: _merit(questions[at]), reverse=True)
            best = [questions[at] for at in live[:wanted]]
            for at in live[wanted:]:
                results[at] = _not_counted(questions[at], best)
        return tuple(part for question in results for part in question)


def _merit(question: Question) -> tuple[Fraction, bool]:
    """The order of optional questions: by score, then attempted before blank."""
    score = total(part.score for part in question if not part.void)
    return score, any(part.status != "blank" and not part.unseen for part in question)


def _not_counted(question: Question, best: Sequence[Question]) -> Question:
    """A surplus question. Nobody need look for it on paper if it was plainly not chosen.

    That is so if it could not beat the best, or if the student typed the essays that they chose.
    """
    most = total(part.max for part in question if not part.void)
    beaten = all(_merit(other)[0] >= most for other in best)
    typed = all(any(part.by_hand and part.typed.strip("-") for part in other) for other in best)
    not_chosen = beaten or (typed and not any(part.typed for part in question))
    return tuple(
        structs.replace(part, counts=False, unseen=False, status="blank")
        if part.unseen and not_chosen
        else structs.replace(part, counts=False)
        for part in question
    )
