"""What changes a total beyond its parts: lateness, extensions and adjustments. No I/O."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from fractions import Fraction

from msgspec import Struct, structs

from qbank.errors import QbankError
from qbank.exams.spec.deadline import DAY, as_deadline, days_late, in_words, on_the_clock_of
from qbank.exams.spec.exam import Exam
from qbank.grading.results import Adjustment, StudentResult, Timing
from qbank.submissions.match.cases import Cases
from qbank.submissions.submission import (
    IGNORE,
    Case,
    Match,
    Matching,
    Submission,
    Timestamp,
    fingerprint_of,
)
from qbank.words import counted

ON_TIME = "on time"
_CHOICES = (ON_TIME, "1 day late", "2 days late", "3 days late")
_DAYS = re.compile(r"\+?(\d{1,3}) ?(?:d|days?)?(?: late)?", re.IGNORECASE)
_SIGNED = re.compile(r"[+-]?(\d{1,6}([.,]\d{1,6})?|[.,]\d{1,6})")
# Swapping a date's day and month moves it by about four weeks at the least.
_NEAR_THE_DEADLINE = timedelta(days=7)
_ZONES = (timedelta(hours=-12), timedelta(hours=14))


class Extension(Struct, frozen=True, omit_defaults=True):
    """A student's own deadline: a time, or so many days after the class's."""

    until: datetime | None = None
    days: int = 0

    def deadline(self, due: datetime) -> datetime:
        own = on_the_clock_of(due, self.until) if self.until else due + self.days * DAY
        # An extension never leaves a student worse off, even if the class's deadline is moved.
        return max(own, due)

    def in_words(self) -> str:
        return f"until {in_words(self.until)}" if self.until else f"of {counted(self.days, 'day')}"


def read_extension(text: str) -> Extension:
    """The extension that is written as `3d`, `2027-03-15` or `2027-03-15T17:00`."""
    text = text.strip()
    if days := _DAYS.fullmatch(text):
        return Extension(days=int(days[1]))
    for read in (date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            if 1900 < (when := read(text)).year < 3000:
                return Extension(as_deadline(when))
    raise QbankError(
        f"'{text}' is not an extension. Give days, as in 3d, or the new deadline, as in "
        "2027-03-15 or 2027-03-15T17:00."
    )


def read_adjustment(marks: str, reason: str) -> Adjustment:
    number = marks.strip().replace("−", "-")
    if not _SIGNED.fullmatch(number):
        raise QbankError(f"'{marks}' is not an adjustment. Give marks, such as +2 or -1.5.")
    if not reason.strip():
        raise QbankError("An adjustment needs a reason, which the student will see.")
    text = " ".join(reason.split()).encode(errors="replace").decode()
    return Adjustment(Fraction(number.replace(",", ".")), text)


@dataclass(frozen=True)
class Deadlines:
    exam: Exam
    extensions: Mapping[str, Extension]

    def due(self, student: str) -> datetime | None:
        if self.exam.due and student in self.extensions:
            return self.extensions[student].deadline(self.exam.due)
        return self.exam.due

    def with_cases(self, matching: Matching, decisions: Mapping[str, str]) -> Matching:
        """The matching, with a case for each paper whose lateness a person must decide."""
        cases = Cases(decisions)
        for match in matching.matches:
            self.timing(match, cases)
        if self.exam.late_penalty:
            _ask_for_worksheet(matching.matches, cases)
        return replace(
            matching,
            cases=(*matching.cases, *cases.open()),
            notes=(*matching.notes, *sorted(cases.notes)),
            decided=(*matching.decided, *sorted(cases.decided)),
        )

    def timing(self, match: Match, cases: Cases) -> Timing | None:
        """When the paper came in, and how late. None if the exam has no deadline."""
        due, stamp = self.due(match.student.id), match.submission.received
        if due is None or self.exam.due is None:
            return None
        rate = Fraction(self.exam.late_penalty or 0)
        timing = Timing(due, rate, beats_a_later_one=match.beats_a_later_one)
        doubt = ""
        if stamp:
            readings = _readings(stamp, self.exam.due)
            days = {days_late(due, reading) for reading in _in_any_zone(readings, due)}
            if len(readings) == 1:
                moment = readings[0]
                shown = on_the_clock_of(due, moment) if due.tzinfo else moment
                timing = structs.replace(timing, received=shown)
            excuse = "" if match.student.id in self.extensions else match.submission.time_doubt
            if excuse and timing.rate and any(days):
                doubt = f"it was handed in at '{stamp.text}', but {excuse}"
            elif len(days) == 1:
                timing = structs.replace(timing, days_late=days.pop())
            else:
                cause = "which number is the month" if len(readings) > 1 else "the zone of due"
                doubt = (
                    f"it was handed in at '{stamp.text}', and how late that is depends on {cause}"
                )
        elif match.submission.time_doubt:
            doubt = f"it has no time, as {match.submission.time_doubt}"
        elif match.submission.marked_late:
            doubt = "the LMS marks it late, and gives no time"
        doubt = doubt or self._other_arrival(match, timing)
        if not (doubt and timing.rate):
            return timing
        return structs.replace(timing, days_late=_decided_days(match, due, doubt, cases))

    def _other_arrival(self, match: Match, timing: Timing) -> str:
        """The doubt, if the same work may have come in another file at another time."""
        due, paper = timing.due, match.submission
        for upload in match.originals:
            if stamp := upload.received:
                readings = _in_any_zone(_readings(stamp, self.exam.due or due), due)
                days = [days_late(due, reading) for reading in readings]
                if max(days) > timing.days_late:
                    return f"it may include work from {upload.origin}, which came at '{stamp.text}'"
                if upload.problem and min(days) < timing.days_late:
                    return f"{_came(paper)}, but may repeat {upload.origin}, from '{stamp.text}'"
            elif upload.marked_late or upload.time_doubt:
                return f"it may include work from {upload.origin}, which may be late"
        for earlier in (claim.submission for claim in match.claims) if timing.days_late else ():
            if earlier.is_typed_before(paper) and earlier.answers == paper.answers:
                return f"{_came(paper)}, but its answers had been graded from {earlier.origin}"
        return ""


def _came(paper: Submission) -> str:
    return f"it was handed in at '{paper.received.text}'" if paper.received else "it is late"


def _ask_for_worksheet(matches: Sequence[Match], cases: Cases) -> None:
    """Moodle's zip has no times, so without its worksheet late work would pass as on time."""
    undated = list(filter(_lacks_a_worksheet, matches))
    if not undated:
        return
    why = (
        "Moodle's zip does not say when work was handed in. Download the assignment's grading "
        "worksheet afresh and give it to `qbank grade`, or say that all of this is on time."
    )
    submissions = tuple(match.submission for match in undated)
    students = tuple(match.student.id for match in undated)
    key = fingerprint_of("undated", sorted(each.fingerprint for each in submissions))
    case = Case("undated", key, why, submissions, students, (ON_TIME,))
    if cases.choice(case).lower() in (ON_TIME, IGNORE):
        cases.applied(case, "", f"{counted(len(undated), 'upload')} with no time are not late")
    else:
        cases.ask(case)


