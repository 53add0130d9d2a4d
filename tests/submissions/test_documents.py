"""Answers typed into Word files, PDFs and saved web pages."""

import io
import zipfile
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import docx
import pikepdf
import pytest
import typst
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from qbank.exams.roster import Student
from qbank.questions.part import KINDS
from qbank.render.html.sheets import answer_page
from qbank.render.paper.paper import Heading, PrintedSection, Problem, Sheet
from qbank.render.word.sheets import sheet_docx
from qbank.tables.contents import Known
from tests.render.parts import labelled
from tests.submissions.matching import match_submissions

HEADING, SECTION, ONE = Heading("Quiz", "", "", "", ""), PrintedSection("", ""), Fraction(1)
OPTIONS = (("A", "Ranking"), ("B", "Clustering"))
NUMBERS = (labelled("1a", "Precision, $P$", ONE), labelled("1b", "Recall", ONE))
CHOICE = (labelled("2a", "", ONE, KINDS["choice"], options=OPTIONS, key="A"),)
ESSAY = (labelled("3a", "", ONE, KINDS["written"], lines=3, key=None),)
PROBLEMS = (
    Problem(1, "Filter", "It caught $x^2$ of 540 & more.", NUMBERS, section=SECTION, working=3),
    Problem(2, "Task", "Which is it?", CHOICE, section=SECTION),
    Problem(3, "Essay", "Explain.", ESSAY, section=SECTION),
)
UNTAGGED = Path(__file__).parents[1] / "fixtures/untagged-sheet.docx"
SHEET = Sheet("S001", "Asha Rao", "K7QA", PROBLEMS)
PAPER = {"1a": "0.7", "1b": "3/4", "2a": "B", "3a": 'It "overfits" <badly>.\n1a: is no answer'}


def saved(document):
    raw = io.BytesIO()
    document.save(raw)
    return raw.getvalue()


def styled(document, style):
    paragraphs = (docx.text.paragraph.Paragraph(p, document) for p in document.element.iter("{*}p"))
    return [paragraph for paragraph in paragraphs if paragraph._p.style == style]


def filled_in(*, tags=True, layout="booklet"):
    """Without `tags`, the same sheet is laid out as the first release did it."""
    raw = sheet_docx(replace(HEADING, layout=layout), SHEET) if tags else UNTAGGED.read_bytes()
    document = docx.Document(io.BytesIO(raw))
    for paragraph, label in zip(styled(document, "Answer"), PAPER, strict=False):
        paragraph.add_run(PAPER[label])
    for row, line in zip(document.tables[-1].rows, PAPER["3a"].split("\n"), strict=False):
        row.cells[0].paragraphs[0].add_run(line)
    return document


@pytest.mark.parametrize("tags", [True, False])
def test_our_own_word_sheet(read, tags):
    (found,) = read(saved(filled_in(tags=tags)), "a.docx").submissions
    assert (found.ids, found.name, found.sheet) == (("S001",), "Asha Rao", "K7QA")
    assert (found.answers, found.unplaced) == (PAPER, ())


@pytest.mark.parametrize("typed_over", [False, True])
@pytest.mark.parametrize("layout", ["booklet", "answer-sheet"])
def test_every_layout_with_boxes_is_read_even_if_typing_deleted_their_tags(
    read, layout, typed_over
):
    document = filled_in(layout=layout)
    for bookmark in list(document.element.iter("{*}bookmarkStart")):
        if typed_over and bookmark.values()[-1] in [f"_qbox_{label}" for label in PAPER]:
            bookmark.getparent().remove(bookmark)
    (found,) = read(saved(document), "a.docx").submissions
    assert (found.ids, found.answers, found.unplaced) == (("S001",), PAPER, ())


@pytest.mark.parametrize(
    ("tags", "style"), [(True, "Option"), (True, "Working"), (False, "Working"), (False, "Gap")]
)
def test_text_outside_the_boxes_is_shown(read, tags, style):
    document = filled_in(tags=tags)
    styled(document, style)[0].add_run(" I meant 0.9")
    (found,) = read(saved(document), "a.docx").submissions
    assert found.answers == PAPER
    assert ["I meant 0.9" in text for text in found.unplaced] == [True]


def test_a_formula_that_was_dropped_on_saving_is_no_typing(read):
    document = filled_in()
    for formula in list(document.element.iter("{*}oMath")):
        formula.getparent().remove(formula)
    assert read(saved(document), "a.docx").submissions[0].unplaced == ()


def test_answers_typed_under_a_question_paper(read):
    document = docx.Document(io.BytesIO(sheet_docx(replace(HEADING, layout="questions"), SHEET)))
    for field in document.element.iter("{*}fldSimple"):
        next(field.iter("{*}t")).text = "7"  # as Word does when it counts the pages
    document.add_paragraph("1a: 0.7")
    (found,) = read(saved(document), "a.docx").submissions
    assert (found.ids, found.answers, found.unplaced) == (("S001",), {"1a": "0.7"}, ())


def test_an_untouched_sheet_is_no_blank_paper(read):
    matching = match_submissions(
        read(sheet_docx(HEADING, SHEET), "a.docx").submissions, {"K7QA": Student("S001")}
    )
    assert (matching.matches, matching.waiting) == ((), ("S001",))


