"""A newcomer's habits end in a message at the right line, and never on a sheet."""

import pytest

from qbank.errors import TemplateError
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text

SOUND = 'ask = ["area"]\ngiven.width = "integer(2, 9)"\nstep.area = "width**2"\n'
OPTIONS = 'option = [\n{ text = "A", right = true, why = "So." },\n%s\n]'


@pytest.mark.parametrize(
    ("more", "remedy"),
    [
        *(
            (f'step.x = {{ is = "1", symbol = "\\{name}" }}', "single quotes")
            for name in ("theta", "beta", "frac{1}{2}", "rho", "nu", "alpha", "upsilon")
        ),
        ("step.x = { is = '1', symbol = '$x$' }", r"leave out the \$"),
        ("given.x = [1, 2]", "in quotes"),
        ('good = "width > 2"', r"a list in \[brackets\], not text"),
        ('given.x = { draw = "1", alike = True }', "small letters"),
        ('given.lambda = "1"', "reserved"),
        ('step.x = "np.sqrt(width)"', r"write sqrt\("),
        ('given.x = "randint(1, 2)"', "Did you mean 'integer'"),
        ('given.x = "integer(9, 1)"', "empty"),
        ('mistake.m = { area = "area", say = "No." }', "cannot be told"),
        ('form = "single"', 'kind = "concept"'),
    ],
)
def test_in_the_declaration(written, more, remedy):
    with pytest.raises(TemplateError, match=f"own.md:6: .*{remedy}"):
        draw_variant(written(SOUND + more), "1")


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("{{ width }}", "<< value >>"),
        ("{% if width > 2 %}", "<% statement %>"),
        ("![A plot](plot.png)", "template file"),
        ("<< width | round(2) >>", "Did you mean 'fixed'"),
        ("<< work(area) >>", "in quotes"),
        ("<< work('errors') >>", "There are area"),
        ("$<< width >$", ">> missing"),
    ],
)
def test_in_the_text(written, text, remedy):
    with pytest.raises(TemplateError, match=f"own.md:7: .*{remedy}"):
        question_text(draw_variant(written(SOUND, text), "1"))


@pytest.mark.parametrize("option", ['{ text = "B", why = ["b"] },', '{ text = "B", why = 3 },'])
def test_a_faulty_option_is_placed_among_the_others(written, option):
    with pytest.raises(TemplateError, match=r"own.md:6: option: .*why"):
        written(f'kind = "concept"\n{OPTIONS % option}')


def test_sound_latex_is_let_through(written):
    hint = r"""step.x = { is = "1", symbol = '\theta', hint = "$\\beta$.\nThen add." }"""
    text = r"$\frac{{width}}{2} + x^{{width}} + {{a}}$"
    assert question_text(draw_variant(written(SOUND + hint, text), "1")) == text
