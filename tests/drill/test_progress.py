import csv
import json
from datetime import timedelta

import pytest

from tests.drill.learner import flat, run

pytestmark = pytest.mark.usefixtures("course")


def test_before_any_quiz():
    assert "Start with qbank quiz" in run("progress")
    report = json.loads(run("progress --json"))
    assert (report["attempts"], report["due"], report["mistakes"]) == (0, [], [])


def test_mastery_what_is_due_the_trend_and_mistakes(clock):
    run("quiz share word", "0.375", "next", "0.750", "skip")
    clock.time += timedelta(hours=1)
    report = json.loads(run("progress --json"))
    toys = {"topic": "toys", "questions": 4, "tried": 2, "mastered": 1, "score": 0.75, "due": 1}
    assert toys in report["topics"]
    assert [due["id"] for due in report["due"]] == ["share"]
    output = run("progress")
    assert max(map(len, output.splitlines())) <= 80
    assert "toys █████▒▒▒▒▒·········· 1 of 4 2 75% 1" in flat(output)
    assert "75% 2 questions" in flat(output) and "1 × You gave the odds." in output


def test_the_csv_holds_every_answer_and_keeps_text_as_text():
    run("quiz essay", '+SUM(A1), "naïve"', "points none")
    run("quiz share", "0.375", "0.273")
    rows = list(csv.DictReader(run("progress --csv").removeprefix("\ufeff").splitlines()))
    assert [(row["typed"], row["credit"], row["counts"], row["mistake"]) for row in rows] == [
        ('\'+SUM(A1), "naïve"', "0", "yes", ""),
        ("0.375", "0", "yes", "odds"),
        ("0.273", "1", "no", ""),
    ]
