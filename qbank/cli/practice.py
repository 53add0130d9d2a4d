from itertools import count as counting
from pathlib import Path

import click

from qbank.cli.options import (
    bank_option,
    complete_ids_and_topics,
    complete_papers,
    open_bank,
    or_files,
)
from qbank.cli.quiz import (
    difficulty_option,
    exam_in_force,
    exclude_option,
    kind_option,
    seed_option,
)
from qbank.errors import QbankError, printable
from qbank.files import write_atomically


@click.command()
@click.argument(
    "names",
    nargs=-1,
    metavar="[NAME]...",
    shell_complete=or_files(complete_ids_and_topics, complete_papers),
)
@click.option(
    "--count",
    type=click.IntRange(1, 200),
    metavar="N",
    help="How many questions. By default 10, or each named question once.",
)
@kind_option
@difficulty_option
@exclude_option
@seed_option
@click.option(
    "--out",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="FILE",
    help="The PDF to write. By default practice-1.pdf, then practice-2.pdf and so on.",
)
@bank_option
def command(
    names: tuple[str, ...],
    count: int | None,
    kinds: tuple[str, ...],
    difficulties: tuple[str, ...],
    exclude: tuple[str, ...],
    seed: int | None,
    out: Path | None,
    banks: tuple[Path, ...],
) -> None:
    """Print a practice sheet with solutions at the back.

    The questions are chosen as the quiz would choose them. For a whole paper, name an exam file or
    a ready paper such as midterm in place of ids and topics.
    """
    from qbank.drill.history import History
    from qbank.drill.practice import paper_to_practise, questions_to_practise
    from qbank.drill.selection import Selector
    from qbank.exams.excluding import without
    from qbank.exams.spec.exam_file import find_exam, read_exam, ready_papers

    out = out or next(p for n in counting(1) if not (p := Path(f"practice-{n}.pdf")).exists())
    if out.suffix.lower() != ".pdf":
        raise click.UsageError("A practice sheet is a PDF: give --out a name that ends in .pdf.")
    if out.exists():
        raise QbankError(f"{out}: it already exists, and was left alone. Choose another --out.")
    if any(name in ready_papers() or name.lower().endswith(".toml") for name in names):
        if len(names) > 1 or count or kinds or difficulties:
            raise click.UsageError("A paper is printed whole: name it alone, with no filters.")
        bank = open_bank(banks, beside=find_exam(names[0]))
        pdf = paper_to_practise(without(read_exam(names[0]), bank, exclude), bank, seed)
    else:
        bank = open_bank(banks)
        exam = exam_in_force(bank, None, names, exclude) if seed is None else None
        selector = Selector(bank, names, kinds, difficulties, seed, exclude=exclude, exam=exam)
        pdf = questions_to_practise(selector, History().read(), count or selector.usual_count)
    write_atomically(out, pdf)
    click.echo(printable(f"Wrote {out}. The solutions are at the back."))
