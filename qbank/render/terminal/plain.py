"""A line of Markdown as plain text. Issuing and marking need only this, and so never load rich."""

from functools import lru_cache

from qbank.errors import printable
from qbank.render.document.markdown import parse_inline
from qbank.render.document.model import Code, Emphasis, Inline, LineBreak, Maths, Text
from qbank.render.maths.text import to_text


@lru_cache(maxsize=4096)
def to_plain(markdown: str) -> str:
    """One line of Markdown as one line of text."""
    return " ".join("".join(map(_plain, parse_inline(markdown))).split())


def _plain(inline: Inline) -> str:
    match inline:
        case Text(words) | Code(words):
            return printable(words)
        case Maths(row):
            return printable(to_text(row))
        case Emphasis(_, inside):
            return "".join(map(_plain, inside))
        case LineBreak():
            return " "
