"""Marking one question: the one implementation behind the quiz, exams and `check`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from qbank.marking.compare import agrees, ranges
from qbank.marking.concepts import Verdict, judge_concept
from qbank.marking.diagnose import likeliest, slip_in_words, suspects
from qbank.marking.formulas import judge_formula
from qbank.marking.judge import judge
from qbank.marking.outcome import Answer, Mark, Status, credit
from qbank.marking.read.number import Unreadable, is_blank
from qbank.questions.text.prose import mistake_text
from qbank.questions.variant.keys import accepted, accepted_any_way
from qbank.questions.variant.part import DECIMAL, NUMERIC, Part
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import fixed, plain, rational

__all__ = ["Mark", "Status", "mark_question"]

_FOLLOWS = "This follows correctly from your earlier answer, so that slip costs marks only once."


def mark_question(variant: Variant, typed: Mapping[str, str]) -> tuple[Mark, ...]:
    """A mark for each part. `typed` is by part name, and a part that it lacks is blank."""
    order = {name: position for position, name in enumerate(variant.template.graph.steps)}
    marks: dict[str, Mark] = {}
    answers: dict[str, Answer] = {}
    causes: dict[str, list[str]] = {}
    # In the order of the working, which is not always the order on the sheet.
    for part in sorted(variant.parts, key=lambda part: order.get(part.step, 0)):
        text = typed.get(part.name, "")
        try:
            if is_blank(text) or part.kind == "written":
                marks[part.name] = _mark(
                    variant, part, text, "blank" if is_blank(text) else "pending"
                )
            elif part.kind == "formula":
                status, mistake, carried, too_few = judge_formula(variant, part, text, answers)
                why = f"Too few digits: give {part.how}." if too_few else _remark(part, status)
                why = mistake_text(variant, mistake, part.step) if mistake else why
                verdict = Verdict(status == "correct", "", why, mistake)
                marks[part.name] = _mark(variant, part, text, status, verdict)
                answers |= {part.name: carried} if carried else {}
            elif part.step:
                answer = judge(variant, part, text.strip(), answers)
                if answer.status == "wrong" and (
                    found := suspects(variant, part, answer.value, answers)
                ):
                    causes[part.name] = list(found)
                    answer = replace(answer, unrounded=next(iter(found.values())))
                answers[part.name] = answer
            else:
                verdict = judge_concept(part, text)
                status = "correct" if verdict.right else "wrong"
                marks[part.name] = _mark(variant, part, text, status, verdict)
        except Unreadable as reason:
            marks[part.name] = _mark(
                variant, part, text, "unreadable", Verdict(False, "", str(reason))
            )
    for name, answer in answers.items():
        if name not in marks:
            mistake = likeliest(variant, causes[name], answers) if name in causes else None
            marks[name] = _explained(variant, answer, typed[name], mistake)
    return tuple(marks[part.name] for part in variant.parts)


def _mark(
    variant: Variant,
    part: Part,
    typed: str,
    status: Status,
    verdict: Verdict | None = None,
    value: Fraction | None = None,
) -> Mark:
    _, read_as, why, mistake = verdict or Verdict(False, "")
    share = credit(part.rules, status)
    return Mark(
        part.name,
        typed,
        status,
        share,
        read_as,
        _accepted(variant, part, value),
        mistake,
        why,
        value,
    )


def _remark(part: Part, status: Status) -> str:
    """Why an answer other than the key earns marks."""
    if status == "imprecise":
        return f"The value is right, but too coarsely rounded: give {part.how}."
    return _FOLLOWS if status == "follow-through" else ""


def _explained(variant: Variant, answer: Answer, typed: str, mistake: str | None) -> Mark:
    part = answer.part
    if mistake:
        why = mistake_text(variant, mistake, part.step)
    elif answer.status == "wrong":
        why = slip_in_words(variant, part, answer.value)
    else:
        why = _remark(part, answer.status)
    if part.kind in NUMERIC:
        places = part.rules.places_for(answer.value)
        read_as, value = plain(answer.value, places + 3), rational(answer.value)
    else:
        chosen = (o.letter or o.text for o in part.options if o.value == answer.value)
        read_as, value = next(chosen, ""), None
    return _mark(variant, part, typed, answer.status, Verdict(False, read_as, why, mistake), value)


def _accepted(variant: Variant, part: Part, typed: Fraction | None) -> str:
    """The answers that earn full marks, among those written to the places asked."""
    if part.kind not in DECIMAL:
        return part.answer
    places = part.rules.places
    scale = 10**places
    stretches = []
    # Other methods are slow to work, and are of no interest to someone who has the key.
    has_key = typed is not None and agrees(part, typed, part.value)
    for low, high in ranges(part, (accepted if has_key else accepted_any_way)(variant, part)):
        first, last = math.ceil(low * scale), math.floor(high * scale)
        if part.value != 0:  # zero earns nothing for a key that is not zero
            first, last = first or 1, last or -1
        ends = (fixed(Fraction(units, scale), places) for units in sorted({first, last}))
        stretches.append(" to ".join(ends))
    return ", or ".join(dict.fromkeys(stretches))
