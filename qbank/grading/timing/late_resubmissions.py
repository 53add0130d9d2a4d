"""Which of a student's versions counts, where the last was handed in late. No I/O.

A late resubmission must gain more than it costs. Otherwise a student who mends one answer a day
late would get less than one who leaves it wrong.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from msgspec import structs

from qbank.exams.sheet import IssuedSheet
from qbank.grading.decisions.decision import Decision, student_code
from qbank.grading.mark_sheet import AnswerScript, mark_answers
from qbank.grading.results import PartResult, Timing
from qbank.grading.scheme import MarkScheme
from qbank.grading.timing.totals import Deadlines
from qbank.submissions.match.arrival import with_arrival
from qbank.submissions.match.cases import Cases
from qbank.submissions.match.match import check_strays
from qbank.submissions.match.resubmissions import counting
from qbank.submissions.submission import Case, Match, Matching, fingerprint_of
from qbank.words import counted, listed


@dataclass(frozen=True)
class _Version:
    """A student's paper as it stood on some day, with its marks so far."""

    match: Match
    timing: Timing
    questions: Sequence[Sequence[PartResult]]

    @property
    def unmarked(self) -> set[tuple[str, str]]:
        """The label and text of each answer that only a person can mark."""
        parts = (part for question in self.questions for part in question)
        return {(part.label, part.typed) for part in parts if part.awaits_review}

    @property
    def strays(self) -> set[str]:
        submission = self.match.submission
        return {*submission.strays.values(), *submission.unplaced}

    def net(self, scheme: MarkScheme, right: set[tuple[str, str]]) -> Fraction:
        """The score less the penalty, if of the unmarked answers these earn full marks."""
        questions = [
            tuple(
                structs.replace(p, score=p.max) if (p.label, p.typed) in right else p for p in parts
            )
            for parts in self.questions
        ]
        lost = self.timing.days_late * self.timing.rate
        parts = [part for part in scheme.counted(questions) if part.counts]
        score = sum((part.score for part in parts), Fraction(0))
        return max(score - lost * sum(part.max for part in parts), min(score, Fraction(0)))

    def is_never_below(self, other: "_Version", scheme: MarkScheme) -> bool:
        """Whether it earns at least as much as the other, however the unmarked answers fare."""
        shared, theirs = self.unmarked & other.unmarked, other.unmarked - self.unmarked
        return all(
            self.net(scheme, right) >= other.net(scheme, right | theirs)
            for right in (set(), shared)
        )

    def in_words(self) -> str:
        days = self.timing.days_late
        lateness = f"{counted(days, 'day')} late" if days else "on time"
        paper = self.match.submission
        unknown = not paper.received and (paper.participant or not paper.is_from_an_lms)
        return "the version that has no time" if unknown else f"the version that was {lateness}"


