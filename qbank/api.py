"""The commands' operations, for Python. Bad input raises `QbankError`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from qbank.authoring.importing.run import Imported, import_file
from qbank.authoring.sweep import Findings, sweep
from qbank.errors import QbankError, did_you_mean
from qbank.exams import export as exporting
from qbank.exams import issue as issuing
from qbank.exams.spec.exam_file import find_exam
from qbank.grading.answer_key import as_amended, sheet_key
from qbank.grading.grade import Request
from qbank.homework.solve import Data, solve_homework
from qbank.homework.table import read_file
from qbank.marking.mark import Mark, mark_question
from qbank.questions.template.bank import Bank, Entry
from qbank.questions.variant.draw import draw_variant
from qbank.questions.variant.prose import question_text, solution_text
from qbank.questions.variant.variant import Variant
from qbank.reports import pipeline
from qbank.reports.run import GradeRun

Place: TypeAlias = str | Path


def _bank(*folders: Place | None) -> Bank:
    return Bank(*(Path(folder) for folder in folders if folder is not None))


def list_questions(*ids_or_topics: str, bank: Place | None = None) -> tuple[Entry, ...]:
    return _bank(bank).entries(*ids_or_topics)


def draw(id: str, seed: int = 0, *, bank: Place | None = None) -> Variant:
    """The variant that `qbank show ID --seed N` shows."""
    return draw_variant(_bank(bank).get(id), str(seed))


def solve(id: str, /, *, bank: Place | None = None, **givens: object) -> Variant:
    """The question on your own numbers, without the parts that lack a given.

    `data` may be a table's path or its text, and `header` then says whether it has one. Any other
    `data`, such as a list of rows, is a given like the rest.
    """
    questions, source, data = _bank(bank), givens.get("data"), None
    if isinstance(source, str | Path) and "data" not in questions.get(id).graph.givens:
        del givens["data"]
        header = bool(givens.pop("header")) if "header" in givens else None
        if isinstance(source, str) and "\n" in source:
            data = Data("data", source.encode(errors="replace"), header)
        else:
            data = Data(str(source), read_file(Path(source)), header)
    return solve_homework(questions, id, givens, data).solved.variant


def question(variant: Variant) -> str:
    """The question's text, as Markdown with LaTeX."""
    return question_text(variant)


def solution(variant: Variant) -> str:
    """The question's worked solution, as Markdown with LaTeX."""
    return solution_text(variant)


def mark(variant: Variant, typed: Mapping[str, str]) -> dict[str, Mark]:
    """Each part's mark, by name. A part that `typed` lacks is blank."""
    names = [part.name for part in variant.parts]
    for name in typed.keys() - names:
        raise QbankError(f"{variant.template.id} has no part '{name}'.{did_you_mean(name, names)}")
    return {mark.part: mark for mark in mark_question(variant, typed)}


def generate(
    exam: Place,
    out: Place,
    *,
    roster: Place | None = None,
    versions: int | None = None,
    sets: int | None = None,
    formats: Sequence[str] = (),
    large_print: Sequence[str] = (),
    bank: Place | None = None,
) -> issuing.Issue:
    return issuing.generate(
        exam,
        Path(out),
        roster=None if roster is None else Path(roster),
        versions=versions,
        sets=sets,
        formats=formats,
        large_print=large_print,
        bank=_bank(find_exam(exam).parent, bank),
    )


def key(folder: Place) -> list[dict[str, object]]:
    """The `sheets` of `qbank key --json`."""
    record, _ = as_amended(Path(folder))
    return [sheet_key(record, sheet) for sheet in record.copies]


def grade(
    folder: Place, *files: Place, add: bool = False, only: bool = False, marks: Place | None = None
) -> GradeRun:
    given = [] if marks is None else [Path(marks)]
    return pipeline.grade(Path(folder), Request(list(map(Path, files)), add, only, given))


def check(*ids_or_paths: str, variants: int = 100, bank: Place | None = None) -> list[Findings]:
    return [sweep(source, variants) for source in _bank(bank).sources(*ids_or_paths)]


def import_questions(
    file: Place, bank: Place, *, topic: str | None = None, format: str | None = None
) -> Imported:
    """Write the file's questions into a bank. The result accounts for every item."""
    return import_file(Path(file), Path(bank), topic, format)


def export(
    exam: Place, out: Place, *, to: str, variants: int = 10, bank: Place | None = None
) -> exporting.Export:
    """`to` is "moodle" or "canvas". The result's `notes` say where its marking will differ."""
    questions = _bank(find_exam(exam).parent, bank)
    return exporting.export(exam, Path(out), to=to, variants=variants, bank=questions)
