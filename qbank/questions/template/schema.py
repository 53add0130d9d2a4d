"""The TOML at the head of a template, checked for its keys and their types."""

import re
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct, inspect

from qbank.errors import TemplateError, did_you_mean
from qbank.files import parse_toml
from qbank.questions.template.lint import refuse_swallowed_latex
from qbank.questions.template.source import Source
from qbank.toml_check import (
    Checker,
    MissingKeyError,
    T,
    UnknownKeyError,
    WrongValueError,
    broken_limit,
    has_type,
)

Kind: TypeAlias = Literal["numerical", "concept", "written"]
Difficulty: TypeAlias = Literal["easy", "medium", "hard"]
Bloom: TypeAlias = Literal["remember", "understand", "apply", "analyse", "evaluate", "create"]
Form: TypeAlias = Literal["single", "multiple", "order", "match", "term"]
GivenKind: TypeAlias = Literal["number", "proportion", "count", "integer", "label"]

_TYPE_NAMES: dict[type[inspect.Type], str] = {
    inspect.BoolType: "bool",
    inspect.IntType: "int",
    inspect.FloatType: "float",
    inspect.StrType: "str",
    inspect.DictType: "object",
    inspect.VarTupleType: "array",
    inspect.TupleType: "array",
}
_TYPES_IN_WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "object": "a table in {braces}",
    "dict": "a table in {braces}",
    "array": "a list in [brackets]",
    "list": "a list in [brackets]",
}
_TOML_REMEDIES = {
    "Unescaped": "Put LaTeX in single quotes.",
    "Invalid hex": "Put LaTeX in single quotes.",
    "Invalid value": "Put words and formulas in quotes, and true and false in small letters.",
    "initial character": "A table in {braces} must stay on one line, with no comma at its end.",
}


class IndexKeys(Struct, frozen=True):
    """The keys that lists and filters read."""

    title: str
    kind: Kind = "numerical"
    difficulty: Difficulty = "medium"
    minutes: Annotated[int, Meta(gt=0, le=600)] = 5
    subjects: tuple[str, ...] = ()
    """All that a student must have been taught to answer it, such as `svm`."""
    bloom: Bloom | None = None
    card: bool = False
    """Whether it is a recall card for the drill, which an exam takes only by its id."""

    @property
    def level(self) -> Bloom:
        """The Bloom level: as declared, or else the usual one for its kind and difficulty."""
        if self.bloom:
            return self.bloom
        if self.kind == "numerical":
            return "apply"
        if self.difficulty == "hard":
            return "analyse"
        return "remember" if (self.kind, self.difficulty) == ("concept", "easy") else "understand"


class Common(IndexKeys, frozen=True):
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
    data: dict[str, Any] | None = None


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
    shape: Annotated[tuple[str, ...], Meta(max_length=2)] = ()
    """What a list's elements, or a table's rows and columns, count. Givens must agree on each."""
    options: tuple[str, ...] = ()
    above: float | None = None
    optional: bool = False
    one_row: bool = False


class DataEntry(Struct, frozen=True):
    """Which givens a user's table supplies to `solve`."""

    columns: tuple[str, ...] = ()
    """The givens, from left to right. A first one that is a table takes the spare columns."""
    square: str = ""
    counts: str = ""
    lists: str = ""
    coded: tuple[str, ...] = ()
    """The lists whose two classes may be words, which become the `codes`."""
    codes: tuple[int, int] = (0, 1)
    gaps: bool = False
    most_rows: Annotated[int, Meta(gt=0, le=10_000)] = 200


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
    tolerance: Annotated[float, Meta(ge=0, le=1e300)] | None = None
    also: tuple[str, ...] | dict[str, tuple[str, ...]] = ()
    """Other names for a label's key, or a table of other names by label."""
    hint: str = ""
    columns: str = ""
    """For a table that is listed row by row, a formula for the length of a row."""
    formula: str = ""
    undefined: str = ""
    options: tuple[str, ...] | dict[str, str] | str = ()

    def other_names(self, label: str, *, right: bool) -> tuple[str, ...]:
        """What else a student may type for this label. `right` says whether it is the key."""
        if isinstance(self.also, dict):
            return self.also.get(label, ())
        return self.also if right else ()


class MistakeEntry(Struct, frozen=True):
    say: str
    did: str = ""
    when: str = "True"
    shows: tuple[str, ...] = ()
    sometimes: bool = False


class OptionEntry(Struct, frozen=True):
    why: str = ""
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
    try:
        return Checker().read(data, shape)
    except UnknownKeyError as error:
        name = error.name
        hint = did_you_mean(name, error.known) or f" The keys are {', '.join(error.known)}."
        if shape is Numerical and name in ("option", "form", "rubric"):
            hint = f' It needs kind = "{"written" if name == "rubric" else "concept"}".'
        raise source.fault(key or name, f"unknown key '{name}'.{hint}", name) from None
    except MissingKeyError as error:
        field, cause = "", f"it needs the key `{error.name}`"
    except WrongValueError as error:
        field, cause = str(error.keys[0]), _what_is_wanted(error)
    # Options and rubric points have no names, so each is found by its own words.
    own_words = [str(data[name]) for name in ("text", "match", "point") if data.get(name)]
    if own_words:
        raise source.fault(key or "+++", f"{field}: {cause}" if field else cause, own_words[0])
    raise source.fault(".".join(filter(None, (key, field))) or "+++", cause)


def _what_is_wanted(error: WrongValueError) -> str:
    for shape in error.wanted:
        if isinstance(shape, inspect.LiteralType):
            word, allowed = str(error.value), list(map(str, shape.values))
            return f"'{word}' is not one of {', '.join(allowed)}.{did_you_mean(word, allowed)}"
        if has_type(error.value, shape):
            return f"Expected `{_TYPE_NAMES[type(shape)]}` {broken_limit(error.value, shape)}"
    shapes = set(map(type, error.wanted))
    wanted = [_TYPES_IN_WORDS[name] for shape, name in _TYPE_NAMES.items() if shape in shapes]
    found = type(error.value).__name__
    return f"it must be {' or '.join(wanted)}, not {_TYPES_IN_WORDS.get(found, found)}"


def read_declaration(source: Source) -> Common:
    """The whole declaration, as the struct for its kind of question."""
    data = read_toml(source, source.halves()[0])
    refuse_swallowed_latex(source, data)
    shapes: dict[str, type[Common]] = {"concept": Concept, "written": Written}
    if "kind" in data:
        read_entry(source, "", {"title": "", "kind": data["kind"]}, IndexKeys)
    if data.get("card") is True:
        data.setdefault("rubric", [{"point": "Recalls the answer."}])
        if data.get("kind") != "written":
            raise source.fault("card", 'a recall card needs kind = "written"')
    return read_entry(source, "", data, shapes.get(data.get("kind", ""), Numerical))
