"""Reading the account of what `send` has sent, which says who has seen their solutions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.record import INSTRUCTOR

SENT = Path(INSTRUCTOR, "sent.jsonl")
State = Literal["sending", "sent", "failed"]


class Basis(Struct, frozen=True):
    """What had been handed in when a student's feedback was sent."""

    batches: int
    """How many runs of `grade` had brought files, counting those before a fresh start."""
    answers: tuple[str, ...]
    """A fingerprint of each answer that the feedback marked."""


class Dispatch(Struct, frozen=True, rename={"channel": "route"}):
    """One try at sending one parcel, as a line of `sent.jsonl`."""

    what: str
    channel: str
    student: str
    address: str
    version: str
    state: State = "sending"
    """A dispatch whose last line is `sending` may or may not have arrived."""
    receipt: str = ""
    """What the channel needs to find out whether it did. For Moodle, that is the grade."""
    time: str = ""
    format: int = 1
    basis: Basis | None = None


def read_dispatches(folder: Path) -> Iterator[Dispatch]:
    """The dispatches in the order of their lines. A last line that was cut short is left out."""
    path = folder / SENT
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            dispatch = msgspec.json.decode(line, type=Dispatch)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise QbankError(
                f"{path}, line {number}: it is damaged. Restore the file from a backup, or "
                "delete that line, whose student may then be sent their files again."
            ) from error
        if dispatch.format > 1:
            raise QbankError(f"{path}: a newer qbank wrote this file. Upgrade qbank.")
        yield dispatch


def add_dispatch(dispatches: list[Dispatch], dispatch: Dispatch) -> None:
    """Add to one student's dispatches. An outcome replaces the line that opened its dispatch."""
    if dispatches and dispatches[-1].state == "sending" and dispatch.state != "sending":
        opened = dispatches[-1].address, dispatches[-1].version, dispatches[-1].receipt
        if opened == (dispatch.address, dispatch.version, dispatch.receipt):
            dispatches.pop()
    dispatches.append(dispatch)
