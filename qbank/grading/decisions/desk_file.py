"""What a marker gives an answer at the desk, and the file that a packed desk saves."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, structs

from qbank.errors import QbankError
from qbank.exams.sheet import SetQuestion
from qbank.files import decode
from qbank.grading.class_work import ClassWork
from qbank.grading.decisions.decision import Decision, check_mark, read_mark, student_code
from qbank.grading.decisions.ledger import Revision
from qbank.grading.mark_sheet import AnswerScript
from qbank.submissions.submission import fingerprint_of
from qbank.tables.archive import read_bytes, require
from qbank.tables.limits import UnreadableFile

FORMAT = 1
_SIGNATURE = b'"qbank_desk"'


class Given(Struct, frozen=True, omit_defaults=True):
    """A reading, a mark as typed, ticks on the rubric, or leave for the automatic mark to stand."""

    reading: str = ""
    mark: str = ""
    ticks: tuple[Annotated[float, Meta(ge=0, le=1e6)], ...] = ()
    automatic: bool = False
    comment: str = ""

    def mark_for(self, question: SetQuestion, worth: Fraction) -> Fraction | None:
        """The mark, if it gives one. The rubric's points are scaled to what the part is worth."""
        if self.mark:
            return read_mark(self.mark, worth)
        if not (self.ticks and question.rubric_marks):
            return None
        mark = sum(Fraction(str(tick)) for tick in self.ticks) / question.rubric_marks * worth
        check_mark(mark, worth)
        return mark


class _Marked(Struct, frozen=True):
    out_of: Annotated[str, Meta(pattern=r"^\d{1,20}(/[1-9]\d{0,19})?$")]
    history: tuple[Given, ...]
    """Oldest first. An empty one takes the decision back."""


class _DeskFile(Struct, frozen=True):
    qbank_desk: int
    """The format."""
    marker: str
    """Random, so that two people who were sent the same page are told apart."""
    answers: dict[str, _Marked]
    """By case. The file holds no names."""


def is_a_desk_file(path: Path) -> bool:
    require(path)
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE in file.read(64)


def with_desk_file(work: ClassWork, path: Path, source: str) -> ClassWork:
    """The work with a marker's decisions, which replace only that marker's own earlier ones.

    So the marker's files can be merged twice or in any order, and a difference from anyone else
    is a dispute.
    """
    try:
        saved = msgspec.json.decode(decode(read_bytes(path), str(path)), type=_DeskFile)
    except (UnreadableFile, msgspec.DecodeError, RecursionError) as error:
        raise QbankError(f"{path}: this file is damaged. Ask for it to be saved again.") from error
    if saved.qbank_desk > FORMAT:
        raise QbankError(f"{path}: a newer qbank's desk wrote this file. Upgrade qbank.")
    scripts = {student_code(who): script for who, script in work.undecided.items()}
    revisions: list[Revision] = []
    any_current = False
    for case, marked in saved.answers.items():
        about = Decision(case)
        script = scripts.get(about.whose)
        if script is None or about.label not in work.labels:
            raise _of_another_exam(path)
        any_current = any_current or script.is_about(about)
        try:
            decisions = [_decision(work, script, about, marked, given) for given in marked.history]
        except QbankError as error:
            raise QbankError(f"{path}, part {about.label}: {error}") from error
        revisions += _chain(work, script, decisions, saved.marker, source)
    if saved.answers and not any_current:
        raise _of_another_exam(path)
    return work.deciding(revisions)


def _of_another_exam(path: Path) -> QbankError:
    return QbankError(
        f"{path}: it marks answers that are not here. They are another exam's, or have been "
        "replaced since the desk was packed."
    )


def _decision(
    work: ClassWork, script: AnswerScript, about: Decision, marked: _Marked, given: Given
) -> Decision:
    label, out_of = about.label, Fraction(marked.out_of)
    return structs.replace(
        about,
        student=script.student.id,
        part=label,
        typed=script.typed(label) if script.is_about(about) else "",
        reading=given.reading.strip(),
        mark=given.mark_for(work.question(script, label), out_of),
        out_of=out_of,
        automatic=given.automatic,
        comment=given.comment.strip(),
        ticks=given.ticks,
    )


def _chain(
    work: ClassWork, script: AnswerScript, decisions: Sequence[Decision], marker: str, source: str
) -> Iterator[Revision]:
    replaces: tuple[str, ...] = ()
    known = {each.id for each in work.ledger.history(decisions[0].case)} if decisions else set()
    for decision in decisions:
        id = fingerprint_of(marker, decision.case, decision.content, replaces)
        if id not in known:
            # The page could not try a reading, so one that cannot be marked goes to review.
            yield Revision(id, decision, replaces, source, not _can_mark(work, script, decision))
        replaces = (id,)


def _can_mark(work: ClassWork, script: AnswerScript, decision: Decision) -> bool:
    if not decision.reading:
        return True
    try:
        work.marked(script.deciding(decision), decision.label)
    except QbankError:
        return False
    return script.is_about(decision)
