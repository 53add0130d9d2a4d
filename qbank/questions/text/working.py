"""A step's working, derived from its formula: symbols, substitution, exact value, decimal."""

from qbank.questions import display
from qbank.questions.language.values import Names, Value
from qbank.questions.rules import SIGNIFICANT_DIGITS, is_small
from qbank.questions.template.graph import Graph, Step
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


class Working:
    """Writes one step for any numbers. A whole class shares it, and what it has worked out."""

    def __init__(self, graph: Graph, step: Step) -> None:
        self.step = step
        self._symbol = step.entry.symbol or default_symbol(step.id)
        self._whole_symbol = symbol_at(self._symbol, None)
        symbols = {
            name: (graph.steps[name].entry if name in graph.steps else graph.givens[name]).symbol
            for name in step.formula.uses
        }
        self._in_symbols = InSymbols(step.formula, symbols)

    def symbol(self, values: Names, at: int | str | None = None) -> str:
        if at is not None and self.step.columns:
            cell = self.step.cell(at, values) if isinstance(at, int) else ("i", "j")
            return symbol_at(self._symbol, cell)
        return symbol_at(self._symbol, at)

    def formula(self, values: Names) -> str:
        """The right-hand side in symbols; empty where there is no usual notation."""
        step = self.step
        if step.entry.formula or step.kind.picks_one:
            return step.entry.formula
        return self._in_symbols.line(values, 0 if type(values[step.id]) is tuple else None)

    def substitution(self, values: Names, places: int) -> Substitution:
        places = max(places, self.step.entry.places)
        return Substitution(self.step.formula, values, places, values[self.step.id])

    def lines(self, lead: str, values: Names, places: int) -> str:
        """The working of a number, an expression or a list, as Markdown. `lead` names the step."""
        entry, formula = self.step.entry, self.formula(values)
        numbers = self.substitution(values, places)
        value, places = numbers.result, numbers.places
        start = f"**{lead}:** " if entry.symbol and entry.name else ""
        if type(value) is not tuple:
            chain = self._chain(formula, numbers.line(None), value, places)
            if entry.name and not entry.symbol:
                return f"**{lead}** ${chain}$"
            return f"{start}${self._whole_symbol} {chain}$"
        if elements := self._element_lines(value, numbers):
            general = f"{start}${self.symbol(values, 'i')} = {formula}$"
            return "\n\n".join([general if formula else start.strip(), *elements])
        if self.step.columns:
            value = rows_of(value, self.step.cell(len(value) - 1, values)[1] + 1)
        nested = any(isinstance(row, tuple) for row in value)
        whole = (display.matrix if nested else display.exact)(value, places)
        return f"{start}${' = '.join(filter(None, (self._whole_symbol, formula, whole)))}$"

    def _element_lines(self, value: tuple[Value, ...], numbers: Substitution) -> list[str]:
        """A line for each element, or none if the list is better shown as a whole."""
        if len(value) > MOST_LINES or not all(isinstance(item, _WORKED) for item in value):
            return []
        substitutions = [numbers.line(at) for at in range(len(value))]
        has_symbol = "#" in self.step.entry.symbol or "@" in self.step.entry.symbol
        if not has_symbol and not any(text for text, _ in substitutions):
            return []
        return [
            f"${self.symbol(numbers.names, at)} "
            f"{self._chain('', substitutions[at], item, numbers.places)}$"
            for at, item in enumerate(value)
        ]

    def _chain(
        self, formula: str, substitution: tuple[str, bool], value: Value, places: int
    ) -> str:
        """The LaTeX that follows a symbol: = formula = substitution = result."""
        substituted, exact = substitution
        sign = "=" if exact else r"\approx"
        text = f"= {formula} " if formula else ""
        if substituted and substituted != formula:
            text += f"{sign} {substituted} "
        if not isinstance(value, NUMBER):
            return f"{text}= {display.exact(value, places)}"
        full = display.in_full(value)
        if full and ends_within(value, places):
            if self.step.kind.percent and value not in (0, 1):
                full = display.decimal(value, places)
            return f"{text}{sign} {full}"
        if exact and (precise := full or display.fraction(value)) and precise != substituted:
            text += f"= {precise} "
        digits = SIGNIFICANT_DIGITS if is_small(value, places) else 2
        return rf"{text}\approx {display.decimal(value, places, digits)}"
