"""The text of a Word file's paragraphs, with its formulas and list numbers written out."""

import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError, fromstring

from qbank.tables import limits
from qbank.tables.limits import UnreadableFile, check_limit

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
PICTURES = {f"{W}drawing", f"{W}pict", f"{W}object", f"{W}contentPart", f"{W}altChunk"}
DAMAGED = "it is damaged, has a password, or is not a Word file. Save it again as docx."
_REMOVED = {f"{W}del", f"{W}moveFrom", f"{W}pPr", f"{W}rPr"}
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_FORMULAS = {f"{M}f": "{num}/{den}", f"{M}sSup": "{e}^{sup}", f"{M}sSub": "{e}{sub}"}
_PLAIN = {f"{M}{name}" for name in ("oMathPara", "oMath", "r", "func", "fName", "e", "box")}
_PARTS = (
    "document",
    "numbering",
    "styles",
    "header",
    "footer",
    "footnotes",
    "endnotes",
    "comments",
)


def parts_of(raw: bytes) -> dict[str, Element]:
    """The parts that hold text, by their names, such as `document` and `header1`."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            members = {
                member.filename[5:-4]: member
                for member in archive.infolist()
                if member.filename.removeprefix("word/")[:-4].rstrip("0123456789") in _PARTS
            }
            size = sum(member.file_size for member in members.values())
            check_limit(size, limits.MAX_WORD_BYTES, "bytes of text and markup")
            # Other methods unpack without regard to the size that is stated.
            if any(member.compress_type > zipfile.ZIP_DEFLATED for member in members.values()):
                raise UnreadableFile(DAMAGED)
            parts = {
                name: fromstring(archive.open(member).read(member.file_size))
                for name, member in members.items()
            }
    except (
        zipfile.BadZipFile,
        zlib.error,
        ParseError,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        raise UnreadableFile(DAMAGED) from error
    if "document" not in parts:
        raise UnreadableFile(DAMAGED)
    return parts


def value(element: Element, path: str) -> str:
    """The `w:val` of the element at a path such as `pPr/pStyle`, or nothing."""
    found = element.find("/".join(W + name for name in path.split("/")))
    return "" if found is None else found.get(f"{W}val", "on")


def children(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, through any content controls and tracked changes."""
    for child in element:
        if child.tag.removeprefix(W) in names:
            yield child
        elif child.tag not in _REMOVED:
            yield from children(child, *names)


def text_in(element: Element) -> str:
    """What a reader would see. What has no plain form is described, and so is no number."""
    tag = element.tag
    if tag in (f"{W}t", f"{M}t"):
        return element.text or ""
    if tag in _REMOVED or tag.endswith(("Pr", "}Fallback")):
        return ""
    if tag in PICTURES:
        return "[picture]"
    if tag == f"{W}sym":
        return "[symbol]"
    if tag.startswith(M) and tag not in _PLAIN:
        return _formula(element)
    text = _CHARACTERS.get(tag) or "".join(map(text_in, element))
    if tag == f"{W}r" and text.strip():
        if {value(element, "rPr/strike"), value(element, "rPr/dstrike")} & {"on", "1", "true"}:
            return f"[struck out: {text}]"
        if value(element, "rPr/vertAlign") == "superscript":
            return f"\x01{text}\x02"
    # Word may split one power over several runs.
    if tag == f"{W}p":
        return text.replace("\x02\x01", "").replace("\x01", "^(").replace("\x02", ")")
    return text


def _formula(element: Element) -> str:
    pieces = {
        child.tag.removeprefix(M): "".join(map(text_in, child))
        for child in element
        if not child.tag.endswith("Pr")
    }
    grouped = {name: text if text.isalnum() else f"({text})" for name, text in pieces.items()}
    if element.tag in _FORMULAS:
        written = _FORMULAS[element.tag].format_map(Counter(grouped))
        return f"({written})" if element.tag == f"{M}f" else written
    if element.tag == f"{M}rad" and not pieces.get("deg"):
        return f"sqrt({pieces.get('e', '')})"
    opening = element.find(f"{M}dPr/{M}begChr")
    is_round = opening is None or opening.get(f"{M}val") == "("
    if element.tag == f"{M}d" and is_round and len(element.findall(f"{M}e")) == 1:
        return f"({pieces['e']})"
    return f"[formula: {' '.join(''.join(element.itertext()).split())}]"


class Numbering:
    """The `1.` and `a)` that Word puts before a list's paragraphs, which are not in their text."""

    def __init__(self, parts: dict[str, Element]) -> None:
        part = parts.get("numbering", Element(""))
        kinds = {kind.get(f"{W}abstractNumId"): kind for kind in part.findall(f"{W}abstractNum")}
        self._levels: dict[str, list[Element]] = {}
        self._counts: dict[str, list[int]] = {}
        for each in part.findall(f"{W}num"):
            id = each.get(f"{W}numId", "")
            self._levels[id] = kinds.get(value(each, "abstractNumId"), Element("")).findall(
                f"{W}lvl"
            )
            restarts = {o.get(f"{W}ilvl"): value(o, "startOverride") for o in each}
            self._counts[id] = [
                _whole(restarts.get(str(at)) or value(level, "start")) - 1
                for at, level in enumerate(self._levels[id])
            ]
        styles = parts.get("styles", Element(""))
        self._by_style = {
            each.get(f"{W}styleId"): value(each, "pPr/numPr/numId") for each in styles
        }

    def before(self, paragraph: Element) -> str:
        """The number of the next paragraph. Call it once for each, in order."""
        id = value(paragraph, "pPr/numPr/numId") or self._by_style.get(
            value(paragraph, "pPr/pStyle")
        )
        depth = _whole(value(paragraph, "pPr/numPr/ilvl") or "0")
        if not id or depth >= len(levels := self._levels.get(id, [])):
            return ""
        if value(levels[depth], "numFmt") == "bullet":
            return "• "
        counts = self._counts[id]
        counts[depth:] = [counts[depth] + 1, *[0] * (len(levels) - depth - 1)]
        text = value(levels[depth], "lvlText")
        for at, level in enumerate(levels[: depth + 1]):
            text = text.replace(f"%{at + 1}", _numeral(counts[at], value(level, "numFmt")))
        return f"{text} "


def _whole(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 1


def _numeral(count: int, form: str) -> str:
    if form.endswith("Letter") and 0 < count <= 26:
        return chr(ord("a" if form == "lowerLetter" else "A") + count - 1)
    if form.endswith("Roman") and 0 < count <= 10:
        return ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")[count - 1]
    return str(count)
