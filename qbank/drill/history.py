"""The student's log of answers, in SQLite. Each save is one transaction."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import replace

from qbank.drill.attempt import Attempt, LoggedAnswer
from qbank.errors import QbankError

VERSION = 1
APPLICATION = int.from_bytes(b"qbnk")
PATIENCE = 20
"""Seconds to wait for another quiz to finish saving."""

_SCHEMA = (
    """CREATE TABLE attempt (id TEXT PRIMARY KEY, mode TEXT, question TEXT, topic TEXT,
       title TEXT, parts INTEGER)""",
    """CREATE TABLE answer (attempt TEXT, position INTEGER, at TEXT, part TEXT, typed TEXT,
       status TEXT, credit REAL, hints INTEGER, step INTEGER, mistake TEXT, did TEXT, traps TEXT,
       PRIMARY KEY (attempt, position))""",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
)
_SAVE_ATTEMPT = "REPLACE INTO attempt VALUES (:id, :mode, :question, :topic, :title, :parts)"
_SAVE_ANSWER = """INSERT INTO answer VALUES (:attempt, :position, :at, :part, :typed, :status,
    :credit, :hints, :step, :mistake, :did, :traps)"""
_CANNOT_REACH = ("BUSY", "LOCKED", "FULL", "READONLY", "IOERR", "CANTOPEN", "PERM")


def data_folder() -> Path:
    if home := os.environ.get("QBANK_HOME"):
        return Path(home).expanduser()
    from platformdirs import user_data_path

    return user_data_path("qbank", appauthor=False)


class History:
    def __init__(self) -> None:
        self.path = data_folder() / "history.sqlite3"

    def read(self) -> tuple[Attempt, ...]:
        """Every attempt, oldest first."""
        if not self.path.exists():
            return ()
        with self._transaction("BEGIN") as db:
            if self._is_new(db):
                return ()
            if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                raise self._damaged("its pages do not fit together")
            answers = defaultdict(list)
            for row in db.execute("SELECT * FROM answer ORDER BY attempt, position"):
                answers[row["attempt"]].append(
                    msgspec.convert(dict(row), LoggedAnswer, strict=False)
                )
            rows = db.execute("SELECT * FROM attempt ORDER BY rowid")
            begun = [msgspec.convert(dict(row), Attempt) for row in rows]
        whole = (
            replace(attempt, answers=tuple(answers[attempt.id]))
            for attempt in begun
            if answers[attempt.id]
        )
        return tuple(sorted(whole, key=lambda attempt: attempt.at))

    def save(self, attempt: Attempt) -> None:
        """Store the attempt as it now stands, in place of what was stored of it before."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        fields = msgspec.to_builtins(attempt)
        rows = [
            {"attempt": attempt.id, "position": position, **answer}
            for position, answer in enumerate(fields.pop("answers"))
        ]
        with self._transaction("BEGIN IMMEDIATE") as db:
            for statement in _SCHEMA if self._is_new(db) else ():
                db.execute(statement)
            db.execute(_SAVE_ATTEMPT, fields)
            db.execute("DELETE FROM answer WHERE attempt = ?", (attempt.id,))
            db.executemany(_SAVE_ANSWER, rows)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None)) as db:
                db.row_factory = sqlite3.Row
                db.execute(begin)
                yield db
                db.execute("COMMIT")
        except (sqlite3.Error, msgspec.ValidationError, UnicodeDecodeError, IndexError) as error:
            if any(cause in getattr(error, "sqlite_errorname", "") for cause in _CANNOT_REACH):
                raise QbankError(
                    f"{self.path}: your history cannot be used just now ({error}). Check that the "
                    "disk has room, that the folder can be written to and that no other program "
                    "has the file open. Your earlier answers are safe."
                ) from error
            raise self._damaged(str(error)) from error

    def _is_new(self, db: sqlite3.Connection) -> bool:
        """Whether the file is empty. Anything else but a history of a known format is refused."""
        application = db.execute("PRAGMA application_id").fetchone()[0]
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if application != APPLICATION:
            if self.path.stat().st_size:
                raise self._damaged("it is not a qbank history")
            return True
        if version > VERSION:
            raise QbankError(
                f"{self.path}: this history was written by a newer qbank (format {version}; this "
                f"one reads {VERSION}). It was left as it is. Upgrade qbank, or set QBANK_HOME to "
                "another folder."
            )
        return False

    def _damaged(self, cause: str) -> QbankError:
        return QbankError(
            f"{self.path}: your history is damaged ({cause}). It was left as it is. Restore it "
            "from a backup, or rename it to start afresh."
        )
