"""The set or version that each student sat, where a file of marks says so."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from qbank.errors import QbankError
from qbank.grading.class_work import ClassWork
from qbank.grading.decisions.decision import Decision, sheet_case
from qbank.grading.decisions.ledger import Revision, revision
from qbank.grading.decisions.marks_file import GivenMark
from qbank.grading.mark_sheet import AnswerScript
from qbank.submissions.match.identify import shared_sheet_named
from qbank.tables.headers import fold
from qbank.words import listed


def with_sheets_sat(work: ClassWork, marks: Sequence[GivenMark], source: str) -> ClassWork:
    """The work with each student on the sheet that their rows name."""
    if not (work.record.by_set or work.record.by_version):
        _check_personal_sheets(work, marks)
        return work
    codes = [sheet.code for sheet in work.record.sheets]
    # A gradebook's column only repeats what was known when it was written.
    rows = {(mark.student, mark.sheet): mark.place for mark in marks if not mark.in_gradebook}
    stated: dict[str, str] = {}
    revisions: list[Revision] = []
    for (student, sheet), place in rows.items():
        if not sheet:
            continue
        try:
            code = shared_sheet_named(sheet, codes)
            if not code:
                raise QbankError(f"No sheet has the code '{sheet}'. Give {listed(codes, 12)}.")
            who = _student(work, student)
            if stated.setdefault(who, code) != code:
                raise QbankError(f"An earlier line has {who} on {stated[who]}, not {code}.")
            revisions += _moved(work, who, code, source)
        except QbankError as error:
            raise QbankError(f"{place}: {error}") from error
    for mark in marks:
        if work.record.by_version and not mark.in_gradebook:
            who = _student(work, mark.student)
            if who not in stated and who not in work.people.students:
                raise QbankError(
                    f"{mark.place}: Nothing says which version {who} sat. Check the ID, or add a "
                    "column headed 'version'."
                )
    return work.deciding(revisions)


def _check_personal_sheets(work: ClassWork, marks: Sequence[GivenMark]) -> None:
    """Refuse a row whose student and sheet code disagree, since either could be the slip."""
    rows = {(mark.student, mark.sheet): mark.place for mark in marks if not mark.in_gradebook}
    issued = {copy.owner: copy.code for copy in work.record.copies}
    owners = {fold(code): who for who, code in issued.items()}
    for (student, sheet), place in rows.items():
        if fold(sheet) in ("", fold(student)):  # A row with no ID is known by its code alone.
            continue
        try:
            who = _student(work, student)
        except QbankError as error:
            raise QbankError(f"{place}: {error}") from error
        # The answers may have been marked on a classmate's sheet, after a swap.
        code = fold(sheet).replace("-", "")
        if code not in map(fold, (issued[who], work.undecided[who].sheet.code)):
            owner = owners.get(code)
            whose = f"{owner}'s" if owner else "no sheet of this exam"
            raise QbankError(
                f"{place}: It has {who} on sheet '{sheet}', which is {whose}. {who} was issued "
                f"{issued[who]}. Correct the ID or the code, or empty that cell if the marks "
                f"are {who}'s."
            )


def _student(work: ClassWork, text: str) -> str:
    """The student's ID. Numbered versions have no roster, so a new ID is a new student."""
    people = work.people
    known = people.exactly(text) or people.loosely(text) or people.named(text)
    return text if text and work.record.by_version and not known else people.only(text)


def _moved(work: ClassWork, who: str, code: str, source: str) -> Iterator[Revision]:
    """The decision that puts a student on this sheet, unless they are on it already."""
    script = work.undecided.get(who)
    if script and script.sheet.code == code:
        return
    if script and script.submission:
        # The blank class table names the set that was dealt, which is no claim about what was sat.
        if any(copy.owner == who and copy.code == code for copy in work.record.copies):
            return
        raise QbankError(
            f"It has {who} on {code}, but their answers in {script.submission.origin} are marked "
            f"on {script.sheet.code}. Correct one of them."
        )
    latest = work.ledger.latest(sheet_case(who))
    for earlier in latest:
        if earlier.decision.match and earlier.source not in ("", source):
            raise QbankError(
                f"It has {who} on {code}, but {earlier.source} had {earlier.decision.match}. "
                "Correct this file, or correct that one and give it again."
            )
    why = "The sheet that this student sat."
    decision = Decision(sheet_case(who), who, why=why, match=code)
    yield revision(decision, (each.id for each in latest), source)
    if script:
        sheet = next(sheet for sheet in work.record.sheets if sheet.code == code)
        yield from _carried_over(work, script, replace(script, sheet=sheet))


def _carried_over(work: ClassWork, old: AnswerScript, new: AnswerScript) -> Iterator[Revision]:
    """Earlier marks were given to the same answer book, so they follow it to the right sheet.

    Where the two sheets divide a question differently, its marks go to review instead.
    """
    for at in range(len(old.sheet.questions)):
        before, after = (
            {part.label: part.marks for part in work.scheme.worth(at, script.sheet.questions)}
            for script in (old, new)
        )
        if before != after:
            continue
        for label in after:
            case = new.case(label)
            replaced = [each.id for each in work.ledger.latest(case)]
            for each in work.ledger.latest(old.case(label)):
                moved = structs.replace(each.decision, case=case)
                yield revision(moved, replaced, each.source, proposed=each.proposed)
