"""A Moodle assignment's zip of feedback files, and its grading worksheet filled in with marks."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path

from qbank.delivery.channel import AddressBook
from qbank.delivery.parcels import Parcel
from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.grading.results import StudentResult
from qbank.submissions.lms.moodle_worksheet import read_worksheet
from qbank.submissions.match.directory import Directory
from qbank.submissions.submission import Participant
from qbank.tables.archive import read_bytes, require
from qbank.tables.csv_out import guarded, printed
from qbank.tables.grid import Row
from qbank.tables.headers import IDS, fold, role_of, words
from qbank.tables.limits import UnreadableFile

_DOWNLOAD = (
    "In the assignment, turn on 'Offline grading worksheet' and 'Feedback files', then choose "
    "'Download grading worksheet'."
)


class Worksheet:
    def __init__(self, path: Path) -> None:
        require(path)
        try:
            worksheet = read_worksheet(read_bytes(path))
        except UnreadableFile as error:
            raise QbankError(f"{path}: {error}") from error
        if worksheet is None:
            raise QbankError(f"{path}: this is not a Moodle grading worksheet. {_DOWNLOAD}")
        self._path, self._header, self._rows = path, worksheet.header, worksheet.rows
        self._maximum_column, self.participants = worksheet.maximum_column, worksheet.participants

    def newer_than(self, graded: Sequence[Participant]) -> set[str]:
        """The participants who have an upload, or an extension, that no graded worksheet had."""

        def facts(row: Participant) -> tuple[object, ...]:
            return row.number, row.handed_in and row.handed_in.day_first, row.extension

        submitted = (row for row in self.participants() if row.handed_in and not row.unfinished)
        seen = set(map(facts, graded))
        return {row.number for row in submitted if facts(row) not in seen}

    def addresses(self, roster: Sequence[Student]) -> AddressBook:
        people, claims = Directory(roster), dict[str, list[str]]()
        names = Counter(fold(row.cell(1)) for row in self._rows.values())
        for number, row in self._rows.items():
            ids = self._ids(row)
            fitting = {who for id in ids for who in people.exactly(id)}
            if not fitting and names[fold(row.cell(1))] == 1:
                named = people.named(row.cell(1))
                if len(named) == 1 and not _has_another_email(people.students[min(named)], ids):
                    fitting = named
            for who in fitting:
                claims.setdefault(who, []).append(number)
        book = AddressBook()
        for student in roster:
            numbers = claims.get(student.id, [])
            if len(numbers) == 1:
                book.found[student.id] = numbers[0]
            else:
                book.problems[student.id] = f"{len(numbers) or 'no'} rows of the worksheet fit them"
        return book.without_shared()

    def _ids(self, row: Row) -> list[str]:
        """The row's emails and IDs. They follow the name; later cells hold what students typed."""
        last = self._maximum_column or 4
        pairs = zip(self._header.cells[2:last], row.cells[2:last], strict=False)
        return [
            cell for heading, cell in pairs if cell and ("@" in cell or role_of(heading) in IDS)
        ]

    def participant(self, number: str) -> str:
        """The row's identifier and name."""
        return ", ".join(self._rows[number].cells[:2])

    @property
    def maximum(self) -> Fraction:
        return Fraction(self._maximum_as_written()[1].replace(",", "."))

    def _maximum_as_written(self) -> tuple[int, str]:
        at = self._maximum_column
        if at is None:
            raise QbankError(
                f"{self._path}: it has no maximum grade. Set the assignment's grade type to "
                "'Point', and download the worksheet again."
            )
        return at, next(iter(self._rows.values())).cell(at)

    def feedback_zip(self, parcels: Sequence[Parcel], book: AddressBook) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for parcel in parcels:
                number = book.found[parcel.student.id]
                # Moodle splits the folder's name at underscores, and goes by the number alone.
                name = " ".join(words(self._rows[number].cell(1))).title()[:40].strip() or "Student"
                for file, path in parcel.files.items():
                    member = zipfile.ZipInfo(f"{name}_{number}_assignsubmission_file/{file}")
                    member.external_attr = 0o644 << 16
                    archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED)
        return content.getvalue()

    def scaled(self, result: StudentResult) -> str:
        """The student's grade out of the assignment's maximum."""
        return printed(max(result.score, Fraction(0)) / (result.max or 1) * self.maximum)

    def grade(self, number: str) -> str:
        """The grade that Moodle has, written as `scaled` writes one. Empty if it has none."""
        cell = self._rows[number].cell(self._maximum_as_written()[0] - 1)
        return printed(Fraction(cell.replace(",", "."))) if cell else ""

    def with_grades(self, grades: Mapping[str, str]) -> bytes:
        """The worksheet, with these grades by participant number."""
        at, written = self._maximum_as_written()
        rows = {number: list(row.cells) for number, row in self._rows.items()}
        for number, grade in grades.items():
            rows[number][at - 1] = grade.replace(".", ",") if "," in written else grade
        text = io.StringIO()
        # Moodle takes the last column back as the teacher's comments, so it must stay as it is.
        csv.writer(text).writerows(
            [*(cell if cell == "-" else guarded(cell) for cell in row[:-1]), row[-1]]
            for row in (self._header.cells, *rows.values())
        )
        return text.getvalue().encode("utf-8-sig", errors="replace")


def _has_another_email(student: Student, ids: Sequence[str]) -> bool:
    """Whether both have emails. Since they did not match, the row may be a namesake's."""
    theirs = (student.id, *student.columns.values())
    return any("@" in id for id in ids) and any("@" in text for text in theirs)
