"""One run of `grade`: the marking stage, then the reports on its results.

Both stages write into a scratch folder, so a run that fails changes nothing. Once the marking is
saved, a run that is cut short is finished by `qbank grade DIR` alone.
"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from qbank.errors import QbankError
from qbank.exams.printing.fragments import load_fragments
from qbank.exams.printing.paper import heading_of
from qbank.exams.record import INSTRUCTOR, SOLUTIONS, Blueprint, Record, locked
from qbank.exams.roster import file_stems
from qbank.exams.sheet import IssuedSheet
from qbank.files import write_atomically
from qbank.grading.grade import CHUNK, SERIAL_BELOW, Request, mark_class
from qbank.grading.results import ClassResult, StudentResult
from qbank.grading.store import LastRun, checksum, load_last_run, save_last_run
from qbank.render.paper.paper import Heading
from qbank.reports.class_report.report import class_report
from qbank.reports.feedback import feedback_html, feedback_pdf
from qbank.reports.flags.sheets import find_flags
from qbank.reports.gradebook import Gradebook
from qbank.reports.lms import lms_files
from qbank.reports.outcomes import outcome_files
from qbank.reports.publish import FEEDBACK, publish, scratch, stage
from qbank.reports.revision import QuizNames, quiz_names
from qbank.reports.run import GradeRun, changes, grades_of
from qbank.reports.summary import SUMMARY, summary
from qbank.workers import Progress, Workers, no_progress

Staged = dict[str, str]
"""Outputs' checksums, by their names inside `instructor/`."""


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
            marked = mark_class(folder, draft, request, before, workers, progress)
            record, result = marked.record, marked.result
            stems = _stems(record, result)
            reusable = before.feedback if request.reuse and pdf == before.pdf else {}
            heading = heading_of(record.exam, record.logo)
            names = quiz_names(record.blueprint.sources.values())
            writer = _FeedbackWriter(record.blueprint, heading, folder, draft, pdf, names)
            jobs = _feedback_jobs(record, result, stems)
            finish_feedback = _start_feedback(writer, jobs, reusable, workers)
            # The class's own files are made here while the workers write the feedback.
            marked.stage_results()
            result = replace(result, flags=find_flags(record, result.students))
            staged, grades = _stage_class_files(draft, record, result), grades_of(result)
            feedback, notes = finish_feedback(progress)
        for files in feedback.values():
            staged |= files

        notes += marked.save()
        ours = {*before.written, *staged.values()}
        save_last_run(folder, LastRun(pdf, before.grades, tuple(sorted(ours))))
        edited = publish(folder, draft, staged, ours, set(stems.values()))
        changed = None if before.grades is None else changes(before.grades, grades)
        run = GradeRun(folder, result, changed, edited, tuple(notes))
        write_atomically(folder / SUMMARY, summary(run, whole=True))
        save_last_run(folder, LastRun(pdf, grades, tuple(staged.values()), feedback))
        return run


def _stems(record: Record, result: ClassResult) -> dict[str, str]:
    """The file name of each sheet's owner and each student, without a suffix."""
    owners = [sheet.owner for sheet in record.sheets]
    return file_stems(dict.fromkeys([*owners, *(student.student for student in result.students)]))


def _stage_class_files(draft: Path, record: Record, result: ClassResult) -> Staged:
    book = Gradebook(result)
    return dict(
        [
            stage(draft, "gradebook.xlsx", book.xlsx()),
            stage(draft, "gradebook.csv", book.csv()),
            *(stage(draft, name, write(result)) for name, write in lms_files(result).items()),
            *(stage(draft, *file) for file in outcome_files(record, result).items()),
            stage(draft, "report.html", class_report(record, result)),
        ]
    )


class _FeedbackJob(NamedTuple):
    student: StudentResult
    sheet: IssuedSheet
    name: str
    """The feedback's name inside `instructor/`, without a suffix."""
    solutions: Path


def _feedback_jobs(
    record: Record, result: ClassResult, stems: dict[str, str]
) -> list[_FeedbackJob]:
    sheets = {sheet.code: sheet for sheet in record.sheets}
    jobs = []
    for student in result.students:
        sheet, name = sheets[student.sheet], f"{FEEDBACK}/{stems[student.student]}"
        jobs.append(_FeedbackJob(student, sheet, name, SOLUTIONS / f"{stems[sheet.owner]}.html"))
    return jobs


@dataclass(frozen=True)
class _FeedbackWriter:
    """Each worker writes its pages to disk itself, so that they never pile up in memory."""

    blueprint: Blueprint
    heading: Heading
    folder: Path
    draft: Path
    pdf: bool
    names: QuizNames

    def write(self, job: _FeedbackJob) -> tuple[Staged, list[str]]:
        """The student's staged files, and notes for the summary."""
        questions = self.blueprint.questions(job.sheet.questions)
        fragments = load_fragments(self.folder / job.solutions, questions)
        page = feedback_html(
            self.heading, job.student, questions, fragments, self.folder, self.names
        )
        staged, notes = [stage(self.draft, f"{job.name}.html", page)], []
        if self.pdf:
            try:
                document = feedback_pdf(
                    self.heading, job.student, questions, self.folder, self.names
                )
                staged.append(stage(self.draft, f"{job.name}.pdf", document))
            except QbankError as error:
                notes.append(f"{job.student.student} has HTML feedback only: {error}")
        return dict(staged), notes

    def is_in_place(self, job: _FeedbackJob, files: Staged) -> bool:
        """Whether `files` are all that the job would write, and are on disk unchanged."""
        suffixes = ("html", "pdf") if self.pdf else ("html",)
        for name in (f"{job.name}.{suffix}" for suffix in suffixes):
            path = self.folder / INSTRUCTOR / name
            if (
                name not in files
                or not path.is_file()
                or checksum(path.read_bytes()) != files[name]
            ):
                return False
        return True


def _start_feedback(
    writer: _FeedbackWriter, jobs: list[_FeedbackJob], reusable: dict[str, Staged], workers: Workers
) -> Callable[[Progress], tuple[dict[str, Staged], list[str]]]:
    """Set the workers writing, and return a function that waits for them.

    It gives each student's files by their result's fingerprint, as in `reusable`, and any notes.
    """
    feedback = {job.student.fingerprint: reusable.get(job.student.fingerprint, {}) for job in jobs}
    wanted = [job for job in jobs if not writer.is_in_place(job, feedback[job.student.fingerprint])]
    written = workers.start(partial(_FeedbackWriter.write, writer), wanted, CHUNK, SERIAL_BELOW)

    def finish(progress: Progress) -> tuple[dict[str, Staged], list[str]]:
        notes = []
        for done, (job, (files, its_notes)) in enumerate(zip(wanted, written, strict=True), 1):
            feedback[job.student.fingerprint] = files
            notes += its_notes
            progress("Writing feedback", done, len(wanted))
        return feedback, notes

    return finish
