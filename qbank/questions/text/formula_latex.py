"""A formula as LaTeX, following the author's own tree: its notation, and its form in symbols."""

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from qbank.questions import display
from qbank.questions.language.formula import Formula, truth
from qbank.questions.language.values import Names, Value
from qbank.solver.numbers import Undefined

Position: TypeAlias = int | str
"""In a list: a number from 0, or LaTeX for a general element, such as `i`."""

SUM, PRODUCT, FRACTION, POWER, ATOM = range(5)

_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu rho sigma tau"
_AROUND = {
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left\lvert %s \right\rvert",
    "floor": r"\left\lfloor %s \right\rfloor",
    "ceil": r"\left\lceil %s \right\rceil",
}
_BEFORE = {
    "ln": r"\ln",
    "log2": r"\log_2",
    "log10": r"\log_{10}",
    "exp": r"\exp",
    "tanh": r"\tanh",
    "sigmoid": r"\sigma",
}
_SIMPLE_FRACTION = re.compile(r"\\frac\{(\w+)\}\{(\w+)\}")
_SIGNS = {
    ast.Eq: "=",
    ast.NotEq: r"\ne",
    ast.Lt: "<",
    ast.LtE: r"\le",
    ast.Gt: ">",
    ast.GtE: r"\ge",
}


class Unwritable(Exception):
    """The formula is a procedure, with no usual notation."""


class Tex(Struct, frozen=True, gc=False):
    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else brackets(self.text)


