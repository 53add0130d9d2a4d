"""Where in a part's working each kind of slip could be made.

The trials are listed once for all who share the working. What depends on a student's numbers is
left to small functions of an `Attempt`, which give a trial's details and their weights.
"""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise
from operator import add, floordiv, mul, neg, sub, truediv
from typing import Any

from qbank.marking.slips import catalogue
from qbank.marking.slips.catalogue import Precision, Substitute
from qbank.marking.slips.rounding import products, roundings
from qbank.marking.slips.trace import (
    DETAIL,
    UNDEFINED,
    Node,
    Operation,
    Site,
    answered,
    ceil,
    fetcher,
    floor,
    product,
    sigmoid,
    total,
)
from qbank.marking.slips.working import Attempt, From, Trial, Working

_LOGARITHMS: tuple[Operation, ...] = (math.log, math.log2, math.log10)
_SKIPPABLE = {math.sqrt, math.exp, math.tanh, sigmoid, abs, neg, floor, ceil, *_LOGARITHMS}
_CONFUSED: dict[Operation | None, tuple[Operation, ...]] = {
    add: (sub, mul),
    sub: (add,),
    mul: (add, truediv),
    truediv: (mul,),
    math.pow: (mul,),
    floordiv: (catalogue.ceiling_division,),
    floor: (ceil,),
    ceil: (floor,),
    max: (min,),
    min: (max,),
    math.tanh: (sigmoid,),
    sigmoid: (math.tanh,),
    product: (total,),
}
_EXTRAS: tuple[Operation, ...] = (
    math.sqrt,
    catalogue.square,
    catalogue.half,
    catalogue.double,
    catalogue.complement,
    catalogue.reciprocal,
)
_LOOK_ALIKE = ("168", "027", "137", "2458", "359", "3468", "05789", "1268", "03679", "468")
"""For each digit, its neighbours and the digits that it is mistaken for."""


def trials_in(working: Working, places: int | None) -> list[Trial]:
    """The trials for any wrong answer. `places` are those asked, or None for a whole number."""
    sites = working.sites
    trials = [trial for site in sites for trial in _in_formula(site, working)]
    trials += _throughout(working, sites)
    trials += _stopped(working)
    trials += _neighbours(working, sites)
    trials += _denominators(working, sites)
    for node in working.nodes:
        if node in working.worked:
            trials += _in_arithmetic(node)
        elif node in working.carried or node.site.quantity in working.trace.graph.givens:
            trials += _miscopies(node, 0.3 if node in working.carried else 1)
        else:
            trials.append(_miscount(node))
    if places is not None:
        trials += roundings(working, places)
    trials += _in_answer(working.root, places)
    return trials


def _calls(site: Site, function: str) -> bool:
    return isinstance(site.tree, ast.Call) and getattr(site.tree.func, "id", "") == function


def _is_from(operand: Node | float, operation: Operation) -> bool:
    return type(operand) is Node and operand.site.operation is operation


def _in_formula(site: Site, working: Working) -> Iterator[Trial]:
    """Slips of method at one place in a formula, made for every element alike."""
    operation, nodes = site.operation, site.nodes
    if operation in _CONFUSED:
        yield Trial(catalogue.OPERATION, nodes, _CONFUSED[operation], partial(_confusion, nodes))
    if operation in (add, sub, mul):
        yield Trial(catalogue.LEFT_OUT, nodes, about=0)
        yield Trial(catalogue.LEFT_OUT, nodes, about=1)
        if operation is not mul and (constant := nodes[0].operands[1]) in (1, 2, 3):
            # One less than 1 is the same as leaving it out.
            others = tuple(x for x in (1, 2, 3, 4) if constant in (x - 1, x + 1))
            swap = Substitute({nodes[0].inputs[1]: DETAIL})
            yield Trial(catalogue.CONSTANT, nodes, others, about=swap)
        if operation is not mul and all(_is_from(node.operands[1], mul) for node in nodes):
            terms: list[Any] = [node.operands[1] for node in nodes]
            factors = fetcher([term.inputs[0] for term in terms])
            yield Trial(catalogue.SPREAD, nodes, lambda attempt: _rate(factors(attempt.right)))
    elif operation is truediv:
        yield Trial(catalogue.LEFT_OUT, nodes, about=0)
        yield Trial(catalogue.DIVISOR, nodes, (-1, 1), partial(_miscounted_divisor, nodes[0]))
    elif operation is math.pow or operation in _SKIPPABLE:
        yield Trial(catalogue.SKIPPED, nodes, about=0)
    elif operation is total and len(nodes[0].inputs) > 1:
        positions, is_mean = tuple(range(len(nodes[0].inputs))), _calls(site, "mean")
        other = catalogue.total_for_median if is_mean else catalogue.mean
        yield Trial(catalogue.OPERATION, nodes, (other,))
        yield Trial(catalogue.TERM, nodes, positions)
        if is_mean:
            yield Trial(catalogue.ROW, nodes, positions)
    elif working.root.site is site:
        yield Trial(catalogue.EXTRA, nodes, _EXTRAS)
    if operation in (sub, truediv):
        yield Trial(catalogue.REVERSED, nodes)


