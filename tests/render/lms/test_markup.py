"""Texts of one shape are converted once, and each must still get its own numbers and files."""

from fractions import Fraction

import pytest

from qbank.render.lms.answers import digits
from qbank.render.lms.markup import Markup, inline, png_picture, svg_picture

FIGURE = '```figure\n{"layers": []}\n```'


def test_variants_of_a_text_get_their_own_numbers_and_signs():
    for typed, in_words, in_maths in (("2", "2", "2"), ("-0.75", "−0.75", "{-}0.75")):
        markdown = f"So ({typed}) gives $x = {typed}$"
        expected = rf"So ({in_words}) gives \(x = {in_maths}\)"
        assert inline(markdown) == expected
        assert Markup("files", svg_picture).html(markdown) == f"<p>{expected}</p>"


@pytest.mark.parametrize("picture", [svg_picture, png_picture])
@pytest.mark.parametrize("indent", ["", "> "])
def test_every_question_with_a_figure_gets_its_file(picture, indent):
    figure = "".join(indent + line for line in FIGURE.splitlines(keepends=True))
    for _ in range(2):
        markup = Markup("files", picture)
        html = markup.html(f"Before.\n\n{figure}\n\nAfter.")
        (name,) = markup.figures
        assert f'src="files/{name}"' in html


@pytest.mark.parametrize("text", ["0", "1200", "-0.5", "0.0009765625", "0.00000128", "100.001"])
def test_a_bound_is_written_in_full(text):
    assert digits(Fraction(text)) == text
