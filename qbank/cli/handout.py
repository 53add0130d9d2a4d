from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_ids_and_topics, open_bank
from qbank.cli.quiz import difficulty_option, exclude_option, kind_option
from qbank.errors import QbankError, printable
from qbank.files import write_atomically
from qbank.words import counted


@click.command()
@click.argument(
    "names", nargs=-1, metavar="[ID_OR_TOPIC]...", shell_complete=complete_ids_and_topics
)
@kind_option
@difficulty_option
@exclude_option
@click.option("--title", default="Question bank", show_default=True)
@click.option("--seed", type=int, default=1, help="Another seed gives other numbers.")
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    default="handout.pdf",
    show_default=True,
    metavar="FILE",
    help="A .pdf, .docx or .html file to write.",
)
@bank_option
def command(
    names: tuple[str, ...],
    kinds: tuple[str, ...],
    difficulties: tuple[str, ...],
    exclude: tuple[str, ...],
    title: str,
    seed: int,
    out: Path,
    banks: tuple[Path, ...],
) -> None:
    """Print a unit's questions, each followed by its answer.

    There are no marks or rubrics. With no ids or topics, it is the whole bank.
    """
    from qbank.authoring.handout import handout
    from qbank.exams.printing.handouts import FORMATS

    if (suffix := out.suffix.lower().removeprefix(".")) not in FORMATS:
        raise click.UsageError("Give --out a name that ends in .pdf, .docx or .html.")
    if out.exists():
        raise QbankError(f"{out}: it already exists, and was left alone. Choose another --out.")
    bank = open_bank(banks)
    excluded = bank.covered_by(exclude)
    templates = [
        template
        for template in bank.select(*names)
        if template.id not in excluded
        and (not kinds or template.kind in kinds)
        and (not difficulties or template.difficulty in difficulties)
    ]
    if not templates:
        raise QbankError("No question matches. Drop a filter; `qbank list` shows what there is.")
    write_atomically(out, FORMATS[suffix].solutions(*handout(templates, title, str(seed))))
    click.echo(printable(f"Wrote {out}, with {counted(len(templates), 'question')}."))
