"""All that the marks depend on: the record as amended, the answer files and the decisions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.record import Record
from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedPart, IssuedSheet, SetQuestion
from qbank.grading.decisions.decision import Decision, by_student, sheet_case, student_code
from qbank.grading.decisions.ledger import Ledger, Revision
from qbank.grading.handed_in import read_batches
from qbank.grading.mark_sheet import AnswerScript, mark_answers
from qbank.grading.results import Adjustment, ClassResult, PartResult, ReadingLog, ReviewCase
from qbank.grading.scheme import MarkScheme
from qbank.grading.store import Journal
from qbank.grading.timing.after_solutions import AfterSolutions, releases
from qbank.grading.timing.late_resubmissions import LateResubmissions
from qbank.grading.timing.not_downloaded import awaiting_download
from qbank.grading.timing.sent import read_dispatches
from qbank.grading.timing.totals import Deadlines
from qbank.scans.pile import ScannedPile, SortedScans
from qbank.submissions import submission as intake
from qbank.submissions.match.cases import Cases
from qbank.submissions.match.directory import Directory
from qbank.submissions.match.fit import SheetKeys
from qbank.submissions.match.match import Issued, match_class
from qbank.words import shell_quoted
from qbank.workers import Progress, no_progress

# In a class of this size, an essay that most students did not type was written on paper.
_ENOUGH_TO_TELL = 5


@dataclass(frozen=True)
class ClassWork:
    record: Record
    scheme: MarkScheme
    handed_in: intake.Intake
    issued: Issued
    ledger: Ledger
    matching: intake.Matching
    deadlines: Deadlines
    adjustments: Mapping[str, Adjustment]
    pile: ScannedPile
    """The scanned files, which `handed_in` only accounts for."""
    after_solutions: AfterSolutions

    def deciding(self, revisions: Sequence[Revision]) -> "ClassWork":
        """The class's work after these decisions."""
        if not revisions:
            return self
        ledger, matching = self.ledger.plus(revisions), self.matching
        if _matches(ledger) != _matches(self.ledger) or self._may_change_versions(revisions):
            matching = _matched(
                self.record,
                self.scheme,
                self.handed_in,
                self.pile,
                self.issued,
                ledger,
                self.deadlines,
                self.after_solutions,
            )
        return replace(self, ledger=ledger, matching=matching)

    def _may_change_versions(self, revisions: Sequence[Revision]) -> bool:
        """Whether a mark is for a student whose best version counts, after a late resubmission."""
        if not self.record.exam.late_penalty:
            return False
        students = [match.student.id for match in self.matching.matches if match.has_rivals]
        students += self.matching.waiting
        return not set(map(student_code, students)).isdisjoint(r.decision.whose for r in revisions)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return self.record.labels()

    @cached_property
    def roster(self) -> tuple[Student, ...]:
        """The students with a sheet or, on numbered versions, all with work or marks."""
        if not self.record.by_version:
            return tuple(sheet.student for sheet in self.record.copies if sheet.student)
        marked = (match.student for match in self.matching.matches)
        handed_in = (*marked, *map(Student, self.matching.waiting))
        known = {student.id for student in handed_in}
        return (*handed_in, *(Student(who) for who in self.sheets_sat if who not in known))

    @cached_property
    def sheets_sat(self) -> dict[str, IssuedSheet]:
        """The set or version that a file of marks gave for each student."""
        sheets = {sheet.code: sheet for sheet in self.record.sheets}
        return {
            decision.student: sheets[decision.match.upper()]
            for decision in self.ledger.decisions
            if decision.match.upper() in sheets and decision.case == sheet_case(decision.student)
        }

    @cached_property
    def people(self) -> Directory:
        return Directory(self.roster)

    @cached_property
    def undecided(self) -> dict[str, AnswerScript]:
        """Everyone's script, without decisions. With no submission, it holds no answers."""
        sheets = {sheet.code: sheet for sheet in self.record.sheets}
        scripts = {
            s.owner: AnswerScript(s.student, s, None) for s in self.record.copies if s.student
        }
        for who, sheet in self.sheets_sat.items():
            scripts[who] = AnswerScript(self.people.students[who], sheet, None)
        held = {who for case in self.matching.cases for who in case.students}
        cases = Cases(_matches(self.ledger))
        for match in self.matching.matches:
            who = match.student.id
            scripts[who] = AnswerScript(
                match.student, sheets[match.sheet], match.submission, self._on_paper, who in held
            )
            if timing := self.deadlines.timing(match, cases):
                scripts[who] = replace(scripts[who], timing=timing)
        for who in self.adjustments.keys() & scripts.keys():
            scripts[who] = replace(scripts[who], adjustment=self.adjustments[who])
        return scripts

    @cached_property
    def _on_paper(self) -> frozenset[str]:
        """The essays that most students did not type, where that cannot be chance."""
        submissions = [match.submission for match in self.matching.matches]
        typed = Counter(label for submission in submissions for label in submission.answers)
        essays = self.record.written_labels()
        untyped = frozenset(label for label in essays if 2 * typed[label] < len(submissions))
        if len(submissions) >= _ENOUGH_TO_TELL or any(each.table for each in submissions):
            return untyped
        marked_unseen = (d for d in self.ledger.decisions if d.mark is not None and not d.typed)
        return untyped.intersection(decision.label for decision in marked_unseen)

    def script_of(self, student: str, *, waiting: bool = False) -> AnswerScript:
        """The script, without decisions, of the student with this ID or name.

        A student whose submission awaits review is refused, unless `waiting` is set.
        """
        who = self.people.only(student)
        if who not in self.undecided or (not waiting and who in self.matching.waiting):
            raise QbankError(f"{who}'s submission awaits review. Settle which it is first.")
        return self.undecided[who]

    def part(self, script: AnswerScript, label: str) -> IssuedPart:
        at = self.record.slot_of(label)
        for part in self.scheme.worth(at, script.sheet.questions):
            if part.label == label:
                return part
        raise QbankError(f"{script.student.id}'s sheet has no part {label}.")

    def worth(self, script: AnswerScript, label: str) -> Fraction:
        return self.part(script, label).marks

    def question(self, script: AnswerScript, label: str) -> SetQuestion:
        """The question that a part belongs to."""
        at = self.record.slot_of(label)
        return self.scheme.question(at, script.sheet.questions)

    def marked(self, script: AnswerScript, label: str) -> PartResult:
        results = mark_answers(self.question(script, label), script)
        return next(result for result in results if result.label == label)

    @cached_property
    def _by_student(self) -> dict[str, list[Decision]]:
        return by_student(self.ledger.decisions)

    def decided(self, script: AnswerScript) -> AnswerScript:
        theirs = self._by_student.get(student_code(script.student.id), ())
        return replace(script, decisions=tuple(theirs))

    @cached_property
    def scripts(self) -> dict[str, AnswerScript]:
        """The scripts, with decisions, of those who get a grade, in the roster's order."""
        waiting = set(self.matching.waiting)
        everyone = (self.undecided[s.id] for s in self.roster if s.id not in waiting)
        return {
            script.student.id: script
            for script in map(self.decided, everyone)
            if script.submission
            or any(d.mark is not None or d.reading or d.dispute for d in _applying(script))
        }

    @cached_property
    def lapsed(self) -> set[str]:
        """The decisions whose cases no longer arise."""
        applying = {d.case for script in self.scripts.values() for d in _applying(script)}
        asked = {*self.matching.decided, *(case.fingerprint for case in self.matching.cases)}
        asked.update(map(sheet_case, self.sheets_sat))
        return {decision.case for decision in self.ledger.decisions} - applying - asked

    def submission_cases(self) -> tuple[ReviewCase, ...]:
        return tuple(as_review_case(case, self.ledger) for case in self.matching.cases)

    def reading_log(self) -> ReadingLog:
        matching = self.matching
        marked = {id(match.submission) for match in matching.matches}
        asked = (
            case for case in matching.cases if case.kind not in ("stray", "replacement", "moved")
        )
        held = {id(submission) for case in asked for submission in case.submissions} - marked
        return ReadingLog(
            self.handed_in.accounts,
            matching.notes,
            found=matching.found,
            marked=len(matching.matches),
            held=len(held),
        )

    def open_rows(self, result: ClassResult) -> Iterator[Decision]:
        """A row of the decisions file to fill in for each open case."""
        asked = {case.fingerprint: case for case in self.matching.cases}
        parts = {student.student: student.parts for student in result.students}
        for case in result.review:
            row = self.ledger.standing(case.fingerprint)
            own = parts.get(case.student, ())
            worth = next((part.max for part in own if part.label == case.label), None)
            why = case.reason if case.label else _with_choices(case, asked[case.fingerprint])
            if case.pictures:
                why += f" See {', '.join(case.pictures)}."
            shown = {"student": case.student, "part": case.label, "typed": case.typed, "why": why}
            yield structs.replace(row, out_of=worth, **shown)


