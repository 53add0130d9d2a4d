"""A numerical question as a graph of named quantities: givens, steps and mistakes."""

import ast
import copy
import keyword
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from qbank.errors import did_you_mean
from qbank.questions.language.formula import Formula, FormulaError, parse_formula
from qbank.questions.language.values import Names, exactly
from qbank.questions.part import KINDS, Kind
from qbank.questions.rules import Rules
from qbank.questions.template.schema import (
    GivenEntry,
    MistakeEntry,
    Numerical,
    StepEntry,
    read_entry,
)
from qbank.questions.template.source import Source
from qbank.solver.numbers import at_most
from qbank.toml_check import T

MOST_QUANTITIES = 200


@dataclass(frozen=True)
class PaperMethod:
    """A way in which students work a step while rounding what they write down."""

    formula: Formula
    rounded_throughout: Formula
    """The same formula with the result of every operation rounded."""


class _RoundEveryOperation(ast.NodeTransformer):
    def __init__(self, places: int) -> None:
        self.places = places

    def visit(self, node: ast.AST) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node, ast.BinOp | ast.Call):
            return ast.Call(ast.Name("round"), [node, ast.Constant(self.places)], [])
        return node


@dataclass(frozen=True)
class Step:
    id: str
    formula: Formula
    entry: StepEntry
    options: Formula | None = None
    others: tuple[Formula, ...] = ()
    """The `or` formulas: other right ways, which carry rounding or a mistake differently."""
    on_paper: tuple[PaperMethod, ...] = ()
    columns: Formula | None = None

    def cell(self, index: int, values: Names) -> tuple[int, int]:
        """The row and column of an element, where the step is a table listed row by row."""
        columns = self.columns.value(values) if self.columns else 1
        return divmod(index, columns if isinstance(columns, int) and columns > 0 else 1)

    @cached_property
    def paper_places(self) -> int:
        """The decimal places that a student keeps under the usual rules."""
        return max(Rules().places, self.entry.places)

    @property
    def name(self) -> str:
        return self.entry.name or self.id.replace("_", " ")

    @cached_property
    def kind(self) -> Kind:
        return KINDS[self.entry.kind]

    @cached_property
    def bounds(self) -> tuple[Fraction | None, Fraction | None]:
        ends = self.entry.range or self.kind.bounds
        low, high = (exactly(end) if math.isfinite(end) else None for end in ends)
        return low, high

    def allows(self, value: Fraction) -> bool:
        """Whether the quantity could ever take this value."""
        low, high = self.bounds
        if self.kind.whole and value.denominator != 1:
            return False
        return (low is None or at_most(low, value)) and (high is None or at_most(value, high))


@dataclass(frozen=True)
class Mistake:
    id: str
    formulas: Mapping[str, Formula]
    say: str
    did: str
    when: Formula
    shows: tuple[str, ...]
    sometimes: bool
    """Whether a draw is good even if this mistake happens to give the right answers."""


