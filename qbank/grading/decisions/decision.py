"""What an instructor has decided, and how a decision is tied to the answer that it is about."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from qbank.errors import QbankError
from qbank.solver.numbers import plain, rounded
from qbank.submissions.scanned import BLANK
from qbank.submissions.submission import fingerprint_of
from qbank.tables.csv_out import printed
from qbank.tables.headers import fold

AUTO, FULL = "auto", "full"
_NUMBER = re.compile(r"\+?(\d{1,6}(?:[.,]\d{0,20})?|[.,]\d{1,20})")


class Decision(Struct, frozen=True, omit_defaults=True):
    """A row of the decisions file. It is an open case until something is filled in."""

    case: str = ""
    """The fingerprint of what it is about. A row added by hand gets one when it is first read."""
    student: str = ""
    part: str = ""
    typed: str = ""
    why: str = ""
    reading: str = ""
    """What to mark in place of what was typed. Later parts follow through from it."""
    mark: Fraction | None = None
    out_of: Fraction | None = None
    """What the part was worth then. If that is changed, the mark changes in proportion."""
    automatic: bool = False
    """Let the marking rules' mark stand."""
    match: str = ""
    comment: str = ""
    extras: dict[str, str] = {}
    """Columns that the instructor added."""
    place: str = ""
    """The file and line, for messages."""
    revisions: tuple[str, ...] = ()
    """The ledger's revisions that it shows."""
    dispute: str = ""
    """What the markers decided, where they differ. Until that is settled, none of it applies."""
    ticks: tuple[float, ...] = ()
    """What each point of the rubric was given, if that is how the mark was reached."""

    @property
    def verdict(self) -> tuple[object, ...]:
        """The decision's effect on the marks, to the precision of the decisions file."""
        mark = None if self.mark is None else (plain(self.mark, 6), printed(self.out_of or 0))
        return self.reading, mark, self.automatic, self.match.casefold()

    @property
    def content(self) -> tuple[object, ...]:
        """All that a person filled in."""
        return self.verdict, self.comment, sorted(self.extras.items())

    @property
    def settles(self) -> bool:
        return bool(self.reading or self.automatic or self.match) or self.mark is not None

    @property
    def filled(self) -> bool:
        return self.settles or bool(self.comment) or any(self.extras.values())

    @property
    def marked_blank(self) -> bool:
        """Whether a marker found nothing written, which is not the same as an attempt worth 0."""
        return self.reading == BLANK and self.mark == 0

    @property
    def whose(self) -> str:
        """The `student_code`, which a spreadsheet cannot alter as it can the `student` cell."""
        return self.case.partition("-")[0]

    @property
    def label(self) -> str:
        """The part's label, which is empty in a decision about a whole submission."""
        return self.case.partition("-")[2].partition("-")[0]

    def score(self, worth: Fraction) -> Fraction | None:
        if self.mark is None:
            return None
        if self.out_of and rounded(self.out_of, 2) != rounded(worth, 2):
            return min(self.mark / self.out_of, Fraction(1)) * worth
        return worth if self.mark >= min(worth, rounded(worth, 2)) else self.mark

    def in_words(self) -> str:
        said = [f"read as '{self.reading}'"] if self.reading else []
        said += [f"given {printed(self.mark)}"] if self.mark is not None else []
        said += [f"settled as '{self.match}'"] if self.match else []
        return " and ".join(said) or self.dispute or "left to the marking rules"


@lru_cache(maxsize=4096)
def student_code(student: str) -> str:
    return fingerprint_of(fold(student))


def answer_case(student: str, label: str, sheet: str, typed: str | None) -> str:
    """The code of one answer. In format 1, `typed` was None if nothing had been handed in."""
    return f"{student_code(student)}-{label}-{fingerprint_of(sheet, typed)[1:9]}"


def sheet_case(student: str) -> str:
    """The code of the decision about which set or version a student sat. Its `match` says which."""
    return fingerprint_of("sheet sat by", fold(student))


def read_mark(text: str, out_of: Fraction | None = None) -> Fraction:
    """A mark typed as `1.5`, `1,5` or, given `out_of`, `full`.

    `1/2` is refused, since it could mean half a mark or half marks.
    """
    text = text.strip().lstrip("'")
    if out_of is not None and text.lower() == FULL:
        return out_of
    if not (found := _NUMBER.fullmatch(text)):
        raise QbankError(f"'{text}' is not a mark. Give a number from 0 up, such as 1.5.")
    mark = Fraction(found[1].replace(",", "."))
    check_mark(mark, out_of)
    return mark


def check_mark(mark: Fraction, out_of: Fraction | None) -> None:
    if out_of is not None and not 0 <= rounded(mark, 2) <= rounded(out_of, 2):
        raise QbankError(
            f"The part is marked out of {printed(out_of)}, so it cannot have {printed(mark)}."
        )


def by_student(decisions: Sequence[Decision]) -> dict[str, list[Decision]]:
    """The decisions grouped by `student_code`."""
    found: dict[str, list[Decision]] = {}
    for decision in decisions:
        found.setdefault(decision.whose, []).append(decision)
    return found
