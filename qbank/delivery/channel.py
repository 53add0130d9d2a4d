"""What a way of reaching students must do, and how it can fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from mimetypes import MimeTypes
from typing import Protocol

from qbank.delivery.parcels import Parcel
from qbank.delivery.wording import Letter
from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.grading.timing.sent import Dispatch

TIMEOUT = 60
"""Seconds to wait for a server."""
# Python's own table, since Windows lets any program change the system's.
_TYPES = MimeTypes().types_map[True] | {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
}


class Refused(Exception):
    """The message did not arrive, and trying again will not help. Others' may still go."""


class Busy(Exception):
    """The message did not arrive, and may if it is tried later."""


class Unconfirmed(Exception):
    """The connection was lost at the moment of delivery, so the message may have arrived."""


class Stopped(QbankError):
    """The message did not arrive, and nobody's can until the instructor mends something."""


@dataclass
class AddressBook:
    """Each student on the roster is in one of these."""

    found: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    def without_shared(self) -> "AddressBook":
        """Students who share an address get nothing, since one would see the other's marks."""
        holders: dict[str, list[str]] = {}
        for student, address in self.found.items():
            holders.setdefault(address.casefold(), []).append(student)
        book = AddressBook({}, dict(self.problems))
        for student, address in self.found.items():
            sharing = holders[address.casefold()]
            if len(sharing) == 1:
                book.found[student] = address
            else:
                other = sharing[1] if sharing[0] == student else sharing[0]
                book.problems[student] = f"{other} has the same address, {address}"
        return book


class Channel(Protocol):
    name: str
    """Stands for the channel in the account of what has been sent."""

    def addresses(self, roster: Sequence[Student]) -> AddressBook: ...

    def deliver(
        self, parcel: Parcel, address: str, letter: Letter, committing: Callable[[str], None]
    ) -> None:
        """Call `committing` with a receipt just before the step that cannot be taken back."""

    def arrived(self, dispatch: Dispatch) -> bool | None:
        """Whether an unconfirmed dispatch arrived, or None if there is no way to tell."""

    def close(self) -> None: ...


def is_loopback(host: str) -> bool:
    """Whether the host is this computer, where nothing needs encrypting."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def content_type(name: str) -> str:
    return _TYPES.get(f".{name.rpartition('.')[2]}", "application/octet-stream")
