import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from qbank.cli import cli
from qbank.errors import QbankError
from qbank.exams import issue as issuing
from qbank.exams.printing import handouts
from qbank.exams.record import RECORD, locked
from tests.exams.small_course import SHARE, exam_text, make_bank

OUT = Path("out")
GENERATE = "generate exam.toml --roster roster.csv --out out"
HTML = f"{GENERATE} --format html"


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_bank(tmp_path)
    write("exam.toml", exam_text('use = "share"', 'use = "essay"', top='seed = "hush-hush"'))
    write("roster.csv", "student,name\nS1,Asha Rao\nME/21/045,Ben Okafor\n")


def write(name, text, mode="w"):
    with Path(name).open(mode, encoding="utf-8") as file:
        file.write(text)


def run(command, status=0):
    result = CliRunner().invoke(cli, command, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def files(folder=OUT):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def key(*options):
    return json.loads(run(["key", "out", "--json", *options]).stdout)["sheets"]


def test_the_default_outputs():
    assert "Test, out of 5.5. Issued 2 sheets." in run(GENERATE).stdout
    stems = ("S1", "ME-21-045")
    assert set(files()) == {
        *(f"students/{stem}.{suffix}" for stem in stems for suffix in ("pdf", "txt")),
        *(f"instructor/solutions/{stem}.html" for stem in stems),
        "print.pdf",
        "instructor/key.pdf",
        "instructor/class-answers.csv",
        "instructor/exam-as-issued.toml",
        "instructor/record.json",
    }
    pages = [page.extract_text() for page in PdfReader(OUT / "print.pdf").pages]
    for sheet in key():
        share = sheet["questions"][0]["parts"][1]["answer"]
        own = [at for at, text in enumerate(pages) if sheet["sheet"] in text]
        assert own[0] % 2 == 0
        assert share not in "".join(pages)
        assert share in PdfReader(OUT / "instructor/key.pdf").pages[0].extract_text()


def test_blank_answer_files():
    run(HTML)
    lines = (OUT / "students/ME-21-045.txt").read_text(encoding="utf-8").splitlines()
    assert lines[:2] == ["student: ME/21/045", f"sheet: {key()[1]['sheet']}"]
    assert [line for line in lines[2:] if line and line[0] != "#"] == ["1a: ", "1b: ", "2a: "]
    table = files()["instructor/class-answers.csv"]
    first = f"S1,{key()[0]['sheet']},Asha Rao,,,".encode()
    assert table.splitlines()[:2] == [b"student,sheet,name,1a,1b,2a", first]


def test_html_alone_makes_no_pdf_and_hands_out_no_secret():
    write("roster.csv", "=1+1,<i>Eve</i>\n", "a")
    run(HTML)
    made = files()
    assert not [name for name in made if name.endswith(".pdf")]
    assert b"&lt;i&gt;Eve" in made["instructor/key.html"]
    assert b"=1+1" not in made["instructor/class-answers.csv"]
    assert not any(b"hush-hush" in made[name] for name in made if name.startswith("students"))


def test_key():
    run(HTML)
    (sheet,) = key("--student", "S1")
    question = sheet["questions"][0]
    a, b = question["given"]["a"], question["given"]["b"]
    total, share = question["parts"]
    assert (sheet["student"], question["id"]) == ("S1", "share")
    assert (total["label"], total["value"], total["marks"]) == ("1a", a + b, 1)
    assert (share["value"], share["answer"]) == (a / (a + b), f"{a / (a + b):.3f}")
    assert re.search(rf"1a +share +total +{a + b} +1\n", run("key out").stdout)
    assert "Did you mean 'S1'" in run("key out --student s1", 1).stderr


def test_late_students_change_no_file_and_get_the_frozen_questions():
    run(GENERATE)
    write(OUT / "instructor/class-answers.csv", "half filled in", "a")
    before = files()
    write("templates/own/share.md", SHARE.replace("a + b", "a * b"))
    write("roster.csv", "A0,Late Comer\n", "a")
    result = run(GENERATE)
    assert "Issued 1 new sheet. Kept 2 sheets as issued." in result.stdout
    assert "Changed since the exam was issued: share" in result.stderr
    del before[RECORD.as_posix()]
    assert before.items() <= files().items()
    late = "".join(page.extract_text() for page in PdfReader(OUT / "print-late-1.pdf").pages)
    assert "Late Comer" in late
    assert "Asha" not in late
    question = key("--student", "A0")[0]["questions"][0]
    assert question["parts"][0]["value"] == sum(question["given"].values())


def test_missing_files_are_restored_byte_for_byte():
    run(f"{HTML} --format pdf --solutions pdf")
    before = files()
    assert "instructor/solutions/S1.pdf" in before
    for name in before.keys() - {RECORD.as_posix(), "students/S1.pdf"}:
        (OUT / name).unlink()
    Path("templates/own/share.md").unlink()
    assert "Restored" in run(GENERATE).stdout
    assert files() == before


def test_more_versions_and_another_format(monkeypatch):
    monkeypatch.setattr(handouts, "SHEETS_A_PRINT_FILE", 2)
    run("generate exam.toml --versions 3 --out out --format html")
    first = key()
    run("generate exam.toml --versions 4 --out out --format pdf")
    now = key()[:3]
    for sheet in now:  # Only a PDF has positions.
        del sheet["pages"], sheet["id_boxes"]
        for question in sheet["questions"]:
            for part in question["parts"]:
                del part["box"]
    assert now == first
    assert [sheet["sheet"] for sheet in key()] == ["V001", "V002", "V003", "V004"]
    prints = {name for name in files() if name.startswith("print")}
    assert prints == {"print-1-of-2.pdf", "print-2-of-2.pdf", "print-late-1.pdf"}
    assert {"students/V001.pdf", "students/V004.html"} <= files().keys()
    assert files()["instructor/class-answers.csv"].startswith(b"sheet,name,1a")
    assert "was issued with --versions" in run(GENERATE, 1).stderr


def test_a_changed_exam_file_says_how_to_go_on():
    run(HTML)
    before = files()
    write("exam.toml", "# A comment is no change.\n", "a")
    run(HTML)
    write("exam.toml", "marks = 9\n", "a")
    message = run(HTML, 1).stderr
    assert "question 2, marks: was not set, now 9" in message
    assert "--exam exam.toml" in message
    write("exam.toml", '[[question]]\nuse = "few"\n', "a")
    assert "--exam" not in run(HTML, 1).stderr
    assert files() == before
    run("generate out/instructor/exam-as-issued.toml --roster roster.csv --out out")


def test_ids_that_a_spreadsheet_changed_get_no_second_sheet():
    write("roster.csv", "student,name\n007,Asha Rao\n")
    run(HTML)
    write("roster.csv", "student,name\n7,Asha Rao\n")
    assert "already has a sheet for '007'" in run(HTML, 1).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("exam.toml", exam_text('use = "shar"'), "Did you mean 'share'"),
        ("exam.toml", exam_text('use = "share"', top='logo = "no.png"'), "no logo"),
        ("exam.toml", exam_text('use = "share"', top='logo = "roster.csv"'), "not a PNG"),
        ("exam.toml", exam_text('use = "share"', top='columns.Total = "1c"'), "neither a part"),
        ("templates/own/share.md", SHARE + "<< nothing >>", "nothing"),
        ("roster.csv", "student,name\nS1,A\nS1,B\n", "row 3"),
        ("roster.csv", "student,name\nS1,Ann \U00103ffd\n", "No font"),
    ],
)
def test_bad_input_leaves_nothing_behind(name, text, message):
    write(name, text)
    assert message in run(f"{GENERATE}/deeper", 1).stderr
    assert not OUT.exists()


