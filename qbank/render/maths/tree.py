"""The only shapes that a formula can take. An output that writes these can write any formula."""

import re
import unicodedata
from itertools import pairwise
from typing import Literal, TypeAlias

from msgspec import Struct

Kind: TypeAlias = Literal[
    "number",  # with its minus sign, if it is negative
    "letter",  # one letter, italic unless its font says otherwise
    "word",  # an upright name or symbol
    "text",
    "function",  # log, max
    "large",  # sum, product
    "sign",  # an operator with nothing on its left
    "binary",
    "relation",
    "open",
    "close",
    "punctuation",
]
Font: TypeAlias = Literal["", "bold", "bold italic", "double-struck", "script"]


class Atom(Struct, frozen=True):
    text: str
    kind: Kind
    font: Font = ""


class Space(Struct, frozen=True):
    em: float


class Ratio(Struct, frozen=True):
    """A fraction or, without its rule, the inside of a binomial coefficient."""

    top: "Row"
    bottom: "Row"
    size: Literal["", "display", "inline"] = ""
    rule: bool = True


class Root(Struct, frozen=True):
    body: "Row"
    index: "Row" = ()


class Scripts(Struct, frozen=True):
    base: "Node"
    below: "Row" = ()
    above: "Row" = ()
    limits: bool = False
    """Set under and over the base where there is room, as on a sum."""


class Accent(Struct, frozen=True):
    name: Literal["bar", "overline", "hat", "tilde", "vec", "dot"]
    body: "Row"


class Group(Struct, frozen=True):
    """Between a pair of brackets. Either or both may be empty."""

    body: "Row"
    left: str = ""
    right: str = ""


class Array(Struct, frozen=True):
    rows: tuple[tuple["Row", ...], ...]
    layout: Literal["matrix", "cases", "aligned"]


Node: TypeAlias = Atom | Space | Ratio | Root | Scripts | Accent | Group | Array
Row: TypeAlias = tuple[Node, ...]

COMBINING = {
    "bar": "\u0304",
    "overline": "\u0305",
    "hat": "\u0302",
    "tilde": "\u0303",
    "vec": "\u20d7",
    "dot": "\u0307",
}
_HYPHEN = re.compile(r"(?<![^\s(\[{=])-(?=[0-9])")
_NUMBER = re.compile(r"−?[0-9][0-9.]*")
BETWEEN_TERMS = (Atom("+", "binary"), Atom("−", "binary"))
_NARROW = 30
"""About as many characters as fit across a phone."""


def with_minus(text: str) -> str:
    """Prose with a true minus sign before each negative number."""
    return _HYPHEN.sub("−", text)


def styled(atom: Atom) -> str:
    """The atom's text in the Unicode alphabet of its font, where there is one."""
    if not atom.font:
        return atom.text
    return "".join(_styled(character, atom.font.upper()) for character in atom.text)


def _styled(character: str, font: str) -> str:
    name = re.sub(r"LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(character, ""))
    # A few letters, such as the R of the reals, were in Unicode before the rest of their alphabet.
    for candidate in (f"MATHEMATICAL {font} {name}", f"{font} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return character


def kind_of(node: Node) -> Kind | None:
    """How a node is spaced: scripts leave a sum a sum, and a relation a relation."""
    if isinstance(node, Scripts):
        return kind_of(node.base)
    return node.kind if isinstance(node, Atom) else None


def is_tall(row: Row) -> bool:
    """Whether brackets round the row must grow."""
    return any(
        isinstance(node, Ratio | Array)
        or kind_of(node) == "large"
        or (isinstance(node, Group | Root | Accent) and is_tall(node.body))
        or (isinstance(node, Scripts) and is_tall((node.base,)))
        for node in row
    )


def width(row: Row) -> int:
    """A rough width in characters. All numbers count alike, so layout ignores their digits."""
    return sum(map(_width, row))


def _width(node: Node) -> int:
    match node:
        case Atom(text, kind):
            return 3 if kind in ("binary", "relation") else len(_NUMBER.sub("00000", text))
        case Space(em):
            return round(2 * em)
        case Ratio(top, bottom):
            return max(width(top), width(bottom))
        case Scripts(base, below, above):
            return _width(base) + max(width(below), width(above)) // 4
        case Array(rows):
            return sum(max(map(width, column)) + 2 for column in zip(*rows, strict=True))
        case Root() | Accent() | Group():
            return width(node.body) + 2


def pieces(row: Row, narrow: int = _NARROW) -> list[Row]:
    """The row cut where a line may break: at each relation, then between a long side's terms."""
    sides: list[list[Node]] = [[]]
    for node in row:
        if sides[-1] and (kind_of(node) == "relation" or _is_gap(sides[-1][-1])):
            sides.append([])
        sides[-1].append(node)
    return [piece for side in sides for piece in _terms(tuple(side), narrow)]


def _is_gap(node: Node) -> bool:
    return isinstance(node, Space) and node.em >= 1


def _terms(side: Row, narrow: int) -> list[Row]:
    if width(side) <= narrow:
        return [side]
    terms: list[list[Node]] = [[]]
    for node in _unbracketed(side):
        last = terms[-1][-1] if terms[-1] else None
        if last and (node in BETWEEN_TERMS or kind_of(last) == "punctuation"):
            terms.append([])
        terms[-1].append(node)
    return [factor for term in terms for factor in _factors(term)]


def _factors(term: list[Node]) -> list[Row]:
    long = width(tuple(term)) > _NARROW
    cuts = [at for at, node in enumerate(term) if at and long and kind_of(node) == "binary"]
    return [tuple(term[start:stop]) for start, stop in pairwise([0, *cuts, len(term)])]


def _unbracketed(row: Row) -> Row:
    """Long brackets of ordinary height opened up, so that a line may break inside them."""
    nodes: list[Node] = []
    for node in row:
        if isinstance(node, Group) and width(node.body) > _NARROW and not is_tall(node.body):
            inside = (Atom(node.left, "open"), *_unbracketed(node.body), Atom(node.right, "close"))
            nodes += [each for each in inside if not isinstance(each, Atom) or each.text]
        else:
            nodes.append(node)
    return tuple(nodes)
