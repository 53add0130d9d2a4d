"""Changes to the marking after issue. They are kept beside the record, and can be undone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, structs

from qbank.errors import QbankError, did_you_mean, printable
from qbank.exams.amend import amend, corrections, differences
from qbank.exams.record import Record
from qbank.exams.spec.exam import ExamFile
from qbank.exams.spec.exam_file import parse_exam, read_exam
from qbank.grading.results import Adjustment
from qbank.grading.scheme import VOID_IN_A_CHOICE, MarkScheme
from qbank.grading.timing.totals import Extension, read_adjustment, read_extension
from qbank.questions.template.bank import Bank
from qbank.questions.template.source import Source
from qbank.submissions.match.directory import Directory
from qbank.tables.csv_out import signed

EXAM, ALL = "exam", "all"
Value = TypeVar("Value")


class Amendments(Struct, frozen=True):
    """The amendments in force. Texts are kept whole, to outlast the files that they came from."""

    exam_text: str = ""
    exam_place: str = ""
    void: tuple[str, ...] = ()
    """Parts' labels."""
    corrected: tuple[Source, ...] = ()
    extensions: dict[str, Extension] = {}
    adjustments: dict[str, Adjustment] = {}
    """Both are by student."""

    @property
    def exam(self) -> ExamFile | None:
        return parse_exam(self.exam_text, self.exam_place) if self.exam_text else None

    def changed(self, before: "Amendments", after: "Amendments") -> "Amendments":
        """These amendments, with the changes that turned `before` into `after`."""
        exam = self if after.exam_text == before.exam_text else after
        unvoided = set(before.void) - set(after.void)
        void = (*self.void, *(label for label in after.void if label not in before.void))
        corrected = {source.id: source for source in self.corrected}
        for source in before.corrected:
            if source not in after.corrected:
                corrected.pop(source.id, None)
        corrected |= {each.id: each for each in after.corrected if each not in before.corrected}
        return Amendments(
            exam.exam_text,
            exam.exam_place,
            tuple(label for label in dict.fromkeys(void) if label not in unvoided),
            tuple(corrected.values()),
            _merged(self.extensions, before.extensions, after.extensions),
            _merged(self.adjustments, before.adjustments, after.adjustments),
        )

    def applied_to(self, issued: Record) -> Record:
        return amend(issued, self.exam, self.corrected)

    def in_words(self, issued: Record) -> Iterator[str]:
        if file := self.exam:
            yield from (
                f"{file.place}: {found.words}" for found in differences(issued.exam, file.exam)
            )
        if self.void:
            scheme = MarkScheme(issued.blueprint)
            optional = any(scheme.answer_any(issued.slot_of(label)) for label in self.void)
            yield f"void: {', '.join(self.void)}" + (f". {VOID_IN_A_CHOICE}" if optional else "")
        yield from (f"{source.id} is corrected by {source.place}" for source in self.corrected)
        for student, extension in self.extensions.items():
            yield f"{student} has an extension {extension.in_words()}"
        for student, adjustment in self.adjustments.items():
            yield f"{student} is adjusted by {signed(adjustment.marks)}: {adjustment.reason}"


def _merged(
    own: Mapping[str, Value], before: Mapping[str, Value], after: Mapping[str, Value]
) -> dict[str, Value]:
    """`own`, with the changes that turned `before` into `after`."""
    kept = {key: value for key, value in own.items() if key in after or key not in before}
    return kept | {key: value for key, value in after.items() if before.get(key) != value}


@dataclass(frozen=True)
class Amend:
    """What to change in the amendments so far. The undoing is done first."""

    exam: ExamFile | None = None
    void: Sequence[str] = ()
    """Questions (`2`) or parts (`2b`)."""
    corrected: Sequence[str] = ()
    """The ids of questions to take afresh from `bank`."""
    bank: Bank | None = None
    undo: Sequence[str] = ()
    """Each is something voided, a corrected question's id, a student, `exam` or `all`."""
    extend: Sequence[tuple[str, str]] = ()
    """Students, each with days or a new deadline, as typed."""
    adjust: Sequence[tuple[str, str, str]] = ()
    """Students, each with marks and a reason, as typed."""


