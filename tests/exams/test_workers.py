import operator
import os
import subprocess
import sys

import pytest

from qbank.errors import QbankError
from qbank.workers import Workers, parallel_map


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ValueError, match="'x'"):
        list(parallel_map(int, ["1"] * 60 + ["x"]))


def test_the_same_two_processes_serve_every_map():
    with Workers() as workers:
        ids = {id for _ in range(3) for id in workers.map(operator.call, [os.getpid] * 60)}
    assert len(ids) <= 2 and os.getpid() not in ids


def test_work_set_aside_goes_to_a_worker_only_if_they_are_running():
    with Workers() as workers:
        assert workers.aside(operator.call, os.getpid)() == os.getpid()
        workers.launch()
        assert workers.aside(operator.call, os.getpid)() != os.getpid()


def test_launched_workers_do_not_inherit_what_is_loaded_later(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys\n"
        "from qbank.workers import Workers\n"
        "os.cpu_count = lambda: 2\n"
        "with Workers() as workers:\n"
        "    workers.launch(os.getpid)\n"
        "    import wave\n"
        '    asked = [\'"wave" in __import__("sys").modules\'] * 4\n'
        "    print(any(workers.map(eval, asked, chunk=1, serial_below=0)))\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("False\n", "")


def test_a_worker_that_dies_is_explained():
    with Workers() as workers, pytest.raises(QbankError, match="worker process was stopped"):
        list(workers.map(os._exit, [1] * 4, chunk=1, serial_below=0))


def test_a_script_without_a_main_guard_runs_once_and_gets_results_in_order(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from qbank.workers import parallel_map\n"
        "os.cpu_count = lambda: 2\n"
        "print(list(parallel_map(abs, range(-200, 0))) == list(range(200, 0, -1)))\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("True\n", "")


def test_workers_can_typeset_after_their_parent_has(tmp_path):
    """Typst's threads do not survive a fork, so a forked worker would wait for them for ever."""
    script = tmp_path / "script.py"
    script.write_text(
        "import os\n"
        "from qbank.render.pdf.compiler import compiled\n"
        "from qbank.workers import parallel_map\n"
        "os.cpu_count = lambda: 2\n"
        "pages = ['One #set page(flipped: true); Two'] * 2\n"
        "first = compiled(pages[0])\n"
        "print(list(parallel_map(compiled, pages, chunk=1, serial_below=0)) == [first] * 2)\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("True\n", "")
