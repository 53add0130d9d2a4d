"""Which columns of a user's table are which givens, as the template's `data` declares."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from qbank.errors import did_you_mean
from qbank.homework.table import GAPS, has_header, is_number, is_serial, values_of
from qbank.questions.language.values import Label, Names, Value
from qbank.questions.template.schema import DataEntry
from qbank.questions.template.template import Template
from qbank.questions.variant.givens import given_names
from qbank.solver.lists import flatten
from qbank.tables.grid import Row
from qbank.tables.limits import UnreadableFile
from qbank.words import counted

MOST_CLASSES = 20

_NAMES_ROWS = re.compile(
    r"|#|(?:\w+[ _.])?(?:id|no|name)\.?|[rt]id|s[lr]?no|serial(?: number)?|number|index|unnamed: 0"
    r"|day|row|point|object|example|instance|sample|record|case|item|transaction",
    re.IGNORECASE,
)
_ONLY_NAMES_ROWS = re.compile(r"(?:\w+[ _.])?id|#", re.IGNORECASE)
_ENDS_IN_ID = re.compile(r".*[a-z](?:Id|ID)")
_NAMES_A_FEATURE = re.compile(r"[a-z]|(?:[xfa]|feature|attribute)[ _]?\d+", re.IGNORECASE)


@dataclass
class TableReading:
    """What a table supplies, and how it was understood."""

    givens: dict[str, object]
    notes: list[str]
    story: Names = field(default_factory=dict)
    """The table's own names, in place of those of the plain story."""
    shown: list[Sequence[Value]] = field(default_factory=list)
    """The table as it was used, with a header first."""


@dataclass(frozen=True, eq=False)
class DataColumn:
    number: int
    head: str
    cells: tuple[str, ...]

    @property
    def name(self) -> Label:
        return Label(self.head or f"Column {self.number}")

    @property
    def typed(self) -> str:
        """How a user picks it at the command line."""
        return self.head if re.fullmatch(r"\w+", self.head) else str(self.number)


def read_table(
    template: Template, like: Names, rows: list[Row], header: bool | None, reading: TableReading
) -> None:
    """Add the table's givens and names to `reading`, which starts with the typed givens."""
    data = template.data
    assert data is not None
    if data.lists:
        _check_size(template.id, data, len(rows) - 1)
        _read_lists(data.lists, rows, header, reading)
        return
    is_pairs = bool(data.counts) and len(rows) > len(rows[-1].cells) + 1
    if data.square and not is_pairs and (not data.columns or _has_zero_diagonal(rows)):
        _check_size(template.id, data, len(rows) - 1)
        _read_square(data.square, rows, bool(data.counts), reading)
        return
    wide = next((name for name in data.columns if _takes_a_table(template, like, name)), "")
    if data.columns and _lies_sideways(rows, len(data.columns), bool(wide)):
        reading.notes.append("The table runs across the page, so each row is read as a column.")
        turned = zip(*(row.cells for row in rows), strict=True)
        rows = [Row(number, cells) for number, cells in enumerate(turned, 1)]
    _check_size(template.id, data, len(rows) - 1)
    columns, numbers = _columns(rows, has_header(rows) if header is None else header)
    _check_size(template.id, data, len(numbers))
    for column in [column for column in columns if not any(column.cells)]:
        if column is columns[-1] and len(data.columns) != 1 and len(columns) > 2:
            raise UnreadableFile(
                f"its last column, {column.name}, is empty. Fill it in, or remove it."
            )
        columns.remove(column)
        reading.notes.append(f"{column.name} is empty, and is left out.")
    if data.square and data.counts:
        _read_pairs(data.counts, columns, numbers, reading)
    elif data.counts:
        _read_counts(data.counts, columns, numbers, reading)
    else:
        _read_columns(template, like, wide, columns, numbers, reading)


def _check_size(id: str, data: DataEntry, rows: int) -> None:
    if rows > data.most_rows:
        raise UnreadableFile(f"it has over {data.most_rows:,} rows, which is the limit for {id}.")


