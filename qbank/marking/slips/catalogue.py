"""The kinds of slip, and the edit that each makes to an operation in the working."""

import math
from collections.abc import Callable, Mapping
from operator import add, call, mul, truediv
from statistics import median

from msgspec import Struct

from qbank.marking.slips.trace import (
    DETAIL,
    Instruction,
    Node,
    Operation,
    answered,
    ceil,
    instruction,
)
from qbank.marking.slips.working import SlipKind


class Precision(Struct, frozen=True):
    digits: int
    significant: bool = False
    """Whether those are significant digits, and not decimal places."""
    factor: float = 1
    """A constant that is multiplied in only after the rounding, as the 2 of 2PR may be."""
    cut: bool = False
    """Whether the further digits are dropped, with no rounding up."""

    def of(self, x: float) -> float:
        """The number rounded half away from zero. One that would vanish has no rounded value."""
        if x % 1 <= 1e-9:
            return x
        size, places = abs(x / self.factor), self.digits
        if self.significant:
            places -= 1 + math.floor(math.log10(size))
        scale = 10.0**places
        kept = (size * scale * (1 + 1e-12) + (0 if self.cut else 0.5)) // 1 / scale * self.factor
        return (kept if x > 0 else -kept) or math.nan

    def of_unseen(self, typed: float, worked: float) -> float:
        """An earlier answer, rounded from the calculator's digits if it was rightly worked.

        The two can differ: 0.5547 is answered as 0.555, yet carried on as 0.55.
        """
        return self.of(worked if abs(typed - worked) < 0.1 ** (self.digits + 1) else typed)


class Uneven(Struct, frozen=True):
    """The precisions of two sets of values."""

    first: Precision
    second: Precision

    def of_first(self, x: float) -> float:
        return self.first.of(x)

    def of_second(self, x: float) -> float:
        return self.second.of(x)


class Route(Struct, frozen=True):
    """Another right way to work an operation, in which something is rounded."""

    rounds: str
    """What is rounded, in words."""
    function: Callable[..., float]
    """The result, from a precision and the values in the registers."""
    registers: tuple[int, ...]


class Substitute(Struct, frozen=True):
    """What is used in place of a quantity."""

    registers: Mapping[int, int]
    """For each register that should have been read, the one that was."""
    right: str = ""
    used: tuple[str, ...] = ()
    """The name of the quantity that was used, for each of the trial's details."""


def _operation(node: Node) -> Operation:
    assert node.site.operation
    return node.site.operation


def replaced(node: Node, _: object) -> Instruction:
    """The detail is the node's value."""
    return instruction(node.index, answered, DETAIL)


def substituted(node: Node, other: Substitute) -> Instruction:
    inputs = [other.registers.get(register, register) for register in node.inputs]
    return instruction(node.index, _operation(node), *inputs)


def out_by(node: Node, _: None) -> Instruction:
    return instruction(node.index, add, node.index, DETAIL)


def divided_by(node: Node, _: Substitute) -> Instruction:
    return instruction(node.index, truediv, node.inputs[0], DETAIL)


def _instead(node: Node, _: None) -> Instruction:
    """The detail is another operation."""
    return instruction(node.index, call, DETAIL, *node.inputs)


def _afterwards(node: Node, _: None) -> Instruction:
    """The detail is a further operation."""
    return instruction(node.index, call, DETAIL, node.index)


def _only(node: Node, position: int) -> Instruction:
    return instruction(node.index, answered, node.inputs[position])


def _rounded(node: Node, _: None) -> Instruction:
    return instruction(node.index, Precision.of, DETAIL, node.index)


def _rounded_unseen(node: Node, _: None) -> Instruction:
    if node.site.operation is not answered:
        return _rounded(node, None)
    return instruction(node.index, Precision.of_unseen, DETAIL, node.index, node.inputs[0])


def _rounded_unevenly(node: Node, first: frozenset[Node]) -> Instruction:
    rounding = Uneven.of_first if node in first else Uneven.of_second
    return instruction(node.index, rounding, DETAIL, node.index)


def _rerouted(node: Node, routes: Mapping[Node, Route]) -> Instruction:
    return instruction(node.index, routes[node].function, DETAIL, *routes[node].registers)


def _scaled(node: Node, _: None) -> Instruction:
    return instruction(node.index, mul, node.index, DETAIL)


def _reversed(node: Node, _: None) -> Instruction:
    return instruction(node.index, _operation(node), *node.inputs[::-1])


def _off_by(node: Node, _: None) -> Instruction:
    return instruction(node.index, lambda by, a, b: a / (b + by), DETAIL, *node.inputs)


