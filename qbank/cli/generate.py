from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.options import bank_option, open_bank
from qbank.errors import printable
from qbank.exams.printing.handouts import FORMATS
from qbank.words import counted

if TYPE_CHECKING:
    from qbank.exams.issue import Issue

_SOLUTIONS_ARE_OUT = (
    "Classmates have been sent the solutions to every set. For fresh numbers, issue the exam to "
    "the late students in a new folder, with another seed."
)
_HOLDS = {
    "students": "to hand out: a sheet and a blank answer file each",
    "print": "the sheets in one file, to print on one side or both",
    "solutions": "worked solutions for each sheet",
    "sets": "who has which set",
    "key": "the marking key",
    "class": "a blank table for the class's answers",
}


@click.command()
@click.argument("exam", type=click.Path(), metavar="EXAM.toml")
@click.option("--roster", type=click.Path(path_type=Path), metavar="FILE", help="The class list.")
@click.option(
    "--versions",
    type=click.IntRange(min=1),
    metavar="N",
    help="Numbered versions, in place of a roster.",
)
@click.option(
    "--sets",
    type=click.IntRange(min=1),
    metavar="N",
    help="Sets A, B, C… dealt along the roster, in place of a sheet each.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="The folder to issue the exam in.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="May be repeated. By default pdf, or whatever DIR already has.",
)
@click.option(
    "--solutions",
    multiple=True,
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Write the worked solutions in this format as well as html.",
)
@click.option(
    "--large-print",
    multiple=True,
    metavar="ID",
    help="Give this student an 18-point, tagged PDF. May be repeated.",
)
@bank_option
def command(
    exam: str,
    roster: Path | None,
    versions: int | None,
    sets: int | None,
    out: Path,
    formats: tuple[str, ...],
    solutions: tuple[str, ...],
    large_print: tuple[str, ...],
    banks: tuple[Path, ...],
) -> None:
    """Issue a different sheet to each student.

    EXAM.toml is an exam file, or a ready paper: model-evaluation, midterm, supervised-learning or
    university. Run it again to add late students or a format, or to restore missing files.
    """
    from qbank.cli.progress_bar import progress_bar
    from qbank.exams.coverage import coverage
    from qbank.exams.issue import generate
    from qbank.exams.spec.exam_file import find_exam

    if (roster is None) == (versions is None):
        raise click.UsageError("Give either --roster FILE or --versions N.")
    bank = open_bank(banks, beside=find_exam(exam))
    with progress_bar() as progress:
        issue = generate(
            exam,
            out,
            roster=roster,
            versions=versions,
            sets=sets,
            formats=formats,
            solutions=solutions,
            large_print=large_print,
            bank=bank,
            progress=progress,
        )
    for note in issue.notes:
        click.echo(printable(f"Note: {note}"), err=True)
    is_new = issue.added == len(issue.record.copies)
    if issue.added and issue.record.by_set and not is_new and _feedback_has_gone(out):
        click.echo(f"Note: {_SOLUTIONS_ARE_OUT}", err=True)
    marks = ["", *coverage(issue.record)] if is_new else []
    click.echo(printable("\n".join([_headline(issue), *_files(issue, out), *marks])))


def _feedback_has_gone(folder: Path) -> bool:
    from qbank.grading.timing.sent import read_dispatches

    return any(dispatch.what == "feedback" for dispatch in read_dispatches(folder))


def _headline(issue: "Issue") -> str:
    from qbank.exams.printing.paper import printed_sheet
    from qbank.solver.numbers import plain

    record = issue.record
    kept = len(record.copies) - issue.added
    first = printed_sheet(record.blueprint, record.sheets[0], solved=False)
    counts = {
        "Issued {}.": (issue.added, "new sheet" if kept else "sheet"),
        "Kept {} as issued.": (kept, "sheet"),
        "Restored {}.": (len(issue.restored), "missing file"),
    }
    done = [say.format(counted(n, noun)) for say, (n, noun) in counts.items() if n]
    if record.by_set:
        done.append(f"Sets: {', '.join(sheet.code for sheet in record.sheets)}.")
    return f"{record.exam.title}, out of {plain(first.marks, 2)}. {' '.join(done)}"


def _files(issue: "Issue", out: Path) -> list[str]:
    """A folder of sheets or solutions is one line."""
    shown = dict.fromkeys(p.parent if p.parent.name in _HOLDS else p for p in issue.written)
    rows = [(str(out / p), _HOLDS[kind]) for p in shown if (kind := p.stem.split("-")[0]) in _HOLDS]
    width = max((len(path) for path, _ in rows), default=0)
    return [f"  {path:<{width}}  {holds}" for path, holds in sorted(rows, reverse=True)]
