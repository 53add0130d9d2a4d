"""Gathering one student's details and answers into a submission."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from qbank.exams.intake.grid import Row
from qbank.exams.intake.headers import IDS, WHO, Labels, Role, fold, role_of
from qbank.exams.intake.person import full_name
from qbank.exams.intake.submission import Origin, Submission, Timestamp

DETAILS = (*WHO, Role.TIME)
DETAIL = re.compile(r"([^:=：\t]{1,60})[:=：\t](.*)")
_NOBODY = {"anonymous", "anonym", "anonyme", "anónimo", "-"}


def detail_in(row: Row) -> tuple[Role, str, str] | None:
    """`student: S001`, in one cell or two."""
    found = DETAIL.fullmatch("\t".join(row.filled()))
    role = role_of(found[1]) if found else None
    if found and role and role in DETAILS and len(row.filled()) <= 2:
        return role, found[1], found[2].strip()
    return None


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
