"""Reading an exam file, with a message that names the place of anything wrong in it."""

import datetime
import re
from decimal import Decimal
from pathlib import Path
from typing import Any, get_args

import msgspec
from msgspec import inspect

from qbank.errors import QbankError, did_you_mean
from qbank.exams.spec.deadline import as_deadline
from qbank.exams.spec.exam import MOST_QUESTIONS, Exam, ExamFile, QuestionEntry, RubricPoint
from qbank.files import decode, parse_toml
from qbank.questions.template.schema import Bloom
from qbank.render.paper.wording import reworded
from qbank.toml_check import Checker, Keys, MissingKeyError, UnknownKeyError, WrongValueError

PAPERS = Path(__file__).parents[2] / "papers"
LARGEST_FILE = 1_000_000
# The lowest and highest of each number. They also keep out inf, nan and 1e999999999.
_RANGES: dict[str, tuple[float, float]] = {
    "marks": (0, 1000),
    "mark_step": (0.125, 10),
    "tolerance": (0, 10**9),
    "relative_tolerance": (0, 1),
    "levels": (0, 1),
    "late_penalty": (0, 1),
}
_CREDIT_RANGE = (-1, 1)
_A_DEADLINE = "2027-03-12T23:59:00+05:30"
MOST_SUB_QUESTIONS = 26
_BLOOM_SPELLINGS = {"analyze": "analyse"} | {
    f"l{number}": level for number, level in enumerate(get_args(Bloom), 1)
}
# What a question with sub-questions may say for all of them.
_SHARED_KEYS = (
    *("sub", "marks", "outcome", "bloom", "void", "mark_step"),
    *("places", "tolerance", "relative_tolerance", "credits"),
)
_INLINE_ONLY_KEYS = ("title", "answer", "rubric", "lines")
_BANK_ONLY_KEYS = (
    *("kind", "difficulty", "form", "count"),
    *("parts", "part", "given", "story", "as_choice"),
)


def ready_papers() -> dict[str, Path]:
    return {path.stem: path for path in sorted(PAPERS.glob("*.toml"))}


def find_exam(name: str | Path) -> Path:
    """An exam file's path, or that of the ready paper with this name."""
    path, papers = Path(name), ready_papers()
    if path.is_file():
        return path
    if str(name) in papers:
        return papers[str(name)]
    near = [str(other) for folder in (path, path.parent) for other in folder.glob("*.toml")]
    raise QbankError(
        f"{name}: there is no such exam file.{did_you_mean(str(name), [*near, *papers])} Start one "
        f"with `qbank init DIR`, or name a ready paper: {', '.join(papers)}."
    )


def read_exam(name: str | Path) -> ExamFile:
    path = find_exam(name)
    if path.stat().st_size > LARGEST_FILE:
        raise QbankError(f"{path}: at over 1 MB this is too large to be an exam file.")
    return parse_exam(decode(path.read_bytes(), str(path)), str(path))


def parse_exam(text: str, place: str) -> ExamFile:
    try:
        table = parse_toml(text, parse_float=Decimal)
    except ValueError as error:
        raise QbankError(
            f"{place}: this is not valid TOML: {error}. Check that text is in straight quotes, "
            "that brackets are closed and that no key is repeated."
        ) from error
    if isinstance(day := table.get("date"), datetime.date):
        hour = f", {day:%H:%M}" if isinstance(day, datetime.datetime) else ""
        table["date"] = f"{day.day} {day:%B %Y}{hour}"
    exam = _read_table(table, place)
    file = ExamFile(exam, text, place)
    if exam.late_penalty and not exam.due:
        raise QbankError(f"{place}: late_penalty needs a deadline. Add due = {_A_DEADLINE}.")
    _check_sections(file)
    for question, where in question_places(file):
        if question.sub:
            _check_group(question, where)
    _check_attainment(file)
    for entry, where in zip(exam.entries, entry_places(file), strict=True):
        _check_entry(entry, where)
    reworded(exam.wording, f"{place}, [wording]")
    return file


def question_places(file: ExamFile) -> list[tuple[QuestionEntry, str]]:
    """Each `[[question]]` of the file, with the way that messages name it."""
    lists = [(file.place, file.exam.question)]
    for number, section in enumerate(file.exam.section, 1):
        lists.append((f"{file.place}, section {number}", section.question))
    return [
        (question, f"{place}, question {number}")
        for place, questions in lists
        for number, question in enumerate(questions, 1)
    ]


def entry_places(file: ExamFile) -> list[str]:
    """How messages name each of `Exam.entries`."""
    places = []
    for question, place in question_places(file):
        places += [f"{place}, sub {n + 1}" for n in range(len(question.sub))] or [place]
    return places


