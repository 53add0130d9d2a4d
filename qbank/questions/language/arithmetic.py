"""The operators of formulas, on single values and on lists.

Nearly all arithmetic is on short rationals, for which `Fraction`'s operators are slow: each one
checks types, cancels common factors and makes an object. So a whole piece of arithmetic is
compiled to one Python function on numerators and denominators, which cancels once, at the end.
"""

import ast
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from types import NoneType
from typing import Any, TypeAlias

from qbank.questions.language.values import Names, Stated, Value, elementwise, exactly
from qbank.solver import numbers
from qbank.solver.algebra import raised
from qbank.solver.limits import spend

Operation: TypeAlias = Callable[[Any, Any], Any]
Kernel: TypeAlias = Callable[..., Any]
"""Compiled arithmetic. It gives None unless its operands, and all that it works out on the way,
are short rationals."""

MOST_OPERATIONS = 12
"""The most in one kernel, which bounds the time lost when it gives None."""
_GLOBALS = {
    "RATIONAL": frozenset({int, bool, Fraction, Stated}),
    "LONG": numbers.LONG,
    "quotient": numbers.quotient,
}
# The numerator and denominator of p/q combined with r/s. Denominators stay above zero.
_RULES: dict[type[ast.AST], str] = {
    ast.Add: "{p} * {s} + {r} * {q}, {q} * {s}",
    ast.Sub: "{p} * {s} - {r} * {q}, {q} * {s}",
    ast.Mult: "{p} * {r}, {q} * {s}",
    ast.Div: "({p} * {s}, {q} * {r}) if {r} > 0 else (-{p} * {s}, -{q} * {r})",
}
_SIGNS: dict[type[ast.AST], str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class _NotPlain(Exception):
    """The piece of formula is more than a little arithmetic on names and numbers."""


class _KernelSource:
    """A kernel's Python source. Only numbers, and none of the author's text, are written in it."""

    def __init__(self, tree: ast.expr) -> None:
        self.names: list[str] = []
        self.operations = 0
        self._lines: list[str] = []
        match tree:
            case ast.Compare(left, [comparison], [right]) if type(comparison) in _SIGNS:
                top, _ = self._combined(ast.Sub, self._ratio(left), self._ratio(right))
                result = f"{top} {_SIGNS[type(comparison)]} 0"
            case _:
                top, bottom = self._ratio(tree)
                result = f"{top} if {bottom} == 1 else quotient({top}, {bottom})"
        if not self.names:
            raise _NotPlain
        positions = range(len(self.names))
        self.text = "\n    ".join(
            [
                f"def kernel({', '.join(f'x{at}' for at in positions)}):",
                *(f"if type(x{at}) not in RATIONAL: return None" for at in positions),
                *(f"p{at}, q{at} = x{at}.as_integer_ratio()" for at in positions),
                *self._lines,
                f"return {result}",
            ]
        )

    def _ratio(self, node: ast.expr) -> tuple[str, str]:
        """Python for the node's numerator and denominator."""
        match node:
            case ast.Name(id=name):
                if name not in self.names:
                    self.names.append(name)
                return f"p{self.names.index(name)}", f"q{self.names.index(name)}"
            case ast.Constant(value=int() | float() as number):
                exact = exactly(number) if isinstance(number, float) else number
                return hex(exact.numerator), hex(exact.denominator)
            case ast.BinOp(left, op, right) if type(op) in _RULES:
                return self._combined(type(op), self._ratio(left), self._ratio(right))
            case ast.BinOp(left, ast.Pow(), ast.Constant(value=int(2))):
                base = self._ratio(left)
                return self._combined(ast.Mult, base, base)
            case ast.UnaryOp(ast.USub(), operand):
                return self._combined(ast.Sub, ("0", "1"), self._ratio(operand))
            case ast.Call(ast.Name(id="abs"), [operand], []):
                top, bottom = self._ratio(operand)
                return self._worked(f"abs({top}), {bottom}")
        raise _NotPlain

    def _combined(
        self, op: type[ast.AST], a: tuple[str, str], b: tuple[str, str]
    ) -> tuple[str, str]:
        return self._worked(_RULES[op].format(p=a[0], q=a[1], r=b[0], s=b[1]))

    def _worked(self, ratio: str) -> tuple[str, str]:
        self.operations += 1
        if self.operations > MOST_OPERATIONS:
            raise _NotPlain
        top, bottom = f"top{self.operations}", f"bottom{self.operations}"
        self._lines += [
            f"{top}, {bottom} = {ratio}",
            f"if not (0 < {bottom} < LONG and abs({top}) < LONG): return None",
        ]
        return top, bottom


@lru_cache(maxsize=4096)
def _compiled(source: str) -> Kernel:
    """Formulas of one form, such as `a / (a + b)`, have the same source and share a kernel."""
    scope: dict[str, Any] = dict(_GLOBALS)
    exec(source, scope)
    kernel: Kernel = scope["kernel"]
    return kernel


def _on_lists(kernel: Kernel, operations: int, operands: Sequence[Value]) -> "Value | None":
    """The kernel's result for each element, paired up as `elementwise` pairs them, or None."""
    lengths = {len(x) for x in operands if type(x) is tuple}
    if len(lengths) != 1:
        return None
    (length,) = lengths
    columns = [x if type(x) is tuple else (x,) * length for x in operands]
    results = tuple(map(kernel, *columns))
    if results and results[0] is None:
        results = tuple([_on_lists(kernel, operations, row) for row in zip(*columns, strict=True)])
    if NoneType in map(type, results):
        return None
    spend(length * operations)
    return results


def at_once(tree: ast.expr, stepwise: Callable[[Names], Any]) -> Callable[[Names], Any]:
    """A function that works a piece of formula by a kernel where it can, and else `stepwise`."""
    try:
        source = _KernelSource(tree)
    except _NotPlain:
        return stepwise
    text, operations, kernel = source.text, source.operations, None
    (first, *others), several = source.names, operator.itemgetter(*source.names)

    def run(names: Names) -> Any:
        nonlocal kernel
        kernel = kernel or _compiled(text)  # Most pieces are never worked alone.
        operands = several(names) if others else (names[first],)
        result = kernel(*operands)
        if result is None and tuple in map(type, operands):
            result = _on_lists(kernel, operations, operands)
        return stepwise(names) if result is None else result

    return run


def _numeric(operation: Operation) -> Operation:
    def apply(a: Any, b: Any) -> Any:
        if isinstance(a, str) or isinstance(b, str):
            raise TypeError("arithmetic needs numbers, not text")
        return operation(a, b)

    return apply


_ON_ANY_VALUES: dict[type[ast.AST], Operation] = {
    ast.Add: _numeric(operator.add),
    ast.Sub: operator.sub,
    ast.Mult: _numeric(operator.mul),
    ast.Div: numbers.divide,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: _numeric(operator.mod),
    ast.Pow: raised,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def _operation(op: Any, general: Operation) -> Operation:
    if op not in _RULES and op not in _SIGNS:
        return partial(elementwise, general)
    left, right = ast.Name("a"), ast.Name("b")
    tree = ast.BinOp(left, op(), right) if op in _RULES else ast.Compare(left, [op()], [right])
    kernel = None

    def operate(a: Any, b: Any) -> Any:
        nonlocal kernel
        kernel = kernel or _compiled(_KernelSource(tree).text)
        result = kernel(a, b)
        if result is None and (type(a) is tuple or type(b) is tuple):
            result = _on_lists(kernel, 1, (a, b))
        return elementwise(general, a, b) if result is None else result

    return operate


OPERATIONS = {op: _operation(op, general) for op, general in _ON_ANY_VALUES.items()}
"""Each operator and comparison. Lists pair up by element; a single value goes with each."""
