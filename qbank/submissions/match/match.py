"""Whose each submission is, which counts, and what a person must decide. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from qbank.exams.roster import Student
from qbank.submissions.match.arrival import with_arrival, with_originals
from qbank.submissions.match.cases import Cases
from qbank.submissions.match.fit import SheetKeys
from qbank.submissions.match.identify import (
    SUGGESTIONS,
    ByRoster,
    BySet,
    ByVersion,
    Doubt,
    Identity,
)
from qbank.submissions.match.resubmissions import counting
from qbank.submissions.submission import (
    ACCEPT,
    IGNORE,
    Case,
    Match,
    Matching,
    Note,
    Submission,
    fingerprint_of,
)
from qbank.tables.headers import fold, words
from qbank.words import counted

# What people type into a form's box for a part that is not on their sheet.
_NOTHING = {"", "na", "none", "nil"}
# A student's only submission is doubted if another sheet fits this many more of its numbers.
_CLEAR_LEAD = 3
# A later run that brings no more than this many new papers has each one's issue checked alone.
_FEW_LATECOMERS = 3


class Issued:
    """The sheets and people that submissions are matched with.

    `sheets` takes each sheet code to its owner, or to None for a numbered version. `lacking` takes
    a sheet code to the labels that only other sheets have. If the sheets are sets, they have no
    owners, and `dealt` lists the roster with each student's set.

    No decision changes what a submission says or fits, so that is worked out once for each. The
    class can then be matched afresh after every decision.
    """

    def __init__(
        self,
        sheets: Mapping[str, Student | None],
        lacking: Mapping[str, Collection[str]] | None = None,
        keys: SheetKeys | None = None,
        dealt: Sequence[tuple[Student, str]] = (),
    ) -> None:
        owners = {code: student for code, student in sheets.items() if student}
        self.people = BySet(dealt) if dealt else ByRoster(owners) if owners else ByVersion(sheets)
        self.owners, self.lacking, self.keys = owners, lacking or {}, keys or SheetKeys({})
        self.roster = [student for student, _ in dealt] or list(owners.values())
        self._identified: dict[int, tuple[Submission, Identity | Doubt]] = {}

    def identify(self, submission: Submission) -> Identity | Doubt:
        if id(submission) not in self._identified:
            # Holding the submission keeps its `id` from being given to another.
            self._identified[id(submission)] = submission, self.people.identify(submission)
        return self._identified[id(submission)][1]


def match_class(
    submissions: Iterable[Submission],
    issued: Issued,
    cases: Cases,
    admitted: Callable[[list[Match], Cases], list[Match]] = lambda claims, cases: claims,
    unplaced: Mapping[str, Sequence[Submission]] | None = None,
) -> Matching:
    """`cases` holds the decisions, with any questions that scanned pages have raised.

    A decision is one of its case's choices, a student's ID, a sheet code or `IGNORE`.
    `admitted` may keep submissions from counting, once it is known whose they are.
    `unplaced` has each student's scans that are part of no paper.
    """
    matcher = _Matcher(issued, cases)
    for who, files in (unplaced or {}).items():
        matcher.unread[who] += files
    in_order = sorted(submissions, key=lambda each: (each.fingerprint, each.origin))
    claims = matcher.of_this_exam(list(matcher.placed(in_order)), in_order)
    claims = _not_moved(list(matcher.on_the_right_sheet(claims)), cases)
    matches = [
        with_originals(
            with_arrival(match, theirs),
            [*(claim.submission for claim in theirs), *matcher.unread[match.student.id]],
        )
        for theirs in _by_student(admitted(claims, cases)).values()
        for match in counting(theirs, cases)
    ]
    for match in matches:
        check_strays(match, issued.lacking.get(match.sheet, ()), cases)
    matches, open_cases = _blanks_beside_unread_files(matches, cases)

    order = {student.id: at for at, student in enumerate(issued.roster)}
    matches.sort(key=lambda match: (order.get(match.student.id, 0), match.sheet, match.student.id))
    marked = {match.student.id for match in matches}
    open_cases = [_in_the_light_of(marked, case) for case in open_cases]
    waiting = {who for case in open_cases for who in case.students} - marked
    return Matching(
        matches=tuple(matches),
        cases=tuple(sorted(open_cases, key=lambda c: (c.kind, c.students, c.fingerprint))),
        waiting=tuple(sorted(waiting, key=lambda who: (order.get(who, 0), who))),
        absent=tuple(who for who in order if who not in marked and who not in waiting),
        notes=tuple(sorted(cases.notes)),
        decided=tuple(sorted(cases.decided)),
        found=len(in_order),
    )


def _by_student(claims: Iterable[Match]) -> dict[str, list[Match]]:
    grouped = defaultdict(list)
    for claim in claims:
        grouped[fold(claim.student.id)].append(claim)
    return grouped


class _Matcher:
    def __init__(self, issued: Issued, cases: Cases) -> None:
        self.people, self.owners, self.keys = issued.people, issued.owners, issued.keys
        self.identify, self.cases = issued.identify, cases
        self.code_of = {student.id: code for code, student in self.owners.items()}
        self.unread: dict[str, list[Submission]] = defaultdict(list)
        """The files of each student that `placed` found could not be read."""

    def placed(self, submissions: Sequence[Submission]) -> Iterator[Match]:
        """Each submission that says whose it is, or about which that has been decided."""
        for scan in submissions:
            if scan.student:
                if isinstance(self.people, BySet):
                    who, dealt = scan.student.id, self.people.set_of[scan.student.id]
                    if scan.sheet != dealt:
                        self.cases.note(who, f"sat set {scan.sheet}, though set {dealt} was dealt")
                yield Match(scan.student, scan.sheet, scan, decided=True)
        identified = [(s, self.identify(s)) for s in submissions if not s.student]
        corrections = _Corrections(identified)
        for submission, found in identified:
            students = (found.student.id,) if isinstance(found, Identity) else found.students
            if submission.problem and len(students) == 1:
                self.unread[students[0]].append(submission)
            if submission.document and self._was_ignored_unread(submission, students):
                continue
            if isinstance(found, Identity) and not submission.problem:
                yield self._match(submission, found)
            elif corrections.replace(submission, students):
                continue
            elif submission.problem:
                key = fingerprint_of("unreadable", submission.fingerprint, students)
                self.cases.ask(Case("unreadable", key, submission.problem, (submission,), students))
            elif isinstance(found, Doubt) and (match := self._settled(submission, found)):
                yield match

    def _was_ignored_unread(self, submission: Submission, students: tuple[str, ...]) -> bool:
        """The first release read no documents. One that a person set aside then stays aside."""
        unread = Submission(
            submission.origin,
            lms_names=submission.lms_names,
            path_words=submission.path_words,
            checksum=submission.document,
        )
        for named in (students, ()):
            key = fingerprint_of("unreadable", unread.fingerprint, named)
            case = Case("unreadable", key, "", (submission,), named)
            if self.cases.choice(case).lower() == IGNORE:
                return not self.cases.ask(case)
        return False

    def _match(self, submission: Submission, found: Identity, *, decided: bool = False) -> Match:
        for note in found.notes:
            self.cases.note(
                found.student.id, f"{submission.origin}: {note.text}", routine=note.routine
            )
        return Match(found.student, found.sheet, submission, decided)

    def _settled(self, submission: Submission, doubt: Doubt) -> Match | None:
        key = fingerprint_of("whose", submission.fingerprint, doubt.students)
        case = Case(
            doubt.kind, key, doubt.why, (submission,), doubt.students, doubt.choices, doubt.uploader
        )
        if match := self._as_decided(case):
            return match
        if not self.cases.choice(case) and self._is_the_uploaders(submission, doubt):
            note = f"{doubt.why} Its answers fit the sheet of {doubt.uploader}, who handed it in"
            own = self.code_of[doubt.uploader]
            return self._match(submission, Identity(self.owners[own], own, (Note("", note),)))
        # Many students share a set, so the one that the answers fit points to nobody.
        if not isinstance(self.people, BySet) and (code := self.keys.best_sheet(submission)):
            who = self._owner(code)
            known = (who,) if self.owners and not case.uploader else ()
            case = replace(
                case,
                why=f"{case.why} Its answers fit {self._sheet_in_words(code)}.",
                students=tuple(dict.fromkeys((*case.students, *known))),
                choices=tuple(dict.fromkeys((who, *case.choices))),
            )
        self.cases.ask(case)
        return None

    def _is_the_uploaders(self, submission: Submission, doubt: Doubt) -> bool:
        """Who handed it in outranks an ID typed inside, where the answers bear that out."""
        if not (doubt.uploader and self.owners) or (submission.shared and not submission.login):
            return False
        fits = {who: self.keys.fit(submission, self.code_of[who]) for who in doubt.students}
        return fits.pop(doubt.uploader) > max(fits.values(), default=0)

    def _as_decided(self, case: Case) -> Match | None:
        choice, submission = self.cases.choice(case), case.submissions[0]
        found = None if choice.lower() in ("", IGNORE) else self.people.decided(submission, choice)
        if found is None:
            return None
        what = f"{submission.origin} is marked on sheet {found.sheet}"
        self.cases.applied(case, found.student.id, what)
        return self._match(submission, found, decided=True)

    def _owner(self, code: str) -> str:
        return self.owners[code].id if self.owners else code

    def _sheet_in_words(self, code: str) -> str:
        if isinstance(self.people, BySet):
            return f"set {code}"
        return f"the sheet of {self._owner(code)}" if self.owners else f"version {code}"

    def of_this_exam(self, claims: list[Match], everything: Sequence[Submission]) -> list[Match]:
        """Holds a class, or a late paper, whose answers fit these keys no better than chance."""
        piles: dict[tuple[int, str], list[Match]] = defaultdict(list)
        for claim in claims:
            if not claim.submission.pages:  # Page codes say which exam a scan is of.
                piles[_pile(claim.submission)].append(claim)
        spoken_for = {
            claim.student.id: claim.submission.batch
            for claim in sorted(claims, key=lambda claim: claim.submission.batch)
            if claim.submission.named and claim.submission.answers
        }
        ignored: set[int] = set()
        for theirs, contents, why in self._doubted(piles, everything):
            if all(spoken_for.get(c.student.id, 0) > c.submission.batch for c in theirs):
                ignored.update(map(id, theirs))  # The right files have been graded since.
                continue
            students = tuple(sorted({claim.student.id for claim in theirs}))
            submissions = tuple(claim.submission for claim in theirs)
            key = fingerprint_of("other-exam", sorted(contents))
            case = Case("other-exam", key, why, submissions, students, (ACCEPT,))
            if self.cases.choice(case).lower() == ACCEPT:
                self.cases.applied(case, "", f"marked {counted(len(theirs), 'doubted submission')}")
            elif not self.cases.ask(case):
                ignored.update(map(id, theirs))
        return [claim for claim in claims if id(claim) not in ignored]

    def _doubted(
        self, piles: Mapping[tuple[int, str], list[Match]], everything: Sequence[Submission]
    ) -> Iterator[tuple[list[Match], set[str], str]]:
        """Each group that may be another exam's, the fingerprints that name it, and why.

        One paper alone cannot be told from a student who got nothing right. So it is doubted only
        if it has no sheet code, and either came after the class or is all that a student uploaded.
        """
        latecomers = _latecomers(everything)
        claimed = Counter(claim.student.id for theirs in piles.values() for claim in theirs)
        for pile, theirs in piles.items():
            if self.keys.fits_only_by_chance([(c.submission, c.sheet) for c in theirs]):
                why = (
                    f"the answers of these {len(theirs):,} submissions fit their sheets no better "
                    "than chance, so they may answer another exam, or another issue of this one."
                )
                yield theirs, {each.fingerprint for each in everything if _pile(each) == pile}, why
                continue
            for claim in theirs:
                paper = claim.submission
                if self.owners and paper.sheet:
                    continue
                is_upload = paper.is_from_an_lms and not paper.table
                is_only_upload = is_upload and claimed[claim.student.id] == 1
                if paper.fingerprint in latecomers and self.keys.fits_no_sheet(paper, claim.sheet):
                    why = (
                        f"it came after the others, and its numbers fit {claim.student.id}'s sheet "
                        "no better than chance. It may answer another issue of the exam, or be a "
                        "very weak paper."
                    )
                    yield [claim], {paper.fingerprint}, why
                elif is_only_upload and self.keys.has_nothing_right(paper, claim.sheet):
                    why = (
                        f"it has no sheet code, and none of its numbers fits {claim.student.id}'s "
                        "sheet. It may be the wrong file, or a very weak paper."
                    )
                    yield [claim], {paper.fingerprint}, why

    def on_the_right_sheet(self, claims: Sequence[Match]) -> Iterator[Match]:
        """Holds a submission that fits another sheet better than its own, unless it is a copy.

        A copy is a student's only submission, where the owner of the other sheet had already
        handed in their own. It is marked as it stands, and the class report flags it.
        """
        by_student = _by_student(claims)
        better = []
        for claim in claims:
            # Less evidence is enough to doubt a paper that would replace another.
            share = 1 / 2 if len(by_student[fold(claim.student.id)]) == 1 else 1 / 4
            found = self.keys.best_sheet(claim.submission, claim.sheet, share=share)
            better.append(None if claim.decided else found)
        handed_in: dict[str, int] = {}
        for claim, code in zip(claims, better, strict=True):
            if self.owners and code is None and claim.submission.answers:
                batch = claim.submission.batch
                handed_in[claim.sheet] = min(handed_in.get(claim.sheet, batch), batch)
        for claim, code in zip(claims, better, strict=True):
            submission = claim.submission
            if code is None:
                yield claim
                continue
            others = [
                other.submission
                for other in by_student[fold(claim.student.id)]
                if other.submission.answers not in ({}, submission.answers)
            ]
            replaced = any(other.named and other.batch > submission.batch for other in others)
            lead = self.keys.fit(submission, code) - self.keys.fit(submission, claim.sheet)
            copied = handed_in.get(code, submission.batch + 1) <= submission.batch
            if replaced and code in handed_in:
                continue
            if not others and (copied or lead < _CLEAR_LEAD):
                yield claim
                continue
            case = self._wrong_sheet(claim, code)
            if match := self._as_decided(case):
                yield match
            elif self.cases.ask(case) and not others:
                yield claim

    def _wrong_sheet(self, claim: Match, code: str) -> Case:
        who, submission = claim.student.id, claim.submission
        why = (
            f"it is handed in as {who}'s, but {self.keys.fit(submission, code)} of its answers fit "
            f"{self._sheet_in_words(code)}, and {self.keys.fit(submission, claim.sheet)} its own."
        )
        key = fingerprint_of("fits", submission.fingerprint, who)
        if not self.owners:
            sheets = (code, claim.sheet)
            if isinstance(self.people, BySet):
                sheets = (f"{who} on {code}", f"{who} on {claim.sheet}")
            return Case("disagreement", key, why, (submission,), (who,), sheets)
        other = self._owner(code)
        choices = other, who, f"{who} on {code}"
        return Case("disagreement", key, why, (submission,), (who, other), choices)


def _pile(submission: Submission) -> tuple[int, str]:
    """What came in together: one file of several students, or one run's files of one each."""
    return submission.batch, submission.origin.file if submission.shared else ""


