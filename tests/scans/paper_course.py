"""A two-page exam on paper, whose keys are known, and pages written on by the simulated pen."""

import shutil
from functools import cache

from qbank.demo.paper import written_pages
from qbank.demo.scanner import save_pile
from qbank.exams.issue import generate
from qbank.exams.record import load_record
from tests.exams.small_course import exam_text, make_bank
from tests.grading.marked_course import Course

# 300 + 500 = 800 (1a), and 300 / 800 = 0.375 (1b). The essay, 3a, is on the second page.
SHARE = 'use = "share"\nmarks = 4\ngiven = { a = 300, b = 500 }'
CHOICE = 'use = "which-sampling-method"\nmarks = 1'
ESSAY = 'use = "essay"\nmarks = 5'
RIGHT = {"1a": "800", "1b": "0.375", "3a": "Because it is so. " * 9}
ROSTER = "student,name\n1047,Asha Rao\n2583,Ben Okafor\n3926,Chloé Li\n"
ASHA, BEN, CHLOE = "1047", "2583", "3926"


def issue(home, top="seed = 1", **how):
    (home / "exam.toml").write_text(exam_text(SHARE, CHOICE, ESSAY, top=top))
    (home / "roster.csv").write_text(ROSTER, encoding="utf-8")
    roster = None if "versions" in how else home / "roster.csv"
    generate(home / "exam.toml", home / "out", roster=roster, bank=make_bank(home), **how)
    return home / "out"


@cache
def _pages(issued, owner, answers, seed, student, grey, large):
    sheet = next(sheet for sheet in load_record(issued).sheets if sheet.owner == owner)
    pdf = issued / "students" / f"{owner}.pdf"
    if large:
        sheet = sheet.placed(sheet.large_pages, sheet.large_boxes)
        pdf = pdf.with_stem(f"{owner}-large-print")
    answers = {"2a": sheet.parts[2].answer, **dict(answers)}
    return list(written_pages(pdf, sheet, answers, seed, student=student, grey=grey))


class PaperCourse(Course):
    def __init__(self, home, issued):
        self.home, self.issued, self.out = home, issued, shutil.copytree(issued, home / "out")
        self.instructor, self.record = self.out / "instructor", load_record(issued)

    def sheet(self, owner):
        return next(sheet for sheet in self.record.sheets if sheet.owner == owner)

    def pages(self, owner, changes=(), seed="", student="", grey=40, large=False):
        """The sheet's pages with every answer right, but for `changes`."""
        answers = tuple((RIGHT | dict(changes)).items())
        written = _pages(self.issued, owner, answers, seed or owner, student, grey, large)
        return [page.copy() for page in written]

    def pile(self, *pages, name="pile.pdf"):
        save_pile(pages, self.home / name)
        return self.home / name


def statuses(graded, student):
    (theirs,) = (each for each in graded["students"] if each["student"] == student)
    return {part["label"]: part["status"] for part in theirs["parts"]}


def page_cases(graded):
    return [case for case in graded["review"] if not case["label"]]


def suggestions(graded):
    return {case["label"]: case["typed"] for case in graded["review"] if case["label"]}
