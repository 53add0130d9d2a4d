"""What each student is to get, whichever way it travels."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from qbank.errors import QbankError
from qbank.exams.printing.large_print import LARGE_COPY
from qbank.exams.record import INSTRUCTOR, STUDENTS, Record, load_record
from qbank.exams.roster import Student, file_stems
from qbank.exams.spec.deadline import in_words
from qbank.grading.amendments import unapplied
from qbank.grading.class_work import ClassWork, nothing_marked, open_class_work
from qbank.grading.decisions.decisions_file import DECISIONS, load_decisions
from qbank.grading.decisions.merging import with_files
from qbank.grading.results import ClassResult, StudentResult
from qbank.grading.results_file import digest, load_results
from qbank.grading.store import GRADEBOOKS, LastRun, checksum, load_journal, load_last_run
from qbank.grading.timing.after_solutions import basis_of
from qbank.grading.timing.sent import Basis
from qbank.submissions.match.directory import Directory
from qbank.submissions.submission import Participant
from qbank.submissions.times import read_times
from qbank.words import shell_quoted

What = Literal["sheets", "feedback"]


@dataclass(frozen=True)
class Parcel:
    """One student's files."""

    student: Student
    files: Mapping[str, Path]
    """The files, by the names that the student sees."""
    version: str
    """Changes only when there is news for the student, so not with an upgrade or a new format."""
    result: StudentResult | None = None
    basis: Basis | None = None


@dataclass(frozen=True)
class Absentee:
    """A student who may still sit the exam, as they have handed nothing in or have time left."""

    student: str
    until: datetime | None
    """The student's deadline, if it has yet to pass."""

    def __str__(self) -> str:
        return f"{self.student} (due {in_words(self.until)})" if self.until else self.student


@dataclass(frozen=True)
class Consignment:
    """The class's sheets or feedback."""

    what: What
    title: str
    roster: tuple[Student, ...]
    parcels: tuple[Parcel, ...]
    withheld: Mapping[str, str]
    """Why there is nothing yet for each of the other students."""
    absentees: tuple[Absentee, ...] = ()
    notes: tuple[str, ...] = ()
    graded_rows: tuple[Participant, ...] = ()
    """The rows of the Moodle worksheets that the marks are based on."""

    def ids(self, typed: Sequence[str]) -> set[str]:
        """The students meant by these IDs, emails or names."""
        return set(map(Directory(self.roster).only, typed)) if typed else set()

    def without(self, students: Collection[str], why: str) -> "Consignment":
        """The consignment with these students' parcels withheld."""
        parcels = tuple(each for each in self.parcels if each.student.id not in students)
        listed = {*self.withheld, *(each.student.id for each in self.parcels)}
        withheld = {**self.withheld, **{who: why for who in students if who in listed}}
        return replace(self, parcels=parcels, withheld=withheld)

    def with_extensions(self, rows: Iterable[Participant], now: datetime) -> "Consignment":
        """The consignment, counting as absentees those whose extension in Moodle still runs."""
        people, absentees = Directory(self.roster), {each.student: each for each in self.absentees}
        for row in rows:
            if (until := _extended_until(row)) and until.astimezone() > now:
                who = min(people.exactly(row.email) or people.named(row.name) or {row.name})
                absentees[who] = Absentee(who, until)
        return replace(self, absentees=tuple(absentees.values()))

    def only(self, students: set[str]) -> "Consignment":
        return replace(
            self,
            parcels=tuple(parcel for parcel in self.parcels if parcel.student.id in students),
            withheld={who: why for who, why in self.withheld.items() if who in students},
        )


def gather(folder: Path, what: What, now: datetime) -> Consignment:
    """The folder must be locked, and stay so until the parcels have gone. `now` has a zone."""
    record = load_record(folder)
    if record.by_version:
        raise QbankError(
            f"{folder}: this exam was issued as numbered versions, so there is no roster to send "
            "to. Issue an exam with --roster to use send."
        )
    return _sheets(folder, record) if what == "sheets" else _feedback(folder, record, now)


