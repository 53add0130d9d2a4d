"""A question's working as single operations on floats, which any variant's numbers can be put in.

Each number has a register, which is its position in a flat list of values. Choices, such as which
branch is taken or how a list is sorted, stay as the right working made them, so a trace serves
the variants that make the same choices and whose lists have the same lengths.
"""

import ast
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, TypeAlias

from msgspec import Struct

from qbank.questions.language.values import Names
from qbank.questions.template.graph import Graph
from qbank.solver.numbers import NUMBER

Operation: TypeAlias = Callable[..., float]
Traced: TypeAlias = Any
"""A `Node`, a constant, a word, or a tuple of them."""
Values: TypeAlias = list[Any]
"""The number in each register."""
Instruction: TypeAlias = tuple[int, Operation, Callable[[Values], Sequence[Any]], tuple[int, ...]]
"""A register to fill, an operation, a function that fetches its operands, and their registers."""

DETAIL = 0
"""The register for the detail of the slip that is being tried."""
UNDEFINED = (ArithmeticError, ValueError)
_LARGEST = 10**100


def total(*terms: float) -> float:
    # Unlike `sum`, this adds just as `a + b + c` does in every version of Python.
    return reduce(operator.add, terms) if terms else 0.0


def product(*factors: float) -> float:
    return math.prod(factors)


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def floor(x: float) -> float:
    return math.floor(round(x, 9))


def ceil(x: float) -> float:
    return math.ceil(round(x, 9))


answered: Operation = operator.pos
"""Marks a part's value, which later parts may take from the student's answer."""


def as_float(number: object) -> float:
    """The number as a float, or NaN if it is none or is too large to work with."""
    if not isinstance(number, NUMBER):
        return math.nan
    top, bottom = number.as_integer_ratio()
    return top / bottom if abs(top) <= bottom * _LARGEST else math.nan


def fetcher(registers: Sequence[int]) -> Callable[[Values], Sequence[Any]]:
    """A function that gives the values in these registers."""
    if len(registers) > 1:
        return operator.itemgetter(*registers)
    return operator.itemgetter(slice(registers[0], registers[0] + 1) if registers else slice(0))


def instruction(target: int, operation: Operation, *registers: int) -> Instruction:
    return target, operation, fetcher(registers), registers


@dataclass(eq=False, slots=True)
class Site:
    """A place in a formula, or a given. One that works on a list has a node for each element."""

    quantity: str
    tree: ast.expr | None
    operation: Operation | None
    nodes: list["Node"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Node:
    """A number in the working, and how it is reached."""

    index: int
    """Its register."""
    site: Site
    operands: tuple["Node | float", ...] = ()
    inputs: tuple[int, ...] = ()
    """The registers of the operands."""
    usual: Instruction | None = None
    """The instruction that works it out, unless it is a given or another bare number."""


class Reading(Struct):
    """A look at a variant's exact values, to take in some numbers or to make a choice."""

    observe: Callable[[Names, Values], object]
    """Appends any numbers to the values, and gives their shape or else the choice."""
    outcome: object
    then: list[Instruction]
    """What is worked out before the next reading."""
    forks: list["Trace"]
    """Other traces that are the same up to here, and have another outcome."""


@dataclass(eq=False)
class Trace:
    """The working of some numeric parts."""

    graph: Graph
    nodes: list[Node] = field(default_factory=list)
    named: dict[str, Traced] = field(default_factory=dict)
    """The value of each given and step that the student had to hand."""
    quantities: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """The registers of those that hold only numbers."""
    readings: list[Reading] = field(default_factory=list)

    def nodes_of(self, name: str) -> list[Node]:
        return [item for item in flat(self.named[name]) if type(item) is Node]

    def replayed(self, names: Names) -> tuple["Trace", Values] | None:
        """This trace or the fork that fits a variant, with the right working's values in it."""
        trace, at = self, 0
        values: Values = [None]
        while at < len(trace.readings):
            reading = trace.readings[at]
            outcome = reading.observe(names, values)
            if outcome != reading.outcome:
                for trace in reading.forks:
                    if trace.readings[at].outcome == outcome:
                        break
                else:
                    return None
                reading = trace.readings[at]
            for _, operation, operands, _ in reading.then:
                values.append(operation(*operands(values)))
            at += 1
        return trace, values

    def add_fork(self, other: "Trace") -> None:
        """Make another trace of the same parts reachable by `replayed`."""
        trace = self
        for at, new in enumerate(other.readings):
            reading = trace.readings[at]
            if reading.outcome != new.outcome:
                same = [fork for fork in reading.forks if fork.readings[at].outcome == new.outcome]
                if not same:
                    reading.forks.append(other)
                    return
                trace = same[0]


def flat(value: Traced) -> Sequence[Any]:
    if type(value) is not tuple:
        return (value,)
    if tuple not in map(type, value):
        return value
    return [x for item in value for x in flat(item)]
