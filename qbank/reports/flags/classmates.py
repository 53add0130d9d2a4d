"""Pairs of students who had the same numbers, and share too many wrong answers for chance.

Only questions that both got wrong are weighed, so being equally weak or strong is no evidence. A
question counts once, since one slip spoils all of its later parts. Evidence is the base-10 log of
a likelihood ratio, copying against working alone. Where the chances are right, students working
alone reach evidence `e` at most once in 10**e pairs.

- A question counts half if the paper has already set it with other numbers. Blanks, follow-through
  answers and void parts count nothing, and a student flagged for another sheet is left out.
- An unusual answer is a wrong number that no named mistake explains, that is over 1% from the key,
  and that has two or more significant digits. A pair must agree on all of a question's unusual
  numbers, in at least two questions. An answer that over 12 students gave suggests no pair.
- The chance of agreeing is `(s + 1) / (n + 1 + v)`. Of the other students with those numbers, `n`
  gave an unusual answer and `s` gave this one. On this question, over all versions, one pair of
  unusual answers in `v + 1` agrees; the estimate starts from one in 100. An answer of `d`
  significant digits has a chance of at least 5 in 10**d.
- Students who share three unusual answers are not counted in `s` for each other, so a group cannot
  excuse itself. They are counted if they make up over a third of those who had the question.
- Named mistakes, wrong options and rough numbers have the chance that the class shows, and at
  least 1 in 3. Together they can supply only a third of the evidence, on a log scale.
- If a share `c` of questions is copied, a match of chance `p` multiplies the odds of copying by
  `1 - c + c/p`, and a question with different wrong answers by `1 - c`. The product is averaged
  over `c` = 0.4 and 0.95. It must reach ten times the number of pairs who had the same numbers,
  and at least 10,000.

If those chances are right and questions are independent, Markov's inequality allows at most one
false flag in ten classes.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from hashlib import sha256
from math import comb, log10
from statistics import fmean
from typing import NamedTuple

import msgspec

from qbank.exams.record import Record
from qbank.exams.sheet import FrozenQuestion, IssuedPart
from qbank.grading.results import MANUAL, Flag, PartResult, StudentResult
from qbank.questions.part import KINDS
from qbank.solver.numbers import plain

MARGIN = 10
"""A match must be this much rarer than one in all the pairs who had the same numbers."""
LEAST_EVIDENCE = 4
"""However small the class."""
FEWEST_UNUSUAL = 2
"""A flag needs unusual answers in common on this many questions."""
MOST_SHARING = 12
"""An answer that more students gave suggests no pair, which keeps the search linear."""
GROUP_MATCHES = 3
"""Someone who shares this many unusual answers with a student may be in one group with them."""
COPIED_SHARES = (0.4, 0.95)
"""The two kinds of copying that are tried: of some questions, and of nearly all."""
USUAL_CHANCE = 1 / 3
"""A named mistake, a wrong option or a rough answer is taken to be at least this likely."""
USUAL_SHARE = 1 / 3
"""The most of the needed evidence that usual answers may give, as teaching can explain them."""
PRIOR_PAIRS = 100
"""Until the class shows otherwise, one pair of unusual answers in this many is taken to agree."""
ROUNDING = 0.01
"""A number within this share of its key may come from rounding early, as many students do."""


class Setup(NamedTuple):
    """A numbered question with particular numbers, which several sheets may have."""

    number: int
    question: str
    identity: bytes
    numerical: bool


class WrongAnswer(NamedTuple):
    """What a student got wrong in one question. Equal values are the same answer."""

    parts: tuple[tuple[str, Hashable], ...]
    """Each label, with the number or option given."""
    digits: int
    """The significant digits in its unexplained numbers, or 0 for a usual answer."""

    @property
    def unusual(self) -> bool:
        return self.digits > 0


class WrongAnswers:
    """A class's wrong answers, indexed both ways. A student is known by their position."""

    def __init__(self, record: Record, students: Sequence[StudentResult]) -> None:
        self.by_student: list[dict[Setup, WrongAnswer]] = []
        self.givers: dict[tuple[Setup, WrongAnswer], list[int]] = defaultdict(list)
        self.wrong, self.unusual = Counter[Setup](), Counter[Setup]()
        setups, sheets = _setups(record, students), {sheet.code: sheet for sheet in record.sheets}
        self.sitters = Counter(setup for student in students for setup in setups[student.sheet])
        for at, student in enumerate(students):
            answers = {}
            shared = [setup for setup in setups[student.sheet] if self.sitters[setup] > 1]
            parts = {part.label: part for part in student.parts} if shared else {}
            dealt = sheets[student.sheet].questions if shared else ()
            for setup in shared:
                if answer := _wrong_answer(dealt[setup.number - 1], parts):
                    answers[setup] = answer
                    self.givers[setup, answer].append(at)
                    self.wrong[setup] += 1
                    self.unusual[setup] += answer.unusual
            self.by_student.append(answers)
        # How often unusual answers agree is measured for each question, over all of its setups.
        self.pairs, self.agreeing = Counter[str](), Counter[str]()
        for setup, count in self.unusual.items():
            self.pairs[setup.question] += comb(count, 2)
        for (setup, answer), givers in self.givers.items():
            if answer.unusual:
                self.agreeing[setup.question] += comb(len(givers), 2)

    def matches(self, student: int) -> Counter[int]:
        """The number of rare, unusual answers that each classmate shares with the student."""
        found = Counter[int]()
        for setup, answer in self.by_student[student].items():
            givers = self.givers[setup, answer]
            if answer.unusual and len(givers) <= MOST_SHARING:
                found.update(other for other in givers if other != student)
        return found

    def chance(self, setup: Setup, answer: WrongAnswer, group: set[int]) -> float:
        """The chance that a second student who is wrong here gives this answer, working alone.

        It is judged from the students outside `group`, who would otherwise excuse one another.
        """
        inside = sum(self.by_student[member].get(setup) == answer for member in group)
        if 3 * inside > self.sitters[setup]:
            inside = 2  # So much of a class agreeing points to the key or the teaching.
        others = len(self.givers[setup, answer]) - inside
        if not answer.unusual:
            return max((others + 1) / (self.wrong[setup] - inside + 1), USUAL_CHANCE)
        # This is the prediction of a Dirichlet process, whose concentration is the variety.
        agreeing = self.agreeing[setup.question] - comb(inside, 2)
        variety = (self.pairs[setup.question] + PRIOR_PAIRS) / (agreeing + 1) - 1
        predicted = (others + 1) / (self.unusual[setup] - inside + 1 + variety)
        return max(predicted, 5 * 10.0**-answer.digits)


