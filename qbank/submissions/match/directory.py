"""Looking students up by any ID, by name, and by near misses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from qbank.errors import QbankError, did_you_mean
from qbank.exams.roster import Student
from qbank.tables.contents import Known
from qbank.tables.headers import IDS, fold, role_of, words

_MAIN = "student"  # the heading that stands for each student's own ID
_LONGEST = 80  # characters in anything worth comparing letter by letter
_COMMONEST = 100  # students who share a word of their names, before it points to none of them


class Directory:
    """Every look-up gives the IDs of the students who fit: none, one or several."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.students = {student.id: student for student in students}
        self.has_ids = any(student.id != student.name for student in students)
        self._exact: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._loose: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        headings = _id_headings(students)
        for student in students:
            ids = {fold(heading): student.columns.get(heading, "") for heading in headings}
            for heading, id in (ids | {_MAIN: student.id}).items():
                if id:
                    self._exact[fold(id)].add((heading, student.id))
                    self._loose[_loosely(id)].add(student.id)
            for key in _name_keys(student.name):
                self._names[key].add(student.id)

    def exactly(self, id: str, heading: str = _MAIN) -> set[str]:
        """Where two ID columns share a value, the one with the same heading is meant."""
        found = self._exact.get(fold(id), set())
        return {who for under, who in found if under == heading} or {who for _, who in found}

    def loosely(self, id: str) -> set[str]:
        """The students with this ID, leading zeros and punctuation aside."""
        key = _loosely(id)
        return self._loose.get(key, set()) if key else set()

    def with_username(self, username: str) -> set[str]:
        """The students whose email has this before its `@`."""
        return self._usernames.get(fold(username), set())

    @cached_property
    def _usernames(self) -> dict[str, set[str]]:
        index: dict[str, set[str]] = defaultdict(set)
        for id, found in self._exact.items():
            if "@" in id:
                index[id.partition("@")[0]].update(who for _, who in found)
        return index

    def known(self, codes: Iterable[str]) -> Known:
        """What the readers need to tell the columns that say whose a row is."""
        names = (word for student in self.students.values() for word in words(student.name))
        return Known(frozenset(self._exact), frozenset(names), frozenset(codes))

    def named(self, name: str) -> set[str]:
        """The students with this name, its words in any order or run together as in Canvas."""
        return self._names.get("".join(sorted(words(name))), set())

    def only(self, text: str) -> str:
        """The ID of the one student whom the instructor means by this ID, email or name."""
        found = self.exactly(text) or self.loosely(text) or self.named(text)
        if len(found) != 1:
            close = did_you_mean(text, self.students)
            raise QbankError(f"'{text}' fits {len(found) or 'no'} students.{close}")
        return min(found)

    def better_named(self, name: str, who: str) -> set[str]:
        """The students whose names share more words with `name` than `who`'s does."""
        typed = set(_name_words(name))
        theirs = len(typed & set(_name_words(self.students[who].name)))
        others = {id for word in typed for id in self._by_word.get(word, ())}
        shared = {id: len(typed & set(_name_words(self.students[id].name))) for id in others}
        most = max(shared.values(), default=0)
        return {id for id, count in shared.items() if count == most > theirs}

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for student in self.students.values():
            for word in _name_words(student.name):
                index[word].append(student.id)
        return {word: ids for word, ids in index.items() if len(ids) <= _COMMONEST}

    def near(self, texts: Iterable[str]) -> set[str]:
        """The students whose ID or name is one typing error away from any of these texts."""
        keys = (key for text in texts for key in (fold(text), "".join(sorted(words(text)))))
        return {
            who
            for key in keys
            for shorter in _with_a_letter_dropped(key)
            for who in self._near.get(shorter, ())
        }

    @cached_property
    def _near(self) -> dict[str, list[str]]:
        # An index, since comparing each unknown ID with each student would be quadratic.
        index = defaultdict(list)
        keys = [(key, who) for key, found in self._exact.items() for _, who in found]
        keys += [
            ("".join(sorted(words(student.name))), student.id) for student in self.students.values()
        ]
        for key, who in keys:
            for shorter in _with_a_letter_dropped(key):
                index[shorter].append(who)
        return index


def _id_headings(students: Sequence[Student]) -> list[str]:
    """The headings of ID columns: so headed, or with values all different and shaped like IDs.

    A serial number or a column of marks may well be all different too, hence the shape.
    """
    headings = dict.fromkeys(heading for student in students for heading in student.columns)

    def holds_ids(heading: str) -> bool:
        values = [fold(value) for student in students if (value := student.columns.get(heading))]
        shaped = (re.fullmatch(r"(?=.*[\d@])(?!\d+[.,]\d+$).{5,80}", value) for value in values)
        return len(set(values)) == len(values) and all(shaped)

    return [heading for heading in headings if role_of(heading) in IDS or holds_ids(heading)]


def _loosely(id: str) -> str:
    id = fold(id)
    if "@" in id:
        return id
    id = re.sub(r"^(\d+)[.,]0$", r"\1", id)
    # S01 may be a slip for S010 as easily as for S001; only plain numbers lose zeros by themselves.
    return _without_zeros(id) if id.isdigit() else "".join(words(id))


def _without_zeros(id: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", id)


def _name_words(name: str) -> list[str]:
    """A name's words, without initials or an email's digits."""
    return [word for word in words(re.sub(r"\d", " ", name)) if len(word) > 1]


def _name_keys(name: str) -> set[str]:
    parts = words(name)
    turns = ("".join(parts[at:] + parts[:at]) for at in range(min(len(parts), 8)))
    return {"".join(sorted(parts)), *turns} - {""}


def _with_a_letter_dropped(key: str) -> Iterator[str]:
    if 1 < len(key) <= _LONGEST:
        yield key
        yield _without_zeros(key)
        yield from (key[:at] + key[at + 1 :] for at in range(len(key)))
