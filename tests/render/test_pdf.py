import re
from dataclasses import asdict, replace
from fractions import Fraction
from io import BytesIO

import pytest
from pypdf import PdfReader, PdfWriter

from qbank.errors import QbankError
from qbank.questions.part import KINDS
from qbank.questions.text.figure import Figure
from qbank.render.paper.paper import KeyLine, Problem, part_label
from qbank.render.paper.wording import Wording
from qbank.render.pdf import compiler
from qbank.render.pdf.compiler import check_fonts
from qbank.render.pdf.documents import (
    Plain,
    document_pdf,
    figure_png,
    key_pdf,
    practice_pdf,
    print_pdf,
    sheet_pdf,
    solutions_pdf,
)
from tests.render.parts import NO_KEY, labelled, with_part

MARKUP = '#panic("x") $a_b$ *c* [d] \\ // <e> @f'


def read(pdf):
    return PdfReader(BytesIO(pdf), strict=True)


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in read(pdf).pages]


def text(pdf):
    return " ".join(pages(pdf))


def fonts(pdf):
    used = read(pdf).pages[0]["/Resources"]["/Font"].values()
    return " ".join(font["/BaseFont"] for font in used)


def test_a_sheet_has_all_that_an_exam_paper_needs(heading, sheet):
    printed = pages(sheet_pdf(heading, sheet))
    wanted = [
        *("Example University", "Learning 101", "12 March", "90 minutes", "15 marks"),
        *("within 0.001", "Answer any 2 of these 3", "Predicted spam", "[2 marks]", "End of paper"),
        *("1a", "1b", "4a", "4b"),
    ]
    assert [words for words in wanted if words not in " ".join(printed)] == []
    for number, page in enumerate(printed, 1):
        assert f"Page {number} of {len(printed)}" in page
        assert "S001 · K7-3QX · Ada Lovelace" in page


def test_a_sheet_is_the_same_bytes_whatever_its_answers(heading, sheet):
    keyless = tuple(
        replace(
            each, solution="", parts=tuple(with_part(item, value=NO_KEY) for item in each.parts)
        )
        for each in sheet.problems
    )
    assert sheet_pdf(heading, sheet) == sheet_pdf(heading, replace(sheet, problems=keyless))


