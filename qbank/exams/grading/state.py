"""What one run of `grade` leaves for the next. The issued record is never touched."""

from pathlib import Path

from msgspec import Struct

from qbank.exams.grading.amendments import Amendments
from qbank.exams.grading.handed_in import Kept
from qbank.exams.record import INSTRUCTOR
from qbank.exams.sealed import load_sealed, save_sealed

FORMAT = 1
STATE = Path(INSTRUCTOR, "grading.json")


class Grade(Struct, frozen=True, array_like=True, gc=False):
    """A student's marks as the gradebook printed them."""

    score: str
    max: str
    parts: dict[str, str]


class State(Struct, frozen=True):
    files: tuple[Kept, ...] = ()
    """Those that the marks cover, the latest last."""
    amendments: Amendments = Amendments()
    pdf: bool = False
    graded_from: dict[str, Kept] = {}
    """What last gave each student a grade, even if it has been left out since."""
    grades: dict[str, Grade] | None = None
    """None until a run has finished."""
    decided: tuple[str, ...] = ()
    """The cases that had a decision, so that one cannot go missing unremarked."""
    written: tuple[str, ...] = ()
    """Checksums of the outputs. A file with any other has been edited by hand."""


def load_state(folder: Path) -> State:
    if not (folder / STATE).exists():
        return State()
    remedy = (
        "Restore it from a backup, or delete it and grade again, naming all the answer files and "
        "any amendments. Your decisions are not affected."
    )
    return load_sealed(folder / STATE, State, FORMAT, remedy)


def save_state(folder: Path, state: State) -> None:
    save_sealed(folder / STATE, state, FORMAT)
