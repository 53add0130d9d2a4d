import json

import pytest
from click.testing import CliRunner

from qbank.cli import cli


def run(line):
    return CliRunner().invoke(cli, ["solve", *line.split()])


def parts(line):
    return {part["name"]: part for part in json.loads(run(f"{line} --json").stdout)["parts"]}


def test_the_textbook_matrix():
    line = "confusion-matrix tp=540 fp=150 fn=110 tn=200"
    names = ("accuracy", "precision", "recall", "f1", "tpr", "fpr", "tnr", "fnr")
    answers = " ".join(parts(line)[name]["answer"] for name in names)
    assert answers == "0.740 0.783 0.831 0.806 0.831 0.429 0.571 0.169"
    assert "P = TP/(TP + FP) = 540/(540 + 150) = 18/23 ≈ 0.783" in run(line).stdout


def test_the_textbook_story():
    found = parts("confusion-story positives=950 negatives=150 tp=900 tn=130").values()
    assert [part["answer"] for part in found] == ["50", "20", "0.936", "0.978", "0.947", "0.963"]
    assert [part["exact"] for part in found] == ["50", "20", "103/110", "45/46", "18/19", "180/187"]


@pytest.mark.parametrize("x", ["1,2,4", "[1,2,4]", "[1, 2, 4]", "1 2 4", "(1,2,8/2)", "100%,2,4,"])
def test_ways_to_write_a_list(x):
    assert parts(f"linear-regression x={x} y=3,5,9")["slope"]["value"] == 2


def test_parts_that_lack_a_given_are_left_out_and_named():
    result = run("confusion-matrix TP=3 fp=1 --json")
    assert [part["name"] for part in json.loads(result.stdout)["parts"]] == ["precision"]
    assert "recall" in result.stderr
    assert "give fn=…, tn=…" in result.stderr


def test_an_undefined_quantity_has_its_reason():
    line = "confusion-matrix tp=0 fp=0 fn=5 tn=5"
    assert (parts(line)["precision"]["value"], parts(line)["recall"]["value"]) == (None, 0)
    assert "undefined, because nothing was predicted positive" in run(line).stdout


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("kapa", 1, "Did you mean 'kappa'"),
        ("kappa", 1, "qbank solve kappa table="),
        ("kappa tabel=1", 1, "Did you mean 'table'"),
        ("kappa table=[[1,2],[3,4]", 1, "never closed"),
        ("kappa 12", 2, "NAME=VALUE"),
        ("linear-regression x=1,2,3 y=1,2", 1, "one for each point"),
        ("linear-regression x=1,,3 y=1,2", 1, "missing"),
        ("linear-regression x=1,two y=1,2", 1, "'two' is not a number"),
        ("linear-regression x=1,1e9999 y=1,2", 1, "not a number"),
        ("linear-regression x=1,2 x=3,4", 1, "twice"),
        ("linear-regression x= y=1,2", 1, "must be a list"),
        ("confusion-story positives=5 tp=6", 1, "cannot be more than"),
    ],
)
def test_bad_input(line, code, words):
    result = run(line)
    assert (result.exit_code, result.stdout) == (code, "")
    assert words in result.stderr


@pytest.mark.parametrize("name", ["rate", "alpha", "ETA", "learning-rate"])
def test_a_given_goes_by_its_other_names(name):
    line = f"gradient-descent x=1,2 y=1,2 theta=0,0 {name}=0.1 --json"
    solved = json.loads(run(line).stdout)
    assert solved["given"]["rate"] == 0.1
    # The errors are -1 and -2, so the gradient is (-1.5, -2.5).
    assert [part["value"] for part in solved["parts"]][-2:] == [0.15, 0.25]
    assert "twice" in run(f"{line} lr=0.2").stderr


def test_the_exact_column_holds_only_what_rounding_hid():
    answers = run("summary-statistics x=2,4,5,20,7,9").stdout.split("Answers")[1]
    assert "47/6" in answers and "sqrt" not in answers
    assert "Exact" not in run("cosine-similarity a=1,2 b=4,5").stdout


@pytest.mark.parametrize(
    ("x", "piece"),
    [
        ("1,200 1,500 2,100", "1,200"),
        ("[1,200, 1,500, 2,100]", "1,200"),
        ("1,5 2,5 3,5", "1,5"),
        ("1,5, 2,5, 3", "1,5"),
        ("1 200, 1 500, 2 100", "1 200"),
        ("900,1,000,1,100", "1,000"),
        ("[[1,200 1,500]]", "1,200"),
    ],
)
def test_a_list_that_can_be_read_in_two_ways_is_refused(x, piece):
    result = run(f"linear-regression x={x} y=1,2,3,4,5,6")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"x: it is ambiguous whether '{piece}' is one number" in result.stderr


@pytest.mark.parametrize("x", ["100,200,400", "100, 200, 400", "100 200 400", "100.0,200.000,400"])
def test_hundreds_are_not_taken_for_thousands(x):
    assert parts(f"linear-regression x={x} y=3,5,9")["slope"]["value"] == 0.02


def test_a_single_number_with_a_comma():
    assert "nothing between its thousands" in run("confusion-matrix tp=1,200 fp=3").stderr
