"""Planning an exam: which questions may fill each slot, and whether their marks add up.

This is settled once for the whole class. Every setting is tried on every question that it may
meet, so that a faulty exam file is refused before any sheet is dealt.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import count
from math import ceil

from qbank.errors import QbankError, did_you_mean
from qbank.exams.record import Blueprint, Slot, share_marks
from qbank.exams.sheet import IssuedPart
from qbank.exams.spec.exam import Exam, ExamFile, QuestionEntry
from qbank.exams.spec.exam_file import entry_places, question_places
from qbank.exams.spec.own_words import check_wording, inline_source
from qbank.exams.spec.pools import kept_out, profile, settle_pools
from qbank.questions.part import Part
from qbank.questions.template.bank import Bank
from qbank.questions.template.source import Source
from qbank.questions.template.template import Template, parse_template
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Variant
from qbank.solver.numbers import plain


def plan_exam(file: ExamFile, bank: Bank, seed: str | None = None) -> Blueprint:
    """The exam's blueprint. Without `seed` it takes the exam file's, or else a new secret."""
    exam, places = file.exam, entry_places(file)
    if seed is None:
        seed = secrets.token_hex(16) if exam.seed is None else str(exam.seed)
    entries, pools = exam.entries, settle_pools(file, bank, seed)
    slots: list[Slot] = []
    samples: list[tuple[int, str, Sequence[Part]]] = []
    sources: dict[str, Source] = {}
    for section, at, nth, sub in _positions(exam):
        try:
            if entries[at].is_inline:
                templates = [parse_template(inline_source(entries[at], at))]
            else:
                templates = [bank.get(question.id) for question in pools[at][nth]]
            variants = _samples(entries[at], templates, exam, seed)
        except QbankError as error:
            raise type(error)(f"{places[at]}: {error}") from error
        samples += [(len(slots), variant.template.id, variant.parts) for variant in variants]
        ids, usual = tuple(template.id for template in templates), max(map(_usual_marks, variants))
        roman = sub is not None and any(len(variant.parts) > 1 for variant in variants)
        slots.append(Slot(section, at, ids, str(usual), sub, roman))
        sources |= {template.id: template.source for template in templates}
    blueprint = Blueprint(exam, seed, tuple(slots), sources)
    check_marks(file, blueprint, samples)
    return blueprint


def _positions(exam: Exam) -> Iterator[tuple[int, int, int, int | None]]:
    """Each slot's section, entry, turn within the entry's `count`, and place as a sub-question."""
    positions = count()
    for number, section in enumerate(exam.sections):
        for question in section.question:
            subs = count()
            for entry in question.sub or (question,):
                at = next(positions)
                for nth in range(entry.count):
                    yield number, at, nth, next(subs) if question.sub else None


def _samples(
    entry: QuestionEntry, templates: Sequence[Template], exam: Exam, seed: str
) -> list[Variant]:
    """A variant of each question that may fill a slot, which shows that the entry suits it."""
    if entry.as_choice and entry.use and all(each.kind != "numerical" for each in templates):
        raise QbankError(f"as_choice is for numericals, and '{templates[0].id}' is not one.")
    setting = entry.setting(exam.rules)
    variants = [draw_variant(template, seed, setting=setting) for template in templates]
    if entry.text:
        check_wording(variants[0])
    return variants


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
    _check_whole_questions(file, blueprint, totals)


def _check_whole_questions(
    file: ExamFile, blueprint: Blueprint, totals: Mapping[int, Fraction]
) -> None:
    """`totals` has the marks of some slots. A question is checked if it has all of its own."""
    written = [pair for pair in question_places(file) for _ in pair[0].sub or (pair[0],)]
    by_section: dict[int, dict[int, Fraction]] = defaultdict(dict)
    for at in totals:
        slot, whole = blueprint.slots[at], blueprint.whole_question(at)
        if not all(other in totals for other in whole):
            continue
        marks = sum((totals[other] for other in whole), Fraction(0))
        by_section[slot.section][blueprint.number(at)] = marks
        question, place = written[slot.entry]
        if question.sub and question.marks is not None and Fraction(question.marks) != marks:
            raise QbankError(
                f"{place}: its sub-questions' marks come to {plain(marks, 2)}, but the question "
                f"has {question.marks}. Give each sub-question its 'marks', so that they add up."
            )
    for number, worth in by_section.items():
        if file.exam.sections[number].answer_any and len(set(worth.values())) > 1:
            listed = ", ".join(f"question {n} has {plain(marks, 2)}" for n, marks in worth.items())
            raise QbankError(
                f"{file.place}, section {number + 1 - bool(file.exam.question)}: answer_any needs "
                f"questions of equal marks, but {listed}. Give each the same marks."
            )


def _check_parts(
    entry: QuestionEntry, id: str, names: Sequence[str], marks: Sequence[Fraction], place: str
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


def advice(file: ExamFile, blueprint: Blueprint, bank: Bank) -> Iterator[str]:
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
    if named := sorted(kept_out(file, bank) & blueprint.sources.keys()):
        yield (
            f"{file.place}: 'exclude' and 'taught' govern picks, so the exam still has these, "
            f"which it names with 'use': {', '.join(named)}. Replace them if they were not taught."
        )
    minutes = estimated_minutes(blueprint)
    if isinstance(file.exam.duration, int) and minutes > file.exam.duration:
        yield (
            f"{file.place}: a prepared student needs about {minutes} minutes, and the duration "
            f"is {file.exam.duration}."
        )


def estimated_minutes(blueprint: Blueprint) -> int:
    """The time that the longest sheet takes a prepared student."""
    by_section: dict[int, Counter[int]] = defaultdict(Counter)
    for at, (slot, entry) in enumerate(zip(blueprint.slots, blueprint.entries, strict=True)):
        longest = max(_minutes(blueprint.template(id), entry) for id in slot.pool)
        by_section[slot.section][blueprint.number(at)] += longest
    return sum(
        minutes
        for section, questions in by_section.items()
        for _, minutes in questions.most_common(blueprint.exam.sections[section].answer_any)
    )


def _minutes(template: Template, entry: QuestionEntry) -> int:
    """A question's time: a quarter of the usual for reading, and the rest by the steps asked."""
    graph = template.graph
    usual, asked = (
        graph.leading_to(name.partition("[")[0] for name in names) & graph.steps.keys()
        for names in (template.ask, entry.parts)
    )
    if not (usual and asked):
        return template.minutes
    return ceil(template.minutes * (1 + 3 * Fraction(len(asked), len(usual))) / 4)
