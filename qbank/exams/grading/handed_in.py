"""Copies of the answer files. Marks come from these, so they outlast the downloads."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.intake.archive import require
from qbank.exams.intake.limits import MAX_ZIP_BYTES
from qbank.exams.intake.read import read_submissions
from qbank.exams.intake.submission import Account, Intake, Submission
from qbank.exams.record import INSTRUCTOR, Record

HANDED_IN = Path(INSTRUCTOR, "handed-in")


class Kept(Struct, frozen=True):
    """A file or folder that was named."""

    place: str
    """As the instructor named it."""
    path: str
    """From the exam's folder. A file at this path in a later run replaces the one kept here."""
    copy: str
    """From `HANDED_IN`. It ends in the original's folder and name, which may say whose it is."""
    problems: dict[str, str] = {}
    """Why files, each by its path from `place`, have only an empty stand-in in the copy."""

    def exists(self, folder: Path) -> bool:
        return (folder / HANDED_IN / self.copy).exists()


class HandedIn(NamedTuple):
    intake: Intake
    files: tuple[Kept, ...]
    """Without those that later ones have wholly replaced."""
    source: Mapping[str, Kept]
    """By the file of each submission's origin."""


def keep(folder: Path, paths: Sequence[Path], draft: Path) -> tuple[Kept, ...]:
    """Copy each path, by way of the scratch folder `draft`. No copy is ever overwritten."""
    for path in paths:
        require(path)
        if (folder / INSTRUCTOR).resolve().is_relative_to(path.resolve()):
            raise QbankError(
                f"{path}: this folder holds the exam's own keys and gradebook. Name the answer "
                "files themselves, or a folder with only those in it."
            )
    return tuple(_keep(folder, path, draft / "copy") for path in paths)


def _keep(folder: Path, path: Path, draft: Path) -> Kept:
    store, real, home = folder / HANDED_IN, path.resolve(), folder.resolve()
    inside = Path(_text(real.parent.name) or "_", _text(real.name))
    (draft / inside).parent.mkdir(parents=True)
    problems = dict(_copy(real, draft / inside, "", set()))
    name = checksum = _checksum(draft)
    while (store / name).exists() and _checksum(store / name) != checksum:
        name += "+"  # someone has edited that copy
    if (store / name).exists():
        shutil.rmtree(draft)
    else:
        store.mkdir(exist_ok=True)
        draft.rename(store / name)
    # A relative path still holds when the course is moved. None leads to another drive.
    route = Path(os.path.relpath(real, home)) if real.anchor == home.anchor else real
    place, where, copy = (_text(one.as_posix()) for one in (path, route, name / inside))
    return Kept(place, where, copy, problems)


def _text(name: str) -> str:
    """A name on disk may hold bytes that are no characters. Distinct names must stay so."""
    return name.encode(errors="xmlcharrefreplace").decode()


def _copy(path: Path, copy: Path, rest: str, seen: set[Path]) -> Iterator[tuple[str, str]]:
    """Yields what could not be copied, and why. A fault in writing is an error."""
    try:
        if path.is_dir():
            children = [] if path.resolve() in seen else sorted(path.iterdir())
            seen.add(path.resolve())
        elif not path.is_file():
            raise OSError(0, "it is not an ordinary file")
        elif path.stat().st_size > MAX_ZIP_BYTES:
            raise OSError(0, f"it has over {MAX_ZIP_BYTES:,} bytes, which is the limit")
        else:
            path.open("rb").close()
    except OSError as error:
        copy.touch()
        yield rest, f"it could not be opened ({error.strerror})."
        return
    if not path.is_dir():
        shutil.copyfile(path, copy)
        return
    copy.mkdir()
    for child in children:
        name = _text(child.name)
        if name.startswith("."):
            (copy / name).touch()  # to be listed as hidden, but never read
        else:
            yield from _copy(child, copy / name, f"{rest}/{name}", seen)


def _checksum(top: Path) -> str:
    whole = sha256()
    for path in sorted(top.rglob("*")):
        whole.update(path.relative_to(top).as_posix().encode(errors="replace") + b"\0")
        if path.is_file():
            with path.open("rb") as file:
                whole.update(file_digest(file, "sha256").digest())
    return whole.hexdigest()[:12]


def with_restored(earlier: Sequence[Kept], files: Sequence[Kept]) -> tuple[Kept, ...]:
    """Both. An earlier file that a later one would replace is set beside it instead."""
    paths = {Path(one.path) for one in files}
    holders = {parent for path in paths for parent in path.parents}

    def restored(one: Kept) -> Kept:
        path = Path(one.path)
        if path in holders or not paths.isdisjoint((path, *path.parents)):
            return Kept(f"earlier {one.place}", one.copy, one.copy, one.problems)
        return one

    return (*map(restored, {one.copy: one for one in earlier}.values()), *files)


def read_kept(folder: Path, files: Sequence[Kept], record: Record) -> HandedIn:
    """The copies' contents, under their originals' names."""
    exam = record.labels(), record.exam.columns, record.written_labels()
    replaced: set[str] = set()
    read: list[tuple[Kept, list[Submission], list[Account]]] = []
    for one in reversed(files):
        copy = folder / HANDED_IN / one.copy
        if not copy.exists():
            raise QbankError(
                f"{copy}: the copy of {one.place} has gone. Grade again, naming all the answer "
                "files."
            )
        intake, start = read_submissions([copy], *exam), len(copy.as_posix())
        paths = {one.path + account.origin.file[start:] for account in intake.accounts}
        submissions: list[Submission] = []
        accounts: list[Account] = []
        items: tuple[Submission | Account, ...] = (*intake.submissions, *intake.accounts)
        for item in items:
            rest = item.origin.file[start:]
            if one.path + rest in replaced:
                continue
            origin, problem = replace(item.origin, file=one.place + rest), one.problems.get(rest)
            if isinstance(item, Submission):
                submissions.append(replace(item, origin=origin, problem=problem or item.problem))
            else:
                accounts.append(replace(item, origin=origin, reason=problem or item.reason))
        replaced |= paths
        if accounts:
            read.append((one, submissions, accounts))
    read.reverse()
    return HandedIn(
        Intake(
            tuple(submission for _, submissions, _ in read for submission in submissions),
            tuple(account for _, _, accounts in read for account in accounts),
        ),
        tuple(one for one, _, _ in read),
        {account.origin.file: one for one, _, accounts in read for account in accounts},
    )
