import itertools
from contextlib import chdir
from pathlib import Path

import click

from qbank.errors import QbankError
from qbank.words import shell_quoted

_TO_OPEN = {
    "issued/students/S001.pdf": "one student's sheet",
    "issued/students/S001.html": "the same sheet, to type into",
    "issued/instructor/solutions/S001.pdf": "its worked solutions",
    "issued/instructor/feedback/S001.html": "that student's marks, with the reasons",
    "answers/scans.pdf": "two students' sheets, from a simulated pen and scanner",
    "issued/instructor/feedback/S016.html": "one of those, with how each box was read",
    "issued/instructor/gradebook.xlsx": "the class's marks",
    "issued/instructor/report.html": "what to teach again",
}


@click.command("demo")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def command(folder: Path | None) -> None:
    """Generate and mark a sample course, showing each command.

    Its students, their answers and their scanned sheets are simulated. It goes in a new folder, by
    default qbank-demo.
    """
    from qbank.demo.course import write_answers, write_course

    folder = folder or _unused_folder()
    if folder.exists() and any(folder.iterdir()):
        raise QbankError(f"{folder}: it is not empty, and was left alone. Choose a new folder.")
    write_course(folder)
    click.echo(f"Wrote exam.toml, and roster.csv for a simulated class, in {folder}.")
    click.secho(f"\n$ cd {shell_quoted(folder)}", bold=True, nl=False)
    with chdir(folder):
        formats = "--format pdf --format html --solutions pdf"
        _run(f"generate exam.toml --roster roster.csv --out issued {formats}")
        write_answers(Path("issued"), Path("answers"))
        click.echo("\nThe simulated students sat the exam. Their files and scans are in answers/.")
        _run("grade issued answers")
    click.echo("\nOpen these:")
    width = max(len(str(folder / path)) for path in _TO_OPEN)
    for path, holds in _TO_OPEN.items():
        click.echo(f"  {folder / path!s:{width}}  {holds}")
    review = shell_quoted(folder / "issued")
    click.echo(f"\nThen try 'qbank review {review}', or 'qbank quiz' to practise.")


def _unused_folder() -> Path:
    names = (f"qbank-demo-{n}" if n > 1 else "qbank-demo" for n in itertools.count(1))
    return next(Path(name) for name in names if not Path(name).exists())


def _run(line: str) -> None:
    from qbank.cli import cli

    click.secho(f"\n$ qbank {line}", bold=True)
    cli.main(line.split(), prog_name="qbank", standalone_mode=False)
