import json
from pathlib import Path

import click

from qbank.cli.options import bank_option, json_option, open_bank

folder_argument = click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))


@click.command()
@folder_argument
@click.argument("files", metavar="[FILE_OR_FOLDER]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--add", is_flag=True, help="Pool these with the earlier files, as resubmissions.")
@click.option("--only", is_flag=True, help="Start afresh from these files.")
@click.option(
    "--marks",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take marks that a person gave: student,part,mark or a column for each part.",
)
@click.option(
    "--exam",
    type=click.Path(),
    metavar="EXAM.toml",
    help="Take marks, tolerances, voids and the deadline from this.",
)
@click.option("--void", multiple=True, metavar="2|2b", help="Leave a question or part out.")
@click.option("--corrected", multiple=True, metavar="ID", help="Use this question as it now is.")
@click.option(
    "--extend",
    multiple=True,
    nargs=2,
    metavar="STUDENT WHEN",
    help="Give a student longer: 3d, 2027-03-15 or 2027-03-15T17:00.",
)
@click.option(
    "--adjust",
    multiple=True,
    nargs=3,
    metavar="STUDENT MARKS REASON",
    help="Add to a student's total, or take from it: +2, -1.5.",
)
@click.option(
    "--undo",
    multiple=True,
    metavar="WHAT",
    help="Take back an amendment: 2, 2b, a question's or student's ID, exam or all.",
)
@click.option("--pdf/--no-pdf", default=None, help="Write feedback as PDF too, from now on.")
@bank_option
@json_option
def command(
    folder: Path,
    files: tuple[Path, ...],
    add: bool,
    only: bool,
    marks: tuple[Path, ...],
    exam: str | None,
    void: tuple[str, ...],
    corrected: tuple[str, ...],
    extend: tuple[tuple[str, str], ...],
    adjust: tuple[tuple[str, str, str], ...],
    undo: tuple[str, ...],
    pdf: bool | None,
    banks: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Mark answer files, and write the gradebook, feedback and class report.

    The files speak for the students in them, and everyone else keeps their marks: DIR holds a copy
    of every file. Amendments (--exam, --void, --corrected, --extend, --adjust) hold until they are
    undone.
    """
    from qbank.cli.progress_bar import progress_bar
    from qbank.exams.spec.exam_file import read_exam
    from qbank.grading.amendments import Amend
    from qbank.grading.grade import Request
    from qbank.reports.pipeline import grade
    from qbank.reports.summary import summary

    if (add and only) or ((add or only) and not files):
        raise click.UsageError("Name the answer files, with at most one of --add and --only.")
    file = read_exam(exam) if exam else None
    # Without --exam, the exam file most likely lies beside the folder that it was issued in.
    beside = Path(file.place) if file else None if Path("templates").is_dir() else folder / ".."
    bank = open_bank(banks, beside) if corrected else None
    request = Request(
        files, add, only, marks, Amend(file, void, corrected, bank, undo, extend, adjust)
    )
    with progress_bar() as progress:
        run = grade(folder, request, pdf=pdf, progress=progress)
    click.echo(summary(run), nl=False, err=as_json)
    if as_json:
        click.echo(json.dumps(run.to_json()))  # indenting a large class's triples the memory
