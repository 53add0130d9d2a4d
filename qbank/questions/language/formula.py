"""Formulas: a small, exact subset of Python expressions. Nothing outside it can be reached."""

import ast
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from typing import Any, TypeAlias

from qbank.errors import did_you_mean
from qbank.questions.language.arithmetic import OPERATIONS, at_once
from qbank.questions.language.random import RANDOM
from qbank.questions.language.values import (
    Missing,
    Names,
    Value,
    cell_count,
    checked,
    elementwise,
    exactly,
    written_down,
)
from qbank.solver import numbers
from qbank.solver.algebra import Symbolic
from qbank.solver.arrays import matrix_product
from qbank.solver.elementary import each
from qbank.solver.limits import LimitError, is_metered, metered, spend
from qbank.solver.registry import built_in, find_function

Runner: TypeAlias = Callable[[Names], Any]
"""Evaluates one node. Operands are `Any` here because an author may combine any values: Python's
own `TypeError` reports a misfit, and `Formula.value` turns that into a `FormulaError`."""
Comprehension: TypeAlias = ast.ListComp | ast.GeneratorExp

STREAM = "<stream>"
"""The name under which a draw finds its random stream. No formula can spell it."""
TERMS = "<terms>"
"""The name for the decimal places to which a sum's terms are rounded, as they would be by hand."""
LONGEST_FORMULA = 2000
_OTHER_LANGUAGES_NAMES = {"log": "ln", "average": "mean", "randint": "integer", "uniform": "number"}

_VARIABLE_MISUSED = (
    "a variable(...) has no value to work this with. "
    "It can be used with + - * / and **, and inside sqrt, exp and the logarithms"
)


class FormulaError(Exception):
    """A formula that cannot be read or evaluated, whatever the numbers."""


class MissingError(numbers.Undefined):
    """A formula needs a quantity that has no value."""

    def __init__(self, missing: Missing) -> None:
        super().__init__(missing.reason)
        self.missing = missing


def truth(value: Any) -> bool:
    if isinstance(value, tuple):
        raise TypeError("a list is neither true nor false: use all(...) or any(...)")
    return bool(value)


def _compare(comparison: ast.cmpop, a: Any, b: Any) -> Any:
    if isinstance(comparison, ast.In | ast.NotIn):
        spend(len(b))
        return (a in b) == isinstance(comparison, ast.In)
    return OPERATIONS[type(comparison)](a, b)


def _subscript(values: Any, where: Any) -> Any:
    """`values[where]` for a position, a slice, a list of positions or a list of true and false."""
    if isinstance(where, tuple):
        if where and all(isinstance(flag, bool) for flag in where):
            return checked([value for value, flag in zip(values, where, strict=True) if flag])
        return checked([values[position] for position in where])
    if isinstance(where, slice):
        spend(len(values))
    return values[where]


def _bind(target: ast.expr, value: Any, names: Names) -> None:
    if isinstance(target, ast.Tuple):
        for inner, item in zip(target.elts, value, strict=True):
            _bind(inner, item, names)
    elif isinstance(target, ast.Name):
        names[target.id] = value


