"""A checksum that ends each export, by which one that nobody has changed is known again."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from io import SEEK_END
from pathlib import Path
from typing import IO

_BLOCK = 2**20


def _seal(digest: str) -> bytes:
    return f"<!-- qbank export {digest[:24]} -->\n".encode()


LENGTH = len(_seal(sha256().hexdigest()))


def sealed(body: Iterable[bytes]) -> Iterator[bytes]:
    """The body's blocks, and then their seal."""
    digest = sha256()
    for block in body:
        digest.update(block)
        yield block
    yield _seal(digest.hexdigest())


def body_of(file: IO[bytes]) -> Iterator[bytes]:
    """The blocks of a file up to the place of its seal, where the file is left."""
    size = file.seek(0, SEEK_END) - LENGTH
    file.seek(0)
    for start in range(0, size, _BLOCK):
        yield file.read(min(_BLOCK, size - start))


def is_sealed(path: Path) -> bool:
    digest = sha256()
    with path.open("rb") as file:
        for block in body_of(file):
            digest.update(block)
        return file.read() == _seal(digest.hexdigest())
