"""Issuing an exam, or adding to one.

Files are drafted out of sight, then the record is made durable, and only then do the files move
into place. So bad input leaves nothing behind, and a rerun finishes a run that was killed.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from qbank.errors import QbankError, did_you_mean
from qbank.exams.amend import corrections, differences, listed
from qbank.exams.deal import deal_class
from qbank.exams.plan import advice, plan_exam
from qbank.exams.printing.handouts import EXAM_AS_ISSUED, FORMATS, Handouts
from qbank.exams.printing.large_print import LARGE_COPY, with_large_print
from qbank.exams.printing.paper import read_logo
from qbank.exams.record import (
    INSTRUCTOR,
    LOCK,
    RECORD,
    Record,
    check_columns,
    load_record,
    locked,
    save_record,
)
from qbank.exams.roster import Student, read_roster, roster_advice
from qbank.exams.sets import dealt_along, set_codes
from qbank.exams.sheet import IssuedSheet
from qbank.exams.spec.exam import ExamFile
from qbank.exams.spec.exam_file import read_exam
from qbank.questions.template.bank import Bank
from qbank.words import counted, shell_quoted
from qbank.workers import Progress, Workers, no_progress

MOST_SHEETS = 50_000


@dataclass(frozen=True)
class Issue:
    """What one run of `generate` did. Paths are relative to the exam's folder."""

    record: Record
    added: int
    """How many sheets are new."""
    written: tuple[Path, ...]
    restored: tuple[Path, ...]
    """The files of `written` that had been issued before and were missing."""
    notes: tuple[str, ...]


def generate(
    exam: str | Path,
    out: Path,
    *,
    roster: Path | None = None,
    versions: int | None = None,
    sets: int | None = None,
    formats: Sequence[str] = (),
    solutions: Sequence[str] = (),
    large_print: Sequence[str] = (),
    bank: Bank | None = None,
    progress: Progress = no_progress,
) -> Issue:
    """Issue a sheet to each student on the roster, or so many numbered versions, who lack one.

    With `sets`, the roster shares that many sheets. `large_print` names students who need it.

    `exam` is a file or a ready paper's name. `formats` add to those already issued, and are PDF
    if there are none; `solutions` are further formats for the worked solutions. `bank` is by
    default the built-in questions and those beside the exam file.
    """
    file = read_exam(exam)
    ready_paper = "" if Path(exam).is_file() else str(exam)
    bank = bank or Bank(Path(file.place).parent)
    everyone = _everyone(roster, versions)
    if sets is not None and roster is None:
        raise QbankError("--sets deals sets along a class list. Give --roster, not --versions.")
    for name in (*formats, *solutions):
        if name not in FORMATS:
            raise QbankError(f"There is no format '{name}'.{did_you_mean(name, FORMATS)}")
    with _drafts_in(out) as drafts, Workers() as workers:
        if (out / RECORD).exists():
            before = load_record(out)
            everyone = _under_issued_ids(before, everyone)
            notes = [*_roster_notes(before, everyone), *_template_notes(before, bank)]
            if not ready_paper or ready_paper != before.ready_paper:
                _check_unchanged(before, file, out)
            elif differences(before.exam, file.exam):
                notes.append(
                    f"The ready paper '{ready_paper}' has changed since this exam was issued. "
                    "Every sheet, even a late one, is of the paper as it was then."
                )
        else:
            before = Record(
                plan_exam(file, bank), file.text, read_logo(file), (), (), (), ready_paper
            )
            notes = list(advice(file, before.blueprint, bank))
            notes += roster_advice([each for each in everyone if isinstance(each, Student)])
        newcomers = _newcomers(before, everyone, out)
        _check_sets(before, sets, out)
        kept = _with_new_details(before.sheets, everyone)
        now = replace(before, sheets=kept).copies
        if changed := sum(old != new for old, new in zip(before.copies, now, strict=True)):
            notes.append(f"Students whose roster details, such as emails, were updated: {changed}.")
        if sets or before.by_set:
            codes = [] if kept else set_codes(sets or 0, len(newcomers))
            sheets = kept or deal_class(before.blueprint, codes, (), progress, workers)
            sheets = dealt_along(sheets, [each for each in newcomers if isinstance(each, Student)])
        else:
            sheets = kept + deal_class(before.blueprint, newcomers, kept, progress, workers)
        record = replace(_with_formats(before, formats, solutions), sheets=sheets)
        record = with_large_print(record, before, large_print)
        check_columns(record, file.place)
        issued = set(Handouts(before, out, drafts).paths()) if before.sheets else set()
        handouts = Handouts(record, out, drafts)
        missing = _missing(out, handouts.paths(), issued)
        record = handouts.draft(set(missing), progress, workers)
        if record != before:
            save_record(out, record)
        for path in missing:
            (out / path).parent.mkdir(exist_ok=True)
            (drafts / path).replace(out / path)
    notes += [
        f"Print {out / path} apart, as no print file has it."
        for path in missing
        if path.name.endswith(LARGE_COPY)
    ]
    if lost := handouts.without_codes:
        others = f" and {counted(len(lost) - 1, 'other')}" if len(lost) > 1 else ""
        notes.append(
            f"Restored without page codes: {out / lost[0]}{others}. The boxes have moved since the "
            "exam was issued, and no print file has the first printing. Copies printed earlier "
            "can still be scanned, but answers on new ones must be typed."
        )
    restored = tuple(path for path in missing if path in issued)
    return Issue(record, len(newcomers), tuple(missing), restored, tuple(notes))


