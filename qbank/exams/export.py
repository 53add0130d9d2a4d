"""From an exam file to a file that Moodle or Canvas imports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import count, islice, zip_longest
from pathlib import Path

from qbank.errors import QbankError, did_you_mean
from qbank.exams.deal import REDRAWS, UsedDraws
from qbank.exams.plan import check_marks, plan_exam
from qbank.exams.printing.paper import heading_of
from qbank.exams.record import Blueprint, share_marks
from qbank.exams.spec.exam import ExamFile
from qbank.exams.spec.exam_file import read_exam
from qbank.files import write_atomically
from qbank.questions.part import part_letters
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Variant
from qbank.render.lms.canvas import as_dealt, needs_versions, to_canvas
from qbank.render.lms.differences import TARGETS, described
from qbank.render.lms.moodle import to_moodle
from qbank.render.lms.qti import is_one_item
from qbank.render.lms.quiz import AskedPart, DrawnVariant, LmsQuiz, QuestionGroup, exported_variant
from qbank.render.lms.seal import is_sealed
from qbank.render.lms.spool import spooling
from qbank.render.paper.paper import PrintedSection, roman
from qbank.workers import Progress, Workers, no_progress

MOST_VARIANTS = 10_000
"""Of all the questions together."""
_MOST_WORKERS = 4
"""A worker that draws Canvas's figures holds 150 MB, so eight would pass 1 GB."""


@dataclass(frozen=True)
class Export:
    title: str
    questions: int
    variants: int
    quizzes: int
    """How many quizzes Canvas makes of the export. Moodle imports questions, and no quiz."""
    notes: tuple[str, ...]
    pieces: tuple[Path, ...] = ()
    """The same questions in smaller files, if the export is too large for a default Moodle."""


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
    with Workers(_MOST_WORKERS) as workers, spooling() as spool:
        quiz = draw_quiz(file, blueprint, variants, workers, progress)
        if to == "moodle":
            pieces, quizzes = _save(out, *to_moodle(quiz, spool, workers, progress)), 0
        else:
            quiz = as_dealt(quiz)
            pieces = _save(out, to_canvas(quiz, spool, workers, progress))
            quizzes = variants if needs_versions(quiz) else 1
    notes = (*described(quiz, to), *_notes(blueprint))
    return Export(file.exam.title, len(quiz.groups), variants, quizzes, notes, pieces)


def _save(
    out: Path, whole: Iterator[bytes], pieces: Sequence[Iterator[bytes]] = ()
) -> tuple[Path, ...]:
    """Write the export, and return the paths of its pieces."""
    paths = tuple(_piece_path(out, number) for number in range(1, len(pieces) + 1))
    files = {out: whole, **dict(zip(paths, pieces, strict=True))}
    for path in files:
        _check_free(path)
    for path, content in files.items():
        write_atomically(path, content)
    # A piece left from a larger export would be imported along with the new ones.
    for number in count(len(pieces) + 1):
        stale = _piece_path(out, number)
        if not stale.is_file():
            break
        if is_sealed(stale):
            stale.unlink()
    return paths


def _piece_path(out: Path, number: int) -> Path:
    return out.with_name(f"{out.stem}.piece-{number}{out.suffix}")


def _check_free(out: Path) -> None:
    if out.is_dir():
        raise QbankError(f"{out}: this is a folder. Give --out the name of a file.")
    if out.exists() and not (out.is_file() and is_sealed(out)):
        raise QbankError(
            f"{out}: this file exists, and is not an export as qbank left it. Give --out another "
            "name, or remove the file."
        )


