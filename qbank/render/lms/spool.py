"""A temporary file that holds an export's pieces, since together they may not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END
from tempfile import TemporaryFile
from typing import IO, NamedTuple


class Stored(NamedTuple):
    start: int
    size: int


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def add(self, content: bytes) -> Stored:
        return Stored(self._file.seek(0, SEEK_END), self._file.write(content))

    def read(self, stored: Stored) -> bytes:
        self._file.seek(stored.start)
        return self._file.read(stored.size)


@contextmanager
def spooling() -> Iterator[Spool]:
    with TemporaryFile() as file:
        yield Spool(file)
