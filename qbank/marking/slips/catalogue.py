"""The slips that are one edit away from a part's working."""

import ast
import math
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import add, floordiv, mul, neg, sub, truediv
from statistics import median
from typing import Any, NamedTuple

from msgspec import Struct

from qbank.marking.slips.trace import (
    Node,
    Operation,
    Site,
    answered,
    ceil,
    flat,
    floor,
    product,
    sigmoid,
    total,
)
from qbank.marking.slips.working import Slip, SlipKind, TracedWorking


class Precision(NamedTuple):
    digits: int
    significant: bool = False
    """Whether those are significant digits, and not decimal places."""
    factor: float = 1
    """A constant that is multiplied in only after the rounding, as the 2 of 2PR may be."""

    def of(self, x: float) -> float:
        """The number rounded half away from zero. One that would vanish has no rounded value."""
        if not x:
            return x
        x /= self.factor
        places = (
            self.digits - 1 - math.floor(math.log10(abs(x))) if self.significant else self.digits
        )
        return round(x * (1 + 1e-12), places) * self.factor or math.nan


class Substitute(Struct, frozen=True, gc=False):
    """One quantity used for another. `values` has the numbers used, by the index of each node."""

    right: str
    used: str
    values: Mapping[int, float]


def _instead(node: Node, usual: float, operands: list[float], operation: Operation) -> float:
    return operation(*operands)


def _afterwards(node: Node, usual: float, operands: list[float], operation: Operation) -> float:
    return operation(usual)


def _only(node: Node, usual: float, operands: list[float], position: int) -> float:
    return operands[position]


def _rounded(node: Node, usual: float, operands: list[float], precision: Precision) -> float:
    return precision.of(usual)


def _redone(node: Node, operands: Sequence[float]) -> float:
    assert node.site.operation
    return node.site.operation(*operands)


def _reversed(node: Node, usual: float, operands: list[float], _: None) -> float:
    return _redone(node, operands[::-1])


def _off_by(node: Node, usual: float, operands: list[float], difference: int) -> float:
    return _redone(node, (operands[0], operands[1] + difference))


def _substituted(node: Node, usual: float, operands: list[float], other: Substitute) -> float:
    used = operands[:]
    for position, operand in enumerate(node.operands):
        if type(operand) is Node and operand.index in other.values:
            used[position] = other.values[operand.index]
    return _redone(node, used)


def _divided_by(node: Node, usual: float, operands: list[float], other: Substitute) -> float:
    return operands[0] / other.values[node.index]


def _spread(node: Node, usual: float, operands: list[float], factor: float) -> float:
    return _redone(node, (operands[0] * factor, operands[1]))


def _size(node: Node, usual: float, operands: list[float], _: None) -> float:
    return abs(operands[0])


def _without(node: Node, usual: float, terms: list[float], position: int) -> float:
    return usual - terms[position] if position < len(terms) else usual


def _without_row(node: Node, usual: float, terms: list[float], position: int) -> float:
    """The total that makes a mean come out as that of the other terms."""
    if position >= len(terms):
        return usual
    return (usual - terms[position]) * len(terms) / (len(terms) - 1)


def signed_square(x: float, power: float) -> float:
    return math.copysign(math.pow(abs(x), power), x)


def mean(*terms: float) -> float:
    return sum(terms) / len(terms)


def total_for_median(*terms: float) -> float:
    return median(terms) * len(terms)


def square(x: float) -> float:
    return x * x


def half(x: float) -> float:
    return x / 2


def double(x: float) -> float:
    return x * 2


def complement(x: float) -> float:
    return 1 - x


def reciprocal(x: float) -> float:
    return 1 / x


def ceiling_division(a: float, b: float) -> float:
    return ceil(a / b)


