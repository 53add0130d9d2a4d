"""Gathering one student's details and answers into a submission."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from qbank.submissions.submission import Origin, Submission, Timestamp
from qbank.tables.grid import Row
from qbank.tables.headers import IDS, WHO, Labels, Role, fold, role_of
from qbank.tables.person import full_name

DETAILS = (*WHO, Role.TIME)
_DETAIL = re.compile(r"([^:=：\t]{1,60})(:-|[:=：\t])(.*)")
_HOLDS_AN_ANSWER = re.compile(r"\s\d{1,3}[a-z](?:\(?[ivx]+\)?)?\s*[:=]")
_NOBODY = {"anonymous", "anonym", "anonyme", "anónimo", "-"}


class Detail(NamedTuple):
    """A line that says whose the answers are, or when they were saved."""

    role: Role
    heading: str
    value: str
    dashed: bool = False  # written as `Name:- Asha`


def detail_of(line: str) -> Detail | None:
    found = _DETAIL.fullmatch(line)
    role = role_of(found[1]) if found else None
    if not found or not role or role not in DETAILS or _HOLDS_AN_ANSWER.search(found[3]):
        return None
    value = found[3].strip()
    if role is Role.TIME and value.strip("-") and not re.search(r"\d", value):
        return None  # `Completed: all but the last` is a remark
    return Detail(role, found[1], value, dashed=found[2] == ":-")


def detail_in(row: Row) -> tuple[Role, str, str] | None:
    """`student: S001`, in one cell or two."""
    detail = detail_of("\t".join(row.filled())) if len(row.filled()) <= 2 else None
    return detail[:3] if detail else None


def looks_genuine(detail: Detail) -> bool:
    """Whether the value looks like an ID, a sheet's code or a time. Any words may be a name."""
    if detail.role is Role.TIME:
        return bool(re.fullmatch(r"\d[\d./-]{7,9}[T, ]+\d\d?:\d\d.{0,20}", detail.value))
    if detail.role is Role.SHEET:
        return bool(re.fullmatch(r"[A-Z\d]{4,12}", detail.value))
    return detail.role in IDS and bool(re.fullmatch(r"(?=.*[\d@])\S{1,60}", detail.value))


@dataclass
class Entries:
    details: list[tuple[Role, str, str]] = field(default_factory=list)  # role, heading, value
    typed: list[tuple[str, str]] = field(default_factory=list)  # label, answer
    unplaced: list[str] = field(default_factory=list)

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
            unplaced=tuple(self.unplaced),
        )


def _by_label(typed: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    answers: dict[str, set[str]] = {}
    for label, answer in typed:
        if answer:
            answers.setdefault(label, set()).add(answer)
    return answers


def _joined(typed: Mapping[str, set[str]], labels: Iterable[str]) -> dict[str, str]:
    return {label: " or ".join(sorted(typed[label])) for label in labels}
