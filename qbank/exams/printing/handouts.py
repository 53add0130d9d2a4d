"""Every file of an issued exam, each made from the record alone and written only once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from qbank.exams.printing.fragments import sealed_page
from qbank.exams.printing.large_print import LARGE_COPY, in_large_print, large_copy
from qbank.exams.printing.paper import heading_of, printed_sheet
from qbank.exams.record import INSTRUCTOR, SOLUTIONS, STUDENTS, Blueprint, Record
from qbank.exams.roster import file_stems
from qbank.exams.sets import who_has_which
from qbank.exams.sheet import IssuedSheet
from qbank.files import write_atomically
from qbank.render.html.sheets import answer_page, key_page, solutions_page
from qbank.render.paper.page_codes import exam_number
from qbank.render.paper.paper import Heading, KeyLine, Sheet
from qbank.render.paper.wording import fill
from qbank.render.pdf.compiler import check_fonts
from qbank.render.pdf.documents import key_pdf, print_pdf, scannable_pdf, sheet_pdf, solutions_pdf
from qbank.render.pdf.scannable import first_printings
from qbank.render.terminal.plain import to_plain
from qbank.tables.csv_out import guarded, to_csv
from qbank.workers import Progress, Workers

EXAM_AS_ISSUED = Path(INSTRUCTOR, "exam-as-issued.toml")
SHEETS_A_PRINT_FILE = 500
_PRINT_FILES = "print*.pdf"


@dataclass(frozen=True)
class Format:
    """A format in which sheets can be issued. Its name is its files' suffix."""

    sheet: Callable[[Heading, Sheet], bytes | str]
    solutions: Callable[[Heading, Sheet], bytes | str]
    key_as: str = "html"
    solutions_as: str = "html"
    """The formats of the marking key and of the worked solutions that come with its sheets."""


def sheet_docx(heading: Heading, sheet: Sheet) -> bytes:
    from qbank.render.word import sheets  # The other formats need none of it.

    return sheets.sheet_docx(heading, sheet)


def solutions_docx(heading: Heading, sheet: Sheet) -> bytes:
    from qbank.render.word import sheets

    return sheets.solutions_docx(heading, sheet)


FORMATS = {
    # Solutions take four times as long to typeset as sheets, so PDFs of them are on request.
    "pdf": Format(sheet_pdf, solutions_pdf, key_as="pdf"),
    "html": Format(answer_page, solutions_page),
    "docx": Format(sheet_docx, solutions_docx, solutions_as="docx"),
}
KEYS: dict[str, Callable[[Heading, Iterable[KeyLine]], bytes | str]] = {
    "pdf": key_pdf,
    "html": key_page,
}


class _OwnFile(NamedTuple):
    path: Path
    render: Callable[[Heading, Sheet], bytes | str]
    is_large_copy: bool = False


