"""A formula as LaTeX, in symbols or with the numbers put in, following the author's own tree."""

import ast
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from qbank.questions import display
from qbank.questions.language.formula import Comprehension, Formula, truth
from qbank.questions.language.values import Names, Value
from qbank.solver.algebra import Symbolic
from qbank.solver.numbers import NUMBER, Undefined, ratio

Position: TypeAlias = int | str
"""In a list: a number from 0, or LaTeX for a general element, such as `i`."""

SUM, PRODUCT, FRACTION, POWER, ATOM = range(5)
MOST_TERMS = 12
WIDEST_SUM = 170
"""Characters of LaTeX beyond which a sum shows only its terms' values."""
HANDY = 99
"""A fraction with a larger top or bottom is carried as a decimal, as it would be by hand."""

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
_SIGNS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Eq: "=",
    ast.NotEq: r"\ne",
    ast.Lt: "<",
    ast.LtE: r"\le",
    ast.Gt: ">",
    ast.GtE: r"\ge",
}


class Tex(Struct, frozen=True):
    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else _brackets(self.text)


def _brackets(text: str) -> str:
    return rf"\left({text}\right)" if r"\frac" in text or r"\sum" in text else f"({text})"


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


class Writer:
    """The shapes that the two forms share. `at` picks an element where a node is a list."""

    def __init__(self, formula: Formula, symbols: Mapping[str, str]) -> None:
        self.formula = formula
        self.symbols = symbols

    def write(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        if type(node) is ast.Name:  # most nodes, and each case tried takes time
            return self.other(node, names, at)
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
                a, b = self.write(left, names, at), self.write(right, names, at)
                bare = isinstance(op, ast.Add) and not b.text.startswith("-")
                return Tex(f"{a.text} {_SIGNS[type(op)]} {b.within(SUM if bare else PRODUCT)}", SUM)
            case ast.BinOp(left, ast.Mult(), right):
                return self.times(self.write(left, names, at), self.write(right, names, at))
            case ast.BinOp(left, ast.Div() | ast.FloorDiv() as op, right):
                over = _over(self.write(left, names, at), self.write(right, names, at))
                return over if isinstance(op, ast.Div) else Tex(_AROUND["floor"] % over.text)
            case ast.BinOp(left, ast.Pow(), right):
                a, b = self.write(left, names, at), self.write(right, names, at)
                base = f"{{{a.text}}}" if a.binding == ATOM and "^" in a.text else a.within(ATOM)
                above = re.sub(r"^\\frac\{(\w+)\}\{(\w+)\}$", r"\1/\2", b.text)
                return Tex(f"{base}^{{{above}}}", POWER)
            case ast.UnaryOp(ast.USub(), operand):
                return Tex("-" + self.write(operand, names, at).within(PRODUCT), SUM)
            case ast.Call(ast.Name(name), [argument]) if name in _AROUND:
                return Tex(_AROUND[name] % self.write(argument, names, at).text)
            case ast.Call(ast.Name(name), [argument]) if name in _BEFORE:
                return Tex(_BEFORE[name] + _brackets(self.write(argument, names, at).text), POWER)
            case ast.Call(ast.Name("activate"), [z, activation]):
                return self._activated(str(self.value(activation, names)), z, names, at)
            case ast.Call(ast.Name("binomial"), [n, k]):
                top, bottom = self.write(n, names, None), self.write(k, names, None)
                return Tex(rf"\binom{{{top.text}}}{{{bottom.text}}}")
            case ast.Call(ast.Name("pi"), []):
                return Tex(r"\pi")
        return self.other(node, names, at)

    def _activated(self, activation: str, z: ast.expr, names: Names, at: int | None) -> Tex:
        if activation == "softmax":  # One element's value depends on the whole list.
            raise Unwritable
        inside = self.write(z, names, at)
        if activation == "linear":
            return inside
        name = "ReLU" if activation == "relu" else activation
        sign = _BEFORE.get(activation, rf"\operatorname{{{name}}}")
        return Tex(sign + _brackets(inside.text), POWER)

    def other(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        raise NotImplementedError

    def times(self, a: Tex, b: Tex, sign: str = r" \times ") -> Tex:
        return Tex(a.within(PRODUCT) + sign + b.within(PRODUCT), PRODUCT)

    def value(self, node: ast.expr, names: Names) -> Value:
        value: Value = self.formula.runners[node](names)
        return value


def _over(top: Tex, bottom: Tex) -> Tex:
    return Tex(rf"\frac{{{top.text}}}{{{bottom.text}}}", FRACTION)


class InSymbols(Writer):
    """`at` is not None inside a sum or a list's general element, where lists take a subscript."""

    def times(self, a: Tex, b: Tex, sign: str = r" \times ") -> Tex:
        wordy = re.search(r"\\text|\\mathrm|(?<![\\a-zA-Z])[a-zA-Z]{2}", a.text + " " + b.text)
        if a.text.startswith("-") and a.text[1:].replace(".", "").isdigit():
            a = Tex(a.text)
        return super().times(a, b, sign if wordy or b.text[0].isdigit() else r"\,")

    def other(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        match node:
            case ast.Constant():
                return Tex(display.exact(self.value(node, names), 3))
            case ast.Name(name):
                symbol = self.symbols.get(name) or default_symbol(name)
                listed = isinstance(names.get(name), tuple)
                return Tex(symbol_at(symbol, "i" if listed and at is not None else None))
            case ast.Subscript():
                return self._element(node, names, at)
            case ast.IfExp(test, yes, no):
                return self.write(yes if truth(self.value(test, names)) else no, names, at)
            case ast.ListComp(element) | ast.GeneratorExp(element):
                first = next(self.formula.bindings(node, names), names)
                return self.write(element, first, at if at is None else None)
            case ast.Compare(left, [op], [right]) if type(op) in _SIGNS:
                a, b = self.write(left, names, at), self.write(right, names, at)
                return Tex(f"[{a.text} {_SIGNS[type(op)]} {b.text}]")
            case ast.BinOp(left, ast.MatMult(), right):
                return super().times(
                    self.write(left, names, None), self.write(right, names, None), " "
                )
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
                return Tex(rf"\sum {self.times(a, b).text}", PRODUCT)
            case "transpose" | "inverse", [a]:
                return Tex(a.within(ATOM) + (r"^{\top}" if name == "transpose" else "^{-1}"), POWER)
        listed = _brackets(r",\ ".join(tex.text for tex in written))
        return Tex(rf"\operatorname{{{name.replace('_', '-')}}}{listed}")


def in_symbols(formula: Formula, symbols: Mapping[str, str], names: Names, at: int | None) -> str:
    """The formula in symbols, or nothing where there is no usual notation."""
    if _looks_at_values(formula):
        return _written(formula, symbols, names, at)
    lists = frozenset(name for name in symbols if isinstance(names.get(name), tuple))
    return _written_for_lists(formula, tuple(symbols.items()), lists, at)


@lru_cache(maxsize=4096)
def _looks_at_values(formula: Formula) -> bool:
    """Whether its symbols depend on more than which of its names are lists."""
    return any(
        isinstance(node, ast.IfExp | ast.Subscript | ast.comprehension)
        or (isinstance(node, ast.Name) and node.id == "activate")
        for node in ast.walk(formula.tree)
    )


@lru_cache(maxsize=4096)
def _written_for_lists(
    formula: Formula, symbols: tuple[tuple[str, str], ...], lists: frozenset[str], at: int | None
) -> str:
    return _written(formula, dict(symbols), dict.fromkeys(lists, ()), at)


def _written(formula: Formula, symbols: Mapping[str, str], names: Names, at: int | None) -> str:
    try:
        return InSymbols(formula, symbols).write(formula.tree, names, at).text
    except (Unwritable, Undefined, KeyError):
        return ""


class Unwritable(Exception):
    """The formula is a procedure, with no usual notation."""


class InNumbers(Writer):
    def __init__(self, formula: Formula, places: int) -> None:
        super().__init__(formula, {})
        self.places = places
        self.fractions = True
        self.exact = True
        """Whether every number so far was written exactly."""

    def number(self, value: Value) -> Tex:
        if type(value) is int and value.bit_length() < 64:
            return Tex(str(value), SUM if value < 0 else ATOM)
        if isinstance(value, Symbolic):
            return Tex(value.latex(), ATOM if str(value).isalnum() else SUM)
        if isinstance(value, str):
            return Tex(display.words(value))
        if not isinstance(value, NUMBER):
            raise Unwritable
        text = display.in_full(int(value) if isinstance(value, bool) else value)
        if not text and self.fractions and max(map(abs, ratio(value))) <= HANDY:
            text = display.fraction(value)
        if not text:
            # Two more places than asked, so that the line can be checked on a calculator.
            text, self.exact = display.decimal(value, self.places + 2, digits=4), False
        return Tex(
            text, SUM if text[0] == "-" else FRACTION if "/" in text or "{" in text else ATOM
        )

    def other(self, node: ast.expr, names: Names, at: int | None) -> Tex:
        match node:
            case ast.Name() | ast.Constant():
                pass
            case ast.IfExp(test, yes, no):
                return self.write(yes if truth(self.value(test, names)) else no, names, at)
            case ast.List(elements) if at is not None:
                return self.write(elements[at], names, None)
            case ast.ListComp(element) | ast.GeneratorExp(element) if at is not None:
                return self.write(element, self._binding(node, names, at), None)
            case ast.Call(ast.Name("sum" | "mean" | "product" | "dot" as name), arguments):
                if terms := self._terms(arguments, names):
                    return self._reduced(name, terms)
            case ast.Call(ast.Name("min" | "max" as name), arguments):
                terms = self._terms(arguments, names) if len(arguments) == 1 else []
                if terms := terms or [self.write(argument, names, None) for argument in arguments]:
                    return Tex(f"\\{name}" + _brackets(r",\ ".join(term.text for term in terms)))
        value = self.value(node, names)
        return self.number(value[at] if isinstance(value, tuple) and at is not None else value)

    def _binding(self, node: Comprehension, names: Names, at: int) -> Names:
        return next(inner for i, inner in enumerate(self.formula.bindings(node, names)) if i == at)

    def _terms(self, lists: list[ast.expr], names: Names) -> list[Tex]:
        """Each term of a sum over one list, or of a dot product over two."""
        values = [self.value(node, names) for node in lists]
        first = values[0]
        if not isinstance(first, tuple) or len(first) > MOST_TERMS or tuple in map(type, first):
            return []
        factors = [[self.write(node, names, at) for node in lists] for at in range(len(first))]
        terms = [self.times(pair[0], pair[1]) if len(pair) == 2 else pair[0] for pair in factors]
        if len(lists) == 1 and sum(len(term.text) for term in terms) > WIDEST_SUM:
            self.fractions = False
            return [self.number(value) for value in first]
        return terms

    def _reduced(self, name: str, terms: list[Tex]) -> Tex:
        if len(terms) == 1:
            return terms[0]
        if name == "product":
            return Tex(r" \times ".join(term.within(PRODUCT) for term in terms), PRODUCT)
        later = (term.within(PRODUCT) for term in terms[1:])
        total = Tex(" + ".join([terms[0].text, *later]), SUM)
        return _over(total, Tex(str(len(terms)))) if name == "mean" else total
