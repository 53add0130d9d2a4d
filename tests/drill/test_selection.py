import random
from collections import defaultdict
from datetime import timedelta
from itertools import pairwise
from statistics import mean

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from qbank.drill.mistakes import tally_mistakes
from qbank.drill.schedule import review_states
from qbank.drill.selection import Session, choose
from tests.drill.learner import START, attempt, entry

DAY = 24 * 60


def sit(entries, attempts, count, minute=0, answer=lambda entry: 1):
    """Each question takes two minutes. Adds to `attempts`, and returns the picks."""
    session = Session(START + timedelta(minutes=minute), f"seed {minute}")
    for at in range(minute, minute + 2 * count, 2):
        now = START + timedelta(minutes=at)
        pick = choose(entries, attempts, session, now, lambda entry, mistake: False)
        session = replace(session, asked=(*session.asked, pick))
        if (credit := answer(pick.entry)) is not None:
            attempts.append(attempt(pick.entry.id, credit, at + 1, topic=pick.entry.topic))
    return session.asked


def test_due_then_weak_then_new_then_what_is_known():
    entries = [entry(id) for id in ("known", "new", "weak", "due")]
    attempts = [attempt("due", 1), attempt("weak", 0.75, 3 * DAY), attempt("known", 1, 3 * DAY)]
    picks = sit(entries, attempts, 4, minute=3 * DAY + 60)
    assert [pick.entry.id for pick in picks] == ["due", "weak", "new", "known"]


def test_new_questions_come_easier_first_with_topics_interleaved():
    levels = ("easy", "medium", "hard")
    entries = [entry(f"{t}{d}{n}", t, difficulty=d) for t in "abc" for d in levels for n in "12"]
    picks = [pick.entry for pick in sit(entries, [], 18, answer=lambda entry: None)]
    assert [pick.difficulty for pick in picks] == [level for level in levels for _ in range(6)]
    assert all(pick.topic != other.topic for pick, other in pairwise(picks))


def test_numericals_are_not_drowned_by_a_bank_of_concept_questions():
    entries = [entry(f"c{n}") for n in range(50)] + [entry(n, kind="numerical") for n in "xyz"]
    kinds = [pick.entry.kind for pick in sit(entries, [], 9)]
    assert kinds == ["numerical", "concept", "concept"] * 3


def test_a_failure_returns_in_the_same_sitting_but_a_skip_does_not():
    entries = [entry(f"q{n}") for n in range(20)]
    failed = sit(entries, [attempt("q0", 0)], 8, minute=60, answer=lambda e: int(e.id != "q0"))
    assert [pick.entry.id for pick in failed].count("q0") == 2
    skipped = sit(entries, [attempt("q0", 0)], 8, minute=60, answer=lambda entry: None)
    assert [pick.entry.id for pick in skipped].count("q0") == 1


def test_a_simulated_learner_meets_a_weak_topic_sooner_and_more_often():
    chance, luck, attempts = {"weak": 0.3, "fair": 0.7, "strong": 0.95}, random.Random(1), []
    entries = [entry(f"{topic}{n}", topic) for topic in chance for n in range(12)]
    for day in range(7):
        sit(entries, attempts, 30, day * DAY, lambda e: int(luck.random() < chance[e.topic]))
    times = defaultdict(lambda: defaultdict(list))
    for made in attempts:
        times[made.topic][made.question].append(made.at)
    days_to_return = {
        topic: mean((b - a) / timedelta(days=1) for at in each.values() for a, b in pairwise(at))
        for topic, each in times.items()
    }
    asked = {topic: sum(map(len, each.values())) for topic, each in times.items()}
    assert days_to_return["weak"] < days_to_return["fair"] < days_to_return["strong"]
    assert 2 * days_to_return["weak"] < days_to_return["strong"]
    assert asked["weak"] > 2 * asked["strong"]
    assert sum(map(len, times.values())) == len(entries)  # and nothing was starved


def test_hints_and_unfinished_work_bring_a_question_back_sooner():
    def wait(made):
        return review_states([made])["q"].due - made.at

    assert wait(attempt("q", 0)) == wait(attempt("q", 1, hints=3)) == timedelta(minutes=10)
    assert wait(attempt("q", 1, hints=1)) == wait(attempt("q", 1, parts=2)) == timedelta(days=1)
    assert wait(attempt("q", 1)) == timedelta(days=2)


@given(st.lists(st.tuples(st.integers(0, 30 * DAY), st.sampled_from([0, 0.75, 1])), min_size=1))
def test_the_schedule_repeats_and_never_looks_past_a_week(goes):
    attempts = [attempt("q", credit, minute) for minute, credit in sorted(goes)]
    due = review_states(attempts)["q"].due
    assert due == review_states(attempts)["q"].due
    assert attempts[-1].at < due < attempts[-1].at + timedelta(days=7)


def test_a_habit_forms_on_the_second_time_and_breaks_after_two_chances_passed_up():
    made = [attempt(id, 0, mistake="plain-mean", did="averaged") for id in ("f1", "macro")]
    avoided, unrelated = attempt("f1", 1, traps="plain-mean"), attempt("other", 1)
    assert not tally_mistakes(made[:1])[0].recurring
    assert tally_mistakes([*made, unrelated, unrelated, avoided])[0].recurring
    assert not tally_mistakes([*made, avoided, avoided])[0].recurring
    assert tally_mistakes([*made, avoided, avoided, made[0]])[0].recurring


def test_mistakes_that_share_only_a_name_are_counted_apart():
    made = [
        attempt("pca", 0, mistake="wrong-sign", did="got the signs of the eigenvector wrong"),
        attempt("gradient-descent", 0, mistake="wrong-sign", did="stepped uphill"),
    ]
    assert [(tally.times, tally.recurring) for tally in tally_mistakes(made)] == [(1, False)] * 2


def test_a_derived_mistake_is_mended_by_getting_its_question_right():
    made = [attempt("kappa", 0, mistake="derived:rounded-early", did="rounded too early")] * 2
    assert tally_mistakes([*made, attempt("pca", 1), attempt("pca", 1)])[0].recurring
    assert not tally_mistakes([*made, attempt("kappa", 1), attempt("kappa", 1)])[0].recurring
