"""The TOML at the head of a template, checked for its keys and their types."""

import re
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from qbank.errors import TemplateError, did_you_mean
from qbank.files import parse_toml
from qbank.questions.template.lint import refuse_swallowed_latex
from qbank.questions.template.source import Source

Kind: TypeAlias = Literal["numerical", "concept", "written"]
Difficulty: TypeAlias = Literal["easy", "medium", "hard"]
Form: TypeAlias = Literal["single", "multiple", "order", "match", "term"]
GivenKind: TypeAlias = Literal["number", "proportion", "count", "integer", "label"]

T = TypeVar("T", bound=Struct)

_TYPES = {
    "array": "a list in [brackets]",
    "object": "a table in {braces}",
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
}
_TOML_REMEDIES = {
    "Unescaped": "Put LaTeX in single quotes.",
    "Invalid hex": "Put LaTeX in single quotes.",
    "Invalid value": "Put words and formulas in quotes, and true and false in small letters.",
    "initial character": "A table in {braces} must stay on one line, with no comma at its end.",
}


class Heading(Struct, frozen=True):
    title: str
    kind: Kind = "numerical"
    difficulty: Difficulty = "medium"
    minutes: Annotated[int, Meta(gt=0, le=600)] = 5


class Common(Heading, frozen=True):
    story: dict[str, dict[str, Any]] = {}


class Numerical(Common, frozen=True, kw_only=True):
    ask: Annotated[tuple[str, ...], Meta(min_length=1)]
    spare: tuple[str, ...] = ()
    alike: dict[str, str] = {}
    draw: dict[str, str] = {}
    given: dict[str, Any] = {}
    step: dict[str, Any] = {}
    mistake: dict[str, dict[str, Any]] = {}
    valid: dict[str, str] = {}
    good: tuple[str, ...] = ()


class Concept(Common, frozen=True, kw_only=True):
    form: Form = "single"
    show: Annotated[int, Meta(ge=2, le=12)] = 4
    option: Annotated[tuple[dict[str, Any], ...], Meta(min_length=1, max_length=200)]


class Written(Common, frozen=True, kw_only=True):
    lines: Annotated[int, Meta(gt=0, le=200)] = 10
    rubric: Annotated[tuple[dict[str, Any], ...], Meta(min_length=1)]


class GivenEntry(Struct, frozen=True):
    draw: str
    symbol: str = ""
    name: str = ""
    kind: GivenKind = "number"
    default: Any = None
    alike: bool = False
    or_table: bool = False
    also: tuple[str, ...] = ()


class StepEntry(Struct, frozen=True):
    is_: str = msgspec.field(name="is")
    or_: Annotated[tuple[str, ...], Meta(max_length=4)] = msgspec.field(name="or", default=())
    on_paper: Annotated[tuple[str, ...], Meta(max_length=4)] = ()
    symbol: str = ""
    name: str = ""
    ask: str = ""
    kind: str = "number"
    range: tuple[float, float] | None = None
    places: Annotated[int, Meta(ge=0, le=12)] = 0
    hint: str = ""
    formula: str = ""
    undefined: str = ""
    options: tuple[str, ...] | dict[str, str] | str = ()


class MistakeEntry(Struct, frozen=True):
    say: str
    did: str = ""
    when: str = "True"
    shows: tuple[str, ...] = ()


class OptionEntry(Struct, frozen=True):
    why: str
    text: str = ""
    right: bool | tuple[str, ...] = False
    only: tuple[str, ...] = ()
    match: str = ""
    fixed: bool = False
    also: tuple[str, ...] = ()


class PointEntry(Struct, frozen=True):
    point: str
    marks: Annotated[float, Meta(gt=0, le=1000)] = 1


def read_toml(source: Source, text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except ValueError as error:
        hint = "".join(f" {say}" for words, say in _TOML_REMEDIES.items() if words in str(error))
        line = "".join(f":{number}" for number in re.findall(r"at line (\d+)", str(error))[-1:])
        raise TemplateError(
            f"{source.place}{line}: the declaration is not TOML: {error}.{hint}"
        ) from None


def read_entry(source: Source, key: str, data: dict[str, Any], shape: type[T]) -> T:
    """One table of the declaration; `key` is its name, or empty for the whole."""
    known = shape.__struct_encode_fields__
    # One option or point of many is found by its own words.
    own = [str(data[name]) for name in ("text", "match", "point") if data.get(name)][:1]
    for name in data:
        if name not in known:
            hint = did_you_mean(name, known) or f" The keys are {', '.join(known)}."
            if shape is Numerical and name in ("option", "form", "rubric"):
                hint = f' It needs kind = "{"written" if name == "rubric" else "concept"}".'
            raise source.fault(key or name, f"unknown key '{name}'.{hint}", name)
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$.")
        field = path.rstrip("`").split("[")[0]
        if allowed := _allowed_words(shape, field):
            word = str(data[field])
            cause = f"'{word}' is not one of {', '.join(allowed)}.{did_you_mean(word, allowed)}"
        cause = cause.replace("Object missing required field", "it needs the key")
        if types := re.fullmatch(r"Expected `(.*)`, got `(.*)`", cause):
            wanted, found = (
                " or ".join(_TYPES.get(one, one) for one in listed.split(" | ") if one != "null")
                for listed in types.groups()
            )
            cause = f"it must be {wanted}, not {found}"
        place = key if own else ".".join(filter(None, (key, field)))
        raise source.fault(
            place or "+++", f"{field}: " * bool(own and field) + cause, *own
        ) from None


def _allowed_words(shape: type[Struct], field: str) -> list[str]:
    from msgspec.inspect import LiteralType, type_info

    types = [type_info(f.type) for f in msgspec.structs.fields(shape) if f.encode_name == field]
    return [str(word) for found in types if isinstance(found, LiteralType) for word in found.values]


def read_declaration(source: Source) -> Common:
    data = read_toml(source, source.halves()[0])
    refuse_swallowed_latex(source, data)
    shapes: dict[str, type[Common]] = {"concept": Concept, "written": Written}
    if "kind" in data:
        read_entry(source, "", {"title": "", "kind": data["kind"]}, Heading)
    return read_entry(source, "", data, shapes.get(data.get("kind", ""), Numerical))
