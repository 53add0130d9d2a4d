"""The errors that a user can put right."""

from collections.abc import Iterable
from difflib import get_close_matches


class QbankError(Exception):
    """Bad input. The message names the file, the place, the cause and the remedy."""


class TemplateError(QbankError):
    """A fault in a question, for its author to mend."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space; empty if nothing is close."""
    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""
