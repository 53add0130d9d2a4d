"""Reading the scans among the answer files. Each page is read once, and kept with its pictures.

A file's pages are kept under a digest of its content, each as soon as it has been read, so a run
that is killed resumes. A newer reader leaves them alone, and so changes no mark.
"""

from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from hashlib import file_digest, sha256
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

import msgspec

from qbank.exams.record import INSTRUCTOR, RECORD, Record, load_record
from qbank.files import write_atomically
from qbank.scans.pages import ReadPage, Scan
from qbank.submissions.submission import Account, Intake
from qbank.tables.archive import File
from qbank.words import counted
from qbank.workers import Progress, Workers

KEPT = Path(INSTRUCTOR, "scans")
_UNPACKED = KEPT / ".unpacked"
_CHUNK, _SERIAL_BELOW = 2, 16
# A longer file in which no page has a code is asked about once, and not page by page.
_MOST_WITHOUT_CODES = 20
_NO_CODES = (
    "no page codes were found in it. Scan whole pages, corners included, at 200 dpi. Only sheets "
    "printed from this exam's PDFs have the codes."
)
_ISSUED_WITHOUT_CODES = (
    "scans cannot be read for this exam, as its sheets have no page codes: they were issued by an "
    "earlier qbank, or not as PDFs. Type the answers into instructor/class-answers.csv."
)


class _Job(NamedTuple):
    path: Path
    digest: str
    position: int

    @property
    def stem(self) -> str:
        return f"{KEPT.as_posix()}/{self.digest}/{self.position}"


class ScanReader(ExitStack):
    """Takes the scans from among the answer files, then reads their pages together."""

    def __init__(self, folder: Path, record: Record) -> None:
        super().__init__()
        self._folder, self._record = folder, record
        self._files: dict[str, list[_Job]] = {}
        self._pages: dict[str, list[ReadPage]] = {}
        self.callback(rmtree, folder / _UNPACKED, ignore_errors=True)

    @cached_property
    def _has_codes(self) -> bool:
        return any(sheet.pages or sheet.large_pages for sheet in self._record.sheets)

    def take(self, file: File) -> str:
        """Set a PDF or picture aside, and return its digest. A typed document is left alone."""
        from qbank.scans.files import count_pages

        if file.path:
            with file.path.open("rb") as stream:
                path, digest = file.path, file_digest(stream, "sha256").hexdigest()[:12]
        else:
            digest = sha256(file.raw).hexdigest()[:12]
            path = self._folder / _UNPACKED / digest
            write_atomically(path, file.raw)
        if digest not in self._files:
            count = count_pages(path)
            # Without codes, one page is enough to tell a typed document from a scan.
            positions = range(1, count + 1)[: count if self._has_codes else 1]
            jobs = self._files[digest] = [_Job(path, digest, at) for at in positions]
            self._pages |= {job.stem: _kept(self._folder, job) for job in jobs}
        return "" if self._is_document(digest) else digest

    def read(self, progress: Progress) -> bool:
        """Read the new pages. Returns whether any file turned out to be a typed document."""
        wanted = [job for jobs in self._files.values() for job in jobs if not self._pages[job.stem]]
        work = partial(_read, self._folder, (self._folder / RECORD).stat().st_mtime_ns)
        with Workers() as workers:
            found = workers.map(work, wanted, _CHUNK, _SERIAL_BELOW)
            for done, (job, pages) in enumerate(zip(wanted, found, strict=True), 1):
                self._pages[job.stem] = pages
                progress("Reading scans", done, len(wanted))
        return any(map(self._is_document, {job.digest for job in wanted}))

    def separated(self, intake: Intake) -> tuple[Intake, tuple[Scan, ...]]:
        """The intake with its scans accounted for and taken out, and those scans."""
        submissions, scans, accounts = [], [], {}
        for file in intake.submissions:
            if not file.scan:
                submissions.append(file)
                continue
            scan = Scan(file, self._pages_of(file.scan))
            if problem := self._problem(scan):
                submissions.append(replace(file, problem=problem))
                accounts[file.origin] = Account(file.origin, "unreadable", problem)
            else:
                scans.append(scan)
                accounts[file.origin] = _account(scan)
        every = tuple(accounts.get(account.origin, account) for account in intake.accounts)
        return replace(intake, submissions=tuple(submissions), accounts=every), tuple(scans)

    def _pages_of(self, digest: str) -> tuple[ReadPage, ...]:
        return tuple(page for job in self._files[digest] for page in self._pages[job.stem])

    def _is_document(self, digest: str) -> bool:
        if not all(self._pages[job.stem] for job in self._files[digest]):
            return False
        pages = self._pages_of(digest)
        return any(page.document for page in pages) and not any(page.sheet for page in pages)

    def _problem(self, scan: Scan) -> str:
        if not self._has_codes:
            return _ISSUED_WITHOUT_CODES
        if any(page.sheet for page in scan.pages):
            return ""
        is_blank = all(page.blank for page in scan.pages) and len(scan.pages) > 1
        return _NO_CODES if is_blank or len(scan.pages) > _MOST_WITHOUT_CODES else ""


def why_unplaced(scan: Scan) -> str:
    """Why the scan has no page of this exam, or nothing if it has one."""
    if any(page.sheet and not page.foreign for page in scan.pages):
        return ""
    if any(page.foreign for page in scan.pages):
        return "its page codes are of another exam, or of another issue of this one."
    return scan.pages[0].problem or _NO_CODES


def _kept(folder: Path, job: _Job) -> list[ReadPage]:
    """The pages as they were read before, or none if anything of them is missing or damaged."""
    try:
        pages = msgspec.json.decode((folder / f"{job.stem}.json").read_bytes(), type=list[ReadPage])
    except (OSError, ValueError, msgspec.DecodeError):
        return []
    whole = all((folder / picture).is_file() for page in pages for picture in page.pictures)
    return pages if whole else []


def _read(folder: Path, issued_at: int, job: _Job) -> list[ReadPage]:
    from threadpoolctl import threadpool_limits

    from qbank.scans.read_page import read_pages

    record = _record(folder.resolve(), issued_at)
    # The reader's matrices are small, and threads that wait on them treble the time of a page.
    with threadpool_limits(1):
        pages = read_pages(record, job.path, job.position, folder, job.stem)
    write_atomically(folder / f"{job.stem}.json", msgspec.json.encode(pages))
    return pages


@lru_cache(maxsize=1)
def _record(folder: Path, issued_at: int) -> Record:
    """Each worker loads the record once, as it is too large to send with every page."""
    return load_record(folder)


def _account(scan: Scan) -> Account:
    def fate(page: ReadPage) -> str:
        if page.sheet:
            return "of another exam" if page.foreign else "placed"
        return "blank" if page.blank else "without codes"

    fates = ", ".join(f"{n:,} {what}" for what, n in Counter(map(fate, scan.pages)).items())
    return Account(scan.file.origin, "scanned", f"{counted(len(scan.pages), 'page')}, {fates}")
