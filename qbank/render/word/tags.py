"""Hidden bookmarks, by which `grade` reads a Word sheet that a student has typed into.

One kind marks each answer box. Another records what each paragraph said when it was issued, so
that anything typed outside a box can be found. Typing over a box may delete its bookmark, so the
first paragraph also lists the boxes in order. Word and LibreOffice keep them all when they save.
"""

import html
import re
import zlib
from itertools import count

BOX, ISSUED, ORDER = "_qbox_", "_qtext_", "_qorder_"
DETAILS = ("name", "student", "sheet")
"""The boxes at the head of a sheet, in order."""
_PARAGRAPH = re.compile(r"<w:p>(.*?)</w:p>", re.DOTALL)
_TEXT = re.compile(r"<w:t(?: [^>]*)?>([^<]*)</w:t>")
_FIELD = re.compile(r"<w:fldSimple .*?</w:fldSimple>")  # Word works its text out afresh.
_OBJECT = re.compile(r"<m:oMath[ >]|<w:drawing[ >]")
_UNNUMBERED = re.compile(r'<w:bookmarkStart w:name="(\w+)"/>')


def box_name(label: str) -> str:
    return BOX + re.sub(r"\W", "_", label, flags=re.ASCII)


def box_tag(label: str) -> str:
    """What to put in a paragraph of the table cell that takes this part's answer, or this detail.

    In a table of one column, the whole table is the box.
    """
    return _bookmark(box_name(label))


def signature(text: str) -> str:
    """A checksum of a paragraph's text, without its spaces."""
    letters = re.sub(r"[\s\u200b]", "", text)
    return f"{zlib.crc32(letters.encode(errors='replace')):08x}"


def tagged(body: str) -> str:
    """The body with each paragraph's signature and its count of formulas and pictures."""
    numbers, details = count(1), set(map(box_name, DETAILS))
    boxes = [name for name in _UNNUMBERED.findall(body) if name not in details]
    listed = "".join(_bookmark(f"{ORDER}{at:04}{name}") for at, name in enumerate(boxes))
    body = body.replace("</w:p>", f"{listed}</w:p>", 1)

    def signed(paragraph: re.Match[str]) -> str:
        content = paragraph[1]
        text = html.unescape("".join(_TEXT.findall(_FIELD.sub("", content))))
        objects = _OBJECT.findall(content)
        if text.strip() or objects:
            tag = _bookmark(f"{ISSUED}{signature(text)}_{len(objects)}_{next(numbers)}")
            # It goes first, as LibreOffice loses a bookmark that follows a field.
            look, end, runs = content.rpartition("</w:pPr>")
            content = look + end + tag + runs
        return f"<w:p>{content}</w:p>"

    def numbered(found: re.Match[str]) -> str:
        id = f'w:id="{next(numbers)}"'
        return f'<w:bookmarkStart {id} w:name="{found[1]}"/><w:bookmarkEnd {id}/>'

    return _UNNUMBERED.sub(numbered, _PARAGRAPH.sub(signed, body))


def _bookmark(name: str) -> str:
    return f'<w:bookmarkStart w:name="{name}"/>'
