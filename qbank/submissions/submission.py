"""What students handed in, and whose it is."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from qbank.exams.roster import Student
from qbank.submissions.scanned import ScannedBox, ScannedPage

IGNORE = "ignore"
EACH = "each"  # settles a conflict over a numbered version: different people sat it
ACCEPT = "accept"  # marks a doubted submission as it stands
COMBINE = "combine"  # takes each part from the last submission that answers it
AND_THE_REST = " and the rest"  # after a fingerprint: the others fill the parts that it leaves out
AS_BLANK = "blank"  # says that nothing was written on a page that is missing from a scan


def fingerprint_of(*content: object) -> str:
    """A short stable name. It starts with a letter so that a spreadsheet leaves it as text."""
    return "k" + hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True, order=True)
class Origin:
    """Where a person can find something: `class.zip/week1.xlsx, sheet Marks, row 7`."""

    file: str
    worksheet: str = ""
    rows: tuple[int, ...] = ()

    def __str__(self) -> str:
        places = [self.file]
        if self.worksheet:
            places.append(f"sheet {self.worksheet}")
        if len(self.rows) == 1:
            places.append(f"row {self.rows[0]}")
        elif self.rows:
            places.append(f"{len(self.rows)} rows from {self.rows[0]} to {self.rows[-1]}")
        return ", ".join(places)


@dataclass(frozen=True)
class Timestamp:
    """A time as written, and read both ways. The readings differ only if nothing settles it."""

    text: str
    day_first: datetime
    month_first: datetime


@dataclass(frozen=True)
class Submission:
    """One attempt at the paper, as its file gives it."""

    origin: Origin
    ids: tuple[str, ...] = ()  # IDs and emails
    inferred: frozenset[str] = frozenset()  # those `ids` that it does not itself give as IDs
    name: str = ""
    sheet: str = ""
    headings: Mapping[str, str] = field(default_factory=dict)  # the header over each ID
    lms_names: tuple[str, ...] = ()  # whose an LMS says it is, in the names that it gives files
    login: str = ""  # whose a form or an LMS's export says it is; one of `ids`
    path_words: tuple[str, ...] = ()  # the file's own name, then other words in its path
    filed_as: tuple[str, ...] = ()  # the names of its file and folder, which may be a student's
    shared: bool = False  # its file holds other submissions too
    table: Literal["", "form", "class"] = ""  # exported from a form or LMS, or typed up by staff
    columns: tuple[str, ...] = ()  # the labels that its table has columns for
    unseen: frozenset[str] = frozenset()  # the labels that its table has no column for
    on_paper: frozenset[str] = frozenset()  # essays whose cells a typist left empty
    time: Timestamp | None = None
    received: Timestamp | None = None  # by an LMS's or form's own clock, which no student can edit
    marked_late: bool = False  # the LMS says so, in the name that it gives the file
    participant: str = ""  # Moodle's number for its uploader, by which a worksheet dates it
    unfinished: bool = False  # an LMS attempt that was never handed in
    time_doubt: str = ""  # why a person must say how late it is, as when an LMS gave longer
    answers: Mapping[str, str] = field(default_factory=dict)  # by label; blanks are left out
    repeated: tuple[str, ...] = ()  # labels answered twice, differently: a person must choose
    strays: Mapping[str, str] = field(default_factory=dict)  # under labels the exam lacks
    unplaced: tuple[str, ...] = ()  # text that no label takes, as `line 2: Accuracy: 0.677`
    problem: str = ""  # why the file could not be read
    checksum: str = ""  # of a file that could not be read
    document: str = ""  # the checksum of a Word file, PDF or web page that could be read
    batch: int = 0  # counts the runs of `grade` that brought files, from 1
    first_batch: int = 0  # the run that first brought these answers from this path
    named: bool = False  # its file speaks for the student, rather than being added to the pool
    path: str = ""  # where its file was, which a corrected file shares
    scan: str = ""  # the digest of a file that was set aside, to be read as scanned pages
    boxes: Mapping[str, ScannedBox] = field(default_factory=dict)  # by label, empty ones too
    pages: tuple[ScannedPage, ...] = ()  # in order, then any of extra writing
    student: Student | None = None  # whose the page codes, an LMS or a person say that a scan is

    @property
    def work(self) -> tuple[object, ...]:
        """Equal for two copies of the same answers."""
        if self.boxes:
            # A better reader may suggest other answers for the same ink.
            return ({label: box.id for label, box in self.boxes.items()},)
        return dict(self.answers), dict(self.strays), self.checksum

    @property
    def is_from_an_lms(self) -> bool:
        return bool(self.received or self.lms_names or self.marked_late)

    def is_typed_before(self, upload: "Submission") -> bool:
        """Whether the instructor gave this, with no LMS's word for it, before the upload came."""
        return not self.is_from_an_lms and self.batch < upload.first_batch

    def with_inferred(self, id: str) -> "Submission":
        """The submission with one more sign of whose it is, and the same fingerprint."""
        if id in self.ids:
            return self
        return replace(self, ids=(*self.ids, id), inferred=self.inferred | {id})

    @cached_property
    def fingerprint(self) -> str:
        """Depends on content alone, so it outlasts moving files and sorting rows."""
        ids = (id for id in self.ids if id not in self.inferred)
        who = sorted(ids), self.name, self.sheet, sorted(self.lms_names)
        return fingerprint_of(who if any(who) else self.path_words[:1], self.work)


