"""Which derived slip, if any, a student's answers bear out.

Among hundreds of slips, one often gives a wrong number by luck. So each slip that fits is given
odds: how common such a slip is, against the chance that some unknown error lands on the same
digits. Further parts that it gives multiply the odds, and parts that it would have spoilt cut them.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from functools import cached_property

from qbank.marking.follow_through import Answered
from qbank.marking.outcome import Mark
from qbank.marking.slips import catalogue
from qbank.marking.slips.catalogue import Precision
from qbank.marking.slips.trace import Node, Trace, flat
from qbank.marking.slips.working import Slip, SlipKind, TracedWorking
from qbank.questions.language.values import as_number
from qbank.questions.part import Part
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, ends_within, within

LEAST_ODDS = {"method": 0.25, "rounding": 0.25, "copying": 0.7, "arithmetic": 0.5, "answer": 0.7}
"""Set so that under 4% of random wrong numbers get a reason: see benchmarks/diagnosis.py.

Clerical slips need more, since so many others of their kind would give the same number.
"""
LEAD = 1.5
"""How many times likelier than all others a family of slips must be."""
SPOILS_A_RIGHT_PART = 0.15
MISSES_A_WRONG_PART = 0.4
SHOWN_IN_WORKING = 30
STRONG_FIT = 500
MOST_NODES = 500
"""A part with a longer working has too many slips for any to stand out from chance."""

_NUMERAL = re.compile(r"(?<![\w.])(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})")
_NUMBERS = (float, *NUMBER)
_HUGE = 10**100
_JUST_OVER_ONE = re.compile(r"[1-4]\.[0-9]{3,9}")
_MOST_NUMERALS = 24
_NUDGE = SlipKind("nudge", "rounding", 0, "", in_carrying=True)
_JITTER = SlipKind(
    "jitter", "copying", 0, "", lambda node, usual, *_: usual * (1 + math.sin(node.index + 1) / 50)
)


@dataclass(frozen=True)
class Finding:
    slip: Slip
    working: TracedWorking
    """The working of the first part in which the slip shows."""
    parts: list[Part]
    """The wrong parts that it gives."""
    certain: bool
    """False if other slips of its family fit about as well."""
    named: str | None
    """The author's id for it, if that explains another part which this slip gives too."""

    @property
    def identity(self) -> object:
        """What two findings share if they are one slip, made in two formulas of the same form."""
        kind, nodes, detail, _ = self.slip
        if self.named:
            return self.named
        if kind.change is None or isinstance(detail, catalogue.Substitute):
            return kind, nodes[0].index
        return kind, nodes[0].site.operation, detail


class TypedNumber:
    """One typed number, and how closely a worked value must match it."""

    def __init__(self, part: Part, mark: Mark, typed: str, evidence: "Evidence") -> None:
        self.part, self.mark, self.typed, self.evidence = part, mark, typed, evidence
        self.number = float(as_number(mark.answer))
        if part.kind.percent and _JUST_OVER_ONE.fullmatch(typed.strip()):
            self.number = float(typed)  # marked as a percentage, but more likely a slip's result
        self.places = part.rules.places_for(as_number(mark.answer)) if part.kind.decimal else None
        self.unit = 10.0 ** -(self.places or 0)

    @cached_property
    def working(self) -> TracedWorking:
        trace = self.evidence.trace
        return TracedWorking(trace, trace.roots[self.part.name], self.evidence.numbers)

    @cached_property
    def numerals(self) -> list[float]:
        """The numbers in the arithmetic that was typed, if any was."""
        sides = (_NUMERAL.findall(side) for side in self.typed.split("="))
        longest = max(sides, key=len)
        if len(longest) < 2 or not re.search(r"[\d)] ?[-+*/×÷−^(]|\\frac", self.typed):
            return []
        return list(dict.fromkeys(map(float, longest)))[:_MOST_NUMERALS]

    @cached_property
    def grid(self) -> float:
        """The place of the last digit. A round number is far easier to hit by chance."""
        digits = f"{self.number:.{self.places or 0}f}".partition(".")[2]
        return 10.0 ** -len(digits.rstrip("0"))

    @cached_property
    def inputs(self) -> list["TypedNumber"]:
        """The earlier decimal answers that this one is worked from."""
        roots, carried = self.evidence.trace.roots, self.working.carried
        earlier = (answer for answer in self.evidence.answers if answer.places is not None)
        return [answer for answer in earlier if roots[answer.part.name].index in carried]

    @property
    def hides_digits(self) -> bool:
        """Whether this is a wrong answer that may be the rounding of a value not known to us."""
        mark = self.mark
        unknown = mark.status != "correct" and mark.unrounded == mark.answer
        return unknown and ends_within(as_number(mark.answer), self.places or 0)

    @cached_property
    def hidden_digits(self) -> float:
        """How far the result moves if earlier answers were carried on with more digits."""
        nudges: list[Slip] = []
        for earlier in self.inputs:
            unrounded = earlier.mark.unrounded
            held = float(unrounded) if isinstance(unrounded, NUMBER) else earlier.number
            if earlier.hides_digits:
                held += earlier.unit / 2
            nudges.append((_NUDGE, (self.evidence.trace.roots[earlier.part.name],), held, 1))
        moved = self.working.under(nudges).values() if nudges else ()
        return sum(abs(value - self.working.result) for value in moved if math.isfinite(value))

    @cached_property
    def slack(self) -> float:
        """How far from the answer a value may lie, for all the honest rounding on the way."""
        if self.places is None:
            return 1e-9
        return self.unit * 1.01 + min(self.hidden_digits, abs(self.number) / 50)

    def follows(self, margin: float) -> bool:
        """Whether this step was rightly worked from earlier answers, kept to more digits."""
        if not any(earlier.hides_digits for earlier in self.inputs):
            return False
        allowed = margin + min(self.hidden_digits, abs(self.number) / 50)
        return abs(self.working.result - self.number) <= allowed

    def odds(self, value: float, kind: SlipKind) -> float:
        """How much likelier the answer is if the student reached this value, than by chance."""
        miss, result = abs(value - self.number), self.working.result
        # An answer near the right one is mostly some unlisted rounding, so other slips need more.
        nearest = abs(result) / (8 if kind.family in ("rounding", "answer") else 100)
        spread = 3 * max(abs(self.number - result), nearest)
        if self.numerals and miss <= 1e-9 * abs(value):
            return SHOWN_IN_WORKING * spread / max(self.grid, self.unit)
        if miss <= min(self.unit * 0.501, self.slack):
            if miss > 1e-9:
                return spread / self.unit / 1.2
            # Where the right working gives no round number, chance seldom does.
            is_round = abs(round(result, self.places or 0) - result) < 1e-9
            return spread / max(self.grid if is_round else self.grid / 4, self.unit)
        if miss <= self.slack < abs(self.number - result):
            return spread / max(2 * self.slack, self.grid) / 5
        if self.places and self.grid == 10 * self.unit and miss <= self.grid * 0.501:
            return spread / self.grid / 10
        return 0


