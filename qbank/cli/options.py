"""What several commands share: finding the bank, completing names, and printing JSON."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.errors import QbankError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from qbank.questions.template.bank import Bank

Completer = Callable[[click.Context, click.Parameter, str], list[str]]

bank_option = click.option(
    "--bank",
    "banks",
    multiple=True,
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="A folder with your own templates/ and solutions/.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def open_bank(banks: tuple[Path, ...], beside: Path | None = None) -> "Bank":
    """The built-in questions, then those beside the exam file (or here), then each --bank."""
    from qbank.questions.template.bank import Bank

    for folder in banks:
        if not (folder / "templates").is_dir():
            raise QbankError(
                f"{folder}: there is no templates folder in it. "
                "Give --bank the folder that holds templates/ and solutions/."
            )
    nearby = Path() if beside is None else beside if beside.is_dir() else beside.parent
    return Bank(nearby, *banks)


def _bank_being_typed(ctx: click.Context) -> "Bank":
    from qbank.questions.template.bank import Bank

    return Bank(Path(), *map(Path, ctx.params.get("banks") or ()))


def complete_ids(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [id for id in _bank_being_typed(ctx).ids if id.startswith(start)]


def complete_topics(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [topic for topic in _bank_being_typed(ctx).topics if topic.startswith(start)]


def complete_ids_and_topics(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return complete_topics(ctx, param, start) + complete_ids(ctx, param, start)


def complete_papers(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    from qbank.exams.spec.exam_file import ready_papers

    own = sorted(path.name for path in Path().glob("*.toml"))
    return [name for name in (*ready_papers(), *own) if name.startswith(start)]


def or_files(
    *completers: Completer,
) -> Callable[[click.Context, click.Parameter, str], list["CompletionItem"]]:
    """Names, or failing any, paths: bash cannot offer both at once."""

    def complete(ctx: click.Context, param: click.Parameter, start: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = [name for completer in completers for name in completer(ctx, param, start)]
        return [*map(CompletionItem, names)] or [CompletionItem(start, type="file")]

    return complete


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def print_markdown(*blocks: str) -> None:
    from rich.console import Console

    from qbank.render.terminal.convert import to_terminal

    Console().print(to_terminal("\n\n".join(blocks)))
