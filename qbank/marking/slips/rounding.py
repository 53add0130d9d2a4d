"""Where in a part's working a student may have rounded too early, and to how many digits."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations
from operator import add, mul, neg, sub, truediv
from typing import Any, TypeAlias

from qbank.marking.slips import catalogue
from qbank.marking.slips.catalogue import Precision, Route, Uneven
from qbank.marking.slips.trace import Node, answered, total
from qbank.marking.slips.working import Attempt, From, Trial, Working

Likely: TypeAlias = tuple[Sequence[Node], float]
"""Some nodes that a student might round alike, and how likely that is beside other such groups."""

_FEW_PLACES = tuple(map(Precision, range(4)))
_SIGNIFICANT = tuple(Precision(digits, significant=True) for digits in (1, 2, 3))
_UNEVEN = tuple(
    Uneven(Precision(a), Precision(b)) for a, b in ((1, 2), (2, 1), (2, 3), (3, 2), (1, 1), (2, 2))
)
_PAIRED_STEPS = 4
"""Only the last few steps are tried two at a time, as there are so many pairs."""


def roundings(working: Working, places: int) -> Iterator[Trial]:
    """The usual ways: fewer places than asked at one place, in one step's inputs, or throughout."""
    coarse = _coarse(working, places)
    for group in _distinct(working, _usual_groups(working), places):
        precisions = [*coarse, _SIGNIFICANT[1]]
        if factor := _constant_factor(group.nodes[0]):
            precisions += [Precision(x.digits, factor=factor) for x in coarse]
        yield Trial(catalogue.ROUNDED, group.nodes, group.if_inexact(precisions), group.weight)
    cut = [Precision(x.digits, cut=True) for x in coarse if x.digits]
    for group in _distinct(working, [(nodes, 1) for nodes in _inputs(working)], places):
        yield Trial(catalogue.INPUTS_CUT, group.nodes, group.if_inexact(cut), group.weight)
    for node in working.worked:
        if node.site.operation is truediv and (terms := products(node.operands[0])):
            details = partial(_rounded_shares, terms, node.inputs[1], coarse[:places])
            yield Trial(catalogue.ROUNDED_SHARES, (node,), details)


def rarer_roundings(working: Working, places: int) -> Iterator[Trial]:
    """The many other ways, which are worth trying only on an answer that is nearly right."""
    coarse, usual = _coarse(working, places), _usual_groups(working)
    cut = [Precision(x.digits, cut=True) for x in coarse]
    groups = _distinct(working, usual + _rarer_groups(working), places)
    common = {frozenset(nodes) for nodes, _ in usual}
    for group in groups:
        nodes, tried = group.nodes, frozenset(group.nodes) in common
        others = [_SIGNIFICANT[0], _SIGNIFICANT[2]] if tried else [*coarse, *_SIGNIFICANT]
        yield Trial(catalogue.ROUNDED_ELSEWHERE, nodes, group.if_inexact(others), group.weight)
        yield Trial(catalogue.TRUNCATED, nodes, group.if_inexact(cut), group.weight)
        if not working.carried.isdisjoint(nodes):
            details = group.if_inexact([*coarse, *cut, _SIGNIFICANT[1]])
            yield Trial(catalogue.ROUNDED_UNSEEN, nodes, details, group.weight_unseen)
    yield from _uneven(working)
    weight = partial(_if_coarser, places)
    for alike in _rearrangements(working):
        yield Trial(catalogue.REARRANGED, [*alike], _FEW_PLACES, weight, alike)


def fair_roundings(working: Working, places: int) -> Iterator[Trial]:
    """All the same ways, but to the places asked or one more, which is no slip."""
    precisions = Precision(places), Precision(places + 1)
    for group in _distinct(working, _usual_groups(working) + _rarer_groups(working), places):
        yield Trial(catalogue.ROUNDED, group.nodes, precisions)
    for alike in _rearrangements(working):
        yield Trial(catalogue.REARRANGED, [*alike], precisions, about=alike)


def _rearrangements(working: Working) -> Iterator[dict[Node, Route]]:
    """Each other way of working one operation, for all the nodes in which it is worked."""
    for site in working.sites:
        routes = {node: [*_routes(node)] for node in site.nodes if node.operands}
        for at in range(max(map(len, routes.values()), default=0)):
            yield {node: found[at] for node, found in routes.items() if at < len(found)}


