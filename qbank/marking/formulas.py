"""Comparing a typed formula with a key: at trial points, and coefficient by coefficient.

SymPy multiplies out a student's formula, within the limits on terms and powers, so that its
coefficients can be compared. It does not decide equivalence. `simplify` and `equals` have no bound
on their time and cannot be interrupted on every platform, so one answer could stall a class's
marking; they may also fail to decide; and they would refuse the rounded coefficients that a sheet
allows. Exact values at fixed trial points have none of those faults.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from msgspec import structs

from qbank.marking.diagnose import remark
from qbank.marking.follow_through import Answered, followed
from qbank.marking.kinds import agrees
from qbank.marking.outcome import Mark, Status, credit, marked
from qbank.marking.read import Unreadable
from qbank.marking.read.expression import Formula
from qbank.marking.read.number import read_formula
from qbank.questions.language.stream import Stream
from qbank.questions.language.values import Value
from qbank.questions.part import KINDS, Part
from qbank.questions.rules import is_small
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.prose import mistake_text
from qbank.questions.variant.routes import MOST_SMALL_DRIFT, is_imprecise
from qbank.questions.variant.variant import Variant
from qbank.solver.algebra import Symbolic, as_formula, paired_numbers, variable
from qbank.solver.limits import LimitError, metered
from qbank.solver.lists import flatten
from qbank.solver.numbers import Number, Undefined, rational, rounded

TEST_POINTS = 12

_COEFFICIENT = re.compile(r"(?<![\w.^/)])\d+(?:\.\d+)? ?/ ?\d+(?:\.\d+)?(?= ?[^\W\d])")
"""The 15/4 of `15/4 w`, which strictly might be 15/(4w)."""
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


def mark_formula(variant: Variant, part: Part, typed: str, earlier: Answered) -> Mark:
    """Raises `Unreadable`."""
    # A doubtful reading is taken only if it earns marks or matches a named mistake.
    for doubtful in (_COEFFICIENT.sub(r"(\g<0>)", typed), _DECIMAL_COMMA.sub(".", typed)):
        with suppress(Unreadable):
            mark = _mark(variant, part, doubtful, earlier) if doubtful != typed else None
            if mark and (mark.status != "wrong" or mark.mistake):
                return mark
    return _mark(variant, part, typed, earlier)


def _mark(variant: Variant, part: Part, typed: str, earlier: Answered) -> Mark:
    formulas = (v for v in flatten(tuple(variant.values.values())) if isinstance(v, Symbolic))
    variables = tuple(sorted({name for formula in formulas for name in formula.variables}))
    answer = read_formula(typed, variables)
    own = cache(partial(_multiplied_out, answer, variables))

    def fits(target: Value) -> bool:
        if equivalent(part, answer, target, variables):
            return True
        return _each_coefficient(part, own(), target, _is_correct)

    status: Status = "correct"
    try:
        if not fits(part.value):
            status, _ = followed(variant, part, earlier, fits) or ("wrong", None)
        could_gain = credit(part, status) < part.rules.imprecise
        if status == "wrong" or (status != "correct" and could_gain):
            coarse = _each_coefficient(part, own(), part.value, _is_nearly_correct)
            status = "imprecise" if coarse else status
        wrong = mistaken(variant, part) if status == "wrong" else {}
        mistake = next((id for id, value in wrong.items() if fits(value)), None)
    except LimitError:
        raise Unreadable("This formula is too large to work out.") from None
    if mistake:
        why = mistake_text(variant, mistake, part.step)
    elif status == "wrong" and _each_coefficient(part, own(), part.value, _is_rounded):
        why = f"Too few digits: give {part.how}."
    else:
        why = remark(part, status)
    ancestors = variant.template.graph.ancestors
    used_later = any(part.step in ancestors[later.step] for later in variant.parts)
    carried = (own() or None) if used_later else None
    mark = marked(part, status, why=why, mistake=mistake, answer=carried)
    return structs.replace(mark, did=variant.template.mistakes[mistake].did) if mistake else mark


@cache
def trial_points(variables: tuple[str, ...]) -> list[dict[str, Fraction]]:
    """Values for the variables, of size 1 to 4 and never round. The first four are positive."""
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
    """Whether the two are equal at every trial point, allowing for rounded coefficients."""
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


def _multiplied_out(answer: Formula, variables: tuple[str, ...]) -> Symbolic | None:
    """The answer as a template's own formula, or None if it could not be one."""
    with suppress(Undefined, Unreadable, LimitError, TypeError), metered():
        answer(trial_points(variables)[0])  # numbers meet their limits sooner than SymPy does
        return _symbolic(answer, variables)
    return None


def _each_coefficient(
    part: Part, own: Symbolic | None, target: Value, passes: Callable[[Part, Number], bool]
) -> bool:
    """Whether the formulas have like terms, whose numbers pass as if each were a part."""
    if own is None or not isinstance(target, Symbolic):
        return False
    try:
        pairs = paired_numbers(own, target)
    except (Undefined, LimitError):
        return False
    return bool(pairs) and all(
        passes(structs.replace(part, kind=KINDS["number"], value=right), typed)
        for typed, right in pairs
    )


def _is_correct(coefficient: Part, typed: Number) -> bool:
    key, rules = coefficient.number, coefficient.rules
    sized = structs.replace(coefficient, rules=replace(rules, small=is_small(key, rules.places)))
    return agrees(sized, typed, key)


def _is_nearly_correct(coefficient: Part, typed: Number) -> bool:
    return _is_correct(coefficient, typed) or is_imprecise(coefficient, typed)


def _is_rounded(coefficient: Part, typed: Number) -> bool:
    """Whether the number is right to one decimal place at least, as a whole one may be luck."""
    coarser = [rounded(coefficient.number, n) for n in range(1, coefficient.rules.places)]
    return _is_nearly_correct(coefficient, typed) or typed in coarser


def key_formula(printed: str) -> Symbolic:
    """A key, read back from how it was printed."""
    printed = re.sub(r"\bE\b", "exp(1)", printed)
    variables = tuple(sorted(set(re.findall(r"[A-Za-z]\w*+(?!\()", printed)) - {"pi"}))
    return _symbolic(read_formula(printed, variables), variables)


def _symbolic(formula: Formula, variables: tuple[str, ...]) -> Symbolic:
    return as_formula(formula({name: variable(name) for name in variables}))
