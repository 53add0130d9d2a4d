"""JSON files that carry their format's number and a checksum, so that no damage passes unseen."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from qbank.errors import QbankError
from qbank.files import write_atomically

Content = TypeVar("Content", bound=Struct)


class _Versioned(Struct):
    format: int


class _Sealed(_Versioned):
    sha256: str
    record: msgspec.Raw


def encoded(content: object) -> bytes:
    return msgspec.json.encode(content, enc_hook=fraction_as_text)


def fraction_as_text(value: object) -> str:
    if not isinstance(value, Fraction):
        raise NotImplementedError(type(value))
    return str(value)


def save_sealed(path: Path, content: Struct, format: int) -> None:
    body = encoded(content)
    sealed = _Sealed(format, sha256(body).hexdigest(), msgspec.Raw(body))
    write_atomically(path, msgspec.json.encode(sealed), durable=True)


def format_of(path: Path, remedy: str) -> int:
    with _intact(path, remedy):
        return msgspec.json.decode(path.read_bytes(), type=_Versioned).format


def load_sealed(path: Path, shape: type[Content], format: int, remedy: str) -> Content:
    """A file's content. `format` is the newest that can be read; `remedy` follows damage."""
    raw = path.read_bytes()
    with _intact(path, remedy):
        found = msgspec.json.decode(raw, type=_Versioned).format
        if found > format:
            raise QbankError(
                f"{path}: a newer qbank wrote this file (format {found}; this one reads up to "
                f"{format}). Upgrade qbank."
            )
        sealed = msgspec.json.decode(raw, type=_Sealed)
        if found < 1 or sha256(sealed.record).hexdigest() != sealed.sha256:
            raise msgspec.DecodeError
        return msgspec.json.decode(
            sealed.record, type=shape, dec_hook=lambda _, text: Fraction(text)
        )


@contextmanager
def _intact(path: Path, remedy: str) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise QbankError(f"{path}: this file is damaged or has been edited. {remedy}") from error
