"""The honest roundings that a part accepts."""

import math
from fractions import Fraction

import pytest

from qbank.questions.variant.draw import draw_variant


@pytest.mark.parametrize("unasked", [0, 12])
def test_steps_that_are_not_asked_do_not_narrow_the_roundings(written, unasked):
    chain = "".join(f'step.s{n + 1} = "s{n} * 8 / 7"\n' for n in range(unasked))
    declaration = f"""
        ask = ["total"]
        spare = ["s{unasked}"]
        given.x = "1"
        step.s0 = "x / 3"
        step.other = "x / 7"
        step.total = "5 * s0 + 4 * other"
        {chain}
    """
    variant = draw_variant(written(declaration, "<< x >>"), "1")
    accepted = variant.routes.accepted(variant.parts[0], 3)
    assert 5 * Fraction("0.333") + Fraction(4, 7) in accepted
    assert Fraction(5, 3) + 4 * Fraction("0.143") in accepted


def half_up(x, places):
    return Fraction(math.floor(x * 10**places + Fraction(1, 2)), 10**places)


def test_variants_with_different_decimals_each_get_their_own_roundings(written):
    declaration = """
        ask = ["total"]
        given.x = "integer(1, 40)"
        given.n = "choice([4, 7, 16, 32, 64])"
        step.share = "x / n"
        step.other = "x / 3 + 1"
        step.total = "2 * share + other"
    """
    template = written(declaration, "<< x >> << n >>")
    for seed in range(60):
        variant = draw_variant(template, str(seed))
        x, n = variant.givens["x"], variant.givens["n"]
        share, other = Fraction(x, n), Fraction(x, 3) + 1
        # Both steps are rounded alike, to three places or more, or just one is, to three.
        expected = {2 * half_up(share, places) + half_up(other, places) for places in (3, 4, 5, 6)}
        expected |= {
            2 * share + other,
            2 * half_up(share, 3) + other,
            2 * share + half_up(other, 3),
        }
        assert set(variant.routes.accepted(variant.parts[0], 3)) == expected
