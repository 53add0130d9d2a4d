from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_papers, open_bank, or_files
from qbank.cli.quiz import exclude_option, seed_option


@click.command()
@click.argument(
    "paper", default="midterm", metavar="[PAPER]", shell_complete=or_files(complete_papers)
)
@click.option(
    "--minutes",
    type=click.IntRange(1, 24 * 60),
    metavar="N",
    help="The time allowed, in place of the paper's own.",
)
@exclude_option
@seed_option
@bank_option
def command(
    paper: str,
    minutes: int | None,
    exclude: tuple[str, ...],
    seed: int | None,
    banks: tuple[Path, ...],
) -> None:
    """Sit a whole paper against the clock.

    PAPER is an exam file, or a ready paper: midterm (the default), model-evaluation,
    supervised-learning or university. Marks, solutions and what to revise come at the end.
    """
    from qbank.drill.mock import Mock
    from qbank.drill.selection import practice_seed
    from qbank.exams.exam_file import find_exam, read_exam
    from qbank.exams.excluding import without
    from qbank.exams.plan import plan_exam

    file = find_exam(paper)
    bank = open_bank(banks, beside=file)
    elsewhere = (file.parent / "templates").is_dir() and not file.parent.samefile(".")
    blueprint = plan_exam(without(read_exam(paper), bank, exclude), bank, practice_seed(seed))
    Mock(blueprint, minutes).run((file.parent, *banks) if elsewhere else banks)
