"""From a pile of pages to submissions. Every page is placed, counted or asked about. No I/O."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedSheet
from qbank.scans.owners import Owners, PilePage
from qbank.scans.pages import ReadFrame, ReadPage, Scan
from qbank.submissions.match.arrival import first_arrival, last_arrival
from qbank.submissions.match.cases import Cases
from qbank.submissions.match.identify import SUGGESTIONS
from qbank.submissions.scanned import BLANK, ScannedBox
from qbank.submissions.submission import (
    AS_BLANK,
    Case,
    Matching,
    Note,
    Origin,
    Submission,
    fingerprint_of,
)
from qbank.words import listed

_PAGE_OF = re.compile(r"(?i)(.+?),? +(?:page|p\.?) *(\d{1,3})")
_IF_OWN_PAPER = "If it is no page of their sheet, type its answers into a file, and ignore it."

Paper = tuple[str, str]
"""A student's ID, and the name of a sheet's printing that they wrote on."""


class _Layout(NamedTuple):
    labels: frozenset[str]
    by_page: Mapping[int, list[str]]
    """The labels of the boxes on each page that has any."""


class _Gathered(NamedTuple):
    """All that a scanned submission is made from."""

    student: Student
    printing: str
    pages: tuple[PilePage, ...]
    extra: tuple[PilePage, ...]
    blank: frozenset[str]
    """The labels on missing pages that count as blank."""


class ScannedPile:
    """Every page that was scanned. It is sorted afresh after each decision.

    A decision changes few papers, so the sheets' layouts and the submissions are kept meanwhile.
    """

    def __init__(self, scans: Sequence[Scan], sheets: Sequence[IssuedSheet]) -> None:
        self.scans, self.owners = scans, Owners(sheets if scans else ())
        self.notes: list[Note] = []
        self.pages = self._each_once()
        self._layouts: dict[str, _Layout] = {}
        self._submissions: dict[Paper, tuple[_Gathered, Submission]] = {}

    def layout(self, printing: str) -> _Layout:
        if printing not in self._layouts:
            self._layouts[printing] = _layout_of(self.owners.sheets[printing])
        return self._layouts[printing]

    def submission(self, gathered: _Gathered) -> Submission:
        paper = gathered.student.id, gathered.printing
        if paper not in self._submissions or self._submissions[paper][0] != gathered:
            self._submissions[paper] = gathered, self._put_together(gathered)
        return self._submissions[paper][1]

    def _put_together(self, gathered: _Gathered) -> Submission:
        student, printing, pages, extra, blank = gathered
        boxes = dict(_boxes(pages, extra))
        files = [page.file for page in pages]
        places = listed(list(dict.fromkeys(file.origin.file for file in files)), 3)
        newest = max(files, key=lambda file: file.batch)
        return replace(
            last_arrival(newest, [page.file for page in pages if page.read.frames] or files),
            origin=Origin(places),
            ids=(student.id,),
            sheet=self.owners.sheets[printing].code,
            student=student,
            checksum="",
            scan="",
            first_batch=min(file.first_batch for file in files),
            answers={label: box.answer for label, box in boxes.items() if box.answer},
            unseen=self.layout(printing).labels.difference(boxes, blank),
            boxes=boxes,
            pages=tuple(page.shown for page in (*pages, *extra)),
        )

    def _each_once(self) -> list[PilePage]:
        pages: dict[str, PilePage] = {}
        for scan in self.scans:
            place = scan.file.origin.file
            if first := pages.get(scan.pages[0].id):
                copy = f"{place} is a copy of {first.file.origin}"
                self.notes.append(Note("", copy, routine=True))
            for read in scan.pages:
                source = f"{place}, page {read.position}" if len(scan.pages) > 1 else place
                page = PilePage(read, scan.file, source)
                pages[read.id] = _dated(pages[read.id], page) if read.id in pages else page
        return [page for page in pages.values() if not page.read.blank]


class SortedScans:
    """The scanned submissions as the decisions so far leave them. Its questions go to `cases`."""

    def __init__(
        self, pile: ScannedPile, cases: Cases, last_batch: Mapping[str, int] | None = None
    ) -> None:
        """`last_batch` has, for some students, the last run of `grade` whose pages count."""
        self._pile, self._cases, self._owners = pile, cases, pile.owners
        self._last_batch = last_batch or {}
        self._students: dict[str, Student] = {}
        self._copies: dict[Paper, dict[int, list[PilePage]]] = defaultdict(dict)
        self._extra: dict[str, list[PilePage]] = defaultdict(list)
        self._missing: dict[str, set[str]] = {}
        self.unplaced: dict[str, list[Submission]] = defaultdict(list)
        """By student, the files of theirs that have a page which is part of no paper."""
        cases.notes.update(pile.notes)
        pages = pile.pages
        coded = [page for page in pages if page.read.sheet and not page.read.foreign]
        for student, page in self._owners.of(coded, cases):
            self._place(student, page)
        self._ask_about_foreign([page for page in pages if page.read.foreign])
        self._place_strays(pages)
        self.submissions = [
            self._submission(paper, own_pages)
            for paper, own_pages in self._counting().items()
            if any(own_pages.values())
        ]

    def still_missing(self, matching: Matching) -> Matching:
        """The matching, without the cases of missing pages whose answers another file gave.

        The other missing pages are asked about last, as settling the rest may find them.
        """
        papers = {match.student.id: match.submission for match in matching.matches}

        def matters(case: Case) -> bool:
            if case.kind != "missing-page" or case.students[0] not in papers:
                return True
            paper = papers[case.students[0]]
            labels = self._missing[case.fingerprint]
            return any(label in paper.unseen or label in paper.boxes for label in labels)

        cases = sorted(filter(matters, matching.cases), key=lambda c: c.kind == "missing-page")
        return replace(matching, cases=tuple(cases))

    def _is_in_time(self, student: Student, page: PilePage) -> bool:
        return page.file.first_batch <= self._last_batch.get(student.id, page.file.first_batch)

    def _place(self, student: Student, page: PilePage) -> None:
        if self._is_in_time(student, page):
            self._students[student.id] = student
            self._copies[student.id, page.read.sheet].setdefault(page.read.number, []).append(page)

    def _ask_about_foreign(self, pages: Sequence[PilePage]) -> None:
        by_file: dict[Origin, list[PilePage]] = defaultdict(list)
        for page in pages:
            by_file[page.file.origin].append(page)
        why = "its codes are of another exam, or another issue of this one. Grade it there."
        for own_pages in by_file.values():
            key = fingerprint_of("foreign-page", [page.read.id for page in own_pages])
            uploader = self._owners.uploader(own_pages[0].file)
            students, shown = (uploader.id,) if uploader else (), tuple(p.shown for p in own_pages)
            self._cases.ask(Case("foreign-page", key, why, (), students, pages=shown))

    def _place_strays(self, pages: Sequence[PilePage]) -> None:
        asked = []
        for at, page in enumerate(pages):
            if page.read.sheet:
                continue
            why = page.read.problem or "no page code could be read on it."
            key = fingerprint_of("stray-page", page.read.id)
            case = Case("stray-page", key, why, (), pages=(page.shown,))
            if not self._placed_as_decided(case, page):
                asked.append((at, case))
        placed = {
            page.read.id: paper
            for paper, by_number in self._copies.items()
            for copies in by_number.values()
            for page in copies
        }
        gaps = [(paper, n) for paper in self._copies for n in self._gaps(paper)] if asked else []
        for at, case in asked:
            # In a pile, a page most likely belongs with the one before or after it.
            beside = (
                next((placed.get(p.read.id) for p in side if p.read.sheet), None)
                for side in (pages[at::-1], pages[at:])
            )
            named = self._named_by(pages[at].file)
            if len(named) == 1:
                self.unplaced[named[0]].append(replace(pages[at].file, problem=case.why))
            near = named or list(dict.fromkeys(paper[0] for paper in beside if paper))
            likeliest = sorted(gaps, key=lambda gap: gap[0][0] not in near)[:SUGGESTIONS]
            scanned = (who for who in near if who in self._students)
            choices = (*(_page_of(who, number) for (who, _), number in likeliest), *scanned)
            case = replace(case, students=tuple(near), choices=choices, guessed=not named)
            advice = _IF_OWN_PAPER if named else "Whose is it?"
            self._cases.ask(replace(case, why=f"{case.why} {advice}"))

    def _named_by(self, file: Submission) -> list[str]:
        if uploader := self._owners.uploader(file):
            return [uploader.id]
        people = self._owners.people
        found = (people.exactly(word) or people.named(word) for word in file.path_words)
        return sorted(next(filter(None, found), ()))

    def _placed_as_decided(self, case: Case, page: PilePage) -> bool:
        choice = self._cases.choice(case)
        numbered = _PAGE_OF.fullmatch(choice)
        student = self._owners.student(numbered[1] if numbered else choice)
        if student is None:
            return False
        written_on = (code for who, code in self._copies if who == student.id)
        code = next(written_on, self._owners.sheet_of.get(student.id, ""))
        sheet = self._owners.sheets.get(code)
        if not (sheet and sheet.pages):
            return False
        if not self._is_in_time(student, page):
            return True
        if numbered is None:
            if (student.id, code) not in self._copies:
                return False  # Extra writing needs a paper to go with.
            self._extra[student.id].append(page)
            self._cases.applied(case, student.id, f"{page.source} is extra writing")
            return True
        if not 1 <= (number := int(numbered[2])) <= sheet.pages.count:
            return False
        unread = (ReadFrame(page.read.picture, "unclear"),)
        frames = dict.fromkeys(self._pile.layout(code).by_page.get(number, ()), unread)
        read = structs.replace(page.read, sheet=code, number=number, frames=frames)
        self._place(student, replace(page, read=read))
        self._cases.applied(case, student.id, f"{page.source} is page {number}")
        return True

    def _gaps(self, paper: Paper) -> list[int]:
        """The pages with boxes of which there is no scan."""
        numbers = self._pile.layout(paper[1]).by_page
        return [number for number in numbers if number not in self._copies[paper]]

    def _counting(self) -> dict[Paper, dict[int, PilePage | None]]:
        """The one scan of each page that counts, or None while that is undecided."""
        counting: dict[Paper, dict[int, PilePage | None]] = defaultdict(dict)
        waiting = [
            (paper, number) for paper, own_pages in self._copies.items() for number in own_pages
        ]
        while waiting:
            paper, number = waiting.pop()
            copies = self._copies[paper][number]
            if len(copies) == 1:
                counting[paper][number] = copies[0]
                continue
            copies = self._distinct(paper[0], copies)
            counting[paper][number], moved = self._chosen(paper[0], copies)
            self._copies[paper][number] = [
                page for page in copies if all(page is not other for _, other in moved)
            ]
            for student, page in moved:
                self._place(student, page)
                waiting.append(((student.id, paper[1]), number))
        return counting

    def _distinct(self, who: str, copies: Sequence[PilePage]) -> list[PilePage]:
        """One for each different writing: the clearest scan of it, under the first one's id."""
        distinct: list[PilePage] = []
        for page in copies:
            at = next((at for at, d in enumerate(distinct) if _alike(d.read, page.read)), None)
            if at is None:
                distinct.append(page)
                continue
            first = distinct[at] = _dated(distinct[at], page)
            self._cases.note(who, f"{page.source} is {first.source} scanned again")
            if _clarity(page.read) > _clarity(first.read):
                distinct[at] = replace(first, read=structs.replace(page.read, id=first.read.id))
        return distinct

    def _chosen(
        self, who: str, copies: Sequence[PilePage]
    ) -> tuple[PilePage | None, list[tuple[Student, PilePage]]]:
        """The copy that counts, and those that were found to be other students'."""
        by_id = {page.read.id: page for page in copies}
        moved: list[tuple[Student, PilePage]] = []
        while len(by_id) > 1:
            why = (
                f"page {copies[0].read.number} of {who}'s sheet is here {len(by_id)} times, and "
                "the scans differ. It may have been scanned again, or used by two students."
            )
            key = fingerprint_of("repeated-page", who, sorted(by_id))
            shown = tuple(page.shown for page in by_id.values())
            case = Case("repeated-page", key, why, (), (who,), tuple(by_id), pages=shown)
            id, _, other = self._cases.choice(case).partition(" is ")
            student = self._owners.student(other.strip())
            if id in by_id and not other:
                self._cases.applied(case, who, f"{by_id[id].source} counts")
                return by_id[id], moved
            if id not in by_id or student is None or student.id == who:
                # The earlier run's scan stays until then, so that its marks and decisions do too.
                first, second, *_ = sorted(by_id.values(), key=lambda page: page.file.first_batch)
                stays = self._cases.ask(case) and first.file.first_batch < second.file.first_batch
                return first if stays else None, moved
            self._cases.applied(case, who, f"{by_id[id].source} is {student.id}'s")
            moved.append((student, by_id.pop(id)))
        return next(iter(by_id.values())), moved

    def _submission(self, paper: Paper, counting: Mapping[int, PilePage | None]) -> Submission:
        who, printing = paper
        pages = tuple(page for _, page in sorted(counting.items()) if page)
        blank = frozenset(a for n in self._gaps(paper) for a in self._counted_blank(paper, n))
        extra = tuple(self._extra[who])
        return self._pile.submission(_Gathered(self._students[who], printing, pages, extra, blank))

    def _counted_blank(self, paper: Paper, number: int) -> list[str]:
        """The labels of a missing page, if a person has said that it is blank. Else it is asked."""
        who, labels = paper[0], self._pile.layout(paper[1]).by_page[number]
        why = f"page {number} of {who}'s sheet, with {listed(labels, 12)}, is in no scan."
        key = fingerprint_of("missing-page", *paper, number)
        why, found_by = f"{why} Scan it and grade that file.", _page_of(who, number)
        case = Case("missing-page", key, why, (), (who,), (AS_BLANK,), found_by=found_by)
        self._missing[key] = set(labels)
        if self._cases.choice(case).lower() == AS_BLANK:
            self._cases.applied(case, who, f"the missing page {number} counts as blank")
            return labels
        self._cases.ask(case)
        return []


