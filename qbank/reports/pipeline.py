"""One run of `grade`: each student's marks and feedback, then the reports on the class.

All of it is written into a scratch folder, so a run that fails changes nothing. Once the marking is
saved, a run that is cut short is finished by `qbank grade DIR` alone.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from qbank.errors import QbankError
from qbank.exams.printing.fragments import load_fragments
from qbank.exams.printing.paper import heading_of
from qbank.exams.record import INSTRUCTOR, RECORD, SOLUTIONS, Record, locked
from qbank.exams.roster import file_stems
from qbank.files import write_atomically
from qbank.grading.grade import (
    CHUNK,
    SERIAL_BELOW,
    Marking,
    Request,
    begin_marking,
    mark_to_store,
    reused,
    stored_scripts,
)
from qbank.grading.mark_sheet import AnswerScript, MarkedScript
from qbank.grading.results import ClassResult
from qbank.grading.scheme import MarkScheme
from qbank.grading.store import LastRun, checksum, load_last_run, save_last_run
from qbank.render.paper.paper import Heading
from qbank.reports.class_report.report import class_report
from qbank.reports.feedback import feedback_html, feedback_pdf, prepare_feedback
from qbank.reports.flags.sheets import find_flags
from qbank.reports.gradebook import Gradebook, xlsx
from qbank.reports.lms import lms_files
from qbank.reports.outcomes import outcome_files
from qbank.reports.publish import FEEDBACK, publish, scratch, stage
from qbank.reports.revision import QuizNames, quiz_names
from qbank.reports.run import GradeRun, changes, grades_of
from qbank.reports.summary import SUMMARY, summary
from qbank.workers import Progress, Workers, no_progress

Staged = dict[str, str]
"""Outputs' checksums, by their names inside `instructor/`."""
_LARGE_RECORD = 2_000_000
"""The bytes of a few hundred sheets. Beyond this, workers start before the record is loaded."""
_NEEDED_FOR_MARKING = (
    "qbank.marking.read.number",
    "qbank.marking.slips.evidence",
    "qbank.marking.slips.words",
)


def grade(
    folder: Path,
    request: Request,
    *,
    pdf: bool | None = None,
    progress: Progress = no_progress,
    has_lock: bool = False,
) -> GradeRun:
    """Mark the class, and write the gradebooks, feedback and report.

    `pdf` says whether feedback is written as PDF too, and is remembered for later runs.
    `has_lock` says that the caller already holds the folder's lock.
    """
    with nullcontext() if has_lock else locked(folder), scratch(folder) as draft:
        before = load_last_run(folder)
        pdf = before.pdf if pdf is None else pdf
        with Workers() as workers:
            if (folder / RECORD).stat().st_size > _LARGE_RECORD:
                workers.launch(_prepare_worker)
            marking = begin_marking(folder, draft, request, before, progress)
            record = marking.record
            stems = _stems(record, marking.work.scripts)
            stored = stored_scripts(folder) if request.reuse else {}
            reusable = before.feedback if request.reuse and pdf == before.pdf else {}
            done = _mark_with_feedback(marking, stems, pdf, stored, reusable, workers, progress)
            result = marking.result([each.marked for each in done])
            book = Gradebook(result)
            workbook = workers.aside(xlsx, book.tables())
            marking.stage_results(result)
            result = replace(result, flags=find_flags(record, result.students))
            files, grades = _class_files(record, book, result), grades_of(result)
            files = {"gradebook.xlsx": workbook(), **files}
        staged = dict(stage(draft, name, content) for name, content in files.items())
        feedback = {each.marked.result.fingerprint: each.files for each in done}
        for each in done:
            staged |= each.files

        notes = [*(note for each in done for note in each.notes), *marking.save(result)]
        ours = {*before.written, *staged.values()}
        save_last_run(folder, LastRun(pdf, before.grades, tuple(sorted(ours))))
        edited = publish(folder, draft, staged, ours, set(stems.values()))
        changed = None if before.grades is None else changes(before.grades, grades)
        run = GradeRun(folder, result, changed, edited, tuple(notes))
        write_atomically(folder / SUMMARY, summary(run, whole=True))
        save_last_run(folder, LastRun(pdf, grades, tuple(staged.values()), feedback))
        return run