def _applying(script: AnswerScript) -> Iterator[Decision]:
    return filter(script.is_about, script.decisions)


def as_review_case(case: intake.Case, ledger: Ledger) -> ReviewCase:
    origins = case.sources
    if case.kind in ("other-exam", "undated"):
        origins = list(dict.fromkeys(submission.origin.file for submission in case.submissions))[:3]
    dispute = ledger.standing(case.fingerprint).dispute
    return ReviewCase(
        kind="unreadable-file" if case.kind == "unreadable" else case.kind,
        reason=f"{case.why} The markers differ: it was {dispute}." if dispute else case.why,
        fingerprint=case.fingerprint,
        student=case.students[0] if len(case.students) == 1 and not case.guessed else "",
        source="; ".join(origins),
        concerns=case.students,
        choices=(*case.choices, intake.IGNORE),
        pictures=case.pictures,
    )


def _with_choices(shown: ReviewCase, case: intake.Case) -> str:
    choices = list(shown.choices)
    if case.kind == "conflict":
        for at, submission in enumerate(case.submissions):
            choices[at] += f" (for {submission.origin})"
    elif case.kind == "repeated-page":
        for at, page in enumerate(case.pages):
            choices[at] += f" (for {page.source})"
        choices.insert(-1, f"'{case.pages[-1].id} is ID' to give that one to another student")
    elif case.kind == "stray-page":
        choices[-1:-1] = ["'ID page N'", "an ID alone for extra writing"]
    elif case.kind == "unknown-id":
        choices.insert(-1, "any ID")
    elif case.kind == "unknown":
        choices.insert(-1, "an ID or sheet code")
    asked = f"{shown.reason} Under match, put: {' or '.join(choices)}."
    return f"{where}: {asked}" if (where := shown.source or shown.student) else asked


