"""Marking one question: the one implementation behind the quiz, exams and `check`."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial

from msgspec.structs import replace

from qbank.marking.charge_once import reconsidered
from qbank.marking.diagnose import is_chance, likeliest, remark, suspects
from qbank.marking.follow_through import Answered, followed, steps_left
from qbank.marking.kinds import agrees, kind_of
from qbank.marking.outcome import Mark, Status, marked
from qbank.marking.read import Unreadable
from qbank.marking.read.notation import is_blank
from qbank.marking.vectors import spread_vectors
from qbank.questions.language.values import Value, as_number
from qbank.questions.part import Part
from qbank.questions.variant.keys import accepted, accepted_any_way, other_methods, routes_by_method
from qbank.questions.variant.prose import mistake_text, question_text
from qbank.questions.variant.routes import is_imprecise
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, from_units, ratio, rational, rounded

__all__ = ["Mark", "Marker", "Status", "accepted_text", "mark_question"]


def mark_question(
    variant: Variant, typed: Mapping[str, str], *, with_accepted: bool = True
) -> tuple[Mark, ...]:
    """A mark for each part. `typed` is by part name, and a part that it lacks is blank.

    The `accepted` text needs every rounding route, so leave it out where nobody will read it.
    """
    order = {name: position for position, name in enumerate(variant.template.graph.steps)}
    marker = Marker(variant)
    as_typed, typed = typed, spread_vectors(variant, typed)
    # Parts are marked in the order of the working, which is not always the order on the sheet.
    marks = {
        part.name: marker.mark(part, typed.get(part.name, ""))
        for part in sorted(variant.parts, key=lambda part: order.get(part.step, 0))
    }
    for part in variant.parts:
        suspected = marker.suspects.get(part.name, ())
        if ids := [id for id in suspected if not is_chance(variant, part, id, marker.answered)]:
            id = likeliest(variant, ids, marker.answered)
            did, why = variant.template.mistakes[id].did, mistake_text(variant, id, part.step)
            marks[part.name] = replace(marks[part.name], mistake=id, did=did, why=why)
    if any(mark.status == "wrong" and part.kind.numeric for part, mark in marker.answered):
        marks = reconsidered(variant, marks, typed, marker.rightly_worked)
    finished = []
    for part in variant.parts:
        mark = marks[part.name]
        value = None
        if part.kind.numeric and isinstance(mark.answer, NUMBER):
            value = rational(mark.answer)
        finished.append(
            Mark(
                part.name,
                as_typed.get(part.name) or typed.get(part.name, ""),
                mark.status,
                mark.credit,
                mark.read_as,
                accepted_text(variant, part, value) if with_accepted else "",
                mark.mistake,
                mark.why,
                value,
                mark.did,
            )
        )
    return tuple(finished)


class Marker:
    """One student's question while it is being marked, and what a kind may ask about it."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.answered: Answered = []
        """The parts so far that later ones can follow from."""
        self.suspects: dict[str, list[str]] = {}
        """By part, the mistakes that give its wrong answer. One is chosen when all are marked."""
        self.rightly_worked: set[str] = set()
        """The parts that were rightly worked from wrong answers, yet earn no follow-through."""

    def mark(self, part: Part, typed: str) -> Mark:
        if is_blank(typed):
            return marked(part, "blank")
        try:
            mark = kind_of(part).mark(part, typed, self)
        except Unreadable as reason:
            return marked(part, "unreadable", why=str(reason))
        if mark.answer is not None:
            self.answered.append((part, mark))
        return mark

    def wording(self, part: Part) -> str:
        """All that the student read before answering the part."""
        return f"{question_text(self.variant)} {part.prompt}"

    def judge(self, part: Part, answer: Value) -> Mark:
        """The best that a value earns: by the key, rounding, follow-through or another method."""
        if part.kind.numeric and answer == 0 and part.value != 0:
            # Zero earns nothing, even if rounding the steps or an earlier slip leads there.
            found = followed(self.variant, part, self.answered, partial(agrees, part, answer))
            if found and found[0] != "correct":
                self.rightly_worked.add(part.name)
            return marked(part, "wrong", answer=answer)
        mark = self._by_method(None, part, answer)
        if mark.status in ("correct", "follow-through"):
            return mark
        others = other_methods(self.variant, part)
        marks = (mark, *(self._by_method(other, part, answer) for other in others))
        return max(marks, key=lambda mark: mark.credit)

    def _by_method(self, method: int | None, part: Part, answer: Value) -> Mark:
        """The mark by one of `other_methods`, or by the usual method if that is None."""
        # The cheapest tests come first, so that the key itself needs no route worked out.
        if agrees(part, answer, part.value):
            return marked(part, "correct", answer=answer, unrounded=part.value)
        if method is None:
            variant, routes = self.variant, accepted(self.variant, part)[1:]
        else:
            variant = self.variant.other_methods[method]
            routes = routes_by_method(self.variant, part, method)
        for route in routes:
            if agrees(part, answer, route):
                return marked(part, "correct", answer=answer, unrounded=route)
        marks = []
        earlier = self.answered if method is None or self._has_other_method(part) else []
        if found := followed(variant, part, earlier, partial(agrees, part, answer)):
            status, result = found
            marks.append(marked(part, status, answer=answer, unrounded=result))
            if status == "correct":
                return marks[0]
            if status == "wrong":
                self.rightly_worked.add(part.name)
        if isinstance(answer, NUMBER) and is_imprecise(part, answer):
            marks.append(marked(part, "imprecise", answer=answer, unrounded=part.value))
        marks.append(marked(part, "wrong", answer=answer))
        return max(marks, key=lambda mark: mark.credit)

    def _has_other_method(self, part: Part) -> bool:
        """Whether the way from the earlier answers to the part can be worked by other formulas."""
        steps = self.variant.template.graph.steps
        return any(steps[name].others for name in steps_left(self.variant, part, self.answered))

    def explain(self, part: Part, mark: Mark) -> Mark:
        """A judged mark, with how its answer was read and why it earns what it does."""
        answer, unrounded, why = mark.carried(), mark.unrounded, ""
        if mark.status != "wrong":
            why = remark(part, mark.status)
        elif found := suspects(
            self.variant,
            part,
            answer,
            self.answered,
            rightly_worked=part.name in self.rightly_worked,
        ):
            self.suspects[part.name] = list(found)
            unrounded = next(iter(found.values()))
        read_as = kind_of(part).read_as(part, answer)
        return marked(
            part, mark.status, read_as=read_as, why=why, answer=answer, unrounded=unrounded
        )


