"""Working through the review queue, and setting marks. Each decision is saved at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.record import load_record, locked
from qbank.grading.amendments import labels_in
from qbank.grading.class_work import ClassWork, nothing_marked, open_class_work
from qbank.grading.decisions.decision import Decision, check_mark
from qbank.grading.decisions.decisions_file import load_decisions, save_decisions
from qbank.grading.decisions.ledger import Revision, revision
from qbank.grading.decisions.merging import with_files
from qbank.grading.grade import mark_scripts, stored_scripts
from qbank.grading.mark_sheet import ON_PAPER, AnswerScript
from qbank.grading.results import PartResult
from qbank.grading.results_file import exam_digest
from qbank.grading.store import Entry, Journal, add_entry, load_journal
from qbank.submissions import submission as intake
from qbank.submissions.scanned import ScannedBox
from qbank.workers import Progress, Workers, no_progress


@dataclass(frozen=True)
class ReviewItem:
    """One student's answer to one part."""

    script: AnswerScript
    label: str
    reason: str = ""
    """Why it is in the queue, if it is."""

    @property
    def box(self) -> ScannedBox | None:
        """The scanned box, if any. To confirm its suggestion, decide that as the reading."""
        return self.script.box(self.label)


class Review:
    """An exam's open cases, and the means to decide them. `reviewing` opens a review."""

    def __init__(self, folder: Path, journal: Journal) -> None:
        self.folder, self.made = folder, 0
        work = open_class_work(folder, load_record(folder), journal)
        self._exam_digest = exam_digest(folder, journal)
        self._saved = len(work.ledger.revisions)
        self.work = with_files(work, load_decisions(folder))
        self._lapsed = self.work.lapsed

    def submissions(self) -> tuple[intake.Case, ...]:
        """The open questions of whose a submission is, or which counts. Settle these first."""
        return self.work.matching.cases

    def extras(self) -> list[intake.Case]:
        """Unreadable files from students whose answers are in another: scans of working, say."""
        matching = self.work.matching
        answered = {(match.student.id,) for match in matching.matches if match.submission.answers}
        return [
            case
            for case in matching.cases
            if case.kind == "unreadable" and case.students in answered and not case.guessed
        ]

    def match(self, cases: Sequence[intake.Case], choice: str) -> None:
        """Settle cases with one of their choices, a student's ID, a sheet code or `ignore`."""
        wanted = {case.fingerprint for case in cases}
        decisions = [
            Decision(
                case.fingerprint, case.student, why=f"{case.source}: {case.reason}", match=choice
            )
            for case in self.work.submission_cases()
            if case.fingerprint in wanted
        ]
        trial = self.work.deciding(self._revisions(decisions))
        if not wanted <= set(trial.matching.decided):
            raise QbankError(f"'{choice}' does not settle this.")
        self._save(decisions)

    def queue(self, progress: Progress = no_progress) -> list[list[ReviewItem]]:
        """The answers that await a person, part by part, with identical ones together."""
        work, stored = self.work, stored_scripts(self.folder)
        with Workers() as workers:
            marked = mark_scripts(work, self._exam_digest, stored, workers, progress)
        groups: dict[tuple[int, str, str, str], list[ReviewItem]] = defaultdict(list)
        for script, (_, cases) in zip(work.scripts.values(), marked, strict=True):
            for case in cases:
                question = _question_asked(work, script, case.label)
                # Answers on paper may look alike here, and are not.
                alone = case.reason == ON_PAPER or (script.submission and script.submission.pages)
                typed = case.student if alone else case.typed
                key = work.labels.index(case.label), question, case.reason, typed
                groups[key].append(ReviewItem(script, case.label, case.reason))
        return [groups[key] for key in sorted(groups, key=lambda key: key[:2])]

    def answers(self, student: str | None = None, part: str | None = None) -> list[ReviewItem]:
        """Any answers, in the queue or not: a student's, a part's or question's, or both."""
        work = self.work
        scripts = [work.decided(work.script_of(student))] if student else work.scripts.values()
        labels = labels_in(part, work.record) if part else work.labels
        return [
            ReviewItem(script, issued.label)
            for script in scripts
            for issued in script.sheet.parts
            if issued.label in labels
        ]

    def marked(self, answer: ReviewItem) -> PartResult:
        """The answer's result after the decisions so far."""
        return self.work.marked(self.work.decided(answer.script), answer.label)

    def decide(
        self,
        answers: Sequence[ReviewItem],
        *,
        reading: str = "",
        mark: Fraction | None = None,
        comment: str = "",
    ) -> list[PartResult]:
        """Save a reading or mark for each answer. With neither, the automatic mark stands."""
        decisions, outcomes = [], []
        for answer in answers:
            script, label = self.work.decided(answer.script), answer.label
            old = script.decision(label)
            worth = self.work.worth(script, label)
            if mark is not None:
                check_mark(mark, worth)
            decision = Decision(
                case=old.case or script.case(label),
                student=script.student.id,
                part=label,
                typed=script.typed(label),
                why=answer.reason,
                # Later parts may follow through from an earlier reading.
                reading=reading.strip() or ("" if mark is None else old.reading),
                mark=mark,
                out_of=worth,
                automatic=mark is None and not reading.strip(),
                comment=comment.strip() or ("" if old.settles else old.comment),
            )
            outcomes.append(self.work.marked(script.deciding(decision), label))
            decisions.append(decision)
        self._save(decisions)
        return outcomes

    def _revisions(self, decisions: Sequence[Decision]) -> list[Revision]:
        """Revisions that replace what the reviewer saw, and keep the instructor's own columns."""
        shown = [self.work.ledger.standing(decision.case) for decision in decisions]
        return [
            revision(structs.replace(new, extras=old.extras), old.revisions)
            for new, old in zip(decisions, shown, strict=True)
            if (new.verdict, new.comment) != (old.verdict, old.comment)
        ]

    def _save(self, decisions: Sequence[Decision]) -> None:
        """The decisions file is read afresh, in case it has been edited meanwhile."""
        revisions, own = self._revisions(decisions), load_decisions(self.folder)[0]
        self.work = with_files(self.work, [own]).deciding(revisions)
        ledger = self.work.ledger
        add_entry(self.folder, Entry(revisions=ledger.revisions[self._saved :]))
        self._saved = len(ledger.revisions)
        self.made += len(decisions)
        still_open = (
            structs.replace(row, revisions=now.revisions)
            for row in own.rows
            if row.case and not (row.filled or (now := ledger.standing(row.case)).filled)
        )
        # The journal has the decisions, so a file that is open in a spreadsheet can wait.
        with suppress(QbankError):
            save_decisions(self.folder, ledger, still_open, self._lapsed)


def _question_asked(work: ClassWork, script: AnswerScript, label: str) -> str:
    """The question's id, with an essay's story, as the same words may answer another badly."""
    variant = work.question(script, label).variant
    if variant.template.kind == "written":
        return f"{variant.template.id} {variant.draw.story}"
    return variant.template.id


@contextmanager
def reviewing(folder: Path) -> Iterator[Review]:
    """A review that holds the exam's lock. Grading again applies what was decided."""
    with locked(folder):
        journal = load_journal(folder)
        if not journal.entries:
            raise nothing_marked(folder)
        yield Review(folder, journal)