def _takes_a_table(template: Template, like: Names, name: str) -> bool:
    entry, drawn = template.graph.givens[name], like[name]
    is_nested = isinstance(drawn, tuple) and any(isinstance(row, tuple) for row in drawn)
    return is_nested or entry.or_table or len(entry.shape) == 2


def _lies_sideways(rows: Sequence[Row], lists: int, wide: bool) -> bool:
    """Whether each row is one list, as textbooks print x above y."""
    if len(rows) != lists or len({len(row.cells) for row in rows}) > 1:
        return False
    if wide and lists > 1 and is_number(rows[0].cell(0)):
        return False
    return len(rows[0].cells) > lists + 1 and all(map(is_number, rows[0].cells[1:]))


def _columns(rows: Sequence[Row], header: bool) -> tuple[list[DataColumn], list[int]]:
    """The columns, and the number that each row of values has in the file."""
    body = rows[1:] if header else rows
    if not body or (len(rows) == 1 and not any(map(is_number, rows[0].cells))):
        raise UnreadableFile("it has a header, but no rows under it.")
    width = len(rows[0].cells)
    heads = rows[0].cells if header else ("",) * width
    if header and all(len(row.cells) == width + 1 for row in body):
        heads = ("", *heads)  # A column of row names often has nothing above it.
        if len({row.cells[0] for row in body}) < len(body):
            raise UnreadableFile(
                f"its header has {width} names, but its rows have {width + 1} values."
            )
    for row in body:
        if len(row.cells) > len(heads) or len(row.cells) < len(heads) - 1:
            raise UnreadableFile(
                f"row {row.number} has {counted(len(row.cells), 'value')}, but row "
                f"{rows[0].number} has {width}. If a value has a space or comma, put it in quotes."
            )
    for head in filter(None, heads):
        if heads.count(head) > 1:
            raise UnreadableFile(f"two columns are called '{head}'. Rename one.")
    columns = [
        DataColumn(at + 1, head, tuple(row.cell(at) for row in body))
        for at, head in enumerate(heads)
    ]
    return columns, [row.number for row in body]


def _picked(
    columns: Sequence[DataColumn], name: str, givens: dict[str, object]
) -> list[DataColumn]:
    """The columns that a typed given names, which is then removed. None if it holds values."""
    if name not in givens:
        return []
    known = {str(column.number): column for column in columns}
    known |= {column.head.lower(): column for column in columns if column.head}
    typed = givens[name]
    words = [str(word) for word in (typed if isinstance(typed, tuple | list) else [typed])]
    if len(words) == len(columns[0].cells) > 1 and not all(
        word.lower() in known and not word.isdigit() for word in words
    ):
        return []
    for word in words:
        if word.lower() not in known:
            heads = [column.head or str(column.number) for column in columns]
            hint = did_you_mean(word, heads) or f" It has {', '.join(heads)}."
            raise UnreadableFile(f"it has no column '{word}' for {name}.{hint}")
    del givens[name]
    return [known[word.lower()] for word in words]


def _row_names(
    free: list[DataColumn], needed: int, wide: str, reading: TableReading
) -> Sequence[str]:
    """The rows' names, if any. Columns that only name or number rows are taken out of `free`."""
    found = []
    for column in list(free):
        cells, leading = column.cells, column is free[0]
        if len(set(cells)) < len(cells):
            continue
        headed = bool(column.head) and bool(
            _NAMES_ROWS.fullmatch(column.head) or _ENDS_IN_ID.fullmatch(column.head)
        )
        unheaded = not column.head and any(other.head for other in free)
        wordy, serial = not any(map(is_number, cells)), is_serial(cells)
        if wordy:
            rest_are_numbers = all(is_number(c.cells[0]) for c in free[1:-1] or free[1:])
            is_names = headed or (leading and (serial or len(cells) > 4 or rest_are_numbers))
        else:
            whole = all(cell.rstrip(".)").isdigit() for cell in cells)
            is_names = whole and (headed or (leading and (unheaded or (serial and not wide))))
        if len(free) <= needed and not (is_names and _ONLY_NAMES_ROWS.fullmatch(column.head)):
            if is_names and headed:
                reading.notes.append(f"{column.name} may only name the rows, but it is needed.")
        elif is_names:
            free.remove(column)
            found.append(column)
            reading.notes.append(f"{column.name} names the rows, and is not used as data.")
        elif leading and serial and not _NAMES_A_FEATURE.fullmatch(column.head):
            features = ",".join(c.typed for c in free[: len(free) - needed + 1])
            raise UnreadableFile(
                f"{column.name} counts up from {cells[0]}, so it could number the rows or be a "
                f"feature. Say which, with names={column.typed} or {wide}={features}."
            )
    return found[-1].cells if found else ()