def _sheets(folder: Path, record: Record) -> Consignment:
    stems = file_stems(sheet.owner for sheet in record.sheets)
    parcels = []
    for sheet in record.copies:
        stem = stems[sheet.code if record.by_set else sheet.owner]
        endings = {f"sheet.{format}": f".{format}" for format in record.formats}
        if sheet.large_print == "copy":
            endings[f"sheet{LARGE_COPY}"] = LARGE_COPY
        endings["answers.txt"] = ".txt"
        files = {name: folder / STUDENTS / (stem + ending) for name, ending in endings.items()}
        for path in files.values():
            if not path.is_file() or not path.stat().st_size:
                raise QbankError(f"{path} is missing. Run `qbank generate` again to restore it.")
        if sheet.student:
            parcels.append(
                Parcel(sheet.student, files, f"{sheet.code} {sheet.large_print}".strip())
            )
    roster = tuple(parcel.student for parcel in parcels)
    return Consignment("sheets", record.exam.title, roster, tuple(parcels), {})


def _feedback(folder: Path, record: Record, now: datetime) -> Consignment:
    journal = load_journal(folder)
    if not journal.entries:
        raise nothing_marked(folder)
    result, last_run = load_results(folder), load_last_run(folder)
    work = open_class_work(folder, record, journal)
    _check_no_edits_wait(folder, work, last_run)
    students = {student.id: student for student in result.roster}
    batches = journal.batches_ever
    parcels = tuple(
        Parcel(
            students[each.student],
            _pages(folder, each, last_run),
            _version(each),
            each,
            basis_of(batches, work.scripts[each.student].submission),
        )
        for each in result.students
        if each.final
    )
    provisional = [each.student for each in result.students if not each.final]
    withheld = dict.fromkeys((*provisional, *result.held), "the grade awaits review")
    withheld |= dict.fromkeys(result.missing, "nothing was handed in")
    absentees, notes = tuple(_absentees(work, result, now)), tuple(unapplied(folder, work.record))
    rows = work.handed_in.participants
    last_run_with_rows = max((row.batch for row in rows), default=0)
    return Consignment(
        "feedback", result.title, result.roster, parcels, withheld, absentees, notes, rows
    ).with_extensions((row for row in rows if row.batch == last_run_with_rows), now)


def _stale(folder: Path, cause: str) -> QbankError:
    return QbankError(f"{cause}. Run `qbank grade {shell_quoted(folder)}`, then send again.")


def _check_no_edits_wait(folder: Path, work: ClassWork, last_run: LastRun) -> None:
    """Marks typed into the decisions file or a gradebook count only once `grade` has run."""
    if len(with_files(work, load_decisions(folder)).ledger.revisions) > len(work.ledger.revisions):
        raise _stale(folder, f"{folder / DECISIONS} has decisions that the marks do not yet follow")
    for path in (folder / INSTRUCTOR / name for name in GRADEBOOKS):
        if path.exists() and checksum(path.read_bytes()) not in last_run.written:
            raise _stale(folder, f"{path} has been edited since the class was marked")


def _pages(folder: Path, student: StudentResult, last_run: LastRun) -> dict[str, Path]:
    """The student's feedback, once it is certain that it was written from this very result."""
    written = last_run.feedback.get(student.fingerprint)
    if not written:
        raise _stale(folder, f"{folder}: the last run of grade did not finish")
    pages = {}
    for name, expected in written.items():
        path = folder / INSTRUCTOR / name
        if not path.is_file() or checksum(path.read_bytes()) != expected:
            raise _stale(folder, f"{path} is missing, or is not as qbank wrote it")
        pages[f"feedback{path.suffix}"] = path
    return pages


def _version(student: StudentResult) -> str:
    # What is listed here must stay as it is, or every student would be sent their feedback again.
    parts = [(p.label, p.typed, p.score, p.max, p.counts, p.comment) for p in student.parts]
    adjustment = student.adjustment.reason if student.adjustment else ""
    return digest(student.sheet, student.score, student.max, student.penalty, adjustment, parts)


def _absentees(work: ClassWork, result: ClassResult, now: datetime) -> Iterator[Absentee]:
    still_sitting = (
        w for case in result.review if case.kind == "unfinished" for w in case.concerns
    )
    awaited = {*result.missing, *still_sitting}
    for student in result.roster:
        due = work.deadlines.due(student.id)
        # A deadline with no zone is by this computer's clock.
        until = due if due and due.astimezone() > now else None
        # Until their deadline, those who have handed work in may still replace it.
        if until or student.id in awaited:
            yield Absentee(student.id, until)


def _extended_until(row: Participant) -> datetime | None:
    """The date in a remark such as "Extension granted until: 15 March 2027, 11:59 PM"."""
    (time,) = read_times([re.sub(r"^\D*[:：]\s*", "", row.extension)])
    return max(time.day_first, time.month_first) if time else None
