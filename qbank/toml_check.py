"""Checking parsed TOML against a msgspec struct.

msgspec's own errors are sentences about Python types. These say what is wrong as data, so that
templates and exam files can each word a message with the place and a remedy.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

T = TypeVar("T", bound=msgspec.Struct)
Keys = tuple[str | int, ...]
"""The way to a value: keys of tables, and positions in lists counted from 1."""

_PYTHON_TYPES: dict[type[inspect.Type], tuple[type, ...]] = {
    inspect.StrType: (str,),
    inspect.BoolType: (bool,),
    inspect.IntType: (int,),
    inspect.FloatType: (int, float),
    inspect.TupleType: (list,),
    inspect.VarTupleType: (list,),
    inspect.DictType: (dict,),
    inspect.StructType: (dict,),
}


@dataclass
class UnknownKeyError(Exception):
    table: Keys
    name: str
    known: tuple[str, ...]


@dataclass
class MissingKeyError(Exception):
    table: Keys
    name: str


@dataclass
class WrongValueError(Exception):
    keys: Keys
    value: Any
    wanted: tuple[inspect.Type, ...]
    """Each type that would do."""


class Checker:
    """Subclasses may tidy values before the check, and narrow what a type accepts."""

    def read(self, table: dict[str, Any], shape: type[T]) -> T:
        """The table as a struct. The first fault raises one of this module's errors."""
        return msgspec.convert(self._checked(table, _type_info(shape), ()), shape)

    def tidied(self, value: Any, shape: inspect.Type) -> Any:
        return value

    def accepts(self, value: Any, shape: inspect.Type, keys: Keys) -> bool:
        """Whether a value has the type and is within its limits. Its items are checked later."""
        if isinstance(shape, inspect.LiteralType):
            return value in shape.values
        if isinstance(shape, inspect.AnyType):
            return True
        return has_type(value, shape) and not broken_limit(value, shape)

    def _checked(self, value: Any, shape: inspect.Type, keys: Keys) -> Any:
        value = self.tidied(value, shape)
        choices = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
        wanted = tuple(choice for choice in choices if not isinstance(choice, inspect.NoneType))
        match next((choice for choice in wanted if self.accepts(value, choice, keys)), None):
            case None:
                raise WrongValueError(keys, value, wanted)
            case inspect.StructType() as struct:
                types = _field_types(value, struct, keys)
            case inspect.DictType(value_type=item_type):
                types = dict.fromkeys(value, item_type)
            case inspect.VarTupleType(item_type=item_type):
                return self._checked_items(value, (item_type,) * len(value), keys)
            case inspect.TupleType(item_types=item_types):
                return self._checked_items(value, item_types, keys)
            case _:
                return value
        return {key: self._checked(item, types[key], (*keys, key)) for key, item in value.items()}

    def _checked_items(
        self, items: list[Any], types: tuple[inspect.Type, ...], keys: Keys
    ) -> list[Any]:
        pairs = enumerate(zip(items, types, strict=True), 1)
        return [self._checked(item, shape, (*keys, number)) for number, (item, shape) in pairs]


def has_type(value: object, shape: inspect.Type) -> bool:
    """Whether a value has this type, whatever the limits. True and false are not numbers."""
    return type(value) in _PYTHON_TYPES.get(type(shape), ())


def broken_limit(value: Any, shape: inspect.Type) -> str:
    """The limit that a value of the right type breaks, such as `>= 1`; empty if there is none."""
    match shape:
        case inspect.IntType() | inspect.FloatType():
            # Each test is negated so that nan fails it.
            if shape.gt is not None and not value > shape.gt:
                whole = isinstance(shape, inspect.IntType)
                return f">= {shape.gt + 1}" if whole else f"> {float(shape.gt)}"
            if shape.ge is not None and not value >= shape.ge:
                return f">= {shape.ge}"
            if shape.le is not None and not value <= shape.le:
                return f"<= {shape.le if isinstance(shape, inspect.IntType) else float(shape.le)}"
        case inspect.VarTupleType(min_length=least, max_length=most):
            if least is not None and len(value) < least:
                return f"of length >= {least}"
            if most is not None and len(value) > most:
                return f"of length <= {most}"
        case inspect.TupleType(item_types=types) if len(value) != len(types):
            return f"of length {len(types)}, got {len(value)}"
    return ""


def _field_types(
    table: dict[str, Any], struct: inspect.StructType, keys: Keys
) -> dict[str, inspect.Type]:
    """The type for each key of a struct, once the table is known to have the right keys."""
    types = {field.encode_name: field.type for field in struct.fields}
    for name in table:
        if name not in types:
            raise UnknownKeyError(keys, name, tuple(types))
    for field in struct.fields:
        if field.required and field.encode_name not in table:
            raise MissingKeyError(keys, field.encode_name)
    return types


@cache
def _type_info(shape: type[msgspec.Struct]) -> inspect.Type:
    return inspect.type_info(shape)
