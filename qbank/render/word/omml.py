"""Formulas as Office Math, which Word's equation editor can change."""

from functools import lru_cache

from qbank.render.maths.tree import (
    COMBINING,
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
    kind_of,
    styled,
)
from qbank.render.pdf.typeset import curly
from qbank.render.word.markup import ZERO_WIDTH, escaped

_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
_UPRIGHT = '<m:rPr><m:sty m:val="p"/></m:rPr>'
_PROSE = "<m:rPr><m:nor/></m:rPr>"
_OPERATORS = ("binary", "relation", "sign")
_BETWEEN_TERMS = (Atom("+", "binary"), Atom("−", "binary"))
_MOST_NESTED = 8
"""Sums in a row hold one another this deep at most."""


def to_omml(row: Row) -> str:
    return _part("oMath", row)


def _part(name: str, row: Row, depth: int = 0) -> str:
    return f"<m:{name}>{_nodes(row, depth)}</m:{name}>"


@lru_cache(maxsize=256)
def _set(name: str, **values: object) -> str:
    settings = (f'<m:{key} m:val="{escaped(str(value))}"/>' for key, value in values.items())
    return f"<m:{name}Pr>{''.join(settings)}</m:{name}Pr>"


def _run(text: str, look: str = "") -> str:
    return f'<m:r>{look}{_FONT}<m:t xml:space="preserve">{escaped(text)}</m:t></m:r>'


def _nodes(row: Row, depth: int = 0) -> str:
    # Word shows a dotted box for an empty place, and LibreOffice an error for a missing operand.
    nothing = _run(ZERO_WIDTH, _PROSE)
    written, at = [], 0
    while at < len(row):
        node, kind = row[at], kind_of(row[at])
        if kind in _OPERATORS[:2] and (at == 0 or kind_of(row[at - 1]) in _OPERATORS):
            written.append(nothing)
        at += 1
        if kind == "large":
            end = _end_of_term(row, at) if depth < _MOST_NESTED else at
            written.append(_sum(node, _part("e", row[at:end], depth + 1)))
            at = end
        elif kind == "function" and at < len(row) and _is_argument(row[at]):
            written.append(f"<m:func>{_part('fName', (node,))}{_part('e', (row[at],))}</m:func>")
            at += 1
        else:
            written.append(_node(node))
    if row and kind_of(row[-1]) in _OPERATORS:
        written.append(nothing)
    return "".join(written) or nothing


def _is_argument(node: Node) -> bool:
    return kind_of(node) in (None, "number", "letter", "word") and not isinstance(node, Space)


def _end_of_term(row: Row, start: int) -> int:
    for at in range(start, len(row)):
        node = row[at]
        gap = isinstance(node, Space) and node.em >= 1
        if gap or node in _BETWEEN_TERMS or kind_of(node) in ("relation", "punctuation", "close"):
            return at
    return len(row)


def _sum(node: Node, term: str) -> str:
    scripts = node if isinstance(node, Scripts) else Scripts(node)
    if not isinstance(scripts.base, Atom):
        return _node(node) + term.removeprefix("<m:e>").removesuffix("</m:e>")
    settings = _set(
        "nary",
        chr=scripts.base.text,
        limLoc="undOvr" if scripts.limits else "subSup",
        subHide=int(not scripts.below),
        supHide=int(not scripts.above),
    )
    limits = _optional("sub", scripts.below) + _optional("sup", scripts.above)
    return f"<m:nary>{settings}{limits}{term}</m:nary>"


def _optional(name: str, row: Row) -> str:
    return _part(name, row) if row else f"<m:{name}/>"


def _node(node: Node) -> str:
    match node:
        case Atom():
            return _atom(node)
        case Space(em):
            return _run("\u2003" * int(em) or "\u2009", _PROSE) if em > 0 else ""
        case Ratio(top, bottom, _, rule):
            settings = "" if rule else _set("f", type="noBar")
            return f"<m:f>{settings}{_part('num', top)}{_part('den', bottom)}</m:f>"
        case Root(body, index):
            settings = _set("rad", degHide=int(not index))
            return f"<m:rad>{settings}{_optional('deg', index)}{_part('e', body)}</m:rad>"
        case Scripts():
            return _scripts(node)
        case Accent("overline", body):
            return f"<m:bar>{_set('bar', pos='top')}{_part('e', body)}</m:bar>"
        case Accent(name, body):
            mark = COMBINING["overline" if name == "bar" else name]  # as Word's own bar is
            return f"<m:acc>{_set('acc', chr=mark)}{_part('e', body)}</m:acc>"
        case Group(body, "", ""):
            return _nodes(body)
        case Group(body, left, right):
            return f"<m:d>{_set('d', begChr=left, endChr=right)}{_part('e', body)}</m:d>"
        case Array():
            return _grid(node)


@lru_cache(maxsize=4096)
def _atom(atom: Atom) -> str:
    text = curly(styled(atom))  # LibreOffice drops straight quotation marks
    if atom.kind == "letter":
        return _run(text, _UPRIGHT if atom.font else "")
    # LibreOffice slants all else, and would read a lone bracket or a % as its own syntax.
    prose = atom.kind in ("word", "text", "function", "open", "close") or text.isalpha()
    spaced = f" {text} " if prose and atom.kind == "binary" else text
    return _run(spaced, _PROSE if prose else _UPRIGHT)


def _scripts(node: Scripts) -> str:
    written = _nodes((node.base,)) if isinstance(node.base, Group) else _node(node.base)
    if node.limits:
        for name, limit in (("limLow", node.below), ("limUpp", node.above)):
            if limit:
                written = f"<m:{name}><m:e>{written}</m:e>{_part('lim', limit)}</m:{name}>"
        return written
    scripts = {name: row for name, row in (("sub", node.below), ("sup", node.above)) if row}
    if not scripts:
        return written
    if kind_of(node) in _OPERATORS and isinstance(node.base, Atom):
        written = _run(node.base.text, _PROSE)
    name = "s" + "".join(map(str.title, scripts))
    return (
        f"<m:{name}><m:e>{written}</m:e>{''.join(map(_part, scripts, scripts.values()))}</m:{name}>"
    )


def _grid(grid: Array) -> str:
    sides = {"matrix": ("center",), "cases": ("left",), "aligned": ("right", "left")}[grid.layout]
    columns = "".join(
        f"<m:mc>{_set('mc', count=1, mcJc=sides[column % len(sides)])}</m:mc>"
        for column in range(len(grid.rows[0]))
    )
    close = '<m:cGpRule m:val="3"/><m:cGp m:val="0"/>' if grid.layout == "aligned" else ""
    rows = "".join(f"<m:mr>{''.join(_part('e', c) for c in row)}</m:mr>" for row in grid.rows)
    return f"<m:m><m:mPr>{close}<m:mcs>{columns}</m:mcs></m:mPr>{rows}</m:m>"
