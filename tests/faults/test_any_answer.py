"""Seeded properties of marking, over every built-in question."""

import random

import pytest

from qbank.marking.mark import mark_question
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.variant import Setting

EXTREMES = ["1e299", "-1e299", "1e-299", "0", "-5", "0.5", "exp(690)", "1/2^19000"]
JUNK = ["", "?", "A, B", "9^9^9", "1/0", "nan", "((((", "\0", "\ud800", "x^99", "1e299%", "²"]


@pytest.fixture(scope="module")
def variants(bank):
    return [draw_variant(t, "1", setting=Setting(t.ask + t.spare)) for t in bank.select()]


def test_every_key_reads_back_as_printed_and_in_its_exact_form(variants):
    for variant in variants:
        parts = [part for part in variant.parts if part.kind != "written"]
        # A mixture's exact form runs past the 500 characters that an answer may have.
        exact = {p.name: p.exact for p in parts if p.kind.numeric and len(p.exact) <= 500}
        exact = {part.name: exact.get(part.name, part.answer) for part in parts}
        for typed in ({part.name: part.answer for part in parts}, exact):
            wrong = [m for m in mark_question(variant, typed) if m.typed and m.status != "correct"]
            assert not wrong, variant.template.id


def test_junk_in_some_parts_never_raises_nor_costs_the_right_ones_a_mark(variants):
    chance = random.Random(1)
    for variant in variants:
        keys = {part.name: part.answer for part in variant.parts if part.kind != "written"}
        for odd in EXTREMES if variant.template.kind == "numerical" else ["?"]:
            typed = {
                name: chance.choice([key, odd, odd, chance.choice(JUNK)])
                for name, key in keys.items()
            }
            for mark in mark_question(variant, typed):
                if mark.part in keys and typed[mark.part] == keys[mark.part]:
                    assert mark.credit == 1, (variant.template.id, typed)
