"""Formulas as Typst mathematics. Every character is escaped or quoted, so none can be code."""

import re

from qbank.errors import printable
from qbank.render.maths.tree import (
    Accent,
    Array,
    Atom,
    Group,
    Node,
    Ratio,
    Root,
    Row,
    Scripts,
    Space,
    is_tall,
    styled,
)

_ACCENTS = {"bar": "macron", "vec": "arrow", "dot": "dot"}
_PLAIN_NUMBER = re.compile(r"−?[0-9]+(\.[0-9]+)*")


def quoted(text: str) -> str:
    """A Typst string. This is the only way that text gets into a Typst document."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def to_typst_maths(row: Row) -> str:
    """What goes between the dollar signs."""
    written = ""
    for node in row:
        text = _node(node)
        # Typst prints a space that stands beside text or a bar, so put one only to part names.
        if written and text[0] not in '\\"' and written[-1] not in '"|‖':
            written += " "
        written += text
    return written or '""'


def _node(node: Node) -> str:
    row = to_typst_maths
    match node:
        case Atom():
            return _atom(node)
        case Space(em):
            return f"#h({em}em);"
        case Ratio(top, bottom, size, rule):
            if not rule:
                return f"vec(delim:#none,{row(top)},{row(bottom)})"
            fraction = f"frac({row(top)},{row(bottom)})"
            return f"{size}({fraction})" if size else fraction
        case Root(body, index):
            return f"root({row(index)},{row(body)})" if index else f"sqrt({row(body)})"
        case Scripts(base, below, above, limits):
            scripts = (f",b:{row(below)}" if below else "") + (f",t:{row(above)}" if above else "")
            if isinstance(base, Atom) and base.kind == "function" and limits:
                return f"attach(op({quoted(base.text)},limits:#true){scripts})"
            return f"attach({_node(base)}{scripts})"
        case Accent(name, body):
            return f"{_ACCENTS.get(name, name)}({row(body)})"
        case Group(body, left, right):
            inside = f"{_bracket(left, 'opening')}{row(body)}{_bracket(right, 'closing')}"
            return f"lr({inside})" if (left or right) and is_tall(body) else inside
        case Array(rows, "aligned"):
            lines = ("&".join(f"display({row(cell)})" for cell in cells) for cells in rows)
            return f"mat(delim:#none,row-gap:#.7em,{';'.join(lines)})"
        case Array(rows, layout):
            cells = ";".join(",".join(map(row, cells)) for cells in rows)
            side = "align:#left,column-gap:#1em" if layout == "cases" else "column-gap:#.8em"
            # Within a line of text, Typst would set the entries as small as subscripts.
            return f"display(mat(delim:#none,row-gap:#.35em,{side},{cells}))"


def _atom(atom: Atom) -> str:
    text = styled(atom)
    if atom.kind == "function" or (atom.kind == "binary" and text.isalpha()):
        return f"op({quoted(text)})"
    if atom.kind in ("open", "close"):
        return _bracket(text, "opening" if atom.kind == "open" else "closing")
    if atom.kind == "number" and _PLAIN_NUMBER.fullmatch(text):
        return text
    if atom.kind == "text" or len(text) > 1 or not text.isprintable():
        return quoted(text)
    if atom.kind == "word" and text.isalpha():
        return f"upright({text})"
    return text if text.isascii() and text.isalnum() else "\\" + text


def _bracket(text: str, side: str) -> str:
    return f' class("{side}",\\{text})' if text in ("|", "‖") else text and "\\" + text
