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
from functools import lru_cache, partial
from operator import mul

from qbank.marking.follow_through import Answered
from qbank.marking.outcome import Mark
from qbank.marking.slips import catalogue
from qbank.marking.slips.catalogue import Precision
from qbank.marking.slips.rounding import Shares, fair_roundings, rarer_roundings, roundings
from qbank.marking.slips.search import Search, search_in
from qbank.marking.slips.trace import (
    DETAIL,
    Instruction,
    Node,
    Traced,
    Values,
    as_float,
    instruction,
)
from qbank.marking.slips.tracer import traced
from qbank.marking.slips.trials import trials_in, trials_in_numerals
from qbank.marking.slips.working import (
    Attempt,
    Slip,
    SlipKind,
    Trial,
    Working,
    own_values,
    working_of,
)
from qbank.questions.language.values import as_number
from qbank.questions.part import Part
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import NUMBER, ends_within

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
_ARITHMETIC = re.compile(r"[\d)] ?[-+*/×÷−^(]|\\frac")
_JUST_OVER_ONE = re.compile(r"[1-4]\.[0-9]{3,9}")
_MOST_NUMERALS = 40
_MOST_PLACES = 300  # Slips are sought in floats, which cannot hold a much smaller key.
_PUT_IN_A_NUMBER = (
    catalogue.replaced,
    catalogue.substituted,
    catalogue.divided_by,
    catalogue.out_by,
)


def _jitter(node: Node, _: None) -> Instruction:
    return instruction(node.index, partial(mul, 1 + math.sin(node.index) / 50), node.index)


_NUDGE = SlipKind("nudge", "rounding", 0, "", catalogue.replaced, in_carrying=True)
_JITTER = SlipKind("jitter", "copying", 0, "", _jitter)


@lru_cache(maxsize=1024)
def _nudge(answer: Node) -> Trial:
    return Trial(_NUDGE, (answer,))


@lru_cache(maxsize=256)
def _jitter_in(working: Working) -> Trial:
    return Trial(_JITTER, [node for node in working.nodes if node not in working.worked])


@dataclass(frozen=True)
class Finding:
    slip: Slip
    answer: "WorkedAnswer"
    """The first answer in which the slip shows."""
    parts: list[Part]
    """The wrong parts that it gives."""
    certain: bool
    """False if other slips of its family fit about as well."""
    rivals: list[Slip]
    """The likeliest of those."""
    named: str | None
    """The author's id for it, if that explains another part which this slip gives too."""

    @property
    def identity(self) -> object:
        """What two findings share if they are one slip, made in two formulas of the same form."""
        kind, nodes = self.slip.kind, self.slip.trial.nodes
        if self.named:
            return self.named
        if kind is catalogue.IN_WORKING:
            return *self.slip.trial.about.registers, self.slip.detail
        if kind.in_carrying and kind.edit is catalogue.replaced:
            return nodes[0].index, self.slip.detail
        if kind.edit in _PUT_IN_A_NUMBER:
            return kind, nodes[0]
        about = None if kind.family == "rounding" else self.slip.trial.about
        return kind, nodes[0].site.operation, self.slip.detail, about


class TypedNumber:
    """One part's answer as a float, with the part's node in the trace."""

    def __init__(self, part: Part, mark: Mark, typed: str, number: float, root: Node) -> None:
        self.part, self.mark, self.typed, self.number, self.root = part, mark, typed, number, root
        if part.kind.percent and _JUST_OVER_ONE.fullmatch(typed.strip()):
            self.number = float(typed)  # marked as a percentage, but more likely a slip's result
        self.places = part.rules.places_for(as_number(mark.answer)) if part.kind.decimal else None
        self.unit = 10.0 ** -(self.places or 0)

    @property
    def hides_digits(self) -> bool:
        """Whether this is a wrong answer that may be the rounding of a value not known to us."""
        mark = self.mark
        unknown = mark.status != "correct" and mark.unrounded == mark.answer
        return unknown and ends_within(as_number(mark.answer), self.places or 0)