def _prepare_worker() -> None:
    """Load what every script needs, while the answer files are still being read."""
    for module in _NEEDED_FOR_MARKING:
        import_module(module)
    prepare_feedback()


def _stems(record: Record, students: Iterable[str]) -> dict[str, str]:
    """The file name of each sheet's owner and each student, without a suffix."""
    return file_stems(dict.fromkeys([*(sheet.owner for sheet in record.sheets), *students]))


def _class_files(record: Record, book: Gradebook, result: ClassResult) -> dict[str, bytes | str]:
    """The class's files by name, except for the workbook."""
    return {
        "gradebook.csv": book.csv(),
        **{name: write(result) for name, write in lms_files(result).items()},
        **outcome_files(record, result),
        "report.html": class_report(record, result),
    }


class _Job(NamedTuple):
    script: AnswerScript
    marked: MarkedScript | None
    """The last run's marks, if they still hold and only the feedback is wanted."""
    name: str
    """The feedback's name inside `instructor/`, without a suffix."""
    sheet_stem: str


class _Done(NamedTuple):
    marked: MarkedScript
    files: Staged
    """The student's feedback."""
    notes: Sequence[str] = ()
    """For the summary."""


def _mark_with_feedback(
    marking: Marking,
    stems: Mapping[str, str],
    pdf: bool,
    stored: Mapping[str, MarkedScript],
    reusable: Mapping[str, Staged],
    workers: Workers,
    progress: Progress,
) -> list[_Done]:
    """Every student's marks and feedback, in order.

    `stored` and `reusable` hold those of the last run, by their results' fingerprints.
    """
    record, scripts, folder = marking.record, marking.work.scripts, marking.folder
    heading = heading_of(record.exam, record.logo)
    names = quiz_names(record.blueprint.sources.values())
    marker = _Marker(marking.work.scheme, marking.exam, heading, folder, marking.draft, pdf, names)
    unchanged, done, jobs = reused(marking.exam, scripts.values(), stored), {}, []
    for who, script in scripts.items():
        marked, name = unchanged.get(who), f"{FEEDBACK}/{stems[who]}"
        files = reusable.get(marked.result.fingerprint, {}) if marked else {}
        if marked and marker.is_in_place(name, files):
            done[who] = _Done(marked, files)
        else:
            jobs.append(_Job(script, marked, name, stems[script.sheet.owner]))
    (marking.draft / FEEDBACK).mkdir()
    for count, each in enumerate(workers.map(marker.finish, jobs, CHUNK, SERIAL_BELOW), 1):
        done[each.marked.result.student] = each
        progress("Marking", count, len(jobs))
    return [done[who] for who in scripts]


@dataclass(frozen=True)
class _Marker:
    """Marks a script and writes its feedback in one go, so that its sheet is rebuilt only once.

    Each worker writes its pages to disk itself, so that they never pile up in memory.
    """

    scheme: MarkScheme
    exam: str
    heading: Heading
    folder: Path
    draft: Path
    pdf: bool
    names: QuizNames

    def finish(self, job: _Job) -> _Done:
        questions = self.scheme.blueprint.questions(job.script.sheet.questions)
        marked = job.marked or mark_to_store(self.scheme, self.exam, job.script, questions)
        student, folder = marked.result, self.folder
        fragments = load_fragments(folder.joinpath(SOLUTIONS, f"{job.sheet_stem}.html"), questions)
        page = feedback_html(self.heading, student, questions, fragments, folder, self.names)
        staged, notes = [stage(self.draft, f"{job.name}.html", page)], []
        if self.pdf:
            try:
                document = feedback_pdf(self.heading, student, questions, folder, self.names)
                staged.append(stage(self.draft, f"{job.name}.pdf", document))
            except QbankError as error:
                notes.append(f"{student.student} has HTML feedback only: {error}")
        return _Done(marked, dict(staged), notes)

    def is_in_place(self, name: str, files: Staged) -> bool:
        """Whether `files` are all the feedback of this name, and are on disk unchanged."""
        suffixes = ("html", "pdf") if self.pdf else ("html",)
        for file in (f"{name}.{suffix}" for suffix in suffixes):
            path = self.folder / INSTRUCTOR / file
            if (
                file not in files
                or not path.is_file()
                or checksum(path.read_bytes()) != files[file]
            ):
                return False
        return True
