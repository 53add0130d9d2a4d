"""When the paper that counts arrived, given everything that its student handed in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from qbank.submissions.submission import Match, Submission, Timestamp
from qbank.submissions.times import on_one_clock


def with_arrival(paper: Match, claims: Sequence[Match]) -> Match:
    """The paper, dated by when the last of its answers was first handed in.

    So handing in the same answers again is never late, a paper put together from several is as
    late as its last piece, and a copy that the instructor corrected keeps the original's time.
    """
    if len(claims) < 2 or not paper.submission.answers:
        return paper
    firsts, marked_late = [], False
    undated: list[Submission] = []
    for label, text in paper.submission.answers.items():
        giving = [c.submission for c in claims if c.submission.answers.get(label) == text]
        if times := [each.received for each in giving if each.received]:
            firsts.append(min(times, key=_order))
        else:
            undated += (each for each in giving if each.participant or each.marked_late)
        marked_late |= _only_late_uploads(giving)
    received = max(firsts, key=_order, default=None)
    dated = replace(paper.submission, received=received, marked_late=marked_late)
    if undated:
        # An upload of unknown time must not borrow the time of an earlier one.
        dated = replace(dated, received=None, participant=undated[0].participant)
    submission = paper.submission if dated == paper.submission else dated
    return replace(paper, submission=submission, claims=tuple(claims))


def with_originals(paper: Match, handed_in: Sequence[Submission]) -> Match:
    """The paper, with the student's uploads from which a person may have typed or marked it."""
    uploads = [each for each in handed_in if each.is_from_an_lms]
    uploaded = {answer for each in uploads for answer in each.answers.items()}
    if uploaded.issuperset(paper.submission.answers.items()):
        uploads = [each for each in uploads if each.problem]
    return replace(paper, originals=tuple(uploads)) if uploads else paper


def first_arrival(first: Submission, again: Submission) -> Submission:
    """The first of two files that show the same page, dated by the earlier of them."""
    times = (each.received for each in (first, again) if each.received)
    received = min(times, key=_order, default=None)
    return replace(first, received=received, marked_late=_only_late_uploads((first, again)))


def last_arrival(paper: Submission, files: Sequence[Submission]) -> Submission:
    """A scanned paper, dated by the last of the files that its pages came in."""
    uploads = [file for file in files if file.participant]
    return replace(
        paper,
        received=last_received(files),
        marked_late=any(file.marked_late for file in files),
        participant=uploads[0].participant if uploads else "",
        unfinished=any(file.unfinished for file in files),
        time_doubt=max(file.time_doubt for file in files),
    )


def last_received(files: Sequence[Submission]) -> Timestamp | None:
    # An upload of unknown time must not borrow the time of an earlier one.
    if not all(file.received for file in files if file.participant):
        return None
    return max((file.received for file in files if file.received), key=_order, default=None)


def _only_late_uploads(submissions: Sequence[Submission]) -> bool:
    uploads = [each for each in submissions if each.lms_names]
    return bool(uploads) and all(each.marked_late for each in uploads)


def _order(time: Timestamp) -> timedelta:
    return on_one_clock(time.day_first)
