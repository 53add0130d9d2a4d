"""All that the marks depend on: the record as amended, the answer files and the decisions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from qbank.errors import QbankError, did_you_mean
from qbank.exams.grading.amendments import labels_in
from qbank.exams.grading.decisions import Decision, by_student, check_mark, student_code
from qbank.exams.grading.decisions_file import load_decisions
from qbank.exams.grading.handed_in import HandedIn, read_kept
from qbank.exams.grading.result import Case
from qbank.exams.grading.scheme import Scheme
from qbank.exams.grading.script import Script
from qbank.exams.grading.state import State
from qbank.exams.intake import submission as intake
from qbank.exams.intake.directory import Directory
from qbank.exams.intake.match import match_submissions
from qbank.exams.record import Record
from qbank.exams.roster import Student


@dataclass(frozen=True)
class Sitting:
    record: Record
    scheme: Scheme
    handed_in: HandedIn
    rows: tuple[Decision, ...]
    """The decisions file as it was read."""

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return self.record.labels()

    @cached_property
    def matching(self) -> intake.Matching:
        sheets = {sheet.code: sheet.student for sheet in self.record.sheets}
        matches = {one.case: one.match for one in self.rows if one.match}
        return match_submissions(
            self.handed_in.intake.submissions, sheets, matches, self.record.lacking_labels()
        )

    @cached_property
    def roster(self) -> tuple[Student, ...]:
        """With numbered versions, whoever has handed something in."""
        if not self.record.by_version:
            return tuple(sheet.student for sheet in self.record.sheets if sheet.student)
        marked = (match.student for match in self.matching.matches)
        return (*marked, *map(Student, self.matching.waiting))

    @cached_property
    def _undecided(self) -> dict[str, Script]:
        """Absent students have a script too, in case the instructor gives them marks."""
        sheets = {sheet.code: sheet for sheet in self.record.sheets}
        absent = set(self.matching.absent)
        return {
            **{
                sheet.student.id: Script(sheet.student, sheet, None)
                for sheet in self.record.sheets
                if sheet.student and sheet.student.id in absent
            },
            **{
                match.student.id: Script(match.student, sheets[match.sheet], match.submission)
                for match in self.matching.matches
            },
        }

    @cached_property
    def decisions(self) -> tuple[Decision, ...]:
        """The rows with anything filled in, checked, and each tied to its case."""
        found: dict[str, Decision] = {}
        for row in filter(lambda one: one.filled, self.rows):
            one = self.tied(row)
            first = found.setdefault(one.case, one)
            if (first.verdict, first.extras) != (one.verdict, one.extras):
                line = first.place.rpartition(", ")[2]
                raise QbankError(f"{row.place}: It decides the same case as {line}. Keep only one.")
        for case in self.submission_cases():
            if (row := found.get(case.fingerprint, Decision())).match:
                raise QbankError(
                    f"{row.place}: '{row.match}' does not settle this case."
                    f"{did_you_mean(row.match, case.choices)} Try {' or '.join(case.choices)}."
                )
        return tuple(found.values())

    def tied(self, row: Decision) -> Decision:
        """A row added by hand is about the answer as it stands when the row is first read."""
        try:
            return self._tied(row)
        except QbankError as error:
            raise QbankError(f"{row.place}: {error}") from error

    def _tied(self, row: Decision) -> Decision:
        if row.case:
            self._check_not_copied(row)
            return row
        script = self.script_of(row.student)
        label, *others = labels_in(row.part, self.labels)
        if others:
            raise QbankError(f"Question {row.part} has several parts. Name one, such as {label}.")
        worth = self.worth(script, label)
        if row.mark is not None:
            check_mark(row.mark, row.out_of or worth)
        about = {"student": script.student.id, "part": label, "typed": script.typed(label)}
        return replace(row, case=script.case(label), out_of=row.out_of or worth, **about)

    def _check_not_copied(self, row: Decision) -> None:
        """A row copied as a pattern for another student would silently decide the first again."""
        if not row.label:
            return
        named = self._people.exactly(row.student) | self._people.loosely(row.student)
        other_student = named and row.whose not in map(student_code, named)
        if other_student or (row.part.lower() in self.labels and row.part.lower() != row.label):
            raise QbankError(
                "Its case code belongs to another student or part. In a row that you add, leave "
                "the case empty."
            )
        if row.mark is not None and row.out_of is None:
            raise QbankError("Its 'out of' is empty. Put back what the part is worth.")

    @cached_property
    def _people(self) -> Directory:
        return Directory(self.roster)

    def script_of(self, student: str) -> Script:
        """By any ID or the name, and without the decisions."""
        people = self._people
        found = people.exactly(student) or people.loosely(student) or people.named(student)
        if len(found) != 1:
            close = did_you_mean(student, people.students)
            raise QbankError(f"'{student}' fits {len(found) or 'no'} students.{close}")
        if (who := min(found)) not in self._undecided:
            raise QbankError(f"{who}'s submission awaits review. Settle which it is first.")
        return self._undecided[who]

    def worth(self, script: Script, label: str) -> Fraction:
        for at, keyed in enumerate(self.scheme.blueprint.keyed(script.sheet.dealt)):
            for part in self.scheme.worth(at, keyed):
                if part.label == label:
                    return part.marks
        raise QbankError(f"{script.student.id}'s sheet has no part {label}.")

    @cached_property
    def _by_student(self) -> dict[str, list[Decision]]:
        return by_student(self.decisions)

    def decided(self, script: Script) -> Script:
        mine = self._by_student.get(student_code(script.student.id), ())
        return Script(script.student, script.sheet, script.submission, tuple(mine))

    @cached_property
    def scripts(self) -> dict[str, Script]:
        """Of those who get a grade, in the roster's order."""
        everyone = (self._undecided.get(student.id) for student in self.roster)
        return {
            script.student.id: script
            for script in map(self.decided, filter(None, everyone))
            if script.submission
            or any(one.mark is not None or one.reading for one in _applying(script))
        }

    @cached_property
    def lapsed(self) -> set[str]:
        """The decisions whose cases no longer arise."""
        applying = {one.case for script in self.scripts.values() for one in _applying(script)}
        asked = {*self.matching.decided, *(case.fingerprint for case in self.matching.cases)}
        return {one.case for one in self.decisions} - applying - asked

    def submission_cases(self) -> tuple[Case, ...]:
        return tuple(map(_case, self.matching.cases))

    def with_open(self, cases: Iterable[Case]) -> list[Decision]:
        """The rows of the decisions file: one to fill in for each open case, then the rest."""
        decided = {one.case: one for one in self.decisions}
        asked = {case.fingerprint: case for case in self.matching.cases}
        rows = []
        for case in cases:
            row = decided.pop(case.fingerprint, Decision(case.fingerprint))
            worth = self.worth(self.scripts[case.student], case.label) if case.label else None
            why = case.reason if case.label else _with_choices(asked[case.fingerprint])
            shown = {"student": case.student, "part": case.label, "typed": case.typed, "why": why}
            rows.append(replace(row, out_of=worth, **shown))
        return [*rows, *decided.values()]


