"""A Word file's zip: its parts, their content types and their relationships (ECMA-376, part 2)."""

from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_TYPES_BY_SUFFIX = {
    "rels": "application/vnd.openxmlformats-package.relationships+xml",
    "xml": "application/xml",
    "png": "image/png",
    "jpeg": "image/jpeg",
}


class _Part(NamedTuple):
    kind: str
    """The last word of its relationship's type, and of its content type if it is XML."""
    name: str
    content: bytes | str
    """A picture, or XML."""


class Archive:
    """The parts that a document refers to. Adding one returns the id to refer to it by."""

    def __init__(self) -> None:
        self._parts: list[_Part] = []
        self._images: dict[bytes, str] = {}

    def add_xml(self, kind: str, name: str, xml: str) -> str:
        return self._add(_Part(kind, f"{name}.xml", xml))

    def add_image(self, content: bytes, suffix: str) -> str:
        if content not in self._images:
            name = f"media/image{len(self._images) + 1}.{suffix}"
            self._images[content] = self._add(_Part("image", name, content))
        return self._images[content]

    def _add(self, part: _Part) -> str:
        self._parts.append(part)
        return f"rId{len(self._parts)}"

    def zipped(self, document: str) -> bytes:
        """The whole file. It is undated, so the same input gives the same bytes."""
        main = _Part("document.main", "document.xml", document)
        files = {
            "[Content_Types].xml": _content_types([main, *self._parts]),
            "_rels/.rels": _relationships([_Part("officeDocument", f"word/{main.name}", "")]),
            f"word/_rels/{main.name}.rels": _relationships(self._parts),
            **{f"word/{part.name}": part.content for part in (main, *self._parts)},
        }
        zipped = BytesIO()
        with ZipFile(zipped, "w") as archive:
            for name, content in files.items():
                entry = ZipInfo(name)
                entry.create_system = 0
                if isinstance(content, str):
                    archive.writestr(entry, _DECLARATION + content, ZIP_DEFLATED)
                else:
                    archive.writestr(entry, content, ZIP_STORED)  # Pictures are compressed already.
        return zipped.getvalue()


def _content_types(parts: list[_Part]) -> str:
    defaults = "".join(
        f'<Default Extension="{suffix}" ContentType="{type}"/>'
        for suffix, type in _TYPES_BY_SUFFIX.items()
    )
    overrides = "".join(
        f'<Override PartName="/word/{part.name}" ContentType="{_WORD}.{part.kind}+xml"/>'
        for part in parts
        if isinstance(part.content, str)
    )
    return f'<Types xmlns="{_PACKAGE}/content-types">{defaults}{overrides}</Types>'


def _relationships(parts: list[_Part]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{RELATIONSHIPS}/{part.kind}" Target="{part.name}"/>'
        for number, part in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_PACKAGE}/relationships">{listed}</Relationships>'