@dataclass(frozen=True)
class Account:
    """What became of one file, or one worksheet. Every row of a table is in one of the counts."""

    origin: Origin
    outcome: Literal["read", "empty", "ignored", "unreadable", "scanned"]
    reason: str = ""
    submissions: int = 0
    rows_read: int = 0
    rows_skipped: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # by reason
    unused_columns: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Participant:
    """A row of a Moodle grading worksheet, which tells what the zip of uploads leaves out."""

    number: str
    name: str
    email: str
    handed_in: Timestamp | None
    unfinished: bool = False  # it is a draft, or has been reopened
    extension: str = ""  # the remark that one has been granted
    batch: int = 0  # the last run of `grade` that brought the worksheet
    first_batch: int = 0


@dataclass(frozen=True)
class Intake:
    """An unreadable file is in both: as an account, and as a submission with a `problem`."""

    submissions: tuple[Submission, ...]
    accounts: tuple[Account, ...]
    participants: tuple[Participant, ...] = ()
    not_downloaded: tuple[Participant, ...] = ()  # the rows whose uploads no zip may hold


@dataclass(frozen=True)
class Match:
    """The submission to mark for a student, against the sheet with this code."""

    student: Student
    sheet: str
    submission: Submission
    decided: bool = False  # a person has said whose it is
    claims: tuple["Match", ...] = field(default=(), compare=False)  # all theirs, if several
    beats_a_later_one: bool = False  # it counts in place of a late resubmission
    originals: tuple[Submission, ...] = ()  # their uploads that a person may have copied from

    @property
    def has_rivals(self) -> bool:
        """Whether it was chosen from several submissions."""
        return bool(self.claims) or self.beats_a_later_one


CaseKind = Literal[
    "unknown",
    "ambiguous",
    "disagreement",
    "conflict",
    "replacement",
    "moved",
    "after-solutions",
    "unfinished",
    "other-exam",
    "unreadable",
    "stray",
    "late",
    "undated",
    "not-downloaded",
    "stray-page",
    "foreign-page",
    "unknown-id",
    "repeated-page",
    "missing-page",
]


@dataclass(frozen=True)
class Case:
    """A question for the instructor.

    unknown, ambiguous, disagreement: whose is it? `choices` are likely students (or versions);
        `S001 on CODE` marks that student against another's sheet.
    conflict: which counts? `choices` are the fingerprints of `submissions`, in the same order,
        then `EACH` if they may be different people's, or `COMBINE`, or fingerprints followed
        by `AND_THE_REST`.
    replacement: a named file may replace better work. `COMBINE` keeps what it leaves out.
    replacement, moved, unfinished, other-exam: `ACCEPT` marks the submissions as they stand.
    after-solutions: new answers from a student who has had their feedback. `ACCEPT` takes them
        as any other resubmission, and `IGNORE` leaves the earlier grade.
    unreadable: a file that could not be read. Type its answers into another file, then ignore it.
    stray: answers under labels the sheet lacks. The rest is marked; `IGNORE` closes the case.
    late: how late is it? Any number of days settles it, and `IGNORE` is none.
    undated: Moodle's uploads came without their worksheet. `on time` or `IGNORE` settles it.
    not-downloaded: Moodle's worksheet lists uploads that no zip holds. Only `IGNORE` settles it.

    The cases about scans have `pages` to look at, in place of `submissions`.
    stray-page: no code on it could be read. `S001 page 2` makes it that page of their sheet, whose
        boxes a person then reads, and `S001` adds it to their work as extra writing.
    foreign-page: its codes are another exam's. Only `IGNORE` settles it.
    unknown-id: whose are these pages of a version or set? Any student's ID settles it, and the
        first of `choices`, if it is one, is the likeliest. `EACH` asks again page by page.
    repeated-page: scans of one page differ, as when it was rescanned after a change, or one sheet
        was used twice. `choices` are the ids of `pages`: one alone says that it counts and the
        others do not, and `ID is S002` says that it is that student's.
    missing-page: `AS_BLANK` counts its boxes as blank. `IGNORE` leaves them to be decided singly.
    """

    kind: CaseKind
    fingerprint: str
    why: str
    submissions: tuple[Submission, ...]
    students: tuple[str, ...] = ()  # the IDs of those whose grades it could change
    choices: tuple[str, ...] = ()
    uploader: str = ""  # who handed it in, where it claims to be another's
    guessed: bool = False  # nothing in it names `students`
    pages: tuple[ScannedPage, ...] = ()
    found_by: str = ""  # of a missing page: the reply to a stray-page case that would supply it

    @property
    def sources(self) -> list[str]:
        """Where a person can find what the case is about."""
        origins = [str(submission.origin) for submission in self.submissions]
        return origins or [page.source for page in self.pages]

    @property
    def pictures(self) -> tuple[str, ...]:
        """The scanned pages that bear on the case."""
        pages = self.pages or (page for each in self.submissions for page in each.pages)
        return tuple(page.picture for page in pages)


@dataclass(frozen=True, order=True)
class Note:
    """Something settled without asking. `student` is empty if it concerns nobody known."""

    student: str
    text: str
    routine: bool = False  # it says only how a submission was matched, so it is listed last
    of_resubmission: bool = field(default=False, compare=False)  # it says which of several counts


@dataclass(frozen=True)
class Matching:
    """Each student on the roster is in exactly one of `matches`, `waiting` and `absent`."""

    matches: tuple[Match, ...]
    cases: tuple[Case, ...]  # still open
    waiting: tuple[str, ...]  # handed something in, but have no mark until a case is decided
    absent: tuple[str, ...]
    notes: tuple[Note, ...]
    decided: tuple[str, ...]  # fingerprints of the decisions that applied; the others have lapsed
    found: int = 0  # how many submissions there were
