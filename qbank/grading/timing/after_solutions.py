"""Answers that arrive once their student has been sent the solutions wait for a person."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from qbank.exams.spec.deadline import in_words
from qbank.grading.store import Journal
from qbank.grading.timing.sent import Basis, Dispatch, add_dispatch
from qbank.submissions.match.cases import Cases
from qbank.submissions.submission import ACCEPT, Case, Match, Submission, Timestamp, fingerprint_of
from qbank.words import listed

_WESTMOST = timezone(timedelta(hours=-12))


@dataclass(frozen=True)
class Release:
    """The first time that a student's feedback went out, or may have."""

    time: datetime
    last_batch: int
    """The last of the present batches that had been graded by then."""
    answers: frozenset[str]


def basis_of(batches: int, paper: Submission | None) -> Basis:
    return Basis(batches, tuple(sorted(_answers(paper))) if paper else ())


def releases(dispatches: Iterable[Dispatch], journal: Journal) -> dict[str, Release]:
    """Each student's release, by their ID."""
    by_channel: dict[tuple[str, str], list[Dispatch]] = defaultdict(list)
    for dispatch in dispatches:
        if dispatch.what == "feedback":
            add_dispatch(by_channel[dispatch.student, dispatch.channel], dispatch)
    set_aside = journal.batches_ever - len(journal.batches)
    found: dict[str, Release] = {}
    for dispatch in (each for theirs in by_channel.values() for each in theirs):
        if dispatch.state == "failed" or dispatch.basis is None:
            continue
        time, basis = datetime.fromisoformat(dispatch.time), dispatch.basis
        if dispatch.student not in found or time < found[dispatch.student].time:
            found[dispatch.student] = Release(
                time, basis.batches - set_aside, frozenset(basis.answers)
            )
    return found


@dataclass(frozen=True)
class AfterSolutions:
    releases: Mapping[str, Release]
    zone: tzinfo | None
    """The deadline's zone, in which a time that has none is read."""

    def admitted(self, claims: Sequence[Match], cases: Cases) -> list[Match]:
        """The submissions that may count. Each of the others has a case, unless it was ignored."""
        graded_before = {
            _upload(claim)
            for claim in claims
            if (release := self.releases.get(claim.student.id))
            and _arrived_in(claim.submission) <= release.last_batch
        }
        return [
            claim
            for claim in claims
            if claim.student.id not in self.releases
            or _upload(claim) in graded_before
            or self._admits(claim, cases)
        ]

    def held_back(self, scans: Iterable[Submission], cases: Cases) -> dict[str, int]:
        """For each student whose new pages may not count, the last batch whose pages do."""
        claims = [Match(scan.student, scan.sheet, scan) for scan in scans if scan.student]
        admitted = {id(claim) for claim in self.admitted(claims, cases)}
        held = (claim.student.id for claim in claims if id(claim) not in admitted)
        return {who: self.releases[who].last_batch for who in held}

    def _admits(self, claim: Match, cases: Cases) -> bool:
        who, submission = claim.student.id, claim.submission
        release = self.releases[who]
        changed = [a for key, a in _answers(submission).items() if key not in release.answers]
        if not changed or _typed_by_staff(submission):
            return True
        if submission.received and self._latest(submission.received) <= release.time:
            return True
        sent = in_words(release.time.astimezone(self.zone or UTC))
        stamp = submission.received
        came = f"Its time is '{stamp.text}'" if stamp else "No LMS or form says when it came"
        why = (
            f"{who}'s feedback, with the solutions, went out on {sent}, and this has new answers "
            f"to {', '.join(changed)}. {came}."
        )
        key = fingerprint_of("after-solutions", who, submission.fingerprint)
        inked = {
            id for a in changed if a in submission.boxes for id in submission.boxes[a].id.split()
        }
        pages = tuple(page for page in submission.pages if page.id in inked)
        about = () if pages else (submission,)
        case = Case("after-solutions", key, why, about, (who,), (ACCEPT,), pages=pages)
        if cases.choice(case).lower() == ACCEPT:
            cases.applied(
                case, who, f"{listed(case.sources)} is taken, though the solutions were out"
            )
            return True
        cases.ask(case)
        return False

    def _latest(self, stamp: Timestamp) -> datetime:
        """The last moment that the stamp can mean, however its date and zone are read."""
        readings = (stamp.day_first, stamp.month_first)
        moment = max(t if t.tzinfo else t.replace(tzinfo=self.zone or _WESTMOST) for t in readings)
        # Moodle gives only the minute, and some exports only the day.
        return moment + (timedelta(minutes=1) if ":" in stamp.text else timedelta(days=1))


def _answers(submission: Submission) -> dict[str, str]:
    """The label of each answer by its fingerprint. A scanned box is known by its ink."""
    answers = {**submission.answers, **{label: box.id for label, box in submission.boxes.items()}}
    return {fingerprint_of(label, text): label for label, text in answers.items()}


def _arrived_in(submission: Submission) -> int:
    """The run that brought it. A scanned paper is as new as its newest page."""
    return submission.batch if submission.pages else submission.first_batch


def _upload(claim: Match) -> tuple[object, ...]:
    """What is the same in two downloads of one upload, whatever the downloads are called."""
    submission = claim.submission
    return claim.student.id, submission.fingerprint, submission.time, submission.marked_late


def _typed_by_staff(submission: Submission) -> bool:
    uploaded = submission.lms_names or submission.login
    return submission.table == "class" and submission.shared and not uploaded
