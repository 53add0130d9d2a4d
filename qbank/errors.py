"""The errors that a user can put right."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class QbankError(Exception):
    """Bad input. The message names the file, the place, the cause and the remedy."""


class TemplateError(QbankError):
    """A fault in a question, for its author to mend."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space; empty if nothing is close."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean '{by_lower[close[0]]}'?" if close else ""


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that a terminal only shows it."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def single_line(text: str) -> str:
    return printable(" ".join(text.split()))
