"""The status of an answer that is a formula."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from qbank.marking import follow_through as follow
from qbank.marking.compare import agrees, equivalent, trial_points
from qbank.marking.outcome import Answer, Status, credit
from qbank.marking.read.expression import Formula
from qbank.marking.read.formula import read_formula
from qbank.marking.read.notation import Unreadable
from qbank.questions.language.values import Value
from qbank.questions.rules import is_small
from qbank.questions.variant.keys import mistaken
from qbank.questions.variant.part import Part
from qbank.questions.variant.routes import is_imprecise
from qbank.questions.variant.variant import Variant
from qbank.solver.algebra import Symbolic, as_formula, paired_numbers, variable
from qbank.solver.limits import LimitError, metered
from qbank.solver.lists import flatten
from qbank.solver.numbers import Number, Undefined, rounded

_COEFFICIENT = re.compile(r"(?<![\w.^/)])\d+(?:\.\d+)? ?/ ?\d+(?:\.\d+)?(?= ?[^\W\d])")
"""The 15/4 of `15/4 w`, which strictly might be 15/(4w)."""
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


class Judged(NamedTuple):
    status: Status
    mistake: str | None
    carried: Answer | None
    """What later parts may follow from."""
    too_few_digits: bool
    """Whether it is wrong only because its numbers are rounded much too far."""


def judge_formula(
    variant: Variant, part: Part, typed: str, earlier: Mapping[str, Answer]
) -> Judged:
    """Raises `Unreadable`."""
    # A doubtful reading is taken only if it is borne out.
    for doubtful in (_COEFFICIENT.sub(r"(\g<0>)", typed), _DECIMAL_COMMA.sub(".", typed)):
        with suppress(Unreadable):
            judged = _judge(variant, part, doubtful, earlier) if doubtful != typed else None
            if judged and (judged.status != "wrong" or judged.mistake):
                return judged
    return _judge(variant, part, typed, earlier)


def _judge(variant: Variant, part: Part, typed: str, earlier: Mapping[str, Answer]) -> Judged:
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
            status, _ = follow.followed(variant, part, earlier, fits) or ("wrong", None)
        could_gain = credit(part.rules, status) < part.rules.imprecise
        if status == "wrong" or (status != "correct" and could_gain):
            coarse = _each_coefficient(part, own(), part.value, _is_nearly_correct)
            status = "imprecise" if coarse else status
        wrong = mistaken(variant, part) if status == "wrong" else {}
        mistake = next((id for id, value in wrong.items() if fits(value)), None)
    except LimitError:
        raise Unreadable("This formula is too large to work out.") from None
    unexplained = status == "wrong" and not mistake
    too_few = unexplained and _each_coefficient(part, own(), part.value, _is_rounded)
    ancestors = variant.template.graph.ancestors
    used_later = any(part.step in ancestors[later.step] for later in variant.parts)
    carried = Answer(part, status, own(), own()) if used_later and own() else None
    return Judged(status, mistake, carried, too_few)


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
        passes(replace(part, kind="number", value=right), typed) for typed, right in pairs
    )


def _is_correct(coefficient: Part, typed: Number) -> bool:
    key, rules = coefficient.value, coefficient.rules
    sized = replace(coefficient, rules=replace(rules, small=is_small(key, rules.places)))
    return agrees(sized, typed, key)


def _is_nearly_correct(coefficient: Part, typed: Number) -> bool:
    return _is_correct(coefficient, typed) or is_imprecise(coefficient, typed)


def _is_rounded(coefficient: Part, typed: Number) -> bool:
    """Whether it is right to one decimal place at least. A whole number could fit by chance."""
    coarser = [rounded(coefficient.value, n) for n in range(1, coefficient.rules.places)]
    return _is_nearly_correct(coefficient, typed) or typed in coarser


def key_formula(printed: str) -> Symbolic:
    """A key, read back from how it was printed."""
    printed = re.sub(r"\bE\b", "exp(1)", printed)
    variables = tuple(sorted(set(re.findall(r"[A-Za-z]\w*+(?!\()", printed)) - {"pi"}))
    return _symbolic(read_formula(printed, variables), variables)


def _symbolic(formula: Formula, variables: tuple[str, ...]) -> Symbolic:
    return as_formula(formula({name: variable(name) for name in variables}))
