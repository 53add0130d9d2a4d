"""Reading LaTeX. Only the commands named here and in `symbols` are accepted."""

import re
from typing import Any, NoReturn

from msgspec.structs import replace

from qbank.errors import TemplateError, did_you_mean
from qbank.render.maths.rows import RowBuilder, in_font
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
    kind_of,
    with_minus,
)

MAX_DEPTH = 32
MAX_LENGTH = 10_000

_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|\.?[0-9]+(?:(?:\.|\{,\})[0-9]+)*|:=|\S|\Z)", re.S)
_RATIOS: dict[str, Any] = {r"\frac": "", r"\dfrac": "display", r"\tfrac": "inline"}
_ACCENTS: dict[str, Any] = {
    **{"\\" + name: name for name in ("bar", "overline", "hat", "tilde", "vec", "dot")},
    r"\widehat": "hat",
    r"\widetilde": "tilde",
}
_FONTS = {
    **dict.fromkeys((r"\mathrm", r"\mathsf", r"\mathtt"), "upright"),
    **dict.fromkeys((r"\boldsymbol", r"\bm"), "bold italic"),
    r"\mathbf": "bold",
    r"\mathbb": "double-struck",
    r"\mathcal": "script",
    r"\mathit": "",
}
_TEXTS = (r"\text", r"\textrm", r"\textit", r"\texttt", r"\textbf", r"\mbox")
# Sizes follow from the content and from where the formula stands.
_IGNORED = {r"\displaystyle", r"\textstyle", r"\limits", r"\nolimits", r"\middle"} | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")
}
_ENVIRONMENTS: dict[str, tuple[Any, str, str]] = {
    "matrix": ("matrix", "", ""),
    "bmatrix": ("matrix", "[", "]"),
    "pmatrix": ("matrix", "(", ")"),
    "vmatrix": ("matrix", "|", "|"),
    "cases": ("cases", "{", ""),
    "aligned": ("aligned", "", ""),
}
_STRAYS = {
    "}": "a } has no { before it",
    r"\right": r"\right has no \left before it",
    r"\end": r"\end has no \begin before it",
    "&": r"& belongs inside \begin{aligned} or a matrix; write \& for the sign itself",
    "\\\\": r"\\ belongs inside \begin{aligned} or a matrix",
}
_OTHERS = (r"\sqrt", r"\binom", r"\operatorname", r"\left", r"\right", r"\begin", r"\end")


def parse_latex(latex: str) -> Row:
    reader = _Reader(latex)
    if len(latex) > MAX_LENGTH:
        reader.fail(f"there are over {MAX_LENGTH:,} characters, which is the limit")
    return reader.row("")


