"""The frozen record of an issued exam, from which it is marked and its files are restored.

record = load_record(folder)
for sheet in record.sheets:
    for question in record.questions(sheet):  # variants, with labels and marks
        ...
    sheet.parts  # labels, marks and keys alone, which is far quicker
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from qbank.errors import QbankError
from qbank.exams.exam_file import parse_exam
from qbank.exams.sheet import (
    FrozenQuestion,
    IssuedPart,
    IssuedSheet,
    IssuedVariant,
    SetQuestion,
    pack,
)
from qbank.exams.spec import Entry, Exam
from qbank.files import clear_drafts
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template, parse_template
from qbank.questions.variant.variant import Draw, Setting, Variant
from qbank.render.paper.paper import part_label
from qbank.sealed import load_sealed, save_sealed
from qbank.tables.headers import Labels
from qbank.tables.layout import checked_map

FORMAT = 1
STUDENTS = "students"
INSTRUCTOR = "instructor"
SOLUTIONS = Path(INSTRUCTOR, "solutions")
RECORD = Path(INSTRUCTOR, "record.json")
LOCK = Path(INSTRUCTOR, ".lock")


PrintedKey = tuple[str, str, float | int | str | None, str]
"""The `name`, `answer`, `value` and `exact` of an `IssuedPart`."""


class Slot(Struct, frozen=True):
    """A numbered place on every sheet, and the questions that may fill it."""

    section: int
    """A position in `Exam.sections`, as `entry` is in `Exam.entries`."""
    entry: int
    pool: tuple[str, ...]
    usual_marks: str
    """The fraction that it is worth if the exam file does not say."""


@dataclass(frozen=True)
class Blueprint:
    exam: Exam
    seed: str
    slots: tuple[Slot, ...]
    sources: Mapping[str, Source]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """The exam file's entry for each slot."""
        entries = self.exam.entries
        return tuple(entries[slot.entry] for slot in self.slots)

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        return tuple(entry.setting(self.exam.rules) for entry in self.entries)

    def template(self, id: str) -> Template:
        return parse_template(self.sources[id])

    def number(self, at: int) -> int:
        """The number printed on the question in the slot at this position."""
        return at + 1

    def label(self, at: int, position: int) -> str:
        """The label of a slot's part. Both positions count from 0."""
        return part_label(self.number(at), position)

    def issued_parts(self, at: int, keys: Sequence[PrintedKey]) -> tuple[IssuedPart, ...]:
        """The keys of the question in a slot, with their labels and the exam file's marks."""
        entry, names = self.entries[at], [key[0] for key in keys]
        marks = share_marks(entry, names, Fraction(self.slots[at].usual_marks))
        return tuple(
            IssuedPart(self.label(at, position), *key, marks[position], entry.about(key[0]).void)
            for position, key in enumerate(keys)
        )

    def freeze(self, at: int, variant: Variant) -> FrozenQuestion:
        keys = [(part.name, part.answer, part.json_value, part.exact) for part in variant.parts]
        parts = self.issued_parts(at, keys)
        return FrozenQuestion(variant.template.id, variant.draw, parts, variant.setting.significant)

    def question(self, at: int, frozen: FrozenQuestion) -> SetQuestion:
        """The question in the slot at this position, rebuilt with no randomness."""
        variant = IssuedVariant(
            self.template(frozen.id), frozen.draw, frozen.as_set(self.settings[at]), frozen.parts
        )
        return SetQuestion(self.number(at), self.slots[at].section, variant, frozen.parts)

    def questions(self, questions: Sequence[FrozenQuestion]) -> tuple[SetQuestion, ...]:
        return tuple(self.question(at, frozen) for at, frozen in enumerate(questions))


def share_marks(entry: Entry, names: Sequence[str], usual: Fraction) -> list[Fraction]:
    """Parts with marks of their own keep them; the rest share what is left equally."""
    own = [entry.about(name).marks for name in names]
    if entry.marks is None:
        share = usual / len(names)
    else:
        left = Fraction(entry.marks) - sum(Fraction(marks) for marks in own if marks is not None)
        share = left / max(own.count(None), 1)
    return [share if marks is None else Fraction(marks) for marks in own]


