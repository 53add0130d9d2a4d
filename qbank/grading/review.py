"""Working through the review queue, and setting marks. Each decision is saved at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.record import load_record, locked
from qbank.grading.amendments import labels_in
from qbank.grading.class_work import ClassWork, as_review_case, nothing_marked, open_class_work
from qbank.grading.decisions.decision import Decision, check_mark, student_code
from qbank.grading.decisions.decisions_file import load_decisions, save_decisions
from qbank.grading.decisions.ledger import Ledger, Revision, revision
from qbank.grading.decisions.merging import with_files
from qbank.grading.grade import mark_scripts, stored_scripts
from qbank.grading.mark_sheet import ON_PAPER, READING_NEEDED, AnswerScript, MarkedScript
from qbank.grading.results import AWAITING, PartResult
from qbank.grading.results_file import exam_digest
from qbank.grading.store import Journal, JournalEntry, add_entry, load_journal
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


Earlier = Mapping[str, Sequence[Revision]]
"""The latest revisions of some cases at one moment, to which `Review.restore` goes back."""


class Review:
    """An exam's open cases, and the means to decide them. `reviewing` opens a review.

    Rewriting the decisions file takes longer the larger the class, so a `quick` review saves to
    the journal alone. The file then waits for the next grading, and `work` for `catch_up`.
    """

    def __init__(self, folder: Path, journal: Journal, *, quick: bool = False) -> None:
        self.folder, self.made, self._quick = folder, 0, quick
        work = open_class_work(folder, load_record(folder), journal)
        self._exam_digest = exam_digest(folder, journal)
        self.work = with_files(work, load_decisions(folder))
        self._lapsed = self.work.lapsed
        self._marked: dict[str, tuple[AnswerScript, MarkedScript]] = {}
        self._last_entry: int | None = None
        self._recent: list[Revision] = []
        # A small ledger for each student keeps a decision's cost apart from the class's size.
        self._ledgers: dict[str, Ledger] = defaultdict(Ledger)
        self._index(work.ledger.revisions)
        self._journal(self.work.ledger.revisions[len(work.ledger.revisions) :])

    def catch_up(self) -> None:
        """Bring `work` up to date with every decision so far."""
        self.work, self._recent = self.work.deciding(self._recent), []

    def submissions(self) -> tuple[intake.Case, ...]:
        """The open questions of whose a submission is, or which counts. Settle these first."""
        return self.work.matching.cases

    def extras(self) -> list[intake.Case]:
        """Unreadable files from students whose answers are in another: scans of working, say."""
        matching = self.work.matching
        # Beside a scanned paper, a page without codes may be one of that paper's own.
        typed = (match for match in matching.matches if not match.submission.pages)
        answered = {(match.student.id,) for match in typed if match.submission.answers}
        return [
            case
            for case in matching.cases
            if case.kind in ("unreadable", "stray-page")
            and case.students in answered
            and not case.guessed
        ]

    def match(self, cases: Sequence[intake.Case], choice: str) -> None:
        """Settle cases with one of their choices, a student's ID, a sheet code or `ignore`."""
        shown = (as_review_case(case, self._ledger(case.fingerprint)) for case in cases)
        decisions = [
            Decision(
                case.fingerprint, case.student, why=f"{case.source}: {case.reason}", match=choice
            )
            for case in shown
        ]
        # A pile has an ID to confirm for each student, and one of the likely IDs needs no trial.
        if all(case.kind == "unknown-id" and choice in case.choices for case in cases):
            self._save(decisions)
            return
        self.catch_up()
        trial = self.work.deciding(self._revisions(decisions))
        if not {case.fingerprint for case in cases} <= set(trial.matching.decided):
            raise QbankError(f"'{choice}' does not settle this.")
        self._save(decisions)
        if self._quick:
            self.work, self._recent = trial, []

    def marked_scripts(
        self, progress: Progress = no_progress
    ) -> list[tuple[AnswerScript, MarkedScript]]:
        """Everyone's script and marks. Only those that have changed are marked again."""
        self.catch_up()
        scripts, known = self.work.scripts, self._marked
        changed = [s for who, s in scripts.items() if who not in known or known[who][0] != s]
        stored = {} if known else stored_scripts(self.folder)
        with Workers() as workers:
            marked = mark_scripts(
                self.work.scheme, changed, self._exam_digest, stored, workers, progress
            )
        known.update((s.student.id, (s, result)) for s, result in zip(changed, marked, strict=True))
        return [known[who] for who in scripts]

    def queue(self, progress: Progress = no_progress) -> list[list[ReviewItem]]:
        """The answers that await a person, question by question, with identical ones together."""
        groups: dict[tuple[str, str, str, str], list[ReviewItem]] = defaultdict(list)
        for script, (_, cases) in self.marked_scripts(progress):
            for case in cases:
                question = _question_asked(self.work, script, case.label)
                # Answers on paper may look alike here, and are not.
                alone = case.reason == ON_PAPER or (script.submission and script.submission.pages)
                typed = case.student if alone else case.typed
                key = case.label, question, case.reason, typed
                groups[key].append(ReviewItem(script, case.label, case.reason))
        return self._by_question(list(groups.values()))

    def to_go_through(self, student: str | None, parts: Sequence[str]) -> list[list[ReviewItem]]:
        """`answers`, singly. A part's undecided ones come first, so that marking resumes."""
        wanted = parts or [""]
        singly = [[answer] for part in wanted for answer in self.answers(student, part)]
        if student:
            return singly
        return sorted(self._by_question(singly), key=lambda group: self.decision(group[0]).settles)

    def _by_question(self, groups: Sequence[list[ReviewItem]]) -> list[list[ReviewItem]]:
        """The groups in the paper's order, but with a pooled essay's together under any label."""
        work, essays = self.work, self.work.record.written_labels()
        asked = [
            (work.labels.index(first.label), _question_asked(work, first.script, first.label))
            for first, *_ in groups
        ]
        earliest = {question: at for at, question in sorted(asked, reverse=True)}
        places = [
            (earliest[question] if work.labels[at] in essays else at, question, at)
            for at, question in asked
        ]
        return [groups[at] for at in sorted(range(len(groups)), key=places.__getitem__)]

    def answers(self, student: str | None = None, part: str | None = None) -> list[ReviewItem]:
        """Any answers, in the queue or not: a student's, a part's or question's, or both."""
        work = self.work
        scripts = [self.decided(work.script_of(student))] if student else work.scripts.values()
        labels = labels_in(part, work.record) if part else work.labels
        return [
            ReviewItem(script, issued.label)
            for script in scripts
            for issued in script.sheet.parts
            if issued.label in labels
        ]

    def decided(self, script: AnswerScript) -> AnswerScript:
        """The script with the decisions so far."""
        return replace(script, decisions=self._ledgers[student_code(script.student.id)].decisions)

    def decision(self, answer: ReviewItem) -> Decision:
        return self.decided(answer.script).decision(answer.label)

    def marked(self, answer: ReviewItem) -> PartResult:
        """The answer's result after the decisions so far."""
        return self.work.marked(self.decided(answer.script), answer.label)

    def decide(
        self,
        answers: Sequence[ReviewItem],
        *,
        reading: str = "",
        mark: Fraction | None = None,
        comment: str = "",
        ticks: tuple[float, ...] = (),
    ) -> list[PartResult]:
        """Save a reading or mark for each answer. With neither, the automatic mark stands."""
        decisions, outcomes = [], []
        for answer in answers:
            script, label = self.decided(answer.script), answer.label
            old = script.decision(label)
            worth = self.work.worth(script, label)
            if mark is not None:
                check_mark(mark, worth)
            # A reading stays when a mark is given or taken back, as later parts follow from it.
            keeps = mark is not None or self._has_a_reading_under_its_mark(answer)
            read_as = reading.strip() or (old.reading if keeps else "")
            decision = Decision(
                case=old.case or script.case(label),
                student=script.student.id,
                part=label,
                typed=script.typed(label),
                why=answer.reason,
                reading=read_as,
                mark=mark,
                out_of=worth,
                automatic=mark is None and not read_as,
                comment=comment.strip() or ("" if old.settles else old.comment),
                ticks=ticks,
            )
            if mark is not None and not (ticks or comment.strip()):
                decision = self._as_first_given(decision)
            if answer.reason == READING_NEEDED and decision.reading and mark is None:
                # The reading is wanted for later parts, so this part keeps the mark it was given.
                kept = decision.comment or old.comment
                decision = structs.replace(decision, mark=old.score(worth), comment=kept)
            outcomes.append(self.work.marked(script.deciding(decision), label))
            decisions.append(decision)
        self._save(decisions)
        return outcomes

    def _as_first_given(self, decision: Decision) -> Decision:
        """A return to an earlier mark, as when an appeal is withdrawn, brings back its reasons."""
        history = [each.decision for each in self._ledger(decision.case).history(decision.case)]
        earlier = next((old for old in history[::-1] if old.verdict == decision.verdict), None)
        # Giving the standing mark again is how its comment is taken off.
        if earlier is None or earlier is history[-1]:
            return decision
        return structs.replace(decision, comment=earlier.comment, ticks=earlier.ticks)

    def _has_a_reading_under_its_mark(self, answer: ReviewItem) -> bool:
        old = self.decision(answer)
        if old.mark is None or not old.reading or old.marked_blank:
            return False
        return self.marked(answer).automatic_status not in AWAITING

    def earlier(self, cases: Iterable[str]) -> Earlier:
        return {case: self._ledger(case).latest(case) for case in cases}

    def restore(self, earlier: Earlier) -> None:
        """Take back what has been decided on these cases since. Even a dispute comes back."""
        revisions = []
        for case, latest in earlier.items():
            now = self._ledger(case).standing(case).revisions
            again = [revision(r.decision, now, r.source, proposed=r.proposed) for r in latest]
            revisions += again or [revision(Decision(case), now)]
        self._apply(revisions)
        self.made -= len(earlier)

    def _ledger(self, case: str) -> Ledger:
        return self._ledgers[Decision(case).whose]

    def _revisions(self, decisions: Sequence[Decision]) -> list[Revision]:
        """Revisions that replace what the reviewer saw, and keep the instructor's own columns."""
        shown = [self._ledger(decision.case).standing(decision.case) for decision in decisions]
        return [
            revision(structs.replace(new, extras=old.extras), old.revisions)
            for new, old in zip(decisions, shown, strict=True)
            if (new.verdict, new.comment, new.ticks) != (old.verdict, old.comment, old.ticks)
        ]

    def _save(self, decisions: Sequence[Decision]) -> None:
        self._apply(self._revisions(decisions))
        self.made += len(decisions)

    def _journal(self, revisions: Sequence[Revision]) -> None:
        if revisions:
            entry = JournalEntry(revisions=tuple(revisions))
            self._last_entry = add_entry(self.folder, entry, after=self._last_entry)
            self._index(revisions)

    def _index(self, revisions: Sequence[Revision]) -> None:
        by_student = defaultdict(list)
        for each in revisions:
            by_student[each.decision.whose].append(each)
        for whose, theirs in by_student.items():
            self._ledgers[whose] = self._ledgers[whose].plus(theirs)

    def _apply(self, revisions: Sequence[Revision]) -> None:
        if self._quick:
            self._journal(revisions)
            self._recent += revisions
            return
        # The decisions file is read afresh, in case it has been edited meanwhile.
        own = load_decisions(self.folder)[0]
        work = with_files(self.work, [own]).deciding(revisions)
        ledger = work.ledger
        self._journal(ledger.revisions[len(self.work.ledger.revisions) :])
        self.work = work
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
def reviewing(folder: Path, *, quick: bool = False) -> Iterator[Review]:
    """A review that holds the exam's lock. Grading again applies what was decided."""
    with locked(folder):
        journal = load_journal(folder)
        if not journal.entries:
            raise nothing_marked(folder)
        yield Review(folder, journal, quick=quick)
