"""Whether an answer is the same as a value, within a part's tolerance."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from math import lcm

from qbank.marking.read.expression import Formula
from qbank.marking.read.notation import Unreadable
from qbank.questions.language.stream import Stream
from qbank.questions.language.values import Missing, Value
from qbank.questions.variant.part import DECIMAL, Part
from qbank.questions.variant.routes import MOST_SMALL_DRIFT
from qbank.solver.algebra import Symbolic
from qbank.solver.numbers import NUMBER, Undefined, fixed, ratio, rational, rounded, within

TEST_POINTS = 12


def agrees(part: Part, answer: Value, target: Value) -> bool:
    if isinstance(target, Missing):
        return False
    if part.kind in DECIMAL:
        if not isinstance(target, NUMBER) or (answer == 0 and target != 0):
            return False
        # The value rounded as asked is right, however tight an exam makes the tolerance.
        near = within(answer, target, part.rules.margin(target))
        return near or bool(answer == rounded(target, part.rules.places_for(target)))
    if part.kind == "choice" and isinstance(part.value, NUMBER) and isinstance(target, NUMBER):
        texts = (option.text for option in part.options if option.value == answer)
        return any(fixed(target, len(text.partition(".")[2])) == text for text in texts)
    return bool(answer == target)


def ranges(part: Part, targets: Iterable[Value]) -> list[tuple[Fraction, Fraction]]:
    """The stretches of numbers that agree with any of the targets, in order."""
    rules = part.rules
    found = [[*map(ratio, (x, rules.margin(x), rounded(x, rules.places)))] for x in targets]
    # Whole numbers of one small unit are far quicker to compare than fractions.
    scale = lcm(*[bottom for three in found for _, bottom in three])
    in_units = ([top * scale // bottom for top, bottom in three] for three in found)
    merged: list[tuple[int, int]] = []
    for centre, margin, printed in sorted(in_units):
        low, high = min(centre - margin, printed), max(centre + margin, printed)
        if merged and low <= merged[-1][1]:
            low = merged.pop()[0]
        merged.append((low, high))
    return [(Fraction(low, scale), Fraction(high, scale)) for low, high in merged]


@cache
def trial_points(variables: tuple[str, ...]) -> list[dict[str, Fraction]]:
    """Awkward values between about 1 and 4, the later ones of either sign."""
    stream = Stream("formula")
    return [
        {
            name: Fraction(stream.below(3001) + 1009, 997)
            * (stream.choice((1, -1)) if n > 3 else 1)
            for name in variables
        }
        for n in range(TEST_POINTS)
    ]


def equivalent(part: Part, answer: Formula, target: Value, variables: tuple[str, ...]) -> bool:
    """Equal wherever both are tried, allowing for coefficients rounded to the places asked."""
    if not isinstance(target, Symbolic):
        return False
    compared = []
    for point in trial_points(variables):
        try:
            right = rational(target.at(point))
        except Undefined:
            continue
        try:
            given = answer(point)
        except (Undefined, Unreadable):
            return False
        if abs(given - right) > part.rules.margin(right) * (1 + sum(map(abs, point.values()))) / 2:
            return False
        compared.append((abs(given - right), abs(right)))
    if not compared:
        return False
    # Where every coefficient is small, the margin alone would let in any small formula, or zero.
    errors, sizes = zip(*compared, strict=True)
    return bool(max(errors) <= MOST_SMALL_DRIFT * max(sizes))
