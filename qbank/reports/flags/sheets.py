"""Students whose wrong answers fit another sheet too well for chance.

Evidence is counted in powers of ten: 3 is a coincidence of one in a thousand.

- An answer fits a sheet if, to the digits typed, it is that sheet's key or an answer handed in for
  it. At least two must follow from that sheet's numbers, which is what tells who took from whom.
- Each fit counts by how rare its value is in the class. Small counts and round numbers count
  little; choices, labels and numbers pinned for everyone count nothing.
- Parts of one question count less the more they depend on one another. A follow-through answer
  counts nothing, and one that a named mistake on the student's own sheet explains counts less than
  half.
- The estimated chance of the whole fit must be under one in ten times the number of pairs of
  student and sheet, and under one in a million. For 1,000 students that is one in ten million.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import groupby
from math import inf, log10
from typing import NamedTuple

from qbank.exams.record import Record
from qbank.grading.results import Flag, PartResult, StudentResult
from qbank.reports.flags.classmates import classmate_flags
from qbank.reports.flags.key_index import RAREST, KeyIndex, is_own_work

MARGIN = 10
"""A fit must be this much rarer than one in all the class's pairs of student and sheet."""
LEAST_EVIDENCE = 6
"""However small the class."""
COMMON = 600
"""An answer that fits more values than this suggests no sheet, so the search stays linear."""
SUSPECTS = 3
"""The best-fitting sheets that are weighed in full, for each student."""
FURTHER_PART = 0.85
"""Each further part of a question counts this much of the last, for links that ranks miss."""
OWN_MISTAKE = 0.4
"""What an answer counts when a named mistake on the student's own sheet also gives it."""
CHOICE = log10(2)
"""The price of choosing whether a question or a part is among those that fit."""


class OffKeyNumber(NamedTuple):
    """A number that is not the key on the student's own sheet."""

    part: PartResult
    value: float
    reach: float
    """How far another sheet's value may lie from it, given the digits typed."""


def find_flags(record: Record, students: Sequence[StudentResult]) -> tuple[Flag, ...]:
    """Students whose answers fit another sheet, then pairs who shared numbers and wrong answers."""
    flags = _sheet_flags(record, students)
    # Two students who both worked from another sheet agree for that reason alone.
    explained = {flag.student for flag in flags}
    rest = [student for student in students if student.student not in explained]
    return (*flags, *classmate_flags(record, rest))


def _sheet_flags(record: Record, students: Sequence[StudentResult]) -> tuple[Flag, ...]:
    if len(record.sheets) < 2 or not students:
        return ()
    index = KeyIndex(record.sheets, students)
    pairs = len(students) * (len(record.sheets) - 1)
    needed = max(log10(pairs * MARGIN), LEAST_EVIDENCE)
    flags = []
    for student in students:
        own = index.position[student.sheet]
        answers = list(_off_key(student, own, index))
        # One student may have copied different questions from different sheets.
        while found := _best_fit(answers, own, index, needed):
            other, fitting = found
            sheet = record.sheets[other]
            holder = f"{sheet.owner}'s sheet" if sheet.student else f"sheet {sheet.code}"
            labels = tuple(answer.part.label for answer in fitting)
            evidence = _in_words(fitting, len(answers), other, holder, index)
            flags.append(Flag(student.student, sheet.owner, labels, evidence))
            answers = [answer for answer in answers if answer not in fitting]
    return tuple(flags)


def _off_key(student: StudentResult, own: int, index: KeyIndex) -> Iterator[OffKeyNumber]:
    for part in student.parts:
        if part.value is None or part.status in ("correct", "imprecise"):
            continue
        if own not in index.keys.get(part.label, ()):
            continue
        asked = index.places[part.label]
        shown = re.search(r"[.,](\d+)\s*$", part.typed)
        digits = next((n for n in range(asked) if 10**n % part.value.denominator == 0), asked)
        if asked and max(digits, len(shown[1]) if shown else 0) >= asked:
            reach = 10.0**-asked
        else:
            reach = 10.0 ** -max(digits, len(shown[1]) if shown else 0) / 2
        value = float(part.value)
        # A mark set by hand hides the status, so the key itself is consulted.
        if abs(value - index.keys[part.label][own]) > reach:
            yield OffKeyNumber(part, value, reach * 1.001)


