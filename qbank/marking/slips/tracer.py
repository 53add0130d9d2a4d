"""Tracing a variant's formulas, unless an earlier variant's trace will serve.

What is not plain arithmetic is worked exactly, and enters the trace as a bare number. Every look
at the variant's numbers goes through `_read`, which records it so that it can be made again.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from qbank.marking.slips.by_hand import BY_HAND, matrix_product
from qbank.marking.slips.trace import (
    UNDEFINED,
    Node,
    Operation,
    Reading,
    Site,
    Trace,
    Traced,
    Values,
    answered,
    as_float,
    ceil,
    flat,
    floor,
    instruction,
    product,
    sigmoid,
    total,
)
from qbank.questions.language.formula import Comprehension, Formula, truth
from qbank.questions.language.values import Names, Value, exactly
from qbank.questions.template.template import Template
from qbank.questions.variant.variant import Variant
from qbank.solver.limits import LimitError, metered
from qbank.solver.lists import argsort
from qbank.solver.registry import built_in

MOST_NODES = 3000
MOST_TRACES = 24
"""How many are kept for one question. Some questions make other choices for nearly everyone."""
_UNTRACEABLE = (*UNDEFINED, TypeError, LookupError, LimitError)
_A_NUMBER = object()
"""Stands for each number in a value's shape."""
_UNREAD = object()
"""Stands for a quantity with no numbers, such as a list of labels, until a formula needs it."""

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
_REARRANGING = {"diagonal", "flatten", "join", "len", "reversed"}
_REARRANGING |= {"transpose", "with_ones", "zip"}


def traced(variant: Variant, asked: tuple[str, ...]) -> tuple[Trace, Values]:
    """The trace of some steps, and the values that the variant's right working has in it."""
    on_sheet = tuple([part.step for part in variant.parts])
    known, names = _known(variant.template, asked, on_sheet), variant.values
    try:
        with metered():
            if known and (replayed := known[0].replayed(names)):
                return replayed
    except _UNTRACEABLE:
        pass  # these numbers need a trace of their own, with the step that fails left bare
    with metered():
        tracer = _Tracer(variant, asked, on_sheet)
    if tracer.reusable and len(known) < MOST_TRACES:
        known.append(tracer.trace)
        known[0].add_fork(tracer.trace)
    return tracer.trace, tracer.values


@lru_cache(maxsize=256)
def _known(template: Template, asked: tuple[str, ...], on_sheet: tuple[str, ...]) -> list[Trace]:
    """The list in which a question's traces are kept."""
    return []


