"""A Moodle assignment's grading worksheet, which has the times and emails that its zip lacks.

The worksheet is in its teacher's language, so its columns are known by their order and content.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from qbank.submissions.submission import Participant, Timestamp
from qbank.submissions.times import read_times
from qbank.tables.grid import Row, read_grids

_PARTICIPANT = re.compile(r"[^\d@]+?(\d{1,12})")
_MAXIMUM = re.compile(r"\d{1,6}([.,]\d{1,5})?")
_YEAR = re.compile(r"\d{4}")
_FEWEST_COLUMNS = 6
_STATUS_HEADING = re.compile(r"(?i)stat(us|ut|o)|estado|estat|статус|状态|狀態|ステータス|الحالة")
# Translations of "Draft (not submitted)" keep its brackets, which no other status has.
_DRAFT = re.compile(r".+[(（].+[)）]")
_REOPENED = re.compile(
    r"(?i)reopened|re-?abierto|reaberto|erneut geöffnet|heropend|återöppnad|dibuka kembali"
)


@dataclass(frozen=True)
class GradingWorksheet:
    header: Row
    rows: Mapping[str, Row]
    """By participant number, which holds for this assignment alone."""

    @cached_property
    def maximum_column(self) -> int | None:
        """The column of the maximum grade: one number all the way down, just after the grades."""
        width = len(self.header.cells)
        columns = [set(self._column(at)) for at in range(width)]
        numeric = [all(map(_MAXIMUM.fullmatch, cells - {""})) for cells in columns]
        one_number = [
            numeric[at] and len(cells) == 1 and "" not in cells for at, cells in enumerate(columns)
        ]
        for at in range(4, width - 2):
            if numeric[at - 1] and one_number[at] and not numeric[at + 1]:
                return at
        return None

    def participants(self) -> list[Participant]:
        """The rows, dated by the first column of times after the grade. Empty if there is none."""
        if self.maximum_column is None:
            return []
        for at in range(self.maximum_column + 1, len(self.header.cells)):
            cells = self._column(at)
            if all(cell == "-" or _YEAR.search(cell) for cell in cells):
                return [
                    self._participant(number, row, time)
                    for (number, row), time in zip(
                        self.rows.items(), read_times(cells), strict=True
                    )
                ]
        return []

    def _participant(self, number: str, row: Row, time: Timestamp | None) -> Participant:
        # Remarks on lateness, grading and extensions follow the status, each after a dash.
        status, *remarks = row.cell(self._status_column).split(" -")
        # Of those, only an extension gives a date.
        extension = next(filter(_YEAR.search, remarks), "").strip()
        reopened = bool(_REOPENED.fullmatch(status))
        unfinished = reopened or bool(_DRAFT.fullmatch(status))
        # A reopened row has the time at which it was reopened, and not that of any upload.
        handed_in = None if reopened else time
        return Participant(number, row.cell(1), self._email(row), handed_in, unfinished, extension)

    @cached_property
    def _status_column(self) -> int:
        """The status comes just before the grade, unless there are groups or markers."""
        headed = (
            at for at, cell in enumerate(self.header.cells) if _STATUS_HEADING.fullmatch(cell)
        )
        return next(headed, (self.maximum_column or 0) - 2)

    def _email(self, row: Row) -> str:
        return next((cell for cell in row.cells[2 : self.maximum_column] if "@" in cell), "")

    def _column(self, at: int) -> list[str]:
        return [row.cell(at) for row in self.rows.values()]


def read_worksheet(raw: bytes) -> GradingWorksheet | None:
    """None if the table is something else."""
    rows = next((grid.rows for grid in read_grids(raw) if grid.rows), ())
    numbered = [
        (at, found[1])
        for at, row in enumerate(rows)
        if len(row.cells) >= _FEWEST_COLUMNS and (found := _PARTICIPANT.fullmatch(row.cell(0)))
    ]
    labels = {rows[at].cell(0).removesuffix(number) for at, number in numbered}
    if len(labels) != 1 or not numbered[0][0] or not _is_a_word(labels.pop()):
        return None
    return GradingWorksheet(rows[numbered[0][0] - 1], {number: rows[at] for at, number in numbered})


def _is_a_word(label: str) -> bool:
    """Whether the label is a word for `Participant`, and not the `S` or `ME-` of students' IDs."""
    return not re.fullmatch(r"[A-Z\W_]+|[a-z]{1,3}", label)
