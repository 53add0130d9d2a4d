"""Every revision of every decision, from which the standing ones follow. No I/O.

A revision names those that it replaces, as a commit names its parents. Two markers' ledgers
therefore merge by being put together: a case on which they differ has two latest revisions, and
is disputed until a person decides it again.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from qbank.grading.decisions.decision import Decision
from qbank.submissions.submission import fingerprint_of


class Revision(Struct, frozen=True):
    id: str
    decision: Decision
    """An empty one takes a decision back."""
    replaces: tuple[str, ...]
    source: str = ""
    """The file that it came from, unless that was the folder's own decisions file."""
    proposed: bool = False
    """Whether it was typed into the gradebook, and so counts only once a person confirms it."""


def revision(
    decision: Decision, replaces: Iterable[str], source: str = "", *, proposed: bool = False
) -> Revision:
    """A revision whose id depends only on the change, so that merging twice changes nothing."""
    parents = tuple(sorted(replaces))
    id = fingerprint_of(decision.case, decision.content, parents, proposed)
    return Revision(id, replace(decision, place="", revisions=()), parents, source, proposed)


@dataclass(frozen=True)
class Ledger:
    revisions: tuple[Revision, ...] = ()
    _standing: dict[str, Decision] = field(default_factory=dict, compare=False, repr=False)
    """The standing decisions that have been worked out so far, by case."""

    def plus(self, more: Iterable[Revision]) -> "Ledger":
        revisions, untouched = {each.id: each for each in self.revisions}, dict(self._standing)
        for each in more:
            revisions[each.id] = each
            untouched.pop(each.decision.case, None)
        return Ledger(tuple(revisions.values()), untouched)

    @cached_property
    def _by_case(self) -> dict[str, list[Revision]]:
        by_case = defaultdict(list)
        for each in self.revisions:
            by_case[each.decision.case].append(each)
        return dict(by_case)

    def history(self, case: str) -> Sequence[Revision]:
        return self._by_case.get(case, ())

    def latest(self, case: str) -> list[Revision]:
        """The revisions of a case that no other replaces."""
        history = self.history(case)
        replaced = {id for each in history for id in each.replaces}
        return [each for each in history if each.id not in replaced]

    def standing(self, case: str) -> Decision:
        if case not in self._standing:
            self._standing[case] = _merged(case, self.latest(case))
        return self._standing[case]

    @cached_property
    def decisions(self) -> tuple[Decision, ...]:
        """Every standing or disputed decision."""
        return tuple(d for d in map(self.standing, self._by_case) if d.filled or d.dispute)

    @cached_property
    def stamp(self) -> str:
        """A digest of the revisions, which tells a current decisions file from an older copy."""
        return fingerprint_of(sorted(each.id for each in self.revisions))

    def edits(self, rows: Iterable[Decision], stamp: str, source: str) -> Iterator[Revision]:
        """What a person changed in a decisions file. A row that they left alone changes nothing."""
        for row in rows:
            standing, history = self.standing(row.case), self.history(row.case)
            as_written = _merged(row.case, [each for each in history if each.id in row.revisions])
            if row.content in (as_written.content, standing.content):
                continue
            if stamp == self.stamp or not (source or row.revisions or standing.filled):
                yield revision(row, standing.revisions, source)
            elif row.revisions or not self._has_said(row, source):
                yield revision(row, row.revisions, source)

    def deletions(
        self, rows: Iterable[Decision], stamp: str, *, doubtful: bool
    ) -> Iterator[Revision]:
        """Decisions whose rows were deleted. An older copy of the file merely lacks them.

        A marker may delete rows only to see their own, so `doubtful` deletions go to review.
        """
        listed = {row.case for row in rows}
        for decision in self.decisions if stamp == self.stamp else ():
            if decision.case in listed or decision.dispute:
                continue
            if doubtful and decision.label and decision.settles:
                undone = Decision(decision.case, decision.student, decision.part, automatic=True)
                yield revision(undone, (), "a file that lacks its row", proposed=True)
            else:
                yield revision(Decision(decision.case), decision.revisions)

    def marks(self, rows: Iterable[Decision], source: str) -> Iterator[Revision]:
        """Revisions from a file of marks, which corrects itself and disputes other markers."""
        for row in rows:
            latest, standing = self.latest(row.case), self.standing(row.case)
            own = [each for each in latest if each.source == source and not each.proposed]
            unmarked = [each for each in latest if each.decision.mark is None or each.proposed]
            # A reading stays, but a file may correct its own dash to a mark, or the reverse.
            correcting = own and (standing.marked_blank or not standing.reading)
            reading = standing.reading if standing.settles and not correcting else row.reading
            row = replace(row, reading=reading, comment=row.comment or standing.comment)
            if row.content != standing.content and (own or not self._has_said(row, source)):
                yield revision(row, {each.id for each in (*own, *unmarked)}, source)

    def proposals(self, rows: Iterable[Decision], source: str) -> Iterator[Revision]:
        for row in rows:
            if row.verdict != self.standing(row.case).verdict:
                yield revision(row, (), source, proposed=True)

    def _has_said(self, row: Decision, source: str) -> bool:
        """A file that is read again must not bring its old mark to a newer answer or decision."""
        return (source, row.whose, row.label, row.verdict) in self._said

    @cached_property
    def _said(self) -> set[tuple[object, ...]]:
        return {
            (each.source, each.decision.whose, each.decision.label, each.decision.verdict)
            for each in self.revisions
            if each.source and not each.proposed and each.decision.label
        }


def _merged(case: str, revisions: Sequence[Revision]) -> Decision:
    """One decision if the revisions agree on the mark, and otherwise a dispute."""
    ids = tuple(sorted(each.id for each in revisions))
    settling = [each for each in revisions if each.decision.settles]
    chosen = (settling or revisions)[-1].decision if revisions else Decision(case)
    if len({each.decision.verdict for each in settling}) > 1 or any(r.proposed for r in settling):
        sides = (
            each.decision.in_words() + (f" in {each.source}" if each.source else "")
            for each in settling
        )
        dispute = ", and ".join(dict.fromkeys(sides))
        return Decision(case, chosen.student, chosen.part, revisions=ids, dispute=dispute)
    comments = dict.fromkeys(each.decision.comment for each in revisions)
    extras = {name: cell for each in revisions for name, cell in each.decision.extras.items()}
    return replace(chosen, comment=" ".join(filter(None, comments)), extras=extras, revisions=ids)
