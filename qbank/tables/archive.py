"""Every file under the paths given, through folders and zips. Nothing is unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from qbank.errors import QbankError, did_you_mean
from qbank.tables import limits
from qbank.tables.limits import UnreadableFile, check_limit

TABLES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"}
DOCUMENTS = {".docx", ".pdf", ".html", ".htm", ".mhtml", ".mht"}
SCANS = {".pdf", ".tif", ".tiff", ".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".bmp"}
_READABLE = {*TABLES, *SCANS, *DOCUMENTS, ".txt", ".text", ".md", ".json", ".zip", ""}
_MANIFEST = "submission_metadata.yml"
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_CLUTTER_REASON = "a system, hidden or lock file"
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)
_LEAST_COST = 2_000  # bytes that each member counts for, so that empty ones are limited too


@dataclass(frozen=True)
class File:
    place: str
    trail: tuple[str, ...]  # the names of its folders and zips, then its own
    raw: bytes = b""
    checksum: str = ""
    problem: str = ""
    ignored: str = ""
    path: Path | None = None  # unless it is in a zip; a scan may be too large for `raw`

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.trail[-1]).suffix.lower()

    def inside(self, *names: str) -> "File":
        return File("/".join((self.place, *names)), (*self.trail, *names))


@dataclass
class _Allowance:
    """How many bytes a zip may still unpack to. A zip inside another spends from both."""

    limit: int
    spent: int = 0
    outer: "_Allowance | None" = None

    def spend(self, size: int) -> None:
        check_limit(self.spent + size, self.limit, "bytes when its zip is unpacked")
        if self.outer:
            self.outer.spend(size)
        self.spent += size


def require(path: Path) -> None:
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*")]
        raise QbankError(f"{path}: no such file or folder.{did_you_mean(path.name, beside)}")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_limit(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
            return file.read()
    except OSError as error:
        raise UnreadableFile(f"it could not be opened ({error.strerror}).") from error


class Found(NamedTuple):
    """A file on disk, under a path that was named."""

    path: Path
    names: tuple[str, ...]
    """The folders and name that lead to it from that path."""
    problem: str = ""
    ignored: str = ""


def walk(path: Path, seen: set[Path], names: tuple[str, ...] = ()) -> Iterator[Found]:
    """Every file under `path` that is not in `seen`, which also keeps links from looping."""
    try:
        real = path.resolve(strict=True)
        if real in seen:
            return
        seen.add(real)
        if path.is_dir():
            for child in sorted(path.iterdir()):
                inner = (*names, as_text(child.name))
                if _is_clutter(child.name):
                    yield Found(child, inner, ignored=_CLUTTER_REASON)
                else:
                    yield from walk(child, seen, inner)
        elif path.is_file():
            path.open("rb").close()
            yield Found(path, names)
        else:
            yield Found(path, names, problem="it could not be opened (it is not an ordinary file).")
    except (OSError, RuntimeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "its links form a loop"
        yield Found(path, names, problem=f"it could not be opened ({cause}).")


def files_under(paths: Sequence[Path]) -> Iterator[File]:
    for path in paths:
        require(path)
    seen: set[Path] = set()
    for path in paths:
        top = File(as_text(path.as_posix()), tuple(map(as_text, path.resolve().parts[-2:])))
        for found in walk(path, seen):
            file = replace(top.inside(*found.names), problem=found.problem, ignored=found.ignored)
            if found.problem or found.ignored:
                yield file
                continue
            file = replace(file, checksum=_checksum(found.path), path=found.path)
            if file.suffix == ".zip":
                yield from _in_zip(found.path, file, 1, _Allowance(limits.MAX_ZIP_BYTES))
            else:
                yield _loaded(file, partial(read_bytes, found.path))


def as_text(name: str) -> str:
    """A name on disk may hold bytes that are no characters. Distinct names stay distinct."""
    return name.encode(errors="xmlcharrefreplace").decode()


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _checksum(path: Path) -> str:
    """The size and CRC, as a zip records them, so that unpacking changes no fingerprint."""
    size = path.stat().st_size
    return f"{size}:{zlib.crc32(read_bytes(path)) if size <= limits.MAX_FILE_BYTES else 0}"


def _loaded(file: File, read: Callable[[], bytes]) -> File:
    if file.suffix not in _READABLE and file.trail[-1] != _MANIFEST:
        problem = f"{file.suffix} files cannot be marked. Type its answers into a text file."
        return replace(file, problem=problem)
    try:
        return replace(file, raw=read())
    except UnreadableFile as error:
        return replace(file, problem=str(error))


def _in_zip(
    source: Path | io.BytesIO, file: File, depth: int, allowance: _Allowance
) -> Iterator[File]:
    try:
        check_limit(depth, limits.MAX_ZIP_DEPTH, "levels of zips inside zips")
        archive = zipfile.ZipFile(source)
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        check_limit(len(members), limits.MAX_ZIP_MEMBERS, "files inside")
        allowance.spend(_LEAST_COST * len(members))
        if not members:
            raise UnreadableFile("the zip is empty.")
    except UnreadableFile as error:
        yield replace(file, problem=str(error))
        return
    except _ZIP_FAULTS:
        yield replace(file, problem="the zip is damaged. Download it again.")
        return
    with archive:
        for member in members:
            names = _names(member)
            inner = replace(file.inside(*names), checksum=f"{member.file_size}:{member.CRC}")
            if any(map(_is_clutter, names)):
                inner = replace(inner, ignored=_CLUTTER_REASON)
            else:
                inner = _loaded(inner, partial(_read, archive, member, allowance))
            if inner.suffix == ".zip" and inner.raw:
                share = _Allowance(allowance.limit // 10, outer=allowance)
                yield from _in_zip(io.BytesIO(inner.raw), inner, depth + 1, share)
            else:
                yield inner


def _names(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode()
    names = name.replace("\\", "/").split("/")
    return [part for part in names if part not in ("", ".", "..")] or ["unnamed"]


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, allowance: _Allowance) -> bytes:
    check_limit(member.file_size, limits.MAX_FILE_BYTES, "bytes")
    allowance.spend(member.file_size)
    # Other methods unpack without regard to the size asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFile(
            "it is packed by an unusual method. Unpack the zip and give the folder."
        )
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _ZIP_FAULTS as error:
        raise UnreadableFile(
            "it is damaged, or its zip has a password. Unpack it yourself."
        ) from error
