"""The status of an answer that is a formula."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from qbank.marking import follow
from qbank.marking.arithmetic import read_formula
from qbank.marking.compare import equivalent, trial_points
from qbank.marking.expression import Formula
from qbank.marking.notation import Unreadable
from qbank.marking.outcome import Answer, Status
from qbank.questions.keys import mistaken
from qbank.questions.part import Part
from qbank.questions.variant import Variant
from qbank.solver.limits import TooMuch, metered
from qbank.solver.lists import flatten
from qbank.solver.numbers import Undefined
from qbank.solver.symbolic import Symbolic, as_formula, variable

_COEFFICIENT = re.compile(r"(?<![\w.^/)])\d+(?:\.\d+)? ?/ ?\d+(?:\.\d+)?(?= ?[^\W\d])")
"""The 15/4 of `15/4 w`, which strictly might be 15/(4w)."""
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")


class Judged(NamedTuple):
    status: Status
    mistake: str | None
    carried: Answer | None
    """What later parts may follow from."""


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
    fits = partial(equivalent, part, answer, variables=variables)
    status: Status = "correct"
    try:
        if not fits(part.value):
            status, _ = follow.followed(variant, part, earlier, fits) or ("wrong", None)
        wrong = mistaken(variant, part) if status == "wrong" else {}
        mistake = next((id for id, value in wrong.items() if fits(value)), None)
    except TooMuch:
        raise Unreadable("This formula is too large to work out.") from None
    ancestors = variant.template.graph.ancestors
    if any(part.step in ancestors[later.step] for later in variant.parts):
        # What a template's own formula could not be is not carried forward.
        with suppress(Undefined, Unreadable, TooMuch, TypeError), metered():
            answer(trial_points(variables)[0])  # numbers meet their limits sooner than SymPy does
            own = _symbolic(answer, variables)
            return Judged(status, mistake, Answer(part, status, own, own))
    return Judged(status, mistake, None)


def key_formula(printed: str) -> Symbolic:
    """A key, read back from how it was printed."""
    printed = re.sub(r"\bE\b", "exp(1)", printed)
    variables = tuple(sorted(set(re.findall(r"[A-Za-z]\w*+(?!\()", printed)) - {"pi"}))
    return _symbolic(read_formula(printed, variables), variables)


def _symbolic(formula: Formula, variables: tuple[str, ...]) -> Symbolic:
    return as_formula(formula({name: variable(name) for name in variables}))
