"""A review as the desk works it: by the card, with undo. One request is served at a time."""

import secrets
from collections.abc import Sequence

from msgspec import Struct, structs

from qbank.desk.cases import ALL_EXTRAS, CaseCard, case_card
from qbank.desk.piles import Card, Pile, Question, cards_of, piles_of, question_of
from qbank.errors import QbankError, printable
from qbank.grading.decisions.desk_file import Given
from qbank.grading.grade import Request
from qbank.grading.mark_sheet import mark_script
from qbank.grading.review import Earlier, Review, ReviewItem
from qbank.grading.store import load_journal
from qbank.reports.pipeline import grade
from qbank.submissions.submission import IGNORE, Case
from qbank.words import counted
from qbank.workers import Progress, no_progress


class Queue(Struct, frozen=True):
    title: str
    piles: list[Pile]
    cards: Sequence[Card | CaseCard | int]
    """A number stands for the card at that place in the queue that the page already has."""
    roster: list[tuple[str, str]]
    last: str = ""
    """The case that was decided last, after which the marking resumes."""
    version: str = ""


class Desk:
    """`step` is the page's name for one action of the marker's, by which it can be undone."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self._items: dict[str, ReviewItem] = {}
        self._steps: dict[str, Earlier] = {}
        self._cards: dict[str, list[tuple[Card, ReviewItem]]] = {}
        """Each script's cards in the last queue, by the fingerprint of its result."""
        self._sent = Queue("", [], [], [])

    def queue(self, progress: Progress = no_progress) -> Queue:
        marked = self.review.marked_scripts(progress)
        work = self.review.work
        earlier, self._cards = self._cards, {}
        for script, marks in marked:
            key = marks.result.fingerprint
            self._cards[key] = earlier[key] if key in earlier else list(cards_of(script, marks))
        cards = [pair for theirs in self._cards.values() for pair in theirs]
        place = {label: at for at, label in enumerate(work.labels)}
        # The order of the codes tells nothing of who is who. Paper is sought in the roster's order.
        cards.sort(key=lambda pair: (place[pair[0].label], "" if pair[0].on_paper else pair[0].id))
        self._items = {card.id: item for card, item in cards}
        names = {student.id: printable(student.name) for student in work.roster}
        extras = {case.fingerprint for case in self.review.extras()}
        cases = [
            case_card(case, names, len(extras) if case.fingerprint in extras else 0)
            for case in self.review.submissions()
        ]
        revisions = work.ledger.revisions
        return Queue(
            work.record.exam.title,
            piles_of(work, cards),
            [*cases, *(card for card, _ in cards)],
            list(names.items()),
            revisions[-1].decision.case if revisions else "",
        )

    def queue_since(self, version: str) -> Queue:
        """The queue for a page that has this version of it. A large class's is 10 MB in full."""
        known = self._sent.cards if version == self._sent.version else ()
        place = {id(card): at for at, card in enumerate(known)}
        queue = structs.replace(self.queue(), version=secrets.token_hex(8))
        changes = structs.replace(queue, cards=[place.get(id(card), card) for card in queue.cards])
        self._sent = queue
        return changes

    def question(self, id: str) -> Question:
        return question_of(self.review.work, self._item(id))

    def decide(self, step: str, ids: Sequence[str], given: Given) -> list[Card]:
        """Save one decision for these answers. Returns their students' cards as they now are."""
        items = [self._item(id) for id in ids]
        script, label, work = items[0].script, items[0].label, self.review.work
        mark = given.mark_for(work.question(script, label), work.worth(script, label))
        if mark is None and not (given.reading.strip() or given.automatic):
            raise QbankError("Give a mark or a reading.")
        earlier = self.review.earlier(ids)
        self.review.decide(
            items, reading=given.reading, mark=mark, comment=given.comment, ticks=given.ticks
        )
        self._steps[step] = earlier
        return self._cards_beside(items)

    def match(self, step: str, id: str, choice: str) -> None:
        cases = [self._case(id)]
        if choice == ALL_EXTRAS:
            cases, choice = self.review.extras(), IGNORE
        earlier = self.review.earlier(case.fingerprint for case in cases)
        self.review.match(cases, choice.strip())
        self._steps[step] = earlier

    def read_part(self, step: str, id: str, part: str, reading: str) -> None:
        """Put text that no label took, which case `id` is about, in its place."""
        students = self._case(id).students
        items = self.review.answers(students[0], part) if students and reading.strip() else []
        if len(items) != 1:
            raise QbankError("Name one part and its value, as in '1a 0.783'.")
        earlier = self.review.earlier([items[0].script.case(items[0].label)])
        self.review.decide(items, reading=reading)
        self._steps[step] = earlier

    def undo(self, step: str) -> list[Card]:
        """Take a step back. One that was refused has nothing to take back."""
        earlier = self._steps.get(step, {})
        self.review.restore(earlier)
        self._steps.pop(step, None)
        return self._cards_beside([self._items[id] for id in earlier if id in self._items])

    def update_outputs(self) -> str:
        """Grade again. Returns a line for the marker."""
        folder, made = self.review.folder, self.review.made
        run = grade(folder, Request(reuse=True), has_lock=True)
        self.review = Review(folder, load_journal(folder), quick=True)
        self.review.made = made
        final = sum(student.final for student in run.result.students)
        grades = counted(len(run.result.students) + len(run.result.held), "grade")
        return f"The gradebook and feedback are up to date. Final: {final:,} of {grades}."

    def _case(self, id: str) -> Case:
        if not any(case.fingerprint == id for case in self.review.submissions()):
            self.review.catch_up()  # An undo since the last queue may have opened it again.
        for case in self.review.submissions():
            if case.fingerprint == id:
                return case
        raise QbankError("Another decision has settled this meanwhile.")

    def _item(self, id: str) -> ReviewItem:
        if id not in self._items:
            raise QbankError("Another decision has changed this answer meanwhile.")
        return self._items[id]

    def _cards_beside(self, items: Sequence[ReviewItem]) -> list[Card]:
        """All these students' cards, as a new reading can put a later part in doubt."""
        cards = []
        for script in {item.script.student.id: item.script for item in items}.values():
            decided = self.review.decided(script)
            for card, item in cards_of(decided, mark_script(self.review.work.scheme, decided)):
                if card.open or card.id not in self._items:
                    self._items[card.id] = item
                cards.append(card)
        return cards
