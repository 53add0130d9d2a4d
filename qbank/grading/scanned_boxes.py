"""The rule for scanned boxes: a machine's reading may give marks, and never takes them."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec import structs

from qbank.exams.sheet import SetQuestion
from qbank.grading.results import AWAITING, MANUAL, PartResult
from qbank.marking.mark import Mark, Status
from qbank.questions.part import Part
from qbank.submissions.scanned import BoxState, ScannedBox

# None of these says whether the suggestion is right, so that a person reads the box blind too.
_WHY: dict[BoxState, str] = {
    "read": "A person has yet to confirm how this box was read.",
    "empty": "This box looks empty. A person has yet to confirm that.",
    "corrected": "Something in this box looks changed, so a person must read it.",
    "unclear": "This box could not be read with any confidence, so a person must read it.",
    "essay": "A written answer, which a person marks.",
}


def unconfirmed(box: ScannedBox, part: Part, mark: Mark) -> Mark:
    """The mark of a suggestion: as it is if it stands, and otherwise none until a person looks."""
    if box.state == "read" and mark.credit == 1 and _is_sure_enough(box, part, mark):
        return mark
    status: Status = "pending" if part.kind.by_hand else "unreadable"
    return Mark(part.name, mark.typed, status, Fraction(0), why=_WHY[box.state])


def _is_sure_enough(box: ScannedBox, part: Part, mark: Mark) -> bool:
    from qbank.scans.handwriting import Content, Reading, chance_of_match, stands

    tolerance = 0.0
    if part.kind.decimal and mark.value:
        tolerance = float(part.rules.margin(mark.value) / abs(mark.value))
    reading = Reading(Content.NUMBER, box.suggestion, box.confidence)
    return stands(reading, chance_of_match(box.suggestion, tolerance))


def with_readings_needed(
    question: SetQuestion, results: Sequence[PartResult]
) -> tuple[PartResult, ...]:
    """The results, with each unread box held that a later part might follow through from.

    A box that is void, or was given a mark, would otherwise never be read.
    """
    pairs = list(zip(question.variant.parts, results, strict=True))
    short = [
        part.step
        for part, result in pairs
        if part.step and result.status in ("wrong", "imprecise") and not result.void
    ]

    def is_needed(part: Part, result: PartResult) -> bool:
        unread = result.pictures and not result.reading and result.automatic_status in AWAITING
        if not (unread and (result.void or result.status == MANUAL)):
            return False
        return any(part.step in question.variant.template.graph.ancestors[step] for step in short)

    return tuple(
        structs.replace(result, reading_needed=True) if is_needed(part, result) else result
        for part, result in pairs
    )
