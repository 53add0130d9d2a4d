"""What each part is worth, and which parts count, once some are void or optional."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from math import lcm

from msgspec import structs

from qbank.exams.record import Blueprint
from qbank.exams.sheet import FrozenQuestion, IssuedPart, SetQuestion
from qbank.grading.results import MANUAL, PartResult
from qbank.submissions.scanned import BLANK

Question = tuple[PartResult, ...]


def total(marks: Iterable[Fraction]) -> Fraction:
    """The sum, added over one denominator, which is several times quicker than `sum`."""
    top, bottom = 0, 1
    for mark in marks:
        p, q = mark.as_integer_ratio()
        if q == bottom:
            top += p
        else:
            common = lcm(bottom, q)
            top, bottom = top * (common // bottom) + p * (common // q), common
    return Fraction(top, bottom)


def as_float(number: Fraction) -> float:
    """`float(number)`, in a third of the time."""
    top, bottom = number.as_integer_ratio()
    return top / bottom


VOID_IN_A_CHOICE = (
    "Among optional questions, a void part's marks go to the rest of its question, and a void "
    "question means that one fewer counts."
)


@dataclass(frozen=True)
class MarkScheme:
    blueprint: Blueprint
    void: tuple[str, ...] = ()

    def answer_any(self, at: int) -> int | None:
        """How many count in the section of the question at this position, if not all."""
        return self.blueprint.exam.sections[self.blueprint.slots[at].section].answer_any

    def question(self, at: int, sheet: Sequence[FrozenQuestion]) -> SetQuestion:
        """The question at a position from 0, with its parts' marks as they now stand."""
        return replace(self.blueprint.question(at, sheet[at]), issued=self.worth(at, sheet))

    def as_now_worth(self, questions: Sequence[SetQuestion]) -> Iterator[SetQuestion]:
        """A whole sheet's questions, with their parts' marks as they now stand."""
        sheet = [question.issued for question in questions]
        for at, question in enumerate(questions):
            parts = self._worth(at, sheet)
            yield question if parts is question.issued else replace(question, issued=parts)

    def worth(self, at: int, sheet: Sequence[FrozenQuestion]) -> tuple[IssuedPart, ...]:
        """The parts at a position of the sheet, with the voids applied."""
        return self._worth(at, [question.parts for question in sheet])

    def _worth(self, at: int, sheet: Sequence[tuple[IssuedPart, ...]]) -> tuple[IssuedPart, ...]:
        parts = self._voided(sheet[at])
        if not self.answer_any(at):
            return parts
        # Optional questions must stay equal, so in those the other parts take a void part's marks,
        # whichever sub-question they are in.
        slots = self.blueprint.whole_question(at)
        whole = [part for other in slots for part in self._voided(sheet[other])]
        left = total(part.marks for part in whole if not part.void)
        if not left or not any(part.void for part in whole):
            return parts
        scale = total(part.marks for part in whole) / left
        return tuple(
            part if part.void else structs.replace(part, marks=part.marks * scale) for part in parts
        )

    def _voided(self, parts: tuple[IssuedPart, ...]) -> tuple[IssuedPart, ...]:
        if not self.void:
            return parts
        return tuple(
            structs.replace(part, void=True) if part.label in self.void else part for part in parts
        )

    def counted(self, slots: Sequence[Question]) -> tuple[PartResult, ...]:
        """All the parts, of which those outside the student's best questions no longer count.

        `slots` has the results of each question or sub-question. Only whole questions compete.
        """
        if not any(section.answer_any for section in self.blueprint.exam.sections):
            return tuple(chain.from_iterable(slots))
        questions: dict[int, Question] = defaultdict(tuple)
        optional: dict[int, list[int]] = defaultdict(list)
        for at, slot in enumerate(self.blueprint.slots):
            number = self.blueprint.number(at)
            questions[number] += slots[at]
            if self.answer_any(at) and not slot.sub:
                optional[slot.section].append(number)
        surplus: dict[int, list[Question]] = {}
        for section, numbers in optional.items():
            live = [n for n in numbers if not all(part.void for part in questions[n])]
            to_answer = self.blueprint.exam.sections[section].answer_any or 0
            # Whoever chose a void question must not be left an answer short.
            wanted = max(to_answer - (len(numbers) - len(live)), 0)
            live.sort(key=lambda n: _merit(questions[n]), reverse=True)
            surplus |= {number: [questions[n] for n in live[:wanted]] for number in live[wanted:]}
        marked_on_paper = bool(surplus) and all(
            part.void or _marked_on_paper(part)
            for number, question in questions.items()
            if number not in surplus
            for part in question
        )
        for number, best in surplus.items():
            questions[number] = _not_counted(questions[number], best, marked_on_paper)
        return tuple(part for question in questions.values() for part in question)


def _merit(question: Question) -> tuple[Fraction, bool]:
    """The order of optional questions: by score, then attempted before blank."""
    score = total(part.score for part in question if not part.void)
    return score, any(part.status != "blank" and not part.unseen for part in question)


def _marked_on_paper(part: PartResult) -> bool:
    return not part.typed and (part.status == MANUAL or part.reading == BLANK)


def _is_typed_essay(part: PartResult) -> bool:
    return part.by_hand and not part.pictures and bool(part.typed.strip("-"))


def _not_counted(question: Question, best: Sequence[Question], marked_on_paper: bool) -> Question:
    """A surplus question. Nobody need look for it on paper if it was plainly not chosen.

    That is so if it could not beat the best, if the student typed the essays that they chose, or
    if a person has marked a full paper's worth of their other questions and none of this one.
    """
    live = [part for part in question if not part.void]
    most = total(part.max if part.awaits_review else part.score for part in live)
    beaten = all(_merit(other)[0] >= most for other in best)
    typed = all(any(_is_typed_essay(part) for part in other) for other in best)
    # A question that was struck through with dashes is no sign that the student chose no other.
    attempted = all(any(part.status != "blank" for part in other) for other in best)
    not_chosen = (
        beaten
        or (typed and not any(part.typed for part in question))
        or (marked_on_paper and attempted and all(part.unseen for part in live))
    )
    return tuple(
        structs.replace(part, counts=False, unseen=False, status="blank")
        if part.unseen and not_chosen
        else structs.replace(part, counts=False)
        for part in question
    )
