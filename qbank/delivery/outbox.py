"""The lasting account of what has been sent, which lets a run resume and repeat nothing.

It is a file of JSON lines that only grows. A line is on disk before each message can arrive, and
another after, so a run that is killed leaves at most one message in doubt.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import structs

from qbank.delivery.parcels import Parcel
from qbank.errors import QbankError
from qbank.grading.timing.sent import SENT, Dispatch, State, add_dispatch, read_dispatches


class Outbox:
    """The dispatches to send one kind of thing by one channel. The exam's folder must be locked."""

    def __init__(self, folder: Path, what: str, channel: str) -> None:
        self.what, self.channel = what, channel
        self._path = folder / SENT
        self._lines: dict[str, list[Dispatch]] = {}
        for dispatch in read_dispatches(folder):
            if (dispatch.what, dispatch.channel) == (what, channel):
                self._take(dispatch)
        content = self._path.read_bytes() if self._path.exists() else b""
        if unfinished := content.rpartition(b"\n")[2]:
            # A power cut can leave half a line. Nothing was done on the strength of it.
            os.truncate(self._path, len(content) - len(unfinished))

    def _take(self, dispatch: Dispatch) -> None:
        add_dispatch(self._lines.setdefault(dispatch.student, []), dispatch)

    def opening(self, parcel: Parcel, address: str) -> Dispatch:
        """A new dispatch to send the parcel, not yet recorded."""
        who = parcel.student.id
        return Dispatch(self.what, self.channel, who, address, parcel.version, basis=parcel.basis)

    def latest(self, student: str) -> Dispatch | None:
        """The last dispatch that reached the student, or may have."""
        dispatches = reversed(self._lines.get(student, ()))
        return next((dispatch for dispatch in dispatches if dispatch.state != "failed"), None)

    def receipts(self, student: str) -> list[str]:
        return [each.receipt for each in self._lines.get(student, ()) if each.receipt]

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