def _confusion(nodes: list[Node], attempt: Attempt, other: Operation) -> float:
    # Subtracting a negative number in place of adding it is better told as a lost minus sign.
    return 0 if other is sub and all(attempt.right[node.inputs[1]] < 0 for node in nodes) else 1


def _miscounted_divisor(node: Node, attempt: Attempt, difference: int) -> float:
    if attempt.right[node.inputs[1]] % 1:
        return 0
    weight = 1 if type(node.operands[1]) is int else 0.2
    return weight if difference < 0 else weight / 2


def _rate(factors: Sequence[float]) -> Sequence[float]:
    """The c of a + cb, if it is a rate or a discount: one number below 1 in every element."""
    return factors[:1] if 0 < factors[0] < 1 and len(set(factors)) == 1 else ()


def _stopped(working: Working) -> Iterator[Trial]:
    """Each earlier step that no part asks for, given in place of the answer."""
    results = {}
    for name in dict.fromkeys(node.site.quantity for node in working.nodes):
        if name in working.trace.graph.steps:
            used = [node for node in working.trace.nodes_of(name) if node in working.worked]
            if len(used) == 1 and used[0].site.operation is not answered:
                results[name] = used[0].index
    if results:
        details = From([*results.values()])
        yield Trial(catalogue.STOPPED, (working.root,), details, about=tuple(results))


def _throughout(working: Working, sites: list[Site]) -> Iterator[Trial]:
    """Misunderstandings of one operation, which show wherever it is used."""
    operations = {site.operation for site in sites}

    def using(operation: Operation) -> list[Node]:
        return [node for node in working.trace.nodes if node.site.operation is operation]

    for logarithm in _LOGARITHMS:
        if logarithm in operations:
            others = tuple(base for base in _LOGARITHMS if base is not logarithm)
            yield Trial(catalogue.LOG_BASE, using(logarithm), others)
    if math.pow in operations and (squares := [x for x in using(math.pow) if x.operands[1] == 2]):

        def if_negative(attempt: Attempt, _: object) -> float:
            return any(attempt.right[node.inputs[0]] < 0 for node in squares)

        yield Trial(catalogue.SQUARES, squares, (catalogue.signed_square,), if_negative)
        if math.sqrt in operations:
            yield Trial(catalogue.NO_SQUARES, squares + using(math.sqrt))
        else:
            yield Trial(catalogue.NO_SQUARES, squares, weight=if_negative)
        for step in dict.fromkeys(node.site.quantity for node in squares):
            nodes = [node for node in squares if node.site.quantity == step]
            if nodes[0].site is not nodes[-1].site:
                yield Trial(catalogue.SKIPPED, nodes, about=0)
    for operation in (math.sqrt, abs, neg):
        if operation in operations:
            nodes = using(operation)
            if nodes[0].site is not nodes[-1].site:
                yield Trial(catalogue.SKIPPED, nodes, about=0)


