"""A variant whose keys were worked out at issue, and the exact form in which they are stored."""

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from qbank.questions.language.values import Label, Missing, Value, as_number
from qbank.questions.part import KINDS, Option, Part
from qbank.questions.variant.numerical import part_rules
from qbank.questions.variant.variant import Variant
from qbank.solver.algebra import Symbolic
from qbank.solver.numbers import NUMBER, Irrational, from_digits, numeral, quotient, to_sympy

Stored: TypeAlias = str | bool | list[Any]
"""A value as JSON holds it exactly: `"7"`, `"18/23"`, `"~1.414…"`, or a tag and its contents."""


class FrozenKey(Struct, frozen=True, array_like=True, gc=False):
    """What marking needs of one part of a numerical."""

    step: str
    index: int | None
    kind: str
    prompt: str
    value: Stored
    routes: tuple[Stored, ...]
    """The other values that honest rounding reaches."""
    margin: str
    """The tolerance at the key when those routes were chosen."""
    mistakes: dict[str, Stored]
    """The value under each mistake that changes it."""
    options: tuple[tuple[str, str, bool, str | None, Stored], ...]
    """Each option's letter, text, whether it is right, mistake and value."""
    other_routes: tuple[tuple[Stored, ...], ...] = ()
    """`routes` by each of the other methods that could change the part."""


_KEYS = msgspec.json.Decoder(tuple[FrozenKey, ...])


@dataclass(frozen=True, eq=False)
class FrozenVariant(Variant):
    """A numerical whose parts come from stored keys, so that no later solver can change them.

    Its steps are evaluated only for what cannot be known at issue, such as follow-through.
    """

    names: tuple[str, ...] = ()
    packed_keys: msgspec.Raw = field(default_factory=msgspec.Raw)
    _routes: dict[tuple[str, int | None], tuple[Value, ...]] = field(
        default_factory=dict, init=False
    )
    _mistakes: dict[str, dict[str, Value]] = field(default_factory=dict, init=False)

    @cached_property
    def keys(self) -> dict[str, FrozenKey]:
        return dict(zip(self.names, _KEYS.decode(self.packed_keys), strict=True))

    def routes_at_issue(self, part: Part, method: int | None = None) -> tuple[Value, ...] | None:
        """The values besides the key that rounding reaches, by the usual method or by another.

        Which routes count depends on the tolerance, so the result is None if that was amended.
        """
        if (part.name, method) not in self._routes:
            key = self.keys[part.name]
            if key.margin != margin_text(part) or (
                method is not None and method >= len(key.other_routes)
            ):
                return None
            routes = key.routes if method is None else key.other_routes[method]
            self._routes[part.name, method] = tuple(map(restored, routes))
        return self._routes[part.name, method]

    def mistakes_at_issue(self, part: Part) -> dict[str, Value]:
        if part.name not in self._mistakes:
            frozen = self.keys[part.name].mistakes
            self._mistakes[part.name] = {id: restored(value) for id, value in frozen.items()}
        return self._mistakes[part.name]

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(map(self._thawed, self.names, self.keys.values()))

    def _thawed(self, name: str, key: FrozenKey) -> Part:
        value, step = restored(key.value), self.template.graph.steps[key.step]
        rules = part_rules(self.setting.rules_for(name), step, value, self.setting.significant)
        options: tuple[Option, ...] = ()
        values = [value]
        for letter, text, right, mistake, option in key.options:
            values.append(restored(option))
            also = step.entry.other_names(text, right=right)
            options += (Option(letter, text, "", right, mistake, also, values[-1]),)
        kind = KINDS.data[key.kind].narrowed(tuple(values))
        return Part(name, kind, key.prompt, value, rules, options, key.step, key.index)


def margin_text(part: Part) -> str:
    return str(part.rules.margin(part.value)) if isinstance(part.value, NUMBER) else ""


def stored(value: Value) -> Stored:
    match value:
        case bool():
            return value
        case int():
            return numeral(value)
        case Fraction():
            top, bottom = value.as_integer_ratio()
            return f"{numeral(top)}/{numeral(bottom)}"
        case Irrational():
            return f"~{value.digits}"
        case Label():
            return ["label", str(value)]
        case str():
            return ["text", value]
        case Symbolic():
            return ["formula", _tree(value)]
        case Missing():
            return ["missing", value.reason]
    return ["list", [stored(item) for item in value]]


def restored(data: Stored) -> Value:
    if isinstance(data, str):
        if data[0] == "~":
            return from_digits(Decimal(data[1:]))
        top, _, bottom = data.partition("/")
        # Python's `int` is the quicker, but refuses thousands of digits.
        integer = int if len(data) < 500 else _long_integer
        if not bottom:
            return integer(top)
        return Fraction(integer(top)) if bottom == "1" else quotient(integer(top), integer(bottom))
    match data:
        case ["label", text]:
            return Label(text)
        case ["text", text]:
            return str(text)
        case ["formula", tree]:
            return Symbolic(_expression(tree))
        case ["missing", reason]:
            return Missing(reason)
        case ["list", items]:
            return tuple(map(restored, items))
    return bool(data)


def _long_integer(digits: str) -> int:
    return int(Decimal(digits))


_OPERATIONS = ("Add", "Mul", "Pow", "exp", "log")


def _tree(formula: Symbolic) -> list[Any]:
    """A formula's operations, nested. SymPy could read its own text back only by running it."""
    expression = formula.expression
    operation = type(expression).__name__
    if operation in _OPERATIONS:
        return [operation, *(_tree(Symbolic(operand)) for operand in expression.args)]
    if expression.is_Symbol:
        return ["Symbol", expression.name]
    if expression.is_Float:
        return ["Float", str(expression)]
    if operation in ("Pi", "Exp1"):
        return [operation]
    return ["number", stored(formula.at({}))]


def _expression(tree: list[Any]) -> Any:
    import sympy

    match tree:
        case [operation, *operands] if operation in _OPERATIONS:
            return getattr(sympy, operation)(*map(_expression, operands))
        case ["Symbol", name]:
            return sympy.Symbol(name)
        case ["Float", digits]:
            return sympy.Float(digits)
        case ["Pi"]:
            return sympy.pi
        case ["Exp1"]:
            return sympy.E
    return to_sympy(as_number(restored(tree[1])))
