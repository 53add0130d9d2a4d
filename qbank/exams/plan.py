"""Planning an exam: which questions may fill each slot, and whether their marks add up.

This is settled once for the whole class. Every setting is tried on every question that it may
meet, so that a faulty exam file is refused before any sheet is dealt.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby
from math import ceil

from qbank.errors import QbankError, did_you_mean
from qbank.exams.exam_file import entry_places
from qbank.exams.record import Blueprint, Slot, share_marks
from qbank.exams.sheet import IssuedPart
from qbank.exams.spec import Entry, ExamFile
from qbank.questions.language.stream import Stream
from qbank.questions.part import Part
from qbank.questions.template.bank import Bank
from qbank.questions.template.bank import Entry as Listed
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import plain


def plan_exam(file: ExamFile, bank: Bank, seed: str | None = None) -> Blueprint:
    """The exam's blueprint. Without `seed` it takes the exam file's, or else a new secret."""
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
            if (
                entry.as_choice
                and entry.use
                and all(question.kind != "numerical" for question in pool)
            ):
                raise QbankError(
                    f"{places[at]}: as_choice is for numericals, and '{pool[0].id}' is not one."
                )
            setting = entry.setting(exam.rules)
            try:
                variants = [
                    draw_variant(bank.get(question.id), seed, setting=setting) for question in pool
                ]
                samples += [
                    (len(slots), variant.template.id, variant.parts) for variant in variants
                ]
            except QbankError as error:
                raise type(error)(f"{places[at]}: {error}") from error
            ids, usual = tuple(question.id for question in pool), max(map(_usual_marks, variants))
            slots.append(Slot(sections[at], at, ids, str(usual)))
            sources |= {variant.template.id: variant.template.source for variant in variants}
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
    """Notes on things that are allowed, but that an instructor should know before printing."""
    places = entry_places(file)
    pools = [[blueprint.template(id) for id in slot.pool] for slot in blueprint.slots]
    mixed = {
        slot.entry: pool
        for slot, pool in zip(blueprint.slots, pools, strict=True)
        if len(set(map(profile, pool))) > 1
    }
    for entry, pool in mixed.items():
        listed = ", ".join(
            f"{question.id} ({question.difficulty} {question.kind})" for question in pool
        )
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
    """A question's time: a quarter of the usual for reading, and the rest by the steps asked."""
    graph = template.graph
    usual, asked = (
        graph.leading_to(name.partition("[")[0] for name in names) & graph.steps.keys()
        for names in (template.ask, entry.parts)
    )
    if not (usual and asked):
        return template.minutes
    return ceil(template.minutes * (1 + 3 * Fraction(len(asked), len(usual))) / 4)


Pool = tuple[Listed, ...]
QUESTION_KINDS = ("concept", "numerical", "written")
DIFFICULTIES = ("easy", "medium", "hard")


def profile(question: Listed | Template) -> tuple[int, int]:
    """Kind and difficulty, in the order in which a paper would put them."""
    return QUESTION_KINDS.index(question.kind), DIFFICULTIES.index(question.difficulty)


def _alike(first: Listed, second: Listed, template: Callable[[str], Template]) -> bool:
    """Whether two questions share kind, difficulty and form, and take about as long."""
    short, long = sorted((first.minutes, second.minutes))
    return (
        profile(first) == profile(second)
        and long - short <= max(1, short / 4)
        # One letter in four is far easier to guess than an order or a term.
        and template(first.id).form == template(second.id).form
    )


def settle_pools(
    entries: Sequence[Entry], places: Sequence[str], bank: Bank, seed: str
) -> list[list[Pool]]:
    """For each entry, a pool for each of its `count` questions."""
    pools = [_named(entry, place, bank) for entry, place in zip(entries, places, strict=True)]
    named = {id for entry in entries for id in entry.use}
    # Taken in an order of their own, so that moving a pick about the file changes nothing.
    picks = sorted(
        (at for at, entry in enumerate(entries) if not entry.use),
        key=lambda at: (_criteria(entries[at]), entries[at].count),
    )
    wanted: list[tuple[int, list[Listed]]] = []
    holders: dict[str, int] = {}
    for at in picks:
        matching = _matching(entries[at], places[at], bank)
        free = [question for question in matching if question.id not in named]
        free = list(Stream(seed, "pick", _criteria(entries[at])).shuffled(free))
        for met in range(entries[at].count):
            wanted.append((at, free))
            if not _claim(len(wanted) - 1, wanted, holders, set()):
                raise QbankError(_shortfall(entries[at], places[at], bank, len(matching), met))
    for (at, _), pool in zip(wanted, _widened(wanted, holders, bank), strict=True):
        pools[at].append(pool)
    return [sorted(each, key=lambda pool: profile(pool[0])) for each in pools]


