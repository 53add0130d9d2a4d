"""Sets A, B, C…: a few sheets that a roster shares, dealt along it in turn."""

from collections.abc import Sequence
from string import ascii_uppercase

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedSheet
from qbank.tables.csv_out import to_csv

MOST_SETS = len(ascii_uppercase)


def set_codes(count: int, students: int) -> list[str]:
    if not 1 <= count <= min(MOST_SETS, students):
        raise QbankError(
            f"--sets must be from 1 to {min(MOST_SETS, students)} for this roster, not {count}. "
            "Leave it out to give each student a sheet of their own."
        )
    return list(ascii_uppercase[:count])


def dealt_along(
    sets: Sequence[IssuedSheet], newcomers: Sequence[Student]
) -> tuple[IssuedSheet, ...]:
    """The sets with these students added. Late students carry on where the deal stopped."""
    dealt = sum(len(sheet.shared_by) for sheet in sets)
    batch = max((batch for sheet in sets for batch in sheet.joined), default=0) + 1
    grown = []
    for at, sheet in enumerate(sets):
        theirs = tuple(newcomers[(at - dealt) % len(sets) :: len(sets)])
        joined = sheet.joined + (batch,) * len(theirs)
        grown.append(structs.replace(sheet, shared_by=sheet.shared_by + theirs, joined=joined))
    return tuple(grown)


def who_has_which(copies: Sequence[IssuedSheet]) -> bytes:
    """The list for the invigilator, from `Record.copies`."""
    rows = [[copy.student.id, copy.student.name, copy.code] for copy in copies if copy.student]
    return to_csv([["student", "name", "set"], *rows])
