"""Finding questions: the built-in ones, overlaid by a course's own folders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from qbank.errors import QbankError, TemplateError, did_you_mean
from qbank.questions.template.pictures import read_pictures
from qbank.questions.template.schema import (
    Bloom,
    Difficulty,
    IndexKeys,
    Kind,
    read_entry,
    read_toml,
)
from qbank.questions.template.source import Source
from qbank.questions.template.subjects import SUBJECTS

if TYPE_CHECKING:
    from qbank.questions.template.template import Template

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the bank inside the package; a checkout has it beside the package.
BUILT_IN = _PACKAGE / "bank" if (_PACKAGE / "bank").is_dir() else _PACKAGE.parent
_BUILT_IN_TEMPLATES = (BUILT_IN / "templates").parts
LARGEST_FILE = 200_000
FEW_SUBJECTS = 3
OWN_TOPIC = "course"
"""The topic of a template that is in no topic's folder."""

_HEADING_LINE = re.compile(
    r"\n(subjects *= *\[[^\]]*\]|(?:title|kind|difficulty|minutes|subjects|bloom|card) *=.*)"
)
_PLAIN_TEXT = r'"[^"\\\x00-\x1f\x7f]*"'
_PLAIN_LINE = re.compile(rf"(\w+) = ({_PLAIN_TEXT}|\[{_PLAIN_TEXT}(?:, {_PLAIN_TEXT})*\])")
"""Text with no escapes, or a list of it, means the same in JSON, which is far quicker to parse."""
_parsed_lines: dict[str, dict[str, object]] = {}
"""Most heading lines recur across a bank, so each is parsed once."""


@dataclass(frozen=True)
class Entry:
    """What lists and filters need, which is far quicker to read than the whole template."""

    id: str
    topic: str
    title: str
    kind: Kind
    difficulty: Difficulty
    minutes: int
    subjects: tuple[str, ...] = ()
    bloom: Bloom = "apply"
    card: bool = False


class Bank:
    """The questions by id. A later folder's question replaces an earlier one with the same id."""

    def __init__(self, *folders: Path) -> None:
        self.paths: dict[str, Path] = {}
        self._entries: dict[str, Entry] = {}
        for folder in (BUILT_IN, *folders):
            self.paths |= _find_templates(folder)
        self._topic_of = {id: topic_of(path) for id, path in self.paths.items()}
        self.ids = tuple(sorted(self.paths, key=lambda id: (self._topic_of[id], id)))
        self.topics = tuple(sorted(set(self._topic_of.values())))

    def source(self, id: str) -> Source:
        if id not in self.paths:
            raise QbankError(f"There is no question '{id}'.{self._hint(id, self.ids)}")
        return read_source(self.paths[id])

    def _hint(self, word: str, known: tuple[str, ...]) -> str:
        """Advice to append when a word names no question."""
        if word in self.topics:
            return f" That is a topic: 'qbank list --topic {word}' shows its questions."
        about = [id for id in self.ids if f"-{word.lower()}-" in f"-{id}-"]
        if about and word.lower() not in known:
            return f" Did you mean one of these?\n  {' '.join(about)}"
        return did_you_mean(word, known) or " 'qbank list' shows them all."

    def get(self, id: str) -> "Template":
        from qbank.questions.template.template import parse_template

        return parse_template(self.source(id))

    def named(self, *ids_or_topics: str) -> tuple[str, ...]:
        """The ids that these words stand for; with no words, all of them."""
        found: list[str] = []
        for word in ids_or_topics:
            matches = [id for id in self.ids if word in (id, self._topic_of[id])]
            if not matches:
                hint = self._hint(word, self.ids + self.topics)
                raise QbankError(f"There is no question or topic '{word}'.{hint}")
            found += matches
        return tuple(dict.fromkeys(found)) or self.ids

    def select(self, *ids_or_topics: str) -> tuple["Template", ...]:
        return tuple(map(self.get, self.named(*ids_or_topics)))

    def sources(self, *names: str) -> tuple[Source, ...]:
        """The sources for these ids, topics, files or folders; with no names, every question."""
        paths = [path for name in names for path in self._paths(name)]
        return tuple(
            map(read_source, dict.fromkeys(paths or map(self.paths.__getitem__, self.ids)))
        )

    def _paths(self, name: str) -> list[Path]:
        path = Path(name)
        if name in self.ids + self.topics or not (path.exists() or path.suffix or path.parent.name):
            return [self.paths[id] for id in self.named(name)]
        if not path.exists():
            hint = did_you_mean(name, map(str, path.parent.glob("*")))
            raise QbankError(f"{name}: there is no such file or folder.{hint}")
        if path.is_file():
            return [path.absolute()]
        inside = path.absolute()
        everything = _find_templates(inside) or _find_templates(bank_of(inside / "any.md"))
        found = [file for file in everything.values() if file.is_relative_to(inside)]
        if not found:
            raise QbankError(f"{name}: there are no templates in it. They go in templates/TOPIC/.")
        return found

    def entries(self, *ids_or_topics: str) -> tuple[Entry, ...]:
        ids = self.named(*ids_or_topics)
        for id in ids:
            if id not in self._entries:
                self._entries[id] = _entry(id, self._topic_of[id], self.paths[id])
        return tuple(self._entries[id] for id in ids)

    def about(self, word: str) -> tuple[str, ...]:
        """The ids for a student's word: an id, a topic, a subject, or a word of an id or title."""
        if word in self.paths:
            return (word,)
        if word in self.topics and word not in SUBJECTS:
            return self.named(word)
        wanted, entries = _run_together(word), self.entries()
        needing = [e for e in entries if wanted in map(_run_together, e.subjects)]
        # A question that needs many subjects, such as one that compares models, is about none.
        found = {e.id for e in needing if len(e.subjects) <= FEW_SUBJECTS}
        in_topic = {e.id for e in entries if _run_together(e.topic) == wanted}
        found |= in_topic or {e.id for e in entries if wanted in _phrases(f"{e.id} {e.title}")}
        return tuple(e.id for e in entries if e.id in found) or tuple(e.id for e in needing)

    def covered_by(self, words: Sequence[str]) -> frozenset[str]:
        """The ids of the questions that have any of these subjects, topics or ids."""
        if not words:
            return frozenset()
        names = {e.id: {*map(str.lower, (e.id, e.topic, *e.subjects))} for e in self.entries()}
        known = set(SUBJECTS).union(*names.values())
        for word in words:
            if word.lower() not in known:
                raise QbankError(
                    f"There is no subject, topic or question '{word}'."
                    f"{did_you_mean(word, sorted(known))} 'qbank list --subjects' shows them."
                )
        wanted = {word.lower() for word in words}
        return frozenset(id for id, own_names in names.items() if own_names & wanted)


