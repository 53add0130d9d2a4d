from pathlib import Path

import click

from qbank.cli.options import (
    bank_option,
    complete_ids,
    json_option,
    open_bank,
    print_json,
    print_markdown,
)
from qbank.errors import printable


@click.command("solve")
@click.argument("id", shell_complete=complete_ids)
@click.argument("givens", nargs=-1, metavar="NAME=VALUE...")
@click.option("--places", type=click.IntRange(0, 12), default=3, help="Decimal places (3).")
@bank_option
@json_option
def command(
    id: str, givens: tuple[str, ...], places: int, banks: tuple[Path, ...], as_json: bool
) -> None:
    """Work through a question with your own numbers.

    Write a list as x=1,2,3 and a table as "table=[[20,5],[10,15]]". With no numbers, it shows
    which the question needs.
    """
    from qbank.questions.outline import solved_outline
    from qbank.questions.solve import read_assignments, solve_with

    if givens and "=" not in givens[0]:
        raise click.UsageError(f"Write each given as NAME=VALUE, not '{printable(givens[0])}'.")
    solved = solve_with(open_bank(banks).get(id), read_assignments(givens), places)
    if as_json:
        print_json(solved.to_json())
    else:
        print_markdown(solved_outline(solved.variant))
    if solved.left_out:
        lacking = dict.fromkeys(name for names in solved.left_out.values() for name in names)
        left_out = ", ".join(solved.left_out)
        click.echo(f"Left out: {left_out}. To include, give {', '.join(lacking)}.", err=True)
