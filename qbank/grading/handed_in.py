"""Copies of the answer files. Marks come from these, so they outlast the downloads."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.record import INSTRUCTOR, Record
from qbank.scans.pages import Scan
from qbank.scans.store import ScanReader
from qbank.submissions.lms.moodle_downloads import Downloads
from qbank.submissions.match.directory import Directory
from qbank.submissions.read.files import TakeScan, read_submissions
from qbank.submissions.submission import Intake, Participant, Submission
from qbank.tables.archive import as_text, require, walk
from qbank.tables.contents import Known
from qbank.tables.limits import MAX_ZIP_BYTES
from qbank.workers import Progress

HANDED_IN = Path(INSTRUCTOR, "handed-in")


class StoredFile(Struct, frozen=True):
    """A file or folder that was named."""

    place: str
    """The file as the instructor named it."""
    path: str
    """The original's path from the exam's folder."""
    copy: str
    """The copy's path from `HANDED_IN`. It keeps the folder and name, which may say whose it is."""
    problems: dict[str, str] = {}
    """Why files, each by its path from `place`, have only an empty stand-in in the copy."""

    def exists(self, folder: Path) -> bool:
        return (folder / HANDED_IN / self.copy).exists()


class Batch(Struct, frozen=True):
    """The files of one run of `grade`."""

    files: tuple[StoredFile, ...]
    how: Literal["named", "added", "only"]
    """Whether the files speak for their students, join the earlier files, or replace them all."""


def keep(folder: Path, paths: Sequence[Path], draft: Path) -> tuple[StoredFile, ...]:
    """Copy each path, by way of the scratch folder `draft`. No copy is ever overwritten."""
    for path in paths:
        require(path)
        if (folder / INSTRUCTOR).resolve().is_relative_to(path.resolve()):
            raise QbankError(
                f"{path}: this folder holds the exam's own keys and gradebook. Name the answer "
                "files themselves, or a folder with only those in it."
            )
    return tuple(_keep(folder, path, draft / "copy") for path in paths)


def _keep(folder: Path, path: Path, draft: Path) -> StoredFile:
    store, real = folder / HANDED_IN, path.resolve()
    inside = Path(as_text(real.parent.name) or "_", as_text(real.name))
    (draft / inside).parent.mkdir(parents=True)
    problems = dict(_copy(real, draft / inside))
    name = checksum = _checksum(draft)
    while (store / name).exists() and _checksum(store / name) != checksum:
        name += "+"  # someone has edited that copy
    if (store / name).exists():
        shutil.rmtree(draft)
    else:
        store.mkdir(exist_ok=True)
        draft.rename(store / name)
    place, copy = as_text(path.as_posix()), as_text((name / inside).as_posix())
    return StoredFile(place, path_from(folder, path), copy, problems)


def path_from(folder: Path, path: Path) -> str:
    """The path from the exam's folder, which outlasts a move. On another drive it is absolute."""
    real, home = path.resolve(), folder.resolve()
    route = Path(os.path.relpath(real, home)) if real.anchor == home.anchor else real
    return as_text(route.as_posix())


def _copy(path: Path, copy: Path) -> Iterator[tuple[str, str]]:
    """Copies a file or folder, and yields what could not be copied, with the reason."""
    if path.is_dir():
        copy.mkdir()
    for found in walk(path, set()):
        target, problem = copy.joinpath(*found.names), found.problem
        target.parent.mkdir(parents=True, exist_ok=True)
        if not (problem or found.ignored) and found.path.stat().st_size > MAX_ZIP_BYTES:
            problem = f"it has over {MAX_ZIP_BYTES:,} bytes, which is the limit."
        if problem:
            yield "".join(f"/{name}" for name in found.names), problem
        if problem or found.ignored:
            target.touch()  # An empty stand-in keeps it in the summary's account.
        else:
            shutil.copyfile(found.path, target)


def _checksum(top: Path) -> str:
    whole = sha256()
    for path in sorted(top.rglob("*")):
        whole.update(path.relative_to(top).as_posix().encode(errors="replace") + b"\0")
        if path.is_file():
            with path.open("rb") as file:
                whole.update(file_digest(file, "sha256").digest())
    return whole.hexdigest()[:12]