def _neighbours(working: Working, sites: list[Site]) -> Iterator[Trial]:
    """Each quantity that a step uses, replaced by another of its shape that the student had."""
    trace, graph, quantities = working.trace, working.trace.graph, working.trace.quantities
    users: dict[str, dict[int, list[Node]]] = defaultdict(lambda: defaultdict(list))
    for site in sites:
        by_operand = users[site.quantity]
        for node in site.nodes:
            for register in node.inputs:
                by_operand[register].append(node)
    for step, by_operand in users.items():
        by_length: dict[int, dict[str, tuple[int, ...]]] = defaultdict(dict)
        for name, registers in quantities.items():
            if name != step and step not in graph.ancestors.get(name, ()):
                by_length[len(registers)][name] = registers
        scalars: list[tuple[str, int]] = []
        for name in sorted(graph.steps[step].formula.uses & quantities.keys()):
            own = quantities[name]
            nodes = list(dict.fromkeys(node for at in own for node in by_operand.get(at, ())))
            if not nodes or len(trace.nodes_of(name)) != len(own):
                continue
            alike = {other: at for other, at in by_length[len(own)].items() if at != own}
            if len(own) == 1:
                for other, at in scalars:
                    both = Substitute({at: own[0], own[0]: at}, name, (other,))
                    yield Trial(catalogue.SWAPPED, nodes + by_operand[at], about=both)
                scalars.append((name, own[0]))
                yield from _for_a_number(nodes, name, own[0], alike)
                continue
            taken = [at for at in own if at in by_operand]
            if len(taken) == 1:
                element = Substitute({taken[0]: DETAIL}, name)
                yield Trial(catalogue.ELEMENT, nodes, From(own), about=element)
            for other, registers in alike.items():
                swap = Substitute(dict(zip(own, registers, strict=True)), name, (other,))
                yield Trial(catalogue.NEIGHBOUR, nodes, (None,), partial(_differs, swap), swap)


def _differs(swap: Substitute, attempt: Attempt, _: None) -> float:
    return any(attempt.values[a] != attempt.values[b] for a, b in swap.registers.items())


def _for_a_number(
    nodes: list[Node], name: str, register: int, others: dict[str, tuple[int, ...]]
) -> Iterator[Trial]:
    def weight(full: float, attempt: Attempt, used: float) -> float:
        # A quantity is seldom taken for one of quite another size.
        right = attempt.values[register]
        alike = not right or abs(right) / 20 <= abs(used) <= abs(right) * 20
        # To multiply or divide by 1 or −1 is rather to leave the operation out.
        is_idle = abs(used) == 1 and all(x.site.operation in (mul, truediv) for x in nodes)
        return full if alike and used != right and not is_idle else 0

    swap = Substitute({register: DETAIL}, name, tuple(others))
    details = From([at for (at,) in others.values()])
    for some in _one_place_or_both(nodes):
        share = 1 if some is nodes else 0.5
        yield Trial(catalogue.NEIGHBOUR, some, details, partial(weight, share), swap)


def _one_place_or_both(users: list[Node]) -> list[list[Node]]:
    """Where a number may be wrong: everywhere, or in one place if it is used in two."""
    return [users, users[:1], users[1:]] if len(users) == 2 else [users]


def _denominators(working: Working, sites: list[Site]) -> Iterator[Trial]:
    """A count's share of some total, taken as its share of another."""
    quantities, ancestors = working.trace.quantities, working.trace.graph.ancestors
    # A result that comes of this part cannot have been divided by in working it.
    later = {name for name in ancestors if working.root.site.quantity in ancestors[name]}
    scalars = {name: at[0] for name, at in quantities.items() if len(at) == 1 and name not in later}
    registers = [*scalars.values()]

    def details(top: float, bottom: float, *totals: float) -> Sequence[float]:
        return totals if top % 1 == 0 == bottom % 1 and 0 < top < bottom else ()

    def weight(node: Node, attempt: Attempt, used: float) -> float:
        top, bottom = attempt.values[node.inputs[0]], attempt.values[node.inputs[1]]
        if used % 1 == 0 and top < used != bottom:
            return 1 if used == max(attempt.values[at] for at in registers) else 0.2
        return 0

    for site in sites:
        if site.operation is truediv and len(site.nodes) == 1:
            (node,) = nodes = site.nodes
            swap = Substitute({node.inputs[1]: DETAIL}, "", tuple(scalars))
            totals = From([*node.inputs, *registers], details)
            yield Trial(catalogue.DENOMINATOR, nodes, totals, partial(weight, node), swap)


