"""Marking a class, and writing everything that comes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from qbank.errors import QbankError
from qbank.exams.analysis.flags import find_flags
from qbank.exams.analysis.report import class_report
from qbank.exams.file_names import file_stems
from qbank.exams.grading.amendments import Amend, revised, unapplied
from qbank.exams.grading.decisions_file import DECISIONS, load_decisions, save_decisions
from qbank.exams.grading.feedback import feedback_html, feedback_pdf
from qbank.exams.grading.gradebook import Gradebook
from qbank.exams.grading.grading import Grading, changes, grades_of
from qbank.exams.grading.handed_in import Kept, keep, with_restored
from qbank.exams.grading.lms import canvas_csv, moodle_csv
from qbank.exams.grading.publish import FEEDBACK, PREVIOUS, keep_previous, publish, scratch, stage
from qbank.exams.grading.result import Case, ClassResult, StudentResult
from qbank.exams.grading.scheme import Scheme
from qbank.exams.grading.script import Script, mark_script
from qbank.exams.grading.sitting import Sitting, open_sitting
from qbank.exams.grading.state import State, load_state, save_state
from qbank.exams.grading.summary import SUMMARY, counted, summary
from qbank.exams.printing import heading_of
from qbank.exams.record import SOLUTIONS, load_record, locked
from qbank.exams.workers import Progress, no_progress, parallel_map
from qbank.files import write_atomically
from qbank.render.paper import Heading

CHUNK, SERIAL_BELOW = 25, 100


def grade(
    folder: Path,
    files: Sequence[Path] = (),
    *,
    add: bool = False,
    restore: bool = False,
    amend: Amend | None = None,
    pdf: bool | None = None,
    progress: Progress = no_progress,
) -> Grading:
    """Mark `files`, or with none the last run's, and write the gradebooks, feedback and report.

    `add` marks them together with the last run's. `restore` brings back the files of students
    who had a grade and would now have none. `amend` and `pdf` are remembered for later runs.
    """
    with locked(folder), scratch(folder) as draft:
        issued, before = load_record(folder), load_state(folder)
        amendments = revised(before.amendments, amend or Amend(), issued)
        earlier = before.files if add or not files else ()
        state = replace(
            before,
            files=(*earlier, *keep(folder, files, draft)),
            amendments=amendments,
            pdf=before.pdf if pdf is None else pdf,
        )
        sitting = open_sitting(folder, issued, state)
        if restore and (lost := _lost(folder, state, sitting)):
            state = replace(state, files=with_restored(list(lost.values()), state.files))
            sitting = open_sitting(folder, issued, state)
        _check_something_was_read(sitting)
        stems = file_stems(dict.fromkeys([*(one.owner for one in issued.sheets), *sitting.scripts]))
        result, staged, notes = _mark_class(
            sitting, stems, folder / SOLUTIONS, draft, state.pdf, progress
        )

        # From here on, a run that is cut short is finished by `qbank grade DIR` alone.
        lost = _lost(folder, state, sitting)
        state = replace(state, files=sitting.handed_in.files, graded_from=lost | _sources(sitting))
        ours = {*before.written, *staged.values()}
        save_state(folder, replace(state, written=tuple(sorted(ours))))
        notes += _update_decisions(folder, sitting, result.review)
        edited = publish(folder, draft, staged, ours, set(stems.values()))
        grades, decided = grades_of(result), tuple(one.case for one in sitting.decisions)
        if gone := set(before.decided) - set(decided):
            notes.append(
                f"{DECISIONS.name} has lost {counted(len(gone), 'decision')} since the last run. "
                f"If that was not meant, its earlier copies are in {PREVIOUS}/."
            )
        notes += unapplied(folder, sitting.record)
        grading = Grading(
            folder=folder,
            result=result,
            intake=sitting.handed_in.intake,
            matching=sitting.matching,
            amendments=tuple(amendments.in_words(issued)),
            changes=None if before.grades is None else changes(before.grades, grades),
            lost={student: kept.place for student, kept in lost.items()},
            edited=edited,
            notes=tuple(notes),
        )
        write_atomically(folder / SUMMARY, summary(grading, whole=True))
        state = replace(state, grades=grades, decided=decided, written=tuple(staged.values()))
        save_state(folder, state)
        return grading


def _check_something_was_read(sitting: Sitting) -> None:
    """Naming the wrong file must not empty the gradebook."""
    intake = sitting.handed_in.intake
    if all(one.problem for one in intake.submissions):
        reasons = [f"\n  {one.origin}: {one.reason}" for one in intake.accounts[:5]]
        raise QbankError(
            f"No answers were found, so no marks have changed.{''.join(reasons)}\n"
            "Name the files, folders or zips that hold the students' answers."
        )


def _sources(sitting: Sitting) -> dict[str, Kept]:
    source = sitting.handed_in.source
    return {one.student.id: source[one.submission.origin.file] for one in sitting.matching.matches}


def _lost(folder: Path, state: State, sitting: Sitting) -> dict[str, Kept]:
    """Students whose answers were marked once, and are in none of this run's files."""
    matching = sitting.matching
    present = {*matching.waiting, *(match.student.id for match in matching.matches)}
    return {
        student: kept
        for student, kept in state.graded_from.items()
        if student not in present and kept.exists(folder)
    }


