from pathlib import Path

import click

from qbank.cli.options import bank_option, json_option, open_bank, print_json
from qbank.cli.quiz import exam_in_force, exam_option, exclude_option


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@exam_option
@exclude_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print every answer you have given, as CSV.")
@bank_option
def command(
    names: tuple[str, ...],
    exam_day: str | None,
    exclude: tuple[str, ...],
    as_json: bool,
    as_csv: bool,
    banks: tuple[Path, ...],
) -> None:
    """Show what you have mastered and what is due.

    With an exam date it shows how ready you are: qbank progress --exam 2027-03-12 evaluation svm

    To export your answers for a spreadsheet: qbank progress --csv > answers.csv
    """
    import msgspec

    from qbank.drill.attempt import now
    from qbank.drill.exam_date import readiness
    from qbank.drill.history import History
    from qbank.drill.progress import log_rows, progress

    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    if (names or exclude) and not exam_day:
        raise click.UsageError("Names and --exclude say what an exam covers. Add --exam DATE.")
    attempts, at = History().read(), now().astimezone()
    if as_csv:
        from qbank.tables.csv_out import to_csv

        click.echo(to_csv(log_rows(attempts)), nl=False)
        return
    bank = open_bank(banks)
    standing = progress(bank.entries(), attempts, at)
    if exam := exam_in_force(bank, exam_day, names, exclude):
        ready = readiness(exam, exam.entries(bank), attempts, at)
        standing = msgspec.structs.replace(standing, exam=ready)
    if as_json:
        print_json(msgspec.to_builtins(standing))
        return
    from qbank.drill.progress import show_progress
    from qbank.drill.terminal import Terminal

    show_progress(Terminal(), standing, at)
