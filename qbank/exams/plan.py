"""From an exam file and a bank to a blueprint, with every setting tried on every question."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil

from qbank.errors import QbankError, did_you_mean
from qbank.exams.exam_file import entry_places
from qbank.exams.pools import profile, settle_pools
from qbank.exams.record import Blueprint, Slot, share_marks
from qbank.exams.sheet import IssuedPart
from qbank.exams.spec import Entry, ExamFile
from qbank.questions.part import Part
from qbank.questions.template.bank import Bank
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import plain


def plan_exam(file: ExamFile, bank: Bank, seed: str | None = None) -> Blueprint:
    """The seed is the one given, else the exam file's, else a new secret."""
    exam, places = file.exam, entry_places(file)
    if seed is None:
        seed = secrets.token_hex(16) if exam.seed is None else str(exam.seed)
    sections = [at for at, section in enumerate(exam.sections) for _ in section.question]
    pools = settle_pools(exam.entries, places, bank, seed)
    slots: list[Slot] = []
    samples: list[tuple[int, str, Sequence[Part]]] = []
    sources: dict[str, Source] = {}
    for at, entry in enumerate(exam.entries):
        for pool in pools[at]:
            if entry.as_choice and entry.use and all(one.kind != "numerical" for one in pool):
                raise QbankError(
                    f"{places[at]}: as_choice is for numericals, and '{pool[0].id}' is not one."
                )
            setting = entry.setting(exam.rules)
            try:
                variants = [draw_variant(bank.get(one.id), seed, setting=setting) for one in pool]
                samples += [
                    (len(slots), variant.template.id, variant.parts) for variant in variants
                ]
            except QbankError as error:
                raise type(error)(f"{places[at]}: {error}") from error
            ids, usual = tuple(one.id for one in pool), max(map(_usual_marks, variants))
            slots.append(Slot(sections[at], at, ids, str(usual)))
            sources |= {one.template.id: one.template.source for one in variants}
    blueprint = Blueprint(exam, seed, tuple(slots), sources)
    check_marks(file, blueprint, samples)
    return blueprint


def _usual_marks(variant: Variant) -> Fraction:
    each = (sum(point.marks for point in part.rubric) or 1 for part in variant.parts)
    return Fraction(sum(each))


def check_marks(
    file: ExamFile,
    blueprint: Blueprint,
    filled: Iterable[tuple[int, str, Sequence[Part | IssuedPart]]],
) -> None:
    """Check the marks against sample questions, each a slot's position, an id and its parts."""
    places = entry_places(file)
    shapes = {(at, id, tuple(part.name for part in parts)) for at, id, parts in filled}
    totals: dict[int, Fraction] = {}
    for at, id, names in sorted(shapes):
        slot, entry = blueprint.slots[at], blueprint.entries[at]
        marks = share_marks(entry, names, Fraction(slot.usual_marks))
        _check_parts(entry, id, names, marks, places[slot.entry])
        if totals.setdefault(at, sum(marks, Fraction(0))) != sum(marks):
            raise QbankError(
                f"{places[slot.entry]}: it would be worth more on some sheets than on others. "
                "Give the whole question its marks."
            )
    for number, section in enumerate(file.exam.sections):
        worth = {at: n for at, n in totals.items() if blueprint.slots[at].section == number}
        if section.answer_any and len(set(worth.values())) > 1:
            listed = ", ".join(f"question {at + 1} has {plain(n, 2)}" for at, n in worth.items())
            raise QbankError(
                f"{file.place}, section {number + 1 - bool(file.exam.question)}: answer_any needs "
                f"questions of equal marks, but {listed}. Give each the same marks."
            )


def _check_parts(
    entry: Entry, id: str, names: Sequence[str], marks: Sequence[Fraction], place: str
) -> None:
    known = dict.fromkeys([*names, *(name.partition("[")[0] for name in names)])
    for name in entry.part:
        if name not in known:
            raise QbankError(
                f"{place}: '{id}' as set has no part '{name}'.{did_you_mean(name, known)} "
                f"Its parts are {', '.join(names)}."
            )
    if entry.marks is not None and (min(marks) < 0 or sum(marks) != Fraction(entry.marks)):
        own = sum(Fraction(entry.about(name).marks or 0) for name in names)
        raise QbankError(
            f"{place}: its parts' marks come to {plain(own, 2)}, but the question has "
            f"{entry.marks}. Change one of them, or leave out the question's."
        )


def advice(file: ExamFile, blueprint: Blueprint) -> Iterator[str]:
    """What is allowed, but which an instructor would want to know before printing."""
    places = entry_places(file)
    pools = [[blueprint.template(id) for id in slot.pool] for slot in blueprint.slots]
    mixed = {
        slot.entry: pool
        for slot, pool in zip(blueprint.slots, pools, strict=True)
        if len(set(map(profile, pool))) > 1
    }
    for entry, pool in mixed.items():
        listed = ", ".join(f"{one.id} ({one.difficulty} {one.kind})" for one in pool)
        yield f"{places[entry]}: this pool's questions are not alike: {listed}."
    minutes = estimated_minutes(blueprint)
    if isinstance(file.exam.duration, int) and minutes > file.exam.duration:
        yield (
            f"{file.place}: a prepared student needs about {minutes} minutes, and the duration "
            f"is {file.exam.duration}."
        )


def estimated_minutes(blueprint: Blueprint) -> int:
    """The time that the longest sheet takes a prepared student."""
    longest = [
        (max(_minutes(blueprint.template(id), entry) for id in slot.pool), slot.section)
        for slot, entry in zip(blueprint.slots, blueprint.entries, strict=True)
    ]
    total, answered = 0, Counter[int]()
    for minutes, section in sorted(longest, reverse=True):
        answered[section] += 1
        if answered[section] <= (blueprint.exam.sections[section].answer_any or len(longest)):
            total += minutes
    return total


def _minutes(template: Template, entry: Entry) -> int:
    """A quarter of the usual time goes on reading, and the rest on the steps to be worked."""
    graph = template.graph
    usual, asked = (
        graph.leading_to(name.partition("[")[0] for name in names) & graph.steps.keys()
        for names in (template.ask, entry.parts)
    )
    if not (usual and asked):
        return template.minutes
    return ceil(template.minutes * (1 + 3 * Fraction(len(asked), len(usual))) / 4)
