"""A class's answers in one table: a row a student (wide), or a row an answer (long)."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from qbank.submissions.read.entries import Entries, detail_in
from qbank.submissions.submission import Account, Origin, Submission, Timestamp
from qbank.submissions.times import latest, on_one_clock, read_times
from qbank.tables.contents import Column
from qbank.tables.grid import Grid, Row
from qbank.tables.headers import IDS, NAMES, WHO, Labels, Role, fold
from qbank.tables.layout import Layout, is_title
from qbank.tables.limits import UnreadableFile
from qbank.tables.person import is_not_a_student, repeats

_UNFINISHED = {"inprogress", "overdue", "neversubmitted", "notstarted"}
_MARK = re.compile(r"\d{1,3}([.,]\d{1,2})?|-")
MARKS_NOT_ANSWERS = "it holds marks, not answers. Give it with --marks."
_TOO_LONG = (
    "the row has more cells than the header, so its answers may be under the wrong parts. "
    'Put quotes round any that holds the separator, as in "0,74".'
)


def read_table(
    grid: Grid, layout: Layout, labels: Labels, origin: Origin
) -> tuple[list[Submission], Account]:
    table = _Table(grid, layout, labels, origin)
    found = table.long() if layout.is_long else table.wide()
    submissions = table.handed_in(found)
    if _holds_marks(submissions, labels):
        raise UnreadableFile(MARKS_NOT_ANSWERS)
    account = Account(
        origin,
        "read" if submissions else "empty",
        reason="" if submissions else "it has a header and no answers",
        submissions=len(submissions),
        rows_read=len(table.rows) - len(table.idle),
        rows_skipped={why: tuple(rows) for why, rows in table.skipped.items() if rows},
        unused_columns=table.unused_columns(),
        notes=tuple(table.notes),
    )
    return submissions, account


def _holds_marks(submissions: Sequence[Submission], labels: Labels) -> bool:
    """A table with nothing in it but small numbers under essays is a marker's list."""
    cells = [cell for each in submissions if each.table == "class" for cell in each.answers.items()]
    return any(text != "-" for _, text in cells) and all(
        label in labels.written and _MARK.fullmatch(text) for label, text in cells
    )


def _says_absent(submission: Submission) -> bool:
    """On a very short paper `absent` may be an answer, and anywhere `AB` may be two options."""
    said = submission.answers.values()
    words = {"absent", "ab"} if len(said) >= len(submission.columns) else {"absent"}
    long_enough = bool(said) and max(len(said), len(submission.columns)) > 2
    return long_enough and all(text.lower() in words for text in said)


def _others(layout: Layout) -> str:
    taken = {*layout.labels, *layout.questions, *layout.roles}
    left = [f"'{cell}'" for at, cell in enumerate(layout.header.cells) if cell and at not in taken]
    return f"tried {', '.join(left[:5])}" if left else "it has only answers"


def _part_marker(column: Column) -> re.Pattern[str]:
    """What parts a cell such as `part 1: 0.7; part 2: 0.8`, in the language of this column."""
    before, after = map(re.escape, column.word_for_part or ("part", ""))
    gap = " " if before == "part" else " ?"
    colon = ":" if before == "part" else r"\s?[:：]"
    return re.compile(rf"(?:^|; ?){before}{gap}(\d{{1,3}}){after}{colon}", re.IGNORECASE)


