"""JSON files that carry their format's number and a checksum, so that no damage passes unseen."""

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


def save_sealed(path: Path, content: Struct, format: int) -> None:
    body = msgspec.json.encode(content)
    sealed = _Sealed(format, sha256(body).hexdigest(), msgspec.Raw(body))
    write_atomically(path, msgspec.json.encode(sealed), durable=True)


def load_sealed(path: Path, shape: type[Content], format: int, remedy: str) -> Content:
    """`format` is the newest that can be read, and `remedy` what to do about damage."""
    raw = path.read_bytes()
    damaged = QbankError(f"{path}: this file is damaged or has been edited. {remedy}")
    try:
        found = msgspec.json.decode(raw, type=_Versioned).format
        if found > format:
            raise QbankError(
                f"{path}: a newer qbank wrote this file (format {found}; this one reads up to "
                f"{format}). Upgrade qbank."
            )
        sealed = msgspec.json.decode(raw, type=_Sealed)
        if sha256(sealed.record).hexdigest() != sealed.sha256:
            raise damaged
        return msgspec.json.decode(sealed.record, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise damaged from error
