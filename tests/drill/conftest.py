from datetime import datetime

import pytest

from tests.drill.learner import START, write_course


@pytest.fixture
def course(tmp_path, monkeypatch):
    write_course(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path


@pytest.fixture
def clock(monkeypatch):
    class Clock(datetime):
        time = START

        @classmethod
        def now(cls, tz=None):
            return cls.time

    monkeypatch.setattr("qbank.drill.attempt.datetime", Clock)
    return Clock