LEFT_OUT = SlipKind("left-out", "method", 0.12, "left out part of a formula", _only)
SKIPPED = SlipKind("skipped", "method", 0.06, "skipped an operation", _only)
OPERATION = SlipKind("operation", "method", 0.05, "used the wrong operation", _instead)
LOG_BASE = SlipKind("log-base", "method", 0.06, "used the wrong base of logarithm", _instead)
SQUARES = SlipKind("squares", "method", 0.02, "squared negative numbers as negative", _instead)
REVERSED = SlipKind("reversed", "method", 0.04, "subtracted or divided backwards", _reversed)
EXTRA = SlipKind("extra", "method", 0.05, "added an operation", _afterwards)
DIVISOR = SlipKind("divisor", "method", 0.04, "divided by one too many or too few", _off_by)
NEIGHBOUR = SlipKind("neighbour", "method", 0.08, "used one quantity for another", _substituted)
DENOMINATOR = SlipKind("denominator", "method", 0.06, "divided by the wrong total", _divided_by)
NO_SQUARES = SlipKind("no-squares", "method", 0.02, "added sizes without squaring them", _size)
SWAPPED = SlipKind("swapped", "method", 0.02, "swapped two quantities", _substituted)
ELEMENT = SlipKind("element", "method", 0.02, "took the wrong value from a list", _substituted)
BRACKETS = SlipKind("brackets", "method", 0.01, "ignored a pair of brackets")
SPREAD = SlipKind("spread", "method", 0.01, "applied one term's factor to both terms", _spread)
STOPPED = SlipKind("stopped", "method", 0.03, "gave an earlier step as the answer")
UNWEIGHTED = SlipKind("unweighted", "method", 0.04, "left the weights out of an average")
ROUNDED = SlipKind("rounded-early", "rounding", 0.3, "rounded too early", _rounded, True)
ROUNDED_SHARES = SlipKind(ROUNDED.id, "rounding", 0.05, ROUNDED.did)
TRANSPOSED = SlipKind("miscopied", "copying", 0.08, "miscopied a number", in_carrying=True)
MISREAD = SlipKind(TRANSPOSED.id, "copying", 0.04, TRANSPOSED.did, in_carrying=True)
MINUS_LOST = SlipKind("minus-lost", "copying", 0.05, "dropped a minus sign", in_carrying=True)
TERM = SlipKind("term", "arithmetic", 0.04, "left a term out of a sum", _without)
ROW = SlipKind("row", "arithmetic", 0.02, "left a value out of a mean", _without_row)
TERM_SIGN = SlipKind("term-sign", "copying", 0.02, "gave one term the wrong sign")
MISADDED = SlipKind("misadded", "arithmetic", 0.05, "slipped in adding or subtracting")
MISCOUNTED = SlipKind("miscounted", "arithmetic", 0.04, "miscounted by one")
TIMES_ZERO = SlipKind("times-zero", "arithmetic", 0.02, "multiplied by 0 as if by 1")
IN_WORKING = SlipKind("wrong-number", "copying", 0.01, "put a wrong number in", _substituted)
SIGN = SlipKind("sign", "answer", 0.05, "got the sign wrong")
POINT = SlipKind("decimal-point", "answer", 0.03, "misplaced the decimal point")
FEW_DIGITS = SlipKind("few-digits", "answer", 0.5, "gave too few digits")
OTHER_PART = SlipKind("other-part", "answer", 0.01, "gave the answer to another part")
JUMBLED = SlipKind("jumbled", "answer", 0.01, "swapped two digits of the answer")

_LOGARITHMS: tuple[Operation, ...] = (math.log, math.log2, math.log10)
_SKIPPABLE = {math.sqrt, math.exp, math.tanh, sigmoid, abs, neg, floor, ceil, *_LOGARITHMS}
_CONFUSED: dict[Operation | None, tuple[Operation, ...]] = {
    add: (sub, mul),
    sub: (add,),
    mul: (add, truediv),
    truediv: (mul,),
    math.pow: (mul,),
    floordiv: (ceiling_division,),
    floor: (ceil,),
    ceil: (floor,),
    max: (min,),
    min: (max,),
    math.tanh: (sigmoid,),
    sigmoid: (math.tanh,),
    product: (total,),
}
_EXTRAS: tuple[Operation, ...] = (math.sqrt, square, half, double, complement, reciprocal)
_LOOK_ALIKE = ("168", "027", "137", "2458", "359", "3468", "05789", "1268", "03679", "468")
"""For each digit, its neighbours and the digits that it is mistaken for."""


