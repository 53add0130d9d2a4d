"""From an exam file to a file that Moodle or Canvas imports."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from pathlib import Path

import msgspec

from qbank.errors import QbankError, did_you_mean
from qbank.exams.blueprint import Blueprint, share_marks
from qbank.exams.exam import ExamFile
from qbank.exams.exam_file import read_exam
from qbank.exams.planning import check_marks, plan_exam
from qbank.exams.printing import heading_of
from qbank.exams.sheet import Dealt
from qbank.exams.workers import Progress, no_progress
from qbank.files import write_atomically
from qbank.questions.bank import Bank
from qbank.questions.draw import draw_variant
from qbank.questions.part import part_letters
from qbank.questions.variant import Variant
from qbank.render.lms.canvas import as_dealt, needs_versions, to_canvas
from qbank.render.lms.differences import described, in_canvas, in_moodle
from qbank.render.lms.moodle import to_moodle
from qbank.render.lms.quiz import Asked, Group, Posed, Quiz
from qbank.render.lms.seal import is_sealed
from qbank.render.paper import Section

TARGETS = {"moodle": (to_moodle, in_moodle), "canvas": (to_canvas, in_canvas)}
MOST_VARIANTS = 10_000
"""Of all the questions together."""
REDRAWS = 10


@dataclass(frozen=True)
class Export:
    title: str
    questions: int
    variants: int
    quizzes: int
    """How many Canvas makes of it. Moodle imports questions, and no quiz."""
    notes: tuple[str, ...]


def export(
    exam: str | Path,
    out: Path,
    *,
    to: str,
    variants: int,
    bank: Bank,
    progress: Progress = no_progress,
) -> Export:
    if to not in TARGETS:
        raise QbankError(f"Export to moodle or canvas, not '{to}'.{did_you_mean(to, TARGETS)}")
    file = read_exam(exam)
    most = MOST_VARIANTS // sum(entry.count for entry in file.exam.entries)
    if not 1 <= variants <= most:
        raise QbankError(
            f"{file.place}: an export holds up to {MOST_VARIANTS:,} variants in all, so ask for "
            f"1 to {most:,} of each question, not {variants:,}."
        )
    _check_free(out)
    blueprint = plan_exam(file, bank)
    quiz = draw_quiz(file, blueprint, variants, progress)
    quiz = as_dealt(quiz) if to == "canvas" else quiz
    write, differences = TARGETS[to]
    total = sum(len(group.variants) for group in quiz.groups)
    content = write(quiz, _counting(progress, "Writing questions", total))
    _check_free(out)
    write_atomically(out, content)
    quizzes = 0 if to == "moodle" else variants if needs_versions(quiz) else 1
    notes = (*described(quiz, differences), *_notes(blueprint))
    return Export(file.exam.title, len(quiz.groups), variants, quizzes, notes)


def _check_free(out: Path) -> None:
    if out.is_dir():
        raise QbankError(f"{out}: this is a folder. Give --out the name of a file.")
    if out.exists() and not (out.is_file() and is_sealed(out.read_bytes())):
        raise QbankError(
            f"{out}: this file exists, and is not an export as qbank left it. Give --out another "
            "name, or remove the file."
        )


def _counting(progress: Progress, doing: str, total: int) -> Callable[[], None]:
    done = count(1)
    return lambda: progress(doing, next(done), total)


def draw_quiz(
    file: ExamFile, blueprint: Blueprint, variants: int, progress: Progress = no_progress
) -> Quiz:
    exam, pools = blueprint.exam, _shared_out(blueprint)
    sections = [Section(one.title, one.instructions, one.answer_any) for one in exam.sections]
    # Each of a pool's questions gets as many variants, so that all are as likely to be drawn.
    turns = [pool * -(-variants // len(pool)) for pool in pools]
    step = _counting(progress, "Drawing numbers", sum(map(len, turns)))
    groups, dealer = [], _Dealer(blueprint)
    for at, ids in enumerate(turns):
        drawn = []
        for id in ids:
            drawn.append(dealer.draw(at, id))
            step()
        check_marks(file, blueprint, [(at, Dealt.of(variant)) for variant in drawn])
        posed = tuple(Posed(variant, _asked(blueprint, at, variant)) for variant in drawn)
        if posed := tuple(one for one in posed if one.asked):
            groups.append(Group(at + 1, sections[blueprint.slots[at].section], posed))
    if not groups:
        raise QbankError(f"{file.place}: every question is void, so there is nothing to export.")
    minutes = exam.duration if isinstance(exam.duration, int) else None
    return Quiz(heading_of(exam), minutes, variants, tuple(groups))


def _shared_out(blueprint: Blueprint) -> list[list[str]]:
    """Each place is drawn for on its own, so no two may offer the same question if avoidable."""
    pools = [slot.pool for slot in blueprint.slots]
    shares: list[list[str]] = [[] for _ in pools]
    free = {id for pool in pools for id in pool}
    while free:
        for at in sorted(range(len(pools)), key=lambda at: len(pools[at])):
            if id := next((id for id in pools[at] if id in free), None):
                shares[at].append(id)
                free.remove(id)
    return [share or list(pool) for share, pool in zip(shares, pools, strict=True)]


class _Dealer:
    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.turns = Counter[str]()
        self.seen: set[bytes] = set()
        self.spent: set[tuple[int, str]] = set()

    def draw(self, at: int, id: str) -> Variant:
        """One unlike those before it, until the question proves to have no more."""
        template, setting = self.blueprint.template(id), self.blueprint.settings[at]
        for _ in range(1 if (at, id) in self.spent else REDRAWS):
            self.turns[id] += 1
            # No student's ID starts with a line break, so this repeats no issued sheet's draw.
            nobody = f"\nexport {self.turns[id]}"
            variant = draw_variant(template, self.blueprint.seed, nobody, setting=setting)
            shown = msgspec.json.encode((id, variant.draw.given or variant.draw))
            if shown not in self.seen:
                self.seen.add(shown)
                return variant
        self.spent.add((at, id))
        return variant


def _asked(blueprint: Blueprint, at: int, variant: Variant) -> tuple[Asked, ...]:
    entry, names = blueprint.entries[at], [part.name for part in variant.parts]
    marks = share_marks(entry, names, Fraction(blueprint.slots[at].usual_marks))
    return tuple(
        Asked(f"({part_letters(position)})", part, marks[position])
        for position, part in enumerate(variant.parts)
        if not entry.about(part.name).void
    )


def _notes(blueprint: Blueprint) -> Iterator[str]:
    entries = dict(enumerate(blueprint.entries, 1))
    void = [n for n, one in entries.items() if one.void or any(p.void for p in one.part.values())]
    pinned = [n for n, one in entries.items() if one.given]
    for numbers, note in (
        (void, "Void questions and parts are left out."),
        (pinned, "Pinned numbers are the same in every variant, and on any printed sheet."),
    ):
        if numbers:
            yield f"{note} In: {', '.join(map(str, numbers))}."