def _applying(script: Script) -> Iterator[Decision]:
    return (one for one in script.decisions if one.case == script.case(one.label))


def _case(case: intake.Case) -> Case:
    return Case(
        kind="unreadable-file" if case.kind == "unreadable" else case.kind,
        reason=case.why,
        fingerprint=case.fingerprint,
        student=case.students[0] if len(case.students) == 1 else "",
        source="; ".join(str(one.origin) for one in case.submissions),
        concerns=case.students,
        choices=(*case.choices, intake.IGNORE),
    )


def _with_choices(case: intake.Case) -> str:
    shown = _case(case)
    choices = list(shown.choices)
    if case.kind == "conflict":
        for at, one in enumerate(case.submissions):
            choices[at] += f" (for {one.origin})"
    elif case.kind == "unknown":
        choices.insert(-1, "an ID or sheet code")
    return f"{shown.source}: {shown.reason} Under match, put: {' or '.join(choices)}."


def open_sitting(folder: Path, issued: Record, state: State) -> Sitting:
    if not state.files:
        raise QbankError(
            f"{folder}: no answers have been marked here yet. Name their files or folders: "
            f"`qbank grade {folder} FILE_OR_FOLDER...`."
        )
    record = state.amendments.applied_to(issued)
    handed_in = read_kept(folder, state.files, record)
    scheme = Scheme(record.blueprint, state.amendments.void)
    return Sitting(record, scheme, handed_in, load_decisions(folder))
