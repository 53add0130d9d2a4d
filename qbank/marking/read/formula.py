"""A typed formula in a question's variables, such as a gradient."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from qbank.marking.read.expression import SEVERAL, Formula, parse
from qbank.marking.read.notation import Unreadable
from qbank.marking.read.sides import is_name, sides_of
from qbank.solver.numbers import Undefined


def read_formula(typed: str, variables: Sequence[str]) -> Formula:
    """A function of the variables' values, which raises `Undefined` where it has no value."""
    *earlier, last = sides_of(typed)
    formula = parse(last, variables)
    point = {name: Fraction(13 + 7 * at * at, 17) for at, name in enumerate(variables)}
    for at, side in enumerate(earlier):
        try:
            working = parse(side, variables)
        except Unreadable:
            if is_name(side):
                continue
            raise Unreadable(SEVERAL) from None
        with suppress(Undefined):
            value = working(point)
            # An update rule names its own variable first: w = w − 0.1(2w − 6).
            names_variable = at == 0 and value in point.values()
            if not names_variable and abs(value - formula(point)) > Fraction(1, 10**9):
                raise Unreadable("The sides of the equals sign differ. Give one expression.")
    return formula