class WorkedAnswer:
    """A typed number beside the working that should have led to it from the earlier answers."""

    def __init__(self, typed: TypedNumber, evidence: "Evidence") -> None:
        self.part, self.mark, self.number = typed.part, typed.mark, typed.number
        self.places, self.unit = typed.places, typed.unit
        self.working = working = working_of(evidence.trace, typed.root, evidence.roots)
        self.result: float = evidence.values[typed.root.inputs[0]]
        self.typed, self.numerals = typed.typed, _numerals(typed.typed)
        self.attempt = Attempt(
            evidence.values, evidence.right, self.result, self.number, self.numerals
        )
        self.inputs = [
            x for x in evidence.typed if x.root in working.carried and x.places is not None
        ]
        """The earlier decimal answers that this one is worked from."""
        self.hidden_digits = min(sum(map(self._moved_by, self.inputs)), abs(self.number) / 50)
        """How far the result moves if those were carried on with more digits."""
        self.slack = 1e-9 if self.places is None else self.unit * 1.01 + self.hidden_digits
        """How far from the answer a value may lie, for all the honest rounding on the way."""
        miss, size = abs(self.number - self.result), abs(self.result)
        near = miss <= size / 25 or (miss <= 20 * self.unit and miss <= size / 5)
        self.nearly_right = near and self.places is not None
        """Whether the answer is as near as the rarer ways of rounding usually leave one."""
        units, shown = round(self.number / self.unit), self.places or 0
        while shown > 0 and units % 10 == 0:
            units, shown = units // 10, shown - 1
        self.grid: float = 10.0**-shown
        """The place of the last digit. A round number is far easier to hit by chance."""

    @property
    def is_just_short(self) -> bool:
        """Whether the answer is the right result, written to fewer places."""
        return self.grid > self.unit and abs(self.number - self.result) <= self.grid * 0.501

    @property
    def in_full(self) -> bool:
        """Whether arithmetic or all the places were typed, as in 0.350, so none was left off."""
        return bool(self.numerals or re.search(rf"[.,]\d{{{self.places or 0}}}", self.typed))

    @property
    def is_one_place_short(self) -> bool:
        """Whether just one place was left off, as in 0.76 or 0.30 where three are asked."""
        if not self.places or self.places < 2 or self.in_full or self.grid == self.unit:
            return False
        written = re.search(rf"[.,]\d{{{self.places - 1}}}", self.typed)
        return bool(written) or self.grid < 11 * self.unit

    @property
    def is_cut_short(self) -> bool:
        """Whether the answer is the right result with its last place dropped, as 1.77 for 1.778."""
        dropped = (self.result - self.number) * math.copysign(1, self.number)
        return self.is_one_place_short and self.nearly_right and 0 < dropped < 10 * self.unit

    @property
    def has_long_working(self) -> bool:
        """Whether arithmetic was typed whose result runs on, so that no value meets it by luck."""
        return bool(self.numerals) and abs(math.remainder(self.number, self.unit)) > 1e-9

    def _moved_by(self, earlier: TypedNumber) -> float:
        unrounded = earlier.mark.unrounded
        held = as_float(unrounded) if isinstance(unrounded, NUMBER) else earlier.number
        if earlier.hides_digits:
            held += earlier.unit / 2
        (moved,) = self.working.results(_nudge(earlier.root), (held,), self.attempt.values)
        return abs(moved - self.result) if math.isfinite(moved - self.result) else 0

    def under(self, slip: Slip) -> float | None:
        """The result under a slip, unless that is made in no step of this part."""
        results = self.working.results(slip.trial, (slip.detail,), self.attempt.values)
        return results[0] if results else None

    def follows(self, margin: float) -> bool:
        """Whether this step was rightly worked from earlier answers, kept to more digits."""
        near = abs(self.result - self.number) <= margin + self.hidden_digits
        return near and any(earlier.hides_digits for earlier in self.inputs)

    def range_of_fit(self) -> tuple[float, float]:
        """The least and greatest values that could have any `odds`."""
        one_digit_short = self.places and self.grid == 10 * self.unit
        reach = max(self.slack, 5.01 * self.unit) if one_digit_short else self.slack
        return self.number - reach, self.number + reach

    def odds(self, value: float, kind: SlipKind) -> float:
        """How much likelier the answer is if the student reached this value, than by chance."""
        miss, result = abs(value - self.number), self.result
        # An answer near the right one is mostly some unlisted rounding, so other slips need more.
        nearest = abs(result) / (8 if kind.family in ("rounding", "answer") else 100)
        spread = 3 * max(abs(self.number - result), nearest)
        if miss <= 1e-9 * abs(value) and self.has_long_working:
            return SHOWN_IN_WORKING * spread / max(self.grid, self.unit)
        if miss <= min(self.unit * 0.501, self.slack):
            if miss > 1e-9:
                return spread / self.unit / 1.2
            # Where the right working gives no round number, chance seldom does.
            is_round = abs(math.remainder(result, self.unit)) < 1e-9
            return spread / max(self.grid if is_round else self.grid / 4, self.unit)
        if miss <= self.slack < abs(self.number - result):
            return spread / max(2 * self.slack, self.grid) / 5
        if self.places and self.grid == 10 * self.unit and miss <= self.grid * 0.501:
            return spread / self.grid / 10
        return 0


