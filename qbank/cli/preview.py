from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_ids, open_bank, or_files
from qbank.errors import QbankError


@click.command("preview")
@click.argument("name", metavar="ID_OR_PATH", shell_complete=or_files(complete_ids))
@click.option("--variants", type=click.IntRange(1, 50), default=3, help="How many to show (3).")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@bank_option
def command(name: str, variants: int, port: int, no_browser: bool, banks: tuple[Path, ...]) -> None:
    """See a question's variants in the browser as you edit it."""
    from qbank.authoring.preview import preview_app
    from qbank.local_server import LocalServer

    sources = open_bank(banks).sources(name)
    if len(sources) > 1:
        raise QbankError(
            f"'{name}' holds {len(sources)} questions. Name one, such as {sources[0].id}."
        )
    with LocalServer(preview_app(Path(sources[0].place), variants), port) as server:
        click.echo(server.url)
        click.echo("The page follows each save. Press Ctrl-C to stop.", err=True)
        server.serve_until_interrupted(open_browser=not no_browser)
