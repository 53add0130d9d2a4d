"""Whose each coded page is: its sheet's owner's, or whoever a person says wrote their ID on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedSheet
from qbank.scans.pages import ReadPage
from qbank.scans.written_ids import WrittenIds, digits_of, distance
from qbank.submissions.match.cases import Cases
from qbank.submissions.match.directory import Directory
from qbank.submissions.match.identify import SUGGESTIONS
from qbank.submissions.scanned import ScannedPage
from qbank.submissions.submission import EACH, IGNORE, Case, Submission, fingerprint_of
from qbank.words import counted, listed

_SURE = 0.9
_SHUFFLED = 0.2
"""A pile counts as shuffled if its booklets are broken up this many times each."""


@dataclass(frozen=True)
class PilePage:
    """A page in the pile, with the file that it came in."""

    read: ReadPage
    file: Submission
    source: str

    @property
    def shown(self) -> ScannedPage:
        read = self.read
        id_picture = read.id_frame.picture if read.id_frame else ""
        return ScannedPage(read.id, self.source, read.picture, read.sheet, read.number, id_picture)

    @property
    def written_id(self) -> str:
        """The digits that were read in its ID box."""
        return digits_of(self.read.id_frame.suggestion) if self.read.id_frame else ""

    @property
    def lacks_id(self) -> bool:
        return self.read.id_frame is not None and self.read.id_frame.state == "empty"


class Owners:
    def __init__(self, sheets: Sequence[IssuedSheet]) -> None:
        self.sheets = dict(printing for sheet in sheets for printing in sheet.printings.items())
        given = [(s, sheet) for sheet in sheets for s in (sheet.student, *sheet.shared_by) if s]
        self.sheet_of = {student.id: sheet.code for student, sheet in given}
        self.people = Directory([student for student, _ in given])
        self._ranked: dict[tuple[str, ...], list[str]] = {}

    def student(self, text: str) -> Student | None:
        """The student that a person means. Without a roster, any ID is taken at its word."""
        people = self.people
        if not text or text.lower() in (IGNORE, EACH):
            return None
        if not people.students:
            return Student(text)
        found = people.exactly(text) or people.loosely(text) or people.named(text)
        return people.students[min(found)] if len(found) == 1 else None

    def uploader(self, file: Submission) -> Student | None:
        """Who an LMS says handed the file in."""
        if not self.people.students:
            return self.student(file.login or " ".join(file.lms_names))
        named = {who for name in file.lms_names for who in self.people.named(name)}
        found = self.people.exactly(file.login) or named
        return self.people.students[min(found)] if len(found) == 1 else None

    def of(self, pages: Sequence[PilePage], cases: Cases) -> Iterator[tuple[Student, PilePage]]:
        """Each page whose owner is known. The others are asked about."""
        # Only pages that came together are grouped, so a later file undoes no decision.
        together: dict[tuple[object, ...], list[PilePage]] = defaultdict(list)
        for page in pages:
            file = page.file
            together[file.first_batch, file.lms_names, file.login, page.read.sheet].append(page)
        for group in together.values():
            sheet, uploader = self.sheets[group[0].read.sheet], self.uploader(group[0].file)
            owner = sheet.student or uploader
            if sheet.student and uploader and uploader != sheet.student:
                yield from self._from_another(group, sheet.student, uploader, cases)
            elif owner:
                yield from ((owner, page) for page in group)
            else:
                for booklet in self._booklets(group, sheet):
                    yield from self._by_written_id(booklet, sheet, cases)

    def _from_another(
        self, pages: Sequence[PilePage], owner: Student, uploader: Student, cases: Cases
    ) -> Iterator[tuple[Student, PilePage]]:
        why = f"{uploader.id} handed in pages of the sheet of {owner.id}. Whose work are they?"
        case = _whose(pages, why, (uploader.id, owner.id), (uploader.id, owner.id))
        return self._as_decided(replace(case, uploader=uploader.id), pages, cases)

    def _by_written_id(
        self, pages: Sequence[PilePage], sheet: IssuedSheet, cases: Cases
    ) -> Iterator[tuple[Student, PilePage]]:
        if not any(page.read.frames for page in pages):
            cases.note("", f"{pages[0].source} has no answer boxes", routine=True)
            return
        likely = self._likely(pages, sheet)[:SUGGESTIONS]
        written = max((page.written_id for page in pages), key=len)
        said = (
            f"the ID looks like {likely[0] if likely else written}" if written else "no ID was read"
        )
        numbers = ", ".join(str(page.read.number) for page in pages)
        why = f"whose are these pages of {sheet.code} ({numbers})? {said[0].upper()}{said[1:]}."
        if written and (unnamed := [page.read.number for page in pages if page.lacks_id]):
            why += f" Only the pile's order joins page {listed(unnamed)}, whose ID box is empty."
        choices = [*likely]
        if not self.people.students:
            choices.append(sheet.code)
        if len(pages) > 1:
            choices.append(EACH)
        named = tuple(likely[:1]) if self.people.students else ()
        case = replace(_whose(pages, why, named, tuple(choices)), guessed=True)
        if len(pages) > 1 and cases.choice(case).lower() == EACH:
            cases.applied(case, "", f"{len(pages)} pages of {sheet.code} are placed singly")
            for page in pages:
                yield from self._by_written_id([page], sheet, cases)
        else:
            yield from self._as_decided(case, pages, cases)

    def _as_decided(
        self, case: Case, pages: Sequence[PilePage], cases: Cases
    ) -> Iterator[tuple[Student, PilePage]]:
        if student := self.student(cases.choice(case)):
            cases.decided.add(case.fingerprint)
            text = f"as decided, wrote {counted(len(pages), 'page')} from {pages[0].source}"
            cases.note(student.id, text, routine=True)
            yield from ((student, page) for page in pages)
        else:
            cases.ask(case)

    def _booklets(self, pages: Sequence[PilePage], sheet: IssuedSheet) -> list[list[PilePage]]:
        """The pages of a version or set, grouped by who seems to have written them."""
        if len(sheet.shared_by) < 2 and len({page.read.number for page in pages}) == len(pages):
            return [list(pages)]
        runs = _runs(pages)
        booklets = self._joined(runs, sheet)
        if len(runs) - len(booklets) >= _SHUFFLED * len(booklets):
            # In a shuffled pile, a page's neighbours say nothing of whose it is.
            unnamed = [[page] for page in pages if page.lacks_id]
            return self._joined(_runs([p for p in pages if not p.lacks_id]), sheet) + unnamed
        return booklets

    def _joined(self, runs: Sequence[list[PilePage]], sheet: IssuedSheet) -> list[list[PilePage]]:
        """The runs, with those put together that bear one ID and have no page in common."""
        booklets: list[list[PilePage]] = []
        by_id: dict[str, list[PilePage]] = {}
        for run in map(list, runs):
            who = "".join(self._likely(run, sheet)[:1])
            earlier = by_id.get(who, [])
            if earlier and {p.read.number for p in earlier}.isdisjoint(p.read.number for p in run):
                earlier += run
            else:
                booklets.append(run)
                if who:
                    by_id[who] = run
        return booklets

    def _likely(self, pages: Sequence[PilePage], sheet: IssuedSheet) -> list[str]:
        """The IDs that the pages' writing resembles, likeliest first."""
        key = sheet.code, *(page.read.id for page in pages)
        if key not in self._ranked:
            self._ranked[key] = self._rank(pages, sheet)
        return self._ranked[key]

    def _rank(self, pages: Sequence[PilePage], sheet: IssuedSheet) -> list[str]:
        written = Counter(page.written_id for page in pages if page.written_id)
        if not self.people.students:
            return [text for text, _ in written.most_common()]

        def rank(who: str) -> tuple[float, bool, str]:
            apart = sum(count * distance(text, who) for text, count in written.items())
            return apart, self.sheet_of[who] != sheet.code, who

        return sorted({who for text in written for who in self._ids.resembling(text)}, key=rank)

    @cached_property
    def _ids(self) -> WrittenIds:
        return WrittenIds(self.people.students)


def _whose(
    pages: Sequence[PilePage], why: str, students: tuple[str, ...], choices: tuple[str, ...]
) -> Case:
    key = fingerprint_of("unknown-id", sorted(page.read.id for page in pages))
    shown = tuple(page.shown for page in pages)
    return Case("unknown-id", key, why, (), students, choices, pages=shown)


def _runs(pages: Sequence[PilePage]) -> list[list[PilePage]]:
    runs: list[list[PilePage]] = []
    for page in pages:
        if runs and _continues(runs[-1], page):
            runs[-1].append(page)
        else:
            runs.append([page])
    return runs


def _continues(run: Sequence[PilePage], page: PilePage) -> bool:
    """Whether the page is the next of a booklet that was scanned forwards or backwards."""
    step = page.read.number - run[-1].read.number
    if abs(step) != 1 or (len(run) > 1 and step != run[-1].read.number - run[-2].read.number):
        return False
    frames = (each.read.id_frame for each in (*run, page))
    return len({frame.suggestion for frame in frames if frame and frame.confidence > _SURE}) < 2
