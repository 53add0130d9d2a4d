"""Reading an exam file, with a message that names the place of anything wrong in it."""

import datetime
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from qbank.errors import QbankError, did_you_mean
from qbank.exams.spec import MOST_QUESTIONS, Entry, Exam, ExamFile
from qbank.files import decode, parse_toml
from qbank.render.paper.wording import reworded

PAPERS = Path(__file__).parents[1] / "papers"
LARGEST_FILE = 1_000_000
# The lowest and highest of each number. They also keep out inf, nan and 1e999999999.
_RANGES = {"marks": (0, 1000), "tolerance": (0, 10**9), "relative_tolerance": (0, 1)}
_CREDIT_RANGE = (-1, 1)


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
    exam = msgspec.convert(_checked(table, inspect.type_info(Exam), place, ""), Exam)
    file = ExamFile(exam, text, place)
    _check_sections(file)
    for entry, where in zip(exam.entries, entry_places(file), strict=True):
        _check_entry(entry, where)
    reworded(exam.wording, f"{place}, [wording]")
    return file


def entry_places(file: ExamFile) -> list[str]:
    """How messages name each of the exam's entries."""
    places = [f"{file.place}, question {n + 1}" for n in range(len(file.exam.question))]
    for number, section in enumerate(file.exam.section, 1):
        count = len(section.question)
        places += [f"{file.place}, section {number}, question {n + 1}" for n in range(count)]
    return places


def _checked(value: Any, shape: inspect.Type, where: str, key: str) -> Any:
    """The value made ready for msgspec, whose own messages neither suggest nor speak TOML."""
    if isinstance(shape, inspect.StructType | inspect.DictType):
        return _checked_table(value, shape, where, key)
    if isinstance(shape, inspect.VarTupleType):
        items = value if isinstance(value, list) else [value]
        tables = isinstance(shape.item_type, inspect.StructType)
        return [
            _checked(item, shape.item_type, where, f"{key} {number}" if tables else key)
            for number, item in enumerate(items, 1)
        ]
    if isinstance(shape, inspect.LiteralType) and isinstance(value, str):
        value = value.lower()
    shapes = shape.types if isinstance(shape, inspect.UnionType) else (shape,)
    tests = [_test(value, one, key) for one in shapes if not isinstance(one, inspect.NoneType)]
    if not any(passed for passed, _ in tests):
        close = did_you_mean(str(value), map(str, getattr(shape, "values", ())))
        wanted = " or ".join(words for _, words in tests)
        raise QbankError(f"{where}: '{key}' must be {wanted}, not {in_toml(value)}.{close}")
    return value


def _checked_table(
    value: Any, shape: inspect.StructType | inspect.DictType, where: str, key: str
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise QbankError(
            f"{where}: '{key}' must be a table of settings, not {in_toml(value)}. Write it as "
            "{ name = value }, or under a heading in square brackets."
        )
    where = f"{where}, {key}" if key else where
    if isinstance(shape, inspect.DictType):
        return {name: _checked(item, shape.value_type, where, name) for name, item in value.items()}
    fields = {field.name: field for field in shape.fields}
    for name in value:
        if name not in fields:
            advice = did_you_mean(name, fields) or f" The keys here are {', '.join(fields)}."
            if "use" in fields and name in ("id", "name", "template", "question"):
                advice = " Did you mean 'use'?"
            elif name in Exam.__struct_fields__:
                advice = " Move it to the top of the file, above every heading in square brackets."
            raise QbankError(f"{where}: there is no key '{name}' here.{advice}")
    for name, field in fields.items():
        if field.required and name not in value:
            raise QbankError(f"{where}: '{name}' is missing. Add {name} = \"…\" at the top.")
    return {name: _checked(item, fields[name].type, where, name) for name, item in value.items()}


def _test(value: Any, shape: inspect.Type, key: str) -> tuple[bool, str]:
    """Whether a value has a plain shape, and that shape in words."""
    match shape:
        case inspect.StrType():
            return isinstance(value, str), "text in quotes"
        case inspect.BoolType():
            return isinstance(value, bool), "true or false"
        case inspect.LiteralType(values=values):
            return value in values, "one of " + ", ".join(map(in_toml, values))
        case inspect.IntType(ge=low, le=high):
            limits = f" from {low}" * (low is not None) + f" to {high}" * (high is not None)
            whole = type(value) is int and (low is None or value >= low)
            return whole and (high is None or value <= high), f"a whole number{limits}"
        case inspect.DecimalType():
            least, most = _RANGES.get(key, _CREDIT_RANGE)
            fits = _ordinary(value) and least <= value <= most
            return fits, f"a number from {least} to {most}"
    if isinstance(value, list):
        return all(_test(item, shape, key)[0] for item in value), "a list of numbers or text"
    return _ordinary(value) or isinstance(value, str | bool), "a number, text or a list"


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


def _check_entry(entry: Entry, where: str) -> None:
    picks = entry.topic or entry.kind or entry.difficulty
    if bool(entry.use) == bool(picks):
        raise QbankError(
            f'{where}: either name the question with use = "ID", or pick one by topic, kind or '
            f"difficulty{', but not both' * bool(picks)}. `qbank list` shows the bank."
        )
    for key, names in (("use", entry.use), ("parts", entry.parts)):
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise QbankError(f"{where}: '{repeated}' is in '{key}' twice. Remove one.")
    if 1 < len(entry.use) < entry.count:
        raise QbankError(
            f"{where}: count is {entry.count}, but the pool has only {len(entry.use)} questions."
        )
