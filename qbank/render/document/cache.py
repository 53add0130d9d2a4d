"""Converting many variants of one text quickly.

Variants differ in little but their numbers. So each block is converted once with stand-ins for its
numbers, and the real ones are put into the result. That is sound only while a writer's output does
not depend on a number's digits; a figure does, and is drawn afresh each time. A table
depends on their lengths, so it has a cache of its own in `tables`.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from qbank.errors import TemplateError
from qbank.questions.text.figure import Figure
from qbank.render.document.markdown import parse, parse_figure, parse_inline
from qbank.render.document.model import Blocks, Inlines
from qbank.render.document.tables import Align, Table, table_of

# The search is quickest if the pattern opens with a plain set, so all else looks back from there.
_NUMBER = re.compile(
    r"""([-0-9]
    (?: # A minus goes with its number only where it cannot be a subtraction.
        (?<=-) (?: (?<=[({].) | (?<==[ ].) | (?<=approx[ ].) | (?<=[ ]&[ ].) | (?<=[ ]\\\\[ ].) )
        [0-9]
      | # Digits in a name stay, and so do those that may number a list.
        (?<!-) (?<![\w^.#\\].) (?! (?<=\n.) [0-9.]*[.)](?!\S) )
    )
    [0-9]* (?:\.[0-9]+)? )""",
    re.VERBOSE,
)
_MARK = "90817"
_STAND_IN = re.compile(_MARK + r"([0-9]{4})")
_MOST_NUMBERS = 10_000
# Code, a table's rule, and a list numbered by a stand-in.
_DIGITS_MATTER = re.compile(
    rf"`|~~~|^[ \t>|:-]*-[ \t|:]*$|^[-+*> \t0-9.)]*{_MARK}[0-9]{{4}}[.)](?!\S)", re.M
)
_DIGITS_MATTER_INLINE = re.compile("`")

_GAP = re.compile(r"(\n\n+)(?=\S)")
_ITEM = re.compile(r"(?:[-+*]|[0-9]+[.)])(?!\S)")
_HAS_ITEM = re.compile(r"^ {0,3}" + _ITEM.pattern, re.M)
_FIGURE = re.compile(r"```figure\n([^\n`]+)\n```\s*")
_RULE = re.compile(r"\|(?: *:?-+:? *\|)+")
_MAYBE_DISPLAY = re.compile(r"```|~~~|!\[|.*\n[ \t|:-]+$", re.M)
_ALIGNS: dict[tuple[bool, bool], Align | None] = {
    (False, False): None,
    (True, False): "left",
    (False, True): "right",
    (True, True): "center",
}


class Converter:
    """A cached converter from Markdown to one output, given that output's three writers."""

    def __init__(
        self,
        blocks: Callable[[Blocks], str],
        inlines: Callable[[Inlines], str],
        table: Callable[[Table[str]], str],
        lead_in: Callable[[Blocks], str] | None = None,
    ) -> None:
        """`lead_in` takes the place of `blocks` for the text just before a table or a figure."""
        self._blocks, self._table = blocks, table
        self._prose = _cached_without_numbers(lambda text: blocks(parse(text)), _DIGITS_MATTER)
        self._lead_in = self._prose
        if lead_in:
            self._lead_in = _cached_without_numbers(
                lambda text: lead_in(parse(text)), _DIGITS_MATTER
            )
        self.inline = _cached_without_numbers(
            lambda text: inlines(parse_inline(text)), _DIGITS_MATTER_INLINE
        )
        # A sheet's texts are converted for its page, its solutions and its feedback in turn.
        self.convert = lru_cache(maxsize=256)(self._convert)

    def _convert(self, markdown: str) -> str:
        chunks = list(chunks_of(markdown))
        return "".join(map(self._chunk, chunks, [*chunks[1:], ""]))

    def _chunk(self, text: str, following: str) -> str:
        opening = text[:1]
        if opening == "`" and (figure := _FIGURE.fullmatch(text)):
            return self._blocks((parse_figure(figure[1]),))
        if opening == "|" and (table := self._plain_table(text)):
            return self._table(table)
        if self._lead_in is not self._prose and _opens_with_display(following):
            return self._lead_in(text)
        return self._prose(text)

    def _plain_table(self, text: str) -> Table[str] | None:
        """The table, if it is regular enough to read by cutting its lines at their bars."""
        lines = text.rstrip("\n").split("\n")
        if len(lines) < 3 or not (aligns := _aligns(lines.pop(1))) or "\\|" in text:
            return None
        cells = []
        for line in lines:
            row = line[2:-2].split(" | ")
            if len(row) != len(aligns) or line[:2] != "| " or line[-2:] != " |":
                return None
            cells += row
        if text.count("|") != (len(lines) + 1) * (len(aligns) + 1):
            return None
        return table_of([*map(str.strip, cells)], aligns, self.inline)


@lru_cache(maxsize=256)
def _aligns(rule: str) -> tuple[Align | None, ...]:
    """Each column's alignment, or nothing if the line is not the rule under a table's header."""
    if not _RULE.fullmatch(rule):
        return ()
    cells = map(str.strip, rule.split("|")[1:-1])
    return tuple(_ALIGNS[cell[0] == ":", cell[-1] == ":"] for cell in cells)


def _opens_with_display(text: str) -> bool:
    """Whether the text begins with a table or a figure. It is parsed only if that is in doubt."""
    header, rule, *_ = (*text.split("\n", 2), "")
    regular = header.startswith("| ") and header.endswith(" |") and "\\|" not in header
    if regular and _aligns(rule) and header.count("|") == rule.count("|"):
        return True
    if _FIGURE.fullmatch(text):
        return True
    if not _MAYBE_DISPLAY.match(text):
        return False
    try:
        return any(isinstance(block, Table | Figure) for block in parse(text)[:1])
    except TemplateError:
        return False  # Converting this text raises it again.


def chunks_of(markdown: str) -> Iterator[str]:
    """The text cut at each blank line that no list or code block continues past."""
    parts = _GAP.split(markdown)
    chunk = ""
    for position in range(0, len(parts), 2):
        part = parts[position]
        if chunk and _ITEM.match(part) and _HAS_ITEM.search(chunk):
            part = chunk + parts[position - 1] + part
        elif chunk:
            yield chunk
        may_be_fenced = "`" in part or "~" in part  # One character is far quicker to look for.
        if may_be_fenced and ("```" in part or "~~~" in part) and not _FIGURE.fullmatch(part):
            yield part + "".join(parts[position + 1 :])
            return
        chunk = part
    yield chunk


def _cached_without_numbers(
    convert: Callable[[str], str], digits_matter: re.Pattern[str]
) -> Callable[[str], str]:
    @lru_cache(maxsize=8192)
    def form(*words: str) -> tuple[list[str], list[int]] | None:
        """The output's pieces and its numbers' order, or None if they cannot be put back."""
        slots = range(len(words) - 1)
        pattern = "".join(f"{words[slot]}{_MARK}{slot:04}" for slot in slots) + words[-1]
        if len(words) > _MOST_NUMBERS or _MARK in "".join(words) or digits_matter.search(pattern):
            return None
        try:
            output = convert(pattern)
        except TemplateError:
            return None  # The real text raises it again, quoting the real formula.
        pieces = _STAND_IN.split(output)
        order = [*map(int, pieces[1::2])]
        return (pieces, order) if sorted(order) == list(slots) else None

    @lru_cache(maxsize=2048)
    def converted(text: str) -> str:
        parts = _NUMBER.split(text)
        shape = form(*parts[::2])
        if shape is None:
            return convert(text)
        pieces = shape[0].copy()
        numbers = " ".join(parts[1::2]).replace("-", "−").split()
        pieces[1::2] = map(numbers.__getitem__, shape[1])
        return "".join(pieces)

    return converted
