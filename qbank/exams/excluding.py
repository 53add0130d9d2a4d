"""A paper without some subjects, for a student who is practising and cannot edit its file."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import structs

from qbank.errors import QbankError
from qbank.exams.plan import plan_exam
from qbank.exams.spec.exam import ExamFile, QuestionEntry
from qbank.questions.template.bank import Bank


def without(file: ExamFile, bank: Bank, words: Sequence[str]) -> ExamFile:
    """The paper with these subjects, topics or ids excluded, whether it picks or names them.

    An excluded question gives way to a pick of the same kind and marks: from its own topic if
    enough is left there, else from the paper's topics, else from the whole bank.
    """
    if not words:
        return file
    barred = bank.covered_by(words)
    file = structs.replace(
        file, exam=structs.replace(file.exam, exclude=(*file.exam.exclude, *words))
    )
    named = [id for entry in file.exam.entries for id in entry.use if id in bank.ids]
    topics = {topic for entry in file.exam.entries if entry.is_pick for topic in entry.topic}
    topics |= {bank.source(id).topic for id in named}
    for wider in ((), tuple(sorted(topics)), bank.topics):
        mended = _with_entries(file, partial(_replacement, bank, barred, wider))
        with suppress(QbankError):
            plan_exam(mended, bank, "")
            return mended
    plan_exam(file, bank, "")  # A fault of the paper's own is reported as it is.
    raise QbankError(f"--exclude leaves too few questions to fill {file.place}. Exclude less.")


def _replacement(
    bank: Bank, barred: frozenset[str], topics: tuple[str, ...], entry: QuestionEntry
) -> QuestionEntry:
    if entry.is_pick:
        is_narrowed = entry.topic and not barred.isdisjoint(bank.named(*entry.topic))
        return structs.replace(entry, topic=topics) if topics and is_narrowed else entry
    allowed = tuple(id for id in entry.use if id not in barred)
    if allowed == entry.use or len(allowed) >= entry.count:
        return structs.replace(entry, use=allowed)
    old = bank.get(entry.use[0])
    return QuestionEntry(
        topic=topics or (old.topic,),
        kind=(old.kind,),
        count=entry.count,
        marks=entry.marks,
        outcome=entry.outcome,
        void=entry.void,
    )


def _with_entries(file: ExamFile, change: Callable[[QuestionEntry], QuestionEntry]) -> ExamFile:
    def changed(entries: tuple[QuestionEntry, ...]) -> tuple[QuestionEntry, ...]:
        return tuple(
            structs.replace(entry, sub=changed(entry.sub)) if entry.sub else change(entry)
            for entry in entries
        )

    exam = file.exam
    sections = tuple(structs.replace(s, question=changed(s.question)) for s in exam.section)
    exam = structs.replace(exam, question=changed(exam.question), section=sections)
    return structs.replace(file, exam=exam)