class _Tracer:
    def __init__(self, variant: Variant, asked: tuple[str, ...], on_sheet: tuple[str, ...]) -> None:
        graph = variant.template.graph
        self.trace, self.names = Trace(graph), variant.values
        self.values: Values = [None]
        self.reusable = True
        """False once an error has cut some step short, as it might not for other numbers."""
        self._sites: dict[tuple[str, ast.expr | None, Operation | None], Site] = {}
        self._constants: dict[float, int] = {}
        self._formula: Formula
        # Constants may be worked on before any number is read.
        self._read(lambda names, values: None)
        named, needed = self.trace.named, graph.leading_to(asked)
        sheet = graph.leading_to(on_sheet)
        at_hand = [*graph.givens, *(name for name in graph.steps if name in sheet)]
        for name in sorted(at_hand, key=lambda name: name not in needed):
            self._quantity = name
            value = self._step(name) if name in needed and name in graph.steps else self._bare()
            named[name] = self._each(None, answered, value) if name in asked else value
        for name in at_hand:
            items = flat(named[name])
            if items and all(type(item) in (Node, int, float) for item in items):
                self.trace.quantities[name] = tuple(map(self._register, items))

    def _step(self, name: str) -> Traced:
        if len(self.trace.nodes) < MOST_NODES:
            self._formula = self.trace.graph.steps[name].formula
            try:
                return self._value(self._formula.tree, {})
            except _UNTRACEABLE:
                # The exact value below serves, though no slip inside the step is tried.
                self.reusable = False
        return self._bare()

    def _read(self, observe: Callable[[Names, Values], object]) -> Any:
        outcome = observe(self.names, self.values)
        self.trace.readings.append(Reading(observe, outcome, [], []))
        return outcome

    def choice(self, function: Callable[[Any], Any], of: Traced) -> Any:
        """What a function gives for the floats in a traced value."""
        return self._read(lambda names, values: function(_filled(of, values)))

    def _exact(self, tree: ast.expr, local: Mapping[str, Traced]) -> Any:
        return self._read(self._exactly(tree, local))

    def _exactly(
        self, tree: ast.expr | None, local: Mapping[str, Traced]
    ) -> Callable[[Names, Values], Any]:
        """A function that works out a piece of the formula exactly, or else the whole quantity."""
        name = self._quantity
        if tree is None or tree is self._formula.tree:
            return lambda names, values: names[name]
        run = self._formula.runners[tree]
        if not local:
            return lambda names, values: run(names)
        return lambda names, values: run(
            names | {name: _as_exact(_filled(value, values)) for name, value in local.items()}
        )

    def _bare(self, tree: ast.expr | None = None, local: Mapping[str, Traced] = {}) -> Traced:
        """A piece of the formula, or else the whole quantity, with no working behind it."""
        exact, whole = self._exactly(tree, local), tree is None or tree is self._formula.tree

        def observe(names: Names, values: Values) -> object:
            before = len(values)
            shape = _taken_in(exact(names, values), values)
            return _UNREAD if whole and len(values) == before else shape

        def nodes(shape: Any) -> Traced:
            if type(shape) is tuple:
                return tuple(map(nodes, shape))
            return self._node(tree, None, next(registers)) if shape is _A_NUMBER else shape

        first = len(self.values)
        shape = self._read(observe)
        registers = iter(range(first, len(self.values)))
        return nodes(shape)

    def _named(self, name: str) -> Traced:
        if self.trace.named[name] is _UNREAD:
            self.trace.named[name] = self._read(lambda names, values: names[name])
        return self.trace.named[name]

    def _node(self, tree: ast.expr | None, operation: Operation | None, index: int) -> Node:
        key = (self._quantity, tree, operation)
        site = self._sites.get(key) or self._sites.setdefault(key, Site(*key))
        node = Node(index, site)
        self.trace.nodes.append(node)
        site.nodes.append(node)
        return node

    def _worked(self, operation: Operation, *inputs: int) -> int:
        """The register of an operation's result."""
        step = instruction(len(self.values), operation, *inputs)
        self.values.append(operation(*step[2](self.values)))
        self.trace.readings[-1].then.append(step)
        return step[0]

    def _register(self, operand: Node | float) -> int:
        if isinstance(operand, Node):
            return operand.index
        if operand not in self._constants:
            self._constants[operand] = self._worked(partial(operator.add, 0.0, operand))
        return self._constants[operand]

    def _apply(self, tree: ast.expr | None, operation: Operation, *operands: Traced) -> Node:
        inputs = tuple(map(self._register, operands))
        node = self._node(tree, operation, self._worked(operation, *inputs))
        node.operands, node.inputs, node.usual = operands, inputs, self.trace.readings[-1].then[-1]
        return node

    def _each(self, tree: ast.expr | None, operation: Operation, x: Traced) -> Traced:
        if type(x) is tuple:
            return tuple([self._each(tree, operation, item) for item in x])
        return self._apply(tree, operation, x) if isinstance(x, (Node, float, int)) else x

    def _paired(self, tree: ast.expr, operation: Operation, a: Traced, b: Traced) -> Traced:
        if type(a) is not tuple and type(b) is not tuple:
            return self._apply(tree, operation, a, b)
        left = a if type(a) is tuple else (a,) * len(b)
        right = b if type(b) is tuple else (b,) * len(a)
        pairs = zip(left, right, strict=True)
        return tuple([self._paired(tree, operation, x, y) for x, y in pairs])

    def _sorted(self, items: Traced, falling: bool = False) -> Traced:
        return tuple([items[at] for at in self.choice(partial(argsort, reverse=falling), items)])

    def _value(self, tree: ast.expr, local: dict[str, Traced]) -> Traced:
        # Nearly every piece is one of these three, and `match` is several times slower to find it.
        if type(tree) is ast.Name:
            return local[tree.id] if tree.id in local else self._named(tree.id)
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
                return self._sorted(self._value(listed, local), self._exact(falling, local))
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
        return self._bare(tree, local)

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
            case "sorted":
                return self._sorted(*values())
            case "middle":
                (items,) = values()
                return self._sorted(items)[(len(items) - 1) // 2 : len(items) // 2 + 1]
            case "range":
                return self._exact(tree, local)
            case "pi":
                return math.pi
        return self._bare(tree, local)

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
            return function(self, *values)
        except (*UNDEFINED, TypeError, LookupError) as error:
            self.reusable &= isinstance(error, LookupError)
            return self._bare(tree, local)

    def __call__(self, formula: str, /, **values: Traced) -> Traced:
        if len(self.trace.nodes) > MOST_NODES:
            raise OverflowError("the working is too long to trace")
        return self._value(_parsed(formula), values)


@cache
def _parsed(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def _taken_in(value: Value, values: Values) -> object:
    """A value's shape. Its numbers are appended to the values as floats."""
    if type(value) is tuple:
        return tuple([_taken_in(item, values) for item in value])
    if type(value) is bool or math.isnan(number := as_float(value)):
        return value
    values.append(number)
    return _A_NUMBER


def _filled(value: Traced, values: Values) -> Any:
    """A traced value with floats in place of its nodes."""
    if type(value) is tuple:
        return tuple([_filled(item, values) for item in value])
    return values[value.index] if type(value) is Node else value


def _as_exact(value: Any) -> Any:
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
