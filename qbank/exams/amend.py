"""Changing how an issued exam is marked, while what was printed stays as it was."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from qbank.errors import QbankError, did_you_mean
from qbank.exams.plan import check_marks
from qbank.exams.record import Blueprint, Record, check_columns
from qbank.exams.sheet import IssuedSheet, pack
from qbank.exams.spec.exam import Exam, ExamFile, RubricPoint
from qbank.exams.spec.exam_file import in_toml
from qbank.questions.answer_forms import AnswerForms
from qbank.questions.template.bank import Bank
from qbank.questions.template.source import Source
from qbank.questions.variant.variant import Variant
from qbank.render.paper.paper import problem_of

AMENDABLE = (
    "marks",
    "tolerance",
    "relative_tolerance",
    "credits",
    "void",
    "columns",
    "outcome",
    "bloom",
    "attainment",
    "due",
    "late_penalty",
)
MOST_LISTED = 12


class Difference(NamedTuple):
    words: str
    amendable: bool
    """Whether the change touches only the marking."""


def differences(issued: Exam, now: Exam) -> list[Difference]:
    return list(_compare(issued, now, (), amendable=False))


def listed(found: Sequence[Difference]) -> str:
    more = [f"and {len(found) - MOST_LISTED} more"] if len(found) > MOST_LISTED else []
    lines = [difference.words for difference in found[:MOST_LISTED]] + more
    return "".join(f"\n  {line}" for line in lines) + "\n"


def _compare(old: Any, new: Any, path: tuple[str, ...], amendable: bool) -> Iterator[Difference]:
    if old == new:
        return
    if isinstance(old or new, Struct):
        old, new = old or type(new)(), new or type(old)()
        for key in old.__struct_fields__:
            # An inline rubric is frozen with its question's text, and is only ever scaled.
            inner = (amendable or key in AMENDABLE) and not isinstance(old, RubricPoint)
            yield from _compare(getattr(old, key), getattr(new, key), (*path, key), inner)
    elif isinstance(old, dict):
        for key in old | new:
            yield from _compare(old.get(key), new.get(key), (*path, key), amendable)
    elif isinstance(old, tuple) and isinstance((old + new)[0], Struct):
        if len(old) != len(new):
            yield Difference(f"{', '.join(path)}s: were {len(old)}, now {len(new)}", False)
        for number, (was, now) in enumerate(zip(old, new, strict=False), 1):
            yield from _compare(was, now, (*path[:-1], f"{path[-1]} {number}"), amendable)
    else:
        yield Difference(
            f"{', '.join(path)}: was {_in_words(old)}, now {_in_words(new)}", amendable
        )


def _in_words(value: object) -> str:
    if isinstance(value, tuple) and len(value) == 1:
        value = value[0]
    return "not set" if value in (None, (), "") else in_toml(value)


def corrections(record: Record, bank: Bank, *ids: str) -> tuple[Source, ...]:
    """The bank's text of the named questions, or of all the exam's, where it has been changed."""
    frozen = record.blueprint.sources
    for id in ids:
        if id not in frozen:
            raise QbankError(f"The exam has no question '{id}'.{did_you_mean(id, frozen)}")
    current = (bank.source(id) for id in ids or frozen if ids or id in bank.ids)
    return tuple(now for now in current if _content(now) != _content(frozen[now.id]))


def _content(source: Source) -> tuple[object, ...]:
    """A question's text without its subjects and level, which change no number, key or mark."""
    template = re.sub(r"(?m)^(subjects|bloom) *=.*\n", "", source.template)
    return template, source.solution, source.pictures


def amend(record: Record, file: ExamFile | None = None, corrected: Iterable[Source] = ()) -> Record:
    """The record with an exam file's marking, and with `corrections` worked on its frozen numbers.

    Nothing is written: the record on disk always stays as issued.
    """
    if sources := {source.id: source for source in corrected}:
        mended = replace(record.blueprint, sources={**record.blueprint.sources, **sources})
        sheets = tuple(
            _corrected(sheet, record.blueprint, mended, sources) for sheet in record.sheets
        )
        record = replace(record, blueprint=mended, sheets=sheets)
    if file is None:
        return record
    if printed := [
        change for change in differences(record.exam, file.exam) if not change.amendable
    ]:
        raise QbankError(
            f"{file.place}: these changes would alter the sheets that were handed out:"
            f"{listed(printed)}Undo them. After issue only these can change: "
            f"{', '.join(AMENDABLE)}. To take a question out, set void = true on it."
        )
    blueprint = replace(record.blueprint, exam=file.exam)
    filled = (
        (at, question.id, question.parts)
        for sheet in record.sheets
        for at, question in enumerate(sheet.questions)
    )
    check_marks(file, blueprint, filled)
    sheets = tuple(_with_marks(sheet, blueprint) for sheet in record.sheets)
    record = replace(record, blueprint=blueprint, exam_text=file.text, sheets=sheets)
    check_columns(record, file.place)
    return record


def _with_marks(sheet: IssuedSheet, amended: Blueprint) -> IssuedSheet:
    questions = []
    for at, frozen in enumerate(sheet.questions):
        marked = amended.issued_parts(at, [part.printed_key for part in frozen.parts])
        parts = tuple(
            msgspec.structs.replace(part, marks=now.marks, void=now.void)
            for part, now in zip(frozen.parts, marked, strict=True)
        )
        questions.append(msgspec.structs.replace(frozen, parts=parts))
    return msgspec.structs.replace(sheet, packed=pack(tuple(questions)))


def _corrected(
    sheet: IssuedSheet, issued: Blueprint, mended: Blueprint, sources: dict[str, Source]
) -> IssuedSheet:
    questions = list(sheet.questions)
    for at, frozen in enumerate(questions):
        if frozen.id in sources:
            setting = frozen.as_set(mended.settings[at])
            variant = Variant(mended.template(frozen.id), frozen.draw, setting)
            if _printed(variant) != _printed(issued.question(at, frozen).variant):
                raise QbankError(
                    f"{sources[frozen.id].place}: this would change the wording, parts or options "
                    f"of question {issued.name(at)} on sheet {sheet.code}. Correct only its "
                    "formulas, mistakes and solution, or set void = true on the question."
                )
            corrected = mended.freeze(at, variant)
            parts = tuple(
                msgspec.structs.replace(now, label=printed.label, box=printed.box)
                for printed, now in zip(frozen.parts, corrected.parts, strict=True)
            )
            questions[at] = msgspec.structs.replace(frozen, parts=parts, keys=corrected.keys)
    return msgspec.structs.replace(sheet, packed=pack(tuple(questions)))


def _printed(variant: Variant) -> object:
    problem = problem_of(variant, 1, 1, solved=False)
    items = [
        (item.part.prompt, item.options, AnswerForms().precision(item.part.rules))
        for item in problem.parts
    ]
    return problem.text, items, [part.name for part in variant.parts]
