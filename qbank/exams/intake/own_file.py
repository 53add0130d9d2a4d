"""One student's own file: its entries, from two columns of a worksheet or from JSON."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from qbank.exams.intake.entries import DETAILS, Entries, detail_in
from qbank.exams.intake.grid import Grid, tidy
from qbank.exams.intake.headers import WHO, Labels, Role, fold, role_of
from qbank.exams.intake.limits import Unreadable
from qbank.exams.intake.submission import Account, Origin, Submission
from qbank.exams.intake.times import read_times

NO_ANSWERS = (
    "no answers were found in it. A table needs headers such as 'student,1a,1b' (the exam file "
    "can map others); a student's own file needs lines such as '1a: 0.74'."
)


@dataclass
class Reader:
    """Takes a file's entries in order. A second `student:` opens another student's answers."""

    labels: Labels
    students: list[Entries] = field(default_factory=lambda: [Entries()])
    unused: list[int] = field(default_factory=list)

    def add(self, key: str, value: str) -> bool:
        entries, role = self.students[-1], role_of(key)
        if role and role in DETAILS:
            if role in WHO and entries.typed and fold(entries.value(role)) not in ("", fold(value)):
                self.students.append(entries := Entries())
            if value:
                entries.details.append((role, key, value))
        elif found := self.labels.opening(key):
            entries.typed.append((self.labels.exactly(key) or found[0], value))
        else:
            return False
        return True

    def result(
        self, origin: Origin, read: int, unread: tuple[str, ...] = (), **skipped: Iterable[int]
    ) -> "Result":
        if not any(label in self.labels.known for one in self.students for label, _ in one.typed):
            first = self.students[0].submission(origin, self.labels, None)
            # A file that says whose it is, and holds nothing else at all, is a blank paper.
            if self.students[0].typed or self.unused or unread or not (first.ids or first.sheet):
                raise NoAnswers(replace(first, strays={}))
        stamps = [one.value(Role.TIME) for one in self.students]
        times = read_times(stamps)
        submissions = [
            one.submission(origin, self.labels, time)
            for one, time in zip(self.students, times, strict=True)
        ]
        rows = {why: tuple(numbers) for why, numbers in skipped.items()}
        rows["neither a detail nor an answer"] = tuple(self.unused)
        return submissions, Account(
            origin,
            "read",
            submissions=len(submissions),
            rows_read=read - len(self.unused),
            rows_skipped={why: numbers for why, numbers in rows.items() if numbers},
            unused_columns=unread,
            notes=tuple(
                f"the time '{stamp}' could not be read, so it counts as undated"
                for stamp, time in zip(stamps, times, strict=True)
                if stamp and not time
            ),
        )


Result = tuple[list[Submission], Account]


class NoAnswers(Unreadable):
    """`whose` holds any details that the file does give."""

    def __init__(self, whose: Submission) -> None:
        super().__init__(NO_ANSWERS)
        self.whose = whose


def read_pairs(grid: Grid, labels: Labels, origin: Origin) -> Result:
    """Labels down one column and answers beside them, or under a header `answer`."""
    reader = Reader(labels)
    answer_column = None
    for row in grid.rows:
        key, *values = row.filled()
        roles = [role_of(cell) for cell in row.cells]
        if role_of(key) is Role.PART and Role.ANSWER in roles:
            answer_column = roles.index(Role.ANSWER)
        if labels.opening(key) and not role_of(key):
            values = values if answer_column is None else [row.cell(answer_column)]
            if len(values) > 1 and not key.isdigit() and labels.exactly(key) in labels.known:
                raise Unreadable(
                    f"row {row.number} has several cells beside '{key}'. Head the columns 'part' "
                    "and 'answer', or give each student a row under 'student,1a,1b'."
                )
        if detail := detail_in(row):
            reader.add(*detail[1:])
        elif len(values) > 1 or not reader.add(key, "".join(values)):
            reader.unused.append(row.number)
    return reader.result(origin, len(grid.rows), empty=grid.empty_rows)


class _Object(list[tuple[str, object]]):
    """A JSON object that keeps its repeated keys."""


def read_json(text: str, labels: Labels, origin: Origin) -> Result:
    reader = Reader(labels, students=[])
    unused: dict[str, None] = {}
    try:
        # Numbers stay as typed, since their digits bear on the mark.
        whole = json.loads(
            text, object_pairs_hook=_Object, parse_float=str, parse_int=str, parse_constant=str
        )
        for pairs in _by_student(_records(whole)):
            reader.students.append(Entries())
            unused |= {key: None for key, value in pairs if not reader.add(key, value)}
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {error.lineno} is not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise Unreadable("its JSON is nested too deeply.") from error
    reader.students = reader.students or [Entries()]
    return reader.result(origin, len(reader.students), tuple(unused))


def _records(value: object) -> Iterator[_Object]:
    """One student's object, a list of them, or an object of them by ID."""
    if isinstance(value, _Object):
        nested = all(isinstance(inner, list) for _, inner in value)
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
    by_role = {role_of(key): value for key, value in record}
    if isinstance(part := by_role.get(Role.PART), str) and Role.ANSWER in by_role:
        yield from ((key, _typed(value)) for key, value in record if role_of(key) in DETAILS)
        yield _typed(part), _typed(by_role[Role.ANSWER])
        return
    for key, value in record:
        if isinstance(value, list) and role_of(key) in (Role.ANSWER, Role.STUDENT):
            for inner in [value] if isinstance(value, _Object) else value:
                # An answer without a label is given an unknown key, to be listed as not used.
                yield from _pairs(inner) if isinstance(inner, _Object) else [(f"{key} list", "")]
        else:
            yield _typed(key), _typed(value)


def _typed(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_typed, value))
    # JSON can spell half a character, which no file could then hold.
    return "" if value is None else tidy(str(value)).encode(errors="replace").decode()
