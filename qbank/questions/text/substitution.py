"""A formula as LaTeX with the numbers put in.

A formula's tree is turned into nested functions once, so that a student's line costs little more
than printing its numbers.
"""

import ast
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from qbank.questions import display
from qbank.questions.language.formula import Comprehension, Formula, truth
from qbank.questions.language.values import Missing, Names, Value, as_list
from qbank.questions.text.formula_latex import (
    ATOM,
    FRACTION,
    PRODUCT,
    SUM,
    Tex,
    Unwritable,
    activated,
    brackets,
    notation,
    over,
    times,
)
from qbank.solver.algebra import Symbolic
from qbank.solver.lists import flatten
from qbank.solver.numbers import NUMBER, Undefined

MOST_TERMS = 12
WIDEST_SUM = 170
"""Characters of LaTeX beyond which a sum shows only its terms' values."""
HANDY = 99
"""A fraction with a larger top or bottom is carried as a decimal, as it would be by hand."""

Writer: TypeAlias = Callable[["Substitution", Names, int | None], Tex]
"""Writes one node of a formula. The last argument picks an element, where the node is a list."""


class Substitution:
    """Writes a formula's lines for one set of numbers, and prints the numbers in them."""

    def __init__(self, formula: Formula, names: Names, places: int, result: Value) -> None:
        self.formula = formula
        self.names = names
        self.places = places
        self.result = result
        self.fractions = True
        """Whether handy fractions may be written in this line."""
        self._wrote_fraction = self._rounded = False
        self._rounding_places = 0
        self._values: dict[ast.expr, Value] = {}
        self._bindings: dict[ast.expr, list[Names]] = {}

    def line(self, at: int | None) -> tuple[str, bool]:
        """The right-hand side for the result, or for one element of it, and whether it is exact.

        The text is empty where it would only repeat the result.
        """
        if isinstance(self.result, Missing):
            return "", True
        write = _compiled(self.formula)
        self.fractions, self._wrote_fraction, self._rounded = True, False, False
        try:
            text = write(self, self.names, at).text
            exact = not self._rounded
            if not exact:  # One line does not mix rounded decimals with fractions.
                self.fractions = False
                if self._wrote_fraction:
                    text = write(self, self.names, at).text
            result = self.result if at is None else as_list(self.result)[at]
            # A number is printed without spaces, so most lines cannot be the bare result.
            if (" " in text and isinstance(result, NUMBER)) or text != self.number(result).text:
                return text, exact
        except (Unwritable, Undefined):
            pass
        return "", True

    def number(self, value: Value) -> Tex:
        if type(value) is int:
            return _whole(value)
        if not isinstance(value, NUMBER):
            if isinstance(value, Symbolic):
                return Tex(value.latex(), ATOM if str(value).isalnum() else SUM)
            if isinstance(value, str):
                return Tex(display.words(value))
            raise Unwritable
        text = display.in_full(value)
        if not text and self.fractions and (text := display.fraction(value, HANDY)):
            self._wrote_fraction = True
        if not text:
            self._rounding_places = self._rounding_places or self._places_to_round_to()
            text, self._rounded = display.decimal(value, self._rounding_places, digits=4), True
        return Tex(
            text, SUM if text[0] == "-" else FRACTION if "/" in text or "{" in text else ATOM
        )

    def _places_to_round_to(self) -> int:
        """Two more places than asked, so that the line can be checked on a calculator.

        A large factor, such as a year, magnifies a rounding error, and so adds up to six more.
        """
        largest = 0
        for value in flatten(tuple([self.names[name] for name in self.formula.uses])):
            if isinstance(value, NUMBER):
                top, bottom = value.as_integer_ratio()
                largest = max(largest, abs(top) // bottom)
        return self.places + max(len(str(min(largest, 10**7))), 2)

    def value(self, node: ast.expr, names: Names) -> Value:
        """A node's value. Outside a comprehension, it is worked once for all the elements."""
        if isinstance(node, ast.Name):
            return names[node.id]
        value: Value | None = self._values.get(node) if names is self.names else None
        if value is None:
            value = self.formula.runners[node](names)
            if names is self.names:
                self._values[node] = value
        return value

    def bindings(self, node: Comprehension, names: Names) -> list[Names]:
        """The names in force for each element of a comprehension."""
        if names is not self.names:
            return list(self.formula.bindings(node, names))
        if node not in self._bindings:
            self._bindings[node] = list(self.formula.bindings(node, names))
        return self._bindings[node]


@lru_cache(maxsize=4096)
def _whole(number: int) -> Tex:
    """A whole number. Most numbers in a class's working are a few hundred small ones."""
    return Tex(display.show(number, 0), SUM if number < 0 else ATOM)


@lru_cache(maxsize=4096)
def _compiled(formula: Formula) -> Writer:
    return _writer(formula.tree)


def _writer(node: ast.expr) -> Writer:
    if found := notation(node):
        return _combined(found[0], [_writer(operand) for operand in found[1]])
    whole = _as_number(node)
    match node:
        case ast.IfExp(test, body, orelse):
            yes, no = _writer(body), _writer(orelse)
            return lambda sub, names, at: (yes if truth(sub.value(test, names)) else no)(
                sub, names, at
            )
        case ast.List(elements):
            items = [_writer(element) for element in elements]
            return lambda sub, names, at: (whole if at is None else items[at])(sub, names, None)
        case ast.ListComp(element) | ast.GeneratorExp(element):
            item = _writer(element)
            return lambda sub, names, at: (
                whole(sub, names, None)
                if at is None
                else item(sub, sub.bindings(node, names)[at], None)
            )
        case ast.Call(ast.Name("activate"), [z, activation]):
            inside = _writer(z)
            return lambda sub, names, at: activated(
                sub.value(activation, names), inside(sub, names, at)
            )
        case ast.Call(ast.Name("sum" | "mean" | "product" | "dot" as name), [_, *_] as lists):
            return _reduction(name, lists, whole)
        case ast.Call(ast.Name("min" | "max" as name), [_, *_] as arguments):
            return _extreme(name, arguments)
    return whole


def _combined(combine: Callable[..., Tex], operands: Sequence[Writer]) -> Writer:
    if len(operands) == 2:
        a, b = operands
        return lambda sub, names, at: combine(a(sub, names, at), b(sub, names, at))
    return lambda sub, names, at: combine(*[write(sub, names, at) for write in operands])


def _as_number(node: ast.expr) -> Writer:
    """Writes the node's value, and not how it is worked."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        digits = _whole(node.value)
        return lambda sub, names, at: digits
    name = node.id if isinstance(node, ast.Name) else ""

    def write(sub: Substitution, names: Names, at: int | None) -> Tex:
        value = names[name] if name else sub.value(node, names)
        if at is not None and type(value) is tuple:
            value = value[at]
        return _whole(value) if type(value) is int else sub.number(value)

    return write


def _paired_operands(node: ast.expr) -> list[ast.expr]:
    """The operands of arithmetic that goes element by element. They show the result's shape."""
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.MatMult):
        return _paired_operands(node.left) + _paired_operands(node.right)
    return [node]


