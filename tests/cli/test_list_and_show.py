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


def test_a_lone_answer_has_no_letter():
    assert "Answer: " in run("show which-metric --solution").stdout.splitlines()[-1]


def test_a_word_of_several_ids_brings_them_all():
    assert {"svm-margin", "name-the-svm-term"} <= set(run("show svm").stderr.split())
    assert "list --topic evaluation" in run("show evaluation").stderr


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
    [
        ("qbank sol", "solve"),
        ("qbank show kap", "kappa"),
        ("qbank quiz evalu", "evaluation"),
        ("qbank mock mid", "midterm"),
        ("qbank practice mid", "midterm"),
        ("qbank check templates/", ""),
        ("qbank mock ../", ""),
    ],
)
def test_shell_completion(line, offered):
    shell = {
        "_QBANK_COMPLETE": "bash_complete",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }
    expected = f"plain,{offered}\n" if offered else "file,"
    assert expected in CliRunner().invoke(cli, prog_name="qbank", env=shell).stdout