def slips_in(
    working: TracedWorking,
    places: int | None,
    quantities: Mapping[str, Any],
    misread: Container[str],
) -> list[Slip]:
    """Every slip to try. `places` are those asked, or None for a whole number.

    `quantities` has the numbers and flat lists that the student had to hand, by name. Misread
    digits are tried only in the givens that `misread` names.
    """
    worked = [node for node in working.nodes if node.index in working.operands]
    sites = list(dict.fromkeys(node.site for node in worked))
    slips = [slip for site in sites for slip in _in_formula(site, working)]
    slips += _throughout(working, sites)
    slips += _stopped(working)
    slips += _neighbours(working, sites, quantities)
    slips += _denominators(working, sites, quantities)
    for node in working.nodes:
        value = working.values[node.index]
        if node.index in working.operands:
            slips += _in_arithmetic(node, value, working)
        elif node.index in working.carried or node.site.quantity in working.trace.graph.givens:
            nodes = (node,)
            copies = _miscopies(value, node.site.quantity in misread)
            weight = 0.3 if node.index in working.carried else 1
            slips += [(kind, nodes, wrong, weight) for kind, wrong in copies]
        elif value.is_integer():
            # Counting 1 for 2 looks just like leaving the factor out, which is the commoner slip.
            slips += [
                (MISCOUNTED, (node,), count, 0.3 if count == 1 else 1)
                for count in (value - 1, value + 1)
            ]
    if places is not None:
        slips += _roundings(working, sites, places)
    return slips


def _calls(site: Site, function: str) -> bool:
    return isinstance(site.tree, ast.Call) and getattr(site.tree.func, "id", "") == function


def _in_formula(site: Site, working: TracedWorking) -> Iterator[Slip]:
    """Slips of method at one place in a formula, made for every element alike."""
    operation, nodes = site.operation, site.nodes
    for other in _CONFUSED.get(operation, ()):
        # Subtracting a negative number in place of adding it is better told as a lost minus sign.
        if not (other is sub and all(node.operands[1] < 0 for node in nodes)):
            yield OPERATION, nodes, other, 1
    if operation in (add, sub, mul):
        yield LEFT_OUT, nodes, 0, 1
        yield LEFT_OUT, nodes, 1, 1
        if operation is not mul and (factor := _shared_factor(nodes)):
            yield SPREAD, nodes, factor, 1
    elif operation is truediv:
        yield LEFT_OUT, nodes, 0, 1
        if nodes[0].operands[1] % 1 == 0:
            weight = 1 if type(nodes[0].operands[1]) is int else 0.2
            yield DIVISOR, nodes, -1, weight
            yield DIVISOR, nodes, 1, weight / 2
    elif operation is math.pow or operation in _SKIPPABLE:
        yield SKIPPED, nodes, 0, 1
    elif operation is total:
        terms = len(nodes[0].operands)
        is_mean = _calls(site, "mean")
        if terms > 1:
            yield OPERATION, nodes, total_for_median if is_mean else mean, 1
            for position in range(terms):
                yield TERM, nodes, position, 1
                if is_mean:
                    yield ROW, nodes, position, 1
    elif operation is answered and working.root.site is site:
        for extra in _EXTRAS:
            yield EXTRA, nodes, extra, 1
    if operation in (sub, truediv):
        yield REVERSED, nodes, None, 1


def _shared_factor(nodes: Sequence[Node]) -> float | None:
    """The c of a + cb, if it is a rate or a discount: one number below 1 in every element."""
    factors = set()
    for node in nodes:
        term = node.operands[1]
        if type(term) is not Node or term.site.operation is not mul:
            return None
        factors.add(term.operands[0])
    factor = factors.pop()
    return factor.real if not factors and 0 < factor < 1 else None


def _stopped(working: TracedWorking) -> Iterator[Slip]:
    """Each earlier step that no part asks for, given in place of the answer."""
    for name in dict.fromkeys(node.site.quantity for node in working.nodes):
        if name in working.trace.graph.steps:
            items = [x for x in flat(working.trace.values[name]) if type(x) is Node]
            used = [x for x in items if x.index in working.operands]
            if len(used) == 1 and used[0].site.operation is not answered:
                result = StepResult(working.values[used[0].index])
                result.name = name
                yield STOPPED, (working.root,), result, 1


class StepResult(float):
    """A step's value, with the step's name."""

    name: str


