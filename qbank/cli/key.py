import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import json_option
from qbank.errors import printable

if TYPE_CHECKING:
    from qbank.exams.sheet import IssuedSheet

LONGEST_EXACT = 24


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--student",
    "students",
    multiple=True,
    metavar="ID",
    help="Only this student ID or sheet code. May be repeated.",
)
@json_option
def command(folder: Path, students: tuple[str, ...], as_json: bool) -> None:
    """Print the answers of the exam issued in DIR, with any corrections made in grading."""
    from qbank.grading.answer_key import as_amended, find_sheets, sheet_key

    record, amendments = as_amended(folder)
    for words in amendments:
        click.echo(printable(f"Amended since issue: {words}"), err=True)
    sheets = find_sheets(record, students)
    if not as_json:
        click.echo(printable(record.exam.title))
        for sheet in sheets:
            click.echo("\n" + printable(_table(sheet)))
        return
    # A sheet at a time, so that a large class's key is never all in memory.
    click.echo('{"sheets": [')
    for sheet in sheets:
        text = textwrap.indent(json.dumps(sheet_key(record, sheet), indent=2), "  ")
        click.echo(text if sheet is sheets[-1] else f"{text},")
    click.echo("]}")


def _table(sheet: "IssuedSheet") -> str:
    from qbank.solver.numbers import plain

    rows = [("part", "question", "name", "answer", "exact", "marks")]
    for question in sheet.questions:
        for part in question.parts:
            adds = not isinstance(part.value, str) and part.exact != part.answer
            exact = part.exact if adds and len(part.exact) <= LONGEST_EXACT else ""
            marks = "void" if part.void else plain(part.marks, 2)
            answer = part.answer or "by rubric"
            rows.append((part.label, question.id, part.name, answer, exact, marks))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    who = [sheet.student.id, sheet.student.name] if sheet.student else []
    return "\n".join(["  ".join(filter(None, [*who, f"sheet {sheet.code}"])), *lines])