def test_someone_elses_file_is_neither_replaced_nor_taken_for_a_sheet():
    (OUT / "students").mkdir(parents=True)
    write(OUT / "students/S1.html", "mine")
    assert "in the way" in run(HTML, 1).stderr
    assert files() == {"students/S1.html": b"mine"}


def test_a_run_that_stops_after_the_record_is_finished_by_the_next(monkeypatch):
    write("exam.toml", exam_text('use = "share"', top=""))
    save = issuing.save_record

    def save_then_fail(folder, record):
        assert not (OUT / "students").exists()
        save(folder, record)
        raise QbankError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(issuing, "save_record", save_then_fail)
        run(HTML, 1)
    frozen = key()
    run(GENERATE)
    assert key() == frozen
    assert frozen[0]["sheet"].encode() in files()["students/S1.html"]


def test_a_second_run_at_once_is_turned_away():
    run(HTML)
    with locked(OUT):
        assert "another qbank command" in run(HTML, 1).stderr


def test_output_does_not_depend_on_the_number_of_cores(monkeypatch):
    for cores in (1, 2):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        run(f"generate exam.toml --versions 40 --out on-{cores} --format html")
    assert files(Path("on-1")) == files(Path("on-2"))


@pytest.mark.parametrize("options", ["", "--versions 2 --roster roster.csv", "--versions 0"])
def test_wrong_usage(options):
    run(f"generate exam.toml --out out {options}", 2)


def test_the_class_table_partly_filled_in_leaves_the_rest_absent():
    run(HTML)
    table = (OUT / "instructor/class-answers.csv").read_text(encoding="utf-8")
    write("filled.csv", table.replace("Asha Rao,", "Asha Rao,1"))
    result = json.loads(run("grade out filled.csv --json").stdout)
    assert [student["student"] for student in result["students"]] == ["S1"]
    assert result["missing"] == ["ME/21/045"]


def test_a_corrected_email_is_used_for_matching_and_uploads():
    write("roster.csv", "student,name,email\nS1,Asha Rao,asha@uu.edu\n")
    run(HTML)
    before = files(OUT / "students")
    write("roster.csv", "student,name,email\nS1,Asha Rao,asha@u.edu\n")
    assert "were updated: 1" in run(HTML).stderr and files(OUT / "students") == before
    write("answers.csv", "email,1a,1b,2a\nasha@u.edu,1,,-\n")
    run("grade out answers.csv")
    assert b"S1,Asha Rao,asha@u.edu,0" in files()["instructor/moodle.csv"]


def test_a_pool_of_an_essay_and_a_numerical_reads_its_own_blank_files():
    write("exam.toml", exam_text('use = ["share", "essay"]\nmarks = 4'))
    run("generate exam.toml --versions 8 --out out --format html")
    graded = json.loads(run(["grade", "out", *map(str, OUT.glob("*/*.txt")), "--json"]).stdout)
    parts = [part for student in graded["students"] for part in student["parts"]]
    assert {part["question"] for part in parts} == {"share", "essay"}
    assert {part["typed"] for part in parts} == {""}


def test_ids_that_were_issued_with_brightspaces_mark_still_take_late_students():
    write("roster.csv", "student,name\n#01,Asha Rao\n")
    run(HTML)
    write("roster.csv", "OrgDefinedId,Name,End-of-Line Indicator\n#01,Asha Rao,#\n#02,Ben Li,#\n")
    run(HTML)
    assert [sheet["student"] for sheet in key()] == ["#01", "02"]
