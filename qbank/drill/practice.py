"""A sheet to work on paper, with its solutions at the back."""

from collections.abc import Sequence
from fractions import Fraction

from qbank.drill.attempt import Attempt
from qbank.drill.selection import Selector, practice_seed
from qbank.exams.deal import deal
from qbank.exams.printing.paper import heading_of, problems_of, read_logo
from qbank.exams.spec.exam import ExamFile
from qbank.questions.template.bank import Bank
from qbank.render.paper.paper import Heading, Problem, Sheet, problem_of
from qbank.render.pdf.documents import practice_pdf

CODE = "Practice"


def paper_to_practise(file: ExamFile, bank: Bank, seed: int | None) -> bytes:
    problems = problems_of(file.exam, deal(file, bank, practice_seed(seed)))
    return practice_pdf(heading_of(file.exam, read_logo(file)), Sheet("", "", CODE, problems))


def questions_to_practise(selector: Selector, attempts: Sequence[Attempt], count: int) -> bytes:
    problems: list[Problem] = []
    while len(problems) < count and (pick := selector.pick(attempts)):
        variant = selector.deal(pick)
        marks = [sum(point.marks for point in part.rubric) or Fraction(1) for part in variant.parts]
        problems.append(problem_of(variant, len(problems) + 1, marks))
    minutes = sum(pick.entry.minutes for pick in selector.session.asked)
    heading = Heading("Practice sheet", duration=f"about {minutes} minutes")
    return practice_pdf(heading, Sheet("", "", CODE, tuple(problems)))
