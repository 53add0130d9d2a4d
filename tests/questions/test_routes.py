"""The honest roundings that a part accepts."""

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