def accepted_text(variant: Variant, part: Part, typed: Fraction | None) -> str:
    """The answers that earn full marks, among those written to the places asked."""
    if not part.kind.decimal:
        return part.answer
    places = part.rules.places
    stretches = []
    # Other methods are slow to work, and are of no interest to someone who has the key.
    has_key = typed is not None and agrees(part, typed, part.value)
    targets = (accepted if has_key else accepted_any_way)(variant, part)
    for first, last in _ranges(part, targets):
        if (not first or not last) and part.value != 0:  # zero earns nothing for such a key
            first, last = first or 1, last or -1
        stretches.append(" to ".join(from_units(units, places) for units in sorted({first, last})))
    return ", or ".join(dict.fromkeys(stretches))


def _ranges(part: Part, targets: Iterable[Value]) -> list[tuple[int, int]]:
    """The stretches of numbers that agree with any of the targets, in units of the last place."""
    rules, scale = part.rules, 10**part.rules.places
    found = []
    # Whole numbers are far quicker to work with than fractions.
    for target in map(as_number, targets):
        (top, bottom), (reach, over) = ratio(target), ratio(rules.margin(target))
        first = -((reach * bottom - top * over) * scale // (bottom * over))
        last = (top * over + reach * bottom) * scale // (bottom * over)
        if not rules.usual_margin:
            printed = int(rounded(target, rules.places) * scale)
            first, last = min(first, printed), max(last, printed)
        found.append((first, last))
    merged: list[tuple[int, int]] = []
    for first, last in sorted(found):
        if merged and first <= merged[-1][1] + 1:
            start, end = merged.pop()
            first, last = start, max(end, last)
        merged.append((first, last))
    return merged
