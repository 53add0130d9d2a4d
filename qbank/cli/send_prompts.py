"""The conversation of `qbank send`: the preview, the questions and the account of what went."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from textwrap import indent

import click
from msgspec import structs

from qbank.cli.progress_bar import progress_bar
from qbank.delivery.channel import AddressBook, Channel
from qbank.delivery.moodle import Worksheet
from qbank.delivery.outbox import Outbox
from qbank.delivery.parcels import Consignment, Parcel
from qbank.delivery.send import Plan, SendOutcome, plan, send
from qbank.delivery.wording import LetterTemplate
from qbank.errors import QbankError, printable, single_line
from qbank.files import write_atomically
from qbank.tables.csv_out import printed
from qbank.words import counted, listed

MOST_NAMES = 12


def secret(variable: str, prompt: str) -> Callable[[], str]:
    """A function that gives a password from the environment, or asks for it once."""

    @cache
    def get() -> str:
        if variable in os.environ or not sys.stdin.isatty():
            return os.environ.get(variable, "")
        return str(click.prompt(printable(prompt), "", hide_input=True, show_default=False))

    return get


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line))


def _agrees(question: str) -> bool:
    try:
        return click.confirm(question)
    except click.Abort:
        _say("")
        return False


@dataclass(frozen=True)
class Sending:
    folder: Path
    consignment: Consignment
    yes: bool
    early: bool

    def by(
        self,
        channel: Channel,
        about: Sequence[str],
        wording: LetterTemplate,
        again: Collection[str],
    ) -> bool:
        """Preview, ask and send. Returns whether everyone who should have their files has them."""
        outbox = Outbox(self.folder, self.consignment.what, channel.name)
        planned = plan(self.consignment, channel, outbox, wording, again)
        _say(*about)
        self._preview(planned, with_subject=channel.name == "email")
        outcomes: list[SendOutcome] = []
        try:
            if planned.deliveries:
                self._check_release(self.consignment, ask=not self.yes)
                if not (
                    self.yes or _agrees(f"Send {counted(len(planned.deliveries), 'message')}?")
                ):
                    raise QbankError("Nothing was sent. To send without being asked, add --yes.")
                with progress_bar() as progress:
                    for outcome in send(planned.deliveries, channel, outbox):
                        outcomes.append(outcome)
                        progress("Sending", len(outcomes), len(planned.deliveries))
        finally:
            if outcomes or not planned.deliveries:
                _account(planned, outcomes)
        return not (planned.problems or any(outcome.problem for outcome in outcomes))

    def for_moodle(self, path: Path, out: Path) -> bool:
        """Write the files to upload. Returns whether everyone who should be in them is."""
        marks = out.with_name(f"{out.stem}-marks.csv")
        if out.suffix.lower() != ".zip":
            raise QbankError(f"{out}: --out is the zip to write, so end its name with .zip.")
        if marks.resolve() == path.resolve():
            raise QbankError(f"{path}: the marks would be written over it. Choose another --out.")
        worksheet, consignment = Worksheet(path), self.consignment
        book = worksheet.addresses(consignment.roster)
        if consignment.what == "feedback":
            consignment = consignment.with_extensions(worksheet.participants(), datetime.now(UTC))
        if consignment.graded_rows:
            numbers = worksheet.newer_than(consignment.graded_rows)
            newer = [who for who, number in book.found.items() if number in numbers]
            consignment = consignment.without(newer, "Moodle has a newer upload or extension")
        everyone = consignment.parcels
        parcels = [parcel for parcel in everyone if parcel.student.id in book.found]
        wanted = {p.student.id for p in everyone}
        problems = {who: why for who, why in book.problems.items() if who in wanted}
        _list(
            consignment, [(p, worksheet.participant(book.found[p.student.id]), "") for p in parcels]
        )
        _section("Left out", problems)
        if not parcels:
            raise QbankError("There is nothing to upload, so nothing was written.")
        result = parcels[0].result
        outbox = Outbox(self.folder, "feedback", "moodle")
        grades = {p.student.id: worksheet.scaled(p.result) for p in parcels if p.result}
        filled = _filled_in(worksheet, book, grades, outbox) if result else b""
        # Nothing reaches a student before the upload, so a script is not held up here.
        self._check_release(consignment, ask=not self.yes and sys.stdin.isatty())
        write_atomically(out, worksheet.feedback_zip(parcels, book))
        if result:
            # The upload may follow at any moment, so the solutions count as out from now on.
            for parcel in parcels:
                who = parcel.student.id
                if outbox.receipts(who)[-1:] != [grades[who]]:
                    dispatch = outbox.opening(parcel, book.found[who])
                    outbox.record(structs.replace(dispatch, receipt=grades[who]), "sent")
        _say("", "In the assignment that the worksheet came from, and no other:")
        if result:
            write_atomically(marks, filled)
            scaled = f", scaled from {printed(result.max)} to {printed(worksheet.maximum)}"
            how = scaled if result.max != worksheet.maximum else ""
            _say(f"  first 'Upload grading worksheet': {marks} has the marks{how}")
        _say(f"  'Upload multiple feedback files in a zip': {out} has the files")
        return not problems

    def _preview(self, planned: Plan, *, with_subject: bool) -> None:
        _list(
            self.consignment,
            [(d.parcel, d.address, "changed" if d.replaces else "") for d in planned.deliveries],
        )
        if planned.done:
            _say(f"Already sent ({len(planned.done):,}): {listed(planned.done, MOST_NAMES)}")
        if planned.deliveries:
            _section("Cannot be reached", planned.problems)
            first = planned.deliveries[0]
            subject = f"Subject: {first.letter.subject}\n\n" if with_subject else ""
            text = f"{subject}{first.letter.text}\n\nAttached: {', '.join(first.parcel.files)}"
            _say("", f"The first, to {first.parcel.student.id}:", indent(text, "  "), "")

    def _check_release(self, consignment: Consignment, *, ask: bool) -> None:
        absentees = sorted(consignment.absentees, key=lambda each: each.until is None)
        if not absentees or self.early:
            return
        who = listed(absentees, MOST_NAMES)
        _say(f"Feedback holds worked solutions, and these students may still sit the exam: {who}")
        if ask and not _agrees("Release the solutions?"):
            raise QbankError("Nothing was sent.")
        if not ask and absentees[0].until:
            raise QbankError(
                "Nothing was sent, as their deadline has not passed. To release the solutions "
                "all the same, add --early."
            )


def _list(consignment: Consignment, rows: Sequence[tuple[Parcel, str, str]]) -> None:
    """Print each parcel with its address and a remark, and then who gets nothing yet."""
    students = counted(len(rows), "student")
    _say(f"{single_line(consignment.title)}: {consignment.what} for {students}")
    table = [
        [single_line(cell) for cell in (p.student.id, p.student.name, to, _mark(p), remark)]
        for p, to, remark in rows
    ]
    widths = [min(max(map(len, column)), 40) for column in zip(*table, strict=True)]
    _say(*(f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in table))
    for why in dict.fromkeys(consignment.withheld.values()):
        whose = [who for who, reason in consignment.withheld.items() if reason == why]
        _say(f"Withheld, as {why} ({len(whose):,}): {listed(whose, MOST_NAMES)}")
    _say(*(f"Note: {note}" for note in consignment.notes))


def _filled_in(
    worksheet: Worksheet, book: AddressBook, grades: Mapping[str, str], outbox: Outbox
) -> bytes:
    """The worksheet with these grades, except where only Moodle's has changed since the last."""
    kept, replaced = dict[str, str](), dict[str, str]()
    for who, grade in grades.items():
        theirs, sent = worksheet.grade(book.found[who]), outbox.receipts(who)
        if theirs not in ("", grade, *sent):
            both = f"Moodle has {theirs}, and qbank {grade}"
            (kept if sent[-1:] == [grade] else replaced)[who] = both
    _section("Changed in Moodle since they were sent, and left as they are", kept)
    _section("Graded in Moodle too, which the upload will replace", replaced)
    return worksheet.with_grades(
        {book.found[who]: grades[who] for who in grades if who not in kept}
    )


def _mark(parcel: Parcel) -> str:
    result = parcel.result
    return f"{printed(result.score)} / {printed(result.max)}" if result else ""


def _section(title: str, reasons: Mapping[str, str]) -> None:
    if reasons:
        _say(f"{title} ({len(reasons):,}):", *(f"  {who}: {why}" for who, why in reasons.items()))


def _account(planned: Plan, outcomes: Sequence[SendOutcome]) -> None:
    _say(f"Sent {counted(sum(not outcome.problem for outcome in outcomes), 'message')}.")
    failed = {o.student: o.problem for o in outcomes if o.problem and not o.unconfirmed}
    _section("Not sent", planned.problems | failed)
    if planned.problems or failed:
        _say("To correct an address, edit the roster, then run generate, grade and send again.")
    if unsure := [*planned.unconfirmed, *(o.student for o in outcomes if o.unconfirmed)]:
        _say(
            f"Cut off at the moment of delivery, so perhaps not received: {listed(unsure)}",
            "Ask them. To send one again, add --again ID.",
        )
    if left := len(planned.deliveries) - len(outcomes):
        _say(f"Stopped with {left:,} to go. Run the same command to resume.")
