"""Word files, read back with zipfile and ElementTree alone."""

import re
import struct
import time
from dataclasses import replace
from fractions import Fraction
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import docx as python_docx
import pytest
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qbank.cli import cli
from qbank.questions.text.figure import Figure
from qbank.questions.variant.draw import draw_variant
from qbank.render.paper.paper import Heading, Problem, Sheet, problem_of
from qbank.render.pdf.documents import figure_png
from qbank.render.word import blocks
from qbank.render.word.sheets import sheet_docx, solutions_docx
from tests.render.parts import NO_KEY, labelled, with_part

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
PLOT = '```figure\n{"layers":[{"kind":"points","x":[1],"y":[7],"label":"A & B"}],"x":"Mass"}\n```'
# The order of children that ECMA-376 demands, for the elements that are written.
ORDER = {
    W + "pPr": "pStyle keepNext keepLines pageBreakBefore widowControl numPr pBdr shd tabs "
    "spacing ind contextualSpacing jc outlineLvl",
    W + "rPr": "rStyle rFonts b bCs i iCs smallCaps color sz szCs rtl lang",
    W + "r": "rPr t tab br drawing",
    W + "tbl": "tblPr tblGrid tr",
    W + "tblPr": "tblStyle tblW jc tblBorders tblLayout tblCellMar",
    W + "tc": "tcPr p",
    W + "tcPr": "tcW gridSpan shd vAlign",
    W + "sectPr": "headerReference footerReference pgSz pgMar",
    W + "numbering": "abstractNum num",
    M + "nary": "naryPr sub sup e",
    M + "naryPr": "chr limLoc subHide supHide",
    M + "rad": "radPr deg e",
    M + "mPr": "cGpRule cGp mcs",
}


