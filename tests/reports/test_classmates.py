"""Students who had the same numbers."""

import cProfile
import pstats
from random import Random

import msgspec
import pytest

from benchmarks.flags import PAPERS, issue, key_of, marked, shared_trial
from qbank.questions.variant.keys import mistaken
from qbank.reports.flags.classmates import comparable
from qbank.reports.flags.sheets import find_flags

IDS = ("confusion-matrix", "linear-regression", "kappa", "correlation", "information-gain")
PAPER = tuple(f'use = "{id}"' for id in IDS)


@pytest.fixture(scope="module")
def record():
    return issue(PAPER, 1, "classmates", versions=True)


def slips(record, seed, questions=range(1, 6)):
    """The key, with a wrong number of its own in the last decimal part of each question."""
    random, typed = Random(seed), key_of(record, record.sheets[0])
    for question in record.questions(record.sheets[0]):
        if question.number in questions:
            last = [keyed for keyed in question.issued if isinstance(keyed.value, float)][-1]
            typed[last.label] = f"{random.uniform(0.1, 0.99):.3f}"
    return typed


def sat(record, papers, size=24):
    """Those who are given no paper make slips of their own in every question."""
    return [
        marked(record, record.sheets[0], papers.get(at) or slips(record, at), f"S{at}")
        for at in range(size)
    ]


def pairs(record, papers):
    return [(flag.student, flag.other) for flag in find_flags(record, sat(record, papers))]


def test_the_same_slips_on_one_version_are_flagged_once(record):
    copied, key = slips(record, "copied"), key_of(record, record.sheets[0])
    (flag,) = find_flags(record, sat(record, {3: copied, 9: copied}))
    assert (flag.student, flag.other, flag.kind) == ("S3", "S9", "classmate")
    assert flag.labels == tuple(label for label in key if copied[label] != key[label])
    assert "on 5 of the 5 questions" in flag.evidence and "who took from whom" in flag.evidence


def test_a_copy_of_most_questions_is_flagged_however_it_is_typed(record):
    copied = slips(record, "copied", range(1, 5))
    retyped = {label: text.replace(".", ",") for label, text in copied.items()}
    assert pairs(record, {3: slips(record, "copied"), 9: retyped}) == [("S3", "S9")]


def test_a_group_does_not_hide_by_making_its_answers_common(record):
    group = dict.fromkeys(range(5), slips(record, "copied"))
    assert pairs(record, group) == [(f"S{a}", f"S{b}") for a in range(5) for b in range(a + 1, 5)]


def test_slips_that_half_the_class_made_are_no_flag(record):
    assert pairs(record, dict.fromkeys(range(12), slips(record, "taught", range(1, 4)))) == []


def test_right_answers_blanks_and_one_shared_question_are_no_flag(record):
    key = key_of(record, record.sheets[0])
    one_question = key | {label: "0.123" for label in key if label.startswith("1")}
    for paper in (key, dict.fromkeys(key, ""), dict.fromkeys(key, "0"), one_question):
        assert pairs(record, {3: paper, 9: paper}) == []


def test_the_same_named_mistake_in_every_question_is_no_flag(record):
    typed = key_of(record, record.sheets[0])
    for question in record.questions(record.sheets[0]):
        id = next(id for _, part in question.parts for id in mistaken(question.variant, part))
        for keyed, part in question.parts:
            typed[keyed.label] = part.as_typed(mistaken(question.variant, part).get(id, part.value))
    students = sat(record, {3: typed, 9: typed})
    assert len({part.number for part in students[3].parts if part.mistake}) == 5
    assert find_flags(record, students) == ()


def test_pinned_numbers_make_classmates_of_students_with_their_own_sheets():
    pinned = (
        'use = "confusion-matrix"\nparts = ["f1"]\ngiven = { tp = 54, fp = 15, fn = 11, tn = 20 }',
        'use = "kappa"\nparts = ["kappa"]\ngiven = { table = [[20, 5], [10, 16]] }',
        'use = "linear-regression"\nparts = ["slope"]\ngiven = { x = [1, 2, 4], y = [2, 3, 9] }',
    )
    own = issue(pinned, 6, "pinned")
    copied = {"1a": "0.137", "2a": "0.829", "3a": "7.413"}
    students = [
        marked(own, sheet, copied if at < 2 else key_of(own, sheet))
        for at, sheet in enumerate(own.sheets)
    ]
    assert [(flag.student, flag.other) for flag in find_flags(own, students)] == [("S0", "S1")]
    assert comparable(own, students) == 6


def test_a_simulated_class_on_two_versions():
    counts = shared_trial(PAPERS["8 numericals"], 60, "quick", each=3, versions=2)
    assert counts["false flags"] == 0
    assert counts["found with 4 or more"] > counts["copied 4 or more wrong numericals"] / 2 > 2


def test_the_work_grows_no_faster_than_the_class():
    record = issue(PAPER, 2, "growth", versions=True)
    wrong = [marked(record, sheet, slips(record, 0)) for sheet in record.sheets]

    def calls(size):
        random = Random(size)

        def slipped(part):
            if part.status != "wrong" or part.value is None:
                return part
            return msgspec.structs.replace(part, value=part.value * random.randrange(1, 10**4) / 99)

        students = [
            msgspec.structs.replace(
                wrong[at % 2], student=f"S{at}", parts=tuple(map(slipped, wrong[at % 2].parts))
            )
            for at in range(size)
        ]
        with cProfile.Profile() as profile:
            find_flags(record, students)
        return pstats.Stats(profile).total_calls

    assert calls(400) < 4.5 * calls(100)
