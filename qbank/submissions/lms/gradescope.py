"""Gradescope.

An export's `submission_metadata.yml` says who handed in each numbered file or folder, and when.
An online assignment's table has `Question 1.2 Response` and `Question 1.2 Submitted At` for each
question. A question with several boxes has them in one cell: `{"0"=>"0.7", "1"=>"0.8"}`.
"""

import json
import re
from contextlib import suppress
from dataclasses import replace

from qbank.submissions.lms.system import Lms, Table, Upload, export_layout, with_cells
from qbank.submissions.times import on_one_clock, read_times
from qbank.tables import limits
from qbank.tables.archive import File
from qbank.tables.grid import Grid, text_of
from qbank.tables.headers import Labels, Role
from qbank.tables.layout import ColumnMap
from qbank.tables.limits import UnreadableFile, check_limit

_RESPONSE = re.compile(r"Question (\d{1,3})(?:\.(\d{1,3}))? Response", re.IGNORECASE)
_SUBMITTED = re.compile(r"Question [\d.]+ Submitted At", re.IGNORECASE)
_ARROW = re.compile(r'(?<=[{ ,])("\d+") ?=> ?')


def _manifest(file: File) -> dict[str, Upload] | None:
    if file.trail[-1] != "submission_metadata.yml":
        return None
    import yaml

    check_limit(len(file.raw), limits.MAX_MANIFEST_BYTES, "bytes")
    uploads = {}
    try:
        # This loader builds nothing but lists, mappings and text, so IDs keep their zeros.
        for name, entry in yaml.load(text_of(file.raw), yaml.BaseLoader).items():
            # A group's file names nobody: each sheet is one student's.
            if len(people := entry.get(":submitters") or []) == 1:
                logins = (people[0].get(key, "") for key in (":sid", ":email", ":name"))
                time = entry.get(":created_at", "")
                uploads[name] = Upload(tuple(filter(None, map(str.strip, logins))), time.strip())
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, RecursionError) as error:
        raise UnreadableFile("it is not as Gradescope writes it. Export it again.") from error
    return uploads


def _table(grid: Grid, labels: Labels, column_map: ColumnMap) -> Table | None:
    header, *rows = grid.rows
    responses = {at: m for at, cell in enumerate(header.cells) if (m := _RESPONSE.fullmatch(cell))}
    stamps = [at for at, cell in enumerate(header.cells) if _SUBMITTED.fullmatch(cell)]
    if not (responses and stamps):
        return None
    layout = export_layout(header, labels, column_map)
    parts, questions = dict(layout.mapped), {}
    for at in sorted(responses.keys() - parts.keys() - layout.ignored - layout.roles.keys()):
        number, place = responses[at].groups()
        own_parts = labels.by_question.get(number, [])
        if not place:
            questions[at] = number
        else:
            parts[at] = (
                own_parts[int(place) - 1]
                if 0 < int(place) <= len(own_parts)
                else f"{number}.{place}"
            )

    # A paper was handed in when the last of its answers was.
    read = read_times([row.cell(at) for row in rows for at in stamps])
    moments = {time.text: on_one_clock(time.day_first) for time in read if time}
    for position, row in enumerate(rows):
        cells = {at: _boxes(row.cell(at), numbered=at in questions) for at in responses}
        times = (text for text in map(row.cell, stamps) if text in moments)
        cells[stamps[0]] = max(times, key=moments.__getitem__, default=row.cell(stamps[0]))
        rows[position] = with_cells(row, cells)
    roles = layout.roles | {stamps[0]: Role.TIME}
    layout = replace(layout, roles=roles, labels=parts, questions=questions)
    return replace(grid, rows=(header, *rows)), layout


def _boxes(cell: str, *, numbered: bool) -> str:
    """The cell's one box, or its several as numbered parts. Anything else is left as it is."""
    if cell.startswith('{"'):
        with suppress(ValueError, TypeError, RecursionError):
            boxes = {
                int(key) + 1: value if isinstance(value, str) else ", ".join(value)
                for key, value in json.loads(_ARROW.sub(r"\1:", cell)).items()
            }
            if list(boxes) == [1]:
                return boxes[1].strip()
            if numbered:
                return "; ".join(f"part {place}: {text}" for place, text in boxes.items())
    return cell


GRADESCOPE = Lms("Gradescope", manifest=_manifest, table=_table)
