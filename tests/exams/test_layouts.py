"""The layouts, large print and the handout, as their users get them."""

import re
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

from qbank.cli import cli
from qbank.exams.record import load_record
from qbank.exams.spec.exam_file import ready_papers

OFFICE = """title = "Test"
seed = 1
institution = "Example Institute"
programme = "B.Tech."
semester = 5
course = "Learning"
course_code = "CS-501"
paper_code = 4127
seat_number = true
instructions = "No notes.\\n\\n- Use ink.\\n- Sit still."
{}
[[section]]
answer_any = 1
[[section.question]]
outcome = "CO1"
[[section.question.sub]]
text = "Explain overfitting."
marks = 4
bloom = "understand"
[[section.question.sub]]
use = "confusion-matrix"
parts = ["precision", "recall"]
marks = 6
bloom = "apply"
[[section.question]]
use = "which-sampling-method"
marks = 10
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roster.csv").write_text("student,name\nS1,Asha Rao\nS2,Ben Okafor\n")
    return tmp_path


def run(command, status=0):
    result = CliRunner().invoke(cli, command, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def issue(folder, text, options="--versions 1", out="out"):
    (folder / "exam.toml").write_text(text)
    return run(f"generate exam.toml --out {out} {options}")


def words(path):
    """A file's text with no white space, which each format sets in its own way."""
    if path.suffix == ".pdf":
        text = "".join(page.extract_text() for page in PdfReader(path).pages)
    elif path.suffix == ".docx":
        with ZipFile(path) as archive:
            text = re.sub("<[^>]*>", "", archive.read("word/document.xml").decode())
    else:
        text = re.sub("<[^>]*>", "", path.read_text(encoding="utf-8").split("</style>")[-1])
    return re.sub(r"[\s\u2060]", "", text)


@pytest.mark.parametrize("layout", ["booklet", "answer-sheet", "questions"])
def test_every_layout_prints_the_header_and_the_structure(folder, layout):
    settings = f'layout = "{layout}"\nshow_outcomes = "inline"'
    issue(folder, OFFICE.format(settings), "--versions 1 --format pdf --format docx --format html")
    for suffix in ("pdf", "docx", "html"):
        text = words(folder / f"out/students/V001.{suffix}")
        wanted = ["B.Tech.·Semester5", "CS-501·Learning", "Papercode:4127", "Questions:2"]
        wanted += ["Total:10marks", "(a)", "(b)", "(i)Precision", "(ii)Recall", "[CO1,L3]"]
        assert [each for each in wanted if each not in text] == [], suffix
        assert text.index("(ii)Recall") < text.index("OR") < text.index("Conveniencesampling")
        assert "2aAnswer" not in text
    pdf = folder / "out/students/V001.pdf"
    assert f"Pages:{len(PdfReader(pdf).pages)}" in words(pdf)
    assert "1.Nonotes.2.Useink.3.Sitstill.4.Write" in words(pdf)
    assert "Seatnumber" in words(pdf)
    boxes = load_record(folder / "out").sheets[0].boxes
    assert list(boxes) == ([] if layout == "questions" else ["1a", "1b(i)", "1b(ii)", "2a"])


@pytest.mark.parametrize(("setting", "shown"), [("", True), ('show_outcomes = "none"', False)])
def test_a_question_paper_has_columns_for_outcomes_unless_they_are_hidden(folder, setting, shown):
    issue(folder, OFFICE.format(f'layout = "questions"\n{setting}'))
    text = words(folder / "out/students/V001.pdf")
    assert ("MarksCOLevel" in text, "[6]CO1L3" in text, "CO1" in text) == (shown,) * 3


def test_the_midterms_boxes_fit_one_page_that_starts_a_leaf(folder):
    midterm = ready_papers()["midterm"].read_text(encoding="utf-8")
    issue(folder, f'layout = "answer-sheet"\nseed = 1\n{midterm}', "--versions 2")
    for sheet in load_record(folder / "out").sheets:
        (page,) = {part.box.page for part in sheet.parts if part.answer}
        assert page % 2 == 1
        assert all(part.box.page > page for part in sheet.parts if not part.answer)
        assert sheet.pages.count <= 8


def test_a_pick_takes_only_the_forms_asked_for(folder):
    pick = '[[question]]\ntopic = "validation"\nform = "order"\ncount = 2'
    issue(folder, f'title = "Test"\n{pick}', "--format html --versions 1")
    plan = load_record(folder / "out").blueprint
    assert {plan.template(id).form for slot in plan.slots for id in slot.pool} == {"order"}


def test_a_booklets_question_is_on_one_page_and_the_university_paper_on_two(folder):
    midterm = ready_papers()["midterm"].read_text(encoding="utf-8")
    issue(folder, f"seed = 5\n{midterm}")
    pages = [page.extract_text() for page in PdfReader(folder / "out/students/V001.pdf").pages]
    for number, question in enumerate(load_record(folder / "out").sheets[0].questions, 1):
        (page,) = {part.box.page for part in question.parts}
        assert re.search(rf"Question {number}(?!\d)", pages[page - 1])
    university = ready_papers()["university"].read_text(encoding="utf-8")
    issue(folder, f"seed = 5\n{university}", out="university")
    assert len(PdfReader(folder / "university/students/V001.pdf").pages) == 2


def test_large_print_is_tagged_and_has_the_same_numbers(folder):
    exam = OFFICE.format("")
    issue(folder, exam, "--roster roster.csv", out="usual")
    issue(folder, exam, "--roster roster.csv --large-print S1")
    path, sizes = folder / "out/students/S1.pdf", []
    large = PdfReader(path)
    large.pages[0].extract_text(
        visitor_text=lambda text, *more: sizes.extend(more[-1:] * len(text))
    )
    assert sorted(sizes)[len(sizes) // 10] >= 16
    assert "/StructTreeRoot" in large.trailer["/Root"]
    usual, now = (load_record(folder / out).sheets[0] for out in ("usual", "out"))
    assert [part.printed_key for part in now.parts] == [part.printed_key for part in usual.parts]
    assert all(str(number) in words(path) for number in (now.code, "(i)Precision", "(ii)Recall"))
    assert now.pages.count == len(large.pages)
    assert now.boxes["1b(i)"].height > usual.boxes["1b(i)"].height
    other = (folder / "out/students/S2.pdf").read_bytes()
    assert other == (folder / "usual/students/S2.pdf").read_bytes()

    assert "S2-large-print.pdf" in issue(folder, exam, "--roster roster.csv --large-print S2")
    assert (folder / "out/students/S2.pdf").read_bytes() == other
    assert "BenOkafor" in words(folder / "out/students/S2-large-print.pdf")
    refused = run("generate exam.toml --out out --roster roster.csv --large-print s1", 1)
    assert "--large-print: no sheet has the student ID or code 's1'" in refused


@pytest.mark.parametrize("suffix", ["pdf", "docx", "html"])
def test_a_handout_has_answers_but_no_marks_or_rubric(folder, suffix):
    command = f"handout explain-three-sets kappa --title Unit --out unit.{suffix}"
    assert "2 questions" in run(command)
    text = words(folder / f"unit.{suffix}")
    assert text.index("Question1") < text.index("Answer") < text.index("Question2")
    assert "mark" not in text.lower().replace("supermarket", "")
    assert "rubric" not in text
    assert "already exists" in run(command, 1)
