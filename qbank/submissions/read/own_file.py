"""One student's own file: its entries, from two columns of a worksheet or from JSON."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from textwrap import shorten

from qbank.submissions.read.dashes import with_signs
from qbank.submissions.read.entries import DETAILS, Entries, detail_in, detail_of, looks_genuine
from qbank.submissions.read.label_line import is_value, label_line
from qbank.submissions.read.titles import is_greeting, is_title
from qbank.submissions.submission import Account, Origin, Submission
from qbank.submissions.times import read_times
from qbank.tables.grid import Grid, Row, tidy
from qbank.tables.headers import IDS, WHO, Labels, Role, fold, role_of
from qbank.tables.limits import UnreadableFile

NO_ANSWERS = (
    "no answers were found in it. A table needs headers such as 'student,1a,1b' (the exam file "
    "can map others); a student's own file needs lines such as '1a: 0.74'."
)
TITLE = "title or greeting"
UNPLACED = "neither a detail nor an answer"


@dataclass
class Reader:
    """Takes a file's entries in order. A second `student:` opens another student's answers."""

    labels: Labels
    students: list[Entries] = field(default_factory=lambda: [Entries()])
    skipped: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The numbers of the lines or rows that gave no entry, by reason."""

    def next_student(self) -> None:
        self.students.append(Entries())

    def add(self, key: str, value: str) -> bool:
        """Take a detail or an answer. False if `key` names neither."""
        entries, role = self.students[-1], role_of(key)
        if role and role in DETAILS:
            differs = role in WHO and fold(entries.value(role)) not in ("", fold(value))
            if differs and entries.typed:
                self.next_student()
            elif differs and value and role not in IDS:  # a paper has one name and one sheet
                self.show(f"{key}: {value}")
            if value:
                self.students[-1].details.append((role, key, value))
        elif found := self.labels.opening(key):
            self.add_answer(self.labels.exactly(key) or found[0], value)
        else:
            return False
        return True

    def add_answer(self, label: str, text: str) -> None:
        self.students[-1].typed.append((label, text))

    def show(self, text: str) -> None:
        """Have a person look at this before the student's grade is final."""
        self.students[-1].unplaced.append(text)

    def leave(
        self, unit: str, number: int, text: str, *, above_answers: bool, above_details: bool
    ) -> None:
        """Account for a line or row that is no entry."""
        if is_greeting(text) or (above_answers and is_title(text, heads_the_file=above_details)):
            self.skipped[TITLE].append(number)
        else:
            self.skipped[UNPLACED].append(number)
            self.show(f"{unit} {number}: {text}")

    def result(self, origin: Origin, rows: int, unused: tuple[str, ...] = ()) -> "Result":
        typed = (label for student in self.students for label, _ in student.typed)
        if self.labels.known.isdisjoint(typed):
            first = self.students[0].submission(origin, self.labels, None)
            has_text = any(student.typed or student.unplaced for student in self.students)
            # A file that says whose it is, and holds nothing else at all, is a blank paper.
            if has_text or not (first.ids or first.sheet):
                # A file of one line is most often a note to the teacher, who should see it.
                lines = [text.partition(": ")[2] for text in first.unplaced]
                says = f" It says: {shorten(lines[0], 200)}" if len(lines) == 1 else ""
                raise NoAnswers(replace(first, strays={}, unplaced=()), NO_ANSWERS + says)
        stamps = [student.value(Role.TIME) for student in self.students]
        times = read_times(stamps)
        submissions = [
            student.submission(origin, self.labels, time)
            for student, time in zip(self.students, times, strict=True)
        ]
        skipped = {why: tuple(numbers) for why, numbers in self.skipped.items() if numbers}
        return submissions, Account(
            origin,
            "read",
            submissions=len(submissions),
            rows_read=rows - sum(map(len, skipped.values())),
            rows_skipped=skipped,
            unused_columns=unused,
            notes=tuple(
                f"the time '{stamp}' could not be read, so it counts as undated"
                for stamp, time in zip(stamps, times, strict=True)
                if stamp and not time
            ),
        )


Result = tuple[list[Submission], Account]


class NoAnswers(UnreadableFile):
    """`whose` holds any details that the file does give."""

    def __init__(self, whose: Submission, reason: str = NO_ANSWERS) -> None:
        super().__init__(reason)
        self.whose = whose


def read_pairs(grid: Grid, labels: Labels, origin: Origin) -> Result:
    """Labels down one column and answers beside them, or under a header `answer`."""
    reader = Reader(labels)
    reader.skipped["empty"] += grid.empty_rows
    first_detail = next((row.number for row in grid.rows if detail_in(row)), 0)
    header = None
    for row in grid.rows:
        key, *values = row.filled()
        if role_of(key) is Role.PART and Role.ANSWER in map(role_of, values):
            header = row
            reader.skipped["header"].append(row.number)
        elif role_of(key) is Role.PART and not reader.students[-1].typed and _is_wording(values):
            reader.skipped["header"].append(row.number)
        elif not _add_row(reader, row, header):
            reader.leave(
                "row",
                row.number,
                ": ".join(cell.removesuffix(":") for cell in row.filled()),
                above_answers=not reader.students[-1].typed,
                above_details=row.number < first_detail,
            )
    headings = header.filled() if header else []
    unused = (cell for cell in headings if role_of(cell) not in (Role.PART, Role.ANSWER))
    return reader.result(origin, len(grid.rows) + len(grid.empty_rows), tuple(unused))


