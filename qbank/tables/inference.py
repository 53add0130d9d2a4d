"""The columns of an answer table that its headings leave unexplained, known by their cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from qbank.tables.contents import Column, Known, is_email, is_moment, is_prose
from qbank.tables.grid import Row
from qbank.tables.headers import IDS, NAMES, Labels, Role, fold, words
from qbank.tables.layout import Layout
from qbank.tables.limits import UnreadableFile

_NUMBERED = re.compile(r"(\D{0,40}?)(\d{1,3}(?:\(?[a-z]\)?(?![^\W_]))?)(\D{0,40})")
_NO_ANSWER = re.compile(r"(?i)right|correct|score|mark|point|grade|feedback|comment|working")
_SHORT_ID = 4  # digits, under which an ID may as well be a row's number or a mark

Series = dict[str, Column]
"""Columns whose headings differ only in a number or label, by that number or label."""


def completed(layout: Layout, rows: Sequence[Row], labels: Labels, known: Known) -> Layout:
    """The layout, with what the `rows` under its header show."""
    columns = Column.all_under(layout.header, rows)
    layout = _with_times(layout, columns)
    if not (layout.is_long or layout.questions or layout.canvas_id is not None):
        layout = _with_numbered_answers(layout, columns, labels)
    return _with_people(layout, columns, known)


def _free(layout: Layout, columns: Sequence[Column]) -> list[Column]:
    taken = {*layout.roles, *layout.labels, *layout.questions, *layout.ignored, layout.canvas_id}
    return [column for column in columns if column.at not in taken]


def _with_times(layout: Layout, columns: Sequence[Column]) -> Layout:
    """An export has an attempt's start and end side by side. A form opens with its one time."""
    free = {column.at for column in _free(layout, columns)}
    timed = [at for at in sorted(free) if columns[at].mostly(is_moment)]
    roles = dict(layout.roles)
    if ends := layout.columns(Role.TIME):
        if ends[0] - 1 in timed:
            roles[ends[0] - 1] = Role.STARTED
        return replace(layout, roles=roles)
    if not timed:
        return layout
    at, opening = timed[0], layout.header.cells.index(layout.header.filled()[0])
    # Where every attempt is still open, the column of their ends is empty.
    if at + 1 in timed or (at != opening and at + 1 in free and not columns[at + 1].cells):
        start, end = sorted((at, at + 1), key=lambda each: -len(columns[each].cells))
        roles |= {start: Role.STARTED, end: Role.TIME}
        if at == opening + 1 and fold(layout.header.cell(opening)) == "id":
            # Microsoft Forms numbers its responses, and the number may be some student's ID.
            roles.pop(opening, None)
            return replace(layout, roles=roles, ignored=layout.ignored | {opening})
    elif at == opening:
        roles[at] = Role.TIME
    else:
        note = (
            f"the times under '{columns[at].heading}' are not used. If they say when each row "
            'was handed in, map that header to "time" in the exam file'
        )
        return replace(layout, notes=(*layout.notes, note))
    return replace(layout, roles=roles)


def _with_people(layout: Layout, columns: Sequence[Column], known: Known) -> Layout:
    free = _free(layout, columns)
    on_roster = [column for column in free if column.mostly(known.is_id)]
    emails = [column for column in free if column.mostly(is_email)]
    # Beside other IDs, an address that is not on the roster may be a parent's or a tutor's.
    emails = [column for column in emails if column in on_roster or not layout.says_whose]
    ids = [column for column in on_roster if column not in emails]
    long_ids = [column for column in ids if not column.mostly(_is_short_number)]
    if long_ids or emails or layout.says_whose:
        ids = long_ids
    else:
        ids = [column for column in ids if column.is_varied or layout.is_long]
        if len({column.cells for column in ids}) > 1:
            raise UnreadableFile(
                f"both '{ids[0].heading}' and '{ids[1].heading}' hold numbers that are students' "
                'IDs. Map the right header to "student" in the exam file.'
            )
    if any(role in IDS for role in layout.roles.values()):
        # A second column of IDs may name a partner or a marker. Only a login outranks the first.
        is_form = bool(layout.columns(Role.TIME))
        has_login = bool(layout.columns(Role.EMAIL) or layout.columns(Role.LOGIN))
        ids, emails = [], emails if is_form and not has_login else []
    found = {column.at: Role.ID for column in ids[:1]}
    found |= {column.at: Role.EMAIL for column in emails[:1]}
    if layout.says_whose:
        return replace(layout, roles=layout.roles | found, inferred=frozenset(found))
    names = [column for column in free if column.at not in found and column.mostly(known.is_name)]
    whole = [column for column in names if column.mostly(lambda cell: " " in cell)]
    if whole or len(names) == 1:
        found[(whole or names)[0].at] = Role.NAME
    else:
        found |= {column.at: role for column, role in zip(names, NAMES[1:], strict=False)}
    return replace(layout, roles=layout.roles | found)


