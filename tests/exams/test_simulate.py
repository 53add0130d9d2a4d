from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.flags import issue, marked
from qbank.demo.students import simulate_answers, simulate_class

QUESTIONS = (
    *("confusion-matrix", "linear-regression", "kappa", "which-metric", "name-the-rate"),
    *("match-metric-formulas", "order-cross-validation", "spot-the-leaks", "explain-kappa"),
)


@pytest.fixture(scope="module")
def record():
    return issue(tuple(f'use = "{id}"' for id in QUESTIONS), 30, "simulated")


def statuses(record, ability):
    found = Counter()
    for sheet in record.sheets:
        typed = simulate_answers(record.questions(sheet), "1", sheet.owner, ability)
        assert list(typed) == [part.label for part in sheet.parts]
        parts = marked(record, sheet, typed).parts
        found.update("mistake" if part.mistake else part.status for part in parts)
    return found


def test_a_flawless_student_is_right_however_they_type_and_round(record):
    assert set(statuses(record, 100)) == {"correct", "pending"}


def test_a_class_shows_every_honest_outcome_and_nothing_unreadable(record):
    found = statuses(record, None)
    outcomes = {"correct", "follow-through", "imprecise", "wrong", "mistake", "blank", "pending"}
    assert set(found) == outcomes
    assert found.total() / 2 < found["correct"] > statuses(record, 10)["correct"]


def test_answers_depend_only_on_the_seed_and_the_student(record):
    few = replace(record, sheets=record.sheets[:4])
    backwards = replace(record, sheets=few.sheets[::-1])
    assert simulate_class(few, "1") == simulate_class(backwards, "1") != simulate_class(few, "2")