def _run_together(text: str) -> str:
    """The text without case, hyphens or a plural's s, so that `SVMs` is `svm`."""
    return re.sub(r"[\W_]", "", text.lower()).removesuffix("s")


def _phrases(text: str) -> set[str]:
    """Each run of up to three of the text's words."""
    words = re.findall(r"[^\W_]+", text)
    runs = (words[at : at + size] for at in range(len(words)) for size in (1, 2, 3))
    return {_run_together("".join(run)) for run in runs} - {""}


def _find_templates(folder: Path) -> dict[str, Path]:
    templates = folder / "templates"
    found: dict[str, Path] = {}
    for path in sorted([*templates.glob("*.md"), *templates.glob("*/*.md")], key=str):
        id = path.stem
        if id.startswith(".") or id.lower() == "readme":
            continue
        if id in found:
            raise TemplateError(f"{path}: {found[id]} has the same id. Rename one of them.")
        found[id] = path
    return found


def topic_of(path: Path) -> str:
    return path.parts[-2] if path.parts[-3:-2] == ("templates",) else OWN_TOPIC


def bank_of(path: Path) -> Path:
    """The folder above a template's `templates/`; for a loose file, the folder that it is in."""
    return next((up.parent for up in path.parents[:2] if up.name == "templates"), path.parent)


def solution_path(path: Path) -> Path:
    bank = bank_of(path)
    inside = path.relative_to(bank).parts
    return bank.joinpath("solutions", *(inside[1:] or inside))


def read_source(path: Path) -> Source:
    """A template file, with its solution if it has one."""
    solution = solution_path(path)
    text = _read(solution, bank_of(path)) if solution.is_file() else ""
    template = _read(path, bank_of(path))
    pictures = read_pictures(bank_of(path), {path: template, solution: text})
    return Source(path.stem, topic_of(path), template, text, str(path), pictures)


def _read(path: Path, bank: Path) -> str:
    if bank != BUILT_IN and not path.resolve().is_relative_to(bank.resolve()):
        raise TemplateError(f"{path}: this links outside its bank. Copy the file in instead.")
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise TemplateError(f"{path}: a question must be a file of under {LARGEST_FILE:,} bytes.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TemplateError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None


def _entry(id: str, topic: str, path: Path) -> Entry:
    if path.parts[:-2] != _BUILT_IN_TEMPLATES:
        return entry_of(Source(id, topic, _read(path, bank_of(path)), place=str(path)))
    # The built-in files are many and known to be sound, so only their first keys are decoded.
    with path.open("rb", buffering=0) as file:
        keys = file.readall().partition(b"\n[")[0].partition(b"\n+++")[0]
    return _entry_from(keys.decode().replace("\r", ""), Source(id, topic, "", place=str(path)))


def _parse_line(source: Source, line: str) -> dict[str, object]:
    if plain := _PLAIN_LINE.fullmatch(line):
        return {plain[1]: msgspec.json.decode(plain[2])}
    return read_toml(source, line)


def entry_of(source: Source) -> Entry:
    """The entry for a template, parsing only the lines that hold its heading."""
    return _entry_from(source.halves()[0].partition("\n[")[0], source)


def _entry_from(top_level: str, source: Source) -> Entry:
    data: dict[str, object] = {}
    for line in _HEADING_LINE.findall(f"\n{top_level}"):
        if line not in _parsed_lines:
            _parsed_lines[line] = _parse_line(source, line)
        data |= _parsed_lines[line]
    try:
        heading = msgspec.convert(data, IndexKeys)
    except msgspec.ValidationError:
        # This is several times slower, which a whole bank would feel, but it names the fault.
        heading = read_entry(source, "", data, IndexKeys)
    return Entry(
        source.id,
        source.topic,
        heading.title,
        heading.kind,
        heading.difficulty,
        heading.minutes,
        heading.subjects,
        heading.level,
        heading.card,
    )
