"""Formulas as the LaTeX that MathJax knows without extensions, which an author's may not be."""

import re

from qbank.render.maths.symbols import SYMBOLS, WITH_LIMITS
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
)

# These are spelt out because HTML, a cloze or a Canvas blank would read them too.
_SPELT = {
    "{": r"\lbrace",
    "}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "<": r"\lt",
    ">": r"\gt",
    "≔": ":=",
    "^": r"\hat{}",
    "~": r"\sim",
}
_COMMANDS = {atom: name for name, atom in reversed(SYMBOLS.items()) if isinstance(atom, Atom)}
_BY_TEXT = {atom.text: name for atom, name in _COMMANDS.items()}
_FONTS = {
    "bold": r"\mathbf",
    "bold italic": r"\boldsymbol",
    "double-struck": r"\mathbb",
    "script": r"\mathcal",
}
_RATIOS = {"": r"\frac", "display": r"\dfrac", "inline": r"\tfrac"}
_SPECIAL = re.compile(r"([\\{}\[\]<>$%#&_^~])")
_NUMBER_START = "\0"
"""Markdown has no such character, so it cannot come from an author."""


def with_signs(draft: str) -> str:
    """Text that holds `draft_tex`, with the minus of each negative number written as LaTeX."""
    return draft.replace(f"{_NUMBER_START}−", "{-}").replace(_NUMBER_START, "")


def draft_tex(row: Row) -> str:
    """LaTeX in which any number can still be swapped for another, of either sign."""
    return " ".join(map(_node, row))


def _braced(row: Row) -> str:
    return "{" + draft_tex(row) + "}"


def _node(node: Node) -> str:
    match node:
        case Atom():
            written = _atom(node)
            return f"{_FONTS[node.font]}{{{written}}}" if node.font in _FONTS else written
        case Space(em):
            return rf"\hspace{{{em}em}}"
        case Ratio(top, bottom, size, rule):
            if rule:
                return _RATIOS[size] + _braced(top) + _braced(bottom)
            return rf"{{{draft_tex(top)} \atop {draft_tex(bottom)}}}"
        case Root(body, index):
            return (rf"\root {draft_tex(index)} \of " if index else r"\sqrt") + _braced(body)
        case Scripts(base, below, above):
            written = _node(base) if isinstance(base, Atom) else _braced((base,))
            subscript = f"_{_braced(below)}" if below else ""
            superscript = f"^{_braced(above)}" if above else ""
            return written + subscript + superscript
        case Accent(name, body):
            return f"\\{name}{_braced(body)}"
        case Group(body, left, right):
            if (left or right) and is_tall(body):
                return rf"\left{_sign(left) or '.'} {draft_tex(body)} \right{_sign(right) or '.'}"
            return f"{{{_sign(left)} {draft_tex(body)} {_sign(right)}}}"
        case Array(rows, layout):
            lines = r" \\ ".join(" & ".join(map(draft_tex, row)) for row in rows)
            shape, columns = ("array", "{ll}") if layout == "cases" else (layout, "")
            return rf"\begin{{{shape}}}{columns} {lines} \end{{{shape}}}"


def _sign(text: str) -> str:
    return _SPELT.get(text) or _BY_TEXT.get(text, text)


def _atom(atom: Atom) -> str:
    text = atom.text
    if atom.kind == "number":
        return _NUMBER_START + text.replace(",", "{,}")
    if atom.kind == "sign":
        return f"{{{_sign(text)}}}"
    if atom.kind == "text":
        return _words(text, r"\textbf" if atom.font else r"\text")
    if atom.kind == "function":
        limits = r"\limits" if text in WITH_LIMITS else r"\nolimits"
        return r"\mathop{" + _words(text, r"\text") + "}" + limits
    if atom.kind == "binary" and text.isalpha():
        return r"\bmod"
    if atom.kind == "word" and text not in _BY_TEXT and text not in _SPELT:
        return _words(text, r"\mathrm")
    return _SPELT.get(text) or _COMMANDS.get(Atom(text, atom.kind)) or _sign(text)


def _words(text: str, command: str) -> str:
    """MathJax's versions differ over escapes inside text, so special signs stand outside it."""
    pieces = filter(None, _SPECIAL.split(text))
    written = [
        f"{{{_sign(piece)}}}" if _SPECIAL.match(piece) else f"{command}{{{piece}}}"
        for piece in pieces
    ]
    return written[0] if len(written) == 1 else "{" + "".join(written) + "}"
