"""The marking stage: from answer files, amendments and decisions to a class's results."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from qbank.errors import QbankError
from qbank.exams.record import INSTRUCTOR, Record, load_record
from qbank.exams.sheet import SetQuestion
from qbank.grading.amendments import Amend, revised, unapplied
from qbank.grading.class_work import ClassWork, nothing_marked, open_class_work
from qbank.grading.decisions.decisions_file import (
    DECISIONS,
    DecisionsFile,
    is_a_decisions_file,
    load_decisions,
    read_decisions,
    save_decisions,
)
from qbank.grading.decisions.desk_file import is_a_desk_file, with_desk_file
from qbank.grading.decisions.ledger import Revision
from qbank.grading.decisions.marks_file import read_marks
from qbank.grading.decisions.merging import with_files, with_marks, with_proposals
from qbank.grading.handed_in import Batch, keep, path_from
from qbank.grading.mark_sheet import AnswerScript, MarkedScript, mark_script
from qbank.grading.results import ClassResult, ReviewCase
from qbank.grading.results_file import (
    RESULTS,
    exam_digest,
    inputs_digest,
    quick_digest,
    read_results,
    write_results,
)
from qbank.grading.scheme import MarkScheme
from qbank.grading.store import GRADEBOOKS, JournalEntry, LastRun, add_entry, checksum, load_journal
from qbank.scans.store import why_unplaced
from qbank.tables.headers import Labels
from qbank.words import counted
from qbank.workers import Progress, Workers

# Below this many students, starting worker processes takes longer than they save.
CHUNK, SERIAL_BELOW = 25, 250


@dataclass(frozen=True)
class Request:
    """What the instructor brings to a run. An empty request marks the same class again."""

    files: Sequence[Path] = ()
    """Answer files. They speak for the students in them, and everyone else keeps their marks."""
    add: bool = False
    """Pool `files` with the earlier files instead."""
    only: bool = False
    """Start afresh from `files` instead."""
    marks: Sequence[Path] = ()
    """Files of marks that people gave."""
    amend: Amend = field(default_factory=Amend)
    reuse: bool = False
    """Keep the stored results of students for whom nothing has changed."""

    def __post_init__(self) -> None:
        if (self.add and self.only) or ((self.add or self.only) and not self.files):
            raise QbankError("Name the answer files, with at most one of --add and --only.")


@dataclass(frozen=True)
class Marking:
    """One run's marking of a class. Nothing that it was given counts until it is saved."""

    folder: Path
    draft: Path
    work: ClassWork
    entry: JournalEntry
    """What this run adds to the journal."""
    decisions_as_read: DecisionsFile
    exam: str
    inputs: str
    """The `exam_digest` and `inputs_digest` of what is marked."""
    amendments: tuple[str, ...]
    """In words."""
    faulty_edits: Sequence[str]
    """Why edits of the gradebook were not taken."""

    @property
    def record(self) -> Record:
        """The exam as amended."""
        return self.work.record

    def result(self, marked: Sequence[MarkedScript]) -> ClassResult:
        """The class's results, given each of `work.scripts` marked."""
        work = self.work
        if len({script.result.max for script in marked}) > 1:
            raise QbankError(
                "A void part is worth more on some sheets than on others, since its question was "
                "drawn from a pool. Void the whole question, so that everyone has the same maximum."
            )
        return ClassResult(
            title=work.record.exam.title,
            students=tuple(script.result for script in marked),
            missing=tuple(who for who in work.matching.absent if who not in work.scripts),
            held=work.matching.waiting,
            review=(*work.submission_cases(), *(case for each in marked for case in each.cases)),
            roster=work.roster,
            labels=work.labels,
            amendments=self.amendments,
            reading_log=work.reading_log(),
        )

    def stage_results(self, result: ClassResult) -> None:
        """Write the results into the scratch folder, ready for `save`."""
        write_results(self.draft / RESULTS.name, result, self.inputs)

    def save(self, result: ClassResult) -> list[str]:
        """Save the journal, staged results and open cases. Returns notes for the summary."""
        add_entry(self.folder, self.entry)
        (self.draft / RESULTS.name).replace(self.folder / RESULTS)
        return [
            *_update_decisions(self.folder, self.work, self.decisions_as_read, result),
            *(f"An edit of the gradebook was not taken. {why}" for why in self.faulty_edits),
            *_merge_notes(self.entry.revisions),
            *unapplied(self.folder, self.record),
        ]


