"""Other programs' text as a template's Markdown, in which nothing acts that was not meant to.

Formulas, code and pictures are converted first and set aside, each leaving a numbered stand-in.
What remains is escaped, and then they are put back.
"""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from lxml import etree
from lxml.html import defs, document_fromstring
from markdown_it import MarkdownIt

from qbank.authoring.importing.items import GAP, Skip, Words
from qbank.errors import TemplateError
from qbank.questions.display import escape
from qbank.render.maths.latex import parse_latex

_STAND_IN = re.compile("\ue000([0-9]+)\ue001")
# Private characters mark structure until the text has been escaped and tidied.
_BREAK, _PARAGRAPH, _PICTURE, _OPEN, _CLOSE, _VERBATIM, _NEW_LINE = map(chr, range(0xE003, 0xE00A))
_NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000\ue001\ue003-\ue009\ufeff\ufffe\uffff]")
_TAGS = "|".join({*defs.tags, "figure", "figcaption", "mark", "audio", "video", r"\w+:\w+"})
_ATTRIBUTE = r"""\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+)|\s+(?:controls|nowrap)"""
_TAG = rf"(?:/?(?:{_TAGS})(?:{_ATTRIBUTE})*+\s*/?>|!--)"
_STRAY_BRACKET = re.compile(rf"<(?!{_TAG})", re.IGNORECASE)
_ANY_TAG = re.compile(rf"<{_TAG}", re.IGNORECASE)
_SURELY_HTML = re.compile(rf"</(?:{_TAGS})>|<br ?/?>|<img\s|&(?:\w{{2,8}}|#\w+);", re.IGNORECASE)
_SPAN = r"(.{1,3000}?)"
_MATHS = re.compile(
    r"(?P<code><(?:pre|code)\b.{0,20000}?</(?:pre|code)>|<img\s[^<>]*>|```.{0,20000}?```|`[^`\n]+`)"
    rf"|\\\({_SPAN}\\\)|\\\[{_SPAN}\\\]|\[\$\]{_SPAN}\[/\$\]|\[\$\$\]{_SPAN}\[/\$\$\]"
    rf"|\[(?:la)?tex\]\$*{_SPAN}\$*\[/(?:la)?tex\]|<anki-mathjax[^<>]*>{_SPAN}</anki-mathjax>"
    r"|(?<!\$)\$\$([^$]{1,3000})\$\$(?!\$)"
    # Between single dollars, which are also money, only one letter or a real formula counts.
    r"|(?<![\w$\\])\$(?!\s)([A-Za-z]|(?=[^$\n]*[\\^_=<>(+])[^$\n]{1,500})(?<![\s\\(+=<>])\$(?![\w$])",
    re.DOTALL,
)
_RESPELLINGS = (
    (r"\\rm\b\s*([^{}]*)(?=\}|$)", r"\\mathrm{\1}"),
    (r"\\(bf|it|cal)\b\s*([^{}]*)(?=\}|$)", r"\\math\1{\2}"),
    (r"\\(begin|end)\{(?:align|eqnarray|split)\*?\}", r"\\\1{aligned}"),
    (r"\\(?:begin|end)\{equation\*?\}", ""),
    (r"\\(?:overset|stackrel)(\{(?:[^{}]|\{[^{}]*\})*\})\s*(\\[A-Za-z]+|\{[^{}]*\})", r"\2^\1"),
    (r"\\lt\b", "<"),
    (r"\\gt\b", ">"),
    ("<<", r"\\ll "),
    (">>", r"\\gg "),
    (r"!\[", "! ["),
    (r"\s+", " "),
)
_BLOCKS = {"p", "blockquote", "figure", "hr", "dl", "center", *(f"h{n}" for n in range(1, 7))}
_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "u": "*"}
_EMPHASISED = re.compile(rf"{_OPEN}(\*\*?)([^{_OPEN}{_CLOSE}]*){_CLOSE}")
# Jinja's delimiters, and the braces that the template checker takes for a slip.
_ACTIVE = re.compile(r"<(?=[<%#{!])|\{(?=%|\{ *(?:story|answer))|!(?=\[)")


