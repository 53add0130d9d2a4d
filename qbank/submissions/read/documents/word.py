"""A Word file: one of qbank's sheets with answers in its boxes, or a student's own document."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from qbank.render.word.tags import DETAILS, ISSUED, ORDER, box_name, signature
from qbank.submissions.read.documents.document import Document
from qbank.submissions.read.documents.word_text import (
    DAMAGED,
    PICTURES,
    M,
    Numbering,
    W,
    children,
    parts_of,
    text_in,
    value,
)
from qbank.tables.grid import tidy
from qbank.tables.headers import Labels
from qbank.tables.limits import UnreadableFile

Boxes = dict[str, list[Element]]
"""The paragraphs of each box, by its label or detail."""

_ISSUED = re.compile(rf"{ISSUED}(\w{{8}})_(\d{{1,4}})_")
_PAGE_NUMBER = re.compile(r"(?i)\W*(page)?[\s\d]*(of|/)?[\s\d]*\W*")


def word(raw: bytes, labels: Labels) -> Document:
    parts = parts_of(raw)
    body = parts["document"]
    try:
        notes = [
            f"a comment or note: {text}"
            for name in ("comments", "footnotes", "endnotes")
            for paragraph in children(parts.get(name, Element("")), "p")
            if (text := tidy(text_in(paragraph)))
        ]
        boxes = _boxes_by_place(body, labels) | _boxes_in_order(body, labels)
        boxes |= _tagged_boxes(body, labels)
        is_ours = any(map(_ISSUED.match, _bookmarks(body)))
        if labels.known.isdisjoint(boxes) and not is_ours:
            return _own_document(parts, notes)
        return _sheet(body, boxes, Numbering(parts), notes)
    except RecursionError as error:
        raise UnreadableFile(DAMAGED) from error


def _own_document(parts: dict[str, Element], notes: list[str]) -> Document:
    numbering = Numbering(parts)
    margins = (part for name, part in parts.items() if name.startswith(("header", "footer")))
    running = (tidy(line) for part in margins for line in _lines(part, numbering))
    lines = [line for line in dict.fromkeys(running) if not _PAGE_NUMBER.fullmatch(line)]
    lines += _lines(parts["document"], numbering)
    if _has_a_picture(parts["document"]):
        notes = ["it has a picture, a text box or ink", *notes]
    # A picture on a line of its own is no part of the answer above it.
    text = "\n".join(line for line in lines if line.replace("[picture]", "").strip() or not line)
    return Document(text, unread=tuple(notes))


def _has_a_picture(element: Element) -> bool:
    return any(inner.tag in PICTURES for inner in element.iter())


def _lines(element: Element, numbering: Numbering) -> Iterator[str]:
    """A line for each paragraph, and for each row of a table, whose cells are parted by tabs."""
    for block in children(element, "p", "tr"):
        if block.tag == f"{W}p":
            yield numbering.before(block) + text_in(block)
        else:
            cells = ("\n  ".join(_lines(cell, numbering)).strip() for cell in children(block, "tc"))
            yield "\t".join(filter(None, cells))


def _bookmarks(element: Element) -> Iterator[str]:
    return (each.get(f"{W}name", "") for each in element.iter(f"{W}bookmarkStart"))


def _tagged_boxes(body: Element, labels: Labels) -> Boxes:
    keys = {box_name(key): key for key in (*DETAILS, *labels.all)}
    boxes = {}
    for table in children(body, "tbl"):
        cells = list(children(table, "tc"))
        has_one_column = len(cells) == len(list(children(table, "tr")))
        for cell in cells:
            for key in filter(None, map(keys.get, _bookmarks(cell))):
                boxes[key] = list(children(table if has_one_column else cell, "p"))
    return boxes


def _boxes_in_order(body: Element, labels: Labels) -> Boxes:
    """The boxes by the sheet's list of them, provided that none has been added or taken away."""
    keys = {box_name(label): label for label in labels.all}
    listed = sorted(name for name in _bookmarks(body) if name.startswith(ORDER))
    names = [name.removeprefix(ORDER).lstrip("0123456789") for name in listed]
    found = []
    for table in children(body, "tbl"):
        if value(table, "tblPr/tblStyle") == "WritingLines":
            found.append(list(children(table, "p")))
        cells = (list(children(cell, "p")) for cell in children(table, "tc"))
        found += [cell for cell in cells if any(value(p, "pPr/pStyle") == "Answer" for p in cell)]
    if len(found) != len(names):
        return {}
    return {keys[name]: box for name, box in zip(names, found, strict=True) if name in keys}


