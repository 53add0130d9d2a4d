"""The file round a Word document's body: its pictures, lists, styles, header and footer."""

import re
from importlib.resources import files

from qbank.questions.template.source import Picture
from qbank.render.paper.page_codes import PAPER_SIZES
from qbank.render.paper.paper import Heading
from qbank.render.paper.wording import fill
from qbank.render.word.archive import RELATIONSHIPS, Archive
from qbank.render.word.markup import TAB, escaped, field, paragraph, run, twips

INDENT = 7
"""Millimetres for each level of a list."""
DEEPEST_LIST = 8
_SIDE, _TOP, _EDGE = 19, 18, 10
_EMU = 36_000
"""A drawing's units of length in a millimetre."""
_SCHEMAS = "http://schemas.openxmlformats.org"
_DRAWING = f"{_SCHEMAS}/drawingml/2006"
_NAMES = (
    f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" '
    f'xmlns:m="{_SCHEMAS}/officeDocument/2006/math" xmlns:r="{RELATIONSHIPS}"'
)
_FIELDS = {"{page}": "PAGE", "{pages}": "NUMPAGES"}
_STYLES = files("qbank.render.word").joinpath("assets/styles.xml").read_text(encoding="utf-8")
# Without this, Word opens the file in the compatibility mode of 2007.
_SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
    '<m:mathPr><m:mathFont m:val="Cambria Math"/><m:dispDef/></m:mathPr>'
)


class WordFile:
    """A document with no author and no date."""

    def __init__(self, heading: Heading) -> None:
        self.heading, self.words = heading, heading.wording
        self.width = PAPER_SIZES[heading.paper][0] - 2 * _SIDE
        self._archive = Archive()
        self._lists: list[int | None] = []
        self._pictures = 0

    def picture(self, picture: Picture, ppi: int, description: str) -> str:
        """A run that shows the picture, no wider than the text."""
        relation = self._archive.add_image(picture.content, picture.format)
        scale = min(25.4 / ppi, self.width / picture.width)
        wide, high = (int(pixels * scale * _EMU) for pixels in (picture.width, picture.height))
        self._pictures += 1
        size, number = f'cx="{wide}" cy="{high}"', self._pictures
        return (
            f'<w:r><w:drawing><wp:inline xmlns:wp="{_DRAWING}/wordprocessingDrawing" '
            f'xmlns:a="{_DRAWING}/main" xmlns:pic="{_DRAWING}/picture"><wp:extent {size}/>'
            f'<wp:docPr descr="{escaped(description)}" id="{number}" name="Picture {number}"/>'
            '<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>'
            f'<a:graphic><a:graphicData uri="{_DRAWING}/picture"><pic:pic><pic:nvPicPr>'
            f'<pic:cNvPr id="0" name="image.{picture.format}"/><pic:cNvPicPr/></pic:nvPicPr>'
            f'<pic:blipFill><a:blip r:embed="{relation}"/><a:stretch><a:fillRect/></a:stretch>'
            f'</pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm>'
            '<a:prstGeom prst="rect"/></pic:spPr></pic:pic></a:graphicData></a:graphic>'
            "</wp:inline></w:drawing></w:r>"
        )

    def new_list(self, start: int | None) -> int:
        """The id of a list numbered from `start`, or else with bullets."""
        self._lists.append(start)
        return len(self._lists)

    def finished(self, body: str, owner: str) -> bytes:
        """The document's bytes, which are the same for the same input."""
        size = 22 if self.heading.layout == "booklet" else 20  # in half points
        styles = fill(_STYLES, width=twips(self.width), language=self.words.language, size=size)
        self._archive.add_xml("styles", "styles", styles)
        for name, content in (("settings", _SETTINGS), ("numbering", self._numbering())):
            self._archive.add_xml(name, name, _root(name, content))
        document = _root("document", f"<w:body>{body}{self._section(owner)}</w:body>")
        return self._archive.zipped(document)

    def _section(self, owner: str) -> str:
        line = run(self.heading.header or self.heading.title) + TAB + run(owner)
        words = re.split(r"(\{pages?\})", self.words.page)
        page = "".join(field(_FIELDS[each]) if each in _FIELDS else run(each) for each in words)
        top, foot = _root("hdr", paragraph(line, "Header")), _root("ftr", paragraph(page, "Footer"))
        header = self._archive.add_xml("header", "header1", top)
        footer = self._archive.add_xml("footer", "footer1", foot)
        wide, high, side, end, edge = map(
            twips, (*PAPER_SIZES[self.heading.paper], _SIDE, _TOP, _EDGE)
        )
        return (
            f'<w:sectPr><w:headerReference w:type="default" r:id="{header}"/>'
            f'<w:footerReference w:type="default" r:id="{footer}"/>'
            f'<w:pgSz w:w="{wide}" w:h="{high}"/>'
            f'<w:pgMar w:top="{end}" w:right="{side}" w:bottom="{end}" w:left="{side}" '
            f'w:header="{edge}" w:footer="{edge}" w:gutter="0"/></w:sectPr>'
        )

    def _numbering(self) -> str:
        kinds, lists = [], []
        for number, start in enumerate(self._lists, 1):
            levels = "".join(_level(depth, start) for depth in range(DEEPEST_LIST + 1))
            kinds.append(f'<w:abstractNum w:abstractNumId="{number}">{levels}</w:abstractNum>')
            lists.append(f'<w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>')
        return "".join(kinds + lists)


def as_picture(png: bytes) -> Picture:
    return Picture("", png, int.from_bytes(png[16:20]), int.from_bytes(png[20:24]))


def _root(name: str, content: str) -> str:
    return f"<w:{name} {_NAMES}>{content}</w:{name}>"


def _level(depth: int, start: int | None) -> str:
    form, text = ("bullet", "•") if start is None else ("decimal", f"%{depth + 1}.")
    indent = f'<w:ind w:left="{twips(INDENT * (depth + 1))}" w:hanging="{twips(INDENT - 1)}"/>'
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{1 if start is None else start}"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/><w:pPr>{indent}</w:pPr></w:lvl>'
    )
