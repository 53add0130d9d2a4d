"""Commands that are killed or run out of room, and files that are damaged."""

import errno
import random
import shutil
from itertools import count
from pathlib import Path

import pytest

from qbank.grading.decisions.decisions_file import load_decisions


def files(folder):
    """Less the dated copies, and the summary, which names the folder and the last run."""
    found = (path for path in folder.rglob("*") if path.is_file() and "previous" not in path.parts)
    named = {path.relative_to(folder).as_posix(): path for path in found}
    return {
        name: path.read_bytes()
        for name, path in named.items()
        if path.name not in ("summary.txt", ".lock")
    }


@pytest.fixture(params=["generate", "grade", "review"])
def command(request, issued, run, tmp_path):
    """Runs a command that has work to do, in the folder given."""
    exam, roster, late = tmp_path / "exam.toml", tmp_path / "roster.csv", tmp_path / "late.csv"
    exam.write_bytes(b'title = "T"\nseed = 1\n[[question]]\nuse = "kappa"\n')
    roster.write_bytes(b"student\nS1\n")
    late.write_bytes(b"student,1a\nS4,?!\n")
    if request.param == "generate":
        shutil.rmtree(issued / "instructor")
    else:
        run("grade", issued)
    before, after = {
        "generate": (["generate", exam, "--roster", roster, "--format", "html", "--out"], []),
        "grade": (["grade"], ["--add", late, "--void", "2b"]),
        "review": (["review"], ["--student", "S3", "--part", "10a", "--mark", "1"]),
    }[request.param]
    return lambda folder, status=0: run(*before, folder, *after, status=status)


def check_then_finish(folder, command, before, wanted):
    for name, content in files(folder).items():
        hidden = "/." in name
        # These two are saved twice in a run, and the rerun would refuse a damaged one.
        if not hidden and not name.endswith(("grading.json", "decisions.csv")):
            assert content in (before.get(name), wanted.get(name)), name
    if "instructor/decisions.csv" in before:
        assert sum(row.filled for row in load_decisions(folder)[0].rows) >= 3
    command(folder)
    assert files(folder) == wanted


def test_a_run_killed_at_any_move_is_finished_by_the_next(issued, command, monkeypatch):
    """A kill allows no tidying up, so it leaves the folder as a copy made at that moment."""
    before, moments, move = files(issued), [], Path.replace

    def copy_first(path, target):
        copy = issued.with_name(f"killed-{len(moments)}")
        moments.append(shutil.copytree(issued, copy, ignore=shutil.ignore_patterns(".lock")))
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_first)
        command(issued)
    assert len(moments) > 8
    for folder in moments:
        check_then_finish(folder, command, before, files(issued))


def test_a_disk_that_fills_at_any_write_loses_nothing(issued, command, monkeypatch):
    before, open_file = files(issued), Path.open
    clean = shutil.copytree(issued, issued.with_name("clean"))
    command(clean)
    for room in range(0, 6, 2):
        folder, writes = shutil.copytree(issued, issued.with_name(f"full-{room}")), count()

        def fill_up(path, mode="r", *more, room=room, writes=writes, **named):
            if "w" in mode and next(writes) >= room:
                open_file(path, mode).close()
                raise OSError(errno.ENOSPC, "No space left on device", str(path))
            return open_file(path, mode, *more, **named)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", fill_up)
            assert "check that the disk has room" in command(folder, status=1).stderr
        check_then_finish(folder, command, before, files(clean))


@pytest.mark.parametrize("name", ["record.json", "grading.json"])
def test_any_damage_is_refused_and_changes_nothing(issued, run, name):
    path, chance = issued / "instructor" / name, random.Random(1)
    whole = path.read_bytes()
    for at in (*range(0, 100, 7), *chance.sample(range(len(whole)), 20)):
        flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        for damaged in (whole[:at], flipped):
            path.write_bytes(damaged)
            before = files(issued)
            assert f"{name}: this file is damaged" in run("grade", issued, status=1).stderr
            assert files(issued) == before


def test_decisions_cut_short_are_refused_or_made_good(issued, run):
    path = issued / "instructor/decisions.csv"
    whole = path.read_bytes()
    path.write_bytes(whole[: whole.index(b",1.5,") + 2])  # the essay's mark would become 1
    assert "decisions.csv, line 5" in run("grade", issued, status=1).stderr
    path.write_bytes(whole)
    run("grade", issued)
    path.write_bytes(b"")
    assert "No marks have changed" in run("grade", issued).stdout
    assert b",1.5," in path.read_bytes()
