import secrets
from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_ids, open_bank, print_markdown


@click.command("show")
@click.argument("id", shell_complete=complete_ids)
@click.option("--seed", type=int, help="The same seed gives the same numbers.")
@click.option("--solution", is_flag=True, help="Also show the answers and the worked solution.")
@bank_option
def command(id: str, seed: int | None, solution: bool, banks: tuple[Path, ...]) -> None:
    """Show one variant of a question."""
    from qbank.questions.outline import key_outline, question_outline
    from qbank.questions.variant.draw import draw_variant
    from qbank.questions.variant.prose import solution_text

    chosen = secrets.randbelow(100_000) if seed is None else seed
    variant = draw_variant(open_bank(banks).get(id), str(chosen))
    worked = ["## Solution", solution_text(variant), key_outline(variant)] if solution else []
    print_markdown(question_outline(variant), *worked)
    if seed is None and not solution:
        click.echo(f"\nFor its solution: qbank show {id} --seed {chosen} --solution", err=True)
