"""Sending each student a message of their own, through any SMTP server."""

import re
import smtplib
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from secrets import token_hex
from urllib.parse import urlsplit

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
from qbank.errors import QbankError, did_you_mean, single_line
from qbank.exams.roster import Student
from qbank.grading.timing.sent import Dispatch
from qbank.tables.headers import IDS, Role, role_of
from qbank.words import shell_quoted

SUBMISSION_PORT, TLS_PORT = 587, 465
_NEEDS_LOGIN = 530
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_ADDRESS = re.compile(rf"(?!.*=\?){_ATOM}(\.{_ATOM})*@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*")
_NAMED = re.compile(r"([^<>@]*)<([^<>]*)>")
_POLICY = SMTP.clone(cte_type="7bit")


def plain_address(text: str) -> str | None:
    """The one address in `a@b.edu` or `Name <a@b.edu>`, in ASCII, or None if there is not one."""
    named = _NAMED.fullmatch(text.strip())
    local, _, domain = (named[2] if named else text).strip().removeprefix("mailto:").rpartition("@")
    try:
        address = f"{local}@{domain.encode('idna').decode()}"
    except UnicodeError:
        return None
    return address if len(address) <= 254 and _ADDRESS.fullmatch(address) else None


def _as_header(text: str) -> str:
    """Mail programs decode `=?…?=` in a header, so an invisible space breaks it up."""
    return single_line(text).replace("=?", "=\u200b?")


