"""A progress bar on stderr, which appears only once a run has proved long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import click

from qbank.workers import Progress

QUIET_SECONDS = 1.0
LOG_SECONDS = 4.0
WIDTH = 24


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A terminal gets one line that is redrawn and then wiped; a log gets a line now and then."""
    terminal, width = sys.stderr.isatty(), 0
    due: float | None = None

    def report(doing: str, done: int, total: int) -> None:
        nonlocal due, width
        # Counted from the first piece of work, since a slow start says nothing of the job's size.
        due = due or monotonic() + (QUIET_SECONDS if terminal else LOG_SECONDS)
        if monotonic() < due:
            return
        due = monotonic() + (0.1 if terminal else LOG_SECONDS)
        line = f"{doing} [{'#' * (done * WIDTH // max(total, 1)):-<{WIDTH}}] {done}/{total}"
        width = max(width, len(line))
        click.echo(f"\r{line:<{width}}" if terminal else line, nl=not terminal, err=True)

    try:
        yield report
    finally:
        if terminal and width:
            click.echo(f"\r{'':<{width}}\r", nl=False, err=True)
