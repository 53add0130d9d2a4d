"""The frozen record of an issued exam, from which it is marked and its files are restored.

`sheet.parts` gives a sheet's labels, marks and printed keys, and `record.questions(sheet)` its
variants. Only the record knows what a label means: ask `number_of` or `slot_of`.

Marking rebuilds each sheet from its frozen numbers and template text, never from the seed, so that
no edit or upgrade can change a key.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, zip_longest
from pathlib import Path

from msgspec import Struct, structs

from qbank.errors import QbankError
from qbank.exams import format_1
from qbank.exams.sheet import (
    NO_KEYS,
    SIGNIFICANT,
    WIDER_CREDIT,
    FrozenQuestion,
    IssuedPart,
    IssuedSheet,
    PrintedKey,
    SetQuestion,
)
from qbank.exams.spec.exam import Exam, QuestionEntry
from qbank.exams.spec.exam_file import parse_exam
from qbank.files import clear_drafts
from qbank.questions.part import part_letters
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template, parse_template
from qbank.questions.variant.frozen import FrozenVariant
from qbank.questions.variant.keys import freeze_keys
from qbank.questions.variant.variant import Setting, Variant
from qbank.render.paper.paper import part_label, roman
from qbank.sealed import format_of, load_sealed, save_sealed
from qbank.tables.headers import Labels
from qbank.tables.layout import checked_map

FORMAT = 2
STUDENTS = "students"
INSTRUCTOR = "instructor"
SOLUTIONS = Path(INSTRUCTOR, "solutions")
RECORD = Path(INSTRUCTOR, "record.json")
LOCK = Path(INSTRUCTOR, ".lock")


class Slot(Struct, frozen=True, omit_defaults=True):
    """A numbered place on every sheet, and the questions that may fill it."""

    section: int
    """A position in `Exam.sections`, as `entry` is in `Exam.entries`."""
    entry: int
    pool: tuple[str, ...]
    usual_marks: str
    """The marks, as a fraction, if the exam file does not say."""
    sub: int | None = None
    """The position from 0 of a sub-question. Later sub-questions share the first's number."""
    roman: bool = False
    """Whether a sub-question has parts (i), (ii)… on any sheet."""


@dataclass(frozen=True)
class Blueprint:
    """What all the sheets of an exam share. It is small, so worker processes are sent it."""

    exam: Exam
    seed: str
    slots: tuple[Slot, ...]
    sources: Mapping[str, Source]

    @cached_property
    def entries(self) -> tuple[QuestionEntry, ...]:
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
        return self._numbers[at]

    @cached_property
    def _numbers(self) -> tuple[int, ...]:
        return tuple(accumulate(0 if slot.sub else 1 for slot in self.slots))

    def label(self, at: int, position: int) -> str:
        """The label of a slot's part. Both positions count from 0."""
        slot = self.slots[at]
        if slot.sub is None:
            return part_label(self.number(at), position)
        return self.name(at) + (f"({roman(position + 1)})" if slot.roman or position else "")

    def sub_letter(self, at: int) -> str:
        """The letter of the sub-question in a slot, or nothing if a whole question fills it."""
        sub = self.slots[at].sub
        return "" if sub is None else part_letters(sub)

    def name(self, at: int) -> str:
        """What a slot is called on the sheet: `2`, or `2b` for a sub-question."""
        return f"{self.number(at)}{self.sub_letter(at)}"

    def position(self, name: str) -> int:
        """The position of the slot with this name."""
        return [*map(self.name, range(len(self.slots)))].index(name)

    @cached_property
    def sub_questions(self) -> tuple[str, ...]:
        return tuple(self.name(at) for at, slot in enumerate(self.slots) if slot.sub is not None)

    def whole_question(self, at: int) -> range:
        """The positions of all the slots that share this slot's number."""
        number = self.number(at)
        return range(bisect_left(self._numbers, number), bisect_right(self._numbers, number))

    @cached_property
    def prints_outcomes(self) -> bool:
        """Whether the paper shows outcomes and levels, as it does once the file gives any."""
        asked = self.exam.show_outcomes in ("columns", "inline")
        return asked or any(entry.outcome or entry.bloom for entry in self.entries)

    def issued_parts(self, at: int, keys: Sequence[PrintedKey]) -> tuple[IssuedPart, ...]:
        """The keys of the question in a slot, with their labels and the exam file's marks."""
        names = tuple([key[0] for key in keys])
        if (at, names) not in self._places:
            entry = self.entries[at]
            marks = share_marks(entry, names, Fraction(self.slots[at].usual_marks))
            self._places[at, names] = [
                (self.label(at, position), marks[position], entry.about(name).void)
                for position, name in enumerate(names)
            ]
        places = zip(keys, self._places[at, names], strict=True)
        return tuple([IssuedPart(label, *key, marks, void) for key, (label, marks, void) in places])

    @cached_property
    def _places(self) -> dict[tuple[int, tuple[str, ...]], list[tuple[str, Fraction, bool]]]:
        """Each part's label, marks and whether it is void, which most sheets have in common."""
        return {}

    def freeze(self, at: int, variant: Variant) -> FrozenQuestion:
        printed = [(part.name, part.answer, part.json_value, part.exact) for part in variant.parts]
        return FrozenQuestion(
            variant.template.id,
            variant.draw,
            self.issued_parts(at, printed),
            (SIGNIFICANT, WIDER_CREDIT),
            # Other questions' keys follow from their frozen text, with nothing to work out.
            freeze_keys(variant) if variant.template.kind == "numerical" else NO_KEYS,
        )

    def question(self, at: int, frozen: FrozenQuestion) -> SetQuestion:
        """The question in the slot at this position, rebuilt with no randomness."""
        template, setting = self.template(frozen.id), frozen.as_set(self.settings[at])
        variant: Variant
        if frozen.keys != NO_KEYS:
            names = tuple(part.name for part in frozen.parts)
            variant = FrozenVariant(
                template, frozen.draw, setting, names=names, packed_keys=frozen.keys
            )
        elif template.kind == "numerical":
            variant = format_1.Format1Variant(template, frozen.draw, setting, keys=frozen.parts)
        else:
            variant = Variant(template, frozen.draw, setting)
        entry = self.entries[at]
        return SetQuestion(
            self.number(at),
            self.slots[at].section,
            variant,
            frozen.parts,
            self.sub_letter(at),
            entry.outcome,
            (entry.bloom or template.bloom) if self.prints_outcomes else None,
        )

    def questions(self, questions: Sequence[FrozenQuestion]) -> tuple[SetQuestion, ...]:
        return tuple(self.question(at, frozen) for at, frozen in enumerate(questions))


