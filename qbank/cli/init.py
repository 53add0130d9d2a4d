from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--paper",
    metavar="NAME",
    help="Start from a ready paper: model-evaluation, midterm, supervised-learning or university.",
)
def command(folder: Path, paper: str | None) -> None:
    """Start a course folder with a commented exam.toml and a roster.csv."""
    from qbank.authoring.new_course import start_course

    for path in start_course(folder, paper):
        click.echo(f"Wrote {path}")
    click.echo(
        f"Edit them, then run this in {folder}:\n"
        "  qbank generate exam.toml --roster roster.csv --out issued",
        err=True,
    )
