"""A marked class: what the marking stage gives, and every report is written from."""

from datetime import datetime
from fractions import Fraction
from sys import intern
from typing import Any, Literal

from msgspec import Struct, structs

from qbank.exams.roster import Student
from qbank.marking.outcome import DERIVED
from qbank.questions.part import KINDS
from qbank.submissions.submission import Account, Note

AWAITING = ("unreadable", "pending")
"""The statuses of parts that earn nothing until a person has looked."""
MANUAL = "manual"
"""The status of a part whose mark the instructor set."""


class PartResult(Struct, frozen=True, gc=False, omit_defaults=True):
    """What one student earned on one part, after the instructor's decisions."""

    label: str
    """As printed on the sheet: `1a`."""
    number: int
    """The number printed on its question."""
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
    unseen: bool = False
    """Whether the answer is in no file, and may yet earn marks."""
    doubted: bool = False
    """Whether the answer has changed since it was decided, or markers dispute it."""
    automatic_status: str = ""
    """The marking rules' own status, which `status` hides once a person has set the mark."""
    reading: str = ""
    """What the instructor said to mark in place of `typed`."""
    read_as: str = ""
    """How the marking rules read the answer."""
    answer: str = ""
    """The key, as printed."""
    accepted: str = ""
    """The answers that earn full marks, in words."""
    why: str = ""
    """The marking rules' explanation, in Markdown."""
    pictures: tuple[str, ...] = ()
    """A scanned box's frames, from the exam's folder. `typed` is then how it was read."""
    reading_needed: bool = False
    """Whether a later part could follow through from this box, which nobody has yet read."""
    ticks: tuple[float, ...] = ()
    """What each point of the rubric was given, if that is how the mark was reached."""

    @property
    def by_hand(self) -> bool:
        """Whether only a person can mark this kind of part."""
        return KINDS.data[self.kind].by_hand

    @property
    def named_mistake(self) -> bool:
        """Whether a mistake that the question's author listed explains the answer."""
        return self.mistake is not None and not self.mistake.startswith(DERIVED)

    @property
    def awaits_review(self) -> bool:
        undecided = self.status in AWAITING or self.unseen or self.doubted
        return (undecided and not self.void) or self.reading_needed


def _sharing_texts(part: PartResult) -> PartResult:
    fields: list[Any] = [intern(x) if type(x) is str else x for x in structs.astuple(part)]
    return PartResult(*fields)


class Timing(Struct, frozen=True, gc=False):
    """When a paper was due and when it came in."""

    due: datetime
    """The student's own deadline, with any extension."""
    rate: Fraction
    """The share of the maximum that each day begun costs."""
    received: datetime | None = None
    """None if no LMS or form vouches for a time."""
    days_late: int = 0
    beats_a_later_one: bool = False
    """Whether this paper counts in place of a late resubmission."""


class Adjustment(Struct, frozen=True, gc=False):
    """Marks that the instructor added to a total, or took from it."""

    marks: Fraction
    reason: str


class StudentResult(Struct, frozen=True, gc=False):
    student: str
    name: str
    sheet: str
    """The code of the sheet that was marked."""
    score: Fraction
    max: Fraction
    """Both totals are over the parts that count. `score` is after `penalty` and `adjustment`."""
    parts: tuple[PartResult, ...]
    held: bool = False
    """Whether an open case about a submission could change the grade."""
    fingerprint: str = ""
    """A digest of everything that the marks were worked from."""
    timing: Timing | None = None
    """None if the exam has no deadline, or nothing was handed in."""
    penalty: Fraction = Fraction(0)
    """The marks lost for lateness."""
    adjustment: Adjustment | None = None

    @property
    def final(self) -> bool:
        """Whether the grade awaits no review. Only a final grade is exported."""
        return not self.held and not self.awaiting

    @property
    def awaiting(self) -> int:
        return len([part for part in self.parts if part.awaits_review])

    def compacted(self) -> "StudentResult":
        """An equal result that shares its texts with the others, in under half the memory."""
        return structs.replace(self, parts=tuple(map(_sharing_texts, self.parts)))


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
    pictures: tuple[str, ...] = ()
    """From the exam's folder: a scanned box and its page, or the pages that the case is about."""


class Flag(Struct, frozen=True):
    """Wrong answers that fit another sheet or paper too well for chance. No mark is changed."""

    student: str
    """Who typed the answers."""
    other: str
    """The owner of the sheet that they fit."""
    labels: tuple[str, ...]
    evidence: str = ""
    """What was found, in plain words, with an innocent explanation."""
    kind: Literal["sheet", "classmate"] = "sheet"
    """For "classmate", `other` is a student with the same numbers, and the two are in no order."""


class ReadingLog(Struct, frozen=True):
    """What became of every file and submission that was handed in."""

    accounts: tuple[Account, ...] = ()
    notes: tuple[Note, ...] = ()
    found: int = 0
    marked: int = 0
    held: int = 0
    """`found`, `marked` and `held` count submissions. The notes explain any left over."""


class ClassResult(Struct, frozen=True):
    title: str
    students: tuple[StudentResult, ...]
    """The students who have a grade, in the roster's order."""
    missing: tuple[str, ...] = ()
    """Students who handed nothing in."""
    held: tuple[str, ...] = ()
    """Students with no grade yet, because their submission awaits review."""
    review: tuple[ReviewCase, ...] = ()
    flags: tuple[Flag, ...] = ()
    """Added by the reports. Marking neither finds nor stores them."""
    roster: tuple[Student, ...] = ()
    labels: tuple[str, ...] = ()
    """Every part's label, in the paper's order."""
    amendments: tuple[str, ...] = ()
    """Changes to the marking since issue, in words."""
    reading_log: ReadingLog = ReadingLog()
