"""Input past each limit is refused in words, by a process whose memory and time are capped."""

import io
import json
import os
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from tests.grading.marked_course import RIGHT, Course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")

RUN_EACH = """
import json, resource, sys
from click.testing import CliRunner
from qbank.cli import cli

resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
results = (CliRunner().invoke(cli, words, catch_exceptions=False) for words in json.load(sys.stdin))
print(json.dumps([(result.exit_code, result.stdout, result.stderr) for result in results]))
"""


def capped(folder, *commands):
    done = subprocess.run(
        [sys.executable, "-c", RUN_EACH],
        input=json.dumps(commands).encode(),
        capture_output=True,
        cwd=folder,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def zipped(files):
    raw = io.BytesIO()
    with zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return raw.getvalue()


def ods(*rows):
    content = f'<table:table table:name="A">{"".join(rows)}</table:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def row(times, *cells):
    start = f'<table:table-row table:number-rows-repeated="{times}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def cell(times, text=""):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    filled = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return start + (filled if text else "/>")


def xlsx(rows, shared="x"):
    raw = io.BytesIO()
    with xlsxwriter.Workbook(raw) as book:
        book.add_worksheet().write(0, 0, "MARK")
    with zipfile.ZipFile(raw) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    return zipped(
        {
            name: xml.replace("</sheetData>", f"{rows}</sheetData>").replace("MARK", shared)
            for name, xml in parts.items()
        }
    )


def test_a_file_or_cell_past_a_limit_costs_only_itself(tmp_path):
    deep = "S2.txt", b"student: S2\n1a: 800"
    for _ in range(4):
        deep = "deep.zip", zipped(dict([deep]))
    files = {
        "tall.ods": (ods(row(10**9, cell(1, "x"))), "1,000,000 rows"),
        "wide.ods": (ods(row(1, cell(10**9, "x"))), "2,000 columns"),
        "full.ods": (ods(*[row(1, cell(2000, "x"))] * 20_000), "5,000,000 cells"),
        "far.ods": (ods(row(90_000, cell(1)), row(1, cell(999), cell(1, "x"))), "5,000,000 cells"),
        "wordy.ods": (ods(row(2000, cell(2000, "x" * 5000))), "250,000,000 bytes"),
        "gap.ods": (ods(row(1, cell(1, '<text:s text:c="2000000000"/>'))), "250,000,000 bytes"),
        "far.xlsx": (xlsx('<row><c r="ALL900000"><v>1</v></c></row>'), "5,000,000 cells"),
        "bare.xlsx": (xlsx(f'<row r="900000">{"<c/>" * 999}<c><v>1</v></c></row>'), "0 cells"),
        "echo.xlsx": (xlsx('<row><c t="s"><v>0</v></c></row>' * 9999, "x" * 10**6), "0 bytes"),
        "tall.csv": (b"student,1a\n" + b"a,1\n" * 1_000_001, "1,000,000 rows"),
        "wide.csv": (b"student" + b",1a" * 2001, "2,000 columns"),
        "quotes.csv": (b"student,1a\n" + b'a,"1"x\n' * 999, "100 rows with misplaced quotes"),
        "long.txt": (b"student: S2\n1a: " + b"1" * 10**6, "1,000,000 bytes"),
        "deep.json": (b"[" * 400_000, "nested too deeply"),
        "many.json": (b"[" + b"0," * 5_000_001 + b"0]", "5,000,000 values"),
        "bomb.zip": (zipped({"a.txt": b"0" * 50_000_001}), "50,000,000 bytes"),
        "deep.zip": (deep[1], "3 levels"),
    }
    course = Course(tmp_path)
    course.answers(("S1", *RIGHT), ("S2", "9^9^9", "(" * 21 + "1" + ")" * 21, "42"))
    course.answers(("007", "800", "3" * 10**6, "1e999999999"), name="more.csv")
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    [(status, out, _)] = capped(
        tmp_path, ["grade", "out", "class.csv", "more.csv", *files, "--json"]
    )
    result = json.loads(out)
    assert status == 0
    # Part 1a is worth 2, 1b 2, and 2a 3.
    assert [student["score"] for student in result["students"]] == [7, 3, 2]
    assert [case["kind"] for case in result["review"]].count("unreadable") == 4
    reasons = {case["source"].split("/")[0]: case["reason"] for case in result["review"]}
    for name, (_, words) in files.items():
        assert words in reasons[name], name


def question(step="a + 1", draw="integer(1, 90)", more="", text="<< a >>"):
    declared = f'title = "T"\nask = ["s"]\ngiven.a = "{draw}"\nstep.s = "{step}"\n{more}'
    return f"+++\n{declared}\n+++\n{text}\n"


RUNAWAYS = [
    (question("9 ** 9 ** 9"), "too large"),
    (question("10 ** 5000"), "too large"),
    (question("range(1, 200)"), "100 parts"),
    (question(draw="10 ** 400 / 3"), "too large"),
    (question(draw="integer(1, 10 ** 30)"), "too large"),
    (question(draw="integers(1, 9, 10 ** 9)"), "too much work"),
    (question(more="good = ['sum(range(200000)) < 0']"), "draws was good"),
    (question(more="story.a.b = " + "[" * 9999), "nested too deeply"),
    (question(more="story" + ".a" * 50_000 + " = 1"), "too many dots"),
    (question(more="story.a.b = " + "9" * 9999), "not TOML"),
    (question(text="x" * 200_000), "200,000 bytes"),
    (question(text="<< table(range(101), []) >>"), "100 columns"),
    (question(text="<< figure(points([0, 1], [-1e308, 1e308])) >>"), "figure"),
    (question(text='```figure\n{"z":' + "[" * 40_000 + "\n```"), "figure"),
    (question(text="$" + "x+" * 9999 + "1$"), "10,000 characters"),
    (question(text="$" + r"\sqrt{" * 99 + "2" + "}" * 99 + "$"), "deep"),
    (question(text=r"$\input{exam.toml}$"), "not a command"),
]


def test_a_runaway_question_ends_in_a_short_error(tmp_path):
    commands, wanted = [], []
    for number, (text, words) in enumerate(RUNAWAYS):
        id = f"own{number}"
        (tmp_path / "templates").mkdir(exist_ok=True)
        (tmp_path / f"templates/{id}.md").write_bytes(text.encode())
        (tmp_path / f"{id}.toml").write_bytes(
            f'title = "T"\nquestion = [{{use = "{id}"}}]'.encode()
        )
        generate = ["generate", f"{id}.toml", "--versions", "1", "--out", "out"]
        commands += [["show", id], ["check", id], generate]
        wanted += [words] * 3
    results = capped(tmp_path, *commands)
    for command, words, (status, out, err) in zip(commands, wanted, results, strict=True):
        assert (status, words in out + err, len(out + err) < 1000) == (1, True, True), command
    assert not (tmp_path / "out").exists()


def test_an_exam_past_a_limit_is_refused(tmp_path):
    kappa = '\n[[question]]\nuse = "kappa"\n'
    exams = {
        "header = " + "[" * 99_999: "nested too deeply",
        "wording" + ".a" * 400_000 + " = 1": "too many dots",
        "tolerance = 1e99999999999999999999": "too large",
        "#" * 10**6: "1 MB",
        kappa + "count = 201": "200",
        kappa + "given.table = " + "[" * 300 + "]" * 300: "must be a table",
        'logo = "big.png"' + kappa: "500 kB",
        'logo = "vast.png"' + kappa: "40,000 by 40,000 pixels",
        'logo = "solutions.html"' + kappa: "not a PNG",
    }
    (tmp_path / "big.png").write_bytes(b"\x89PNG" + bytes(500_000))
    (tmp_path / "vast.png").write_bytes(b"\x89PNG".ljust(16) + (40_000).to_bytes(4) * 2)
    (tmp_path / "solutions.html").write_bytes(b"<p>The key is 4.</p><svg></svg>")
    for number, text in enumerate(exams):
        (tmp_path / f"{number}.toml").write_bytes(f'title = "T"\n{text}'.encode())
    commands = [[f"{number}.toml", "--versions", "1"] for number in range(len(exams))]
    commands.append(["midterm", "--versions", "50001"])
    results = capped(tmp_path, *(["generate", *words, "--out", "out"] for words in commands))
    for words, (status, _, err) in zip([*exams.values(), "50,000"], results, strict=True):
        assert (status, words in err) == (1, True), err
