import json
import random
from collections import Counter
from datetime import timedelta

import pytest
from msgspec.structs import replace

from qbank.drill.exam_date import ExamDate, readiness
from qbank.drill.selection import Session, choose
from tests.drill.learner import START, attempt, entry, flat, run

ENTRIES = [entry(f"q{n}", f"topic {n % 3}") for n in range(30)]


def revise(days, *, paced=True, missed=()):
    """A simulated learner, who is right 4, 7 and then 9 times in 10 as a question returns."""
    exam = ExamDate(START.date() + timedelta(days=days), START.date())
    chance, attempts, goes, scores = random.Random(days), [], Counter(), []
    for day in sorted(set(range(days)) - set(missed)):
        start = START + timedelta(days=day)
        before, session = readiness(exam, ENTRIES, attempts, start), Session(start, str(day))
        scores.append(before.score)
        for turn in range((before.new_today + before.due_today or 10) if paced else 10):
            at = start + timedelta(minutes=2 * turn)
            pick = choose(ENTRIES, attempts, session, at, lambda *_: False, exam if paced else None)
            session, id = replace(session, asked=(*session.asked, pick)), pick.entry.id
            right = chance.random() < (0.4, 0.7, 0.9)[min(goes[id], 2)]
            attempts.append(attempt(id, int(right), day * 1440 + 2 * turn + 1))
            goes[id] += 1
    return goes, [*scores, readiness(exam, ENTRIES, attempts, START + timedelta(days=days)).score]


@pytest.mark.parametrize(("days", "missed"), [(1, ()), (3, ()), (6, ()), (9, (1, 2, 5))])
def test_a_simulated_learner_meets_every_question_in_time(days, missed):
    goes, _ = revise(days, missed=missed)
    assert len(goes) == len(ENTRIES)


def test_a_short_quiz_before_an_exam_has_both_due_and_new_questions():
    exam, at = ExamDate(START.date() + timedelta(days=3), START.date()), START + timedelta(days=1)
    attempts, session = [attempt(f"q{n}", 0, n) for n in range(2)], Session(at, "1")
    for _ in range(5):
        pick = choose(ENTRIES, attempts, session, at, lambda *_: False, exam)
        session = replace(session, asked=(*session.asked, pick))
    assert [pick.reason for pick in session.asked] == ["due", "new", "due", "new", "new"]


def test_the_date_is_what_covers_them_and_readiness_rises():
    assert len(revise(6, paced=False)[0]) < len(ENTRIES)
    scores = revise(6)[1]
    assert scores[0] == 0 and scores[0] < scores[3] < scores[-1] and scores[-1] > 0.6


def test_the_date_and_topics_are_remembered_until_the_day(course, clock):
    clock.time += timedelta(hours=3)
    day = clock.time.astimezone().date() + timedelta(days=3)
    # Of three days, one is kept for review, so four questions come two a day.
    assert "today: 2 new and 0 due" in flat(run(f"progress --exam {day} toys"))
    assert "Your exam is on" in (output := run("quiz", "quit")) and "· toys ·" in output
    assert "Your exam" not in run("quiz share", "0.273", "0.545")
    exam = json.loads(run("progress --json"))["exam"]
    assert (exam["questions"], exam["tried"], exam["new_today"], exam["days_left"]) == (4, 1, 1, 3)
    assert 0.8 / 4 < exam["score"] < 1 / 4  # one of four, a little forgotten
    clock.time += timedelta(days=4)
    assert json.loads(run("progress --json"))["exam"] is None


def test_a_bad_date_or_name_leaves_the_exam_as_it_was(course, clock):
    run("progress --exam 2027-03-12 toys")
    assert "year-month-day" in run("quiz --exam 12/03/2027", code=1)
    assert "in the past" in run("quiz --exam 2026-03-12", code=1)
    assert "no question, topic or subject" in run("quiz --exam 2027-03-12 tois", code=1)
    assert "of its 4 questions" in flat(run("progress"))
    assert "Your exam" not in run("progress --exam none")
