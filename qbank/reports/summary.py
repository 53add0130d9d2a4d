"""An account of a run, in plain text. The terminal gets the start of each list, a file all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean, median

from qbank.errors import printable, single_line
from qbank.exams.record import INSTRUCTOR
from qbank.grading.results import ClassResult, Flag, ReadingLog, ReviewCase
from qbank.grading.store import Grade
from qbank.reports.lms import lms_files
from qbank.reports.outcomes import OUTCOMES
from qbank.reports.run import Change, GradeRun
from qbank.submissions.submission import Account
from qbank.tables.csv_out import printed
from qbank.words import counted, listed, plural, shell_quoted

SUMMARY = Path(INSTRUCTOR, "summary.txt")
MOST_LINES, MOST_NAMES, LONGEST_LINE = 5, 12, 300
_ROUTINE = {"comment", "empty", "header"}
# What Google's and Microsoft's forms put beside each question.
_FORMS_OWN = re.compile(r".*\[(score|feedback)\]|(points|feedback) - .*", re.I | re.DOTALL)
_KINDS = {
    "conflict": "which submission counts",
    "replacement": "which submission counts",
    "moved": "which submission counts",
    "after-solutions": "answers that came after the solutions",
    "unfinished": "an open attempt",
    "other-exam": "answers that may be to another exam",
    "unreadable-file": "a file that could not be read",
    "late": "how late it is",
    "undated": "Moodle's grading worksheet",
    "not-downloaded": "a newer download from Moodle",
    "stray": "text that no part takes",
    "stray-page": "a page without codes",
    "foreign-page": "a page of another exam",
    "repeated-page": "which scan of a page counts",
    "missing-page": "a missing page",
}
_OUTPUTS = {
    "feedback/": "a page for each student, for `qbank send`",
    "report.html": "how the class did, and what to teach again",
    "summary.txt": "this summary, with every list in full",
}


def one_line(text: str, longest: int | None = 60) -> str:
    text = single_line(text)
    return text if longest is None or len(text) <= longest else text[: longest - 1] + "…"


def summary(run: GradeRun, *, whole: bool = False) -> str:
    result, folder = run.result, shell_quoted(run.folder)
    log = result.reading_log

    def section(title: str, lines: Sequence[str], advice: str = "") -> list[str]:
        first = lines if whole or len(lines) <= MOST_LINES + 1 else lines[:MOST_LINES]
        shown = [one_line(line, None if whole else LONGEST_LINE) for line in first]
        if len(shown) < len(lines):
            shown.append(f"… and {len(lines) - len(shown):,} more")
        body = [f"  {line}" for line in (*shown, *advice.splitlines())]
        return ["", title, *body] if lines else []

    def names(students: Sequence[str]) -> list[str]:
        if whole or not students:
            return list(students)
        return [listed(students, MOST_NAMES)]

    # An LMS's files are all matched by name; that must not crowd out which attempt counted.
    ordered = sorted(log.notes, key=lambda note: note.routine)
    notes = [": ".join(filter(None, (note.student, note.text))) for note in ordered]
    flags = [_flag(flag, whole) for flag in result.flags]
    edited = [f"{name} is kept as {path}" for name, path in run.edited.items()]
    outputs = {
        "gradebook.xlsx, gradebook.csv": "marks by part and in total",
        ", ".join(lms_files(result)): _for_lms(result),
        **_OUTPUTS,
    }
    if (run.folder / INSTRUCTOR / OUTCOMES).exists():
        outputs[OUTCOMES] = "attainment of each course outcome, from final grades only"
    late, undated = _late(result), _undated(result)
    provisional = sum(not student.final for student in result.students)
    lines = [
        _headline(run),
        *section(_accounting(log), list(_accounts(log.accounts, whole))),
        *section("Amended since issue:", result.amendments),
        *section(f"Notes ({len(notes) + len(run.notes):,}):", [*run.notes, *notes]),
        *section(f"Late ({len(late):,}):", late),
        *section(
            f"With no time from an LMS or form, so not late ({len(undated):,}):", names(undated)
        ),
        *section(f"Absent, with no grade ({len(result.missing):,}):", names(result.missing)),
        *section(f"Provisional, so not exported ({provisional:,}):", _provisional(result)),
        *section(f"No grade until reviewed ({len(result.held):,}):", names(result.held)),
        *section(
            f"Awaiting review ({len(result.review):,}): {_kinds(result.review)}",
            [_case(case) for case in result.review],
            f"Run `qbank review {folder}`, or fill in {INSTRUCTOR}/decisions.csv and grade again.",
        ),
        *section(
            f"Flags ({len(flags):,}), which change no mark:",
            flags,
            "A swapped sheet looks the same as copying. The evidence is in report.html.",
        ),
        *section(
            f"Marks changed since the last run ({len(run.changes or ()):,}):",
            [_change(change) for change in run.changes or ()],
            f"The last gradebook is kept in {INSTRUCTOR}/previous/.",
        ),
        *(["", "No marks have changed since the last run."] if run.changes == () else []),
        "",
        f"In {run.folder / INSTRUCTOR}:",
        *(f"  {name:<30} {holds}" for name, holds in outputs.items()),
        *section(
            "These files had your edits by hand, and have been written afresh:",
            edited,
            "A part's mark that was changed in a gradebook awaits review. To take all such marks, "
            "give that copy to --marks.",
        ),
    ]
    return printable("\n".join(lines)).encode(errors="replace").decode() + "\n"


def _flag(flag: Flag, whole: bool) -> str:
    labels = ", ".join(flag.labels)
    if whole:
        return f"{flag.student} and {flag.other}: {flag.evidence}"
    if flag.kind == "classmate":
        return f"{flag.student} and {flag.other} gave the same wrong answers: {labels}"
    return f"{flag.student}'s answers fit the sheet of {flag.other}: {labels}"


def _late(result: ClassResult) -> list[str]:
    return [
        f"{student.student}: {counted(timing.days_late, 'day')}, "
        f"which costs {counted(student.penalty, 'mark')}"
        for student in result.students
        if (timing := student.timing) and timing.days_late
    ]


def _undated(result: ClassResult) -> list[str]:
    return [
        student.student
        for student in result.students
        if (timing := student.timing) and timing.rate and not student.held
        if not (timing.received or timing.days_late)
    ]


def _headline(run: GradeRun) -> str:
    students, title = run.result.students, one_line(run.result.title, 100)
    if not students:
        return f"{title}: nobody has a grade yet."
    marked = f"{title}: marked {counted(len(students), 'student')}."
    # A provisional score counts what awaits review as 0, which would pull every figure down.
    scores = [student.score for student in students if student.final]
    if not scores:
        return f"{marked} No grade is final yet."
    which = "Mean"
    if len(scores) < len(students):
        which = f"Of the {counted(len(scores), 'final grade')}: mean"
    return (
        f"{marked} {which} {printed(mean(scores))} out of {printed(students[0].max)}, "
        f"median {printed(median(scores))}, from {printed(min(scores))} to {printed(max(scores))}."
    )


def _accounting(log: ReadingLog) -> str:
    files, found = len({account.origin.file for account in log.accounts}), log.found
    rest = found - log.marked - log.held
    fates = {"marked": log.marked, "held for review": log.held, "explained in the notes": rest}
    told = ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if count > 0)
    read = f"Read {counted(files, 'file')} with {counted(found, 'submission')}"
    return f"{read}: {told}." if told else f"{read}."


def _accounts(accounts: Sequence[Account], whole: bool) -> Iterator[str]:
    """A line for each file, troubles first. The terminal sums up the students' own files."""
    plain = [account for account in accounts if _is_plain(account)]
    unread = [account for account in accounts if account.outcome == "unreadable"]
    set_apart = set(map(id, (*plain, *unread)))
    rest = sorted((a for a in accounts if id(a) not in set_apart), key=lambda a: -a.submissions)
    if len(plain) > 1 and not whole:
        yield f"{len(plain):,} files with one submission each"
        plain = []
    for account in (*unread, *rest, *plain):
        yield f"{account.origin}: {_account(account, whole)}"
        if unused := list(dict.fromkeys(account.unused_columns)):
            shown = [name for name in unused if whole or not _FORMS_OWN.fullmatch(name)]
            if len(shown) < len(unused):
                shown.append("the form's own scores and feedback")
            yield f"{account.origin}: columns not used: {', '.join(shown)}"


