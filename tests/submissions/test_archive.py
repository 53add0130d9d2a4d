import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.submissions.read.files import read_submissions
from qbank.tables import limits
from tests.submissions.matching import match_submissions

SHEETS = {
    "K1": Student("S001", "Asha Rao", {"ID": "501"}),
    "K2": Student("S002", "José Núñez"),
    "K3": Student("S003", "Ben Li"),
    "K4": Student("S004", "Mei Wong"),
    "K5": Student("S005", "Omar Aziz"),
}
GOOD = "student: S001\n1a: 0.7\n"


def outcomes(intake):
    return {account.origin.file.rpartition("/")[2]: account.outcome for account in intake.accounts}


def marked(intake):
    matches = match_submissions(intake.submissions, SHEETS).matches
    return {match.student.id: match.submission.answers["1a"] for match in matches}


def test_moodle_zip(read, zipped):
    files = {
        "Asha Rao_71_assignsubmission_file_/answers.txt": "1a: 1",
        "Jose Nunez_72_assignsubmission_file/work.zip": zipped({"deep/mine.txt": "1a: 2"}),
        "Ben Li_73_assignsubmission_file_/scan.pdf": b"%PDF",
        "Mei Wong_501_assignsubmission_onlinetext_/onlinetext.html": "<p>1a: 4&lt;5<br>1b: 6</p>",
        "__MACOSX/._answers.txt": b"\0\5",
        ".DS_Store": b"\0",
        "~$class.xlsx": b"\0",
    }
    intake = read(zipped(files), "lms.zip")
    assert marked(intake) == {"S001": "1", "S002": "2", "S004": "4<5"}
    assert sorted(outcomes(intake).values()) == ["ignored"] * 3 + ["read"] * 3 + ["unreadable"]
    matching = match_submissions(intake.submissions, SHEETS)
    assert (matching.waiting, matching.absent) == (("S003",), ("S005",))


def test_canvas_and_plain_file_names(read, zipped):
    files = {
        "married_LATE_501_88123_answers-1.txt": "1a: 1",
        "nunezjose_502_88124_mine.txt": "1a: 2",
        "midterm_S003 (2).txt": "1a: 3",
        "S004/answers.txt": "1a: 4",
        "Omar_Aziz_answers.txt": "1a: 5",
    }
    assert marked(read(zipped(files), "all.zip")) == {f"S00{n}": str(n) for n in range(1, 6)}


@pytest.mark.parametrize("name", ["Ben Li_73_assignsubmission_file_/a.txt", "S003.txt"])
def test_a_file_handed_in_under_anothers_id_is_not_marked(read, name):
    matching = match_submissions(read(GOOD, name).submissions, SHEETS)
    assert [(case.kind, case.students) for case in matching.cases] == [
        ("disagreement", ("S001", "S003"))
    ]


def test_fingerprints_outlast_unpacking_and_moving(read, zipped, tmp_path):
    files = {"who.txt": "1a: 1", "x.txt": "student: S999\n1a: 1", "photo.jpg": b"\xff\xd8"}
    packed = read(zipped(files), "a.zip")
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "elsewhere")
    folder = tmp_path / "elsewhere"
    unpacked = read_submissions([folder, folder / "x.txt"], {"1a": 1})
    before, after = (
        [case.fingerprint for case in match_submissions(intake.submissions, SHEETS).cases]
        for intake in (packed, unpacked)
    )
    assert len(before) == len(unpacked.accounts) == 3
    assert before == after


def test_a_missing_path_suggests_its_neighbour(tmp_path):
    (tmp_path / "answers.csv").touch()
    with pytest.raises(QbankError, match=r"Did you mean 'answers\.csv'"):
        read_submissions([tmp_path / "answer.csv"], {"1a": 1})


def test_bad_files_cost_only_themselves(read, zipped, workbook):
    nested = zipped({"a.txt": GOOD})
    for _ in range(limits.MAX_ZIP_DEPTH):
        nested = zipped({"deep.zip": nested})
    bad = {
        "empty.txt": "",
        "cut.xlsx": workbook(A=[["student", "1a"]])[:900],
        "old.xls": b"\xd0\xcf\x11\xe0" + bytes(900),
        "broken.zip": b"PK\3\4",
        "binary.csv": bytes(range(256)),
        "far.xlsx": workbook(A={0: ["x"] * 90, 999_999: ["x"]}),
        "wide.csv": "," * limits.MAX_COLUMNS,
        "long.txt": "1a: 1\n" * (limits.MAX_STUDENT_FILE_BYTES // 5),
        "deep.zip": nested,
    }
    intake = read(zipped({**bad, "good.txt": GOOD}), "all.zip")
    assert outcomes(intake) == dict.fromkeys(bad, "unreadable") | {"good.txt": "read"}
    assert marked(intake) == {"S001": "0.7"}


@pytest.mark.parametrize(
    ("limit", "value", "name"),
    [
        ("MAX_FILE_BYTES", 9_000, "big.csv"),
        ("MAX_ROWS", 100, "big.csv"),
        ("MAX_CELLS", 100, "big.csv"),
        ("MAX_WORKBOOK_BYTES", 1_000, "big.xlsx"),
        ("MAX_ZIP_MEMBERS", 2, "many.zip"),
        ("MAX_ZIP_BYTES", 200_000, "big.zip"),
    ],
)
def test_limits(read, zipped, workbook, monkeypatch, limit, value, name):
    table = "student,1a\n" + "S002,1\n" * 3_000
    content = {
        "big.csv": table,
        "big.xlsx": workbook(A=[["student", "1a"], ["S002", 1]]),
        "many.zip": zipped(dict.fromkeys("abc", GOOD)),
        "big.zip": zipped({"big.csv": table}),
    }[name]
    monkeypatch.setattr(limits, limit, value)
    refused, good = read(zipped({name: content, "good.txt": GOOD}), "all.zip").accounts
    assert (refused.outcome, good.outcome) == ("unreadable", "read")
    assert "which is the limit" in refused.reason


pieces = st.sampled_from(
    [
        *("student", "part", "answer", "sheet", "Timestamp", "Response 1", "part 1:", "id", "sep="),
        *("1a", "Q3", "2", "S001", "3/4/26", "é", *',,;\t\n\n\n"#:{}[] '),
    ]
)


@settings(max_examples=300)
@given(st.lists(pieces, max_size=30).map("".join), st.sampled_from(["csv", "txt", "json"]))
def test_any_file_is_accounted_for(tmp_path_factory, text, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(text.encode())
    intake = read_submissions([path], {"1a": 1, "1b": 1, "3a": 3})
    (account,) = intake.accounts
    assert len(intake.submissions) == (account.outcome == "unreadable") + account.submissions
    matching = match_submissions(intake.submissions, SHEETS)
    assert len(matching.matches) + len(matching.waiting) + len(matching.absent) == len(SHEETS)
