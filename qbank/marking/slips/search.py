"""Finding the few slips, among hundreds, that land near an answer."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from functools import lru_cache
from operator import add, call, mul, sub, truediv
from typing import Any, TypeAlias

from qbank.marking.slips.trace import DETAIL, UNDEFINED, Operation, answered, total
from qbank.marking.slips.working import Attempt, From, Slip, SlipKind, Trial, Working

COMPILE_AFTER = 20
"""Compiling costs about as much as this many searches, so it waits until a working has had them."""

Screen: TypeAlias = Callable[[Attempt, float, float], list[Trial]]
_LONGEST_SUM = 50
"""Python's compiler recurses once for each term that is written out."""
_INFIX: dict[Operation, str] = {add: " + ", sub: " - ", mul: " * ", truediv: " / "}


class Search:
    """The trials in one part's working, for every student who has that working."""

    def __init__(self, working: Working, trials: list[Trial]) -> None:
        self.working, self.trials = working, trials
        self._of_kind: dict[SlipKind, list[Trial]] = defaultdict(list)
        for trial in trials:
            self._of_kind[trial.kind].append(trial)
        self._searches = 0
        self._used: set[Trial] = set()
        """The trials that have had any details so far. The rest are not worth compiling."""
        self._screen: Screen | None = None

    def between(self, attempt: Attempt, low: float, high: float) -> list[tuple[Slip, float]]:
        """Each slip whose result is in this range, with that result."""
        self._searches += 1
        if self._searches > COMPILE_AFTER and not self._screen:
            self._screen = _compiled(self.working, self.trials, self._used)
        found = []
        for trial in self._screen(attempt, low, high) if self._screen else self.trials:
            if details := trial.details_in(attempt):
                self._used.add(trial)
                for at, result in enumerate(self.working.results(trial, details, attempt.values)):
                    if low <= result <= high:
                        found.append((Slip(trial, at, details[at]), result))
        return found

    def weight_of_kind(self, kind: SlipKind, attempt: Attempt) -> float:
        trials = self._of_kind[kind]
        return sum(
            [t.weight_of(attempt, detail) for t in trials for detail in t.details_in(attempt)]
        )


@lru_cache(maxsize=512)
def search_in(working: Working, trials: Callable[..., Iterable[Trial]], *options: object) -> Search:
    """The search among the trials that a function lists, given the working and the options."""
    return Search(working, list(trials(working, *options)))


def _compiled(working: Working, trials: list[Trial], used: Container[Trial]) -> Screen:
    """One Python function that lists the trials which may land in a range.

    It runs the program of each trial in `used`, and lets any other through if it has details. Its
    source holds only names that are made here, and nothing from a template or a student.
    """
    objects: dict[str, Any] = {"UNDEFINED": UNDEFINED}
    loaded: set[int] = set()

    def name_of(thing: object) -> str:
        objects[f"o{id(thing)}"] = thing
        return f"o{id(thing)}"

    def expression(operation: Operation, operands: list[str]) -> str:
        if operation in _INFIX:
            return _INFIX[operation].join(operands)
        if operation is answered:
            return operands[0]
        if operation is total and 0 < len(operands) <= _LONGEST_SUM:
            return " + ".join(operands)
        function = operands.pop(0) if operation is call else name_of(operation)
        return f"{function}({', '.join(operands)})"

    def details(trial: Trial) -> str:
        if not isinstance(trial.details, From):
            return name_of(trial.details) + ("(attempt)" if callable(trial.details) else "")
        registers, function = trial.details.registers, trial.details.function
        loaded.update(registers)
        return f"{name_of(function) if function else ''}({''.join(f'v{at}, ' for at in registers)})"

    body = []
    for trial in trials:
        if trial not in used:
            body.append(f"if {details(trial)}: near.append({name_of(trial)})")
            continue
        changed, steps = {DETAIL}, []
        for target, operation, _, registers in working.program(trial):
            loaded.update(at for at in registers if at not in changed)
            operands = [f"x{at}" if at in changed else f"v{at}" for at in registers]
            steps.append(f"x{target} = {expression(operation, operands)}")
            changed.add(target)
        test = f"if low <= x{working.root.index} <= high: near.append({name_of(trial)})"
        once = [f"try: {'; '.join(steps)}", "except UNDEFINED: pass", "else:", f"  {test}"]
        if steps and trial.details == (None,):
            body += once
        elif steps:
            body += [f"for x{DETAIL} in {details(trial)}:", *(f"  {line}" for line in once)]
            body[-1] += "; break"
    lines = ["values, near = attempt.values, []", *(f"v{at} = values[{at}]" for at in loaded)]
    exec("\n  ".join(["def screen(attempt, low, high):", *lines, *body, "return near"]), objects)
    screen: Screen = objects["screen"]
    return screen
