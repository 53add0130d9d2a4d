"""Working through the review queue, and setting marks. Each decision is saved at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.record import load_record, locked
from qbank.grading.amendments import labels_in
from qbank.grading.decisions.decision import Decision, check_mark
from qbank.grading.decisions.decisions_file import load_decisions, save_decisions
from qbank.grading.decisions.ledger import Revision, revision
from qbank.grading.decisions.merging import with_files
from qbank.grading.grade import CHUNK, SERIAL_BELOW
from qbank.grading.mark_sheet import ON_PAPER, MarkedPart, MarkedQuestion, Script, mark_script
from qbank.grading.results import Case
from qbank.grading.scheme import Scheme
from qbank.grading.sitting import Sitting, nothing_marked, open_sitting
from qbank.grading.store import Entry, add_entry, load_journal
from qbank.submissions import submission as intake
from qbank.workers import Progress, no_progress, parallel_map


@dataclass(frozen=True)
class Answer:
    """One student's answer to one part."""

    script: Script
    label: str
    reason: str = ""
    """Why it is in the queue, if it is."""


class Review:
    """Get one from `reviewing`."""

    def __init__(self, folder: Path, sitting: Sitting) -> None:
        self.folder, self.made = folder, 0
        self._saved = len(sitting.ledger.revisions)
        self.sitting = with_files(sitting, load_decisions(folder))
        self._lapsed = self.sitting.lapsed

    def submissions(self) -> tuple[intake.Case, ...]:
        """The open questions of whose a submission is, or which counts. Settle these first."""
        return self.sitting.matching.cases

    def extras(self) -> list[intake.Case]:
        """Unreadable files from students whose answers are in another: scans of working, say."""
        matching = self.sitting.matching
        answered = {(one.student.id,) for one in matching.matches if one.submission.answers}
        return [
            case
            for case in matching.cases
            if case.kind == "unreadable" and case.students in answered and not case.guessed
        ]

    def match(self, cases: Sequence[intake.Case], choice: str) -> None:
        """`choice` is one of the cases', a student's ID, a sheet code or `ignore`."""
        wanted = {case.fingerprint for case in cases}
        decisions = [
            Decision(one.fingerprint, one.student, why=f"{one.source}: {one.reason}", match=choice)
            for one in self.sitting.submission_cases()
            if one.fingerprint in wanted
        ]
        trial = self.sitting.deciding(self._revisions(decisions))
        if not wanted <= set(trial.matching.decided):
            raise QbankError(f"'{choice}' does not settle this.")
        self._save(decisions)

    def queue(self, progress: Progress = no_progress) -> list[list[Answer]]:
        """The answers that await a person, part by part, with identical ones together."""
        sitting = self.sitting
        scripts = list(sitting.scripts.values())
        found = parallel_map(
            partial(_cases, sitting.scheme), scripts, chunk=CHUNK, serial_below=SERIAL_BELOW
        )
        groups: dict[tuple[int, str, str, str], list[Answer]] = defaultdict(list)
        for done, (script, cases) in enumerate(zip(scripts, found, strict=True), 1):
            progress("Reading", done, len(scripts))
            for case, question in cases:
                # Essays on paper all look alike here, and are not.
                typed = case.student if case.reason == ON_PAPER else case.typed
                key = sitting.labels.index(case.label), question, case.reason, typed
                groups[key].append(Answer(script, case.label, case.reason))
        return [groups[key] for key in sorted(groups, key=lambda key: key[:2])]

    def answers(self, student: str | None = None, part: str | None = None) -> list[Answer]:
        """Any answers, in the queue or not: a student's, a part's or question's, or both."""
        sitting = self.sitting
        one = sitting.decided(sitting.script_of(student)) if student else None
        labels = labels_in(part, sitting.labels) if part else sitting.labels
        return [
            Answer(script, keyed.label)
            for script in ([one] if one else sitting.scripts.values())
            for keyed in sitting.record.keyed(script.sheet)
            if keyed.label in labels
        ]

    def marked(self, answer: Answer) -> tuple[MarkedQuestion, MarkedPart]:
        """As it stands after the decisions so far."""
        return self.sitting.marked(self.sitting.decided(answer.script), answer.label)

    def decide(
        self,
        answers: Sequence[Answer],
        *,
        reading: str = "",
        mark: Fraction | None = None,
        comment: str = "",
    ) -> list[MarkedPart]:
        """With neither a reading nor a mark, the marking rules' mark stands again."""
        decisions, outcomes = [], []
        for answer in answers:
            script, label = self.sitting.decided(answer.script), answer.label
            old = script.decision(label)
            worth = self.sitting.worth(script, label)
            if mark is not None:
                check_mark(mark, worth)
            decision = Decision(
                *(
                    old.case or script.case(label),
                    script.student.id,
                    label,
                    script.typed(label),
                    answer.reason,
                ),
                # Later parts may follow through from an earlier reading.
                reading=reading.strip() or ("" if mark is None else old.reading),
                mark=mark,
                out_of=worth,
                automatic=mark is None and not reading.strip(),
                comment=comment.strip() or ("" if old.settles else old.comment),
            )
            outcomes.append(self.sitting.marked(script.deciding(decision), label)[1])
            decisions.append(decision)
        self._save(decisions)
        return outcomes

    def _revisions(self, decisions: Sequence[Decision]) -> list[Revision]:
        """Each replaces what the reviewer was shown, and keeps the instructor's own columns."""
        shown = [self.sitting.ledger.standing(decision.case) for decision in decisions]
        return [
            revision(structs.replace(new, extras=old.extras), old.revisions)
            for new, old in zip(decisions, shown, strict=True)
            if (new.verdict, new.comment) != (old.verdict, old.comment)
        ]

    def _save(self, decisions: Sequence[Decision]) -> None:
        """The decisions file is read afresh, in case it has been edited meanwhile."""
        revisions, own = self._revisions(decisions), load_decisions(self.folder)[0]
        self.sitting = with_files(self.sitting, [own]).deciding(revisions)
        ledger = self.sitting.ledger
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


def _cases(scheme: Scheme, script: Script) -> list[tuple[Case, str]]:
    """Each with its question and story, since the same words may answer another badly."""
    marked = mark_script(scheme, script)
    asked: dict[str, str] = {}
    for question, parts in marked.questions:
        template, story = question.variant.template, question.variant.draw.story
        said = f"{template.id} {story}" if template.kind == "written" else template.id
        asked |= {part.result.label: said for part in parts}
    return [(case, asked[case.label]) for case in marked.cases]


@contextmanager
def reviewing(folder: Path) -> Iterator[Review]:
    """Holds the exam's lock. Afterwards, `grade(folder)` applies what was decided."""
    with locked(folder):
        journal = load_journal(folder)
        if not journal.entries:
            raise nothing_marked(folder)
        yield Review(folder, open_sitting(folder, load_record(folder), journal))
