"""How much intake will read. docs/limits.md states these figures."""

from qbank.errors import QbankError

MB = 1_000_000
MAX_FILE_BYTES = 50 * MB
MAX_STUDENT_FILE_BYTES = 1 * MB
MAX_MANIFEST_BYTES = 5 * MB
MAX_WORD_BYTES = 20 * MB  # unpacked, without its pictures
MAX_TYPED_PAGES = 100
MAX_PDF_CHARACTERS = 200_000
MAX_WORKBOOK_BYTES = 250 * MB  # unpacked
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 5_000_000
MAX_BROKEN_QUOTES = 100
MAX_ZIP_BYTES = 1_000 * MB  # unpacked; a zip inside another gets a tenth of what that one gets
MAX_ZIP_DEPTH = 3
MAX_ZIP_MEMBERS = 50_000
MAX_SCAN_PAGES = 5_000  # in one file
MAX_PAGE_PIXELS = 120_000_000
MAX_PDF_DRAWING_BYTES = 30 * MB  # one page or font, unpacked, without its pictures
MAX_PAGE_TEXTS = 5_000  # runs of text, or notes, that are looked at on one page of a PDF


class UnreadableFile(QbankError):
    """A file that cannot be used. The message is the cause and remedy; callers add the place."""


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableFile(f"it has over {limit:,} {what}, which is the limit. Split or trim it.")
