"""Which submission counts for each student, and what a person must decide. No I/O."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from qbank.exams.intake.headers import fold, words
from qbank.exams.intake.identify import SUGGESTIONS, ByRoster, ByVersion, Doubt, Identity
from qbank.exams.intake.submission import (
    EACH,
    IGNORE,
    Case,
    Match,
    Matching,
    Note,
    Submission,
    fingerprint_of,
)
from qbank.exams.intake.times import latest
from qbank.exams.roster import Student

_NOTHING = {"", "na", "none", "nil"}
"""The words that fill a form's box for a part that is not on one's sheet."""


def match_submissions(
    submissions: Iterable[Submission],
    sheets: Mapping[str, Student | None],
    decisions: Mapping[str, str] | None = None,
    lacking: Mapping[str, Collection[str]] | None = None,
) -> Matching:
    owned = {code: student for code, student in sheets.items() if student}
    matcher = _Matcher(
        ByRoster(owned) if owned else ByVersion(sheets), decisions or {}, lacking or {}
    )
    by_student: dict[str, list[Match]] = defaultdict(list)
    for submission in sorted(submissions, key=lambda one: (one.fingerprint, one.origin)):
        if claim := matcher.place(submission):
            by_student[fold(claim.student.id)].append(claim)
    matches = [match for claims in by_student.values() for match in matcher.settle(claims)]

    order = {student.id: at for at, student in enumerate(owned.values())}
    matches.sort(key=lambda match: (order.get(match.student.id, 0), match.sheet, match.student.id))
    marked = {match.student.id for match in matches}
    waiting = {who for case in matcher.cases.values() for who in case.students} - marked
    cases = (_with_best_choices(case, marked) for case in matcher.open_cases())
    return Matching(
        matches=tuple(matches),
        cases=tuple(sorted(cases, key=lambda case: (case.kind, case.students, case.fingerprint))),
        waiting=tuple(sorted(waiting, key=lambda who: (order.get(who, 0), who))),
        absent=tuple(who for who in order if who not in marked and who not in waiting),
        notes=tuple(sorted(matcher.notes)),
        decided=tuple(sorted(matcher.decided)),
    )


def _with_best_choices(case: Case, marked: set[str]) -> Case:
    """A mistyped ID most likely belongs to someone who has handed in nothing else."""
    if case.kind != "unknown":
        return case
    return replace(case, choices=tuple(sorted(case.choices, key=marked.__contains__))[:SUGGESTIONS])


class _Matcher:
    def __init__(
        self,
        people: ByRoster | ByVersion,
        decisions: Mapping[str, str],
        lacking: Mapping[str, Collection[str]],
    ) -> None:
        self.people, self.decisions, self.lacking = people, decisions, lacking
        self.cases: dict[str, Case] = {}
        self.copies: dict[str, list[Submission]] = defaultdict(list)
        self.notes: set[Note] = set()
        self.decided: set[str] = set()

    def open_cases(self) -> list[Case]:
        return [replace(case, submissions=(*self.copies[key],)) for key, case in self.cases.items()]

    def _choice(self, case: Case) -> str:
        return self.decisions.get(case.fingerprint, "").strip()

    def _ask(self, case: Case) -> None:
        """Leave the case open, unless the instructor chose to ignore what it is about."""
        choice = self._choice(case)
        if choice.lower() == IGNORE:
            what = "the answers under unknown labels in " if case.kind == "stray" else ""
            for one in case.submissions:
                self._applied(case, "".join(case.students[:1]), f"ignored {what}{one.origin}")
            return
        if choice:
            case = replace(case, why=f"{case.why} The decision '{choice}' does not settle this.")
        self.cases[case.fingerprint] = case
        self.copies[case.fingerprint] += case.submissions

    def _applied(self, case: Case, student: str, what: str) -> None:
        self.decided.add(case.fingerprint)
        self.notes.add(Note(student, f"as decided, {what}"))

    def place(self, one: Submission) -> Match | None:
        found = self.people.identify(one)
        if one.problem:
            students = (found.student.id,) if isinstance(found, Identity) else found.students
            key = fingerprint_of("unreadable", one.fingerprint, students)
            self._ask(Case("unreadable", key, one.problem, (one,), students))
            return None
        if isinstance(found, Doubt):
            key = fingerprint_of("whose", one.fingerprint, found.students)
            case = Case(found.kind, key, found.why, (one,), found.students, found.choices)
            choice = self._choice(case)
            chosen = (
                self.people.decided(one, choice) if choice.lower() not in ("", IGNORE) else None
            )
            if not chosen:
                self._ask(case)
                return None
            found = chosen
            self._applied(case, found.student.id, f"{one.origin} is marked on sheet {found.sheet}")
        self.notes.update(Note(found.student.id, f"{one.origin}: {note}") for note in found.notes)
        return Match(found.student, found.sheet, one)

    def settle(self, claims: Sequence[Match]) -> list[Match]:
        """One student's submissions become one match, or none while a conflict is open."""
        portions = _portions(claims)
        chosen = [self._choose(portion) for portion in portions]
        if len(portions) == 1:
            matches = chosen[0]
        else:
            pieces = [match for matches in chosen for match in matches]
            asked = (_conflict(portion).fingerprint in self.cases for portion in portions)
            matches = [self._joined(pieces)] if pieces and not any(asked) else []
        for match in matches:
            self._remark(match)
        return matches

    def _choose(self, claims: Sequence[Match]) -> list[Match]:
        if len(claims) == 1:
            return list(claims)
        who = claims[0].student.id
        finished = [claim for claim in claims if not claim.submission.unfinished]
        rivals = finished if any(claim.submission.answers for claim in finished) else claims
        answered = [claim for claim in rivals if claim.submission.answers]
        if answered and not all(claim.submission.time for claim in rivals):
            rivals = answered  # the file as it was handed out, beside the filled one
        last = latest([claim.submission for claim in rivals])
        alike = all(claim.submission.work == rivals[0].submission.work for claim in rivals)
        one_sheet = len({claim.sheet for claim in rivals}) == 1
        one_person = alike or not (_unnamed(claims) or _two_people(rivals))
        if last and one_sheet and one_person and _covers(last, rivals):
            others = [claim.submission for claim in claims if claim.submission is not last]
            self.notes.update(Note(who, _passed_over(other, last)) for other in others)
            return [next(claim for claim in rivals if claim.submission is last)]

        case = _conflict(claims)
        choice = self._choice(case).lower()
        distinct = {claim.submission.fingerprint: claim for claim in reversed(claims)}
        if choice in distinct:
            self._applied(case, who, f"{distinct[choice].submission.origin} counts")
            return [distinct[choice]]
        if choice == EACH and _unnamed(claims):
            self._applied(case, who, f"{len(distinct)} submissions are marked separately")
            return [
                replace(claim, student=Student(f"{who} {key}")) for key, claim in distinct.items()
            ]
        self._ask(case)
        return []

    def _joined(self, pieces: Sequence[Match]) -> Match:
        ones = [piece.submission for piece in pieces]
        places = "; ".join(str(one.origin) for one in ones)
        self.notes.add(Note(pieces[0].student.id, f"the answers are put together from {places}"))
        whole = replace(
            ones[0],
            answers={label: text for one in ones for label, text in one.answers.items()},
            strays={label: text for one in ones for label, text in one.strays.items()},
            repeated=tuple(label for one in ones for label in one.repeated),
        )
        return replace(pieces[0], submission=whole)

    def _remark(self, match: Match) -> None:
        one, who = match.submission, match.student.id
        if one.unfinished:
            self.notes.add(Note(who, f"{one.origin} was never finished; it is marked as it stands"))
        if not one.answers:
            self.notes.add(Note(who, f"{one.origin} has no answers; it is marked as blank"))
        elsewhere = {
            label: one.answers.get(label, "") for label in self.lacking.get(match.sheet, ())
        }
        filled = {
            label: text for label, text in elsewhere.items() if "".join(words(text)) not in _NOTHING
        }
        if strays := {**one.strays, **filled}:
            listed = "; ".join(f"{label}: {text}" for label, text in strays.items())
            why = f"it has answers where no part of its sheet takes them ({listed})."
            key = fingerprint_of("stray", who, strays)
            self._ask(Case("stray", key, why, (one,), (who,)))


