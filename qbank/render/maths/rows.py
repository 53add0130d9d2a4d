"""What LaTeX leaves unsaid: which brackets pair up, and which minus signs are not subtractions."""

from typing import Any

from msgspec.structs import replace

from qbank.render.maths.tree import Accent, Atom, Group, Node, Row, Scripts, Space, kind_of

_BARS = ("|", "‖")
_OPERATORS = ("binary", "relation", "sign", "open", "punctuation", "large", "function")
_DEEPEST = 6
"""Brackets nested deeper stay unpaired, which keeps the tree shallow."""


class RowBuilder:
    def __init__(self) -> None:
        # The row so far, then what follows each bracket that is still open, with that bracket.
        self.levels: list[list[Node]] = [[]]

    def add(self, node: Node) -> None:
        level = self.levels[-1]
        if isinstance(node, Atom):
            if node.text in _BARS and node.kind == "word":
                closes = self._opener() == node.text and not self._expects_operand()
                node = Atom(node.text, "close" if closes else "open")
            if node.kind == "open" and len(self.levels) < _DEEPEST:
                self.levels.append([node])
                return
            if node.kind == "close":
                self._close(node)
                return
            if node.kind == "binary" and node.text in "+−±∓∗" and self._expects_operand():
                node = Atom(node.text, "sign")
            elif node.kind == "number" and level[-1:] == [Atom("−", "sign")]:
                level.pop()
                node = Atom("−" + node.text, "number")
        level.append(node)

    def pop(self) -> Node:
        """The last thing added, to put scripts on."""
        if self._opener() and len(self.levels[-1]) == 1:
            self._abandon()
        return self.levels[-1].pop() if self.levels[-1] else Group(())

    def finished(self) -> Row:
        while self._opener():
            self._abandon()
        return tuple(self.levels[0])

    def _opener(self) -> str:
        first = self.levels[-1][0] if len(self.levels) > 1 else None
        return first.text if isinstance(first, Atom) else ""

    def _expects_operand(self) -> bool:
        level = self.levels[-1]
        last = next((node for node in reversed(level) if not isinstance(node, Space)), None)
        return kind_of(last) in _OPERATORS if last else not level

    def _close(self, bracket: Atom) -> None:
        while self._opener() in _BARS and self._opener() != bracket.text:
            self._abandon()
        closed: Node = bracket
        if left := self._opener():
            closed = Group(tuple(self.levels.pop()[1:]), left, bracket.text)
        self.levels[-1].append(closed)

    def _abandon(self) -> None:
        """A bracket that nothing closes is an ordinary symbol, as the bar is in P(a|b)."""
        opener, level = self._opener(), self.levels.pop()
        self.levels[-1] += [Atom(opener, "word"), *level[1:]] if opener in _BARS else level


def in_font(row: Row, font: Any) -> Row:
    """The row in a `Font`, or "upright", which also joins letters into words."""
    nodes: list[Node] = []
    for node in row:
        if isinstance(node, Group | Accent):
            node = replace(node, body=in_font(node.body, font))
        elif isinstance(node, Scripts):
            node = replace(node, base=in_font((node.base,), font)[0])
        elif isinstance(node, Atom) and font != "upright":
            if node.kind in ("letter", "word", "number"):
                slanted = font == "bold italic" and node.kind != "letter"
                node = Atom(node.text, node.kind, "bold" if slanted else font)
        elif isinstance(node, Atom) and node.kind == "letter":
            last = nodes[-1] if nodes else None
            node = Atom(node.text, "word")
            if isinstance(last, Atom) and last.kind == "word" and last.text.isalpha():
                nodes.pop()
                node = Atom(last.text + node.text, "word")
        nodes.append(node)
    return tuple(nodes)
