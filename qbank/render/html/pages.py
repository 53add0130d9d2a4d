"""Whole web pages, from Jinja files that escape every value they are given.

A page's file extends `render/html/assets/page.html.jinja`, and may live in any package.
"""

import html
import re
from base64 import b64encode
from collections.abc import Callable, Hashable, MutableMapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined
from jinja2.meta import find_referenced_templates
from markupsafe import Markup

from qbank.errors import printable
from qbank.render.figures.svg import to_svg
from qbank.render.html.convert import inline_html, to_html
from qbank.words import counted

_PICTURE_TYPES = {b"\x89P": "png", b"\xff\xd8": "jpeg"}


def render_page(template: str, /, **values: object) -> str:
    """A page that needs no network. `template` is a path inside the `qbank` package."""
    return _ENVIRONMENT.get_template(template).render(values)


def compile_page(template: str) -> None:
    """Compile a page's file ahead of its first use, with the files that it extends or imports."""
    _ENVIRONMENT.get_template(template)
    for other in filter(None, find_referenced_templates(_ENVIRONMENT.parse(_source(template)))):
        compile_page(other)


def _source(path: str) -> str:
    return files("qbank").joinpath(path).read_text(encoding="utf-8")


@cache
def _asset(path: str) -> Markup:
    """A stylesheet or script of the `qbank` package, without its block comments."""
    return Markup(re.sub(r"/\*.*?\*/\n?", "", _source(path), flags=re.S))


@lru_cache(maxsize=1024)
def _once(macro: Callable[..., Markup], *arguments: Hashable) -> Markup:
    """An imported macro's output, kept for the many pages of a class that repeat it."""
    return macro(*arguments)


def _data_url(picture: bytes) -> str:
    """A PNG, JPEG or SVG picture as an address that holds it."""
    kind = _PICTURE_TYPES.get(picture[:2], "svg+xml")
    return f"data:image/{kind};base64,{b64encode(picture).decode()}"


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A plain dictionary. Jinja's own chain of them is slow to copy for each page."""
        return {**self.globals, **(d or {})}


_ENVIRONMENT = _Environment(
    loader=FunctionLoader(_source),
    autoescape=True,
    optimized=False,  # Pages hold no constants to work out, so looking only slows compiling.
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.globals["asset"] = _asset
_ENVIRONMENT.filters.update(
    counted=counted,
    data_url=_data_url,
    escaped=html.escape,
    once=_once,
    printable=printable,
    # These writers escape the text that they are given, so their output is safe.
    # `long_markdown` is for use inside `autoescape false`, and saves copying a long text thrice.
    long_markdown=to_html,
    markdown=lambda text: Markup(to_html(text)),
    inline_markdown=lambda text: Markup(inline_html(text)),
    svg=lambda figure: Markup(to_svg(figure)),
)
