"""How closely an answer must agree with its key, and what each outcome earns."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from qbank.solver.numbers import Number, leading_place, places_for_digits, rational

SIGNIFICANT_DIGITS = 3
"""What is asked of a key that is too small for the decimal places."""


def is_small(x: Number, places: int) -> bool:
    """Whether so many decimal places would show under two significant digits of a number."""
    if type(x) is Fraction and abs(x.numerator) * 10**places >= 10 * x.denominator:
        return False  # most numbers end here, which is far quicker than finding their digits
    return x != 0 and leading_place(x) >= places


@dataclass(frozen=True)
class Rules:
    places: int = 3
    tolerance: Fraction | None = None
    """Absolute. Without one of the two tolerances, it is one unit of the last place."""
    relative_tolerance: Fraction | None = None
    correct: Fraction = Fraction(1)
    follow_through: Fraction = Fraction(1)
    imprecise: Fraction = Fraction(1, 2)
    repeated: Fraction = Fraction(1, 2)
    wrong: Fraction = Fraction(0)
    blank: Fraction = Fraction(0)
    small: bool = False
    """Whether the key is too small for the exam's decimal places, so that margins must shrink."""
    digits: int = 0
    """Significant digits, if they are asked for. `places` then shows that many of the key's."""

    @cached_property
    def unit(self) -> Fraction:
        """One unit of the last place."""
        return Fraction(1, 10**self.places)

    @cached_property
    def usual_margin(self) -> bool:
        """Whether the margin is one unit of the last place, whatever the value."""
        tolerances = (self.tolerance, self.relative_tolerance)
        return tolerances == (None, None) and not (self.small or self.digits)

    def places_for(self, x: Number) -> int:
        """The decimal places to which a student who reached this value would write it."""
        return places_for_digits(x, self.digits) if self.digits and x != 0 else self.places

    def margin(self, around: Number) -> Fraction:
        """How far an answer may lie from `around`, bounds included."""
        if self.usual_margin:
            return self.unit
        absolute = self._absolute_margin(around)
        if self.relative_tolerance is None:
            return absolute
        return max(abs(rational(around)) * self.relative_tolerance, absolute)

    def _absolute_margin(self, around: Number) -> Fraction:
        unit = Fraction(1, 10 ** self.places_for(around)) if self.digits else self.unit
        usual = unit if self.relative_tolerance is None else Fraction(0)
        margin = usual if self.tolerance is None else self.tolerance
        # A tolerance that suits ordinary keys would take in every number of a small key's size.
        if self.digits:
            return min(margin, 10 * unit)
        if self.small and around != 0:
            size = abs(rational(around))
            return min(margin, max(unit, size / 10), size / 2)
        return margin