def _lacks_a_worksheet(match: Match) -> bool:
    files = (match.submission, *match.originals)
    return any(each.participant and not (each.received or each.time_doubt) for each in files)


def _readings(stamp: Timestamp, due: datetime) -> list[datetime]:
    """The times that a stamp may mean. Of two, one within a week of the deadline is meant."""
    both = list(dict.fromkeys((stamp.day_first, stamp.month_first)))
    near = [time for time in both if abs(on_the_clock_of(due, time) - due) <= _NEAR_THE_DEADLINE]
    return near or both


def _in_any_zone(readings: list[datetime], due: datetime) -> list[datetime]:
    """A time in UTC says nothing of the local clock, by which a deadline with no zone is set."""
    if due.tzinfo is None and readings[0].utcoffset() == timedelta():
        return [time + offset for time in readings for offset in _ZONES]
    return readings


def _decided_days(match: Match, due: datetime, doubt: str, cases: Cases) -> int:
    """The days late that the instructor gave. Until they have, the case is open and this is 0."""
    who, submission = match.student.id, match.submission
    why = f"{doubt}. {who}'s deadline was {in_words(due)}. Say how many days late it is."
    # A decision lapses when the LMS has something new to say, such as a longer extension.
    news = [submission.time_doubt] if submission.time_doubt else []
    key = fingerprint_of("late", who, submission.fingerprint, due.isoformat(), *news)
    case = Case("late", key, why, (submission,), (who,), _CHOICES)
    choice = cases.choice(case).lower()
    if choice in (ON_TIME, IGNORE):
        cases.applied(case, who, f"{submission.origin} is on time")
    elif days := _DAYS.fullmatch(choice):
        cases.applied(case, who, f"{submission.origin} is {counted(int(days[1]), 'day')} late")
        return int(days[1])
    else:
        cases.ask(case)
    return 0


def with_total(
    result: StudentResult, timing: Timing | None, adjustment: Adjustment | None
) -> StudentResult:
    """The result less its late penalty, then adjusted. Neither takes it past 0 or the maximum."""
    score, penalty = result.score, Fraction(0)
    if timing:
        penalty = min(timing.days_late * timing.rate * result.max, max(score, Fraction(0)))
        score -= penalty
    if adjustment:
        adjusted = max(min(score + adjustment.marks, result.max), min(score, Fraction(0)))
        adjustment, score = Adjustment(adjusted - score, adjustment.reason), adjusted
    return structs.replace(
        result, score=score, timing=timing, penalty=penalty, adjustment=adjustment
    )
