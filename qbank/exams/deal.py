"""Dealing sheets from a blueprint. All of it is a pure function of the seed and the student."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256

import msgspec

from qbank.exams.plan import plan_exam
from qbank.exams.record import Blueprint
from qbank.exams.roster import Student
from qbank.exams.sheet import FrozenQuestion, IssuedSheet, SetQuestion, pack, unpack
from qbank.exams.spec import ExamFile
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from qbank.workers import Progress, Workers, no_progress, parallel_map

# No vowels, so no words or months; and nothing like another in handwriting (0 O, 1 I, 2 Z, 5 S).
LETTERS, DIGITS = "CDFHJKMNPRTWXY", "34679"
CODE = (LETTERS, LETTERS, DIGITS, LETTERS, LETTERS, DIGITS, LETTERS)
REDRAWS = 10
# After this many searches have found no unused numbers, a question is taken to have none left.
FRUITLESS = 3


def deal(
    file: ExamFile, bank: Bank, seed: str | None = None, student: str = ""
) -> tuple[SetQuestion, ...]:
    """One sheet. For several, call `plan_exam` once and `deal_sheet` for each."""
    blueprint = plan_exam(file, bank, seed)
    return blueprint.questions(deal_sheet(blueprint, student))


def deal_sheet(blueprint: Blueprint, student: str) -> tuple[FrozenQuestion, ...]:
    chosen = _choose(blueprint, student)
    return tuple(_draw(blueprint, at, *chosen[at], student) for at in range(len(chosen)))


def _choose(blueprint: Blueprint, student: str) -> dict[int, tuple[str, int]]:
    """Each slot's question and which occurrence of it that is, whatever the file's order."""

    def identity(at: int) -> tuple[object, ...]:
        pool, entry = blueprint.slots[at].pool, blueprint.entries[at]
        given = str(sorted(entry.given.items()))
        return len(pool), pool, entry.parts, given, entry.story or "", entry.as_choice

    chosen, used = {}, Counter[str]()
    for at in sorted(range(len(blueprint.slots)), key=identity):
        pool = blueprint.slots[at].pool
        unused = [id for id in pool if not used[id]] or list(pool)
        id = Stream(blueprint.seed, "pool", student, *unused).choice(unused)
        chosen[at] = id, used[id]
        used[id] += 1
    return chosen


def _draw(blueprint: Blueprint, at: int, id: str, occurrence: int, student: str) -> FrozenQuestion:
    template, setting = blueprint.template(id), blueprint.settings[at]
    return blueprint.freeze(
        at, draw_variant(template, blueprint.seed, student, occurrence, setting)
    )


def _deal_packed(blueprint: Blueprint, student: str) -> msgspec.Raw:
    return pack(deal_sheet(blueprint, student))


def deal_class(
    blueprint: Blueprint,
    newcomers: Sequence[Student | str],
    issued: Sequence[IssuedSheet] = (),
    progress: Progress = no_progress,
    workers: Workers | None = None,
) -> tuple[IssuedSheet, ...]:
    """A sheet for each student or version code, with numbers and a code that no one else has."""
    students = {one.id: one for one in newcomers if isinstance(one, Student)}
    owners = [one if isinstance(one, str) else one.id for one in newcomers]
    # Where two draw the same numbers the later ID gives way, whatever the roster's order.
    in_turn = sorted(owners, key=lambda owner: (len(owner), owner))
    numbers, codes = _UsedNumbers(blueprint, issued), {sheet.code for sheet in issued}
    batch = max((sheet.batch for sheet in issued), default=0) + 1
    sheets = {}
    draws = (workers.map if workers else parallel_map)(partial(_deal_packed, blueprint), in_turn)
    for owner, packed in zip(in_turn, draws, strict=True):
        questions = numbers.made_unique(owner, unpack(packed))
        offered = _codes(owner, questions) if owner in students else [owner]
        code = next(code for code in offered if code not in codes)
        codes.add(code)
        sheets[owner] = IssuedSheet(code, students.get(owner), batch, pack(questions))
        progress("Drawing numbers", len(sheets), len(owners))
    return tuple(sheets[owner] for owner in owners)


def _digest(*values: object) -> bytes:
    return sha256(msgspec.json.encode(values, order="sorted")).digest()[:12]


def _codes(owner: str, questions: Sequence[FrozenQuestion]) -> Iterator[str]:
    """Made from what the sheet shows, so a code cannot tell anyone more than the sheet does."""
    shown = sorted(_digest(frozen.id, frozen.draw).hex() for frozen in questions)
    stream = Stream("sheet code", owner, *shown)
    while True:
        yield "".join(stream.choice(characters) for characters in CODE)


class _UsedNumbers:
    def __init__(self, blueprint: Blueprint, issued: Sequence[IssuedSheet]) -> None:
        self.blueprint = blueprint
        self.seen = {_digest(one.id, one.draw.given) for sheet in issued for one in sheet.questions}
        self.fruitless = Counter[tuple[int, str]]()

    def made_unique(
        self, owner: str, questions: Sequence[FrozenQuestion]
    ) -> tuple[FrozenQuestion, ...]:
        return tuple(self._unique(owner, at, frozen) for at, frozen in enumerate(questions))

    def _unique(self, owner: str, at: int, frozen: FrozenQuestion) -> FrozenQuestion:
        if (
            not frozen.draw.given
            or self._claim(frozen)
            or self.fruitless[at, frozen.id] >= FRUITLESS
        ):
            return frozen
        id, occurrence = _choose(self.blueprint, owner)[at]
        for attempt in range(REDRAWS):
            other = _draw(self.blueprint, at, id, occurrence, f"{owner}\n{attempt}")
            if self._claim(other):
                return other
        self.fruitless[at, id] += 1
        return frozen

    def _claim(self, frozen: FrozenQuestion) -> bool:
        before = len(self.seen)
        self.seen.add(_digest(frozen.id, frozen.draw.given))
        return len(self.seen) > before