class Email:
    name = "email"

    def __init__(
        self, server: str, sender: str, user: str, password: Callable[[], str], column: str = ""
    ) -> None:
        """`password` is called only if the server takes logins. An empty one skips the login."""
        self._host, self._port = _host_and_port(server)
        address = plain_address(sender)
        if address is None:
            raise QbankError(f"'{sender}' is not an address, such as 'Ann Lee <ann@example.edu>'.")
        named = _NAMED.fullmatch(sender.strip())
        self._sender = Address(_as_header(named[1].strip(' "')) if named else "", addr_spec=address)
        self._user, self._password, self._column = user or address, password, column
        self._smtp: smtplib.SMTP | None = None
        self._has_connected = False

    def addresses(self, roster: Sequence[Student]) -> AddressBook:
        headings = list(dict.fromkeys(heading for each in roster for heading in each.columns))
        if self._column and self._column not in headings:
            close = did_you_mean(self._column, headings)
            raise QbankError(f"The roster has no column '{self._column}'.{close}")
        # Any other column of emails may be parents' or tutors'.
        own = [h for role in (Role.EMAIL, *IDS) for h in headings if role_of(h) is role]
        written = {student.id: self._written(student, own) for student in roster}
        if not any("@" in text for text in written.values()):
            others = [h for h in headings if any("@" in s.columns.get(h, "") for s in roster)]
            remedy = "Add one headed 'email' and run `qbank generate` again; no sheet will change."
            if others:
                remedy = f"If '{others[0]}' is, add --column {shell_quoted(others[0])}."
            raise QbankError(f"No column of the roster is clearly the students' emails. {remedy}")
        book = AddressBook()
        for student, text in written.items():
            if address := plain_address(text):
                book.found[student] = address
            elif text:
                book.problems[student] = f"'{single_line(text)[:80]}' is not one plain address"
            else:
                book.problems[student] = "the roster has no email address"
        return book

    def _written(self, student: Student, headings: Sequence[str]) -> str:
        if self._column:
            return student.columns.get(self._column, "")
        for heading in headings:
            text = student.columns.get(heading, "")
            if "@" in text or (text and role_of(heading) is Role.EMAIL):
                return text
        return student.id if "@" in student.id else ""

    def arrived(self, dispatch: Dispatch) -> None:
        """SMTP has no way to ask."""

    def deliver(
        self, parcel: Parcel, address: str, letter: Letter, committing: Callable[[str], None]
    ) -> None:
        # A line that starts with a dot gains another, as SMTP requires.
        body = re.sub(rb"(?m)^\.", b"..", self._message(parcel, address, letter).as_bytes())
        committed = False
        try:
            smtp = self._smtp = self._smtp or self._connected()
            self._expect(smtp.docmd("MAIL", f"FROM:<{self._sender.addr_spec}>"), Stopped)
            self._expect(smtp.docmd("RCPT", f"TO:<{address}>"))
            self._expect(smtp.docmd("DATA"))
            # `smtplib` would send the closing dot too, and only that makes the server deliver.
            smtp.send(body)
            committing(token_hex(4))
            committed = True
            smtp.send(b".\r\n")
            self._expect(smtp.getreply())
        except OSError as error:
            self._hang_up()
            raise (Unconfirmed if committed else Busy)("the connection was lost") from error
        except (Busy, Refused):
            self.close()
            raise
        except BaseException:
            self._hang_up()
            raise

    def _expect(self, reply: tuple[int, bytes], refusal: type[Exception] = Refused) -> None:
        code, said = reply[0], _said(*reply)
        if code < 200:
            raise smtplib.SMTPServerDisconnected(said)
        if code == _NEEDS_LOGIN:
            raise Stopped(f"{self._host} wants a login ({said}). Set QBANK_SMTP_PASSWORD.")
        if code >= 500:
            whom = f" mail from {self._sender.addr_spec}" if refusal is Stopped else " it"
            raise refusal(f"{self._host} refused{whom} ({said})")
        if code >= 400:
            raise Busy(said)

    def _message(self, parcel: Parcel, address: str, letter: Letter) -> EmailMessage:
        message = EmailMessage(_POLICY)
        message["From"], message["To"] = self._sender, Address(addr_spec=address)
        message["Subject"] = _as_header(letter.subject)
        message["Date"] = formatdate(localtime=True)
        message["Message-ID"] = make_msgid(domain=self._sender.domain)
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(letter.text)
        for name, path in parcel.files.items():
            main, _, sub = content_type(name).partition("/")
            charset = {"charset": "utf-8"} if main == "text" else {}
            message.add_attachment(path.read_bytes(), main, sub, filename=name, params=charset)
        return message

    def _connected(self) -> smtplib.SMTP:
        host, port, own_name = self._host, self._port, self._sender.domain
        context = ssl.create_default_context()
        if is_loopback(host):
            # A relay on this computer has a certificate of its own making, if it has one.
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        try:
            if port == TLS_PORT:
                self._smtp = smtplib.SMTP_SSL(
                    host, port, own_name, timeout=TIMEOUT, context=context
                )
            else:
                self._smtp = smtplib.SMTP(host, port, own_name, TIMEOUT)
                self._start_tls(self._smtp, context)
            self._log_in(self._smtp)
        except ssl.SSLCertVerificationError as error:
            raise Stopped(
                f"{host} has a certificate that cannot be trusted: {error.verify_message}"
            ) from error
        except smtplib.SMTPResponseException as error:
            said = _said(error.smtp_code, error.smtp_error)
            if 400 <= error.smtp_code < 500:
                raise Busy(said) from error
            is_login = isinstance(error, smtplib.SMTPAuthenticationError)
            what = f"the password of {self._user}" if is_login else "the connection"
            raise Stopped(f"{host} refused {what} ({said}).") from error
        except OSError as error:
            if self._has_connected or isinstance(error, smtplib.SMTPServerDisconnected):
                raise
            raise Stopped(f"Could not use {host}:{port}: {error.strerror or error}.") from error
        self._has_connected = True
        return self._smtp

    def _start_tls(self, smtp: smtplib.SMTP, context: ssl.SSLContext) -> None:
        smtp.ehlo_or_helo_if_needed()
        if smtp.has_extn("starttls"):
            smtp.starttls(context=context)
        elif not is_loopback(self._host):
            raise Stopped(
                f"{self._host}:{self._port} does not offer TLS, so marks and your password could "
                f"be read on the way. Try port {SUBMISSION_PORT} or {TLS_PORT}."
            )

    def _log_in(self, smtp: smtplib.SMTP) -> None:
        smtp.ehlo_or_helo_if_needed()
        if smtp.has_extn("auth") and (password := self._password()):
            if not (self._user + password).isascii():
                raise Stopped("The login and password must be in ASCII. Use an app password.")
            smtp.login(self._user, password)

    def close(self) -> None:
        if self._smtp:
            with suppress(OSError):
                self._smtp.quit()
        self._hang_up()

    def _hang_up(self) -> None:
        if self._smtp:
            self._smtp.close()
        self._smtp = None


def _said(code: int, text: bytes | str) -> str:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    return single_line(f"{code} {words}")[:200]


def _host_and_port(server: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{server}")
        if parts.hostname and parts.netloc == server and "@" not in server:
            return parts.hostname.encode("idna").decode(), parts.port or SUBMISSION_PORT
    raise QbankError("--smtp takes a server and port, such as smtp.example.edu:587.")