def protected(text: str) -> str:
    """Markdown as a template must hold it for Jinja to give it back unchanged."""
    return _ACTIVE.sub(r'<< "\g<0>" >>', text).replace(_PICTURE, "!")


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", _NOT_TEXT.sub("", text))


def plain(words: Words) -> str:
    """The words with no markup, as a student would type them."""
    text = _tidy(words.text)
    if words.markup == "html" or (words.markup == "auto" and _SURELY_HTML.search(text)):
        text = html.unescape(_ANY_TAG.sub("", text))
    return " ".join(_NOT_TEXT.sub("", text).split())


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table")


class ItemConverter:
    """Converts the texts of one item. `picture` takes an address and gives a name in the bank."""

    def __init__(self, picture: Callable[[str], str]) -> None:
        self.notes: list[str] = []
        self._picture = picture
        self._set_aside: list[str] = []
        self._inline = False

    def block(self, words: Words) -> str:
        self._inline = False
        return self._finished(_paragraphs(self._converted(words)))

    def line(self, words: Words) -> str:
        """Text for an option or its feedback, which are printed on one line."""
        self._inline = True
        return self._finished(_one_line(self._converted(words)))

    def _finished(self, text: str) -> str:
        # A digit or dollar beside a formula would stop Markdown from seeing it.
        text = re.sub("[0-9](?=\ue000)", lambda digit: f"&#{ord(digit[0])};", text)
        text = re.sub("(?<=\ue001)[0-9]", lambda digit: f"&#{ord(digit[0])};", text)
        text = text.replace("\ue001\ue000", "\ue001 \ue000")
        return protected(self._restored(text))

    def _aside(self, markdown: str) -> str:
        self._set_aside.append(markdown)
        return f"\ue000{len(self._set_aside) - 1}\ue001"

    def _converted(self, words: Words) -> str:
        text, markup = _tidy(words.text), words.markup
        if re.search(r"(?i)&#(?:0*573[45][0-9]|x0*e00[0-9])", text):
            raise Skip("it has characters of a private font, which cannot be printed")
        if markup == "auto" and not _SURELY_HTML.search(text):
            markup = "plain"
        text = _MATHS.sub(lambda found: self._maths(found, in_html=markup != "plain"), text)
        if markup == "plain":
            if _is_code(text):
                return self._listing(text)
            return self._escaped(re.sub(r"\n\s*\n", _PARAGRAPH, text).replace("\n", _BREAK))
        if markup == "markdown":
            text = _markdown().render(text)
        elif markup == "auto" and not re.search(r"(?i)<(?:p|div|br|li|tr|pre)\b", text):
            text = text.replace("\n", "<br>")
        if re.search(r"(?i)<(?:svg|math|iframe|object|embed|audio|video)\s.*</", text, re.DOTALL):
            raise Skip("it holds a recording, a drawing or MathML, which qbank cannot show")
        try:
            page = document_fromstring(f"<body>{_STRAY_BRACKET.sub('&lt;', text)}</body>")
        except (etree.LxmlError, ValueError):
            raise Skip("its HTML cannot be read") from None
        return self._inside(page)

    def _maths(self, found: re.Match[str], *, in_html: bool) -> str:
        if found["code"]:
            return found[0]
        latex = found[found.lastindex or 0]
        if in_html:
            latex = _NOT_TEXT.sub("", html.unescape(_ANY_TAG.sub(" ", latex)))
        return GAP.join(map(self._formula, latex.split(GAP)))

    def _formula(self, original: str) -> str:
        latex = original
        for pattern, spelling in _RESPELLINGS:
            latex = re.sub(pattern, spelling, latex)
        latex = re.sub(r"(?<!\\)\\$", "", latex.strip()).strip()
        if not latex:
            return ""
        if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
            lines = latex if "&" in latex else "&" + latex.replace("\\\\", "\\\\ &")
            latex = rf"\begin{{aligned}}{lines}\end{{aligned}}"
        if "\\underline" in latex:
            latex = latex.replace("\\underline", "\\boldsymbol")
            self.notes.append("symbols that were underlined are bold")
        try:
            parse_latex(latex)
            if "$" in latex or "`" in latex:
                raise TemplateError(f"The formula {latex[:60]} holds a dollar or a backtick.")
        except TemplateError as error:
            cause = str(error).partition(" Did you mean")[0].rstrip(".")
            self.notes.append(f"a formula is shown as its LaTeX. {cause}")
            return self._code(original)
        # Markdown would take the second dollar of `$x\\$` as escaped.
        return self._aside(f"${latex}{{}}$" if latex.endswith("\\") else f"${latex}$")

    def _code(self, text: str) -> str:
        pieces = []
        for piece in self._restored(text).split(GAP):
            code = " ".join(piece.split())
            ticks = "`" * (_longest_ticks(code) + 1)
            padding = " " if "`" in code else ""
            pieces.append(self._aside(f"{ticks}{padding}{code}{padding}{ticks}") if code else "")
        return GAP.join(pieces)

    def _restored(self, text: str) -> str:
        return _STAND_IN.sub(lambda found: self._set_aside[int(found[1])], text)

    def _listing(self, text: str) -> str:
        if self._inline:
            return self._code(text)
        fence, code = "`" * max(3, _longest_ticks(text) + 1), self._restored(text).strip("\n")
        return _PARAGRAPH + self._aside(f"{fence}\n{code}\n{fence}") + _PARAGRAPH

    def _escaped(self, text: str) -> str:
        # A word such as C:\Users is set as code, or `check` would take it for stray LaTeX.
        text = re.sub(r"[\w:.]{0,40}(?:\\[A-Za-z]{2}[\w.]*)+", lambda w: self._code(w[0]), text)
        before, after = (" " if edge.isspace() else "" for edge in (text[:1], text[-1:]))
        return before + escape(text) + after

    def _inside(self, element: Any) -> str:
        pieces = [self._escaped(element.text or "")]
        for child in element:
            pieces += [self._element(child), self._escaped(child.tail or "")]
        return "".join(pieces)

    def _element(self, element: Any) -> str:
        tag = element.tag
        if not isinstance(tag, str) or tag in ("script", "style", "head"):
            return ""
        if tag in ("pre", "code", "tt", "kbd"):
            for line_break in element.iter("br"):
                line_break.tail = "\n" + (line_break.tail or "")
            code = element.text_content()
            return self._listing(code) if tag == "pre" or "\n" in code.strip() else self._code(code)
        if tag in ("sup", "sub"):
            return self._script(element)
        if tag == "img":
            return self._image(element)
        if tag == "table":
            return self._table(element)
        if tag in ("ul", "ol"):
            return self._list(element)
        inside = self._inside(element)
        if tag in _EMPHASIS:
            return f"{_OPEN}{_EMPHASIS[tag]}{inside}{_CLOSE}"
        if tag == "a" and (address := element.get("href", "")) not in element.text_content():
            if address.startswith("@@PLUGINFILE@@"):
                self.notes.append("a file that it links to is left out")
            elif address.startswith("http"):
                return f"{inside} ({self._escaped(address)})"
        if tag in ("br", "div", "li", "dt", "dd", "figcaption"):
            return f"{_BREAK}{inside}{_BREAK}"
        return f"{_PARAGRAPH}{inside}{_PARAGRAPH}" if tag in _BLOCKS else inside

    def _script(self, element: Any) -> str:
        sign, text = "^" if element.tag == "sup" else "_", element.text_content().strip()
        if re.fullmatch(r"[\w+\-−=(),./*' ]+", text) and "_" not in text:
            body = rf"\text{{{text}}}" if re.search("[a-z]{2}", text) else text
            return self._formula(f"{{}}{sign}{{{body}}}")
        return f"{escape(sign)}({self._inside(element)})" if text else ""

    def _image(self, element: Any) -> str:
        if self._inline:
            raise Skip("it has a picture in an option, its feedback or a table")
        name = self._picture(element.get("src", ""))
        alt = " ".join(re.sub(r"[\[\]<>{}\\]", " ", element.get("alt", "")).split())[:200]
        return _PARAGRAPH + self._aside(f"{_PICTURE}[{alt}]({name})") + _PARAGRAPH

    def _list(self, element: Any) -> str:
        items = [_one_line(self._inside(item)) for item in element if item.tag == "li"]
        if self._inline or len(items) < len(element) or element.xpath(".//img|.//pre|.//table"):
            return self._inside(element)
        kind = element.get("type", "1")
        if kind in ("a", "A"):  # The options may well refer to these letters.
            lines = (f"({chr(ord(kind) + at % 26)}) {item}" for at, item in enumerate(items))
        else:
            marks = (f"{n}." if element.tag == "ol" else "-" for n in range(1, len(items) + 1))
            joined = "\n".join(f"{m} {_inert(item)}" for m, item in zip(marks, items, strict=True))
            return _verbatim(joined)
        return _PARAGRAPH + _BREAK.join(lines) + _PARAGRAPH

    def _table(self, element: Any) -> str:
        rows = [row.xpath("td|th") for row in element.iter("tr")]
        columns = max(map(len, rows), default=0)
        # A table that only lays out a picture or some code is read cell by cell.
        if self._inline or columns < 2 or element.xpath(".//img|.//pre|.//table"):
            cells = element.xpath("caption|tr/td|tr/th|*/tr/td|*/tr/th")
            return _BREAK.join(map(self._inside, cells))
        if element.xpath(".//*[@colspan > 1 or @rowspan > 1]"):
            raise Skip("it has a table with merged cells")
        lines = []
        for row in rows:
            cells = [_one_line(self._inside(cell)) for cell in row] + [""] * (columns - len(row))
            lines.append(f"| {' | '.join(map(self._without_bars, cells))} |")
        lines.insert(1, "|" + " --- |" * columns)
        caption = "".join(map(self._inside, element.xpath("caption")))
        return _PARAGRAPH + caption + _verbatim("\n".join(lines))

    def _without_bars(self, cell: str) -> str:
        for at in map(int, _STAND_IN.findall(cell)):
            piece = self._set_aside[at]
            if piece.startswith("$"):
                self._set_aside[at] = piece.replace(r"\|", r"\Vert ").replace("|", r"\vert{}")
            else:
                self._set_aside[at] = piece.replace("|", r"\|")
        return cell


