"""What a template's text can see and call, for one set of numbers."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from qbank.errors import TemplateError, did_you_mean
from qbank.questions import display
from qbank.questions.language.formula import MissingError, parse_formula
from qbank.questions.language.sandbox import Sandbox, TextError, is_plain
from qbank.questions.language.values import Missing, Names, Value, as_list, as_number, checked
from qbank.questions.template.graph import Step
from qbank.questions.template.source import with_full_stop
from qbank.questions.template.template import Template
from qbank.questions.text import figure_functions, filters
from qbank.questions.text.working import Working, capitalised
from qbank.solver import lists

LONGEST_TEXT = 100_000


class _Shared(Struct, frozen=True):
    """What all the versions of a template have in common, kept when it is first needed."""

    workings: dict[str, Working] = {}
    titles: dict[str, str] = {}
    prompts: dict[tuple[str, int | None, bool], str] = {}


@lru_cache(maxsize=1024)
def _shared_by(template: Template) -> _Shared:
    return _Shared()


class Filler:
    """Fills in a template's text. The methods from `table` on are functions that text can call."""

    def __init__(
        self,
        template: Template,
        values: Names,
        story: str | None,
        asked: Collection[str],
        places: int,
    ) -> None:
        self.template = template
        self.values = values
        self.story = template.stories.get(story or "", {})
        self.asked = asked
        self.places = places
        self._shared = _shared_by(template)

    @cached_property
    def needed(self) -> frozenset[str]:
        """The steps that are asked, and every given and step that they need."""
        return self.template.graph.leading_to(self.asked)

    def fill(self, text: str, **extra: Value) -> str:
        """A piece of the template with its values filled in. An error names the file and line."""
        if "<" not in text and len(text) <= LONGEST_TEXT:
            return text.strip()
        visible = {**self.values, "story": self.story, filters.PLACES: self.places, **extra}
        try:
            filled = _SANDBOX.fill(text, visible, self).strip()
            if len(filled) > LONGEST_TEXT:
                raise TextError(f"the text comes to over {LONGEST_TEXT:,} characters", 1)
            return filled
        except TextError as error:
            source = self.template.source
            if text is source.solution:
                place = f"{source.solution_place}:{error.line}"
            elif text is self.template.text:
                above = source.template.count("\n") - text.count("\n")
                place = f"{source.place}:{above + error.line}"
            else:
                place = f"{source.place}:{source.line_of(text) + error.line - 1}"
            raise TemplateError(f"{place}: {with_full_stop(str(error))}") from None

    def strictly(self, text: str) -> str:
        """Like `fill`, except that an undefined value is a fault in the template."""
        try:
            return self.fill(text)
        except MissingError as error:
            raise self.template.source.misprint(f"it uses an undefined value: {error}.") from None

    def working(self, step: Step) -> Working:
        workings = self._shared.workings
        if step.id not in workings:
            workings[step.id] = Working(self.template.graph, step)
        return workings[step.id]

    def title(self, step: Step) -> str:
        """A step's name, as it starts a line."""
        title = self._shared.titles.get(step.id)
        if title is None:
            title = capitalised(self.fill(step.name))
            if is_plain(step.name):
                self._shared.titles[step.id] = title
        return title

    def prompt(self, step: Step, index: int | None, undefined: bool) -> str:
        """What a sheet asks for a step, or for one element of it."""
        key = step.id, index, undefined
        prompt = self._shared.prompts.get(key)
        if prompt is None:
            prompt = self._prompt(step, index, undefined)
            if is_plain(step.name) and is_plain(step.entry.ask) and not step.columns:
                self._shared.prompts[key] = prompt
        return prompt

    def _prompt(self, step: Step, index: int | None, undefined: bool) -> str:
        if step.entry.ask and not undefined:
            if step.columns:
                row, column = step.cell(index or 0, self.values)
                return self.fill(step.entry.ask, i=row, j=column)
            return self.fill(step.entry.ask, i=index or 0)
        name = self.title(step)
        if not step.entry.symbol:
            return name if index is None else f"{name} {index + 1}"
        symbol = f"${self.working(step).symbol(self.values, index)}$"
        return f"{name}, {symbol}" if step.entry.name else symbol

    def option_text(self, step: Step, option: Value) -> str:
        """How a label, or the id of a choice's option, reads."""
        texts = step.entry.options
        if isinstance(option, tuple):
            return ", ".join(self.option_text(step, item) for item in option)
        if isinstance(texts, dict) and isinstance(option, str) and option in texts:
            return self.fill(texts[option])
        return display.show(option, self.places)

    def table(self, header: Sequence[Value], rows: Sequence[Sequence[Value]]) -> str:
        return display.table(header, rows, self.places)

    def columns(self, header: Sequence[Value], *cells: Sequence[Value]) -> str:
        return self.table(header, list(zip(*cells, strict=True)))

    def across(self, header: Sequence[Value], *cells: Sequence[Value]) -> str:
        if len(cells[0]) > 10:  # too wide for a page or a terminal
            return self.columns(header, *cells)
        rows = [(name, *row) for name, row in zip(header, cells, strict=True)]
        return self.table(rows[0], rows[1:])

    def examples(self, header: Sequence[Value], X: Sequence[Value], *more: Sequence[Value]) -> str:
        """A table of numbered examples: the rows of X, then a column for each further list."""
        rows = [
            (name, *(row if isinstance(row, tuple) else (row,)), *rest)
            for name, row, *rest in zip(self.numbered(len(X)), X, *more, strict=True)
        ]
        return self.table(header, rows)

    def letters(self, count: int) -> Sequence[Value]:
        """The names of a user's rows, or else A, B, C…, or P1, P2… if there are too many."""
        usual = [chr(ord("A") + n) if count <= 26 else f"P{n + 1}" for n in lists.range_(count)]
        return self._row_names(count) or usual

    def numbered(self, count: int, start: str = "") -> Sequence[Value]:
        """The names of a user's rows, or else 1, 2, 3…, each after `start`."""
        usual = tuple(n + 1 for n in lists.range_(count))
        return self._row_names(count) or (prefixed(start, usual) if start else usual)

    def _row_names(self, count: int) -> Sequence[Value]:
        own = self.story.get("row_names")
        return own if isinstance(own, tuple) and len(own) == count else ()

    def linear(self, weights: Sequence[Value], symbols: Sequence[str], bias: Value = 0) -> str:
        """LaTeX for a weighted sum as it is written by hand, such as `2x_1 - x_2 + 3`."""
        text = ""
        for weight, symbol in zip(map(as_number, (*weights, bias)), (*symbols, ""), strict=True):
            if weight != 0:
                size = display.exact(abs(weight), self.places)
                term = symbol if symbol and size == "1" else f"{size} {symbol}"
                text += f" {'-' if weight < 0 else '+'} {term}"
        return text.removeprefix(" + ").strip() or "0"

    def calc(self, text: str, /, **extra: Value) -> Value:
        formula = parse_formula(text)
        if formula.random:
            raise ValueError("only a given, draw or alike may be random")
        known = self.values | {name: checked(value) for name, value in extra.items()}
        if not formula.uses <= known.keys():
            known |= {f"story.{field}": value for field, value in self.story.items()}
            for name in formula.uses - known.keys():
                raise ValueError(f"there is no name '{name}'.{did_you_mean(name, known)}")
        return formula.value(known)

    def _check(self, name: str, known: Collection[str]) -> None:
        if not isinstance(name, str):
            raise ValueError('a step is named in quotes, as in work("slope")')
        if name not in known:
            hint = did_you_mean(name, known) or f" There are {', '.join(known) or 'none'}."
            raise ValueError(f"there is no step '{name}'.{hint}")

    def has(self, *quantities: str) -> bool:
        for name in quantities:
            self._check(name, self.values)
        return not any(isinstance(self.values[name], Missing) for name in quantities)

    def asks(self, *steps: str) -> bool:
        """Whether any of these steps leads to a part that is asked, and has a value."""
        for name in steps:
            self._check(name, self.values)
            if name in self.needed and not isinstance(self.values[name], Missing):
                return True
        return False

    def work(self, *steps: str) -> str:
        """The working of those of the steps that are needed, as Markdown paragraphs."""
        lines, known = [], self.template.graph.steps
        for name in steps:
            self._check(name, known)
            if name not in self.needed:
                continue
            step, value = known[name], self.values[name]
            if isinstance(value, Missing):
                if not value.lacks:
                    reason = value.reason.rstrip(".")
                    lines.append(f"**{self.title(step)}:** undefined, because {reason}.")
            elif step.kind.picks_one or isinstance(value, (str, bool)):
                lines.append(f"**{self.title(step)}:** {self.option_text(step, value)}")
            else:
                lines.append(self.working(step).lines(self.title(step), self.values, self.places))
        return "\n\n" + "\n\n".join(lines) + "\n\n"


def names(listed: Sequence[str], count: int, word: str) -> Sequence[str]:
    """The listed names if there are `count` of them, and otherwise "Word 1", "Word 2"…"""
    return listed if len(listed) == count else [f"{word} {n + 1}" for n in lists.range_(count)]


def prefixed(start: str, words: Sequence[Value]) -> Sequence[str]:
    return [display.show(start, 3) + display.show(word, 3) for word in as_list(checked(words))]


def headed(heads: Sequence[Value], rows: Sequence[Sequence[Value]]) -> Sequence[Sequence[Value]]:
    """A table's rows, each with its name in bold at the left."""
    return [(f"**{display.show(head, 3)}**", *row) for head, row in zip(heads, rows, strict=True)]


_SANDBOX = Sandbox(
    filters.show,
    filters.FILTERS,
    functions=(names, prefixed, headed, *figure_functions.FUNCTIONS),
    methods=(
        *("table", "columns", "across", "examples", "letters", "numbered", "linear"),
        *("calc", "work", "has", "asks"),
    ),
)
