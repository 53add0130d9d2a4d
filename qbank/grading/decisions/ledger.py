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

StudentPart = tuple[str, str]
"""A `student_code` and a label, which stay the same when the answer changes."""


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

    def edits(self, rows: Sequence[Decision], stamp: str, source: str) -> Iterator[Revision]:
        """What a person changed in a decisions file. A row that they left alone changes nothing.

        A copy that is given again corrects what it said before, and disputes only other people.
        """
        corrected = self._corrected_by(rows, source)
        for row in rows:
            standing, history = self.standing(row.case), self.history(row.case)
            as_written = _merged(row.case, [each for each in history if each.id in row.revisions])
            is_edited = row.content != as_written.content
            last = corrected.get(row.case)
            if row.content == standing.content:
                continue
            if stamp == self.stamp or not (source or row.revisions or standing.filled):
                if is_edited:
                    yield revision(row, standing.revisions, source)
            elif last and last.id not in row.revisions:
                is_news = is_edited or last.id in standing.revisions
                has_seen_more = not set(row.revisions) <= set(last.replaces)
                if is_news and (has_seen_more or row.content != last.decision.content):
                    yield revision(row, (*row.revisions, last.id), source)
            elif is_edited and (row.revisions or not self._has_said(row, source)):
                yield revision(row, row.revisions, source)

    def _corrected_by(self, rows: Sequence[Decision], source: str) -> dict[str, Revision]:
        """The last revision of each case from this source, if the rows are the same copy's.

        Two markers' copies may be saved under one name, and then decide mostly different cases.
        """
        about_answers = any(row.label for row in rows)
        last = {
            each.decision.case: each
            for each in self.revisions
            if source and each.source == source and not each.proposed
            if bool(each.decision.label) == about_answers
        }
        before = {case for case, each in last.items() if each.decision.filled}
        now = {row.case for row in rows if row.filled and (row.case in last or not row.revisions)}
        is_same_copy = not before or now <= last.keys() or len(before & now) > len(before - now)
        return last if is_same_copy else {}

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
                yield self._doubted(decision, "a file that lacks its row")
            else:
                yield revision(Decision(decision.case), decision.revisions)

    def marks(
        self, rows: Iterable[Decision], source: str, *, has_comments: bool
    ) -> Iterator[Revision]:
        """Revisions from a file of marks, which corrects itself and disputes other markers."""
        for row in rows:
            latest, standing = self.latest(row.case), self.standing(row.case)
            own = [each for each in latest if each.source == source and not each.proposed]
            unmarked = [each for each in latest if each.decision.mark is None or each.proposed]
            # A reading stays, but a file may correct its own dash to a mark, or the reverse.
            correcting = own and (standing.marked_blank or not standing.reading)
            reading = standing.reading if standing.settles and not correcting else row.reading
            emptied = has_comments and self._author_of_comment(standing) == source
            comment = row.comment or ("" if emptied else standing.comment)
            row = replace(row, reading=reading, comment=comment)
            if row.content != standing.content and (own or not self._has_said(row, source)):
                yield revision(row, {each.id for each in (*own, *unmarked)}, source)

    def withdrawals(
        self, rows: Sequence[Decision], empty: Iterable[StudentPart], source: str
    ) -> Iterator[Revision]:
        """Revisions for the marks that a file gave before, and that its `rows` no longer give.

        A cell that is now `empty` takes its mark back. The mark goes to review instead if the file
        has only new marks, since it may be another under the same name. A mark whose row has gone
        stays, unless the file is plainly the same one.
        """
        earlier: dict[StudentPart, list[Revision]] = defaultdict(list)
        for latest in map(self.latest, self._by_case):
            for each in () if any(other.proposed for other in latest) else latest:
                if each.source == source and each.decision.mark is not None:
                    earlier[each.decision.whose, each.decision.label].append(each)
        kept = earlier.keys() & {(row.whose, row.label) for row in rows}
        dropped = earlier.keys() - kept
        emptied = dropped.intersection(empty) if dropped else set()
        is_same_file = len(kept) > len(dropped - emptied)
        for part in sorted(dropped):
            for each in earlier[part]:
                old = each.decision
                if part in emptied and (kept or not rows):
                    reading = "" if old.marked_blank else old.reading
                    undone = Decision(old.case, old.student, old.part, old.typed, reading=reading)
                    yield revision(undone, (each.id,), source)
                elif part in emptied or is_same_file:
                    yield self._doubted(old, "a later file of that name")

    def _doubted(self, decision: Decision, source: str) -> Revision:
        """A proposal to take the decision back, which sends it to review."""
        undone = Decision(decision.case, decision.student, decision.part, automatic=True)
        # Naming what is already replaced keeps it apart from a like proposal that was settled.
        replaced = {id for each in self.history(decision.case) for id in each.replaces}
        return revision(undone, replaced, source, proposed=True)

    def _author_of_comment(self, decision: Decision) -> str | None:
        """The source that first gave the decision's comment."""
        history = self.history(decision.case)
        return next((r.source for r in history if r.decision.comment == decision.comment), None)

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