def _given_for(head: str, unfilled: Sequence[str], known: Mapping[str, str]) -> str:
    """The given that a heading names, in full or shortened as `val loss` shortens validation."""
    words = re.split(r"[ _.-]+", head.lower())
    shortened = (name for name in unfilled if len(words[0]) > 2 and name.startswith(words[0]))
    return known.get("_".join(words)) or next(shortened, "")


def _assign(
    columns: list[DataColumn],
    wanted: Sequence[str],
    wide: str,
    known: Mapping[str, str],
    reading: TableReading,
) -> tuple[dict[str, list[DataColumn]], Sequence[str]]:
    """The columns of each wanted given, and the rows' names. `known` maps headings to givens."""
    named = _picked(columns, "names", reading.givens)
    chosen = {name: found for name in wanted if (found := _picked(columns, name, reading.givens))}
    taken = [*named, *(column for found in chosen.values() for column in found)]
    free = [column for column in columns if column not in taken]
    unfilled = [name for name in wanted if name not in chosen and name not in reading.givens]
    if wide not in unfilled or len(free) == len(unfilled):
        for column in list(free):
            name = _given_for(column.head, unfilled, known)
            if name in unfilled and not (wide in chosen and name == "labels"):
                chosen[name] = [column]
                free.remove(column)
                unfilled.remove(name)
    if wide in chosen and unfilled:
        chosen[unfilled.pop()] = [free.pop()] if free else []
    names: Sequence[str] = named[0].cells if named else ()
    if not named:
        names = _row_names(free, len(unfilled), wide if wide in unfilled else "", reading)
    if chosen and not free and not wide:
        unfilled = []  # The parts that need the other columns are left out.
    if len(free) < len(unfilled) or not all(chosen.values()):
        raise UnreadableFile(
            f"it has {counted(len(columns), 'column')}, but needs one for each of "
            f"{', '.join(wanted)}. Part them with commas, tabs or spaces."
        )
    if wide in unfilled:
        for name in reversed(unfilled[1:]):
            chosen[name] = [free.pop()]
        chosen[wide] = free
    elif len(free) == len(unfilled) or not unfilled:
        chosen |= {name: [column] for name, column in zip(unfilled, free, strict=False)}
    else:
        likeliest = sorted(free, key=lambda column: is_number(column.cells[0]))
        example = zip(unfilled, likeliest[-len(unfilled) :], strict=True)
        raise UnreadableFile(
            f"it has more columns than are needed: {', '.join(c.name for c in free)}. Say which "
            f"to use, as in {' '.join(f'{name}={column.typed}' for name, column in example)}."
        )
    for name, found in chosen.items():
        if len(found) > 1 and name != wide:
            raise UnreadableFile(f"{name} is one column, not {len(found)}.")
    return {name: chosen[name] for name in wanted if name in chosen}, names


def _values(
    column: DataColumn, numbers: Sequence[int], numeric: bool, gaps: Sequence[int] = ()
) -> list[Value]:
    """The column's values. Only the rows at the positions in `gaps` may lack one."""
    values = values_of(column.cells)
    numeric = numeric or 4 * sum(map(is_number, set(column.cells))) > 3 * len(set(column.cells))
    for at, (cell, value) in enumerate(zip(column.cells, values, strict=True)):
        place = f"row {numbers[at]}, under {column.name},"
        if cell.lower() in GAPS and at in gaps:
            values[at] = Label("?")
        elif cell in ("", "?") or (numeric and cell.lower() in GAPS):
            raise UnreadableFile(f"{place} has no value. Fill it in, or remove the row.")
        elif numeric and isinstance(value, str):
            raise UnreadableFile(f"{place} has '{cell}', which is not a number.")
    return values


