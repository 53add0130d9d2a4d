import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import json_option
from qbank.errors import printable

if TYPE_CHECKING:
    from qbank.exams.record import Record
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
            click.echo("\n" + printable(_table(record, sheet)))
        return
    # A sheet at a time, so that a large class's key is never all in memory.
    click.echo('{"sheets": [')
    for sheet in sheets:
        text = textwrap.indent(json.dumps(sheet_key(record, sheet), indent=2), "  ")
        click.echo(text + "," * (sheet is not sheets[-1]))
    click.echo("]}")


def _table(record: "Record", sheet: "IssuedSheet") -> str:
    from qbank.solver.numbers import plain

    rows = [("part", "question", "name", "answer", "exact", "marks")]
    for part in record.keyed(sheet):
        key = part.key
        adds = not isinstance(key.value, str) and key.exact != key.answer
        exact = key.exact if adds and len(key.exact) <= LONGEST_EXACT else ""
        marks = "void" if part.void else plain(part.marks, 2)
        rows.append((part.label, part.question, key.name, key.answer or "by rubric", exact, marks))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    who = [sheet.student.id, sheet.student.name] if sheet.student else []
    return "\n".join(["  ".join(filter(None, [*who, f"sheet {sheet.code}"])), *lines])