def _in_arithmetic(node: Node) -> Iterator[Trial]:
    """Slips in one operation on one element."""
    operation, nodes, alone = node.site.operation, (node,), len(node.site.nodes) == 1
    if operation in (total, add) and (terms := products(node)):
        yield Trial(catalogue.UNWEIGHTED, nodes, partial(_unweighted, terms, None))
    if len(node.inputs) > 1 and (operation is total or (operation in (add, sub) and alone)):
        yield Trial(catalogue.MISADDED, nodes, From((node.index,), _errors_in_adding))
        if operation is total:
            yield Trial(catalogue.TERM_SIGN, nodes, From(node.inputs, _one_sign_wrong))
    if operation is mul:
        yield Trial(catalogue.TIMES_ZERO, nodes, From(node.inputs, _zero_as_one))
    if operation in (mul, truediv, math.pow) and alone:
        yield from _without_brackets(node)
        if operation is truediv and (terms := products(node.operands[0])):
            yield Trial(catalogue.UNWEIGHTED, nodes, partial(_unweighted, terms, node.inputs[1]))


def _errors_in_adding(right: float) -> Sequence[float]:
    size = abs(right)
    if size > 2:
        return (1.0, -1.0, 10.0, -10.0, 100.0, -100.0)[: 6 if size > 100 else 4 if size > 10 else 2]
    return (0.01, -0.01, 0.1, -0.1)[: 4 if size > 0.1 else 2 if size > 0.01 else 0]


def _one_sign_wrong(*terms: float) -> Sequence[float]:
    if min(terms) >= 0:
        return ()
    right = sum(terms)
    return [right - 2 * term for term in terms]


def _zero_as_one(a: float, b: float) -> Sequence[float]:
    return (a + b,) if (a == 0) != (b == 0) else ()


def _unweighted(
    terms: list[tuple[int, ...]], divisor: int | None, attempt: Attempt
) -> Sequence[float]:
    """The plain mean and the plain sum, for an average whose weights add up to the divisor or 1."""
    values, found = attempt.values, []
    whole = 1 if divisor is None else values[divisor]
    for position in (0, 1):
        if whole and math.isclose(sum([values[term[position]] for term in terms]), whole):
            plain = [values[term[1 - position]] for term in terms if values[term[position]]]
            found += [catalogue.mean(*plain), sum(plain)]
    return found


def _without_brackets(node: Node) -> Iterator[Trial]:
    """What a calculator gives for (a + b) / c, or c / (a + b), typed without the brackets."""
    tree, outer = node.site.tree, node.site.operation

    def details(inner: Operation, position: int, a: float, b: float, c: float) -> Sequence[float]:
        assert outer
        try:
            return (inner(outer(c, a), b) if position else inner(a, outer(b, c)),)
        except UNDEFINED:
            return ()

    for position, side in enumerate((tree.left, tree.right) if type(tree) is ast.BinOp else ()):
        inner = node.operands[position]
        if type(inner) is Node and inner.site.tree is side and inner.site.operation:
            divides_by_product = (outer, inner.site.operation, position) == (truediv, mul, 1)
            if inner.site.operation in (add, sub) or divides_by_product:
                registers = (*inner.inputs, node.inputs[1 - position])
                typed = partial(details, inner.site.operation, position)
                yield Trial(catalogue.BRACKETS, (node,), From(registers, typed))


def _miscopies(node: Node, weight: float) -> Iterator[Trial]:
    nodes, at, name = (node,), node.index, node.site.quantity

    def misread(attempt: Attempt) -> Sequence[float]:
        return _misread(attempt.values[at], name in attempt.misread)

    yield Trial(catalogue.TRANSPOSED, nodes, From((at,), _transposed), weight)
    yield Trial(catalogue.MINUS_LOST, nodes, From((at,), _unsigned), weight)
    yield Trial(catalogue.MISREAD, nodes, misread, weight)


