from pathlib import Path
from typing import TYPE_CHECKING

import click

from qbank.cli.grade import folder_argument

if TYPE_CHECKING:
    from qbank.delivery.parcels import What

_FILE = click.Path(path_type=Path, dir_okay=False)
_NEEDS = {
    "moodle": ("worksheet", "out"),
    "email": ("smtp", "from"),
    "canvas": ("url", "course", "assignment"),
}
_ALSO_TAKES = {
    "moodle": (),
    "email": ("user", "column", "subject", "message", "message-file", "again"),
    "canvas": ("message", "message-file", "again"),
}


@click.command()
@folder_argument
@click.argument("what", metavar="sheets|feedback", type=click.Choice(["sheets", "feedback"]))
@click.option("--to", required=True, type=click.Choice(list(_NEEDS), case_sensitive=False))
@click.option("--worksheet", type=_FILE, help="Moodle: the assignment's grading worksheet.")
@click.option("--out", type=_FILE, metavar="ZIP", help="Moodle: the zip to write.")
@click.option("--smtp", default="", metavar="HOST:PORT", help="Email: the server.")
@click.option("--from", "sender", default="", metavar="ADDRESS", help="Email: your address.")
@click.option("--user", default="", metavar="LOGIN", help="Email: your login, if it differs.")
@click.option("--column", default="", metavar="HEADING", help="Email: the roster's addresses.")
@click.option("--subject", default="", help="Email: may hold {title}, {name} and {student}.")
@click.option("--url", default="", metavar="URL", help="Canvas: the site's address.")
@click.option("--course", type=click.IntRange(min=1), metavar="N", help="Canvas: its number.")
@click.option("--assignment", type=click.IntRange(min=1), metavar="N", help="Canvas: its number.")
@click.option("--message", default="", help="The wording. Feedback also has {score} and {max}.")
@click.option("--message-file", type=_FILE, help="The wording, from a text file.")
@click.option("--student", multiple=True, metavar="ID", help="Send only to this student.")
@click.option("--again", multiple=True, metavar="ID", help="Send even if this student has it.")
@click.option("--yes", is_flag=True, help="Send without asking.")
@click.option("--early", is_flag=True, help="Release solutions though a student has time left.")
def command(
    folder: Path,
    what: "What",
    to: str,
    worksheet: Path | None,
    out: Path | None,
    smtp: str,
    sender: str,
    user: str,
    column: str,
    subject: str,
    url: str,
    course: int | None,
    assignment: int | None,
    message: str,
    message_file: Path | None,
    student: tuple[str, ...],
    again: tuple[str, ...],
    yes: bool,
    early: bool,
) -> None:
    """Send each student their own sheet, or their feedback.

    It shows what would go to whom, and asks. Run it again to resume, or to send changed marks:
    nobody gets the same thing twice. Only final grades go. A password or token is asked for, or
    taken from QBANK_SMTP_PASSWORD or QBANK_CANVAS_TOKEN.
    """
    from contextlib import closing
    from datetime import UTC, datetime

    from qbank.cli.send_prompts import Sending, secret
    from qbank.delivery.parcels import gather
    from qbank.delivery.wording import LetterTemplate
    from qbank.exams.record import locked
    from qbank.files import decode

    _check_options(to)
    if message_file:
        message = decode(message_file.read_bytes(), str(message_file))
    with locked(folder):
        consignment = gather(folder, what, datetime.now(UTC))
        if student:
            consignment = consignment.only(consignment.ids(student))
        sending = Sending(folder, consignment, yes=yes, early=early)
        wording, repeated = LetterTemplate(consignment, subject, message), consignment.ids(again)
        if worksheet and out:
            complete = sending.for_moodle(worksheet, out)
        elif course and assignment:
            from qbank.delivery.canvas import Canvas

            token = secret("QBANK_CANVAS_TOKEN", "Canvas access token")
            with closing(Canvas(url, course, assignment, token)) as canvas:
                complete = sending.by(canvas, canvas.describe(), wording, repeated)
        else:
            from qbank.delivery.email import Email

            password = secret("QBANK_SMTP_PASSWORD", f"Password for {user or sender}, if any")
            with closing(Email(smtp, sender, user, password, column)) as email:
                complete = sending.by(email, [f"From {sender}, through {smtp}."], wording, repeated)
    if not complete:
        raise SystemExit(1)


def _check_options(to: str) -> None:
    context = click.get_current_context()
    given = {
        option.opts[0].removeprefix("--")
        for option in context.command.params
        if context.params.get(option.name or "")
    }
    if lacking := [f"--{name}" for name in _NEEDS[to] if name not in given]:
        raise click.UsageError(f"--to {to} needs {' and '.join(lacking)}.")
    particular = {name for names in (*_NEEDS.values(), *_ALSO_TAKES.values()) for name in names}
    if foreign := sorted((given & particular) - {*_NEEDS[to], *_ALSO_TAKES[to]}):
        raise click.UsageError(f"--to {to} does not take --{foreign[0]}.")
    if {"message", "message-file"} <= given:
        raise click.UsageError("Give either --message or --message-file.")