def _unnamed(claims: Sequence[Match]) -> bool:
    """Known only by a version's code, which several people may have sat."""
    return claims[0].student.id == claims[0].sheet


def _two_people(claims: Sequence[Match]) -> bool:
    """Signed with names that share no word, or with different emails."""
    ones = [claim.submission for claim in claims]
    listed = set(words(claims[0].student.name))
    names = [
        name | listed if name & listed else name for name in (set(words(one.name)) for one in ones)
    ]
    emails = [{fold(id) for id in one.ids if "@" in id} for one in ones]
    signed = ([each for each in signatures if each] for signatures in (names, emails))
    return any(given and not set.intersection(*given) for given in signed)


def _covers(last: Submission, rivals: Sequence[Match]) -> bool:
    """A form that asks for only some parts, or one correction, must not wipe out the others."""
    if any(2 * len(last.answers) < len(claim.submission.answers) for claim in rivals):
        return False
    answered = {label for claim in rivals for label in claim.submission.answers}
    return not last.columns or answered <= set(last.columns)


def _portions(claims: Sequence[Match]) -> list[Sequence[Match]]:
    """Tables with no part in common, such as a worksheet a question, add up to one paper."""
    by_columns: dict[tuple[str, ...], list[Match]] = defaultdict(list)
    for claim in claims:
        by_columns[claim.submission.columns].append(claim)
    labels = [label for columns in by_columns for label in columns]
    apart = all(by_columns) and len(set(labels)) == len(labels)
    if apart and len({claim.sheet for claim in claims}) == 1 and not _unnamed(claims):
        return [by_columns[columns] for columns in sorted(by_columns)]
    return [claims]


