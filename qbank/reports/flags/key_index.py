"""Every sheet's numbers by label, sorted so that an answer finds the sheets that it fits."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import islice
from math import sqrt
from operator import mul

from qbank.exams.sheet import IssuedSheet
from qbank.grading.class_work import numerical_keys
from qbank.grading.results import PartResult, StudentResult
from qbank.grading.scheme import as_float

NEIGHBOURS = 20
"""How many sheets around a value show how crowded its region is."""
SAMPLE = 400
"""How many sheets show how the parts of a question depend on one another."""
RAREST = 1e-6
"""No one match is taken to be less likely than this."""


class LabelValues:
    """The values that sheets have under one label. A sheet is known by its position."""

    def __init__(self, entries: Sequence[tuple[float, int]], sheets: int) -> None:
        """`entries` are each value with its sheet, sorted, and come from so many `sheets`."""
        self._total = sheets
        self._values = [value for value, _ in entries]
        self._sheets = [sheet for _, sheet in entries]

    @cached_property
    def _by_sheet(self) -> dict[int, tuple[float, ...]]:
        found: dict[int, tuple[float, ...]] = defaultdict(tuple)
        for sheet, value in zip(self._sheets, self._values, strict=True):
            found[sheet] += (value,)
        return found

    def span(self, value: float, reach: float) -> range:
        """The positions, in sorted order, of the values within `reach` of this one."""
        low = bisect_right(self._values, value - reach)
        return range(low, bisect_left(self._values, value + reach, low))

    def sheets(self, span: range) -> set[int]:
        return set(self._sheets[span.start : span.stop])

    def fits(self, sheet: int, value: float, reach: float) -> bool:
        own = self._by_sheet.get(sheet, ())
        return bisect_right(own, value - reach) < bisect_left(own, value + reach)

    def chance(self, value: float, reach: float) -> float:
        """The chance that one more sheet would fit, judged from the sheets around the value."""
        total = self._total
        span = self.span(value, reach)
        seen = self.sheets(span)
        wanted = min(NEIGHBOURS, max(2, total // 2))
        low, high, radius = span.start - 1, span.stop, reach
        while len(seen) < wanted and (low >= 0 or high < len(self._values)):
            ends = (at for at in (low, high) if 0 <= at < len(self._values))
            radius, at = min((abs(self._values[at] - value), at) for at in ends)
            seen.add(self._sheets[at])
            low, high = (low - 1, high) if at == low else (low, high + 1)
        if len(seen) < 2:
            return 1.0
        # Evenly spread over the radius, or as many as fit exactly, whichever is more.
        nearby = (len(seen) - 1) * reach / max(radius, reach)
        return max(nearby / total, (len(self.sheets(span)) - 1) / total, RAREST)


class KeyIndex:
    """The numbers of every sheet, in two sets of columns.

    `worked` holds what each sheet's own numbers lead to: its key, and its holder's answers
    where they are right or a named mistake. `written` adds whatever else its holder typed.
    """

    def __init__(self, sheets: Sequence[IssuedSheet], students: Sequence[StudentResult]) -> None:
        self.position = {sheet.code: at for at, sheet in enumerate(sheets)}
        self.keys: dict[str, dict[int, float]] = defaultdict(dict)
        self.places: dict[str, int] = defaultdict(int)
        decimals = set()
        for at, sheet in enumerate(sheets):
            for label, value, printed in numerical_keys(sheet):
                self.keys[label][at] = value
                decimals.add((label, len(printed.partition(".")[2])))
        self.places.update(sorted(decimals))  # A label's largest number of places comes last.
        answers = defaultdict(list)
        for student in students:
            at = self.position[student.sheet]
            for part in student.parts:
                answers[part.label].append((at, part))
        self.worked: dict[str, LabelValues] = {}
        self.written: dict[str, LabelValues] = {}
        # Sets are large, so only one label's are held at a time.
        for label, keys in self.keys.items():
            worked = {(key, at) for at, key in keys.items()}
            others: set[tuple[float, int]] = set()
            for at, part in answers.pop(label, ()):
                if part.value is not None and at in keys:
                    (worked if is_own_work(part) else others).add((as_float(part.value), at))
            entries = sorted(worked)
            self.worked[label] = LabelValues(entries, len(keys))
            self.written[label] = LabelValues(sorted([*entries, *others - worked]), len(keys))
        self.shared_keys = {label: _shared(keys) for label, keys in self.keys.items()}
        self.freedom = cache(self._freedom)

    def _freedom(self, label: str, known: tuple[str, ...]) -> float:
        """The share of a key's spread that is left once the `known` keys of its sheet are given.

        It is √(1 − R²) on ranks, so a part that merely restates another adds no evidence.
        """
        if not known:
            return 1.0
        columns = [self.keys[each] for each in (label, *known)]
        sample = islice(columns[0], SAMPLE)
        rows = [[k[at] for k in columns] for at in sample if all(at in k for k in columns)]
        spare = len(rows) - len(columns)
        if spare < 3:  # too few sheets to tell
            return 1.0
        target, *others = map(_centred_ranks, zip(*rows, strict=True))
        if not any(target):
            return 0.0
        # Least squares by Gram-Schmidt, since loading NumPy would take longer than all the flags.
        left = target
        while others:
            first, *others = others
            if _dot(first, first) > 1e-6:
                left, *others = (_without(first, column) for column in (left, *others))
        return min(1.0, sqrt(_dot(left, left) / spare / (_dot(target, target) / (len(rows) - 1))))


def _centred_ranks(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    ranks = [bisect_left(ordered, value) for value in values]
    mean = sum(ranks) / len(ranks)
    return [rank - mean for rank in ranks]


def _dot(a: Sequence[float], b: Sequence[float]) -> float:
    total: float = sum(map(mul, a, b))
    return total


def _without(direction: list[float], column: list[float]) -> list[float]:
    """What is left of a column once its projection on the direction is taken away."""
    share = _dot(direction, column) / _dot(direction, direction)
    return [x - share * along for x, along in zip(column, direction, strict=True)]


def is_own_work(part: PartResult) -> bool:
    """Whether the numbers on the student's own sheet explain the answer."""
    return part.status in ("correct", "imprecise") or part.named_mistake


def _shared(keys: Mapping[int, float]) -> float:
    """How often two sheets have the very same key, as they do where it is a small count."""
    pairs = sum(n * (n - 1) for n in Counter(keys.values()).values())
    return pairs / max(len(keys) * (len(keys) - 1), 1)