def share_marks(entry: QuestionEntry, names: Sequence[str], usual: Fraction) -> list[Fraction]:
    """Each part's marks. Parts with their own keep them, and the rest share what is left."""
    own = [entry.about(name).marks for name in names]
    if entry.marks is None:
        share = usual / len(names)
    else:
        left = Fraction(entry.marks) - sum(Fraction(marks) for marks in own if marks is not None)
        share = left / max(own.count(None), 1)
    shares = _in_steps(share, own.count(None), entry.mark_step)
    return [next(shares) if marks is None else Fraction(marks) for marks in own]


def _in_steps(share: Fraction, count: int, step: Decimal | None) -> Iterator[Fraction]:
    """Equal shares, or the nearest multiples of `step` to them. The last parts take any extra."""
    steps = share * count / Fraction(step or 1)
    if step is None or steps.denominator != 1 or steps < count or not count:
        return iter([share] * count)
    each, extra = divmod(int(steps), count)
    return (n * Fraction(step) for n in [each] * (count - extra) + [each + 1] * extra)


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
    ready_paper: str = ""
    """The name of the ready paper that was issued, if it was not the instructor's own file."""

    @property
    def exam(self) -> Exam:
        return self.blueprint.exam

    @property
    def by_version(self) -> bool:
        """Whether the sheets are numbered versions, which belong to no one."""
        return self.sheets[0].student is None and not self.by_set

    @property
    def by_set(self) -> bool:
        """Whether the sheets are sets, each of which several students of a roster share."""
        return bool(self.sheets and self.sheets[0].shared_by)

    @cached_property
    def copies(self) -> tuple[IssuedSheet, ...]:
        """What each student is handed, in the roster's order.

        These are the sheets themselves, except that a set appears once for each of its students,
        with that student and their batch. Its files are named for its code.
        """
        if not self.by_set:
            return self.sheets
        by_set = (
            [
                structs.replace(sheet, student=student, batch=batch, shared_by=(), joined=())
                for student, batch in zip(sheet.shared_by, sheet.joined, strict=True)
            ]
            for sheet in self.sheets
        )
        return tuple(copy for turn in zip_longest(*by_set) for copy in turn if copy)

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
        return self.numbers_by_label[label]

    @cached_property
    def numbers_by_label(self) -> dict[str, int]:
        return {label: self.blueprint.number(at) for label, at in self._slot_of.items()}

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
            checked_map(record.exam.columns, Labels(record.numbers_by_label))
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
    ready_paper: str = ""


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
        record.sheets,
        record.ready_paper,
    )
    save_sealed(folder / RECORD, stored, FORMAT)


def load_record(folder: Path) -> Record:
    path = _record_path(folder)
    remedy = "Its keys cannot be trusted, so restore it from a backup."
    stored = load_sealed(path, _Stored, FORMAT, remedy)
    exam = parse_exam(stored.exam, str(path)).exam
    sources = {source.id: source for source in stored.sources}
    blueprint = Blueprint(exam, stored.seed, stored.slots, sources)
    sheets, ready_paper = stored.sheets, stored.ready_paper
    if format_of(path, remedy) == 1:
        sheets = tuple(format_1.upgraded(sheet, blueprint.issued_parts) for sheet in sheets)
        ready_paper = format_1.ready_paper(stored.exam)
    return Record(
        blueprint, stored.exam, stored.logo, stored.formats, sheets, stored.solutions, ready_paper
    )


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
