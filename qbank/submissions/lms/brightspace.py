"""D2L Brightspace.

Uploads are in folders named `USERID-ASSIGNMENTID - Asha Rao - Mar 3, 2027 1159 PM`, or have that
before their own names. A quiz's attempts have a row for each answer, blank or option.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from qbank.submissions.lms.system import (
    Lms,
    Table,
    Upload,
    export_layout,
    label_in,
    typed_text,
    with_cells,
)
from qbank.tables.grid import Grid, Row
from qbank.tables.headers import WHO, Labels, Role, fold
from qbank.tables.layout import ColumnMap

_UPLOAD = re.compile(r"\d+-\d+ - (.+?) ?- ([^-]*20\d\d.*?)(?: - .*)?")
_CLOCK = re.compile(r"(20\d\d\D+\d\d?)_?(\d\d)(?!\d)")  # File names cannot hold its colon.
_HEADINGS = ("attempt#", "attemptstart", "attemptend", "q#", "qtype", "qtitle", "qtext", "answer")
_WRITTEN = ("WR", "LA")


def _upload(name: str) -> Upload | None:
    found = _UPLOAD.fullmatch(name)
    if not found:
        return None
    # Some sites put an ID before the name. A first name could be a classmate's username.
    who = found[1]
    ids = [word for word in who.split()[:1] if re.search(r"\d", word)]
    return Upload((*ids, who), _CLOCK.sub(r"\1:\2", found[2], count=1))


def _table(grid: Grid, labels: Labels, column_map: ColumnMap) -> Table | None:
    header, *rows = grid.rows
    column = {fold(heading): at for at, heading in enumerate(header.cells)}
    if not {*_HEADINGS, "answermatch"} <= column.keys():
        return None
    attempt, start, end, number, kind, title, text, answer = (column[key] for key in _HEADINGS)
    layout = export_layout(header, labels, column_map)
    keys = [at for at, role in layout.roles.items() if role in WHO] + [attempt, number, title, text]
    questions: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in rows:
        questions[tuple(map(row.cell, keys))].append(row)
    one_a_part = len({row.cell(number) for row in rows}) == len(labels.all)
    in_order = {str(at): label for at, label in enumerate(labels.all, 1)} if one_a_part else {}

    rewritten = []
    for lines in questions.values():
        first = lines[0]
        label = label_in([first.cell(title), first.cell(text)], labels, column_map)
        label = label or in_order.get(first.cell(number), first.cell(number))
        cells = [(typed_text(row.cell(answer)), row.cell(column["answermatch"])) for row in lines]
        entries = _entries(label, first.cell(kind), cells, labels)
        for row, (part, typed) in zip(lines, entries, strict=True):
            rewritten.append(with_cells(row, {number: part, answer: typed}))
    roles = {attempt: Role.ATTEMPT, start: Role.STARTED, end: Role.TIME}
    roles |= {number: Role.PART, answer: Role.ANSWER}
    table = replace(grid, rows=(header, *sorted(rewritten)))
    return table, replace(layout, roles=layout.roles | roles)


def _entries(
    label: str, kind: str, cells: Sequence[tuple[str, str]], labels: Labels
) -> list[tuple[str, str]]:
    """A label and an answer for each of a question's rows, from `Answer` and `Answer Match`."""
    if kind.upper() in _WRITTEN:
        return [(label, answer) for answer, _ in cells]
    if all(match.lower() in ("checked", "unchecked") for _, match in cells):
        chosen = ", ".join(answer for answer, match in cells if match.lower() == "checked")
        return [(label, chosen)] * len(cells)
    # In the other kinds, `Answer` may be the teacher's key, so it is never marked.
    parts = labels.by_question.get(label, [])
    blanks = parts if len(parts) == len(cells) else [label] * len(cells)
    return [
        (part, match) if match or not answer else (f"the key or the answer to {part}", answer)
        for part, (answer, match) in zip(blanks, cells, strict=True)
    ]


BRIGHTSPACE = Lms("Brightspace", upload=_upload, table=_table, index="index.html")