def _everyone(roster: Path | None, versions: int | None) -> Sequence[Student | str]:
    if (roster is None) == (versions is None):
        raise QbankError("Give either a roster or a number of versions.")
    students = read_roster(roster) if roster else ()
    if not 0 < (count := versions or len(students)) <= MOST_SHEETS:
        raise QbankError(f"An exam has 1 to {MOST_SHEETS:,} sheets, and this would have {count:,}.")
    return students or [f"V{number:03}" for number in range(1, count + 1)]


def _with_formats(record: Record, formats: Sequence[str], solutions: Sequence[str]) -> Record:
    formats = tuple(dict.fromkeys([*record.formats, *formats])) or ("pdf",)
    solutions = [*record.solutions, *solutions, *(FORMATS[name].solutions_as for name in formats)]
    return replace(record, formats=formats, solutions=tuple(dict.fromkeys(solutions)))


@contextmanager
def _drafts_in(out: Path) -> Iterator[Path]:
    """Lock the folder. If nothing gets issued, whatever was made for the lock goes too."""
    made = [path for path in (out / INSTRUCTOR, out, *out.parents) if not path.exists()]
    drafts = out / INSTRUCTOR / ".drafts"
    drafts.parent.mkdir(parents=True, exist_ok=True)
    ours = False
    try:
        with locked(out, issued=False):
            ours = True
            shutil.rmtree(drafts, ignore_errors=True)
            try:
                yield drafts
            finally:
                shutil.rmtree(drafts, ignore_errors=True)
    finally:
        if ours and not (out / RECORD).exists():
            with suppress(OSError):
                (out / LOCK).unlink(missing_ok=True)
                for folder in made:
                    folder.rmdir()


def _missing(out: Path, paths: Sequence[Path], issued: set[Path]) -> list[Path]:
    # A power cut can leave a file that had just been moved into place empty.
    there = {path for path in paths if (out / path).exists() and (out / path).stat().st_size}
    if in_the_way := sorted(there - issued):
        raise QbankError(
            f"{out / in_the_way[0]}: this file is in the way, and the exam's record ({RECORD}) "
            "does not account for it. Move it, or choose another folder with --out."
        )
    return [path for path in paths if path not in there]