class Handouts:
    """The files of an issue, by their paths from the exam's folder. New ones wait in `drafts`."""

    def __init__(self, record: Record, folder: Path, drafts: Path) -> None:
        self.record, self.folder, self.drafts = record, folder, drafts
        self.heading = heading_of(record.exam, record.logo)
        self.stems = file_stems(sheet.owner for sheet in record.sheets)
        self.own = [(sheet, list(self._own_files(sheet))) for sheet in record.sheets]
        self.shared = dict(self._shared_files())
        self.without_codes: list[Path] = []
        """The restored PDFs that `draft` could not give their page codes."""

    def paths(self) -> list[Path]:
        return [*(file.path for _, files in self.own for file in files), *self.shared]

    def draft(self, wanted: set[Path], progress: Progress, workers: Workers) -> Record:
        """Write the wanted files. The record that is returned says where the PDFs' boxes are."""
        jobs = [
            (sheet, [file for file in files if file.path in wanted]) for sheet, files in self.own
        ]
        jobs = [(sheet, files) for sheet, files in jobs if files]
        if "pdf" in (*self.record.formats, *self.record.solutions):
            students = [sheet.student for sheet, _ in jobs if sheet.student]
            check_fonts(text for student in students for text in (student.name, student.id))
        number = _exam_number(self.record.blueprint)
        write = partial(_write_own, self.record.blueprint, self.heading, number, self.drafts)
        printed = {}
        moved: dict[Path, IssuedSheet] = {}
        for done, (sheet, paths) in enumerate(workers.map(write, jobs), 1):
            printed[sheet.code] = sheet
            moved |= dict.fromkeys(paths, sheet)
            progress("Making sheets", done, len(jobs))
        workers.close()  # Idle workers would hold half the memory while the class's files are made.
        self.without_codes = self._from_print_files(moved)
        self._draft_shared([path for path in self.shared if path in wanted], progress)
        sheets = tuple(printed.get(sheet.code, sheet) for sheet in self.record.sheets)
        return replace(self.record, sheets=sheets)

    def _draft_shared(self, paths: Sequence[Path], progress: Progress) -> None:
        """Write the class's files. A thread joins a print file while the key is typeset."""
        first = [path for path in paths if path.match(_PRINT_FILES)][:1]
        makers = {path: self.shared[path] for path in paths if path not in first}
        with ThreadPoolExecutor(1) as thread:
            makers |= {path: thread.submit(self.shared[path]).result for path in first}
            for done, (path, make) in enumerate(makers.items()):
                progress("Making the class's files", done, len(paths))
                write_atomically(self.drafts / path, make())

    def _from_print_files(self, moved: Mapping[Path, IssuedSheet]) -> list[Path]:
        """Draft these sheets' PDFs from their first printing. Returns those not found there."""
        copies = [path for path in moved if path.name.endswith(LARGE_COPY)]
        paths = {sheet.code: path for path, sheet in moved.items() if path not in copies}
        wanted = {sheet.code: sheet.pages for sheet in moved.values() if sheet.pages}
        for file in (self.folder / path for path in self.shared if path.match(_PRINT_FILES)):
            if paths and file.is_file():
                for code, pdf in first_printings(file, wanted, self.heading.paper):
                    if code in paths:
                        write_atomically(self.drafts / paths.pop(code), pdf)
        return [*paths.values(), *copies]

    def _own_files(self, sheet: IssuedSheet) -> Iterator[_OwnFile]:
        stem = self.stems[sheet.owner]
        yield _OwnFile(Path(STUDENTS, f"{stem}.txt"), answer_file)
        for name in self.record.formats:
            yield _OwnFile(Path(STUDENTS, f"{stem}.{name}"), FORMATS[name].sheet)
        if sheet.large_print == "copy":
            yield _OwnFile(Path(STUDENTS, stem + LARGE_COPY), sheet_pdf, is_large_copy=True)
        for name in self.record.solutions:
            yield _OwnFile(SOLUTIONS / f"{stem}.{name}", FORMATS[name].solutions)

    def _shared_files(self) -> Iterator[tuple[Path, Callable[[], bytes | str]]]:
        """The class's files and their makers. Late students get their own, so none changes."""
        for batch, group in groupby(self.record.copies, key=lambda sheet: sheet.batch):
            sheets = list(group)
            late = f"-late-{batch - 1}" if batch > 1 else ""
            if "pdf" in self.record.formats:
                starts = range(0, len(sheets), SHEETS_A_PRINT_FILE)
                for number, start in enumerate(starts, 1):
                    part = f"-{number}-of-{len(starts)}" if len(starts) > 1 else ""
                    some = sheets[start : start + SHEETS_A_PRINT_FILE]
                    yield Path(f"print{late}{part}.pdf"), partial(self._print_file, some)
            keyed = sheets
            if self.record.by_set:
                yield Path(INSTRUCTOR, f"sets{late}.csv"), partial(who_has_which, sheets)
                keyed = [] if late else list(self.record.sheets)
            for name in dict.fromkeys(FORMATS[name].key_as for name in self.record.formats):
                if keyed:
                    key = partial(KEYS[name], self.heading, map(self._key_line, keyed))
                    yield Path(INSTRUCTOR, f"key{late}.{name}"), key
            yield Path(INSTRUCTOR, f"class-answers{late}.csv"), partial(self._class_table, sheets)
        yield EXAM_AS_ISSUED, lambda: self.record.exam_text

    def _print_file(self, sheets: Sequence[IssuedSheet]) -> bytes:
        owners = (sheet.code if self.record.by_set else sheet.owner for sheet in sheets)
        paths = (Path(STUDENTS, f"{self.stems[owner]}.pdf") for owner in owners)
        return print_pdf(
            self.drafts / path if (self.drafts / path).exists() else self.folder / path
            for path in paths
        )

    def _key_line(self, sheet: IssuedSheet) -> KeyLine:
        answers = tuple((part.label, part.answer) for part in sheet.parts)
        student, name = (sheet.student.id, sheet.student.name) if sheet.student else ("", "")
        return KeyLine(student, name, sheet.code, answers)

    def _class_table(self, sheets: Sequence[IssuedSheet]) -> bytes:
        return class_table(sheets, self.record.labels(sheets))


