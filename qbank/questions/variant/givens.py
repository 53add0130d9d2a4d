"""A user's own givens, pinned in an exam or typed into `solve`: checked for shape and kind."""

import re
from collections.abc import Callable, Mapping

from qbank.errors import QbankError, did_you_mean
from qbank.questions.language.values import (
    LARGEST_EXPONENT,
    Label,
    Names,
    Value,
    as_list,
    exactly,
    from_json,
)
from qbank.questions.template.template import Template
from qbank.questions.variant.evaluation import holds
from qbank.solver.lists import flatten
from qbank.solver.numbers import NUMBER, divide
from qbank.words import counted

SPELLING = "Write a number as 1200.5, with a decimal point and nothing between its thousands"
_NUMERAL = r"[-+]?(?:\d{1,400}\.?\d{0,400}|\.\d{1,400})(?:[eE][-+]?\d{1,4})?"
_SHAPES = ("a single value", "a list, such as [1, 2, 3]", "a table, such as [[1, 2], [3, 4]]")
_USUAL_NAMES = {
    "rate": ("alpha", "eta", "lr", "learning_rate"),
    "labels": ("y", "classes", "target", "targets", "actual", "y_true"),
    "y": ("labels", "target", "targets"),
    "actual": ("labels", "y"),
    "predicted": ("predictions", "y_pred"),
    "predictions": ("predicted", "y_pred"),
    "y_pred": ("predicted", "predictions"),
    "query": ("q", "new", "x_new"),
    "x_new": ("query", "q", "new"),
    "theta": ("weights", "w"),
    "w": ("weights", "theta"),
    "b": ("bias",),
    "steps": ("iterations", "epochs"),
    "epochs": ("iterations", "steps"),
    "sweeps": ("iterations", "steps"),
    "metric": ("distance",),
    "x": ("points", "data", "values"),
    "centres": ("centers", "centroids"),
    "weights": ("w", "theta"),
    "X": ("points", "data"),
}
"""Other names for the givens that many questions share. A question's own names come first."""
_KINDS: dict[str, tuple[str, Callable[[Value], bool]]] = {
    "count": ("a whole number, 0 or more", lambda x: isinstance(x, int) and x >= 0),
    "integer": ("a whole number", lambda x: isinstance(x, int)),
    "proportion": ("a number from 0 to 1", lambda x: isinstance(x, NUMBER) and 0 <= x <= 1),
    "number": ("a number", lambda x: isinstance(x, NUMBER) and abs(x) < 10**LARGEST_EXPONENT),
    "label": ("a label", lambda x: True),
}


def read_atom(text: str) -> Value:
    """A number such as `0.5`, `3/4` or `20%`, or else a word."""
    spelt = text.replace("−", "-").replace("%", "/100")
    found = re.fullmatch(rf"({_NUMERAL})(?:/({_NUMERAL}))?", spelt)
    if not found or (found[2] and exactly(found[2]) == 0):
        return Label(text)
    return from_json(divide(exactly(found[1]), exactly(found[2] or "1")))


def _depth(value: Value) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, tuple) else 0


def _as_numbers(value: Value) -> Value:
    if isinstance(value, tuple):
        return tuple(map(_as_numbers, value))
    return read_atom(value) if isinstance(value, str) else value


def given_names(template: Template) -> dict[str, str]:
    """The given that each name or other name stands for, by its spelling in small letters."""
    entries = template.graph.givens
    others = {also: name for name in entries for also in _USUAL_NAMES.get(name, ())}
    others |= {also.lower(): name for name, entry in entries.items() for also in entry.also}
    return others | {name.lower(): name for name in (*sorted(template.graph.alike), *entries)}


def proper_name(template: Template, typed: str) -> str:
    """The given that a typed name stands for, or the name itself if there is none."""
    if typed in template.graph.givens or typed in template.graph.alike:
        return typed
    return given_names(template).get(typed.lower().replace("-", "_"), typed)


def read_givens(template: Template, supplied: Mapping[str, object], like: Names) -> Names:
    """The supplied values under their proper names. `like` is a draw that shows each shape."""
    givens = {}
    for typed, data in supplied.items():
        name = proper_name(template, typed)
        if name in givens:
            raise QbankError(f"{template.id}: {name} is given twice. Give it once.")
        if name not in like:
            known = [*given_names(template), *like]
            hint = did_you_mean(name, known) or f" It has {', '.join(like) or 'none'}."
            raise QbankError(f"{template.id} has no given '{name}'.{hint}")
        try:
            givens[name] = _fitted(template, name, from_json(data), like[name])
        except ValueError as error:
            raise QbankError(f"{template.id}: {name}: {error}.") from None
    return givens


