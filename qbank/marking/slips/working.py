"""One part's working from the student's own answers, and what it gives under each of many slips."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import add, mul, sub, truediv
from typing import Any, Literal, TypeAlias

from qbank.marking.slips.trace import Node, Operation, Trace, answered, total

Family: TypeAlias = Literal["method", "rounding", "copying", "arithmetic", "answer"]
"""Slips of one family that give the same number tell much the same story, so they are no rivals."""
Change: TypeAlias = Callable[[Node, float, list[float], Any], float]
"""A node's value under a slip, from its usual value, its operands and the slip's detail."""


@dataclass(frozen=True, eq=False)
class SlipKind:
    id: str
    family: Family
    share: float
    """Roughly what share of wrong answers come from slips of this kind."""
    did: str
    """The phrase for reports, which is the same for every student."""
    change: Change | None = None
    """Without one, the slip's detail is the node's new value."""
    in_carrying: bool = False
    """Whether it befalls a value that is carried on, such as an earlier answer."""


Slip: TypeAlias = tuple[SlipKind, Sequence[Node], Any, float]
"""A kind, the nodes that it changes, its detail, and its weight among slips of that kind.

Hundreds are made for each wrong answer, and a plain tuple is by far the quickest to make.
"""

_UNCHANGED: dict[int, float] = {}
_UNDEFINED = (ArithmeticError, ValueError)


def _or_nan(operation: Callable[..., float], *operands: Any) -> float:
    try:
        return operation(*operands)
    except _UNDEFINED:
        return math.nan


class TracedWorking:
    """The nodes that lead to one part, stopping at the parts that the student answered."""

    def __init__(self, trace: Trace, root: Node, answers: Mapping[int, float]) -> None:
        """`answers` has the student's numbers, by the index of each part's node."""
        self.trace, self.root = trace, root
        self.carried: dict[int, float] = {}
        found, waiting = {root.index}, [root]
        while waiting:
            for node in waiting.pop().operands:
                if type(node) is Node and node.index not in found:
                    found.add(node.index)
                    if node.index in answers:
                        self.carried[node.index] = answers[node.index]
                    else:
                        waiting.append(node)
        self.nodes = [trace.nodes[index] for index in sorted(found)]
        self.values: dict[int, float] = {}
        self.operands: dict[int, list[float]] = {}
        """The values that each worked node takes in. Givens and carried answers have none."""
        values = self.values
        for node in self.nodes:
            index, operation = node.index, node.site.operation
            if operation is None or index in self.carried:
                values[index] = self.carried.get(index, node.real)
            else:
                operands = [values[x.index] if type(x) is Node else x for x in node.operands]
                self.operands[index] = operands
                values[index] = _or_nan(operation, *operands)
        self.result = values[root.index]

    def under(self, slips: Sequence[Slip]) -> dict[int, float]:
        """The result under each slip that reaches it, by the slip's position."""
        made_at: dict[int, list[tuple[int, Change, Any]]] = defaultdict(list)
        given_at: dict[int, dict[int, float]] = defaultdict(dict)
        root, carried = self.root.index, self.carried
        for at, (kind, nodes, detail, _) in enumerate(slips):
            change, in_carrying = kind.change, kind.in_carrying
            for node in nodes:
                index = node.index
                if index == root if in_carrying else index in carried:
                    continue
                if change is None:
                    given_at[index][at] = detail
                else:
                    made_at[index].append((at, change, detail))
        # Each node holds a value only for the slips that are made at it or before it.
        changed: dict[int, dict[int, float]] = {}
        for node in self.nodes:
            index, operation = node.index, node.site.operation
            usual, operands = self.values[index], self.operands.get(index, [])
            inputs, results = [], {}
            if operands and operation:
                inputs = [
                    changed[x.index] if type(x) is Node else _UNCHANGED for x in node.operands
                ]
                if any(inputs):
                    results = _results(operation, usual, operands, inputs)
            if index in given_at:
                results.update(given_at[index])
            for at, change, detail in made_at.get(index, ()):
                value, own = usual, operands
                if at in results:
                    value = results[at]
                    own = [x.get(at, y) for x, y in zip(inputs, operands, strict=True)]
                try:
                    results[at] = change(node, value, own, detail)
                except _UNDEFINED:
                    results[at] = math.nan
            changed[index] = results
        return changed[self.root.index]


def _results(
    operation: Operation, usual: float, operands: list[float], inputs: list[dict[int, float]]
) -> dict[int, float]:
    """An operation's result under each slip that has changed one of its operands."""
    if operation is total:
        sums: dict[int, float] = {}
        for term, changes in zip(operands, inputs, strict=True):
            for at, value in changes.items():
                sums[at] = sums.get(at, usual) + value - term
        return sums
    if operation is answered:
        return dict(inputs[0])
    if len(inputs) == 2:
        (a, b), (x, y) = inputs, operands
        # Python works the usual operators far quicker inline than through a call. Each is worked
        # for the slips in the first operand, then for those in the second, which may be in both.
        try:
            if operation is sub:
                results = {at: value - y for at, value in a.items()}
                for at, value in b.items():
                    results[at] = a.get(at, x) - value
                return results
            if operation is mul:
                results = {at: value * y for at, value in a.items()}
                for at, value in b.items():
                    results[at] = a.get(at, x) * value
                return results
            if operation is add:
                results = {at: value + y for at, value in a.items()}
                for at, value in b.items():
                    results[at] = a.get(at, x) + value
                return results
            if operation is truediv:
                divisor = y or math.nan
                results = {at: value / divisor for at, value in a.items()}
                for at, value in b.items():
                    results[at] = a.get(at, x) / (value or math.nan)
                return results
            return {at: operation(a.get(at, x), b.get(at, y)) for at in a | b}
        except _UNDEFINED:
            pass  # some slip has no result, so each is worked alone
    elif len(inputs) == 1:
        if operation in (max, min):
            return dict(inputs[0])
        return {at: _or_nan(operation, value) for at, value in inputs[0].items()}
    pairs = list(zip(inputs, operands, strict=True))
    return {
        at: _or_nan(operation, *[changes.get(at, operand) for changes, operand in pairs])
        for at in set().union(*inputs)
    }
