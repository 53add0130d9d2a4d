"""The one model of a text, from which every output is written."""

from typing import Literal, TypeAlias

from msgspec import Struct

from qbank.questions.text.figure import Figure
from qbank.render.document.tables import Table
from qbank.render.maths.tree import Row


class Text(Struct, frozen=True):
    text: str


class Code(Struct, frozen=True):
    text: str


class Maths(Struct, frozen=True):
    row: Row


class Emphasis(Struct, frozen=True):
    style: Literal["strong", "em"]
    content: "Inlines"


class LineBreak(Struct, frozen=True):
    pass


Inline: TypeAlias = Text | Code | Maths | Emphasis | LineBreak
Inlines: TypeAlias = tuple[Inline, ...]


class Paragraph(Struct, frozen=True):
    content: Inlines


class Title(Struct, frozen=True):
    level: int
    content: Inlines


class Equation(Struct, frozen=True):
    """A formula on its own line, at full size: a worked step, or centred display mathematics."""

    row: Row
    lead: Inlines = ()
    centred: bool = False


class Listing(Struct, frozen=True):
    text: str


class Items(Struct, frozen=True):
    items: tuple["Blocks", ...]
    start: int | None = None
    """The first item's number; without one, the items have bullets."""


class Quote(Struct, frozen=True):
    blocks: "Blocks"


class Divider(Struct, frozen=True):
    pass


Block: TypeAlias = (
    "Paragraph | Title | Equation | Listing | Items | Quote | Divider | Figure | Table[Inlines]"
)
Blocks: TypeAlias = tuple[Block, ...]
