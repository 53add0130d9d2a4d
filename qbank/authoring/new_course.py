"""A new course folder."""

from pathlib import Path

from qbank.errors import QbankError, did_you_mean
from qbank.exams.spec.exam_file import ready_papers
from qbank.files import write_atomically

EXAM = """\
# This file works as it is. From this folder:
#
#   qbank generate exam.toml --roster roster.csv --out issued
#
# `qbank list` shows the bank, and `qbank show ID` shows a question.

title = "Class test: evaluating models"
institution = "Your University"
course = "Introduction to Machine Learning"
duration = 30                     # minutes, or text such as "1 hour"
instructions = "Calculators are allowed. Show your working."
paper = "A4"                      # or "Letter"
# date = 2027-03-12               # or text such as "Week 7"
# header = "Closed book"          # a line at the top of every page
# logo = "logo.png"               # PNG, JPEG or SVG, beside this file

# Without a seed, a secret one is drawn and kept with the key. That is the safe choice:
# anyone who has this file and its seed can work out every sheet.
# seed = 2027

# places = 3                      # decimal places asked for
# tolerance = 0.002               # by default, one unit of the last place
# credits = { follow_through = 0.5, imprecise = 0.5 }

[[question]]
use = "confusion-matrix"
marks = 8                         # shared equally by the parts; by default, one a part
parts = ["accuracy", "precision", "recall", "f1"]
# given = { tp = 540, fp = 150, fn = 110, tn = 200 }   # the same numbers for everyone
# part.f1 = { marks = 5 }

[[question]]
use = "kappa"
marks = 4
# as_choice = true                # multiple choice, with common mistakes as the wrong options

[[question]]
use = "linear-regression"
marks = 8
parts = ["sxx", "sxy", "slope", "intercept"]

# A pick: each student gets three questions, of the same kind and difficulty as everyone else's.
# [[question]]
# topic = "evaluation"
# kind = "concept"
# count = 3
# marks = 2                       # for each of them

# A section with a choice of questions.
# [[section]]
# title = "Part B"
# answer_any = 2
#
# [[section.question]]
# kind = "written"
# count = 3
# marks = 5
"""

ROSTER = """\
student,name
S001,Asha Rao
S002,Ben Okafor
S003,Carmen Silva
"""


def start_course(folder: Path, paper: str | None = None) -> tuple[Path, ...]:
    """Write `exam.toml`, and `roster.csv` unless there is one already. Returns what was written."""
    exam, roster, papers = folder / "exam.toml", folder / "roster.csv", ready_papers()
    if paper is not None and paper not in papers:
        raise QbankError(
            f"There is no ready paper '{paper}'.{did_you_mean(paper, papers)} "
            f"The papers are {', '.join(papers)}."
        )
    if exam.exists():
        raise QbankError(f"{exam}: it already exists, and was left alone. Choose another folder.")
    write_atomically(exam, EXAM if paper is None else papers[paper].read_bytes())
    if roster.exists():
        return (exam,)
    write_atomically(roster, ROSTER)
    return exam, roster
