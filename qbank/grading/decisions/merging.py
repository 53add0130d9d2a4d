"""Taking what people wrote in decisions files and files of marks into the ledger."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction

from msgspec.structs import replace

from qbank.errors import QbankError, did_you_mean
from qbank.grading.amendments import labels_in
from qbank.grading.class_work import ClassWork
from qbank.grading.decisions.decision import (
    Decision,
    answer_case,
    check_mark,
    read_mark,
    student_code,
)
from qbank.grading.decisions.decisions_file import DecisionsFile
from qbank.grading.decisions.ledger import Ledger, Revision, StudentPart, revision
from qbank.grading.decisions.marks_file import GivenMark, MarksFile
from qbank.grading.decisions.sheets_sat import with_sheets_sat
from qbank.grading.mark_sheet import AnswerScript
from qbank.grading.scheme import total
from qbank.grading.store import GRADEBOOKS
from qbank.solver.numbers import rounded
from qbank.submissions.scanned import BLANK
from qbank.submissions.submission import Case
from qbank.tables.csv_out import printed


def with_files(work: ClassWork, files: Sequence[DecisionsFile]) -> ClassWork:
    """The work with every edit in these files. A faulty row is an error that names its line."""
    ledger = work.ledger
    # Whose a submission is comes first, since the other rows are about its answers.
    matches = [
        each
        for file in files
        for each in ledger.edits([*filter(_is_a_match, file.rows)], file.stamp, file.source)
    ]
    work = work.deciding(matches)
    _check_matches(work.matching.cases, work.ledger, files)
    edits: list[Revision] = []
    for file in files:
        rows = (_tied(work, row) for row in file.rows if row.case or row.filled)
        answers = [row for row in _distinct(rows) if not _is_a_match(row)]
        edits += ledger.edits(answers, file.stamp, file.source)
        _check_readings(work, edits, answers)
    marking = any(each.decision.settles and not each.source for each in (*matches, *edits))
    for file in files:
        if not file.source:
            edits += ledger.deletions(file.rows, file.stamp, doubtful=marking)
    return work.deciding(edits)


def with_marks(work: ClassWork, file: MarksFile, source: str, *, current: bool) -> ClassWork:
    """The work with a file's marks. `current` says that a gradebook is the last run's own."""
    work = with_sheets_sat(work, file.marks, source)
    rows, stale = [], []
    for mark, row in _decisions(work, file.marks, source):
        # A copy of a gradebook differs from the marks wherever they have changed since.
        if mark.in_gradebook and not current and not _awaited(work, row):
            stale.append(row)
        else:
            rows.append(row)
    ledger, rows = work.ledger, _distinct(rows)
    scanned = [revision(row, (), source) for row in rows if _scanned_since(work, row, source)]
    given = ledger.marks(
        _on_todays_scale(ledger, rows, source), source, has_comments=file.has_comments
    )
    # Only a gradebook's changed cells are read, so it cannot be compared with its earlier self.
    gone = () if file.is_gradebook else ledger.withdrawals(rows, _parts(work, file.empty), source)
    return work.deciding([*scanned, *given, *gone, *ledger.proposals(stale, source)])


def _on_todays_scale(ledger: Ledger, rows: Sequence[Decision], source: str) -> list[Decision]:
    """The rows, less those of a part whose marks this file gave before its worth was amended.

    Those marks keep their share. A new mark beside them could be out of either, so it is refused.
    """
    repeated: dict[str, tuple[Decision, Decision]] = {}
    changed: set[str] = set()
    for row in rows:
        history = ledger.history(row.case)
        own = [each.decision for each in history if each.source == source and not each.proposed]
        if not own or own[-1].mark != row.mark:
            changed.add(row.label)
        elif (
            row.mark
            and own[-1].out_of != row.out_of
            and own[-1].verdict == ledger.standing(row.case).verdict
        ):
            repeated.setdefault(row.label, (row, own[-1]))
    for label, (row, old) in repeated.items():
        if label in changed:
            was, now = (printed(each.out_of or 0) for each in (old, row))
            raise QbankError(
                f"{row.place}: This mark was given when {label} was out of {was}, and it is now "
                f"out of {now}. Put all of that part's marks out of {now}, or leave out those "
                "that were given before, which keep their share."
            )
    return [row for row in rows if row.label not in repeated]


def _parts(work: ClassWork, cells: Sequence[GivenMark]) -> Iterator[StudentPart]:
    """The parts that these cells stand for. An empty cell may be about nobody in this class."""
    for cell in cells:
        people = work.people
        named = people.exactly(cell.student) or people.loosely(cell.student)
        named = named or people.named(cell.student)
        if len(named) == 1:
            with suppress(QbankError):
                labels = labels_in(cell.part, work.record)
                yield from ((student_code(min(named)), label) for label in labels)


def _scanned_since(work: ClassWork, row: Decision, source: str) -> bool:
    """Whether this file gave the mark before the answer's scan was placed.

    The marker had the paper itself, so the mark holds. A 0 may only have meant that it was missing.
    """
    script = work.undecided[row.student]
    if not (row.mark and script.box(row.label)) or work.ledger.history(row.case):
        return False
    sheets = work.record.sheets if work.record.by_set else (script.sheet,)
    unseen = (answer_case(row.student, row.label, sheet.code, "") for sheet in sheets)
    earlier = (each for case in unseen for each in work.ledger.latest(case))
    return any(each.source == source and each.decision.verdict == row.verdict for each in earlier)


def _awaited(work: ClassWork, row: Decision) -> bool:
    """Whether this mark was typed into the current gradebook, or is for an unmarked essay."""
    latest = work.ledger.latest(row.case)
    if not latest:
        return row.label in work.record.written_labels() and bool(row.mark)
    edited = (each for each in latest if each.proposed and each.source in GRADEBOOKS)
    return any(each.decision.verdict == row.verdict for each in edited)


def with_proposals(
    work: ClassWork, marks: Sequence[GivenMark], source: str
) -> tuple[ClassWork, list[str]]:
    """Marks that were typed into the gradebook go to review, rather than being overwritten.

    Also returns what is wrong with each cell that is no mark.
    """
    rows, faults = [], []
    for mark in marks:
        try:
            rows.append(_decision(work, mark))
        except QbankError as error:
            faults.append(str(error))
    return work.deciding(list(work.ledger.proposals(rows, source))), faults


def _is_a_match(row: Decision) -> bool:
    return bool(row.case) and not row.label


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except QbankError as error:
        raise QbankError(f"{place}: {error}") from error


def _distinct(rows: Iterable[Decision]) -> list[Decision]:
    """One row for each case. A filled row outranks the open one that it may have been added to."""
    found: dict[str, Decision] = {}
    for row in rows:
        first = found.setdefault(row.case, row)
        if not first.filled:
            found[row.case] = replace(row, revisions=first.revisions)
        elif row.filled and first.content != row.content:
            line = first.place.rpartition(", ")[2]
            raise QbankError(f"{row.place}: It decides the same case as {line}. Keep only one.")
    return list(found.values())


def _check_matches(cases: Sequence[Case], ledger: Ledger, files: Sequence[DecisionsFile]) -> None:
    unsettled = {case.fingerprint: case for case in cases}
    for row in (row for file in files for row in file.rows if row.match):
        if (case := unsettled.get(row.case)) and ledger.standing(row.case).match == row.match:
            choices = (*case.choices, "ignore")
            raise QbankError(
                f"{row.place}: '{row.match}' does not settle this case."
                f"{did_you_mean(row.match, choices)} Try {' or '.join(choices)}."
            )


def _tied(work: ClassWork, row: Decision) -> Decision:
    """A row added by hand is about the answer as it stands when the row is first read."""
    with _at(row.place):
        if row.case:
            _check_not_copied(work, row)
            return row
        script, label = _subject(work, row.student, row.part)
        worth = row.out_of or work.worth(script, label)
        if row.mark is not None:
            check_mark(row.mark, worth)
        about = {"student": script.student.id, "part": label, "typed": script.typed(label)}
        return replace(row, case=script.case(label), out_of=worth, **about)


def _subject(work: ClassWork, student: str, part: str) -> tuple[AnswerScript, str]:
    script = work.script_of(student, waiting=True)
    label, *others = labels_in(part, work.record)
    if others:
        raise QbankError(f"Question {part} has several parts. Name one, such as {label}.")
    return script, label


def _decisions(
    work: ClassWork, marks: Sequence[GivenMark], source: str
) -> list[tuple[GivenMark, Decision]]:
    """A decision for each part that the marks speak of, with the mark that it came from."""
    found, wholes = [], []
    for given in marks:
        with _at(given.place):
            labels = labels_in(given.part, work.record)
        if len(labels) == 1:
            found.append((given, _decision(work, given)))
        else:
            wholes.append((given, labels))
    by_case = {row.case: row for _, row in found}
    totals = _Totals(work, source)
    # Sub-questions come before questions, so that a total is checked against what it adds up.
    for given, labels in sorted(wholes, key=lambda pair: len(pair[1])):
        with _at(given.place):
            rows = totals.shared_out(given, labels, by_case)
        by_case |= {row.case: row for row in rows}
        found += [(given, row) for row in rows]
    totals.check_one_scale()
    return found


class _Totals:
    """Reads a file's marks for whole questions.

    A total that the file gave before stays out of what the question was worth then, even if a part
    has since been voided. A new total is out of what the question is worth now.
    """

    def __init__(self, work: ClassWork, source: str) -> None:
        self._work = work
        own = (r.decision for r in work.ledger.revisions if r.source == source and not r.proposed)
        self._earlier = {(decision.whose, decision.label): decision for decision in own}
        self._with_new_totals: set[tuple[str, ...]] = set()
        self._on_an_old_scale: dict[tuple[str, ...], tuple[GivenMark, Fraction, Fraction]] = {}

    def shared_out(
        self, given: GivenMark, labels: Sequence[str], by_case: Mapping[str, Decision]
    ) -> list[Decision]:
        """One mark for several parts, shared by their worth among those not in `by_case`."""
        script = self._work.script_of(given.student, waiting=True)
        cases = {label: script.case(label) for label in labels}
        rows = {label: by_case[case] for label, case in cases.items() if case in by_case}
        marked = {label: row.mark or Fraction(0) for label, row in rows.items()}
        worth = self._scale(given, script, labels, marked)
        out_of = total(worth.values())
        mark = min(read_mark(given.mark, out_of), out_of)
        own = total(marked[label] for label in worth if label in marked)
        rest = [label for label in worth if label not in marked]
        left, room = mark - own, total(worth[label] for label in rest)
        if not 0 <= rounded(left, 2) <= rounded(room, 2):
            raise QbankError(
                f"{given.part} is given {printed(mark)}, but other marks in the file give its "
                f"parts {printed(own)}. Correct one of them, or leave out the total."
            )
        share = min(max(left, Fraction(0)) / room, Fraction(1)) if room else Fraction(0)
        note = f"A share of the {printed(mark)} out of {printed(out_of)} given for {given.part}."
        note = note if len(worth) > 1 and mark else ""
        return [
            Decision(
                *(cases[label], script.student.id, label, script.typed(label)),
                reading=_reading(given, script, label),
                mark=worth[label] * share,
                out_of=worth[label],
                comment=f"{given.comment} {note}".strip() if label == rest[0] else note,
                place=given.place,
            )
            for label in rest
        ]

    def check_one_scale(self) -> None:
        """Refuse a new total beside those on an old scale, since it could be out of either."""
        for labels, (given, was, now) in self._on_an_old_scale.items():
            if labels in self._with_new_totals:
                raise QbankError(
                    f"{given.place}: This mark was given when {given.part} was out of "
                    f"{printed(was)}, and it is now out of {printed(now)}, so the file's new or "
                    f"changed marks for {given.part} could be out of either. Give those out of "
                    f"{printed(now)}, and leave out the rows that were given before, which keep "
                    "their share. Or give that question's marks part by part."
                )

    def _scale(
        self,
        given: GivenMark,
        script: AnswerScript,
        labels: Sequence[str],
        marked: Mapping[str, Fraction],
    ) -> dict[str, Fraction]:
        """The worth of each part that the total covers. `marked` have marks of their own."""
        work, mark = self._work, read_mark(given.mark)
        slots, frozen = dict.fromkeys(map(work.record.slot_of, labels)), script.sheet.questions
        parts = [p for at in slots for p in work.scheme.worth(at, frozen) if p.label in labels]
        live = [part for part in parts if not part.void] or parts
        today = {part.label: part.marks for part in live}
        whose = student_code(script.student.id)
        earlier = {
            part.label: (old.mark, old.out_of)
            for part in parts
            if (old := self._earlier.get((whose, part.label)))
            if old.mark is not None and old.out_of is not None
        }
        without_void = {label: each for label, each in earlier.items() if label in today}
        repeated = next((e for e in (earlier, without_void) if _adds_up(mark, e, marked)), None)
        if repeated is None:
            if mark:
                self._with_new_totals.add(tuple(labels))
            return today
        then = {label: out_of for label, (_, out_of) in repeated.items()}
        if not any(score for label, (score, _) in repeated.items() if label not in marked):
            # Nothing is shared out, which reads the same on any scale.
            return then if then.keys() >= today.keys() else today
        was, now = total(then.values()), total(today.values())
        if was != now:
            self._on_an_old_scale.setdefault(tuple(labels), (given, was, now))
        return then


def _adds_up(
    mark: Fraction, earlier: Mapping[str, tuple[Fraction, Fraction]], marked: Mapping[str, Fraction]
) -> bool:
    """Whether this total gave the `earlier` marks, each of which is paired with its maximum."""
    scores = {label: score for label, (score, _) in earlier.items()}
    shared = (pair for label, pair in earlier.items() if label not in marked)
    return (
        all(marked.get(label, score) == score for label, score in scores.items())
        and len({score / out_of for score, out_of in shared if out_of}) <= 1
        and rounded(total(scores.values()), 2) == rounded(mark, 2)
    )


def _decision(work: ClassWork, given: GivenMark) -> Decision:
    with _at(given.place):
        script, label = _subject(work, given.student, given.part)
        part = work.part(script, label)
        if given.mark == part.answer and re.search(r"\.\d{3}", given.mark):
            raise QbankError(
                f"{given.mark} is the answer to {label}, not a mark. Give a file of answers "
                "without --marks."
            )
        mark = read_mark(given.mark, part.marks)
    return Decision(
        *(script.case(label), script.student.id, label, script.typed(label)),
        reading=_reading(given, script, label),
        mark=mark,
        out_of=part.marks,
        comment=given.comment,
        place=given.place,
    )


def _reading(given: GivenMark, script: AnswerScript, label: str) -> str:
    """A dash says that the answer is blank, unless a file shows it."""
    return BLANK if given.blank and not script.shows(label) else ""


def _check_not_copied(work: ClassWork, row: Decision) -> None:
    """A row copied as a pattern for another student would silently decide the first again."""
    if not (row.label and row.filled):
        return
    named = work.people.exactly(row.student) | work.people.loosely(row.student)
    other_student = named and row.whose not in map(student_code, named)
    if other_student or (row.part.lower() in work.labels and row.part.lower() != row.label):
        raise QbankError(
            "Its case code belongs to another student or part. In a row that you add, leave the "
            "case empty."
        )
    if row.mark is not None and row.out_of is None:
        raise QbankError("Its 'out of' is empty. Put back what the part is worth.")


def _check_readings(work: ClassWork, edits: Sequence[Revision], rows: Sequence[Decision]) -> None:
    """A new reading must be one that can be marked, and that no spreadsheet has altered."""
    edited = {each.decision.case for each in edits}
    scripts = {student_code(who): script for who, script in work.undecided.items()}
    for row in rows:
        script = scripts.get(row.whose)
        if row.reading and row.case in edited and script and script.is_about(row):
            with _at(row.place):
                key = work.part(script, row.label).answer
                _check_has_its_point(row.reading, f"{script.typed(row.label)} {key}")
                work.marked(script.deciding(row), row.label)


def _check_has_its_point(reading: str, near: str) -> None:
    """Where the point separates thousands, a spreadsheet turns 0.873 into 873.

    `near` is text that holds the numbers which the reading is likely to have been.
    """
    for number in re.findall(r"-?\d*[.,]\d{3}(?!\d)", near):
        digits = str(int(re.sub("[.,]", "", number)))
        if reading == digits != "0" and not re.search(rf"(?<![\d.,]){digits}(?![\d.,])", near):
            raise QbankError(
                f"'{reading}' may be {number} with its point dropped by a spreadsheet. Type it "
                f"after an apostrophe, as '{number}, or as {reading}.0 if that is meant."
            )
