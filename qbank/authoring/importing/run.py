"""Importing a file: every item becomes a tested template, or is skipped with the reason."""

import base64
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from qbank.authoring.importing.aiken import ANSWER_LINE, read_aiken
from qbank.authoring.importing.cards import ANKI_HEADER, read_cards
from qbank.authoring.importing.gift import read_gift
from qbank.authoring.importing.items import GAP, FoundItem, Item, Skip, Words
from qbank.authoring.importing.markup import plain
from qbank.authoring.importing.moodle_xml import read_moodle_xml
from qbank.authoring.importing.spreadsheet import find_header, read_spreadsheet
from qbank.authoring.importing.writer import write
from qbank.authoring.sweep import try_once
from qbank.errors import QbankError
from qbank.files import write_atomically
from qbank.questions.template.bank import LARGEST_FILE, Bank, solution_path
from qbank.questions.template.pictures import MOST_PICTURES, picture_bytes, prepared
from qbank.questions.template.source import Picture, Source
from qbank.tables.grid import read_grids, text_of
from qbank.tables.limits import MAX_FILE_BYTES, UnreadableFile, check_limit
from qbank.tables.workbook import is_workbook

MOST_ITEMS = 20_000
_READERS: dict[str, Callable[[str], Iterator[FoundItem]]] = {
    "gift": read_gift,
    "aiken": read_aiken,
    "moodle": read_moodle_xml,
    "cards": read_cards,
}
FORMATS = (*_READERS, "spreadsheet")
_GIFT = re.compile(
    r"^(?:::|\$CATEGORY:)|(?<![\\_^a-z}])\{\s*(?:[=~#]|(?:T|F|TRUE|FALSE)\s*[#}]|\})|\w\{\s*=",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Outcome:
    """What became of one item."""

    place: str
    start: str
    """The item's name or first words."""
    id: str = ""
    path: Path | None = None
    notes: tuple[str, ...] = ()
    """How the template differs from the original."""
    reason: str = ""
    """Why it was skipped, if it was."""


@dataclass(frozen=True)
class Imported:
    format: str
    imported: tuple[Outcome, ...]
    skipped: tuple[Outcome, ...]


def import_file(
    file: Path, bank: Path, topic: str | None = None, format: str | None = None
) -> Imported:
    if topic is not None and topic != _slug(topic):
        raise QbankError(f"'{topic}' cannot be a topic. Use small letters, digits and hyphens.")
    if format is not None and format not in FORMATS:
        raise QbankError(f"There is no format '{format}'. They are {', '.join(FORMATS)}.")
    if not file.is_file():
        raise QbankError(f"{file}: there is no such file.")
    try:
        check_limit(file.stat().st_size, MAX_FILE_BYTES, "bytes")
        format, found = _read(file.read_bytes(), file.suffix.lower(), format)
    except UnreadableFile as error:
        raise QbankError(f"{file}: {error}") from None
    importer = _Importer(file, bank, topic)
    outcomes = [importer.take(each) for each in found]
    return Imported(
        format,
        tuple(outcome for outcome in outcomes if not outcome.reason),
        tuple(outcome for outcome in outcomes if outcome.reason),
    )


def _read(raw: bytes, suffix: str, format: str | None) -> tuple[str, list[FoundItem]]:
    if suffix in (".apkg", ".colpkg"):
        raise UnreadableFile("this is an Anki package. In Anki, export 'Notes in Plain Text'.")
    format = format or _format_of(raw, suffix)
    if format == "spreadsheet":
        items = read_spreadsheet(read_grids(raw, keep_fences=True))
    else:
        items = _READERS[format](text_of(raw, keep_fences=True).replace(GAP, ""))
    found = list(islice(items, MOST_ITEMS + 1))
    check_limit(len(found), MOST_ITEMS, "items")
    if not found:
        raise UnreadableFile("there are no questions in it.")
    return format, found


def _format_of(raw: bytes, suffix: str) -> str:
    if is_workbook(raw):
        return "spreadsheet"
    text = text_of(raw).strip()
    lines = [line.strip() for line in text.split("\n", 2000)[:2000] if line.strip()]

    def most_have(sign: str) -> bool:
        return 2 * sum(sign in line for line in lines) > len(lines)

    if suffix == ".xml" or re.match(r"<(?:\?xml|quiz|!--)", text):
        return "moodle"
    if suffix == ".gift":
        return "gift"
    if ANKI_HEADER.match(text):
        return "cards"
    if find_header(read_grids("\n".join(lines[:60]).encode())[0]):
        return "spreadsheet"
    if most_have("\t") and not ANSWER_LINE.search(text):
        return "spreadsheet" if min(line.count("\t") for line in lines) > 2 else "cards"
    if len(ANSWER_LINE.findall(text)) > len(_GIFT.findall(text)) / 2:
        return "aiken"
    if _GIFT.search(text):
        return "gift"
    widths = [len(row.filled()) for row in read_grids(raw)[0].rows]
    if suffix in (".csv", ".tsv"):
        return "cards" if max(widths, default=0) <= 2 else "spreadsheet"
    if set(widths) == {2} or "\t" in text or most_have(" - ") or not text:
        return "cards"
    raise UnreadableFile(
        "this does not look like GIFT, Aiken, Moodle XML, a spreadsheet of questions or "
        "flashcards. If it is one, name it with --format."
    )


def _slug(text: str, most: int = 60) -> str:
    """Words that can name a file on any system, cut at a word's end."""
    letters = unicodedata.normalize("NFKD", text.lower()).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", letters))
    if len(slug) > most:
        slug = slug[: most + 1].rpartition("-")[0] or slug[:most]
    return f"{slug}-1" if re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", slug) else slug


class _Importer:
    def __init__(self, file: Path, bank: Path, topic: str | None) -> None:
        self.file, self.bank, self.topic = file, bank, topic
        self.taken = dict.fromkeys(Bank(bank).ids, "it is already in the bank, as")

    def take(self, found: FoundItem) -> Outcome:
        start = plain(Words(found.start[:300]))[:60]
        try:
            source, notes = self._source(found.read())
        except QbankError as error:
            return Outcome(found.place, start, reason=str(error).rstrip("."))
        path = self.bank / "templates" / source.topic / f"{source.id}.md"
        solution = solution_path(path)
        if source.id in self.taken:
            return Outcome(found.place, start, reason=f"{self.taken[source.id]} {source.id}")
        files = {self.bank / picture.name: picture.content for picture in source.pictures}
        # The template goes last, so that an interrupted run leaves no question half there.
        files |= {solution: source.solution.encode(), path: source.template.encode()}
        for target, content in files.items():
            if target.is_symlink() or (target.exists() and target.read_bytes() != content):
                return Outcome(found.place, start, reason=f"it would overwrite {target}")
        for target, content in files.items():
            if content and not target.exists():
                write_atomically(target, content)
        self.taken[source.id] = f"it repeats {found.place}, which is"
        return Outcome(found.place, start, source.id, path, notes)

    def _source(self, item: Item) -> tuple[Source, tuple[str, ...]]:
        pictures: dict[str, Picture] = {}

        def picture(address: str) -> str:
            ready = prepared(address[:60], self._picture_bytes(address, item))
            name = f"pictures/{sha256(ready.content).hexdigest()[:12]}.{ready.format}"
            pictures[name] = Picture(name, ready.content, ready.width, ready.height)
            if len(pictures) > MOST_PICTURES:
                raise Skip(f"it has over {MOST_PICTURES} pictures")
            return name

        if len(re.sub(r"data:[^\"']*", "", item.text.text)) > LARGEST_FILE:
            raise Skip(f"it is over {LARGEST_FILE:,} bytes long")
        written = write(item, picture)
        content = f"{written.template}\0{written.solution}".encode()
        if len(content) > LARGEST_FILE:
            raise Skip(f"it is over {LARGEST_FILE:,} bytes long")
        # The id follows from the content, so a second import knows what the first one wrote.
        words = _slug(re.sub(r"\\[A-Za-z]*", " ", plain(item.text)), 28)
        digest = sha256(content).hexdigest()
        id = f"{words}-{digest[:8]}" if words else f"question-{digest[:12]}"
        shown = tuple(pictures.values())
        source = Source(id, self._topic(item), written.template, written.solution, id, shown)
        if id not in self.taken:
            try:
                try_once(source)
            except QbankError as error:
                raise Skip(
                    re.sub(rf"^{id}[:\d ]*(?:option: |step\.\w+: )?", "", str(error))
                ) from None
        return source, written.notes

    def _topic(self, item: Item) -> str:
        category = re.split("(?<!/)/(?!/)", item.category.strip().rstrip("/"))[-1]
        if re.fullmatch(r"(?i)top|\$\w+\$|default( for .*)?", category):
            category = ""
        return self.topic or _slug(category) or _slug(self.file.stem) or "imported"

    def _picture_bytes(self, address: str, item: Item) -> bytes:
        name = unquote(address.removeprefix("@@PLUGINFILE@@").partition("?")[0]).lstrip("/")
        inside = address.partition("base64,")[2] if address.startswith("data:") else None
        if encoded := inside or item.files.get(name):
            try:
                return base64.b64decode(encoded)
            except ValueError:
                raise Skip("one of its pictures is damaged") from None
        folder = self.file.parent
        folders = (folder, folder / "collection.media")
        return picture_bytes(address.removeprefix("@@PLUGINFILE@@/")[:300], folders, folder)