def test_an_ordinary_word_file(read):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Student ID: S001"
    line = document.add_paragraph("1a: 7 × 10")
    for piece in "-1":
        line.add_run(piece).font.superscript = True
    three, four = (f"<m:r><m:t>{digit}</m:t></m:r>" for digit in "34")
    fraction = f"<m:f><m:num>{three}</m:num><m:den>{four}</m:den></m:f>"
    formula = parse_xml(f"<m:oMath {nsdecls('m')}>{fraction}</m:oMath>")
    document.add_paragraph("1b: ")._p.append(formula)
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "2a", "B"
    document.add_paragraph("3a: Two reasons")
    for point in ("Bias", "Noise"):
        document.add_paragraph(point, "List Number")
    (found,) = read(saved(document), "a.docx", written={"3a"}).submissions
    assert (found.ids, found.unplaced, found.strays) == (("S001",), (), {})
    essay = "Two reasons\n1. Bias\n2. Noise"
    assert found.answers == {"1a": "7 × 10^(-1)", "1b": "(3/4)", "2a": "B", "3a": essay}


def test_pictures_and_struck_text_in_word_are_not_passed_over(read):
    document, picture = docx.Document(), io.BytesIO()
    Image.new("L", (9, 9)).save(picture, "png")
    document.add_paragraph("1a: 0.7")
    document.add_picture(picture)
    document.add_paragraph("1b: ").add_run("0.5").font.strike = True
    (found,) = read(saved(document), "a.docx").submissions
    assert found.answers == {"1a": "0.7", "1b": "[struck out: 0.5]"}
    assert found.unplaced == ("it has a picture, a text box or ink",)


def typeset(more="", top=""):
    source = f'#set page(numbering: "1")\n{top}\nstudent: S001 \\\n1a: 0.7 \\\n1b: 1 {more}'
    return typst.compile(source.encode())


def test_a_typed_pdf(read):
    (found,) = read(typeset("#line() #pagebreak() 2a: 2"), "a.pdf").submissions
    assert (found.ids, found.unplaced) == (("S001",), ())
    assert found.answers == {"1a": "0.7", "1b": "1", "2a": "2"}


@pytest.mark.parametrize(
    ("more", "shown"),
    [
        ("\n\n#circle()", "picture, ink"),
        ("\n\n#line(angle: 40deg)", "picture, ink"),
        (
            '\n\n#image(bytes((0,)), format: (encoding: "luma8", width: 1, height: 1), width: 9mm)',
            "picture",
        ),
        ("\n\n2a: $2^3$", "power or fraction"),
        ("\n\n2a: $3/4$", "power or fraction"),
    ],
)
def test_what_a_pdfs_text_leaves_out_is_shown(read, more, shown):
    (found,) = read(typeset(more), "a.pdf").submissions
    assert found.answers["1a"] == "0.7"
    assert shown in found.unplaced[0]


def test_ink_added_to_a_pdf_is_shown(read):
    raw = io.BytesIO()
    with pikepdf.open(io.BytesIO(typeset())) as file:
        ink = pikepdf.Dictionary(Subtype=pikepdf.Name.Ink, Rect=[0, 0, 9, 9])
        file.pages[0].Annots = [file.make_indirect(ink)]
        file.save(raw)
    assert "ink" in read(raw.getvalue(), "a.pdf").submissions[0].unplaced[0]


def packed(xml):
    raw = io.BytesIO()
    with zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", xml)
    return raw.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", lambda: typeset(top="S001 · K7QA \\"), "the sheet itself"),
        ("a.pdf", lambda: typst.compile(b"#circle()"), "no typed text"),
        ("a.pdf", lambda: typeset("#for _ in range(100) { pagebreak() }"), "100 pages"),
        ("a.pdf", lambda: typeset()[:300], "damaged"),
        ("a.docx", lambda: b"PK nothing", "damaged"),
        ("a.docx", lambda: packed("<a>" * 5000 + "</a>" * 5000), "damaged"),
        ("a.docx", lambda: packed(" " * 21_000_000), "the limit"),
        ("a.html", lambda: answer_page(HEADING, SHEET), "without what was typed"),
        ("a.html", lambda: "<p>1a: 1</p>" * 200_000, "the limit"),
        ("a.mhtml", lambda: "Subject: nothing\n\n", "no web page"),
    ],
)
def test_documents_that_cannot_be_read_say_why(read, name, content, reason):
    (account,) = read(content(), name, known=Known(sheets=frozenset({"K7QA"}))).accounts
    assert account.outcome == "unreadable"
    assert reason in account.reason


def test_a_document_that_was_ignored_unread_stays_ignored(read):
    sheets, raw = {"K7QA": Student("S001")}, typeset()
    # The first release refused every PDF, as it still refuses this name.
    (case,) = match_submissions(read(raw, "S001.pages").submissions, sheets).cases
    found = read(raw, "S001.pdf").submissions
    assert match_submissions(found, sheets).matches
    decided = match_submissions(found, sheets, {case.fingerprint: "ignore"})
    assert (decided.matches, decided.decided) == ((), (case.fingerprint,))


def test_the_answer_page_as_a_browser_saves_it(read, page, tmp_path):
    path = tmp_path / "sheet.html"
    path.write_text(answer_page(HEADING, SHEET), encoding="utf-8")
    page.goto(path.as_uri())
    for label in ("1a", "1b", "3a"):
        page.fill(f"[name='{label}']", PAPER[label])
    page.check("[name='2a'][value=B]")
    archive = page.context.new_cdp_session(page).send("Page.captureSnapshot")["data"]
    assert "multipart/related" in archive
    for name, content in (("a.html", page.content()), ("a.mhtml", archive)):
        (found,) = read(content, name).submissions
        assert (found.ids, found.sheet, found.answers) == (("S001",), "K7QA", PAPER)
