"""Why an answer is wrong: the mistakes that its author named. `slips` derives others."""

from functools import lru_cache

from qbank.marking.follow_through import Answered, could_round_to, inputs, overrides
from qbank.marking.kinds import agrees
from qbank.marking.outcome import Status
from qbank.questions.language.values import Names, Value, as_number
from qbank.questions.part import Part
from qbank.questions.template.graph import Mistake
from qbank.questions.template.template import Template
from qbank.questions.variant.evaluation import rework
from qbank.questions.variant.keys import mistake_values, mistaken
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, ends_within, rounded, within


def _gives(part: Part, answer: Value, value: Value) -> bool:
    """Whether the answer is this value, even if it is written to one place fewer than asked."""
    if agrees(part, answer, value):
        return True
    fewer = max(part.rules.places - 1, 0)
    if not (part.kind.decimal and isinstance(value, NUMBER)):
        return False
    if not ends_within(as_number(answer), fewer):
        return False
    # A single digit would fit by chance too often.
    return answer == rounded(value, fewer) and abs(value) * 10 ** max(fewer, 2) >= 10


def is_named_mistake(variant: Variant, part: Part, answer: Value) -> bool:
    """Whether one of the author's mistakes gives this answer, to all of the places asked."""
    return any(agrees(part, answer, value) for value in mistaken(variant, part).values())


def suspects(
    variant: Variant, part: Part, answer: Value, earlier: Answered, *, rightly_worked: bool
) -> dict[str, Value]:
    """Each named mistake that gives this answer, with the value that it gives.

    `rightly_worked` says that the answer was rightly worked from earlier wrong ones.
    """
    found = _fitting(variant, part, answer, earlier)
    if not found:
        return found
    used = inputs(variant, part, earlier)
    if rightly_worked:
        # This step was worked rightly, so only a mistake in the answers before it is to blame.
        return {id: value for id, value in found.items() if _explains(variant, id, used)}
    if part.kind.decimal:
        return {id: value for id, value in found.items() if not _ruled_out(variant, part, id, used)}
    return {id: value for id, value in found.items() if _borne_out(variant, part, id, used)}


def _ruled_out(variant: Variant, part: Part, id: str, used: Answered) -> bool:
    """Whether the mistake belongs to earlier parts, several of which were answered without it."""
    if part.step in variant.template.mistakes[id].formulas:
        return False
    right = [(source, mark) for source, mark in used if mark.status == "correct"]
    return sum(not _explains(variant, id, [answer]) for answer in right) > 1


def _borne_out(variant: Variant, part: Part, id: str, used: Answered) -> bool:
    """Whether the working shows the mistake too, as a letter or a count can fit it by chance."""
    mistake = variant.template.mistakes[id]
    if part.step in mistake.formulas:
        return True
    if not used:
        return part.kind.numeric or part.step in mistake.shows
    return _explains(variant, id, used)


def _explains(variant: Variant, id: str, used: Answered) -> bool:
    """Whether the mistake gives all of these answers."""
    return all(_gives(part, mark.carried(), _under(variant, part, id)) for part, mark in used)


def _under(variant: Variant, part: Part, id: str) -> Value:
    """The part's value when the mistake is made."""
    return mistake_values(variant, part).get(id, part.value)


@lru_cache(maxsize=4096)
def _mistakes_towards(template: Template, step: str) -> tuple[Mistake, ...]:
    """The mistakes that are made in this step or on the way to it."""
    needed = template.graph.leading_to([step])
    return tuple(each for each in template.mistakes.values() if needed & each.formulas.keys())


def _fitting(variant: Variant, part: Part, answer: Value, earlier: Answered) -> dict[str, Value]:
    """The mistakes that give the answer, made on the right values or on the student's own."""
    template, exact = variant.template, mistake_values(variant, part)
    needed, used = template.graph.leading_to([part.step]), inputs(variant, part, earlier)
    slipped = any(mark.status != "correct" and p.step in needed for p, mark in earlier)
    own: Names | None = None
    found = {}
    for mistake in _mistakes_towards(template, part.step):
        id, made_here = mistake.id, part.step in mistake.formulas
        # The cheapest tests come first, since the rest are not worked out once one fits.
        value = exact.get(id, part.value)
        if id in exact and _gives(part, answer, value) and not _passes_for_key(part, value):
            found[id] = value
        elif made_here:
            if used and (slipped or could_round_to(part, answer, value)):
                own = own or rework(template, variant.values, overrides(variant, used), only=needed)
                slip = variant.routes.slip(mistake, own)
                if (
                    slip
                    and _gives(part, answer, value := part.pick(slip))
                    and value != part.pick(own)
                ):
                    found[id] = value
        elif (
            id in exact
            and could_round_to(part, answer, value)
            and not _passes_for_key(part, value)
            and (slip := variant.routes.slip(mistake, variant.values))
        ):
            rounding = variant.routes.rounding(variant.setting.rules.places)
            value = part.pick(rework(template, variant.values, slip, rounding, needed))
            if _gives(part, answer, value):
                found[id] = value
    return found


def _passes_for_key(part: Part, value: Value) -> bool:
    return part.kind.decimal and isinstance(value, NUMBER) and agrees(part, value, part.value)


def is_chance(variant: Variant, part: Part, id: str, answers: Answered) -> bool:
    """Whether a mistake fits only a round number near the key, and would spoil right parts."""
    answer = next(mark.answer for other, mark in answers if other is part)
    if not (part.kind.numeric and isinstance(answer, NUMBER) and ends_within(answer, 1)):
        return False
    if not within(answer, part.number, 10 if ends_within(answer, 0) else 1):
        return False
    spoilt = 0
    for other, mark in answers:
        value = _under(variant, other, id)
        if other is part or not other.kind.numeric or _gives(other, other.value, value):
            continue
        if _gives(other, mark.carried(), value):
            return False
        spoilt += mark.status == "correct"
    # A small count fits by chance so often that one right part is enough to tell against it.
    return spoilt > (0 if part.kind.whole and abs(answer) < 10 else 1)


def likeliest(variant: Variant, ids: list[str], answers: Answered) -> str:
    """The mistake, among several that give one answer, that explains most of the other answers."""

    def explains(id: str) -> list[int]:
        # On a tie, a fit to the places asked beats one that needs coarser rounding.
        return [
            sum(fits(part, mark.carried(), _under(variant, part, id)) for part, mark in answers)
            for fits in (_gives, agrees)
        ]

    return ids[0] if len(ids) == 1 else max(ids, key=explains)


def remark(part: Part, status: Status) -> str:
    """Why an answer other than the key earns marks."""
    if status == "imprecise":
        return (
            f"The value is right, but too coarsely rounded: give {part.how}, in your working too."
        )
    if status == "follow-through":
        return (
            "This follows correctly from your earlier answer, so that slip costs marks only once."
        )
    if status == "repeated":
        return "This is the same slip as in an earlier part, so it costs less."
    return ""
