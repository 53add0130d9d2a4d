"""Marking one question: the one implementation behind the quiz, exams and `check`."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from itertools import chain
from operator import attrgetter

from msgspec.structs import replace

from qbank.marking.charge_once import reconsidered
from qbank.marking.diagnose import is_chance, is_named_mistake, likeliest, remark, suspects
from qbank.marking.follow_through import (
    Answered,
    could_round_to,
    followed,
    inputs,
    is_fed,
    steps_left,
)
from qbank.marking.kinds import agrees, kind_of
from qbank.marking.outcome import Mark, Status, marked
from qbank.marking.read import Unreadable
from qbank.marking.read.notation import is_blank
from qbank.marking.vectors import spread_vectors
from qbank.questions.language.values import Missing, Value, as_number
from qbank.questions.part import Part
from qbank.questions.template.template import Template
from qbank.questions.variant.keys import (
    accepted,
    accepted_any_way,
    other_methods,
    routes_by_method,
)
from qbank.questions.variant.prose import mistake_text, question_text
from qbank.questions.variant.routes import MOST_DRIFT, is_imprecise
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, Number, ends_within, from_units, rational, rounded, within

__all__ = ["Mark", "Marker", "Status", "accepted_text", "mark_question"]

_COSTLY = ("wrong", "imprecise")
_FAIRLY_ROUNDED = "Rounding on the way has moved this a little, which is allowed."


def mark_question(
    variant: Variant, typed: Mapping[str, str], *, with_accepted: bool = True
) -> tuple[Mark, ...]:
    """A mark for each part. `typed` is by part name, and a part that it lacks is blank.

    The `accepted` text needs every rounding route, so leave it out where nobody will read it.
    """
    as_typed, typed = typed, spread_vectors(variant, typed)
    marks = _marks(variant, typed)
    if variant.setting.wider_credit:
        marks = _following_last_sides(variant, typed, marks, "correct")
        marks = _following_last_sides(variant, typed, marks, "unreadable")
    finished = []
    for part in variant.parts:
        name, mark = part.name, marks[part.name]
        answer, has_key = mark.answer, mark.status == "correct" and mark.unrounded is part.value
        finished.append(
            Mark(
                name,
                as_typed.get(name) or typed.get(name, ""),
                mark.status,
                mark.credit,
                mark.read_as,
                accepted_text(variant, part, has_key=has_key) if with_accepted else "",
                mark.mistake,
                mark.why,
                rational(answer) if part.kind.numeric and isinstance(answer, NUMBER) else None,
                mark.did,
            )
        )
    return tuple(finished)


def _marks(variant: Variant, typed: Mapping[str, str]) -> dict[str, Mark]:
    """Each part's mark by its name, in the order of the working."""
    marker, order = Marker(variant), _order_of_steps(variant.template)
    # Parts are marked in the order of the working, which is not always the order on the sheet.
    marks = {
        part.name: marker.mark(part, typed.get(part.name, ""))
        for part in sorted(variant.parts, key=lambda part: order.get(part.step, 0))
    }
    for part, suspected in marker.suspects.values():
        if ids := [id for id in suspected if not is_chance(variant, part, id, marker.answered)]:
            id = likeliest(variant, ids, marker.answered)
            did, why = variant.template.mistakes[id].did, mistake_text(variant, id, part.step)
            marks[part.name] = replace(marks[part.name], mistake=id, did=did, why=why)
    costly = (part.kind for part in variant.parts if marks[part.name].status in _COSTLY)
    if any(kind.numeric or kind.symbolic for kind in costly):
        marks = reconsidered(variant, marks, typed, marker.rightly_worked)
    return marks


def _following_last_sides(
    variant: Variant, typed: Mapping[str, str], marks: dict[str, Mark], status: Status
) -> dict[str, Mark]:
    """The marks that follow through from the last side of each equation that has this status.

    Otherwise showing the working, as in `248/148 = 1.68` or `6+4+15 = 26`, would cost more than
    writing only the result.
    """
    last_sides = {
        name: text.rpartition("=")[2]
        for name, text in typed.items()
        if "=" in text and name in marks and marks[name].status == status
    }
    if not last_sides or not any(mark.status in _COSTLY for mark in marks.values()):
        return marks
    other = _marks(variant, {**typed, **last_sides})
    following = [
        name
        for name, mark in marks.items()
        if mark.status in _COSTLY and other[name].status == "follow-through"
    ]
    # If the equation lost nothing, its rounding is charged in the first part that it moved.
    return marks | {
        name: other[name] for name in (following[1:] if status == "correct" else following)
    }


