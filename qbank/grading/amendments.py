"""Changes to the marking after issue. They are kept beside the record, and can be undone."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from qbank.errors import QbankError, did_you_mean, printable
from qbank.exams.amend import amend, corrections, differences
from qbank.exams.exam_file import parse_exam, read_exam
from qbank.exams.record import Record
from qbank.exams.spec import ExamFile
from qbank.questions.template.bank import Bank
from qbank.questions.template.source import Source

EXAM, ALL = "exam", "all"


class Amendments(Struct, frozen=True):
    """The amendments in force. Texts are kept whole, to outlast the files that they came from."""

    exam_text: str = ""
    exam_place: str = ""
    void: tuple[str, ...] = ()
    """Parts' labels."""
    corrected: tuple[Source, ...] = ()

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
        )

    def applied_to(self, issued: Record) -> Record:
        return amend(issued, self.exam, self.corrected)

    def in_words(self, issued: Record) -> Iterator[str]:
        if file := self.exam:
            yield from (
                f"{file.place}: {found.words}" for found in differences(issued.exam, file.exam)
            )
        if self.void:
            yield f"void: {', '.join(self.void)}"
        yield from (f"{source.id} is corrected by {source.place}" for source in self.corrected)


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
    """Each is something voided, a corrected question's id, `exam` or `all`."""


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
    )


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
            issued.number_of(label),
        )
        if len(ids) > 1 and not void.issuperset(labels_in(str(number), issued)):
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
        return Amendments(void=old.void, corrected=old.corrected)
    undone = labels_in(what, issued) if _LABEL.fullmatch(what) else ()
    void = tuple(label for label in old.void if label not in undone)
    corrected = tuple(source for source in old.corrected if source.id != what)
    known = [*old.void, *(source.id for source in old.corrected), EXAM, ALL]
    # Undoing twice is harmless, as when a run that was interrupted is repeated.
    if not undone and what not in issued.blueprint.sources:
        raise QbankError(
            f"'{what}' is not an amendment.{did_you_mean(what, known)} You can undo "
            f"{', '.join(known)}."
        )
    return Amendments(old.exam_text, old.exam_place, void, corrected)


_LABEL = re.compile(r"\s*q?\s*0*(\d{1,4})[\s.(]*([a-z]{0,3})[\s.)]*", re.IGNORECASE)


def labels_in(text: str, record: Record) -> tuple[str, ...]:
    """The one part that `2b` or `Q2(b)` names, or all those of question `2`."""
    labels = record.labels()
    if found := _LABEL.fullmatch(text):
        number, letters = found[1], found[2].lower()
        if number + letters in labels:
            return (number + letters,)
        whole = tuple(label for label in labels if record.number_of(label) == int(number))
        if whole and not letters:
            return whole
    raise QbankError(
        f"The exam has no question or part '{text}'. "
        f"Its parts run from {labels[0]} to {labels[-1]}."
    )
