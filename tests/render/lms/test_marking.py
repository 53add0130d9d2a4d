"""Particular rules, with ranges worked by hand."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbank.marking.kinds import agrees
from qbank.marking.mark import mark_question
from qbank.questions.rules import Rules
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.routes import is_imprecise
from qbank.questions.variant.variant import Setting
from qbank.render.lms.answers import bands, options
from qbank.solver.numbers import fixed

MATRIX = """
[[question]]
use = "confusion-matrix"
parts = ["accuracy", "precision"]
given = { tp = 540, fp = 150, fn = 110, tn = 200 }
"""
ONE_NUMBER = 'ask = ["y"]\ngiven.x = "integer(1, 9)"\nstep.y = "x / 10000000"'


@pytest.mark.parametrize(
    ("at", "typed", "credit"),
    [
        # Accuracy is 37/50, so its bounds are themselves answers.
        *((0, typed, 1) for typed in ("0.739", "0.741", "73.9", "74.1", "74")),
        *((0, typed, 0) for typed in ("0.7389", "0.7411", "74.11", "0.7")),
        # Precision is 18/23 = 0.782609.
        *((1, typed, 1) for typed in ("0.782", "0.783", "0.7817", "0.7836", "78.3")),
        *((1, typed, 0.5) for typed in ("0.78", "78")),
        *((1, typed, 0) for typed in ("0.784", "0.7816", "0.8", "0.831", "-0.783")),
    ],
)
def test_bounds_percentages_and_imprecise_answers(exported, at, typed, credit):
    done = exported(MATRIX)
    assert done.moodle[0].gaps[at].match(typed).credit == credit
    assert done.canvas[0].items[at].accepts(typed) == (credit == 1)


def test_a_rounded_route_has_its_own_stretch(exported):
    done = exported(
        '[[question]]\nuse = "linear-regression"\nparts = ["intercept"]\n'
        "given = { x = [21, 24, 28, 33, 39], y = [50, 58, 61, 75, 82] }"
    )
    # 13651/1030 = 13.2534, and 65.2 - 1.791 * 29 = 13.261.
    for typed, right in (("13.253", True), ("13.257", False), ("13.261", True)):
        assert done.moodle[0].gaps[0].match(typed).credit == right
        assert done.canvas[0].items[0].accepts(typed) == right


def test_zero_is_refused_inside_a_wide_tolerance(own):
    done = own(ONE_NUMBER, entry="given = { x = 2000000 }\ntolerance = 0.5")
    for typed, right in (("0", False), ("0.001", True), ("-0.3", True), ("0.701", False)):
        assert done.moodle[0].gaps[0].match(typed).credit == right
        assert done.canvas[0].items[0].accepts(typed) == right


def test_canvas_asks_for_a_multiple_of_an_answer_with_many_places(own):
    done = own(ONE_NUMBER, entry="given = { x = 120 }\nplaces = 6")
    item = done.canvas[0].items[0]
    assert "Multiply your answer by 100 " in item.text
    assert [item.accepts(typed) for typed in ("0.0012", "0.0013", "0.0014")] == [True, True, False]
    assert any("power of ten" in note for note in done.canvas_notes)
    assert done.moodle[0].gaps[0].match("0.000012").credit == 1


@given(
    st.fractions(-3, 3, max_denominator=5000),
    st.sampled_from(["number", "proportion"]),
    st.integers(1, 4),
    st.sampled_from([{}, {"tolerance": Fraction(0)}, {"relative_tolerance": Fraction(1, 50)}]),
    st.integers(-30, 30),
    st.sampled_from([1, 100]),
)
def test_bands_agree_with_marking(written, key, kind, places, tolerance, off, scale):
    key = abs(key) / 3 if kind == "proportion" else key
    template = written(
        'ask = ["y"]\ngiven.a = "integer(1, 9)"\ngiven.b = "integer(2, 9)"\n'
        f'step.y = {{ is = "a / b", kind = "{kind}" }}'
    )
    pinned = {"a": key.numerator, "b": key.denominator}
    setting = Setting(rules=Rules(places, **tolerance), pinned=pinned)
    variant = draw_variant(template, "1", setting=setting)
    found = bands(variant, variant.parts[0])
    for shown in range(places - 1, places + 2):
        typed = fixed(scale * Fraction(fixed(key + Fraction(off, 10 ** (places + 1)), shown)), 6)
        credit = next(
            (band.credit for band in found if band.low <= Fraction(typed) <= band.high), 0
        )
        (mark,) = mark_question(variant, {"y": typed})
        # An LMS gives nothing for rounding inside a step, such as 2/3 worked as 2 × 0.3.
        if mark.status == "correct" and not agrees(variant.parts[0], mark.value, key):
            continue
        is_short = is_imprecise(variant.parts[0], mark.value)
        rounded_early = mark.mistake == "derived:rounded-early" and not is_short
        assert credit == (0 if rounded_early else mark.credit), typed


@pytest.mark.parametrize(
    ("marks", "weights"),
    [
        ("marks = 8\npart.accuracy.marks = 3", [3, 5]),
        ("marks = 4\npart.accuracy.marks = 1.5", [3, 5]),
        ("marks = 5", [1, 1]),
    ],
)
def test_marks_become_whole_weights(exported, marks, weights):
    done = exported(MATRIX + marks)
    assert [gap.weight for gap in done.moodle[0].gaps] == weights
    assert f"({marks[8]} marks)" in done.moodle[0].category[-1]


@pytest.mark.parametrize("parts", ['["precision"]', '["precision", "recall"]'])
def test_a_numerical_set_as_multiple_choice(exported, parts):
    done = exported(f'[[question]]\nuse = "confusion-matrix"\nas_choice = true\nparts = {parts}')
    given = done.exported[0].variant.givens
    key = fixed(Fraction(given["tp"], given["tp"] + given["fp"]), 3)
    gap, item = done.moodle[0].gaps[0], done.canvas[0].items[0]
    assert [text[-5:] for text in gap.right + item.right] == [key, key]
    assert len(gap.answers) == 4 and any(answer.feedback for answer in gap.answers)
    assert "plain numbers" not in done.moodle[0].text


def test_canvas_keeps_a_variants_parts_in_one_quiz(exported):
    done = exported('[[question]]\nuse = "confusion-matrix"\nparts = ["precision", "recall"]', 3)
    assert [quiz.title for quiz in done.canvas] == [f"Test (Version {n})" for n in (1, 2, 3)]
    for quiz, exported in zip(done.canvas, done.exported, strict=True):
        tp, fp, fn = (exported.variant.givens[name] for name in ("tp", "fp", "fn"))
        assert not quiz.groups and quiz.settings["hide_results"] == "always"
        for item, other in zip(quiz.items, (fp, fn), strict=True):
            assert item.accepts(tp / (tp + other))
            assert f">{tp}<" in item.text and f">{other}<" in item.text


def test_canvas_draws_one_part_questions_in_one_quiz(exported):
    done = exported('[[question]]\nuse = "confusion-matrix"\nparts = ["f1"]\nmarks = 2.5', 4)
    [quiz] = done.canvas
    [(picked, points, items)] = quiz.groups
    assert (picked, points, len({item.text for item in items})) == (1, 2.5, 4)


def test_more_right_options_than_moodle_has_a_grade_for(own):
    options = "".join(
        f'[[option]]\ntext = "Item {n}"\nright = {str(n > 0).lower()}\nwhy = "So."\n'
        for n in range(12)
    )
    [gap] = own(f'kind = "concept"\nform = "multiple"\nshow = 12\n{options}').moodle[0].gaps
    assert gap.kind == "MULTIRESPONSE"
    assert sorted(answer.credit for answer in gap.answers) == [-1] + [1] * 11


def test_penalties_are_named_as_lost(exported):
    done = exported(MATRIX + "credits.wrong = -0.25")
    for notes in (done.moodle_notes, done.canvas_notes):
        [note] = [note for note in notes if "penalty" in note]
        assert note.endswith("In: 1 confusion-matrix.")


def test_a_formula_is_left_to_a_person_with_the_rest_of_its_cloze(own):
    done = own(
        'ask = ["slope", "sign"]\ngiven.a = "integer(2, 9)"\n'
        """step.slope = { is = 'a * variable("w")', kind = "formula" }\n"""
        """step.sign = { is = '"up"', kind = "choice", options = ["up", "down"] }"""
    )
    [question] = done.moodle
    assert question.kind == "essay" and "down" in question.text
    kinds = [item.kind for item in done.canvas[0].items]
    assert kinds == ["essay_question", "multiple_choice_question"]
    for notes in (done.moodle_notes, done.canvas_notes):
        assert sum("formula" in note and "by hand" in note for note in notes) == 1


@pytest.mark.parametrize(("formula", "told"), [('y = "x"', False), ("side = \"'high'\"", True)])
def test_a_wrong_label_is_blamed_only_on_a_mistake_in_choosing_it(written, formula, told):
    template = written(
        'ask = ["y", "side"]\ngiven.x = "integer(1, 9)"\nstep.y = "x - 20"\n'
        "step.side = { is = \"'high' if y > 0 else 'low'\", kind = \"label\", "
        'options = ["high", "low"] }\n'
        f'mistake.slip = {{ {formula}, did = "slipped", say = "Look again." }}'
    )
    variant = draw_variant(template, "1")
    whys = {answer.text: answer.why for answer in options(variant, variant.parts[1])}
    assert whys == {"high": "Look again." if told else "", "low": ""}
