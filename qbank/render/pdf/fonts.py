"""Which fonts suit which scripts."""

import re
import unicodedata
from collections.abc import Iterable

from qbank.render.maths.typst import quoted

_BUNDLED = ("New Computer Modern", "Libertinus Serif", "New Computer Modern Math")
# The rest of what is bundled; and two that have every glyph, but as a box or left unjoined.
_UNFIT = re.compile("New Computer Modern|Libertinus|DejaVu Sans Mono|Last ?Resort|Unifont")
_JOINED = r"\u0600-\u1cff"
_CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH", "BOPOMOFO")
_USUAL = (
    *("Noto Serif", "Noto Naskh Arabic", "Noto Serif CJK SC", "Noto Sans CJK SC", "Noto Sans SC"),
    *("Nirmala UI", "Microsoft YaHei", "Malgun Gothic", "Segoe UI", "Segoe UI Symbol"),  # Windows
    *("Kohinoor Devanagari", "Geeza Pro", "Songti SC", "PingFang SC", "Apple Symbols"),  # macOS
    *("DejaVu Sans", "Noto Sans Symbols", "Noto Sans Symbols2", "Noto Emoji", "Noto Color Emoji"),
)


def font_list(characters: str, installed: Iterable[str]) -> str:
    """Typst's list of the families to try. Left to itself, it takes any font with the glyph."""
    scripts = sorted(set(map(_script, characters)) - {"", "CJK", "Arabic"})
    starts = tuple(f"Noto {style} {script}" for script in scripts for style in ("Serif", "Sans"))
    families = [name for name in sorted(installed, reverse=True) if not _UNFIT.search(name)]
    made_for = [name for name in families if name.startswith(starts)]  # Serif before Sans
    usual = [name for name in _USUAL if name in families]
    # New Computer Modern has the letters of Devanagari, but not the rules that join them. One font
    # must stay unlimited: otherwise Typst drops a missing character, and no check can notice.
    has_joined = re.search(f"[{_JOINED}]", characters)
    limit = f",covers:regex({quoted(f'[^{_JOINED}]')})" if has_joined else ""
    entries = (
        f"(name:{quoted(name)}{limit if name.startswith('New Computer') else ''})"
        for name in dict.fromkeys([*_BUNDLED, *made_for, *usual, *families])
    )
    return f"({','.join(entries)})"


def to_install(missing: str) -> str:
    """What to tell someone whose computer has no font for these characters."""
    fonts = dict.fromkeys(f"Noto Sans {_script(character) or 'Symbols'}" for character in missing)
    shown = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing[:5])
    return (
        f"No font on this computer has {shown}. Install {' and '.join(fonts)} from "
        "https://fonts.google.com/noto (on Debian or Ubuntu, the package fonts-noto) and run the "
        "command again, or write the text without those characters."
    )


def _script(character: str) -> str:
    first = unicodedata.name(character, "").split(" ")[0].split("-")[0]
    if first in _CJK:
        return "CJK"
    return first.title() if unicodedata.category(character)[0] in "LMN" else ""
