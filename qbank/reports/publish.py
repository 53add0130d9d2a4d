"""Putting a run's outputs in place.

They are all written to a scratch folder first, so a full disk leaves the last run's as they were.
Each then takes its place in one step.
"""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from secrets import token_hex

from qbank.errors import QbankError
from qbank.exams.record import INSTRUCTOR
from qbank.files import clear_drafts, write_atomically
from qbank.grading.store import GRADEBOOKS, JOURNAL, checksum

PREVIOUS = "previous"
FEEDBACK = "feedback"


@contextmanager
def scratch(folder: Path) -> Iterator[Path]:
    """A folder for drafts. The exam must be locked, as this clears what a killed run left."""
    for left in (folder / INSTRUCTOR).glob(".grading-*"):
        shutil.rmtree(left, ignore_errors=True)
    clear_drafts(folder / INSTRUCTOR / PREVIOUS)
    clear_drafts(folder / JOURNAL)
    # Not `mkdtemp`: on Windows, files moved out of its folder stay private to their maker.
    draft = folder / INSTRUCTOR / f".grading-{token_hex(4)}"
    try:
        draft.mkdir()
        yield draft
    except OSError as error:
        raise QbankError(
            f"{error.filename2 or error.filename or folder}: could not be written "
            f"({error.strerror}). Close it if it is open in another program, check that the disk "
            "has room, and run the command again. Nothing has been lost."
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def stage(draft: Path, name: str, content: bytes | str) -> tuple[str, str]:
    """Write an output into the scratch folder. Returns its name and checksum."""
    raw = content.encode(errors="replace") if isinstance(content, str) else content
    (draft / name).write_bytes(raw)
    return name, checksum(raw)


def publish(
    folder: Path, draft: Path, staged: Mapping[str, str], ours: Collection[str], stems: set[str]
) -> dict[str, Path]:
    """Move the staged files into place, in order, and remove feedback that is now out of date.

    `ours` are the checksums of what qbank has written, and `stems` the names that feedback may
    have. Returns where each file that had been edited by hand has been kept.
    """
    top, edited = folder / INSTRUCTOR, {}
    (top / FEEDBACK).mkdir(exist_ok=True)
    pages = (f"{FEEDBACK}/{path.name}" for path in (top / FEEDBACK).iterdir() if path.is_file())
    # Stale pages go before any are replaced: on some disks s1.html and S1.html are one file.
    stale = [name for name in pages if name not in staged]
    first = [name for name in GRADEBOOKS if name in staged]
    for name in dict.fromkeys((*first, *stale, *staged)):
        path = top / name
        old = checksum(path.read_bytes()) if path.exists() else None
        if old == staged.get(name):
            continue
        if old and old not in ours:
            if name not in staged and not (path.stem in stems and path.suffix in (".html", ".pdf")):
                continue  # a file of the instructor's own
            edited[name] = keep_previous(folder, path, "-edited")
        elif old and name in GRADEBOOKS:
            keep_previous(folder, path)
        if name in staged:
            (draft / name).replace(path)
        else:
            path.unlink()
    return edited


def keep_previous(folder: Path, path: Path, note: str = "") -> Path:
    """The path of a dated copy, which is made unless one has the same content."""
    content, previous = path.read_bytes(), folder / INSTRUCTOR / PREVIOUS
    ending = f"{checksum(content)[:8]}{note}{path.suffix}"
    if kept := next(previous.glob(f"{path.stem}-*-{ending}"), None):
        return kept
    when = datetime.fromtimestamp(path.stat().st_mtime)
    kept = previous / f"{path.stem}-{when:%Y%m%d-%H%M%S}-{ending}"
    write_atomically(kept, content, durable=True)
    return kept