class _ExamChecker(Checker):
    """One value may stand for a list of one, fixed words take any case, and numbers have ranges."""

    def tidied(self, value: Any, shape: inspect.Type) -> Any:
        if isinstance(shape, inspect.VarTupleType) and not isinstance(value, list):
            return [value]
        if _is_a_time(shape) and isinstance(value, datetime.date):
            return as_deadline(value)
        if not isinstance(value, str):
            return value
        if isinstance(shape, inspect.StructType) and shape.cls is RubricPoint:
            return {"point": value}
        choices = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
        if any(isinstance(choice, inspect.LiteralType) for choice in choices):
            return _BLOOM_SPELLINGS.get(value.lower(), value.lower())
        return value

    def accepts(self, value: Any, shape: inspect.Type, keys: Keys) -> bool:
        if isinstance(shape, inspect.DecimalType):
            least, most = _RANGES.get([k for k in keys if isinstance(k, str)][-1], _CREDIT_RANGE)
            return _ordinary(value) and least <= value <= most
        if isinstance(shape, inspect.DateTimeType):
            return isinstance(value, datetime.datetime) and 1900 < value.year < 3000
        if isinstance(shape, inspect.AnyType):
            return _is_given(value)
        return super().accepts(value, shape, keys)


def _is_a_time(shape: inspect.Type) -> bool:
    return any(isinstance(each, inspect.DateTimeType) for each in getattr(shape, "types", ()))


def _read_table(table: dict[str, Any], place: str) -> Exam:
    try:
        return _ExamChecker().read(table, Exam)
    except UnknownKeyError as error:
        keys, cause = error.table, f"there is no key '{error.name}' here.{_advice(error)}"
    except MissingKeyError as error:
        keys, cause = (
            error.table,
            f"'{error.name}' is missing. Add {error.name} = \"…\" at the top.",
        )
    except WrongValueError as error:
        keys, cause = error.keys[:-1], _what_is_wanted(error)
        if isinstance(error.keys[-1], int):
            keys = keys[:-1]
    raise QbankError(f"{', '.join([place, *_named(keys)])}: {cause}")


def _named(keys: Keys) -> list[str]:
    """The keys as a message names them, with a position joined to its list: `question 2`."""
    names: list[str] = []
    for key in keys:
        names.append(f"{names.pop()} {key}" if isinstance(key, int) else key)
    return names


def _advice(error: UnknownKeyError) -> str:
    if "use" in error.known and error.name in ("id", "name", "template", "question"):
        return " Did you mean 'use'?"
    if "use" in error.known and error.name == "answer_any":
        return " Choice is between whole questions: put answer_any under their [[section]]."
    if error.name in Exam.__struct_fields__:
        return " Move it to the top of the file, above every heading in square brackets."
    return did_you_mean(error.name, error.known) or f" The keys here are {', '.join(error.known)}."


def _what_is_wanted(error: WrongValueError) -> str:
    value, first = error.value, error.wanted[0]
    if isinstance(first, inspect.StructType | inspect.DictType):
        return (
            f"'{_named(error.keys)[-1]}' must be a table of settings, not {in_toml(value)}. "
            "Write it as { name = value }, or under a heading in square brackets."
        )
    key = [key for key in error.keys if isinstance(key, str)][-1]
    wanted = " or ".join(_in_words(shape, key, value) for shape in error.wanted)
    close = did_you_mean(str(value), map(str, getattr(first, "values", ())))
    return f"'{key}' must be {wanted}, not {in_toml(value)}.{close}"


def _in_words(shape: inspect.Type, key: str, value: object) -> str:
    match shape:
        case inspect.StrType():
            return "text in quotes"
        case inspect.DateTimeType():
            return f"a time without quotes, such as {_A_DEADLINE}"
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType(values=values):
            return "one of " + ", ".join(map(in_toml, values))
        case inspect.IntType(ge=low, le=high):
            start = "" if low is None else f" from {low}"
            end = "" if high is None else f" to {high}"
            return f"a whole number{start}{end}"
        case inspect.DecimalType():
            least, most = _RANGES.get(key, _CREDIT_RANGE)
            return f"a number from {least} to {most}"
    return "a list of numbers or text" if isinstance(value, list) else "a number, text or a list"


def _is_given(value: object) -> bool:
    """Whether a value can be pinned: a number, text, or a list of these."""
    if isinstance(value, list):
        return all(map(_is_given, value))
    return _ordinary(value) or isinstance(value, str | bool)


def _ordinary(value: object) -> bool:
    if isinstance(value, Decimal):
        return value.is_finite() and abs(value.adjusted()) <= 30
    return type(value) is int


def in_toml(value: object) -> str:
    """A value much as the file spells it, cut short if it is long."""
    if isinstance(value, list | tuple):
        text = f"[{', '.join(map(in_toml, value))}]"
    elif isinstance(value, str | bool):
        text = msgspec.json.encode(value).decode()
    else:
        text = "a table" if isinstance(value, dict) else str(value)
    return text if len(text) <= 60 else text[:59] + "…"


