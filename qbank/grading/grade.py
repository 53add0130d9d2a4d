"""Marking a class, and writing everything that comes of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from qbank.errors import QbankError
from qbank.exams.file_names import file_stems
from qbank.exams.printing import heading_of
from qbank.exams.record import INSTRUCTOR, SOLUTIONS, load_record, locked
from qbank.files import write_atomically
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
from qbank.grading.decisions.ledger import Revision
from qbank.grading.decisions.marks_file import read_marks
from qbank.grading.decisions.merging import with_files, with_marks, with_proposals
from qbank.grading.handed_in import Batch, keep, path_from
from qbank.grading.mark_sheet import AnswerScript, mark_script
from qbank.grading.results import ClassResult, ReviewCase, StudentResult
from qbank.grading.scheme import MarkScheme
from qbank.grading.store import (
    Entry,
    LastRun,
    add_entry,
    load_journal,
    load_last_run,
    save_last_run,
)
from qbank.render.paper.paper import Heading
from qbank.reports.class_report.report import class_report
from qbank.reports.feedback import feedback_html, feedback_pdf
from qbank.reports.flags.sheets import find_flags
from qbank.reports.gradebook import Gradebook
from qbank.reports.lms import canvas_csv, moodle_csv
from qbank.reports.publish import FEEDBACK, GRADEBOOKS, checksum, publish, scratch, stage
from qbank.reports.run import GradeRun, changes, grades_of
from qbank.reports.summary import SUMMARY, summary
from qbank.tables.headers import Labels
from qbank.words import counted
from qbank.workers import Progress, no_progress, parallel_map

CHUNK, SERIAL_BELOW = 25, 100


def grade(
    folder: Path,
    files: Sequence[Path] = (),
    *,
    add: bool = False,
    only: bool = False,
    marks: Sequence[Path] = (),
    amend: Amend | None = None,
    pdf: bool | None = None,
    progress: Progress = no_progress,
) -> GradeRun:
    """Mark the class, and write the gradebooks, feedback and report.

    `files` speak for the students in them, and everyone else keeps their marks. With `add` they
    are pooled with the earlier files, and with `only` they replace them all. `marks` are files of
    marks that people gave. `amend` and `pdf` are remembered for later runs.
    """
    if (add and only) or ((add or only) and not files):
        raise QbankError("Name the answer files, with at most one of --add and --only.")
    with locked(folder), scratch(folder) as draft:
        issued, journal, before = load_record(folder), load_journal(folder), load_last_run(folder)
        amendments = revised(journal.amendments, amend or Amend(), issued)
        batch = Batch(keep(folder, files, draft), "added" if add else "only" if only else "named")
        entry = Entry(
            (batch,) if files and (batch,) != journal.batches[-1:] else (),
            amendments if amendments != journal.amendments else None,
        )
        work = open_class_work(folder, issued, journal.plus(entry))
        saved, decisions_files = work.ledger, load_decisions(folder)
        work = _with_marks(with_files(work, decisions_files), folder, marks, before)
        _check_something_was_read(folder, work, len(journal.plus(entry).batches), bool(files))
        stems = file_stems(dict.fromkeys([*(one.owner for one in issued.sheets), *work.scripts]))
        pdf = before.pdf if pdf is None else pdf
        result, staged, notes = _mark_class(work, stems, folder / SOLUTIONS, draft, pdf, progress)

        # From here on, a run that is cut short is finished by `qbank grade DIR` alone.
        revisions = work.ledger.revisions[len(saved.revisions) :]
        add_entry(folder, replace(entry, revisions=revisions))
        ours = {*before.written, *staged.values()}
        save_last_run(folder, LastRun(pdf, before.grades, tuple(sorted(ours))))
        notes += _update_decisions(folder, work, decisions_files[0], result.review)
        edited = publish(folder, draft, staged, ours, set(stems.values()))
        notes += _merge_notes(revisions)
        notes += unapplied(folder, work.record)
        grades = grades_of(result)
        grading = GradeRun(
            folder=folder,
            result=result,
            intake=work.handed_in,
            matching=work.matching,
            amendments=tuple(amendments.in_words(issued)),
            changes=None if before.grades is None else changes(before.grades, grades),
            edited=edited,
            notes=tuple(notes),
        )
        write_atomically(folder / SUMMARY, summary(grading, whole=True))
        save_last_run(folder, LastRun(pdf, grades, tuple(staged.values())))
        return grading


def _with_marks(work: ClassWork, folder: Path, paths: Sequence[Path], before: LastRun) -> ClassWork:
    """The class's work with the marks in these files, and with any that were typed into a gradebook."""
    labels, printed = Labels(work.labels), before.grades or {}
    for path in paths:
        source = path_from(folder, path)
        if is_a_decisions_file(path):
            work = with_files(work, [read_decisions(path, source)])
        else:
            work = with_marks(work, read_marks(path, labels, printed), source)
    for path in (folder / INSTRUCTOR / name for name in GRADEBOOKS):
        if before.grades and path.exists() and checksum(path.read_bytes()) not in before.written:
            with suppress(QbankError):  # It is kept whatever has been done to it.
                work = with_proposals(work, read_marks(path, labels, printed), path.name)
    return work


