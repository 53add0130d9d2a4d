from dataclasses import replace

import msgspec
import pytest

from benchmarks.flags import KAPPA, LINE, MATRIX, PAPERS, issue, key_of, marked, trial, worst_case
from qbank.exams.deal import deal_class
from qbank.exams.plan import plan_exam
from qbank.exams.record import Record
from qbank.exams.roster import Student
from qbank.exams.spec.exam_file import parse_exam
from qbank.questions.template.bank import Bank
from qbank.reports.flags.sheets import find_flags


@pytest.fixture(scope="module")
def record():
    return issue((MATRIX, LINE, KAPPA), 30, "flags")


def key(record, at):
    return key_of(record, record.sheets[at])


def results(record, typed):
    """Everyone gives their own key, unless `typed` says otherwise; None is absent."""
    return [
        marked(record, sheet, typed.get(at) or key(record, at))
        for at, sheet in enumerate(record.sheets)
        if typed.get(at, {}) is not None
    ]


def pairs(record, typed):
    return [(flag.student, flag.other) for flag in find_flags(record, results(record, typed))]


def test_in_a_simulated_class_copiers_are_flagged_and_no_one_else():
    counts = trial((MATRIX, LINE, KAPPA), 150, "quick", each=6)
    assert counts["found with a key's answers"] == 6
    assert counts["found with a classmate's answers"] == 6
    assert counts["false flags"] == 0


def test_wrong_answers_that_would_be_right_on_an_unissued_sheet_are_no_flag():
    assert worst_case((MATRIX, LINE), 60, "quick") == {"students": 60, "false flags": 0}


def test_a_flag_gives_the_evidence_and_the_innocent_reading(record):
    students = results(record, {3: key(record, 7)})
    (flag,) = find_flags(record, students)
    assert (flag.student, flag.other) == ("S3", "S7")
    assert flag.labels == tuple(
        part.label for part in students[3].parts if part.status != "correct"
    )
    assert f"The same as its key: {', '.join(flag.labels)}." in flag.evidence
    assert "may have been handed that sheet" in flag.evidence


def test_swapped_sheets_flag_both(record):
    assert pairs(record, {3: key(record, 7), 7: key(record, 3)}) == [("S3", "S7"), ("S7", "S3")]


def test_the_sheet_of_an_absent_student_is_searched_too(record):
    assert pairs(record, {3: key(record, 7), 7: None}) == [("S3", "S7")]


def test_one_key_passed_round_flags_each_taker_against_its_owner(record):
    takers = dict.fromkeys(range(10, 25), key(record, 7))
    assert pairs(record, takers) == [(f"S{at}", "S7") for at in takers]


def test_whoever_was_copied_from_is_not_flagged_for_the_slips_they_share(record):
    slips = key(record, 7) | {"2a": "17.519", "2b": "-412.337", "3a": "0.113"}
    (flag,) = find_flags(record, results(record, {3: slips, 7: slips}))
    assert (flag.student, flag.other) == ("S3", "S7")
    assert "answers handed in for it: 2a, 2b, 3a." in flag.evidence


def test_a_chance_fit_on_a_part_or_two_is_no_flag(record):
    theirs = key(record, 7)
    assert pairs(record, {3: key(record, 3) | {"1b": theirs["1b"], "3a": theirs["3a"]}}) == []


def test_marks_set_by_hand_do_not_hide_a_flag(record):
    students = results(record, {3: key(record, 7)})
    manual = tuple(msgspec.structs.replace(part, status="manual") for part in students[3].parts)
    students[3] = msgspec.structs.replace(students[3], parts=manual)
    assert [flag.other for flag in find_flags(record, students)] == ["S7"]


@pytest.mark.parametrize("size", [1, 2, 3, 5, 8])
def test_tiny_classes(record, size):
    few = replace(record, sheets=record.sheets[:size])
    assert pairs(few, {}) == []
    assert pairs(few, {0: key(few, size - 1)}) == [("S0", f"S{size - 1}")] * (size > 1)


def test_a_numbered_version_is_named_by_its_code():
    blueprint = issue(PAPERS["10 questions"][:4], 0, "versions").blueprint
    versions = Record(blueprint, "", b"", (), deal_class(blueprint, ["A", "B", "C"]))
    students = results(versions, {}) * 20 + results(versions, {0: key(versions, 2)})[:1]
    assert [flag.other for flag in find_flags(versions, students)] == ["C"]


ONE_NUMBER = """+++
title = "One number, many parts"
ask = ["a", "b", "c", "d", "f", "g"]
given.n = "integer(1, {most})"
step.a = "n / 7"
step.b = "sqrt(n)"
step.c = "ln(n + 1)"
step.d = "n * n / 13"
step.f = "100 - n / 3"
step.g = "1000 / (n + 2)"
+++
Take << n >>.
"""


@pytest.mark.parametrize("most", [40, 300])
def test_miscopying_one_given_may_give_another_sheet_and_is_no_flag(tmp_path, most):
    (tmp_path / "templates" / "own").mkdir(parents=True)
    template = tmp_path / "templates" / "own" / "one-number.md"
    template.write_text(ONE_NUMBER.format(most=most), encoding="utf-8")
    text = 'title = "T"\n[[question]]\nuse = "one-number"\n'
    blueprint = plan_exam(parse_exam(text, "exam"), Bank(tmp_path), "1")
    sheets = deal_class(blueprint, [Student(f"S{at}") for at in range(40)])
    record = Record(blueprint, text, b"", (), sheets)
    assert pairs(record, {at: key(record, at + 20) for at in range(20)}) == []
