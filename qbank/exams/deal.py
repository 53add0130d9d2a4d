"""Dealing sheets from a blueprint. All of it is a pure function of the seed and the student."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from typing import Protocol, TypeVar

import msgspec

from qbank.exams.plan import plan_exam
from qbank.exams.record import Blueprint
from qbank.exams.roster import Student
from qbank.exams.sheet import FrozenQuestion, IssuedSheet, SetQuestion, pack, unpack
from qbank.exams.spec.exam import ExamFile
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Draw, Variant
from qbank.workers import Progress, Workers, no_progress, parallel_map

# No vowels, so no words or months; and nothing like another in handwriting (0 O, 1 I, 2 Z, 5 S).
LETTERS, DIGITS = "CDFHJKMNPRTWXY", "34679"
CODE = (LETTERS, LETTERS, DIGITS, LETTERS, LETTERS, DIGITS, LETTERS)
REDRAWS = 10
MOST_FAILED_SEARCHES = 3
"""After so many searches have found no unused numbers, a question is taken to have none left."""


def deal(
    file: ExamFile, bank: Bank, seed: str | None = None, student: str = ""
) -> tuple[SetQuestion, ...]:
    """One sheet. For several, call `plan_exam` once and `deal_sheet` for each."""
    blueprint = plan_exam(file, bank, seed)
    return blueprint.questions(deal_sheet(blueprint, student))


def deal_sheet(blueprint: Blueprint, student: str) -> tuple[FrozenQuestion, ...]:
    chosen = _choose(blueprint, student)
    return tuple(
        blueprint.freeze(at, _draw(blueprint, at, *chosen[at], student))
        for at in range(len(chosen))
    )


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


def _draw(blueprint: Blueprint, at: int, id: str, occurrence: int, student: str) -> Variant:
    template, setting = blueprint.template(id), blueprint.settings[at]
    return draw_variant(template, blueprint.seed, student, occurrence, setting)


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
    students = {student.id: student for student in newcomers if isinstance(student, Student)}
    owners = [owner if isinstance(owner, str) else owner.id for owner in newcomers]
    # Where two draw the same numbers the later ID gives way, whatever the roster's order.
    in_turn = sorted(owners, key=lambda owner: (len(owner), owner))
    used, codes = UsedDraws(), {sheet.code for sheet in issued}
    for sheet in issued:
        for question in sheet.questions:
            used.claim(question.id, question.draw)
    batch = max((sheet.batch for sheet in issued), default=0) + 1
    sheets = {}
    draws = (workers.map if workers else parallel_map)(partial(_deal_packed, blueprint), in_turn)
    for owner, packed in zip(in_turn, draws, strict=True):
        questions = [
            _with_unused_numbers(blueprint, used, owner, at, question)
            for at, question in enumerate(unpack(packed))
        ]
        offered = _codes(owner, questions) if owner in students else [owner]
        code = next(code for code in offered if code not in codes)
        codes.add(code)
        sheets[owner] = IssuedSheet(code, students.get(owner), batch, pack(tuple(questions)))
        progress("Drawing numbers", len(sheets), len(owners))
    return tuple(sheets[owner] for owner in owners)


def _digest(*values: object) -> bytes:
    return sha256(msgspec.json.encode(values, order="sorted")).digest()[:12]


def _codes(owner: str, questions: Sequence[FrozenQuestion]) -> Iterator[str]:
    """Codes to try for a sheet. They come from what it shows, so they give nothing away."""
    shown = sorted(_digest(frozen.id, frozen.draw).hex() for frozen in questions)
    stream = Stream("sheet code", owner, *shown)
    while True:
        yield "".join(stream.choice(characters) for characters in CODE)


class _HasDraw(Protocol):
    @property
    def draw(self) -> Draw: ...


Drawn = TypeVar("Drawn", bound=_HasDraw)


class UsedDraws:
    """The draws that have been given out, so that sheets and exported variants do not repeat."""

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self.failed_searches = Counter[tuple[int, str]]()
        """By the position of a slot and the id of a question in it."""

    def claim(self, id: str, draw: Draw) -> bool:
        """Whether the draw was unused. Draws with the same numbers count as the same."""
        before = len(self._seen)
        self._seen.add(_digest(id, draw.given or draw))
        return len(self._seen) > before

    def search(self, at: int, id: str, candidates: Iterable[Drawn]) -> tuple[Drawn, bool]:
        """The first unused candidate and True, or else the last candidate and False."""
        for variant in candidates:
            if self.claim(id, variant.draw):
                return variant, True
        self.failed_searches[at, id] += 1
        return variant, False


def _with_unused_numbers(
    blueprint: Blueprint, used: UsedDraws, owner: str, at: int, question: FrozenQuestion
) -> FrozenQuestion:
    """The question, drawn again if another sheet has its numbers and others can be found."""
    if not question.draw.given or used.claim(question.id, question.draw):
        return question
    if used.failed_searches[at, question.id] >= MOST_FAILED_SEARCHES:
        return question
    id, occurrence = _choose(blueprint, owner)[at]
    redraws = (_draw(blueprint, at, id, occurrence, f"{owner}\n{n}") for n in range(REDRAWS))
    variant, is_unused = used.search(at, id, redraws)
    return blueprint.freeze(at, variant) if is_unused else question