@lru_cache(maxsize=1024)
def _order_of_steps(template: Template) -> dict[str, int]:
    return {name: position for position, name in enumerate(template.graph.steps)}


class Marker:
    """One student's question while it is being marked, and what a kind may ask about it."""

    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        self.answered: Answered = []
        """The parts so far that later ones can follow from."""
        self.suspects: dict[str, tuple[Part, list[str]]] = {}
        """By part, the mistakes that give its wrong answer. One is chosen when all are marked."""
        self.rightly_worked: set[str] = set()
        """The parts that were rightly worked from wrong answers, yet earn no follow-through."""
        self._typed = ""
        """The text of the answer that is being marked."""

    def mark(self, part: Part, typed: str) -> Mark:
        self._typed = typed
        if is_blank(typed):
            return marked(part, "blank")
        if isinstance(part.value, Missing):
            return marked(part, "unreadable", why="This part has no answer for these numbers.")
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
        # The cheapest tests come first, so that the key itself needs no route worked out.
        if agrees(part, answer, part.value):
            return marked(part, "correct", answer=answer, unrounded=part.value)
        wrong = marked(part, "wrong", answer=answer)
        if part.kind.numeric and answer == 0 and part.value != 0:
            # Zero earns nothing, even if rounding the steps or an earlier slip leads there.
            found = followed(self.variant, part, self.answered, partial(agrees, part, answer))
            if found and found[0] != "correct":
                self.rightly_worked.add(part.name)
            return wrong
        worked = self._by_method(None, part, answer)
        if worked and worked.status == "correct":
            return worked
        marks = [worked] if worked else []
        if isinstance(answer, NUMBER) and is_imprecise(part, answer):
            marks.append(marked(part, "imprecise", answer=answer, unrounded=part.value))
        best = max([*marks, wrong], key=attrgetter("credit"))
        if best.status != "follow-through":
            for method in other_methods(self.variant, part):
                other = self._by_method(method, part, answer)
                if other and other.credit > best.credit:
                    best = other
        if best.status in _COSTLY and part.kind.decimal and self.variant.setting.wider_credit:
            if self._is_fairly_rounded(part, wrong):
                return marked(part, "correct", answer=answer, why=_FAIRLY_ROUNDED)
            if best.status == "wrong" and self._follows_imprecisely(part, as_number(answer)):
                why = f"This follows from your earlier answer, but is too short: give {part.how}."
                return marked(part, "imprecise", answer=answer, why=why)
        return best

    def _is_fairly_rounded(self, part: Part, mark: Mark) -> bool:
        """Whether a near miss comes of rounding inside a step, such as a square root's value."""
        variant, answer, key = self.variant, as_number(mark.answer), part.number
        if not could_round_to(part, answer, key):  # This is the quicker test, and most fail it.
            return False
        reach = max(MOST_DRIFT * part.rules.unit, abs(rational(key)) / 1000)
        if not (within(answer, key, reach) and ends_within(answer, part.rules.places)):
            return False
        if any(used.status != "correct" for _, used in inputs(variant, part, self.answered)):
            return False
        if is_named_mistake(variant, part, answer):
            return False
        from qbank.marking.slips.evidence import Evidence

        methods = (variant.other_methods[at] for at in other_methods(variant, part))
        answered, typed = [*self.answered, (part, mark)], {part.name: self._typed}
        return any(
            Evidence(method, answered, typed).is_fairly_rounded(part)
            for method in chain([variant], methods)
        )

    def _follows_imprecisely(self, part: Part, answer: Number) -> bool:
        """Whether the answer would follow through, had it been written to enough places."""

        def fits(value: Value) -> bool:
            return isinstance(value, NUMBER) and is_imprecise(replace(part, value=value), answer)

        if not ends_within(answer, part.rules.places - 1):
            return False
        found = followed(self.variant, part, self.answered, fits, answer)
        return bool(found and found[0] == "follow-through")

    def _by_method(self, method: int | None, part: Part, answer: Value) -> Mark | None:
        """The mark if rounding or earlier answers lead to this answer.

        The working is by one of `other_methods`, or by the usual method if that is None.
        """
        variant, template = self.variant, self.variant.template
        if method is None:
            routes = accepted(variant, part)[1:]
        else:
            routes = routes_by_method(variant, part, method)
            template = template.other_methods[method]
        for route in routes:
            if agrees(part, answer, route):
                return marked(part, "correct", answer=answer, unrounded=route)
        if not is_fed(template, part, self.answered):
            return None
        if method is not None:
            if not self._has_other_method(part):
                return None
            variant = variant.other_methods[method]
        found = followed(variant, part, self.answered, partial(agrees, part, answer), answer)
        if not found:
            return None
        status, result = found
        if status == "wrong":
            self.rightly_worked.add(part.name)
        why = _FAIRLY_ROUNDED if status == "correct" and part.kind.decimal else ""
        return marked(part, status, answer=answer, unrounded=result, why=why)

    def _has_other_method(self, part: Part) -> bool:
        """Whether the way from the earlier answers to the part can be worked by other formulas."""
        steps = self.variant.template.graph.steps
        return any(steps[name].others for name in steps_left(self.variant, part, self.answered))

    def explain(self, part: Part, mark: Mark) -> Mark:
        """A judged mark, with how its answer was read and why it earns what it does."""
        answer, unrounded, why = mark.carried(), mark.unrounded, ""
        if mark.status != "wrong":
            why = mark.why or remark(part, mark.status)
        elif found := suspects(
            self.variant,
            part,
            answer,
            self.answered,
            rightly_worked=part.name in self.rightly_worked,
        ):
            self.suspects[part.name] = part, list(found)
            unrounded = next(iter(found.values()))
        read_as = kind_of(part).read_as(part, answer)
        return replace(mark, read_as=read_as, why=why, unrounded=unrounded)