class Evidence:
    """A student's numeric answers to one question, beside its traced working."""

    def __init__(self, variant: Variant, answered: Answered, typed: Mapping[str, str]) -> None:
        self.variant = variant
        numeric = [
            (part, mark)
            for part, mark in answered
            if part.kind.numeric
            and isinstance(part.value, NUMBER)
            and within(as_number(mark.answer), 0, _HUGE)
        ]
        self.trace = Trace(variant, [part for part, _ in numeric])
        roots = self.trace.roots
        self.answers = [
            TypedNumber(part, mark, typed[part.name], self)
            for part, mark in numeric
            if part.name in roots
        ]
        self.numbers = {roots[answer.part.name].index: answer.number for answer in self.answers}

    @cached_property
    def quantities(self) -> dict[str, list[float]]:
        """The numbers that the student had to hand, with their own answers for the keys."""
        graph, found = self.trace.graph, {}
        at_hand = graph.leading_to(part.step for part in self.variant.parts) | graph.givens.keys()
        for name, right in self.variant.values.items():
            if name not in at_hand:
                continue
            items = flat(self.trace.values.get(name, right))
            if items and all(isinstance(x, _NUMBERS) and abs(x) < _HUGE for x in items):
                found[name] = [
                    self.numbers.get(x.index, x.real) if type(x) is Node else float(x)
                    for x in items
                ]
        return found

    def jittered(self, part: Part) -> float:
        """The part's key when every given is a little different, or NaN if that is not known."""
        if part.name not in self.trace.roots:
            return math.nan
        givens = [node for node in self.trace.nodes if node.site.operation is None]
        working = TracedWorking(self.trace, self.trace.roots[part.name], {})
        value = working.under([(_JITTER, givens, None, 1)]).get(0, math.nan)
        return math.nan if math.isclose(value, working.result) else value

    def release(self) -> None:
        """Undo the cycles among its objects, once it has no more use."""
        self.answers.clear()
        self.trace.release()

    def answer(self, part: Part) -> TypedNumber | None:
        """The part's answer, unless its working could not be traced."""
        return next((answer for answer in self.answers if answer.part is part), None)

    def findings(self, parts: list[Part]) -> Iterator[Finding]:
        """The slips that explain these parts, each of which is explained once at most."""
        unexplained = [answer for part in parts if (answer := self.answer(part))]
        left = list(unexplained)
        for answer in unexplained:
            if answer in left and (finding := self._explain(answer, left)):
                left = [other for other in left if all(other.part is not p for p in finding.parts)]
                yield finding

    def _open_to_misreading(self, answer: TypedNumber, *, alone: bool) -> Set[str]:
        """The givens in which the evidence could single out one of the many misread digits."""
        graph, fit = self.trace.graph, answer.odds(answer.number, catalogue.MISREAD)
        if alone and fit < STRONG_FIT:
            return set()
        if fit * SPOILS_A_RIGHT_PART > STRONG_FIT:
            return graph.givens.keys()
        # One element of a list may be right without using the number that was misread.
        right = (a.part for a in self.answers if a.mark.status == "correct")
        return graph.givens.keys() - graph.leading_to(p.step for p in right if p.index is None)

    def _fitting(self, answer: TypedNumber, *, alone: bool) -> tuple[list[Slip], list[float]]:
        """The slips that give one answer, and the odds of each.

        `alone` says that no other answer is left to bear a slip out.
        """
        working = answer.working
        keys = [
            float(p.number)
            for p in self.variant.parts
            if p.kind.decimal and p is not answer.part and isinstance(p.value, NUMBER)
        ]
        places = None if answer.places is None else answer.part.rules.places
        misread = self._open_to_misreading(answer, alone=alone)
        slips = catalogue.slips_in(working, places, self.quantities, misread)
        slips += catalogue.slips_in_answer(working, places, keys)
        if answer.numerals:
            slips += catalogue.slips_in_numerals(working, answer.numerals)
        reach = max(answer.slack, 5.01 * answer.unit)
        low, high = answer.number - reach, answer.number + reach
        near = [(at, value) for at, value in working.under(slips).items() if low <= value <= high]
        if not near:
            return [], []
        weights: dict[SlipKind, float] = defaultdict(float)
        for kind, _, _, weight in slips:
            weights[kind] += weight
        fitting, odds = [], []
        for at, value in sorted(near):
            kind, _, _, weight = slip = slips[at]
            if kind is catalogue.IN_WORKING and not math.isclose(value, answer.number):
                continue
            if kind is catalogue.FEW_DIGITS and not math.isclose(value, answer.number):
                continue
            if fit := answer.odds(value, kind):
                prior = kind.share * weight / max(weights[kind], 2)
                fitting.append(slip)
                odds.append(prior * fit * (SHOWN_IN_WORKING if _is_shown(slip, answer) else 1))
        return fitting, odds

    def _explain(self, answer: TypedNumber, unexplained: list[TypedNumber]) -> Finding | None:
        working = answer.working
        if len(working.nodes) > MOST_NODES or not math.isfinite(working.result):
            return None
        slips, odds = self._fitting(answer, alone=len(unexplained) == 1)
        if not slips or (len(unexplained) == 1 and sum(odds) < min(LEAST_ODDS.values())):
            return None
        gives = [[answer] for _ in slips]
        spoils, named = set(), {}
        for other in self.answers:
            if other is answer:
                continue
            for at, value in other.working.under(slips).items():
                if abs(value - other.working.result) <= other.slack:
                    continue
                fit = other.odds(value, slips[at][0])
                if other not in unexplained:
                    if not fit and other.mark.status != "wrong":
                        spoils.add(at)
                    elif fit and other.mark.mistake:
                        named[at] = other.mark.mistake
                elif fit:
                    if not any(_tells_nothing_new(other, known) for known in gives[at]):
                        odds[at] *= max(fit / 2, 1)
                    gives[at].append(other)
                else:
                    odds[at] *= MISSES_A_WRONG_PART
        families: dict[str, float] = defaultdict(float)
        short = next((at for at, slip in enumerate(slips) if slip[0] is catalogue.FEW_DIGITS), None)
        if short is not None:
            # Rounding a step is no rival to rounding the answer, and must not earn it more credit.
            for at, slip in enumerate(slips):
                if slip[0].family == "rounding":
                    odds[short], odds[at] = odds[short] + odds[at], 0
        for at, slip in enumerate(slips):
            # Someone may well round in one part and not in the next.
            if at in spoils and slip[0].family != "rounding":
                odds[at] *= SPOILS_A_RIGHT_PART
            families[slip[0].family] += odds[at]
        family = max(families, key=families.__getitem__)
        likeliest = families[family]
        if likeliest < max(LEAST_ODDS[family], LEAD * (sum(odds) - likeliest)):
            return None
        members = (at for at, slip in enumerate(slips) if slip[0].family == family)
        best = max(members, key=odds.__getitem__)
        parts = [given.part for given in gives[best]]
        return Finding(slips[best], working, parts, odds[best] > 0.6 * likeliest, named.get(best))


def _tells_nothing_new(answer: TypedNumber, known: TypedNumber) -> bool:
    """Whether one answer may simply have been written down from the other."""
    return (
        min(abs(answer.number - known.number), abs(1 - answer.number - known.number)) < answer.unit
    )


def _is_shown(slip: Slip, answer: TypedNumber) -> bool:
    """Whether the typed working holds the very numbers that the slip would put there."""
    kind, nodes, detail, _ = slip
    if not answer.numerals or kind is catalogue.IN_WORKING or kind.family == "answer":
        return False
    values = answer.working.values
    if isinstance(detail, Precision):
        numbers = [detail.of(values[node.index]) for node in nodes if node.index in values]
    elif isinstance(detail, catalogue.Substitute):
        numbers = list(detail.values.values())
    else:
        numbers = [detail] if kind.change is None else []
    return bool(numbers) and all(
        any(math.isclose(abs(x), numeral) for numeral in answer.numerals) for x in numbers
    )