def _verbatim(lines: str) -> str:
    """Lines of Markdown, kept from the tidying that paragraphs get."""
    return _PARAGRAPH + _VERBATIM + lines.replace("\n", _NEW_LINE) + _PARAGRAPH


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _is_code(text: str) -> bool:
    """Whether some line opens a block, so that the indentation after it has a meaning."""
    return bool(re.search(r"^[ \t]*(?:def|for|while|if|class) .*[:{] *\n(?:  |\t)", text, re.M))


def _emphasis(found: re.Match[str]) -> str:
    """Emphasised words with their stars, or without if Markdown would print the stars."""
    stars, inside, words = found[1], found[2], found[2].strip()
    before, after = (
        found.string[max(found.start() - 1, 0) : found.start()],
        found.string[found.end() : found.end() + 1],
    )
    opens = before in ("", " ", "(", _BREAK, _PARAGRAPH) or inside[:1] == " "
    closes = after in ("", " ", _BREAK, _PARAGRAPH, *".,;:?!)") or inside[-1:] == " "
    if not (words and opens and closes) or re.search(f"[*{_BREAK}{_PARAGRAPH}]", words):
        return inside
    return inside.replace(words, f"{stars}{words}{stars}", 1)


def _with_stars(text: str) -> str:
    while _OPEN in text:
        text = _EMPHASISED.sub(_emphasis, text)
    return text


def _one_line(text: str) -> str:
    return " ".join(
        re.sub(f"[{_BREAK}{_PARAGRAPH}{_VERBATIM}{_NEW_LINE}]", " ", _with_stars(text)).split()
    )


def _inert(line: str) -> str:
    """A line that Markdown will not take for a list or a heading's underline."""
    return re.sub(r"^(?:([0-9]+)(?=[.)](?: |$))|(?=[-+=](?![0-9.]))|(?=:-))", r"\1\\", line)


def _paragraphs(text: str) -> str:
    paragraphs = []
    for paragraph in _with_stars(text).split(_PARAGRAPH):
        if paragraph.startswith(_VERBATIM):
            paragraphs.append(paragraph[1:].replace(_NEW_LINE, "\n"))
        else:
            lines = (" ".join(line.split()) for line in paragraph.split(_BREAK))
            paragraphs.append("\\\n".join(map(_inert, filter(None, lines))))
    return "\n\n".join(filter(None, paragraphs))