def _best_fit(
    answers: list[OffKeyNumber], own: int, index: KeyIndex, needed: float
) -> tuple[int, list[OffKeyNumber]] | None:
    """The sheet that accounts for most of the answers, if it does so beyond chance."""
    for other in _suspects(answers, own, index):
        fitting = [a for a in answers if index.written[a.part.label].fits(other, a.value, a.reach)]
        # Shared answers do not say who copied whom; the sheet whose numbers give them does.
        theirs = sum(_worked_on(other, answer, index) for answer in fitting)
        if theirs <= sum(is_own_work(answer.part) for answer in fitting):
            continue
        if _evidence(answers, fitting, other, index, needed) >= needed:
            return other, fitting
    return None


def _suspects(answers: list[OffKeyNumber], own: int, index: KeyIndex) -> list[int]:
    """Sheets whose numbers lead to at least two of the answers, the most telling first."""
    groups = []
    hits = Counter[int]()
    for answer in answers:
        column = index.worked[answer.part.label]
        if 0 < len(span := column.span(answer.value, answer.reach)) <= COMMON:
            groups.append(column.sheets(span))
            hits.update(groups[-1])
    repeated = {sheet for sheet, count in hits.items() if count > 1} - {own}
    rarity = dict.fromkeys(sorted(repeated), 0.0)
    for group in groups:
        weight = log10(len(index.position) / len(group))
        for sheet in group & repeated:
            rarity[sheet] += weight
    return nlargest(SUSPECTS, rarity, key=rarity.__getitem__)


def _worked_on(sheet: int, answer: OffKeyNumber, index: KeyIndex) -> bool:
    return index.worked[answer.part.label].fits(sheet, answer.value, answer.reach)


def _evidence(
    answers: list[OffKeyNumber],
    fitting: list[OffKeyNumber],
    other: int,
    index: KeyIndex,
    needed: float,
) -> float:
    if len(fitting) * -log10(RAREST) < needed:
        return 0
    total = 0.0
    for _, parts in groupby(answers, lambda answer: answer.part.number):
        asked = list(parts)
        matched = [answer for answer in asked if answer in fitting]
        if matched:
            missed = len(asked) - len(matched)
            total += max(0, _question_evidence(matched, other, index) - missed * CHOICE)
        total -= CHOICE
    return total


def _question_evidence(matched: list[OffKeyNumber], other: int, index: KeyIndex) -> float:
    # An answer that follows from the student's earlier ones says nothing that they did not.
    fresh = [answer for answer in matched if answer.part.status != "follow-through"]
    total, known = 0.0, list[str]()
    chances = sorted((_chance(answer, other, index), at) for at, answer in enumerate(fresh))
    for chance, at in chances:
        part = fresh[at].part
        freedom = index.freedom(part.label, tuple(sorted(known)))
        weight = FURTHER_PART ** len(known) * (OWN_MISTAKE if part.named_mistake else 1)
        total += weight * log10(max(freedom / chance, 1))
        known.append(part.label)
    return min(total, _rivals_limit(matched, other, index))


def _chance(answer: OffKeyNumber, other: int, index: KeyIndex) -> float:
    label = answer.part.label
    columns = index.worked if _worked_on(other, answer, index) else index.written
    return max(columns[label].chance(answer.value, answer.reach), index.shared_keys[label])


def _rivals_limit(matched: list[OffKeyNumber], other: int, index: KeyIndex) -> float:
    """Where sheets share a question's numbers, fitting all its parts is only as rare as they."""
    worked = [(index.worked[a.part.label], a) for a in matched if _worked_on(other, a, index)]
    if len(worked) < 2:
        return inf
    first, answer = min(worked, key=lambda pair: len(pair[0].span(pair[1].value, pair[1].reach)))
    rivals = first.sheets(first.span(answer.value, answer.reach)) - {other}
    for column, answer in [(index.worked[a.part.label], a) for a in matched]:
        rivals = {sheet for sheet in rivals if column.fits(sheet, answer.value, answer.reach)}
    return log10(len(index.position) / len(rivals)) if rivals else inf


def _in_words(
    fitting: list[OffKeyNumber], wrong: int, other: int, holder: str, index: KeyIndex
) -> str:
    keyed = [
        answer.part.label
        for answer in fitting
        if abs(answer.value - index.keys[answer.part.label][other]) < answer.reach
    ]
    shared = [answer.part.label for answer in fitting if answer.part.label not in keyed]
    said = [f"{len(fitting)} of {wrong} numbers that miss this student's own key fit {holder}."]
    if keyed:
        said.append(f"The same as its key: {', '.join(keyed)}.")
    if shared:
        said.append(f"The same as answers handed in for it: {', '.join(shared)}.")
    said.append(
        "That is too many for chance, but it does not show copying: the student may have been "
        "handed that sheet, or given the wrong ID or sheet code. Ask which sheet they worked from."
    )
    return " ".join(said)