def _exam_number(plan: Blueprint) -> str:
    ids = sorted(id for slot in plan.slots for id in slot.pool)
    return exam_number("\n".join([plan.seed, plan.exam.title, *ids]).encode(errors="replace"))


def _write_own(
    blueprint: Blueprint,
    heading: Heading,
    number: str,
    drafts: Path,
    job: tuple[IssuedSheet, list[_OwnFile]],
) -> tuple[IssuedSheet, list[Path]]:
    """Write one sheet's files. Returns it with its boxes' positions, and any PDFs that differ."""
    issued, files = job
    sheet, moved = printed_sheet(blueprint, issued), []
    for file in files:
        content: bytes | str
        if file.render is sheet_pdf:
            typeset = large_copy if file.is_large_copy else _own_pdf
            content, issued, has_moved = typeset(heading, sheet, issued, number)
            if has_moved:
                moved.append(file.path)
        elif file.render is solutions_page:
            questions = blueprint.questions(issued.questions)
            content = sealed_page(solutions_page(heading, sheet), questions)
        else:
            content = file.render(heading, sheet)
        write_atomically(drafts / file.path, content)
    return issued, moved


def _own_pdf(
    heading: Heading, sheet: Sheet, issued: IssuedSheet, number: str
) -> tuple[bytes, IssuedSheet, bool]:
    """A sheet's PDF, the sheet with its boxes' positions, and whether they moved since issue."""
    if issued.large_print == "own":
        heading = in_large_print(heading)
    if heading.layout == "questions":
        return sheet_pdf(heading, sheet), issued, False
    if issued.pages is None:
        pdf, positions = scannable_pdf(heading, sheet, number)
        return pdf, issued.placed(*positions), False
    pdf, positions = scannable_pdf(heading, sheet, issued.pages.exam)
    if positions != (issued.pages, issued.boxes):
        # Another version of qbank, or other fonts, moved the boxes. Copies of the first printing
        # may exist, so this one goes without codes rather than be read in the wrong places.
        return sheet_pdf(heading, sheet), issued, True
    return pdf, issued, False


def answer_file(heading: Heading, sheet: Sheet) -> str:
    """The blank text file into which a student types answers."""
    words = heading.wording
    lines = [f"student: {sheet.student}", f"sheet: {sheet.code}"]
    for problem in sheet.problems:
        number = fill(words.question, number=problem.name)
        lines += ["", _comment(f"{number}. {problem.title}")]
        for item in problem.parts:
            how = item.part.kind.how_typed(words, item.part.rules)
            lines.append(_answer_line(item.label, to_plain(item.part.prompt) or words.answer, how))
    return "\n".join(lines) + "\n"


@lru_cache(maxsize=1024)
def _answer_line(label: str, prompt: str, how: str) -> str:
    return _comment(f"{prompt} ({how})" if how else prompt) + f"\n{label}: "


def _comment(text: str) -> str:
    return "# " + " ".join(text.split())


def class_table(sheets: Sequence[IssuedSheet], labels: Sequence[str]) -> bytes:
    """A blank CSV table for the class's answers.

    The codes tie the typed answers to this issue of the exam. The names show that it is a class
    list, in which an empty row is an absence.
    """
    if sheets[0].student is None:
        header, whose = ["sheet", "name"], [[sheet.code, ""] for sheet in sheets]
    else:
        header, whose = ["student", "sheet", "name"], [_whose(sheet) for sheet in sheets]
    return to_csv([[*header, *labels], *([*cells, *[""] * len(labels)] for cells in whose)])


def _whose(sheet: IssuedSheet) -> list[str]:
    # An ID that a spreadsheet would run as a formula is left out, since the code is enough.
    student = sheet.owner if guarded(sheet.owner) == sheet.owner else ""
    return [student, sheet.code, sheet.student.name if sheet.student else ""]