@dataclass(frozen=True)
class LateResubmissions:
    scheme: MarkScheme
    sheets: Mapping[str, IssuedSheet]
    deadlines: Deadlines
    decisions: Mapping[str, Sequence[Decision]]
    """By `student_code`. A mark that a person gave counts towards the version that it is about."""

    def settled(self, matching: Matching, decisions: Mapping[str, str]) -> Matching:
        """The matching with each student's best version, or a case if a person must tell."""
        cases, matches = Cases(decisions), []
        waiting, absent = list(matching.waiting), list(matching.absent)
        overruled = set()
        for match in matching.matches:
            best = self._best(match, cases)
            if isinstance(best, Match):
                matches.append(best)
            else:
                (waiting if cases.ask(best) else absent).append(match.student.id)
            if best is not match:
                overruled.add(match.student.id)
        notes = (n for n in matching.notes if not (n.of_resubmission and n.student in overruled))
        return replace(
            matching,
            matches=tuple(matches),
            cases=(*matching.cases, *cases.open()),
            waiting=tuple(waiting),
            absent=tuple(absent),
            notes=(*notes, *sorted(cases.notes)),
            decided=(*matching.decided, *sorted(cases.decided)),
        )

    def _best(self, match: Match, cases: Cases) -> Match | Case:
        versions, who = self._versions(match, cases), match.student.id
        if len(versions) < 2:
            return match
        last = versions[0]
        # An answer that the instructor typed in has no time, and is not dropped without asking.
        corrected = any(_is_undated(claim) for claim in match.claims)
        contenders = [last] if corrected else versions
        # Text that no part takes may be an answer, so the marks alone cannot tell.
        if any(version.strays != last.strays for version in versions):
            contenders = []
        for version in contenders:
            if all(version.is_never_below(other, self.scheme) for other in versions):
                if version is not last:
                    why = f"it earns more after penalties than {last.in_words()}"
                    cases.note(who, f"{version.in_words()} counts, as {why}")
                return version.match
        case = self._case(versions)
        for version in versions:
            if cases.choice(case).lower() == version.match.submission.fingerprint:
                cases.applied(case, who, f"{version.in_words()} counts")
                if version.strays != last.strays:
                    check_strays(version.match, (), cases)
                return version.match
        return case

    def _versions(self, match: Match, cases: Cases) -> list[_Version]:
        """The paper, then its earlier states that cost less. Empty if there is no choice."""
        if len(match.claims) < 2 or not self.deadlines.exam.late_penalty:
            return []
        trial = cases.trial()
        counting(match.claims, trial)
        if trial.decided:
            return []  # A person has already said which counts.
        timing = self.deadlines.timing(match, trial)
        if not (timing and timing.days_late):
            return []
        dated = [
            (claim, own.days_late)
            for claim in match.claims
            # An upload that Moodle's worksheet did not date may well have been on time.
            if (
                claim.submission.participant
                or not _is_undated(claim)
                or claim.submission.is_typed_before(match.submission)
            )
            and (own := self.deadlines.timing(claim, trial))
            and (own.received or own.days_late or not claim.submission.marked_late)
        ]
        versions = [self._marked(match, timing)]
        for day in sorted({days for _, days in dated if days < timing.days_late}, reverse=True):
            by_then = _handed_in_by(day, dated)
            for paper in counting(by_then, cases.trial()) if by_then else ():
                paper = replace(with_arrival(paper, by_then), beats_a_later_one=True)
                new = all(paper.submission.work != v.match.submission.work for v in versions)
                if (
                    new
                    and paper.submission.answers
                    and (own := self.deadlines.timing(paper, trial))
                ):
                    versions.append(self._marked(paper, own))
        return versions

    def _marked(self, match: Match, timing: Timing) -> _Version:
        sheet = self.sheets[match.sheet]
        script = AnswerScript(match.student, sheet, match.submission)
        theirs = self.decisions.get(student_code(match.student.id), ())
        script = replace(script, decisions=tuple(filter(script.is_about, theirs)))
        questions = (
            self.scheme.question(at, sheet.questions) for at in range(len(sheet.questions))
        )
        return _Version(match, timing, [mark_answers(question, script) for question in questions])

    def _case(self, versions: Sequence[_Version]) -> Case:
        who = versions[0].match.student.id
        submissions = tuple(version.match.submission for version in versions)
        keys = tuple(submission.fingerprint for submission in submissions)
        scores = "; ".join(
            f"{version.in_words()} has {float(version.net(self.scheme, set())):.4g}"
            + (
                f", with {listed(sorted(dict(version.unmarked)))} yet to mark"
                if version.unmarked
                else ""
            )
            for version in versions
        )
        why = (
            f"{who} resubmitted late, so choose the one that earns more. After penalties, {scores}."
        )
        key = fingerprint_of("late-resubmission", who, keys)
        return Case("conflict", key, why, submissions, (who,), keys)


def _handed_in_by(day: int, dated: Sequence[tuple[Match, int]]) -> list[Match]:
    """The claims that were at most so many days late. A Moodle download counts only as a whole."""
    later = {c.submission.batch for c, days in dated if days > day and c.submission.participant}
    return [
        claim
        for claim, days in dated
        if days <= day and not (claim.submission.participant and claim.submission.batch in later)
    ]


def _is_undated(claim: Match) -> bool:
    """Whether nothing vouches for when it came. Canvas does, by marking all that is late."""
    submission = claim.submission
    return not submission.received and (not submission.lms_names or bool(submission.participant))