class Formula:
    """A formula, compiled to one function for each node of its syntax tree.

    The tree and the nodes' functions are kept so that the working can show intermediate values.
    `uses` has the names that the formula reads, `random` says whether it draws, and `sums` whether
    it adds terms that a student might round one by one.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.uses: set[str] = set()
        self.loop_names: set[str] = set()
        self.random = False
        self.sums = False
        self.runners: dict[ast.AST, Runner] = {}
        if len(text) > LONGEST_FORMULA:
            raise FormulaError(f"it is longer than {LONGEST_FORMULA} characters")
        try:
            self.tree = ast.parse(f"({text}\n)", mode="eval").body
            self._run = self._compile(self.tree, frozenset())
        except SyntaxError as error:
            raise FormulaError(f"it is not a Python expression ({error.msg})") from None
        except (RecursionError, MemoryError):
            raise FormulaError("it is nested too deeply") from None
        except ValueError as error:
            raise FormulaError(str(error)) from None

    def __str__(self) -> str:
        return " ".join(self.text.split())

    def value(self, names: Names) -> Value:
        """The formula's value. Raises `Undefined` where these numbers give none."""
        if not is_metered():
            with metered():
                return self.value(names)
        try:
            result: Value = self._run(names)
            return result
        except ZeroDivisionError:
            raise numbers.Undefined("it divides by zero") from None
        except IndexError:
            raise FormulaError("it asks for a position that its list does not have") from None
        except OverflowError:
            raise FormulaError("a number is too large") from None
        except (TypeError, ValueError, LookupError, AttributeError, LimitError) as error:
            # Python names the operand's class in its message, which means nothing to an author.
            about_variable = Symbolic.__name__ in str(error)
            raise FormulaError(_VARIABLE_MISUSED if about_variable else str(error)) from None

    def bindings(self, node: Comprehension, names: Names, depth: int = 0) -> Iterator[Names]:
        """The names in force for each element of a comprehension."""
        if depth == len(node.generators):
            yield names
            return
        loop = node.generators[depth]
        for item in self.runners[loop.iter](names):
            spend(2)
            inner = dict(names)
            _bind(loop.target, item, inner)
            if all(truth(self.runners[test](inner)) for test in loop.ifs):
                yield from self.bindings(node, inner, depth + 1)

    def _compile(self, node: ast.expr, bound: frozenset[str]) -> Runner:
        runner = self._runner(node, bound)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare | ast.Call):
            runner = at_once(node, runner)
        self.runners[node] = runner
        return runner

    def _runner(self, node: ast.expr, bound: frozenset[str]) -> Runner:
        def inner(*nodes: ast.expr) -> list[Runner]:
            return [self._compile(child, bound) for child in nodes]

        match node:
            case ast.Constant(value=bool() | int() | str() | float() as written):
                constant = checked(exactly(written) if isinstance(written, float) else written)
                return lambda names: constant
            case ast.Name(id=name):
                return self._lookup(name, bound)
            case ast.Attribute(value=ast.Name(id="story"), attr=field):
                return self._lookup(f"story.{field}", bound)
            case ast.BinOp(op=ast.BitXor()):
                raise FormulaError("write powers with **, not ^")
            case ast.BinOp(left, ast.MatMult(), right):
                a, b = inner(left, right)
                return lambda names: checked(matrix_product(a(names), b(names)))
            case ast.BinOp(left, op, right) if type(op) in OPERATIONS:
                return _binary(op, *inner(left, right))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._compile(operand, bound)
            case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
                (a,) = inner(operand)
                flip = operator.neg if isinstance(sign, ast.USub) else operator.not_
                return lambda names: checked(each(flip, a(names)))
            case ast.BoolOp(connective, operands):
                tests, combine = inner(*operands), all if isinstance(connective, ast.And) else any
                return lambda names: combine(truth(test(names)) for test in tests)
            case ast.Compare(left, comparisons, rights) if not {ast.Is, ast.IsNot} & set(
                map(type, comparisons)
            ):
                return _comparison_chain(comparisons, inner(left, *rights))
            case ast.IfExp(condition, body, orelse):
                test, yes, no = inner(condition, body, orelse)
                return lambda names: yes(names) if truth(test(names)) else no(names)
            case ast.List(elements) | ast.Tuple(elements):
                items = inner(*elements)
                if all(isinstance(element, ast.Constant) for element in elements):
                    constants = tuple(item({}) for item in items)
                    return lambda names: constants
                return lambda names: checked([item(names) for item in items])
            case ast.Subscript(value=listed, slice=ast.Tuple()):
                raise FormulaError(f"write a cell as {ast.unparse(listed)}[row][column]")
            case ast.Subscript(listed, position):
                a, b = inner(listed, position)
                return lambda names: _subscript(a(names), b(names))
            case ast.Slice(lower, upper, step):
                ends = [end and self._compile(end, bound) for end in (lower, upper, step)]
                return lambda names: slice(*(end and end(names) for end in ends))
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node, bound)
            case ast.Call(ast.Name(id=name), arguments, keywords) if all(k.arg for k in keywords):
                named = {str(k.arg): self._compile(k.value, bound) for k in keywords}
                return self._call(name, inner(*arguments), named)
            case ast.Call(ast.Attribute(attr=name)):
                raise FormulaError(f"a dot is not allowed before a function: write {name}(...)")
        raise FormulaError(f"'{ast.unparse(node)}' is not allowed in a formula")

    def _lookup(self, name: str, bound: frozenset[str]) -> Runner:
        if name not in bound:
            self.uses.add(name)

        def lookup(names: Names) -> Any:
            value = names[name]
            if type(value) is Missing:
                raise MissingError(value)
            return value

        return lookup

    def _comprehension(self, node: Comprehension, bound: frozenset[str]) -> Runner:
        for loop in node.generators:
            self._compile(loop.iter, bound)
            bound |= {name.id for name in ast.walk(loop.target) if isinstance(name, ast.Name)}
            for test in loop.ifs:
                self._compile(test, bound)
        self.loop_names |= bound
        element = self._compile(node.elt, bound)
        return lambda names: checked([element(inner) for inner in self.bindings(node, names)])

    def _call(self, name: str, arguments: list[Runner], named: dict[str, Runner]) -> Runner:
        function = RANDOM.get(name) or find_function(name)
        if function is None:
            hint = did_you_mean(_OTHER_LANGUAGES_NAMES.get(name, name), [*built_in(), *RANDOM])
            raise FormulaError(f"there is no function '{name}'.{hint}")
        if name in RANDOM:
            self.random = True
            arguments = [operator.itemgetter(STREAM), *arguments]
        sums = name in ("sum", "mean", "dot")
        self.sums |= sums

        def call(names: Names) -> Any:
            values, work = [], 1
            for argument in arguments:
                values.append(value := argument(names))
                if type(value) is tuple:
                    work += cell_count(value)
            if sums and TERMS in names:
                values = _with_rounded_terms(values, names[TERMS])
            spend(work)
            if named:
                return checked(function(*values, **{key: run(names) for key, run in named.items()}))
            return checked(function(*values))

        return call


def _with_rounded_terms(arguments: list[Any], places: Any) -> list[Any]:
    """Arguments for `sum`, `mean` or `dot` that make it add rounded terms."""
    terms = reduce(OPERATIONS[ast.Mult], arguments)
    if len(arguments) == 1:
        return [written_down(terms, places)]
    # A dot product's terms are already multiplied, so its second list becomes all ones.
    return [written_down(terms, places), (1,) * len(terms)]


def _binary(op: ast.operator | ast.cmpop, a: Runner, b: Runner) -> Runner:
    operation = OPERATIONS[type(op)]
    return lambda names: operation(a(names), b(names))


def _comparison_chain(comparisons: list[ast.cmpop], sides: list[Runner]) -> Runner:
    if len(comparisons) == 1 and type(comparisons[0]) in OPERATIONS:
        return _binary(comparisons[0], *sides)

    def compare(names: Names) -> Any:
        values = [side(names) for side in sides]
        results = map(_compare, comparisons, values, values[1:])
        return reduce(partial(elementwise, operator.and_), results)

    return compare


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Formula:
    """The compiled formula. Each text is compiled once, however many sheets use it."""
    return Formula(text)
