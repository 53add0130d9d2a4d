import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from qbank.cli import cli

GUIDE = Path(__file__).parents[2] / "docs" / "instructors.md"


def test_its_commands_lead_to_a_gradebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```sh\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
    for line in "".join(blocks).splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            monkeypatch.chdir(*words)
        else:
            result = CliRunner().invoke(cli, words, "s\n")
            assert result.exit_code == 0, result.output
        if words[0] == "generate":
            header = Path("issued/instructor/class-answers.csv").read_text().splitlines()[0]
            dashes = ",-" * (header.count(",") - 4)
            rows = f"{header}\nS001,,,-,-{dashes}\nS002,,,-,0.7 or 0.8{dashes}\n"
            Path("responses.csv").write_text(rows)
            Path("late.txt").write_text("student: S003\n1a: -\n")
            Path("essays.csv").write_text("student,part,mark\nS003,1a,0.5\n")
    rows = Path("issued/instructor/moodle.csv").read_text(encoding="utf-8").splitlines()
    assert rows[1:] == ["S001,Asha Rao,0", "S002,Ben Okafor,1", "S003,Carmen Silva,0.5"]


def test_the_shell_completes_an_exam_files_name():
    for typed in ("qbank generate ex", "qbank grade issued --exam ex"):
        asked = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        env = {"_QBANK_COMPLETE": "bash_complete", **asked}
        assert CliRunner().invoke(cli, env=env, prog_name="qbank").stdout == "file,ex\n"