def _if_coarser(places: int, attempt: Attempt, precision: Precision) -> float:
    return 1 if 0 < precision.digits < places else 0.3


def _steps(working: Working) -> dict[str, list[Node]]:
    """The nodes of each earlier step that is worked on the way to the part."""
    trace, last = working.trace, working.root.site.quantity
    names = dict.fromkeys(node.site.quantity for node in working.nodes)
    return {x: trace.nodes_of(x) for x in names if x in trace.graph.steps and x != last}


def _coarse(working: Working, places: int) -> list[Precision]:
    # A step that is asked to more places than this part is rounded early at the part's own.
    most = max([places, *(working.trace.graph.steps[x].entry.places for x in _steps(working))])
    return [Precision(digits) for digits in range(0 if places <= 3 else 1, min(most, 9))]


def _inside(working: Working) -> list[list[Node]]:
    """The nodes of each operation but the last."""
    last = working.root.operands[0]
    return [x.nodes for x in working.sites if x.operation is not answered and last not in x.nodes]


def _inputs(working: Working) -> list[list[Node]]:
    """For each step, the results of the steps that it uses."""
    results, steps = _steps(working), working.trace.graph.steps
    return [
        [node for used in results if used in steps[name].formula.uses for node in results[used]]
        for name in dict.fromkeys(site.quantity for site in working.sites)
    ]


def _usual_groups(working: Working) -> list[Likely]:
    # The likeliest come first, since a group that has been seen already is passed over.
    results, inside = _steps(working), _inside(working)
    groups: list[Likely] = [(nodes, 2) for nodes in _inputs(working)]
    groups += [(nodes, 1) for nodes in results.values()]
    # A sum or difference is seldom rounded, since it keeps the places of what went into it.
    groups += [(x, 0.3 if x[0].site.operation in (add, sub, neg) else 1) for x in inside]
    groups.append(([node for nodes in results.values() for node in nodes], 1))
    groups.append(([node for nodes in (*results.values(), *inside) for node in nodes], 0.5))
    return groups


def _rarer_groups(working: Working) -> list[Likely]:
    """Like operations together, one operation's inputs, one step's operations, and the givens."""
    alike: dict[object, list[Node]] = defaultdict(list)
    for nodes in _inside(working):
        site = nodes[0].site
        for likeness in ((site.quantity, site.operation), site.operation, site.quantity):
            alike[likeness] += nodes
    groups: list[Likely] = [(nodes, 1) for nodes in alike.values()]
    for site in working.sites:
        if site.operation is not answered:
            groups.append(([x for node in site.nodes for x in node.operands if type(x) is Node], 1))
    givens = (name for name in working.trace.graph.givens if name in working.trace.named)
    groups += [(working.trace.nodes_of(name), 0.3) for name in givens]
    groups += [((node,), 0.3) for node in working.nodes if node not in working.worked]
    return groups


def _distinct(working: Working, groups: list[Likely], places: int) -> list["_Group"]:
    seen: dict[frozenset[Node], _Group] = {}
    for nodes, likely in groups:
        if (key := frozenset(nodes)) not in seen and not key.isdisjoint(working.nodes):
            earlier = [group for other, group in seen.items() if not key.isdisjoint(other)]
            seen[key] = _Group(working, nodes, likely, earlier, places)
    return list(seen.values())


def _if_inexact(details: Sequence[Any], *values: float) -> Sequence[Any]:
    for value in values:
        if value % 1 > 1e-9:
            return details
    return ()


def _by_size(details: Sequence[Any], in_tenths: Sequence[Any], *values: float) -> Sequence[Any]:
    for value in values:
        if value % 1 > 1e-9:
            return in_tenths if 0.1 <= value < 1 and _all_in_tenths(values) else details
    return ()


def _all_in_tenths(values: Sequence[float]) -> bool:
    return len(values) == 1 or (min(values) >= 0.1 and max(values) < 1)