def accepted_text(variant: Variant, part: Part, *, has_key: bool) -> str:
    """The answers that earn full marks, among those written to the places asked."""
    if not part.kind.decimal or isinstance(part.value, Missing):
        return part.answer
    # Other methods are slow to work, and are of no interest to someone who has the key.
    targets = (accepted if has_key else accepted_any_way)(variant, part)
    places, stretches = part.rules.places, []
    for first, last in _ranges(part, targets):
        if (not first or not last) and part.value != 0:  # zero earns nothing for such a key
            first, last = first or 1, last or -1
        if (stretch := _stretch(first, last, places)) not in stretches:
            stretches.append(stretch)
    return ", or ".join(stretches)


@lru_cache(maxsize=8192)
def _stretch(first: int, last: int, places: int) -> str:
    return " to ".join([from_units(units, places) for units in sorted({first, last})])


def _ranges(part: Part, targets: Iterable[Value]) -> list[tuple[int, int]]:
    """The stretches of numbers that agree with any of the targets, in units of the last place."""
    rules, scale = part.rules, 10**part.rules.places
    found = set()
    # Whole numbers are far quicker to work with than fractions.
    for target in map(as_number, targets):
        top, bottom = target.as_integer_ratio()
        if rules.usual_margin:
            below, rest = divmod(top * scale, bottom)
            found.add((below if rest else below - 1, below + 1))
            continue
        reach, over = rules.margin(target).as_integer_ratio()
        first = -((reach * bottom - top * over) * scale // (bottom * over))
        last = (top * over + reach * bottom) * scale // (bottom * over)
        printed = int(rounded(target, rules.places) * scale)
        found.add((min(first, printed), max(last, printed)))
    merged: list[tuple[int, int]] = []
    for first, last in sorted(found):
        if merged and first <= merged[-1][1] + 1:
            start, end = merged.pop()
            first, last = start, max(end, last)
        merged.append((first, last))
    return merged
