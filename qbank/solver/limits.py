"""Bounds on the work that a template may ask for, so that a runaway formula ends quickly."""

from contextvars import ContextVar

MOST_WORK = 500_000
"""Units for one question or page; a unit is about one operation on one number."""
TOO_MUCH_WORK = "it takes too much work: use shorter lists or fewer repetitions"
MOST_BITS = 20_000
"""The size of a numerator or denominator: about 6,000 digits."""

_left: ContextVar[list[int] | None] = ContextVar("work_left", default=None)
is_metered = _left.get
"""A function whose result is true inside a `metered` block."""


class LimitError(Exception):
    """A calculation went past a limit."""


class metered:
    """Count the work done inside. When blocks nest, the outermost allowance holds."""

    def __init__(self, units: int = MOST_WORK) -> None:
        self._units = units

    def __enter__(self) -> None:
        self._token = None if _left.get() else _left.set([self._units])

    def __exit__(self, *_: object) -> None:
        if self._token:
            _left.reset(self._token)


def spend(units: int) -> None:
    """Declare work before doing it. A function whose loop an argument controls must call this."""
    left = _left.get()
    if left is not None:
        left[0] -= units
        if left[0] < 0:
            raise LimitError(TOO_MUCH_WORK)


def running_low() -> bool:
    """Whether a search has used so much that one more try might not have a full allowance."""
    left = _left.get()
    return left is not None and left[0] < MOST_WORK
