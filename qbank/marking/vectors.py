"""Several parts answered in the first one's box: `(9.5, 7.5)`, or `theta0 = 3.86, theta1 = 1.8`."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from qbank.marking import read
from qbank.marking.read import Unreadable
from qbank.marking.read.notation import MAX_LENGTH, is_blank, standard
from qbank.questions.part import LETTERS, Part
from qbank.questions.variant.variant import Variant

_SEPARATOR = re.compile(r"[,;，]| and |^\[.* ")
_BRACKETED = re.compile(r"(?:[^=,;]*= ?)?[(\[](.*)[)\]](?:\^\(?T\)?)?")


def spread_vectors(variant: Variant, typed: Mapping[str, str]) -> Mapping[str, str]:
    """The answers by part name, with each vector shared among its parts.

    A vector that the later parts' own answers contradict is left as it is, for a person.
    """
    if variant.template.form != "match" and not any(map(_SEPARATOR.search, typed.values())):
        return typed
    for part in variant.parts:
        whole = typed.get(part.name, "")
        if items := vector_items(variant, part, whole):
            own = ((typed.get(name, ""), item) for name, item in items.items())
            if all(is_blank(text) or text == whole or _same(text, item) for text, item in own):
                typed = {**typed, **items}
    return typed


def vector_items(variant: Variant, part: Part, typed: str) -> dict[str, str]:
    """The text for this part and each after it, by name; empty unless a vector was typed."""
    if variant.template.form == "match":
        return _matches(variant, part, typed)
    if not (part.step and _SEPARATOR.search(typed)) or len(typed) > MAX_LENGTH:
        return {}
    text = standard(typed).rstrip(". ")
    bracketed = _BRACKETED.fullmatch(text)
    if bracketed and _pieces(bracketed[1], ","):
        items = _items(bracketed[1])
    else:
        # Without brackets, `9,5` is one number with a decimal comma.
        items = [] if _values(text) else _items(text)
    parts = variant.parts[variant.parts.index(part) :][: len(items)]
    if len(items) < 2 or len(parts) < len(items) or not all(map(_values, items)):
        return {}
    if not all(each.step and not each.kind.lettered and not each.kind.symbolic for each in parts):
        return {}
    names = [_folded(item.partition("=")[0]) for item in items if re.match(r"[^\W\d].*=", item)]
    if len(names) == len(items):
        owners = [[each.name for each in parts if name in _names(each)] for name in names]
        if all(len(owner) == 1 for owner in owners):
            by_name = {owner[0]: item for owner, item in zip(owners, items, strict=True)}
            return by_name if len(by_name) == len(items) else {}
    # Names that the question does not use leave the order in doubt, unless they are the axes.
    if names in ([], ["x", "y"], ["x", "y", "z"]) and _is_whole(variant, parts, bool(bracketed)):
        return {each.name: item for each, item in zip(parts, items, strict=True)}
    return {}


def _matches(variant: Variant, part: Part, typed: str) -> dict[str, str]:
    """A letter for each item of a matching question, from `E C D A` or `a-E, b-C, c-D, d-A`."""
    parts = variant.parts
    if part.name != parts[0].name or not len(parts) <= len(typed) <= MAX_LENGTH:
        return {}
    with suppress(Unreadable):
        read.read_choice(typed, [option.text for option in part.options])
        return {}
    letters = re.sub(r"\band\b|[-,;:=>(). ]", "", standard(typed)).upper()
    if len(letters) == 2 * len(parts) and letters[::2] == LETTERS[: len(parts)]:
        letters = letters[1::2]
    elif not re.fullmatch(r"[A-Za-z](?:(?:[,;]? |[,;])[A-Za-z])+\.?|[A-Z]+", typed.strip()):
        return {}
    if len(letters) != len(parts) or not set(letters) <= {option.letter for option in part.options}:
        return {}
    return {each.name: letter for each, letter in zip(parts, letters, strict=True)}


def _items(text: str) -> list[str]:
    """A list's items, with a table's rows run together."""
    for separator in (r" ?; ?", r",? and |, ", ",", r"(?<=[\d\]]) (?=[-\d\[])(?!.* [-+*/] )"):
        if len(pieces := _pieces(text, separator)) > 1:
            rows = [_BRACKETED.fullmatch(piece) for piece in pieces]
            if all(rows):
                return [item for row in rows if row for item in _items(row[1])]
            return pieces
    return [text]


def _pieces(text: str, separator: str) -> list[str]:
    """The text cut at each separator outside brackets; empty if its brackets do not pair."""
    pieces, start, depth = [], 0, 0
    for found in re.finditer(rf"[()\[\]]|{separator}", text):
        if found[0] in ("(", "[", ")", "]"):
            depth += 1 if found[0] in "([" else -1
            if depth < 0:
                return []
        elif depth == 0:
            pieces.append(text[start : found.start()].strip())
            start = found.end()
    return [*pieces, text[start:].strip()]


def _is_whole(variant: Variant, parts: Sequence[Part], bracketed: bool) -> bool:
    """Whether the parts are all of one step's list, or one whole row of its table."""
    first = parts[0]
    if first.index is None or any(part.step != first.step for part in parts):
        return False
    indexes = [part.index for part in parts]
    size = len(whole) if isinstance(whole := variant.values[first.step], tuple) else 0
    step = variant.template.graph.steps[first.step]
    if bracketed and not step.columns and size % len(parts) == first.index % len(parts) == 0:
        # A plain list may hold several points, one after another.
        return indexes == list(range(first.index, first.index + len(parts)))
    rows = [step.cell(index, variant.values)[0] for index in range(size)]
    row = [index for index in range(size) if rows[index] == rows[first.index]]
    return indexes in (list(range(size)), row)


def _names(part: Part) -> set[str]:
    """What a student might call the part: the symbols in its prompt, or its words."""
    symbols = re.findall(r"\$([^$]+)\$", part.prompt)
    plain = [re.sub(r"\^(\{[^}]*\}|.)", "", symbol) for symbol in symbols]
    return set(map(_folded, (*symbols, *plain, *re.split("[,:]", part.prompt), part.name)))


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", standard(name).lower())


def _values(text: str) -> set[object]:
    try:
        return {reading.value for reading in read.read_number(text.strip())}
    except Unreadable:
        return set()


def _same(first: str, second: str) -> bool:
    return first.strip().upper() == second.upper() or bool(_values(first) & _values(second))
