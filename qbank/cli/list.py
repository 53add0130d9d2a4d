from dataclasses import asdict
from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_topics, json_option, open_bank, print_json
from qbank.errors import QbankError, did_you_mean, printable


@click.command("list")
@click.option("--topic", shell_complete=complete_topics, help="Only this topic.")
@click.option(
    "--kind", type=click.Choice(["numerical", "concept", "written"]), help="Only this kind."
)
@bank_option
@json_option
def command(topic: str | None, kind: str | None, banks: tuple[Path, ...], as_json: bool) -> None:
    """List the questions in the bank."""
    bank = open_bank(banks)
    if topic is not None and topic not in bank.topics:
        hint = did_you_mean(topic, bank.topics) or f" The topics are {', '.join(bank.topics)}."
        raise QbankError(f"There is no topic '{topic}'.{hint}")
    entries = [e for e in bank.entries() if topic in (None, e.topic) and kind in (None, e.kind)]
    if as_json:
        print_json([asdict(entry) for entry in entries])
        return
    width = max((len(entry.id) for entry in entries), default=0)
    group = None
    for entry in sorted(entries, key=lambda e: (e.topic, e.kind != "numerical", e.kind)):
        if group != (entry.topic, entry.kind):
            gap, group = "\n" if group else "", (entry.topic, entry.kind)
            click.secho(printable(f"{gap}{entry.topic}: {entry.kind}"), bold=True)
        click.echo(printable(f"  {entry.id:{width}}  {entry.difficulty:6}  {entry.title}"))
