"""Joining Moodle's zips to its worksheets, which may each have been downloaded at another time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from qbank.submissions.submission import Participant, Submission
from qbank.tables.contents import Known
from qbank.tables.headers import words


class Downloads:
    """The submissions and worksheet rows that the runs of `grade` have brought."""

    def __init__(self, submissions: Sequence[Submission], rows: Sequence[Participant]) -> None:
        self._submissions = submissions
        self._rows: dict[tuple[str, str], list[Participant]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.first_batch):
            self._rows[row.number, _letters(row.name)].append(row)
        self._uploads: dict[str, list[Submission]] = defaultdict(list)
        for each in sorted(submissions, key=lambda each: each.first_batch):
            if each.participant:
                self._uploads[each.participant].append(each)
        lacking = [
            row
            for row in filter(_is_handed_in, rows)
            if all(each.first_batch > row.first_batch for each in self._uploads[row.number])
        ]
        self._maybe_newer = {row.first_batch for row in lacking}
        """The runs whose worksheet lists work that no zip had brought. Anyone's may be missing."""
        self._newer = {row.first_batch for row in lacking if self._uploads[row.number]}
        """Those for which such work came later, and so was not just an empty submission."""

    def not_downloaded(self) -> Iterator[Participant]:
        """The latest row of each student whose last upload may be in none of the zips."""
        for rows in self._rows.values():
            latest = max(rows, key=lambda row: row.batch)
            first = _first_with_its_time(latest, rows)
            runs = [each.batch for each in self._uploads[latest.number]]
            if not _is_handed_in(latest) or any(run > first.first_batch for run in runs):
                continue
            if first.first_batch in self._maybe_newer or self._came_without_a_zip(first, rows):
                yield latest

    def _came_without_a_zip(self, row: Participant, rows: Sequence[Participant]) -> bool:
        """Whether the row has a new time, and no zip has come since the student's last."""
        earlier = [each for each in rows[: rows.index(row)] if _is_handed_in(each)]
        return bool(earlier) and not any(
            earlier[-1].first_batch < run <= row.first_batch
            for each in self._uploads[row.number]
            for run in (each.first_batch, each.batch)
        )

    def dated(self, known: Known) -> Iterator[Submission]:
        """The submissions, with each upload's time, email and status from a worksheet."""
        for each in self._submissions:
            rows = self._rows.get((each.participant, _letters("".join(each.lms_names))))
            if not rows:
                yield each
                continue
            copies = [
                x for x in self._uploads[each.participant] if x.fingerprint == each.fingerprint
            ]
            dating = (row for row in rows if self._dates(row, rows, each, copies[0].first_batch))
            if email := next(filter(known.is_id, (row.email for row in rows)), ""):
                each = replace(each.with_inferred(email), login=email)
            status = _row_for(max(copy.batch for copy in copies), rows)
            yield replace(
                each,
                received=next((row.handed_in for row in dating), each.received),
                unfinished=each.unfinished or status.unfinished,
                extension=max(rows, key=lambda row: row.batch).extension,
            )

    def _dates(
        self, row: Participant, rows: Sequence[Participant], upload: Submission, arrived: int
    ) -> bool:
        """Whether the row's time is this upload's, whose answers first came in the run `arrived`.

        A row has only the time of the last upload. So it dates neither a file that was first graded
        after the worksheet, nor one that another had replaced by then. And a time that has dated
        one upload does not date the next, as when an old worksheet is given again.
        """
        if not row.handed_in or row.batch < upload.first_batch:
            return False
        uploads, first = self._uploads[row.number], _first_with_its_time(row, rows)
        runs = [each.first_batch for each in uploads]
        if first.first_batch in self._newer or self._came_without_a_zip(first, rows):
            next_zip = next((run for run in runs if run > first.first_batch), runs[-1])
            return upload.fingerprint in {
                x.fingerprint for x in uploads if x.first_batch == next_zip
            }
        replaced = any(upload.first_batch < run <= row.first_batch for run in runs)
        return not (replaced or runs[0] <= first.first_batch < arrived)


def _is_handed_in(row: Participant) -> bool:
    return bool(row.handed_in) and not row.unfinished


def _first_with_its_time(row: Participant, rows: Sequence[Participant]) -> Participant:
    return next(each for each in rows if each.handed_in == row.handed_in)


def _row_for(run: int, rows: Sequence[Participant]) -> Participant:
    """The row that has the status of a download: the first given with or after it, or the last.

    So a draft stays one until it is downloaded again, as it may have changed before submission.
    """
    in_order = sorted(rows, key=lambda row: row.batch)
    return next((row for row in in_order if row.batch >= run), in_order[-1])


def _letters(name: str) -> str:
    """Moodle drops some punctuation from a name to make a folder's."""
    return "".join(words(name))