def parts(docx):
    with ZipFile(BytesIO(docx)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def tree(docx, name="document"):
    return ElementTree.fromstring(parts(docx)[f"word/{name}.xml"])


def words(element):
    return "".join(each.text or "" for each in element.iter(W + "t"))


def values(element, tag):
    return [each.get(W + "val") for each in element.iter(W + tag)]


def local(element):
    return element.tag.split("}")[1]


def asking(markdown):
    problem = Problem(1, "", markdown, (labelled("1a", "", Fraction(1)),))
    return sheet_docx(Heading("Quiz"), Sheet("S1", "", "K", (problem,)))


def shape(element):
    """A formula as name(children), with its runs as bare text and its settings left out."""
    if element.tag == M + "r":
        return element.find(M + "t").text.replace("\u200b", "")
    inside = "".join(shape(child) for child in element if not child.tag.endswith("Pr"))
    marks = element.findall(f"{element.tag}Pr/*")
    signs = "".join(each.get(M + "val") for each in marks if local(each).lower().endswith("chr"))
    return f"{local(element)}{signs and f'<{signs}>'}({inside})"


def assert_sound(docx):
    # An independent reader follows every relationship, and needs a content type for each part.
    assert python_docx.Document(BytesIO(docx)).sections[0].header.paragraphs
    files = parts(docx)
    roots = {n: ElementTree.fromstring(xml) for n, xml in files.items() if n.endswith(".xml")}
    for element in (each for root in roots.values() for each in root.iter()):
        if order := ORDER.get(element.tag, "").split():
            places = [order.index(local(child)) for child in element]
            assert places == sorted(places), element.tag
    body = roots["word/document.xml"]
    styles = {each.get(W + "styleId") for each in roots["word/styles.xml"]}
    assert {*values(body, "pStyle"), *values(body, "rStyle"), *values(body, "tblStyle")} <= styles
    assert set(values(body, "numId")) <= {e.get(W + "numId") for e in roots["word/numbering.xml"]}
    for table in body.iter(W + "tbl"):
        wide = sum(int(column.get(W + "w")) for column in table.iter(W + "gridCol"))
        assert wide <= (210 - 2 * 19) / 25.4 * 1440 + 10
        for row in table.iter(W + "tr"):
            assert sum(int(cell.get(W + "w")) for cell in row.iter(W + "tcW")) == wide
            assert all(cell[-1].tag == W + "p" for cell in row.iter(W + "tc"))


def test_a_sheet_has_all_that_an_exam_paper_needs(heading, sheet):
    docx = sheet_docx(heading, sheet)
    assert_sound(docx)
    wanted = [
        *("Example University", "Learning 101", "12 March", "90 minutes", "15 marks", "K7-3QX"),
        *("within 0.001", "Answer any 2 of these 3", "Predicted spam", "[2 marks]", "End of paper"),
        *("1a", "1b", "4a", "4b"),
    ]
    text = words(tree(docx))
    assert [each for each in wanted if each not in text] == []
    assert text.count("Clustering") == 2  # once for question 3, once for both parts of 4
    assert text.index("1b") < text.index("Working")
    assert values(tree(docx), "pStyle").count("Answer") == 6
    assert "S001 · K7-3QX · Ada Lovelace" in words(tree(docx, "header1"))
    fields = tree(docx, "footer1").iter(W + "fldSimple")
    assert [each.get(W + "instr").strip() for each in fields] == ["PAGE", "NUMPAGES"]


def test_a_sheet_is_the_same_bytes_whatever_its_answers_or_the_time(heading, sheet, monkeypatch):
    docx = sheet_docx(heading, sheet)
    keyless = tuple(
        replace(
            each, solution="", parts=tuple(with_part(item, value=NO_KEY) for item in each.parts)
        )
        for each in sheet.problems
    )
    monkeypatch.setattr(time, "time", lambda: 1e9)
    assert sheet_docx(heading, replace(sheet, problems=keyless)) == docx
    assert not [name for name in parts(docx) if name.startswith(("docProps", "customXml"))]


def test_solutions_restate_the_question(heading, sheet):
    docx = solutions_docx(heading, sheet)
    assert_sound(docx)
    assert all(each in words(tree(docx)) for each in ("caught 540", "0.783", "A model answer."))


@pytest.mark.parametrize(("paper", "size"), [("a4", (11906, 16838)), ("letter", (12240, 15840))])
def test_paper_sizes(heading, sheet, paper, size):
    page = next(tree(sheet_docx(replace(heading, paper=paper), sheet)).iter(W + "pgSz"))
    assert (int(page.get(W + "w")), int(page.get(W + "h"))) == size


def test_a_question_is_held_together_and_a_long_table_is_not(heading, sheet):
    paragraphs = list(tree(sheet_docx(heading, sheet)).iter(W + "p"))
    texts = list(map(words, paragraphs))
    start, stop = texts.index("A filter caught 540 messages."), texts.index("Working")
    held = [each.find(f"{W}pPr/{W}keepNext") is not None for each in paragraphs[start : stop + 1]]
    assert held == [True] * (stop - start) + [False]
    long = tree(asking("| Item | Size |\n|-|-|\n" + "| row | 1 |\n" * 90))[0].findall(W + "tbl")[1]
    assert (len(values(long, "keepNext")), len(values(long, "tblHeader"))) == (0, 1)


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\frac{a+b}{2}", "f(num(a+b)den(2))"),
        (r"\sqrt{x}\sqrt[3]{y}", "rad(deg()e(x))rad(deg(3)e(y))"),
        ("x_i^2y_jz^3", "sSubSup(e(x)sub(i)sup(2))sSub(e(y)sub(j))sSup(e(z)sup(3))"),
        (r"\hat{y}\overline{AB}", "acc<\u0302>(e(y))bar(e(AB))"),
        (r"\sum_{i=1}^n ax + b", "nary<∑>(sub(i=1)sup(n)e(ax))+b"),
        (r"\sum\prod x = 1", "nary<∑>(sub()sup()e(nary<∏>(sub()sup()e(x))))=1"),
        ("(a+b)^2<[0,1)", "sSup(e(d<()>(e(a+b)))sup(2))<d<[)>(e(0,1))"),
        (r"\max_k x", "func(fName(limLow(e(max)lim(k)))e(x))"),
        (r"\begin{bmatrix}1&2\\3&4\end{bmatrix}", "d<[]>(e(m(mr(e(1)e(2))mr(e(3)e(4)))))"),
        (r"\begin{cases}1&x\\0&y\end{cases}", "d<{>(e(m(mr(e(1)e(x))mr(e(0)e(y)))))"),
    ],
)
def test_equations_are_words_own(latex, expected):
    assert [shape(each) for each in tree(asking(f"$${latex}$$")).iter(M + "oMath")] == [
        f"oMath({expected})"
    ]


