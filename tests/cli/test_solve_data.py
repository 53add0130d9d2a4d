import json
import math
import random
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import qbank
from qbank.cli import cli

TENNIS = """\
Day,Outlook,Temperature,Humidity,Wind,PlayTennis
D1,Sunny,Hot,High,Weak,No
D2,Sunny,Hot,High,Strong,No
D3,Overcast,Hot,High,Weak,Yes
D4,Rain,Mild,High,Weak,Yes
D5,Rain,Cool,Normal,Weak,Yes
D6,Rain,Cool,Normal,Strong,No
D7,Overcast,Cool,Normal,Strong,Yes
D8,Sunny,Mild,High,Weak,No
D9,Sunny,Cool,Normal,Weak,Yes
D10,Rain,Mild,Normal,Weak,Yes
D11,Sunny,Mild,Normal,Strong,Yes
D12,Overcast,Mild,High,Strong,Yes
D13,Overcast,Hot,Normal,Weak,Yes
D14,Rain,Mild,High,Strong,No
"""
GAINS = [0.2467, 0.0292, 0.1518, 0.0481]  # Quinlan's figures, to one more place


def run(line, table=None):
    data = [] if table is None else ["--data", "-"]
    return CliRunner().invoke(cli, ["solve", *shlex.split(line), *data], input=table)


def solved(line, table):
    result = run(f"{line} --json", table)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def values(line, table, step):
    parts = solved(line, table)["parts"]
    return [part["value"] for part in parts if part["name"].partition("[")[0] == step]


def markdown(text):
    lines = [f"| {line.replace(',', ' | ')} |" for line in text.splitlines()]
    return "\n".join([lines[0], "|---" * 6 + "|", *lines[1:]])


@pytest.mark.parametrize(
    "table",
    [
        TENNIS,
        TENNIS.replace(",", "\t"),
        TENNIS.replace(",", ";"),
        TENNIS.replace(",", " "),
        TENNIS.replace(",", "   ").replace("PlayTennis", "Play tennis"),
        markdown(TENNIS),
        TENNIS.partition("\n")[2],
        re.sub(r"(?m)^\w+,", "", TENNIS),
        re.sub(r"(?m)^\w+,", "", TENNIS).partition("\n")[2],
        re.sub(r"D(\d)", r"\1", TENNIS),
        TENNIS.replace("Day,", ""),
        "Table 3.2\n\n" + TENNIS.replace("D9,Sunny", "D9,sunny.").replace("\n", ",\r\n"),
    ],
)
def test_play_tennis_however_it_is_typed(table):
    assert values("best-root", table, "gain") == pytest.approx(GAINS, abs=1e-4)


def test_the_working_uses_the_tables_names():
    text = " ".join(run("decision-tree", TENNIS).stdout.split())
    assert "Day names the rows, and is not used as data" in text
    assert "D1, D2, D8, D9 and D11" in text and "Split on Humidity" in text
    assert values("decision-tree", TENNIS, "leaves") == [5]


def test_a_query_is_typed_or_is_the_row_with_no_class():
    no = 5 / 14 * 3 / 5 * 1 / 5 * 4 / 5 * 3 / 5
    yes = 9 / 14 * 2 / 9 * 3 / 9 * 3 / 9 * 3 / 9
    typed = values("naive-bayes query=sunny,cool,high,strong", TENNIS, "score")
    assert typed == pytest.approx([no, yes])
    assert values("naive-bayes", TENNIS + "D15,Sunny,Cool,High,Strong,?", "score") == typed


def test_information_gain_from_examples_or_counts():
    assert values("information-gain", TENNIS, "gain") == pytest.approx(GAINS[:1], abs=1e-4)
    wind = values("information-gain attribute=wind", TENNIS, "gain")
    assert wind == pytest.approx(GAINS[3:], abs=1e-4)
    assert values("information-gain", "Wind,Yes,No\nWeak,6,2\nStrong,3,3", "gain") == wind


@pytest.mark.parametrize(
    "table",
    [
        ",P,Q,R,S\nP,0,2,6,10\nQ,2,0,5,9\nR,6,5,0,4\nS,10,9,4,0",
        "  P Q R S\nP 0\nQ 2 0\nR 6 5 0\nS 10 9 4 0",
        "City,P,Q,R,S\nP,-,2,6,10\nQ,,-,5,9\nR,,,-,4\nS,,,,-",
        "0\n2 0\n6 5 0\n10 9 4 0",
        "0 2 6 10\n2 0 5 9\n6 5 0 4\n10 9 4 0",
        "Point,x\nP,0\nQ,2\nR,7\nS,11",
    ],
)
def test_distances_or_points(table):
    assert values("hierarchical-clustering", table, "heights") == [2, 4, 5]
    if "P" in table:
        assert "P and Q are closest" in run("hierarchical-clustering", table).stdout


