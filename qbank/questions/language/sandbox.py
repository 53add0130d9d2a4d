"""A Jinja sandbox in which a template sees only plain values and helpers, and its work is metered.

Values are `Any` here, because a text also handles floats, dictionaries and Jinja's own objects.
"""

import ast
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from qbank.errors import did_you_mean
from qbank.questions.language.arithmetic import OPERATIONS
from qbank.questions.language.formula import FormulaError, MissingError
from qbank.questions.language.values import (
    Label,
    Missing,
    Stated,
    cell_count,
    checked,
    exactly,
)
from qbank.solver.limits import LimitError, metered, spend
from qbank.solver.lists import sum_
from qbank.solver.numbers import Irrational
from qbank.solver.registry import built_in

_CALL = "call_"
"""The prefix of a helper's name, so that a given may share it, as `table` does."""

_OPERATORS = {
    "+": ast.Add,
    "-": ast.Sub,
    "*": ast.Mult,
    "/": ast.Div,
    "//": ast.FloorDiv,
    "%": ast.Mod,
}
_FILTERS: dict[str, Callable[[Any], Any]] = {
    "abs": abs,
    "capitalize": str.capitalize,
    "first": lambda values: values[0],
    "last": lambda values: values[-1],
    "length": len,
    "list": tuple,
    "lower": str.lower,
    "max": max,
    "min": min,
    "upper": str.upper,
}
_MUCH_LESS = r'For "much less than", write $n \ll p$, and for "much greater than", $n \gg p$.'
_UNCLOSED = re.compile(r"<<(?:(?!>>|<<).)*+(?!>>)", re.DOTALL)
_COMPARISONS = re.compile(r"\b\w ?<< ?\w\b[^<>]{1,200}\b\w ?>> ?\w\b")
_NUMBERS = frozenset({int, bool, Fraction, Stated, Irrational})
_PLAIN = _NUMBERS | {str, Label, tuple, dict}
_LOOP = ("index", "index0", "first", "last", "length")
_NOT_ALLOWED = (
    nodes.Include,
    nodes.Import,
    nodes.FromImport,
    nodes.Extends,
    nodes.Block,
    nodes.Macro,
    nodes.CallBlock,
    nodes.Pow,
)


class TextError(Exception):
    """A fault in Jinja text, at a line counted from its start."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause)
        self.line = line


def is_plain(text: str) -> bool:
    """Whether a text has nothing to fill in."""
    return "<<" not in text and "<%" not in text and "<#" not in text


def usable(value: Any) -> Any:
    """The value, made exact if the text wrote it as a decimal. Raises if it is undefined."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Missing):
        raise MissingError(value)
    if isinstance(value, jinja2.Undefined):
        str(value)  # raises, unless it is an `if` without `else`
        return ""
    return exactly(value) if isinstance(value, float) else value


def _charge_size(value: Any) -> Any:
    """Charge for a value's whole size, so that none can be doubled again and again."""
    units = 1
    if isinstance(value, (tuple, list)):
        items = []
        for item in value:
            if type(item) is str:
                units += 1 + len(item) // 20
            elif type(item) in _NUMBERS:
                units += 1
            else:
                item = _charge_size(item)
            items.append(item)
        value = tuple(items)
    elif isinstance(value, str):
        units += len(value) // 20
    elif isinstance(value, dict):
        value = {key: _charge_size(item) for key, item in value.items()}
    else:
        value = usable(value)
    spend(units)
    return value


