import os
import shutil
import sys
from pathlib import Path

import click

from qbank.cli.options import (
    bank_option,
    complete_ids,
    json_option,
    open_bank,
    print_json,
    print_markdown,
)
from qbank.errors import QbankError, printable


@click.command("solve")
@click.argument("id", required=False, default="", shell_complete=complete_ids)
@click.argument("givens", nargs=-1, metavar="NAME=VALUE...")
@click.option(
    "--data",
    type=click.Path(path_type=Path, allow_dash=True),
    metavar="FILE|-",
    help="A CSV file, workbook or pasted table. The last column is the target.",
)
@click.option("--header/--no-header", default=None, help="Whether the table's first row is names.")
@click.option("--places", type=click.IntRange(0, 12), default=3, help="Decimal places (3).")
@bank_option
@json_option
def command(
    id: str,
    givens: tuple[str, ...],
    data: Path | None,
    header: bool | None,
    places: int,
    banks: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Work through a question with your own numbers.

    Write a list as x=1,2,3 and a table as "table=[[20,5],[10,15]]", or give --data. With no
    numbers, it shows which the question needs. With no ID, or a word such as id3, it lists the
    questions that fit.
    """
    from qbank.homework.finding import fitting, listing
    from qbank.homework.solve import Data, solve_homework
    from qbank.homework.table import read_file
    from qbank.questions.solve import read_assignments
    from qbank.render.terminal.plain import to_plain

    bank = open_bank(banks)
    if id not in bank.ids:
        word = " ".join([id, *(piece for piece in givens[:2] if "=" not in "".join(givens))])
        if entries := fitting(bank, word.strip()):
            if data or any("=" in piece for piece in givens):
                ids = [entry.id for entry in entries if not data or bank.get(entry.id).data]
                raise QbankError(f"Say which question to work: {', '.join(ids) or entries[0].id}.")
            if as_json:
                print_json(listing(bank, entries))
            else:
                _print_listing(listing(bank, entries), by_topic=not id)
            return
    bank.source(id)
    if givens and "=" not in givens[0]:
        raise click.UsageError(
            f"Write each given as NAME=VALUE, not '{printable(givens[0])}'. "
            "A file goes after --data."
        )
    typed, table = read_assignments(givens), None
    if data:
        is_pasted = data == Path("-")
        raw = _pasted() if is_pasted else read_file(data)
        table = Data("The pasted table" if is_pasted else str(data), raw, header)
    homework = solve_homework(bank, id, typed, table, places)
    if as_json:
        print_json(homework.to_json())
    else:
        print_markdown(homework.outline())
    if left_out := homework.solved.left_out:
        lacking = dict.fromkeys(name for names in left_out.values() for name in names)
        variant = homework.solved.variant
        names = (variant.template.graph.steps[step].entry.name or step for step in left_out)
        steps = ", ".join(to_plain(variant.filler.fill(name)) for name in names)
        advice = f"Left out: {steps}. To include, give {', '.join(f'{n}=…' for n in lacking)}"
        click.echo(printable(advice), err=True)


def _pasted() -> bytes:
    from qbank.homework.table import LARGEST_FILE

    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        click.echo(f"Paste the table, then press {keys} on a new line.", err=True)
    return sys.stdin.buffer.read(LARGEST_FILE + 1)


def _print_listing(questions: list[dict[str, object]], *, by_topic: bool) -> None:
    """Print each title and its example, through a pager if they overflow the terminal."""
    lines, topic = [], None
    if by_topic:
        questions = sorted(questions, key=lambda question: str(question["topic"]))
        lines.append("To list fewer, add a topic or a word: qbank solve svm")
    for question in questions:
        if by_topic and question["topic"] != topic:
            topic = question["topic"]
            lines += ["", click.style(printable(f"{topic}:"), bold=True, underline=True)]
        takes = " (also takes --data FILE)" if question["data"] else ""
        lines.append(click.style(printable(str(question["title"])), bold=True) + takes)
        lines.append(printable(f"  {question['example']}"))
    colour = False if os.environ.get("NO_COLOR") else None
    if sys.stdout.isatty() and len(lines) >= shutil.get_terminal_size().lines:
        click.echo_via_pager("\n".join(lines), color=colour)
    else:
        click.echo("\n".join(lines), color=colour)