def _unsigned(value: float) -> Sequence[float]:
    return (-value,) if value < 0 else ()


def _miscount(node: Node) -> Trial:
    counts = From((node.index,), lambda count: () if count % 1 else (count - 1, count + 1))
    # Counting 1 for 2 looks just like leaving the factor out, which is the commoner slip.
    return Trial(catalogue.MISCOUNTED, (node,), counts, lambda _, count: 0.3 if count == 1 else 1)


def _swapped_digits(text: str) -> list[float]:
    """The numeral with each pair of neighbouring digits swapped."""
    return [
        float(text[:at] + b + a + text[at + 2 :])
        for at, (a, b) in enumerate(pairwise(text))
        if a != b and a.isdigit() and b.isdigit()
    ]


def _as_written(value: float) -> str:
    """The numeral that a student would copy, or nothing if it needs an exponent."""
    text = f"{value:.10g}"
    return "" if "e" in text else text


@lru_cache(maxsize=8192)
def _transposed(value: float) -> Sequence[float]:
    return _swapped_digits(_as_written(value))


@lru_cache(maxsize=8192)
def _misread(value: float, every_digit: bool) -> Sequence[float]:
    text = _as_written(value)
    found = [value * 10, value / 10] if text and (value % 1 or value % 10 == 0) else []
    for at, digit in enumerate(text if every_digit else ""):
        leading_zero = digit == "0" and text[at + 1 : at + 2] == "." and abs(value) < 1
        if digit.isdigit() and not leading_zero:
            found += [float(text[:at] + x + text[at + 1 :]) for x in _LOOK_ALIKE[int(digit)]]
    return found


def _in_answer(root: Node, places: int | None) -> Iterator[Trial]:
    """Slips in writing down a result that was rightly worked."""
    nodes, scale = (root,), 10.0 ** (places or 0)

    def jumbled(attempt: Attempt) -> Sequence[float]:
        # Swapping two digits changes a number by a multiple of 9 in its last place.
        if 0.51 < abs(attempt.answer - attempt.result) * scale % 9 < 8.49:
            return ()
        return _swapped_digits(f"{attempt.result:.{places or 0}f}")

    yield Trial(catalogue.SIGN, nodes, (-1.0,))
    yield Trial(catalogue.JUMBLED, nodes, jumbled)
    if places is None:
        return

    fewer = tuple(map(Precision, range(places)))

    def if_short(attempt: Attempt) -> Sequence[Precision]:
        return () if 0.5 < attempt.answer * scale % 10 < 9.5 else fewer

    def weight(attempt: Attempt, precision: Precision) -> float:
        # A whole number of one or two digits is as likely to be the exact result of a slip.
        return 1 if precision.digits or abs(attempt.result) >= 100 else 0.05

    yield Trial(catalogue.POINT, nodes, (10.0, 100.0, 1000.0, 0.1, 0.01))
    yield Trial(catalogue.FEW_DIGITS, nodes, if_short, weight)
    yield Trial(catalogue.OTHER_PART, nodes, lambda attempt: attempt.other_keys)


def trials_in_numerals(working: Working) -> Iterator[Trial]:
    """Each number that the student typed, in place of each that the working uses."""
    users: dict[Node, list[Node]] = defaultdict(list)
    for node in working.worked:
        if node is not working.root:
            for operand in node.operands:
                if type(operand) is Node:
                    users[operand].append(node)

    def numerals(register: int, attempt: Attempt) -> Sequence[float]:
        right = attempt.values[register]
        others = (
            x
            for x in dict.fromkeys(attempt.numerals)
            if not math.isclose(x, abs(right), abs_tol=0.001)
        )
        return [math.copysign(numeral, right) for numeral in others]

    for operand, nodes in users.items():
        details, swap = partial(numerals, operand.index), Substitute({operand.index: DETAIL})
        for some in _one_place_or_both(nodes):
            yield Trial(catalogue.IN_WORKING, some, details, about=swap)
