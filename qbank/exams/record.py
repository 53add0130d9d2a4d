"""The frozen record of an issued exam, from which it is marked and its files are restored.

record = load_record(folder)
for sheet in record.sheets:
    for question in record.questions(sheet):  # variants, with labels and marks
        ...
    record.keyed(sheet)  # labels, marks and keys alone, which is far quicker
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.blueprint import Blueprint, Slot
from qbank.exams.exam_file import parse_exam
from qbank.exams.sheet import IssuedSheet, KeyedPart, SetQuestion
from qbank.exams.spec import Exam
from qbank.files import clear_drafts
from qbank.questions.template.source import Source
from qbank.render.paper.paper import part_label
from qbank.sealed import load_sealed, save_sealed
from qbank.tables.headers import Labels
from qbank.tables.layout import checked_map

FORMAT = 1
STUDENTS = "students"
INSTRUCTOR = "instructor"
SOLUTIONS = Path(INSTRUCTOR, "solutions")
RECORD = Path(INSTRUCTOR, "record.json")
LOCK = Path(INSTRUCTOR, ".lock")


@dataclass(frozen=True)
class Record:
    blueprint: Blueprint
    exam_text: str
    logo: bytes
    formats: tuple[str, ...]
    sheets: tuple[IssuedSheet, ...]
    """In the order of issue, which within a run is the roster's."""
    solutions: tuple[str, ...] = ()
    """The formats of the worked solutions, as `formats` are those of the sheets."""

    @property
    def exam(self) -> Exam:
        return self.blueprint.exam

    @property
    def by_version(self) -> bool:
        """Whether the sheets are numbered versions, which belong to no one."""
        return self.sheets[0].student is None

    def questions(self, sheet: IssuedSheet) -> tuple[SetQuestion, ...]:
        return self.blueprint.questions(sheet.dealt)

    def keyed(self, sheet: IssuedSheet) -> tuple[KeyedPart, ...]:
        return tuple(part for parts in self.blueprint.keyed(sheet.dealt) for part in parts)

    def labels(self, sheets: Sequence[IssuedSheet] = ()) -> tuple[str, ...]:
        """Every label on these sheets or on any, in order. Sheets differ where pools do."""
        most = [0] * len(self.blueprint.slots)
        for sheet in sheets or self.sheets:
            most = [max(n, len(dealt.keys)) for n, dealt in zip(most, sheet.dealt, strict=True)]
        return tuple(part_label(number, at) for number, n in enumerate(most, 1) for at in range(n))

    def written_labels(self) -> set[str]:
        """The labels that a written question has on any sheet. A pool may give others them too."""
        plan = self.blueprint
        written = {id for id in plan.sources if plan.template(id).kind == "written"}
        return {part_label(n, 0) for n, slot in enumerate(plan.slots, 1) if written & {*slot.pool}}

    def lacking_labels(self) -> dict[str, list[str]]:
        """By sheet code, the labels that a pool gave only to other sheets."""
        if all(len(slot.pool) == 1 for slot in self.blueprint.slots):
            return {}
        every = self.labels()
        own = ((sheet.code, set(self.labels([sheet]))) for sheet in self.sheets)
        return {code: [label for label in every if label not in its] for code, its in own}


def check_columns(record: Record, place: str) -> None:
    try:
        if record.exam.columns:
            checked_map(record.exam.columns, Labels(record.labels()))
    except QbankError as error:
        raise QbankError(f"{place}, [columns]: {error}") from error


class _Stored(Struct):
    exam: str
    seed: str
    logo: bytes
    formats: tuple[str, ...]
    solutions: tuple[str, ...]
    slots: tuple[Slot, ...]
    sources: tuple[Source, ...]
    sheets: tuple[IssuedSheet, ...]


def save_record(folder: Path, record: Record) -> None:
    plan = record.blueprint
    stored = _Stored(
        record.exam_text,
        plan.seed,
        record.logo,
        record.formats,
        record.solutions,
        plan.slots,
        tuple(source.portable() for source in plan.sources.values()),
        record.sheets,
    )
    save_sealed(folder / RECORD, stored, FORMAT)


def load_record(folder: Path) -> Record:
    path = _record_path(folder)
    remedy = "Its keys cannot be trusted, so restore it from a backup."
    stored = load_sealed(path, _Stored, FORMAT, remedy)
    exam = parse_exam(stored.exam, str(path)).exam
    sources = {source.id: source for source in stored.sources}
    blueprint = Blueprint(exam, stored.seed, stored.slots, sources)
    return Record(
        blueprint, stored.exam, stored.logo, stored.formats, stored.sheets, stored.solutions
    )


@contextmanager
def locked(folder: Path, *, issued: bool = True) -> Iterator[None]:
    """Hold the one lock on an exam's folder. The system frees it if the process is killed."""
    from filelock import FileLock, Timeout

    if issued:
        _record_path(folder)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise QbankError(
            f"{folder}: another qbank command is working in this folder. Wait for it to finish, "
            "then run this one again."
        ) from error
    try:
        clear_drafts(folder / INSTRUCTOR)
        yield
    finally:
        lock.release()


def _record_path(folder: Path) -> Path:
    if (folder / RECORD).is_file():
        return folder / RECORD
    near = [path.parents[1] for path in (folder.parent / RECORD, *folder.glob(f"*/{RECORD}"))]
    found = next((other for other in near if (other / RECORD).is_file()), None)
    raise QbankError(
        f"{folder}: no exam has been issued here (there is no {RECORD}). Give the folder that "
        "followed --out in `qbank generate`." + (f" Did you mean '{found}'?" if found else "")
    )