class _Group:
    """Some nodes that a student might round alike."""

    def __init__(
        self,
        working: Working,
        nodes: Sequence[Node],
        likely: float,
        earlier: list["_Group"],
        places: int,
    ) -> None:
        self.nodes = list(dict.fromkeys(nodes))
        self._here = [node for node in self.nodes if node in working.nodes]
        self._carried = [node for node in self.nodes if node in working.carried]
        self._likely, self._earlier, self._places = likely, earlier, places

    def if_inexact(self, precisions: Sequence[Precision]) -> From:
        """The precisions as a trial's details, unless there is nothing to round."""
        # Most rounded values are from 0.1 to 1, where several precisions would have no weight.
        in_tenths = [x for x in precisions if 0 < x.digits < self._places and not x.significant]
        registers = [node.index for node in self._here]
        return From(registers, partial(_by_size, precisions, in_tenths))

    def _inexact(self, attempt: Attempt) -> set[Node]:
        return {node for node in self.nodes if attempt.values[node.index] % 1 > 1e-9}

    def _sizes(self, attempt: Attempt) -> list[float]:
        """The sizes of the numbers to round: none if an earlier group has just the same."""
        if self not in attempt.memo:
            inexact = self._inexact(attempt)
            seen = any(group._inexact(attempt) == inexact for group in self._earlier)
            sizes = [abs(attempt.values[node.index]) for node in self._here if node in inexact]
            attempt.memo[self] = [] if seen else sizes
        found: list[float] = attempt.memo[self]
        return found

    def weight(self, attempt: Attempt, precision: Precision) -> float:
        if not (sizes := self._sizes(attempt)):
            return 0
        least, largest = min(sizes), max(sizes)
        if precision.significant:
            # Among numbers of one size, significant digits are just some number of places.
            mixed = math.floor(math.log10(least)) != math.floor(math.log10(largest))
            if precision.digits == 1:
                return 0.1 if least < 0.1 else 0
            return 0.3 if mixed or least < 0.1 else 0
        if precision.digits >= self._places and least >= 0.1:
            return 0
        # Few people keep a single digit, and next to none round 1.4 to 1.
        scale = 10**precision.digits
        if largest * scale < 3 and not precision.digits:
            return 0
        if not any(1e-7 < x * scale % 1 < 1 - 1e-7 for x in sizes):
            return 0
        if precision.cut and all(x * scale % 1 < 0.5 for x in sizes):
            return 0  # rounding gives the same
        weight = self._likely if largest * scale >= 10 else self._likely / 2
        return weight if precision.factor == 1 else weight / 2

    def weight_unseen(self, attempt: Attempt, precision: Precision) -> float:
        """The weight of rounding the calculator's digits, if the answer would round otherwise."""
        for node in self._carried:
            typed, worked = attempt.values[node.index], attempt.values[node.inputs[0]]
            if precision.of_unseen(typed, worked) != precision.of(typed):
                return self._likely / 10 if precision.cut else self._likely
        return 0


def _uneven(working: Working) -> Iterator[Trial]:
    """Two steps, or the two sides of the last operation, each rounded in its own way."""
    steps = [*_steps(working).values()][-_PAIRED_STEPS:]
    pairs: list[tuple[Sequence[Node], Sequence[Node]]] = [*combinations(steps, 2)]
    last = working.root.operands[0]
    if type(last) is Node and len(last.operands) == 2:
        a, b = ([x] if type(x) is Node else [] for x in last.operands)
        if (a, b) not in pairs and (b, a) not in pairs:
            pairs.append((a, b))

    def weight(first: list[int], second: list[int], attempt: Attempt, uneven: Uneven) -> float:
        sides = (first, uneven.first), (second, uneven.second)
        values = attempt.values
        return all(any(abs(by.of(values[x]) - values[x]) > 1e-9 for x in at) for at, by in sides)

    for one, other in pairs:
        first, second = ([x.index for x in side if x in working.nodes] for side in (one, other))
        if first and second and set(first).isdisjoint(second):
            details = From(first, partial(_if_inexact, _UNEVEN))
            both = partial(weight, first, second)
            yield Trial(catalogue.ROUNDED_UNEVENLY, [*one, *other], details, both, frozenset(one))