def _boxes_by_place(body: Element, labels: Labels) -> Boxes:
    """Sheets from the first release have no tags, and a label beside each box."""
    boxes: Boxes = {}
    essay = ""
    for block in children(body, "p", "tbl"):
        if block.tag == f"{W}p":
            is_prompt = value(block, "pPr/pStyle") == "Part"
            essay = "".join(text_in(block).split()[:1]) if is_prompt else ""
            continue
        rows = [[list(children(c, "p")) for c in children(r, "tc")] for r in children(block, "tr")]
        if essay in labels.known:
            boxes[essay] = list(children(block, "p"))
        elif not boxes and [[len(cell) > 1 for cell in cells] for cells in rows] == [[True] * 3]:
            boxes |= zip(DETAILS, rows[0], strict=True)
        for cells in filter(None, rows):
            label = tidy("".join(map(text_in, cells[0])))
            is_box = any(value(paragraph, "pPr/pStyle") == "Answer" for paragraph in cells[-1])
            if label in labels.known and is_box:
                boxes[label] = cells[-1]
    return boxes


def _sheet(body: Element, boxes: Boxes, numbering: Numbering, notes: list[str]) -> Document:
    # A detail's first paragraph is its caption.
    boxes = {key: box[1:] if key in DETAILS else box for key, box in boxes.items()}
    typed = {
        key: tidy("\n".join(numbering.before(paragraph) + text_in(paragraph) for paragraph in box))
        for key, box in boxes.items()
    }
    inside = {paragraph for box in boxes.values() for paragraph in box}
    outside = [paragraph for paragraph in children(body, "p") if paragraph not in inside]
    issued = list(filter(None, map(_ISSUED.match, _bookmarks(body))))
    if issued and typed.keys() <= set(DETAILS):
        # A question paper has no boxes, so what was added to it is read as a typed file.
        details = [f"{key}: {text}" for key, text in typed.items()]
        added = list(_changed(outside, issued))
        lines = [numbering.before(paragraph) + text_in(paragraph) for paragraph in added]
        notes += ["it has a picture"] if any(map(_has_a_picture, added)) else []
        return Document("\n".join(details + lines), unread=tuple(notes))
    if issued:
        added = list(_changed(outside, issued))
    else:
        added = list(_after_prompts(outside))
        if empty := [key for key, text in typed.items() if not text and key not in DETAILS]:
            notes.append(
                f"nothing is in the box of {', '.join(empty)}: look elsewhere on the sheet"
            )
    marked = (run for p in outside for run in p.iter(f"{W}r") if value(run, "rPr/highlight"))
    notes += [f"outside the boxes: {text}" for each in added if (text := tidy(text_in(each)))]
    notes += [f"highlighted: {text}" for run in marked if (text := tidy("".join(run.itertext())))]
    notes += [f"{key} has a picture" for key, box in boxes.items() if any(map(_has_a_picture, box))]
    return Document(boxes=tuple(typed.items()), unread=tuple(notes))


def _changed(paragraphs: list[Element], issued: list[re.Match[str]]) -> Iterator[Element]:
    """The paragraphs with new text, formulas or pictures. LibreOffice may drop a formula."""
    objects_by_text = defaultdict(list)
    for tag in issued:
        objects_by_text[tag[1]].append(int(tag[2]))
    for paragraph in paragraphs:
        text = "".join(_outside_fields(paragraph))
        objects = sum(each.tag in PICTURES or each.tag == f"{M}oMath" for each in paragraph.iter())
        counts = objects_by_text[signature(text)]
        if not (text.strip() or objects):
            continue
        if counts and objects <= counts[0]:
            counts.pop(0)
        else:
            yield paragraph


def _outside_fields(paragraph: Element) -> Iterator[str]:
    """A paragraph's text, without the count of pages. A field is saved in either of two forms."""
    simple = {text for field in paragraph.iter(f"{W}fldSimple") for text in field.iter(f"{W}t")}
    in_field = False
    for each in paragraph.iter():
        if each.tag == f"{W}fldChar":
            in_field = each.get(f"{W}fldCharType") != "end"
        elif each.tag == f"{W}t" and not in_field and each not in simple:
            yield each.text or ""


def _after_prompts(paragraphs: list[Element]) -> Iterator[Element]:
    """What was typed in the working space or under a table, on a sheet with no signatures."""
    above = ""
    for paragraph in paragraphs:
        style = value(paragraph, "pPr/pStyle")
        is_more = style == "Working" and (above == style or len(text_in(paragraph).split()) > 1)
        if style == "Gap" or is_more or above == "Closing":
            yield paragraph
        above = above if above == "Closing" else style
