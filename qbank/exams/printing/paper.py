"""From dealt questions to the paper that every format prints."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from qbank.errors import QbankError
from qbank.exams.record import Blueprint
from qbank.exams.sheet import IssuedSheet, SetQuestion
from qbank.exams.spec.exam import Exam, ExamFile
from qbank.questions.template.pictures import MOST_PIXELS
from qbank.render.paper.paper import Heading, PrintedSection, Problem, Sheet, problem_of
from qbank.render.paper.wording import reworded
from qbank.solver.numbers import plain

LARGEST_LOGO = 500_000
_USUAL_OUTCOMES = {"booklet": "inline", "answer-sheet": "columns", "questions": "columns"}


def heading_of(exam: Exam, logo: bytes = b"") -> Heading:
    return Heading(
        title=exam.title,
        institution=exam.institution,
        course=exam.course,
        date=exam.date,
        duration=exam.duration if isinstance(exam.duration, str) else f"{exam.duration} minutes",
        instructions=exam.instructions,
        header=exam.header,
        logo=logo,
        paper=exam.paper,
        wording=reworded(exam.wording, "[wording]"),
        layout=exam.layout,
        programme=exam.programme,
        semester=str(exam.semester),
        course_code=str(exam.course_code),
        paper_code=str(exam.paper_code),
        seat_number=exam.layout == "questions" if exam.seat_number is None else exam.seat_number,
        outcome_columns=(exam.show_outcomes or _USUAL_OUTCOMES[exam.layout]) == "columns",
    )


def read_logo(file: ExamFile) -> bytes:
    if not file.exam.logo:
        return b""
    path = Path(file.place).parent / file.exam.logo
    if not path.is_file():
        raise QbankError(
            f"{file.place}: there is no logo at {path}. Give its path from the exam file's folder."
        )
    if path.stat().st_size > LARGEST_LOGO:
        raise QbankError(f"{path}: every sheet holds the logo, so keep it under 500 kB.")
    logo = path.read_bytes()
    # A page of worked solutions holds "<svg" too, and must not go out inside every sheet.
    is_svg = path.suffix.lower() == ".svg" and b"<svg" in logo
    if not (logo.startswith((b"\x89PNG", b"\xff\xd8")) or is_svg):
        raise QbankError(f"{path}: this is not a PNG, JPEG or SVG picture. Save the logo as one.")
    width, height = int.from_bytes(logo[16:20]), int.from_bytes(logo[20:24])
    if logo.startswith(b"\x89PNG") and width * height > MOST_PIXELS:
        raise QbankError(f"{path}: at {width:,} by {height:,} pixels it is too large. Shrink it.")
    return logo


def problems_of(
    exam: Exam, questions: Sequence[SetQuestion], *, solved: bool = True
) -> tuple[Problem, ...]:
    sections = [
        PrintedSection(section.title, section.instructions, section.answer_any, position)
        for position, section in enumerate(exam.sections)
    ]
    problems = (
        set_out(question, sections[question.section], solved=solved) for question in questions
    )
    if exam.show_outcomes == "none":
        return tuple(replace(problem, outcome="", bloom=None) for problem in problems)
    return tuple(problems)


def set_out(
    question: SetQuestion, section: PrintedSection | None = None, *, solved: bool = True
) -> Problem:
    problem = problem_of(
        question.variant,
        question.number,
        [part.marks for part in question.issued],
        section,
        solved=solved,
        labels=[part.label for part in question.issued],
        sub=question.sub,
        outcome=question.outcome,
        bloom=question.bloom,
    )
    if solved and question.rubric_marks and question.rubric_marks != question.marks:
        usual, now = plain(question.rubric_marks, 2), plain(question.marks, 2)
        scaled = f"These add up to {usual}, which is scaled to {now} in this exam."
        return replace(problem, solution=f"{problem.solution}\n\n{scaled}")
    return problem


def printed_sheet(blueprint: Blueprint, sheet: IssuedSheet, *, solved: bool = True) -> Sheet:
    problems = problems_of(blueprint.exam, blueprint.questions(sheet.questions), solved=solved)
    if sheet.shared_by:
        return Sheet("", "", sheet.code, problems, version=sheet.code)
    if sheet.student is None:
        return Sheet("", "", sheet.code, problems, version=int(sheet.code.removeprefix("V")))
    return Sheet(sheet.student.id, sheet.student.name, sheet.code, problems)
