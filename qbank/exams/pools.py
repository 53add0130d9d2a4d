"""Settling, once for the whole class, which questions may fill each place on a sheet."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby

from qbank.errors import QbankError, did_you_mean
from qbank.exams.spec import Entry
from qbank.questions.language.stream import Stream
from qbank.questions.template.bank import Bank
from qbank.questions.template.bank import Entry as Listed
from qbank.questions.template.template import Template

Pool = tuple[Listed, ...]
KINDS = ("concept", "numerical", "written")
DIFFICULTIES = ("easy", "medium", "hard")


def profile(question: Listed | Template) -> tuple[int, int]:
    """Kind and difficulty, in the order in which a paper would put them."""
    return KINDS.index(question.kind), DIFFICULTIES.index(question.difficulty)


def _alike(first: Listed, second: Listed, template: Callable[[str], Template]) -> bool:
    """Of one kind, difficulty and form, and within a minute or a quarter of each other's time."""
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
    """A pool of mixed difficulty is split, if the count allows, so all sheets get the same mix."""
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
    questions = sorted((one for one in _by_id(bank, entry.use) if one.id in entry.use), key=profile)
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
    """A name may be both an id and a topic, so callers keep only what they meant."""
    return sorted(bank.entries(*names), key=lambda question: question.id)


def _in_topics(entry: Entry, bank: Bank) -> list[Listed]:
    return [one for one in _by_id(bank, entry.topic) if one.topic in (entry.topic or bank.topics)]


def _matching(entry: Entry, place: str, bank: Bank) -> list[Listed]:
    for topic in entry.topic:
        if topic not in bank.topics:
            raise QbankError(
                f"{place}: there is no topic '{topic}'.{did_you_mean(topic, bank.topics)} "
                f"The topics are {', '.join(bank.topics)}."
            )
    kinds = entry.kind or (("numerical",) if entry.as_choice else KINDS)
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
    """The slots take turns to add a like question. No two share one, so no sheet has a repeat."""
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
                    _alike(question, one, template) for one in pool
                ):
                    pool.append(question)
                    taken.add(question.id)
                    break
    return [tuple(sorted(pool, key=lambda question: question.id)) for pool in pools]


def _shortfall(entry: Entry, place: str, bank: Bank, matching: int, met: int) -> str:
    stock = sorted(map(profile, _in_topics(entry, bank)))
    counts = ", ".join(
        f"{len(list(group))} {DIFFICULTIES[difficulty]} {KINDS[kind]}"
        for (kind, difficulty), group in groupby(stock)
    )
    elsewhere = f", and the rest of the exam needs {matching - met}" if matching > met else ""
    return (
        f"{place}: it picks {entry.count} with {_criteria(entry)}, but the bank has {matching}"
        f"{elsewhere}. Available in {' and '.join(entry.topic) or 'the bank'}: {counts}. "
        "Lower the count or widen the pick."
    )