class _Done(NamedTuple):
    result: StudentResult
    cases: tuple[Case, ...]
    staged: list[tuple[str, str]]
    notes: list[str]


@dataclass(frozen=True)
class _Marker:
    """What a worker needs. It writes the feedback itself, so that no page travels or piles up."""

    scheme: Scheme
    heading: Heading
    solutions: Path
    draft: Path
    pdf: bool

    def mark(self, job: tuple[Script, str, str]) -> _Done:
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
    sitting: Sitting,
    stems: dict[str, str],
    solutions: Path,
    draft: Path,
    pdf: bool,
    progress: Progress,
) -> tuple[ClassResult, dict[str, str], list[str]]:
    record, matching = sitting.record, sitting.matching
    marker = _Marker(sitting.scheme, heading_of(record.exam, record.logo), solutions, draft, pdf)
    jobs = [(one, stems[who], stems[one.sheet.owner]) for who, one in sitting.scripts.items()]
    done: list[_Done] = []
    work = partial(_Marker.mark, marker)
    for one in parallel_map(work, jobs, chunk=CHUNK, serial_below=SERIAL_BELOW):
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
        missing=tuple(who for who in matching.absent if who not in sitting.scripts),
        held=matching.waiting,
        review=(*sitting.submission_cases(), *(case for one in done for case in one.cases)),
        flags=find_flags(record, students),
    )
    book = Gradebook(result, sitting.roster, sitting.labels)
    staged = [
        stage(draft, "gradebook.xlsx", book.xlsx()),
        stage(draft, "gradebook.csv", book.csv()),
        stage(draft, "moodle.csv", moodle_csv(result, sitting.roster)),
        stage(draft, "canvas.csv", canvas_csv(result, sitting.roster)),
        stage(draft, "report.html", class_report(record, result)),
        *(page for one in done for page in one.staged),
    ]
    return result, dict(staged), [note for one in done for note in one.notes]


def _update_decisions(folder: Path, sitting: Sitting, cases: Sequence[Case]) -> Iterator[str]:
    """List the open cases. The marks do not wait on this, so a failure is only a note."""
    path = folder / DECISIONS
    for other in (path.with_suffix(".xlsx"), path.with_suffix(".ods")):
        if other.exists():
            yield f"{other} is not read. To use decisions made in it, save it as {path.name}."
    if load_decisions(folder) != sitting.rows:
        yield f"{path} was edited during this run. Grade again to apply the edits."
        return
    try:
        save_decisions(folder, sitting.with_open(cases), sitting.lapsed)
        if sitting.decisions:
            keep_previous(folder, path)
    except QbankError as error:
        yield f"The list of open cases is not up to date. {error}"
