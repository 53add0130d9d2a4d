"""Reading Markdown into the document model. HTML, links and images in it are only text."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import msgspec

from qbank.errors import TemplateError
from qbank.questions.text.figure import Figure
from qbank.render.document.model import (
    Block,
    Blocks,
    Code,
    Divider,
    Emphasis,
    Equation,
    Inline,
    Inlines,
    Items,
    LineBreak,
    Listing,
    Maths,
    Paragraph,
    Quote,
    Text,
    Title,
)
from qbank.render.document.tables import table_of
from qbank.render.maths.latex import parse_latex
from qbank.render.maths.tree import Atom, with_minus

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_PRICE = re.compile(r"\$[0-9][^$]*+(?:(?<=[\s(])\$|\$[0-9]|\Z)")
_TABLE_LINE = re.compile(r"^ *\|.*\$.*", re.M)
_FORMULA = re.compile(r"(?<![\\0-9])\$(?!\s|\| )(?:[^$|]|(?<! )\||\|(?! ))++(?<![\s\\])\$(?![0-9])")
_DEEPEST = 20
MOST_COLUMNS = 100
_BARS = {"|": r"\vert ", r"\|": r"\Vert "}


def parse(markdown: str) -> Blocks:
    return _blocks(iter(_parser().parse(_TABLE_LINE.sub(_without_bars, markdown))))


@lru_cache(maxsize=1024)  # Prompts, advice and the cells of tables recur in every variant.
def parse_inline(markdown: str) -> Inlines:
    return _inlines(iter(_parser().parseInline(markdown)[0].children or ()))


def parse_figure(json: str) -> Figure:
    try:
        return msgspec.json.decode(json, type=Figure)
    except (msgspec.DecodeError, RecursionError) as error:
        raise TemplateError(f"A figure could not be read ({error}). Use figure(...).") from error


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    # Indented code is left out too: in a template, indentation is there for Jinja's sake.
    unwanted = ["html_block", "html_inline", "link", "image", "autolink", "reference", "code"]
    parser = MarkdownIt("commonmark").enable("table").disable(unwanted)
    dollarmath_plugin(
        parser, allow_labels=False, allow_digits=False, allow_blank_lines=False, double_inline=True
    )
    parser.inline.ruler.before("math_inline", "price", _price)
    return parser


def _price(state: "StateInline", silent: bool) -> bool:
    """Take a price's dollar sign as text, as in "costs $5, where $x$ is"."""
    if not _PRICE.match(state.src, state.pos):
        return False
    state.pending += "" if silent else "$"
    state.pos += 1
    return True


def _without_bars(line: re.Match[str]) -> str:
    """A table's line with the bars of $|x|$ respelt, so that they do not divide cells."""
    return _FORMULA.sub(lambda maths: re.sub(r"\\?\|", lambda b: _BARS[b[0]], maths[0]), line[0])


def _blocks(tokens: Iterator["Token"]) -> Blocks:
    """The blocks up to the token that closes their container."""
    blocks: list[Block] = []
    for token in tokens:
        match token.type:
            case "paragraph_open":
                blocks += _paragraphs(_content(tokens))
            case "heading_open":
                blocks.append(Title(int(token.tag[1]), _inlines(iter(_content(tokens)))))
            case "math_block":
                blocks.append(Equation(parse_latex(token.content), centred=True))
            case "fence" if token.info.strip() == "figure":
                blocks.append(parse_figure(token.content))
            case "fence":
                blocks.append(Listing(token.content.rstrip("\n")))
            case "blockquote_open":
                blocks.append(Quote(_blocks(tokens)))
            case "bullet_list_open" | "ordered_list_open":
                items = []
                while next(tokens).nesting == 1:
                    items.append(_blocks(tokens))
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                blocks.append(Items(tuple(items), start))
            case "table_open":
                blocks.append(_table(tokens))
            case "hr":
                blocks.append(Divider())
            case _:
                break
    return tuple(blocks)


def _content(tokens: Iterator["Token"]) -> list["Token"]:
    inline, _closing = next(tokens), next(tokens)
    return inline.children or []


def _paragraphs(tokens: list["Token"]) -> Iterator[Block]:
    """A paragraph, parted where display mathematics stands in it."""
    start = 0
    for position, token in enumerate(tokens):
        if token.type == "math_inline_double" and token.level == 0:
            yield from _paragraph(_inlines(iter(tokens[start:position])))
            yield Equation(parse_latex(token.content), centred=True)
            start = position + 1
    yield from _paragraph(_inlines(iter(tokens[start:])))


def _paragraph(content: Inlines) -> Iterator[Block]:
    solid = [each for each in content if not isinstance(each, Text) or each.text.strip()]
    stop: tuple[Atom, ...] = ()
    if len(solid) > 1 and solid[-1] == Text("."):
        solid, stop = solid[:-1], (Atom(".", "word"),)
    match solid:
        case [Maths(row)]:
            yield Equation(row + stop)
        case [Emphasis("strong") as lead, Maths(row)]:
            yield Equation(row + stop, (lead,))
        case [_, *_]:
            yield Paragraph(content)


def _inlines(tokens: Iterator["Token"]) -> Inlines:
    content: list[Inline] = []
    for token in tokens:
        match token.type:
            case "text" if token.content:
                content.append(Text(token.content.replace("\n", " ")))
            case "softbreak":
                content.append(Text(" "))
            case "hardbreak":
                content.append(LineBreak())
            case "code_inline":
                content.append(Code(token.content))
            case "math_inline" | "math_inline_double":
                content.append(Maths(parse_latex(token.content)))
            case "strong_open" | "em_open" if token.level > _DEEPEST:
                raise TemplateError(f"Emphasis is nested more than {_DEEPEST} deep. Use fewer *s.")
            case "strong_open":
                content.append(Emphasis("strong", _inlines(tokens)))
            case "em_open":
                content.append(Emphasis("em", _inlines(tokens)))
            case "strong_close" | "em_close":
                break
    runs = groupby(content, key=lambda each: isinstance(each, Text))
    return tuple(each for prose, run in runs for each in (_as_one(run) if prose else run))


def _as_one(texts: Iterator[Any]) -> list[Text]:
    return [Text(with_minus("".join(each.text for each in texts)))]


def _table(tokens: Iterator["Token"]) -> Block:
    cells: list[str] = []
    aligns: list[Any] = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "th_open":
            aligns.append(str(token.attrs.get("style", "")).removeprefix("text-align:") or None)
        elif token.type == "inline":
            cells.append(token.content)
    if len(aligns) > MOST_COLUMNS:
        raise TemplateError(f"A table has over {MOST_COLUMNS} columns, which is the limit.")
    return table_of(cells, tuple(aligns), parse_inline)
