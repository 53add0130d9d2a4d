"""Formulas as Unicode text, bracketed so that they can be read in only one way."""

import re
import unicodedata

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

_RAISED = dict(zip("0123456789+−()diknp⊤T′∗∘", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵈⁱᵏⁿᵖᵀᵀ′*°", strict=True))
_LOWERED = dict(zip("0123456789+−=ijknt", "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₙₜ", strict=True))
# Terminal fonts often lack the mathematical forms of these.
_COMMON = str.maketrans({"⋅": "·", "∣": "|", "∗": "*", "∼": "~", "ϵ": "ε", "ϕ": "φ", "≔": ":="})
_TALL = {"[": "⎡⎢⎣", "]": "⎤⎥⎦", "(": "⎛⎜⎝", ")": "⎞⎟⎠", "{": "⎧⎪⎩", "|": "│││"}
_GAP = "\u2003"
"""Stands for the spaces of a \\quad, which part two formulas and so must outlast the tidying."""
_COMMON[ord(_GAP)] = " "
_BETWEEN = ("binary", "relation", "punctuation")


def to_text(row: Row) -> str:
    """The formula on one line. A matrix reads [1, 2; 3, 4]."""
    text = re.sub(" {2,}", " ", "".join(_spaced(row))).strip()
    return re.sub(f" ?({_GAP}+) ?", r"\1", text).translate(_COMMON)


def to_lines(row: Row) -> list[str]:
    """The formula as lines of text, with each matrix laid out in rows."""
    if not any(map(_grid_in, row)):
        return [to_text(row)]
    blocks = [
        _grid_lines(*grid) if (grid := _grid_in(node)) else [text.translate(_COMMON)]
        for node, text in zip(row, _spaced(row), strict=True)
    ]
    if len(blocks[0]) == 1:
        blocks[0] = [blocks[0][0].lstrip()]
    return side_by_side(blocks)


def side_by_side(blocks: list[list[str]]) -> list[str]:
    """Blocks of lines joined across, about their middle lines."""
    height = max(map(len, blocks))
    lines = [""] * height
    for block in blocks:
        above = (height - 1) // 2 - (len(block) - 1) // 2
        filled = [""] * above + block + [""] * (height - len(block) - above)
        widest = max(map(columns, block))
        lines = [line + _left(text, widest) for line, text in zip(lines, filled, strict=True)]
    return lines


def columns(text: str) -> int:
    return sum(not unicodedata.combining(character) for character in text)


def _left(text: str, width: int) -> str:
    return text + " " * (width - columns(text))


def _spaced(row: Row) -> list[str]:
    """Each node's text, with the spaces and brackets that its neighbours call for."""
    solid = [node for node in row if not isinstance(node, Space)]
    neighbours = zip((None, *solid), (*solid[1:], None), strict=False)
    written = []
    for node in row:
        if isinstance(node, Space):
            written.append(_GAP * (2 * int(node.em)) or (" " if node.em > 0 else ""))
            continue
        before, after = next(neighbours)
        text, kind = _node(node), kind_of(node)
        bound = _binds(before, left=True) or _binds(after, left=False)
        two_signs = before is not None and kind_of(before) in ("binary", "sign") and text[:1] == "−"
        if _is_fraction(node) and (bound or two_signs):
            text = f"({text})"
        if kind in ("binary", "relation"):
            text = f" {text} "
        elif kind == "punctuation":
            text += " "
        elif kind in ("function", "large"):
            gap = "" if kind == "function" and _opens(after) else " "
            space = " " if before is not None and kind_of(before) != "sign" else ""
            text = space + text + gap
        elif _runs_on(node, text, after):
            text += " "
        written.append(text)
    return written


def _opens(node: Node | None) -> bool:
    if isinstance(node, Group):
        return bool(node.left)
    return node is not None and kind_of(node) == "open"


def _runs_on(node: Node, text: str, after: Node | None) -> bool:
    """Whether what follows would be read as more of this node's script, root or number."""
    if after is None or kind_of(after) in (*_BETWEEN, "close"):
        return False
    if isinstance(node, Scripts):
        return bool(re.search(r"[_^][\w.]+$", text)) and not isinstance(after, Group)
    return isinstance(node, Root) or kind_of(node) == kind_of(after) == "number"


def _is_fraction(node: Node) -> bool:
    if isinstance(node, Group) and not node.left and len(node.body) == 1:
        return _is_fraction(node.body[0])
    return isinstance(node, Ratio) and node.rule


def _binds(neighbour: Node | None, *, left: bool) -> bool:
    if neighbour is None:
        return False
    loose = (*_BETWEEN, "text", "sign", "open") if left else (*_BETWEEN, "text", "close")
    return kind_of(neighbour) not in loose or neighbour == Atom("÷", "binary")


def _node(node: Node) -> str:
    match node:
        case Atom(text, kind, font):
            return styled(node) if font == "double-struck" and kind == "letter" else text
        case Space():
            return " "
        case Ratio(top, bottom, _, rule):
            if not rule:
                return f"{_unit(top)} choose {_unit(bottom)}"
            loose = any(kind_of(each) in (*_BETWEEN, "large") or _is_fraction(each) for each in top)
            return (
                f"({to_text(top)})/{_unit(bottom)}"
                if loose
                else f"{_unit(top, True)}/{_unit(bottom)}"
            )
        case Root(body, index):
            inside = f"({to_text(body)})" if isinstance(body and body[0], Scripts) else _unit(body)
            return f"{_script(index, _RAISED, '')}√{inside}"
        case Scripts(base, below, above):
            text = (
                f"({_node(base)})" if _is_fraction(base) or isinstance(base, Root) else _node(base)
            )
            return text + _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
        case Accent(name, body):
            text = to_text(body)
            if len(text) == 1 or name in ("bar", "overline"):
                return unicodedata.normalize("NFC", "".join(c + COMBINING[name] for c in text))
            return f"{name}({text})"
        case Group(body, left, right):
            return left + to_text(body) + ("}" if left == "{" and not right else right)
        case Array(rows, layout):
            gap = " " if layout == "aligned" else ", "
            return "; ".join(gap.join(to_text(cell).rstrip(",") for cell in row) for row in rows)


def _unit(row: Row, product: bool = False) -> str:
    """The row as one operand. Only above a fraction's line is a bare product safe."""
    if len(row) == 1 and isinstance(row[0], Group) and not row[0].left:
        return _unit(row[0].body, product)
    text = to_text(row)
    single = len(row) == 1 and not _is_fraction(row[0]) and not text.startswith("−")
    name = text.isalpha() and text.isupper()
    call = len(row) == 2 and kind_of(row[0]) in ("function", "word") and text.endswith(")")
    single = single and not (kind_of(row[0]) == "text" and " " in text)
    partial = len(row) == 2 and text.startswith("∂")
    bare = single or name or call or partial or (product and " " not in text)
    return text if bare else f"({text})"


def _script(row: Row, small: dict[str, str], mark: str) -> str:
    text = to_text(row)
    tight = text.replace(" ", "").replace("*", "∗")
    if all(character in small for character in tight):
        return "".join(small[character] for character in tight)
    word = re.fullmatch(r"\w+" if mark == "_" else r"[^\W\d]|[\d.]+", text)
    bracketed = len(row) == 1 and isinstance(row[0], Group) and row[0].left
    return mark + (text if word or bracketed else f"({text})")


def _grid_in(node: Node) -> tuple[Array, str, str] | None:
    match node:
        case Array():
            return node, "", ""
        case Group((Array() as grid,), left, right):
            return grid, left, right
    return None


def _grid_lines(grid: Array, left: str, right: str) -> list[str]:
    cells = [[to_text(cell) for cell in row] for row in grid.rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]

    def placed(column: int, text: str) -> str:
        if grid.layout == "cases" or (grid.layout == "aligned" and column % 2):
            return _left(text, widths[column])
        return " " * (widths[column] - columns(text)) + text

    gap = " " if grid.layout == "aligned" else "  "
    lines = [gap.join(map(placed, range(len(row)), row)) for row in cells]
    return side_by_side([_tall(left, len(lines)), lines, _tall(right, len(lines))])


def _tall(bracket: str, height: int) -> list[str]:
    if height == 1 or bracket not in _TALL:
        return [bracket] * height
    top, middle, bottom = tuple(_TALL[bracket])
    return [top, *[middle] * (height - 2), bottom]
