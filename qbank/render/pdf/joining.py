"""Joining finished PDFs end to end, which costs a fiftieth of typesetting them again.

It reads only what Typst writes: one plain cross-reference table and one flat list of pages.
"""

import re
from collections.abc import Iterable
from io import BytesIO

from qbank.errors import QbankError

_TABLE = re.compile(rb"startxref\s+(\d+)\s+%%EOF\s*$")
_ENTRY = re.compile(rb"(\d{10}) \d{5} ([nf])")
_PAGES = re.compile(rb"<</Type/Pages/Count \d+/Kids\[([\d R]+)\]>>")
_STRING_OR_REFERENCE = re.compile(rb"\((?:\\.|[^\\)])*\)|(?<![\w.])(\d+) 0 R\b", re.S)
_MEDIA_BOX = re.compile(rb"/MediaBox\[[^\]]*\]")
_CATALOGUE, _ROOT = 1, 2


def joined(pdfs: Iterable[bytes], *, duplex: bool = False) -> bytes:
    """With `duplex`, a blank page follows each PDF of odd length, so that none shares a leaf."""
    out = BytesIO()
    out.write(b"%PDF-1.7\n%\x80\x80\x80\x80\n")
    offsets = [0, 0, 0]
    pages: list[int] = []

    def write(number: int, body: bytes) -> None:
        offsets[number] = out.tell()
        out.write(b"%d 0 obj\n%s\nendobj\n" % (number, body))

    for pdf in pdfs:
        objects, tree, kids = _read(pdf)
        numbers = {old: len(offsets) + position for position, old in enumerate(objects)}
        offsets += [0] * len(objects)
        renumbered = numbers | {tree: _ROOT}
        for old, body in objects.items():
            write(numbers[old], _renumbered(body, renumbered))
        pages += [numbers[kid] for kid in kids]
        if duplex and len(kids) % 2:
            size = _MEDIA_BOX.findall(objects[kids[-1]])[0]
            pages.append(len(offsets))
            offsets.append(0)
            write(pages[-1], b"<</Type/Page/Parent %d 0 R/Resources<<>>%s>>" % (_ROOT, size))
    listed = b" ".join(b"%d 0 R" % page for page in pages)
    write(_ROOT, b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(pages), listed))
    write(_CATALOGUE, b"<</Type/Catalog/Pages %d 0 R>>" % _ROOT)
    table = out.tell()
    out.write(b"xref\n0 %d\n0000000000 65535 f \n" % len(offsets))
    out.writelines(b"%010d 00000 n \n" % offset for offset in offsets[1:])
    trailer = b"trailer\n<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    out.write(trailer % (len(offsets), _CATALOGUE, table))
    return out.getvalue()


def page_count(pdf: bytes) -> int:
    return len(_read(pdf)[2])


def _read(pdf: bytes) -> tuple[dict[int, bytes], int, list[int]]:
    """The objects that pages may need, the number of the list of pages, and the pages' numbers."""
    end = _TABLE.search(pdf[-64:])
    table = int(end[1]) if end else len(pdf)
    entries = enumerate(_ENTRY.findall(pdf, table))
    starts = sorted((int(offset), number) for number, (offset, use) in entries if use == b"n")
    objects, trees = {}, []
    for (start, number), (stop, _) in zip(starts, [*starts[1:], (table, 0)], strict=False):
        body = pdf[start:stop].partition(b" 0 obj")[2].rpartition(b"endobj")[0].strip()
        if tree := _PAGES.fullmatch(body):
            trees.append((number, [int(kid) for kid in tree[1].split()[::3]]))
        elif not body.startswith(b"<</Type/Catalog"):
            objects[number] = body
    if len(trees) != 1 or b"/Prev" in pdf[table:]:
        raise QbankError(
            "A sheet's PDF is damaged, or was saved again by another program, so it cannot go into "
            "the print file. Move it away and run the command again to make it afresh."
        )
    return objects, *trees[0]


def _renumbered(body: bytes, numbers: dict[int, int]) -> bytes:
    def reference(found: re.Match[bytes]) -> bytes:
        return b"%d 0 R" % numbers[int(found[1])] if found[1] else found[0]

    head, keyword, stream = body.partition(b"\nstream\n")
    if b" 0 R" not in head:
        return body
    return _STRING_OR_REFERENCE.sub(reference, head) + keyword + stream