def _check_sections(file: ExamFile) -> None:
    exam = file.exam
    for number, section in enumerate(exam.section, 1):
        where, count = f"{file.place}, section {number}", sum(e.count for e in section.question)
        if not count:
            raise QbankError(f"{where}: it has no questions. Head each with [[section.question]].")
        if section.answer_any and section.answer_any > count:
            raise QbankError(
                f"{where}: answer_any is {section.answer_any}, but the section has only {count}. "
                "Lower it, or add questions."
            )
    headings = re.findall(r"^[ \t]*\[\[ *(section|question) *\]\]", file.text, re.MULTILINE)
    if "section" in headings and "question" in headings[headings.index("section") :]:
        raise QbankError(
            f"{file.place}: a [[question]] comes after a [[section]]. Head it [[section.question]] "
            "to put it in that section, or move it above the first section."
        )
    count = sum(entry.count for entry in exam.entries)
    if not 0 < count <= MOST_QUESTIONS:
        raise QbankError(
            f"{file.place}: an exam has 1 to {MOST_QUESTIONS} questions, and this has {count}. "
            'Each is a [[question]] heading with a line such as use = "kappa".'
        )


def _keys_set(entry: QuestionEntry) -> list[str]:
    unset = QuestionEntry()
    return [key for key in entry.__struct_fields__ if getattr(entry, key) != getattr(unset, key)]


def _check_group(question: QuestionEntry, where: str) -> None:
    for key in _keys_set(question):
        if key not in _SHARED_KEYS:
            raise QbankError(
                f"{where}: a question with sub-questions cannot have '{key}' itself. Move it "
                "under one of its sub headings."
            )
    if any(sub.sub for sub in question.sub):
        raise QbankError(
            f"{where}: a sub-question cannot have a 'sub' of its own. Its parts (i), (ii)… are "
            "chosen with 'parts'."
        )
    if (count := sum(sub.count for sub in question.sub)) > MOST_SUB_QUESTIONS:
        raise QbankError(
            f"{where}: 'sub' gives it {count} sub-questions, and the most is "
            f"{MOST_SUB_QUESTIONS}. Split it into two questions."
        )


def _check_attainment(file: ExamFile) -> None:
    threshold, levels = file.exam.attainment.threshold, file.exam.attainment.levels
    if threshold != "mean" and not (_ordinary(threshold) and 0 <= threshold <= 1):
        raise QbankError(
            f"{file.place}, attainment: 'threshold' must be a share from 0 to 1, such as 0.6, or "
            f'"mean", not {in_toml(threshold)}.'
        )
    if not levels or list(levels) != sorted(set(levels)):
        raise QbankError(
            f"{file.place}, attainment: 'levels' must rise, as in [0.4, 0.6, 0.8], and these are "
            f"{in_toml(levels)}."
        )


def _check_inline(entry: QuestionEntry, where: str) -> None:
    for key in _keys_set(entry):
        if key in _BANK_ONLY_KEYS and (key, entry.kind) != ("kind", ("written",)):
            raise QbankError(
                f"{where}: '{key}' is for questions from the bank, and 'text' alone makes a "
                f"written question of your own. Remove '{key}', or name the question to reword "
                'with use = "ID".'
            )
    if entry.marks is None and not entry.rubric:
        raise QbankError(f"{where}: a question of your own needs 'marks'. Add marks = 5, say.")
    if not all(point.point and point.marks for point in entry.rubric):
        raise QbankError(
            f"{where}: each line of 'rubric' needs words and some marks, as in "
            '{ point = "Defines recall.", marks = 2 }.'
        )


def _check_entry(entry: QuestionEntry, where: str) -> None:
    if entry.is_inline:
        _check_inline(entry, where)
        return
    for key in _keys_set(entry):
        if key in _INLINE_ONLY_KEYS:
            raise QbankError(
                f"{where}: '{key}' is for a written question of your own, which has 'text' and no "
                f"'use'. Remove '{key}', or copy the template into your own bank and edit it."
            )
    if entry.text and len(entry.use) > 1:
        raise QbankError(f"{where}: 'text' rewords one question. Name only one in 'use'.")
    picks = entry.topic or entry.kind or entry.difficulty or entry.form
    if bool(entry.use) == bool(picks):
        not_both = ", but not both" if picks else ""
        raise QbankError(
            f'{where}: either name the question with use = "ID", or pick one by topic, kind or '
            f"difficulty{not_both}. `qbank list` shows the bank."
        )
    for key, names in (("use", entry.use), ("parts", entry.parts)):
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise QbankError(f"{where}: '{repeated}' is in '{key}' twice. Remove one.")
    if 1 < len(entry.use) < entry.count:
        raise QbankError(
            f"{where}: count is {entry.count}, but the pool has only {len(entry.use)} questions."
        )