def _check_something_was_read(folder: Path, work: ClassWork, batch: int, named: bool) -> None:
    """Naming the wrong file is a mistake to point out, and nothing to keep."""
    if not (batch or work.scripts):
        raise nothing_marked(folder)
    submissions = work.handed_in.submissions
    new = [each for each in submissions if each.batch == batch]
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


def _merge_notes(revisions: Sequence[Revision]) -> Iterator[str]:
    for source, count in Counter(each.source for each in revisions if each.source).items():
        yield f"{counted(count, 'decision')} came from {source}."
    if taken_back := sum(not each.decision.filled for each in revisions):
        yield f"{counted(taken_back, 'decision')} taken back, by emptying or deleting a row."


class _Done(NamedTuple):
    result: StudentResult
    cases: tuple[ReviewCase, ...]
    staged: list[tuple[str, str]]
    notes: list[str]


@dataclass(frozen=True)
class _Marker:
    """What a worker needs. It writes the feedback itself, so that no page travels or piles up."""

    scheme: MarkScheme
    heading: Heading
    solutions: Path
    draft: Path
    pdf: bool

    def mark(self, job: tuple[AnswerScript, str, str]) -> _Done:
        """A job is a script, with the file names of its student and of its sheet."""
        script, name = job[0], f"{FEEDBACK}/{job[1]}"
        marked, notes = mark_script(self.scheme, script), []
        page = feedback_html(self.heading, marked, self._solutions_page(job[2]))
        staged = [stage(self.draft, f"{name}.html", page)]
        if self.pdf:
            try:
                staged.append(stage(self.draft, f"{name}.pdf", feedback_pdf(self.heading, marked)))
            except QbankError as error:
                notes.append(f"{script.student.id} has HTML feedback only: {error}")
        return _Done(marked.result, marked.cases, staged, notes)

    def _solutions_page(self, stem: str) -> str:
        try:
            return (self.solutions / f"{stem}.html").read_bytes().decode(errors="replace")
        except OSError:
            return ""  # marking needs only the record


def _mark_class(
    work: ClassWork,
    stems: dict[str, str],
    solutions: Path,
    draft: Path,
    pdf: bool,
    progress: Progress,
) -> tuple[ClassResult, dict[str, str], list[str]]:
    record, matching = work.record, work.matching
    marker = _Marker(work.scheme, heading_of(record.exam, record.logo), solutions, draft, pdf)
    jobs = [(one, stems[who], stems[one.sheet.owner]) for who, one in work.scripts.items()]
    done: list[_Done] = []
    mark = partial(_Marker.mark, marker)
    for one in parallel_map(mark, jobs, chunk=CHUNK, serial_below=SERIAL_BELOW):
        done.append(one)
        progress("Marking", len(done), len(jobs))
    students = tuple(one.result for one in done)
    if len({one.max for one in students}) > 1:
        raise QbankError(
            "A void part is worth more on some sheets than on others, since its question was drawn "
            "from a pool. Void the whole question, so that everyone has the same maximum."
        )
    result = ClassResult(
        title=record.exam.title,
        students=students,
        missing=tuple(who for who in matching.absent if who not in work.scripts),
        held=matching.waiting,
        review=(*work.submission_cases(), *(case for one in done for case in one.cases)),
        flags=find_flags(record, students),
    )
    book = Gradebook(result, work.roster, work.labels)
    staged = [
        stage(draft, "gradebook.xlsx", book.xlsx()),
        stage(draft, "gradebook.csv", book.csv()),
        stage(draft, "moodle.csv", moodle_csv(result, work.roster)),
        stage(draft, "canvas.csv", canvas_csv(result, work.roster)),
        stage(draft, "report.html", class_report(record, result)),
        *(page for one in done for page in one.staged),
    ]
    return result, dict(staged), [note for one in done for note in one.notes]


def _update_decisions(
    folder: Path, work: ClassWork, as_read: DecisionsFile, cases: Sequence[ReviewCase]
) -> Iterator[str]:
    """List the open cases. The marks do not wait on this, so a failure is only a note."""
    path = folder / DECISIONS
    if path.exists() and read_decisions(path) != as_read:
        yield f"{path} was edited during this run. Grade again to apply the edits."
        return
    try:
        save_decisions(folder, work.ledger, work.open_rows(cases), work.lapsed)
    except QbankError as error:
        yield f"The list of open cases is not up to date. {error}"
