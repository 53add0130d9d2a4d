"""A progress bar on stderr, which appears only once a run has proved long."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import click

from qbank.exams.workers import Progress

QUIET_SECONDS = 1.0
WIDTH = 24


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A terminal gets one line that is redrawn and then wiped; a log gets a line every quarter."""
    started, terminal = monotonic(), sys.stderr.isatty()
    shown: tuple[str, int] | None = None
    width = 0

    def report(doing: str, done: int, total: int) -> None:
        nonlocal shown, width
        step = (doing, done * (200 if terminal else 4) // max(total, 1))
        if step == shown or monotonic() - started < QUIET_SECONDS:
            return
        shown = step
        line = f"{doing} [{'#' * (done * WIDTH // max(total, 1)):-<{WIDTH}}] {done}/{total}"
        width = max(width, len(line))
        click.echo(f"\r{line:<{width}}" if terminal else line, nl=not terminal, err=True)

    try:
        yield report
    finally:
        if terminal and shown:
            click.echo(f"\r{'':<{width}}\r", nl=False, err=True)