def _is_short_number(text: str) -> bool:
    return text.isdigit() and len(text) < _SHORT_ID


def _with_numbered_answers(layout: Layout, columns: Sequence[Column], labels: Labels) -> Layout:
    """`Antwort 1`, `Antwort 2`..., told from the questions' texts and right answers beside them."""
    if layout.mapped:
        return layout
    every = _series(layout, columns, labels)
    listing_parts = [series for series in every if _lists_parts(series, labels)]
    is_timed = bool(layout.columns(Role.TIME))
    if layout.labels:
        # French Moodle heads each question's text `Question 1`, which looks like a label.
        labelled = [series for series in every if _positions(series) >= layout.labels.keys()]
        shows_texts = labelled and (listing_parts or _holds_texts(labelled[0], labels))
        if not shows_texts or len(every) < 2:
            return layout
    rivals = listing_parts or [series for series in every if not _holds_texts(series, labels)]
    if not rivals:
        return layout
    # Moodle puts each response before its right answer, unless someone has moved the columns.
    is_as_exported = listing_parts and all(next(iter(series)) == "1" for series in rivals)
    answers = _plainest(rivals) or (rivals[0] if is_as_exported else None)
    if answers is None:
        listed = " or ".join(f"'{_first(series).heading}'" for series in rivals)
        raise UnreadableFile(
            f"the students' answers may be under {listed}. Map the others of these headers to "
            '"ignore" in the exam file.'
        )
    if not next(iter(answers)).isdigit():
        found = {column.at: label for label, column in answers.items()}
        return replace(layout, labels=found)
    if not (is_timed or listing_parts):
        return layout  # `Lab 1` and `Lab 2` in a list of students are likelier to hold marks.
    note = f"the answers are taken from '{_first(answers).heading}' and the columns like it"
    questions = {column.at: number for number, column in answers.items()}
    return replace(layout, labels={}, questions=questions, notes=(*layout.notes, note))


def _series(layout: Layout, columns: Sequence[Column], labels: Labels) -> list[Series]:
    """Each series that has a column for every question or for every part, from left to right."""
    found: dict[tuple[str, str], Series] = defaultdict(dict)
    for column in columns:
        numbered = _NUMBERED.fullmatch(column.heading)
        if numbered and column.at not in layout.ignored and column.at not in layout.roles:
            before, number, after = numbered.groups()
            if not _NO_ANSWER.search(before + after):
                found[before, after][re.sub(r"[()]", "", number)] = column
    in_order = {str(number) for number in range(1, len(labels.all) + 1)}
    whole = (set(labels.by_question), in_order, labels.known)
    return [series for series in found.values() if set(series) in whole]


def _first(series: Series) -> Column:
    return next(iter(series.values()))


def _positions(series: Series) -> set[int]:
    return {column.at for column in series.values()}


def _lists_parts(series: Series, labels: Labels) -> bool:
    return any(column.word_for_part for column in _short_answers(series, labels))


def _holds_texts(series: Series, labels: Labels) -> bool:
    short = _short_answers(series, labels)
    return bool(short) and all(column.mostly(is_prose) for column in short)


def _short_answers(series: Series, labels: Labels) -> list[Column]:
    return [
        column
        for number, column in series.items()
        if labels.written.isdisjoint(labels.by_question.get(number, [number]))
    ]


def _plainest(rivals: Sequence[Series]) -> Series | None:
    """The series whose heading the others add to, as `Richtige Antwort` adds to `Antwort`."""
    headings = [set(words(_first(series).heading)) for series in rivals]
    for series, heading in zip(rivals, headings, strict=True):
        if all(heading < other for other in headings if other is not heading):
            return series
    return None
