"""A question as any format's reader gives it, before its text is converted."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from qbank.errors import QbankError

Markup: TypeAlias = Literal["plain", "html", "markdown", "auto"]
"""`auto` is text in which line breaks count, and which may also have HTML."""
Form: TypeAlias = Literal["single", "multiple", "term", "number", "match", "order", "essay", "card"]
GAP = "\ue002"
"""Stands in a text where a blank is to be filled."""
_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,40}\.?[0-9]{0,40}|\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?")


class Skip(QbankError):
    """An item that cannot be imported. The message is the reason."""


class Words(NamedTuple):
    text: str = ""
    markup: Markup = "auto"


@dataclass(frozen=True)
class Answer:
    words: Words
    credit: Decimal = Decimal(100)
    """Per cent of the marks."""
    feedback: Words = field(default_factory=Words)
    match: Words = field(default_factory=Words)
    tolerance: Decimal = Decimal(0)


@dataclass(frozen=True)
class Blank:
    """One thing to be answered. Only a cloze question has several."""

    form: Form
    answers: tuple[Answer, ...] = ()
    shuffled: bool = True


@dataclass(frozen=True)
class Item:
    text: Words
    blanks: tuple[Blank, ...]
    name: str = ""
    category: str = ""
    solution: tuple[Words, ...] = ()
    notes: tuple[str, ...] = ()
    """What the original does that the template will not."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Pictures that came inside the file, in base 64, by name."""


class FoundItem(NamedTuple):
    """An item's place in its file. It is read on demand, so that a faulty one is lost alone."""

    place: str
    start: str
    """The item's name or first words, by which its author will know it."""
    read: Callable[[], Item]


def number(text: str) -> Decimal:
    """A number with a decimal point or, where that cannot be a thousands separator, a comma."""
    written = text.strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", written):
        raise Skip(f"the comma in '{written}' could be a decimal point or a thousands separator")
    written = written.replace(",", ".")
    if not _NUMBER.fullmatch(written):
        raise Skip(f"'{text.strip()[:40]}' is not a number")
    return Decimal(written)


def true_or_false(key: bool, if_true: Words, if_false: Words) -> Blank:
    answers = (
        Answer(Words("True"), Decimal(100 if key else 0), if_true),
        Answer(Words("False"), Decimal(0 if key else 100), if_false),
    )
    return Blank("single", answers, shuffled=False)


def choice(options: list[str], right: set[int]) -> Blank:
    """Plain options, with the positions of the right ones."""
    answers = tuple(
        Answer(Words(text, "plain"), Decimal(100 if at in right else 0))
        for at, text in enumerate(options)
    )
    return Blank("multiple" if len(right) > 1 else "single", answers)
