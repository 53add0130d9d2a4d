"""Running Typst, with fonts that are known to hold every character of the document."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import Any

from qbank.errors import QbankError, printable
from qbank.render.maths.typst import quoted
from qbank.render.pdf.fonts import font_list, to_install

_ASSETS = Path(str(files("qbank.render.pdf") / "assets"))
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_ENOUGH_TO_NAME = 5
# Typst reuses the layout of any piece that a recent document had, but only if it came from the
# same place in the source. All that `eval` makes has one place, so a class's sheets share most of
# their layout.
_MAIN = """#import "question_paper.typ" as layouts
#eval({body}, mode: "markup", scope: dictionary(layouts))"""


def compiled(
    body: str, logo: bytes = b"", *, owner: str = "", large: bool = False, **options: Any
) -> bytes:
    """A PDF, unless `options` for Typst say otherwise. The same input gives the same bytes.

    `owner` is plain text for the top of each page.
    """
    import typst

    owner = printable(owner)
    characters = _unusual(body + owner)
    if missing := _missing(characters):
        raise QbankError(to_install(missing))
    try:
        system = not _printed(characters, system=False)
        return _run(body, characters, system, logo, owner, large, **options)
    except typst.TypstError as error:
        remedy = " If the logo is at fault, save it again as a PNG." if logo else ""
        raise QbankError(f"The PDF could not be typeset: {error.message}.{remedy}") from error


def check_fonts(texts: Iterable[str]) -> None:
    """Refuse, before anything is printed, texts that would come out as empty boxes."""
    texts = [printable(text) for text in texts]
    if missing := _missing(_unusual("".join(texts))):
        example = next(text for text in texts if missing[0] in text)
        raise QbankError(f"'{example[:60]}' cannot be printed. {to_install(missing)}")


def _unusual(text: str) -> str:
    return "".join(sorted(set(_NOT_ASCII.findall(text))))


def _missing(characters: str) -> str:
    """The first few of the characters that no font has."""
    if _printed(characters, system=False) or _printed(characters, system=True):
        return ""
    if len(characters) == 1:
        return characters
    middle = len(characters) // 2
    first = _missing(characters[:middle])
    return first if len(first) >= _ENOUGH_TO_NAME else first + _missing(characters[middle:])


@lru_cache(maxsize=1024)
def _printed(characters: str, *, system: bool) -> bool:
    """Whether the fonts have all these characters.

    Typst silently draws a box for a missing glyph, except in PDF/A, so the test uses that.
    """
    import typst

    if not characters:
        return True
    try:
        probe = f"#text(fallback:false,{quoted(' '.join(characters))})"
        _run(probe, characters, system, pdf_standards="a-2b")
    except typst.TypstError as error:
        return "could not be displayed" not in error.diagnostic + error.message
    return True


def _run(
    body: str,
    characters: str,
    system: bool,
    logo: bytes = b"",
    owner: str = "",
    large: bool = False,
    **options: Any,
) -> bytes:
    compiler, installed = _compiler(system)
    fonts = font_list(characters, installed)
    # Typst parses these anew for each document, but keeps the layouts, which it reads from disk.
    texts = {
        "main.typ": _MAIN.format(body=quoted(f"#show:in-fonts.with({fonts})\n{body}")),
        "size.typ": f"#let large = {str(large).lower()}",
        "owner": owner,
    }
    sources = {name: text.encode(errors="replace") for name, text in texts.items()}
    options = {"format": "pdf", "timestamp": 0, "pdf_tags": False} | options
    # Typst reads files only under its root, so a link in an SVG logo can reach none of the user's.
    if not logo:
        return bytes(compiler.compile(sources, root=str(_ASSETS), **options))
    with TemporaryDirectory() as root:
        for layout in _ASSETS.glob("*.typ"):
            copyfile(layout, Path(root, layout.name))
        Path(root, "logo").write_bytes(logo)
        return bytes(compiler.compile(sources, root=root, **options))


@cache
def _compiler(system: bool) -> tuple[Any, list[str]]:
    """A compiler and its font families, with the system's fonts only if asked.

    Finding those takes ten times as long as typesetting a sheet, and few sheets need them.
    """
    import typst

    fonts = typst.Fonts(include_system_fonts=system)
    return typst.Compiler(font_paths=fonts), fonts.families()