def _named(entry: Entry, place: str, bank: Bank) -> list[Pool]:
    """The pools of an entry with `use`, split by difficulty so that all sheets get one mix."""
    for id in entry.use:
        if id in bank.topics and id not in bank.ids:
            raise QbankError(
                f"{place}: '{id}' is a topic. To pick from it, write topic = \"{id}\"."
            )
        if id not in bank.ids:
            raise QbankError(
                f"{place}: there is no question '{id}'.{did_you_mean(id, bank.ids)} "
                "`qbank list` shows the bank."
            )
    if not entry.use:
        return []
    questions = sorted(
        (question for question in _by_id(bank, entry.use) if question.id in entry.use), key=profile
    )
    groups = [tuple(group) for _, group in groupby(questions, key=profile)]
    if entry.count < len(groups):
        return [tuple(questions)] * entry.count
    shares = [1] * len(groups)
    while sum(shares) < entry.count:
        shares[max(range(len(groups)), key=lambda at: len(groups[at]) / shares[at])] += 1
    return [group for group, share in zip(groups, shares, strict=True) for _ in range(share)]


def _criteria(entry: Entry) -> str:
    said = {"topic": entry.topic, "kind": entry.kind, "difficulty": entry.difficulty}
    return ", ".join(f"{key} {' or '.join(sorted(names))}" for key, names in said.items() if names)


def _by_id(bank: Bank, names: Sequence[str]) -> list[Listed]:
    """The questions with these ids or topics, sorted by id. A name may be both."""
    return sorted(bank.entries(*names), key=lambda question: question.id)


def _in_topics(entry: Entry, bank: Bank) -> list[Listed]:
    return [
        question
        for question in _by_id(bank, entry.topic)
        if question.topic in (entry.topic or bank.topics)
    ]


def _matching(entry: Entry, place: str, bank: Bank) -> list[Listed]:
    for topic in entry.topic:
        if topic not in bank.topics:
            raise QbankError(
                f"{place}: there is no topic '{topic}'.{did_you_mean(topic, bank.topics)} "
                f"The topics are {', '.join(bank.topics)}."
            )
    kinds = entry.kind or (("numerical",) if entry.as_choice else QUESTION_KINDS)
    return [
        question
        for question in _in_topics(entry, bank)
        if question.kind in kinds and question.difficulty in (entry.difficulty or DIFFICULTIES)
    ]


def _claim(
    slot: int, wanted: list[tuple[int, list[Listed]]], holders: dict[str, int], tried: set[str]
) -> bool:
    """Give the slot a question of its own, moving an earlier pick to another if that helps."""
    for question in sorted(wanted[slot][1], key=lambda question: question.id in holders):
        if question.id not in tried:
            tried.add(question.id)
            if question.id not in holders or _claim(holders[question.id], wanted, holders, tried):
                holders[question.id] = slot
                return True
    return False


def _widened(
    wanted: list[tuple[int, list[Listed]]], holders: dict[str, int], bank: Bank
) -> list[Pool]:
    """Each slot's pool, grown in turn with like questions. No question is in two pools."""
    pools = [
        [question for question in free if holders.get(question.id) == slot]
        for slot, (_, free) in enumerate(wanted)
    ]
    taken, before, template = set(holders), 0, cache(bank.get)
    while len(taken) > before:
        before = len(taken)
        for pool, (_, free) in zip(pools, wanted, strict=True):
            for question in free:
                if question.id not in taken and all(
                    _alike(question, member, template) for member in pool
                ):
                    pool.append(question)
                    taken.add(question.id)
                    break
    return [tuple(sorted(pool, key=lambda question: question.id)) for pool in pools]


def _shortfall(entry: Entry, place: str, bank: Bank, matching: int, met: int) -> str:
    stock = sorted(map(profile, _in_topics(entry, bank)))
    counts = ", ".join(
        f"{len(list(group))} {DIFFICULTIES[difficulty]} {QUESTION_KINDS[kind]}"
        for (kind, difficulty), group in groupby(stock)
    )
    elsewhere = f", and the rest of the exam needs {matching - met}" if matching > met else ""
    return (
        f"{place}: it picks {entry.count} with {_criteria(entry)}, but the bank has {matching}"
        f"{elsewhere}. Available in {' and '.join(entry.topic) or 'the bank'}: {counts}. "
        "Lower the count or widen the pick."
    )