def _dated(first: PilePage, again: PilePage) -> PilePage:
    return replace(first, file=first_arrival(first.file, again.file))


def _page_of(who: str, number: int) -> str:
    """The reply that makes a stray page this page of a student's sheet."""
    return f"{who} page {number}"


def _layout_of(sheet: IssuedSheet) -> _Layout:
    parts, by_page = sheet.parts, defaultdict(list)
    for part in parts:
        frames = (part.box, *part.box.continued) if part.box else ()
        for number in sorted({frame.page for frame in frames}):
            by_page[number].append(part.label)
    return _Layout(frozenset(part.label for part in parts), dict(by_page))


def _clarity(page: ReadPage) -> float:
    return sum(frame.confidence for frames in page.frames.values() for frame in frames)


def _alike(first: ReadPage, second: ReadPage) -> bool:
    """Whether two scans of a page surely show the same writing."""
    for label, frames in first.frames.items():
        for ours, theirs in zip(frames, second.frames[label], strict=False):
            if not (ours.ink and theirs.ink and ours.ink.is_like(theirs.ink)):
                return False
            suggestions = {ours.suggestion, theirs.suggestion}
            if len(suggestions) > 1 and ("" not in suggestions or BLANK in suggestions):
                return False
    return True


def _boxes(
    pages: Sequence[PilePage], extra: Sequence[PilePage]
) -> Iterator[tuple[str, ScannedBox]]:
    """Each label's box. Extra writing is shown with every essay, as it may continue any."""
    by_label: dict[str, list[tuple[ReadPage, ReadFrame]]] = defaultdict(list)
    for page in pages:
        for label, frames in page.read.frames.items():
            by_label[label] += [(page.read, frame) for frame in frames]
    for label, found in by_label.items():
        first_page, first = found[0]
        if first.essay:
            found += [(page.read, ReadFrame(page.read.picture, "essay")) for page in extra]
        inked = [frame for _, frame in found if frame.state != "empty"] or [first]
        box = ScannedBox(
            id=" ".join(dict.fromkeys(page.id for page, _ in found)),
            picture=first.picture,
            page_picture=first_page.picture,
            state=inked[0].state,
            suggestion=" ".join(frame.suggestion for frame in inked).strip(),
            confidence=inked[0].confidence,
            continued=tuple(frame.picture for _, frame in found[1:]),
        )
        yield label, box
