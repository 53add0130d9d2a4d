"""Which IDs of a roster a handwritten one resembles.

The reader knows only digits. It takes a letter for some digit or passes over it, so `S007` may
come back as `5007` or `007`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from qbank.exams.roster import Student
from qbank.submissions.match.directory import Directory

_SLIGHT = 0.3
"""The cost of a letter however it is read, or of a leading zero left out. A misreading costs 1."""
_LONGEST = 40


class WrittenIds:
    def __init__(self, ids: Iterable[str]) -> None:
        students = [Student(id, digits_of(id)) for id in ids]
        self._by_digits = Directory(students)
        self._by_ending: dict[str, set[str]] = defaultdict(set)
        for student in students:
            self._by_ending[_ending(student.name)].add(student.id)

    def resembling(self, written: str) -> set[str]:
        """The IDs that these digits may be. Indexes spare comparing them with the whole roster."""
        found = self._by_digits.near([written]) | self._by_ending.get(_ending(written), set())
        return {id for id in found if distance(written, id) <= max(len(id) / 2, 1)}


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def _ending(digits: str) -> str:
    return digits[-2:].zfill(2)


def distance(written: str, id: str) -> float:
    """The edit distance from the digits that were read to an ID."""
    written, is_leading = written[:_LONGEST], True
    costs = [float(count) for count in range(len(written) + 1)]
    for character in id[:_LONGEST]:
        is_digit = character.isdigit()
        is_leading = is_leading and not (is_digit and character != "0")
        left_out = _SLIGHT if is_leading or not is_digit else 1
        before, costs = costs, [costs[0] + left_out]
        for at, digit in enumerate(written):
            read_as = float(digit != character) if is_digit else _SLIGHT
            costs.append(min(before[at] + read_as, before[at + 1] + left_out, costs[at] + 1))
    return round(costs[-1], 1)
