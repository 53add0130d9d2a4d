"""Options that speak of other options keep their meaning on every sheet."""

import pytest

from qbank.errors import TemplateError
from qbank.questions.variant.draw import draw_variant

PLAIN = ["Bagging", "Boosting", "Stacking"]


def concept(written, texts, right=(0,), fixed=()):
    options = (
        f'{{ text = "{text}", why = ".", right = {str(at in right).lower()}, '
        f"fixed = {str(at in fixed).lower()} }}"
        for at, text in enumerate(texts)
    )
    return written(f'kind = "concept"\noption = [{", ".join(options)}]')


def orders(template):
    parts = (draw_variant(template, str(seed)).parts[0] for seed in range(40))
    return {tuple(option.text for option in part.options) for part in parts}


@pytest.mark.parametrize(
    "text",
    [
        "All of the above",
        "None of the above.",
        "**ALL** of these",
        "None of these options is correct",
        "All the above",
        "Neither",
        "None of the others",
        "More than one of the above",
        "None of the answers",
    ],
)
def test_an_option_about_the_others_stays_last_while_they_are_shuffled(written, text):
    found = orders(concept(written, [*PLAIN, text]))
    assert {order[-1] for order in found} == {text}
    assert len(found) == 6


def test_several_keep_their_order_in_a_larger_pool(written):
    texts = [*PLAIN, "All of the above", "None of the above"]
    for order in orders(concept(written, texts)):
        last = [text for text in texts[3:] if text in order]
        assert list(order[4 - len(last) :]) == last


@pytest.mark.parametrize(
    "text", ["Both A and B", "A and C only", "Neither (a) nor (b)", "Options A, B & C are correct"]
)
def test_letters_keep_every_option_where_it_was_declared(written, text):
    texts = [*PLAIN, text, "Pruning"]
    assert orders(concept(written, texts, right=(3,))) == {tuple(texts)}


def test_letters_cannot_be_kept_if_only_some_options_can_be_shown(written):
    with pytest.raises(TemplateError, match="just one right option"):
        orders(concept(written, [*PLAIN, "Both A and B"], right=(0, 1)))


@pytest.mark.parametrize(
    "text",
    ["All of the weights", "None of the features is scaled", "Model A", "I and II", "X and Y"],
)
def test_other_options_are_shuffled(written, text):
    assert {order.index(text) for order in orders(concept(written, [*PLAIN, text]))} == {0, 1, 2, 3}


def test_an_author_can_fix_any_option(written):
    found = orders(concept(written, [*PLAIN, "Keine davon"], fixed=(3,)))
    assert {order[-1] for order in found} == {"Keine davon"}


def test_the_options_of_a_step(written):
    template = written(
        'ask = ["pick"]\n[step.pick]\nis = "\'up\'"\nkind = "choice"\n'
        'options = { up = "It rises", down = "It falls", none = "None of the above" }'
    )
    assert orders(template) == {
        ("It rises", "It falls", "None of the above"),
        ("It falls", "It rises", "None of the above"),
    }
