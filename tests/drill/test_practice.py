import pytest
from pypdf import PdfReader

from qbank.drill.history import History
from tests.drill.learner import run

pytestmark = pytest.mark.usefixtures("course")


@pytest.mark.parametrize("what", ["share pairs essay", "toys --count 4", "exam.toml"])
def test_solutions_are_at_the_back_only(what):
    assert "Wrote practice-1.pdf" in run(f"practice {what}")
    pages = [page.extract_text() for page in PdfReader("practice-1.pdf").pages]
    back = next(number for number, text in enumerate(pages) if "Cats do" in text or "0.273" in text)
    assert back > 0 and "red balls" in "".join(pages[:back])
    assert "0.273" in "".join(pages[back:])
    assert History().read() == ()


def test_no_file_is_overwritten(course):
    (course / "practice-1.pdf").write_text("mine")
    assert "Wrote practice-2.pdf" in run("practice share")
    assert "already exists" in run("practice share --out practice-1.pdf", code=1)
    assert (course / "practice-1.pdf").read_text() == "mine"


def test_a_paper_takes_no_filters():
    assert "name it alone" in run("practice exam.toml --count 2", code=2)
    assert "ends in .pdf" in run("practice share --out sheet.docx", code=2)