def default_givens(template: Template, like: Names) -> Names:
    """The value of each convention that a user's own numbers leave unsaid."""
    entries = template.graph.givens.items()
    declared = {name: entry.default for name, entry in entries if entry.default is not None}
    left_out: Names = {name: () for name, entry in entries if entry.optional}
    return left_out | read_givens(template, declared, like)


def _fitted(template: Template, name: str, value: Value, like: Value) -> Value:
    """The value in the shape and kind of `like`, or a `ValueError` that says what is wanted."""
    entry = template.graph.givens.get(name)
    if entry and entry.optional and value == ():
        return value
    if entry and entry.options:
        return _option(entry.options, value)
    usual = len(entry.shape) if entry and entry.shape else _depth(like)
    depth = 2 if entry and entry.or_table and _depth(value) > 1 else usual
    if depth == 1 and _depth(value) == 0:
        value = (value,)
    elif depth == 2 and _depth(value) < 2 and entry and entry.one_row:
        value = (flatten((value,)),)
    elif depth == 2 and _depth(value) == 1:
        value = tuple((item,) for item in as_list(value))  # one feature a row
    even = not isinstance(value, tuple) or len({_depth(item) for item in value}) == 1
    if _depth(value) != depth or not even or not flatten((value,)):
        split = depth == 0 and all(isinstance(item, NUMBER) for item in flatten((value,)))
        raise ValueError(
            f"it must be {_SHAPES[min(depth, 2)]}" + (f". {SPELLING}" if split else "")
        )
    wordy = any(isinstance(item, str) for item in flatten((like,)))
    kind = "label" if wordy else entry.kind if entry else "number"
    if kind != "label":
        value = _as_numbers(value)
    wanted, fits = _KINDS[kind]
    for item in flatten((value,)):
        if not fits(item) or (isinstance(item, bool) and bool not in map(type, flatten((like,)))):
            shown = float(item) if isinstance(item, NUMBER) and not isinstance(item, int) else item
            raise ValueError(f"'{shown}' is not {wanted}")
    return value


def _option(options: tuple[str, ...], value: Value) -> Value:
    """The option that a word names, whatever its case and whichever of - _ and space it uses."""
    spelt = {re.sub(r"[-_ ]", "", option.lower()): option for option in options}
    found = spelt.get(re.sub(r"[-_ ]", "", str(value).lower()))
    if found is None:
        raise ValueError(f"it must be one of {', '.join(options)}")
    return Label(found)


def misfit(template: Template, name: str, value: Value) -> str | None:
    """What a drawn given should be but is not, as when a pinned total leaves a negative count."""
    kind = template.graph.givens[name].kind
    wanted, fits = _KINDS[kind]
    return wanted if kind != "number" and not all(map(fits, flatten((value,)))) else None


def invalid(template: Template, givens: Names) -> str | None:
    """What is wrong with these givens' sizes, or the first `valid` condition that they break."""
    if fault := _wrong_size(template, givens):
        return fault
    for condition, message in template.graph.valid.items():
        if condition.uses <= givens.keys() and not holds(template, "valid", condition, givens):
            return message.rstrip(".")
    return None


def _wrong_size(template: Template, givens: Names) -> str | None:
    """A given that is not `above` its bound, or whose `shape` disagrees with an earlier one's."""
    sizes: dict[str, tuple[int, str]] = {}
    for name, entry in template.graph.givens.items():
        value = givens.get(name, ())
        if entry.above is not None:
            bound = exactly(entry.above)
            if any(isinstance(x, NUMBER) and x <= bound for x in flatten((value,))):
                return f"{name} must be above {entry.above:g}"
        if not (entry.shape and value and isinstance(value, tuple)):
            continue
        lengths = [len(row) if isinstance(row, tuple) else 1 for row in value]
        usual = max(dict.fromkeys(lengths), key=lengths.count)
        for row, length in enumerate(lengths, 1):
            if length != usual:
                return f"row {row} of {name} has {counted(length, 'value')}, not {usual}"
        units = ("row", "column") if len(entry.shape) == 2 else ("value",)
        for thing, size, unit in zip(entry.shape, (len(value), usual), units, strict=False):
            described = f"{name} has {counted(size, unit)}"
            wanted, earlier = sizes.setdefault(thing, (size, described))
            if size != wanted:
                return f"{described}, but {earlier}: both need one for each {thing}"
    return None