def _spread(node: Node, _: None) -> Instruction:
    operation = _operation(node)
    return instruction(node.index, lambda by, a, b: operation(a * by, b), DETAIL, *node.inputs)


def _size(node: Node, _: None) -> Instruction:
    return instruction(node.index, abs, node.inputs[0])


def _without_term(node: Node, _: None) -> Instruction:
    return instruction(node.index, _sum_of_others, DETAIL, *node.inputs)


def _without_row(node: Node, _: None) -> Instruction:
    return instruction(node.index, _sum_for_mean_of_others, DETAIL, *node.inputs)


def _sum_of_others(position: int, *terms: float) -> float:
    return sum(terms) - terms[position] if position < len(terms) else sum(terms)


def _sum_for_mean_of_others(position: int, *terms: float) -> float:
    if position >= len(terms):
        return sum(terms)
    return (sum(terms) - terms[position]) * len(terms) / (len(terms) - 1)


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
CONSTANT = SlipKind(
    "constant", "method", 0.02, "added or subtracted the wrong constant", substituted
)
NEIGHBOUR = SlipKind("neighbour", "method", 0.08, "used one quantity for another", substituted)
DENOMINATOR = SlipKind("denominator", "method", 0.06, "divided by the wrong total", divided_by)
NO_SQUARES = SlipKind("no-squares", "method", 0.02, "added sizes without squaring them", _size)
SWAPPED = SlipKind("swapped", "method", 0.02, "swapped two quantities", substituted)
ELEMENT = SlipKind("element", "method", 0.02, "took the wrong value from a list", substituted)
BRACKETS = SlipKind("brackets", "method", 0.01, "ignored a pair of brackets", replaced)
SPREAD = SlipKind("spread", "method", 0.01, "applied one term's factor to both terms", _spread)
STOPPED = SlipKind("stopped", "method", 0.03, "gave an earlier step as the answer", replaced)
UNWEIGHTED = SlipKind("unweighted", "method", 0.04, "left the weights out of an average", replaced)
ROUNDED = SlipKind("rounded-early", "rounding", 0.3, "rounded too early", _rounded, True)
ROUNDED_SHARES = SlipKind(ROUNDED.id, "rounding", 0.05, ROUNDED.did, replaced)
ROUNDED_ELSEWHERE = SlipKind(ROUNDED.id, "rounding", 0.05, ROUNDED.did, _rounded, True)
ROUNDED_UNSEEN = SlipKind(ROUNDED.id, "rounding", 0.1, ROUNDED.did, _rounded_unseen, True)
ROUNDED_UNEVENLY = SlipKind(ROUNDED.id, "rounding", 0.03, ROUNDED.did, _rounded_unevenly, True)
INPUTS_CUT = SlipKind(ROUNDED.id, "rounding", 0.02, ROUNDED.did, _rounded, True)
TRUNCATED = SlipKind(ROUNDED.id, "rounding", 0.04, ROUNDED.did, _rounded, True)
REARRANGED = SlipKind(ROUNDED.id, "rounding", 0.05, ROUNDED.did, _rerouted)
TRANSPOSED = SlipKind("miscopied", "copying", 0.08, "miscopied a number", replaced, True)
MISREAD = SlipKind(TRANSPOSED.id, "copying", 0.04, TRANSPOSED.did, replaced, True)
MINUS_LOST = SlipKind("minus-lost", "copying", 0.05, "dropped a minus sign", replaced, True)
TERM = SlipKind("term", "arithmetic", 0.04, "left a term out of a sum", _without_term)
ROW = SlipKind("row", "arithmetic", 0.02, "left a value out of a mean", _without_row)
TERM_SIGN = SlipKind("term-sign", "copying", 0.02, "gave one term the wrong sign", replaced)
MISADDED = SlipKind("misadded", "arithmetic", 0.05, "slipped in adding or subtracting", out_by)
MISCOUNTED = SlipKind("miscounted", "arithmetic", 0.04, "miscounted by one", replaced)
TIMES_ZERO = SlipKind("times-zero", "arithmetic", 0.02, "multiplied by 0 as if by 1", replaced)
IN_WORKING = SlipKind("wrong-number", "copying", 0.01, "put a wrong number in", substituted)
SIGN = SlipKind("sign", "answer", 0.05, "got the sign wrong", _scaled)
POINT = SlipKind("decimal-point", "answer", 0.03, "misplaced the decimal point", _scaled)
FEW_DIGITS = SlipKind("few-digits", "answer", 0.5, "gave too few digits", _rounded)
OTHER_PART = SlipKind("other-part", "answer", 0.01, "gave the answer to another part", replaced)
JUMBLED = SlipKind("jumbled", "answer", 0.01, "swapped two digits of the answer", replaced)