def classmate_flags(record: Record, students: Sequence[StudentResult]) -> Iterator[Flag]:
    """One flag for each pair, in the order of `students`."""
    wrong = WrongAnswers(record, students)
    pairs = Counter[int]()
    for setup, sitters in wrong.sitters.items():
        if wrong.unusual[setup]:
            pairs[setup.number] += comb(sitters, 2)
    needed = max(log10(MARGIN * max(pairs.values(), default=1)), LEAST_EVIDENCE)
    for first, own in enumerate(wrong.by_student):
        matches = wrong.matches(first)
        group = {first} | {other for other, count in matches.items() if count >= GROUP_MATCHES}
        for second, count in sorted(matches.items()):
            if second < first or count < FEWEST_UNUSUAL:
                continue
            theirs = wrong.by_student[second]
            shared = {setup: answer for setup, answer in own.items() if theirs.get(setup) == answer}
            both_wrong = len(own.keys() & theirs.keys())
            if _evidence(wrong, shared, both_wrong, group | {second}, needed) >= needed:
                labels = tuple(label for answer in shared.values() for label, _ in answer.parts)
                who = students[first].student, students[second].student
                yield Flag(*who, labels, _in_words(shared, both_wrong), kind="classmate")


def comparable(record: Record, students: Sequence[StudentResult]) -> int:
    """The number of students who share their numbers on enough questions for a flag."""
    numerical = {
        code: [setup for setup in setups if setup.numerical]
        for code, setups in _setups(record, students).items()
    }
    sitters = Counter(setup for student in students for setup in numerical[student.sheet])
    return sum(
        sum(sitters[setup] > 1 for setup in numerical[student.sheet]) >= FEWEST_UNUSUAL
        for student in students
    )


