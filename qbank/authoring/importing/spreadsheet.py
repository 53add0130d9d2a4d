"""A table with a multiple-choice question on each row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from qbank.authoring.importing.items import Blank, FoundItem, Item, Skip, Words, choice
from qbank.questions.part import LETTERS
from qbank.tables.grid import HEADER_ROWS, Grid, Row
from qbank.tables.limits import UnreadableFile

_ROLES = {
    "question": r"question(text|stem)?|stem|prompt|front|term",
    "wrong": r"(distractor|(wrong|incorrect)(answer|option|choice)?)[a-z]?[0-9]*",
    "option": r"[a-z]|(option|opt|choice|answer|ans|alternative|answeroption)([a-z]|[0-9]+)",
    "key": r"back|definition|"
    r"(correct|right)(answer|option|choice|letter)?s?|ans(wer)?|(answer)?key",
    "solution": r"explanation|(general)?feedback|rationale|why|solution",
    "name": r"title|(question)?name",
    "category": r"topic|category",
}
_LETTER_KEY = re.compile(r"(?:option|choice|answer) ?|\band\b|[\s,;&|/+().]", re.IGNORECASE)
NO_HEADER = (
    "it needs a header row with a column 'Question', one for each option ('A', 'B'…) and 'Answer'."
)


@dataclass(frozen=True)
class Header:
    row: Row
    columns: dict[str, list[int]]

    def cells(self, row: Row, role: str) -> list[str]:
        return [row.cell(column) for column in self.columns[role]]

    def cell(self, row: Row, role: str) -> str:
        return next(filter(None, self.cells(row, role)), "")


def find_header(grid: Grid) -> Header | None:
    for row in grid.rows[:HEADER_ROWS]:
        columns: dict[str, list[int]] = {role: [] for role in _ROLES}
        for column, cell in enumerate(row.cells):
            name = re.sub(r"\([^()]{2,}\)|[\W_]", "", cell.lower())
            if name == "answers":  # It would otherwise be taken for option S.
                name = "answer"
            roles = [role for role, names in _ROLES.items() if re.fullmatch(names, name)]
            if roles:
                columns[roles[0]].append(column)
        if columns["question"] and columns["key"]:
            columns["option"] = _in_order(columns["option"], row)
            # Under other pairs, a row such as "term, definition" is one more flashcard.
            above = grid.rows[: grid.rows.index(row)]
            if len(row.filled()) > 2 or all(len(each.filled()) < 2 for each in above):
                return Header(row, columns)
    return None


def _in_order(columns: list[int], row: Row) -> list[int]:
    """The options' columns as their headings letter or number them, which is how a key counts."""
    labels = {at: re.findall(r"[0-9]+|[^\W_]", row.cell(at).lower())[-1] for at in columns}
    if sum(label in ("a", "1") for label in labels.values()):
        wanted = ({letter.lower(), str(n)} for n, letter in enumerate(LETTERS, 1))
        ordered = []
        for names in wanted:
            matching = [at for at in columns if labels[at] in names]
            if not matching:
                break
            ordered += matching
        return ordered
    return []


def read_spreadsheet(grids: Sequence[Grid]) -> Iterator[FoundItem]:
    headers = [(grid, find_header(grid)) for grid in grids if grid.rows and not grid.hidden]
    if not any(header for _, header in headers):
        raise UnreadableFile(NO_HEADER)
    for grid, header in headers:
        sheet = f"{grid.worksheet}, " if len(headers) > 1 else ""
        if not header:
            yield FoundItem(f"worksheet {grid.worksheet}", "", _without_header)
            continue
        rows = [
            row
            for row in grid.rows
            if row.number > header.row.number and row.cells != header.row.cells
        ]
        readings = [_readings(header, row) for row in rows]
        usual = {
            way for way in ("text", "letter", "number") if all(way in r for r in readings if r)
        }
        for row, ways in zip(rows, readings, strict=True):
            read = partial(_item, header, row, [ways[way] for way in usual & ways.keys() or ways])
            yield FoundItem(f"{sheet}row {row.number}", header.cell(row, "question"), read)


def _without_header() -> Item:
    raise Skip(NO_HEADER)


def _readings(header: Header, row: Row) -> dict[str, frozenset[int]]:
    """The right options' positions, by each way in which the row's key can be read."""
    options, key = header.cells(row, "option"), header.cell(row, "key")
    filled = {at for at, option in enumerate(options) if option}
    same = {at for at in filled if options[at] == key}
    found = {"text": same or {at for at in filled if options[at].casefold() == key.casefold()}}
    names = [name for name in _LETTER_KEY.split(key.upper()) if name]
    if len(names) == 1 and key.isupper() and list(key) == sorted(set(key)):
        names = list(key)  # "AC" is two letters, but "BAD" is a word.
    if set(names) <= set(LETTERS):
        found["letter"] = set(map(LETTERS.index, names))
    if all(re.fullmatch("[0-9]{1,2}", name) for name in names) and "." not in key:
        found["number"] = {int(name) - 1 for name in names}
    return {way: frozenset(right) for way, right in found.items() if right and right <= filled}


def _item(header: Header, row: Row, readings: list[frozenset[int]]) -> Item:
    key, options = header.cell(row, "key"), header.cells(row, "option")
    solution: tuple[Words, ...] = (Words(header.cell(row, "solution"), "plain"),)
    if not key:
        raise Skip("it has no answer")
    if any(row.cells[len(header.row.cells) :]):
        raise Skip("it has more cells than the header. Put quotes round any text with a comma")
    if header.columns["wrong"]:
        blank = choice([key, *filter(None, header.cells(row, "wrong"))], {0})
    elif not options:
        known = sum(map(len, header.columns.values()))
        if len(header.row.filled()) > known + 1:
            raise Skip(NO_HEADER)
        blank, solution = Blank("card"), (Words(key, "plain"), *solution)
    elif not readings:
        raise Skip(f"its answer '{key[:40]}' is not the letter, number or text of an option")
    elif len(set(readings)) > 1:
        raise Skip(f"its answer '{key[:40]}' is one option's text and another's letter or number")
    else:
        kept = [at for at, option in enumerate(options) if option]
        blank = choice([options[at] for at in kept], set(map(kept.index, readings[0])))
    text = Words(header.cell(row, "question"), "plain")
    return Item(text, (blank,), header.cell(row, "name"), header.cell(row, "category"), solution)