def revised(old: Amendments, change: Amend, issued: Record) -> Amendments:
    for what in change.undo:
        old = _without(old, what, issued)
    void = [label for text in change.void for label in labels_in(text, issued)]
    _check_pools_are_voided_whole(void, {*old.void, *void}, issued)
    corrected = {source.id: source for source in old.corrected}
    for id in change.corrected:
        found = corrections(issued, change.bank or Bank(), id)
        if not found:
            raise QbankError(
                f"'{id}' is just as it was issued, so there is no correction to apply. Give the "
                "folder that holds your corrected templates/ with --bank."
            )
        corrected[id] = found[0].portable()
    return Amendments(
        change.exam.text if change.exam else old.exam_text,
        printable(Path(change.exam.place).name) if change.exam else old.exam_place,
        tuple(dict.fromkeys((*old.void, *void))),
        tuple(corrected.values()),
        old.extensions
        | {_student(who, issued): read_extension(when) for who, when in change.extend},
        old.adjustments
        | {_student(who, issued): read_adjustment(*how) for who, *how in change.adjust},
    )


def _student(text: str, issued: Record) -> str:
    """The ID of the student with this ID, email or name. Numbered versions have no roster."""
    if issued.by_version:
        return text
    return Directory([sheet.student for sheet in issued.copies if sheet.student]).only(text)


def _check_pools_are_voided_whole(new: Sequence[str], void: set[str], issued: Record) -> None:
    """Refuse to void part of a pooled question, since its label covers unrelated parts."""
    first_of: dict[int, str] = {}
    for label in new:
        first_of.setdefault(issued.slot_of(label), label)
    for at, label in first_of.items():
        if len(issued.blueprint.slots[at].pool) == 1:
            continue
        ids, number = (
            sorted({sheet.questions[at].id for sheet in issued.sheets}),
            issued.blueprint.name(at),
        )
        if len(ids) > 1 and not void.issuperset(labels_in(number, issued)):
            raise QbankError(
                f"{label} is not the same part on every sheet: question {number} is "
                f"{' or '.join(ids)}. Void the whole question with --void {number}, mend one of "
                f"them with --corrected, or set the marks with `qbank review --part {label}`."
            )


def unapplied(folder: Path, record: Record) -> Iterator[str]:
    """A note on each exam file beside the folder whose edits the marks do not yet follow."""
    for path in sorted(folder.parent.glob("*.toml")):
        with suppress(QbankError, OSError):
            found = differences(record.exam, read_exam(path).exam)
            if found and all(change.amendable for change in found):
                yield f"These marks do not follow {path} ({found[0].words}). Add --exam to use it."


def _without(old: Amendments, what: str, issued: Record) -> Amendments:
    if what == ALL:
        return Amendments()
    if what == EXAM:
        return structs.replace(old, exam_text="", exam_place="")
    if what in {*old.extensions, *old.adjustments} and what not in old.void:
        return structs.replace(
            old,
            extensions={who: each for who, each in old.extensions.items() if who != what},
            adjustments={who: each for who, each in old.adjustments.items() if who != what},
        )
    undone = labels_in(what, issued) if _LABEL.fullmatch(what) else ()
    void = tuple(label for label in old.void if label not in undone)
    corrected = tuple(source for source in old.corrected if source.id != what)
    known = [
        *old.void,
        *(source.id for source in old.corrected),
        *{**old.extensions, **old.adjustments},
        EXAM,
        ALL,
    ]
    # Undoing twice is harmless, as when a run that was interrupted is repeated.
    owners = (sheet.owner for sheet in issued.copies)
    if not undone and what not in issued.blueprint.sources and what not in owners:
        raise QbankError(
            f"'{what}' is not an amendment.{did_you_mean(what, known)} You can undo "
            f"{', '.join(known)}."
        )
    return structs.replace(old, void=void, corrected=corrected)


_LABEL = re.compile(
    r"\s*(?:q|question)?[\s.]*0*(\d{1,4})[\s.(_-]*([a-z]{0,9})[\s.()_-]*([ivx]{0,8})[\s.)]*",
    re.IGNORECASE,
)


def labels_in(text: str, record: Record) -> tuple[str, ...]:
    """The part that `2b` or `Q2 b(ii)` names, or all those of question `2` or sub-question `2b`."""
    labels = record.labels()
    if found := _LABEL.fullmatch(text):
        number, letters = found[1], (found[2] + found[3]).lower()
        for label in (number + letters, f"{number}{letters[:1]}({letters[1:]})"):
            if label in record.numbers_by_label:
                return (label,)
        if letters:
            whole = tuple(label for label in labels if label.startswith(f"{number}{letters}("))
        else:
            whole = tuple(label for label in labels if record.number_of(label) == int(number))
        if whole:
            return whole
    raise QbankError(
        f"The exam has no question or part '{text}'. "
        f"Its parts run from {labels[0]} to {labels[-1]}."
    )
