"""Marking one student's script. No I/O."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from sys import intern
from typing import NamedTuple

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedPart, IssuedSheet, SetQuestion
from qbank.grading.decisions.decision import Decision, answer_case
from qbank.grading.results import (
    AWAITING,
    MANUAL,
    Adjustment,
    PartResult,
    ReviewCase,
    StudentResult,
    Timing,
)
from qbank.grading.scanned_boxes import unconfirmed, with_readings_needed
from qbank.grading.scheme import MarkScheme, total
from qbank.grading.timing.totals import with_total
from qbank.marking.mark import Mark, accepted_text, mark_question
from qbank.questions.part import Part
from qbank.submissions.scanned import BLANK, ScannedBox
from qbank.submissions.submission import Submission

_REPEATED = "This part was answered more than once, and the answers differ."
ON_PAPER = "No file has this answer, so it may be on paper. Give its mark, or 0 if it is blank."
_UNSEEN = (
    "No file has this part. Grade one that does (see [columns] if its header is not a label), "
    "give its mark, or let it count as blank."
)
_NO_MARK = "It has no mark yet. Give one, or `-` in a file of marks if it was not attempted."
_NOT_SCANNED = "No scanned page has this part. Scan its page, or give its mark or a reading."
READING_NEEDED = "A later part may follow through from this box, so it needs a reading too."


@dataclass(frozen=True)
class AnswerScript:
    """One student's sheet and answers, with the instructor's decisions about them."""

    student: Student
    sheet: IssuedSheet
    submission: Submission | None
    """None if they handed nothing in, and have only the marks that the instructor gave."""
    on_paper: frozenset[str] = frozenset()
    """The essays that the class wrote on paper."""
    held: bool = False
    """Whether an open case about a submission could change the grade."""
    decisions: tuple[Decision, ...] = ()
    """Every decision about this student's answers, present or earlier."""
    timing: Timing | None = None
    adjustment: Adjustment | None = None

    def typed(self, label: str) -> str:
        return self.submission.answers.get(label, "") if self.submission else ""

    def box(self, label: str) -> ScannedBox | None:
        """The scanned box that the answer comes from, if any. `typed` is then a suggestion."""
        return self.submission.boxes.get(label) if self.submission else None

    def shows(self, label: str) -> bool:
        """Whether a file has text or a scanned box for this part."""
        return bool(self.typed(label) or self.box(label))

    def to_mark(self, label: str) -> str:
        """The text that the marking rules are given, unless a person has read it otherwise."""
        submission = self.submission
        if submission and label in submission.boxes:
            return submission.boxes[label].suggestion
        if not submission or label in submission.repeated:
            return ""
        return submission.answers.get(label, "")

    def is_unseen(self, label: str, written: bool) -> bool:
        """Whether no file shows this part, which is not the same as showing it blank."""
        submission = self.submission
        if submission is None or label in submission.answers or label in submission.boxes:
            return submission is None
        on_paper = written and (label in submission.on_paper or label in self.on_paper)
        return on_paper or label in submission.unseen

    def case(self, label: str) -> str:
        """The code that ties a decision to the answer as it now stands."""
        box = self.box(label)
        answer = f"scan {box.id}" if box else self.typed(label)
        return answer_case(self.student.id, label, self.sheet.code, answer)

    def is_about(self, decision: Decision) -> bool:
        """Whether the decision was made on the answer as it now stands."""
        label = decision.label
        return decision.case == self.case(label) or (
            not self.shows(label)
            and decision.case == answer_case(self.student.id, label, self.sheet.code, None)
        )

    def deciding(self, decision: Decision) -> "AnswerScript":
        return replace(self, decisions=(*self.decisions, decision))

    def decision(self, label: str) -> Decision:
        """The decision about the answer as it now stands, which is empty if there is none."""
        if not self.decisions:
            return _UNDECIDED
        about = (d for d in reversed(self.decisions) if d.label == label and self.is_about(d))
        return next(about, _UNDECIDED)

    def overtaken(self, label: str) -> Decision | None:
        """A decision about an answer that has since changed, until the new one is decided."""
        about = [d for d in self.decisions if d.label == label and (d.settles or d.dispute)]
        if not about or self.decision(label).settles:
            return None
        return next((d for d in reversed(about) if d.reading or not d.automatic), None)


_UNDECIDED = Decision()


class MarkedScript(NamedTuple):
    result: StudentResult
    cases: tuple[ReviewCase, ...]
    """One for each answer that awaits review."""


def mark_script(
    scheme: MarkScheme, script: AnswerScript, questions: Sequence[SetQuestion] | None = None
) -> MarkedScript:
    """`questions` are the sheet's as they were set, if the caller has already rebuilt them."""
    questions = questions or scheme.blueprint.questions(script.sheet.questions)
    parts = scheme.counted([mark_answers(each, script) for each in scheme.as_now_worth(questions)])
    counting = [part for part in parts if part.counts]
    score, most = total(part.score for part in counting), total(part.max for part in counting)
    student = script.student
    result = StudentResult(
        student.id, student.name, script.sheet.code, score, most, parts, script.held
    )
    return MarkedScript(
        with_total(result, script.timing, script.adjustment),
        tuple(_case(script, part) for part in parts if part.awaits_review),
    )


