"""The text of a web page, or of a cell that an LMS's editor has marked up."""

import html
import re

_REPLACEMENTS = (
    (r"(?s)<(script|style)\b.*?(?:</\1>|\Z)", ""),
    (r"(?:</p>\s*)?</t[dh]>\s*(?=<t[dh]\b)", "\t"),
    (r"<br[^<>]*>\n?|</(?:p|div|li|h\d|tr|pre|blockquote)>\s*", "\n"),
    (r"<t(?:able|body|r|d|h)\b[^<>]*>\s*", ""),
    (r"<sup>([^<>]*)</sup>", r"^(\1)"),
    (r"<img\b[^<>]*>", "[image]"),
    (r"<[^<>]*>", ""),
)


def plain_text(page: str) -> str:
    # Canvas heads the page with its own title, and says it again as a heading.
    if title := re.search(r"(?i)<title>([^<>]*)</title>", page):
        page = page.replace(title[0], "", 1).replace(f"<h1>{title[1]}</h1>", "", 1)
    for markup, text in _REPLACEMENTS:
        page = re.sub(markup, text, page, flags=re.IGNORECASE)
    return html.unescape(page)
