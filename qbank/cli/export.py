from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import bank_option, open_bank
from qbank.errors import printable
from qbank.words import counted

if TYPE_CHECKING:
    from qbank.exams.export import Export


@click.command()
@click.argument("exam", metavar="EXAM.toml")
@click.option(
    "--to",
    required=True,
    type=click.Choice(["moodle", "canvas"], case_sensitive=False),
    help="Moodle XML, or a Canvas QTI zip.",
)
@click.option(
    "--variants",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many of each question.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The .xml or .zip to write. Only an unchanged earlier export is replaced.",
)
@bank_option
def command(exam: str, to: str, variants: int, out: Path, banks: tuple[Path, ...]) -> None:
    """Write an exam's questions for Moodle or Canvas.

    EXAM.toml is an exam file, or a ready paper: model-evaluation, midterm or supervised-learning.
    Wherever the other system cannot mark as qbank does, a note says so.
    """
    from qbank.cli.progress_bar import progress_bar
    from qbank.exams.export import export
    from qbank.exams.spec.exam_file import find_exam

    bank = open_bank(banks, beside=find_exam(exam))
    with progress_bar() as progress:
        done = export(exam, out, to=to, variants=variants, bank=bank, progress=progress)
    for note in done.notes:
        click.echo(printable(f"Note: {note}"), err=True)
    counts = f"{counted(done.questions, 'question')}, {counted(done.variants, 'variant')} of each"
    click.echo(printable(f"{done.title}: wrote {counts}, to {out}."))
    if done.pieces:
        click.echo(
            "It is over the 2 MB that Moodle accepts by default. If your site refuses it, import "
            "all of these instead, which hold the same questions:"
        )
        for piece in done.pieces:
            click.echo(printable(f"  {piece}"))
    click.echo(_next_step(done))


def _next_step(done: "Export") -> str:
    if not done.quizzes:
        return (
            "Import it into a question bank as Moodle XML. Then add one random question from each "
            "category to a quiz, with the marks in the category's name. The feedback holds the "
            "solutions, so in the quiz's review options show it only after the quiz is closed."
        )
    step = "Import it into the course as a QTI .zip file."
    if done.quizzes == 1:
        return f"{step} It makes one unpublished quiz."
    return (
        f"{step} It makes {done.quizzes:,} unpublished quizzes, one for each variant, because "
        "Canvas would otherwise mix the parts of different variants. Assign each student one."
    )
