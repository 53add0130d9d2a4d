"""One part's working from the student's own answers, and what it gives under a slip."""

import math
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from qbank.marking.slips.trace import DETAIL, UNDEFINED, Instruction, Node, Trace, Values

Family: TypeAlias = Literal["method", "rounding", "copying", "arithmetic", "answer"]
"""Slips of one family that give the same number tell much the same story, so they are no rivals."""


@dataclass(frozen=True, eq=False)
class SlipKind:
    id: str
    family: Family
    share: float
    """Roughly what share of wrong answers come from slips of this kind."""
    did: str
    """The phrase for reports, which is the same for every student."""
    edit: Callable[[Node, Any], Instruction]
    """A node's instruction under the slip, given what the trial is `about`.

    One that reads the node's own register finds the usual result there.
    """
    in_carrying: bool = False
    """Whether it befalls a value that is carried on, such as an earlier answer."""


class Attempt(Struct, gc=False):
    """One student's numbers for one part."""

    values: Values
    """The trace's values, when worked from the student's own answers."""
    right: Values
    result: float
    """What those answers lead to in this part."""
    answer: float
    numerals: Sequence[float] = ()
    """The numbers in the arithmetic that was typed, if any was."""
    other_keys: Sequence[float] = ()
    misread: Container[str] = ()
    """The givens in which misread digits are worth trying."""
    memo: dict[object, Any] = {}
    """What a trial's functions have worked out for these numbers, and will need again."""


class From(Struct, frozen=True):
    """Details that a function makes from the values in some registers, or else those values."""

    registers: Sequence[int]
    function: Callable[..., Sequence[Any]] | None = None


class Trial(Struct, eq=False):
    """The slips of one kind at some nodes, which differ only in a detail."""

    kind: SlipKind
    nodes: Sequence[Node]
    details: tuple[Any, ...] | From | Callable[[Attempt], Sequence[Any]] = (None,)
    weight: float | Callable[[Attempt, Any], float] = 1
    """A detail's weight among slips of its kind: 0 if it is no slip with these numbers.

    It is asked for only when a slip of the kind lands near an answer, so slow tests belong here.
    """
    about: Any = None

    def details_in(self, attempt: Attempt) -> Sequence[Any]:
        details = self.details
        if isinstance(details, From):
            values = [attempt.values[register] for register in details.registers]
            return details.function(*values) if details.function else values
        return details(attempt) if callable(details) else details

    def weight_of(self, attempt: Attempt, detail: Any) -> float:
        return self.weight(attempt, detail) if callable(self.weight) else self.weight


class Slip(Struct, frozen=True):
    trial: Trial
    position: int
    """Its place among the trial's details."""
    detail: Any

    @property
    def kind(self) -> SlipKind:
        return self.trial.kind


class Working:
    """The nodes that lead to one part, stopping at the parts that the student answered."""

    def __init__(self, trace: Trace, root: Node, answered: Container[Node]) -> None:
        self.trace, self.root = trace, root
        self.carried: set[Node] = set()
        found, waiting = {root}, [root]
        while waiting:
            for node in waiting.pop().operands:
                if type(node) is Node and node not in found:
                    found.add(node)
                    if node in answered:
                        self.carried.add(node)
                    else:
                        waiting.append(node)
        self.nodes = dict.fromkeys(sorted(found, key=lambda node: node.index))
        """In the order of the working."""
        self.worked = {
            node: node.usual for node in self.nodes if node.usual and node not in self.carried
        }
        """The instruction of each node that is neither a bare number nor a carried answer."""
        self.sites = list(dict.fromkeys(node.site for node in self.worked))
        self._usual = {node.index: usual for node, usual in self.worked.items()}
        self._users: dict[int, list[int]] = {node.index: [] for node in self.nodes}
        for node in self.worked:
            for register in node.inputs:
                self._users.setdefault(register, []).append(node.index)
        self._reached: dict[tuple[int, ...], list[int]] = {}
        self._programs: dict[Trial, list[Instruction]] = {}

    def program(self, trial: Trial) -> list[Instruction]:
        """The instructions that a trial changes, and all that follow from them."""
        if trial not in self._programs:
            spared = (self.root,) if trial.kind.in_carrying else self.carried
            edit, usual = trial.kind.edit, self._usual
            edits = {
                node.index: edit(node, trial.about)
                for node in trial.nodes
                if node in self.nodes and node not in spared
            }
            program = []
            for index in self._downstream(tuple(edits)):
                edited = edits.get(index)
                if index in usual and (not edited or index in edited[3]):
                    program.append(usual[index])
                if edited:
                    program.append(edited)
            self._programs[trial] = program
        return self._programs[trial]

    def _downstream(self, registers: tuple[int, ...]) -> list[int]:
        if registers not in self._reached:
            found, waiting = set(registers), list(registers)
            while waiting:
                for user in self._users[waiting.pop()]:
                    if user not in found:
                        found.add(user)
                        waiting.append(user)
            self._reached[registers] = sorted(found)
        return self._reached[registers]

    def slipped(self, trial: Trial, detail: Any, values: Values) -> Values:
        """The values under one slip. The result is NaN if some operation has none."""
        values = values.copy()
        values[DETAIL] = detail
        try:
            for target, operation, operands, _ in self.program(trial):
                values[target] = operation(*operands(values))
        except UNDEFINED:
            values[self.root.index] = math.nan
        return values

    def results(self, trial: Trial, details: Iterable[Any], values: Values) -> list[float]:
        """The result with each detail. There are none if the trial misses this part."""
        if not self.program(trial):
            return []
        return [self.slipped(trial, detail, values)[self.root.index] for detail in details]


@lru_cache(maxsize=512)
def working_of(trace: Trace, root: Node, answered: tuple[Node, ...]) -> Working:
    return Working(trace, root, set(answered))


def own_values(trace: Trace, right: Values, answers: dict[Node, float]) -> Values:
    """The trace's values when each part's answer is carried on in place of its key."""
    values = right.copy()
    for node, answer in answers.items():
        values[node.index] = answer
    for target, operation, operands, _ in _following(trace, tuple(answers)):
        try:
            values[target] = operation(*operands(values))
        except UNDEFINED:
            values[target] = math.nan
    return values


@lru_cache(maxsize=256)
def _following(trace: Trace, answered: tuple[Node, ...]) -> list[Instruction]:
    """The instructions whose results depend on an answer."""
    changed, program = {node.index for node in answered}, []
    for node in trace.nodes:
        if node.usual and node.index not in changed and not changed.isdisjoint(node.inputs):
            changed.add(node.index)
            program.append(node.usual)
    return program
