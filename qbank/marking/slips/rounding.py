"""Where in a part's working a student may have rounded too early, and to how many digits."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from operator import add, mul, truediv

from qbank.marking.slips.catalogue import ROUNDED, ROUNDED_SHARES, Precision
from qbank.marking.slips.trace import Node, Site, answered, total
from qbank.marking.slips.working import Attempt, Trial, Working


def roundings(working: Working, sites: list[Site], places: int) -> Iterator[Trial]:
    """Values rounded to fewer places than asked: at one place, in one step's inputs, or all."""
    trace = working.trace
    steps = [
        name
        for name in dict.fromkeys(node.site.quantity for node in working.nodes)
        if name in trace.graph.steps and name != working.root.site.quantity
    ]
    results = {name: trace.nodes_of(name) for name in steps}
    last = working.root.operands[0]
    inside = [x.nodes for x in sites if x.operation is not answered and last not in x.nodes]
    # The likeliest come first, since a group that has been seen already is passed over.
    groups: list[tuple[Sequence[Node], float]] = []
    for name in dict.fromkeys(site.quantity for site in sites):
        uses = trace.graph.steps[name].formula.uses
        groups.append(([node for used in steps if used in uses for node in results[used]], 2))
    groups += [(nodes, 1) for nodes in (*results.values(), *inside)]
    groups.append(([node for nodes in results.values() for node in nodes], 1))
    groups.append(([node for nodes in (*results.values(), *inside) for node in nodes], 0.5))
    # A step that is asked to more places than this part is rounded early at the part's own.
    most = max([places, *(trace.graph.steps[name].entry.places for name in steps)])
    coarse = [Precision(digits) for digits in range(0 if places <= 3 else 1, min(most, 9))]
    seen: dict[frozenset[Node], _Group] = {}
    for nodes, likely in groups:
        if (key := frozenset(nodes)) not in seen and not key.isdisjoint(working.nodes):
            earlier = [group for other, group in seen.items() if not key.isdisjoint(other)]
            seen[key] = group = _Group(working, nodes, likely, earlier, coarse, places)
            yield Trial(ROUNDED, group.nodes, group.precisions, group.weight)
    for node in working.worked:
        if node.site.operation is truediv and (terms := products(node.operands[0])):
            details = partial(_rounded_shares, terms, node.inputs[1], coarse[:places])
            yield Trial(ROUNDED_SHARES, (node,), details)


class _Group:
    """Some nodes that a student might round alike."""

    def __init__(
        self,
        working: Working,
        nodes: Sequence[Node],
        likely: float,
        earlier: list["_Group"],
        coarse: list[Precision],
        places: int,
    ) -> None:
        self.nodes = list(dict.fromkeys(nodes))
        self._registers = [node.index for node in self.nodes if node in working.nodes]
        self._likely, self._earlier, self._places = likely, earlier, places
        self._precisions = [*coarse, Precision(2, significant=True)]
        if factor := _constant_factor(self.nodes[0]):
            self._precisions += [Precision(x.digits, factor=factor) for x in coarse]

    def precisions(self, attempt: Attempt) -> Sequence[Precision]:
        for register in self._registers:
            if attempt.values[register] % 1 > 1e-9:
                return self._precisions
        return ()

    def _inexact(self, attempt: Attempt) -> set[int]:
        return {node.index for node in self.nodes if attempt.values[node.index] % 1 > 1e-9}

    def weight(self, attempt: Attempt, precision: Precision) -> float:
        inexact = self._inexact(attempt)
        if any(group._inexact(attempt) == inexact for group in self._earlier):
            return 0
        sizes = [abs(attempt.values[at]) for at in self._registers if at in inexact]
        least, largest = min(sizes), max(sizes)
        if precision.significant:
            return 0.3 if least < 0.1 or least < 1 < largest else 0
        if precision.digits >= self._places and least >= 0.1:
            return 0
        # Few people keep a single digit, and next to none round 1.4 to 1.
        scale = 10**precision.digits
        if largest * scale < 3 and not precision.digits:
            return 0
        if not any(1e-7 < x * scale % 1 < 1 - 1e-7 for x in sizes):
            return 0
        weight = self._likely if largest * scale >= 10 else self._likely / 2
        return weight if precision.factor == 1 else weight / 2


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
