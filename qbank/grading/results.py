"""A marked class. The JSON, gradebooks, feedback, report and flags all come from this one value.

The analysis takes it up through two functions:

    qbank.reports.flags.sheets.find_flags(record, students: Sequence[StudentResult])
        -> tuple[Flag, ...]
    qbank.reports.class_report.report.class_report(record, result: ClassResult) -> str

`record` is the issued exam as amended, so it holds the keys of absent students too.
"""

from fractions import Fraction
from typing import Literal

from msgspec import Struct

AWAITING = ("unreadable", "pending")
"""The statuses of parts that earn nothing until a person has looked."""
MANUAL = "manual"
"""The status of a part whose mark the instructor set."""


class PartResult(Struct, frozen=True, gc=False):
    label: str
    """As printed on the sheet: `1a`."""
    question: str
    """The question's id. Under one label it differs between sheets if drawn from a pool."""
    name: str
    kind: str
    typed: str
    value: Fraction | None
    """The number as read, if it was one."""
    status: str
    """One of the marking rules' statuses, or `MANUAL`."""
    score: Fraction
    max: Fraction
    counts: bool = True
    """False if void, or in an optional question that was not among the student's best."""
    void: bool = False
    mistake: str | None = None
    did: str = ""
    """The mistake as a phrase for reports: "read the axes the wrong way round"."""
    comment: str = ""
    doubted: bool = False
    """It has a mark, but was not seen, has changed since it was decided, or is disputed."""

    @property
    def awaits_review(self) -> bool:
        return (self.status in AWAITING or self.doubted) and not self.void


class StudentResult(Struct, frozen=True, gc=False):
    student: str
    name: str
    sheet: str
    """The code of the sheet that was marked."""
    score: Fraction
    max: Fraction
    """Both totals are over the parts that count."""
    parts: tuple[PartResult, ...]
    held: bool = False
    """An open case about a submission could change the grade."""

    @property
    def final(self) -> bool:
        """Nothing that could change the grade awaits a person. Only then may it leave qbank."""
        return not self.held and not self.awaiting

    @property
    def awaiting(self) -> int:
        return sum(part.awaits_review for part in self.parts)


class ReviewCase(Struct, frozen=True):
    """Something that a person must decide: one answer, or whose a submission is."""

    kind: str
    """For an answer, `unreadable`, `pending`, `changed` or `disputed`."""
    reason: str
    fingerprint: str
    """Changes with the answer or submission, so that a decision never outlives its subject."""
    student: str = ""
    label: str = ""
    """Empty when the case is about a whole submission."""
    typed: str = ""
    source: str = ""
    """The file and row."""
    concerns: tuple[str, ...] = ()
    """Everyone whose grade it may alter."""
    choices: tuple[str, ...] = ()
    """Likely ways to settle a case about a submission."""


class Flag(Struct, frozen=True):
    """Wrong answers that fit another sheet or paper too well for chance. It changes no mark."""

    student: str
    """Who typed the answers."""
    other: str
    """The owner of the sheet that they fit."""
    labels: tuple[str, ...]
    evidence: str = ""
    """In plain words, with the innocent reading."""
    kind: Literal["sheet", "classmate"] = "sheet"
    """For "classmate", `other` is a student with the same numbers, and the two are in no order."""


class ClassResult(Struct, frozen=True):
    title: str
    students: tuple[StudentResult, ...]
    """Those who have a grade, in the roster's order."""
    missing: tuple[str, ...] = ()
    """Students who handed nothing in."""
    held: tuple[str, ...] = ()
    """Students with no grade yet, because their submission awaits review."""
    review: tuple[ReviewCase, ...] = ()
    flags: tuple[Flag, ...] = ()