def _is_plain(account: Account) -> bool:
    """Whether the file held one submission, and there is no more to say about it."""
    remarks = account.unused_columns or account.notes or account.rows_skipped.keys() - _ROUTINE
    return account.outcome == "read" and account.submissions == 1 and not remarks


def _account(account: Account, whole: bool = False) -> str:
    if account.outcome != "read":
        return f"{account.outcome}: {account.reason}"
    told = [counted(account.submissions, "submission")]
    if account.submissions > 1 or account.unused_columns:
        told[0] += f" from {counted(account.rows_read, 'row')}"
    for why, rows in account.rows_skipped.items():
        if why not in _ROUTINE:
            numbers = listed(rows, None if whole else MOST_LINES)
            told.append(f"passed over {plural('row', len(rows))} {numbers} ({why})")
        elif (whole or account.submissions > 1) and (why, len(rows)) != ("header", 1):
            told.append(f"passed over {counted(len(rows), 'row')} ({why})")
    return "; ".join((*told, *account.notes))


def _provisional(result: ClassResult) -> list[str]:
    """Who is kept out of the LMS files, with what each is waiting for."""
    waits: dict[str, list[str]] = defaultdict(list)
    for case in result.review:
        for student in case.concerns:
            waits[student].append(case.label or _KINDS.get(case.kind, "whose a submission is"))
    by_wait: dict[str, list[str]] = defaultdict(list)
    for graded in result.students:
        if not graded.final:
            by_wait[", ".join(dict.fromkeys(waits[graded.student]))].append(graded.student)
    return [f"waiting on {wait}: {', '.join(who)}" for wait, who in by_wait.items()]


def _for_lms(result: ClassResult) -> str:
    final = sum(student.final for student in result.students)
    if held := len(result.students) - final + len(result.held):
        return f"{counted(final, 'final grade')}; {held:,} more must wait for review"
    return "ready to import"


def _kinds(cases: Sequence[ReviewCase]) -> str:
    words = {"pending": "to mark", "changed": "changed since decided"}
    kinds = Counter(
        words.get(case.kind, case.kind) if case.label else "about a submission" for case in cases
    )
    return ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())


def _case(case: ReviewCase) -> str:
    if case.label:
        typed = f"'{one_line(case.typed, 40)}'. " if case.typed else ""
        return f"{case.student}, {case.label}: {typed}{case.reason}"
    return f"{where}: {case.reason}" if (where := case.source or case.student) else case.reason


def _change(change: Change) -> str:
    def shown(grade: Grade | None) -> str:
        return f"{grade.score} / {grade.max}" if grade else "no grade"

    line = f"{change.student}: {shown(change.before)} → {shown(change.after)}"
    if change.before and change.after and change.labels:
        return f"{line} ({', '.join(change.labels)})"
    return line