def test_word_labels():
    table = "a,b,Out\n0,0,off\n0,1,off\n1,0,off\n1,1,on"
    bias, a, b = values("perceptron positive=on", table, "weights_new")
    assert [z >= 0 for z in (bias, bias + b, bias + a, bias + a + b)] == [False] * 3 + [True]
    assert solved("perceptron X=0,1 labels=no,yes", None)["given"]["labels"] == [-1, 1]


@pytest.mark.parametrize(
    ("line", "table"),
    [
        ("", "x,y\n1,3\n2,5\n3,7"),
        ("", "y,x\n3,1\n5,2\n7,3"),
        ("", "1 3\n2 5\n3 7"),
        ("", "x 1 2 3 4\ny 3 5 7 9"),
        ("", "Day,Sales\n1,3\n2,5\n3,7\nTotal,15"),
        ("", "No,Hours,Mark\n1,0.5,2\n2,4,9\n3,7,15"),
        ("", "Hours;Mark\n0,5;2\n4;9\n7;15"),
        ("x=hours y=Mark", "Mark,Age,Hours\n3,20,1\n5,31,2\n9,19,4"),
    ],
)
def test_the_line_y_equals_2x_plus_1(line, table):
    assert values(f"linear-regression {line}", table, "slope") == [2]


def test_random_tables_are_read_as_they_were_written():
    draw = random.Random(1)
    for _ in range(20):
        rows = [[draw.randint(-999, 999) / 10 for _ in range(2)] for _ in range(draw.randint(4, 9))]
        lines = [["Mass", "Length"]] * draw.randint(0, 1) + rows
        if draw.randint(0, 1):
            heads = ["Name", *(f"s{n}" for n in range(len(rows)))][-len(lines) :]
            lines = [[head, *line] for head, line in zip(heads, lines, strict=True)]
        between = draw.choice([",", "\t", " ", " | ", "; "])
        table = "\n".join(between.join(map(str, line)) for line in lines)
        assert solved("kmeans k=2", table)["given"]["X"] == rows


def test_two_columns_of_labels_are_tallied():
    table = "Predicted,Actual\ncat,cat\ndog,cat\nDog,dog\nfox,dog\nfox,fox"
    tallied = solved("confusion-multiclass", table)["given"]["table"]
    assert tallied == [[1, 1, 0], [0, 1, 1], [0, 0, 1]]


def test_baskets():
    wanted = [["tea", "jam"], ["tea"], ["jam", "egg", "tea"]]
    for table in (
        'TID,Items\nT1,"tea, jam"\nT2,tea\nT3,"jam, egg, tea"',
        "tea,jam\ntea\njam,egg,tea",
        "T1 tea jam\nT2 tea\nT3 jam egg tea",
    ):
        assert solved("apriori min_support=2", table)["given"]["baskets"] == wanted