def read_batches(
    folder: Path, batches: Sequence[Batch], record: Record, progress: Progress
) -> tuple[Intake, tuple[Scan, ...]]:
    """The copies' contents, under their originals' names, with the scans apart from the rest."""
    with ScanReader(folder, record) as scanner:
        intake = _read_copies(folder, batches, record, scanner.take)
        if scanner.read(progress):
            intake = _read_copies(folder, batches, record, scanner.take)
        return scanner.separated(intake)


def _read_copies(
    folder: Path, batches: Sequence[Batch], record: Record, take_scan: TakeScan
) -> Intake:
    read: list[tuple[int, bool, Intake]] = []
    participants: list[Participant] = []
    places = Counter[str]()
    first_batch: dict[tuple[object, ...], int] = {}
    named_later: set[tuple[object, ...]] = set()
    # A column of the letters A to D is far likelier to hold choices than sets.
    codes = [] if record.by_set else [sheet.code for sheet in record.sheets]
    known = Directory([copy.student for copy in record.copies if copy.student]).known(codes)
    for copy in reversed(_each_copy_once(batches)):
        # An earlier file with the name of a later one is told from it by a number.
        place = copy.stored.place
        shown = f"{place} (earlier, run {copy.batch})" if places[place] else place
        found = _read_copy(folder, copy.stored, shown, record, known, take_scan)
        participants += (
            replace(row, batch=copy.batch, first_batch=copy.first_batch)
            for row in found.participants
        )
        contents = set(map(_content, found.submissions))
        for content in contents:
            first_batch[content] = min(first_batch.get(content, copy.batch), copy.first_batch)
        if contents and contents <= named_later:
            continue  # A later download of the same file or folder holds all of this one.
        places[place] += 1
        named_later |= contents if copy.named else set()
        read.insert(0, (copy.batch, copy.named, found))
    submissions = [
        replace(each, batch=batch, first_batch=first_batch[_content(each)], named=named)
        for batch, named, found in read
        for each in found.submissions
    ]
    downloads = Downloads(submissions, participants)
    return Intake(
        tuple(downloads.dated(known)),
        tuple(each for *_, found in read for each in found.accounts),
        tuple(participants),
        tuple(downloads.not_downloaded()),
    )


def _content(submission: Submission) -> tuple[object, ...]:
    return submission.path, submission.fingerprint, submission.time


class _Copy(NamedTuple):
    stored: StoredFile
    first_batch: int
    batch: int
    named: bool


def _each_copy_once(batches: Sequence[Batch]) -> list[_Copy]:
    """Each distinct copy, oldest first. Naming one again brings it forward, and adding does not."""
    copies: dict[str, _Copy] = {}
    for number, batch in enumerate(batches, 1):
        named = batch.how != "added"
        for stored in batch.files:
            known = copies.get(stored.copy)
            if named or not known:
                first = known.first_batch if known else number
                copies[stored.copy] = _Copy(stored, first, number, named)
    return sorted(copies.values(), key=lambda copy: copy.batch)


def _read_copy(
    folder: Path, kept: StoredFile, place: str, record: Record, known: Known, take_scan: TakeScan
) -> Intake:
    copy = folder / HANDED_IN / kept.copy
    if not copy.exists():
        raise QbankError(
            f"{copy}: the copy of {kept.place} has gone. Restore it from a backup, or grade with "
            "--only and all the answer files."
        )
    found = read_submissions(
        [copy],
        record.numbers_by_label,
        record.exam.columns,
        record.written_labels(),
        known,
        record.blueprint.sub_questions,
        take_scan,
    )
    start = len(copy.as_posix())
    submissions, accounts = [], []
    for submission in found.submissions:
        rest = submission.origin.file[start:]
        origin = replace(submission.origin, file=place + rest)
        problem = kept.problems.get(rest, submission.problem)
        submissions.append(
            replace(submission, origin=origin, problem=problem, path=kept.path + rest)
        )
    for account in found.accounts:
        rest = account.origin.file[start:]
        origin = replace(account.origin, file=place + rest)
        accounts.append(
            replace(account, origin=origin, reason=kept.problems.get(rest, account.reason))
        )
    return Intake(tuple(submissions), tuple(accounts), found.participants)
