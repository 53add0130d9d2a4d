"""Flashcards as Anki and Quizlet export them: a front and a back on each line."""

import re
from collections.abc import Iterator
from functools import partial

from qbank.authoring.importing.items import GAP, Blank, FoundItem, Item, Markup, Skip, Words

ANKI_HEADER = re.compile(
    r"#(separator|html|tags|columns|notetype|deck|if matches|\w+ column):(.*)\n", re.IGNORECASE
)
_SEPARATORS = {"tab": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "colon": ":", "space": " "}
_DELETION = re.compile(r"\{\{c[0-9]+::((?:(?!\{\{c[0-9]).)*?)(?:::([^{}]*))?\}\}(?!\})", re.DOTALL)
_SOUND = re.compile(r"\[sound:[^\[\]]*\]")


def read_cards(text: str) -> Iterator[FoundItem]:
    header: dict[str, str] = {}
    start, text = 0, text.lstrip(" ") + "\n"
    while line := ANKI_HEADER.match(text, start):
        header[line[1].lower()], start = line[2].strip(" ,;") or line[2], line.end()
    stated = header.get("separator", "").strip() or header.get("separator", "")[:1]
    separator = _SEPARATORS.get(stated.lower(), stated[:1]) or _separator(text[start:])
    # Without a header, only Anki's quoted fields can hold the separator.
    is_loose = not header and separator != "\t" and '"' not in text
    lines = filter(None, map(str.strip, text.split("\n")))
    is_quoted = bool(header) or all(line[0] == line[-1] == '"' for line in lines)
    for number, fields in _rows(text, start, separator, always_quoted=is_quoted):
        if is_loose and len(fields) > 2:
            fields = [fields[0], separator.join(fields[1:])]
        yield FoundItem(f"line {number}", fields[0], partial(_item, fields, header))


def _separator(text: str) -> str:
    """A tab if there is any, or else whichever of Quizlet's others most lines have."""
    if "\t" in text:
        return "\t"
    lines = text.split("\n")
    return max((" - ", ";", ","), key=lambda sign: sum(sign in line for line in lines))


def _rows(
    text: str, at: int, separator: str, *, always_quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line and fields. `csv` would lose the quotes of Quizlet, which escapes nothing."""
    end = rf"{re.escape(separator)}|\n"
    quoted, bare = re.compile(rf'"((?:[^"]|"")*+)"({end})'), re.compile(rf"([^\n]*?)({end})")
    line, row_start, fields = text.count("\n", 0, at) + 1, at, []
    while at < len(text):
        found = quoted.match(text, at)
        if found and (always_quoted or separator != "\t" or re.search('[\t\n"]', found[1])):
            fields.append(found[1].replace('""', '"'))
        else:
            found = bare.match(text, at)
            assert found  # The text ends with a line break.
            fields.append(found[1])
        at = found.end()
        if found[2] == "\n":
            if any(map(str.strip, fields)):
                yield line, fields
            line, row_start, fields = line + text.count("\n", row_start, at), at, []


def _item(fields: list[str], header: dict[str, str]) -> Item:
    roles = {column.strip(): name for name, column in header.items() if name.endswith(" column")}
    by_role = {roles.get(str(at)): text for at, text in enumerate(fields, 1)}
    sides = [text for at, text in enumerate(fields, 1) if str(at) not in roles] or [""]
    notes = []
    if any(map(_SOUND.search, sides)):
        sides = [_SOUND.sub("", side) for side in sides]
        notes.append("its sound is left out")
    if not header and any(map(str.strip, sides[2:])):
        sides = sides[:2]
        notes.append("the columns after the second are left out")
    markups: dict[str, Markup] = {"true": "html", "false": "plain"}
    markup = markups.get(header.get("html", "").strip().lower(), "auto")
    front, *back = sides
    if _DELETION.search(front):
        back.insert(0, _DELETION.sub(r"\1", front))
        front = _DELETION.sub(lambda gap: f"{GAP} ({gap[2]})" if gap[2] else GAP, front)
    if not back:
        raise Skip("it has no back. Each line needs a front, a tab and a back")
    deck = by_role.get("deck column", header.get("deck", "")).replace("::", "/")
    solution = tuple(Words(side, markup) for side in back)
    return Item(Words(front, markup), (Blank("card"),), "", deck, solution, tuple(notes))
