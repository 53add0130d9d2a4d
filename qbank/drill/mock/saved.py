"""Unfinished mock exams, each in a file of its own until it is handed in."""

from pathlib import Path
from secrets import token_hex

from msgspec import Raw, Struct

from qbank.drill.history import data_folder
from qbank.errors import QbankError
from qbank.exams.deal import deal_sheet
from qbank.exams.excluding import without
from qbank.exams.plan import plan_exam
from qbank.exams.record import Blueprint, Slot
from qbank.exams.sheet import pack
from qbank.exams.spec.exam import ExamFile
from qbank.exams.spec.exam_file import parse_exam
from qbank.questions.template.bank import Bank
from qbank.questions.template.source import Source
from qbank.sealed import load_sealed, save_sealed

FORMAT = 1


class SavedMock(Struct):
    """A paper as it was dealt, so that later edits cannot change it, and the work on it so far."""

    id: str
    exam: str
    """The exam file's text."""
    exclude: tuple[str, ...]
    banks: tuple[str, ...]
    """The folders that hold the course's own questions."""
    seed: str
    slots: tuple[Slot, ...]
    sources: tuple[Source, ...]
    sheet: Raw
    typed: dict[str, str] = {}
    """The answers so far, by label."""
    seen: set[str] = set()
    """The names of the questions that have been on the screen."""
    position: int = 0
    """The part to ask next."""
    seconds_left: float = 0

    @property
    def path(self) -> Path:
        return _folder() / f"{self.id}.json"

    def blueprint(self) -> Blueprint:
        file = parse_exam(self.exam, str(self.path))
        if self.exclude:
            file = without(file, Bank(*map(Path, self.banks)), self.exclude)
        sources = {source.id: source for source in self.sources}
        return Blueprint(file.exam, self.seed, self.slots, sources)

    def save(self) -> None:
        save_sealed(self.path, self, FORMAT)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)


def new_mock(
    file: ExamFile, bank: Bank, folders: tuple[Path, ...], exclude: tuple[str, ...], seed: str
) -> SavedMock:
    plan = plan_exam(without(file, bank, exclude), bank, seed)
    banks = tuple(str(folder.resolve()) for folder in folders if (folder / "templates").is_dir())
    sources, sheet = tuple(plan.sources.values()), pack(deal_sheet(plan, ""))
    return SavedMock(token_hex(8), file.text, exclude, banks, seed, plan.slots, sources, sheet)


def _folder() -> Path:
    return data_folder() / "mocks"


def unfinished() -> list[Path]:
    """The files of the papers that can be resumed, the one last worked on first."""
    return sorted(_folder().glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)


def latest_mock() -> SavedMock:
    if not (paths := unfinished()):
        raise QbankError("There is no unfinished mock exam. Start one with: qbank mock")
    remedy = "Delete it to go on. The answers that you gave are also in your history."
    return load_sealed(paths[0], SavedMock, FORMAT, remedy)