def _latecomers(submissions: Sequence[Submission]) -> set[str]:
    """The fingerprints of the papers that came alone, or nearly so, after the first run."""
    first_run: dict[str, int] = {}
    for each in sorted(submissions, key=lambda each: each.first_batch):
        if each.answers:
            first_run.setdefault(each.fingerprint, each.first_batch)
    brought = Counter(first_run.values())
    return {key for key, run in first_run.items() if run > 1 and brought[run] <= _FEW_LATECOMERS}


class _Corrections:
    """Tells a faulty submission that was graded again from the same file, now corrected."""

    def __init__(self, identified: Iterable[tuple[Submission, Identity | Doubt]]) -> None:
        self._last_batch: dict[tuple[str, object], int] = {}
        for submission, found in identified:
            # The first run's files can correct nothing.
            if submission.batch > 1 and submission.answers and isinstance(found, Identity):
                signs: list[object] = [frozenset(submission.answers.items())]
                signs += [found.student.id] if submission.named else []
                for key in ((submission.path, sign) for sign in signs):
                    self._last_batch[key] = max(self._last_batch.get(key, 0), submission.batch)

    def replace(self, submission: Submission, students: Sequence[str]) -> bool:
        signs = [frozenset(submission.answers.items()), *(students if len(students) == 1 else ())]
        batches = (self._last_batch.get((submission.path, sign), 0) for sign in signs)
        return max(batches) > submission.batch


