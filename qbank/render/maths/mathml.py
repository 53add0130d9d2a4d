"""Formulas as MathML Core, which browsers set without scripts."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape

from qbank.render.maths.tree import (
    BETWEEN_TERMS,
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
    kind_of,
    pieces,
    styled,
    width,
)

_ACCENTS = {"bar": "¯", "hat": "ˆ", "tilde": "˜", "vec": "→", "dot": "˙"}
_SIZES = {"": "", "display": ' displaystyle="true"', "inline": ' displaystyle="false"'}
_THIN = '<mspace width="0.17em"/>'
_TIGHT = ' lspace="0" rspace="0"'
# Half of a page of solutions is MathML, so what browsers know of the commonest signs is left out.
_ONLY_INFIX, _FENCES = "=≈≤≥×⋅", "()[]"
SPACED_OPERATOR = re.compile(f'<mo form="infix"|<mo>[{_ONLY_INFIX}+−]<')
_LONG = 26
"""About as many characters as fit across a phone beside an indent and an equals sign."""
_WORD_START = re.compile(r"(?<=\S )(?=\S)")


def to_mathml(row: Row) -> str:
    return f"<math>{_nodes(row)}</math>"


def step_mathml(row: Row) -> str:
    """A step of working, in pieces between which a line may break."""
    return "<wbr>".join(_formulas(pieces(row), "display"))


def _formulas(rows: Iterable[Row], size: str) -> Iterator[str]:
    for row in rows:
        for piece in _words(row) if width(row) > _LONG else [row]:
            yield f"<math{_SIZES[size]}>{_nodes(piece, _breakable)}</math>"


def _words(row: Row) -> list[Row]:
    """The row cut at each space in its text."""
    cut: list[list[Node]] = [[]]
    for node in row:
        if isinstance(node, Atom) and node.kind == "text":
            first, *others = (
                Atom(word, "text", node.font) for word in _WORD_START.split(node.text)
            )
            cut[-1].append(first)
            cut += [[word] for word in others]
        else:
            cut[-1].append(node)
    return [tuple(nodes) for nodes in cut]


def _breakable(node: Node) -> str:
    """The node, with a long numerator, denominator or radicand free to take several lines."""
    match node:
        case Ratio(top, bottom, size, True):
            return f"<mfrac{_SIZES[size]}>{_lines(top, '')}{_lines(bottom, '')}</mfrac>"
        case Root(body, ()) if width(body) > _LONG:
            return f"<msqrt>{_lines(body, 'display')}</msqrt>"
    return _node(node)


def _lines(row: Row, size: str) -> str:
    if width(row) <= _LONG:
        return _row(row)
    # MathML breaks no lines, but its text element may hold HTML, which does.
    terms = "".join(_formulas(pieces(row, narrow=_LONG), size))
    return f'<mtext><span class="lines">{terms}</span></mtext>'


def _nodes(row: Row, write: Callable[[Node], str] | None = None) -> str:
    written = []
    for before, node, after in zip((None, *row), row, (*row[1:], None), strict=False):
        named = kind_of(node) == "function"
        if named and before and kind_of(before) in (None, "number", "letter", "word"):
            written.append(_THIN)
        between = before and after and kind_of(before) in ("number", "letter", "word")
        if between and isinstance(node, Atom) and node in BETWEEN_TERMS:
            written.append(f"<mo>{node.text}</mo>")
        else:
            written.append((write or _node)(node))
        bracketed = isinstance(after, Group) and after.left
        if named and after and not bracketed and kind_of(after) not in ("binary", "relation"):
            written.append(_THIN)
    return "".join(written)


def _row(row: Row) -> str:
    return _node(row[0]) if len(row) == 1 else f"<mrow>{_nodes(row)}</mrow>"


def _node(node: Node) -> str:
    match node:
        case Atom():
            return _atom(node)
        case Space(em):
            return f'<mspace width="{max(em, 0)}em"/>'
        case Ratio(top, bottom, size, rule):
            line = "" if rule else ' linethickness="0"'
            return f"<mfrac{_SIZES[size]}{line}>{_row(top)}{_row(bottom)}</mfrac>"
        case Root(body, index):
            if index:
                return f"<mroot>{_row(body)}{_row(index)}</mroot>"
            return f"<msqrt>{_nodes(body)}</msqrt>"
        case Scripts():
            return _scripts(node)
        case Accent("overline", body):
            # Few fonts can stretch a bar, but any browser can draw a border.
            return f'<mrow style="border-top:.06em solid;padding-top:.12em">{_nodes(body)}</mrow>'
        case Accent(name, body):
            mark = f'<mo stretchy="false">{_ACCENTS[name]}</mo>'
            return f'<mover accent="true">{_row(body)}{mark}</mover>'
        case Group(body, left, right):
            grows = is_tall(body)
            return f"<mrow>{_bracket(left, grows)}{_nodes(body)}{_bracket(right, grows)}</mrow>"
        case Array():
            return _grid(node)


def _atom(atom: Atom) -> str:
    text = escape(styled(atom), quote=False)
    match atom.kind:
        case "number":
            return f"<mn>{text}</mn>"
        case "letter":
            return f"<mi>{text}</mi>"
        case "word" | "function" if len(atom.text) > 1:  # Only a lone letter would be slanted.
            return f"<mi>{text}</mi>"
        case "word" | "function":
            return f'<mi mathvariant="normal">{text}</mi>'
        case "text":
            return "<mtext>" + text.replace(" ", "\xa0") + "</mtext>"
        case "sign":
            return f"<mo{_TIGHT}>{text}</mo>"
        case "open" | "close":
            return _bracket(text, grows=False)
        case "large":
            return f"<mo>{text}</mo>"
        case "binary" | "relation" if text in _ONLY_INFIX:
            return f"<mo>{text}</mo>"
        case "binary" | "relation" | "punctuation":
            return f'<mo form="infix" stretchy="false">{text}</mo>'


def _bracket(text: str, grows: bool) -> str:
    spacing = "" if text in _FENCES else _TIGHT
    return text and f'<mo stretchy="{str(grows).lower()}"{spacing}>{text}</mo>'


def _scripts(node: Scripts) -> str:
    base = _node(node.base)
    if node.limits and isinstance(node.base, Atom) and node.base.kind == "function":
        base = f'<mo movablelimits="true"{_TIGHT}>{node.base.text}</mo>'
    scripts = [_row(script) for script in (node.below, node.above) if script]
    if not scripts:
        return base
    below, above = ("under", "over") if node.limits else ("sub", "sup")
    tag = "m" + (below if node.below else "") + (above if node.above else "")
    return f"<{tag}>{base}{''.join(scripts)}</{tag}>"


def _grid(grid: Array) -> str:
    def cell(column: int, row: Row) -> str:
        if grid.layout == "matrix":
            return f"<mtd>{_nodes(row)}</mtd>"
        side = "right" if grid.layout == "aligned" and column % 2 == 0 else "left"
        gap = "padding-inline:0;" if grid.layout == "aligned" else ""
        # Chromium moves a cell's mathematics only for its own spelling of the alignment.
        style = f"{gap}text-align:{side};text-align:-webkit-{side}"
        return f'<mtd style="{style}">{_nodes(row)}</mtd>'

    rows = "".join(f"<mtr>{''.join(map(cell, range(len(row)), row))}</mtr>" for row in grid.rows)
    return f"<mtable{_SIZES['display' if grid.layout == 'aligned' else '']}>{rows}</mtable>"
