from fractions import Fraction

import pytest

from qbank.marking.mark import mark_question
from qbank.questions.language.values import Label, Missing
from qbank.questions.rules import Rules
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.frozen import FrozenVariant, restored, stored
from qbank.questions.variant.keys import accepted, accepted_any_way, freeze_keys, mistaken
from qbank.questions.variant.variant import Setting, Variant
from qbank.solver.algebra import raised, variable
from qbank.solver.numbers import PI, exp, ln, sqrt


def frozen(variant, setting=None):
    names, keys = tuple(part.name for part in variant.parts), freeze_keys(variant)
    setting = setting or variant.setting
    return FrozenVariant(variant.template, variant.draw, setting, names=names, packed_keys=keys)


def test_every_type_of_value_comes_back_exactly():
    w = variable("w")
    formulas = [w * w / 3 - 1, (w * w + sqrt(2)).apply("ln") * PI, raised(2, w) * exp(1)]
    numbers = [True, -7, 10**5000, Fraction(-18, 23), -sqrt(2), ln(3) / 10**40]
    for value in [*numbers, *formulas, "1/2", Label("~*"), Missing("why"), (1, ("a",))]:
        assert (restored(stored(value)), type(restored(stored(value)))) == (value, type(value))


@pytest.mark.parametrize(
    "setting",
    [Setting(), Setting(as_choice=True), Setting(rules=Rules(tolerance=Fraction(1, 10**5)))],
)
def test_frozen_keys_are_those_that_evaluation_gives(bank, setting):
    for entry in bank.entries():
        if entry.kind == "numerical":
            drawn = draw_variant(bank.get(entry.id), "frozen", setting=setting)
            thawed, fresh = frozen(drawn), Variant(drawn.template, drawn.draw, setting)
            assert thawed.parts == fresh.parts
            assert [part.how for part in thawed.parts] == [part.how for part in fresh.parts]
            for part in fresh.parts:
                assert accepted(thawed, part) == accepted(fresh, part), entry.id
                assert mistaken(thawed, part) == mistaken(fresh, part), entry.id
            assert "values" not in vars(thawed)
            for part in fresh.parts:
                assert accepted_any_way(thawed, part) == accepted_any_way(fresh, part), entry.id


def test_an_amended_tolerance_has_its_routes_chosen_afresh(bank):
    tight = Setting(rules=Rules(tolerance=Fraction(1, 10**6)))
    drawn = draw_variant(bank.get("information-gain"), "frozen")
    amended, fresh = frozen(drawn, tight), Variant(drawn.template, drawn.draw, tight)
    routes = [accepted(fresh, part) for part in fresh.parts]
    assert [accepted(amended, part) for part in amended.parts] == routes
    assert routes != [accepted(drawn, part) for part in drawn.parts]


def test_right_answers_are_marked_without_evaluating_the_question(bank):
    variant = frozen(draw_variant(bank.get("information-gain"), "frozen"))
    marks = mark_question(variant, {part.name: part.answer for part in variant.parts})
    assert {mark.status for mark in marks} == {"correct"}
    assert "values" not in vars(variant)
