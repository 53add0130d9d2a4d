"""Reproducible randomness.

A hash stream gives the same draws on every version of Python and NumPy, which their own
generators do not promise.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from json.encoder import encode_basestring_ascii
from typing import TypeVar

T = TypeVar("T")


@lru_cache(maxsize=1024)
def _quoted(text: str) -> bytes:
    return encode_basestring_ascii(text).encode()


class Stream:
    """Random choices that depend only on a key, such as a seed, a student and a question."""

    def __init__(self, *key: object) -> None:
        self._key = b"[%b]" % b", ".join(map(_quoted, map(str, key)))
        self._drawn = 0

    def below(self, n: int) -> int:
        """A whole number from 0 to n − 1. With 256 bits to reduce, the bias is negligible."""
        self._drawn += 1
        return int.from_bytes(sha256(b"%b%d" % (self._key, self._drawn)).digest()) % n

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Sequence[T], k: int) -> tuple[T, ...]:
        """k items without replacement, in random order.

        This is a Fisher–Yates shuffle that records only its swaps, so a long range is not copied.
        """
        if not 0 <= k <= len(items):
            raise ValueError(f"cannot take {k} of {len(items)} values")
        moved: dict[int, int] = {}
        taken = []
        for position in range(k):
            other = position + self.below(len(items) - position)
            taken.append(items[moved.get(other, other)])
            moved[other] = moved.get(position, position)
        return tuple(taken)

    def shuffled(self, items: Sequence[T]) -> tuple[T, ...]:
        return self.sample(items, len(items))
