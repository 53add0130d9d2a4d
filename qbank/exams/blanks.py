"""The empty files into which answers are typed."""

from collections.abc import Sequence

from qbank.exams.grading.spreadsheet import guarded, to_csv
from qbank.exams.sheet import IssuedSheet
from qbank.render.instructions import how_to_answer
from qbank.render.paper import Heading, Sheet
from qbank.render.terminal import to_plain
from qbank.render.wording import fill


def answer_file(heading: Heading, sheet: Sheet) -> str:
    words = heading.wording
    lines = [f"student: {sheet.student}", f"sheet: {sheet.code}"]
    for problem in sheet.problems:
        number = fill(words.question, number=problem.number)
        lines += ["", _comment(f"{number}. {problem.title}")]
        for box in problem.boxes:
            prompt, how = to_plain(box.prompt) or words.answer, how_to_answer(words, box)
            lines += [_comment(f"{prompt} ({how})" if how else prompt), f"{box.label}: "]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def class_table(sheets: Sequence[IssuedSheet], labels: Sequence[str]) -> bytes:
    # An ID that a spreadsheet would run as a formula gives way to the sheet's code.
    owners = (one.owner if guarded(one.owner) == one.owner else one.code for one in sheets)
    # The names also show that this is a class list, in which an empty row is an absence.
    names = (one.student.name if one.student else "" for one in sheets)
    header = ["student" if sheets[0].student else "sheet", "name", *labels]
    rows = ([*whose, *[""] * len(labels)] for whose in zip(owners, names, strict=True))
    return to_csv([header, *rows])
