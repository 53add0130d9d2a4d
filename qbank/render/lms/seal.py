"""A checksum that ends each export, by which one that nobody has changed is known again."""

from hashlib import sha256


def _seal(body: bytes) -> bytes:
    return f"<!-- qbank export {sha256(body).hexdigest()[:24]} -->\n".encode()


LENGTH = len(_seal(b""))


def sealed(body: bytes) -> bytes:
    return body + _seal(body)


def is_sealed(content: bytes) -> bool:
    return content[-LENGTH:] == _seal(content[:-LENGTH])
