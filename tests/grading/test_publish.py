import errno
from itertools import count
from pathlib import Path

import pytest

from qbank import grade
from qbank.exams.record import locked
from tests.grading.marked_course import RIGHT

OUTPUTS = ("gradebook.csv", "gradebook.xlsx", "moodle.csv", "canvas.csv", "feedback/S1.html")


def test_edits_by_hand_are_kept_and_the_instructors_own_files_left_alone(course):
    course.say(course.answers(("S1", *RIGHT), ("S2", *RIGHT)))
    edits = {"gradebook.csv": b"a", "gradebook.xlsx": b"b", "feedback/S2.html": b"c"}
    for name, content in {**edits, "feedback/notes.txt": b"mine"}.items():
        (course.instructor / name).write_bytes(content)
    assert "your edits by hand" in course.say("--only", course.answers(("S1", *RIGHT)))
    kept = {path.read_bytes() for path in course.instructor.glob("previous/*-edited.*")}
    assert kept == set(edits.values())
    assert {path.name for path in course.instructor.glob("feedback/*")} == {"S1.html", "notes.txt"}


def test_a_gradebook_open_in_excel_stops_the_run_and_a_rerun_finishes(course, monkeypatch):
    course.say(course.answers(("S1", *RIGHT)))
    before, move = course.outputs(), Path.replace

    def refuse(path, target):
        if target.name == "gradebook.xlsx":
            raise PermissionError(errno.EACCES, "Permission denied", str(path), None, str(target))
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", refuse)
        said = course.refusal(course.answers(("S1", "800", "", "")))
    assert "gradebook.xlsx: could not be written" in said
    assert all(course.outputs()[name] == before[name] for name in OUTPUTS)
    said = course.say()
    assert "S1: 7 / 7 → 2 / 7" in said
    assert "WARNING" not in said


def test_a_full_disk_leaves_the_last_run_whole(course, monkeypatch):
    course.say(course.answers(("S1", *RIGHT)))
    before, write = course.outputs(), Path.write_bytes

    def fill_up(path, content):
        if path.name != "canvas.csv":
            return write(path, content)
        write(path, content[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert "No space left" in course.refusal("--void", "2")
    assert course.outputs() == before


class Killed(BaseException):
    pass


def test_a_run_cut_short_at_any_step_is_finished_by_the_next(course, monkeypatch):
    first = course.answers(("S1", *RIGHT), ("S2", *RIGHT), name="first.csv")
    second = course.answers(("S1", "800", "?!", ""), name="second.csv")
    grade(course.out, second, only=True)
    wanted, move = course.outputs(), Path.replace
    for last in count():
        grade(course.out, first)
        before, steps = course.outputs(), count()

        def die(path, target, last=last, steps=steps):
            if next(steps) == last:
                raise Killed
            return move(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", die)
            try:
                grade(course.out, second, only=True)
                break
            except Killed:
                now = course.outputs()
        assert all(now[name] in (before[name], wanted[name]) for name in OUTPUTS)
        again = grade(course.out, second, only=True)
        assert ([change.student for change in again.changes], again.edited) == (["S1", "S2"], {})
        assert all(course.outputs()[name] == wanted[name] for name in OUTPUTS)
    assert last > len(OUTPUTS)


@pytest.mark.parametrize("command", ["grade", "review"])
def test_only_one_command_works_in_a_folder(course, command):
    course.say(course.answers(("S1", *RIGHT)))
    with locked(course.out):
        assert "another qbank command" in course.run(command, exit_code=1).stderr
