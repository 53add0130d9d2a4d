from pathlib import Path

import click

from qbank.cli.options import complete_ids, complete_topics
from qbank.errors import QbankError


@click.command("new")
@click.argument("id", shell_complete=complete_ids)
@click.option(
    "--from", "original", metavar="ID", shell_complete=complete_ids, help="Copy this question."
)
@click.option(
    "--kind",
    type=click.Choice(["numerical", "concept", "written"]),
    default="numerical",
    help="Which example to start from (numerical).",
)
@click.option("--topic", shell_complete=complete_topics, help="Its folder under templates/.")
@click.option(
    "--bank",
    type=click.Path(path_type=Path, file_okay=False),
    default=Path(),
    metavar="DIR",
    help="The course folder to write in (this one).",
)
def command(id: str, original: str | None, kind: str, topic: str | None, bank: Path) -> None:
    """Start a question of your own.

    Given a built-in question's id, it copies that question, and your copy then replaces it in
    this course.
    """
    from qbank.authoring.scaffold import scaffold, starter
    from qbank.questions.template.bank import Bank

    known = Bank(bank)
    if id in (*known.topics, topic):
        raise QbankError(f"'{id}' is the name of a topic. Choose another id.")
    model = known.source(original or id) if original or id in known.ids else starter(kind)
    paths = scaffold(bank, id, topic or model.topic, model)
    for path in paths:
        click.echo(f"Wrote {path}")
    name = id if bank == Path() else paths[0]
    click.echo(
        f"Edit it with 'qbank preview {name}' running, then run 'qbank check {name}'.", err=True
    )
