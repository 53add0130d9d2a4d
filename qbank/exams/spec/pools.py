"""Settling, once for the whole class, the questions that may fill each place on a sheet."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby

from qbank.errors import QbankError, did_you_mean
from qbank.exams.spec.exam import ExamFile, QuestionEntry
from qbank.exams.spec.exam_file import entry_places
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Bank
from qbank.questions.template.bank import Entry as Listed
from qbank.questions.template.subjects import SUBJECTS
from qbank.questions.template.template import Template
from qbank.questions.variant.draw import draw_variant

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


def kept_out(file: ExamFile, bank: Bank) -> frozenset[str]:
    """The ids that no pick may take, by the exam file's `exclude` and `taught`."""
    try:
        excluded = bank.covered_by(file.exam.exclude)
    except QbankError as error:
        raise QbankError(f"{file.place}, exclude: {error}") from error
    if not file.exam.taught:
        return excluded
    needs = {question.id: {*map(str.lower, question.subjects)} for question in bank.entries()}
    known = set(SUBJECTS).union(*needs.values())
    taught = {*map(str.lower, file.exam.taught)}
    for word in sorted(taught - known):
        raise QbankError(
            f"{file.place}, taught: there is no subject '{word}'."
            f"{did_you_mean(word, sorted(known))} 'qbank list --subjects' shows them."
        )
    return excluded | {id for id, subjects in needs.items() if not subjects <= taught}


def _divides(entry: QuestionEntry, question: Listed, bank: Bank) -> bool:
    """Whether the question's parts can share the entry's marks in multiples of `mark_step`."""
    if not (entry.mark_step and entry.marks) or question.kind == "written":
        return True
    steps, template = Fraction(entry.marks) / Fraction(entry.mark_step), bank.get(question.id)
    if question.kind == "concept" and template.form != "match":
        return True
    count = len(draw_variant(template, "").parts)
    # The items of a matching question are equally hard, so they must have equal marks.
    return steps % count == 0 if question.kind == "concept" else steps >= count


def settle_pools(file: ExamFile, bank: Bank, seed: str) -> list[list[Pool]]:
    """For each entry, a pool for each of its `count` questions. An inline question has none."""
    entries, places, barred = file.exam.entries, entry_places(file), kept_out(file, bank)
    pools = [
        _named(entry, place, bank, barred) for entry, place in zip(entries, places, strict=True)
    ]
    named = {id for entry in entries for id in entry.use}
    # Taken in an order of their own, so that moving a pick about the file changes nothing.
    picks = sorted(
        (at for at, entry in enumerate(entries) if entry.is_pick),
        key=lambda at: (_criteria(entries[at]), entries[at].count),
    )
    wanted: list[tuple[int, list[Listed]]] = []
    holders: dict[str, int] = {}
    for at in picks:
        everything = _matching(entries[at], places[at], bank)
        matching = [
            question
            for question in everything
            if question.id not in barred and _divides(entries[at], question, bank)
        ]
        free = [question for question in matching if question.id not in named]
        free = list(Stream(seed, "pick", _criteria(entries[at])).shuffled(free))
        for met in range(entries[at].count):
            wanted.append((at, free))
            if not _claim(len(wanted) - 1, wanted, holders, set()):
                message = _shortfall(entries[at], places[at], bank, len(matching), met)
                if len(matching) < len(everything):
                    keys = [k for k in ("exclude", "taught", "mark_step") if getattr(file.exam, k)]
                    message += (
                        f" Or change {' or '.join(keys) or 'mark_step'}, which left out "
                        f"{len(everything) - len(matching)}."
                    )
                raise QbankError(message)
    for (at, _), pool in zip(wanted, _widened(wanted, holders, bank), strict=True):
        pools[at].append(pool)
    return [sorted(each, key=lambda pool: profile(pool[0])) for each in pools]


def _named(entry: QuestionEntry, place: str, bank: Bank, barred: frozenset[str]) -> list[Pool]:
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
    # A pool does without what is excluded, as long as enough is left. `advice` names the rest.
    allowed = [id for id in entry.use if id not in barred]
    ids = allowed if len(allowed) >= entry.count else entry.use
    questions = sorted(
        (question for question in _by_id(bank, ids) if question.id in ids), key=profile
    )
    groups = [tuple(group) for _, group in groupby(questions, key=profile)]
    if entry.count < len(groups):
        return [tuple(questions)] * entry.count
    shares = [1] * len(groups)
    while sum(shares) < entry.count:
        shares[max(range(len(groups)), key=lambda at: len(groups[at]) / shares[at])] += 1
    return [group for group, share in zip(groups, shares, strict=True) for _ in range(share)]


def _criteria(entry: QuestionEntry) -> str:
    said = {"topic": entry.topic, "kind": entry.kind, "difficulty": entry.difficulty}
    said["form"] = entry.form
    return ", ".join(f"{key} {' or '.join(sorted(names))}" for key, names in said.items() if names)


def _by_id(bank: Bank, names: Sequence[str]) -> list[Listed]:
    """The questions with these ids or topics, sorted by id. A name may be both."""
    return sorted(bank.entries(*names), key=lambda question: question.id)


def _in_topics(entry: QuestionEntry, bank: Bank) -> list[Listed]:
    return [
        question
        for question in _by_id(bank, entry.topic)
        if question.topic in (entry.topic or bank.topics) and not question.card
    ]


def _matching(entry: QuestionEntry, place: str, bank: Bank) -> list[Listed]:
    for topic in entry.topic:
        if topic not in bank.topics:
            raise QbankError(
                f"{place}: there is no topic '{topic}'.{did_you_mean(topic, bank.topics)} "
                f"The topics are {', '.join(bank.topics)}."
            )
    usual = ("numerical",) if entry.as_choice else ("concept",) if entry.form else QUESTION_KINDS
    kinds = entry.kind or usual
    return [
        question
        for question in _in_topics(entry, bank)
        if question.kind in kinds and question.difficulty in (entry.difficulty or DIFFICULTIES)
        if question.kind != "concept" or not entry.form or bank.get(question.id).form in entry.form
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
    # A question that a pool has passed over can never suit it later, so each is looked at once.
    unseen = [iter(free) for _, free in wanted]
    # A pool's members differ only in their minutes, so one of each length speaks for them all.
    lengths = [{question.minutes: question for question in pool} for pool in pools]
    while len(taken) > before:
        before = len(taken)
        for pool, candidates, by_minutes in zip(pools, unseen, lengths, strict=True):
            for question in candidates:
                if question.id not in taken and all(
                    _alike(question, member, template) for member in by_minutes.values()
                ):
                    pool.append(question)
                    by_minutes[question.minutes] = question
                    taken.add(question.id)
                    break
    return [tuple(sorted(pool, key=lambda question: question.id)) for pool in pools]


def _shortfall(entry: QuestionEntry, place: str, bank: Bank, matching: int, met: int) -> str:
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
