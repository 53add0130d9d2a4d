"""Large print for named students."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from qbank.errors import QbankError, did_you_mean
from qbank.exams.record import Record
from qbank.exams.sheet import IssuedSheet
from qbank.render.paper.paper import Heading

LARGE_COPY = "-large-print.pdf"


def with_large_print(record: Record, before: Record, names: Sequence[str]) -> Record:
    """The record with large print for these student IDs or sheet codes.

    An issued PDF never changes, and a set or a version is shared, so each of those gains a copy.
    """
    codes = {name: copy.code for copy in record.copies for name in (copy.code, copy.owner)}
    for name in names:
        if name not in codes:
            raise QbankError(
                f"--large-print: no sheet has the student ID or code '{name}'."
                f"{did_you_mean(name, codes)} Give the ID as the roster has it."
            )
    wanted = {codes[name] for name in names}
    printed = {sheet.code for sheet in before.sheets if "pdf" in before.formats}

    def enlarged(sheet: IssuedSheet) -> IssuedSheet:
        if sheet.code not in wanted or sheet.large_print:
            return sheet
        is_own = sheet.student and "pdf" in record.formats and sheet.code not in printed
        return structs.replace(sheet, large_print="own" if is_own else "copy")

    return replace(record, sheets=tuple(map(enlarged, record.sheets)))


def in_large_print(heading: Heading) -> Heading:
    """Boxes stay with their questions, to spare the reader finding a place on an answer sheet."""
    return replace(
        heading, large=True, layout="questions" if heading.layout == "questions" else "booklet"
    )