def _numerals(typed: str) -> list[float]:
    """The numbers in the arithmetic that was typed, if any was."""
    if not _ARITHMETIC.search(typed):
        return []
    longest = max((_NUMERAL.findall(side) for side in typed.split("=")), key=len)
    return list(map(float, longest[:_MOST_NUMERALS])) if len(longest) > 1 else []


class Evidence:
    """A student's numeric answers to one question, beside its traced working."""

    def __init__(self, variant: Variant, answered: Answered, typed: Mapping[str, str]) -> None:
        self.variant = variant
        keys = {part.name: as_float(part.value) for part in variant.parts if part.kind.numeric}
        self._keys = {p.name: keys[p.name] for p in variant.parts if p.kind.decimal}
        numeric = [
            (part, mark, number)
            for part, mark in answered
            if part.name in keys and not math.isnan(number := as_float(mark.answer))
            if part.rules.places <= _MOST_PLACES
        ]
        self.trace, self.right = traced(variant, tuple([part.step for part, _, _ in numeric]))
        self.typed: list[TypedNumber] = []
        """The answers to the parts whose working could be traced to their keys."""
        for part, mark, number in numeric:
            root: Traced = part.pick(self.trace.named)
            if type(root) is Node and math.isclose(
                self.right[root.index], keys[part.name], abs_tol=1e-12
            ):
                self.typed.append(TypedNumber(part, mark, typed.get(part.name, ""), number, root))
        numbers = {answer.root: answer.number for answer in self.typed}
        self.roots = tuple(numbers)
        self.values = own_values(self.trace, self.right, numbers)
        self._worked: dict[TypedNumber, WorkedAnswer] = {}
        self.nearly_right: list[Part] = []
        """The parts that were searched in vain, though their answers are near the right ones."""

    def _typed_for(self, part: Part) -> TypedNumber | None:
        for typed in self.typed:
            if typed.part is part:
                return typed
        return None

    def _beside_working(self, typed: TypedNumber) -> WorkedAnswer:
        if typed not in self._worked:
            self._worked[typed] = WorkedAnswer(typed, self)
        return self._worked[typed]

    def answer(self, part: Part) -> WorkedAnswer | None:
        """The part's answer, unless its working could not be traced."""
        typed = self._typed_for(part)
        return self._beside_working(typed) if typed else None

    def from_earlier_elements(self, part: Part) -> tuple[float, Answered]:
        """The part's result from the answers that its own step works out on the way, and those.

        In a list of updates, for example, each element starts from the ones before it.
        """
        if not (answer := self.answer(part)):
            return math.nan, []
        earlier = {
            node: typed
            for typed in self.typed
            if typed.part is not part
            and type(node := typed.root.operands[0]) is Node
            and node in answer.working.worked
        }
        if not earlier:
            return math.nan, []
        carried = {typed.root: typed for typed in self.typed} | earlier
        values = own_values(self.trace, self.right, {at: x.number for at, x in carried.items()})
        return values[answer.working.root.inputs[0]], [(x.part, x.mark) for x in earlier.values()]

    def jittered(self, part: Part) -> float:
        """The part's key when every given is a little different, or NaN if that is not known."""
        if not (typed := self._typed_for(part)):
            return math.nan
        working, key = working_of(self.trace, typed.root, ()), self.right[typed.root.index]
        (value,) = working.results(_jitter_in(working), (None,), self.right) or (key,)
        return math.nan if math.isclose(value, key) else value

    def is_fairly_rounded(self, part: Part) -> bool:
        """Whether writing down values on the way, to the places asked, gives just this answer."""
        answer = self.answer(part)
        if not answer or len(answer.working.nodes) > MOST_NODES:
            return False
        if answer.is_just_short and not answer.in_full:
            return False
        search, reach = (
            search_in(answer.working, fair_roundings, answer.places),
            answer.unit * 0.501,
        )
        return bool(search.between(answer.attempt, answer.number - reach, answer.number + reach))

    def short_throughout(self, part: Part) -> Finding | None:
        """A way of rounding early that gives an answer which is itself written a place short.

        So few digits prove little, but the two go together, and either alone earns part credit.
        """
        answer = self.answer(part)
        if not (answer and answer.nearly_right and answer.is_one_place_short):
            return None
        if len(answer.working.nodes) > MOST_NODES:
            return None
        attempt, reach = answer.attempt, answer.unit * 5.001
        for trials in (roundings, rarer_roundings):
            search = search_in(answer.working, trials, part.rules.places)
            found = search.between(attempt, answer.number - reach, answer.number + reach)
            if slips := [slip for slip, _ in found if _keeps_two_digits(slip, attempt)]:
                return Finding(slips[0], answer, [part], len(slips) == 1, slips[1:3], None)
        return None

    def findings(self, parts: list[Part]) -> Iterator[Finding]:
        """The slips that explain these parts, each of which is explained once at most."""
        unexplained = [answer for part in parts if (answer := self.answer(part))]
        left = list(unexplained)
        for answer in unexplained:
            if answer in left and (finding := self._explain(answer, left)):
                left = [other for other in left if all(other.part is not p for p in finding.parts)]
                yield finding
        self.nearly_right = [answer.part for answer in left if answer.nearly_right]

    def _open_to_misreading(self, answer: WorkedAnswer, *, alone: bool) -> Set[str]:
        """The givens in which the evidence could single out one of the many misread digits."""
        graph, fit = self.trace.graph, answer.odds(answer.number, catalogue.MISREAD)
        if alone and fit < STRONG_FIT:
            return frozenset()
        if fit * SPOILS_A_RIGHT_PART > STRONG_FIT:
            return graph.givens.keys()
        # One element of a list may be right without using the number that was misread.
        right = [x.part for x in self.typed if x.mark.status == "correct"]
        return graph.givens.keys() - graph.leading_to([p.step for p in right if p.index is None])

    def _fitting(self, answer: WorkedAnswer, *, alone: bool) -> tuple[list[Slip], list[float]]:
        """The slips that give one answer, and the odds of each.

        `alone` says that no other answer is left to bear a slip out.
        """
        attempt, part = answer.attempt, answer.part
        attempt.other_keys = [key for name, key in self._keys.items() if name != part.name]
        attempt.misread = self._open_to_misreading(answer, alone=alone)
        weights: dict[SlipKind, float] = {}
        fitting, odds = [], []
        for search in _searches(answer):
            for slip, value in search.between(attempt, *answer.range_of_fit()):
                kind = slip.kind
                must_be_exact = kind is catalogue.IN_WORKING or kind is catalogue.FEW_DIGITS
                if must_be_exact and not math.isclose(value, answer.number):
                    continue
                fit = answer.odds(value, kind)
                if fit and (weight := slip.trial.weight_of(attempt, slip.detail)):
                    if kind not in weights:
                        weights[kind] = search.weight_of_kind(kind, attempt)
                    prior = kind.share * weight / max(weights[kind], 2)
                    fitting.append(slip)
                    odds.append(prior * fit * _support_in_working(slip, answer))
        return fitting, odds

    def _explain(self, answer: WorkedAnswer, unexplained: list[WorkedAnswer]) -> Finding | None:
        if len(answer.working.nodes) > MOST_NODES or not math.isfinite(answer.result):
            return None
        slips, odds = self._fitting(answer, alone=len(unexplained) == 1)
        if not slips or (len(unexplained) == 1 and sum(odds) < min(LEAST_ODDS.values())):
            return None
        gives = [[answer] for _ in slips]
        spoils, named, explains_too = set(), {}, defaultdict(list)
        for other in map(self._beside_working, self.typed):
            if other is answer:
                continue
            for at, slip in enumerate(slips):
                value = other.under(slip)
                if value is None or abs(value - other.result) <= other.slack:
                    continue
                fit = other.odds(value, slip.kind)
                if other not in unexplained:
                    if not fit and other.mark.status != "wrong":
                        spoils.add(at)
                    elif fit and other.mark.mistake:
                        named[at] = other.mark.mistake
                    elif fit and other.mark.status == "imprecise":
                        explains_too[at].append(other)
                elif fit:
                    if not any(_tells_nothing_new(other, known) for known in gives[at]):
                        odds[at] *= max(fit / 2, 1)
                    gives[at].append(other)
                else:
                    odds[at] *= MISSES_A_WRONG_PART
        families: dict[str, float] = defaultdict(float)
        _weigh_short_answer(answer, slips, odds, gives)
        for at, slip in enumerate(slips):
            # Someone may well round in one part and not in the next.
            if at in spoils and slip.kind.family != "rounding":
                odds[at] *= SPOILS_A_RIGHT_PART
            families[slip.kind.family] += odds[at]
        family = max(families, key=families.__getitem__)
        likeliest = families[family]
        if likeliest < max(LEAST_ODDS[family], LEAD * (sum(odds) - likeliest)):
            # Many slips turn a sign, and whichever it was, the sign can be pointed out.
            sign = next((slip for slip in slips if slip.kind is catalogue.SIGN), None)
            if sign and sum(odds) >= LEAST_ODDS["answer"]:
                return Finding(sign, answer, [answer.part], True, [], None)
            return None
        members = [at for at, slip in enumerate(slips) if slip.kind.family == family]
        members.sort(key=odds.__getitem__, reverse=True)
        best = members[0]
        if not _is_shown(slips[best], answer):
            # A wrong number that can be seen in the working is better told than guessed at.
            seen = (at for at in members if slips[at].kind is catalogue.IN_WORKING)
            best = next((at for at in seen if gives[at] == gives[best]), best)
        rivals = [slips[at] for at in members[:3] if at != best and odds[at] > odds[best] / 2]
        explained = gives[best] + (explains_too[best] if family == "rounding" else [])
        parts, certain = [given.part for given in explained], odds[best] > 0.6 * likeliest
        return Finding(slips[best], answer, parts, certain, rivals, named.get(best))