def begin_marking(
    folder: Path, draft: Path, request: Request, last_run: LastRun, progress: Progress
) -> Marking:
    """Read all that is to be marked. `draft` is a scratch folder inside the locked `folder`."""
    issued, journal = load_record(folder), load_journal(folder)
    amendments = revised(journal.amendments, request.amend, issued)
    files = keep(folder, request.files, draft)
    batch = Batch(files, "added" if request.add else "only" if request.only else "named")
    entry = JournalEntry((batch,) if files and (batch,) != journal.batches[-1:] else ())
    if amendments != journal.amendments:
        entry = replace(entry, amendments=amendments, amended_from=journal.amendments)
    work = open_class_work(folder, issued, journal.plus(entry), progress)
    already_saved, decisions_files = len(work.ledger.revisions), load_decisions(folder)
    work = _with_marks(with_files(work, decisions_files), folder, request.marks, last_run)
    work, faulty_edits = _with_gradebook_edits(work, folder, last_run)
    entry = replace(entry, revisions=work.ledger.revisions[already_saved:])
    journal = journal.plus(entry)
    _check_something_was_read(folder, work, len(journal.batches), bool(files))
    _check_totals(work, request.amend)
    exam, inputs = exam_digest(folder, journal), inputs_digest(folder, journal)
    in_words = tuple(amendments.in_words(issued))
    return Marking(
        folder, draft, work, entry, decisions_files[0], exam, inputs, in_words, faulty_edits
    )


def mark_scripts(
    scheme: MarkScheme,
    scripts: Sequence[AnswerScript],
    exam: str,
    stored: Mapping[str, MarkedScript],
    workers: Workers,
    progress: Progress,
) -> list[MarkedScript]:
    """Every script marked, or taken from `stored`, in order. `exam` is the `exam_digest`."""
    marked = reused(exam, scripts, stored)
    wanted = [script for script in scripts if script.student.id not in marked]
    found = workers.map(partial(mark_to_store, scheme, exam), wanted, CHUNK, SERIAL_BELOW)
    for done, each in enumerate(found, 1):
        marked[each.result.student] = each
        progress("Marking", done, len(wanted))
    return [marked[script.student.id] for script in scripts]


def mark_to_store(
    scheme: MarkScheme,
    exam: str,
    script: AnswerScript,
    questions: Sequence[SetQuestion] | None = None,
) -> MarkedScript:
    """`mark_script`, with the fingerprint by which a later run can reuse the result."""
    result, cases = mark_script(scheme, script, questions)
    return MarkedScript(replace(result, fingerprint=_fingerprint(exam, script)), cases)


def reused(
    exam: str, scripts: Iterable[AnswerScript], stored: Mapping[str, MarkedScript]
) -> dict[str, MarkedScript]:
    """By student, those of the `stored_scripts` for which nothing has changed."""
    if not stored:
        return {}
    found = (stored.get(_fingerprint(exam, script)) for script in scripts)
    return {marked.result.student: marked for marked in found if marked}


def stored_scripts(folder: Path) -> dict[str, MarkedScript]:
    """The last run's marked scripts, by their results' fingerprints."""
    stored = read_results(folder)
    if stored is None:
        return {}
    _, result = stored
    cases: dict[str, list[ReviewCase]] = defaultdict(list)
    for case in result.review:
        if case.label:
            cases[case.student].append(case)
    return {
        student.fingerprint: MarkedScript(student, tuple(cases[student.student]))
        for student in result.students
    }


def _fingerprint(exam: str, script: AnswerScript) -> str:
    # Every field is taken, so that a new one cannot be forgotten. `exam` covers the sheet's text.
    return quick_digest(exam, vars(script) | {"sheet": script.sheet.code})


