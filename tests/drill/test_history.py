import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from qbank.drill.history import History
from qbank.drill.progress import Day, MistakeSummary, Topic, progress
from qbank.errors import QbankError
from tests.drill.learner import START, attempt, entry, flat, run

FIXTURE = Path(__file__).parents[1] / "fixtures" / "history-v1.sqlite3"


def alter(history, statement):
    with closing(sqlite3.connect(history.path, isolation_level=None)) as db:
        db.execute(statement)


@settings(max_examples=20)
@given(st.text())
def test_any_text_is_read_back_as_it_was_saved(text):
    saved = replace(attempt("q", 0.5, did=text, step=True), title=text)
    History().save(saved)
    assert History().read() == (saved,)


def test_reading_makes_no_file():
    assert History().read() == ()
    assert not History().path.exists()


def test_writers_that_start_together_lose_nothing():
    attempts = [attempt("q", 1, minute) for minute in range(24)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda attempt: History().save(attempt), attempts))
    assert History().read() == tuple(attempts)


DAMAGE = {
    "text": lambda h: h.path.write_bytes(b"my notes\n" * 200),
    "one byte": lambda h: h.path.write_bytes(b"x"),
    "cut short": lambda h: h.path.write_bytes(h.path.read_bytes()[:5000]),
    "overwritten": lambda h: h.path.write_bytes(h.path.read_bytes()[:4096].ljust(20480, b"\xff")),
    "another program's": lambda h: alter(h, "PRAGMA application_id = 0"),
    "a lost table": lambda h: alter(h, "DROP TABLE answer"),
    "a bad value": lambda h: alter(h, "UPDATE answer SET at = 'yesterday'"),
    "newer": lambda h: alter(h, "PRAGMA user_version = 2"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_or_newer_history_is_reported_and_left_alone(course, damage):
    history = History()
    history.save(attempt("q", 1))
    DAMAGE[damage](history)
    before = history.path.read_bytes()
    for command in ("quiz share", "mock exam.toml", "progress", "practice share"):
        message = flat(run(command, "0.273", code=1))
        assert str(history.path) in message and "left as it is" in message
        assert ("newer qbank" if damage == "newer" else "damaged") in message
    assert history.path.read_bytes() == before


def test_a_locked_history_is_not_called_damaged(monkeypatch):
    monkeypatch.setattr("qbank.drill.history.PATIENCE", 0)
    history = History()
    history.save(attempt("q", 1))
    with closing(sqlite3.connect(history.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(QbankError, match="cannot be used just now"):
            history.save(attempt("q", 1, 5))


def test_the_first_format_is_still_read_and_reported_the_same():
    """Never remake the fixture. It holds these sittings of the course in `learner`.

    1 March: share, the odds then right, and its double right (1 of 2); word right (1 of 1).
    2 March: share, the odds then left (0 of 1); essay, self-marked at 3 of 4.
    3 March: a mock exam in which both parts of share were right.
    """
    shutil.copy(FIXTURE, History().path)
    entries = [entry(id, "toys") for id in ("share", "word", "pairs", "essay")]
    report = progress(entries, History().read(), START + timedelta(days=2, hours=1))
    days = [(START + timedelta(days=n)).date() for n in range(3)]
    assert (report.attempts, report.answers) == (5, 8)
    assert report.topics == (Topic("toys", 4, 3, 2, (1 + 1 + 0.75) / 3, 2),)
    assert report.trend == (Day(days[0], 2, 0.75), Day(days[1], 2, 0.375), Day(days[2], 1, 1))
    assert report.mistakes == (MistakeSummary("odds", "gave the odds", 2, True, ("share",)),)
    assert [due.id for due in report.due] == ["word", "essay"]
    assert [(due.id, due.at) for due in report.upcoming] == [("share", START + timedelta(days=3))]
    assert History().path.read_bytes() == FIXTURE.read_bytes()