def _is_wording(cells: list[str]) -> bool:
    return all(len(cell) < 30 and not is_value(cell) for cell in cells)


def _add_row(reader: Reader, row: Row, header: Row | None) -> bool:
    """Whether the row was taken as a detail or an answer."""
    labels, typed = reader.labels, reader.students[-1].typed
    key, *values = row.filled()
    if not values and typed and typed[-1][0] in labels.written:
        # An essay may run on into the cells below it.
        detail = detail_of(key)
        if not labels.exactly(key) and not (detail and looks_genuine(detail)):
            return False
    if found := detail_in(row):
        return reader.add(*found[1:])
    opening = label_line(key, labels)
    if not opening or role_of(key):
        return False
    if not values and not labels.exactly(key):
        # The label's own cell holds more, which is an answer or else a prompt.
        (text,) = with_signs([(opening, tidy(opening.text))])
        return bool(opening.mark) and is_value(opening.text) and reader.add(key, text)
    if header:
        column = [role_of(cell) for cell in header.cells].index(Role.ANSWER)
        if column == row.cells.index(key):
            return False
        beyond = enumerate(row.cells[row.cells.index(key) + 1 :], row.cells.index(key) + 1)
        for cell in (cell for at, cell in beyond if cell and not header.cell(at)):
            reader.show(f"row {row.number}: {cell}")
        values = [row.cell(column)]
    if len(values) > 1 and labels.is_lettered(key):
        raise UnreadableFile(
            f"row {row.number} has several cells beside '{key}'. Head the columns 'part' "
            "and 'answer', or give each student a row under 'student,1a,1b'."
        )
    return len(values) <= 1 and reader.add(key, "".join(values))


_NO_KEY = "an item of a list"


class _Object(list[tuple[str, object]]):
    """A JSON object that keeps its repeated keys."""


def read_json(text: str, labels: Labels, origin: Origin) -> Result:
    reader = Reader(labels)
    unused: dict[str, None] = {}
    try:
        # Numbers stay as typed, since their digits bear on the mark.
        whole = json.loads(
            text, object_pairs_hook=_Object, parse_float=str, parse_int=str, parse_constant=str
        )
        for pairs in _by_student(_records(whole)):
            last = reader.students[-1]
            is_a_paper = any(role_of(key) in DETAILS or labels.opening(key) for key, _ in pairs)
            if is_a_paper and (last.details or last.typed):
                reader.next_student()
            for key, value in pairs:
                if not reader.add(key, value):
                    unused[key] = None
                    if value and not is_title(f"{key}: {value}"):
                        reader.show(f"{key}: {value}")
    except json.JSONDecodeError as error:
        raise UnreadableFile(f"line {error.lineno} is not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise UnreadableFile("its JSON is nested too deeply.") from error
    return reader.result(origin, len(reader.students), tuple(unused))


def _records(value: object) -> Iterator[_Object]:
    """One student's object, a list of them, or an object of them by ID."""
    if isinstance(value, _Object):
        nested = all(isinstance(inner, list) for _, inner in value) and any(
            _holds_an_object(inner) for _, inner in value
        )
        if not nested or any(role_of(key) is Role.ANSWER for key, _ in value):
            yield value
            return
        for key, inner in value:
            if isinstance(inner, _Object):
                yield _Object([("student", key), *inner])
            else:
                yield from _records(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _records(inner)
    elif value is not None:
        yield _Object([(_NO_KEY, value)])


def _holds_an_object(value: object) -> bool:
    if isinstance(value, _Object):
        return True
    return isinstance(value, list) and any(map(_holds_an_object, value))


def _by_student(records: Iterable[_Object]) -> Iterable[list[tuple[str, str]]]:
    """Records of one answer each add up, as the rows of a long table do."""
    students: dict[object, list[tuple[str, str]]] = {}
    for at, record in enumerate(records):
        pairs = list(_pairs(record))
        who = tuple(fold(value) for key, value in pairs if role_of(key) in WHO)
        is_one_answer = any(role_of(key) is Role.PART for key, _ in record)
        students.setdefault(who if is_one_answer else at, []).extend(pairs)
    return students.values()


def _pairs(record: _Object) -> Iterator[tuple[str, str]]:
    roles = [role_of(key) for key, _ in record]
    if Role.PART in roles and Role.ANSWER in roles:
        at = roles.index(Role.PART)
        if isinstance(part := record[at][1], str):
            others = [pair for pair in record if pair is not record[at]]
            answers = [(part, value) for key, value in others if role_of(key) is Role.ANSWER]
            rest = [(key, value) for key, value in others if role_of(key) is not Role.ANSWER]
            record = _Object(rest + answers)
    for key, value in record:
        if isinstance(value, list) and role_of(key) in (Role.ANSWER, Role.STUDENT):
            for inner in [value] if isinstance(value, _Object) else value:
                if isinstance(inner, _Object):
                    yield from _pairs(inner)
                else:
                    yield _NO_KEY, _typed(inner)
        else:
            yield _typed(key), _typed(value)


def _typed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_typed, value))
    # JSON can spell half a character, which no file could then hold.
    return "" if value is None else tidy(str(value)).encode(errors="replace").decode()
