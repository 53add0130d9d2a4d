"""Randomised exam sheets, a terminal drill and fair autograding."""

from importlib import import_module
from typing import TYPE_CHECKING

from qbank.errors import QbankError

if TYPE_CHECKING:
    from qbank.api import (
        check,
        draw,
        export,
        generate,
        grade,
        import_questions,
        key,
        list_questions,
        mark,
        question,
        solution,
        solve,
    )

__all__ = [
    "QbankError",
    "check",
    "draw",
    "export",
    "generate",
    "grade",
    "import_questions",
    "key",
    "list_questions",
    "mark",
    "question",
    "solution",
    "solve",
]


def __getattr__(name: str) -> object:
    # Loaded on use, because every command imports this package, even `qbank --help`.
    if name not in __all__:
        raise AttributeError(f"module 'qbank' has no attribute '{name}'")
    return getattr(import_module("qbank.api"), name)
