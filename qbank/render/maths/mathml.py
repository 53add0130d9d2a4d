"""Formulas as MathML Core, which browsers set without scripts."""

from html import escape

from qbank.render.maths.tree import (
    Accent,
    Atom,
    Grid,
    Group,
    Node,
    Ratio,
    Root,
    Row,
    Scripts,
    Space,
    is_tall,
    kind_of,
    styled,
)

_ACCENTS = {"bar": "¯", "hat": "ˆ", "tilde": "˜", "vec": "→", "dot": "˙"}
_SIZES = {"": "", "display": ' displaystyle="true"', "inline": ' displaystyle="false"'}
_THIN = '<mspace width="0.17em"></mspace>'
_TIGHT = ' lspace="0" rspace="0"'


def to_mathml(row: Row, *, full_size: bool = False) -> str:
    return f"<math{_SIZES['display'] if full_size else ''}>{_nodes(row)}</math>"


def _nodes(row: Row) -> str:
    written = []
    for before, node, after in zip((None, *row), row, (*row[1:], None), strict=False):
        named = kind_of(node) == "function"
        if named and before and kind_of(before) in (None, "number", "letter", "word"):
            written.append(_THIN)
        written.append(_node(node))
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
            return f'<mspace width="{max(em, 0)}em"></mspace>'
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
        case Grid():
            return _grid(node)


def _atom(atom: Atom) -> str:
    text = escape(styled(atom), quote=False)
    match atom.kind:
        case "number":
            return f"<mn>{text}</mn>"
        case "letter":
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
        case "binary" | "relation" | "punctuation":
            return f'<mo form="infix" stretchy="false">{text}</mo>'


def _bracket(text: str, grows: bool) -> str:
    return text and f'<mo stretchy="{str(grows).lower()}"{_TIGHT}>{text}</mo>'


def _scripts(node: Scripts) -> str:
    base = _node(node.base)
    if node.limits and isinstance(node.base, Atom) and node.base.kind == "function":
        base = f'<mo movablelimits="true"{_TIGHT}>{node.base.text}</mo>'
    scripts = [_row(script) for script in (node.below, node.above) if script]
    if not scripts:
        return base
    below, above = ("under", "over") if node.limits else ("sub", "sup")
    tag = "m" + below * bool(node.below) + above * bool(node.above)
    return f"<{tag}>{base}{''.join(scripts)}</{tag}>"


def _grid(grid: Grid) -> str:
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
