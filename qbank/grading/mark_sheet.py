"""Marking one student's script. No I/O."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from qbank.errors import QbankError
from qbank.exams.roster import Student
from qbank.exams.sheet import FrozenQuestion, IssuedPart, IssuedSheet, SetQuestion
from qbank.grading.decisions.decision import Decision, answer_case
from qbank.grading.results import AWAITING, MANUAL, PartResult, ReviewCase, StudentResult
from qbank.grading.scheme import MarkScheme, total
from qbank.marking.mark import Mark, mark_question
from qbank.questions.part import KINDS, Part
from qbank.render.terminal.convert import to_plain
from qbank.submissions.submission import Submission

_REPEATED = "This part was answered more than once, and the answers differ."
ON_PAPER = "No file has this answer, so it may be on paper. Give its mark, or 0 if it is blank."
_UNSEEN = (
    "No file has this part. Grade one that does (see [columns] if its header is not a label), "
    "give its mark, or let it count as blank."
)


@dataclass(frozen=True)
class AnswerScript:
    student: Student
    sheet: IssuedSheet
    submission: Submission | None
    """None if they handed nothing in, and have only the marks that the instructor gave."""
    on_paper: frozenset[str] = frozenset()
    """The essays that the whole class wrote on paper."""
    held: bool = False
    """An open case about a submission could change the grade."""
    decisions: tuple[Decision, ...] = ()
    """All those about this student's answers, present or earlier."""

    def typed(self, label: str) -> str:
        return self.submission.answers.get(label, "") if self.submission else ""

    def is_unseen(self, label: str, written: bool) -> bool:
        """Whether no file shows this part, which is not the same as showing it blank."""
        submission = self.submission
        if submission is None or label in submission.answers:
            return submission is None
        if written:
            return label in submission.unseen or label in self.on_paper
        return label in submission.unseen and label not in (submission.columns or (label,))

    def case(self, label: str) -> str:
        return answer_case(self.student.id, label, self.sheet.code, self.typed(label))

    def is_about(self, decision: Decision) -> bool:
        """Whether the decision was made on the answer as it now stands."""
        label = decision.label
        return decision.case == self.case(label) or (
            not self.typed(label)
            and decision.case == answer_case(self.student.id, label, self.sheet.code, None)
        )

    def deciding(self, decision: Decision) -> "AnswerScript":
        return replace(self, decisions=(*self.decisions, decision))

    def decision(self, label: str) -> Decision:
        """The one about the answer as it now stands; an empty one if there is none."""
        about = (d for d in reversed(self.decisions) if d.label == label and self.is_about(d))
        return next(about, _UNDECIDED)

    def overtaken(self, label: str) -> Decision | None:
        """One about an answer that has since changed, until the new answer is decided too."""
        about = [d for d in self.decisions if d.label == label and (d.settles or d.dispute)]
        if not about or self.decision(label).settles:
            return None
        return next((d for d in reversed(about) if d.reading or not d.automatic), None)


_UNDECIDED = Decision()


class MarkedPart(NamedTuple):
    result: PartResult
    mark: Mark
    """By the marking rules, of the instructor's reading if there is one."""
    key: IssuedPart
    reading: str


class MarkedQuestion(NamedTuple):
    question: SetQuestion
    parts: tuple[MarkedPart, ...]


class MarkedScript(NamedTuple):
    result: StudentResult
    questions: tuple[MarkedQuestion, ...]
    cases: tuple[ReviewCase, ...]


def mark_script(scheme: MarkScheme, script: AnswerScript) -> MarkedScript:
    marked = [mark_one(scheme, script, at, one) for at, one in enumerate(script.sheet.questions)]
    results = scheme.counted([tuple(part.result for part in one.parts) for one in marked])
    final = iter(results)
    questions = tuple(
        MarkedQuestion(question, tuple(part._replace(result=next(final)) for part in parts))
        for question, parts in marked
    )
    awaiting = (part for one in questions for part in one.parts if part.result.awaits_review)
    counting = [part for part in results if part.counts]
    score, most = total(part.score for part in counting), total(part.max for part in counting)
    student = script.student
    return MarkedScript(
        StudentResult(
            student.id, student.name, script.sheet.code, score, most, results, script.held
        ),
        questions,
        tuple(_case(script, part) for part in awaiting),
    )


def mark_one(
    scheme: MarkScheme, script: AnswerScript, at: int, dealt: FrozenQuestion
) -> MarkedQuestion:
    """The question at a position from 0, as if it were sure to count."""
    question = scheme.blueprint.question(at, dealt)
    question = replace(question, issued=scheme.worth(at, question.issued))
    decisions = [script.decision(keyed.label) for keyed in question.issued]
    repeated = script.submission.repeated if script.submission else ()
    typed = {
        keyed.name: one.reading or ("" if keyed.label in repeated else script.typed(keyed.label))
        for keyed, one in zip(question.issued, decisions, strict=True)
    }
    marks = mark_question(question.variant, typed)
    parts = []
    for (keyed, part), mark, decision in zip(question.parts, marks, decisions, strict=True):
        if decision.reading and mark.status in AWAITING and decision.mark is None:
            raise QbankError(
                f"'{decision.reading}' cannot be marked as an answer to {keyed.label}. "
                + (to_plain(mark.why) or "A written answer needs a mark, not a reading.")
            )
        if keyed.label in repeated and not decision.reading:
            mark = replace(mark, status="unreadable", credit=Fraction(0), why=_REPEATED)
        result = _result(question, script, keyed, part, mark, decision)
        parts.append(MarkedPart(result, mark, keyed, decision.reading))
    return MarkedQuestion(question, tuple(parts))


def _result(
    question: SetQuestion,
    script: AnswerScript,
    keyed: IssuedPart,
    part: Part,
    mark: Mark,
    decision: Decision,
) -> PartResult:
    given, written = decision.score(keyed.marks), part.kind.by_hand
    unseen = not decision.settles and script.is_unseen(keyed.label, written)
    status = "pending" if unseen and written else mark.status
    mistake = None if given == keyed.marks else mark.mistake
    named = question.variant.template.mistakes.get(mistake or "")
    return PartResult(
        label=keyed.label,
        question=question.id,
        name=part.name,
        kind=part.kind.name,
        typed=script.typed(keyed.label),
        value=mark.value,
        status=status if given is None else MANUAL,
        score=mark.credit * keyed.marks if given is None else given,
        max=keyed.marks,
        counts=not keyed.void,
        void=keyed.void,
        mistake=mistake,
        did=named.did if named else "",
        comment=decision.comment,
        doubted=bool(unseen or decision.dispute or script.overtaken(keyed.label)),
    )


def _case(script: AnswerScript, part: MarkedPart) -> ReviewCase:
    result, who = part.result, script.student.id
    kind, reason = result.status, to_plain(part.mark.why) or "A written answer, for you to mark."
    if dispute := script.decision(result.label).dispute:
        kind, reason = "disputed", f"It was {dispute}. Say which mark stands."
    elif old := script.overtaken(result.label):
        kind = "changed"
        reason = f"The answer has changed since '{old.typed[:200]}' was {old.in_words()}."
    elif not result.typed:
        kind, reason = "pending", ON_PAPER if KINDS[result.kind].by_hand else _UNSEEN
    elif KINDS[result.kind].by_hand and re.fullmatch(r"\d{1,3}([.,]\d+)?", result.typed):
        reason = "This looks like a mark. Marks count only from `grade --marks` and from review."
    source = str(script.submission.origin) if script.submission else ""
    case = script.case(result.label)
    return ReviewCase(kind, reason, case, who, result.label, result.typed, source, concerns=(who,))
