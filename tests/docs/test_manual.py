"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import doctest
import re
import runpy
import shlex
import textwrap
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from qbank.authoring.sweep import sweep
from qbank.cli import cli
from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text
from qbank.questions.variant.variant import Setting
from qbank.render.html.convert import to_html
from qbank.solver import arrays

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name):
    """Each fenced block: the file name above it if any, its language, and its text."""
    return re.findall(r"(?:`([^`\n]+)`:\n\n)?```(\w+)\n(.*?)```", read(name), re.DOTALL)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = ""
    for path, language, text in blocks("authoring.md"):
        if path.endswith(".md"):
            Path(path).parent.mkdir(exist_ok=True)
            Path(path).write_text(text, encoding="utf-8")
        elif language == "sh":
            for line in text.splitlines():
                result = CliRunner().invoke(cli, shlex.split(line)[1:])
                assert result.exit_code == 0, result.output
                printed = result.stdout
        elif language == "text":
            assert set(text.splitlines()) <= set(printed.splitlines())
    assert sum(len(path.read_bytes().splitlines()) for path in Path().rglob("specificity.md")) <= 20


def test_the_new_function():
    names = {}
    exec(next(text for _, language, text in blocks("templates.md") if language == "python"), names)
    assert names["harmonic"]((1, 3)) == Fraction(3, 2)


def test_the_example_of_on_arrays():
    names = dict(vars(arrays))
    exec(textwrap.dedent(arrays.__doc__.split("\n\n")[2]), names)
    assert names["layer"]((1, 2), ((1, 1),), (-3,)) == (0,)  # tanh(1 + 2 - 3)


@pytest.mark.parametrize(
    "declaration",
    [text for _, _, text in blocks("templates.md") if text.startswith("kind")],
    ids=len,
)
def test_the_references_declarations(written, declaration):
    text = "".join(f"<< {name} >> " for name in re.findall(r"^given\.(\w+)", declaration, re.M))
    assert sweep(written(declaration, text or "Text.").source, 10).fault == ""


def test_the_references_text(written):
    declaration = """
        ask = ["f1", "sxx"]
        story.plain = { thing = "email", classes = ["a", "b"] }
        given = { tp = "3", x = "[1, 2]", y = "[3, 5]", X = "[x, y]", classes = "['a', 'b']" }
        step = { x_mean="1", rows="X", sxx="1", slope="2", prediction="3", f1="tp / 4", fitted="y" }
    """
    section = read("templates.md").split("| in text |")[1].split("\n\n")[0].replace(r"\|", "|")
    examples = re.findall(r"`(\$?<[<%].*?[>%]>\$?)`", section)
    assert len(examples) > 15
    for example in examples:
        text = example.replace("<< x |", "<< f1 |") + (
            "Yes<% endif %>" if "<% if" in example else ""
        )
        assert to_html(question_text(draw_variant(written(declaration, text), "1")))


def test_the_ways_to_write_a_number(bank):
    setting = Setting(("precision",), pinned={"tp": 540, "fp": 150, "fn": 110, "tn": 200})
    variant = draw_variant(bank.get("confusion-matrix"), "1", setting=setting)
    rows = read("marking.md").split("| | examples |")[1].split("\n\n")[0].splitlines()[2:]
    assert rows
    for row in rows:
        marks = [mark_question(variant, {"precision": t})[0] for t in re.findall("`(.*?)`", row)]
        assert {mark.status for mark in marks} == {
            "unreadable" if "unreadable" in row else "correct"
        }


def test_the_python_api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = read("api.md").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "api.md", "api.md", 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    assert (failed, tried > 5) == (0, True)


def test_generated_pages_are_current():
    for name, write in runpy.run_path(str(ROOT / "scripts" / "write_docs.py"))["PAGES"].items():
        assert read(name) == write(), "run: python scripts/write_docs.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(
        r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_pages_named_in_code_exist():
    folders = [ROOT / name for name in ("qbank", "benchmarks", "scripts")]
    sources = [path for folder in folders for path in folder.rglob("*.py")]
    named = {
        page for path in sources for page in re.findall(rb"docs/[\w-]+\.md", path.read_bytes())
    }
    assert named
    assert [page for page in named if not (ROOT / page.decode()).exists()] == []
