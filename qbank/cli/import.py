from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import json_option, print_json
from qbank.errors import printable
from qbank.words import counted, listed, shell_quoted

if TYPE_CHECKING:
    from qbank.authoring.importing.run import Imported, Outcome


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@click.option(
    "--bank",
    type=click.Path(path_type=Path, file_okay=False),
    default=Path(),
    metavar="DIR",
    help="The course folder to write in (this one).",
)
@click.option("--topic", help="Their folder under templates/ (their category, or the file's name).")
@click.option(
    "--format",
    type=click.Choice(["gift", "aiken", "moodle", "spreadsheet", "cards"]),
    help="What the file is, if that is not recognised.",
)
@json_option
def command(file: Path, bank: Path, topic: str | None, format: str | None, as_json: bool) -> None:
    """Bring in questions from Moodle, a spreadsheet, Anki or Quizlet.

    FILE is GIFT, Aiken, Moodle XML, a spreadsheet of multiple-choice rows, or flashcards as text.
    Each item becomes a template, or is skipped with the reason. Nothing is overwritten.
    """
    from qbank.authoring.importing.run import import_file

    result = import_file(file, bank, topic, format)
    if as_json:
        print_json(
            {
                "format": result.format,
                "imported": [_as_json(outcome) for outcome in result.imported],
                "skipped": [_as_json(outcome) for outcome in result.skipped],
            }
        )
    else:
        _report(result, bank)


def _as_json(outcome: "Outcome") -> dict[str, object]:
    return asdict(outcome) | {"path": str(outcome.path) if outcome.path else None}


def _report(result: "Imported", bank: Path) -> None:
    noted: dict[str, list[Outcome]] = {}
    for outcome in result.imported:
        for note in outcome.notes:
            noted.setdefault(note, []).append(outcome)
    for note, outcomes in noted.items():
        places = [
            f"{each.place} ({each.id})" if len(outcomes) < 5 else each.place for each in outcomes
        ]
        click.echo(printable(f"Changed {listed(places)}: {note}."))
    for outcome in result.skipped:
        start = f" '{outcome.start}'" if outcome.start else ""
        click.echo(printable(f"Skipped {outcome.place}{start}: {outcome.reason}."))
    folders = Counter(outcome.path.parent for outcome in result.imported if outcome.path)
    for folder, count in folders.items():
        click.echo(printable(f"Wrote {counted(count, 'question')} in {folder}"))
    imported, skipped = len(result.imported), len(result.skipped)
    click.echo(
        f"{counted(imported + skipped, 'item')}: {imported:,} imported, {skipped:,} skipped."
    )
    if folders:
        where = "" if bank == Path() else f" --bank {shell_quoted(bank)}"
        click.echo(printable(f"Try them: qbank quiz {next(iter(folders)).name}{where}"), err=True)