def draw_quiz(
    file: ExamFile,
    blueprint: Blueprint,
    variants: int,
    workers: Workers,
    progress: Progress = no_progress,
) -> LmsQuiz:
    _check_choices(file, blueprint)
    exam = blueprint.exam
    sections = [PrintedSection(section.title, section.instructions) for section in exam.sections]
    # Each of a place's questions gets as many variants, so that all are as likely to be drawn.
    turns = {at: offers * -(-variants // len(offers)) for at, offers in _places(blueprint).items()}
    total, done = sum(map(len, turns.values())), count(1)
    groups, used, tally = [], UsedDraws(), Counter[str]()
    for place, offers in turns.items():
        drawn = []
        for variant in _draw_place(blueprint, offers, used, tally, workers):
            drawn.append(variant)
            progress("Drawing numbers", next(done), total)
        shapes = {
            (at, id, variant.part_names): variant
            for (at, id), variant in zip(offers, drawn, strict=True)
        }
        samples = [(at, id, each.rebuilt().variant.parts) for (at, id, _), each in shapes.items()]
        check_marks(file, blueprint, samples)
        if exported := tuple(variant for variant in drawn if variant.asked):
            section, sub = sections[blueprint.slots[place].section], blueprint.sub_letter(place)
            groups.append(QuestionGroup(blueprint.number(place), section, exported, sub))
    if not groups:
        raise QbankError(f"{file.place}: every question is void, so there is nothing to export.")
    minutes = exam.duration if isinstance(exam.duration, int) else None
    return LmsQuiz(heading_of(exam), minutes, variants, tuple(groups))


def _places(blueprint: Blueprint) -> dict[int, list[tuple[int, str]]]:
    """For each question that a student will meet, the slots and ids that may fill it.

    Neither system lets a student choose, so the questions of a section with `answer_any` are
    shared among as many places as are to be answered. That keeps the exam's total.
    """
    pools, places = _shared_out(blueprint), {}
    for number, section in enumerate(blueprint.exam.sections):
        live = _live_slots(blueprint, number)
        wanted = len(live) if _has_subs(blueprint, live) else section.answer_any or len(live)
        for first, place in enumerate(live[:wanted]):
            offers = ([(at, id) for id in pools[at]] for at in live[first::wanted])
            # The slots take turns, because Canvas's versions may have room for only the first few.
            places[place] = [offer for turn in zip_longest(*offers) for offer in turn if offer]
    return places


def _live_slots(blueprint: Blueprint, section: int) -> list[int]:
    return [
        at
        for at, slot in enumerate(blueprint.slots)
        if slot.section == section and not blueprint.entries[at].void
    ]


def _has_subs(blueprint: Blueprint, slots: Sequence[int]) -> bool:
    return any(blueprint.slots[at].sub is not None for at in slots)


def _check_choices(file: ExamFile, blueprint: Blueprint) -> None:
    """Refuse a choice that involves sub-questions.

    An LMS draws for each sub-question on its own, so it would mix the alternatives' marks.
    """
    for position, section in enumerate(blueprint.exam.sections):
        live = _live_slots(blueprint, position)
        numbers = sorted({blueprint.number(at) for at in live})
        if _has_subs(blueprint, live) and 0 < (section.answer_any or 0) < len(numbers):
            raise QbankError(
                f"{file.place}: Moodle and Canvas cannot offer a choice (answer_any) among "
                f"questions {', '.join(map(str, numbers))}, since there are sub-questions. In a "
                f"copy of the exam, keep {section.answer_any} and set void = true on the rest, or "
                "remove answer_any to set them all. `qbank init DIR --paper NAME` copies a ready "
                "paper."
            )


def _shared_out(blueprint: Blueprint) -> list[list[str]]:
    """The pools, without overlaps where possible. An LMS draws for each place on its own."""
    pools = [slot.pool for slot in blueprint.slots]
    shares: list[list[str]] = [[] for _ in pools]
    free = {id for pool in pools for id in pool}
    while free:
        for at in sorted(range(len(pools)), key=lambda at: len(pools[at])):
            if id := next((id for id in pools[at] if id in free), None):
                shares[at].append(id)
                free.remove(id)
    return [share or list(pool) for share, pool in zip(shares, pools, strict=True)]


def _draw_place(
    blueprint: Blueprint,
    offers: Sequence[tuple[int, str]],
    used: UsedDraws,
    tally: Counter[str],
    workers: Workers,
) -> Iterator[DrawnVariant]:
    """A variant for each offer of a slot and an id. `tally` counts draws by id, across places."""
    wanted = Counter(offers)
    slots = Counter(id for _, id in wanted)

    def endless(at: int, id: str) -> Iterator[DrawnVariant]:
        while True:
            # Only draws that are sure to be taken are made ahead. Slots that share a question
            # also share its run of numbers, so they draw one at a time.
            ahead, first = wanted[at, id] if slots[id] == 1 else 1, tally[id] + 1
            tally[id] += ahead
            yield from workers.map(partial(_draw, blueprint, at, id), range(first, first + ahead))

    candidates = {offer: endless(*offer) for offer in wanted}
    for at, id in offers:
        tries = 1 if used.failed_searches[at, id] else REDRAWS
        yield used.search(at, id, islice(candidates[at, id], tries))[0]
        wanted[at, id] -= 1


def _draw(blueprint: Blueprint, at: int, id: str, number: int) -> DrawnVariant:
    template, setting = blueprint.template(id), blueprint.settings[at]
    # No student's ID starts with a line break, so this repeats no issued sheet's draw.
    variant = draw_variant(template, blueprint.seed, f"\nexport {number}", setting=setting)
    asked = _asked(blueprint, at, variant)
    exported, names = exported_variant(variant, asked), tuple(part.name for part in variant.parts)
    differences = {
        target: tuple(dict.fromkeys(found(exported))) for target, found in TARGETS.items() if asked
    }
    return DrawnVariant(
        template, variant.draw, setting, asked, names, is_one_item(exported), differences
    )


def _asked(blueprint: Blueprint, at: int, variant: Variant) -> tuple[AskedPart, ...]:
    """The parts that are not void, with their letters and marks."""
    entry, names = blueprint.entries[at], [part.name for part in variant.parts]
    marks = share_marks(entry, names, Fraction(blueprint.slots[at].usual_marks))
    live = [position for position, name in enumerate(names) if not entry.about(name).void]
    left, scale = sum(marks[position] for position in live), Fraction(1)
    if left and blueprint.exam.sections[blueprint.slots[at].section].answer_any:
        # Optional questions must stay equal, so the other parts take a void one's marks.
        scale = sum(marks, Fraction(0)) / left * _scale_for_void_subs(blueprint, at)
    in_sub = blueprint.slots[at].sub is not None
    return tuple(
        AskedPart(
            position,
            f"({roman(position + 1) if in_sub else part_letters(position)})",
            marks[position] * scale,
        )
        for position in live
    )


def _scale_for_void_subs(blueprint: Blueprint, at: int) -> Fraction:
    """How much a sub-question's marks grow when it takes its share of void ones'."""
    whole = [
        (
            Fraction(blueprint.entries[n].marks or blueprint.slots[n].usual_marks),
            blueprint.entries[n].void,
        )
        for n in blueprint.whole_question(at)
    ]
    live = sum(marks for marks, void in whole if not void)
    return sum((marks for marks, _ in whole), Fraction(0)) / live


def _notes(blueprint: Blueprint) -> Iterator[str]:
    entries = {blueprint.name(at): entry for at, entry in enumerate(blueprint.entries)}
    void = [
        n for n, entry in entries.items() if entry.void or any(p.void for p in entry.part.values())
    ]
    pinned = [n for n, entry in entries.items() if entry.given]
    optional = [
        blueprint.name(at)
        for number, section in enumerate(blueprint.exam.sections)
        if 0 < (section.answer_any or 0) < len(_live_slots(blueprint, number))
        and not _has_subs(blueprint, _live_slots(blueprint, number))
        for at in _live_slots(blueprint, number)
    ]
    for numbers, note in (
        (
            optional,
            "Students cannot choose their questions (answer_any): each is dealt as many as they "
            "must answer, so the total is unchanged.",
        ),
        (void, "Void questions and parts are left out."),
        (pinned, "Pinned numbers are the same in every variant, and on any printed sheet."),
    ):
        if numbers:
            yield f"{note} In: {', '.join(map(str, numbers))}."
