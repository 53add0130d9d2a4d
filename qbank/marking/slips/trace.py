"""One variant's working as single operations on floats, so that many slips can be tried at once.

Choices, such as which branch is taken or how a list is sorted, stay as the right working made
them. What is not plain arithmetic is worked exactly, and enters the trace as a bare number.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

from qbank.marking.slips.by_hand import BY_HAND, matrix_product
from qbank.questions.language.formula import Comprehension, Formula, truth
from qbank.questions.language.values import Names, Value, exactly
from qbank.questions.part import Part
from qbank.questions.variant.variant import Variant
from qbank.solver.limits import LimitError, metered
from qbank.solver.numbers import NUMBER, within
from qbank.solver.registry import built_in

MOST_NODES = 3000
_LARGEST = 10**300 - 1
"""A larger number may not fit in a float."""

Operation: TypeAlias = Callable[..., float]
Traced: TypeAlias = Any
"""A `Node`, a constant, a word, or a tuple of them."""


def total(*terms: float) -> float:
    return sum(terms)


def product(*factors: float) -> float:
    return math.prod(factors)


def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def floor(x: float) -> float:
    return math.floor(round(x, 9))


def ceil(x: float) -> float:
    return math.ceil(round(x, 9))


def answered(x: float) -> float:
    """Marks a part's value, which later parts may take from the student's answer."""
    return x


_BINARY: dict[type[ast.AST], Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
}
_OF_ONE_NUMBER: dict[str, Operation] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log2": math.log2,
    "log10": math.log10,
    "tanh": math.tanh,
    "sigmoid": sigmoid,
    "abs": abs,
    "floor": floor,
    "ceil": ceil,
}
_OF_A_LIST: dict[str, Operation] = {"sum": total, "product": product, "max": max, "min": min}
_REARRANGING = {"diagonal", "flatten", "join", "len", "middle", "reversed", "sorted"}
_REARRANGING |= {"transpose", "with_ones", "zip"}


class Node(float):
    """A number in the right working, with how it was reached."""

    __slots__ = ("index", "operands", "site")
    index: int
    operands: tuple[float, ...]
    site: "Site"


@dataclass(eq=False, slots=True)
class Site:
    """A place in a formula, or a given. One that works on a list has a node for each element."""

    quantity: str
    tree: ast.expr | None
    operation: Operation | None
    nodes: list[Node] = field(default_factory=list)


def flat(value: Traced) -> Sequence[Any]:
    if type(value) is not tuple:
        return (value,)
    if tuple not in map(type, value):
        return value
    return [x for item in value for x in flat(item)]


class Trace:
    """The working of some numeric parts."""

    def __init__(self, variant: Variant, parts: Sequence[Part]) -> None:
        self.variant = variant
        self.graph = graph = variant.template.graph
        self.nodes: list[Node] = []
        self.values: dict[str, Traced] = {}
        self._sites: dict[tuple[str, ast.expr | None, Operation | None], Site] = {}
        self._quantity = ""
        self._formula: Formula
        asked = {part.step for part in parts}
        needed = graph.leading_to(asked)
        with metered():
            for name in (*graph.givens, *graph.steps):
                if name in needed:
                    self._quantity = name
                    value = self._traced(name)
                    self.values[name] = (
                        self._each(None, answered, value) if name in asked else value
                    )
        self.roots: dict[str, Node] = {}
        """The node of each part whose working could be traced to its key."""
        for part in parts:
            root: Traced = part.pick(self.values)
            if type(root) is Node and math.isclose(root, float(part.number), abs_tol=1e-12):
                self.roots[part.name] = root

    def release(self) -> None:
        """Part the sites from their nodes, so that freeing them needs no garbage collection."""
        for site in self._sites.values():
            site.nodes.clear()

    def _traced(self, name: str) -> Traced:
        step = self.graph.steps.get(name)
        if step and len(self.nodes) < MOST_NODES:
            self._formula = step.formula
            try:
                return self._value(step.formula.tree, {})
            except (ArithmeticError, TypeError, ValueError, LookupError, LimitError):
                pass  # the exact value below serves, though no slip inside the step is tried
        return self._bare(None, self.variant.values[name])

    def _node(
        self, tree: ast.expr | None, operation: Operation | None, value: float, *operands: float
    ) -> Node:
        key = (self._quantity, tree, operation)
        site = self._sites.get(key) or self._sites.setdefault(key, Site(*key))
        node = Node(value)
        node.index, node.operands, node.site = len(self.nodes), operands, site
        self.nodes.append(node)
        site.nodes.append(node)
        return node

    def _bare(self, tree: ast.expr | None, value: Value) -> Traced:
        if type(value) is tuple:
            return tuple([self._bare(tree, item) for item in value])
        if isinstance(value, NUMBER) and type(value) is not bool and within(value, 0, _LARGEST):
            return self._node(tree, None, float(value))
        return value

    def _apply(self, tree: ast.expr, operation: Operation, *operands: float) -> Node:
        return self._node(tree, operation, operation(*operands), *operands)

    def _each(self, tree: ast.expr | None, operation: Operation, x: Traced) -> Traced:
        if type(x) is tuple:
            return tuple([self._each(tree, operation, item) for item in x])
        return self._node(tree, operation, operation(x), x) if isinstance(x, float | int) else x

    def _paired(self, tree: ast.expr, operation: Operation, a: Traced, b: Traced) -> Traced:
        if type(a) is not tuple and type(b) is not tuple:
            return self._node(tree, operation, operation(a, b), a, b)
        left = a if type(a) is tuple else (a,) * len(b)
        right = b if type(b) is tuple else (b,) * len(a)
        pairs = zip(left, right, strict=True)
        return tuple([self._paired(tree, operation, x, y) for x, y in pairs])

    def _exact(self, tree: ast.expr, local: Mapping[str, Traced]) -> Any:
        names: Names = self.variant.values
        if tree is self._formula.tree:
            return names[self._quantity]
        if local:
            names = names | {name: _as_exact(value) for name, value in local.items()}
        return self._formula.runners[tree](names)

    def _value(self, tree: ast.expr, local: dict[str, Traced]) -> Traced:
        # Nearly every piece is one of these three, and `match` is several times slower to find it.
        if type(tree) is ast.Name:
            return local[tree.id] if tree.id in local else self.values[tree.id]
        if type(tree) is ast.BinOp and (operation := _BINARY.get(type(tree.op))):
            a, b = self._value(tree.left, local), self._value(tree.right, local)
            return self._paired(tree, operation, a, b)
        if type(tree) is ast.Constant:
            return tree.value
        match tree:
            case ast.BinOp(left, ast.MatMult(), right):
                return self._by_hand(tree, matrix_product, [left, right], local)
            case ast.Call(ast.Name(id=name), arguments, []):
                return self._call(tree, name, arguments, local)
            case ast.Call(ast.Name(id="sorted"), [listed], [ast.keyword("reverse", falling)]):
                values = self._value(listed, local)
                return tuple(sorted(values, reverse=self._exact(falling, local)))
            case ast.UnaryOp(ast.USub(), operand):
                return self._each(tree, operator.neg, self._value(operand, local))
            case ast.IfExp(test, body, orelse):
                return self._value(body if truth(self._exact(test, local)) else orelse, local)
            case ast.List(items) | ast.Tuple(items):
                return tuple([self._value(item, local) for item in items])
            case ast.Subscript(listed, position):
                return _picked(self._value(listed, local), self._exact(position, local))
            case ast.ListComp() | ast.GeneratorExp():
                return tuple([self._value(tree.elt, inner) for inner in self._loop(tree, local)])
        return self._bare(tree, self._exact(tree, local))

    def _loop(
        self, tree: Comprehension, local: dict[str, Traced], depth: int = 0
    ) -> Iterator[dict[str, Traced]]:
        if depth == len(tree.generators):
            yield local
            return
        loop = tree.generators[depth]
        for item in self._value(loop.iter, local):
            inner = local | _bound(loop.target, item)
            if all(truth(self._exact(test, inner)) for test in loop.ifs):
                yield from self._loop(tree, inner, depth + 1)

    def _call(
        self, tree: ast.expr, name: str, arguments: list[ast.expr], local: dict[str, Traced]
    ) -> Traced:
        def values() -> tuple[Traced, ...]:
            return tuple([self._value(argument, local) for argument in arguments])

        if name in _OF_ONE_NUMBER:
            return self._each(tree, _OF_ONE_NUMBER[name], *values())
        if name in _OF_A_LIST:
            return self._apply(tree, _OF_A_LIST[name], *flat(values()))
        if name in _REARRANGING:
            return built_in()[name](*values())
        if name in BY_HAND:
            return self._by_hand(tree, BY_HAND[name], arguments, local)
        match name:
            case "mean":
                terms = flat(values())
                added = self._apply(tree, total, *terms)
                return self._apply(tree, operator.truediv, added, len(terms))
            case "dot":
                return self._apply(tree, total, *flat(self._paired(tree, operator.mul, *values())))
            case "row_sums" | "column_sums":
                (table,) = values()
                lines = table if name == "row_sums" else zip(*table, strict=True)
                return tuple([self._apply(tree, total, *line) for line in lines])
            case "column" | "repeat" | "rows_of" | "equal_groups":
                listed, whole = self._value(arguments[0], local), self._exact(arguments[1], local)
                return built_in()[name](listed, whole)
            case "range":
                return self._exact(tree, local)
            case "pi":
                return math.pi
        return self._bare(tree, self._exact(tree, local))

    def _by_hand(
        self,
        tree: ast.expr,
        function: Callable[..., Traced],
        arguments: list[ast.expr],
        local: dict[str, Traced],
    ) -> Traced:
        """A solver function's working, or its bare result where that is too long or not known."""
        values = [self._value(argument, local) for argument in arguments]
        try:
            return function(self._work, *values)
        except (ArithmeticError, TypeError, ValueError, LookupError):
            return self._bare(tree, self._exact(tree, local))

    def _work(self, formula: str, /, **values: Traced) -> Traced:
        if len(self.nodes) > MOST_NODES:
            raise OverflowError("the working is too long to trace")
        return self._value(_parsed(formula), values)


@cache
def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def _as_exact(value: Traced) -> Any:
    if type(value) is tuple:
        return tuple(map(_as_exact, value))
    if isinstance(value, float):
        return int(value) if value.is_integer() else exactly(f"{value:.14g}")
    return value


def _picked(values: Traced, where: Any) -> Traced:
    if type(where) is not tuple:
        return values[where]
    if where and all(isinstance(flag, bool) for flag in where):
        return tuple([value for value, flag in zip(values, where, strict=True) if flag])
    return tuple([values[position] for position in where])


def _bound(target: ast.expr, value: Traced) -> dict[str, Traced]:
    if isinstance(target, ast.Tuple):
        pairs = zip(target.elts, value, strict=True)
        return {name: x for inner, item in pairs for name, x in _bound(inner, item).items()}
    return {target.id: value} if isinstance(target, ast.Name) else {}
