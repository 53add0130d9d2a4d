from pathlib import Path

import click

from qbank.cli.options import bank_option, json_option, open_bank, print_json


@click.command()
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print every answer you have given, as CSV.")
@bank_option
def command(as_json: bool, as_csv: bool, banks: tuple[Path, ...]) -> None:
    """Show what you have mastered and what is due.

    To export your answers for a spreadsheet: qbank progress --csv > answers.csv
    """
    import msgspec

    from qbank.drill.attempt import now
    from qbank.drill.history import History
    from qbank.drill.progress import log_rows, progress

    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    attempts, at = History().read(), now().astimezone()
    if as_csv:
        from qbank.tables.csv_out import to_csv

        click.echo(to_csv(log_rows(attempts)), nl=False)
        return
    standing = progress(open_bank(banks).entries(), attempts, at)
    if as_json:
        print_json(msgspec.to_builtins(standing))
        return
    from qbank.drill.progress import show_progress
    from qbank.drill.terminal import Terminal

    show_progress(Terminal(), standing, at)
