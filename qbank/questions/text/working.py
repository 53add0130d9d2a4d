"""A step's working, derived from its formula: symbols, substitution, exact value, decimal."""

from functools import lru_cache

from msgspec import Struct

from qbank.questions import display
from qbank.questions.language.values import Missing, Names, Value
from qbank.questions.rules import SIGNIFICANT_DIGITS, is_small
from qbank.questions.template.graph import Step
from qbank.questions.template.template import Template
from qbank.questions.text.formula_latex import InSymbols, default_symbol, symbol_at
from qbank.questions.text.substitution import Substitution
from qbank.solver.algebra import Symbolic
from qbank.solver.arrays import rows_of
from qbank.solver.numbers import NUMBER, ends_within

MOST_LINES = 8
"""A longer list is shown as a whole, not an element a line."""
_WORKED = (*NUMBER, Symbolic)


def capitalised(text: str) -> str:
    """The text with a capital first letter, unless that is a symbol, such as k-NN's k."""
    return text[:1].upper() + text[1:] if text[:2].isalpha() else text


@lru_cache(maxsize=4096)
def _in_symbols(template: Template, step: str) -> InSymbols:
    """The writer of a step's formula in symbols, which a whole class shares."""
    steps, givens = template.graph.steps, template.graph.givens
    formula = steps[step].formula
    entries = {name: steps[name].entry if name in steps else givens[name] for name in formula.uses}
    return InSymbols(formula, {name: entry.symbol for name, entry in entries.items()})


class Working(Struct, frozen=True):
    template: Template
    values: Names
    step: Step
    places: int

    def symbol(self, at: int | str | None = None) -> str:
        symbol = self.step.entry.symbol or default_symbol(self.step.id)
        if at is not None and self.step.columns:
            cell = self.step.cell(at, self.values) if isinstance(at, int) else ("i", "j")
            return symbol_at(symbol, cell)
        return symbol_at(symbol, at)

    def formula(self) -> str:
        """The right-hand side in symbols; empty where there is no usual notation."""
        if self.step.entry.formula or self.step.kind.picks_one:
            return self.step.entry.formula
        general = 0 if isinstance(self.values[self.step.id], tuple) else None
        return _in_symbols(self.template, self.step.id).line(self.values, general)

    def substitution(self, at: int | None = None) -> tuple[str, bool]:
        """The right-hand side with the numbers put in, and whether they are exact."""
        numbers = Substitution(self.step.formula, self.values, self.places)
        return numbers.line(self.values[self.step.id], at)

    def _chain(self, value: Value, substitution: tuple[str, bool], formula: str = "") -> str:
        """The LaTeX that follows a symbol: = formula = substitution = result."""
        substituted, exact = substitution
        text = f" = {formula}" if formula else ""
        if substituted and substituted != formula:
            text += f" = {substituted}" if exact else rf" \approx {substituted}"
        return text + self._result(value, exact)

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
        entry, value = self.step.entry, self.values[self.step.id]
        if isinstance(value, Missing):
            return f"**{lead}:** undefined, because {value.reason.rstrip('.')}."
        if self.step.kind.picks_one or isinstance(value, (str, bool)):
            return f"**{lead}:** {shown}"
        formula = self.formula()
        start = f"**{lead}:** " if entry.symbol and entry.name else ""
        if not isinstance(value, tuple):
            chain = self._chain(value, self.substitution(), formula)
            if entry.name and not entry.symbol:
                return f"**{lead}** ${chain[1:]}$"
            return f"{start}${self.symbol()}{chain}$"
        if elements := self._element_lines(value):
            general = f"{start}${self.symbol('i')} = {formula}$" if formula else start.strip()
            return "\n\n".join([general, *elements])
        if self.step.columns:
            value = rows_of(value, self.step.cell(len(value) - 1, self.values)[1] + 1)
        nested = any(isinstance(row, tuple) for row in value)
        whole = (display.matrix if nested else display.exact)(value, self.places)
        return f"{start}${' = '.join(filter(None, (self.symbol(), formula, whole)))}$"

    def _element_lines(self, value: tuple[Value, ...]) -> list[str]:
        """A line for each element, or none if the list is better shown as a whole."""
        if len(value) > MOST_LINES or not all(isinstance(item, _WORKED) for item in value):
            return []
        numbers = Substitution(self.step.formula, self.values, self.places)
        substitutions = [numbers.line(value, at) for at in range(len(value))]
        has_symbol = "#" in self.step.entry.symbol or "@" in self.step.entry.symbol
        if not has_symbol and not any(text for text, _ in substitutions):
            return []
        return [
            f"${self.symbol(at)}{self._chain(item, substitutions[at])}$"
            for at, item in enumerate(value)
        ]
