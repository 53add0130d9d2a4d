"""Gathering one student's details and answers into a submission."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from qbank.exams.intake.headers import IDS, Labels, Role, fold
from qbank.exams.intake.person import full_name
from qbank.exams.intake.submission import Origin, Submission, Timestamp

_DAY = r"(0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(
    rf"((19|20)\d\d([/.-]){_DAY}\3{_DAY}|{_DAY}([/.-]){_DAY}\7(19|20)?\d\d)([ T]\d+:.*)?"
)
_NOBODY = {"anonymous", "anonym", "anonyme", "anónimo", "-"}


def undated(cell: str) -> str:
    """A spreadsheet turns 3/4 into 2026-03-04, which must not be worked out as a subtraction."""
    return f"{cell} (a date)" if _DATE.fullmatch(cell) else cell


@dataclass
class Entries:
    details: list[tuple[Role, str, str]] = field(default_factory=list)  # role, heading, value
    typed: list[tuple[str, str]] = field(default_factory=list)  # label, answer

    def value(self, role: Role) -> str:
        return next((value for its, _, value in self.details if its is role and value), "")

    def submission(self, origin: Origin, labels: Labels, time: Timestamp | None) -> Submission:
        details = [detail for detail in self.details if detail[2].lower() not in {"", *_NOBODY}]
        headings = {value: fold(heading) for role, heading, value in details if role in IDS}
        typed = _by_label(self.typed)
        known = [label for label in labels.all if label in typed]
        return Submission(
            origin,
            ids=tuple(headings),
            name=full_name((role, value) for role, _, value in details),
            sheet=next((value for role, _, value in details if role is Role.SHEET), ""),
            headings=headings,
            time=time,
            answers=_joined(typed, known),
            repeated=tuple(label for label in known if len(typed[label]) > 1),
            strays=_joined(typed, sorted(typed.keys() - labels.known)),
        )


def _by_label(typed: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    answers: dict[str, set[str]] = {}
    for label, answer in typed:
        if answer:
            answers.setdefault(label, set()).add(answer)
    return answers


def _joined(typed: Mapping[str, set[str]], labels: Iterable[str]) -> dict[str, str]:
    return {label: " or ".join(sorted(typed[label])) for label in labels}
