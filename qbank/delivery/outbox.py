"""The lasting account of what has been sent, which lets a run resume and repeat nothing.

It is a file of JSON lines that only grows. A line is on disk before each message can arrive, and
another after, so a run that is killed leaves at most one message in doubt.
"""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from qbank.errors import QbankError
from qbank.exams.record import INSTRUCTOR

SENT = Path(INSTRUCTOR, "sent.jsonl")
State = Literal["sending", "sent", "failed"]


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
    """What the channel needs to find out whether it did."""
    time: str = ""
    format: int = 1


class Outbox:
    """The dispatches to send one kind of thing by one channel. The exam's folder must be locked."""

    def __init__(self, folder: Path, what: str, channel: str) -> None:
        self.what, self.channel = what, channel
        self._path = folder / SENT
        self._lines: dict[str, list[Dispatch]] = {}
        content = self._path.read_bytes() if self._path.exists() else b""
        *lines, unfinished = content.split(b"\n")
        dispatches = [self._decoded(line, at) for at, line in enumerate(lines, 1) if line.strip()]
        if unfinished:
            # A power cut can leave half a line. Nothing was done on the strength of it.
            os.truncate(self._path, len(content) - len(unfinished))
        for dispatch in dispatches:
            if (dispatch.what, dispatch.channel) == (what, channel):
                self._take(dispatch)

    def _decoded(self, line: bytes, number: int) -> Dispatch:
        try:
            dispatch = msgspec.json.decode(line, type=Dispatch)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise QbankError(
                f"{self._path}, line {number}: it is damaged. Restore the file from a backup, or "
                "delete that line, whose student may then be sent their files again."
            ) from error
        if dispatch.format > 1:
            raise QbankError(f"{self._path}: a newer qbank wrote this file. Upgrade qbank.")
        return dispatch

    def _take(self, dispatch: Dispatch) -> None:
        """An outcome replaces the line that opened its dispatch."""
        own = self._lines.setdefault(dispatch.student, [])
        if own and own[-1].state == "sending" and dispatch.state != "sending":
            opened = own[-1].address, own[-1].version, own[-1].receipt
            if opened == (dispatch.address, dispatch.version, dispatch.receipt):
                own.pop()
        own.append(dispatch)

    def latest(self, student: str) -> Dispatch | None:
        """The last dispatch that reached the student, or may have."""
        dispatches = reversed(self._lines.get(student, ()))
        return next((dispatch for dispatch in dispatches if dispatch.state != "failed"), None)

    def failed_last(self, student: str) -> bool:
        return any(dispatch.state == "failed" for dispatch in self._lines.get(student, ())[-1:])

    def record(self, dispatch: Dispatch, state: State) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        dispatch = structs.replace(dispatch, state=state, time=time)
        try:
            with self._path.open("ab") as file:
                file.write(msgspec.json.encode(dispatch) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise QbankError(
                f"{self._path}: could not be written ({error.strerror}), so sending has stopped. "
                "Check that the disk has room, and run the command again."
            ) from error
        self._take(dispatch)
