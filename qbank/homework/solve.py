"""A question worked on a user's table and typed givens."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from qbank.errors import QbankError
from qbank.homework.columns import TableReading, read_table
from qbank.homework.finding import related
from qbank.homework.table import read_rows
from qbank.questions.display import escape, table
from qbank.questions.language.values import Label, Names, Value, as_number, from_json
from qbank.questions.outline import solved_outline
from qbank.questions.solve import Solved, solve_with
from qbank.questions.template.bank import Bank
from qbank.questions.template.template import Template
from qbank.questions.variant.draw import example_givens
from qbank.questions.variant.givens import proper_name
from qbank.solver.limits import TOO_MUCH_WORK
from qbank.solver.lists import flatten
from qbank.tables.limits import UnreadableFile

MOST_ROWS_SHOWN = 40
_POSITIVE = ("yes", "y", "true", "t", "+", "positive", "pos", "pass", "spam")
_NEGATIVE = ("no", "n", "false", "-", "negative", "neg", "fail", "ham")
_LONG_TABLE = re.compile(rf"(?m)(?:^\|.*\n){{{MOST_ROWS_SHOWN + 3},}}")


@dataclass(frozen=True)
class Data:
    place: str
    """What messages call it."""
    raw: bytes
    header: bool | None = None


@dataclass(frozen=True)
class Homework:
    solved: Solved
    reading: TableReading

    def to_json(self) -> dict[str, object]:
        notes = {"notes": self.reading.notes} if self.reading.notes else {}
        return self.solved.to_json() | notes

    def outline(self) -> str:
        """How the data was read, the working and the answers, as Markdown."""
        shown, preface = self.reading.shown, escape(" ".join(self.reading.notes))
        if 1 < len(shown) <= MOST_ROWS_SHOWN + 1:
            preface += table(shown[0], shown[1:], 3)
        text = solved_outline(self.solved.variant, preface)
        return _LONG_TABLE.sub(_abridged, text) if len(shown) > MOST_ROWS_SHOWN + 1 else text


def _abridged(found: re.Match[str]) -> str:
    lines = found[0].splitlines(keepends=True)
    gap = "| … " * (lines[1].count("|") - 1) + "|\n"
    left_out = f"\nThis leaves out {len(lines) - 32} rows. `--json` gives every answer.\n"
    return "".join([*lines[:22], gap, *lines[-10:], left_out])


def solve_homework(
    bank: Bank, id: str, typed: Mapping[str, object], data: Data | None = None, places: int = 3
) -> Homework:
    template = bank.get(id)
    reading = TableReading({}, [])
    for word, value in typed.items():
        name = proper_name(template, word)
        if name in reading.givens:
            raise QbankError(f"{id}: {name} is given twice. Give it once.")
        reading.givens[name] = value
    if data and template.kind == "numerical":
        if not template.data:
            advice = related(bank, template) or f" 'qbank solve {id}' shows what it takes."
            raise QbankError(f"{id} does not take a table of data.{advice}")
        try:
            rows = read_rows(data.raw, reading.notes)
            read_table(template, example_givens(template), rows, data.header, reading)
        except UnreadableFile as error:
            raise QbankError(f"{data.place}: {error}{_as_read(reading)}") from None
    try:
        _code_classes(template, reading)
        _choose_centres(template, reading)
        _match_query(template, reading)
        return Homework(solve_with(template, reading.givens, places, reading.story), reading)
    except QbankError as error:
        if data and TOO_MUCH_WORK in str(error):
            raise QbankError(
                f"{data.place}: it takes more work than the limit for {id}. "
                "Use fewer rows, columns or rounds."
            ) from None
        is_lost = not typed or not typed.keys().isdisjoint(("X", "points", "data"))
        advice = related(bank, template) if is_lost and not template.data else ""
        if not typed and not data and template.data:
            advice = " It also takes a table: --data FILE."
        raise type(error)(f"{error}{advice}{_as_read(reading)}") from None


def _as_read(reading: TableReading) -> str:
    return f"\nAs the data was read: {' '.join(reading.notes)}" if reading.notes else ""


def _typed(template: Template, reading: TableReading, name: str) -> tuple[Value, ...]:
    """A given as a list, which is empty if it was not supplied."""
    try:
        value = from_json(reading.givens.get(name, ()))
    except ValueError as error:
        raise QbankError(f"{template.id}: {name}: {error}.") from None
    return value if isinstance(value, tuple) else (value,)


def _code_classes(template: Template, reading: TableReading) -> None:
    """Two classes with names of their own become the two numbers that the question works with."""
    if not template.data or not template.data.coded:
        return
    lists = {name: _typed(template, reading, name) for name in template.data.coded}
    classes = list(dict.fromkeys(flatten(tuple(lists.values()))))
    wanted = reading.givens.pop("positive", None)
    # A question that works with -1 and 1 takes 0 and 1 as they stand.
    if wanted is None and any(set(classes) <= set(pair) for pair in ((0, 1), template.data.codes)):
        return
    words = {str(label).lower(): label for label in classes}
    if len(classes) != 2:
        listed = ", ".join(map(str, classes[:6]))
        names = " and ".join(lists)
        raise QbankError(f"{template.id}: {names} must hold two classes, not these: {listed}.")
    if wanted is not None and str(wanted).lower() not in words:
        raise QbankError(f"{template.id}: positive must be {classes[0]} or {classes[1]}.")
    if wanted is not None:
        positive = words[str(wanted).lower()]
    elif not any(isinstance(label, str) for label in classes):
        positive = max(classes, key=as_number)
    else:
        likely = [words[word] for word in _POSITIVE if word in words]
        likely += [label for label in classes if str(label).lower() not in _NEGATIVE]
        positive = [*likely, *classes][0]
    negative = classes[1 - classes.index(positive)]
    low, high = template.data.codes
    for name, labels in lists.items():
        if labels:
            reading.givens[name] = [high if label == positive else low for label in labels]
    reading.notes.append(
        f"{positive} counts as {high} and {negative} as {low}; positive={negative} swaps them."
    )


def _choose_centres(template: Template, reading: TableReading) -> None:
    """Starting centres may be given by their rows' names, or as a number k of them."""
    entries, givens = template.graph.givens, reading.givens
    if "centres" not in entries or "X" not in givens:
        return
    rows = _typed(template, reading, "X")
    if "k" in givens and "k" not in entries:
        k, distinct = givens.pop("k"), list(dict.fromkeys(rows))
        if not isinstance(k, int) or not 1 <= k <= len(distinct):
            raise QbankError(f"{template.id}: k must be a whole number from 1 to {len(distinct)}.")
        if "centres" not in givens:
            givens["centres"] = distinct[:k]
            reading.notes.append(f"The first {k} different points are the starting centres.")
        elif len(_typed(template, reading, "centres")) != k:
            raise QbankError(f"{template.id}: k is {k}, so centres needs {k} rows.")
    names = reading.story.get("row_names")
    centres = _typed(template, reading, "centres")
    if isinstance(names, tuple) and centres and all(centre in names for centre in centres):
        givens["centres"] = [rows[names.index(centre)] for centre in centres]


def _match_query(template: Template, reading: TableReading) -> None:
    """A query has a value for each of the table's features, in the capitals that the table uses."""
    if not reading.shown or "query" not in reading.givens or "X" not in reading.givens:
        return
    query = _typed(template, reading, "query")
    columns = list(zip(*(flatten((row,)) for row in _typed(template, reading, "X")), strict=True))
    heads = [str(head) for head in reading.shown[0][1 : len(columns) + 1]]
    if len(query) != len(columns):
        raise QbankError(f"{template.id}: query needs a value for each of {', '.join(heads)}.")
    matched: Names = {}
    for head, value, column in zip(heads, query, columns, strict=True):
        words = {word.lower(): Label(word) for word in column if isinstance(word, str)}
        if words and value not in column and str(value).lower() not in words:
            reading.notes.append(f"The query's '{value}' is nowhere under {head}.")
        matched[head] = words.get(str(value).lower(), value)
    reading.givens["query"] = tuple(matched.values())