def _setups(record: Record, students: Sequence[StudentResult]) -> dict[str, list[Setup]]:
    """Each sheet's setups, by its code. A large class's questions would not fit in memory."""
    in_use = {student.sheet for student in students}
    return {
        sheet.code: [_setup(number, dealt) for number, dealt in enumerate(sheet.questions, 1)]
        for sheet in record.sheets
        if sheet.code in in_use
    }


def _setup(number: int, dealt: FrozenQuestion) -> Setup:
    """A numerical is known by its keys, since a story or an unused given changes no answer."""
    numerical = any(map(_is_number, dealt.parts))
    content = msgspec.json.encode([key.exact for key in dealt.parts] if numerical else dealt.draw)
    return Setup(number, dealt.id, sha256(content).digest(), numerical)


def _is_number(key: IssuedPart) -> bool:
    return isinstance(key.value, (int, float))


def _wrong_answer(dealt: FrozenQuestion, parts: dict[str, PartResult]) -> WrongAnswer | None:
    """The question's unexplained numbers if it has any, and otherwise its usual wrong answers."""
    unexplained: list[tuple[str, Hashable]] = []
    usual: list[tuple[str, Hashable]] = []
    digits = 0
    for key in dealt.parts:
        part = parts[key.label]
        # A void part may have a wrong key. A mark set by hand hides the status, but not the value.
        if part.void or part.status not in ("wrong", MANUAL):
            continue
        if isinstance(key.value, int | float) and part.value is not None:
            number = plain(part.value, len(key.answer.partition(".")[2]))
            significant = len(number.replace(".", "").strip("-0"))
            near = abs(float(part.value) - key.value) <= ROUNDING * abs(key.value)
            if part.status == MANUAL and (near or part.score == part.max):
                continue
            if part.named_mistake or near or significant < 2:
                usual.append((part.label, number))
            else:
                unexplained.append((part.label, number))
                digits += significant
        elif KINDS[part.kind].lettered and part.status == "wrong":
            letters = "".join(filter(str.isalnum, part.typed.casefold()))
            usual.append((part.label, (letters, tuple(dealt.draw.options.items()))))
    if not unexplained and not usual:
        return None
    return WrongAnswer(tuple(unexplained or usual), digits)


def _evidence(
    wrong: WrongAnswers,
    shared: dict[Setup, WrongAnswer],
    both_wrong: int,
    group: set[int],
    needed: float,
) -> float:
    chances = {setup: wrong.chance(setup, answer, group) for setup, answer in shared.items()}
    evidence = []
    for copied in COPIED_SHARES:
        unusual, usual, seen = 0.0, 0.0, set[str]()
        for setup, chance in chances.items():
            gain = log10(1 - copied + copied / chance)
            if not shared[setup].unusual:
                usual += gain
                continue
            # One misunderstanding can spoil every setting of a question, so repeats count half.
            unusual += gain / 2 if setup.question in seen else gain
            seen.add(setup.question)
        against = (both_wrong - len(shared)) * log10(1 - copied)
        evidence.append(unusual + min(usual, USUAL_SHARE * needed) + against)
    best = max(evidence)
    return best + log10(fmean(10 ** (each - best) for each in evidence))


def _in_words(shared: dict[Setup, WrongAnswer], both_wrong: int) -> str:
    unusual = [label for answer in shared.values() if answer.unusual for label, _ in answer.parts]
    return (
        f"They had the same numbers, and gave the same wrong answers on {len(shared)} of the "
        f"{both_wrong} questions that both got wrong. No named mistake explains those to "
        f"{', '.join(unusual)}. That is too many for chance, but it does not show copying, or who "
        "took from whom: they may have learnt the same wrong methods, or one paper may have been "
        "entered twice. Ask each for their working."
    )