def brackets(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text or r"\sum" in text else f"({text})"


@lru_cache(maxsize=4096)
def default_symbol(name: str) -> str:
    if len(name) == 1:
        return name
    return f"\\{name}" if name in _GREEK.split() else display.words(name.replace("_", " "))


@lru_cache(maxsize=4096)
def symbol_at(symbol: str, position: Position | tuple[Position, ...] | None) -> str:
    """A list's symbol for one element, for a table's cell, or for the whole (None)."""
    symbol = re.sub(r"^[A-Z]{2,}(?![a-z])", r"\\mathrm{\g<0>}", symbol)  # TP is not T times P
    if position is None:
        return re.sub(r"[_^](\{\(?[#@]\)?\}|[#@])|\(?[#@]\)?", "", symbol)
    positions = position if isinstance(position, tuple) else (position,)
    marks = re.findall("[#@]", symbol)
    if not marks:
        return _subscripted(symbol, positions)
    if len(marks) == len(positions):
        each = iter(positions)
        return re.sub("[#@]", lambda mark: _index([next(each)], mark[0]), symbol)
    if len(positions) > 1 and re.search(r"\^[{(]*[#@]", symbol):  # an example, then its feature
        return _subscripted(symbol_at(symbol, positions[0]), positions[1:])
    return re.sub("[#@]", lambda mark: _index(positions, mark[0]), symbol)


def _subscripted(symbol: str, positions: Sequence[Position]) -> str:
    base = f"{{{symbol}}}" if "_" in symbol else symbol
    return f"{base}_{{{_index(positions)}}}"


def _index(positions: Sequence[Position], mark: str = "@") -> str:
    """Such as `12`, `ij` or `10,2`. Positions count from 0 for the mark `#`, and else from 1."""
    first = 0 if mark == "#" else 1
    texts = [str(at + first) if isinstance(at, int) else at for at in positions]
    return ("" if all(len(text) == 1 for text in texts) else ",").join(texts)


def plus(a: Tex, b: Tex) -> Tex:
    return Tex(f"{a.text} + {b.within(PRODUCT) if b.text.startswith('-') else b.text}", SUM)


def minus(a: Tex, b: Tex) -> Tex:
    return Tex(f"{a.text} - {b.within(PRODUCT)}", SUM)


def times(a: Tex, b: Tex, sign: str = r" \times ") -> Tex:
    return Tex(f"{a.within(PRODUCT)}{sign}{b.within(PRODUCT)}", PRODUCT)


def over(top: Tex, bottom: Tex) -> Tex:
    return Tex(rf"\frac{{{top.text}}}{{{bottom.text}}}", FRACTION)


def _power(base: Tex, exponent: Tex) -> Tex:
    below = f"{{{base.text}}}" if base.binding == ATOM and "^" in base.text else base.within(ATOM)
    simple = _SIMPLE_FRACTION.fullmatch(exponent.text)
    above = f"{simple[1]}/{simple[2]}" if simple else exponent.text
    return Tex(f"{below}^{{{above}}}", POWER)


_OPERATORS: dict[type[ast.AST], Callable[[Tex, Tex], Tex]] = {
    ast.Add: plus,
    ast.Sub: minus,
    ast.Mult: times,
    ast.Div: over,
    ast.FloorDiv: lambda a, b: Tex(_AROUND["floor"] % over(a, b).text),
    ast.Pow: _power,
}


def notation(node: ast.expr) -> tuple[Callable[..., Tex], Sequence[ast.expr]] | None:
    """How a node is written from its operands, and those operands, if the values do not matter."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)], (left, right)
        case ast.UnaryOp(ast.USub(), operand):
            return lambda a: Tex("-" + a.within(PRODUCT), SUM), (operand,)
        case ast.Call(ast.Name(name), [argument]) if name in _AROUND:
            return lambda a: Tex(_AROUND[name] % a.text), (argument,)
        case ast.Call(ast.Name(name), [argument]) if name in _BEFORE:
            return lambda a: Tex(_BEFORE[name] + brackets(a.text), POWER), (argument,)
        case ast.Call(ast.Name("binomial"), [n, k]):
            return lambda a, b: Tex(rf"\binom{{{a.text}}}{{{b.text}}}"), (n, k)
        case ast.Call(ast.Name("pi"), []):
            return lambda: Tex(r"\pi"), ()
    return None


def activated(activation: Value, inside: Tex) -> Tex:
    if activation == "softmax":  # One element's value depends on the whole list.
        raise Unwritable
    if activation == "linear":
        return inside
    name = "ReLU" if activation == "relu" else str(activation)
    return Tex(_BEFORE.get(name, rf"\operatorname{{{name}}}") + brackets(inside.text), POWER)


def _times_symbols(a: Tex, b: Tex) -> Tex:
    """A product, with no sign between factors that can be told apart without one."""
    wordy = re.search(r"\\text|\\mathrm|(?<![\\a-zA-Z])[a-zA-Z]{2}", a.text + " " + b.text)
    if a.text.startswith("-") and a.text[1:].replace(".", "").isdigit():
        a = Tex(a.text)
    return times(a, b) if wordy or b.text[0].isdigit() else times(a, b, r"\,")


@lru_cache(maxsize=16384)
def _deciding_names(node: ast.AST) -> tuple[str, ...] | None:
    """The names in a node, if its symbols depend only on which of them are lists."""
    if isinstance(node, ast.Name):
        return None if node.id == "activate" else (node.id,)
    if isinstance(node, (ast.IfExp, ast.Subscript, ast.comprehension)):
        return None
    found: tuple[str, ...] = ()
    for child in ast.iter_child_nodes(node):
        if (inner := _deciding_names(child)) is None:
            return None
        found += inner
    return tuple(dict.fromkeys(found))


class InSymbols:
    """Writes a formula in symbols, and keeps the pieces that are the same for any numbers.

    `at` is not None inside a sum or a list's general element, where lists take a subscript.
    """

    def __init__(self, formula: Formula, symbols: Mapping[str, str]) -> None:
        self.formula = formula
        self.symbols = symbols
        self._kept: dict[tuple[object, ...], Tex] = {}

    def line(self, names: Names, at: int | None) -> str:
        """The whole formula, or nothing where there is no usual notation."""
        try:
            return self.write(self.formula.tree, names, at).text
        except (Unwritable, Undefined, KeyError):
            return ""

    def value(self, node: ast.expr, names: Names) -> Value:
        value: Value = self.formula.runners[node](names)
        return value

    def write(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        deciding = _deciding_names(node)
        if deciding is None:
            return self._write(node, names, at)
        key: tuple[object, ...] = (node, at)
        for name in deciding:
            if type(names.get(name)) is tuple:
                key += (name,)
        if (tex := self._kept.get(key)) is None:
            tex = self._kept[key] = self._write(node, names, at)
        return tex

    def _write(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        if isinstance(node, ast.IfExp):
            chosen = node.body if truth(self.value(node.test, names)) else node.orelse
            return self.write(chosen, names, at)
        if isinstance(node, ast.Name):
            symbol = self.symbols.get(node.id) or default_symbol(node.id)
            listed = isinstance(names.get(node.id), tuple)
            return Tex(symbol_at(symbol, "i" if listed and at is not None else None))
        if found := notation(node):
            combine = _times_symbols if found[0] is times else found[0]
            return combine(*[self.write(operand, names, at) for operand in found[1]])
        match node:
            case ast.Constant():
                return Tex(display.exact(self.value(node, names), 3))
            case ast.Subscript():
                return self._element(node, names, at)
            case ast.ListComp(element) | ast.GeneratorExp(element):
                return self.write(element, next(self.formula.bindings(node, names), names), None)
            case ast.Compare(left, [op], [right]) if type(op) in _SIGNS:
                a, b = self.write(left, names, at), self.write(right, names, at)
                return Tex(f"[{a.text} {_SIGNS[type(op)]} {b.text}]")
            case ast.BinOp(left, ast.MatMult(), right):
                return times(self.write(left, names, None), self.write(right, names, None), " ")
            case ast.Call(ast.Name("activate"), [z, activation]):
                return activated(self.value(activation, names), self.write(z, names, at))
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, arguments, names)
        raise Unwritable

    def _element(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        """`W[0][1]` as one symbol with all its subscripts."""
        positions: list[Position] = []
        general = at is not None and isinstance(self.value(node, names), tuple)
        while isinstance(node, ast.Subscript):
            position = self._position(node, names)
            # A list of positions picks several elements, and so leaves no row to run along.
            general = general and not isinstance(self.value(node.slice, names), tuple)
            positions.insert(0, position)
            node = node.value
        if general:
            positions.append("i")
        if isinstance(node, ast.Name):
            symbol = self.symbols.get(node.id) or default_symbol(node.id)
            return Tex(symbol_at(symbol, tuple(positions)))
        return Tex(f"{{{self.write(node, names, None).within(ATOM)}}}_{{{_index(positions)}}}")

    def _position(self, node: ast.Subscript, names: Names) -> Position:
        """A number where it is settled, since `x[k - 1]` is the k-th element and not x_{k-1}."""
        if isinstance(node.slice, ast.Slice):
            raise Unwritable
        position = self.value(node.slice, names)
        mentioned = {name.id for name in ast.walk(node.slice) if isinstance(name, ast.Name)}
        if mentioned & self.formula.loop_names or not isinstance(position, int):
            return self.write(node.slice, names, None).text
        if position >= 0:
            return position
        return position + len(self.formula.runners[node.value](names))

    def _call(self, name: str, arguments: list[ast.expr], names: Names) -> Tex:
        general = 0 if name in ("sum", "mean", "product", "dot") else None
        written = [self.write(argument, names, general) for argument in arguments]
        match name, written:
            case "len", _:
                return Tex("n")
            case "sum" | "mean" | "product", [term]:
                sign = {"sum": r"\sum", "mean": r"\frac{1}{n}\sum", "product": r"\prod"}[name]
                return Tex(f"{sign} {term.within(PRODUCT)}", PRODUCT)
            case "dot", [a, b]:
                return Tex(rf"\sum {_times_symbols(a, b).text}", PRODUCT)
            case "transpose" | "inverse", [a]:
                return Tex(a.within(ATOM) + (r"^{\top}" if name == "transpose" else "^{-1}"), POWER)
        listed = brackets(r",\ ".join(tex.text for tex in written))
        return Tex(rf"\operatorname{{{name.replace('_', '-')}}}{listed}")
