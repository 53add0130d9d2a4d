import csv
import re

from click.testing import CliRunner
from pypdf import PdfReader

from qbank.cli import cli


def test_the_demo_issues_and_marks_a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "qbank-demo").mkdir()
    result = CliRunner().invoke(cli, ["demo"])
    assert result.exit_code == 0, result.output
    assert "$ qbank grade issued answers" in result.stdout
    named = [line.split()[0] for line in result.stdout.split("Open these:\n")[1].splitlines()[:8]]
    assert all((tmp_path / path).is_file() for path in named)
    assert "Asha Rao" in PdfReader(named[0]).pages[0].extract_text()
    with (tmp_path / "qbank-demo-2/issued/instructor/gradebook.csv").open(
        encoding="utf-8-sig"
    ) as file:
        statuses = [row["status"] for row in csv.DictReader(file)]
    assert statuses[:15] == ["marked"] * 15
    assert statuses[17:] == ["provisional", "marked", "absent"]
    assert re.search(r"scans.pdf: scanned: (\d+) pages, \1 placed", result.stdout)
    assert "You wrote" in (tmp_path / named[5]).read_text(encoding="utf-8")


def test_the_demo_leaves_a_used_folder_alone(tmp_path):
    (tmp_path / "exam.toml").write_text("mine")
    assert CliRunner().invoke(cli, ["demo", str(tmp_path)]).exit_code == 1
    assert (tmp_path / "exam.toml").read_text() == "mine"