@pytest.mark.parametrize(
    ("line", "table", "words"),
    [
        ("kmeans k=2", "1,5\n2,3\n3,9\n4,4", "names=1 or X=1,2"),
        ("kmeans k=2", "a,b\n5,5\n2,3\n3,x9\n4,4", "row 4, under b, has 'x9'"),
        ("linear-regression", "a,b,c\n5,5,1\n2,3,7\n3,9,2", "x=b y=c"),
        ("linear-regression", "a,b\n5,5\n,2\n3,9", "row 3, under a, has no value"),
        ("linear-regression", "a;b\n1,200;5\n2,500;6", "decimals or thousands"),
        ("linear-regression", "l0,5\n2,6\n4,7", "--header or --no-header"),
        ("linear-regression x=Hour", "Hours,b\n5,5\n2,3", "Did you mean 'Hours'"),
        ("linear-regression", "", "empty"),
        ("naive-bayes query=Sunny,Cool", TENNIS, "Outlook, Temperature, Humidity, Wind"),
        ("naive-bayes query=Sunny,Cold,High,Weak", TENNIS, "'Cold' is nowhere under Temperature"),
        ("best-root", TENNIS.replace("D3,", "D3,Very,"), "row 4 has 7 values"),
        ("perceptron", "0,a\n5,b\n2,c", "two classes"),
        ("linear-regression", "ID,Mark\n1,5\n2,3\n3,9", "ID names the rows"),
        ("best-root", "Wind,Play", "no rows"),
        ("information-gain", "1,2\n1,3\n2,2\n2,1\n1,1", "counts or examples"),
        ("hierarchical-clustering", ",P,Q\nP,0,1\nQ,1,0\nR,4,5", "a column for 'R'"),
        ("knn-classify X=1,2;3,4;5 labels=a,b,a query=1,2 k=1", None, "row 3 of X has 1 value"),
        ("knn-classify X=1,2;3,4 labels=a,b query=1 k=1", None, "query has 1 value"),
        ("pca", "1,2\n3,5", "pca-points"),
        ("pca X=1,2;3,5", None, "pca-points"),
        ("id3", TENNIS, "decision-tree"),
        pytest.param("hierarchical-clustering", "4,5\n" * 1000, "the limit", id="long"),
    ],
)
def test_what_is_wrong_is_named(line, table, words):
    result = run(line, table)
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


@pytest.mark.parametrize("line", ["decision-tree", "naive-bayes query=Rain,Hot,High,Weak"])
def test_names_stay_text(line):
    text = run(line, TENNIS.replace("Outlook", "*$a$*<<1>>").replace("Wind", "\x1b[2J")).stdout
    assert text.count("*$a$*<<1>>") == text.count("<<1>>") > 2
    assert "\x1b" not in text


def test_python(tmp_path):
    (tmp_path / "t.csv").write_text(TENNIS, encoding="utf-16")
    for data in (TENNIS, tmp_path / "t.csv", str(tmp_path / "t.csv")):
        assert qbank.solve("decision-tree", data=data).values["root"] == "Outlook"
    assert qbank.solve("hierarchical-clustering", data=[0, 3, 4]).values["heights"] == (1, 3)


def test_a_workbook():
    book = Path(__file__).with_name("hours.xlsx")
    variant = qbank.solve("linear-regression", data=book)  # It holds (1, 3), (2, 5) and (4, 9).
    assert (variant.values["slope"], variant.values["intercept"]) == (2, 1)


@pytest.mark.parametrize(
    ("word", "id"),
    [
        ("id3", "decision-tree"),
        ("entropy", "information-gain"),
        ("SVM", "svm-points"),
        ("k-means", "kmeans"),
        ("naive bayes", "naive-bayes"),
    ],
)
def test_a_word_lists_what_fits(word, id):
    text = run(word).stdout
    assert f"  qbank solve {id} " in text and "kappa" not in text


def test_every_listed_example_runs():
    listed = json.loads(run("--json").stdout)
    assert len(listed) == sum(entry.kind == "numerical" for entry in qbank.list_questions())
    for question in listed:
        result = run(question["example"].removeprefix("qbank solve "))
        assert (result.exit_code, result.stderr) == (0, ""), question["example"]
        assert not re.search(r"[$`!]", question["example"])  # A shell acts on these in quotes.
        assert not re.search(r"[*?();&<>|^]", re.sub('"[^"]*"', "", question["example"]))


def test_every_step_of_a_descent_is_shown():
    text = run("gradient-descent weights=0,0 rate=0.1 epochs=12", "x,y\n1,1\n2,2").stdout
    rows = re.findall(r"(?m)^\W*(\d+)\W+?(-?\d\S*), (-?[\d.]+)", text.split("After step")[1])
    a = b = 0
    for step in range(13):
        assert int(rows[step][0]) == step
        assert math.dist(map(float, rows[step][1:]), (a, b)) < 1e-3
        errors = [a + b - 1, a + 2 * b - 2]
        a, b = a - 0.05 * sum(errors), b - 0.05 * (errors[0] + 2 * errors[1])


def test_the_whole_listing_is_by_topic_with_two_lines_a_question():
    listed, lines = json.loads(run("--json").stdout), run("").stdout.splitlines()
    topics = {question["topic"] for question in listed}
    assert [line for line in lines if line.endswith(":")] == [f"{t}:" for t in sorted(topics)]
    assert all(f"  {question['example']}" in lines for question in listed)
    assert len(lines) == 1 + 2 * len(topics) + 2 * len(listed)
