import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from qbank.cli import COMMANDS, cli


def run(line):
    return CliRunner().invoke(cli, line.split())


def test_list_by_topic():
    listed = json.loads(run("list --topic evaluation --json").stdout)
    assert {entry["topic"] for entry in listed} == {"evaluation"}
    kappa = {"id": "kappa", "title": "Cohen's kappa", "kind": "numerical"}
    assert any(kappa.items() <= entry.items() for entry in listed)
    assert "Did you mean 'evaluation'" in run("list --topic evalution").stderr


def test_show_repeats_with_its_seed_and_hides_the_solution():
    shown = run("show kappa --seed 4").stdout
    assert shown == run("show kappa --seed 4").stdout != run("show kappa --seed 5").stdout
    assert "Answers" not in shown
    assert run("show kappa --seed 4 --solution").stdout.startswith(shown)


def test_a_misspelt_command():
    result = run("genrate")
    assert result.exit_code == 2
    assert "Did you mean 'generate'" in result.stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name):
    assert f" {name} " in run(f"{name} --help").stdout.splitlines()[0]


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_quick_commands_load_no_heavy_library(argument):
    command = [sys.executable, "-X", "importtime", "-m", "qbank", argument]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports
    assert not [name for name in ("numpy", "sympy", "typst") if name in imports]


@pytest.mark.parametrize(
    ("line", "offered"),
    [("qbank sol", "solve"), ("qbank show kap", "kappa"), ("qbank quiz evalu", "evaluation")],
)
def test_shell_completion(line, offered):
    shell = {
        "_QBANK_COMPLETE": "bash_complete",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }
    assert f"plain,{offered}\n" in CliRunner().invoke(cli, prog_name="qbank", env=shell).stdout