def _terms(
    lists: Sequence[ast.expr], writers: Sequence[Writer]
) -> Callable[[Substitution, Names], list[Tex]]:
    """Writes each term of a sum over one list, or of a dot product over two.

    There are no terms for a table, a long list or a single value.
    """
    operands = _paired_operands(lists[0])
    term = _combined(times, writers) if len(lists) == 2 else writers[0]

    def write(sub: Substitution, names: Names) -> list[Tex]:
        count = 0
        for operand in operands:
            if type(value := sub.value(operand, names)) is tuple:
                count = len(value)
                if count > MOST_TERMS or tuple in map(type, value):
                    return []
        terms = [term(sub, names, at) for at in range(count)]
        if len(lists) == 1 and sum([len(tex.text) for tex in terms]) > WIDEST_SUM:
            sub.fractions = False
            return [sub.number(value) for value in as_list(sub.value(lists[0], names))]
        return terms

    return write


def _reduction(name: str, lists: Sequence[ast.expr], whole: Writer) -> Writer:
    """Writes a sum, mean, product or dot product term by term if it can, and else as `whole`."""
    write_terms = _terms(lists, [_writer(node) for node in lists])

    def write(sub: Substitution, names: Names, at: int | None) -> Tex:
        terms = write_terms(sub, names)
        if len(terms) < 2:
            return terms[0] if terms else whole(sub, names, at)
        texts = [term.within(PRODUCT) for term in terms]
        if name == "product":
            return Tex(r" \times ".join(texts), PRODUCT)
        total = Tex(" + ".join([terms[0].text, *texts[1:]]), SUM)
        return over(total, Tex(str(len(terms)))) if name == "mean" else total

    return write


def _extreme(name: str, arguments: Sequence[ast.expr]) -> Writer:
    """Writes `min` or `max` of a list's elements, or of several values."""
    writers = [_writer(node) for node in arguments]
    write_terms = _terms(arguments, writers)

    def write(sub: Substitution, names: Names, at: int | None) -> Tex:
        terms = write_terms(sub, names) if len(arguments) == 1 else []
        terms = terms or [write(sub, names, None) for write in writers]
        return Tex(f"\\{name}" + brackets(r",\ ".join([term.text for term in terms])))

    return write