@dataclass(frozen=True)
class Graph:
    givens: Mapping[str, GivenEntry] = field(default_factory=dict)
    draws: Mapping[str, Formula] = field(default_factory=dict)
    """The formula of each `given`, `draw` and `alike`, ordered so that inputs come first."""
    alike: frozenset[str] = frozenset()
    """The names that are drawn once for the whole class."""
    steps: Mapping[str, Step] = field(default_factory=dict)
    """The steps, ordered so that inputs come first."""
    mistakes: Mapping[str, Mistake] = field(default_factory=dict)
    valid: Mapping[Formula, str] = field(default_factory=dict)
    """Conditions that any givens must meet, each with its message."""
    good: tuple[Formula, ...] = ()
    """Conditions that only random draws must meet."""
    stories: Mapping[str, Formula] = field(default_factory=dict)
    """The `when` condition of each story that has one."""

    @cached_property
    def ancestors(self) -> dict[str, frozenset[str]]:
        """The givens and steps that each step needs, however indirectly."""
        found: dict[str, frozenset[str]] = {}
        for name, step in self.steps.items():
            uses = frozenset(step.formula.uses)
            found[name] = uses.union(*(found.get(used, ()) for used in uses))
        return found

    @cached_property
    def least_places(self) -> dict[str, int]:
        return {name: step.entry.places for name, step in self.steps.items()}

    @cached_property
    def summing(self) -> tuple[str, ...]:
        """The steps that add terms which a student might round one by one."""
        return tuple(name for name, step in self.steps.items() if step.formula.sums)

    @cached_property
    def good_after(self) -> dict[str | None, list[Formula]]:
        """The `good` conditions, under the last drawn name that each needs.

        A bad draw can thus be dropped early. Conditions that need steps are under None.
        """
        order = [*self.draws]
        found: dict[str | None, list[Formula]] = {}
        for condition in self.good:
            early = condition.uses.isdisjoint(self.steps)
            drawn = condition.uses & self.draws.keys() if early else ()
            found.setdefault(max(drawn, key=order.index, default=None), []).append(condition)
        return found

    def other_methods(self) -> list["Graph"]:
        """Copies of the graph that use each step's first `or` formula, its second, and so on."""
        steps = self.steps.items()
        most = max((len(step.others) for _, step in steps), default=0)
        swapped = (
            {name: replace(step, formula=step.others[n]) for name, step in steps if step.others[n:]}
            for n in range(most)
        )
        return [replace(self, steps={**self.steps, **some}) for some in swapped]

    def leading_to(self, steps: Iterable[str]) -> frozenset[str]:
        """These steps, and every given and step that they need."""
        names = tuple(steps)
        if names not in self._leading:
            earlier = [self.ancestors.get(name, ()) for name in names]
            self._leading[names] = frozenset(names).union(*earlier)
        return self._leading[names]

    @cached_property
    def _leading(self) -> dict[tuple[str, ...], frozenset[str]]:
        return {}


def build_graph(
    source: Source, declared: Numerical, stories: Mapping[str, Mapping[str, Any]]
) -> Graph:
    _check_names(source, declared)
    givens = {
        name: _entry(source, f"given.{name}", entry, "draw", GivenEntry)
        for name, entry in declared.given.items()
    }
    quantities = [*givens, *declared.step]
    alike = frozenset(declared.alike) | {name for name, given in givens.items() if given.alike}
    texts = {
        **{f"alike.{name}": text for name, text in declared.alike.items()},
        **{f"draw.{name}": text for name, text in declared.draw.items()},
        **{f"given.{name}": given.draw for name, given in givens.items()},
    }
    keys = {key.partition(".")[2]: key for key in texts}
    fields = set.intersection(*map(set, stories.values())) if stories else set()
    anything = [*keys, *(f"story.{name}" for name in fields)]
    draws = {
        name: _formula(source, key, texts[key], alike if name in alike else anything, random=True)
        for name, key in keys.items()
    }
    steps = {name: _step(source, name, entry, quantities) for name, entry in declared.step.items()}
    for key, names in (("ask", declared.ask), ("spare", declared.spare)):
        _check_known(source, key, names, steps, "step")
    good = tuple(_formula(source, "good", text, [*anything, *steps]) for text in declared.good)
    # What the first conditions need is drawn first, so that a bad draw costs little.
    draws = {name: draws[name] for c in good for name in sorted(c.uses & draws.keys())} | draws
    formulas = {name: step.formula for name, step in steps.items()}
    order = _in_order(source, formulas, {})
    for at, name in enumerate(order):
        for other in steps[name].others:
            _check_known(source, f"step.{name}", other.uses, [*givens, *order[:at]], "earlier name")
    return Graph(
        givens,
        {name: draws[name] for name in _in_order(source, draws, keys)},
        alike,
        {name: steps[name] for name in order},
        {name: _mistake(source, name, e, quantities) for name, e in declared.mistake.items()},
        {_formula(source, "valid", text, givens): say for text, say in declared.valid.items()},
        good,
        {
            name: _formula(source, f"story.{name}", str(story["when"]), alike)
            for name, story in declared.story.items()
            if "when" in story
        },
    )


def _entry(source: Source, key: str, entry: object, short_for: str, shape: type[T]) -> T:
    """A given or step. A bare formula is short for a table with only the key `short_for`."""
    if not isinstance(entry, dict | str):
        raise source.fault(key, f'write its formula in quotes, as in "{entry}"')
    table = {short_for: entry} if isinstance(entry, str) else entry
    for name in ("symbol", "formula"):
        if re.search(r"(?<!\\)\$", str(table.get(name))):
            raise source.fault(key, f"its {name} is LaTeX already: leave out the $ signs")
    return read_entry(source, key, table, shape)