def _read_columns(
    template: Template,
    like: Names,
    wide: str,
    columns: list[DataColumn],
    numbers: list[int],
    reading: TableReading,
) -> None:
    data, givens = template.data, reading.givens
    assert data is not None
    wanted = data.columns
    if data.gaps:  # Each column is worked on its own, so the later ones may be left out.
        wanted = wanted[: sum(not _NAMES_ROWS.fullmatch(c.head or "?") for c in columns) or 1]
    chosen, names = _assign(columns, wanted, wide, given_names(template), reading)
    if not chosen:
        raise UnreadableFile(f"none of it is used, since you also give {', '.join(data.columns)}.")
    for name, found in chosen.items():
        if (listed := ", ".join(column.name for column in found)) != name:
            reading.notes.append(f"{name} is {listed}.")
    features, target = next(iter(chosen.values())), list(chosen.values())[-1][-1]
    query = next((name for name in ("query", "x_new") if name in like), "")
    asked = [at for at, cell in enumerate(target.cells) if cell in ("", "?")]
    if not (query and query not in givens and len(chosen) > 1 and len(asked) == 1):
        asked = []
    kept = [at for at in range(len(numbers)) if at not in asked]
    used: dict[DataColumn, list[Value]] = {}
    for name, found in chosen.items():
        wordy = template.graph.givens[name].kind == "label" or name in data.coded
        wordy = wordy or any(isinstance(item, str) for item in flatten((like[name],)))
        for column in found:
            if not wordy and len(numbers) > 2 and not any(map(is_number, column.cells)):
                usable = [c.typed for c in columns if any(map(is_number, c.cells))] or ["2"]
                raise UnreadableFile(
                    f"{column.name} holds words, such as '{column.cells[0]}', but {name} needs "
                    "numbers. Choose its columns by name or number, as in "
                    f"{name}={','.join(usable if name == wide else usable[-1:])}."
                )
            gaps = range(len(numbers)) if data.gaps else asked if column is target else ()
            used[column] = _values(column, numbers, not wordy, gaps)
        table = [tuple(used[column][at] for column in found) for at in kept]
        is_list = name != wide or (len(found) == 1 and template.graph.givens[name].or_table)
        givens[name] = tuple(row[0] for row in table) if is_list else tuple(table)
    for at in asked:
        new = tuple(used[column][at] for column in features)
        givens[query] = new if isinstance(like[query], tuple) else new[0]
        reading.notes.append(f"Row {numbers[at]} has no {target.name}, so it is the {query}.")
    heads = tuple(column.name for column in features)
    if features[0].head:
        reading.story |= dict.fromkeys(("feature", "name", "x_name", "x_head"), heads[0])
        reading.story |= {"features": heads, "attributes": heads}
        if "attributes" in like:
            givens.setdefault("attributes", heads)
    if target.head and len(chosen) > 1:
        reading.story |= dict.fromkeys(("target", "y_name", "y_head"), target.name)
        reading.story["names"] = (heads[0], target.name)
    row_names = tuple(Label(names[at]) for at in kept) if names else ()
    reading.story["row_names"] = row_names
    reading.shown = [("", *(column.name for column in used))] + [
        (row_names[n] if names else n + 1, *(values[at] for values in used.values()))
        for n, at in enumerate(kept)
    ]


