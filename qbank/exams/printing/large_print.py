"""Large print for named students."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from qbank.errors import QbankError, did_you_mean
from qbank.exams.record import Record
from qbank.exams.sheet import IssuedSheet
from qbank.render.paper.paper import Heading, Sheet
from qbank.render.pdf.documents import scannable_pdf, sheet_pdf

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


def large_copy(
    heading: Heading, sheet: Sheet, issued: IssuedSheet, exam: str
) -> tuple[bytes, IssuedSheet, bool]:
    """A further copy's PDF, the sheet with its boxes' positions, and whether they have moved.

    Its page codes bear the number after the exam's, so that a scan says which layout it shows.
    """
    heading = in_large_print(heading)
    if heading.layout == "questions":
        return sheet_pdf(heading, sheet), issued, False
    number = issued.large_pages.exam if issued.large_pages else f"{(int(exam) + 1) % 10**6:06}"
    pdf, (pages, boxes) = scannable_pdf(heading, sheet, number)
    if issued.large_pages and (pages, boxes) != (issued.large_pages, issued.large_boxes):
        # Copies of the first printing may exist, and must still be read in the right places.
        return sheet_pdf(heading, sheet), issued, True
    return pdf, structs.replace(issued, large_pages=pages, large_boxes=boxes), False
