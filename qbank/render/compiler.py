"""Running Typst, with fonts that are known to hold every character of the document."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from qbank.errors import QbankError, printable
from qbank.render.maths.typst import quoted

if TYPE_CHECKING:
    import typst

_ASCII = frozenset(map(chr, range(128)))
_CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "BOPOMOFO")


def compiled(body: str, logo: bytes = b"", **options: Any) -> bytes:
    """A PDF, unless `options` for Typst say otherwise. The same input gives the same bytes."""
    import typst

    characters = _unusual(body)
    if missing := _missing(characters):
        raise QbankError(_no_font(missing))
    sources = {"main.typ": b'#import "paper.typ": *\n' + body.encode(), "paper.typ": _style()}
    try:
        return _run(sources | {"logo": logo}, not _printed(characters, system=False), **options)
    except typst.TypstError as error:
        remedy = " If the logo is at fault, save it again as a PNG." if logo else ""
        raise QbankError(f"The PDF could not be typeset: {error.message}.{remedy}") from error


def check_fonts(texts: Iterable[str]) -> None:
    """Refuse, before anything is printed, texts that would come out as empty boxes."""
    texts = list(texts)
    if missing := _missing(_unusual("".join(map(printable, texts)))):
        example = next(text for text in texts if missing[0] in text)
        raise QbankError(f"'{printable(example)[:60]}' cannot be printed. {_no_font(missing)}")


def _unusual(text: str) -> str:
    return "".join(sorted(set(text) - _ASCII))


def _missing(characters: str) -> str:
    """Some of the characters that no font has: enough to name in a message."""
    if _printed(characters, system=False) or _printed(characters, system=True):
        return ""
    if len(characters) == 1:
        return characters
    middle = len(characters) // 2
    first = _missing(characters[:middle])
    return first if len(first) >= 5 else first + _missing(characters[middle:])


@lru_cache(maxsize=1024)
def _printed(characters: str, *, system: bool) -> bool:
    """Typst draws a box for a missing glyph without a word, except in PDF/A, which forbids it."""
    import typst

    if not characters:
        return True
    # Ligatures and marks are tried on their own, as is each script.
    probe = "#" + quoted(" ".join(characters))
    try:
        _run(probe.encode(), system, pdf_standards="a-2b")
    except typst.TypstError as error:
        return "could not be displayed" not in error.diagnostic + error.message
    return True


def _no_font(missing: str) -> str:
    fonts = dict.fromkeys(map(_font_for, missing))
    shown = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing[:5])
    return (
        f"No font on this computer has {shown}. Install {' and '.join(fonts)} from "
        "https://fonts.google.com/noto (on Debian or Ubuntu, the package fonts-noto) and run the "
        "command again, or write the text without those characters."
    )


def _font_for(character: str) -> str:
    script = unicodedata.name(character, "").split(" ")[0].split("-")[0]
    if script in _CJK:
        return "Noto Sans CJK"
    if unicodedata.category(character)[0] in "LM" and script:
        return f"Noto Sans {script.title()}"
    return "Noto Sans Symbols or Noto Emoji"


def _run(source: Any, system: bool, **options: Any) -> bytes:
    options = {"format": "pdf", "timestamp": 0, "pdf_tags": False} | options
    output: Any = _compiler(system).compile(source, **options)
    return bytes(output)


@cache
def _compiler(system: bool) -> "typst.Compiler":
    """Finding the system's fonts takes ten times as long as a sheet, and few sheets need them."""
    import typst

    return typst.Compiler(font_paths=typst.Fonts(include_system_fonts=system))


@cache
def _style() -> bytes:
    return files("qbank.render").joinpath("assets", "paper.typ").read_bytes()