class _Table:
    def __init__(self, grid: Grid, layout: Layout, labels: Labels, origin: Origin) -> None:
        self.layout, self.labels, self.origin = layout, labels, origin
        self.notes = list(layout.notes)
        self.skipped: dict[str, list[int]] = defaultdict(list, empty=list(grid.empty_rows))
        self.rows: list[Row] = []
        self.idle: list[int] = []  # those of `rows` that turn out to be no submission
        answers = {*layout.labels, *layout.questions, *layout.columns(Role.ANSWER)}
        headers = {at for at, row in enumerate(grid.rows) if repeats(row, layout.header)}
        for at, row in enumerate(grid.rows):
            if row.number < layout.header.number or (at + 1 in headers and is_title(grid.rows, at)):
                self.skipped["above the header"].append(row.number)
            elif at in headers:
                self.skipped["header"].append(row.number)
            elif is_not_a_student(row, but=answers):
                self.skipped["not a student"].append(row.number)
            else:
                self.rows.append(row)
        if not layout.says_whose and len(self.rows) > 1:
            raise UnreadableFile(
                f"no column under row {layout.header.number} says whose each row is: none holds "
                f"the roster's IDs, emails or names ({_others(layout)}). Head the column of IDs "
                "'student', or map its header to \"student\" in the exam file."
            )
        # A student's own sheet may give their details above its one row.
        above = (row for row in grid.rows if row.number < layout.header.number)
        self.details = [] if layout.says_whose else list(filter(None, map(detail_in, above)))
        self.who = [(at, role) for at, role in layout.roles.items() if role in WHO]
        self.clock = layout.columns(Role.TIME)[:1] or layout.columns(Role.DATE_OR_CLOCK)
        self.times = self._times()
        self.is_export = layout.is_export or bool(layout.questions) or layout.canvas_id is not None
        self.logins = [at for at, role in self.who if role in (Role.EMAIL, Role.LOGIN)]
        self.used = {layout.canvas_id, *self.clock, *dict(self.who), *layout.columns(Role.STATE)}
        self.used |= {*layout.columns(Role.STARTED), *layout.columns(Role.ATTEMPT)}
        columns = Column.all_under(layout.header, self.rows) if layout.questions else []
        self.markers = {
            at: _part_marker(replace(columns[at], cells=()) if self._is_essay(n) else columns[at])
            for at, n in layout.questions.items()
        }

    def _is_essay(self, number: str) -> bool:
        """Whether the question is one essay, which may itself open with `Step 1:`."""
        parts = self.labels.by_question.get(number, [])
        return len(parts) == 1 and parts[0] in self.labels.written

    def _is_unfinished(self, row: Row) -> bool:
        """An attempt that has a start and no end is open, in whatever words its state is given."""
        started, ended = (
            any(row.cell(at).strip("-") for at in self.layout.columns(role))
            for role in (Role.STARTED, Role.TIME)
        )
        states = (fold(row.cell(at)) for at in self.layout.columns(Role.STATE))
        return (started and not ended) or not _UNFINISHED.isdisjoint(states)

    def _times(self) -> list[Timestamp | None]:
        texts = [" ".join(row.cell(at) for at in self.clock).strip(" -") for row in self.rows]
        google = fold(self.layout.header.filled()[0]) == "timestamp"
        times = read_times(texts, in_order=google)
        unread = [
            (row.number, text)
            for row, text, time in zip(self.rows, texts, times, strict=True)
            if text and not time
        ]
        if unread:
            self.notes.append(
                f"rows whose time could not be read count as undated: {len(unread)}, "
                f"the first being row {unread[0][0]} ('{unread[0][1]}')"
            )
        return times

    def _submission(
        self, row: Row, time: Timestamp | None, typed: list[tuple[str, str]]
    ) -> Submission:
        header, inferred = self.layout.header, self.layout.inferred
        details = [
            (role, header.cell(at), row.cell(at)) for at, role in self.who if at not in inferred
        ]
        origin = Origin(self.origin.file, self.origin.worksheet, (row.number,))
        submission = Entries(details + self.details, typed).submission(origin, self.labels, time)
        for id in filter(None, map(row.cell, sorted(inferred))):
            submission = submission.with_inferred(id)
        if self._is_unfinished(row):
            submission = replace(submission, unfinished=True)
        stamped = any(row.cell(at).strip("-") for at in self.layout.columns(Role.TIME))
        if stamped or self.is_export:
            login = next((row.cell(at) for at in self.logins if row.cell(at)), "")
            submission = replace(submission, table="form", login=login, received=time)
        else:
            on_paper = self.labels.written.difference(submission.answers)
            submission = replace(submission, table="class", on_paper=on_paper)
        if self.layout.canvas_id is not None:
            submission = replace(submission, lms_names=(row.cell(self.layout.canvas_id),))
        if any(row.cells[len(header.cells) :]):
            checksum = "|".join(row.cells)
            return replace(submission, answers={}, strays={}, problem=_TOO_LONG, checksum=checksum)
        return submission

    def wide(self) -> list[Submission]:
        columns, questions = self._answer_columns()
        self.used |= {*columns, *questions}
        covered = {*columns.values()}.union(
            *(self.labels.by_question[n] for n in questions.values())
        )
        present = tuple(label for label in self.labels.all if label in covered)
        if absent := [label for label in self.labels.all if label not in covered]:
            self.notes.append(f"it has no column for {', '.join(absent)}")
        submissions = []
        for row, time in zip(self.rows, self.times, strict=True):
            typed = [(label, row.cell(at)) for at, label in columns.items()]
            for at, number in questions.items():
                typed += self._cloze(number, row.cell(at), self.markers[at])
            blank = "-" if self.layout.questions else ""
            typed = [(label, answer) for label, answer in typed if answer != blank]
            submission = self._submission(row, time, typed)
            submissions.append(replace(submission, columns=present, unseen=frozenset(absent)))
        return submissions

    def handed_in(self, found: Sequence[Submission]) -> list[Submission]:
        """The submissions, less absent students' rows. Any other empty row is a blank paper."""
        # A list that was made before the exam has names, and no form's time beside an empty row.
        class_list = len(found) > 1 and any(role in NAMES for _, role in self.who)
        stamps = self.layout.columns(Role.TIME)
        stamped = {row.number for row in self.rows if any(row.cell(at).strip("-") for at in stamps)}
        kept = []
        for submission in found:
            sat = submission.unfinished or not stamped.isdisjoint(submission.origin.rows)
            nobody = not (submission.ids or submission.name or submission.sheet)
            if _says_absent(submission) and not sat:
                why = "marked absent"
            elif not any(submission.work) and (nobody or (class_list and not sat)):
                why = "no answers"
            else:
                kept.append(submission)
                continue
            self.skipped[why] += submission.origin.rows
            self.idle += submission.origin.rows
        return kept

    def _answer_columns(self) -> tuple[dict[int, str], dict[int, str]]:
        """The columns that hold one part, and those that hold a whole question."""
        responses, questions = self.layout.questions, self.labels.by_question
        one_a_part = len(responses) == len(self.labels.all) > len(questions)
        listed = (self.markers[at].match(row.cell(at)) for row in self.rows for at in responses)
        if one_a_part and not any(listed):
            self.notes.append("it has a response for each part, so they were taken in order")
            in_order = sorted(responses, key=lambda at: int(responses[at]))
            return dict(zip(in_order, self.labels.all, strict=True)) | self.layout.labels, {}
        return self.layout.labels, {at: n for at, n in responses.items() if n in questions}

    def _cloze(self, number: str, cell: str, marker: re.Pattern[str]) -> list[tuple[str, str]]:
        parts = self.labels.by_question[number]
        if not marker.match(cell):
            return [(parts[0] if len(parts) == 1 else number, cell)]
        pieces = marker.split(cell)
        return [
            (parts[at - 1] if 0 < at <= len(parts) else f"{number} part {at}", answer.strip())
            for at, answer in zip(map(int, pieces[1::2]), pieces[2::2], strict=True)
        ]

    def long(self) -> list[Submission]:
        parts, answer = self.layout.columns(Role.PART), self.layout.columns(Role.ANSWER)[0]
        self.used |= {*parts, answer}
        keys = [at for at, role in self.who if role in (*IDS, Role.SHEET)]
        students: dict[tuple[str, ...], dict[str, list[tuple[Row, Timestamp | None]]]] = {}
        label_of: dict[tuple[str, ...], str] = {}
        submissions = []
        for row, time in zip(self._filled_down(), self.times, strict=True):
            if any(row.cells[len(self.layout.header.cells) :]):
                submissions.append(self._submission(row, time, []))
                continue
            written = tuple(row.cell(at) for at in parts)
            if written not in label_of:
                label_of[written] = self._label(written)
            key = tuple(fold(row.cell(at)) for at in keys)
            key = key if any(key) else tuple(fold(row.cell(at)) for at, _ in self.who)
            key += tuple(map(row.cell, self.layout.columns(Role.ATTEMPT)))
            students.setdefault(key, {}).setdefault(label_of[written], []).append((row, time))
        return submissions + [self._gathered(rows, answer) for rows in students.values()]

    def _filled_down(self) -> list[Row]:
        """Merged cells, or a typist, give each student's ID only on the first of their rows."""
        whose = [{at: row.cell(at) for at, _ in self.who if row.cell(at)} for row in self.rows]
        written = [tuple(cells.values()) for cells in whose if cells]
        if len(set(written)) < len(written) or len(written) == len(whose):
            return self.rows
        position = {label: at for at, label in enumerate(self.labels.all)}
        parts, rows, last = self.layout.columns(Role.PART), [], -1
        above: dict[int, str] = {}
        for row, cells in zip(self.rows, whose, strict=True):
            at = position.get(self._label(tuple(map(row.cell, parts))), last)
            # Where the labels start again, so has another student, who gave no ID.
            above, last = cells or (above if at > last else {}), at
            filled = (above.get(column, cell) for column, cell in enumerate(row.cells))
            rows.append(Row(row.number, tuple(filled)))
        self.notes.append("a row with no ID continues the student above it")
        return rows

    def _label(self, cells: tuple[str, ...]) -> str:
        """The label in one cell, or in two: the question's number and the part's letter."""
        texts = ("".join(cells), "".join(reversed(cells)), *cells)
        found = [self.labels.exactly(text) for text in texts]
        found += [opening[0] for cell in cells if (opening := self.labels.opening(cell))]
        lettered = found[0] and not found[0].isdigit()
        known = (label for label in found[: 1 if lettered else None] if label in self.labels.known)
        return next(known, None) or " ".join(cells).strip() or "no label"

    def _gathered(
        self, by_label: dict[str, list[tuple[Row, Timestamp | None]]], answer: int
    ) -> Submission:
        typed = []
        for label, rows in by_label.items():
            answers = [row.cell(answer) for row, _ in rows]
            if len(set(answers)) > 1:
                tries = [
                    self._submission(row, time, [(label, text)])
                    for (row, time), text in zip(rows, answers, strict=True)
                ]
                if last := latest(tries):
                    answers = [answers[tries.index(last)]]
                    self.notes.append(f"row {last.origin.rows[0]} replaces an earlier {label}")
            typed += [(label, text) for text in answers]
        rows = [pair for pairs in by_label.values() for pair in pairs]
        times = (time for _, time in rows if time)
        time = max(
            times, key=lambda stamp: (on_one_clock(stamp.day_first), stamp.text), default=None
        )
        fullest = max((row for row, _ in rows), key=lambda row: [row.cell(a) for a, _ in self.who])
        numbers = tuple(sorted(row.number for row, _ in rows))
        return replace(
            self._submission(fullest, time, typed), origin=replace(self.origin, rows=numbers)
        )

    def unused_columns(self) -> tuple[str, ...]:
        return tuple(
            heading or f"column {at + 1}"
            for at, heading in enumerate(self.layout.header.cells)
            if at not in self.used and (heading or any(row.cell(at) for row in self.rows))
        )
