"""Reading a typed answer as its writer meant it, or not at all."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qbank.marking.read.notation import check_length
    from qbank.marking.read.number import read_number
    from qbank.marking.read.options import read_choice, read_choices
    from qbank.marking.read.term import read_term

__all__ = ["Unreadable", "check_length", "read_choice", "read_choices", "read_number", "read_term"]

_HOMES = {
    "check_length": "notation",
    "read_number": "number",
    "read_choice": "options",
    "read_choices": "options",
    "read_term": "term",
}


class Unreadable(Exception):
    """Not one clear answer. The message says what to do, and never repeats what was typed."""


def __getattr__(name: str) -> object:
    # Readers load on use, because compiling their patterns would slow every command's start.
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    globals()[name] = reader = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return reader