def _read_counts(
    name: str, columns: list[DataColumn], numbers: list[int], reading: TableReading
) -> None:
    """A table of counts as it stands, or else the examples counted by one attribute and class."""
    is_named = not any(map(is_number, columns[0].cells))
    counts = columns[is_named:]
    if _holds_counts(columns, is_named, reading):
        branches: tuple[Value, ...] = tuple(map(Label, columns[0].cells)) if is_named else ()
        classes: tuple[Value, ...] = tuple(column.name for column in counts if column.head)
        table = list(zip(*(values_of(column.cells) for column in counts), strict=True))
        reading.notes.append("The cells are counts, with a column for each class.")
    else:
        chosen, _ = _assign(columns, ("attribute", "labels"), "attribute", {}, reading)
        if len(chosen) < 2:
            raise UnreadableFile("attribute and labels must each name one of its columns.")
        (attribute, *others), [target] = chosen["attribute"], chosen["labels"]
        values, labels = _values(attribute, numbers, False), _values(target, numbers, False)
        branches, classes = tuple(dict.fromkeys(values)), tuple(dict.fromkeys(labels))
        pairs = list(zip(values, labels, strict=True))
        if len(branches) * len(classes) > 400:
            raise UnreadableFile(
                f"{attribute.name} and {target.name} have over 400 pairs of values."
            )
        table = [tuple(pairs.count((value, label)) for label in classes) for value in branches]
        reading.notes.append(f"The rows are counted by {attribute.name} and {target.name}.")
        if others:
            reading.notes.append(f"For another column, add attribute={others[0].typed}.")
        reading.story["attribute"] = attribute.name
    _set(name, tuple(table), reading)
    reading.story |= {"two": branches, "three": branches, "classes": classes}


def _holds_counts(columns: Sequence[DataColumn], is_named: bool, reading: TableReading) -> bool:
    """Whether each row is a group with its counts, as against one example with its class."""
    first, last, counts = columns[0].cells, columns[-1].cells, columns[is_named:]
    if len(counts) < 2 or reading.givens.keys() & {"attribute", "labels"}:
        return False
    if not all(cell.isdigit() for column in counts for cell in column.cells):
        return False
    if is_named and len(set(first)) < len(first):
        return False
    if len(last) <= 3 or len(set(last)) == len(last):
        return True
    if set(last) <= {"0", "1"}:
        return False
    if is_named and not is_serial(first):
        return True
    raise UnreadableFile(
        "its rows could be counts or examples. For examples, add "
        f"labels={columns[-1].typed}. For counts, start each row with a word that names it."
    )


def _read_pairs(
    name: str, columns: list[DataColumn], numbers: list[int], reading: TableReading
) -> None:
    """A square table of counts, tallied from two columns of labels."""
    known = {"predicted": "predicted", "prediction": "predicted", "true": "actual"}
    chosen, _ = _assign(columns, ("actual", "predicted"), "", known, reading)
    if len(chosen) < 2:
        raise UnreadableFile("actual and predicted must each name one of its columns.")
    [first], [second] = chosen.values()
    for column in (first, second):
        _values(column, numbers, False)  # Refuses an empty cell by its own column's name.
    both = values_of(first.cells + second.cells)
    classes = tuple(dict.fromkeys(both))
    if len(classes) > MOST_CLASSES:
        raise UnreadableFile(f"it has {len(classes)} classes, and the limit is {MOST_CLASSES}.")
    pairs = Counter(zip(both, both[len(numbers) :], strict=False))
    _set(name, [[pairs[row, column] for column in classes] for row in classes], reading)
    reading.notes.append(f"The rows are counted by {first.name} (down) and {second.name} (across).")
    reading.story |= dict.fromkeys(("classes", "two", "three"), classes)


def _set(name: str, value: object, reading: TableReading) -> None:
    if name in reading.givens:
        raise UnreadableFile(f"it gives {name}, which you also typed. Give it once.")
    reading.givens[name] = value


def _square_parts(rows: Sequence[Row]) -> tuple[list[str], list[str], list[Row]]:
    """The names along the top, those down the side, and the cells between them."""
    top = rows[0]
    blank_corner = not top.cell(0) and len(rows) == len(top.cells)
    is_headed = len(rows) > 1 and (blank_corner or not any(map(is_number, top.cells)))
    body = rows[is_headed:]
    is_named = blank_corner or not any(is_number(row.cell(0)) for row in body)
    side = [row.cell(0) for row in body] if is_named else []
    heads = top.filled() if is_headed else []
    cells = [Row(row.number, row.cells[is_named:]) for row in body]
    if heads and heads[-1].lower() in ("total", "sum"):
        heads, cells = heads[:-1], [Row(row.number, row.cells[:-1]) for row in cells]
    return heads[1:] if len(heads) == len(body) + 1 else heads, side, cells


