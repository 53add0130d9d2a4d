"""A kind is one class: a new one is printed, exported and marked with no other change."""

import pickle
import re

import pytest

import qbank
from qbank.errors import TemplateError
from qbank.marking import mark as marking
from qbank.marking.kinds import MarkedKind
from qbank.marking.read import Unreadable
from qbank.questions.part import KINDS
from qbank.questions.variant.draw import draw_variant

# 6 + 7 = 13 is 1101, and 26 is 11010. The mistake gives 6 * 7 = 42, which is 101010.
SUMS = """+++
title = "Sums in binary"
ask = ["total", "twice"]
given.a = "6"
given.b = "7"
step.total = { is = "a + b", name = "sum", kind = "binary" }
step.twice = { is = "2 * total", name = "doubled sum", kind = "binary" }
mistake.product = { total = "a * b", say = "Add them; do not multiply." }
+++
Add << a >> and << b >>, and then double the sum.
"""
# The least of the errors is the second, so the best k is 3.
BEST_K = """+++
title = "The best k"
ask = ["best"]
given.errors = "[5, 2, 4]"
given.ks = "[1, 3, 5]"
step.best = { is = "ks[1]", name = "best k", kind = "label", options = "ks" }
+++
For k = 1, 3 and 5 there are << errors >> errors.
"""


@pytest.fixture
def binary():
    class Binary(MarkedKind, name="binary"):
        def fits(self, value):
            return isinstance(value, int)

        def how(self, words, rules):
            return "in base two"

        def printed(self, part, value):
            return f"{value:b}"

        def read(self, part, typed):
            if not re.fullmatch("[01]+", typed):
                raise Unreadable("Use only 0 and 1.")
            return int(typed, 2)

    yield
    del KINDS["binary"]


def issue(folder, template):
    """The folder of an exam that has this one question, and its one sheet's key."""
    (folder / "templates").mkdir()
    (folder / "templates" / "own.md").write_text(template)
    (folder / "exam.toml").write_text('title = "Quiz"\n[[question]]\nuse = "own"\nmarks = 2\n')
    (folder / "roster.csv").write_text("id,name\nS1,Asha Rao\n")
    out = folder / "out"
    qbank.generate(folder / "exam.toml", out, roster=folder / "roster.csv", formats=["html"])
    return out, qbank.key(out)[0]


def graded(out, *answers):
    labels = ",".join(f"1{letter}" for letter in "ab"[: len(answers)])
    (out.parent / "answers.csv").write_text(f"id,{labels}\nS1,{','.join(answers)}\n")
    return qbank.grade(out, out.parent / "answers.csv").result.students[0].parts


def sheet_text(out):
    return "".join(path.read_text() for path in (out / "students").rglob("*.html"))


def test_a_new_kind_is_printed_keyed_and_exported(binary, tmp_path):
    out, key = issue(tmp_path, SUMS)
    assert sheet_text(out).count("in base two") == 2
    assert [part["answer"] for part in key["questions"][0]["parts"]] == ["1101", "11010"]
    qbank.export(tmp_path / "exam.toml", tmp_path / "quiz.xml", to="moodle", variants=1)
    assert 'type="essay"' in (tmp_path / "quiz.xml").read_text()


@pytest.mark.parametrize(
    ("answers", "statuses", "mistake"),
    [
        (("1101", "11010"), ["correct", "correct"], None),
        (("101010", "1010100"), ["wrong", "follow-through"], "product"),
        (("13", "1"), ["unreadable", "wrong"], None),
    ],
)
def test_a_new_kind_is_marked_followed_through_and_diagnosed(
    binary, tmp_path, answers, statuses, mistake
):
    parts = graded(issue(tmp_path, SUMS)[0], *answers)
    assert [part.status for part in parts] == statuses
    assert parts[0].mistake == mistake


def test_a_label_among_numbers_is_still_read_as_a_number_after_issue(tmp_path):
    out, _ = issue(tmp_path, BEST_K)
    assert "a number" in sheet_text(out)
    assert graded(out, "6/2")[0].status == "correct"


@pytest.mark.parametrize("name", ["binary", "written", "term"])
def test_a_step_cannot_have_an_unknown_kind_or_a_concept_question_s(written, name):
    listed = "choice, count, formula, integer, label, number, proportion"
    with pytest.raises(TemplateError, match=f"step.x.kind: '{name}' is not one of {listed}"):
        written(f'ask = ["x"]\nstep.x = {{ is = "1", kind = "{name}" }}')


def test_a_kind_is_its_name_to_a_script_and_survives_pickling():
    for name, kind in KINDS.items():
        copy = pickle.loads(pickle.dumps(kind))
        assert (copy, type(copy)) == (name, type(kind))


def test_marking_the_key_asks_for_no_route_method_or_mistake(bank, monkeypatch):
    for name in ("accepted", "accepted_any_way", "other_methods", "followed", "suspects"):
        monkeypatch.setattr(marking, name, lambda *_, name=name: pytest.fail(f"it called {name}"))
    variant = draw_variant(bank.get("confusion-matrix"), "1")
    keys = {part.name: part.answer for part in variant.parts}
    marks = marking.mark_question(variant, keys, with_accepted=False)
    assert {mark.status for mark in marks} == {"correct"}