def _throughout(working: TracedWorking, sites: list[Site]) -> Iterator[Slip]:
    """Misunderstandings of one operation, which show wherever it is used."""
    operations = {site.operation for site in sites}

    def using(operation: Operation) -> list[Node]:
        return [node for node in working.trace.nodes if node.site.operation is operation]

    for logarithm in _LOGARITHMS:
        if logarithm in operations:
            nodes = using(logarithm)
            yield from ((LOG_BASE, nodes, base, 1) for base in _LOGARITHMS if base is not logarithm)
    if math.pow in operations:
        nodes = [node for node in using(math.pow) if node.operands[1] == 2]
        if any(node.operands[0] < 0 for node in nodes):
            yield SQUARES, nodes, signed_square, 1
        if nodes and math.sqrt in operations:
            yield NO_SQUARES, nodes + using(math.sqrt), None, 1
        elif any(node.operands[0] < 0 for node in nodes):
            yield NO_SQUARES, nodes, None, 1
        for step in dict.fromkeys(node.site.quantity for node in nodes):
            squares = [node for node in nodes if node.site.quantity == step]
            if squares[0].site is not squares[-1].site:
                yield SKIPPED, squares, 0, 1
    for operation in (math.sqrt, abs, neg):
        if operation in operations:
            nodes = using(operation)
            if nodes[0].site is not nodes[-1].site:
                yield SKIPPED, nodes, 0, 1


