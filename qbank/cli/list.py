from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_topics, json_option, open_bank, print_json
from qbank.errors import QbankError, did_you_mean, printable
from qbank.questions.template.subjects import SUBJECTS


@click.command("list")
@click.option("--topic", shell_complete=complete_topics, help="Only this topic.")
@click.option(
    "--kind", type=click.Choice(["numerical", "concept", "written"]), help="Only this kind."
)
@click.option("--subjects", is_flag=True, help="List the subjects, which --exclude takes.")
@bank_option
@json_option
def command(
    topic: str | None, kind: str | None, subjects: bool, banks: tuple[Path, ...], as_json: bool
) -> None:
    """List the questions in the bank."""
    bank = open_bank(banks)
    if topic is not None and topic not in bank.topics:
        hint = did_you_mean(topic, bank.topics) or f" The topics are {', '.join(bank.topics)}."
        raise QbankError(f"There is no topic '{topic}'.{hint}")
    entries = [e for e in bank.entries() if topic in (None, e.topic) and kind in (None, e.kind)]
    if subjects:
        counts = Counter(subject for entry in entries for subject in entry.subjects)
        if as_json:
            print_json(dict(sorted(counts.items())))
            return
        for subject, count in sorted(counts.items()):
            click.echo(printable(f"{subject:24} {count:3}  {SUBJECTS.get(subject, '')}".rstrip()))
        return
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
