"""The empty files into which answers are typed."""

from collections.abc import Sequence

from qbank.exams.sheet import IssuedSheet
from qbank.render.paper.instructions import how_to_answer
from qbank.render.paper.paper import Heading, Sheet
from qbank.render.paper.wording import fill
from qbank.render.terminal.convert import to_plain
from qbank.tables.csv_out import guarded, to_csv


def answer_file(heading: Heading, sheet: Sheet) -> str:
    words = heading.wording
    lines = [f"student: {sheet.student}", f"sheet: {sheet.code}"]
    for problem in sheet.problems:
        number = fill(words.question, number=problem.number)
        lines += ["", _comment(f"{number}. {problem.title}")]
        for item in problem.parts:
            prompt, how = (
                to_plain(item.part.prompt) or words.answer,
                how_to_answer(words, item.part),
            )
            lines += [_comment(f"{prompt} ({how})" if how else prompt), f"{item.label}: "]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def class_table(sheets: Sequence[IssuedSheet], labels: Sequence[str]) -> bytes:
    """The codes tie the typed answers to this issue of the exam.

    The names show that this is a class list, in which an empty row is an absence.
    """
    if sheets[0].student is None:
        header, whose = ["sheet", "name"], [[sheet.code, ""] for sheet in sheets]
    else:
        header, whose = ["student", "sheet", "name"], [_whose(sheet) for sheet in sheets]
    return to_csv([[*header, *labels], *([*cells, *[""] * len(labels)] for cells in whose)])


def _whose(sheet: IssuedSheet) -> list[str]:
    # An ID that a spreadsheet would run as a formula is left out, since the code is enough.
    student = sheet.owner if guarded(sheet.owner) == sheet.owner else ""
    return [student, sheet.code, sheet.student.name if sheet.student else ""]
