"""Sending each student their files as a comment on their submission, through Canvas's API."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec
import requests
from msgspec import Struct

from qbank.delivery.channel import (
    TIMEOUT,
    AddressBook,
    Busy,
    Refused,
    Stopped,
    Unconfirmed,
    content_type,
    is_loopback,
)
from qbank.delivery.parcels import Parcel
from qbank.delivery.wording import Letter
from qbank.errors import QbankError, single_line
from qbank.exams.roster import Student
from qbank.grading.timing.sent import Dispatch
from qbank.reports.lms import canvas_id
from qbank.tables.headers import IDS, fold, role_of

Shape = TypeVar("Shape")
MOST_PAGES = 5_000


class _Assignment(Struct):
    name: str
    published: bool = True
    post_manually: bool = False
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = False


class _User(Struct):
    id: int
    name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None


class _File(Struct):
    id: int


class _Comment(Struct):
    attachments: tuple[_File, ...] = ()


class _Submission(Struct):
    attempt: int | None = None
    submission_comments: tuple[_Comment, ...] = ()


class _UploadTicket(Struct):
    upload_url: str
    upload_params: dict[str, Any] = {}


class Canvas:
    def __init__(self, url: str, course: int, assignment: int, token: Callable[[], str]) -> None:
        self._site = _site_of(url)
        self._course = f"{self._site}/api/v1/courses/{course}"
        self._assignment = f"{self._course}/assignments/{assignment}"
        self.name = f"{self._site}/courses/{course}/assignments/{assignment}"
        self._token = token().strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise QbankError(
                "Canvas needs an access token, from Account > Settings. Set QBANK_CANVAS_TOKEN, or "
                "run this in a terminal to be asked for it."
            )
        self._local = is_loopback(urlsplit(self._site).hostname or "")
        self._session = requests.Session()
        self._session.trust_env = not self._local  # A proxy cannot reach this computer.

    def describe(self) -> list[str]:
        """Lines that say which assignment this is, and whether students will see its comments."""
        with self._essential():
            assignment = _read(self._call("GET", self._assignment), _Assignment)
        if assignment.group_category_id and not assignment.grade_group_students_individually:
            raise Stopped(
                f"'{assignment.name}' is graded by group, so comments may be shared. Choose an "
                "assignment that is graded individually."
            )
        lines = [f"The Canvas assignment is '{single_line(assignment.name)}'."]
        if not assignment.published:
            lines.append("It is not published, so students cannot see it yet.")
        if assignment.post_manually:
            lines.append("Its grades are posted by hand, and comments stay hidden until then.")
        return lines

    def addresses(self, roster: Sequence[Student]) -> AddressBook:
        """Canvas's own user IDs. A name is never enough, since two students may share one."""
        users = self._students()
        enrolled, known = {str(user.id) for user in users}, dict[str, set[str]]()
        for user in users:
            for key in filter(None, (user.sis_user_id, user.login_id, user.email)):
                known.setdefault(fold(key), set()).add(str(user.id))
        book = AddressBook()
        for student in roster:
            own = canvas_id(student)
            ids = (text for heading, text in student.columns.items() if role_of(heading) in IDS)
            keys = (fold(key) for key in (student.id, *ids) if key != own)
            fitting = {user for key in keys for user in known.get(key, ())} | ({own} & enrolled)
            if len(fitting) == 1:
                book.found[student.id] = fitting.pop()
            else:
                count = len(fitting) or "no"
                book.problems[student.id] = f"their IDs and email fit {count} students in Canvas"
        return book

    def _students(self) -> list[_User]:
        url = f"{self._course}/users?enrollment_type[]=student&include[]=email&per_page=100"
        users = []
        with self._essential():
            for _ in range(MOST_PAGES):
                page = self._call("GET", url)
                users += _read(page, list[_User])
                if "next" not in page.links:
                    return users
                url = urljoin(url, page.links["next"]["url"])
            raise Refused("its list of students does not end")

    def deliver(
        self, parcel: Parcel, address: str, letter: Letter, committing: Callable[[str], None]
    ) -> None:
        url = f"{self._assignment}/submissions/{address}"
        comment: dict[str, object] = {"text_comment": letter.text, "group_comment": False}
        # Without this, a comment is filed under the first attempt, where a student may not look.
        if attempt := _read(self._call("GET", url), _Submission).attempt:
            comment["attempt"] = attempt
        files = [self._upload(url, name, path) for name, path in parcel.files.items()]
        committing(str(files[0]))
        body = {"comment": comment | {"file_ids": files}}
        if self._call("PUT", url, if_lost=Unconfirmed, json=body).is_redirect:
            raise Refused("Canvas redirected the comment")

    def _upload(self, submission: str, name: str, path: Path) -> int:
        """The ID of the uploaded file, which nobody sees until a comment has it."""
        content, kind = path.read_bytes(), content_type(name)
        details = {"name": name, "size": len(content), "content_type": kind}
        asked = self._call("POST", f"{submission}/comments/files", json=details)
        ticket = _read(asked, _UploadTicket)
        file = {"file": (name, content, kind)}
        stored = self._call(
            "POST", ticket.upload_url, data=ticket.upload_params, files=file, signed=False
        )
        if not stored.is_redirect:
            with suppress(Refused):
                return _read(stored, _File).id
        location = urljoin(ticket.upload_url, stored.headers.get("Location", ""))
        return _read(self._call("GET", location), _File).id

    def arrived(self, dispatch: Dispatch) -> bool | None:
        url = f"{self._assignment}/submissions/{dispatch.address}?include[]=submission_comments"
        try:
            comments = _read(self._call("GET", url), _Submission).submission_comments
        except (Busy, Refused):
            return None
        return any(str(file.id) == dispatch.receipt for c in comments for file in c.attachments)

    def close(self) -> None:
        self._session.close()

    @contextmanager
    def _essential(self) -> Iterator[None]:
        try:
            yield
        except (Busy, Refused) as error:
            raise Stopped(
                f"{self.name}: {error}. Check --url, --course and --assignment, and try again."
            ) from error

    def _call(
        self,
        method: str,
        url: str,
        *,
        signed: bool = True,
        if_lost: type[Exception] = Busy,
        **body: Any,
    ) -> requests.Response:
        """The token goes only to the site itself, and files only over TLS."""
        on_site = url.lower().startswith(f"{self._site}/")
        if not on_site and (signed or not url.startswith("https://")):
            raise Stopped(
                f"Canvas gave an address that is not safe to use ({url.partition('?')[0][:80]}). "
                "Give --url as your browser shows it."
            )
        try:
            response = self._session.request(
                method,
                url,
                auth=self._sign if signed else None,
                timeout=TIMEOUT,
                allow_redirects=False,
                **body,
            )
        except requests.exceptions.SSLError as error:
            raise if_lost("its certificate cannot be trusted, or TLS failed") from error
        except requests.RequestException as error:
            raise if_lost("the connection failed") from error
        status = response.status_code
        said = f"Canvas answered {status} {single_line(response.reason or '')}"
        if status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text):
            raise Busy(said)
        # Canvas also answers 401 to an action that is not allowed, but without this header.
        if status == 401 and "WWW-Authenticate" in response.headers:
            raise Stopped("Canvas refused the access token. Make another in Account > Settings.")
        if status >= 400:
            raise (if_lost if status >= 500 else Refused)(said)
        return response

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def _read(response: requests.Response, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(response.content, type=shape, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refused("the reply was not one that Canvas's API gives") from error


def _site_of(url: str) -> str:
    """The scheme and host of any address on the site."""
    with suppress(ValueError):
        parts = urlsplit(url if "://" in url else f"https://{url}")
        plain = parts.scheme == "http" and is_loopback(parts.hostname or "")
        if parts.hostname and "@" not in parts.netloc and (parts.scheme == "https" or plain):
            return f"{parts.scheme}://{parts.netloc.lower().removesuffix(':443')}"
    raise QbankError("--url takes your Canvas site's address, such as https://canvas.example.edu.")
