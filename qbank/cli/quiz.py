from pathlib import Path

import click

from qbank.cli.options import bank_option, complete_ids_and_topics, open_bank
from qbank.errors import QbankError

kind_option = click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice(["numerical", "concept", "written"], case_sensitive=False),
    help="Only this kind. May be repeated.",
)
difficulty_option = click.option(
    "--difficulty",
    "difficulties",
    multiple=True,
    type=click.Choice(["easy", "medium", "hard"], case_sensitive=False),
    help="Only this difficulty. May be repeated.",
)
exclude_option = click.option(
    "--exclude",
    multiple=True,
    metavar="NAME",
    callback=lambda _context, _option, given: tuple(" ".join(given).replace(",", " ").split()),
    help="Leave out a subject, topic or question, such as svm. May be repeated.",
)
seed_option = click.option(
    "--seed", type=int, metavar="N", help="The same questions and numbers every time."
)


@click.command()
@click.argument(
    "names", nargs=-1, metavar="[ID_OR_TOPIC]...", shell_complete=complete_ids_and_topics
)
@click.option(
    "--count",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many questions. By default 10, or each named question once.",
)
@click.option(
    "--minutes", type=click.IntRange(min=1), metavar="N", help="Stop after about this long."
)
@kind_option
@difficulty_option
@exclude_option
@seed_option
@bank_option
def command(
    names: tuple[str, ...],
    count: int | None,
    minutes: int | None,
    kinds: tuple[str, ...],
    difficulties: tuple[str, ...],
    exclude: tuple[str, ...],
    seed: int | None,
    banks: tuple[Path, ...],
) -> None:
    """Practise in the terminal.

    It asks what is due, then what is weak, then what is new, always with fresh numbers.
    Type ? at any prompt for the commands. Answers may be piped in, one a line.
    """
    import sys

    from qbank.drill.quiz import Quiz
    from qbank.drill.selection import Selector

    # A script has no right answer to give to a written question.
    written = sys.stdin.isatty() and seed is None
    bank = open_bank(banks)
    for name in set(names) - {*bank.ids, *bank.topics}:
        from qbank.exams.exam_file import ready_papers

        if name in ready_papers() or name.endswith(".toml"):
            raise QbankError(f"{name} is a whole paper. Sit it with: qbank mock {name}")
    selector = Selector(bank, names, kinds, difficulties, seed, written=written, exclude=exclude)
    Quiz(selector, count, minutes).run()