def _keeps_two_digits(slip: Slip, attempt: Attempt) -> bool:
    """Whether this is a likely rounding, to two digits or more."""
    kept = slip.detail.precision if isinstance(slip.detail, Shares) else slip.detail
    is_rounding = isinstance(kept, Precision) and kept.digits >= 2
    return is_rounding and bool(slip.trial.weight_of(attempt, slip.detail))


def _weigh_short_answer(
    answer: WorkedAnswer, slips: list[Slip], odds: list[float], gives: list[list[WorkedAnswer]]
) -> None:
    """Share the odds between rounding a step and simply writing the answer to too few places."""
    short = next((at for at, slip in enumerate(slips) if slip.kind is catalogue.FEW_DIGITS), None)
    if short is None:
        return
    if answer.in_full:
        odds[short] = 0
        return
    # A rounded step earns more credit, so it needs an answer that nothing else would explain.
    for at, slip in enumerate(slips):
        if slip.kind.family == "rounding" and all(given.is_just_short for given in gives[at]):
            odds[short], odds[at] = odds[short] + odds[at], 0


def _searches(answer: WorkedAnswer) -> list[Search]:
    working, places = answer.working, None if answer.places is None else answer.part.rules.places
    searches = [search_in(working, trials_in, places)]
    if answer.numerals:
        searches.append(search_in(working, trials_in_numerals))
    if answer.nearly_right:
        searches.append(search_in(working, rarer_roundings, places))
    return searches