def mark_answers(question: SetQuestion, script: AnswerScript) -> tuple[PartResult, ...]:
    """The results for one question, as if it were sure to count."""
    decisions = [script.decision(issued.label) for issued in question.issued]
    submission = script.submission
    repeated, boxes = (submission.repeated, submission.boxes) if submission else ((), {})
    typed = {
        issued.name: decision.reading or script.to_mark(issued.label)
        for issued, decision in zip(question.issued, decisions, strict=True)
    }
    marks = mark_question(question.variant, typed, with_accepted=False)
    results = []
    for issued, part, mark, decision in zip(
        question.issued, question.variant.parts, marks, decisions, strict=True
    ):
        label = issued.label
        if decision.reading and mark.status in AWAITING and decision.mark is None:
            raise QbankError(
                f"'{decision.reading}' cannot be marked as an answer to {label}. "
                + (_plain(mark.why) or "A written answer needs a mark, not a reading.")
                + (" If that is what was written, give it a mark by hand." if mark.why else "")
            )
        if label in repeated and not decision.reading:
            mark = structs.replace(mark, status="unreadable", credit=Fraction(0), why=_REPEATED)
        if label in boxes and not decision.reading:
            mark = unconfirmed(boxes[label], part, mark)
        if mark.status != "correct":  # Only a student who missed needs to see by how much.
            accepted = accepted_text(question.variant, part, has_key=False)
            mark = structs.replace(mark, accepted=accepted)
        result = automatic_result(question, issued, part, mark)
        # An answer that was simply typed, and that nobody has ruled on, needs nothing more.
        if script.decisions or boxes or not typed[issued.name]:
            result = _decided(result, script, decision)
        results.append(result)
    return with_readings_needed(question, results) if boxes else tuple(results)


def automatic_result(
    question: SetQuestion, issued: IssuedPart, part: Part, mark: Mark
) -> PartResult:
    """A part's result by the marking rules alone, in an exam or a mock paper."""
    # A class has a result for every student and part, so equal texts share one string.
    return PartResult(
        label=intern(issued.label),
        number=question.number,
        question=question.id,
        name=intern(part.name),
        kind=intern(part.kind.name),
        typed=mark.typed,
        value=mark.value,
        status=mark.status,
        score=_score(mark.credit, issued.marks),
        max=issued.marks,
        counts=not issued.void,
        void=issued.void,
        mistake=mark.mistake,
        did=mark.did,
        automatic_status=mark.status,
        read_as=issued.answer if mark.read_as == issued.answer else mark.read_as,
        answer=issued.answer,
        accepted=issued.answer if mark.accepted == issued.answer else mark.accepted,
        why=mark.why,
    )


def _score(credit: Fraction, marks: Fraction) -> Fraction:
    """Full marks and no marks reuse a value, which is quicker to make and to send on."""
    if credit == 1:
        return marks
    return credit * marks if credit else credit


def _decided(result: PartResult, script: AnswerScript, decision: Decision) -> PartResult:
    """An automatic result with the instructor's decision, and any doubt about it, applied."""
    label, written = result.label, result.by_hand
    unseen = not decision.settles and script.is_unseen(label, written)
    result = structs.replace(
        result,
        typed=script.typed(label),
        status="pending" if unseen and written else result.status,
        reading=decision.reading,
        comment=decision.comment,
        unseen=unseen,
        doubted=bool(decision.dispute or script.overtaken(label)),
    )
    if box := script.box(label):
        pictures = (box.picture, *box.continued)
        result = structs.replace(result, typed=decision.reading or box.answer, pictures=pictures)
    elif unseen and not written and script.submission and script.submission.pages:
        result = structs.replace(result, status="unreadable")  # Its page is missing, not blank.
    given = decision.score(result.max)
    if given is None:
        return result
    if decision.reading == BLANK and not script.shows(label):
        if decision.marked_blank:
            return structs.replace(result, status="blank", score=given)
        result = structs.replace(result, reading="")  # It was found after all, and given a mark.
    if given == result.max:
        result = structs.replace(result, mistake=None, did="")
    return structs.replace(result, status=MANUAL, score=given, ticks=decision.ticks)


def _plain(markdown: str) -> str:
    """A reason as plain text. Its converter is slow to load, and many runs never need it."""
    from qbank.render.terminal.plain import to_plain

    return to_plain(markdown)


def _case(script: AnswerScript, result: PartResult) -> ReviewCase:
    who, box = script.student.id, script.box(result.label)
    kind, reason = result.status, _plain(result.why) or "A written answer, for you to mark."
    if dispute := script.decision(result.label).dispute:
        kind, reason = "disputed", f"It was {dispute}. Say which mark stands."
    elif old := script.overtaken(result.label):
        kind = "changed"
        reason = f"The answer has changed since '{old.typed[:200]}' was {old.in_words()}."
        if box and (old.typed or old.reading == BLANK):
            reason = f"This is a new scan of the box. In the last, it was {old.in_words()}."
        elif box and old.mark:
            reason = (
                f"It was {old.in_words()} before this scan was placed. Give its mark, or give "
                "the file of marks again."
            )
    elif box:
        if result.reading_needed:
            kind, reason = "unreadable", READING_NEEDED
    elif not script.submission:
        kind, reason = "pending", _NO_MARK
    elif not result.typed and script.submission.pages:
        kind, reason = "pending", ON_PAPER if result.by_hand else _NOT_SCANNED
    elif not result.typed:
        kind, reason = "pending", ON_PAPER if result.by_hand else _UNSEEN
    elif result.by_hand and re.fullmatch(r"\d{1,3}([.,]\d+)?", result.typed):
        reason = "This looks like a mark. Marks count only from `grade --marks` and from review."
    source = str(script.submission.origin) if script.submission else ""
    case = script.case(result.label)
    pictures = (box.picture, *box.continued, box.page_picture) if box else ()
    typed = box.suggestion if box else result.typed
    return ReviewCase(kind, reason, case, who, result.label, typed, source, (who,), (), pictures)
