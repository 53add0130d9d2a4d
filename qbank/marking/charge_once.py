"""A second look at a question's wrong and imprecise numbers, once all are marked.

The slips that no author listed are named here, and each slip is charged in full only once.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING

from msgspec.structs import replace

from qbank.marking.diagnose import is_named_mistake, remark
from qbank.marking.follow_through import Answered, inputs, needs_no_work
from qbank.marking.kinds import agrees
from qbank.marking.outcome import DERIVED, Mark, Status, credit
from qbank.marking.slips.trace import as_float
from qbank.questions.language.values import as_list, as_number
from qbank.questions.part import Part
from qbank.questions.variant.keys import mistake_values, mistaken, other_methods
from qbank.questions.variant.prose import mistake_text
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, Number, ends_within, rational

if TYPE_CHECKING:
    from qbank.marking.slips.evidence import Evidence, Finding

_FOLLOWS = "This follows from your earlier answer"
_BARRED = "there is no follow-through from an impossible value, or to a result that needs no work."
_EXCHANGED = {
    "mistake": DERIVED + "exchanged",
    "did": "gave two answers in each other's places",
    "why": "This answer and another are in each other's places: check what each part asks.",
}
_SCALED = {
    "mistake": DERIVED + "scaled",
    "did": "were out by one factor in several parts",
    "why": "This answer and another are out by the same factor: check what scales them both.",
}


def reconsidered(
    variant: Variant,
    marks: Mapping[str, Mark],
    typed: Mapping[str, str],
    rightly_worked: Collection[str],
) -> dict[str, Mark]:
    """The marks, by part name, with derived mistakes and any credit for a slip already charged.

    `rightly_worked` names the wrong parts whose step was right, but which earn no follow-through.
    """
    look = _SecondLook(variant, marks, typed, rightly_worked)
    # A slip can be charged twice only if two parts have missed.
    several = sum(mark.status != "correct" for mark in marks.values()) > 1
    if several:
        look.follow_hidden_digits()
        look.follow_earlier_elements()
        look.name_exchanges()
    look.derive_mistakes()
    look.name_rounded_steps()
    if variant.setting.wider_credit:
        look.credit_short_working()
    if variant.setting.wider_credit and several:
        look.follow_same_quantities()
        look.follow_last_shares()
        look.join_scaled_answers()
        look.credit_repeats()
        look.credit_right_steps()
    return look.marks


def _factors(part: Part, answer: Number) -> tuple[float, float]:
    """The least and greatest multiples of the key that round to the answer.

    They are NaN if the answer is so short, or so near the key, that another could match by chance.
    """
    typed, key, unit = as_float(answer), as_float(part.value), as_float(part.rules.unit)
    if not key or min(abs(typed) / 100, abs(typed - key) / 30) <= unit:
        return math.nan, math.nan
    reach = unit / 2 / abs(key)
    return typed / key - reach, typed / key + reach


@cache
def _evidence_class() -> "type[Evidence]":
    """The class, imported on first use so that the quiz starts without it."""
    from qbank.marking.slips.evidence import Evidence

    return Evidence


class _SecondLook:
    def __init__(
        self,
        variant: Variant,
        marks: Mapping[str, Mark],
        typed: Mapping[str, str],
        rightly_worked: Collection[str],
    ) -> None:
        self.variant, self.marks, self.typed = variant, dict(marks), typed
        self.rightly_worked = set(rightly_worked)
        self.numeric = [p for p in variant.parts if p.kind.numeric and isinstance(p.value, NUMBER)]
        self.traced: Evidence | None = None
        self.slips: dict[str, object] = {name: mark.mistake for name, mark in marks.items()}
        """By part, what stands for its slip: a named mistake's id, or a derived slip's identity."""

    @property
    def answered(self) -> Answered:
        marks = ((part, self.marks[part.name]) for part in self.variant.parts)
        return [(part, mark) for part, mark in marks if mark.answer is not None]

    @property
    def evidence(self) -> "Evidence":
        """The traced working, which is made only if a wrong answer needs it."""
        if self.traced is None:
            self.traced = _evidence_class()(self.variant, self.answered, self.typed)
        return self.traced

    def wrong(self) -> list[Part]:
        """The numeric parts that are wrong so far, in the sheet's order."""
        return [part for part in self.numeric if self.marks[part.name].status == "wrong"]

    def raise_to(self, part: Part, status: Status, why: str) -> None:
        """Give the part this status, unless its own earns more or its sheet has older rules."""
        mark = self.marks[part.name]
        if self.variant.setting.wider_credit and credit(part, status) >= mark.credit:
            mark = replace(mark, status=status, credit=credit(part, status), why=why)
            if status == "follow-through":
                mark = replace(mark, mistake=None, did="")
            self.marks[part.name] = mark

    def follow_hidden_digits(self) -> None:
        """Follow through from a wrong answer that the calculator held to more digits."""
        for part in self.wrong():
            if part.name in self.rightly_worked or not part.kind.decimal:
                continue
            used = inputs(self.variant, part, self.answered)
            if all(mark.status == "correct" or source.kind.whole for source, mark in used):
                continue
            answer, typed = self.evidence.answer(part), as_number(self.marks[part.name].answer)
            if answer and typed != 0 and answer.follows(float(part.rules.margin(typed))):
                self._follow(part, typed, used)

    def follow_earlier_elements(self) -> None:
        """Follow through within a list, where a later element is worked from an earlier one."""
        for part in self.wrong():
            if part.index in (None, 0) or not part.kind.decimal:
                continue
            result, used = self.evidence.from_earlier_elements(part)
            typed = as_number(self.marks[part.name].answer)
            follows = abs(result - as_float(typed)) <= as_float(part.rules.margin(typed))
            if follows and any(mark.status != "correct" for _, mark in used):
                self._follow(part, typed, used)

    def _follow(self, part: Part, typed: Number, used: Answered) -> None:
        """Note that the part was rightly worked, and follow through unless that took no work."""
        self.rightly_worked.add(part.name)
        if not needs_no_work(self.variant, part, typed, used):
            self.raise_to(part, "follow-through", remark(part, "follow-through"))

    def name_exchanges(self) -> None:
        """Count two right answers in each other's places as one slip."""
        for pair in combinations(self.wrong(), 2):
            first, second = (self.marks[part.name] for part in pair)
            crossed = zip(pair, (second.carried(), first.carried()), strict=True)
            if not all(typed != 0 and agrees(part, typed, part.value) for part, typed in crossed):
                continue
            if first.mistake != second.mistake or not self._is_borne_out(first.mistake):
                for part in pair:
                    self.marks[part.name] = replace(self.marks[part.name], **_EXCHANGED)
                    self.slips[part.name] = pair[0].name, pair[1].name

    def _is_borne_out(self, id: str | None) -> bool:
        """Whether this is an author's mistake that would have spoilt no right answer."""
        right = (part for part, mark in self.answered if mark.status == "correct")
        return id is not None and not any(id in mistaken(self.variant, part) for part in right)

    def derive_mistakes(self) -> None:
        parts = [
            part
            for part in self.wrong()
            if not self.marks[part.name].mistake
            and part.name not in self.rightly_worked
            and self.marks[part.name].answer != 0
        ]
        if not parts:
            return
        for finding in self.evidence.findings(parts):
            self._record(self.variant, finding)
        # Rounding comes out differently in a step's other formulas, such as Σx² − n x̄².
        for part in self.evidence.nearly_right:
            for at in () if self.marks[part.name].mistake else other_methods(self.variant, part):
                method = self.variant.other_methods[at]
                left = [x for x in parts if not self.marks[x.name].mistake]
                for finding in _evidence_class()(method, self.answered, self.typed).findings(left):
                    if finding.slip.kind.family == "rounding":
                        self._record(method, finding)

    def name_rounded_steps(self) -> None:
        """Say which step was rounded, where a short answer was not simply written short."""
        for part in self.numeric:
            mark = self.marks[part.name]
            if mark.status == "imprecise" and not mark.mistake and not self._names_as_before(part):
                answer = self.evidence.answer(part)
                for finding in self.evidence.findings([part]) if answer and answer.in_full else ():
                    if finding.slip.kind.family == "rounding":
                        self._record(self.variant, finding)

    def _names_as_before(self, part: Part) -> bool:
        """Give the part an author's mistake that another part has shown, if that gives it too."""
        mark, values = self.marks[part.name], mistake_values(self.variant, part)
        for other in self.marks.values():
            if (id := other.mistake) in values and agrees(part, as_number(mark.answer), values[id]):
                why = mistake_text(self.variant, id, part.step)
                self.marks[part.name] = replace(mark, mistake=id, did=other.did, why=why)
                return True
        return False

    def credit_short_working(self) -> None:
        """Give part credit where the steps and the answer were all written a place short."""
        for part in self.wrong():
            if not part.kind.decimal or part.rules.small or part.name in self.rightly_worked:
                continue
            typed = as_number(self.marks[part.name].answer)
            if not (typed and ends_within(typed, part.rules.places - 1)):
                continue
            # An author's mistake stands if it gives the answer to all of the places asked.
            if is_named_mistake(self.variant, part, typed):
                continue
            if finding := self.evidence.short_throughout(part):
                self._record(self.variant, finding)
            elif (answer := self.evidence.answer(part)) and answer.is_cut_short:
                self.marks[part.name] = replace(self.marks[part.name], mistake=None, did="")
                why = f"The value is right, but cut short: give {part.how}, and round the last."
                self.raise_to(part, "imprecise", why)

    def _record(self, method: Variant, finding: "Finding") -> None:
        from qbank.marking.slips.words import for_reports, reason

        family, why = finding.slip.kind.family, reason(method, finding)
        id, did = for_reports(finding.slip)
        for part in finding.parts:
            mark = self.marks[part.name]
            self.marks[part.name] = replace(mark, mistake=DERIVED + id, did=did, why=why)
            if family == "rounding":
                self.raise_to(part, "imprecise", why)
            if family != "answer":
                self.slips[part.name] = finding.identity

    def follow_same_quantities(self) -> None:
        """Follow through to a part that is another's quantity, or one minus it."""

        def charged_first(part: Part) -> tuple[bool, bool]:
            # Of FPR and TNR, the slip is in the one that was worked out and not taken from 1.
            return self._is_taken_from_one(part), self.marks[part.name].mistake is None

        def with_status(status: Status) -> list[Part]:
            return [part for part in self.numeric if self.marks[part.name].status == status]

        graph, followed = self.variant.template.graph, with_status("follow-through")
        costly = [*with_status("imprecise"), *sorted(self.wrong(), key=charged_first)]
        for at, part in enumerate(costly):
            # Another step that follows through is no source, as it may come from this very part.
            sources = [*costly[:at], *(each for each in followed if each.step == part.step)]
            earlier = (s for s in sources if part.step not in graph.ancestors[s.step])
            if any(self._follows_from(part, source) for source in earlier):
                self.raise_to(part, "follow-through", remark(part, "follow-through"))

    def _is_taken_from_one(self, part: Part) -> bool:
        return self.typed[part.name].replace(" ", "").startswith(("1-", "1−"))

    def follow_last_shares(self) -> None:
        """Follow through to a share of a distribution that is 1 minus the student's other ones."""
        lists: dict[str, list[Part]] = defaultdict(list)
        for part, mark in self.answered:
            if part.index is not None and part.kind.percent and 0 < as_float(mark.answer) < 1:
                lists[part.step].append(part)
        for shares in (parts for parts in lists.values() if len(parts) > 2):
            answers = [as_float(self.marks[part.name].answer) for part in shares]
            is_whole = math.isclose(sum(as_float(p.value) for p in shares), 1)
            if not is_whole or len(set(answers)) == 1:  # Equal shares are everyone's guess.
                continue
            costly = [p for p in shares if self.marks[p.name].status in ("wrong", "imprecise")]
            if len(costly) < 2:
                continue
            last = max(reversed(costly), key=self._is_taken_from_one)
            # A share that a known mistake gives was worked out, unless its working says otherwise.
            is_worked = self.marks[last.name].mistake and not self._is_taken_from_one(last)
            if not is_worked and abs(sum(answers) - 1) <= 1.01 * as_float(last.rules.unit):
                self.raise_to(last, "follow-through", remark(last, "follow-through"))

    def _follows_from(self, part: Part, source: Part) -> bool:
        typed, own = (as_number(self.marks[p.name].answer) for p in (part, source))
        same = part.value == source.value and agrees(part, typed, own)
        if not (same or (part.number == 1 - source.number and agrees(part, typed, 1 - own))):
            return False
        if own in (0, 1) or not self.variant.template.graph.steps[source.step].allows(
            rational(own)
        ):
            return False
        # One number written in every box is no working.
        copies = (p for p, mark in self.answered if mark.answer == own and mark.status != "correct")
        if any(copy.value != source.value for copy in copies):
            return False
        in_one_list = part.step == source.step and part.kind.percent
        if not same and in_one_list and len(as_list(self.variant.values[part.step])) == 2:
            return True  # the two shares of a distribution
        # Keys can be equal by chance, so the tie must hold for other givens too.
        a, b = self.evidence.jittered(part), self.evidence.jittered(source)
        return math.isclose(a, b if same else 1 - b)

    def join_scaled_answers(self) -> None:
        """Take answers that are all out by one factor to share a slip, named or not."""
        parts = [p for p in self.wrong() if p.kind.decimal and p.name not in self.rightly_worked]
        if len(parts) < 2:
            return
        answers = {part.name: self.marks[part.name].answer for part in parts}
        factors = {part.name: _factors(part, as_number(answers[part.name])) for part in parts}
        for name, (least, most) in factors.items():
            alike = [x for x, (low, high) in factors.items() if low <= most and least <= high]
            # Two of many wrong answers may match by chance, so most of them must.
            # The same number written in every box shows no working.
            if 2 * len(alike) > len(parts) and len({answers[other] for other in alike}) > 1:
                self.slips[name] = next(filter(None, map(self.slips.get, alike)), (name,))
                if not self.marks[name].mistake:
                    self.marks[name] = replace(self.marks[name], **_SCALED)

    def credit_repeats(self) -> None:
        charged = set()
        # Zero is everyone's guess, so it shows a slip only if another answer does too.
        shown = {self.slips[name] for name, mark in self.marks.items() if mark.answer != 0}
        for part in self.variant.parts:
            mark, slip = self.marks[part.name], self.slips[part.name]
            # A wrong label or letter fits a mistake by chance too often.
            is_worked = part.kind.numeric or part.kind.symbolic
            if slip is None or not is_worked or mark.status not in ("wrong", "imprecise"):
                continue
            if slip in charged and slip in shown and credit(part, "repeated") > mark.credit:
                self.raise_to(part, "repeated", f"{remark(part, 'repeated')} {mark.why}")
            charged.add(slip)

    def credit_right_steps(self) -> None:
        """Where a right step earns no follow-through, a recognised slip shows it was no guess."""
        for part in self.wrong():
            if part.name not in self.rightly_worked:
                continue
            mark = self.marks[part.name]
            used = inputs(self.variant, part, self.answered)
            sources = [source for source, each in used if each.status != "correct"]
            is_copy = any(
                agrees(part, as_number(mark.answer), self.marks[source.name].carried())
                for source in sources
                if source.kind.numeric
            )
            if sources and not is_copy and all(self.slips[source.name] for source in sources):
                self.slips[part.name] = self.slips[sources[0].name]
                self.raise_to(
                    part, "repeated", f"{_FOLLOWS}. It earns only part credit, as {_BARRED}"
                )
            elif not mark.why:
                self.marks[part.name] = replace(mark, why=f"{_FOLLOWS}, but {_BARRED}")
