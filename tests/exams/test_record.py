from dataclasses import replace
from fractions import Fraction

import pytest

from qbank.errors import QbankError
from qbank.exams.amend import amend, corrections
from qbank.exams.record import RECORD, load_record, locked, save_record
from qbank.marking.mark import mark_question
from qbank.questions.template.source import Source
from tests.exams.small_course import SHARE, exam, issue, make_bank

PINNED = 'use = "share"\ngiven = { a = 1, b = 3 }\n'


@pytest.fixture
def bank(tmp_path):
    return make_bank(tmp_path)


@pytest.fixture
def record(bank):
    return issue(exam(PINNED, 'use = "essay"'), bank)


def statuses(record, **typed):
    question = record.questions(record.sheets[0])[0]
    return [mark.status for mark in mark_question(question.variant, typed)]


def edit(tmp_path, old, new):
    (tmp_path / "templates/own/share.md").write_text(SHARE.replace(old, new))


def test_a_saved_record_needs_no_bank(tmp_path, record):
    save_record(tmp_path, record)
    edit(tmp_path, "a + b", "a - b")
    assert load_record(tmp_path).sheets == record.sheets
    assert tmp_path.name.encode() not in (tmp_path / RECORD).read_bytes()
    assert statuses(load_record(tmp_path), total="4", share="0.25") == ["correct", "correct"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda raw: raw.replace(b"0.250", b"0.350"), "damaged"),
        (lambda raw: raw[:-30], "damaged"),
        (lambda raw: b"", "damaged"),
        (lambda raw: b"\xff" * 50, "damaged"),
        (lambda raw: b'{"format": 99, "shape": "unknown"}', "newer qbank"),
    ],
)
def test_a_spoilt_record_is_refused(tmp_path, record, spoil, message):
    save_record(tmp_path, record)
    (tmp_path / RECORD).write_bytes(spoil((tmp_path / RECORD).read_bytes()))
    with pytest.raises(QbankError, match=message):
        load_record(tmp_path)


def test_the_wrong_folder_suggests_the_right_one(tmp_path, record):
    save_record(tmp_path / "issued", record)
    for folder in (tmp_path, tmp_path / "issued" / "students"):
        with pytest.raises(QbankError, match=r"Did you mean '.*issued'"):
            load_record(folder)


def test_one_command_at_a_time(tmp_path, record):
    save_record(tmp_path, record)
    with locked(tmp_path), pytest.raises(QbankError, match="another qbank"), locked(tmp_path):
        pass


def test_the_frozen_key_stands_when_the_formulas_come_to_disagree(record):
    later = Source("share", "own", SHARE.replace("a / total", "a / total + 0.1"))
    sources = {**record.blueprint.sources, "share": later}
    drifted = replace(record, blueprint=replace(record.blueprint, sources=sources))
    assert statuses(drifted, share="0.25") == ["blank", "correct"]
    assert statuses(drifted, share="0.35") == ["blank", "wrong"]


def test_amending_marks_tolerance_and_voids(record, bank):
    file = exam(PINNED + "marks = 6\ntolerance = 0.02", 'use = "essay"\nvoid = true')
    amended = amend(record, file)
    keyed = [(part.marks, part.void) for part in amended.sheets[0].parts]
    assert keyed == [(3, False), (3, False), (Fraction(7, 2), True)]
    assert statuses(record, share="0.265")[1] == "wrong"
    assert statuses(amended, share="0.265")[1] == "correct"
    assert [part.exact for part in amended.sheets[0].parts] == [
        part.exact for part in record.sheets[0].parts
    ]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (exam(PINNED), "questions: were 2, now 1"),
        (exam(PINNED + "places = 2", 'use = "essay"'), "question 1, places: was not set, now 2"),
        (exam(PINNED.replace("3", "4"), 'use = "essay"'), "question 1, given, b: was 3, now 4"),
        (exam(PINNED, 'use = "few"'), 'question 2, use: was "essay", now "few"'),
        (exam(PINNED + "part.shar.void = true", 'use = "essay"'), "Did you mean 'share'"),
        (exam(PINNED, 'use = "essay"', top='seed = 1\ncolumns.Why = "3a"'), "neither a part"),
    ],
)
def test_amendments_that_are_refused(record, file, message):
    with pytest.raises(QbankError, match=message):
        amend(record, file)


def test_a_corrected_formula_is_worked_on_the_frozen_numbers(tmp_path, record, bank):
    assert corrections(record, bank) == ()
    edit(tmp_path, '"a / total"', '"a / (total + 1)"')
    amended = amend(record, corrected=corrections(record, bank))
    assert amended.sheets[0].parts[1].exact == "1/5"
    assert statuses(amended, share="0.2")[1] == "correct"


def test_a_correction_may_not_reword_the_question(tmp_path, record, bank):
    edit(tmp_path, "One box", "No box")
    with pytest.raises(QbankError, match="would change the wording"):
        amend(record, corrected=corrections(record, bank, "share"))