class _Reader:
    def __init__(self, latex: str) -> None:
        self.latex = latex
        self.at = 0
        self.depth = 0

    def fail(self, cause: str, hint: str = "") -> NoReturn:
        shown = self.latex.strip()
        if len(shown) > 300:
            shown = f"{shown[:300]}…"
        raise TemplateError(f"In the formula ${shown}$, {cause}.{hint}")

    def peek(self) -> str:
        found = _TOKEN.match(self.latex, self.at)
        return found[1] if found else ""

    def take(self) -> str:
        token = self.peek()
        self.at = self.latex.index(token, self.at) + len(token)
        return token

    def row(self, *ends: str) -> Row:
        """Read a row up to one of `ends`, which is left unread. The last of `ends` is required."""
        row = RowBuilder()
        while (token := self.peek()) not in ends:
            if not token or token in _STRAYS:
                self.fail(f"a closing {ends[-1]} is missing" if ends[-1] else _STRAYS[token])
            self.take()
            if token in ("_", "^", "'"):
                row.add(self.scripted(row.pop(), token))
            elif token not in _IGNORED:
                row.add(self.node(token))
        return row.finished()

    def closed_by(self, end: str) -> Row:
        row = self.row(end)
        self.take()
        return row

    def argument(self, command: str) -> Row:
        token = self.peek()
        if token in ("", "^", "_", "(", "[", "=") or token in _STRAYS:
            self.fail(f"{command} needs something in braces after it")
        if token[0].isdigit():  # x^23 is x squared, then 3
            self.at = self.latex.index(token, self.at) + 1
            return (Atom(token[0], "number"),)
        node = self.node(self.take())
        return node.body if token == "{" and isinstance(node, Group) else (node,)

    def verbatim(self, command: str) -> str:
        if self.take() != "{":
            self.fail(f"{command} needs something in braces after it")
        start, depth = self.at, 1
        while depth:
            if not (token := self.take()):
                self.fail("a closing } is missing")
            depth += (token == "{") - (token == "}")
        return re.sub(r"\\[A-Za-z]+|\\.|[{}~]|\s+", self.in_text, self.latex[start : self.at - 1])

    def in_text(self, found: re.Match[str]) -> str:
        token = found[0]
        if token[1:].isalpha():
            self.fail(f"{token} cannot stand inside text", " Close the text's braces before it.")
        if token in ("{", "}"):
            return ""
        return token[1] if token[0] == "\\" and token[1] not in ",;:!" else " "

    def scripted(self, base: Node, token: str) -> Scripts:
        if not isinstance(base, Scripts):
            named = isinstance(base, Atom) and base.text in WITH_LIMITS
            large = kind_of(base) == "large" and base != SYMBOLS[r"\int"]
            base = Scripts(base, limits=named or large)
        prime = SYMBOLS[r"\prime"]
        script = (prime,) if token == "'" else self.argument(token)
        if base.below if token == "_" else set(base.above) - {prime}:
            self.fail(f"{token} comes twice on one symbol", " Group them with braces.")
        if token == "_":
            return replace(base, below=script)
        return replace(base, above=base.above + script)

    def node(self, token: str) -> Node:
        if token in SYMBOLS:
            return SYMBOLS[token]
        if token[-1] in "0123456789" and token[0] != "\\":
            return Atom(token.replace("{,}", ","), "number")
        if token != "{" and token[0] != "\\":
            return Atom(token, "letter" if token.isalpha() else "word")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.fail(f"groups are nested more than {MAX_DEPTH} deep")
        node = Group(self.closed_by("}")) if token == "{" else self.command(token)
        self.depth -= 1
        return node

    def command(self, name: str) -> Node:
        if name in _RATIOS:
            return Ratio(self.argument(name), self.argument(name), _RATIOS[name])
        if name in _ACCENTS:
            return Accent(_ACCENTS[name], self.argument(name))
        if name in _FONTS:
            body = in_font(self.argument(name), _FONTS[name])
            return body[0] if len(body) == 1 else Group(body)
        if name in _TEXTS:
            return Atom(with_minus(self.verbatim(name)), "text", "bold" if "bf" in name else "")
        match name:
            case r"\operatorname":
                if self.peek() == "*":
                    self.take()
                return Atom(with_minus(self.verbatim(name)), "function")
            case r"\binom":
                choice = Ratio(self.argument(name), self.argument(name), rule=False)
                return Group((choice,), "(", ")")
            case r"\sqrt":
                index = self.closed_by("]") if self.peek() == "[" and self.take() else ()
                return Root(self.argument(name), index)
            case r"\left":
                left = self.bracket(name)
                return Group(self.closed_by(r"\right"), left, self.bracket(r"\right"))
            case r"\begin":
                return self.environment()
        if not name[1:].isspace():
            known = [*SYMBOLS, *_RATIOS, *_ACCENTS, *_FONTS, *_TEXTS, *_OTHERS]
            self.fail(f"{name} is not a command that qbank knows", did_you_mean(name, known))
        return SYMBOLS["~"]

    def bracket(self, command: str) -> str:
        if self.peek().startswith("."):
            self.at = self.latex.index(".", self.at) + 1
            return ""
        symbol = SYMBOLS.get(self.take())
        if not isinstance(symbol, Atom) or symbol.text not in "()[]{}⟨⟩⌊⌋⌈⌉|‖":
            self.fail(f"{command} needs a bracket after it, or a full stop for none")
        return symbol.text

    def environment(self) -> Node:
        name = self.verbatim(r"\begin")
        if name not in _ENVIRONMENTS:
            self.fail(f"'{name}' is not one of {', '.join(_ENVIRONMENTS)}")
        layout, left, right = _ENVIRONMENTS[name]
        rows: list[list[Row]] = [[]]
        while True:
            rows[-1].append(self.row("&", "\\\\", r"\end"))
            if (end := self.take()) == r"\end":
                break
            if end != "&":
                rows.append([])
        if self.verbatim(r"\end") != name:
            self.fail(rf"\begin{{{name}}} must be closed by \end{{{name}}}")
        if len(rows) > 1 and rows[-1] == [()]:
            rows.pop()
        columns = max(map(len, rows))
        grid = Array(tuple((*row, *[()] * (columns - len(row))) for row in rows), layout)
        return Group((grid,), left, right) if left else grid
