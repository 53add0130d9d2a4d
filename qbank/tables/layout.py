"""Which row of an answer table is its header, and what each column holds."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from qbank.errors import QbankError, did_you_mean
from qbank.tables.grid import HEADER_ROWS, Grid, Row
from qbank.tables.headers import WHO, Labels, Role, fold, role_of, words
from qbank.tables.person import repeats

_MAPPED = {
    "student": Role.STUDENT,
    "sheet": Role.SHEET,
    "name": Role.NAME,
    "time": Role.TIME,
    "ignore": None,
}
_CANVAS_QUESTION = re.compile(r"\d+: +")
_MOODLE_RESPONSE = re.compile(r"response\s*(\d+)", re.IGNORECASE)
_ABOUT_AN_ANSWER = re.compile(
    r".*\[(score|feedback)\]|\W*(score|marks?|points?|feedback|comments?)\W*", re.I | re.DOTALL
)

ColumnMap = Mapping[str, Role | str | None]


@dataclass(frozen=True)
class Layout:
    """Columns are counted from 0. One in none of the three mappings is unused."""

    header: Row
    roles: dict[int, Role]
    labels: dict[int, str]
    questions: dict[int, str]  # Moodle's `Response N`, which holds all the parts of question N
    canvas_id: int | None = None
    mapped: dict[int, str] = field(default_factory=dict)  # those `labels` that the exam file gave
    ignored: frozenset[int] = frozenset()  # whatever they hold
    inferred: frozenset[int] = frozenset()  # IDs known by content, beside others known by heading
    is_export: bool = False  # an LMS wrote it, so its logins are not the students' own words
    notes: tuple[str, ...] = ()

    def columns(self, role: Role) -> list[int]:
        return [at for at, found_role in self.roles.items() if found_role is role]

    @property
    def says_whose(self) -> bool:
        return any(role in WHO for role in self.roles.values())

    @property
    def is_long(self) -> bool:
        return not self.labels and {Role.PART, Role.ANSWER} <= set(self.roles.values())


def checked_map(column_map: Mapping[str, str], labels: Labels) -> ColumnMap:
    targets: dict[str, Role | str | None] = {}
    for header, target in column_map.items():
        label = labels.exactly(target)
        if fold(target) not in _MAPPED and label not in labels.known:
            raise QbankError(
                f"'{header}' is mapped to '{target}', which is neither a part of this exam (1a to "
                f"{labels.all[-1]}) nor one of {', '.join(_MAPPED)}."
                + did_you_mean(target, [*labels.all, *_MAPPED])
            )
        targets[fold(header)] = _MAPPED.get(fold(target), label)
    return targets


def with_one_header(grid: Grid, labels: Labels) -> Grid:
    """`Q1` merged over `a`, `b` and `c` on the next row becomes 1a, 1b and 1c on that row."""
    for at, (upper, lower) in enumerate(pairwise(grid.rows[:HEADER_ROWS])):
        cells, number, spanned = [], "", False
        for over, under in zip_longest(upper.cells, lower.cells, fillvalue=""):
            if over:
                name = labels.exactly(over) or ""
                number = name if name in labels.by_sub else re.sub(r"\D", "", name)
            label = number + under.strip("(). ").lower()
            if labels.by_sub:
                label = labels.exactly(f"{number}{under}") or label
            lettered = bool(number and under) and (label in labels.known or label in labels.by_sub)
            if over and under and not lettered:
                break  # a student's row, whose answers happen to be letters
            spanned |= lettered and not over
            cells.append(label if lettered else over or under)
        else:
            if spanned:
                header = Row(lower.number, tuple(cells))
                return replace(grid, rows=(*grid.rows[: at + 1], header, *grid.rows[at + 2 :]))
    return grid


def tables_in(
    grid: Grid,
    labels: Labels,
    column_map: ColumnMap,
    completed: Callable[[Layout, Sequence[Row]], Layout],
) -> list[tuple[Grid, Layout]]:
    """The tables in a worksheet. A table pasted under another may order its columns otherwise.

    `completed` adds to a layout what the rows under its header show.
    """

    def with_contents(table: Grid, layout: Layout) -> Layout:
        below = (row for row in table.rows if row.number > layout.header.number)
        return completed(layout, [row for row in below if not repeats(row, layout.header)])

    main = _find_layout(grid, labels, column_map)
    if main:
        tables = _split(grid, main, labels, column_map) if main.says_whose else [(grid, main)]
        return [(table, with_contents(table, layout)) for table, layout in tables]
    # No heading is familiar, so the header is the first row that is nearly as full as any.
    top = grid.rows[:HEADER_ROWS]
    widest = max(len(row.filled()) for row in top)
    header = next(row for row in top if 4 * len(row.filled()) >= 3 * widest)
    layout = with_contents(grid, layout_of(header, labels, column_map))
    has_answers = layout.questions or not all(header.cell(at).isdigit() for at in layout.labels)
    is_table = layout.says_whose or len(layout.labels) + len(layout.questions) > 1
    is_pairs = any(labels.is_lettered(row.filled()[0]) for row in top)
    return [(grid, layout)] if has_answers and is_table and not is_pairs else []


def _split(
    grid: Grid, main: Layout, labels: Labels, column_map: ColumnMap
) -> list[tuple[Grid, Layout]]:
    headings = {main.header.cells[at].lower() for at in (*main.roles, *main.labels)}
    headings = {heading for heading in headings if not heading.isdigit()}
    starts: list[tuple[int, Layout]] = []
    for at, row in enumerate(grid.rows):
        if headings.isdisjoint(map(str.lower, row.cells)):
            continue
        layout = main if row is main.header else layout_of(row, labels, column_map)
        if layout is main or _is_plainly_a_header(layout):
            if starts and starts[-1][0] == at - 1:  # a header in two rows
                if starts[-1][1] is main:
                    continue
                starts.pop()
            if not starts or not repeats(row, starts[-1][1].header):
                starts.append((at, layout))
    cuts = [0, *(at - is_title(grid.rows, at - 1) for at, _ in starts[1:]), len(grid.rows)]
    return [
        (Grid(grid.rows[start:stop], () if start else grid.empty_rows), layout)
        for (start, stop), (_, layout) in zip(pairwise(cuts), starts, strict=True)
    ]


def _is_plainly_a_header(layout: Layout) -> bool:
    known = len(layout.roles) + sum(not layout.header.cells[at].isdigit() for at in layout.labels)
    has_answers = layout.is_long or known > len(layout.roles)
    return layout.says_whose and has_answers and 2 * known > len(layout.header.filled())


def is_title(rows: Sequence[Row], at: int) -> bool:
    """Whether a row over a header is its title: one cell, set off from the rows above."""
    return at > 0 and len(rows[at].filled()) == 1 and rows[at].number > rows[at - 1].number + 1


def _find_layout(grid: Grid, labels: Labels, column_map: ColumnMap) -> Layout | None:
    """The likeliest header, if the grid is a table with answers in its columns."""
    rows = grid.rows[:HEADER_ROWS]
    layouts = [layout_of(row, labels, column_map) for row in rows]
    # `student | 3` and `1a | 2` are one student's entries, though 3 and 2 could be labels.
    downwards = any(labels.is_lettered(row.filled()[0]) for row in rows)

    def is_header(layout: Layout) -> bool:
        if layout.is_long or layout.questions:
            return layout.says_whose
        named = sum(not layout.header.cells[at].isdigit() for at in layout.labels)
        if layout.says_whose:
            return bool(named or (layout.labels and not downwards))
        return named > 1

    headers = filter(is_header, layouts)
    return max(headers, key=lambda layout: (layout.says_whose, len(layout.labels)), default=None)


def layout_of(header: Row, labels: Labels, column_map: ColumnMap) -> Layout:
    """What the headings alone say."""
    folded = [fold(cell) for cell in header.cells]
    canvas = "sis_id" in folded or "section_id" in folded
    moodle = any(map(_MOODLE_RESPONSE.fullmatch, header.cells))
    roles: dict[int, Role] = {}
    mapped: dict[int, str] = {}
    found: dict[int, tuple[str, str]] = {}
    questions: dict[int, str] = {}
    ignored: set[int] = set()
    for at, cell in enumerate(header.cells):
        numbered = _CANVAS_QUESTION.match(cell) if canvas else None
        text = cell[numbered.end() :] if numbered else cell
        if key := next((key for key in (folded[at], fold(text)) if key in column_map), None):
            target = column_map[key]
            if isinstance(target, Role):
                roles[at] = target
            elif target:
                mapped[at] = target
            else:
                ignored.add(at)
        elif role := role_of(text):
            roles[at] = role
        elif response := _MOODLE_RESPONSE.fullmatch(text):
            questions[at] = response[1]
        elif not moodle and (numbered or not canvas):  # else these are question texts and points
            label, rest = _opening(text, labels)
            if label in labels.known and not _ABOUT_AN_ANSWER.fullmatch(rest):
                found[at] = label, rest

    # Beside `1a`, a column headed `1a working` is no second answer.
    plain = {label for label, rest in found.values() if not words(rest)}
    answers = {
        at: label
        for at, (label, rest) in found.items()
        if label not in mapped.values() and (label not in plain or not words(rest))
    }
    canvas_id = folded.index("id") if canvas and "id" in folded else None
    if canvas_id is not None:
        roles.pop(canvas_id, None)
    if _is_microsoft_form(header):
        first = next(at for at, cell in enumerate(header.cells) if cell)
        roles.pop(first, None)  # the response's number, which may well be some student's ID too
        ignored.add(first)
        roles.setdefault(first + 2, Role.TIME)
        roles.setdefault(first + 3, Role.EMAIL)
    return Layout(header, roles, answers | mapped, questions, canvas_id, mapped, frozenset(ignored))


def _opening(text: str, labels: Labels) -> tuple[str, str]:
    label = labels.exactly(text)
    return (label, "") if label else labels.opening(text) or ("", "")


def _is_microsoft_form(header: Row) -> bool:
    """Microsoft Forms opens with ID, two times, the email and the name, in any language."""
    cells = header.filled()
    if len(cells) < 5 or fold(cells[0]) != "id" or re.search(r"\d", cells[1] + cells[2]):
        return False
    start, end, email, name = map(role_of, cells[1:5])
    known = (end is Role.TIME) + (email is Role.EMAIL) + (name is Role.NAME)
    return start is None and end in (None, Role.TIME) and known > 1
