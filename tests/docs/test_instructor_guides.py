"""The commands of the two guides for instructors, run in the order that they are printed."""

import re
import shlex
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

import qbank
from qbank.cli import cli
from qbank.demo.paper import written_pages
from qbank.demo.scanner import save_pile, scanned
from qbank.exams.record import load_record
from tests.delivery.servers import canvas_site, mail_server
from tests.grading.marked_course import table

DOCS = Path(__file__).parents[2] / "docs"
ROSTER = "student,name,email\nS001,Asha,a@uni.test\nS002,Ben,b@uni.test\nS003,Cai,c@uni.test\n"
WORKSHEET = """Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 1,Asha,a@uni.test,Submitted,,100.00,Yes,"Saturday, 13 March 2021, 9:00 AM",-,
Participant 2,Ben,b@uni.test,Submitted,,100.00,Yes,"Sunday, 14 March 2021, 9:00 AM",-,
Participant 3,Cai,c@uni.test,No submission,,100.00,Yes,-,-,
"""


@pytest.fixture
def mail(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("QBANK_SMTP_PASSWORD", raising=False)
    with mail_server() as server:
        yield server


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return "".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def follow(commands, monkeypatch):
    """Run each command, and yield its first word so that the test can do the reader's part."""
    for line in commands.splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            monkeypatch.chdir(*words)
            Path("roster.csv").write_text(ROSTER)
            yield program
        else:
            result = CliRunner().invoke(cli, words, "y\ny\n" if words[0] == "send" else "s\n")
            assert result.exit_code == 0, result.output
            yield words[0]


def right_answers(student):
    (sheet,) = (sheet for sheet in qbank.key("issued") if sheet["student"] == student)
    return {p["label"]: p["answer"] for question in sheet["questions"] for p in question["parts"]}


def typed(answers):
    return "".join(f"{label}: {answer}\n" for label, answer in answers.items())


def test_an_exam_on_paper(mail, monkeypatch):
    commands = blocks("paper-exam.md", "sh").replace("HOST:587", f"127.0.0.1:{mail.port}")
    # The desk has its own tests, and would wait here for a browser.
    for command in follow(commands.replace(" --web", ""), monkeypatch):
        if command == "generate":
            sheet = load_record(Path("issued")).sheets[1]
            pages = written_pages(Path("issued/students/S002.pdf"), sheet, {}, "S002")
            save_pile((scanned(page, "copier", "S002") for page in pages), Path("scan.pdf"))
            Path("late.txt").write_text("student: S003\n" + typed(right_answers("S003")))
            Path("essays.csv").write_text("student,part,mark\nS003,1a,0.5\n")
    rows = table(Path("issued/instructor/gradebook.csv").read_bytes())
    # S002's empty boxes were skipped in review. S003 has 20, less 1.5 on 1a and the void 2d.
    assert [(row["status"], row["score"]) for row in rows] == [
        ("absent", ""),
        ("provisional", "1"),
        ("marked", "17.5"),
    ]
    assert mail.recipients() == ["c@uni.test"]


def test_a_homework(mail, monkeypatch):
    monkeypatch.setenv("QBANK_CANVAS_TOKEN", "secret-token")
    commands = blocks("homework.md", "sh").replace("HOST:587", f"127.0.0.1:{mail.port}")
    with canvas_site() as site:
        site.users = [{"id": n, "name": "A", "sis_user_id": f"S00{n}"} for n in (1, 2, 3)]
        where = f"{site.url} --course 5 --assignment 9"
        commands = commands.replace("URL --course N --assignment N", where)
        for command in follow(commands, monkeypatch):
            if command == "cd":
                exam = Path("exam.toml")
                # Feedback goes only once the deadline has passed.
                deadline = blocks("homework.md", "toml").replace("2027", "2021")
                exam.write_text(deadline + exam.read_text())
                Path("worksheet.csv").write_text(WORKSHEET)
            elif command == "generate":
                with zipfile.ZipFile("submissions.zip", "w") as archive:
                    for n, name in ((1, "Asha"), (2, "Ben")):
                        path = f"{name}_{n}_assignsubmission_file/answers.txt"
                        archive.writestr(path, typed(right_answers(f"S00{n}")))
    assert len(site.comments) == len(mail.messages) == 3
    # Asha is a day late, which costs a tenth. Ben is within his extension.
    rows = table(Path("feedback-marks.csv").read_bytes())
    assert [row["Grade"] for row in rows] == ["90", "100", ""]


def test_the_shell_completes_an_exam_files_name():
    for line in ("qbank generate ex", "qbank grade issued --exam ex"):
        asked = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        env = {"_QBANK_COMPLETE": "bash_complete", **asked}
        assert CliRunner().invoke(cli, env=env, prog_name="qbank").stdout == "file,ex\n"