def _not_moved(claims: list[Match], cases: Cases) -> list[Match]:
    """Holds answers that a corrected table has since moved to another student's row."""
    tables: dict[str, dict[int, list[Match]]] = defaultdict(lambda: defaultdict(list))
    for claim in claims:
        if claim.submission.table and claim.submission.shared and claim.submission.named:
            tables[claim.submission.path][claim.submission.batch].append(claim)
    withdrawn = set()
    for by_batch in (by_batch for by_batch in tables.values() if len(by_batch) > 1):
        *earlier, last = (by_batch[batch] for batch in sorted(by_batch))
        listed = {claim.student.id for claim in last}
        newly_theirs = {
            fingerprint_of(claim.submission.answers): claim.student.id
            for claim in last
            if claim.submission.first_batch == claim.submission.batch
        }
        # A file that has nobody in common with the last is another file under the same name.
        versions = (rows for rows in earlier if any(claim.student.id in listed for claim in rows))
        for claim in (claim for rows in versions for claim in rows):
            who, submission = claim.student.id, claim.submission
            other = newly_theirs.get(fingerprint_of(submission.answers))
            if who in listed or other is None:
                continue
            why = f"it gave {who} these answers, and the same file now gives them to {other}."
            key = fingerprint_of("moved", who, submission.fingerprint)
            case = Case("moved", key, why, (submission,), (who,), (ACCEPT,))
            if cases.choice(case).lower() == ACCEPT:
                cases.applied(case, who, f"{submission.origin} counts")
            elif not cases.ask(case):
                withdrawn.add(id(claim))
    return [claim for claim in claims if id(claim) not in withdrawn]