def _routes(node: Node) -> Iterator[Route]:
    """Other right ways to work one operation, each with a value that the formula does not have."""
    operation, inputs = node.site.operation, node.inputs
    inner = node.operands[0] if type(node.operands[0]) is Node else None
    within = inner.site.operation if inner else None
    if operation is math.sqrt and inner and within in (mul, truediv):
        if within is truediv:
            yield Route(
                "a square root", lambda by, a, b: math.sqrt(a) / by.of(math.sqrt(b)), inner.inputs
            )
        yield Route("each square root", partial(_each_of, math.sqrt, within), inner.inputs)
    elif operation is math.exp:
        yield Route("$e$", lambda by, x: math.pow(by.of(math.e), x), inputs)
    elif operation is math.tanh:
        yield Route("each exponential", _tanh_from_exponentials, inputs)
    elif operation in (math.log, math.log2, math.log10):
        if operation is math.log2:
            for logarithm in (math.log, math.log10):
                yield Route("each logarithm", partial(_base_two, logarithm), inputs)
        if operation is math.log:
            yield Route("each logarithm", lambda by, x: 2.303 * by.of(math.log10(x)), inputs)
        if inner and within is truediv:
            yield Route("each logarithm", partial(_each_of, operation, sub), inner.inputs)
    if operation is truediv:
        yield Route("one over the divisor", lambda by, a, b: a * by.of(1 / b), inputs)
        if inner and within in (add, sub, total):
            yield Route("each term", partial(_term_by_term, within), (inputs[1], *inner.inputs))
    if operation in (mul, truediv):
        yield from _regrouped(node)


def _each_of(
    function: Callable[[float], float],
    join: Callable[..., float],
    by: Precision,
    a: float,
    b: float,
) -> float:
    return join(by.of(function(a)), by.of(function(b)))


def _tanh_from_exponentials(by: Precision, x: float) -> float:
    up, down = by.of(math.exp(x)), by.of(math.exp(-x))
    return (up - down) / (up + down)


def _base_two(logarithm: Callable[[float], float], by: Precision, x: float) -> float:
    return by.of(logarithm(x)) / by.of(logarithm(2))


def _term_by_term(
    join: Callable[..., float], by: Precision, divisor: float, *terms: float
) -> float:
    # A term may well round to nothing.
    rounded = [by.of(term / divisor) for term in terms]
    return join(*[0 if math.isnan(term) else term for term in rounded])


def _regrouped(node: Node) -> Iterator[Route]:
    """Three numbers that are multiplied or divided, with another two of them taken first."""

    def factors(of: Node, power: int) -> list[tuple[int, int]]:
        return [
            (of.inputs[0], power),
            (of.inputs[1], power if of.site.operation is mul else -power),
        ]

    def worked(p: int, q: int, r: int, by: Precision, a: float, b: float, c: float) -> float:
        # Of two divisors, it is their product that is written down.
        pair = 1 / by.of(a * b) if p == q == -1 else by.of(a**p * b**q)
        return pair * c**r

    outer = factors(node, 1)
    for position, inner in enumerate(node.operands):
        if type(inner) is Node and inner.site.operation in (mul, truediv):
            (a, p), both = outer[1 - position], factors(inner, outer[position][1])
            for (b, q), (c, r) in (both, both[::-1]):
                what = "a product" if p == q else "a quotient"
                yield Route(what, partial(worked, p, q, r), (a, b, c))


def _constant_factor(node: Node) -> float | None:
    """The constant that a product of three things begins with."""
    first = node.operands[0] if node.site.operation is mul else None
    if type(first) is Node and first.site.operation is mul and type(first.operands[0]) is int:
        return abs(first.operands[0]) if first.operands[0] != 1 else None
    return None


def products(top: Node | float) -> list[tuple[int, ...]]:
    """The registers of each pair of factors, if this is a sum of products."""
    if type(top) is not Node or top.site.operation not in (total, add):
        return []
    pairs = [x.inputs for x in top.operands if type(x) is Node and x.site.operation is mul]
    return pairs if len(pairs) == len(top.operands) else []


class Shares(float):
    """A weighted sum whose weights were rounded, with the precision that they kept."""

    precision: Precision


def _rounded_shares(
    pairs: list[tuple[int, ...]], register: int, coarse: list[Precision], attempt: Attempt
) -> Sequence[Shares]:
    """By hand, Σab / n is often worked as Σ(a/n)b, and Σab / n² as Σ(a/n)(b/n)."""
    divisor, found = attempt.values[register], []
    if not divisor > 0:
        return ()
    terms, root = [(attempt.values[a], attempt.values[b]) for a, b in pairs], math.sqrt(divisor)
    sums = [sum(column) for column in zip(*terms, strict=True)]
    for position, added in enumerate(sums):
        one_share = math.isclose(added, divisor)
        for precision in coarse if one_share or (position and math.isclose(added, root)) else ():
            of = precision.of
            if one_share:
                shares = Shares(sum([of(x[position] / divisor) * x[1 - position] for x in terms]))
            else:
                shares = Shares(sum([of(a / root) * of(b / root) for a, b in terms]))
            shares.precision = precision
            found.append(shares)
    return found
