"""How closely an answer must agree with its key, and what each outcome earns."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from qbank.solver.numbers import Number, rational


@dataclass(frozen=True)
class Rules:
    places: int = 3
    tolerance: Fraction | None = None
    """Absolute. Without one of the two tolerances, it is one unit of the last place."""
    relative_tolerance: Fraction | None = None
    correct: Fraction = Fraction(1)
    follow_through: Fraction = Fraction(1)
    imprecise: Fraction = Fraction(1, 2)
    wrong: Fraction = Fraction(0)
    blank: Fraction = Fraction(0)

    @cached_property
    def unit(self) -> Fraction:
        """One unit of the last place."""
        return Fraction(1, 10**self.places)

    def margin(self, around: Number) -> Fraction:
        """How far an answer may lie from `around`, bounds included."""
        if self.relative_tolerance is not None:
            return max(
                abs(rational(around)) * self.relative_tolerance, self.tolerance or Fraction(0)
            )
        return self.unit if self.tolerance is None else self.tolerance
