"""What `grade` and `review` keep between runs. The issued record is never touched.

The journal holds all that the instructor has said: which files, which amendments and which
decisions. Each entry is a file with a name of its own that is never rewritten, so copying one
marker's folder over another's loses nothing. `grading.json` only describes the last outputs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from qbank.exams.record import INSTRUCTOR
from qbank.grading.amendments import Amendments
from qbank.grading.decisions.ledger import Ledger, Revision
from qbank.grading.handed_in import Batch, StoredFile
from qbank.sealed import encoded, format_of, load_sealed, save_sealed

FORMAT = 2
STATE = Path(INSTRUCTOR, "grading.json")
JOURNAL = Path(INSTRUCTOR, "journal")
GRADEBOOKS = ("gradebook.xlsx", "gradebook.csv")


class JournalEntry(Struct, frozen=True, omit_defaults=True):
    """What one command added."""

    batches: tuple[Batch, ...] = ()
    amendments: Amendments | None = None
    revisions: tuple[Revision, ...] = ()
    amended_from: Amendments = Amendments()
    """The amendments that its own replace, so that two markers' changes can both be kept."""


@dataclass(frozen=True)
class Journal:
    entries: tuple[JournalEntry, ...] = ()

    def plus(self, entry: JournalEntry) -> "Journal":
        return Journal((*self.entries, entry))

    @property
    def batches(self) -> tuple[Batch, ...]:
        """The batches since the last fresh start, oldest first."""
        batches = [batch for entry in self.entries for batch in entry.batches]
        start = max((at for at, batch in enumerate(batches) if batch.how == "only"), default=0)
        return tuple(batches[start:])

    @property
    def batches_ever(self) -> int:
        """How many batches there have been, with those before a fresh start."""
        return sum(len(entry.batches) for entry in self.entries)

    @property
    def amendments(self) -> Amendments:
        amendments = Amendments()
        for entry in self.entries:
            if entry.amendments:
                amendments = amendments.changed(entry.amended_from, entry.amendments)
        return amendments

    @property
    def ledger(self) -> Ledger:
        return Ledger().plus(each for entry in self.entries for each in entry.revisions)


class Grade(Struct, frozen=True, array_like=True, gc=False):
    """A student's marks as the gradebook printed them."""

    score: str
    max: str
    parts: dict[str, str]


class LastRun(Struct, frozen=True):
    pdf: bool = False
    grades: dict[str, Grade] | None = None
    """None until a run has finished."""
    written: tuple[str, ...] = ()
    """Checksums of the outputs. A file with any other has been edited by hand."""
    feedback: dict[str, dict[str, str]] = {}
    """By a student's result's fingerprint, the names and checksums of their feedback files."""


def checksum(content: bytes) -> str:
    return sha256(content).hexdigest()[:12]


_REMEDY = "Restore it from a backup, or delete it and grade again."


def load_journal(folder: Path) -> Journal:
    remedy = "Restore it from a backup. Deleting it takes back the one command that it records."
    paths = sorted((folder / JOURNAL).glob("[0-9]*.json"))
    entries = (load_sealed(path, JournalEntry, FORMAT, remedy) for path in paths)
    return Journal((*_from_format_1(folder), *entries))


def add_entry(folder: Path, entry: JournalEntry, *, after: int | None = None) -> int:
    """Entries are read in the order of their numbers. Two markers may each use the same one.

    Returns the last number, which as the next call's `after` saves listing a long journal.
    """
    if after is None:
        for first in _from_format_1(folder):
            _save_entry(folder, 0, first)
            save_last_run(folder, load_last_run(folder))
        numbers = (path.name[:7] for path in (folder / JOURNAL).glob("[0-9]*.json"))
        after = max(map(int, filter(str.isdigit, numbers)), default=0)
    if entry == JournalEntry():
        return after
    _save_entry(folder, after + 1, entry)
    return after + 1


def _save_entry(folder: Path, number: int, entry: JournalEntry) -> None:
    name = f"{number:07}-{checksum(encoded(entry))}.json"
    save_sealed(folder / JOURNAL / name, entry, FORMAT)


def load_last_run(folder: Path) -> LastRun:
    if not (folder / STATE).exists():
        return LastRun()
    return load_sealed(folder / STATE, LastRun, FORMAT, _REMEDY)


def save_last_run(folder: Path, last_run: LastRun) -> None:
    save_sealed(folder / STATE, last_run, FORMAT)


class _Format1(Struct, frozen=True):
    """Format 1 had no journal, and kept these in `grading.json`."""

    files: tuple[StoredFile, ...] = ()
    amendments: Amendments = Amendments()
    graded_from: dict[str, StoredFile] = {}


def _from_format_1(folder: Path) -> list[JournalEntry]:
    path = folder / STATE
    if not path.exists() or format_of(path, _REMEDY) != 1:
        return []
    old = load_sealed(path, _Format1, FORMAT, _REMEDY)
    # These had given someone a grade, and were then left out by a run that named other files.
    left_out = {kept.copy: kept for kept in old.graded_from.values() if kept not in old.files}
    earlier = (Batch((kept,), "named") for kept in left_out.values() if kept.exists(folder))
    return [JournalEntry((*earlier, *_format_1_batches(old.files)), old.amendments)]


def _format_1_batches(files: Sequence[StoredFile]) -> Iterator[Batch]:
    """Batches for format 1's files, which were pooled unless a later one had the same path."""
    pooled: list[StoredFile] = []
    replacing = []
    for kept in files:
        path = Path(kept.path)
        earlier = (Path(other.path) for other in pooled)
        if any(path.is_relative_to(other) or other.is_relative_to(path) for other in earlier):
            replacing.append(kept)
        else:
            pooled.append(kept)
    if pooled:
        yield Batch(tuple(pooled), "named")
    yield from (Batch((kept,), "named") for kept in replacing)
