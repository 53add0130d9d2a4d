"""A step's working, derived from its formula: symbols, substitution, exact value, decimal."""

from msgspec import Struct

from qbank.questions import display
from qbank.questions.language.values import Missing, Names, Value, as_list
from qbank.questions.rules import SIGNIFICANT_DIGITS, is_small
from qbank.questions.template.graph import Graph, Step
from qbank.questions.text.formula_latex import (
    InNumbers,
    Unwritable,
    default_symbol,
    in_symbols,
    symbol_at,
)
from qbank.solver.algebra import Symbolic
from qbank.solver.arrays import rows_of
from qbank.solver.lists import flatten
from qbank.solver.numbers import NUMBER, Undefined, ends_within

MOST_LINES = 8
"""A longer list is shown as a whole, not an element a line."""


def capitalised(text: str) -> str:
    """The text with a capital first letter, unless that is a symbol, such as k-NN's k."""
    return text[:1].upper() + text[1:] if text[:2].isalpha() else text


class Working(Struct, frozen=True):
    graph: Graph
    values: Names
    step: Step
    places: int

    def symbol(self, at: int | str | None = None) -> str:
        symbol = self.step.entry.symbol or default_symbol(self.step.id)
        if self.step.columns and at is not None:
            cell = self.step.cell(at, self.values) if isinstance(at, int) else ("i", "j")
            return symbol_at(symbol, cell)
        return symbol_at(symbol, at)

    def formula(self) -> str:
        """The right-hand side in symbols; empty where there is no usual notation."""
        if self.step.entry.formula or self.step.kind.picks_one:
            return self.step.entry.formula
        symbols = {
            name: self.graph.steps[name].entry.symbol
            if name in self.graph.steps
            else self.graph.givens[name].symbol
            for name in self.step.formula.uses
        }
        general = 0 if isinstance(self.values[self.step.id], tuple) else None
        return in_symbols(self.step.formula, symbols, self.values, general)

    def substitution(self, at: int | None = None) -> tuple[str, bool]:
        """The right-hand side with the numbers put in, and whether they are exact.

        The text is empty where it would only repeat the result.
        """
        writer = InNumbers(self.step.formula, self.places + self._extra_places())
        value = self.values[self.step.id]
        try:
            text, exact = writer.write(self.step.formula.tree, self.values, at).text, writer.exact
            if not exact:  # one line does not mix rounded decimals with fractions
                writer.fractions = False
                text = writer.write(self.step.formula.tree, self.values, at).text
            bare = writer.number(value if at is None else as_list(value)[at]).text
        except (Unwritable, Undefined):
            return "", True
        return ("", True) if text == bare else (text, exact)

    def _extra_places(self) -> int:
        """Places to add, since a large factor such as a year magnifies a rounding error."""
        used = flatten(tuple(self.values[name] for name in self.step.formula.uses))
        ratios = [x.as_integer_ratio() for x in used if isinstance(x, NUMBER)]
        largest = max([abs(top) // bottom for top, bottom in ratios], default=0)
        return sum(largest >= 10**power for power in range(2, 8)) if largest >= 100 else 0

    def _chain(self, at: int | None, formula: str = "") -> str:
        """One line of LaTeX: symbol = formula = substitution = result."""
        whole = self.values[self.step.id]
        value = whole if at is None else as_list(whole)[at]
        substituted, exact = self.substitution(at)
        text = self.symbol(at) + (f" = {formula}" if formula else "")
        if substituted and substituted != formula:
            text += f" = {substituted}" if exact else rf" \approx {substituted}"
        return f"${text}{self._result(value, exact)}$"

    def _result(self, value: Value, exact: bool) -> str:
        if not isinstance(value, NUMBER):
            return f" = {display.exact(value, self.places)}"
        full = display.in_full(value)
        if full and ends_within(value, self.places):
            if self.step.kind.percent and value not in (0, 1):
                full = display.decimal(value, self.places)
            return f" = {full}" if exact else rf" \approx {full}"
        precise = (full or display.fraction(value)) if exact else None
        digits = SIGNIFICANT_DIGITS if is_small(value, self.places) else 2
        rounded = rf" \approx {display.decimal(value, self.places, digits)}"
        return f" = {precise}{rounded}" if precise else rounded

    def lines(self, lead: str, shown: str) -> str:
        """The working as Markdown. `lead` names the step; `shown` is its label or choice."""
        value, formula = self.values[self.step.id], self.formula()
        if isinstance(value, Missing):
            return f"**{lead}:** undefined, because {value.reason.rstrip('.')}."
        if self.step.kind.picks_one or isinstance(value, str | bool):
            return f"**{lead}:** {shown}"
        start = f"**{lead}:** " if self.step.entry.symbol and self.step.entry.name else ""
        if not isinstance(value, tuple):
            chain = self._chain(None, formula)
            if self.step.entry.name and not self.step.entry.symbol:
                return f"**{lead}** ${chain.removeprefix(f'${self.symbol()} ')}"
            return start + chain
        if 0 < len(value) <= MOST_LINES and self._is_worked_by_element(value):
            general = [f"{start}${self.symbol('i')} = {formula}$"] if formula else [start.strip()]
            return "\n\n".join([*general, *(self._chain(at) for at in range(len(value)))])
        if self.step.columns:
            value = rows_of(value, self.step.cell(len(value) - 1, self.values)[1] + 1)
        nested = any(isinstance(row, tuple) for row in value)
        whole = (display.matrix if nested else display.exact)(value, self.places)
        return f"{start}${' = '.join(filter(None, (self.symbol(), formula, whole)))}$"

    def _is_worked_by_element(self, value: tuple[Value, ...]) -> bool:
        if not all(isinstance(item, (*NUMBER, Symbolic)) for item in value):
            return False
        has_symbol = any(mark in self.step.entry.symbol for mark in "#@")
        return has_symbol or any(self.substitution(at)[0] for at in range(len(value)))
