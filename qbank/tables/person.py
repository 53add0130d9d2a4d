"""What rosters and answer tables have in common: names, and rows that are nobody."""

import re
from collections.abc import Container, Iterable

from qbank.tables.grid import Row
from qbank.tables.headers import Role

_NOBODY = re.compile(
    r"points possible|manual posting|muted|student, test|test student|#\s.*|[-=_]{3,}"
    r"|max(imum|\.)? marks"
    r"|((grand |sub)?total|(overall |group |class )?average|signature|generated|exported|printed"
    r"|notes?(?=:)|source(?=:))([\s:].*)?",
    re.IGNORECASE,
)


def is_not_a_student(row: Row, but: Container[int] = ()) -> bool:
    """Canvas's extra rows and test student, totals and footers. `but` are columns of answers."""
    cells = (cell for at, cell in enumerate(row.cells) if cell and at not in but)
    first, second = next(cells, ""), next(cells, "")
    # Canvas may give its test student's names in two columns.
    return bool(_NOBODY.fullmatch(first)) or (first, second) == ("Student", "Test")


def repeats(row: Row, header: Row) -> bool:
    """Whether the row is the header again, as where two exports were pasted together."""
    return all(row.cell(at).lower() == cell.lower() for at, cell in enumerate(header.cells))


def full_name(cells: Iterable[tuple[Role | None, str]]) -> str:
    by_role = {role: cell for role, cell in cells if cell}
    first, surname = by_role.get(Role.FIRST_NAME, ""), by_role.get(Role.SURNAME, "")
    name = by_role.get(Role.NAME, "")
    # Beside `Vorname` or `Surname` alone, `Name` is the other half.
    if name and (bool(first) == bool(surname) or (first or surname) in name.split()):
        return " ".join(name.split())
    return " ".join(f"{first or name} {surname or name}".split())