def _tells_nothing_new(answer: WorkedAnswer, known: WorkedAnswer) -> bool:
    """Whether one answer may simply have been written down from the other."""
    return (
        min(abs(answer.number - known.number), abs(1 - answer.number - known.number)) < answer.unit
    )


def _support_in_working(slip: Slip, answer: WorkedAnswer) -> float:
    """How much the arithmetic that was typed adds to a slip's odds."""
    if not answer.numerals:
        return 1
    shown = SHOWN_IN_WORKING if _is_shown(slip, answer) else 1
    if answer.has_long_working:
        return shown
    # A round result may be met by luck, so the slip must account for every number that was typed.
    values = answer.working.slipped(slip.trial, slip.detail, answer.attempt.values)
    if not math.isclose(values[answer.working.root.index], answer.number):
        return 1
    had = _sizes_in(answer.working, values) + _sizes_in(answer.working, answer.attempt.values)
    had += [abs(slip.detail)] if isinstance(slip.detail, float) else []
    accounted = all(any(abs(x - numeral) < 0.001 for x in had) for numeral in answer.numerals)
    if slip.kind is catalogue.IN_WORKING:
        shown = max(len(set(answer.numerals)) - 1, 1)  # each of the others is in its right place
    return SHOWN_IN_WORKING * shown if accounted else 1