def _check_names(source: Source, declared: Numerical) -> None:
    seen: set[str] = set()
    for section in ("alike", "draw", "given", "step"):
        for name in getattr(declared, section):
            key = f"{section}.{name}"
            if keyword.iskeyword(name) or name in ("story", "self"):
                raise source.fault(key, f"this word is reserved: choose another, such as {name}_")
            if not name.isidentifier():
                raise source.fault(key, "this cannot be a name: use letters, digits and _")
            if name in seen:
                raise source.fault(key, "this name is declared twice")
            seen.add(name)
    if len(seen) + len(declared.mistake) > MOST_QUANTITIES:
        raise source.fault("step", f"a question may declare {MOST_QUANTITIES} names at most")


def _check_known(
    source: Source, key: str, names: Iterable[str], known: Collection[str], what: str
) -> None:
    for name in sorted(names):
        if name not in known:
            hint = did_you_mean(name, known) or f" It can use {', '.join(known) or 'none'}."
            raise source.fault(key, f"'{name}' is no {what} that it can use.{hint}", name)


def _formula(
    source: Source, key: str, text: str, known: Collection[str], *, random: bool = False
) -> Formula:
    try:
        formula = parse_formula(text)
    except FormulaError as error:
        raise source.fault(key, str(error), text) from None
    _check_known(source, key, formula.uses, known, "name")
    if formula.random and not random:
        raise source.fault(key, "only a given, draw or alike may be random", text)
    return formula


def _step(source: Source, name: str, table: object, known: Collection[str]) -> Step:
    key = f"step.{name}"
    entry = _entry(source, key, table, "is", StepEntry)
    kinds = sorted(name for name, kind in KINDS.items() if kind.in_steps)
    if entry.kind not in kinds:
        cause = f"'{entry.kind}' is not one of {', '.join(kinds)}.{did_you_mean(entry.kind, kinds)}"
        raise source.fault(f"{key}.kind", cause)
    if KINDS[entry.kind].one_letter and not entry.options:
        raise source.fault(key, "a choice needs its options")
    listed = entry.options
    options = _formula(source, key, listed, known) if isinstance(listed, str) else None
    others = tuple(_formula(source, key, text, known) for text in entry.or_)
    step = Step(name, _formula(source, key, entry.is_, known), entry, options, others)
    methods = []
    for text in entry.on_paper:
        formula = _formula(source, key, text, known)
        tree = _RoundEveryOperation(step.paper_places).visit(copy.deepcopy(formula.tree))
        methods.append(PaperMethod(formula, _formula(source, key, ast.unparse(tree), known)))
    columns = _formula(source, key, entry.columns, known) if entry.columns else None
    return replace(step, on_paper=tuple(methods), columns=columns)


def _mistake(source: Source, name: str, table: dict[str, Any], known: Collection[str]) -> Mistake:
    key, words = f"mistake.{name}", MistakeEntry.__struct_fields__
    wrong = {target: str(text) for target, text in table.items() if target not in words}
    _check_known(source, key, wrong, [*known, *words], "step or given")
    entry = read_entry(source, key, {k: v for k, v in table.items() if k in words}, MistakeEntry)
    _check_known(source, key, entry.shows, known, "step")
    if not wrong:
        raise source.fault(key, "a mistake needs a wrong formula for a step or given")
    return Mistake(
        name,
        {target: _formula(source, key, text, known) for target, text in wrong.items()},
        entry.say,
        entry.did or f"made the mistake '{name}'",
        _formula(source, key, entry.when, known),
        entry.shows,
        entry.sometimes,
    )


def _in_order(
    source: Source, formulas: Mapping[str, Formula], keys: Mapping[str, str]
) -> list[str]:
    """The author's order, except that a name comes after those that it uses."""
    done: list[str] = []

    def visit(name: str, path: tuple[str, ...]) -> None:
        if name in path:
            circle = " needs ".join((*path[path.index(name) :], name))
            raise source.fault(keys.get(name, f"step.{name}"), f"this goes in a circle: {circle}")
        if name not in done:
            for used in formulas:
                if used in formulas[name].uses:
                    visit(used, (*path, name))
            done.append(name)

    for name in formulas:
        visit(name, ())
    return done
