from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import bank_option, complete_ids_and_topics, open_bank, or_files
from qbank.errors import printable

if TYPE_CHECKING:
    from qbank.authoring.sweep import Findings

MOST_IN_DETAIL = 5


@click.command("check")
@click.argument(
    "names", nargs=-1, metavar="[ID_OR_PATH]...", shell_complete=or_files(complete_ids_and_topics)
)
@click.option(
    "--variants", type=click.IntRange(1, 100_000), default=100, help="Draws of each (100)."
)
@click.option("--details", is_flag=True, help="Show ranges and rejections for every question.")
@bank_option
def command(names: tuple[str, ...], variants: int, details: bool, banks: tuple[Path, ...]) -> None:
    """Test questions over many draws.

    Each must render, draw well, give full marks to its printed key, and diagnose each of its
    mistakes as itself. Name ids, topics, template files or bank folders; by default, everything.
    """
    from qbank.authoring.sweep import sweep
    from qbank.workers import parallel_map

    sources = open_bank(banks).sources(*names)
    failed = 0
    for found in parallel_map(partial(sweep, draws=variants), sources, chunk=1, serial_below=8):
        failed += bool(found.fault)
        if found.fault:
            click.echo(printable(f"FAIL  {found.id}\n      {found.fault}"))
            continue
        counts = f"{found.distinct} distinct of {found.draws}, {found.rejection_rate:.0%} rejected"
        click.echo(printable(f"ok    {found.id}: {counts}{_variety(found)}"))
        if details or len(sources) <= MOST_IN_DETAIL:
            _details(found)
    if failed:
        raise click.ClickException(f"{failed} of {len(sources)} questions failed the check.")
    click.echo(f"{len(sources)} checked, with {variants} draws each: no faults.")


def _variety(found: "Findings") -> str:
    if not found.keys:
        return ""
    count = found.keys_in_a_class
    keys = "only one key" if count == 1 else f"{count} different keys"
    return f"; a class of {found.class_size} gets {keys} ({found.distinct_keys} in all)"


def _details(found: "Findings") -> None:
    lines = [f"{name}: {low:.4g} to {high:.4g}" for name, (low, high) in found.ranges.items()]
    for name, counts in found.answers.items():
        shares = (f"{answer} {n / found.draws:.0%}" for answer, n in counts.most_common(8))
        lines.append(f"{name}: {', '.join(shares)}")
    lines += [f"rejected {n}: {why.reason}" for why, n in found.rejected.most_common()]
    for line in lines:
        click.echo(printable(f"      {line}"))
