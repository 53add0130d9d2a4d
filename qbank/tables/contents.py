"""What a column holds, judged from its cells, so that its heading may be in any language."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from qbank.tables.grid import Row
from qbank.tables.headers import fold, words

SAMPLE_ROWS = 500  # how many of a table's rows are looked at
_EMAIL = re.compile(r"[^\s@]{1,64}@[^\s@]{1,200}")
_CLOCK = re.compile(r"\d\d?(?::| h )\d\d")
_DATE = re.compile(r"(?<!\d)20\d\d(?!\d)|\d\d?[./-]\w{1,4}[./-]\d\d")
# `Teil 1:`, `partie 1 :` or `1. rész:`. A single Latin letter, as in `x1:`, is a variable.
_FIRST_PART = re.compile(r"(?![a-zA-Z]?1\s?:)([^\W\d_]{0,20}) ?1((?:\. ?)?[^\W\d_]{0,20})\s?[:：]")


@dataclass(frozen=True)
class Known:
    """What the issued exam knows of its class."""

    ids: frozenset[str] = frozenset()
    """Every ID, username and email on the roster, folded."""
    name_words: frozenset[str] = frozenset()
    sheets: frozenset[str] = frozenset()
    """The sheets' codes."""

    def is_id(self, text: str) -> bool:
        return fold(text) in self.ids

    def is_name(self, text: str) -> bool:
        """Whether `text` is a student's name, or part of one."""
        found = words(text[:100])
        return len("".join(found)) > 1 and self.name_words.issuperset(found)


@dataclass(frozen=True)
class Column:
    at: int
    heading: str
    cells: tuple[str, ...]
    """The cells of the first rows that hold something. Exports write `-` for nothing."""

    @classmethod
    def all_under(cls, header: Row, rows: Sequence[Row]) -> list[Self]:
        sample = rows[:SAMPLE_ROWS]
        return [
            cls(at, heading, tuple(row.cell(at) for row in sample if row.cell(at).strip("-")))
            for at, heading in enumerate(header.cells)
        ]

    def mostly(self, test: Callable[[str], object]) -> bool:
        return 2 * sum(map(bool, map(test, self.cells))) > len(self.cells)

    @property
    def is_varied(self) -> bool:
        """Whether it could tell students apart, as a section or an attempt's number could not."""
        return 2 * len(set(self.cells)) > len(self.cells)

    @property
    def word_for_part(self) -> tuple[str, str] | None:
        """What stands before and after a part's number, if the cells list numbered parts."""
        openings = Counter(found.groups() for found in map(_FIRST_PART.match, self.cells) if found)
        for (before, after), count in openings.most_common(1):
            if (before or after) and 2 * count > len(self.cells):
                return before, after
        return None


def is_email(text: str) -> bool:
    return bool(_EMAIL.fullmatch(text))


def is_moment(text: str) -> bool:
    """Whether `text` has the shape of a date with a time of day."""
    return len(text) < 80 and bool(_CLOCK.search(text) and _DATE.search(text))


def is_prose(text: str) -> bool:
    return len(re.findall(r"[^\W\d_]{2,5}", text[:200])) > 4