def _neighbours(
    working: TracedWorking, sites: list[Site], quantities: Mapping[str, Any]
) -> Iterator[Slip]:
    """Each quantity that a step uses, replaced by another of its shape that the student had."""
    trace, graph = working.trace, working.trace.graph
    users: dict[str, dict[int, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for site in sites:
        by_operand = users[site.quantity]
        for node in site.nodes:
            for operand in node.operands:
                if type(operand) is Node:
                    by_operand[operand.index].append(node)
    for step, by_operand in users.items():
        others = [
            (name, values)
            for name, values in quantities.items()
            if name != step and step not in graph.ancestors.get(name, ())
        ]
        scalars: list[tuple[str, int]] = []
        for name in sorted(graph.steps[step].formula.uses & quantities.keys()):
            own = quantities[name]
            indices = [x.index for x in flat(trace.values[name]) if type(x) is Node]
            nodes = [*{node.index: node for at in indices for node in by_operand[at]}.values()]
            if not nodes or len(indices) != len(own):
                continue
            taken = [at for at in indices if by_operand[at]]
            if len(own) == 1:
                for other, index in scalars:
                    both = Substitute(name, other, {index: own[0], taken[0]: quantities[other][0]})
                    yield (
                        SWAPPED,
                        nodes + [x for x in by_operand[index] if not any(x is y for y in nodes)],
                        both,
                        1,
                    )
                scalars.append((name, taken[0]))
            elif len(taken) == 1:
                for value in own:
                    yield ELEMENT, nodes, Substitute(name, name, {taken[0]: value}), 1
            places = [nodes, nodes[:1], nodes[1:]] if (len(own), len(nodes)) == (1, 2) else [nodes]
            usual = abs(own[0])
            for other, values in others:
                # A quantity is seldom taken for one of quite another size.
                alike = len(own) > 1 or not usual or usual / 20 <= abs(values[0]) <= usual * 20
                if len(values) == len(own) and alike and values != own:
                    swap = Substitute(
                        name,
                        other,
                        {indices[0]: values[0]}
                        if len(own) == 1
                        else dict(zip(indices, values, strict=True)),
                    )
                    for some in places:
                        yield NEIGHBOUR, some, swap, 1 if some is nodes else 0.5


def _denominators(
    working: TracedWorking, sites: list[Site], quantities: Mapping[str, Any]
) -> Iterator[Slip]:
    """A count's share of some total, taken as its share of another."""
    for site in sites:
        node = site.nodes[0]
        if site.operation is not truediv or len(site.nodes) > 1:
            continue
        top, bottom = working.operands[node.index]
        if top % 1 == 0 and bottom % 1 == 0 and 0 < top < bottom:
            totals = {name: values[0] for name, values in quantities.items() if len(values) == 1}
            largest = max(totals.values(), default=0)
            for name, value in totals.items():
                if value % 1 == 0 and top < value != bottom:
                    weight = 1 if value == largest else 0.2
                    yield DENOMINATOR, site.nodes, Substitute("", name, {node.index: value}), weight


def _in_arithmetic(node: Node, value: float, working: TracedWorking) -> Iterator[Slip]:
    """Slips in one operation on one element."""
    operation, operands, nodes = node.site.operation, working.operands[node.index], (node,)
    if operation is total or operation is add:
        yield from _unweighted(node, _products(node, working), 1)
    if operation in (total, add, sub) and len(operands) > 1:
        if operation is total or len(node.site.nodes) == 1:
            for error in (1, 10, 100) if abs(value) > 2 else (0.01, 0.1):
                if error < abs(value):
                    yield MISADDED, nodes, value + error, 1
                    yield MISADDED, nodes, value - error, 1
        if operation is total and min(operands) < 0:
            for term in operands:
                yield TERM_SIGN, nodes, value - 2 * term, 1
    elif operation is mul and value == 0 and any(operands):
        yield TIMES_ZERO, nodes, sum(operands), 1
    elif operation in (mul, truediv, math.pow) and len(node.site.nodes) == 1:
        yield from _without_brackets(node, working)
        if operation is truediv:
            yield from _unweighted(node, _products(node.operands[0], working), operands[1])


def _unweighted(node: Node, terms: list[list[float]], whole: float) -> Iterator[Slip]:
    """The plain mean and the plain sum, for an average whose weights add up to `whole`."""
    for position, weights in enumerate(zip(*terms, strict=True)):
        if whole and math.isclose(sum(weights), whole):
            values = [term[1 - position] for term in terms if term[position]]
            yield UNWEIGHTED, (node,), mean(*values), 1
            yield UNWEIGHTED, (node,), sum(values), 1


def _without_brackets(node: Node, working: TracedWorking) -> Iterator[Slip]:
    """What a calculator gives for (a + b) / c, or c / (a + b), typed without the brackets."""
    operands = working.operands[node.index]
    trees = (node.site.tree.left, node.site.tree.right) if type(node.site.tree) is ast.BinOp else ()
    for position, tree in enumerate(trees):
        inner = node.operands[position]
        if type(inner) is not Node or inner.site.tree is not tree:
            continue
        divides_by_product = (node.site.operation, inner.site.operation, position) == (
            truediv,
            mul,
            1,
        )
        if inner.site.operation in (add, sub) or divides_by_product:
            a, b = working.operands[inner.index]
            try:
                if position == 0:
                    value = _redone(inner, (a, _redone(node, (b, operands[1]))))
                else:
                    value = _redone(inner, (_redone(node, (operands[0], a)), b))
            except (ArithmeticError, ValueError):
                continue
            yield BRACKETS, (node,), value, 1


def _products(top: float, working: TracedWorking) -> list[list[float]]:
    """The pairs of factors, if this is a sum of products."""
    if type(top) is not Node or top.site.operation not in (total, add):
        return []
    if not all(type(term) is Node and term.site.operation is mul for term in top.operands):
        return []
    return [working.operands[term.index] for term in top.operands if type(term) is Node]


def swapped_digits(text: str) -> Iterator[str]:
    """The numeral with each pair of neighbouring digits swapped."""
    for at in range(len(text) - 1):
        a, b = text[at], text[at + 1]
        if a != b and a.isdigit() and b.isdigit():
            yield text[:at] + b + a + text[at + 2 :]


@lru_cache(maxsize=8192)
def _miscopies(value: float, thorough: bool) -> tuple[tuple[SlipKind, float], ...]:
    text = f"{value:.10g}"
    if "e" in text or not math.isfinite(value):
        return ()
    found = [(TRANSPOSED, float(swapped)) for swapped in swapped_digits(text)]
    if value < 0:
        found.append((MINUS_LOST, -value))
    if not value.is_integer() or value % 10 == 0:
        found += [(MISREAD, value * 10), (MISREAD, value / 10)]
    for at, digit in enumerate(text if thorough else ""):
        if digit.isdigit() and not (
            digit == "0" and text[at + 1 : at + 2] == "." and abs(value) < 1
        ):
            others = _LOOK_ALIKE[int(digit)]
            found += [(MISREAD, float(text[:at] + other + text[at + 1 :])) for other in others]
    return tuple(found)


def _roundings(working: TracedWorking, sites: list[Site], places: int) -> Iterator[Slip]:
    """Values rounded to fewer places than asked: at one place, in one step's inputs, or all."""
    trace = working.trace
    if not any(x % 1 for x in working.values.values() if x != working.result):
        return
    steps = [
        name
        for name in dict.fromkeys(node.site.quantity for node in working.nodes)
        if name in trace.graph.steps and name != working.root.site.quantity
    ]
    results = {name: [x for x in flat(trace.values[name]) if type(x) is Node] for name in steps}
    last = working.root.operands[0]
    inside = [
        site.nodes
        for site in sites
        if site.operation is not answered and not any(node is last for node in site.nodes)
    ]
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
    seen = set()
    for group, likely in groups:
        inexact = {x.index: x for x in group if working.values.get(x.index, x) % 1 > 1e-9}
        values = [abs(working.values[index]) for index in inexact if index in working.values]
        if not values or (key := frozenset(inexact)) in seen:
            continue
        seen.add(key)
        nodes, largest = list(inexact.values()), max(values)
        factor = _constant_factor(nodes[0])
        for precision in coarse:
            if precision.digits >= places and min(values) >= 0.1:
                break
            # Few people keep a single digit, and next to none round 1.4 to 1.
            scale = 10**precision.digits
            if largest * scale < 3 and not precision.digits:
                continue
            if any(1e-7 < x * scale % 1 < 1 - 1e-7 for x in values):
                weight = likely if largest * scale >= 10 else likely / 2
                yield ROUNDED, nodes, precision, weight
                if factor:
                    yield ROUNDED, nodes, Precision(precision.digits, factor=factor), weight / 2
        if min(values) < 0.1 or (len(values) > 1 and min(values) < 1 < largest):
            yield ROUNDED, nodes, Precision(2, significant=True), 0.3
    for site in sites:
        if site.operation is truediv:
            for node in site.nodes:
                if node.index in working.operands:
                    yield from _rounded_shares(node, working, coarse[:places])


def _constant_factor(node: Node) -> float | None:
    """The constant that a product of three things begins with."""
    first = node.operands[0] if node.site.operation is mul else None
    if type(first) is Node and first.site.operation is mul and type(first.operands[0]) is int:
        return first.operands[0]
    return None


class Shares(float):
    """A weighted sum whose weights were rounded, with the precision that they kept."""

    precision: Precision


def _rounded_shares(node: Node, working: TracedWorking, coarse: list[Precision]) -> Iterator[Slip]:
    """By hand, Σab / n is often worked as Σ(a/n)b, and Σab / n² as Σ(a/n)(b/n)."""
    terms, divisor = _products(node.operands[0], working), working.operands[node.index][1]
    if not terms or not divisor > 0:
        return
    root = math.sqrt(divisor)
    for precision in coarse:
        for position, column in enumerate(zip(*terms, strict=True)):
            if math.isclose(sum(column), divisor):
                value = sum(precision.of(x[position] / divisor) * x[1 - position] for x in terms)
            elif position and math.isclose(sum(column), root):
                value = sum(precision.of(a / root) * precision.of(b / root) for a, b in terms)
            else:
                continue
            shares = Shares(value)
            shares.precision = precision
            yield ROUNDED_SHARES, (node,), shares, 1


def slips_in_answer(
    working: TracedWorking, places: int | None, others: list[float]
) -> Iterator[Slip]:
    """Slips in writing down a result that was rightly worked. `others` are other parts' keys."""
    nodes, result = (working.root,), working.result
    yield SIGN, nodes, -result, 1
    for swapped in swapped_digits(f"{result:.{places or 0}f}"):
        yield JUMBLED, nodes, float(swapped), 1
    if places is None:
        return
    for scale in (10, 100, 1000, 0.1, 0.01):
        yield POINT, nodes, result * scale, 1
    for digits in range(places):
        # A whole number of one or two digits is as likely to be the exact result of a slip.
        weight = 1 if digits or abs(result) >= 100 else 0.05
        yield FEW_DIGITS, nodes, Precision(digits).of(result), weight
    for key in others:
        yield OTHER_PART, nodes, key, 1


def slips_in_numerals(working: TracedWorking, numerals: Sequence[float]) -> Iterator[Slip]:
    """Each number that the student typed, in place of each that the working uses."""
    users: dict[int, list[Node]] = defaultdict(list)
    for node in working.nodes:
        if node.index in working.operands and node is not working.root:
            for operand in node.operands:
                if type(operand) is Node:
                    users[operand.index].append(node)
    for index, nodes in users.items():
        right = working.values[index]
        # A number that is used twice may be wrong in both places, or in one.
        places = [nodes, nodes[:1], nodes[1:]] if len(nodes) == 2 else [nodes]
        for numeral in numerals:
            swap = Substitute("", "", {index: math.copysign(numeral, right)})
            if not math.isclose(numeral, abs(right), abs_tol=0.001):
                yield from ((IN_WORKING, some, swap, 1) for some in places)
