"""Marking one student's script. No I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import isclose
from typing import NamedTuple

from qbank.errors import QbankError
from qbank.exams.grading.decisions import Decision, answer_case
from qbank.exams.grading.result import MANUAL, Case, PartResult, StudentResult
from qbank.exams.grading.scheme import Scheme, total
from qbank.exams.intake.submission import Submission
from qbank.exams.roster import Student
from qbank.exams.sheet import IssuedSheet, Key, KeyedPart, SetQuestion
from qbank.marking.mark import Mark, mark_question
from qbank.questions.part import DECIMAL, Part
from qbank.render.terminal import to_plain

_REPEATED = "This part was answered more than once, and the answers differ."
_DRIFTED = (
    "This version of qbank works the question differently from the one that issued it. The key "
    "as issued stands, and this answer is not that key."
)


@dataclass(frozen=True)
class Script:
    student: Student
    sheet: IssuedSheet
    submission: Submission | None
    """None if they handed nothing in, and have only the marks that the instructor gave."""
    decisions: tuple[Decision, ...] = ()
    """All those about this student's answers, present or earlier."""

    def typed(self, label: str) -> str:
        return self.submission.answers.get(label, "") if self.submission else ""

    def case(self, label: str) -> str:
        typed = self.typed(label) if self.submission else None
        return answer_case(self.student.id, label, self.sheet.code, typed)

    def decision(self, label: str) -> Decision:
        """The one about the answer as it now stands; an empty one if there is none."""
        about = (one for one in self.decisions if one.label == label)
        return next((one for one in about if one.case == self.case(label)), _UNDECIDED)

    def overtaken(self, label: str) -> Decision | None:
        """One about an answer that has since changed, until the new answer is decided too."""
        about = [one for one in self.decisions if one.label == label and one.settles]
        if not about or self.decision(label).settles:
            return None
        return next((one for one in reversed(about) if one.reading or not one.automatic), None)


_UNDECIDED = Decision()


class MarkedPart(NamedTuple):
    result: PartResult
    mark: Mark
    """By the marking rules, of the instructor's reading if there is one."""
    key: Key
    reading: str


class MarkedQuestion(NamedTuple):
    question: SetQuestion
    parts: tuple[MarkedPart, ...]

    @property
    def as_issued(self) -> bool:
        """Whether working it again still gives the frozen keys."""
        return all(_same_key(part, keyed.key) for keyed, part in self.question.parts)


class MarkedScript(NamedTuple):
    result: StudentResult
    questions: tuple[MarkedQuestion, ...]
    cases: tuple[Case, ...]


def mark_script(scheme: Scheme, script: Script) -> MarkedScript:
    questions = [
        replace(question, keyed=scheme.worth(at, question.keyed))
        for at, question in enumerate(scheme.blueprint.questions(script.sheet.dealt))
    ]
    marked = [_mark_question(question, script) for question in questions]
    results = scheme.counted([tuple(part.result for part in parts) for parts in marked])
    final = iter(results)
    marked = [tuple(part._replace(result=next(final)) for part in parts) for parts in marked]
    counting = [part for part in results if part.counts]
    score, most = total(part.score for part in counting), total(part.max for part in counting)
    student = script.student
    return MarkedScript(
        StudentResult(student.id, student.name, script.sheet.code, score, most, results),
        tuple(map(MarkedQuestion, questions, marked)),
        tuple(_case(script, one) for parts in marked for one in parts if one.result.awaits_review),
    )


def _mark_question(question: SetQuestion, script: Script) -> tuple[MarkedPart, ...]:
    decisions = [script.decision(keyed.label) for keyed in question.keyed]
    repeated = script.submission.repeated if script.submission else ()
    typed: Mapping[str, str] = {
        keyed.key.name: one.reading
        or ("" if keyed.label in repeated else script.typed(keyed.label))
        for keyed, one in zip(question.keyed, decisions, strict=True)
    }
    marks: Sequence[Mark] = mark_question(question.variant, typed)
    parts = []
    for (keyed, part), mark, decision in zip(question.parts, marks, decisions, strict=True):
        if decision.reading and mark.status in ("unreadable", "pending") and decision.mark is None:
            raise QbankError(
                f"{decision.place}{': ' * bool(decision.place)}'{decision.reading}' cannot be "
                f"marked as an answer to {keyed.label}. "
                + (to_plain(mark.why) or "A written answer needs a mark, not a reading.")
            )
        if keyed.label in repeated and not decision.reading:
            mark = replace(mark, status="unreadable", credit=Fraction(0), why=_REPEATED)
        if not _same_key(part, keyed.key):
            mark = _by_frozen_key(mark, part, keyed.key)
        result = _result(question, script, keyed, part, mark, decision)
        parts.append(MarkedPart(result, mark, keyed.key, decision.reading))
    return tuple(parts)


def _result(
    question: SetQuestion,
    script: Script,
    keyed: KeyedPart,
    part: Part,
    mark: Mark,
    decision: Decision,
) -> PartResult:
    given = decision.score(keyed.marks)
    mistake = None if given == keyed.marks else mark.mistake
    named = question.variant.template.mistakes.get(mistake or "")
    return PartResult(
        label=keyed.label,
        question=keyed.question,
        name=part.name,
        kind=part.kind,
        typed=script.typed(keyed.label),
        value=mark.value,
        status=mark.status if given is None else MANUAL,
        score=mark.credit * keyed.marks if given is None else given,
        max=keyed.marks,
        counts=not keyed.void,
        void=keyed.void,
        mistake=mistake,
        did=named.did if named else "",
        comment=decision.comment,
        reopened=script.overtaken(keyed.label) is not None,
    )


def _same_key(part: Part, key: Key) -> bool:
    now = part.json_value
    if isinstance(now, float) and isinstance(key.value, float):
        return isclose(now, key.value, rel_tol=1e-9)
    return now == key.value


def _by_frozen_key(mark: Mark, part: Part, key: Key) -> Mark:
    """Rounded routes and follow-through need the working, so a person judges all but the key."""
    mark = replace(mark, accepted=key.answer, mistake=None)
    if mark.status in ("blank", "unreadable"):
        return mark
    right = mark.typed.strip().casefold() == key.answer.casefold()
    if mark.value is not None and isinstance(key.value, int | float):
        value = Fraction(str(key.value))
        margin = part.rules.margin(value) if part.kind in DECIMAL and mark.value else 0
        right = right or abs(mark.value - value) <= margin
    if right:
        return replace(mark, status="correct", credit=part.rules.correct, why="")
    return replace(mark, status="pending", credit=Fraction(0), why=_DRIFTED)


def _case(script: Script, part: MarkedPart) -> Case:
    result, who = part.result, script.student.id
    kind, reason = result.status, to_plain(part.mark.why) or "A written answer, for you to mark."
    if old := script.overtaken(result.label):
        kind = "changed"
        reason = f"The answer has changed since '{old.typed[:200]}' was {old.in_words()}."
    source = str(script.submission.origin) if script.submission else ""
    case = script.case(result.label)
    return Case(kind, reason, case, who, result.label, result.typed, source, concerns=(who,))
