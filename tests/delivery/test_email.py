import csv
import random
import ssl
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from click.testing import CliRunner

from qbank.cli import cli
from qbank.delivery import email as channel
from qbank.exams.record import load_record
from qbank.exams.roster import Student
from tests.delivery.class_of_four import ANSWERS, STUDENTS, email, marked_class
from tests.delivery.servers import mail_server
from tests.exams.small_course import exam_text
from tests.grading.marked_course import DOUBLE, RIGHT

EVERYONE = [f"s{n}@uni.test" for n in range(1, 5)]


def attachments(message):
    return {a.get_filename(): a.get_payload(decode=True) for a in message.iter_attachments()}


def text(message):
    return message.get_body(("plain",)).get_content()


def class_of(home, size):
    students = [Student(f"S{n}", "", {"email": f"s{n}@uni.test"}) for n in range(size)]
    return marked_class(home, students, [(student.id, *RIGHT) for student in students])


def test_from_a_downloaded_roster_to_sixty_inboxes_in_five_commands(tmp_path, monkeypatch, mail):
    def qbank(line):
        result = CliRunner().invoke(cli, line.split(), "y\n", catch_exceptions=False)
        assert result.exit_code == 0, result.output

    monkeypatch.chdir(tmp_path)
    addresses = [f"student{n}@uni.test" for n in range(60)]
    with Path("participants.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [("Zoë", f"Number{n}", address, "") for n, address in enumerate(addresses)]
        csv.writer(file).writerows([("First name", "Last name", "Email address", "Groups"), *rows])
    by_email = f"--to email --smtp 127.0.0.1:{mail.port} --from ann@uni.test"

    qbank("init course")
    qbank("generate course/exam.toml --roster participants.csv --out hw --format html")
    qbank(f"send hw sheets {by_email}")
    Path("answers").mkdir()
    sheets = {sheet.owner: sheet for sheet in load_record(Path("hw")).sheets}
    for number, (address, message) in enumerate(mail.messages):
        files = attachments(message)
        assert address.encode() in files["sheet.html"]
        filled = files["answers.txt"].replace(b"1a: ", b"1a: %d" % (7000 + number))
        for part in sheets[address].parts[1:]:
            line = f"\n{part.label}: "
            filled = filled.replace(line.encode(), f"{line}{part.answer}".encode())
        Path(f"answers/{number}.txt").write_bytes(filled)
    typed = {address: 7000 + number for number, (address, _) in enumerate(mail.messages)}
    mail.messages.clear()
    qbank("grade hw answers")
    qbank(f"send hw feedback {by_email}")

    assert mail.recipients() == sorted(addresses)
    for address, message in mail.messages:
        page = attachments(message)["feedback.html"].decode()
        assert [other for other in addresses if other in page] == [address]
        assert f">{typed[address]}<" in page
        # All is right but 1a, which is worth 2.
        assert "is 18 out of 20" in text(message)


def issue_to_three(course, *options):
    roster = course.file(
        "r.csv", "student,email\n" + "".join(f"S{n},s{n}@uni.test\n" for n in (1, 2, 3))
    )
    exam = course.file("e.toml", exam_text(DOUBLE, top="due = 2020-01-01"))
    course.out = course.home / "issued"
    words = ["generate", exam, "--roster", roster, "--out", course.out, *options]
    result = CliRunner().invoke(cli, list(map(str, words)))
    assert result.exit_code == 0, result.output


def test_each_student_gets_their_own_set_and_feedback(course, mail):
    issue_to_three(course, "--sets", 2, "--format", "html")
    email(course, mail, "--yes", what="sheets")
    sheets = [attachments(message)["sheet.html"] for _, message in mail.messages]
    assert sheets == [(course.out / f"students/{code}.html").read_bytes() for code in "ABA"]
    mail.messages.clear()
    answers = course.answers(("S1", "42"), ("S3", "1"), header=("student", "1a"))
    course.grade(answers, "--extend", "S3", "1d", "--adjust", "S3", "1", "Appeal")
    email(course, mail, "--yes")
    (first, full), (third, adjusted) = mail.messages
    assert (first, third) == ("s1@uni.test", "s3@uni.test")
    assert "is 3 out of 3" in text(full) and "is 1 out of 3" in text(adjusted)


def test_a_large_print_copy_made_later_is_sent(course, mail):
    issue_to_three(course)
    email(course, mail, "--yes", what="sheets")
    mail.messages.clear()
    issue_to_three(course, "--large-print", "S2")
    email(course, mail, "--yes", what="sheets")
    ((address, message),) = mail.messages
    assert address == "s2@uni.test"
    assert any("large" in name for name in attachments(message))
    assert "feedback" not in text(message)


def test_nothing_goes_until_it_is_confirmed(course, mail):
    for reply in ("n\n", "\n", ""):
        shown = email(course, mail, input=reply, exit_code=1)
        assert "S2  José Núñez  s2@uni.test  4 / 7" in shown
        assert "Nothing was sent" in shown
    assert mail.messages == []


def test_only_a_changed_mark_is_sent_again(course, mail):
    email(course, mail, "--yes")
    course.grade("--pdf")
    assert "Already sent (4)" in email(course, mail, "--yes")
    assert mail.recipients() == EVERYONE
    mail.messages.clear()
    for change, mark in ((("--adjust", "S2", "1", "Appeal"), 5), (("--undo", "S2"), 4)):
        course.grade(*change)
        email(course, mail, "--yes")
        address, message = mail.messages.pop()
        assert (address, mail.messages) == ("s2@uni.test", [])
        assert f"is {mark} out of 7" in text(message) and "This replaces" in text(message)
        assert attachments(message)["feedback.pdf"].startswith(b"%PDF")


def test_only_final_grades_go_and_solutions_wait_for_the_absent(tmp_path, mail):
    course = marked_class(tmp_path, answers=[*ANSWERS[:2], ("S3", "800", "0.3 or 0.4", "42")])
    assert "may still sit the exam: S4" in email(course, mail, input="n\n", exit_code=1)
    assert mail.messages == []
    assert "awaits review (1): S3" in email(course, mail, input="y\ny\n")
    assert mail.recipients() == EVERYONE[:2]


def test_yes_does_not_release_solutions_before_an_extension_ends(tmp_path, mail):
    course = marked_class(tmp_path, answers=ANSWERS[:3], top="due = 2020-01-01")
    course.grade("--extend", "S4", "2999-01-01")
    assert "--early" in email(course, mail, "--yes", exit_code=1)
    assert mail.messages == []
    email(course, mail, "--yes", "--early")
    assert mail.recipients() == EVERYONE[:3]


@pytest.mark.parametrize("cause", ["decision", "gradebook", "page", "journal"])
def test_stale_results_never_go(course, mail, cause):
    if cause == "decision":
        course.decide([{"case": "", "student": "S2", "part": "2a", "mark": "3"}])
    elif cause == "gradebook":
        book = course.instructor / "gradebook.csv"
        book.write_bytes(book.read_bytes().replace(b",2,2,0", b",2,2,3"))
    elif cause == "page":
        pages = course.instructor / "feedback"
        (pages / "S2.html").write_bytes((pages / "S1.html").read_bytes())
    else:
        old = (course.instructor / "results.jsonl.gz").read_bytes()
        course.grade("--void", "2")
        (course.instructor / "results.jsonl.gz").write_bytes(old)
    assert "Run `qbank grade" in email(course, mail, "--yes", exit_code=1)
    assert mail.messages == []


def test_a_bad_address_costs_only_its_student(tmp_path, mail):
    bad = ["", "nobody", "a@uni.test, b@uni.test", "a@uni.test\r\nBcc: b@uni.test"]
    bad += ["=?utf-8?q?a?=@uni.test", "twin@uni.test", "Twin@uni.test", "gone@uni.test"]
    students = [Student(f"B{n}", "", {"email": address}) for n, address in enumerate(bad)]
    answers = [(student.id, *RIGHT) for student in students]
    course = marked_class(tmp_path, (*students, *STUDENTS), (*answers, *ANSWERS))
    mail.fault = lambda stage, address: "550 No such user" if "gone" in address else None
    account = email(course, mail, "--yes", exit_code=1).split("Sent 4 messages.")[1]
    assert mail.recipients() == EVERYONE
    assert all(f"  {student.id}: " in account for student in students)
    assert "550 No such user" in account


@pytest.mark.parametrize(
    "name",
    ["A\r\nBcc: x@uni.test", "=?utf-8?q?A=0D=0ABcc:_x@uni.test?=", "{score} \x1b[2J", "李, " * 60],
)
def test_names_stay_text(tmp_path, mail, name):
    student = Student("S1", name, {"email": "s1@uni.test", "Parent email": "p@uni.test"})
    course = marked_class(tmp_path, [student], ANSWERS[:1])
    shown = email(
        course, mail, "--yes", "--subject", "For {name}", "--message", ".\n.{score}/{max}"
    )
    ((address, message),) = mail.messages
    assert (address, message["To"], message["Bcc"]) == ("s1@uni.test", "s1@uni.test", None)
    expected = "".join(f"For {name}".split()).replace("\x1b", r"\x1b")
    assert message["Subject"].replace("\u200b", "").replace(" ", "") == expected
    assert text(message).split() == [".", ".7/7"]
    assert "\x1b" not in shown


def test_faulty_options_are_refused_before_anything_goes(course, mail):
    assert "{mark}" in email(course, mail, "--yes", "--message", "{mark}", exit_code=1)
    assert "no column" in email(course, mail, "--yes", "--column", "Mail", exit_code=1)
    assert "fits no" in email(course, mail, "--yes", "--student", "S9", exit_code=1)
    assert "does not take --url" in email(course, mail, "--url", "x", exit_code=2)
    assert mail.messages == []


def test_a_server_that_throttles_is_waited_for(course, mail, pauses):
    def two_a_minute(stage, address):
        return "421 Slow down" if len(mail.messages) >= 2 + 2 * (sum(pauses) // 60) else None

    mail.fault = two_a_minute
    email(course, mail, "--yes")
    assert mail.recipients() == EVERYONE


def test_a_run_that_is_stopped_resumes(course, mail):
    mail.fault = lambda stage, address: "550 Over quota" if mail.messages else None
    assert "Stopped with 3 to go" in email(course, mail, "--yes", exit_code=1)
    with (course.instructor / "sent.jsonl").open("ab") as file:
        file.write(b'{"what":"feedb')
    mail.fault = lambda stage, address: None
    email(course, mail, "--yes")
    email(course, mail, "--yes")
    assert mail.recipients() == EVERYONE


def test_an_unconfirmed_message_goes_again_only_on_request(course, mail):
    mail.fault = lambda *step: "drop" if step == ("DATA", "s2@uni.test") else None
    assert "perhaps not received: S2" in email(course, mail, "--yes", exit_code=1)
    mail.fault = lambda stage, address: None
    assert "perhaps not received: S2" in email(course, mail, "--yes")
    assert len(mail.messages) == 3
    email(course, mail, "--yes", "--again", "S2")
    assert mail.recipients() == EVERYONE


def check_once_each_or_reported(mail, size, last_run):
    counts = Counter(mail.recipients())
    assert max(counts.values()) == 1
    unsure = last_run.partition("perhaps not received: ")[2].partition("\n")[0].split(", ")
    assert all(f"s{n}@uni.test" in counts or f"S{n}" in unsure for n in range(size))


def test_random_faults_repeat_nothing_and_lose_nothing_unreported(tmp_path, mail):
    course, chance = class_of(tmp_path, 30), random.Random(1)
    faults = ["451 Later", "421 Closing", "drop", "keep and drop", *[None] * 16]
    mail.fault = lambda stage, address: chance.choice(faults)
    email(course, mail, "--yes", exit_code=1)
    mail.fault = lambda stage, address: None
    check_once_each_or_reported(mail, 30, email(course, mail, "--yes"))


def test_kills_at_random_points_repeat_nothing(tmp_path, mail):
    course, chance = class_of(tmp_path, 14), random.Random(2)
    command = [sys.executable, "-m", "qbank", "send", str(course.out), "feedback", "--yes"]
    command += ["--to", "email", "--smtp", f"127.0.0.1:{mail.port}", "--from", "ann@uni.test"]
    for stage in ("RCPT", "DATA", "MAIL", "DATA"):
        goal = len(mail.messages) + chance.randrange(3)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:

            def kill(at, address, stage=stage, goal=goal, process=process):
                if at == stage and len(mail.messages) >= goal:
                    process.kill()

            mail.fault = kill
        assert process.returncode and len(mail.messages) >= goal
    mail.fault = lambda stage, address: None
    check_once_each_or_reported(mail, 14, email(course, mail, "--yes"))


@pytest.fixture
def as_if_remote(monkeypatch):
    """The test's own server is held to the rules for a server on another computer."""
    monkeypatch.setattr(channel, "is_loopback", lambda host: False)


def test_away_from_loopback_tls_is_required(course, mail, as_if_remote):
    assert "does not offer TLS" in email(course, mail, "--yes", exit_code=1)
    assert mail.messages == []


@pytest.mark.filterwarnings("ignore:.*(AUTH|login_data)")
@pytest.mark.parametrize("starttls", [True, False])
def test_tls_and_a_login(course, monkeypatch, as_if_remote, starttls):
    def check(server, session, envelope, mechanism, given):
        right = (given.login, given.password) == (b"ann", b"open sesame")
        return AuthResult(success=right, handled=False)

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    tls = {"tls_context": context} if starttls else {"tls_from_the_start": context}
    with mail_server(
        authenticator=check, auth_required=True, auth_require_tls=starttls, **tls
    ) as mail:
        if not starttls:
            monkeypatch.setattr(channel, "TLS_PORT", mail.port)
        assert "cannot be trusted" in email(course, mail, "--yes", exit_code=1)
        authority.cert_pem.write_to_path(course.home / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(course.home / "authority.pem"))
        assert "wants a login" in email(course, mail, "--yes", exit_code=1)
        monkeypatch.setenv("QBANK_SMTP_PASSWORD", "open sesame")
        assert "refused the password" in email(course, mail, "--yes", exit_code=1)
        email(course, mail, "--yes", "--user", "ann")
    assert mail.recipients() == EVERYONE
    assert not any(b"sesame" in content for content in course.outputs().values())
