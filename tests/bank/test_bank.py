"""The bank as a whole: its size, and that a test-wise guesser gains nothing."""

from collections import Counter
from statistics import mean

import pytest

from qbank.questions.variant.draw import draw_variant


def test_the_bank_covers_a_first_course(bank):
    counts = Counter(entry.kind for entry in bank.entries())
    assert counts["numerical"] >= 55
    assert counts["concept"] >= 250
    assert counts["written"] >= 57


def test_every_question_can_teach(bank):
    for template in bank.select():
        assert template.kind == "concept" or template.source.solution, template.id
        if template.kind == "numerical":
            assert len(template.mistakes) >= 2, template.id
            assert len(template.stories.keys() - {"plain"}) >= 3, template.id


@pytest.fixture(scope="module")
def shown(bank):
    """The options of 30 draws of each choice question, by form."""
    concepts = [template for template in bank.select() if template.kind == "concept"]
    return {
        form: [
            draw_variant(template, str(seed)).parts[0].options
            for template in concepts
            if template.form == form
            for seed in range(30)
        ]
        for form in ("single", "multiple")
    }


GUESSES = {
    "first": lambda options: options[0],
    "last": lambda options: options[-1],
    "longest": lambda options: max(options, key=lambda option: len(option.text)),
    "shortest": lambda options: min(options, key=lambda option: len(option.text)),
}


@pytest.mark.parametrize("form", ["single", "multiple"])
@pytest.mark.parametrize("guess", GUESSES)
def test_guessing_by_looks_scores_about_chance(shown, form, guess):
    chance = mean(mean(option.right for option in options) for options in shown[form])
    score = mean(GUESSES[guess](options).right for options in shown[form])
    print(f"{form}, {guess}: {score:.1%} against {chance:.1%} in {len(shown[form])} draws")
    assert score == pytest.approx(chance, abs=0.06)
