"""Arguments for the layouts in assets/, which several of them share."""

from collections.abc import Iterable

from qbank.render.maths.typst import quoted
from qbank.render.paper.outline import TitleLine
from qbank.render.paper.paper import LabelledPart, Options
from qbank.render.paper.positions import BUBBLE_RADIUS
from qbank.render.pdf.typeset import inline_typst, to_typst


def flag(value: bool) -> str:
    return "true" if value else "false"


def array(values: Iterable[str]) -> str:
    """An array of values that are already Typst."""
    return f"({''.join(f'{value},' for value in values)})"


def strings(texts: Iterable[str]) -> str:
    return array(map(quoted, texts))


def prompt(item: LabelledPart) -> str:
    return f"[{inline_typst(item.part.prompt)}]" if item.part.prompt else "none"


def title(line: TitleLine) -> str:
    texts = ",".join(map(quoted, (line.name, line.title, line.marks)))
    return f"#question({texts},{strings(line.tags)},{flag(line.is_sub)})"


def options(pairs: Options, columns: int = 1) -> str:
    listed = (f"({quoted(letter)},[{inline_typst(text)}])" for letter, text in pairs)
    return f"options({columns},{','.join(listed)})"


def kept(text: str, choices: Options, held: bool, columns: int = 1) -> str:
    """A question's text and options, on one page with what follows them if they can be."""
    listed = f"#{options(choices, columns)}" if choices else ""
    return f"#kept({flag(held)})[{to_typst(text)}{listed}]"


def box(item: LabelledPart, width: float, scale: float = 1) -> str:
    """A part's box: its label, its width, its height and what is printed in it."""
    shape, height, inside = item.box, item.box.height * scale, "none"
    each = ",".join(f"({quoted(text)},{x}mm,{y}mm)" for text, x, y in shape.centres(width, height))
    if shape.headed:
        inside = f"headed-bubbles({BUBBLE_RADIUS}mm,{len(shape.bubbles)},{each})"
    elif shape.bubbles:
        inside = f"bubbles({BUBBLE_RADIUS}mm,{each})"
    return f"({quoted(item.label)},{width}mm,{height}mm,{inside})"
