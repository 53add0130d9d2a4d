"""Why an answer is wrong: a named mistake if one fits, or else a common kind of slip."""

from collections.abc import Iterator, Mapping

from qbank.marking.compare import agrees
from qbank.marking.follow_through import inputs, overrides, results
from qbank.marking.outcome import Answer
from qbank.questions.language.values import Value
from qbank.questions.variant.evaluation import rework
from qbank.questions.variant.keys import accepted
from qbank.questions.variant.part import DECIMAL, NUMERIC, Part
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, divide, rounded


def _gives(part: Part, answer: Value, value: Value) -> bool:
    if agrees(part, answer, value):
        return True
    coarse = part.kind in DECIMAL and isinstance(value, NUMBER) and abs(value) * 10 >= 1
    return coarse and answer == rounded(value, max(part.rules.places - 1, 0))


def suspects(
    variant: Variant, part: Part, answer: Value, earlier: Mapping[str, Answer]
) -> dict[str, Value]:
    """Each named mistake that gives this answer, with the value that it gives."""
    found = {}
    for id, value in _mistaken_values(variant, part, earlier):
        if id not in found and _gives(part, answer, value):
            found[id] = value
    used = inputs(variant, part, earlier) if found else []
    slipped = any(one.status != "correct" for one in used)
    if slipped and any(agrees(part, answer, own) for own in results(variant, part, used)):
        # This step was worked rightly, so only a mistake in the answers before it is to blame.
        return {id: value for id, value in found.items() if _explains(variant, id, used)}
    if part.kind in DECIMAL:
        return found
    return {id: value for id, value in found.items() if _borne_out(variant, part, id, used)}


def _borne_out(variant: Variant, part: Part, id: str, used: list[Answer]) -> bool:
    """A letter or a small count can fit a mistake by chance, so the working must agree."""
    mistake = variant.template.mistakes[id]
    if part.step in mistake.formulas:
        return True
    if not used:
        return part.kind in NUMERIC or part.step in mistake.shows
    return _explains(variant, id, used)


def _explains(variant: Variant, id: str, used: list[Answer]) -> bool:
    values = variant.routes.mistaken.get(id, variant.values)
    return all(_gives(answer.part, answer.value, answer.part.pick(values)) for answer in used)


def _mistaken_values(
    variant: Variant, part: Part, earlier: Mapping[str, Answer]
) -> Iterator[tuple[str, Value]]:
    """Made on the right values, exactly or with rounding, or on the student's own."""
    template, routes = variant.template, variant.routes
    needed = template.graph.leading_to([part.step])
    relevant = [m for m in template.mistakes.values() if not needed.isdisjoint(m.formulas)]
    if not relevant:
        return
    rounding = routes.rounding(variant.setting.rules.places)
    own = overrides(variant, inputs(variant, part, earlier))
    theirs = rework(template, variant.values, own, only=needed) if own else variant.values
    for mistake in relevant:
        if mistake.id in routes.slips:
            slip = routes.slips[mistake.id]
            value = part.pick(rework(template, variant.values, slip, only=needed))
            decimal = part.kind in DECIMAL and isinstance(value, NUMBER)
            if value != part.value and not (decimal and agrees(part, value, part.value)):
                yield mistake.id, value
                if part.step not in slip:
                    yield (
                        mistake.id,
                        part.pick(rework(template, variant.values, slip, rounding, needed)),
                    )
        if own and part.step in mistake.formulas and (on_own := routes.slip(mistake, theirs)):
            value = part.pick(on_own)
            if value != part.pick(theirs):
                yield mistake.id, value


def likeliest(variant: Variant, ids: list[str], answers: Mapping[str, Answer]) -> str:
    """Of mistakes that give one answer, that which accounts for most of the others."""

    def explains(id: str) -> list[int]:
        values = variant.routes.mistaken.get(id, variant.values)
        # On a tie, a fit to the places asked beats one that needs coarser rounding.
        return [
            sum(fits(a.part, a.value, a.part.pick(values)) for a in answers.values())
            for fits in (_gives, agrees)
        ]

    return ids[0] if len(ids) == 1 else max(ids, key=explains)


def slip_in_words(variant: Variant, part: Part, answer: Value) -> str:
    if part.kind not in NUMERIC or answer == 0:
        return ""
    right = accepted(variant, part)
    if any(agrees(part, -answer, value) for value in right):
        return "The size is right, but check the sign."
    if part.kind not in DECIMAL:
        return ""
    places = part.rules.places
    if any(answer == rounded(part.value, fewer) for fewer in range(places)):
        return f"Too few digits: give {part.how}."
    if any(agrees(part, divide(answer, scale), part.value) for scale in (10, 100, 1000)):
        return "The digits are right, but check the decimal point."
    for other in variant.parts:
        if other.kind in DECIMAL and other is not part and agrees(other, answer, other.value):
            return "This is the answer to another part: check what is asked."
    if abs(answer - part.value) <= 5 * part.rules.margin(abs(rounded(part.value, places))):
        return "Close, but outside the tolerance: keep more digits in your working."
    return ""