def _with_marks(work: ClassWork, folder: Path, paths: Sequence[Path], before: LastRun) -> ClassWork:
    """The work with the marks in these files."""
    labels, printed = Labels(work.record.numbers_by_label), before.grades or {}
    for path in paths:
        source = path_from(folder, path)
        if is_a_desk_file(path):
            work = with_desk_file(work, path, source)
        elif is_a_decisions_file(path):
            work = with_files(work, [read_decisions(path, source)])
        else:
            current = path.resolve().parent == (folder / INSTRUCTOR).resolve()
            work = with_marks(work, read_marks(path, labels, printed), source, current=current)
    return work


def _with_gradebook_edits(
    work: ClassWork, folder: Path, before: LastRun
) -> tuple[ClassWork, list[str]]:
    """The work with any marks that were typed into a gradebook, and why others are not taken."""
    labels, faults = Labels(work.record.numbers_by_label), []
    for path in (folder / INSTRUCTOR / name for name in GRADEBOOKS):
        if before.grades and path.exists() and checksum(path.read_bytes()) not in before.written:
            try:
                marks = read_marks(path, labels, before.grades).marks
            except QbankError as error:  # An edited gradebook is kept even if it cannot be read.
                faults.append(str(error))
                continue
            work, its_faults = with_proposals(work, marks, path.name)
            faults += its_faults
    return work, faults


def _check_something_was_read(folder: Path, work: ClassWork, batch: int, named: bool) -> None:
    """Refuse files that hold no answers, before anything about them is saved."""
    if not (batch or work.scripts):
        raise nothing_marked(folder)
    submissions = work.handed_in.submissions
    if submissions and any(row.batch == batch for row in work.handed_in.participants):
        return  # A worksheet has no answers, but dates those that were graded before.
    new = [each for each in submissions if each.batch == batch]
    scans = [scan for scan in work.pile.scans if scan.file.batch == batch]
    if work.scripts and any(not page.sheet for scan in scans for page in scan.pages):
        return  # A page whose codes cannot be read may be the one that a student lacks.
    new += (dataclasses.replace(scan.file, problem=why_unplaced(scan)) for scan in scans)
    a_students_own = any(
        each.batch == batch and not case.guessed and case.students
        for case in work.matching.cases
        for each in case.submissions
    )
    if named and all(each.problem for each in new) and not (a_students_own and work.scripts):
        reasons = [f"\n  {each.origin}: {each.problem}" for each in new[:5]]
        raise QbankError(
            f"No answers were found, so no marks have changed.{''.join(reasons)}\n"
            "Name the files, folders or zips that hold the students' answers."
        )


def _check_totals(work: ClassWork, change: Amend) -> None:
    """Refuse an extension or adjustment that would have no effect."""
    if change.extend and not work.record.exam.due:
        raise QbankError("The exam has no deadline to extend. Set due in its file, and add --exam.")
    for typed, *_ in (*change.extend, *change.adjust):
        who = work.people.only(typed)
        if work.record.by_version and who != typed:
            raise QbankError(f"Write '{typed}' as the gradebook does: '{who}'.")
    for typed, *_ in change.adjust:
        if (who := work.people.only(typed)) not in {*work.scripts, *work.matching.waiting}:
            raise QbankError(f"{who} has handed nothing in, so there is no total to adjust.")


def _merge_notes(revisions: Sequence[Revision]) -> Iterator[str]:
    made = [each for each in revisions if each.decision.filled]
    for source, count in Counter(each.source for each in made if each.source).items():
        yield f"{counted(count, 'decision')} came from {source}."
    if taken_back := len(revisions) - len(made):
        yield f"{counted(taken_back, 'decision')} taken back, by emptying a cell or deleting a row."


def _update_decisions(
    folder: Path, work: ClassWork, as_read: DecisionsFile, result: ClassResult
) -> Iterator[str]:
    """List the open cases. The marks do not wait on this, so a failure is only a note."""
    path = folder / DECISIONS
    if path.exists() and read_decisions(path) != as_read:
        yield f"{path} was edited during this run. Grade again to apply the edits."
        return
    try:
        save_decisions(folder, work.ledger, work.open_rows(result), work.lapsed)
    except QbankError as error:
        yield f"The list of open cases is not up to date. {error}"