def check_strays(match: Match, lacking: Collection[str], cases: Cases) -> None:
    """Typed text that no part of the sheet takes is shown to a person. The rest is marked."""
    submission, who = match.submission, match.student.id
    elsewhere = {label: submission.answers.get(label, "") for label in lacking}
    strays = {
        **submission.strays,
        **{
            label: text for label, text in elsewhere.items() if "".join(words(text)) not in _NOTHING
        },
    }
    own = set(words(f"{who} {match.student.name}"))
    # Students head a file with their own name, and that is no answer.
    unplaced = [x for x in submission.unplaced if not _is_among(x.partition(": ")[2], own)]
    if strays or unplaced:
        listed = "; ".join([*(f"{a}: {b}" for a, b in strays.items()), *unplaced])
        why = f"it has text that no part of its sheet takes ({listed})."
        key = fingerprint_of("stray", who, strays, *submission.unplaced)
        cases.ask(Case("stray", key, why, (submission,), (who,)))


def _is_among(text: str, own: set[str]) -> bool:
    return len(found := words(text)) > 1 and own.issuperset(found)


def _blanks_beside_unread_files(
    matches: Sequence[Match], cases: Cases
) -> tuple[list[Match], list[Case]]:
    """A blank paper is no zero while a file that may hold the student's answers is unread."""
    blank = [match.student.id for match in matches if not match.submission.answers]
    open_cases = [
        replace(case, students=tuple(blank), guessed=True)
        if case.kind == "unreadable" and not case.students
        else case
        for case in cases.open()
    ]
    unread = {who for case in open_cases if case.kind == "unreadable" for who in case.students}
    kept = [
        match for match in matches if match.submission.answers or match.student.id not in unread
    ]
    for match in kept:
        if not (match.submission.answers or match.submission.pages):
            cases.note(match.student.id, f"{match.submission.origin} is marked as blank")
    return kept, open_cases


def _in_the_light_of(marked: set[str], case: Case) -> Case:
    """The case with the students whose grades it could change, now that we know who has one."""
    if case.uploader:
        # Nobody can hold up a classmate's grade by typing their ID.
        waiting = (who for who in case.students if who == case.uploader or who not in marked)
        return replace(case, students=tuple(waiting))
    if case.kind != "unknown":
        return case
    if not case.students and len(case.choices) == 1 and case.choices[0] in marked:
        return replace(case, students=case.choices, guessed=True)
    # A mistyped ID most likely belongs to someone who has handed in nothing else.
    likeliest = sorted(case.choices, key=lambda who: (who not in case.students, who in marked))
    return replace(case, choices=tuple(likeliest[:SUGGESTIONS]))