def _check_unchanged(record: Record, file: ExamFile, out: Path) -> None:
    if found := differences(record.exam, file.exam):
        regrade = ""
        if all(difference.amendable for difference in found):
            command = f"qbank grade {shell_quoted(out)} ANSWERS --exam {shell_quoted(file.place)}"
            regrade = f"- To mark with these changes: {command}\n"
        raise QbankError(
            f"{file.place} differs from the exam that was issued in {out}:{listed(found)}"
            "Issued sheets never change, so nothing was written.\n"
            f"{regrade}"
            "- To print the changed exam, choose a new folder with --out.\n"
            f"- To add students to the exam as issued, generate from {out / EXAM_AS_ISSUED}"
        )


def _check_sets(record: Record, sets: int | None, out: Path) -> None:
    issued = len(record.sheets) if record.by_set else None
    if record.sheets and sets not in (None, issued):
        how = f"with --sets {issued}" if issued else "without --sets"
        raise QbankError(
            f"{out}: this exam was issued {how}. Add to it {how}, or choose a new folder with "
            "--out."
        )


def _under_issued_ids(record: Record, everyone: Sequence[Student | str]) -> list[Student | str]:
    """Format 1 records kept the `#` that Brightspace puts before each ID."""
    issued = {sheet.owner for sheet in record.copies}
    return [
        structs.replace(owner, id=f"#{owner.id}")
        if isinstance(owner, Student) and f"#{owner.id}" in issued
        else owner
        for owner in everyone
    ]


def _newcomers(record: Record, everyone: Sequence[Student | str], out: Path) -> list[Student | str]:
    if record.sheets and record.by_version != isinstance(everyone[0], str):
        how = "--versions" if record.by_version else "--roster"
        raise QbankError(
            f"{out}: this exam was issued with {how}. Add to it with {how}, or choose a new "
            "folder with --out."
        )
    wanted = {owner if isinstance(owner, str) else owner.id: owner for owner in everyone}
    issued = {sheet.owner for sheet in record.copies}
    unlisted = {id.casefold().lstrip("0"): id for id in issued - wanted.keys()}
    for id in wanted:
        if id not in issued and (twin := unlisted.get(id.casefold().lstrip("0"))):
            raise QbankError(
                f"The roster has '{id}', and {out} already has a sheet for '{twin}'. If they are "
                "one student, write the ID as it was; if they are two, list both."
            )
    return [owner for id, owner in wanted.items() if id not in issued]


def _with_new_details(
    sheets: Sequence[IssuedSheet], everyone: Sequence[Student | str]
) -> tuple[IssuedSheet, ...]:
    """The sheets, with the roster's latest unprinted columns, which matching and uploads use."""
    columns = {student.id: student.columns for student in everyone if isinstance(student, Student)}

    def updated(student: Student) -> Student:
        old, new = student.columns, columns.get(student.id, {})
        merged = old | {heading: text or old.get(heading, "") for heading, text in new.items()}
        return structs.replace(student, columns=merged)

    return tuple(
        structs.replace(
            sheet,
            student=sheet.student and updated(sheet.student),
            shared_by=tuple(map(updated, sheet.shared_by)),
        )
        for sheet in sheets
    )


def _roster_notes(record: Record, everyone: Sequence[Student | str]) -> Iterator[str]:
    names = {student.id: student.name for student in everyone if isinstance(student, Student)}
    for sheet in record.copies:
        if sheet.student and names.get(sheet.owner, "") not in ("", sheet.student.name):
            yield (
                f"{sheet.owner} is now '{names[sheet.owner]}' on the roster; the sheet stays as "
                f"issued, to '{sheet.student.name}'."
            )


def _template_notes(record: Record, bank: Bank) -> Iterator[str]:
    if changed := corrections(record, bank):
        yield (
            f"Changed since the exam was issued: {', '.join(source.id for source in changed)}. "
            "Every sheet, even a late one, uses the text as it was then."
        )
