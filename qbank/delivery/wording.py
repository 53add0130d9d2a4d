"""The subject and text that go with a student's files."""

import re
from dataclasses import dataclass

from qbank.delivery.parcels import Consignment, Parcel
from qbank.errors import QbankError, printable, single_line
from qbank.exams.roster import Student
from qbank.tables.csv_out import printed

_FIELD = re.compile(r"\{(\w+)\}")
_SUBJECTS = {"sheets": "{title}: your sheet", "feedback": "{title}: your feedback"}
_MESSAGES = {
    "sheets": "Dear {name},\n\nYour sheet for {title} is attached, with a blank answer file.",
    "feedback": (
        "Dear {name},\n\nYour mark for {title} is {score} out of {max}. The attached feedback "
        "gives the reasons, and worked solutions."
    ),
}
_REPLACES = "This replaces what you were sent earlier."


@dataclass(frozen=True)
class Letter:
    subject: str
    text: str


class LetterTemplate:
    def __init__(self, consignment: Consignment, subject: str = "", message: str = "") -> None:
        self._title = consignment.title
        self._subject = subject or _SUBJECTS[consignment.what]
        self._message = message or _MESSAGES[consignment.what]
        known = ["name", "student", "title"]
        known += ["score", "max"] if consignment.what == "feedback" else []
        for field in _FIELD.findall(self._subject + self._message):
            if field not in known:
                fields = ", ".join(f"{{{name}}}" for name in known)
                raise QbankError(f"The wording has {{{field}}}. It may have only {fields}.")

    def letter(self, parcel: Parcel, *, replaces: bool = False) -> Letter:
        student = parcel.student
        values = {"name": _spoken_name(student), "student": student.id, "title": self._title}
        if parcel.result:
            values |= {"score": printed(parcel.result.score), "max": printed(parcel.result.max)}
        subject, text = (
            _FIELD.sub(lambda field: single_line(values[field[1]]), template)
            for template in (self._subject, self._message)
        )
        text = printable("\n".join(text.strip().splitlines()))
        return Letter(single_line(subject), f"{text}\n\n{_REPLACES}" if replaces else text)


def _spoken_name(student: Student) -> str:
    """The name to greet them by. Canvas lists Asha Rao as `Rao, Asha`."""
    if student.columns.get("Student") == student.name and student.name.count(",") == 1:
        family, given = student.name.split(",")
        return f"{given.strip()} {family.strip()}"
    return student.name or student.id