def _has_zero_diagonal(rows: Sequence[Row]) -> bool:
    """Whether the table holds distances between points, as against the points themselves."""
    heads, side, body = _square_parts(rows)
    if len(set(heads) & set(side)) > 1:
        return True
    zeros = all(re.fullmatch(r"0(?:[.,]0*)?|-", row.cell(at)) for at, row in enumerate(body))
    return zeros and len(body) > 2 and max(len(row.cells) for row in body) == len(body)


def _read_square(name: str, rows: Sequence[Row], is_counts: bool, reading: TableReading) -> None:
    """A table whose rows and columns stand for the same things. One triangle is mirrored."""
    heads, side, body = _square_parts(rows)
    size = len(body)
    if len(set(heads) & set(side)) > 1 and (odd := sorted(set(heads) ^ set(side))):
        raise UnreadableFile(f"{name} needs both a row and a column for '{odd[0]}'.")
    if size > MOST_CLASSES and is_counts:
        raise UnreadableFile(f"it has {size} classes, and the limit is {MOST_CLASSES}.")
    for row in body:
        if any(row.cells[size:]):
            raise UnreadableFile(
                f"{name} must be square, but row {row.number} has over {size} values."
            )
    order = list(range(size))
    if side and sorted(heads) == sorted(side) and len(set(side)) == size:
        order = [heads.index(head) for head in side]
    cells = [[row.cell(at) for at in order] for row in body]
    is_triangle = any(
        all((cells[i][j] if upper else cells[j][i]) in ("", "-") for j in order for i in range(j))
        for upper in (True, False)
    )
    if is_triangle:
        cells = [
            [cells[j][i] if cells[i][j] in ("", "-") else cells[i][j] for j in order] for i in order
        ]
        for at in order:
            cells[at][at] = cells[at][at].strip("-") or "0"
    names = tuple(map(Label, side or heads))
    numbers = [row.number for row in body]
    table = [
        _values(DataColumn(j + 1, names[j] if len(names) == size else "", column), numbers, True)
        for j, column in enumerate(zip(*cells, strict=True))
    ]
    _set(name, tuple(zip(*table, strict=True)), reading)
    reading.notes.append(f"The square table is read as {name}.")
    if len(names) == size:
        reading.story |= dict.fromkeys(("row_names", "classes", "two", "three", "states"), names)


def _read_lists(name: str, rows: list[Row], header: bool | None, reading: TableReading) -> None:
    """Rows of any length, such as shopping baskets, or a column of 0s and 1s for each item."""
    top = rows[0]
    flags = all(set(row.cells[1:]) <= {"0", "1"} and row.cells[1:] for row in rows[1:])
    if header is None:
        header = flags or bool(
            re.search(r"\b(items?|tid|transactions?)\b(?! ?\d)", " ".join(top.cells), re.I)
        )
    body = rows[1:] if header else rows
    lists = [re.findall(r"[^,;{}\s][^,;{}]*", ",".join(row.cells)) for row in body]
    firsts = [items[0].split()[0].rstrip(":") if items else "" for items in lists]
    numbered = any(map(str.isdigit, "".join(firsts))) and len(set(firsts)) == len(firsts)
    is_named = numbered and (
        is_serial(firsts) or bool(header and _NAMES_ROWS.fullmatch(top.cell(0)))
    )
    if is_named:
        reading.notes.append("The first column names the rows, and is not used as data.")
        lists = [items[0].split(None, 1)[1:] + items[1:] for items in lists]
    if header and flags:
        heads = top.cells[is_named:]
        lists = [[h for h, flag in zip(heads, row, strict=False) if flag == "1"] for row in lists]
    _set(name, [[item.strip() for item in items] for items in lists], reading)
    reading.notes.append(f"Each of the {len(lists)} rows is one of the {name}.")
