"""The text of a web page, or of a cell that an LMS's editor has marked up."""

import html
import re
from collections.abc import Iterator
from itertools import count
from string import ascii_lowercase

_REPLACEMENTS = (
    (r"(?s)<(script|style)\b.*?(?:</\1>|\Z)", ""),
    (r"(?:</p>\s*)?</t[dh]>\s*(?=<t[dh]\b)", "\t"),
    (r"<br[^<>]*>\n?|</(?:p|div|li|h\d|tr|pre|blockquote)>\s*", "\n"),
    (r"(?<![>\s])(?=<[ou]l\b)", "\n"),
    (r"<t(?:able|body|r|d|h)\b[^<>]*>\s*", ""),
    (r"<sup>([^<>]*)</sup>", r"^(\1)"),
    (r"<img\b[^<>]*>", "[image]"),
    (r"<[^<>]*>", ""),
)
_LIST_TAG = re.compile(r"(?i)<(/?)(ol|ul|li)\b([^<>]*)>(?:\s*<p\b[^<>]*>)?")
_LETTERED = re.compile(r"""(?i)\btype\s*=\s*["']?a\b|-(?:alpha|latin)\b""")
_ROMAN = re.compile(r"""(?i)\btype\s*=\s*["']?i\b|-roman\b""")
_START = re.compile(r"""(?i)\bstart\s*=\s*["']?(\d{1,4})\b""")
_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


def plain_text(page: str) -> str:
    # Canvas heads the page with its own title, and says it again as a heading.
    if title := re.search(r"(?i)<title>([^<>]*)</title>", page):
        page = page.replace(title[0], "", 1).replace(f"<h1>{title[1]}</h1>", "", 1)
    page = _with_list_markers(page)
    for markup, text in _REPLACEMENTS:
        page = re.sub(markup, text, page, flags=re.IGNORECASE)
    return html.unescape(page)


def _with_list_markers(page: str) -> str:
    """The page with the numbers and letters that a browser shows, since they may be labels."""
    open_lists: list[Iterator[str]] = []

    def replacement(tag: re.Match[str]) -> str:
        closes, name = tag[1], tag[2].lower()
        if name == "li":
            return tag[0] + (next(open_lists[-1], "") if open_lists and not closes else "")
        if closes:
            del open_lists[-1:]
            return tag[0]
        open_lists.append(_markers(tag[3]) if name == "ol" else iter(()))
        return tag[0]

    return _LIST_TAG.sub(replacement, page)


def _markers(attributes: str) -> Iterator[str]:
    first = max(int(start[1]), 1) if (start := _START.search(attributes)) else 1
    if _LETTERED.search(attributes):
        return (f"{letter}. " for letter in ascii_lowercase[first - 1 :])
    if _ROMAN.search(attributes):
        return (f"{numeral}. " for numeral in _NUMERALS[first - 1 :])
    return (f"{number}. " for number in count(first))
