"""Blackboard Learn.

Uploads are named `Title_username_attempt_2027-03-03-17-00-00_name`. A receipt with no name after
the time comes with each attempt. A test's results have `Question 1`, `Answer 1` and four more
columns for each question, or else the same columns once and a row for each question.
"""

import re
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
from qbank.tables.archive import File
from qbank.tables.grid import Grid, text_of
from qbank.tables.headers import Labels, Role, fold
from qbank.tables.layout import ColumnMap

# The word `attempt` is in the teacher's language.
_UPLOAD = re.compile(r"(.+?_.+?)_[^\W\d_]+_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(_.*|\.txt)?")
_RECEIPT = re.compile(r"^(?:Submission Field|Comments|Files):$", re.MULTILINE)
_NOTHING = ("There is no student submission text", "There are no student comments")
_UNANSWERED = "<Unanswered>"


def _upload(name: str) -> Upload | None:
    found = _UPLOAD.fullmatch(name)
    if not found:
        return None
    # Both the title and the username may hold underscores.
    pieces = found[1].split("_")
    logins = tuple("_".join(pieces[at:]) for at in range(1, len(pieces)))
    return Upload(logins, f"{found[2]} {found[3]}:{found[4]}:{found[5]}")


def _receipt(file: File) -> str | None:
    found = _UPLOAD.fullmatch(file.trail[-1])
    if not found or found[6] != ".txt":
        return None
    sections = _RECEIPT.split(text_of(file.raw))
    if len(sections) != 4:
        return None
    _, typed, comments, _ = (typed_text(section.strip()) for section in sections)
    # Comments go first, where they cannot be taken for more of the last answer.
    return "\n".join(text for text in (comments, typed) if not text.startswith(_NOTHING))


def _table(grid: Grid, labels: Labels, column_map: ColumnMap) -> Table | None:
    header, *rows = grid.rows
    column = {fold(heading): at for at, heading in enumerate(header.cells)}
    layout = export_layout(header, labels, column_map)
    if {"questionid", "question", "answer", "possiblepoints"} <= column.keys():
        number, text, answer = column["questionid"], column["question"], column["answer"]
        for at, row in enumerate(rows):
            label = label_in([row.cell(text)], labels, column_map)
            cells = {number: label or row.cell(number), answer: _answer(row.cell(answer))}
            rows[at] = with_cells(row, cells)
        layout = replace(layout, roles=layout.roles | {number: Role.PART, answer: Role.ANSWER})
    elif {"questionid1", "question1", "answer1"} <= column.keys():
        numbers = [found[1] for key in column if (found := re.fullmatch(r"answer(\d+)", key))]
        answers = {column[f"answer{number}"]: number for number in numbers}
        # Each student may have had the questions in another order, so each row is put in order.
        for at, row in enumerate(rows):
            typed = [_answer(row.cell(answer)) for answer in answers]
            named = [label_in([row.cell(answer - 1)], labels, column_map) for answer in answers]
            if sorted(named) == sorted(labels.all):
                typed = [typed[named.index(label)] for label in labels.all]
            rows[at] = with_cells(row, dict(zip(answers, typed, strict=True)))
        layout = replace(layout, questions=answers)
    else:
        return None
    return replace(grid, rows=(header, *rows)), layout


def _answer(cell: str) -> str:
    return "" if cell == _UNANSWERED else typed_text(cell)


BLACKBOARD = Lms("Blackboard", upload=_upload, receipt=_receipt, table=_table)