def _conflict(claims: Sequence[Match]) -> Case:
    who = claims[0].student.id
    ones = {claim.submission.fingerprint: claim.submission for claim in reversed(claims)}
    keys = sorted(ones)
    if _unnamed(claims):
        cause = "they name no student, so they may be different people's"
    elif len({claim.sheet for claim in claims}) > 1:
        cause = "they answer different sheets"
    elif _two_people(claims):
        cause = "they give different names or emails, so one may have a mistyped ID"
    elif not all(one.time for one in ones.values()):
        cause = "not all of them are dated"
    elif last := latest(list(ones.values())):
        cause = "the last leaves out parts" if last.answers else "the last is blank"
    elif any(one.time and one.time.day_first != one.time.month_first for one in ones.values()):
        cause = "which is last depends on whether their dates put the day or the month first"
    else:
        cause = "their times do not tell which is last"
    why = f"{who} has {len(keys)} different submissions, and {cause}."
    choices = (*keys, EACH) if _unnamed(claims) else tuple(keys)
    submissions = tuple(ones[key] for key in keys)
    return Case(
        "conflict", fingerprint_of("conflict", who, keys), why, submissions, (who,), choices
    )


def _passed_over(other: Submission, last: Submission) -> str:
    if other.work == last.work:
        return f"{other.origin} has the same answers as {last.origin}"
    if other.unfinished or not (other.time and last.time):
        state = "was never finished" if other.unfinished else "is blank"
        return f"{other.origin} {state}, so {last.origin} counts"
    return (
        f"the last counts: {last.origin} ({last.time.text}), not {other.origin} ({other.time.text})"
    )
