from contextlib import suppress
from pathlib import Path

import click

from qbank.cli.grade import folder_argument


@click.command()
@folder_argument
@click.option("--web", is_flag=True, help="Mark at a desk in the browser.")
@click.option("--no-browser", is_flag=True, help="With --web, only print the address.")
@click.option(
    "--pack",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="Write the desk as one offline page, for another marker.",
)
@click.option("--student", metavar="ID", help="Go through this student's answers, queued or not.")
@click.option(
    "--part",
    "parts",
    multiple=True,
    metavar="2|2b",
    help="Go through the answers to this question or part, or pack only these.",
)
@click.option("--mark", metavar="N", help="Set one mark without asking: a number, full or auto.")
@click.option("--comment", default="", metavar="TEXT", help="For the student, with --mark.")
def command(
    folder: Path,
    web: bool,
    no_browser: bool,
    pack: Path | None,
    student: str | None,
    parts: tuple[str, ...],
    mark: str | None,
    comment: str,
) -> None:
    """Decide the answers that need a person, then grade again.

    Each decision is saved at once, so stop whenever you like. They are listed in
    DIR/instructor/decisions.csv, which you may also edit in a spreadsheet.
    """
    from qbank.cli.progress_bar import progress_bar
    from qbank.grading.grade import Request
    from qbank.reports.pipeline import grade
    from qbank.reports.summary import summary
    from qbank.words import counted

    if (mark is not None and not (student and len(parts) == 1)) or (comment and mark is None):
        raise click.UsageError("--mark needs --student and --part, and --comment needs --mark.")
    if (web and (pack or student or parts)) or (pack and student) or (no_browser and not web):
        raise click.UsageError("--web goes only with --no-browser, and --pack only with --part.")
    if pack:
        _pack(folder, pack, parts)
        return
    if web:
        made = _at_the_desk(folder, open_browser=not no_browser)
    else:
        made = _in_the_terminal(folder, student, parts, mark, comment)
    click.echo(f"\nSaved {counted(made, 'decision')}. Grading again.\n", err=True)
    with progress_bar() as progress:
        run = grade(folder, Request(reuse=True), progress=progress)
    click.echo(summary(run), nl=False)


def _in_the_terminal(
    folder: Path, student: str | None, parts: tuple[str, ...], mark: str | None, comment: str
) -> int:
    from qbank.cli.progress_bar import progress_bar
    from qbank.cli.review_prompts import Prompts, ReviewEnded
    from qbank.grading.review import reviewing

    with reviewing(folder) as review, suppress(ReviewEnded, KeyboardInterrupt):
        prompts = Prompts(review)
        if mark is not None:
            prompts.set_mark(review.answers(student, parts[0]), mark, comment)
        elif student or parts:
            prompts.walk(review.to_go_through(student, parts))
        else:
            prompts.settle_submissions()
            with progress_bar() as progress:
                queue = review.queue(progress)
            prompts.walk(queue)
    return review.made


def _at_the_desk(folder: Path, *, open_browser: bool) -> int:
    from qbank.cli.progress_bar import progress_bar
    from qbank.desk.desk import Desk
    from qbank.desk.server import DeskServer
    from qbank.grading.review import reviewing

    with reviewing(folder, quick=True) as review:
        with progress_bar() as progress:
            review.marked_scripts(progress)
        desk = Desk(review)
        with DeskServer(desk) as server:
            click.echo(server.url)
            click.echo("Choose Finish on the page, or press Ctrl-C here, to grade again.", err=True)
            server.serve_until_interrupted(open_browser=open_browser)
    return desk.review.made


def _pack(folder: Path, path: Path, parts: tuple[str, ...]) -> None:
    from qbank.cli.progress_bar import progress_bar
    from qbank.desk.desk import Desk
    from qbank.desk.pack import write_pack
    from qbank.grading.review import reviewing
    from qbank.words import counted, shell_quoted

    with reviewing(folder, quick=True) as review, progress_bar() as progress:
        count = write_pack(Desk(review), path, parts, progress)
    click.echo(f"Packed {counted(count, 'answer')} in {path}, which opens in a browser, offline.")
    click.echo(f"Merge the file that it saves: qbank grade {shell_quoted(folder)} --marks FILE")
