import pickle
import re
from dataclasses import replace
from fractions import Fraction

import pytest

from qbank.errors import QbankError
from qbank.questions.part import KINDS
from qbank.questions.rules import Rules
from qbank.questions.template.bank import Bank
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Setting
from qbank.render.paper.instructions import how_to_answer, marking_rules, part_marks, question_marks
from qbank.render.paper.paper import Problem, Sheet, part_label, problem_of
from qbank.render.paper.wording import Wording, fill, reworded
from tests.render.parts import labelled


def rules_for(*rules):
    boxes = tuple(
        labelled(part_label(1, n), "", Fraction(1), rules=each) for n, each in enumerate(rules)
    )
    return " ".join(marking_rules(Wording(), Sheet("", "", "V1", (Problem(1, "", "", boxes),))))


def test_labels_go_on_past_z():
    labels = [part_label(2, position) for position in (0, 25, 26, 27, 701, 702)]
    assert labels == ["2a", "2z", "2aa", "2ab", "2zz", "2aaa"]


def test_only_the_best_of_a_choice_counts_towards_the_total(sheet):
    assert sheet.marks == 4 + 3 + 2 + 6


def test_a_variant_becomes_a_problem_that_can_go_to_a_worker(heading):
    setting = Setting(("precision", "recall"), pinned={"tp": 540, "fp": 150, "fn": 110, "tn": 200})
    problem = problem_of(draw_variant(Bank().get("confusion-matrix"), "1", setting=setting), 3, 5)
    assert [(item.label, item.marks, item.part.answer) for item in problem.parts] == [
        ("3a", Fraction(5, 2), "0.783"),
        ("3b", Fraction(5, 2), "0.831"),
    ]
    assert pickle.loads(pickle.dumps((heading, problem))) == (heading, problem)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (Rules(), "to 3 decimal places, or exactly, as in 38 or 3/8. An answer within 0.001 of"),
        (Rules(places=1, tolerance=Fraction(1, 20)), "1 decimal place, or"),
        (Rules(tolerance=Fraction(1, 20)), "within 0.05 of"),
        (Rules(relative_tolerance=Fraction(1, 200)), "within 0.5% of"),
        (Rules(tolerance=Fraction(1), relative_tolerance=Fraction(1, 50)), "2% or 1, whichever"),
        (Rules(follow_through=Fraction(3, 4)), "earlier answers earns 75% of the marks"),
        (Rules(follow_through=Fraction(0)), "earlier wrong answer earns no marks"),
        (Rules(wrong=Fraction(-1, 4)), "A wrong answer loses 25% of the marks."),
    ],
)
def test_the_sheet_states_the_rules_that_will_mark_it(rules, words):
    assert words in rules_for(rules, rules)


def test_parts_with_rules_of_their_own_are_named():
    stated = rules_for(Rules(), Rules(places=5, wrong=Fraction(-1, 2)), Rules())
    assert stated.startswith("Unless stated below: Give numerical answers to 3 decimal places")
    assert "In 1b: Give numerical answers to 5 decimal places" in stated
    assert "In 1b: A wrong answer loses half the marks." in stated


def test_rules_that_cannot_apply_are_left_off(sheet):
    assert "slip" not in rules_for(Rules())
    assert marking_rules(Wording(), replace(sheet, problems=sheet.problems[1:])) == []


@pytest.mark.parametrize(
    ("phrases", "cause"),
    [
        ({"qestion": "Frage"}, "Did you mean 'question'?"),
        ({"question": "Frage {nummer}"}, "nothing to put in {nummer}"),
        ({"language": "German"}, "not a code"),
    ],
)
def test_bad_wording_names_its_place_and_cause(phrases, cause):
    with pytest.raises(QbankError, match=r"^exam.toml: ") as raised:
        reworded(phrases, "exam.toml")
    assert cause in str(raised.value)


def test_filling_a_phrase_runs_nothing():
    assert fill("{n} {n.__class__} {", n=1) == "1 {n.__class__} {"


@pytest.mark.parametrize(
    ("shares", "total", "each"),
    [
        (["6/7"] * 7, "6 marks, shared equally", [""] * 7),
        (["1/4", "3/4"], "1 mark", ["0.25 marks", "0.75 marks"]),
        (["1", "2/3", "1/3"], "2 marks", ["1 mark", "2/3 marks", "1/3 marks"]),
        (["3"], "3 marks", [""]),
    ],
)
def test_printed_marks_are_exact(shares, total, each):
    problem = Problem(1, "", "", tuple(labelled("1a", "", Fraction(share)) for share in shares))
    assert question_marks(Wording(), problem) == total
    assert [part_marks(Wording(), problem, item) for item in problem.parts] == each


@pytest.mark.parametrize(
    ("options", "how"), [("[1, 2]", "a number"), ("[1, 'neither']", "one label")]
)
def test_a_label_is_called_a_number_only_if_that_gives_nothing_away(written, options, how):
    template = written(
        'ask = ["best"]\ngiven.x = "integer(1, 1)"\n'
        f'step.best = {{ is = "x", kind = "label", options = "{options}" }}'
    )
    variant = draw_variant(template, "1")
    assert variant.parts[0].how == how
    assert how_to_answer(Wording(), problem_of(variant, 1, 1).parts[0].part) == how


def test_a_restated_question_says_whose_options_are_whose():
    boxes = (
        labelled("1a", "Mean", Fraction(1), KINDS["choice"], options=(("A", "3"), ("B", "4"))),
        labelled("1b", "Mode", Fraction(1), KINDS["choice"], options=(("A", "5"), ("B", "6"))),
    )
    shown = re.sub(r"[*\\]", "", Problem(1, "", "Text.", boxes).restated)
    assert " ".join(shown.split()) == "Text. 1a Mean A 3 B 4 1b Mode A 5 B 6"
