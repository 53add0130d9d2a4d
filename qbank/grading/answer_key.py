"""The answers of an issued exam, as they were frozen or have since been corrected."""

from collections.abc import Sequence
from pathlib import Path

from qbank.errors import QbankError, did_you_mean
from qbank.exams.record import Record, load_record
from qbank.exams.sheet import IssuedSheet
from qbank.grading.store import load_journal
from qbank.render.paper.positions import BoxPosition


def as_amended(folder: Path) -> tuple[Record, list[str]]:
    """The record that `grade` marks by, and its amendments in words."""
    issued, amendments = load_record(folder), load_journal(folder).amendments
    return amendments.applied_to(issued), list(amendments.in_words(issued))


def find_sheets(record: Record, wanted: Sequence[str] = ()) -> tuple[IssuedSheet, ...]:
    """The sheets with these student IDs or sheet codes; all of them if none is named."""
    known = {sheet.code: sheet for sheet in record.sheets}
    known |= {copy.owner: copy for copy in record.copies}
    for name in wanted:
        if name not in known:
            raise QbankError(
                f"No sheet of this exam has the student ID or code '{name}'."
                f"{did_you_mean(name, known)}"
            )
    return tuple({known[name].owner: known[name] for name in wanted}.values()) or record.copies


def sheet_key(record: Record, sheet: IssuedSheet) -> dict[str, object]:
    """One of the sheets in `qbank key --json`."""
    questions = [
        {
            "id": question.variant.template.id,
            "given": question.variant.given_json(),
            "parts": [
                {
                    "label": part.label,
                    "name": part.name,
                    "answer": part.answer,
                    "value": part.value,
                    "exact": part.exact,
                    "marks": int(part.marks) if part.marks.denominator == 1 else float(part.marks),
                    "void": part.void,
                }
                | ({"box": _box_json(part.box)} if part.box else {})
                for part in question.issued
            ],
        }
        for question in record.questions(sheet)
    ]
    name = sheet.student.name if sheet.student else ""
    key: dict[str, object] = {"student": sheet.owner, "name": name, "sheet": sheet.code}
    if sheet.pages:
        key["pages"] = sheet.pages.count
        if sheet.pages.id_boxes:
            key["id_boxes"] = [_box_json(box) for box in sheet.pages.id_boxes]
    return key | {"questions": questions}


def _box_json(box: BoxPosition) -> dict[str, object]:
    shown: dict[str, object] = {
        "page": box.page,
        "x": box.x,
        "y": box.y,
        "width": box.width,
        "height": box.height,
    }
    if box.bubbles:
        shown["bubbles"] = [{"text": text, "x": x, "y": y} for text, x, y in box.bubbles]
    if box.continued:
        shown["continued"] = [_box_json(more) for more in box.continued]
    return shown