@dataclass(frozen=True)
class Record:
    blueprint: Blueprint
    exam_text: str
    logo: bytes
    formats: tuple[str, ...]
    sheets: tuple[IssuedSheet, ...]
    """In the order of issue, which within a run is the roster's."""
    solutions: tuple[str, ...] = ()
    """The formats of the worked solutions, as `formats` are those of the sheets."""

    @property
    def exam(self) -> Exam:
        return self.blueprint.exam

    @property
    def by_version(self) -> bool:
        """Whether the sheets are numbered versions, which belong to no one."""
        return self.sheets[0].student is None

    def questions(self, sheet: IssuedSheet) -> tuple[SetQuestion, ...]:
        return self.blueprint.questions(sheet.questions)

    def labels(self, sheets: Sequence[IssuedSheet] = ()) -> tuple[str, ...]:
        """Every label on these sheets or on any, in order. Sheets differ where pools do."""
        return tuple(self._slots_by_label(sheets) if sheets else self._slot_of)

    def slot_of(self, label: str) -> int:
        """The position in `sheet.questions` of the question that has this label."""
        return self._slot_of[label]

    def number_of(self, label: str) -> int:
        """The number printed on the question that has this label."""
        return self.blueprint.number(self.slot_of(label))

    @cached_property
    def _slot_of(self) -> dict[str, int]:
        return self._slots_by_label(self.sheets)

    def _slots_by_label(self, sheets: Sequence[IssuedSheet]) -> dict[str, int]:
        longest: list[tuple[IssuedPart, ...]] = [()] * len(self.blueprint.slots)
        for sheet in sheets:
            for at, question in enumerate(sheet.questions):
                if len(question.parts) > len(longest[at]):
                    longest[at] = question.parts
        return {part.label: at for at, parts in enumerate(longest) for part in parts}

    def written_labels(self) -> set[str]:
        """The labels that a written question has on any sheet. A pool may give others them too."""
        plan = self.blueprint
        written = {id for id in plan.sources if plan.template(id).kind == "written"}
        return {plan.label(at, 0) for at, slot in enumerate(plan.slots) if written & {*slot.pool}}

    def lacking_labels(self) -> dict[str, list[str]]:
        """By sheet code, the labels that a pool gave only to other sheets."""
        if all(len(slot.pool) == 1 for slot in self.blueprint.slots):
            return {}
        every = self.labels()
        own = ((sheet.code, set(self.labels([sheet]))) for sheet in self.sheets)
        return {code: [label for label in every if label not in its] for code, its in own}


def check_columns(record: Record, place: str) -> None:
    try:
        if record.exam.columns:
            checked_map(record.exam.columns, Labels(record.labels()))
    except QbankError as error:
        raise QbankError(f"{place}, [columns]: {error}") from error


class _Stored(Struct):
    exam: str
    seed: str
    logo: bytes
    formats: tuple[str, ...]
    solutions: tuple[str, ...]
    slots: tuple[Slot, ...]
    sources: tuple[Source, ...]
    sheets: tuple[IssuedSheet, ...]


def save_record(folder: Path, record: Record) -> None:
    plan = record.blueprint
    stored = _Stored(
        record.exam_text,
        plan.seed,
        record.logo,
        record.formats,
        record.solutions,
        plan.slots,
        tuple(source.portable() for source in plan.sources.values()),
        tuple(map(_as_stored, record.sheets)),
    )
    save_sealed(folder / RECORD, stored, FORMAT)


def load_record(folder: Path) -> Record:
    path = _record_path(folder)
    remedy = "Its keys cannot be trusted, so restore it from a backup."
    stored = load_sealed(path, _Stored, FORMAT, remedy)
    exam = parse_exam(stored.exam, str(path)).exam
    sources = {source.id: source for source in stored.sources}
    blueprint = Blueprint(exam, stored.seed, stored.slots, sources)
    sheets = tuple(_as_loaded(blueprint, sheet) for sheet in stored.sheets)
    return Record(blueprint, stored.exam, stored.logo, stored.formats, sheets, stored.solutions)


class _StoredQuestion(Struct, array_like=True):
    id: str
    draw: Draw
    keys: tuple[PrintedKey, ...]
    significant: bool = False


def _as_stored(sheet: IssuedSheet) -> IssuedSheet:
    rows = [
        (q.id, q.draw, [(p.name, p.answer, p.value, p.exact) for p in q.parts], q.significant)
        for q in sheet.questions
    ]
    return msgspec.structs.replace(sheet, packed=msgspec.Raw(msgspec.json.encode(rows)))


def _as_loaded(blueprint: Blueprint, sheet: IssuedSheet) -> IssuedSheet:
    rows = msgspec.json.decode(sheet.packed, type=tuple[_StoredQuestion, ...])
    questions = tuple(
        FrozenQuestion(row.id, row.draw, blueprint.issued_parts(at, row.keys), row.significant)
        for at, row in enumerate(rows)
    )
    return msgspec.structs.replace(sheet, packed=pack(questions))


@contextmanager
def locked(folder: Path, *, issued: bool = True) -> Iterator[None]:
    """Hold the one lock on an exam's folder. The system frees it if the process is killed."""
    from filelock import FileLock, Timeout

    if issued:
        _record_path(folder)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise QbankError(
            f"{folder}: another qbank command is working in this folder. Wait for it to finish, "
            "then run this one again."
        ) from error
    try:
        clear_drafts(folder / INSTRUCTOR)
        yield
    finally:
        lock.release()


def _record_path(folder: Path) -> Path:
    if (folder / RECORD).is_file():
        return folder / RECORD
    near = [path.parents[1] for path in (folder.parent / RECORD, *folder.glob(f"*/{RECORD}"))]
    found = next((other for other in near if (other / RECORD).is_file()), None)
    raise QbankError(
        f"{folder}: no exam has been issued here (there is no {RECORD}). Give the folder that "
        "followed --out in `qbank generate`." + (f" Did you mean '{found}'?" if found else "")
    )