@pytest.mark.parametrize(("paper", "size"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_paper_sizes(heading, sheet, paper, size):
    box = read(sheet_pdf(replace(heading, paper=paper), sheet)).pages[0].mediabox
    assert (round(box.width), round(box.height)) == size


def test_a_question_stays_on_one_page(heading, sheet):
    first = sheet.problems[0]
    problems = tuple(
        replace(first, number=n, working=n, parts=(labelled(f"{n}a", f"Recall {n}", Fraction(1)),))
        for n in range(1, 9)
    )
    for page in pages(sheet_pdf(heading, replace(sheet, problems=problems))):
        assert re.findall(r"Question (\d)", page) == re.findall(r"Recall (\d)", page) != []


def test_a_question_longer_than_a_page_loses_nothing(heading, sheet):
    rows = "".join(f"| row{n} | {n} |\n" for n in range(90))
    boxes = tuple(labelled(part_label(1, n), "", Fraction(1), KINDS["term"]) for n in range(30))
    problem = Problem(1, "Long", "| Item | Size |\n|-|-|\n" + rows, boxes)
    pdf = sheet_pdf(heading, replace(sheet, problems=(problem,)))
    assert re.findall(r"row(\d+)", text(pdf)) == [str(n) for n in range(90)]
    assert "Item" in pages(pdf)[1]
    assert "1ad" in pages(pdf)[-1]


@pytest.mark.parametrize("shape", ["$S = {} = 777$", r"$S = \frac{{{}}}{{2}} = 777$"])
def test_a_long_step_stays_inside_the_margin(heading, shape):
    places = []
    pdf = document_pdf(heading, ["**Sum:** " + shape.format(" + ".join(["12.345"] * 30))])
    read(pdf).pages[0].extract_text(visitor_text=lambda _, cm, *rest: places.append(cm[4]))
    assert text(pdf).count("12.345") == 30
    assert "777" in text(pdf)
    assert 400 < max(places) < 545


def test_no_text_is_read_as_typst(heading, sheet):
    heading = replace(heading, title=MARKUP, header=MARKUP)
    assert text(sheet_pdf(heading, replace(sheet, name=MARKUP))).count(MARKUP) >= 4
    assert MARKUP in text(document_pdf(replace(heading, title="", header=""), [Plain(MARKUP)]))
    markdown = r"#panic() @f <g> = h $\text{#panic() ]}$"
    assert "#panic() @f <g> = h #panic() ]" in text(document_pdf(heading, [markdown]))


def test_every_fixed_word_can_be_replaced(heading, sheet):
    usual = asdict(Wording())
    wording = Wording(**dict.fromkeys(usual, "zz"))
    bare = tuple(
        replace(
            p, title="", text="", parts=tuple(with_part(b, prompt="", options=()) for b in p.parts)
        )
        for p in sheet.problems
    )
    pdf = sheet_pdf(replace(heading, wording=wording), replace(sheet, problems=bare))
    given = "Midterm Example University Learning March minutes Ada Lovelace Sums Show your working"
    assert set(re.findall("[A-Za-z]{3,}", text(pdf))) == {*given.split(), "Ideas"}


def test_solutions_restate_the_question_and_practice_puts_them_at_the_back(heading, sheet):
    solved = text(solutions_pdf(heading, sheet))
    assert all(words in solved for words in ("caught 540", "0.783", "A, C", "A model answer."))
    practice = pages(practice_pdf(heading, sheet))
    start = next(n for n, page in enumerate(practice) if "Worked solutions" in page)
    assert start % 2 == 0
    assert "0.783" in practice[start]
    assert "0.783" not in " ".join(practice[:start])


def test_each_sheet_of_the_print_file_starts_a_new_leaf(heading, sheet):
    problems = (sheet.problems[:1], sheet.problems, sheet.problems[1:2])
    sheets = [sheet_pdf(heading, replace(sheet, problems=each)) for each in problems]
    one, two, three = map(pages, sheets)
    assert (len(one), len(two), len(three)) == (1, 2, 1)
    assert pages(print_pdf(sheets)) == [*one, "", *two, *three, ""]
    assert print_pdf(sheets) == print_pdf(sheets)


def test_a_resaved_sheet_is_printed_and_a_damaged_one_is_not(heading, sheet, tmp_path):
    pdf, resaved = sheet_pdf(heading, sheet), BytesIO()
    PdfWriter(clone_from=read(pdf)).write(resaved)
    assert pages(print_pdf([resaved.getvalue()])) == pages(pdf)
    for bad in (pdf[:-200], pdf[:900] + pdf[1000:], b""):
        (file := tmp_path / "sheet.pdf").write_bytes(bad)
        for source in (bad, file):
            with pytest.raises(QbankError, match="damaged"):
                print_pdf([source])


def test_the_key_holds_many_sheets_a_page_numbered_throughout(heading):
    lines = [KeyLine(f"S{n}", "Ada", "K", (("1a", f"0.{n}"), ("2a", ""))) for n in range(130)]
    printed = pages(key_pdf(heading, lines))
    found = re.findall(r"S(\d+) · K Ada ?1a 0\.(\d+) ?2a by rubric", " ".join(printed))
    assert found == [(str(n), str(n)) for n in range(130)]
    assert len(printed) <= 8
    assert all(page.endswith(str(number)) for number, page in enumerate(printed, 1))


def test_a_logo_is_printed_but_cannot_link_to_a_file(heading, sheet, tmp_path, monkeypatch):
    png = figure_png(Figure(()))
    assert len(read(print_pdf([sheet_pdf(replace(heading, logo=png), sheet)])).pages[0].images) == 1
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.png").write_bytes(png)
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><image width="9" href="own.png"/></svg>'
    for logo in (svg, png[:40]):
        with pytest.raises(QbankError, match="logo"):
            sheet_pdf(replace(heading, logo=logo), sheet)


@pytest.mark.parametrize(
    ("name", "font"), [("प्रिया शर्मा", "Devanagari"), ("王小明", "CJK"), ("محمد علي", "Arabic")]
)
def test_a_name_is_set_in_a_font_made_for_its_script(heading, name, font):
    if not any("Noto" in family and font in family for family in compiler._compiler(True)[1]):
        pytest.skip(f"needs a Noto font for {font}")
    assert font in fonts(document_pdf(heading, [Plain(name)]))
    assert font in fonts(document_pdf(heading, [f"**{name}** $\\theta$"]))
    with pytest.raises(QbankError, match=r"U\+0378"):  # no character has this number
        check_fonts([name, "\u0378"])


@pytest.mark.parametrize(
    ("name", "font"), [("प्रिया", "Devanagari"), ("王", "CJK"), ("علي", "Arabic")]
)
def test_without_the_font_nothing_is_printed(heading, sheet, monkeypatch, request, name, font):
    bundled = compiler._compiler(False)
    monkeypatch.setattr(compiler, "_compiler", lambda system: bundled)
    compiler._printed.cache_clear()
    request.addfinalizer(compiler._printed.cache_clear)
    check_fonts(["Nguyễn", "Łukasz", "Дмитрий"])
    with pytest.raises(QbankError, match=f"'{name}' cannot be printed.*Install Noto Sans {font}"):
        check_fonts(["Zoë", name])
    with pytest.raises(QbankError, match=f"Install Noto Sans {font}"):
        sheet_pdf(heading, replace(sheet, name=name))


def test_the_parts_come_before_the_working_space(heading, sheet):
    first = pages(sheet_pdf(heading, sheet))[0]
    assert first.index("caught 540") < first.index("Recall") < first.index("Working")


def test_working_space_that_falls_overleaf_names_its_question(heading, sheet):
    long = replace(sheet.problems[0], text="Line.\n\n" * 19, working=12)
    assert "Working · Question 1" in text(sheet_pdf(heading, replace(sheet, problems=(long,))))


def test_no_line_ends_at_the_equals_sign_of_a_short_formula(heading):
    paragraphs = ["i " * n + "$x = (1, 2, 3)$" for n in range(70, 90)]
    lines = read(document_pdf(heading, paragraphs)).pages[0].extract_text().splitlines()
    assert sum("=" in line and "3)" in line for line in lines) == len(paragraphs)


def test_a_closing_figure_is_never_alone_on_a_page(heading, sheet):
    plot = '```figure\n{"layers":[],"caption":"Plotted"}\n```\n'
    problem = replace(sheet.problems[1], solution="Line.\n\n" * 24 + "Last words.\n\n" + plot)
    _, last = pages(solutions_pdf(heading, replace(sheet, problems=(problem,))))
    assert "Plotted" in last
    assert "Last words." in last
