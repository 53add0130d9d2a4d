"""An ordered map over all cores."""

import gc
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from multiprocessing import get_context, parent_process
from operator import call
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal
from types import ModuleType
from typing import TypeVar

from qbank.errors import QbankError

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""A function that is told what is being done, how many are finished, and how many there are."""

# Each worker holds its own compiler and templates, so memory sets a limit as well as the cores.
MOST_WORKERS = 8
CHUNK, SERIAL_BELOW = 10, 40


def no_progress(doing: str, done: int, total: int) -> None:
    pass


class Workers(ExitStack):
    """Processes that start when first needed, and serve every map until they are closed."""

    def __init__(self, most: int = MOST_WORKERS) -> None:
        super().__init__()
        self._count = min(_cores(), most)

    @cached_property
    def _pool(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(self._count, get_context(_start_method()), _start_worker)
        self.callback(pool.shutdown, cancel_futures=True)
        self.callback(delattr, self, "_pool")
        return pool

    def launch(self, *preparations: Callable[[], object]) -> None:
        """Start the processes now, and have them run these functions while they wait for work.

        A forked process starts with all that its parent holds, so this is for a caller that is
        about to load something large.
        """
        for _ in range(self._count if self._count > 1 else 0):
            self._submit(call, preparations)

    def aside(self, work: Callable[[Item], Result], item: Item) -> Callable[[], Result]:
        """A function that gives `work(item)`. If the workers are running, one begins on it now."""
        if "_pool" not in vars(self):
            return partial(work, item)
        return partial(next, _results([self._submit(work, [item])]))

    def map(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        chunk: int = CHUNK,
        serial_below: int = SERIAL_BELOW,
    ) -> Iterator[Result]:
        """`map(work, items)`, with only a few chunks of results in memory at once.

        `work` is a module's function or a `functools.partial` of one, and is pickled with each
        chunk. Fewer than `serial_below` items are not worth starting processes for.
        """
        if _is_serial(items, chunk, serial_below):
            yield from map(work, items)
            return
        waiting: deque[Future[list[Result]]] = deque()
        for start in range(0, len(items), chunk):
            waiting.append(self._submit(work, items[start : start + chunk]))
            if len(waiting) > 2 * self._count:
                yield from _results([waiting.popleft()])
        yield from _results(waiting)

    def _submit(
        self, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> Future[list[Result]]:
        with _explaining_a_stop(), _main_module_hidden():
            return self._pool.submit(_work_through, work, items)


def _is_serial(items: Sequence[object], chunk: int, serial_below: int) -> bool:
    return _cores() < 2 or len(items) <= chunk or len(items) < serial_below


def _results(chunks: Iterable[Future[list[Result]]]) -> Iterator[Result]:
    for chunk in chunks:
        with _explaining_a_stop():
            results = chunk.result()
        yield from results


@contextmanager
def _explaining_a_stop() -> Iterator[None]:
    try:
        yield
    except BrokenProcessPool as error:
        raise QbankError(
            "A worker process was stopped, perhaps for lack of memory. Run the command again."
        ) from error


def parallel_map(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    chunk: int = CHUNK,
    serial_below: int = SERIAL_BELOW,
) -> Iterator[Result]:
    """One map, with workers of its own."""
    with Workers() as workers:
        yield from workers.map(work, items, chunk, serial_below)


def _cores() -> int:
    return min(os.cpu_count() or 1, MOST_WORKERS)


def _start_method() -> str:
    """Forked workers need not import or parse anything again, but another thread makes it unsafe.

    Linux lists every thread, including those that libraries such as Typst start.
    """
    threads = Path("/proc/self/task")
    alone = sys.platform == "linux" and threads.is_dir() and len(list(threads.iterdir())) == 1
    return "fork" if alone else "spawn"


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Hide the caller's script, which a spawned process would otherwise run again."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _work_through(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return [work(item) for item in items]


def _start_worker() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it even if it is killed."""

    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal(SIGINT, SIG_IGN)
    # A worker makes many small values and few cycles, so collecting often is waste.
    gc.freeze()
    gc.set_threshold(200_000)
    threading.Thread(target=follow_parent, daemon=True).start()