def _charge_scan(value: Any) -> Any:
    """Charge for going through a value, as a comparison or a slice does."""
    spend(len(value) // 200 if isinstance(value, str) else cell_count(value) // 4)
    return value


def _charge_loop(values: Any, cost: int) -> Iterator[Any]:
    """Charge `cost` for each pass through a loop."""
    for value in usable(values):
        spend(cost)
        yield value


def _plain_filter(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A Python function as a filter that checks its value and counts its work."""

    def apply(value: Any) -> Any:
        result = function(usable(_charge_scan(value)))
        # A user's word stays text, whatever its case.
        return Label(result) if isinstance(value, Label) and isinstance(result, str) else result

    return apply


def _solver_function(name: str) -> Callable[..., Any]:
    """A function of formulas as text calls it, with its arguments checked and counted as work."""

    def call(*arguments: Any, **named: Any) -> Any:
        named = {key: checked(value) for key, value in named.items()}
        return checked(built_in()[name](*map(checked, arguments), **named))

    return call


class _Meter(NodeTransformer):
    """Rewrites a template's tree so that its loops and growing values count as work."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        size = sum(1 for _ in node.find_all(nodes.Node))
        size += sum(len(text.data) // 20 for text in node.find_all(nodes.TemplateData))
        node.iter = _filtered(node.iter, "<loop>", nodes.Const(1 + size // 4))
        node.recursive = False
        return node

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        # A decimal is made exact at once, since comparisons cannot be intercepted.
        if node.value == math.inf:
            raise TextError("a number is too large", node.lineno)
        return _filtered(node, "<size>") if isinstance(node.value, float) else node

    def visit_Operand(self, node: nodes.Operand) -> nodes.Node:
        node.expr = _filtered(self.visit(node.expr), "<scan>")
        return node

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Node:
        self.generic_visit(node)
        return _filtered(node, "<scan>") if isinstance(node.arg, nodes.Slice) else node

    def visit_Test(self, node: nodes.Test) -> nodes.Node:
        self.generic_visit(node)
        node.args = [_filtered(argument, "<scan>") for argument in node.args]
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return _filtered(nodes.Tuple(node.nodes, "load"), "join")

    def visit_List(self, node: nodes.List | nodes.Tuple) -> nodes.Node:
        self.generic_visit(node)
        if getattr(node, "ctx", "") == "store":
            return node
        # The whole list is charged for, so a list inside it needs no charge of its own.
        items = [
            item.node if isinstance(item, nodes.Filter) and item.name == "<size>" else item
            for item in node.items
        ]
        return _filtered(nodes.Tuple(items, "load", lineno=node.lineno), "<size>")

    visit_Tuple = visit_List

    def visit_Dict(self, node: nodes.Dict) -> nodes.Node:
        return _filtered(self.generic_visit(node), "<size>")

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        if isinstance(node.node, nodes.Name):
            node.node.name = _CALL + node.node.name
        return node


def _filtered(node: nodes.Node, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, name, list(arguments), [], None, None, lineno=node.lineno)


class _Prepared(NamedTuple):
    """A text, with only those helpers that it calls."""

    template: jinja2.Template
    functions: dict[str, Callable[..., Any]]
    methods: dict[str, str]


class Sandbox(ImmutableSandboxedEnvironment):
    """Fills in a template's text. `show` prints a value, and `filters` are the other ways to.

    A text may call the solver's functions, these `functions`, and these `methods` of the object
    that is passed to `fill`.
    """

    intercepted_binops = frozenset(_OPERATORS)

    def __init__(
        self,
        show: Callable[..., str],
        filters: Mapping[str, Callable[..., str]],
        functions: Collection[Callable[..., Any]],
        methods: Collection[str],
    ) -> None:
        super().__init__(
            block_start_string="<%",
            block_end_string="%>",
            variable_start_string="<<",
            variable_end_string=">>",
            comment_start_string="<#",
            comment_end_string="#>",
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
            finalize=show,
            optimized=False,
        )
        self.globals = {}
        self.filters = {
            **{name: _plain_filter(function) for name, function in _FILTERS.items()},
            **filters,
            "sum": lambda values: sum_(_charge_size(values)),
            # `_Meter` inserts these. No template can spell their names.
            "<loop>": _charge_loop,
            "<size>": _charge_size,
            "<scan>": _charge_scan,
        }
        self._functions = {function.__name__: function for function in functions}
        self._methods = methods
        self._prepared = lru_cache(maxsize=4096)(self._prepare)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "+" and isinstance(left, (tuple, list, str)):
            return _charge_size(left) + _charge_size(right)
        return OPERATIONS[_OPERATORS[operator]](usable(left), usable(right))

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is dict and attribute in obj:
            return obj[attribute]
        if isinstance(obj, LoopContext) and attribute in _LOOP:
            return getattr(obj, attribute)
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return usable(obj)[argument]
        except (TypeError, LookupError):
            hint = did_you_mean(str(argument), map(str, obj)) if isinstance(obj, dict) else ""
            return self.undefined(f"there is no field or position '{argument}'.{hint}")

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs:  # Jinja adds names of its own, which start with an underscore.
            kwargs = {key: usable(value) for key, value in kwargs.items() if key[:1] != "_"}
        if not _PLAIN.issuperset(map(type, args)):
            function, args = usable(function), tuple(map(usable, args))
        return function(*args, **kwargs)

    def _prepare(self, text: str) -> _Prepared:
        tree = self.parse(text)
        for node in tree.find_all(_NOT_ALLOWED):
            hint = (
                "use calc(...)" if isinstance(node, nodes.Pow) else "a question is one file of text"
            )
            raise TextError(f"{type(node).__name__.lower()} is not allowed: {hint}", node.lineno)
        for used in tree.find_all(nodes.Filter):
            if used.name not in self.filters:
                hint = did_you_mean(used.name.replace("round", "fixed"), self.filters)
                raise TextError(f"there is no filter '{used.name}'.{hint}", used.lineno)
        metered_tree = _Meter().visit(tree).set_environment(self)
        functions, methods = {}, {}
        for called in {node.name for node in metered_tree.find_all(nodes.Name)}:
            name = called.removeprefix(_CALL)
            if name == called:
                continue
            if name in self._methods:
                methods[called] = name
            elif name in self._functions or name in built_in():
                functions[called] = self._functions.get(name) or _solver_function(name)
        return _Prepared(self.from_string(metered_tree), functions, methods)

    def _render(self, text: str, names: Mapping[str, Any], helpers: object) -> str:
        template, functions, methods = self._prepared(text)
        visible = {**names, **functions}
        for called, name in methods.items():
            visible[called] = getattr(helpers, name)
        try:
            # This is `template.render`, without its globals and its two copies of the names.
            return "".join(template.root_render_func(Context(self, visible, None, {})))
        except Exception:
            self.handle_exception()

    def fill(self, text: str, names: Mapping[str, Any], helpers: object) -> str:
        """The text, filled in. Raises `TextError`, or `MissingError` for a missing quantity."""
        if is_plain(text):
            return text
        try:
            with metered():
                # An escape such as \ud800 gives a lone surrogate, which UTF-8 cannot store.
                return self._render(text, names, helpers).encode(errors="replace").decode()
        except MissingError:
            raise
        except jinja2.TemplateSyntaxError as error:
            if unclosed := _UNCLOSED.search(text):
                line = text.count("\n", 0, unclosed.start()) + 1
                raise TextError(f"<< starts a value. Is a >> missing? {_MUCH_LESS}", line) from None
            cause = re.sub(r"(char '.+') at \d+$", r"\1. Is a >> missing?", str(error.message))
            raise TextError(_with_advice(cause, text), error.lineno) from None
        except jinja2.UndefinedError as error:
            cause = _unknown(str(error), [*names, *self._methods, *self._functions])
            raise TextError(_with_advice(cause, text), _line(error)) from None
        except (RecursionError, SyntaxError):
            raise TextError("the text is nested too deeply", 1) from None
        except (
            jinja2.TemplateError,
            ArithmeticError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
            FormulaError,
            LimitError,
        ) as error:
            raise TextError(str(error), _line(error)) from None


def _with_advice(cause: str, text: str) -> str:
    """The cause, with advice if the text seems to use << and >> for "much less" and "much more"."""
    if not _COMPARISONS.search(text):
        return cause
    return f"{cause}{'' if cause.endswith(('.', '?')) else '.'} {_MUCH_LESS}"


def _unknown(message: str, known: Collection[str]) -> str:
    """Jinja's message about an undefined name, reworded with a suggestion."""
    if not message.endswith("' is undefined"):
        return message
    name = message.split("'")[1].removeprefix(_CALL)
    if name in known and _CALL not in message:
        return f"'{name}' is a function, and needs brackets: {name}(...)"
    if name in known:
        return f"'{name}' is a value, and takes no brackets"
    return f"there is no name '{name}'.{did_you_mean(name, known)}"


def _line(error: Exception) -> int:
    """The line of the text that failed, which Jinja records in the traceback."""
    line, frame = 1, error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == "<template>":
            line = frame.tb_lineno
        frame = frame.tb_next
    return line
