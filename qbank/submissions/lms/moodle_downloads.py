"""Joining Moodle's zips to its worksheets, which may each have been downloaded at another time.

A worksheet has only the time of each student's last upload. So each time is given to the files of
one zip: the last that `grade` had been given by then, or the next if that one is seen to be older.
"""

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
        self._zips: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        """By participant and run, the fingerprints of the files that the run brought."""
        for each in submissions:
            for run in (each.first_batch, each.batch) if each.participant else ():
                self._zips[each.participant][run].add(each.fingerprint)
        self._rows: dict[tuple[str, str], list[Participant]] = defaultdict(list)
        for row in sorted(rows, key=lambda row: row.first_batch):
            self._rows[row.number, _letters(row.name)].append(row)
        lacking = [row for row in filter(_is_handed_in, rows) if not self._zips_until(row)]
        self._maybe_newer = {row.first_batch for row in lacking}
        """The runs whose worksheet lists work that no zip had brought. Anyone's may be missing."""
        self._newer = {row.first_batch for row in lacking if self._zips[row.number]}
        """Those for which such work came later, and so was not just an empty submission."""
        self._older = {run for theirs in self._rows.values() for run in self._unaware(theirs)}
        """The runs whose worksheet is older than a zip, and so dates nothing."""

    def _zips_until(self, row: Participant) -> list[int]:
        return [run for run in self._zips[row.number] if run <= row.first_batch]

    def _unaware(self, rows: Sequence[Participant]) -> Iterator[int]:
        """The runs in which a student had files in a zip, yet no worksheet knew of any."""
        known = [row.first_batch for row in rows if row.handed_in or row.unfinished]
        for row in rows:
            if self._zips_until(row) and all(run > row.first_batch for run in known):
                yield row.first_batch

    def _times(self, rows: Sequence[Participant]) -> list[Participant]:
        """A student's first row with each time, whose `batch` is the last to bring that time."""
        found: dict[object, Participant] = {}
        for row in rows:
            if row.handed_in and row.first_batch not in self._older:
                first = found.setdefault((row.handed_in.day_first, row.unfinished), row)
                if row.batch > first.batch:
                    found[row.handed_in.day_first, row.unfinished] = replace(first, batch=row.batch)
        return list(found.values())

    def _came_without_a_zip(self, row: Participant, times: Sequence[Participant]) -> bool:
        """Whether no zip came between a student's last time and this new one."""
        at = times.index(row)
        return at > 0 and all(run <= times[at - 1].first_batch for run in self._zips_until(row))

    def _files_dated_by(self, row: Participant, times: Sequence[Participant]) -> set[str]:
        zips = self._zips[row.number]
        run = max(self._zips_until(row), default=0)
        if row.first_batch in self._newer or self._came_without_a_zip(row, times):
            run = min((later for later in zips if later > row.first_batch), default=run)
        # Files that came after the worksheet was last given may be newer than it.
        return zips[run] & _brought_by(zips, row.batch) if run else set()

    def not_downloaded(self) -> Iterator[Participant]:
        """The latest row of each student whose last upload may be in none of the zips."""
        for times in filter(None, map(self._times, self._rows.values())):
            row = times[-1]
            if row.unfinished or any(run > row.first_batch for run in self._zips[row.number]):
                continue
            if row.first_batch in self._maybe_newer or self._came_without_a_zip(row, times):
                yield row

    def dated(self, known: Known) -> Iterator[Submission]:
        """The submissions, with each upload's time, email and status from a worksheet."""
        for each in self._submissions:
            rows = self._rows.get((each.participant, _letters("".join(each.lms_names))))
            if not rows:
                yield each
                continue
            zips = self._zips[each.participant]
            last_run = max(run for run, files in zips.items() if each.fingerprint in files)
            dated = self._with_time(each, rows, last_run)
            if email := next(filter(known.is_id, (row.email for row in rows)), ""):
                dated = replace(dated.with_inferred(email), login=email)
            yield replace(dated, unfinished=each.unfinished or _row_for(last_run, rows).unfinished)

    def _with_time(self, upload: Submission, rows: Sequence[Participant], run: int) -> Submission:
        """The upload, which last came in this run, with its time and any doubt about that."""
        times = self._times(rows)
        dated = [(row.handed_in, self._files_dated_by(row, times)) for row in times]
        own = [(stamp, files) for stamp, files in dated if stamp and upload.fingerprint in files]
        if not own:
            stamp = times[-1].handed_in if times and times[-1].batch >= run else None
            doubt = f"Moodle's last time, '{stamp.text}', was given to other files" if stamp else ""
            return replace(upload, time_doubt=doubt)
        # A file keeps its time while others change around it.
        stamps = [stamp for stamp, files in own if files == own[0][1]]
        doubt = ""
        if extension := max(rows, key=lambda row: row.batch).extension:
            doubt = f"Moodle says '{extension}'"
        elif len(stamps) > 1:
            # They may have been handed in twice, or that worksheet may be older than its zip.
            first = next(row for row in times if row.handed_in == stamps[0])
            what = "a draft of the same answers" if first.unfinished else "the same answers"
            doubt = f"an earlier worksheet has '{stamps[0].text}' for {what}"
        return replace(upload, received=stamps[-1], time_doubt=doubt)


def _brought_by(zips: dict[int, set[str]], last_run: int) -> set[str]:
    return {file for run, files in zips.items() if run <= last_run for file in files}


def _is_handed_in(row: Participant) -> bool:
    return bool(row.handed_in) and not row.unfinished


def _row_for(run: int, rows: Sequence[Participant]) -> Participant:
    """The row that has the status of a download: the first given with or after it, or the last.

    So a draft stays one until it is downloaded again, as it may have changed before submission.
    """
    in_order = sorted(rows, key=lambda row: row.batch)
    return next((row for row in in_order if row.batch >= run), in_order[-1])


def _letters(name: str) -> str:
    """Moodle drops some punctuation from a name to make a folder's."""
    return "".join(words(name))
