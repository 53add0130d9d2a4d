from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_papers, open_bank, or_files
from qbank.cli.quiz import exclude_option, seed_option


@click.command()
@click.argument(
    "paper", required=False, metavar="[PAPER]", shell_complete=or_files(complete_papers)
)
@click.option(
    "--minutes",
    type=click.IntRange(1, 24 * 60),
    metavar="N",
    help="The time allowed, in place of the paper's own.",
)
@click.option("--resume", is_flag=True, help="Go on with the paper that you left, and its clock.")
@exclude_option
@seed_option
@bank_option
def command(
    paper: str | None,
    minutes: int | None,
    resume: bool,
    exclude: tuple[str, ...],
    seed: int | None,
    banks: tuple[Path, ...],
) -> None:
    """Sit a whole paper against the clock.

    PAPER is an exam file, or a ready paper: midterm (the default), model-evaluation,
    supervised-learning or university. Marks, solutions and what to revise come at the end.
    """
    from qbank.drill.mock.saved import latest_mock, new_mock
    from qbank.drill.mock.sitting import Mock
    from qbank.drill.selection import practice_seed
    from qbank.exams.spec.exam_file import find_exam, read_exam

    if resume:
        if paper or minutes or exclude or seed is not None:
            raise click.UsageError("--resume goes on with the paper as it was set. Give it alone.")
        Mock(latest_mock()).resume()
        return
    paper = paper or "midterm"
    file = find_exam(paper)
    bank, folders = open_bank(banks, beside=file), (file.parent, *banks)
    Mock(new_mock(read_exam(paper), bank, folders, exclude, practice_seed(seed))).start(minutes)