def test_a_long_step_is_broken_and_loses_nothing():
    lines = tree(asking("$S = " + " + ".join(["12.345"] * 30) + "$")).findall(f".//{M}oMathPara")
    assert len(lines) > 2
    assert "".join(map(shape, lines)).count("12.345") == 30


def test_lists_are_words_own_and_each_has_its_numbering():
    docx = asking("3. *a* `b`\n   - **c**\n4. $d$\n\n> e\n\n---\n\n# f\n\n```\ng\n\th\n```")
    assert_sound(docx)
    assert values(tree(docx), "ilvl")[-3:] == ["0", "1", "0"]
    assert values(tree(docx), "numId")[-3:] == ["2", "3", "2"]
    numbered = tree(docx, "numbering")[1][0]
    assert values(numbered, "start") + values(numbered, "numFmt") == ["3", "decimal"]


def test_a_figure_and_an_svg_logo_become_described_pictures(heading, sheet):
    logo = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="5"/></svg>'
    problems = (replace(sheet.problems[0], text=PLOT),)
    docx = sheet_docx(replace(heading, logo=logo), replace(sheet, problems=problems))
    pictures = tree(docx).findall(".//{*}docPr")
    assert [each.get("descr") for each in pictures] == ["Example University", "Figure: Mass; A & B"]
    assert len({each.get("id") for each in pictures}) == 2
    for number, extent in enumerate(tree(docx).findall(".//{*}extent"), 1):
        wide, high = struct.unpack(">II", parts(docx)[f"word/media/image{number}.png"][16:24])
        assert int(extent.get("cx")) / int(extent.get("cy")) == pytest.approx(wide / high, 1e-3)


@settings(max_examples=25)
@given(st.text(st.characters(), max_size=12))
@example('</w:t><w:tcW/>&amp;"{page}{width}')
@example("\x00\x0b\r\n\t\ud800\uffff\u202e")
def test_any_name_stays_text(name):
    docx = sheet_docx(Heading(name, name), Sheet(name, name, "K", ()))
    assert_sound(docx)
    if name.isprintable():
        assert words(tree(docx, "header1")).startswith(name)
        assert name in words(tree(docx))


def test_a_name_that_runs_right_to_left_is_marked_so(heading, sheet):
    runs = tree(sheet_docx(heading, replace(sheet, name="محمد علي")), "header1").iter(W + "r")
    assert [words(each) for each in runs if values(each, "rtl")] == ["محمد علي"]


def test_every_built_in_question_converts(bank, monkeypatch):
    blank = figure_png(Figure(()))
    monkeypatch.setattr(blocks, "_figure_png", lambda *_: blank)  # Drawing is tested apart.
    problems = [problem_of(draw_variant(t, "1"), n, 6) for n, t in enumerate(bank.select(), 1)]
    for write in (sheet_docx, solutions_docx):
        docx = write(Heading("All"), Sheet("S1", "", "K", tuple(problems)))
        assert_sound(docx)
        body = tree(docx)
        assert values(body, "pStyle").count("Heading2") == len(bank.ids)
        assert re.findall(r"\\[a-z]{2,}", "".join(body.itertext())) == []


def test_generate_writes_word_sheets_and_solutions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exam.toml").write_text(
        'title = "Quiz"\n[[question]]\nuse = "confusion-matrix"\nparts = ["precision"]\n'
        "given = { tp = 540, fp = 150, fn = 110, tn = 200 }\n"
    )
    result = CliRunner().invoke(cli, "generate exam.toml --versions 1 --out out --format docx")
    assert result.exit_code == 0, result.output
    sheet, solved = (
        "".join(tree((tmp_path / "out" / folder / "V001.docx").read_bytes()).itertext())
        for folder in ("students", "instructor/solutions")
    )
    assert "540" in sheet
    assert "0.783" not in sheet  # 540 / (540 + 150)
    assert "0.783" in solved
