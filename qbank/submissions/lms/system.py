"""What a module must say about an LMS, and the steps that several modules share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from qbank.tables.archive import File
from qbank.tables.grid import Grid, Row
from qbank.tables.headers import Labels, Role, fold
from qbank.tables.layout import ColumnMap, Layout, layout_of
from qbank.tables.web_text import plain_text

Table = tuple[Grid, Layout]


@dataclass(frozen=True)
class Upload:
    """What an LMS says of a file that a student handed in."""

    possible_logins: tuple[str, ...] = ()
    """Texts that may be the uploader's ID, email or name, for an LMS that gives one of those.

    The first that is an ID on the roster becomes `Submission.login`. If none is, the last does.
    """
    time_text: str = ""
    """When the file was uploaded, as the LMS wrote it. `read_times` reads a download's together."""
    lms_names: tuple[str, ...] = ()
    """The LMS's own names for the uploader, if it gives no login: Canvas's `raoasha`, `4417`."""
    marked_late: bool = False
    participant: str = ""
    """Moodle's number for the uploader, which finds their row in a grading worksheet."""


@dataclass(frozen=True)
class Lms:
    """Each hook is optional, and returns None for what is not this LMS's."""

    name: str
    upload: Callable[[str], Upload | None] = lambda name: None
    """Reads the name of a file or folder in a download of submissions."""
    manifest: Callable[[File], Mapping[str, Upload] | None] = lambda file: None
    """Reads a file that lists the uploads, by the names of the files and folders beside it."""
    receipt: Callable[[File], str | None] = lambda file: None
    """Gives the student's own words, if any, from a file that the LMS adds to the download."""
    table: Callable[[Grid, Labels, ColumnMap], Table | None] = lambda grid, labels, mapped: None
    """Lays out an export whose shape no rule in `tables` finds. Rows must keep their numbers."""
    index: str = ""
    """The name of a page of contents that the LMS puts beside the uploads."""


def export_layout(header: Row, labels: Labels, column_map: ColumnMap) -> Layout:
    """The columns that say whose a row is. The caller adds those of the answers."""
    layout = layout_of(header, labels, column_map)
    unwanted = {Role.PART, Role.ANSWER}
    roles = {at: role for at, role in layout.roles.items() if role not in unwanted}
    return replace(layout, roles=roles, labels={}, questions={}, is_export=True)


def label_in(texts: Sequence[str], labels: Labels, column_map: ColumnMap) -> str:
    """The part that a question's title or text opens with, or is mapped to. Empty if none."""
    for text in map(typed_text, texts):
        mapped, opening = column_map.get(fold(text)), labels.opening(text)
        if isinstance(mapped, str):
            return mapped
        if opening and opening[0] in labels.known:
            return opening[0]
    return ""


def typed_text(cell: str) -> str:
    """A cell without the markup that an LMS's editor puts round it."""
    return plain_text(cell).strip() if cell.startswith(("<p>", "<p ", "<div")) else cell


def with_cells(row: Row, cells: Mapping[int, str]) -> Row:
    width = max(len(row.cells), max(cells, default=-1) + 1)
    return Row(row.number, tuple(cells.get(at, row.cell(at)) for at in range(width)))
