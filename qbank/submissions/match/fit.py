"""Answers are evidence of whose they are: which sheet's keys does a submission fit?

This is a quick, rough comparison that gives no marks. It only raises questions for a person.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import ceil

from qbank.submissions.submission import Submission

_NUMBER = re.compile(r"(?:.*=)? *(-?\d{1,12}|-?(?=[.,]\d))(?:[.,](\d{1,20}))? *(%?)")
# A class or a paper is judged on at least this many different numbers.
_FEWEST_TO_JUDGE = 10

Range = tuple[float, float]


class SheetKeys:
    """The numerical keys of every sheet, by code and then by label."""

    def __init__(self, keys: Mapping[str, Mapping[str, float]]) -> None:
        self._keys = keys
        # These are kept by fingerprint, since the class is matched again after each decision.
        self._best: dict[tuple[str, str, float], str | None] = {}
        self._tallies: dict[tuple[str, str], tuple[int, int]] = {}
        columns: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for code, by_label in keys.items():
            for label, key in by_label.items():
                columns[label].append((key, code))
        # A key that is the same on every sheet says nothing about which was sat.
        varying = {
            label: sorted(column)
            for label, column in columns.items()
            if any(key != column[0][0] for key, _ in column)
        }
        self._sorted_keys = {label: [key for key, _ in column] for label, column in varying.items()}
        self._sorted_codes = {
            label: [code for _, code in column] for label, column in varying.items()
        }

    def fit(self, submission: Submission, code: str) -> int:
        """How many of the submission's numbers are this sheet's keys."""
        return self._tally(submission, code)[0]

    def _tally(self, submission: Submission, code: str) -> tuple[int, int]:
        """How many of the submission's numbers are this sheet's keys, and how many it has."""
        key = submission.fingerprint, code
        if key not in self._tallies:
            ranges = self._ranges(submission)
            self._tallies[key] = self._count(ranges, code), len(ranges)
        return self._tallies[key]

    def best_sheet(
        self, submission: Submission, own: str = "", *, share: float = 1 / 2
    ) -> str | None:
        """The one sheet that fits best, if it fits more numbers than `own` does.

        It must also fit two of them at least, and this `share` of them.
        """
        key = submission.fingerprint, own, share
        if key not in self._best:
            self._best[key] = self._best_sheet(self._ranges(submission), own, share)
        return self._best[key]

    def _best_sheet(self, ranges: Mapping[str, Range], own: str, share: float) -> str | None:
        needed = max(2, ceil(share * len(ranges)), self._count(ranges, own) + 1)
        if needed > len(ranges):
            return None
        # A sheet that fits `needed` numbers fits two of any `len - needed + 2`, so the rarest do.
        spans = sorted((self._span(label, *ends), label) for label, ends in ranges.items())
        hits = Counter(
            chain.from_iterable(
                self._sorted_codes[label][start : start + count]
                for (count, start), label in spans[: len(ranges) - needed + 2]
            )
        )
        fits = {code: self._count(ranges, code) for code, count in hits.items() if count > 1}
        most = max(fits.values(), default=0)
        best = [code for code, fit in fits.items() if fit == most]
        return best[0] if most >= needed and len(best) == 1 else None

    def fits_only_by_chance(self, papers: Sequence[tuple[Submission, str]]) -> bool:
        """Whether these submissions fit their own sheets hardly better than their neighbours'."""
        tallies = [self._tally(*paper) for paper in papers]
        if 2 * sum(fit for fit, _ in tallies) >= max(sum(typed for _, typed in tallies), 1):
            return False
        read = [(self._ranges(submission), code) for submission, code in papers]
        # One that fits another sheet of this exam is misfiled, which is asked about by itself.
        misfiled = (self.best_sheet(*paper) for paper in papers)
        read = [
            paper for paper, other in zip(read, misfiled, strict=True) if paper[0] and not other
        ]
        different = {item for ranges, _ in read for item in ranges.items()}
        if len(read) < 2 or len(different) < _FEWEST_TO_JUDGE:
            return False
        by_chance = self._share([(ranges, self._neighbours[code]) for ranges, code in read])
        return self._share(read) < by_chance + 1 / 10

    def fits_no_sheet(self, submission: Submission, code: str) -> bool:
        """Whether a paper has many numbers, and not one more is right than on an average sheet."""
        ranges = self._ranges(submission)
        if len(ranges) < _FEWEST_TO_JUDGE or self.best_sheet(submission, code):
            return False
        own = self.fit(submission, code)
        on_all_sheets = sum(self._span(label, *ends)[0] for label, ends in ranges.items())
        return own < (on_all_sheets - own) / (len(self._keys) - 1) + 1

    def has_nothing_right(self, submission: Submission, code: str) -> bool:
        """Whether a paper is mostly numbers, none of them right, and is no other sheet's."""
        fit, typed = self._tally(submission, code)
        is_mostly_numbers = typed > max(2, len(submission.answers) / 2)
        return not fit and is_mostly_numbers and not self.best_sheet(submission, code)

    def _share(self, papers: Sequence[tuple[Mapping[str, Range], str]]) -> float:
        """The share of these numbers that are their sheets' keys."""
        typed = sum(len(ranges) for ranges, _ in papers)
        return sum(self._count(ranges, code) for ranges, code in papers) / max(typed, 1)

    @cached_property
    def _neighbours(self) -> dict[str, str]:
        codes = list(self._keys)
        return dict(zip(codes, codes[1:] + codes[:1], strict=True))

    def _ranges(self, submission: Submission) -> dict[str, Range]:
        """For each plainly typed number, the keys that it could be a rounding of."""
        ranges = {}
        for label, text in submission.answers.items():
            if label in self._sorted_keys and len(text) < 80 and (found := _NUMBER.fullmatch(text)):
                whole, decimals, per_cent = found.groups("")
                value, places = float(f"{whole}.{decimals}0"), len(decimals)
                if per_cent and self._sorted_keys[label][-1] <= 1:
                    value, places = value / 100, places + 2
                margin = 0.0051 if places == 2 else 0.0011
                ranges[label] = value - margin, value + margin
        return ranges

    def _count(self, ranges: Mapping[str, Range], code: str) -> int:
        keys = self._keys.get(code, {})
        return sum(
            low <= keys[label] <= high for label, (low, high) in ranges.items() if label in keys
        )

    def _span(self, label: str, low: float, high: float) -> tuple[int, int]:
        """How many of a label's sorted keys lie in the range, and where they start."""
        keys = self._sorted_keys[label]
        start = bisect_left(keys, low)
        return bisect_right(keys, high, start) - start, start