def nothing_marked(folder: Path) -> QbankError:
    return QbankError(
        f"{folder}: no answers have been marked here yet. Name their files or folders: "
        f"`qbank grade {shell_quoted(folder)} FILE_OR_FOLDER...`."
    )


def open_class_work(
    folder: Path, unamended: Record, journal: Journal, progress: Progress = no_progress
) -> ClassWork:
    record = journal.amendments.applied_to(unamended)
    scheme = MarkScheme(record.blueprint, journal.amendments.void)
    handed_in, scans = read_batches(folder, journal.batches, record, progress)
    issued, ledger, amendments = _issued(record), journal.ledger, journal.amendments
    deadlines = Deadlines(record.exam, amendments.extensions)
    zone = record.exam.due.tzinfo if record.exam.due else None
    after_solutions = AfterSolutions(releases(read_dispatches(folder), journal), zone)
    pile = ScannedPile(scans, record.sheets)
    matching = _matched(record, scheme, handed_in, pile, issued, ledger, deadlines, after_solutions)
    return ClassWork(
        record,
        scheme,
        handed_in,
        issued,
        ledger,
        matching,
        deadlines,
        amendments.adjustments,
        pile,
        after_solutions,
    )


def _issued(record: Record) -> Issued:
    sheets = {sheet.code: sheet.student for sheet in record.sheets}
    dealt = [(s.student, s.code) for s in record.copies if s.student] if record.by_set else []
    keys = {
        sheet.code: {label: value for label, value, _ in numerical_keys(sheet)}
        for sheet in record.sheets
    }
    return Issued(sheets, record.lacking_labels(), SheetKeys(keys), dealt)


def numerical_keys(sheet: IssuedSheet) -> Iterator[tuple[str, float, str]]:
    """The label, value and printed form of each key that is a number."""
    for part in sheet.parts:
        if isinstance(part.value, (int, float)):
            yield part.label, part.value, part.answer


def _matches(ledger: Ledger) -> dict[str, str]:
    return {decision.case: decision.match for decision in ledger.decisions if decision.match}


def _matched(
    record: Record,
    scheme: MarkScheme,
    handed_in: intake.Intake,
    pile: ScannedPile,
    issued: Issued,
    ledger: Ledger,
    deadlines: Deadlines,
    after_solutions: AfterSolutions,
) -> intake.Matching:
    cases = Cases(_matches(ledger))
    sorted_scans, asked = SortedScans(pile, cases), cases.trial()
    if held_back := after_solutions.held_back(sorted_scans.submissions, asked):
        # A scanned paper is one submission, so it is put together again without its new pages.
        asked.decided |= cases.decided
        sorted_scans, cases = SortedScans(pile, asked, held_back), asked
    submissions = (*handed_in.submissions, *sorted_scans.submissions)
    matching = sorted_scans.still_missing(
        match_class(submissions, issued, cases, after_solutions.admitted, sorted_scans.unplaced)
    )
    if rows := handed_in.not_downloaded:
        matching = awaiting_download(matching, rows, Directory(issued.roster), _matches(ledger))
    matching = deadlines.with_cases(matching, _matches(ledger))
    sheets = {sheet.code: sheet for sheet in record.sheets}
    late = LateResubmissions(scheme, sheets, deadlines, by_student(ledger.decisions))
    return late.settled(matching, _matches(ledger))
