"""Worked solutions in HTML, sealed so that feedback can copy them from the page that was issued.

Writing them again would take a third of marking's time. A seal covers the HTML and all that it was
made from, so after an edit to the page or an amendment to the question it is written afresh.
"""

from functools import cache
from hashlib import sha256

_END = "<!--/worked-->"


def sealed(html: str, basis: str) -> str:
    """`basis` is the problem's; with none, there is no seal."""
    return f"{_start(basis)}{html}{_END}<!--{_digest(html)}-->" if basis else html


def unsealed(page: str, basis: str) -> str | None:
    """The solution with this basis, if the page holds it just as it was written."""
    if (start := page.find(_start(basis))) < 0:
        return None
    html = page[start + len(_start(basis)) : page.find(_END, start)]
    return html if page.startswith(sealed(html, basis), start) else None


def _start(basis: str) -> str:
    return f"<!--worked {_digest(_version() + basis)}-->"


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]


@cache
def _version() -> str:
    from importlib.metadata import version

    return version("qbank")
