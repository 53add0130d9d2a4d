from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import bank_option, complete_ids_and_topics, open_bank
from qbank.errors import QbankError

if TYPE_CHECKING:
    from qbank.drill.exam_date import ExamDate
    from qbank.questions.template.bank import Bank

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
exam_option = click.option(
    "--exam",
    "exam_day",
    metavar="DATE",
    help="Revise what is named for an exam on this day, such as 2027-03-12. "
    "It is remembered until then, or until --exam none.",
)


def exam_in_force(
    bank: "Bank", day: str | None, names: tuple[str, ...], exclude: tuple[str, ...]
) -> "ExamDate | None":
    """The exam that --exam sets now, or else the one remembered if nothing else is named."""
    from datetime import date

    from qbank.drill.attempt import now
    from qbank.drill.exam_date import ExamDate, coming_exam, set_exam
    from qbank.drill.selection import ids_for

    today = now().astimezone().date()
    if day is None:
        return None if names else coming_exam(bank, today)
    exam = None
    if day.lower() != "none":
        try:
            exam = ExamDate(date.fromisoformat(day), today, names, exclude)
        except ValueError:
            example = today.isoformat()
            raise QbankError(f"Give --exam as year-month-day, such as {example}.") from None
        if exam.day < today:
            raise QbankError(f"--exam {day} is in the past. Today is {today}.")
        if not set(ids_for(bank, names) or bank.ids) - bank.covered_by(exclude):
            raise QbankError(f"--exclude {' '.join(exclude)} leaves no question. Exclude less.")
    set_exam(exam)
    return exam


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=complete_ids_and_topics)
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
@exam_option
@seed_option
@bank_option
def command(
    names: tuple[str, ...],
    count: int | None,
    minutes: int | None,
    kinds: tuple[str, ...],
    difficulties: tuple[str, ...],
    exclude: tuple[str, ...],
    exam_day: str | None,
    seed: int | None,
    banks: tuple[Path, ...],
) -> None:
    """Practise in the terminal.

    A NAME is a topic, a subject such as svm, a question, or a word from a title.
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
        if bank.about(name):
            continue
        from qbank.exams.spec.exam_file import ready_papers

        if name in ready_papers() or name.endswith(".toml"):
            raise QbankError(f"{name} is a whole paper. Sit it with: qbank mock {name}")
    exam = exam_in_force(bank, exam_day, names, exclude) if seed is None or exam_day else None
    selector = Selector(
        bank, names, kinds, difficulties, seed, written=written, exclude=exclude, exam=exam
    )
    Quiz(selector, count, minutes).run()
