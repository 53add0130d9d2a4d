from contextlib import suppress
from pathlib import Path

import click

from qbank.cli.grade import folder_argument


@click.command()
@folder_argument
@click.option("--student", metavar="ID", help="Go through this student's answers, queued or not.")
@click.option("--part", metavar="2|2b", help="Go through the answers to this question or part.")
@click.option("--mark", metavar="N", help="Set one mark without asking: a number, full or auto.")
@click.option("--comment", default="", metavar="TEXT", help="For the student, with --mark.")
def command(
    folder: Path, student: str | None, part: str | None, mark: str | None, comment: str
) -> None:
    """Decide the answers that need a person, then grade again.

    Each decision is saved at once in DIR/instructor/decisions.csv, which you may also edit in a
    spreadsheet. Stop whenever you like.
    """
    from qbank.cli.progress_bar import progress_bar
    from qbank.cli.review_prompts import Prompts, Quit
    from qbank.grading.grade import Request
    from qbank.grading.review import reviewing
    from qbank.reports.pipeline import grade
    from qbank.reports.summary import summary
    from qbank.words import counted

    if (mark is not None and not (student and part)) or (comment and mark is None):
        raise click.UsageError("--mark needs --student and --part, and --comment needs --mark.")
    with reviewing(folder) as review, suppress(Quit, KeyboardInterrupt):
        prompts = Prompts(review)
        if mark is not None:
            prompts.set_mark(review.answers(student, part), mark, comment)
        elif student or part:
            prompts.walk([[answer] for answer in review.answers(student, part)])
        else:
            prompts.settle_submissions()
            with progress_bar() as progress:
                queue = review.queue(progress)
            prompts.walk(queue)
    click.echo(f"\nSaved {counted(review.made, 'decision')}. Grading again.\n", err=True)
    with progress_bar() as progress:
        run = grade(folder, Request(reuse=True), progress=progress)
    click.echo(summary(run), nl=False)
