"""The file round a Word document's body: its pictures, lists, styles, header and footer."""

import re
from importlib.resources import files
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.oxml.shape import CT_Inline
from docx.package import Package
from docx.parts.document import DocumentPart
from docx.shared import Mm

from qbank.render.paper.page_codes import PAPER_SIZES
from qbank.render.paper.paper import Heading
from qbank.render.paper.wording import fill
from qbank.render.word.markup import TAB, escaped, field, paragraph, run, twips

INDENT = 7
"""Millimetres for each level of a list."""
DEEPEST_LIST = 8
_SIDE, _TOP, _EDGE = 19, 18, 10
_NAMES = nsdecls("w", "m", "r")
_FIELDS = {"{page}": "PAGE", "{pages}": "NUMPAGES"}
# Without this, Word opens the file in the compatibility mode of 2007.
_STYLES = files("qbank.render.word").joinpath("assets/styles.xml").read_text(encoding="utf-8")
_SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
    '<m:mathPr><m:mathFont m:val="Cambria Math"/><m:dispDef/></m:mathPr>'
)


class WordFile:
    """A document built from nothing, as python-docx's template has an author and a date."""

    def __init__(self, heading: Heading) -> None:
        self.heading, self.words = heading, heading.wording
        self.width = PAPER_SIZES[heading.paper][0] - 2 * _SIDE
        self._package = Package()
        self._main = DocumentPart(
            PackURI("/word/document.xml"),
            CONTENT_TYPE.WML_DOCUMENT_MAIN,
            parse_xml(f"<w:document {_NAMES}/>"),
            self._package,
        )
        self._package.relate_to(self._main, RELATIONSHIP_TYPE.OFFICE_DOCUMENT)
        self._lists: list[int | None] = []
        self._pictures = 0

    def picture(self, png: bytes, ppi: int, description: str) -> str:
        """A run that shows the picture, no wider than the text."""
        relation, image = self._main.get_or_add_image(BytesIO(png))
        scale = min(25.4 / ppi, self.width / image.px_width)
        self._pictures += 1
        size = Mm(image.px_width * scale), Mm(image.px_height * scale)
        inline = CT_Inline.new_pic_inline(self._pictures, relation, image.filename, *size).xml
        described = inline.replace("<wp:docPr ", f'<wp:docPr descr="{escaped(description)}" ')
        return f"<w:r><w:drawing>{described}</w:drawing></w:r>"

    def new_list(self, start: int | None) -> int:
        """The id of a list numbered from `start`, or else with bullets."""
        self._lists.append(start)
        return len(self._lists)

    def finished(self, body: str, owner: str) -> bytes:
        """The document's bytes, which are the same for the same input."""
        size = 22 if self.heading.layout == "booklet" else 20  # in half points
        styles = fill(_STYLES, width=twips(self.width), language=self.words.language, size=size)
        self._add("styles", CONTENT_TYPE.WML_STYLES, RELATIONSHIP_TYPE.STYLES, styles)
        for name, kind, relation, content in (
            ("settings", CONTENT_TYPE.WML_SETTINGS, RELATIONSHIP_TYPE.SETTINGS, _SETTINGS),
            (
                "numbering",
                CONTENT_TYPE.WML_NUMBERING,
                RELATIONSHIP_TYPE.NUMBERING,
                self._numbering(),
            ),
        ):
            self._add(name, kind, relation, _root(name, content))
        self._main.element.append(parse_xml(_root("body", body + self._section(owner))))
        saved, dateless = BytesIO(), BytesIO()
        self._package.save(saved)
        # A package and its parts refer to each other, and the garbage collector cannot see how
        # large their XML is, so it would let hundreds of megabytes of finished documents pile up.
        self._main.element.clear()
        with ZipFile(saved) as source, ZipFile(dateless, "w") as target:
            for name in source.namelist():
                entry = ZipInfo(name)
                entry.create_system = 0
                target.writestr(entry, source.read(name), ZIP_DEFLATED)
        return dateless.getvalue()

    def _add(self, name: str, kind: str, relation: str, xml: str) -> str:
        part = Part(PackURI(f"/word/{name}.xml"), kind, xml.encode(), self._package)
        return self._main.relate_to(part, relation)

    def _section(self, owner: str) -> str:
        line = run(self.heading.header or self.heading.title) + TAB + run(owner)
        words = re.split(r"(\{pages?\})", self.words.page)
        page = "".join(field(_FIELDS[each]) if each in _FIELDS else run(each) for each in words)
        top, foot = _root("hdr", paragraph(line, "Header")), _root("ftr", paragraph(page, "Footer"))
        header = self._add("header1", CONTENT_TYPE.WML_HEADER, RELATIONSHIP_TYPE.HEADER, top)
        footer = self._add("footer1", CONTENT_TYPE.WML_FOOTER, RELATIONSHIP_TYPE.FOOTER, foot)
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


def _root(name: str, content: str) -> str:
    return f"<w:{name} {_NAMES}>{content}</w:{name}>"


def _level(depth: int, start: int | None) -> str:
    form, text = ("bullet", "•") if start is None else ("decimal", f"%{depth + 1}.")
    indent = f'<w:ind w:left="{twips(INDENT * (depth + 1))}" w:hanging="{twips(INDENT - 1)}"/>'
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{1 if start is None else start}"/>'
        f'<w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/><w:pPr>{indent}</w:pPr></w:lvl>'
    )