def _sizes_in(working: Working, values: Values) -> list[float]:
    """The size of each number that the working takes in."""
    return [abs(values[register]) for node in working.worked for register in node.inputs]


def _is_shown(slip: Slip, answer: WorkedAnswer) -> bool:
    """Whether the typed working holds the very numbers that the slip would put there."""
    kind, trial, detail, values = slip.kind, slip.trial, slip.detail, answer.attempt.values
    if not answer.numerals or kind is catalogue.IN_WORKING or kind.family == "answer":
        return False
    if isinstance(detail, Precision) and kind is not catalogue.REARRANGED:
        rounded = [values[node.index] for node in trial.nodes if node in answer.working.nodes]
        numbers = [detail.of(value) for value in rounded if value % 1 > 1e-9]
    elif isinstance(trial.about, catalogue.Substitute):
        numbers = [detail if at == DETAIL else values[at] for at in trial.about.registers.values()]
    elif kind is catalogue.MISADDED:
        numbers = [values[trial.nodes[0].index] + detail]
    else:
        numbers = [detail] if kind.edit is catalogue.replaced else []
    # A number that the right working has too would be typed once in any case.
    usual = _sizes_in(answer.working, values)
    expected = all(abs(x) in usual and answer.numerals.count(abs(x)) < 2 for x in numbers)
    if expected and kind is not catalogue.MINUS_LOST:
        return False
    return bool(numbers) and all(
        any(math.isclose(abs(x), numeral) for numeral in answer.numerals) for x in numbers
    )
