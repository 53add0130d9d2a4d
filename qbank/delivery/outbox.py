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


class Attempt(Struct, frozen=True):
    what: str
    route: str
    student: str
    address: str
    version: str
    state: State = "sending"
    """An attempt whose last line is `sending` may or may not have arrived."""
    receipt: str = ""
    """What the route needs to find out whether it did."""
    time: str = ""
    format: int = 1


class Outbox:
    """The attempts to send one kind of thing by one route. The exam's folder must be locked."""

    def __init__(self, folder: Path, what: str, route: str) -> None:
        self.what, self.route = what, route
        self._path = folder / SENT
        self._lines: dict[str, list[Attempt]] = {}
        content = self._path.read_bytes() if self._path.exists() else b""
        *lines, unfinished = content.split(b"\n")
        attempts = [self._decoded(line, at) for at, line in enumerate(lines, 1) if line.strip()]
        if unfinished:
            # A power cut can leave half a line. Nothing was done on the strength of it.
            os.truncate(self._path, len(content) - len(unfinished))
        for attempt in attempts:
            if (attempt.what, attempt.route) == (what, route):
                self._take(attempt)

    def _decoded(self, line: bytes, number: int) -> Attempt:
        try:
            attempt = msgspec.json.decode(line, type=Attempt)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise QbankError(
                f"{self._path}, line {number}: it is damaged. Restore the file from a backup, or "
                "delete that line, whose student may then be sent their files again."
            ) from error
        if attempt.format > 1:
            raise QbankError(f"{self._path}: a newer qbank wrote this file. Upgrade qbank.")
        return attempt

    def _take(self, attempt: Attempt) -> None:
        """An outcome replaces the line that opened its attempt."""
        own = self._lines.setdefault(attempt.student, [])
        if own and own[-1].state == "sending" and attempt.state != "sending":
            opened = own[-1].address, own[-1].version, own[-1].receipt
            if opened == (attempt.address, attempt.version, attempt.receipt):
                own.pop()
        own.append(attempt)

    def latest(self, student: str) -> Attempt | None:
        """The last attempt that reached the student, or may have."""
        attempts = reversed(self._lines.get(student, ()))
        return next((attempt for attempt in attempts if attempt.state != "failed"), None)

    def failed_last(self, student: str) -> bool:
        return any(attempt.state == "failed" for attempt in self._lines.get(student, ())[-1:])

    def record(self, attempt: Attempt, state: State) -> None:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        attempt = structs.replace(attempt, state=state, time=time)
        try:
            with self._path.open("ab") as file:
                file.write(msgspec.json.encode(attempt) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise QbankError(
                f"{self._path}: could not be written ({error.strerror}), so sending has stopped. "
                "Check that the disk has room, and run the command again."
            ) from error
        self._take(attempt)
